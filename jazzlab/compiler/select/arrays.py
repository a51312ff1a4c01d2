"""Selects instructions for whole arrays. Assigning one in memory makes an alias; only `#copy` copies."""

from __future__ import annotations

from jazzlab.compiler.expand import in_registers
from jazzlab.compiler.machine import Address, Operand, Value
from jazzlab.compiler.moves import whole
from jazzlab.compiler.scope import Scope
from jazzlab.compiler.select.builder import Builder, is_register_array, quote
from jazzlab.language import ir
from jazzlab.language.types import ArrayType, Storage

Node = ir.Expr | ir.Target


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
        _refuse_slice(builder, target)
        _refuse_slice(builder, node)
        builder.names = source
        cells = register_cells(builder, node, target.type)
        builder.names = into
        assert isinstance(target, ir.Ref) and cells[0].cell_of
        builder.mark("rename", builder.stand_in(target.var), cells[0].cell_of)
        for cell, given in zip(register_cells(builder, target, target.type), cells, strict=True):
            if cell.home == given.home:
                builder.emit("rename", [cell], [given]).role = "cell"
            else:
                builder.move(cell, given, 8 * cell.size)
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


def _refuse_slice(builder: Builder, node: Node) -> None:
    if isinstance(node, ir.Slice) and in_registers(node):
        raise builder.error(
            f"{quote(node)} is a slice of a register array, which cannot be assigned, copied or inlined",
            "Assign its cells to another register array in a `for` loop.",
        )


def _assign_by_copying(builder: Builder, target: ir.Target, node: ir.Expr) -> None:
    _refuse_slice(builder, target)
    _refuse_slice(builder, node)
    assert isinstance(target.type, ArrayType)
    if not isinstance(target, ir.Ref) or not isinstance(node, ir.Ref):
        side = target if in_registers(target) else node
        assert isinstance(side, ir.Ref)
        raise builder.whole_register_array(side.var)
    registers = target.type if in_registers(target) else node.type
    assert isinstance(registers, ArrayType)
    copy(builder, target, node, registers.element.bits)


def register_cells(builder: Builder, node: Node, wanted: ArrayType) -> list[Value]:
    """The cells of an expression that must be a register array of a given type."""
    if not isinstance(node, ir.Ref | ir.Slice):
        raise builder.error(
            f"{quote(node)} is not a register array or a slice of one",
            f"Choose the cells one by one into a `reg {wanted}`, and pass that.",
            node.span,
        )
    if not is_register_array(node.var):
        raise builder.error(
            f"`{node.var.name}` is in memory, but a register array is needed here",
            f"Go through a `reg {wanted}` with `#copy`, or make the function take and return a `reg ptr`.",
            node.span,
        )
    assert isinstance(node.type, ArrayType)
    if (node.type.element.bits, node.type.length) != (wanted.element.bits, wanted.length):
        raise builder.error(
            f"the register array {quote(node)} is a `{node.type}`, and cannot be viewed as a `{wanted}`",
            f"Declare it with the type `{wanted}`.",
            node.span,
        )
    return builder.cells(node)


def copy(builder: Builder, target: ir.Target, source: ir.Expr, bits: int) -> None:
    if isinstance(target, ir.Ignore):
        return
    assert isinstance(target.type, ArrayType) and isinstance(target, ir.Ref | ir.Slice)
    count = 8 * target.type.size // bits
    ins = _cells(builder, source, bits) or _words(_copied_from(builder, source), bits)
    if outs := _cells(builder, target, bits):
        part = array = None
        if getattr(source, "var", None) is not target.var:
            builder.mark("clear", builder.stand_in(target.var))
    else:
        part = builder.array(target)
        array = _copied_to(builder, target, part, source)
        outs = _words(whole(array, target.span), bits)
    for word, given in zip(outs, ins[:count], strict=True):
        builder.move(word, given, bits)
    if array and isinstance(target, ir.Slice):
        builder.emit("alias", [part], [whole(array, target.span)])


def _slice_as_array(node: ir.Slice) -> Value:
    """A slice is copied as an array of its own, so that an overlap with the other side is noticed."""
    return Value(quote(node), "stack", node.type.size, array=True)


def _copied_from(builder: Builder, source: ir.Expr) -> Address:
    part = builder.array(source)
    if not (isinstance(source, ir.Slice) and source.var.storage is Storage.STACK):
        return part
    array = _slice_as_array(source)
    builder.emit("alias", [array], [part])
    return whole(array, source.span)


def _copied_to(builder: Builder, target: ir.Ref | ir.Slice, part: Address, source: ir.Expr) -> Value:
    array = part.array
    assert array is not None
    if isinstance(target, ir.Slice):
        if array.pointer:
            raise builder.error(
                f"`#copy` cannot write to {quote(target)}, a slice of a `ptr`",
                f"Point another `reg ptr` at the slice, copy to that, and assign it back to {quote(target)}.",
            )
        array = _slice_as_array(target)
    if not array.pointer and (isinstance(target, ir.Slice) or getattr(source, "var", None) is not target.var):
        builder.emit("clear", [array], [])
    return array


def _cells(builder: Builder, node: Node, bits: int) -> list[Operand]:
    """The cells of a register array, or an empty list for an array in memory."""
    if not in_registers(node):
        return []
    assert isinstance(node, ir.Ref | ir.Slice) and isinstance(node.type, ArrayType)
    _refuse_slice(builder, node)
    if node.type.element.bits != bits:
        raise builder.error(
            f"`{node.var.name}` is a register array, so it can be copied only in `{node.type.element}` words",
            f"Use `#copy_{node.type.element.bits}`.",
        )
    return list(builder.cells(node))


def _words(array: Address, bits: int) -> list[Operand]:
    offsets = range(array.offset, array.offset + array.size, bits // 8)
    return [Address(array.array, array.terms, offset, bits // 8, array.span) for offset in offsets]


def pointer_argument(builder: Builder, node: ir.Expr) -> Value:
    """The `reg ptr` that passes an array: the source's own, or else a new one."""
    array = builder.array(node)
    assert array.array is not None
    if isinstance(node, ir.Ref) and array.array.pointer and array.array.home != "stack":
        return array.array
    pointer = _pointer_to(node, array.size)
    builder.emit("alias", [pointer], [array])
    return pointer


def pointer_result(builder: Builder, target: ir.Target, pending: list[tuple[Operand, Address]]) -> Value:
    """The `reg ptr` that receives an array. Unless it is the target, `pending` gets an assignment."""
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
