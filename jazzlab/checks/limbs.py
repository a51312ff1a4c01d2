"""Diagnostics from the polynomial algebra: an upper bound on each limb, and the line that drops a carry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jazzlab.checks.deciding.algebra import Algebra
from jazzlab.checks.deciding.decider import Decider, Sample
from jazzlab.checks.deciding.polynomial import Polynomial
from jazzlab.checks.deciding.ranges import Variable
from jazzlab.checks.deciding.sampling import polynomial_value
from jazzlab.checks.symbolic.executor import Assignment
from jazzlab.checks.symbolic.node import Form, Node, value_of
from jazzlab.source import Remark, Span
from jazzlab.words import Op

_MOST_ASSIGNMENTS = 2000
_UNREDUCED = "Subtract the modulus when the result reaches it, or ask only for a congruence."


@dataclass(frozen=True)
class Bound:
    span: Span
    name: str
    largest: int
    """No allowed input exceeds this. For a vector, in any lane. For a sum or a product, before it wraps."""
    word_bits: int

    @property
    def may_wrap(self) -> bool:
        return self.largest >> self.word_bits > 0


def bounds(algebra: Algebra, assignments: Sequence[Assignment]) -> tuple[Bound, ...]:
    if len(assignments) > _MOST_ASSIGNMENTS:
        return ()
    found = []
    for span, name, word in assignments:
        lanes = _lanes(word)
        computed_here = [algebra.unwrapped(lane).high for lane in lanes if lane.span == span]
        largest = max([algebra.word(lane).high for lane in lanes] + computed_here)
        found.append(Bound(span, name, largest, lanes[0].bits))
    return tuple(found)


def _lanes(word: Node) -> list[Node]:
    """A vector is read in 64-bit lanes, unless it was just computed in narrower ones."""
    if word.bits <= 64:
        return [word]
    parts = word.arguments if word.form is Form.CONCAT else ()
    narrow = parts and all(part.form in (Form.SUM, Op.MUL) and part.bits == parts[0].bits for part in parts)
    return word.lanes(parts[0].bits if narrow else 64)


def lost_bits(
    decider: Decider, assignments: Sequence[Assignment], sample: Sample | None
) -> tuple[Remark, str] | None:
    """The line to blame for an equality that does not cancel, and a hint."""
    algebra = decider.algebra
    for claim in decider.open:
        if claim.kind != "==" or (sample is not None and value_of(claim.flag, sample)):
            continue
        residue, modulus = algebra.residue(claim)
        if modulus and not residue:
            return Remark("the two sides are congruent, but one is not fully reduced"), _UNREDUCED
        dropped = _dropped(residue, modulus, algebra)
        happened = [
            v for v in dropped if sample is None or (v.split and polynomial_value(v.split, algebra, sample))
        ]
        if happened:
            return _blame(happened[0], algebra, assignments, sample)
    return None


def _dropped(residue: Polynomial, modulus: int, algebra: Algebra) -> list[Variable]:
    """The split-off parts of words that add up to the residue, earliest first; none if they do not."""
    dropped: list[Variable] = []
    while residue:
        number = max(residue.variables, default=None)
        variable = None if number is None else algebra.ranges.variables[number]
        if number is None or variable is None or variable.split is None or (number,) not in residue.terms:
            return []
        residue = algebra.reduce(residue - variable.split * residue.terms[number,], modulus)
        if number in residue.variables:
            return []
        dropped.insert(0, variable)
    return [variable for variable in dropped if isinstance(variable.origin, Node)]


def _blame(
    variable: Variable, algebra: Algebra, assignments: Sequence[Assignment], sample: Sample | None
) -> tuple[Remark, str]:
    word = variable.origin
    assert isinstance(word, Node)
    whole = word.arguments[0] if word.form is Form.SLICE else word
    is_carry = whole.form is Form.SUM and (word is whole or whole.bits % 8 == 1)
    if not is_carry and word.form is not Op.MUL:
        remark = Remark(
            "the bits that this line splits off are not all added back with their weight", word.span
        )
        return remark, "Follow them to where they are used, and check the shifts and the factor there."
    what = "the carry out of this line" if is_carry else "the top of this product"
    span = _first_overflow(word, algebra, assignments, sample) or word.span
    hint = "Add it to the next limb, or tighten `requires` until it cannot happen."
    return Remark(f"{what} {'may be' if sample is None else 'is'} lost", span), hint


def _first_overflow(
    word: Node, algebra: Algebra, assignments: Sequence[Assignment], sample: Sample | None
) -> Span | None:
    """Of the lines that build up a sum, finds the first at which it can overflow."""
    for span, _, assigned in assignments if word.form is Form.SUM else ():
        for lane in _lanes(assigned):
            if lane.form is Form.SUM and set(lane.arguments) <= set(word.arguments):
                exact = algebra.unwrapped(lane)
                ends = exact[1:] if sample is None else [polynomial_value(exact.polynomial, algebra, sample)]
                if any(end >> lane.bits for end in ends):
                    return span
    return None
