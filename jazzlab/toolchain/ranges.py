"""The safety checker's memory ranges, as sentences.

It prints linear constraints on `mem_p`, the number of bytes that are needed from pointer `p` on, and
`inv_n`, the value of argument `n` at entry.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

_NO_REAL_LIMIT = 1 << 62


def memory_ranges(report: str) -> list[str]:
    constraints = [part for group in re.findall(r"\{(.*?)\}", report, re.S) for part in group.split(",")]
    inequalities = [form for constraint in constraints for form in _nonnegative_forms(constraint)]
    sentences = []
    for pointer, most in dict(re.findall(r"mem_(\S+?)(?::| ∊) \[\S+; (\S+)\]", report)).items():
        if most == "0":
            continue
        bounds = [bound for form in inequalities if (bound := _upper_bound(form, f"mem_{pointer}"))]
        if most.isdigit() and int(most) < _NO_REAL_LIMIT:
            bounds.append(most)
        if sizes := list(dict.fromkeys(bounds)):
            size = sizes[0] if len(sizes) == 1 else f"min({', '.join(sizes)})"
            sentences.append(f"`{pointer}` must point to {size} bytes")
        else:
            sentences.append(f"the checker found NO useful limit on the bytes that `{pointer}` must point to")
    alignments = re.findall(r"(\S+) (\d+);", "".join(re.findall(r"\* Alignment:(.*)", report)))
    aligned = [f"`{name}` must be a multiple of {int(bits) // 8}" for name, bits in alignments if bits != "8"]
    return sentences + aligned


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


def _upper_bound(form: Counter[str], size: str) -> str | None:
    """The form solved for `size`, if that leaves only arguments and constants of a believable size."""
    others = {name: factor for name, factor in form.items() if factor and name != size}
    if form[size] >= 0 or not others or not all(name.startswith("inv_") or not name for name in others):
        return None
    if any(abs(factor) >= _NO_REAL_LIMIT for factor in others.values()):
        return None
    terms = []
    for name in sorted(others, key=lambda name: (not name, others[name] < 0)):
        factor, argument = Fraction(others[name], -form[size]), name.removeprefix("inv_")
        terms.append(argument if argument and factor == 1 else f"{factor} * {argument}".removesuffix(" * "))
    return " + ".join(terms).replace("+ -", "- ")
