"""The levels of expressions, and what a store does to those of variables."""

from __future__ import annotations

from jazzlab.checks.constant_time.flow import Leak
from jazzlab.checks.constant_time.speculative.state import (
    CLEAN,
    State,
    Taint,
    Taints,
    Value,
    every_byte,
    in_memory,
    secret,
    union,
)
from jazzlab.language import ir
from jazzlab.language.show import show
from jazzlab.language.simplify import simplify
from jazzlab.language.types import INT, ArrayType, Storage
from jazzlab.source import Remark, Span

PROTECT = (
    "Start with `msf = #init_msf();`, follow each branch with `#update_msf`, and mask the value with "
    "`x = #protect(x, msf);` before this use. Another `#init_msf()` here also does, and is slower."
)


class Accesses:
    """Reads and writes in one state, and notes what leaks."""

    def __init__(self, state: State, leaks: dict[str, Leak], inherited: Value) -> None:
        self.state = state
        self.leaks = leaks
        self.inherited = inherited
        """The callers' stray stores."""

    @property
    def all_stray(self) -> Value:
        return self.state.stray if self.state.fenced else self.state.stray | self.inherited

    def expose(self, taints: Taints, what: str, span: Span) -> None:
        for origin, path in taints.normal.items():
            self.leaks.setdefault(origin, Leak(f"{what} depends on a secret", span, "", path))
        for origin, path in taints.speculative.items():
            message = f"after a misprediction, {what} may depend on a secret"
            self.leaks.setdefault(origin, Leak(message, span, PROTECT, path))

    def constant(self, node: ir.Expr) -> ir.Const | None:
        value = simplify(node, self.state.known)
        return value if isinstance(value, ir.Const) else None

    def variable(self, var: ir.Var) -> Value:
        if var.data is not None:
            return Value(self.all_stray.data)
        if var.storage is Storage.GLOBAL:
            # A `global` local has its value from the start: assigning it stores nothing.
            return self.state[var] | Value(self.all_stray.data)
        return self.state[var]

    def read(self, node: ir.Expr) -> Value:
        """An array is only named, and not loaded."""
        if not isinstance(node.type, ArrayType):
            return Value(self.word(node))
        match node:
            case ir.Ref():
                return self.variable(node.var)
            case ir.Slice():
                array, offset = self.variable(node.var), self._offset(node)
                if offset is None:
                    unwritten = every_byte(node) if array.unwritten else 0
                    return array._replace(astray=self._astray(node, array, offset), unwritten=unwritten)
                return array._replace(unwritten=array.unwritten >> offset & every_byte(node))
            case ir.Select():
                condition = self.word(node.condition)
                return self.read(node.then) | self.read(node.otherwise) | Value(condition, condition)
        assert isinstance(node, ir.Bytes), node
        return Value(self.all_stray.data)

    def word(self, node: ir.Expr) -> Taints:
        match node:
            case ir.Ref():
                value = self.variable(node.var)
                return value.data.or_speculatively(_old_data(node)) if value.unwritten else value.data
            case ir.Element():
                array, offset = self.variable(node.var), self._offset(node)
                self.expose(array.address, f"the pointer `{node.var.name}`", node.span)
                data = array.data.or_speculatively(self._astray(node, array, offset))
                touched = -1 if offset is None else (1 << node.type.size) - 1 << offset
                return data.or_speculatively(_old_data(node)) if array.unwritten & touched else data
            case ir.Memory():
                self.expose(self.word(node.address), "this address", node.span)
                taint = secret(f"`{show(node)}` is in memory, which counts as secret", node.span)
                return Taints(taint, taint)
        taints = CLEAN
        for operand in ir.operands(node):
            taints |= self.word(operand)
        if isinstance(node, ir.Binary) and node.op in ("/", "%") and node.type != INT:
            self.expose(taints, "the time of this division", node.span)
        return taints

    def load_array(self, node: ir.Expr) -> Value:
        array = self.read(node)
        self.expose(array.address, f"the pointer `{show(node)}`", node.span)
        data = array.data.or_speculatively(array.astray)
        return Value(data.or_speculatively(_old_data(node)) if array.unwritten else data)

    def store_array(self, target: ir.Target, data: Taints, span: Span) -> None:
        """Writes every element, through the pointer that the target has."""
        if isinstance(target, ir.Ref | ir.Slice):
            place = self.read(target)
            self.expose(place.address, f"the pointer `{target.var.name}`", target.span)
            if place.unwritten or place.data.speculative:
                place = place.overwriting(_kept(target))
            self.write(target, place._replace(data=data, unwritten=0), span)
            if place.astray:
                self.store_astray(target, data)

    def write(self, target: ir.Target, value: Value, span: Span) -> None:
        if isinstance(target, ir.Ignore):
            return
        if isinstance(target, ir.Memory):
            self.expose(self.word(target.address), "this address", target.span)
            self.store_astray(target, value.data)
            return
        var, old = target.var, self.state[target.var]
        data = value.data
        if data.speculative and data is not old.data:
            data = data.then(Remark(f"it flows into `{var.name}`", span))
        if isinstance(target, ir.Ref):
            self.state.values[var] = as_held_by(var, value._replace(data=data))
        else:
            offset, touched = self._offset(target), (1 << target.type.size) - 1
            if offset is not None:
                unwritten = old.unwritten & ~(touched << offset) | value.unwritten << offset
            else:
                unwritten = every_byte(var) if value.unwritten else old.unwritten
            new = old._replace(data=old.data | data.or_speculatively(value.missed), unwritten=unwritten)
            self.state.values[var] = new.overwriting(_kept(target)) if old.unwritten & ~unwritten else new
            if isinstance(target, ir.Element):
                self.expose(old.address, f"the pointer `{var.name}`", target.span)
                if self._astray(target, old, offset):
                    self.store_astray(target, value.data)
        self.state.overwrite(var, span)

    def store_astray(self, target: ir.Target, data: Taints) -> None:
        reason = f"after a misprediction, the store to `{show(target)}` may land anywhere in memory"
        written = Taints({}, data.speculative).then(Remark(reason, target.span))
        self.state.store_astray(Value(written, astray=secret(f"{reason}, even on a pointer", target.span)))

    def _offset(self, node: ir.Element | ir.Slice) -> int | None:
        """Notes that the index leaks. Gives the offset, if it is a constant within bounds."""
        assert isinstance(node.var.type, ArrayType)
        self.expose(self.word(node.index), "this index", node.span)
        index = self.constant(node.index)
        if index is not None and 0 <= index.value * node.scale <= node.var.type.size - node.type.size:
            return index.value * node.scale
        return None

    def _astray(self, node: ir.Element | ir.Slice, array: Value, offset: int | None) -> Taint:
        if offset is not None or not in_memory(node.var):
            return array.astray
        reason = f"after a misprediction, `{show(node)}` may be out of bounds, where a secret may lie"
        return union(array.astray, secret(reason, node.span))


def as_held_by(var: ir.Var, value: Value) -> Value:
    """An array on the stack is found from the stack pointer, whichever pointer it was assigned from."""
    if var.storage is not Storage.STACK:
        return value
    return Value(value.contents, CLEAN, value.astray, value.unwritten)


def _kept(target: ir.Target) -> Taint:
    reason = f"after a misprediction, the store to `{show(target)}` may miss, and leave an old secret there"
    return secret(reason, target.span)


def _old_data(node: ir.Expr) -> Taint:
    return secret(
        f"a mispredicted path may leave `{show(node)}` unwritten, with an old secret in it", node.span
    )
