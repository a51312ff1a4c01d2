"""Constant time as a lemma: two runs that agree on the public inputs leak the same."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jazzlab.prover.theories import Model


def statement(model: Model, symbol: str, public: Sequence[bool]) -> str | None:
    """The lemma about one function of a leakage model, with the proof that usually works.

    `public` has a flag for each parameter. Memory is secret, so the two runs may start with different ones.
    """
    text = model.files[f"{model.theory}.ec"]
    # jasmin2ec lowers the first letter of a name, and adds a number to one that EasyCrypt reserves.
    name = re.escape(symbol[0].lower() + symbol[1:])
    headers = re.findall(rf"proc ({name}(?:_\d+)?) \(([^)]*)\) :([^=]*)= \{{", text)
    if not headers:
        return None
    procedure, parameters, results = next(
        (each for each in headers if each[0].lower() == symbol.lower()), headers[-1]
    )
    names = re.findall(r"([\w']+):", parameters)
    if len(names) != len(public):
        return None
    shared = [name for name, is_public in zip(names, public, strict=True) if is_public]
    same_inputs = f"={{{', '.join(shared)}}}" if shared else "true"
    # The leakage is the first result, or the only one.
    same_leakage = "res{1}.`1 = res{2}.`1" if "*" in results else "={res}"
    module = f"{model.theory}.M({model.theory}.Syscall)" if draws_randomness(model) else f"{model.theory}.M"
    return (
        f"equiv {procedure}_constant_time :\n"
        f"  {module}.{procedure} ~ {module}.{procedure} :\n"
        f"  {same_inputs} ==> {same_leakage}.\n"
        "proof. proc; inline *; simplify; sim. qed."
    )


def draws_randomness(model: Model) -> bool:
    return "module M(SC:" in model.files[f"{model.theory}.ec"]
