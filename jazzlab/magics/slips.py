"""Guesses the command that was meant, to add to the error for one that was mistyped. Nothing is run."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches

from jazzlab.errors import JasminError, JazzLabError
from jazzlab.magics import commands
from jazzlab.magics.arguments import CommandError, split_words, unclosed
from jazzlab.magics.usage import LANGUAGES, Usage

_ASSIGNMENT = re.compile(r"(?:\w+\s*=\s*)?")
_NAME = r"[A-Za-z_][\w:]*"


@contextmanager
def in_command(text: str, other_magics: Collection[str] = ()) -> Iterator[None]:
    """Adds the corrected command to an error that it raises. `other_magics` are never corrected."""
    try:
        yield
    except JazzLabError as error:
        if isinstance(error, JasminError) and error.span:
            raise  # The command was understood, and the fault is in the program.
        name = commands.split(text)[0]
        is_ours = name in commands.names() or name not in other_magics
        if is_ours and (meant := corrected(text)) and _parsed(meant) not in (None, _parsed(text)):
            _suggest(error, meant)
        raise


@contextmanager
def in_code(code: str) -> Iterator[None]:
    """Adds the corrected command to an error in a cell, if one of its lines is a command read as code."""
    try:
        yield
    except JazzLabError as error:
        lines = code.splitlines()
        if isinstance(error, JasminError) and error.span:
            lines = lines[error.span.line - 1 : error.span.line] if error.span.source.text == code else []
        if meant := next(filter(None, map(_misread_command, lines)), None):
            error.hint = ""  # It was about the line as code.
            _suggest(error, meant)
        raise


def corrected(text: str) -> str | None:
    """The command as it should be written, or None if no command's name is close."""
    found = re.fullmatch(r"\s*%*\s*(\w+):?(.*)", text, re.DOTALL)
    if not found:
        return None
    typed, rest = found.groups()
    name = _closest(typed, commands.names(), 0.7 if not rest.startswith("(") else 1)
    if name is None:
        # The space after the name may be missing, as in `%callf(1)`.
        name = next((name for name in commands.names() if typed.startswith(name)), None)
        if name is None:
            return None
        rest = typed.removeprefix(name) + rest
    usage, rest = commands.usage(name), rest.strip().removesuffix(";")
    if missing := unclosed(rest):
        line = rest.partition("\n")[0]
        head, option, tail = line.partition(" --")
        rest = head + (unclosed(line) or missing) + option + tail
    if usage.operands != "other" and rest.startswith("(") and len(split_words(rest)) == 1:
        rest = rest[1:-1]
    words, options = _without_options(split_words(rest), usage)
    words, clauses = _without_clauses(words, usage)
    return " ".join([f"%{name}", *_operands(words, usage), *clauses, *options])


def _suggest(error: JazzLabError, meant: str) -> None:
    error.hint = f"Did you mean {meant}? {error.hint}".strip()


def _parsed(text: str) -> object:
    """What a command says, whatever its spacing and the order of its options. None if it cannot be read."""
    name, line = commands.split(text)
    with suppress(CommandError):
        if name in commands.names():
            arguments = commands.usage(name).parse(line)
            return (
                name,
                ["".join(word.split()) for word in arguments.words],
                arguments.options,
                arguments.flags,
            )
    return None


def _closest(word: str, known: Collection[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word.lower(), known, n=1, cutoff=cutoff)), None)


def _misread_command(line: str) -> str | None:
    """The command or `%%` line that this would be, but for a missing `%` or a space after it."""
    cell_languages = "|".join(("python", *LANGUAGES))
    if header := re.fullmatch(rf"\s*%*\s*({cell_languages})\s*", line):
        return f"%%{header[1]}"
    found = re.match(r"\s*(?:[%!/]+\s*)?(\w+)(?:\s+[\w(-]|\s*$)", line)
    # EasyCrypt has sentences such as `call lemma.` and `hint simplify op.`
    is_command = found and found[1] in commands.names() and not line.rstrip().endswith(".")
    return corrected(line.lstrip(" \t!/")) if is_command else None


def _without_options(words: list[str], usage: Usage) -> tuple[list[str], list[str]]:
    """The words that are not options, and the options, spelt correctly."""
    names, others, options = [option.name for option in usage.options], list[str](), list[str]()
    while words:
        word = words.pop(0)
        if word == "--" and words:
            word += words.pop(0)
        typed = re.fullmatch(r"(--|[-\u2013\u2014]|)([A-Za-z][\w-]*)(?:=(.*))?", word)
        # With one dash or none, it may be Python: only an exact name counts, and no clause may be open.
        is_marked = typed and typed[1] not in ("", "-")
        is_plain = typed and (typed[1] or typed[3]) and not {*others} & {*usage.clauses}
        name = typed and (is_marked or is_plain) and _closest(typed[2], names, 0.7 if is_marked else 1)
        if not typed or not name or not (option := usage.option(name)):
            others.append(word)
            continue
        options.append(f"--{name}")
        value = typed[3]
        while option.takes_value and not value and words:
            value = words.pop(0).removeprefix("=")
        if value:
            options.append(_closest(value, option.choices, 0.6) or value)
    return others, options


def _without_clauses(words: list[str], usage: Usage) -> tuple[list[str], list[str]]:
    """The words before the first clause, and the rest, with each keyword spelt correctly."""
    start = len(words)
    for index, word in enumerate(words):
        previous = words[index - 1] if index else ""
        # Inside a clause, only a word that follows a complete expression can start another.
        follows_operand = re.search(r"[\w)\]]$", previous) and not keyword.iskeyword(previous)
        typed = re.fullmatch(r"(?:--)?([A-Za-z]+)[:=]?(\(.*)?", word, re.DOTALL)
        if not typed or not follows_operand or previous in usage.clauses:
            continue
        if clause := _closest(typed[1], usage.clauses, 0.75):
            words[index], start = clause + (typed[2] or ""), min(start, index)
    return words[:start], words[start:]


def _operands(words: list[str], usage: Usage) -> list[str]:
    text = " ".join(words)
    if usage.operands == "names":
        return [name for word in words for name in re.findall(_NAME, word.partition("(")[0])] or words
    if usage.operands == "other":
        return [re.sub(rf"({_NAME}) \(", r"\1(", text)] if words else []
    kept = text[: match.end()] if (match := _ASSIGNMENT.match(text)) else ""
    call = re.fullmatch(
        rf"({_NAME})(?:[\s,]+(?![\s(])(.+)|\[(.*)\]|\s*\((.*)\))", text[len(kept) :], re.DOTALL
    )
    if not call:
        return words
    arguments = next(group for group in call.groups()[1:] if group is not None)
    parts = split_words(arguments)
    if all(re.fullmatch(r"[\w'\"[].*", part) and not keyword.iskeyword(part) for part in parts):
        arguments = ", ".join(part.removesuffix(",") for part in parts)
    return [f"{kept}{call[1]}({arguments})"]
