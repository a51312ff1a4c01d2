"""Runs a function on unknown inputs of any length, and collects the conditions that make it correct."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number, python_name
from jazzlab.checks.symbolic.executor import Executor
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.symbolic.storage import Byte, Cell, Region, Value, cells_of, unpack, word_of
from jazzlab.checks.verify.buffers import Buffers, Unknown, Window
from jazzlab.checks.verify.clauses import Clause
from jazzlab.checks.verify.conditions import Condition, Cut, Instance, Kind
from jazzlab.checks.verify.proving.arithmetic import Contexts
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.python.logic import NOTHING
from jazzlab.checks.verify.python.values import Bytes, settled
from jazzlab.checks.verify.theory import Quantifier, implies
from jazzlab.language import ir
from jazzlab.language.types import INT, U8, ArrayType, Type, WordType, width
from jazzlab.source import Span

NARROWEST_VECTOR = 128
_TOTAL = ("+", "-", "*", "&", "|", "^", "<<", ">>")
"""Operators that cannot fault."""
_FAULTS = {
    "a value is read before it is set": "the value is set",
    "an operation divides by zero or overflows": "there is no division by zero and no overflow",
    "a negation overflows": "the negation does not overflow",
    "an aligned access is not aligned": "the access is aligned",
    "an assertion is false": "the assertion is true",
}


class Generator(Executor):
    """Straight code and branches. `calls` and `loops` add the rest."""

    memory: Buffers

    def __init__(self, inputs: Inputs, python: Interpreter) -> None:
        super().__init__(inputs, lambda _: True, record=False)
        self.python, self.theory = python, python.theory
        self.contexts = Contexts(self.theory)
        self.sizes: dict[Region, Number] = {}
        self.memory = Buffers(
            contents={region: self.unknown_bytes(region) for region in inputs.regions.values()}
        )
        self.facts: tuple[Integer, ...] = ()
        self.conditions: list[Condition] = []
        self.cuts: tuple[Cut, ...] = ()
        self.callees: list[Instance] = []
        self.statements = 0
        self.in_trial = False
        self.sketching = False
        """Whether this is a trial that only looks for what changes, and so checks no loop."""
        self.forgets_data = False
        """Whether values that are costly to compute are left unknown. That only makes conditions stronger."""

    def unknown_bytes(self, region: Region) -> Unknown:
        return Unknown(self.theory, self.theory.memory(region.name))

    def statement(self, node: ir.Statement) -> None:
        self.statements += 1
        super().statement(node)

    # Forgetting data. A trial looks for counters, so it forgets vectors in any case.

    def instruction(self, node: ir.Execute) -> None:
        widths = [port.bits for port in node.instruction.outputs]
        if node.instruction.faults or not self._forgets(min(widths, default=0)) or not node.arguments:
            return super().instruction(node)
        for argument in node.arguments:
            self.word(argument)
        return self.assign(
            node.targets, [self._vector(node.zero_extend or bits) for bits in widths], node.span
        )

    def value(self, node: ir.Expr) -> Value:
        match node:
            case ir.Binary(type=WordType(kind="u", bits=bits)) if node.op in _TOTAL and self._forgets(bits):
                self.value(node.left), self.value(node.right)
                return self._vector(bits)
        return super().value(node)

    def store(self, target: ir.Target, value: Value | None) -> None:
        if self.forgets_data and isinstance(target, ir.Element) and isinstance(value, Node):
            is_set = all(cell and cell.defined.known for cell in self._array(target.var))
            if is_set and self._index(target) is not None:
                self.variables[target.var] = self.unknown_value(target.var.name, target.var.type)
                return
        super().store(target, value)

    def _forgets(self, bits: int) -> bool:
        return bits >= NARROWEST_VECTOR and (self.forgets_data or self.in_trial)

    def _vector(self, bits: int) -> Node:
        return self.theory.fresh("vector", bits)

    # Facts and conditions.

    def assume(self, fact: Number) -> None:
        fact = implies(Integer.of(self.path), self.theory.number(fact))
        self.facts += (fact,) * (fact.known != 1)

    def claim(self, kind: Kind, span: Span, text: str, *claims: Number) -> None:
        if self.path.known != 0:
            options = tuple(self.theory.number(claim) for claim in claims)
            self.conditions.append(
                Condition(kind, span, text, self.facts, Integer.of(self.path), options, self.cuts)
            )

    def forbid(self, flag: Node | None, span: Span, message: str) -> None:
        if flag is not None and flag.known != 0:
            wanted = message.replace("an index is outside", "the index is inside")
            self.claim(
                "safety",
                span,
                _FAULTS.get(message, wanted if wanted != message else f"never: {message}"),
                Integer.of(~flag),
            )

    def assume_clauses(self, clauses: Sequence[Clause], names: Mapping[str, Any]) -> None:
        for clause in clauses:
            truth, defined = self.python.condition(clause, names)
            self.assume(truth)
            if clause.role != "requires":  # That it raises no error has been proved, or will be.
                self._assume_plain(defined)

    def _assume_plain(self, fact: Integer) -> None:
        """Leaves out what is said of every index, which would only slow later proofs."""
        for part in fact.conjuncts():
            if not any(isinstance(found, Quantifier) for found in self.theory.mentioned([part])):
                self.assume(part)

    def claim_clauses(
        self,
        kind: Kind,
        clauses: Sequence[Clause],
        names: Mapping[str, Any],
        text: str,
        span: Span | None = None,
    ) -> None:
        """Each may rely on those before it, as the parts of an `and` do."""
        facts = self.facts
        for clause in clauses:
            truth, defined = self.python.condition(clause, names)
            self.claim_defined(kind, clause, defined, span or clause.span)
            self._assume_plain(defined)
            self.claim(kind, span or clause.span, text.format(clause.text), truth)
            self._assume_plain(truth)
        self.facts = facts

    def claim_defined(self, kind: Kind, clause: Clause, defined: Integer, span: Span) -> None:
        if defined.known != 1:
            self.claim(kind, span, f"`{clause.text}` raises no error, such as an index out of range", defined)

    @contextmanager
    def trial(self, sketching: bool = False) -> Iterator[None]:
        """Runs code only to see what it does."""
        state, path, facts, cuts = self.snapshot(), self.path, self.facts, self.cuts
        conditions, callees, self.conditions, self.callees = self.conditions, self.callees, [], []
        outer, self.in_trial, self.sketching = (self.in_trial, self.sketching), True, sketching
        yield
        self.in_trial, self.sketching = outer
        self.variables, self.memory = state.variables, state.memory  # type: ignore[assignment]
        self.path, self.facts, self.cuts, self.conditions, self.callees = (
            path,
            facts,
            cuts,
            conditions,
            callees,
        )

    # Values as contracts see them.

    def view(self, type_: Type, value: Value | None) -> Any:
        """Whatever is not set reads as some number. The program itself is never let read it."""
        if isinstance(type_, ArrayType):
            cells = value if isinstance(value, list) else [None] * type_.size
            zero = Byte(self.graph.constant(0, 8), 0, self.graph.false)
            return [settled(word) for word in self.inputs.view(type_, [cell or zero for cell in cells])]
        if type_ == INT:
            return 0 if value is None else value
        word = unpack(value, self.path)[0]
        return settled(
            self.inputs.view(type_, self.graph.constant(0, width(type_)) if word is None else word)
        )

    def views(self, windows: Mapping[str, Window]) -> dict[str, Any]:
        return {python_name(name): window.view(self.memory, self.theory) for name, window in windows.items()}

    def unknown_value(self, name: str, type_: Type) -> Value:
        if isinstance(type_, ArrayType):
            words = [self.theory.fresh_word(name, type_.element.bits) for _ in range(type_.length)]
            return [cell for word in words for cell in cells_of(word)]
        if type_ == INT:
            raise GaveUp(f"`{name}` is an int, which a contract cannot stand for", self.graph.span)
        return self.theory.fresh_word(name, width(type_))

    def element(self, node: ir.Element) -> Node:
        """An element at an unknown index is named as it is in a contract, so that the two can be matched."""
        index, array = self._index(node), node.var.type
        if index is None:
            return super().element(node)
        assert isinstance(array, ArrayType)
        cells, start, size = self._array(node.var), index * node.scale, node.type.size
        for defined, run in groupby(range(array.size), lambda at: (cell := cells[at]) and cell.defined):
            first, *rest = run
            touches = (start + size > first).connect("and", start <= first + len(rest))
            self.require_set(~touches.flag | (self.graph.false if defined is None else defined), node.span)
        if self.forgets_data:
            return self.theory.fresh_word(node.var.name, node.type.bits)
        if node.scale == size == array.element.size:
            items, places = self.view(array, cells), [index]
        else:
            items, places = (
                Bytes(self.view(ArrayType(U8, array.size), cells)),
                [start + at for at in range(size)],
            )
        found = [self.python.apart(partial(self.python.item, items, place))[0] for place in places]
        return self.graph.concat(
            [self.theory.number(0 if n is NOTHING else n).bits(8 * size // len(found)) for n in found]
        )

    def _index(self, node: ir.Element) -> Integer | None:
        """An unknown index, which is claimed to be in range. None, with no claim, for any other access."""
        conditions, index = len(self.conditions), self.integer(node.index)
        if isinstance(index, int) or node.aligned:
            del self.conditions[conditions:]
            return None
        assert isinstance(node.var.type, ArrayType)
        start = index * node.scale
        inside = (start >= 0).connect("and", start + node.type.size <= node.var.type.size)
        self.claim("safety", node.span, f"the index is inside `{node.var.name}`", inside)
        return index

    # Memory.

    def region_of(self, address: Node) -> Region | None:
        base = self.inputs.base(address)
        return None if base is None else self.inputs.regions.get(base)

    def _place(self, node: ir.Memory) -> tuple[Region, Node] | None:
        address = self.word(node.address)
        if (region := self.region_of(address)) is None:
            self.claim("safety", node.span, NO_BUFFER, 0)
            return None
        offset = address - region.base
        inside = Integer.of(offset) + node.type.size <= self.sizes[region]
        self.claim("safety", node.span, f"the access is inside `{region.name}`", inside)
        if node.aligned:
            self.forbid(~(address & node.type.size - 1).eq(0), node.span, "an aligned access is not aligned")
        return region, offset

    def load(self, node: ir.Memory) -> Node:
        if (place := self._place(node)) is None or self._forgets(node.type.bits):
            return self.theory.fresh_word("memory", node.type.bits)
        contents = self.memory.contents[place[0]]
        return self.graph.concat([contents.read(place[1] + byte) for byte in range(node.type.size)])

    def write(self, target: ir.Memory, new: list[Cell]) -> None:
        if place := self._place(target):
            self.memory.store(*place, word_of(new, self.path)[0])


NO_BUFFER = "the address is in a buffer that `given` states"
