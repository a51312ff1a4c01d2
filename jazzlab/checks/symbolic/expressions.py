"""Evaluates expressions to formulas, and records the condition of each possible fault as a `Hazard`.

The operators' meaning is shared with the interpreter, in `language.operators`. Storage is not: here an index,
an address or whether a value is set can be unknown.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.given import LARGEST_BUFFER
from jazzlab.checks.symbolic.inputs import Inputs, address_bounds
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node, cone
from jazzlab.checks.symbolic.storage import (
    Byte,
    Cell,
    Memory,
    Region,
    Value,
    cells_of,
    merge_cells,
    merge_values,
    unpack,
    word_of,
)
from jazzlab.language import ir, operators
from jazzlab.language.types import INT, ArrayType, WordType, width
from jazzlab.source import Span
from jazzlab.words.concrete import signed

_MOST_PLACES = 4096
"""An access at an unknown place is a choice among all the places it could be."""


Places = list[tuple[Node, int]]
"""Byte offsets, each with the condition under which it is the one accessed."""


class Hazard(NamedTuple):
    """The program faults on the inputs that set `flag`."""

    flag: Node
    span: Span
    message: str


class Stuck(Exception):
    """The program faults on every input, so there is nothing further to run."""


class Evaluator:
    """Evaluates expressions to formulas. `path` is the condition under which the current statement runs."""

    def __init__(self, inputs: Inputs, possible: Callable[[Node], bool]) -> None:
        self.inputs = inputs
        self.possible = possible
        self.graph = inputs.graph
        self.path = self.graph.true
        self.variables: dict[ir.Var, Value | None] = {}
        self.memory = Memory()
        self.hazards: list[Hazard] = []
        self._global = cache(self._data)
        self._regions: dict[tuple[Node, Node], Region | None] = {}

    def forbid(self, flag: Node | None, span: Span, message: str) -> None:
        if flag is not None and flag.known != 0:
            self.hazards.append(Hazard(flag & self.path, span, message))
            if self.hazards[-1].flag.known:
                raise Stuck

    def require_set(self, defined: Node, span: Span) -> None:
        if defined is not self.graph.true:
            self.forbid(~defined, span, "a value is read before it is set")

    # Reading.

    def word(self, expression: ir.Expr) -> Node:
        value = self.value(expression)
        assert isinstance(value, Node), expression
        return value

    def integer(self, expression: ir.Expr) -> int | Integer:
        value = self.value(expression)
        assert isinstance(value, int | Integer), expression
        return value.known if isinstance(value, Integer) and value.known is not None else value

    def constant(self, expression: ir.Expr, role: str) -> int:
        value = self.integer(expression)
        if not isinstance(value, int):
            raise GaveUp(f"{role} depends on the inputs", expression.span, "Fix those inputs with `given`.")
        return value

    def value(self, node: ir.Expr) -> Value:
        match node:
            case ir.Const():
                return node.value if node.type == INT else self.graph.constant(node.value, width(node.type))
            case ir.Ref():
                return self._variable(node)
            case ir.Element():
                return self.element(node)
            case ir.Memory():
                return self.load(node)
            case ir.Binary() if node.left.type == INT:
                return self._on_integers(node)
            case ir.Binary():
                a, b = self.word(node.left), self.word(node.right)
                self.forbid(
                    operators.fault(node, a, b), node.span, "an operation divides by zero or overflows"
                )
                return operators.binary(node, a, b)
            case ir.Unary() if node.type == INT:
                return -self.integer(node.operand)
            case ir.Unary():
                a = self.word(node.operand)
                self.forbid(operators.fault(node, a), node.span, "a negation overflows")
                return operators.unary(node, a)
            case ir.Cast():
                return self._cast(node)
            case ir.Select():
                flag, then, otherwise = (
                    self.word(node.condition),
                    self.value(node.then),
                    self.value(node.otherwise),
                )
                if flag.known is not None:
                    return then if flag.known else otherwise
                chosen = merge_values(flag, then, otherwise)
                assert chosen is not None
                return chosen
            case ir.Pack():
                bits = node.type.bits // len(node.parts)
                return self.graph.concat(
                    [self._as_word(self.integer(part), bits) for part in node.parts][::-1]
                )
            case ir.Slice():
                return self._slice(node)
            case ir.Bytes():
                return self._data(node.data)

    def element(self, node: ir.Element) -> Node:
        cells = self._array(node.var)
        return self._load(node, self._within(node), lambda at: cells[at : at + node.type.size])

    def load(self, node: ir.Memory) -> Node:
        region, places = self._address(node)
        return self._load(node, places, lambda at: self.memory.read(region, at, node.type.size))

    def _variable(self, node: ir.Ref) -> Value:
        if isinstance(node.type, ArrayType):
            return list(self._array(node.var))
        if node.var.data is not None:
            return self.graph.constant(int.from_bytes(node.var.data, "little"), width(node.type))
        value = self.variables.get(node.var)
        if isinstance(value, Node | int | Integer):
            return value
        word, defined = unpack(value, self.path)
        self.require_set(defined, node.span)
        return 0 if node.type == INT else self.graph.constant(0, width(node.type)) if word is None else word

    def _data(self, data: bytes) -> list[Cell]:
        return [Byte(self.graph.constant(byte, 8), 0, self.graph.true) for byte in data]

    def _array(self, var: ir.Var) -> list[Cell]:
        """The array itself, not a copy."""
        if var.data is not None:
            return self._global(var.data)
        cells = self.variables.get(var)
        if not isinstance(cells, list):
            assert isinstance(var.type, ArrayType)
            cells = self.variables[var] = [None] * var.type.size
        return cells

    def _load(self, node: ir.Element | ir.Memory, places: Places, read: Callable[[int], list[Cell]]) -> Node:
        if not places:
            return self.graph.constant(0, node.type.bits)
        word, defined = word_of(read(places[0][1]), self.path)
        for flag, offset in places[1:]:
            other, other_defined = word_of(read(offset), self.path)
            word, defined = flag.choose(other, word), flag.choose(other_defined, defined)
        self.require_set(defined, node.span)
        return word

    def _slice(self, node: ir.Slice) -> list[Cell]:
        cells, size = self._array(node.var), node.type.size
        part: list[Cell] = []
        for flag, at in self._within(node):
            part = _when(flag, cells[at : at + size], part) if part else cells[at : at + size]
        return part or [None] * size

    def _on_integers(self, node: ir.Binary) -> Value:
        a, b = self.integer(node.left), self.integer(node.right)
        result: int | Integer
        if isinstance(a, int) and isinstance(b, int):
            result = operators.integer(node, a, b)
        elif node.op in ("/", "%") and node.signed:
            raise GaveUp("signed division of an int that depends on the inputs is not supported", node.span)
        else:
            result = operators.IN_PYTHON[node.op](a, b)
        return result if node.type == INT else self._as_word(result, 1)

    def _as_word(self, number: int | Integer, bits: int) -> Node:
        return self.graph.constant(number, bits) if isinstance(number, int) else number.bits(bits)

    def _cast(self, node: ir.Cast) -> Value:
        if node.operand.type != INT:
            word = self.word(node.operand)
            if node.type != INT:
                return operators.cast(node, word)
            if word.known is None:
                return Integer.of(word, node.signed)
            return signed(word.known, word.bits) if node.signed else word.known
        number = self.integer(node.operand)
        assert isinstance(node.type, WordType)
        word = self._as_word(number, node.type.bits)
        if node.type.kind != "u":
            changed = Integer.of(word, signed=node.type.kind == "si") != number
            self.forbid(changed.flag, node.span, f"an integer does not fit in {node.type}")
        return word

    # Places.

    def _within(self, node: ir.Element | ir.Slice) -> Places:
        assert isinstance(node.var.type, ArrayType)
        index, last = self.integer(node.index), (node.var.type.size - node.type.size) // node.scale
        if isinstance(node, ir.Element) and node.aligned and node.scale % node.type.size:
            misplaced = self._as_word(index * node.scale % node.type.size != 0, 1)
            self.forbid(misplaced, node.span, "an aligned access is not aligned")
        return self._places(index, last, node.scale, node.span, f"an index is outside `{node.var.name}`")

    def _places(self, index: int | Integer, last: int, scale: int, span: Span, message: str) -> Places:
        if isinstance(index, int):
            if 0 <= index <= last:
                return [(self.graph.true, index * scale)]
            self.forbid(self.graph.true, span, message)
            return []
        self.forbid((index < 0).connect("or", index > last).flag, span, message)
        options = range(max(index.low, 0), min(index.high, last) + 1)
        if len(options) > _MOST_PLACES:
            raise GaveUp(f"this access could be at more than {_MOST_PLACES} places", span)
        places = [((index == option).flag, option * scale) for option in options]
        return [place for place in places if place[0].known != 0]

    def _address(self, node: ir.Memory) -> tuple[Region, Places]:
        address, size = self.word(node.address), node.type.size
        base = self.inputs.base(address)
        if base is None:
            hint = "Each address must be a pointer parameter plus an offset."
            raise GaveUp("it is not clear which buffer this address is in", node.span, hint)
        if (base, self.path) not in self._regions:
            usable = self._can_be_address(base)
            self._regions[base, self.path] = self.inputs.access(base, self.path) if usable else None
        if (region := self._regions[base, self.path]) is None:
            self.forbid(self.graph.true, node.span, "an address is in no buffer")
            return Region("", base, self.graph.false), []
        offset = address - region.base
        index = Integer.of(offset) if offset.known is None else signed(offset.known, offset.bits)
        if region.stated_size is None:
            reach = index if isinstance(index, int) else _largest(offset)
            if reach >= (LARGEST_BUFFER if isinstance(index, int) else _MOST_PLACES):
                hint = f"Fix the lengths, or state its size, as in `given {region.name}=buffer(64)`."
                raise GaveUp(f"it is not clear how long the buffer `{region.name}` is", node.span, hint)
            if reach < 0:
                hint = f"If it points to the start of a buffer, say so: `given {region.name}=buffer(64)`."
                raise GaveUp(f"this address is before `{region.name}`", node.span, hint)
            region.extent = max(region.extent, reach + size)
        if node.aligned:
            region.alignment = max(region.alignment, size)
            self.forbid(~(offset & size - 1).eq(0), node.span, "an aligned access is not aligned")
        return region, self._places(
            index, region.size - size, 1, node.span, f"an address is outside `{region.name}`"
        )

    def _can_be_address(self, base: Node) -> bool:
        """False if the current statement is never reached, or only when this parameter is no address."""
        region = self.inputs.regions.get(base)
        if region is not None and region.accessed.known:
            return True
        constrained = base in cone([self.path, *(condition.flag for condition in self.inputs.required)])
        if not constrained and (region is not None or self.path.known):
            return True
        return self.possible(self.graph.all([self.path, *(bound.flag for bound in address_bounds(base))]))

    # Writing.

    def store(self, target: ir.Target, value: Value | None) -> None:
        """`value` may be unset, as some flags are after some instructions."""
        match target:
            case ir.Ref():
                self.variables[target.var] = value
            case ir.Element() | ir.Slice():
                cells, new = self._array(target.var), self._cells(target, value)
                for flag, at in self._within(target):
                    cells[at : at + len(new)] = _when(flag, new, cells[at : at + len(new)])
            case ir.Memory():
                self.write(target, self._cells(target, value))

    def write(self, target: ir.Memory, new: list[Cell]) -> None:
        region, places = self._address(target)
        for flag, at in places:
            cells = new if flag.known else _when(flag, new, self.memory.read(region, at, len(new)))
            self.memory.write(region, at, cells)

    def _cells(self, target: ir.Element | ir.Slice | ir.Memory, value: Value | None) -> list[Cell]:
        if isinstance(value, list):
            return value
        word, defined = unpack(value, self.path)
        self.require_set(defined, target.span)
        return cells_of(self.graph.constant(0, 8 * target.type.size) if word is None else word)


def _when(flag: Node, new: list[Cell], old: list[Cell]) -> list[Cell]:
    return new if flag.known else [merge_cells(flag, a, b) for a, b in zip(new, old, strict=True)]


def _largest(offset: Node) -> int:
    if offset.form is not Form.SUM:
        return offset.largest
    terms = zip(offset.arguments, offset.data[1:], strict=True)
    return int(offset.data[0]) + sum(factor * _largest(term) for term, factor in terms)
