"""Loops and recursion in a specification, when the number of steps is unknown.

Their result is an opaque application, which the prover unfolds a step at a time. Its range is found by
induction. Its defining equation is guarded by the termination of each call, so that it cannot be false.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.python.logic import NOTHING, Logic
from jazzlab.checks.verify.python.values import is_plain, numbers_of, rebuilt, settled, split
from jazzlab.checks.verify.theory import Definition, Range, Theory

MOST_STEPS = 1 << 72
MOST_UNROLLED = 128
"""A loop with a known number of steps is opaque too, beyond this many."""
_ROUNDS = 3
_LARGEST_STEP = 1 << 520
_LARGEST_TOTAL = 1 << 600

Step = Callable[[Callable[[], Any]], Any]
"""Computes a result from a source of earlier ones."""


class Recurrences:
    def __init__(self, logic: Logic) -> None:
        self.logic, self.theory = logic, logic.theory
        self._ranges: dict[Hashable, list[Range]] = {}
        self._defined: dict[Hashable, Integer] = {}

    def fold(self, key: Any, initial: Any, step: Callable[[Any, Number], Any], count: Number) -> Any:
        """The state after `count` steps. `key` holds all else that a step depends on."""
        return self.states(key, initial, step, count)(count)

    def states(
        self, key: Any, initial: Any, step: Callable[[Any, Number], Any], count: Number
    ) -> Callable[[Number], Any]:
        """Requires that `count` steps raise no error, and gives the state after any number of them."""
        after, numbers = partial(self._after_steps, key, initial, step), list[Number]()
        if not self._is_unrolled(key, initial, settled(count)):
            known = (split((key, initial, count), numbers), *map(self.theory.identity, numbers))
            if known not in self._defined:
                each = partial(self.logic.require_each, count, lambda index: step(after(index), index))
                self._defined[known] = self.logic.apart(each)[1]
            self.logic.require(self._defined[known], "a step of a loop raises an error")
        return after

    def _is_unrolled(self, key: Any, initial: Any, count: Number) -> bool:
        return isinstance(count, int) and (count <= MOST_UNROLLED or not self._has_unknowns((key, initial)))

    def _after_steps(self, key: Any, initial: Any, step: Callable[[Any, Number], Any], count: Number) -> Any:
        logic, theory, count = self.logic, self.theory, settled(count)
        if self._is_unrolled(key, initial, count):
            for index in range(count.__index__()):
                initial = step(initial, index)
            return initial
        steps, arguments = theory.number(count), list[Number]()
        symbol = theory.symbol(("fold", split((key, initial), arguments)))
        known = (symbol, *map(theory.identity, arguments))
        if known not in self._ranges:
            any_index = theory.unknown("step", (0, MOST_STEPS))
            self._ranges[known] = self.ranges(initial, lambda earlier: step(earlier(), any_index))
        logic.disown(initial)

        def last() -> Any:
            return step(self._after_steps(key, initial, step, steps - 1), settled(steps - 1))

        unfold = partial(logic.branch, steps <= 0, lambda: initial, last)
        return self.apply(symbol.key, [*arguments, steps], initial, self._ranges[known], unfold, steps)

    @staticmethod
    def _has_unknowns(value: Any) -> bool:
        return any(isinstance(number, Integer) for number in numbers_of(value))

    def apply(
        self,
        key: Hashable,
        arguments: Sequence[Number],
        shape: Any,
        ranges: Sequence[Range],
        unfold: Callable[[], Any],
        measure: Integer,
    ) -> Any:
        theory = self.theory
        if measure.high > MOST_STEPS:
            raise GaveUp("a loop or recursion in the specification may take too many steps")

        def define() -> Definition:
            value, guard = self.logic.apart(unfold)
            numbers = [0] * len(ranges) if value is NOTHING else _alike(shape, value)
            return Definition(guard, [theory.number(number) for number in numbers])

        return rebuilt(
            shape, iter(theory.apply(theory.symbol(key), arguments, ranges, define, measure).values)
        )

    def ranges(self, initial: Any, step: Step) -> list[Range]:
        """Bounds on each number of the result, after any number of steps up to `MOST_STEPS`."""
        if not is_plain(initial):
            raise GaveUp("a loop or recursion of unknown length can carry only numbers, and lists of them")
        start = ranges = [_range(self.theory.number(number)) for number in numbers_of(initial)]
        for _ in range(_ROUNDS):
            results, _ = self._after(initial, step, ranges)
            last, ranges = ranges, [_union(r, _range(n)) for r, n in zip(ranges, results, strict=True)]
            if ranges == last:
                return ranges
        # Some numbers keep growing. That is allowed if each step adds a bounded amount.
        growing = [old != new for old, new in zip(last, ranges, strict=True)]
        wide = [
            (-_LARGEST_TOTAL * (r[0] < 0), _LARGEST_TOTAL) if grows else r
            for r, grows in zip(ranges, growing, strict=True)
        ]
        results, earlier = self._after(initial, step, wide)
        growths = [growth(n, earlier) for n, grows in zip(results, growing, strict=True) if grows]
        largest = max([*growths, *(max(-low, high) for low, high in [*start, *ranges])]) * (MOST_STEPS + 2)
        bounded = all(
            result.low >= 0 or low < 0 if grows else low <= result.low and result.high <= high
            for (low, high), result, grows in zip(wide, results, growing, strict=True)
        )
        if not bounded or largest > _LARGEST_TOTAL:
            raise GaveUp(
                "a number in the specification grows without bound, in a loop or recursion of unknown length",
                hint="Reduce it at each step, as in `h = (h * r + x) % 2**64`.",
            )
        return [(-largest * (r[0] < 0), largest) if g else r for r, g in zip(wide, growing, strict=True)]

    def _after(self, shape: Any, step: Step, ranges: Sequence[Range]) -> tuple[list[Integer], set[int]]:
        """The result of a step from any earlier results in these ranges, and the ids of those."""
        made: list[Integer] = []

        def earlier() -> Any:
            numbers = [self.theory.unknown("earlier", ends) for ends in ranges]
            made.extend(numbers)
            return rebuilt(shape, iter(numbers))

        value, _ = self.logic.apart(lambda: step(earlier))
        if value is NOTHING:
            raise GaveUp("a step of a loop or recursion in the specification always raises an error")
        return [self.theory.number(n) for n in _alike(shape, value)], {id(number.word) for number in made}


def _alike(shape: Any, value: Any) -> list[Number]:
    numbers: list[Number] = []
    if split(value, numbers) != split(shape, []):
        raise GaveUp(
            "a loop or recursion of unknown length changes the type or the length of what it carries",
            hint="Carry a fixed number of values. To build a sequence, use a comprehension or `accumulate`.",
        )
    return numbers


def _range(number: Integer) -> Range:
    return min(number.low, 0), max(number.high, 0)


def _union(a: Range, b: Range) -> Range:
    return min(a[0], b[0]), max(a[1], b[1])


def growth(number: Integer, earlier: set[int], small: int = _LARGEST_STEP) -> int:
    """How much larger this can be than the largest of the variables whose ids are in `earlier`."""
    size = max(-number.low, number.high)
    if size < small:
        return size
    if id(number.word) in earlier:
        return 0
    large = [part for part in number.parts if max(-part.low, part.high) >= small]
    if number.kind == "if":
        return max(growth(part, earlier, small) for part in number.parts[1:])
    if number.kind == "+" and len(large) == 1:
        return sum(growth(part, earlier, small) for part in number.parts)
    return _LARGEST_TOTAL


def opaque(theory: Theory, key: Hashable, arguments: Sequence[Number], value: Any) -> Any:
    """Stands for a plain value that is costly to reason about. The prover looks inside only if it must."""
    numbers = [theory.number(number) for number in numbers_of(value)]
    definition = Definition(theory.true, numbers)
    found = theory.apply(theory.symbol(key), arguments, [_range(n) for n in numbers], lambda: definition)
    return rebuilt(value, iter(found.values))
