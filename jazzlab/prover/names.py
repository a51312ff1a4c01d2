"""The names in scope in a session, and their definitions, for completion and hover help."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from jazzlab.prover.declarations import declared_in, declared_in_theories, module_members
from jazzlab.prover.session import ProofSession
from jazzlab.prover.theories import read_source, required_by

_PRELUDE = ("Pervasive", "Logic")
_LOADING = re.compile(r"\b(require|import|export)\b((?:\s+(?:import|export|[A-Z][\w']*))+)")


def in_session(session: ProofSession) -> Iterator[str]:
    """The current hypotheses, and what the cells have declared or required."""
    if session.proof and session.proof.goals:
        yield from (hypothesis.name.partition(" ")[0] for hypothesis in session.proof.goals[0].hypotheses)
    for step in session.history():
        yield from declared_in(step.request.sentence.canonical)
        yield from (required.theory for required in required_by(step.request.sentence))


def from_theories(session: ProofSession, pending: str = "") -> Iterator[str]:
    """The names in required theories: bare if the theory is imported, and otherwise with its prefix.

    `pending` is text that has not run yet, and counts as if it had.
    """
    files, imported, required = session.requirable, set(_PRELUDE), set[str]()
    for command, rest in _LOADING.findall(_text(session, pending)):
        is_plain = command == "require" and rest.split()[0] not in ("import", "export")
        (required if is_plain else imported).update(rest.split())
    yield from declared_in_theories(imported, files)
    for theory in required - imported:
        yield from (f"{theory}.{name}" for name in declared_in_theories([theory], files))


def members(session: ProofSession, container: str, pending: str = "") -> Iterable[str]:
    """The names that can follow `container.`, which is a theory or a module."""
    files, name = session.requirable, container.rpartition(".")[2]
    if container in files:
        return declared_in_theories([container], files)
    if found := module_members(container, pending):
        return found
    printed = _print(session, container)
    if "* In [theories]" in printed:
        return declared_in(printed.partition(name)[2])
    # With no EasyCrypt to print it, or a `require` that has not run, a module is found in the text.
    text = _text(session, pending)
    sources = (read_source(path).text for theory, path in files.items() if theory in text.split())
    return next(filter(None, (module_members(name, each) for each in (printed, text, *sources))), ())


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


def _text(session: ProofSession, pending: str) -> str:
    accepted = [step.request.sentence.canonical for step in session.history()]
    return "\n".join([*reversed(accepted), re.sub(r"\.(?=\s)", " .", pending)])


def _print(session: ProofSession, name: str) -> str:
    printed = "\n".join(message.text for message in session.ask(f"print {name}."))
    return "" if printed.startswith("no such object") else printed


# Their released names.
imported, requirable = from_theories, attrgetter("requirable")
