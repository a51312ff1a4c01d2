"""Reads the official safety checker's memory ranges: how many bytes each pointer parameter must point to.

It prints linear constraints on `mem_p`, the number of bytes that are needed from pointer `p` on, and
`inv_n`, the value of argument `n` at entry.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

_NO_REAL_LIMIT = 1 << 62


@dataclass(frozen=True)
class Size:
    """A number of bytes: the sum of each argument, read as unsigned, times its factor, over `divisor`."""

    factors: Mapping[str, int]
    """By the name of the parameter. The constant term has the name ""."""
    divisor: int = 1

    def __str__(self) -> str:
        terms = []
        for name in sorted(self.factors, key=lambda name: (not name, self.factors[name] < 0)):
            factor = Fraction(self.factors[name], self.divisor)
            terms.append(name if name and factor == 1 else f"{factor} * {name}".removesuffix(" * "))
        return " + ".join(terms).replace("+ -", "- ")


Ranges = Mapping[str, list[Size]]
"""For each parameter that is accessed through, sizes of which any one is enough. There may be none."""


def memory_ranges(report: str, parameters: list[str]) -> Ranges:
    """A parameter that the report leaves out counts as accessed without limit."""
    constraints = [part for group in re.findall(r"\{(.*?)\}", report, re.S) for part in group.split(",")]
    inequalities = [form for constraint in constraints for form in _nonnegative_forms(constraint)]
    largest = dict(re.findall(r"mem_(\S+?)(?::| ∊) \[\S+; (\S+)\]", report))
    ranges = {}
    for pointer in parameters:
        if (most := largest.get(pointer, "")) != "0":
            sizes = [size for form in inequalities if (size := _upper_bound(form, f"mem_{pointer}"))]
            sizes += [Size({"": int(most)})] if most.isdigit() and int(most) < _NO_REAL_LIMIT else []
            ranges[pointer] = list({str(size): size for size in sizes}.values())
    return ranges


def describe_range(pointer: str, sizes: list[Size]) -> str:
    size = sizes[0] if len(sizes) == 1 else f"min({', '.join(map(str, sizes))})"
    return f"`{pointer}` must point to {size} bytes"


def alignments(report: str) -> list[str]:
    found = re.findall(r"(\S+) (\d+);", "".join(re.findall(r"\* Alignment:((?:\s+\S+ \d+;)*)", report)))
    return [f"`{name}` must be a multiple of {int(bits) // 8}" for name, bits in found if bits != "8"]


def _nonnegative_forms(constraint: str) -> Iterator[Counter[str]]:
    """Coefficients by name, with "" for the constant, of each sum that the constraint says is at least 0."""
    sides = re.split(r"([≥≤=])", constraint)
    if len(sides) != 3:
        return
    left, relation, right = sides
    for greater, lesser, when in ((left, right, "≥="), (right, left, "≤=")):
        if relation in when:
            form = _linear(greater)
            form.subtract(_linear(lesser))
            yield form


def _linear(text: str) -> Counter[str]:
    form: Counter[str] = Counter()
    for sign, number, name in re.findall(r"([+-]?)\s*(?=\w)(\d*)·?([\w:]*)", text):
        form[name] += int(sign + (number or "1"))
    return form


def _upper_bound(form: Counter[str], size: str) -> Size | None:
    """The form solved for `size`, if that leaves only arguments and constants of a believable size."""
    others = {name: factor for name, factor in form.items() if factor and name != size}
    if form[size] >= 0 or not others or not all(name.startswith("inv_") or not name for name in others):
        return None
    if any(abs(factor) >= _NO_REAL_LIMIT for factor in others.values()):
        return None
    return Size({name.removeprefix("inv_"): factor for name, factor in others.items()}, -form[size])
