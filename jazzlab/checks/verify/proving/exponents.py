"""Proves congruences between products of powers by adding up exponents, as for an inversion chain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.theory import Application, Theory

Product = Counter[Hashable]
"""The exponent of each factor."""


def equal_by_exponents(theory: Theory, facts: Sequence[Integer], claim: Integer) -> bool:
    powers = _Powers(theory)
    modulus = next(filter(None, map(powers.modulus, claim.parts)), None) if claim.kind == "==" else None
    if modulus is None:
        return False
    powers.learn(facts, modulus)
    a, b = claim.parts
    return powers.is_reduced(a) and powers.is_reduced(b) and powers.product(a) == powers.product(b)


class _Powers:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._modulus = 0
        self._products: dict[Hashable, Product] = {}
        self._used: set[Hashable] = set()
        self._reduced: set[Hashable] = set()

    def _power(self, number: Integer) -> tuple[Integer, int, int] | None:
        """The base, the exponent and the modulus, if it is a `pow`."""
        origin = None if number.word is None else self.theory.origin.get(number.word)
        match origin.symbol.key if isinstance(origin, Application) and number.kind == "word" else None:
            case ("pow", int(exponent), int(modulus)) if isinstance(origin, Application):
                return origin.arguments[0], exponent, modulus
        return None

    def modulus(self, number: Integer) -> int | None:
        power = self._power(number)
        return power[2] if power else number.parts[1].low if number.kind == "%" else None

    def is_reduced(self, number: Integer) -> bool:
        return self.modulus(number) == self._modulus or self.theory.identity(number) in self._reduced

    def learn(self, facts: Sequence[Integer], modulus: int) -> None:
        """Reads each congruence whose one side is new as the definition of that side."""
        self._modulus = modulus
        for fact in facts:
            if fact.kind != "==" or modulus not in map(self.modulus, fact.parts):
                continue
            self._reduced.update(map(self.theory.identity, fact.parts))
            for side, other in fact.parts, fact.parts[::-1]:
                factor = side.parts[0] if side.kind == "%" and side.parts[1].low == modulus else side
                name, value = self.theory.identity(factor), self.product(other)
                if factor.word is not None and not self._power(factor) and name not in self._used:
                    self._products.setdefault(name, value)
                    break

    def product(self, number: Integer) -> Product:
        if number.kind == "%" and number.parts[1].low == self._modulus:
            return self.product(number.parts[0])
        if number.kind == "*":
            return self.product(number.parts[0]) + self.product(number.parts[1])
        if (power := self._power(number)) and power[2] == self._modulus:
            return +Counter({factor: n * power[1] for factor, n in self.product(power[0]).items()})
        name = self.theory.identity(number)
        self._used.add(name)
        return self._products.get(name, Counter([name]))
