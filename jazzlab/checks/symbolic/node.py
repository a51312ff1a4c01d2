"""The nodes of a formula, and how to evaluate one in any domain of words."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import reduce
from typing import Any, TypeVar

from jazzlab.checks.budget import Budget
from jazzlab.source import Span
from jazzlab.words import Concrete, Op, Word

W = TypeVar("W", bound=Word)
BITWISE = (Op.AND, Op.OR, Op.XOR)


class Form(Enum):
    """What a node is, when it is not an `Op`, and what its `data` holds."""

    CONSTANT = auto()  # the value
    VARIABLE = auto()  # the name
    SLICE = auto()  # the lowest bit taken
    CONCAT = auto()  # nothing; the least significant part is first
    SUM = auto()  # a constant, then a coefficient for each argument
    SIGN_EXTEND = auto()
    CHOICE = auto()  # nothing; the arguments are the condition, then, otherwise
    LOOKUP = auto()  # the table

    __hash__ = object.__hash__  # As for `Op`.


class Node(Word):
    """Made only by a `NodeTable`. Its arguments have lower numbers."""

    __slots__ = (
        "arguments",
        "bits",
        "data",
        "form",
        "graph",
        "known",
        "mask",
        "number",
        "ones",
        "span",
        "zeros",
    )
    known: int | None

    def __init__(
        self,
        graph: NodeTable,
        number: int,
        form: Form | Op,
        bits: int,
        arguments: tuple[Node, ...],
        data: Any,
    ) -> None:
        self.graph = graph
        self.number = number
        self.form = form
        self.bits = bits
        self.arguments = arguments
        self.data = data
        self.mask: int = (1 << bits) - 1
        self.known = data if form is Form.CONSTANT else None
        self.span: Span | None = graph.span
        # The bits that are the same for every input.
        self.zeros: int = 0
        self.ones: int = 0
        if form is Form.CONSTANT:
            self.ones, self.zeros = data, data ^ self.mask
        elif form is Form.CONCAT:
            for part in reversed(arguments):
                self.zeros = self.zeros << part.bits | part.zeros
                self.ones = self.ones << part.bits | part.ones

    @property
    def largest(self) -> int:
        return self.mask ^ self.zeros

    def constant(self, value: int, bits: int) -> Node:
        return self.graph.constant(value, bits)

    def apply(self, op: Op, other: Node) -> Node:
        return self.graph.apply(op, self, other)

    def extract(self, low: int, bits: int) -> Node:
        return self.graph.slice(self, low, bits)

    def concat(self, high: Node) -> Node:
        return self.graph.concat((self, high))

    def sext(self, bits: int) -> Node:
        return self.graph.sign_extend(self, bits)

    def choose(self, then: Node, otherwise: Node) -> Node:
        return self.graph.choose(self, then, otherwise)

    def lookup(self, table: Sequence[int], bits: int) -> Node:
        if self.known is not None:
            return self.constant(table[self.known], bits)
        return self.graph.make(Form.LOOKUP, bits, (self,), tuple(table))

    @classmethod
    def join(cls, lanes: Sequence[Node]) -> Node:
        return lanes[0].graph.concat(lanes)

    def __repr__(self) -> str:
        return (
            f"<{self.number}: {self.form.name} {self.bits} {[a.number for a in self.arguments]} {self.data}>"
        )


class NodeTable(ABC):
    """Makes equal formulas one object. `graph.Graph` supplies the operations, which also simplify."""

    grain: int
    forget_carries: bool

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.span: Span | None = None
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self.false, self.true = self.constant(0, 1), self.constant(1, 1)

    def make(self, form: Form | Op, bits: int, arguments: tuple[Node, ...] = (), data: Any = None) -> Node:
        key = (form, bits, arguments, data)
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(self, len(self._nodes), form, bits, arguments, data)
            if node.number % 1024 == 0:
                self.budget.check()
        return node

    def constant(self, value: int, bits: int) -> Node:
        return self.make(Form.CONSTANT, bits, data=value & (1 << bits) - 1)

    def variable(self, name: str, bits: int) -> Node:
        return self.make(Form.VARIABLE, bits, data=name)

    @property
    def variables(self) -> list[Node]:
        return [node for node in self._nodes.values() if node.form is Form.VARIABLE]

    def all(self, flags: Iterable[Node]) -> Node:
        return self.bitwise(Op.AND, [self.true, *flags])

    def any(self, flags: Iterable[Node]) -> Node:
        return self.bitwise(Op.OR, [self.false, *flags])

    @abstractmethod
    def slice(self, word: Node, low: int, bits: int) -> Node: ...

    @abstractmethod
    def concat(self, words: Sequence[Node]) -> Node: ...

    @abstractmethod
    def sign_extend(self, word: Node, bits: int) -> Node: ...

    @abstractmethod
    def apply(self, op: Op, a: Node, b: Node) -> Node: ...

    @abstractmethod
    def sum(self, bits: int, constant: int, terms: Iterable[tuple[Node, int]]) -> Node: ...

    @abstractmethod
    def bitwise(self, op: Op, words: Sequence[Node]) -> Node: ...

    @abstractmethod
    def choose(self, flag: Node, then: Node, otherwise: Node) -> Node: ...


def cone(roots: Iterable[Node], stop: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    """Every node that the roots depend on, arguments first, leaving out those for which `stop` holds."""
    found: set[Node] = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        if node not in found and not stop(node):
            found.add(node)
            waiting += node.arguments
    return sorted(found, key=lambda node: node.number)


def compute(node: Node, arguments: Sequence[W], domain: W) -> W:
    """What a node means, given what its arguments mean. Not for variables."""
    match node.form:
        case Form.CONSTANT:
            return domain.constant(node.data, node.bits)
        case Form.SLICE:
            return arguments[0].extract(node.data, node.bits)
        case Form.CONCAT:
            return domain.join(arguments)
        case Form.SUM:
            total = domain.constant(node.data[0], node.bits)
            for term, factor in zip(arguments, node.data[1:], strict=True):
                total = (
                    total - term if factor == node.mask else total + (term if factor == 1 else term * factor)
                )
            return total
        case Form.SIGN_EXTEND:
            return arguments[0].sext(node.bits)
        case Form.CHOICE:
            return arguments[0].choose(arguments[1], arguments[2])
        case Form.LOOKUP:
            return arguments[0].lookup(node.data, node.bits)
    op = node.form
    assert isinstance(op, Op)
    return reduce(lambda left, right: left.apply(op, right), arguments)


Sample = Mapping[str, int]
"""A value for each variable, by name. One that is left out is zero."""


def evaluate(nodes: Iterable[Node], sample: Sample) -> dict[Node, Concrete]:
    """The value of each node of a cone."""
    values: dict[Node, Concrete] = {}
    domain = Concrete(0, 1)
    for node in nodes:
        if node.form is Form.VARIABLE:
            values[node] = Concrete(sample.get(node.data, 0), node.bits)
        else:
            values[node] = compute(node, [values[argument] for argument in node.arguments], domain)
    return values


def value_of(node: Node, sample: Sample) -> int:
    return evaluate(cone([node]), sample)[node].value
