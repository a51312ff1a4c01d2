"""Conditions as truth tables, so that any way of writing a test on the flags finds its condition code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature

from jazzlab.compiler.machine import Condition, Value

MOST_FLAGS = 8
"""No condition code reads more than three, so there is no use in building larger tables."""

TRUE, FALSE = Condition((), (True,)), Condition((), (False,))

_CODES: dict[tuple[str, str], Callable[..., bool]] = {
    ("o", "no"): lambda OF: OF,
    ("b", "nb"): lambda CF: CF,
    ("e", "ne"): lambda ZF: ZF,
    ("s", "ns"): lambda SF: SF,
    ("p", "np"): lambda PF: PF,
    ("be", "nbe"): lambda CF, ZF: CF or ZF,
    ("l", "nl"): lambda OF, SF: OF != SF,
    ("le", "nle"): lambda OF, SF, ZF: OF != SF or ZF,
}


def _row(number: int, count: int) -> list[bool]:
    return [bool(number >> place & 1) for place in range(count)]


@cache
def meaning(code: str) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """The flags that a condition code reads, and its truth table."""
    pair, rule = next(entry for entry in _CODES.items() if code in entry[0])
    flags = tuple(signature(rule).parameters)
    return flags, tuple(rule(*_row(row, len(flags))) == (code == pair[0]) for row in range(1 << len(flags)))


@cache
def code_for(flags: tuple[str, ...], table: tuple[bool, ...]) -> str | None:
    """The condition code that has this truth table on these flags."""
    for code in (code for pair in _CODES for code in pair):
        reads, wanted = meaning(code)
        if sorted(reads) == sorted(flags) and all(
            table[sum((row >> reads.index(flag) & 1) << place for place, flag in enumerate(flags))] == holds
            for row, holds in enumerate(wanted)
        ):
            return code
    return None


def of(operand: Value | Condition) -> Condition:
    return Condition((operand,), (False, True)) if isinstance(operand, Value) else operand


def plain(condition: Condition) -> Value | Condition:
    """Simplifies a condition that tests a single flag to that flag."""
    return condition.flags[0] if condition.table == (False, True) else condition


def negation(condition: Condition) -> Condition:
    return Condition(condition.flags, tuple([not holds for holds in condition.table]))


def compose(table: Sequence[bool], parts: Sequence[Condition]) -> Condition:
    """The condition that applies a truth table to other conditions, on only the flags that matter."""
    flags = list(dict.fromkeys(flag for part in parts for flag in part.flags))
    shape = tuple((tuple(map(flags.index, part.flags)), part.table) for part in parts)
    needed, composed = _compose(tuple(table), shape, len(flags))
    return Condition(tuple([flags[place] for place in needed]), composed)


@cache
def _compose(
    table: tuple[bool, ...], parts: tuple[tuple[tuple[int, ...], tuple[bool, ...]], ...], count: int
) -> tuple[tuple[int, ...], tuple[bool, ...]]:
    def number(bits: Sequence[int]) -> int:
        return sum(bit << place for place, bit in enumerate(bits))

    rows = range(1 << count)
    full = [
        table[number([inner[number([row >> place & 1 for place in places])] for places, inner in parts])]
        for row in rows
    ]
    needed = tuple(
        place for place in range(count) if any(full[row] != full[row ^ 1 << place] for row in rows)
    )
    mask = sum(1 << place for place in needed)
    return needed, tuple(full[row] for row in rows if row & mask == row)


def same(a: Condition, b: Condition) -> bool:
    return a == b or compose((True, False, False, True), (a, b)) == TRUE
