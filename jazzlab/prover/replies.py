"""What EasyCrypt answered to one sentence. A recording stores exactly this."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from jazzlab.prover.goals import HEADING, Proof, parse_proof
from jazzlab.prover.sentences import Position

# A notice's first line starts with `+ `, its other lines with `| `, and all of a warning's with `[W]`.
_NOTICE = re.compile(r"^((?:\[W\])?\+ .*\n?(?:(?:\[W\])?\|.*\n?)*)", re.MULTILINE)
_NOTICE_MARK = re.compile(r"^(?:\[W\])?[+|] ?", re.MULTILINE)


@dataclass(frozen=True)
class Message:
    kind: Literal["info", "warning", "printed"]
    text: str

    def added(self, what: str) -> str | None:
        """The name in "added lemma" or "added axiom", if that is this message."""
        match = re.fullmatch(rf"added {what}: `(.*)'", self.text)
        return match[1] if match else None


@dataclass(frozen=True)
class Fault:
    """An error message, and the range of the sentence that it is about."""

    message: str
    first: Position
    last: Position


@dataclass(frozen=True)
class Reply:
    output: str = ""
    fault: Fault | None = None
    mode: str = "check"
    """From the prompt. In any other mode, EasyCrypt admits what `smt` does not prove."""
    axioms: tuple[str, ...] = ()
    """The axioms that it added without announcing them, such as those that a `clone` left unproved."""

    @cached_property
    def _goals_start(self) -> int:
        # The last heading, because `print goal 2.` prints one of its own first.
        return max((match.start() for match in HEADING.finditer(self.output)), default=len(self.output))

    @cached_property
    def proof(self) -> Proof | None:
        goals = self.output[self._goals_start :]
        return parse_proof(goals) if goals else None

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        found = []
        for index, part in enumerate(_NOTICE.split(self.output[: self._goals_start])):
            if index % 2:
                text = _NOTICE_MARK.sub("", part).rstrip()
                found.append(Message("warning" if part.startswith("[W]") else "info", text))
            else:
                found.append(Message("printed", part.strip("\n")))
        return tuple(message for message in found if message.text.strip())

    def added(self, what: str) -> tuple[str, ...]:
        return tuple(name for message in self.messages if (name := message.added(what)))
