"""The unknown inputs of one case, as formulas and, for a sample, as Python arguments."""

from __future__ import annotations

import operator
from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Unsigned, python_name
from jazzlab.checks.given import Buffer, Case, SameAs, Setting, is_signed
from jazzlab.checks.sandbox import ReadOnlyList
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Form, Node, Sample, cone, value_of
from jazzlab.checks.symbolic.storage import Cell, Memory, Region, Value, cells_of, word_of
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, Type, width
from jazzlab.words.concrete import signed

ADDRESSES = {64: range(1 << 12, 1 << 47), 32: range(1 << 12, (1 << 32) - (1 << 28))}
"""Where a buffer may start, by the width of a pointer."""


class Pointed(ReadOnlyList):
    """A buffer as a contract sees it: a list of bytes, which an adapter may pass on as the pointer."""

    pointer: Any
    name: str

    @classmethod
    def of(cls, items: Sequence[Any], pointer: Any) -> Pointed:
        buffer = cls(items)
        buffer.pointer = pointer
        return buffer


class _Unsized(Pointed):
    """A buffer whose size is not stated. It ends where the code stops, which the contract may not."""

    def __getitem__(self, index: Any) -> Any:
        ends = (index.start, index.stop) if isinstance(index, slice) else (index + 1,)
        if any(end is not None and operator.index(end) > len(self) for end in ends):
            raise GaveUp(
                f"the contract goes beyond the {len(self)} bytes of `{self.name}` that the code uses",
                hint=f"State its size, as in `given {self.name}=buffer(64)`.",
            )
        return super().__getitem__(index)


class Inputs:
    """The arguments of one case, with what is assumed of them."""

    def __init__(self, graph: Graph, function: ir.Function, case: Case) -> None:
        if len({python_name(p.name) for p in function.parameters}) < len(function.parameters):
            raise GaveUp("two parameters have the same name", function.span, "Rename one of them.")
        self.graph = graph
        self.parameters = function.parameters
        self.pointer_bits = function.target.pointer_bits
        self.required: list[Integer] = []
        """The user's preconditions."""
        self.regions: dict[Node, Region] = {}
        self._random_bytes = 0
        self._bases: dict[Node, Node | None] = {}
        self._pointers: dict[Node, str] = {}
        """The unknown parameters as wide as an address: each becomes a pointer when first used as one."""
        values = {
            parameter.name: self._unknown(parameter, case.get(parameter.name))
            for parameter in self.parameters
            if not isinstance(case.get(parameter.name), SameAs)
        }
        values |= {name: values[same.name] for name, same in case.items() if isinstance(same, SameAs)}
        self.arguments = [values[parameter.name] for parameter in self.parameters]

    def _unknown(self, parameter: ir.Var, setting: Setting | None) -> Value:
        name, type_ = parameter.name, parameter.type
        if isinstance(type_, ArrayType):
            items = setting if isinstance(setting, list) else [None] * type_.length
            words = [
                self._word(f"{name}[{index}]", type_.element.bits, item) for index, item in enumerate(items)
            ]
            return [cell for word in words for cell in cells_of(word)]
        if type_ == INT:
            if not isinstance(setting, int):
                raise GaveUp(
                    f"`{name}` is an int, which has no bound", parameter.span, f"Add `given {name}=...`."
                )
            return setting
        word = self._word(name, width(type_), setting if isinstance(setting, int) else None)
        if width(type_) == self.pointer_bits and word.known is None:
            self._pointers[word] = name
        if isinstance(setting, Buffer):
            self.regions[word] = Region(name, word, self.graph.true, setting.size, setting.contents)
        return word

    def _word(self, name: str, bits: int, value: int | None) -> Node:
        if value is not None:
            return self.graph.constant(value, bits)
        if bits <= 64:
            return self.graph.variable(name, bits)
        return self.graph.concat([self.graph.variable(f"{name}.{lane}", 64) for lane in range(bits // 64)])

    def random_byte(self) -> Node:
        self._random_bytes += 1
        return self.graph.variable(f"#randombytes {self._random_bytes}", 8)

    @property
    def assumptions(self) -> list[Integer]:
        """The preconditions, and that each pointer is a user-space address wherever it is accessed."""
        return self.required + [
            bound if region.accessed.known else Integer.of(~region.accessed).connect("or", bound)
            for region in self.regions.values()
            for bound in address_bounds(region.base)
        ]

    @property
    def with_addresses(self) -> list[Integer]:
        """Stronger assumptions, which are easier to sample: each pointer is an address on every input."""
        return self.required + [bound for base in self.regions for bound in address_bounds(base)]

    @property
    def assumption(self) -> Node:
        return self.graph.all(assumption.flag for assumption in self.assumptions)

    # Pointers.

    def access(self, base: Node, path: Node) -> Region:
        """Records that the code reads or writes through a parameter, on the inputs that set `path`."""
        region = self.regions.setdefault(base, Region(self._pointers[base], base, path))
        region.accessed |= path
        return region

    def settle_pointers(self, claims: Sequence[Integer], mentioned: Collection[str]) -> None:
        """Makes a parameter a pointer on every input, where that cannot decide a claim or is what was asked.

        That is so if no formula depends on its numeric value, or if the contract speaks of its bytes.
        """
        open_ = [region for region in self.regions.values() if not region.accessed.known]
        flags = [*(part.flag for part in (*claims, *self.required)), *(region.accessed for region in open_)]
        used = set(cone(flags if open_ else ()))
        pairs = zip(self.parameters, self.arguments, strict=True)
        named = [value for parameter, value in pairs if python_name(parameter.name) in mentioned]
        for region in open_:
            if region.base not in used or any(value is region.base for value in named):
                region.accessed = self.graph.true

    def is_address(self, word: Node) -> bool:
        return self.base(word) in self.regions

    def base(self, address: Node) -> Node | None:
        """The parameter that an address starts from. A wrong guess can only put the access out of bounds."""
        if address not in self._bases:
            options: list[Node | None] = [address] if address in self._pointers else []
            if address.form is Form.SUM:
                terms = zip(address.arguments, address.data[1:], strict=True)
                options = [self.base(term) for term, factor in terms if factor == 1]
            elif address.form is Form.CHOICE:
                options = [self.base(side) for side in address.arguments[1:]]
            bases = [base for base in options if base is not None]
            self._bases[address] = min(bases, key=lambda b: (b not in self.regions, b.number), default=None)
        return self._bases[address]

    # What contracts see.

    def names(self) -> dict[str, Any]:
        """Each parameter, as it was on entry."""
        pairs = zip(self.parameters, self.arguments, strict=True)
        return {python_name(p.name): self.view(p.type, value) for p, value in pairs} | self.buffers(Memory())

    def buffers(self, memory: Memory) -> dict[str, Pointed]:
        """The contents of each pointer parameter's buffer."""
        found = {}
        for parameter, value in zip(self.parameters, self.arguments, strict=True):
            if isinstance(value, Node) and (region := self.regions.get(value)):
                cells = memory.read(region, 0, region.size)
                items = [Integer.sized(word_of([cell], value)[0]) for cell in cells]
                buffer = (_Unsized if region.stated_size is None else Pointed).of(items, value)
                found[python_name(parameter.name)], buffer.name = buffer, region.name
        return found

    def view(self, type_: Type, value: Value) -> Any:
        if isinstance(value, list):
            assert isinstance(type_, ArrayType)
            return [Integer.sized(word) for word in self.words(value, type_.element.size)]
        return Integer.sized(value, is_signed(type_)) if isinstance(value, Node) else value

    def words(self, cells: Sequence[Cell], size: int) -> list[Node]:
        return [
            word_of(cells[start : start + size], self.graph.true)[0] for start in range(0, len(cells), size)
        ]

    # Back to Python.

    def noise(self) -> dict[str, int]:
        """A seeded value for every variable."""
        rng = Random(0)
        return {variable.data: rng.getrandbits(variable.bits) for variable in self.graph.variables}

    def concrete(self, sample: Sample) -> list[Any]:
        """Arguments for the interpreter. Parameters that share a buffer get one bytearray."""
        buffers = {
            base: bytearray(
                region.contents or (sample.get(region.byte_name(n), 0) for n in range(region.size))
            )
            for base, region in self.regions.items()
            if value_of(region.accessed, sample)
        }
        arguments: list[Any] = []
        for parameter, value in zip(self.parameters, self.arguments, strict=True):
            if isinstance(value, list):
                assert isinstance(parameter.type, ArrayType)
                words = self.words(value, parameter.type.element.size)
                arguments.append(as_argument(parameter.type, [value_of(word, sample) for word in words]))
            elif isinstance(value, Node):
                arguments.append(
                    buffers[value]
                    if value in buffers
                    else as_argument(parameter.type, value_of(value, sample))
                )
            else:
                arguments.append(value)
        return arguments


def address_bounds(word: Node) -> list[Integer]:
    """The conditions under which a word can be the address of a buffer."""
    addresses = ADDRESSES[word.bits]
    return [Integer.of(word) >= addresses.start, Integer.of(word) < addresses.stop]


def as_argument(type_: Type, value: Any) -> Any:
    """Integers as the interpreter takes them for a parameter."""
    if isinstance(type_, ArrayType):
        return [as_argument(type_.element, item) for item in value]
    if type_ == INT:
        return value
    word = int(value) % (1 << width(type_))
    return signed(word, width(type_)) if is_signed(type_) else word


def concrete_view(type_: Type, value: Any) -> Any:
    """A Python argument or result, as a contract sees it."""
    if isinstance(value, bytearray):
        return Pointed.of([Unsigned.of(byte, 8) for byte in value], value)
    if isinstance(type_, ArrayType):
        return [concrete_view(type_.element, item) for item in value]
    return value if type_ == INT else Unsigned.of(as_argument(type_, value), width(type_))


def concrete_names(function: ir.Function, arguments: Sequence[Any]) -> dict[str, Any]:
    pairs = zip(function.parameters, arguments, strict=True)
    return {python_name(parameter.name): concrete_view(parameter.type, value) for parameter, value in pairs}
