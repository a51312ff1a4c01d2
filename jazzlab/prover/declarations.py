"""Finds the names that EasyCrypt text declares, without running EasyCrypt. Good enough for help, no more."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from jazzlab.prover.theories import read_source
from jazzlab.prover.tokens import scan

_DECLARATION = re.compile(
    r"\b(?:lemma|axiom|equiv|e?hoare|phoare|op|const|pred|abbrev|type|module(?: type)?|theory|proc|inductive"
    r"|axiomatized by)\s+(?:\[[^\]:]*\]\s*)?(?:'\w+\s+|\('[^)]*\)\s*)?"
    r"(?:(?<=module )\()?([A-Za-z_][\w']*)"
)
_EXPORT = re.compile(r"\b(?:export|include)((?:\s+[A-Z][\w']*)+)")
_SIMPLE_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)


def declared_in(text: str) -> list[str]:
    return _DECLARATION.findall(text)


def declared_in_theories(theories: Iterable[str], files: Mapping[str, Path]) -> Iterator[str]:
    """What these theories declare or export. It includes the names of inner theories, without their prefix.

    Read from the sources, since EasyCrypt takes many seconds to print Jasmin's theories.
    """
    pending, seen = list(theories), set()
    while pending:
        theory = pending.pop()
        if theory in files and theory not in seen:
            seen.add(theory)
            declared, exported = _contents(read_source(files[theory]).text)
            yield from declared
            pending += exported


def theories_declaring(name: str, files: Mapping[str, Path]) -> list[str]:
    texts = ((theory, read_source(path).text) for theory, path in files.items() if path.suffix == ".ec")
    return sorted(theory for theory, text in texts if name in text and name in _contents(text)[0])


def module_members(module: str, text: str) -> list[str]:
    """The procedures, global variables and inner modules of the last module of this name in the text."""
    starts = list(re.finditer(rf"\bmodule\s+(?:type\s+)?{re.escape(module)}\b[^=.]*=\s*(?=\{{)", text))
    body = text[starts[-1].end() :] if starts else ""
    depth, outer = 0, []
    for word in (body[start:end] for kind, start, end in scan(body) if kind != "comment"):
        depth += word.startswith("{") - word.endswith("}")
        if depth == 0:
            break
        if depth == 1:
            outer.append(word)
    lists = re.findall(r"\b(?:proc|module|var) ((?:[\w']+ (?:, )?)+?)[:(=]", " ".join(outer))
    return [name for names in lists for name in names.replace(",", " ").split()]


@lru_cache(maxsize=256)
def _contents(text: str) -> tuple[list[str], list[str]]:
    """The names that a file declares, and the theories that it exports."""
    code = _SIMPLE_COMMENT.sub(" ", text)
    return declared_in(code), [name for names in _EXPORT.findall(code) for name in names.split()]
