"""What the analysis knows at one point: of each value, and of the misspeculation flag."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from jazzlab.checks.constant_time.flow import Path
from jazzlab.language import ir
from jazzlab.language.flows import subtree
from jazzlab.language.types import ArrayType, Storage
from jazzlab.source import Remark, Span

Taint = dict[str, Path]
"""`secret` or a level's name, with the way by which it got here."""


def secret(reason: str, span: Span) -> Taint:
    return {"secret": Path(Remark(reason, span))}


def union(first: Taint, second: Taint) -> Taint:
    return second | first if first and second else first or second


def _then(taint: Taint, step: Remark) -> Taint:
    return {origin: path.then(step) for origin, path in taint.items()}


class Taints(NamedTuple):
    normal: Taint
    speculative: Taint
    """Includes `normal`."""

    def __or__(self, other: Taints) -> Taints:
        return Taints(union(self.normal, other.normal), union(self.speculative, other.speculative))

    def or_speculatively(self, taint: Taint) -> Taints:
        return Taints(self.normal, union(self.speculative, taint))

    def settled(self) -> Taints:
        """After a fence, or masked."""
        return Taints(self.normal, self.normal)

    def then(self, step: Remark) -> Taints:
        return Taints(_then(self.normal, step), _then(self.speculative, step))


CLEAN = Taints({}, {})


class Value(NamedTuple):
    data: Taints = CLEAN
    address: Taints = CLEAN
    """Of the pointer, for a `ptr` array."""
    astray: Taint = CLEAN.normal
    """Why the array's address may be anywhere after a misprediction, even if it is public."""
    unwritten: int = 0
    """A bit for each byte that some path leaves unwritten. It holds old data, which no fence removes."""
    masked: bool = False
    """After a misprediction, the pointer is all ones."""
    missed: Taint = CLEAN.normal
    """What the array itself may still hold, because stores through this pointer went elsewhere."""

    def __or__(self, other: Value) -> Value:
        if self is other:
            return self
        astray, unwritten = union(self.astray, other.astray), self.unwritten | other.unwritten
        masked, missed = self.masked or other.masked, union(self.missed, other.missed)
        return Value(self.data | other.data, self.address | other.address, astray, unwritten, masked, missed)

    def overwriting(self, old: Taint) -> Value:
        """After a store through this pointer, which is meant to replace that."""
        return self._replace(missed=union(self.missed, old)) if self.masked or self.astray else self

    @property
    def contents(self) -> Taints:
        """Of the array, as any other pointer finds it."""
        return self.data.or_speculatively(self.missed)

    def settled(self) -> Value:
        return Value(self.data.settled(), self.address.settled(), {}, self.unwritten)

    def key(self) -> Hashable:
        """Equal for values that differ only in their explanations."""
        return (
            *map(frozenset, (*self.data, *self.address, self.astray, self.missed)),
            self.unwritten,
            self.masked,
        )


def every_byte(node: ir.Var | ir.Expr | ir.Target) -> int:
    return (1 << node.type.size) - 1 if isinstance(node.type, ArrayType) else 1


def in_memory(var: ir.Var) -> bool:
    return var.storage not in (Storage.REG, Storage.INLINE)


@dataclass(frozen=True)
class Outcome:
    """One way that a branch can go."""

    shape: tuple[object, ...]
    holds: bool
    variables: frozenset[ir.Var]
    span: Span = field(compare=False)

    @classmethod
    def of(cls, condition: ir.Expr, holds: bool = True) -> Outcome:
        span = condition.span
        while isinstance(condition, ir.Unary):
            condition, holds = condition.operand, not holds
        nodes = list(subtree(condition))
        shape = tuple(
            (
                type(node),
                *(
                    getattr(node, key, None)
                    for key in ("type", "var", "value", "op", "signed", "lane", "scale")
                ),
            )
            for node in nodes
        )
        variables = frozenset(node.var for node in nodes if isinstance(node, ir.Ref | ir.Element))
        return cls(shape, holds, variables, span)


@dataclass
class State:
    values: dict[ir.Var, Value] = field(default_factory=dict)
    """A variable that is not here is unwritten."""
    spilled: dict[ir.Var, Value] = field(default_factory=dict)
    known: dict[ir.Var, ir.Expr] = field(default_factory=dict)
    """The `inline` variables that are constants."""
    flags: frozenset[ir.Var] = frozenset()
    """The variables that are all ones after any misprediction, that of `pending` apart, and else zero."""
    pending: Outcome | None = None
    """The branch that the flags do not reflect yet."""
    lost_at: Remark | None = field(default=None, compare=False)
    """Why the last flags stopped being flags."""
    disturbed: bool = False
    """A flag of the caller's may be out of date."""
    fenced: bool = False
    """Every path through this function so far has a fence."""
    stray: Value = field(default_factory=Value)
    """What stores out of bounds may have written since the function began, or since its last fence."""

    def copy(self) -> State:
        return replace(self, values=dict(self.values), spilled=dict(self.spilled), known=dict(self.known))

    def __getitem__(self, var: ir.Var) -> Value:
        return self.values.get(var) or Value(unwritten=every_byte(var))

    def join(self, other: State) -> State:
        state = State(
            {var: self[var] | other[var] for var in self.values | other.values},
            {var: value | other.spilled[var] for var, value in self.spilled.items() if var in other.spilled},
            {var: value for var, value in self.known.items() if _same(value, other.known.get(var))},
            self.flags & other.flags,
            self.pending,
            self.lost_at or other.lost_at,
            self.disturbed or other.disturbed,
            self.fenced and other.fenced,
            self.stray | other.stray,
        )
        if self.pending != other.pending and (missed := self.pending or other.pending):
            state.lose_flags("one way out of this branch has no `#update_msf`", missed.span)
        if not state.flags:
            state.pending = None
        return state

    def lose_flags(self, reason: str, span: Span) -> None:
        if self.flags:
            self.lost_at = Remark(reason, span)
        self.flags, self.pending = frozenset(), None

    def take_branch(self, outcome: Outcome) -> None:
        self.disturbed = True
        if self.pending:
            self.lose_flags("no `#update_msf` follows this branch before the next one", self.pending.span)
        elif any(map(in_memory, outcome.variables)):
            self.lose_flags("this condition is read from memory, so it cannot update the flag", outcome.span)
        elif self.flags:
            self.pending = outcome

    def overwrite(self, var: ir.Var, span: Span) -> None:
        self.known.pop(var, None)
        if self.pending and var in self.pending.variables:
            self.lose_flags(f"`{var.name}` changes between the branch on it and `#update_msf`", span)
        if var in self.flags:
            self.flags, self.lost_at = self.flags - {var}, Remark(f"`{var.name}` is overwritten", span)
            self.pending = self.pending if self.flags else None

    def fence(self) -> None:
        self.values = {var: value.settled() for var, value in self.values.items()}
        self.spilled = {var: value.settled() for var, value in self.spilled.items()}
        self.fenced, self.stray = True, Value()

    def store_astray(self, stray: Value) -> None:
        """A store may land on anything in memory: on data, which it taints, or on a saved pointer."""
        self.stray |= stray
        on_data, on_pointer = Value(stray.data), Value(CLEAN, stray.data, stray.astray)
        for var, value in self.values.items():
            if in_memory(var):
                self.values[var] = (
                    value | on_data | (on_pointer if var.storage is Storage.STACK_PTR else value)
                )
        for var, value in self.spilled.items():
            if "spill_to_mmx" not in var.annotations:
                self.spilled[var] = value | (on_pointer if var.storage.is_pointer else on_data)


def _same(first: ir.Expr, second: ir.Expr | None) -> bool:
    return isinstance(first, ir.Const) and isinstance(second, ir.Const) and first.value == second.value
