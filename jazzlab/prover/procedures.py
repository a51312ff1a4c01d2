"""Finds the procedure that models a Jasmin function, so that a lemma about it can be written."""

from __future__ import annotations

import re
from dataclasses import dataclass

from jazzlab.prover.theories import Model


@dataclass(frozen=True)
class Procedure:
    name: str
    path: str
    """How a lemma refers to it once the model is required."""
    parameters: dict[str, str]
    """The EasyCrypt type of each, in order."""
    results: tuple[str, ...]


def find_procedure(model: Model, symbol: str) -> Procedure | None:
    text = model.files[f"{model.theory}.ec"]
    # jasmin2ec lowers the first letter of a name, and adds a number to one that EasyCrypt reserves.
    lowered = symbol[0].lower() + symbol[1:]
    headers = re.findall(rf"proc ({re.escape(lowered)}(?:_\d+)?) \(([^)]*)\) :([^=]*)= \{{", text)
    if not headers:
        return None
    name, parameters, results = next((each for each in headers if each[0] == lowered), headers[-1])
    module = f"{model.theory}.M({model.theory}.Syscall)" if draws_randomness(model) else f"{model.theory}.M"
    return Procedure(
        name,
        f"{module}.{name}",
        {name: " ".join(kind.split()) for name, kind in re.findall(r"([\w']+):([^,]+)", parameters)},
        tuple(" ".join(kind.split()) for kind in results.split("*")),
    )


def draws_randomness(model: Model) -> bool:
    return "module M(SC:" in model.files[f"{model.theory}.ec"]
