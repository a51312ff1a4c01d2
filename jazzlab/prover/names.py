"""The names that a session knows, and what they stand for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from jazzlab.prover.session import ProofSession
from jazzlab.prover.theories import required_by

_DECLARATION = re.compile(
    r"\b(?:lemma|axiom|equiv|hoare|phoare|op|const|pred|abbrev|type|module(?: type)?|theory|proc|inductive)"
    r"\s+(?:\[[^\]]*\]\s*)?(?:'\w+\s+|\('[^)]*\)\s*)?([A-Za-z_][\w']*)"
)
_EXPORT = re.compile(r"\bexport ([A-Z][\w'.]*)\.$", re.MULTILINE)
_RENAMING = frozenset({"require", "from", "import", "export", "clone", "module", "theory", "end"})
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


def requirable(session: ProofSession) -> set[str]:
    return session.theories.names() | (session.live.installation.theories if session.live else set())


def members(session: ProofSession, container: str) -> Iterator[str]:
    """What a theory or a module declares, or exports from other theories."""
    # Printing a large theory takes a while, and only these sentences can change what a name stands for.
    changes = (step.request for step in session.history() if step.request.sentence.command[0] in _RENAMING)
    state = next((request.key for request in changes), "")
    pending, seen = [container], set()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            declared, exported = _contents(session, name, state)
            yield from declared
            pending += exported


def imported(session: ProofSession) -> Iterator[str]:
    theories = dict.fromkeys(_PRELUDE)
    for step in session.history():
        command = step.request.sentence.command
        if {"import", "export"}.intersection(command[:4]):
            text = step.request.sentence.canonical.replace(" . ", ".").partition(" with ")[0]
            theories |= dict.fromkeys(re.findall(r"\b[A-Z][\w'.]*", text))
    for theory in theories:
        yield from members(session, theory)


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
def _contents(session: ProofSession, container: str, _state: str) -> tuple[list[str], list[str]]:
    printed = _print(session, container)
    return declared_in(printed.partition(container.rpartition(".")[2])[2]), _EXPORT.findall(printed)
