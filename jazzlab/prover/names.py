"""The names that a session knows, and what they stand for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from jazzlab.prover.session import ProofSession
from jazzlab.prover.theories import read_source, required_by

_DECLARATION = re.compile(
    r"\b(?:lemma|axiom|equiv|hoare|phoare|op|const|pred|abbrev|type|module(?: type)?|theory|proc|inductive)"
    r"\s+(?:\[[^\]]*\]\s*)?(?:'\w+\s+|\('[^)]*\)\s*)?([A-Za-z_][\w']*)"
)
_EXPORT = re.compile(r"\b(?:export|include)((?:\s+[A-Z][\w']*)+)")
_SIMPLE_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
_PRELUDE = ("Pervasive", "Logic")


def declared_in(text: str) -> list[str]:
    return _DECLARATION.findall(text)


def in_session(session: ProofSession) -> Iterator[str]:
    """The current hypotheses, and what the cells have declared or required."""
    if session.proof and session.proof.goals:
        yield from (hypothesis.name.partition(" ")[0] for hypothesis in session.proof.goals[0].hypotheses)
    for step in session.history():
        yield from declared_in(step.request.sentence.canonical)
        yield from (required.theory for required in required_by(step.request.sentence))


def requirable(session: ProofSession) -> dict[str, Path]:
    return (session.live.installation.theories if session.live else {}) | session.theories.files()


def members(session: ProofSession, container: str) -> Iterable[str]:
    """What a theory or a module declares, or exports from other theories."""
    files = requirable(session)
    if container in files:
        return _in_files([container], files)
    return declared_in(_print(session, container).partition(container.rpartition(".")[2])[2])


def imported(session: ProofSession) -> Iterator[str]:
    theories = list(_PRELUDE)
    for step in session.history():
        command = step.request.sentence.command
        if {"import", "export"}.intersection(command[:4]):
            theories += (word for word in command if word[0].isupper())
    return _in_files(theories, requirable(session))


def _in_files(theories: list[str], files: Mapping[str, Path]) -> Iterator[str]:
    """Read from the sources, since EasyCrypt takes many seconds to print Jasmin's theories.

    This also finds the names of inner theories, some of which need their prefix.
    """
    pending, seen = list(theories), set()
    while pending:
        theory = pending.pop()
        if theory in files and theory not in seen:
            seen.add(theory)
            declared, exported = _contents(read_source(files[theory]).text)
            yield from declared
            pending += exported


def definition(session: ProofSession, name: str) -> str | None:
    """A hypothesis, what EasyCrypt prints, or without EasyCrypt the sentence that declared it."""
    if session.proof and session.proof.goals:
        for hypothesis in session.proof.goals[0].hypotheses:
            if hypothesis.name == name:
                return f"{name}: {hypothesis.statement}"
    printed = _print(session, name if name[0].isalpha() or name[0] == "_" else f"( {name} )")
    sentences = (step.request.sentence for step in session.history())
    declaring = (each.span.text for each in sentences if name in declared_in(each.canonical))
    return printed or next(declaring, None)


def _print(session: ProofSession, name: str) -> str:
    printed = "\n".join(message.text for message in session.ask(f"print {name}."))
    return "" if printed.startswith("no such object") else printed


@lru_cache(maxsize=256)
def _contents(text: str) -> tuple[list[str], list[str]]:
    code = _SIMPLE_COMMENT.sub(" ", text)
    return declared_in(code), [name for names in _EXPORT.findall(code) for name in names.split()]
