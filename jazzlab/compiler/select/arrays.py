"""Assignments of whole arrays. In memory they move nothing; only `#copy` does."""

from __future__ import annotations

from jazzlab.compiler.machine import Address, Operand, Value
from jazzlab.compiler.moves import whole
from jazzlab.compiler.scope import Scope
from jazzlab.compiler.select.builder import Builder, is_register_array, quote
from jazzlab.language import ir
from jazzlab.language.types import ArrayType

Node = ir.Expr | ir.Target


def in_registers(node: Node) -> bool:
    return isinstance(node, ir.Ref | ir.Slice) and is_register_array(node.var)


def array_target(builder: Builder, target: ir.Target) -> Value | Address:
    return builder.value(target.var) if isinstance(target, ir.Ref) else builder.array(target)


def assign_array(builder: Builder, target: ir.Target, into: Scope, node: ir.Expr, source: Scope) -> None:
    if isinstance(target, ir.Ignore):
        return
    if into is source and (in_registers(target) or in_registers(node)):
        _assign_by_copying(builder, target, node)
        return
    if in_registers(target) and in_registers(node):
        assert isinstance(target.type, ArrayType)
        builder.names = source
        cells = register_cells(builder, node, target.type)
        builder.names = into
        for cell, given in zip(register_cells(builder, target, target.type), cells, strict=True):
            pass_value(builder, cell, given, 8 * cell.size)
        return
    builder.names = source
    array = builder.array(node)
    builder.names = into
    out = array_target(builder, target)
    pointer = array.array
    assert pointer is not None
    both_whole = isinstance(out, Value) and isinstance(node, ir.Ref) and out.size == pointer.size
    if into is not source and both_whole and pointer.pointer and _alike(out, pointer):
        builder.emit("rename", [out], [pointer])
    else:
        builder.emit("alias", [out], [array._replace(size=out.size)])


def _alike(target: Operand, source: Value) -> bool:
    return isinstance(target, Value) and target.home == source.home and target.pointer == source.pointer


def pass_value(builder: Builder, target: Operand, source: Operand, bits: int) -> None:
    """Hands a word to or from an inlined function."""
    if (
        isinstance(source, Value)
        and _alike(target, source)
        and (source.home != "stack" or 8 * source.size == bits)
    ):
        builder.emit("rename", [target], [source])
    else:
        builder.move(target, source, bits)


def _assign_by_copying(builder: Builder, target: ir.Target, node: ir.Expr) -> None:
    for side in (target, node):
        if isinstance(side, ir.Slice) and in_registers(side):
            raise builder.error(
                f"{quote(side)} is a slice of a register array, which cannot be assigned as a whole.",
                "Use `#copy`, or assign the cells in a `for` loop.",
            )
    assert isinstance(target.type, ArrayType) and isinstance(node.type, ArrayType)
    if not isinstance(target, ir.Ref) or not isinstance(node, ir.Ref):
        side = target if in_registers(target) else node
        assert isinstance(side, ir.Ref)
        raise builder.whole_register_array(side.var)
    copy(builder, target, node, target.type.element.bits)


def register_cells(builder: Builder, node: Node, wanted: ArrayType) -> list[Value]:
    """The cells of an expression that must be a register array of a given type."""
    if not isinstance(node, ir.Ref | ir.Slice):
        raise builder.error(
            f"{quote(node)} is not a register array or a slice of one.",
            f"Choose the cells one by one into a `reg {wanted}`, and pass that.",
            node.span,
        )
    if not is_register_array(node.var):
        raise builder.error(
            f"`{node.var.name}` is in memory, but a register array is needed here.",
            f"Go through a `reg {wanted}` with `#copy`, or make the function take and return a `reg ptr`.",
            node.span,
        )
    assert isinstance(node.type, ArrayType)
    if (node.type.element.bits, node.type.length) != (wanted.element.bits, wanted.length):
        raise builder.error(
            f"The register array {quote(node)} is a `{node.type}`, and cannot be viewed as a `{wanted}`.",
            f"Declare it with the type `{wanted}`.",
            node.span,
        )
    return builder.cells(node)


def copy(builder: Builder, target: ir.Target, source: ir.Expr, bits: int) -> None:
    if isinstance(target, ir.Ignore):
        return
    assert isinstance(target.type, ArrayType)
    count = 8 * target.type.size // bits
    outs, ins = _words(builder, target, bits, count), _words(builder, source, bits, count)
    same = (
        isinstance(source, ir.Ref | ir.Slice)
        and isinstance(target, ir.Ref | ir.Slice)
        and source.var is target.var
    )
    if same and isinstance(target, ir.Slice) and _overlap_forwards(builder, target, source):
        raise builder.error(
            f"{quote(target)} and {quote(source)} may overlap, so copying word by word could change the source.",
            "Copy through another array.",
        )
    if isinstance(target, ir.Ref) and not in_registers(target) and not same:
        out = builder.value(target.var)
        if not out.pointer:
            builder.emit("clear", [out], [])
    for word, given in zip(outs, ins, strict=True):
        builder.move(word, given, bits)


def _overlap_forwards(builder: Builder, target: ir.Slice, source: ir.Expr) -> bool:
    if not (isinstance(source, ir.Slice) and isinstance(source.index, ir.Const)):
        return True
    if not isinstance(target.index, ir.Const):
        return True
    return 0 < target.index.value * target.scale - source.index.value * source.scale < target.type.size


def _words(builder: Builder, node: Node, bits: int, count: int) -> list[Operand]:
    if in_registers(node):
        assert isinstance(node, ir.Ref | ir.Slice) and isinstance(node.type, ArrayType)
        if node.type.element.bits != bits:
            raise builder.error(
                f"`{node.var.name}` is a register array, so it can be copied only in `{node.type.element}` words.",
                f"Use `#copy_{node.type.element.bits}`.",
            )
        return list(builder.cells(node)[:count])
    array, size = builder.array(node), bits // 8
    return [array._replace(offset=array.offset + size * index, size=size) for index in range(count)]


def pointer_argument(builder: Builder, node: ir.Expr) -> Value:
    """A `reg ptr` to an array, made for the occasion unless the source gives one."""
    array = builder.array(node)
    assert array.array is not None
    if isinstance(node, ir.Ref) and array.array.pointer and array.array.home != "stack":
        return array.array
    pointer = _pointer_to(node, array.size)
    builder.emit("alias", [pointer], [array])
    return pointer


def pointer_result(builder: Builder, target: ir.Target, pending: list[tuple[Operand, Address]]) -> Value:
    """The `reg ptr` that receives an array. If it is not the target, `pending` gets the assignment to make."""
    assert isinstance(target.type, ArrayType)
    pointer = _pointer_to(target, target.type.size)
    if not isinstance(target, ir.Ignore):
        out = array_target(builder, target)
        if isinstance(out, Value) and out.pointer and out.home != "stack":
            return out
        pending.append((out, whole(pointer, target.span)))
    return pointer


def _pointer_to(node: Node, size: int) -> Value:
    return Value(f"the address of {quote(node)}", "register", size, array=True, pointer=True)
