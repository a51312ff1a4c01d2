"""Answers many small questions about lengths, offsets and counters, in linear integer arithmetic.

Unlike `deciding.linear` it never looks inside data: an XOR, a product or a very wide number is just some
number in its range. So "true" and "false" are proved, while a model is only a hint.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import z3  # type: ignore[import-untyped]

from jazzlab.checks.symbolic.integers import Integer, exact_width
from jazzlab.checks.symbolic.node import Form, Node
from jazzlab.checks.verify.theory import Application, Symbol, Theory
from jazzlab.words import Op
from jazzlab.words.concrete import signed

_WIDEST = 80
_MOST_TERMS = 16
_MOST_WRAPS = 3
_MOST_EFFORT = 1_500_000
"""In Z3's own steps, so that the answer does not depend on how busy the machine is."""
_NAMES = {Op.AND: "and", Op.OR: "or", Op.XOR: "xor", Op.UDIV: "div", Op.UREM: "mod", Form.CHOICE: "ite"}


class Arithmetic:
    def __init__(self, theory: Theory, facts: Iterable[Integer] = ()) -> None:
        self.theory = theory
        self._context = z3.Context()
        self._script = [f"(set-option :rlimit {_MOST_EFFORT})(set-option :ctrl_c false)(push)"]
        self._words: dict[Node, str] = {}
        self._numbers: dict[int, tuple[Integer, str]] = {}
        self._memories: dict[Symbol, str] = {}
        self._names = 0
        self.variables: dict[str, Node] = {}
        """The variables that the formulas so far mention, by their name in the solver."""
        self._answers: dict[str, bool] = {}
        self.assume(facts)

    def assume(self, facts: Iterable[Integer]) -> None:
        for fact in facts:
            self._script.append(f"(assert {self._truth(fact)})")
        self._answers = {question: True for question, proved in self._answers.items() if proved}

    def implies(self, claim: Integer) -> bool:
        return claim.known == 1 or self._proves(self._truth(claim))

    def decide(self, claim: Integer) -> bool | None:
        if claim.known is not None:
            return bool(claim.known)
        truth = self._truth(claim)
        return False if self._proves(f"(not {truth})") else True if self._proves(truth) else None

    def model(self, more: Sequence[Integer] = ()) -> dict[str, int] | None:
        """A value for each variable, by its own name, with which the facts and `more` seem to hold."""
        wanted, values = " ".join(["true", *map(self._truth, more)]), ""
        if self._run(f"(push)(assert (and {wanted}))(check-sat)") == "sat":
            values = self._run(f"(get-value (0 {' '.join(self.variables)}))")
        self._script.append("(pop)")
        found = re.findall(r"\((t\d+)\s+(\w+)\)", values)
        numbers = {name: int(value) if value.isdigit() else int(value == "true") for name, value in found}
        return {self.variables[name].data: value for name, value in numbers.items()} if values else None

    def _proves(self, truth: str) -> bool:
        if truth not in self._answers:
            self._answers[truth] = self._run(f"(push)(assert (not {truth}))(check-sat)(pop)") == "unsat"
        return self._answers[truth]

    def _run(self, commands: str) -> str:
        self.theory.graph.budget.check()
        script, self._script = "".join(self._script) + commands, []
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), script)).strip()

    # Translation. A flag is a Bool, and any other word is its unsigned value.

    def _define(self, term: str | None, sort: str) -> str:
        self._names += 1
        name = f"t{self._names}"
        self._script.append(f"(define-fun {name} () {sort} {term})" if term else f"(declare-const {name} {sort})")
        return name

    def _bounded(self, term: str | None, low: int, high: int) -> str:
        name = self._define(term, "Int")
        self._script.append(f"(assert (<= {_constant(low)} {name} {_constant(high)}))")
        return name

    def _truth(self, claim: Integer) -> str:
        if claim.known is not None:
            return "true" if claim.known else "false"
        if claim.kind in ("and", "or", "not"):
            return _apply(claim.kind, map(self._truth, claim.parts))
        if claim.kind in ("<=", "==") and not any(map(_is_wide, claim.parts)):
            return _apply("=" if claim.kind == "==" else "<=", map(self._number, claim.parts))
        if claim.kind in ("<=", "==") or (claim.word is not None and claim.word.bits == 1):
            return self._word(claim.flag)
        return f"(distinct {self._number(claim)} 0)"

    def _number(self, number: Integer) -> str:
        if number.known is not None:
            return _constant(number.known)
        if id(number) not in self._numbers:
            self._numbers[id(number)] = number, self._count(number)
        return self._numbers[id(number)][1]

    def _count(self, number: Integer) -> str:
        if number.word is not None:
            return self._signed(number.word) if number.kind == "signed" else self._unsigned(number.word)
        match number.kind, number.parts:
            case "if", (test, then, otherwise):
                term = f"(ite {self._truth(test)} {self._number(then)} {self._number(otherwise)})"
            case (("and" | "or" | "not" | "<=" | "=="), _):
                term = f"(ite {self._truth(number)} 1 0)"
            case "+" | "*", parts if number.kind == "+" or any(part.known is not None for part in parts):
                term = _apply(number.kind, map(self._number, parts))
            case "//" | "%", parts if not _is_wide(parts[0]):
                term = _apply("div" if number.kind == "//" else "mod", map(self._number, parts))
            case _:  # Named after its word, so that the same computation is the same unknown.
                width, is_signed = exact_width(number)
                word = number.bits(width)
                return self._bounded(self._signed(word) if is_signed else self._unsigned(word), number.low, number.high)
        return self._define(term, "Int")

    def _unsigned(self, word: Node) -> str:
        return f"(ite {self._word(word)} 1 0)" if word.bits == 1 else self._word(word)

    def _signed(self, word: Node) -> str:
        value = self._unsigned(word)
        return f"(ite (< {value} {1 << word.bits - 1}) {value} (- {value} {1 << word.bits}))"

    def _word(self, word: Node) -> str:
        if word.known is not None:
            return str(word.known) if word.bits > 1 else "true" if word.known else "false"
        if word not in self._words:
            if word.bits == 1:
                name = self._define(self._flag(word), "Bool")
            elif word.form is Form.VARIABLE or (term := self._value(word)) is None:
                name = self._bounded(self._read(word), word.ones, word.largest)
            else:
                name = self._define(term, "Int")
            self._words[word] = name
            if word.form is Form.VARIABLE:
                self.variables[name] = word
                for bound in getattr(self.theory.origin.get(word), "bounds", ()):
                    if word in self.theory.variables(bound):
                        self._script.append(f"(assert {self._truth(bound)})")
        return self._words[word]

    def _read(self, word: Node) -> str | None:
        """A byte of a buffer is a function of its offset, so that equal offsets give equal bytes."""
        origin = self.theory.origin.get(word)
        if not isinstance(origin, Application) or not origin.symbol.is_memory:
            return None
        if origin.symbol not in self._memories:
            name = self._memories[origin.symbol] = f"m{len(self._memories)}"
            self._script.append(f"(declare-fun {name} (Int) Int)")
        return f"({self._memories[origin.symbol]} {self._number(origin.arguments[0])})"

    def _flag(self, flag: Node) -> str | None:
        operands = flag.arguments
        match flag.form:
            case Op.AND | Op.OR | Op.XOR | Form.CHOICE:
                return _apply(_NAMES[flag.form], map(self._word, operands))
            case Op.EQ | Op.ULT | Op.SLT if operands[0].bits <= _WIDEST:
                read = self._signed if flag.form is Op.SLT else self._unsigned
                return _apply("=" if flag.form is Op.EQ else "<", map(read, operands))
            case Form.SLICE if term := self._value(flag):
                return f"(= {term} 1)"
        return None

    def _value(self, word: Node) -> str | None:
        operands = word.arguments
        if any(node.bits > _WIDEST for node in (word, *operands)):
            return None
        match word.form:
            case Form.SLICE:
                whole = self._word(operands[0])
                shifted = f"(div {whole} {1 << word.data})" if word.data else whole
                is_top = word.data + word.bits == operands[0].bits
                return shifted if is_top else f"(mod {shifted} {1 << word.bits})"
            case Form.CONCAT:
                places = [sum(part.bits for part in operands[:index]) for index in range(len(operands))]
                pairs = zip(operands, places, strict=True)
                return _apply("+", (f"(* {self._unsigned(part)} {1 << place})" for part, place in pairs))
            case Form.SUM if len(operands) <= _MOST_TERMS:
                return self._sum(word)
            case Form.SIGN_EXTEND:
                return f"(mod {self._signed(operands[0])} {1 << word.bits})"
            case Op.XOR if len(operands) == 2 and operands[1].known == word.mask:
                return f"(- {word.mask} {self._word(operands[0])})"
            case Form.CHOICE | Op.UDIV | Op.UREM if word.form is Form.CHOICE or operands[1].known:
                return _apply(_NAMES[word.form], map(self._word, operands))
        return None

    def _sum(self, word: Node) -> str:
        constant, *factors = (signed(factor, word.bits) for factor in word.data)
        pairs, size = list(zip(word.arguments, factors, strict=True)), 1 << word.bits
        terms = [f"(* {_constant(factor)} {self._unsigned(term)})" for term, factor in pairs]
        total = self._define(_apply("+", [_constant(constant), *terms]), "Int")
        least = (constant + sum(factor * term.largest for term, factor in pairs if factor < 0)) // size
        most = (constant + sum(factor * term.largest for term, factor in pairs if factor > 0)) // size
        if most - least > _MOST_WRAPS:
            return f"(mod {total} {size})"
        # The solver is far quicker to try each number of wraps than to find it.
        wrapped = f"(- {total} {_constant(most * size)})"
        for wraps in reversed(range(least, most)):
            below = f"(< {total} {_constant((wraps + 1) * size)})"
            wrapped = f"(ite {below} (- {total} {_constant(wraps * size)}) {wrapped})"
        return wrapped


def _is_wide(number: Integer) -> bool:
    """Whether it is data rather than a length. A sum of a few wide variables is still easy."""
    if max(-number.low, number.high).bit_length() <= _WIDEST or number.known is not None:
        return False
    if number.word is not None:
        return number.word.form is not Form.VARIABLE
    return number.kind not in ("+", "if") or any(map(_is_wide, number.parts))


def _apply(operator: str, operands: Iterable[str]) -> str:
    return f"({operator} {' '.join(operands)})"


def _constant(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"
