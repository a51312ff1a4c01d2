"""All that the proof of one function depends on, as a key for the cache.

That is its code, with the code of the functions that are run in place, the contracts of the others, the
Python that those contracts use, and the source of the prover. Positions and comments are left out.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import jazzlab
from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import python_name
from jazzlab.checks.slips import bare_difference, slip_in_text
from jazzlab.checks.verify import given
from jazzlab.checks.verify.calls import written_parameters
from jazzlab.checks.verify.clauses import (
    Clause,
    ClauseError,
    contract_of,
    contract_of_loop,
    loops_of,
    refuse_stray_clauses,
)
from jazzlab.checks.verify.python.specification import Specification
from jazzlab.errors import JazzLabError
from jazzlab.language import ir
from jazzlab.source import Span
from jazzlab.targets.descriptor import Instruction


class Fingerprint:
    """Making one also reads and admits every clause that a proof or a run of the function can meet."""

    def __init__(self, module: ir.Module, function: ir.Function, specification: Specification) -> None:
        self.specification = specification
        self.spans: dict[Span, int] = {}
        """Each position, numbered in an order that depends only on the key."""
        self._numbers: dict[ir.Var | ir.Function, int] = {}
        self._python: dict[ir.Function, tuple[object, object]] = {}
        for used in ir.reachable(function):
            if error := module.errors.get(used.name):
                raise GaveUp(error.message, error.span, error.hint)
            refuse_stray_clauses(module, used)
            self._python[used] = self._clauses(used)
        text = repr((prover_version(), module.target.name, self._function(function, whole=True)))
        self.digest = sha256(text.encode(errors="replace")).hexdigest()

    def _clauses(self, function: ir.Function) -> tuple[object, object]:
        contract = contract_of(function)
        names = {
            *map(python_name, function.constants),
            *(python_name(parameter.name) for parameter in function.parameters),
            "old",
        }
        sizes = [
            size
            for layout in given.layouts(function)
            for size in layout.sizes.values()
            if isinstance(size, Clause)
        ]
        before = [*sizes, *given.value_clauses(function).values(), *contract.requires]
        outside = [self._admit(clause, names) for clause in before]
        outside += [self._admit(clause, names | {"res", "after"}) for clause in contract.ensures]
        inside = []
        for loop in loops_of(function):
            found, local = (
                contract_of_loop(loop),
                {*map(python_name, loop.named), "old", "now"},
            )
            inside.append(
                [self._admit(clause, local) for clause in (*found.invariants, found.decreases) if clause]
            )
        return outside, inside

    def _admit(self, clause: Clause, names: set[str]) -> object:
        try:
            description = self.specification.describe(clause.node, frozenset(names), clause.role)
        except GaveUp as stop:
            raise GaveUp(stop.reason, clause.span, stop.hint) from None
        except JazzLabError as error:
            raise ClauseError(error.message, clause.span, hint=error.hint) from None
        slip = slip_in_text(clause.source, {**self.specification.names, **dict.fromkeys(names)})
        if slip := slip or (None if clause.role in ("given", "decreases") else bare_difference(clause.node)):
            raise ClauseError(f"in `{clause.role}`, {slip.message}", clause.span, hint=slip.hint)
        return description

    def _function(self, function: ir.Function, whole: bool) -> object:
        if function in self._numbers:
            return self._numbers[function]
        self._numbers[function] = len(self._numbers)
        parts = [getattr(function, part.name) for part in fields(function) if whole or part.name != "body"]
        python = self._python[function] if whole else self._python[function][0]
        return self._describe(parts), python, sorted(written_parameters(function))

    def _describe(self, item: Any) -> object:
        if isinstance(item, Span):
            return self.spans.setdefault(item, len(self.spans))
        if isinstance(item, ir.Function):
            return self._function(item, whole=not contract_of(item))
        if isinstance(item, Instruction):
            return item.name
        if isinstance(item, ir.Var) and self._numbers.setdefault(item, count := len(self._numbers)) != count:
            return self._numbers[item]
        if is_dataclass(item):
            return type(item).__name__, [self._describe(getattr(item, part.name)) for part in fields(item)]
        if isinstance(item, Mapping):
            return [(key, self._describe(value)) for key, value in item.items()]
        return list(map(self._describe, item)) if isinstance(item, list | tuple) else item


@cache
def prover_version() -> str:
    root = Path(jazzlab.__file__).parent
    files = sorted(
        path for part in ("checks", "language", "targets", "words") for path in (root / part).rglob("*.py")
    )
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
