"""Constant time as a lemma: two runs that agree on the public inputs leak the same."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.prover.procedures import draws_randomness, find_procedure
from jazzlab.prover.theories import Model

__all__ = ["draws_randomness", "statement"]


def statement(model: Model, symbol: str, public: Sequence[bool]) -> str | None:
    """The lemma about one function of a leakage model, with the proof that usually works.

    `public` has a flag for each parameter. Memory is secret, so the two runs may start with different ones.
    """
    procedure = find_procedure(model, symbol)
    if procedure is None or len(procedure.parameters) != len(public):
        return None
    shared = [name for name, is_public in zip(procedure.parameters, public, strict=True) if is_public]
    same_inputs = f"={{{', '.join(shared)}}}" if shared else "true"
    # The leakage is the first result, or the only one.
    same_leakage = "res{1}.`1 = res{2}.`1" if len(procedure.results) > 1 else "={res}"
    return (
        f"equiv {procedure.name}_constant_time :\n"
        f"  {procedure.path} ~ {procedure.path} :\n"
        f"  {same_inputs} ==> {same_leakage}.\n"
        "proof. proc; inline *; simplify; sim. qed."
    )
