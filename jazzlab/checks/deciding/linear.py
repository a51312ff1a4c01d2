"""Gives the algebra's polynomials to a solver for linear integer arithmetic.

Ranges alone lose the link between a number and its carry; this keeps it. Each product of unknowns is
taken to be any number in its range, so "impossible" is a proof, while a solution is only a candidate.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import z3  # type: ignore[import-untyped]

from jazzlab.checks.deciding.algebra import Algebra, is_input
from jazzlab.checks.deciding.polynomial import Monomial, Polynomial
from jazzlab.checks.deciding.solver import Answer, solve
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node
from jazzlab.words import Op

_MOST_UNKNOWNS = 600


def refute(claim: Integer, assumptions: Sequence[Integer], algebra: Algebra, seconds: float) -> Answer:
    system = _System(algebra)
    formulas = [*map(system.truth, assumptions), z3.Not(system.truth(claim))]
    while system.waiting:
        claim.graph.budget.check()
        if len(system.unknowns) > _MOST_UNKNOWNS:
            return "undecided"
        formulas += system.describe(system.waiting.pop())
    return solve(formulas, "QF_LIA", claim.graph.budget, seconds)


class _System:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.unknowns: dict[Monomial, Any] = {}
        self.waiting: list[Monomial] = []

    def term(self, polynomial: Polynomial) -> Any:
        return z3.Sum(z3.IntVal(0), *(self._unknown(m) * factor for m, factor in polynomial.terms.items()))

    def _unknown(self, monomial: Monomial) -> Any:
        if not monomial:
            return z3.IntVal(1)
        if monomial not in self.unknowns:
            variable = self.algebra.ranges.variables[monomial[0]]
            named = len(monomial) == 1 and is_input(variable) and isinstance(variable.origin, Node)
            self.unknowns[monomial] = z3.Int(variable.origin.data if named else f"#{monomial}")  # type: ignore[union-attr]
            self.waiting.append(monomial)
        return self.unknowns[monomial]

    def number(self, number: Integer) -> Any:
        return self.term(self.algebra.number(number).polynomial)

    def truth(self, claim: Integer) -> Any:
        match claim.kind, claim.parts:
            case "and" | "or", parts:
                return (z3.And if claim.kind == "and" else z3.Or)(*map(self.truth, parts))
            case "not", (part,):
                return z3.Not(self.truth(part))
            case "<=", (a, b):
                return self.number(a) <= self.number(b)
            case "==", (a, b):
                return self.number(a) == self.number(b)
        return self.number(claim) != 0

    def describe(self, monomial: Monomial) -> list[Any]:
        """The linear constraints that are known of one monomial."""
        unknown, (low, high) = self.unknowns[monomial], self.algebra.ranges.monomial_bounds(monomial)
        facts = [unknown >= low, unknown <= high]
        variable = self.algebra.ranges.variables[monomial[0]]
        if len(monomial) > 1:
            return facts
        if variable.quotient:
            rest = self.term(variable.quotient[0]) - unknown * variable.quotient[1]
            return [*facts, rest >= 0, rest < variable.quotient[1]]
        meaning = (
            self._of_word(variable.origin)
            if isinstance(variable.origin, Node)
            else self._of_number(variable.origin)
        )
        return facts if meaning is None else [*facts, unknown == meaning]

    def _of_number(self, number: Integer | None) -> Any:
        if number is None:
            return None
        if number.kind == "if":
            return z3.If(self.truth(number.parts[0]), *map(self.number, number.parts[1:]))
        return z3.If(self.truth(number), 1, 0)

    def _of_word(self, node: Node) -> Any:
        logic = node.bits == 1 and node.form in (Op.AND, Op.OR, Op.XOR)
        if not logic and node.form not in (Form.CHOICE, Op.ULT, Op.EQ):
            return None
        terms = [self.term(self.algebra.word(argument).polynomial) for argument in node.arguments]
        match node.form:
            case Form.CHOICE:
                return z3.If(terms[0] == 1, terms[1], terms[2])
            case Op.ULT | Op.EQ:
                return z3.If(terms[0] < terms[1] if node.form is Op.ULT else terms[0] == terms[1], 1, 0)
            case Op.XOR:
                return z3.Sum(*terms) % 2
        return z3.If(z3.Sum(*terms) >= (len(terms) if node.form is Op.AND else 1), 1, 0)
