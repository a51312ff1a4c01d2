"""Proves congruences between polynomials in whole numbers, such as the elements of a field.

`deciding.algebra` takes numbers apart into limbs and carries. Above the level of limbs that is wasteful, and
it cannot hold the exponents of an inversion chain.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import reduce

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.theory import Application, Theory

Monomial = frozenset[tuple[Hashable, int]]
"""Each factor with its exponent."""
Polynomial = dict[Monomial, int]

_MOST_PRODUCTS = 20_000


class _TooLarge(Exception):
    pass


def power_of(theory: Theory, number: Integer) -> tuple[Integer, int, int] | None:
    """The base, the exponent and the modulus, if it is a `pow`."""
    origin = None if number.word is None else theory.origin.get(number.word)
    match origin.symbol.key if isinstance(origin, Application) and number.kind == "word" else None:
        case ("pow", int(exponent), int(modulus)) if isinstance(origin, Application):
            return origin.arguments[0], exponent, modulus
    return None


def congruent(
    theory: Theory, facts: Sequence[Integer], claim: Integer, rewrite: Callable[[Integer], Integer]
) -> bool:
    """Whether the claim is an equation of remainders that follows from others with the same modulus."""
    moduli = [_modulus(theory, side) for side in claim.parts] if claim.kind == "==" else []
    if not any(moduli):
        return False
    ring = _Ring(theory, max(moduli), rewrite)
    try:
        ring.learn(facts)
        a, b = claim.parts
        return ring.is_reduced(a) and ring.is_reduced(b) and ring.polynomial(a) == ring.polynomial(b)
    except _TooLarge:
        return False


def _modulus(theory: Theory, number: Integer) -> int:
    power = power_of(theory, number)
    return power[2] if power else number.parts[1].low if number.kind == "%" else 0


class _Ring:
    def __init__(self, theory: Theory, modulus: int, rewrite: Callable[[Integer], Integer]) -> None:
        self.theory, self.modulus, self.rewrite = theory, modulus, rewrite
        self._values: dict[Hashable, Polynomial] = {}
        """Each word that has been met: its definition, or else itself."""
        self._reduced: set[Hashable] = set()
        self._polynomials: dict[int, tuple[Integer, Polynomial]] = {}

    def is_reduced(self, number: Integer) -> bool:
        small = number.low >= 0 and number.high < self.modulus
        return (
            small
            or _modulus(self.theory, number) == self.modulus
            or self.theory.identity(number) in self._reduced
        )

    def learn(self, facts: Sequence[Integer]) -> None:
        """Reads each congruence whose one side is new as the definition of that side."""
        for fact in facts:
            if fact.kind != "==" or all(_modulus(self.theory, side) != self.modulus for side in fact.parts):
                continue
            self._reduced.update(map(self.theory.identity, fact.parts))
            for side, other in fact.parts, fact.parts[::-1]:
                word = side.parts[0] if side.kind == "%" and side.parts[1].low == self.modulus else side
                if (
                    word.word is not None
                    and not power_of(self.theory, word)
                    and self.theory.identity(word) not in self._values
                ):
                    self._values.setdefault(self.theory.identity(word), self.polynomial(other))
                    break

    def polynomial(self, number: Integer) -> Polynomial:
        if id(number) not in self._polynomials:
            terms = self._expand(number).items()
            self._polynomials[id(number)] = (
                number,
                {m: c % self.modulus for m, c in terms if c % self.modulus},
            )
        return self._polynomials[id(number)][1]

    def _expand(self, number: Integer) -> Polynomial:
        if number.known is not None:
            return {frozenset(): number.known}
        if number.kind == "%" and number.parts[1].low == self.modulus:
            return self.polynomial(number.parts[0])
        if number.kind in ("+", "*"):
            return reduce(_sum if number.kind == "+" else _product, map(self.polynomial, number.parts))
        power = power_of(self.theory, number)
        if power and power[2] == self.modulus and len(base := self.polynomial(self.rewrite(power[0]))) == 1:
            ((monomial, coefficient),), exponent = base.items(), power[1]
            return {
                frozenset((f, n * exponent) for f, n in monomial): pow(coefficient, exponent, self.modulus)
            }
        name = self.theory.identity(number)
        return self._values.setdefault(name, {frozenset([(name, 1)]): 1})


def _sum(a: Polynomial, b: Polynomial) -> Polynomial:
    return {monomial: a.get(monomial, 0) + b.get(monomial, 0) for monomial in a | b}


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > _MOST_PRODUCTS:
        raise _TooLarge
    total: Polynomial = Counter()
    for m, c in a.items():
        for n, d in b.items():
            total[frozenset((Counter(dict(m)) + Counter(dict(n))).items())] += c * d
    return total
