"""Shows that a dropped carry is zero where its range alone cannot, as at the top of a row of products.

The argument is that the whole sum fits in its words, which needs only linear inequalities. They are solved
over the reals, which is far quicker than over the integers, and what no reals satisfy no integers do.
"""

from __future__ import annotations

from typing import Any

import z3  # type: ignore[import-untyped]

from jazzlab.checks.budget import Budget
from jazzlab.checks.deciding.polynomial import Monomial, Polynomial
from jazzlab.checks.deciding.ranges import Ranges

_MOST_UNKNOWNS = 600
_MOST_EFFORT = 2_000_000
"""In Z3's own steps, so that the answer does not depend on how busy the machine is."""


def settle_carries(residue: Polynomial, ranges: Ranges, budget: Budget) -> None:
    """Proves the dropped carries in `residue` to be zero, and stops at the first that it cannot."""
    numbers = sorted(residue.variables)
    variables = [ranges.variables[number] for number in numbers]
    if not all(variable.quotient and variable.low <= 0 <= variable.high for variable in variables):
        return
    system = _Inequalities(ranges)
    for number, variable in zip(numbers, variables, strict=True):
        budget.check()
        if not system.proves_zero(number):
            return
        variable.low = variable.high = 0


class _Inequalities:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.solver = z3.SolverFor("QF_LRA")
        self.solver.set(rlimit=_MOST_EFFORT, ctrl_c=False)
        self.unknowns: dict[Monomial, Any] = {(): z3.RealVal(1)}
        self.waiting: list[Monomial] = []

    def proves_zero(self, number: int) -> bool:
        carry = self._unknown((number,))
        while self.waiting:
            if len(self.unknowns) > _MOST_UNKNOWNS:
                return False
            self._describe(self.waiting.pop())
        if self.solver.check(z3.Or(carry <= -1, carry >= 1)) != z3.unsat:
            return False
        self.solver.add(carry == 0)
        return True

    def _unknown(self, monomial: Monomial) -> Any:
        if monomial not in self.unknowns:
            self.unknowns[monomial] = z3.Real(f"#{monomial}")
            self.waiting.append(monomial)
        return self.unknowns[monomial]

    def _describe(self, monomial: Monomial) -> None:
        unknown, (low, high) = self.unknowns[monomial], self.ranges.monomial_bounds(monomial)
        self.solver.add(unknown >= low, unknown <= high)
        if high == low + 1:
            self.solver.add(z3.Or(unknown == low, unknown == high))
        if len(monomial) == 1 and (quotient := self.ranges.variables[monomial[0]].quotient):
            dividend, divisor = quotient
            terms = [self._unknown(m) * factor for m, factor in dividend.terms.items()]
            rest = z3.Sum(*terms, unknown * -divisor)
            self.solver.add(rest >= 0, rest <= divisor - 1)
