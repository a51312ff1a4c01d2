"""Splits text into sentences, as EasyCrypt does."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.tokens import Token, scan
from jazzlab.source import Source, Span

_MODIFIERS = frozenset({"time", "debug", "fail", "local", "global", "declare"})
OPENS_A_PROOF = frozenset({"lemma", "equiv", "hoare", "ehoare", "phoare", "realize"})
_QUERIES = frozenset({"print", "search", "locate"})

Position = tuple[int, int]
"""A token's number and an offset into it: a place in a sentence that comments and spacing cannot move."""


@dataclass(frozen=True)
class Sentence:
    """A command or tactic, from its first token to its full stop. `tokens` leaves out comments."""

    span: Span
    tokens: tuple[Token, ...]

    @cached_property
    def words(self) -> tuple[str, ...]:
        text = self.span.source.text
        return tuple(
            "".join(text[start:end].split()) if kind == "operator_name" else text[start:end]
            for kind, start, end in self.tokens
        )

    @cached_property
    def command(self) -> tuple[str, ...]:
        """The words after modifiers such as `local`. It always ends with the full stop."""
        words = self.words
        while words[0] in _MODIFIERS or (words[:2] == ("expect", "fail") and len(words) > 3):
            words = words[3:] if words[0] == "expect" else words[1:]  # As in `expect fail "message"`.
        return words

    @property
    def canonical(self) -> str:
        """The tokens with one space between each, so that spacing and comments make no difference."""
        return " ".join(self.words)

    @property
    def is_query(self) -> bool:
        return self.command[0] in _QUERIES

    @property
    def is_declaration(self) -> bool:
        """It starts with `declare`, and so gives its section a parameter or a hypothesis."""
        return "declare" in self.words[: -len(self.command)]

    @property
    def is_attempt(self) -> bool:
        """It starts with `fail`, so EasyCrypt accepts it only if it has no effect."""
        return "fail" in self.words[: len(self.words) - len(self.command)]

    def positions(self, start: int, end: int) -> tuple[Position, Position]:
        """Where a range of the sentence's UTF-8 bytes lies. An empty range stands for all of it."""
        data = self.span.text.encode(errors="replace")
        first, last = (self.span.start + len(data[:at].decode(errors="ignore")) for at in (start, end))
        if first >= last:
            first, last = self.span.start, self.span.end
        inside = [n for n, token in enumerate(self.tokens) if token.end > first and token.start < last]
        left, right = (inside[0], inside[-1]) if inside else (0, len(self.tokens) - 1)
        return (left, max(0, first - self.tokens[left].start)), (right, last - self.tokens[right].start)

    def between(self, first: Position, last: Position) -> Span:
        start, end = (min(self.tokens[n].start + offset, self.tokens[n].end) for n, offset in (first, last))
        return Span(self.span.source, start, end)


def split(source: Source) -> tuple[Sentence, ...]:
    """The sentences of a text. Raises if one is unfinished, since EasyCrypt would wait for the rest."""
    sentences: list[Sentence] = []
    pending: list[Token] = []
    for token in scan(source.text):
        _refuse_broken(token, source)
        if token.kind != "comment":
            pending.append(token)
        if token.kind == "stop":
            sentences.append(Sentence(Span(source, pending[0].start, token.end), tuple(pending)))
            pending = []
    if pending:
        last = Span(source, pending[-1].start, pending[-1].end)
        hint = "A sentence ends with a full stop, followed by a space or a new line."
        raise EasyCryptError("this sentence is not finished", last, hint=hint)
    return tuple(sentences)


def between_sentences(text: str) -> bool:
    """Whether a new sentence could start after this text."""
    kinds = [token.kind for token in scan(text) if token.kind != "comment"]
    return not kinds or kinds[-1] == "stop"


def _refuse_broken(token: Token, source: Source) -> None:
    first = Span(source, token.start, token.start + 1)
    if token.kind == "open_comment":
        hint = "Close it with `*)`. Comments nest, so each `(*` inside it needs its own."
        raise EasyCryptError("this comment is never closed", first._replace(end=token.start + 2), hint=hint)
    if token.kind == "open_string":
        raise EasyCryptError("this string is never closed", first)
    if token.kind == "illegal":
        hint = "" if first.text.isascii() else "Outside comments and strings, EasyCrypt reads only ASCII."
        raise EasyCryptError(f"illegal character {first.text!r}", first, hint=hint)
