"""Marks what is new in a text, word by word."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_WORD = re.compile(r"\s*(?:[\w']+(?:\{\w+\})?|[^\w\s'(){}\[\],]+|\S)")
# Matching takes quadratic time. Beyond this many pairs of words, all between the common ends is marked.
_MOST_PAIRS = 40_000
_EDGE_WORDS = 2


class Piece(NamedTuple):
    text: str
    changed: bool = False


def marked(text: str, before: str | None) -> tuple[Piece, ...]:
    """With nothing to compare with, nothing is marked. Moved line breaks are no change."""
    if before is None or text == before:
        return (Piece(text),)
    words = _WORD.findall(text)
    new, old = [word.strip() for word in words], [word.strip() for word in _WORD.findall(before)]
    flags = novelties(new, old)
    # Cutting off one end, as `move=>` and `split` do, needs no pointing out.
    if not any(flags) and new not in (old[: len(new)], old[-len(new) :]):
        flags = _beside_gaps(new, old)
    pieces = []
    for changed, group in groupby(zip(words, flags, strict=True), key=lambda pair: pair[1]):
        run = "".join(word for word, _ in group)
        indent = len(run) - len(run.lstrip()) if changed else 0
        pieces += [Piece(run[:indent]), Piece(run[indent:], changed)]
    return tuple(piece for piece in pieces if piece.text)


def novelties(new: Sequence[str], old: Sequence[str]) -> list[bool]:
    """For each item of `new`, whether it has no counterpart in `old`."""
    head = _common_start(new, old)
    tail = _common_start(new[head:][::-1], old[head:][::-1])
    # The words at the edge of a change may belong to a longer match inside it.
    head, tail = max(0, head - _EDGE_WORDS), max(0, tail - _EDGE_WORDS)
    middle, old_middle = new[head : len(new) - tail], old[head : len(old) - tail]
    flags = [True] * len(middle)
    if len(middle) * len(old_middle) <= _MOST_PAIRS:
        matcher = SequenceMatcher(None, middle, old_middle, autojunk=False)
        ends = (0, 0), (len(middle) - 1, len(old_middle) - 1)
        for start, old_start, size in matcher.get_matching_blocks():
            # A lone bracket or name between two changes matches by chance.
            if size > 1 or (size and (len(middle[start]) > 8 or (start, old_start) in ends)):
                flags[start : start + size] = [False] * size
    return [False] * head + flags + [False] * tail


def _beside_gaps(new: Sequence[str], old: Sequence[str]) -> list[bool]:
    """When words have only been removed, points at the word before each gap, or after one at the start."""
    flags, position = [False] * len(new), 0
    for gone in novelties(old, new):
        if not gone:
            position += 1
        elif flags:
            flags[min(max(position - 1, 0), len(flags) - 1)] = True
    return flags


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    shortest = min(len(one), len(other))
    return next((index for index in range(shortest) if one[index] != other[index]), shortest)
