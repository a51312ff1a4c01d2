"""Statements with a named operation: instructions, pseudo-instructions, builtins and real calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from jazzlab.compiler import truth
from jazzlab.compiler.expand import in_registers
from jazzlab.compiler.machine import Address, Condition, Operand, Value
from jazzlab.compiler.moves import kind_of, on_one_register, temporary
from jazzlab.compiler.select import arrays
from jazzlab.compiler.select.builder import Builder, quote
from jazzlab.compiler.select.conditions import on_flags
from jazzlab.compiler.select.expressions import require_register
from jazzlab.errors import Unsupported
from jazzlab.language import ir
from jazzlab.language.types import ArrayType, Storage, WordType
from jazzlab.targets.descriptor import Instruction, Kind

Targets = Sequence[ir.Target]
Arguments = Sequence[ir.Expr]
Operands = list[Operand]


def execute(builder: Builder, statement: ir.Execute, targets: Targets, arguments: Arguments) -> None:
    op = statement.instruction
    ins: Operands = []
    for port, argument in zip(op.inputs, arguments, strict=True):
        if port.bits == 1:
            ins.append(on_flags(builder, argument))
        elif _takes_address(op):
            ins.append(_computed_address(builder, argument, port.bits))
        else:
            ins.append(builder.operand(argument))
    outs = [builder.operand(target) for target in targets]
    for port, out, target in zip(op.outputs, outs, targets, strict=True):
        if isinstance(target, ir.Ref) and target.var.storage is Storage.INLINE:
            raise builder.error(
                f"{out} is `inline`, so it has no place for the result of an instruction",
                f"Declare it as `reg {target.type}`.",
            )
        if port.bits > 1 and kind_of(out) == "memory":
            if statement.zero_extend:
                require_register(builder, out)
            if isinstance(target.type, WordType) and target.type.bits < port.bits:
                raise builder.error(
                    f"`#{op.name}` would store {port.bits} bits, "
                    f"and {quote(target)} has only {target.type.bits}",
                    "Put the result in a register, then store that.",
                )
    if statement.zero_extend and not _clears_upper_bits(op, statement.zero_extend):
        raise builder.error(
            f"`#{op.name}` leaves the rest of its register as it was, "
            "so its result cannot be widened for free",
            f"Widen it on the next line, as in `wide = ({statement.zero_extend}u) x;`.",
        )
    if op.mnemonic:
        instr = builder.emit(op, outs, ins)
        instr.keep |= op.side_effects and not outs
        if op.family in ("MOV", "VMOVDQU", "VMOVDQA") and not statement.zero_extend:
            instr.role = "move"
    elif op.family in _EXPANSIONS:
        _EXPANSIONS[op.family](builder, op, outs, ins)
    else:
        hint = "jasminc may still compile it."
        raise Unsupported(f"the embedded compiler does not handle `#{op.name}`", builder.span, hint=hint)


@cache
def _takes_address(op: Instruction) -> bool:
    return any(Kind.ADDRESS in operand.kinds for form in op.forms for operand in form)


def _computed_address(builder: Builder, node: ir.Expr, bits: int) -> Address:
    return builder.linear(node, bits) or builder.address(node, 1, None, 0, node.span)


def _clears_upper_bits(op: Instruction, wide: int) -> bool:
    bits = max(port.bits for port in op.outputs)
    if bits >= wide:
        return True
    if bits == 128:
        return op.mnemonic.startswith("v")
    return wide <= 64 and (bits == 32 or op.family in ("VPEXTR", "set0"))


# Pseudo-instructions.


def _with_carry(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    bits, (carry, result) = op.inputs[0].bits, outs
    plain, carrying = ("ADD", "ADC") if op.family == "adc" else ("SUB", "SBB")
    ins[1] = builder.encodable(ins[1], bits)
    family, ins = (plain, ins[:2]) if ins[2] == truth.FALSE else (carrying, ins)
    builder.emit(builder.instruction(f"{family}_{bits}"), [None, carry, None, None, None, result], ins)


def _wide_product(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    bits = op.inputs[0].bits
    left, right = reversed(ins) if isinstance(ins[0], int) else ins
    builder.compute(
        f"MUL_{bits}", outs, left, builder.in_register(right, bits) if isinstance(right, int) else right
    )


def _zero(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    builder.zero(outs, op.outputs[-1].bits)


def _flagless_product(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    # The low word is assigned last, but x86 would keep the high one.
    if len(outs) == 2 and outs[0] is outs[1]:
        outs[0] = temporary(op.inputs[0].bits)
    builder.emit(on_one_register(f"MULX_lo_hi_{op.inputs[0].bits}", len(outs), 2), outs[::-1], ins)


def _concatenate(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    builder.compute("VINSERTI128", outs, ins[1], ins[0], 1)


def _flag(builder: Builder, operand: Operand) -> Value:
    if isinstance(operand, Value) and operand.home != "stack":
        return operand
    raise builder.error(
        "the misspeculation flag must be in a register",
        "Memory can be read speculatively. To free a register, `#mov_msf` it to a `#[mmx] reg u64`.",
    )


def _init_msf(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    fence = builder.compute("LFENCE", [])
    fence.keep, fence.msf = True, "fence"
    builder.move(_flag(builder, outs[0]), 0, 64).msf = "init"


def _update_msf(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    condition, flag = ins
    if condition == truth.TRUE:
        _mov_msf(builder, op, outs, [flag])
        return
    assert isinstance(condition, Value | Condition)
    wrong, ones = truth.negation(truth.of(condition)), builder.in_register((1 << 64) - 1, 64)
    builder.compute("CMOVcc_64", [_flag(builder, outs[0])], wrong, ones, _flag(builder, flag)).msf = "update"


def _mov_msf(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    builder.move(_flag(builder, outs[0]), _flag(builder, ins[0]), 64).msf = "move"


def _protect(builder: Builder, op: Instruction, outs: Operands, ins: Operands) -> None:
    bits, value, flag = op.inputs[0].bits, ins[0], _flag(builder, ins[1])
    if bits <= 64:
        builder.compute(
            "POR" if kind_of(outs[0]) == "mmx" else f"OR_{bits}", outs, value, flag
        ).msf = "protect"
        return
    low, mask = temporary(128), temporary(bits)
    builder.compute("VMOV_64", [low], flag).msf = "protect"
    builder.compute(f"VPBROADCAST_{bits // 64}u64", [mask], low)
    builder.compute(f"VPOR_{bits}", outs, value, mask)


_EXPANSIONS: dict[str, Callable[[Builder, Instruction, Operands, Operands], None]] = {
    "adc": _with_carry,
    "sbb": _with_carry,
    "mulu": _wide_product,
    "set0": _zero,
    "MULX": _flagless_product,
    "MULX_hi": _flagless_product,
    "concat": _concatenate,
    "init_msf": _init_msf,
    "update_msf": _update_msf,
    "mov_msf": _mov_msf,
    "protect": _protect,
}


# Builtins.


def builtin(builder: Builder, statement: ir.Builtin, targets: Targets, arguments: Arguments) -> None:
    match statement.name:
        case "copy":
            arrays.copy(builder, targets[0], arguments[0], statement.bits or 64)
        case "spill" | "unspill":
            for argument in arguments:
                _spill(builder, argument, statement.name == "spill")
        case "swap" if isinstance(arguments[0].type, WordType):
            outs = [builder.operand(target) for target in targets]
            builder.compute(f"XCHG_{arguments[0].type.bits}", outs, *map(builder.operand, arguments))
        case "clear":
            assert isinstance(targets[0], ir.Ref)
            if in_registers(targets[0]):
                builder.mark("clear", builder.stand_in(targets[0].var))
            else:
                builder.emit("clear", [builder.operand(targets[0])], [])
        case "declassify":
            if not isinstance(arguments[0], ir.Const):
                builder.emit("declassify", [], [builder.operand(arguments[0])]).keep = True
        case _:
            _on_pointers(builder, statement.name, targets, arguments)


def _spill(builder: Builder, node: ir.Expr, out: bool) -> None:
    if not isinstance(node, ir.Ref):
        return  # a constant needs no register
    value = builder.value(node.var)
    if value.home == "flag":
        hint = f"Keep it in a register instead: `byte = #SETcc({value.name});`."
        raise builder.error(f"{value} is a flag, which cannot be stored on the stack", hint)
    if value not in builder.spill_places:
        place = builder.spill_places[value] = value.twin()
        place.home = "mmx" if "spill_to_mmx" in node.var.annotations else "stack"
    target, source = (builder.spill_places[value], value) if out else (value, builder.spill_places[value])
    builder.copy(target, source, node.span)


def _on_pointers(builder: Builder, name: str, targets: Targets, arguments: Arguments) -> None:
    pending: list[tuple[Operand, Address]] = []
    if name == "protect_ptr":
        for node in (arguments[0], targets[0]):
            if not (isinstance(node, ir.Ref) and node.var.storage is Storage.REG_PTR):
                raise builder.error(
                    f"`#protect_ptr` takes and gives a `reg ptr`, and {quote(node)} is not one",
                    "Assign the array to a `reg ptr` variable, and protect that.",
                    node.span,
                )
        ins = [builder.operand(arguments[0]), _flag(builder, builder.operand(arguments[1]))]
        builder.emit("protect", [builder.operand(targets[0])], ins).msf = "protect"
        return
    pointers: Operands = [arrays.pointer_argument(builder, argument) for argument in arguments]
    outs = [arrays.pointer_result(builder, target, pending) for target in targets]
    if name == "swap":
        builder.emit("swap", outs, pointers)
    else:
        builder.emit("randombytes", outs, [*pointers, builder.in_register(outs[0].size, 64)]).keep = True
    for target, source in pending:
        builder.emit("alias", [target], [source])


# Calls.


def call(builder: Builder, statement: ir.Call, targets: Targets, arguments: Arguments) -> None:
    function = statement.function
    ins: Operands = []
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        if parameter.storage.is_pointer:
            ins.append(arrays.pointer_argument(builder, argument))
        elif isinstance(parameter.type, ArrayType):
            ins += arrays.register_cells(builder, argument, parameter.type)
        else:
            ins.append(_in_register(builder, argument, function))
    outs: Operands = []
    pending: list[tuple[Operand, Address]] = []
    for result, target in zip(function.results, targets, strict=True):
        if result.var.storage.is_pointer:
            outs.append(arrays.pointer_result(builder, target, pending))
        elif isinstance(result.type, ArrayType):
            ignored = isinstance(target, ir.Ignore)
            outs += (
                [None] * result.type.length
                if ignored
                else arrays.register_cells(builder, target, result.type)
            )
        else:
            outs.append(None if isinstance(target, ir.Ignore) else _in_register(builder, target, function))
    builder.emit(builder.routines[function], outs, ins).keep = True
    for out, source in pending:
        builder.emit("alias", [out], [source])


def _in_register(builder: Builder, node: ir.Expr | ir.Target, function: ir.Function) -> Value:
    plain = isinstance(node, ir.Ref | ir.Element | ir.Cast)
    operand = builder.operand(node) if plain else None
    if isinstance(operand, Value) and operand.home != "stack":
        return operand
    raise builder.error(
        f"`{function.name}` is really called, so its arguments and results are in registers; "
        f"{quote(node)} is not",
        f"Go through a `reg {node.type}` variable, or make `{function.name}` an `inline fn`.",
        node.span,
    )
