"""Checks a file, and the project files that it requires, which `require` itself takes on trust."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jazzlab.errors import JazzLabError
from jazzlab.prover.errors import EasyCryptError, Interrupted
from jazzlab.prover.sentences import split
from jazzlab.prover.session import Outcome, ProofSession
from jazzlab.prover.theories import Dependency, Model, read_source
from jazzlab.prover.trust import Assumption
from jazzlab.settings import how_to_get
from jazzlab.source import Source
from jazzlab.verdict import Verdict

GOALS_TYPE = "application/vnd.jazzlab.goals+json"
"""The MIME type of the data in an EasyCrypt cell's output. docs/easycrypt.md lists its fields."""


@dataclass(frozen=True)
class _Accepted:
    by: str
    lemmas: int
    assumptions: tuple[Assumption, ...]
    requires: tuple[Path, ...]


class _LiveOnly(ProofSession):
    def recorded_models(self) -> Mapping[str, Model]:
        return {}


# By the file, its text and what it loads: many files require the same few, and each check takes seconds.
_ACCEPTED: dict[tuple[Path, str, tuple[Dependency, ...]], _Accepted] = {}


def check_file(path: Path) -> Verdict:
    """It holds only if EasyCrypt, here and now, accepts every file and nothing is left assumed."""
    path = path.resolve()
    results: dict[Path, _Accepted] = {}
    pending = [path]
    while pending:
        file = pending.pop()
        if file not in results:
            result = _check_alone(file)
            if isinstance(result, Verdict):
                return result
            results[file] = result
            pending += result.requires
    main = results[path]
    others = [file.name for file in results if file != path]
    files = f"{path.name}, and the required {', '.join(others)}" if others else path.name
    lemmas = sum(result.lemmas for result in results.values())
    counted = f"{lemmas} lemma{'s' * (lemmas != 1)} in {files}"
    covers = tuple(
        f"{file.name}: {each.description}"
        for file, result in results.items()
        for each in result.assumptions
        # The axioms of a required abstract theory hold only in its clones, which prove or report them.
        if each.kind != "required" and not (each.kind == "axiom" and file != path and file.suffix == ".eca")
    )
    if covers:
        return Verdict("unknown", main.by, f"accepted, but with assumptions: {counted}", covers=covers)
    return Verdict("holds", main.by, f"proved {counted}", covers=("the installed libraries are trusted",))


def check_required(notebook: Mapping[str, Any], folder: Path) -> tuple[Verdict, ...]:
    """A verdict on each project file that an executed notebook's cells required."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", ()))
    data = (output.get("data", {}).get(GOALS_TYPE, {}) for output in outputs)
    files = dict.fromkeys(name for each in data for name in each.get("requires", ()))
    return tuple(check_file(folder / name) for name in files)


def _check_alone(path: Path) -> _Accepted | Verdict:
    source = read_source(path)
    with _LiveOnly(path.parent) as session:
        if session.live is None:
            message = f"{path.name} is not checked: EasyCrypt is not available"
            return Verdict("unknown", "no prover", message, hint=how_to_get("easycrypt"))
        key = path, source.text, _loads(session, source)
        if key in _ACCEPTED:
            return _ACCEPTED[key]
        outcome = session.run(source)
    refusal = _refusal(outcome)
    if refusal is not None:
        return refusal
    assumptions = outcome.end.trust.assumptions if outcome.end else ()
    lemmas = sum(len(step.reply.added("lemma")) for step in outcome.steps)
    _ACCEPTED[key] = _Accepted(outcome.by, lemmas, assumptions, _required(assumptions))
    return _ACCEPTED[key]


def _loads(session: ProofSession, source: Source) -> tuple[Dependency, ...]:
    try:
        return tuple(load for sentence in split(source) for load in session.dependencies(sentence))
    except JazzLabError:  # Running the file reports it, in its place.
        return ()


def _refusal(outcome: Outcome) -> Verdict | None:
    if outcome.failure:
        error = outcome.failure.error
        if isinstance(error, Interrupted):
            raise KeyboardInterrupt
        if isinstance(error, EasyCryptError):
            return Verdict("fails", outcome.by, error.message, error.span, error.hint)
        return Verdict("unknown", outcome.by, error.message, error.span, error.hint)
    if outcome.end and outcome.end.proof:
        message = "the file ends in the middle of a proof"
        return Verdict("fails", outcome.by, message, outcome.end.request.sentence.span)
    return None


def _required(assumptions: Iterable[Assumption]) -> tuple[Path, ...]:
    return tuple(assumption.path.resolve() for assumption in assumptions if assumption.path)
