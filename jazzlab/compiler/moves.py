"""Builds move instructions between registers, memory and constants."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from jazzlab.compiler.machine import Address, Instr, Operand, Value
from jazzlab.compiler.scope import Scope
from jazzlab.source import Span
from jazzlab.targets import x86
from jazzlab.targets.descriptor import Instruction


@cache
def descriptor(name: str) -> Instruction:
    found = x86.find(name)
    assert found is not None, name
    return found


@cache
def on_one_register(name: str, outputs: int, inputs: int) -> Instruction:
    """An instruction with only its last results and first arguments. Its other operands repeat the first."""
    op = descriptor(name)
    return replace(op, outputs=op.outputs[-outputs:], inputs=op.inputs[:inputs])


def temporary(bits: int) -> Value:
    return Value("a temporary", "register" if bits <= 64 else "vector", bits // 8)


def kind_of(operand: Operand) -> str:
    """The bank of a register, or else "memory", "address", "immediate" or "condition"."""
    if isinstance(operand, Value):
        home = operand.home
        return "memory" if home == "stack" else "condition" if home == "flag" else home
    if isinstance(operand, Address):
        return "memory" if operand.size else "address"
    return "immediate" if isinstance(operand, int) else "condition"


def too_wide(operand: Operand, bits: int) -> bool:
    """Whether this is a 64-bit constant that does not fit in a sign-extended 32-bit immediate."""
    return isinstance(operand, int) and bits == 64 and 1 << 31 <= operand < (1 << 64) - (1 << 31)


def move(target: Operand, source: Operand, bits: int, span: Span, scope: Scope) -> list[Instr]:
    """The instructions for `target = source`: two if x86 has to go through a register."""
    into, out_of = kind_of(target), kind_of(source)
    if into == "memory" and (out_of == "memory" or too_wide(source, bits)):
        between = temporary(bits)
        return move(between, source, bits, span, scope) + move(target, between, bits, span, scope)
    if bits > 64:
        family = "VMOVDQU" if _may_be_unaligned(target) or _may_be_unaligned(source) else "VMOVDQA"
    elif (into == "mmx" or out_of == "mmx") and bits >= 32:
        family = "MOVX"
    else:
        family = "MOVV" if out_of == "vector" and bits >= 32 else "MOV"
    op = descriptor(f"{family}_{bits}")
    return [Instr(op, [target], [source], span, scope, role="move" if into == out_of else None)]


def _may_be_unaligned(operand: Operand) -> bool:
    return isinstance(operand, Address) and not operand.aligned


def whole(array: Value, span: Span) -> Address:
    return Address(array, (), 0, array.size, span)


def kept_rename(rename: Instr) -> list[Instr]:
    """The copy that replaces a `rename` whose two values could not be coalesced."""
    target, source = rename.writes[0], rename.reads[0]
    if target.home == "flag":
        raise rename.error(
            f"{source} would have to be copied to {target}, and x86 cannot copy a flag",
            "Assign the changed flag to a variable of its own, or compute it again after this call.",
        )
    if rename.role == "whole":
        raise rename.error(
            f"passing the register array {source} as {target} would need a copy: "
            "one of them is written while the other is still needed",
            "Passing a register array never copies it. Assign it to another first, as in "
            f"`tmp = {source.name};`, which does, and pass or return that.",
        )
    if target.array:
        return [rename.derive("alias", [target], [whole(source, rename.span)])]
    return move(target, source, 8 * target.size, rename.span, rename.scope)
