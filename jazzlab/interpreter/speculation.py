"""Runs a function as a processor might that mispredicts one branch. It is a model, and no real processor.

From that branch on nothing faults. A load out of bounds, or of something unwritten, gives a secret that the
attacker chose to aim at, and a store out of bounds lands where the attacker likes. A fence ends the run.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jazzlab.errors import JasminError
from jazzlab.interpreter.machine import Array, Machine, element, offset_in, unset
from jazzlab.interpreter.observer import Observer, Written
from jazzlab.interpreter.run import run_here
from jazzlab.interpreter.trace import Change, changes_of
from jazzlab.interpreter.translate import StatementWriter
from jazzlab.language import ir
from jazzlab.language.flows import on_constants
from jazzlab.language.types import ArrayType, Storage, width
from jazzlab.source import Span

WINDOW = 1000
"""How many statements run after the misprediction, before the processor notices it."""
IN_THE_CALLER = -1
_NEARBY = 1 << 16
"""An address this many bytes beyond a buffer is still named after it."""


@dataclass(frozen=True)
class Attack:
    branch: int | None = None
    """Which of the run's branches is mispredicted, counting from 0, or `IN_THE_CALLER`."""
    landing: ir.Var | None = None
    """The variable in memory that the first store out of bounds overwrites."""


@dataclass(frozen=True)
class Moment:
    """One statement of a run."""

    span: Span
    changes: tuple[Change, ...]
    seen: tuple[str, ...]
    """What the attacker observes: addresses, the outcome of a branch, the operands of a division."""
    notes: tuple[str, ...]


class _Squashed(Exception):
    """The processor has noticed, and discards what it did."""


@dataclass
class SpeculativeRun(Observer):
    machine: Machine
    attack: Attack
    elsewhere: int
    """The secret that lies out of bounds."""
    moments: list[Moment] = field(default_factory=list)
    branches: list[tuple[Span, bool]] = field(default_factory=list)
    mispredicted_at: int | None = None
    """An index into `moments`."""
    declassified: list[Any] = field(default_factory=list)
    """Before the misprediction."""
    extents: dict[str, int] = field(default_factory=dict)
    """How much of each buffer is used before the misprediction."""
    _seen: list[str] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)
    _strayed: bool = False
    _landed: int | None = None

    def run(self, function: ir.Function, values: Sequence[object]) -> SpeculativeRun:
        """Raises `JasminError` for a fault before the misprediction."""
        self.mispredicted_at = 0 if self.attack.branch == IN_THE_CALLER else None
        try:
            with suppress(_Squashed):
                run_here(function, values, self, self.machine, _SpeculativeWriter)
        except JasminError:
            if not self.misspeculating:
                raise
        return self

    @property
    def misspeculating(self) -> bool:
        return self.mispredicted_at is not None

    def _record(self, span: Span, changes: tuple[Change, ...] = ()) -> None:
        self.moments.append(Moment(span, changes, tuple(self._seen), tuple(self._notes)))
        self._seen, self._notes = [], []
        if self.mispredicted_at is not None and len(self.moments) > self.mispredicted_at + WINDOW:
            raise _Squashed

    def enter(self, function: ir.Function, arguments: Sequence[Any]) -> None:
        if self.attack.landing in function.parameters:
            self._landed = None

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        if self.misspeculating and _ends_speculation(statement):
            raise _Squashed
        if "declassify" in statement.annotations:
            for _, _, value in written:
                self.declassify(value[:] if isinstance(value, list) else value)
        spilled = (
            statement.arguments if isinstance(statement, ir.Builtin) and statement.name == "spill" else ()
        )
        places = [*spilled, *(target for target, _, _ in written)]
        if any(getattr(place, "var", None) is self.attack.landing for place in places):
            self._landed = None
        words = [entry for entry in written if not isinstance(entry[0].type, ArrayType)]
        self._record(statement.span, tuple(change for entry in words for change in changes_of(*entry)))

    def declassify(self, value: Any) -> None:
        if not self.misspeculating:
            self.declassified.append(value)

    def slow_operands(self, node: ir.Expr | ir.Execute, operands: Sequence[int]) -> None:
        self._seen.append(f"a time that depends on {', '.join(map(hex, operands))}")

    def decide(self, statement: ir.If | ir.While, holds: bool) -> bool:
        if on_constants(statement.condition):
            return holds
        self._seen.append(f"the condition is {str(holds).lower()}")
        wrong = len(self.branches) == self.attack.branch
        if wrong:
            self.mispredicted_at = len(self.moments)
            self._notes.append(f"mispredicted as {str(not holds).lower()}")
        self.branches.append((statement.condition.span, holds))
        self._record(statement.condition.span)
        return holds != wrong

    def _secret(self, node: ir.Expr, why: str) -> int:
        self._notes.append(f"{why}: it finds a secret")
        return self.elsewhere % (1 << width(node.type))

    def _stray(self, value: int) -> None:
        landing = None if self._strayed else self.attack.landing
        self._notes.append("out of bounds" + (f": it lands on `{landing.name}`" if landing else ""))
        self._landed, self._strayed = value if landing else self._landed, True

    def recall(self, node: ir.Ref | ir.Element, value: int | None) -> int:
        """The value of something in memory, which a stray store may have changed."""
        if node.var is self.attack.landing and self._landed is not None:
            self._notes.append(f"`{node.var.name}` was overwritten")
            landed, self._landed = self._landed, None if isinstance(node, ir.Element) else self._landed
            return landed % (1 << width(node.type))
        if value is not None:
            return value
        if not self.misspeculating:
            raise unset(ir.Ref(node.var, node.span))
        return self._secret(node, f"`{node.var.name}` is unwritten")

    def _offset(self, node: ir.Element, index: int, verb: str) -> int | None:
        self._seen.append(f"{verb} {node.var.name} + {index * node.scale}")
        try:
            return offset_in(node, index)
        except JasminError:
            if self.misspeculating:
                return None
            raise

    def load_element(self, array: Array, index: int, node: ir.Element) -> int:
        offset, size = self._offset(node, index, "reads"), node.type.size
        if offset is None:
            return self._secret(node, "out of bounds")
        written = None not in array[offset : offset + size]
        return self.recall(node, element(array, offset, size, node) if written else None)

    def store_element(self, array: Array, index: int, value: int, node: ir.Element) -> int:
        if (offset := self._offset(node, index, "writes")) is None:
            self._stray(value)
        else:
            array[offset : offset + node.type.size] = value.to_bytes(node.type.size, "little")
        return index * node.scale

    def _in_bounds(self, address: int, node: ir.Memory, verb: str) -> bool:
        near = self.machine.nearest(address)
        near = near if near and abs(near[1]) <= len(near[0].data) + _NEARBY else None
        self._seen.append(f"{verb} {near[0].name} + {near[1]}" if near else f"{verb} address {address:#x}")
        try:
            buffer, offset = self.machine.locate(address, node)
        except JasminError:
            if self.misspeculating:
                return False
            raise
        if not self.misspeculating:
            self.extents[buffer.name] = max(self.extents.get(buffer.name, 0), offset + node.type.size)
        return True

    def load(self, address: int, node: ir.Memory) -> int:
        if self._in_bounds(address, node, "reads"):
            return self.machine.load(address, node.type.size, node)
        return self._secret(node, "out of bounds")

    def store(self, address: int, value: int, node: ir.Memory) -> None:
        if self._in_bounds(address, node, "writes"):
            self.machine.store(address, node.type.size, value, node)
        else:
            self._stray(value)


def _ends_speculation(statement: ir.Statement) -> bool:
    """A fence does. So, here, do a system call and `#protect_ptr`, whose effects are not modelled."""
    if isinstance(statement, ir.Builtin):
        return statement.name in ("protect_ptr", "randombytes")
    return isinstance(statement, ir.Execute) and statement.instruction.name in ("init_msf", "LFENCE")


def _in_memory(node: ir.Ref | ir.Element) -> bool:
    return node.var.storage not in (Storage.REG, Storage.INLINE) and not isinstance(node.type, ArrayType)


class _SpeculativeWriter(StatementWriter):
    """Leaves each branch and each access to memory to the observer, a `SpeculativeRun`."""

    def _condition(self, statement: ir.If | ir.While) -> str:
        return self.save(f"observer.decide({self.refer(statement)}, bool({self.value(statement.condition)}))")

    def value(self, node: ir.Expr) -> str:
        match node:
            case ir.Ref() if _in_memory(node):
                call = f"recall({self.refer(node)}, {self.variable(node.var)})"
            case ir.Element() if _in_memory(node):
                call = (
                    f"load_element({self.variable(node.var)}, {self.value(node.index)}, {self.refer(node)})"
                )
            case ir.Memory():
                call = f"load({self.value(node.address)}, {self.refer(node)})"
            case _:
                return super().value(node)
        return self.save(f"observer.{call}")

    def store(self, target: ir.Target, value: str) -> str:
        if isinstance(target, ir.Element) and _in_memory(target):
            array, index = self.variable(target.var), self.value(target.index)
            return self.save(f"observer.store_element({array}, {index}, {value}, {self.refer(target)})")
        if isinstance(target, ir.Memory):
            self.line(f"observer.store({self.value(target.address)}, {value}, {self.refer(target)})")
            return "0"
        return super().store(target, value)

    def _execute(self, statement: ir.Execute) -> None:
        if not statement.instruction.name.startswith("protect"):
            super()._execute(statement)
            return
        word, flag = statement.arguments
        bits = width(word.type)
        in_every_lane = sum(1 << shift for shift in range(0, bits, 64))
        masked = self.save(f"({self.atom(word)} | {self.atom(flag)} * {in_every_lane}) & {(1 << bits) - 1}")
        self._assign(statement, statement.targets, [(masked, word.type)])

    def _builtin(self, statement: ir.Builtin) -> None:
        if statement.name != "unspill":
            super()._builtin(statement)
            return
        words = [
            ref
            for ref in statement.arguments
            if isinstance(ref, ir.Ref)
            and not isinstance(ref.type, ArrayType)
            and "spill_to_mmx" not in ref.var.annotations
        ]
        saved = [self.save(f"observer.recall({self.refer(ref)}, {self.variable(ref.var)})") for ref in words]
        self._assign(statement, words, [(name, ref.type) for name, ref in zip(saved, words, strict=True)])
