"""Equivalence as a lemma: two functions that start alike end alike."""

from __future__ import annotations

from jazzlab.errors import JazzLabError
from jazzlab.prover.procedures import Procedure, find_procedure
from jazzlab.prover.theories import Model


def statement(model: Model, first: str, second: str) -> str:
    """The lemma about two functions of a model, and the first step of its proof."""
    left, right = _procedure(model, first), _procedure(model, second)
    if _type(left) != _type(right):
        raise JazzLabError(
            f"{first} and {second} cannot be equivalent, since their types differ",
            hint=f"In the model, {first} is {_type(left)}, and {second} is {_type(right)}.",
        )
    pairs = list(zip(left.parameters, right.parameters, strict=True))
    memory = ["Glob.mem"] if "Glob.mem" in model.files[f"{model.theory}.ec"] else []
    shared = [a for a, b in pairs if a == b] + memory
    before = [f"{a}{{1}} = {b}{{2}}" for a, b in pairs if a != b] + ([_equal(shared)] if shared else [])
    same_inputs = " /\\ ".join(before) or "true"
    return (
        f"equiv {left.name}_is_{right.name} :\n"
        f"  {left.path} ~ {right.path} :\n"
        f"  {same_inputs} ==> {_equal(['res', *memory])}.\n"
        "proof.\n  proc."
    )


def _procedure(model: Model, symbol: str) -> Procedure:
    if procedure := find_procedure(model, symbol):
        return procedure
    raise JazzLabError(f"cannot find {symbol} in the model {model.theory}", hint="Give it a plainer name.")


def _type(procedure: Procedure) -> str:
    return f"{' * '.join(procedure.parameters.values()) or 'unit'} -> {' * '.join(procedure.results)}"


def _equal(names: list[str]) -> str:
    return f"={{{', '.join(names)}}}"
