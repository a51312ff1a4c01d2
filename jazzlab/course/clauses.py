"""Tells the code of a Jasmin definition from its contract."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jazzlab.language import ir


def without_clauses(words: Sequence[str]) -> tuple[str, ...]:
    """Jasmin's tokens, less each annotation of the form `invariant = "..."`."""
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if word != "#[":
            kept.append(word)
        elif others := [entry for entry in _entries(rest) if not _is_clause(entry)]:
            kept += ["#[", *[each for entry in others for each in (",", *entry)][1:], "]"]
    return tuple(kept)


def _entries(words: Iterator[str]) -> list[list[str]]:
    """Reads to the end of a `#[`."""
    entries: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in ("#[", "[", "{", "(")) - (word in ("]", "}", ")"))
        if depth < 0:
            break
        if word == "," and depth == 0:
            entries.append([])
        else:
            entries[-1].append(word)
    return entries


def _is_clause(entry: Sequence[str]) -> bool:
    return len(entry) == 3 and entry[0] in ir.CLAUSES and entry[2].startswith('"')
