"""Proved bounds on linear sums, which answer the many comparisons that differ only in a constant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf

Term = str | int
"""The name of an unknown or of a formula, a number, or a truth value."""
Formula = tuple[str, tuple[Term, ...]]
Sum = tuple[tuple[str, int], ...]
"""Terms with their factors, in order. The first factor is positive."""

_COMPARISONS = ("<", "<=", "=")
_DEEPEST = 3


class Bounds:
    def __init__(self, formulas: Mapping[str, Formula], ends: Mapping[Sum, tuple[float, float]]) -> None:
        self._formulas, self.ends = formulas, dict(ends)
        self._differences: dict[str, tuple[Sum, int, int]] = {}

    def narrow(self, total: Sum, low: float = -inf, high: float = inf) -> None:
        """The caller has proved that the sum is in this range."""
        old = self.ends.get(total, (-inf, inf))
        self.ends[total] = max(old[0], low), min(old[1], high)

    def sums(self, truth: Term, depth: int = _DEEPEST) -> Iterator[Sum]:
        """Those that the undecided comparisons at the top of a formula are about."""
        function, operands = self._formula(truth)
        if function in _COMPARISONS and self.decide(truth) is None:
            yield self._difference(str(truth))[0]
        elif function in ("and", "or", "not") and depth:
            yield from (total for operand in operands for total in self.sums(operand, depth - 1))

    def decide(self, truth: Term, depth: int = _DEEPEST) -> bool | None:
        function, operands = self._formula(truth)
        if function in _COMPARISONS:
            total, sign, constant = self._difference(str(truth))
            low, high = sorted(sign * end for end in self.ends.get(total, (-inf, inf) if total else (0, 0)))
            most = -constant - (function == "<")
            if function == "=":
                return True if low == high == most else None if low <= most <= high else False
            return True if high <= most else False if low > most else None
        if function not in ("and", "or", "not") or not depth:
            return truth if isinstance(truth, bool) else None
        parts = [self.decide(operand, depth - 1) for operand in operands]
        if function == "not":
            return None if parts[0] is None else not parts[0]
        settling = function == "or"
        return settling if settling in parts else None if None in parts else not settling

    def _formula(self, term: Term) -> Formula:
        return self._formulas.get(term, ("", ())) if isinstance(term, str) else ("", ())

    def _difference(self, comparison: str) -> tuple[Sum, int, int]:
        """The left side less the right, as `sign * sum + constant`."""
        if comparison not in self._differences:
            factors: Counter[str] = Counter()
            for side, sign in zip(self._formulas[comparison][1], (1, -1), strict=True):
                self._add(side, sign, factors)
            constant, terms = factors.pop("", 0), sorted(item for item in factors.items() if item[1])
            sign = -1 if terms and terms[0][1] < 0 else 1
            self._differences[comparison] = tuple((term, sign * f) for term, f in terms), sign, constant
        return self._differences[comparison]

    def _add(self, term: Term, factor: int, factors: Counter[str]) -> None:
        match term, self._formula(term):
            case int(number), _:
                factors[""] += factor * number
            case _, ("+", operands):
                for operand in operands:
                    self._add(operand, factor, factors)
            case (_, ("*", (int(scale), other))) | (_, ("*", (other, int(scale)))):
                self._add(other, factor * scale, factors)
            case str(name), _:
                factors[name] += factor
