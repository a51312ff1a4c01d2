"""Checks a file, and the project files that it requires, which `require` itself takes on trust."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jazzlab.prover.errors import EasyCryptError, Interrupted
from jazzlab.prover.session import Outcome, ProofSession
from jazzlab.prover.theories import read_source
from jazzlab.prover.trust import Assumption
from jazzlab.settings import how_to_get
from jazzlab.verdict import Verdict

GOALS_TYPE = "application/vnd.jazzlab.goals+json"
"""The MIME type of the data in an EasyCrypt cell's output. docs/easycrypt.md lists its fields."""


@dataclass(frozen=True)
class _Accepted:
    by: str
    lemmas: int
    assumptions: tuple[str, ...]
    requires: tuple[Path, ...]


def check_file(path: Path) -> Verdict:
    """It holds only if EasyCrypt, here and now, accepts every file and nothing is left assumed."""
    path = path.resolve()
    results: dict[Path, _Accepted] = {}
    pending = [path]
    while pending:
        file = pending.pop()
        if file not in results:
            result = _check_alone(file, is_required=file != path)
            if isinstance(result, Verdict):
                return result
            results[file] = result
            pending += result.requires
    main = results[path]
    others = [file.name for file in results if file != path]
    files = f"{path.name}, and the required {', '.join(others)}" if others else path.name
    lemmas = sum(result.lemmas for result in results.values())
    counted = f"{lemmas} lemma{'s' * (lemmas != 1)} in {files}"
    covers = tuple(f"{file.name}: {each}" for file, result in results.items() for each in result.assumptions)
    if covers:
        return Verdict("unknown", main.by, f"accepted, but with assumptions: {counted}", covers=covers)
    return Verdict("holds", main.by, f"proved {counted}", covers=("the installed libraries are trusted",))


def check_required(notebook: Mapping[str, Any], folder: Path) -> tuple[Verdict, ...]:
    """A verdict on each project file that an executed notebook's cells required."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", ()))
    data = (output.get("data", {}).get(GOALS_TYPE, {}) for output in outputs)
    files = dict.fromkeys(name for each in data for name in each.get("requires", ()))
    return tuple(check_file(folder / name) for name in files)


def _check_alone(path: Path, is_required: bool) -> _Accepted | Verdict:
    source = read_source(path)
    with ProofSession(path.parent) as session:
        if session.live is None:
            message = f"{path.name} is not checked: EasyCrypt is not available"
            return Verdict("unknown", "no prover", message, hint=how_to_get("easycrypt"))
        outcome = session.run(source)
    refusal = _refusal(outcome)
    if refusal is not None:
        return refusal
    assumptions = outcome.end.trust.assumptions if outcome.end else ()
    # The axioms of an abstract theory hold only in its clones, where they are proved or reported.
    set_aside = {"required", "axiom"} if is_required and path.suffix == ".eca" else {"required"}
    return _Accepted(
        outcome.by,
        sum(len(step.reply.added("lemma")) for step in outcome.steps),
        tuple(each.description for each in assumptions if each.kind not in set_aside),
        _required(assumptions),
    )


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
