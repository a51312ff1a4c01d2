"""How a command is written. Its parsing, help, completion and reference page all come from this data."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from jazzlab.magics.arguments import Arguments

LANGUAGES = ("jasmin", "easycrypt")
"""What a `%%` line may name, besides `python`."""


@dataclass(frozen=True)
class Option:
    """`--name`, which is a flag unless it has a `value` or `choices`."""

    name: str
    help: str
    value: str = ""
    """What stands for its value in the help, such as FILE."""
    choices: tuple[str, ...] = ()
    default: str | None = None
    """As the user would type it."""

    @property
    def takes_value(self) -> bool:
        return bool(self.value or self.choices)

    @property
    def spelling(self) -> str:
        return f"--{self.name} {self.value or '|'.join(self.choices)}".strip()

    @property
    def description(self) -> str:
        return f"{self.help} (default: {self.default})" if self.default else self.help


@dataclass(frozen=True)
class Usage:
    options: tuple[Option, ...] = ()
    operands: Literal["call", "names", "other"] = "other"
    """What comes first: one call such as `f(1, 2)`, or names of functions."""
    clauses: tuple[str, ...] = ()
    """The keywords that may follow the names, such as `given`."""

    def parse(self, line: str) -> Arguments:
        """The line's words and options, with choices checked and defaults filled in."""
        valued = [option for option in self.options if option.takes_value]
        flags = [option.name for option in self.options if not option.takes_value]
        given = Arguments.parse(line, [option.name for option in valued], flags)
        values = {option.name: option.default for option in valued if option.default} | {**given.options}
        for option in valued:
            if option.choices and (choice := given.choice(option.name, option.choices)):
                values[option.name] = choice
        return replace(given, options=values)

    def option(self, name: str) -> Option | None:
        return next((option for option in self.options if option.name == name), None)


TIMEOUT = Option("timeout", "Seconds for each checker, in place of 60", "SECONDS")
