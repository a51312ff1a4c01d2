"""The instruction that computes `target = expression`, for words."""

from __future__ import annotations

from jazzlab.compiler.machine import Operand, Value
from jazzlab.compiler.moves import kind_of, too_wide
from jazzlab.compiler.select.builder import Builder, quote, untruncated
from jazzlab.compiler.select.conditions import condition
from jazzlab.language import ir
from jazzlab.language.types import WordType

_LOGIC = {"&": "AND", "|": "OR", "^": "XOR"}
_SHIFTS = {"<<": "SHL", ">>": "SHR", "<<r": "ROL", ">>r": "ROR"}
_LANEWISE = {"+": "VPADD", "-": "VPSUB", "*": "VPMULL", "<<": "VPSLL", ">>": "VPSRL"}


def assign_word(builder: Builder, target: Operand, node: ir.Expr, type_: WordType) -> None:
    node, bits = untruncated(node), type_.bits
    assert isinstance(node.type, WordType)
    if isinstance(node, ir.Binary | ir.Unary) and node.type.bits != bits:
        raise builder.error(
            f"x86 cannot compute the `{node.type}` {quote(node)} and cut it to `{type_}` in one instruction",
            f"Compute it into a `reg {node.type}`, then assign that.",
        )
    if isinstance(node, ir.Binary):
        (_vector if node.lane or bits > 64 else _scalar)(builder, target, node, bits)
    elif isinstance(node, ir.Const):
        _constant(builder, target, node.value % (1 << bits), bits)
    elif isinstance(node, ir.Cast) and isinstance(node.operand.type, WordType):
        _widen(builder, target, node, node.operand.type.bits, bits)
    elif isinstance(node, ir.Unary):
        family = "NOT" if node.op == "!" else "NEG"
        builder.compute(f"{family}_{bits}", [target], builder.operand(node.operand))
    elif isinstance(node, ir.Select):
        choices = builder.operand(node.then), builder.operand(node.otherwise)
        builder.compute(f"CMOVcc_{bits}", [target], condition(builder, node.condition), *choices)
    elif isinstance(node, ir.Pack):
        _pack(builder, target, node)
    else:
        builder.move(target, builder.low_part(node, type_), bits)


def _pack(builder: Builder, target: Operand, node: ir.Pack) -> None:
    halves = [part.operand for part in node.parts if isinstance(part, ir.Cast)]
    if node.type.bits != 256 or len(node.parts) != 2 or [type(half) for half in halves] != [ir.Ref] * 2:
        raise builder.error(
            f"x86 has no instruction that builds {quote(node)} from run-time values",
            "Only `(2u128)[high, low]` on two registers is one. Insert other lanes with `#VPINSR`.",
        )
    high, low = map(builder.operand, halves)
    builder.compute("VINSERTI128", [target], low, high, 1)


def _constant(builder: Builder, target: Operand, value: int, bits: int) -> None:
    if bits > 64:
        raise builder.error(
            f"x86 has no instruction that puts a constant in a `u{bits}`",
            f"For zero, use `#set0_{bits}()`. Declare any other as a global, `u{bits} NAME = ...;`, "
            "and load that.",
        )
    builder.move(target, value, bits)


def _widen(builder: Builder, target: Operand, node: ir.Cast, narrow: int, bits: int) -> None:
    source = builder.operand(node.operand)
    if bits <= narrow:
        builder.move(target, source, bits)
    elif bits <= 64 and node.signed:
        builder.compute(f"MOVSX_u{bits}s{narrow}", [target], source)
    elif bits <= 64 and narrow < 32:
        builder.compute(f"MOVZX_u{bits}u{narrow}", [target], source)
    elif node.signed or narrow < 32:
        raise builder.error(
            f"x86 has no instruction that {'sign-' * node.signed}extends a `u{narrow}` to a `u{bits}`",
            "Only `u32`, `u64` and `u128` words can be widened to a vector, and only with zeros.",
        )
    else:
        require_register(builder, target)
        name = "MOV_32" if bits == 64 else "VMOVDQU_128" if narrow == 128 else f"VMOV_{narrow}"
        builder.compute(name, [target], source)


def require_register(builder: Builder, target: Operand) -> None:
    """Refuses a zero-extension into memory: only a write to a register clears the upper bits."""
    if kind_of(target) == "memory":
        raise builder.error(
            "x86 has no instruction that widens a word and stores it in memory",
            "Widen it into a register first, then store that register.",
        )


def _scalar(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> None:
    op = node.op
    if op in ("+", "-", "*"):
        if not (bits >= 16 and kind_of(target) != "memory" and _as_sum(builder, target, node, bits)):
            _arithmetic(builder, target, node, bits)
    elif op in _LOGIC:
        _logic(builder, target, node, bits)
    elif op in _SHIFTS:
        family = "SAR" if op == ">>" and node.signed else _SHIFTS[op]
        value, count = builder.operand(node.left), _count(builder, node, max(bits, 32), bits)
        builder.compute(f"{family}_{bits}", [target], value, count)
    else:
        _divide(builder, target, node, bits)


def _as_sum(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> bool:
    """Compiles base + scale * index + offset, by LEA unless a plain addition or product will do."""
    if node.op == "-" and not isinstance(node.right, ir.Const):
        return False
    sum_ = builder.linear(node, bits)
    if sum_ is None or not sum_.terms or too_wide(sum_.offset % (1 << bits), bits):
        return False
    terms, offset = sum_.terms, sum_.offset
    factors = sorted(factor for _, factor in terms)
    if any(value.home != "register" for value, _ in terms):
        return False
    if factors == [1] or (len(factors) == 1 and offset == 0 and node.op != "+"):
        if isinstance(untruncated(node.left), ir.Binary) or isinstance(untruncated(node.right), ir.Binary):
            op, constant = ("+", offset) if factors == [1] else ("*", factors[0])
            _with_operands(builder, target, op, terms[0][0], constant % (1 << bits), bits)
            return True
        return False
    if offset == 0 and factors == [1, 1]:
        _with_operands(builder, target, "+", terms[0][0], terms[-1][0], bits)
        return True
    if len(factors) > 2 or factors[-1] not in (1, 2, 4, 8) or factors[:-1] not in ([], [1]):
        return False
    builder.compute(f"LEA_{bits}", [target], sum_)
    return True


def _arithmetic(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> None:
    left, right = builder.operand(node.left), builder.operand(node.right)
    if isinstance(left, int) and node.op != "-":
        left, right = right, left
    if isinstance(right, int) and node.op != "*" and bits in (16, 32) and kind_of(target) != "memory":
        _check_addend(builder, node.op, right, bits)
    _with_operands(builder, target, node.op, left, right, bits)


def _check_addend(builder: Builder, op: str, constant: int, bits: int) -> None:
    """Refuses a constant that x86 could encode and jasminc does not."""
    if constant > (1 << bits - 1) - (op == "+"):
        family, opposite = ("ADD", "-") if op == "+" else ("SUB", "+")
        same = f"?{{}}, x = #{family}_{bits}(x, {constant:#x});"
        if constant != 1 << bits - 1:
            same = f"x {opposite}= {(1 << bits) - constant:#x};"
        raise builder.error(
            f"the constant {constant:#x} is too large: "
            f"jasminc takes only a signed {bits}-bit one in this sum",
            f"Write `{same}`, which gives the same result.",
        )


def _with_operands(
    builder: Builder, target: Operand, op: str, left: Operand, right: Operand, bits: int
) -> None:
    if op == "*":
        right = builder.encodable(right, bits)
        builder.compute(f"IMULr{'i' * isinstance(right, int)}_{bits}", [target], left, right)
    elif right == 1:
        builder.compute(f"{'INC' if op == '+' else 'DEC'}_{bits}", [target], left)
    else:
        if right == 1 << 31 and bits == 64:  # too wide for an immediate, but its opposite is not
            op, right = "-" if op == "+" else "+", (1 << 64) - (1 << 31)
        builder.compute(
            f"{'ADD' if op == '+' else 'SUB'}_{bits}", [target], left, builder.encodable(right, bits)
        )


def _and_not(builder: Builder, node: ir.Binary) -> tuple[Operand, Operand] | None:
    """The `x` and `y` of `!x & y`, or of `y & !x`."""
    if node.op == "&":
        for one, other in ((untruncated(node.left), node.right), (untruncated(node.right), node.left)):
            if isinstance(one, ir.Unary) and one.op == "!":
                return builder.operand(one.operand), builder.operand(other)
    return None


def _logic(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> None:
    if pair := _and_not(builder, node):
        other = builder.in_register(pair[1], bits) if isinstance(pair[1], int) else pair[1]
        builder.compute(f"ANDN_{bits}", [target], pair[0], other)
        return
    left, right = builder.operand(node.left), builder.operand(node.right)
    name = (
        "POR" if node.op == "|" and bits == 64 and kind_of(target) == "mmx" else f"{_LOGIC[node.op]}_{bits}"
    )
    builder.compute(name, [target], left, builder.encodable(right, bits))


def _count(builder: Builder, node: ir.Binary, modulus: int, bits: int) -> Operand:
    """The operand for a shift count. A variable one must be masked in the source, as x86 masks it."""
    count = untruncated(node.right)
    if isinstance(count, ir.Const):
        if count.value < modulus:
            return count.value
        raise builder.error(
            f"x86 cannot shift or rotate a `u{bits}` by {count.value}: it reads the count modulo {modulus}",
            f"Use a count below {modulus}.",
        )
    if isinstance(count, ir.Binary) and count.op == "&":
        mask = count.right
        if isinstance(mask, ir.Const) and mask.value == modulus - 1:
            return builder.operand(count.left)
    raise builder.error(
        f"x86 has no instruction that shifts by the whole of {quote(count)}: "
        f"it reads the count modulo {modulus}",
        f"Mask the count in the same statement, as in `x {node.op}= (n & {modulus - 1});`. The mask is free.",
    )


def _divide(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> None:
    family = "IDIV" if node.signed else "DIV"
    builder.instruction(f"{family}_{bits}")
    dividend, divisor = builder.operand(node.left), builder.operand(node.right)
    high = Value("the upper half of the dividend", "register", bits // 8)
    if node.signed:
        builder.compute(f"CQO_{bits}", [high], dividend)
    else:
        builder.zero([None] * 5 + [high], bits)
    other = Value("the remainder" if node.op == "/" else "the quotient", "register", bits // 8)
    results = [target, other] if node.op == "/" else [other, target]
    builder.compute(f"{family}_{bits}", results, high, dividend, divisor)


def _vector(builder: Builder, target: Operand, node: ir.Binary, bits: int) -> None:
    if pair := _and_not(builder, node):
        builder.compute(f"VPANDN_{bits}", [target], *pair)
        return
    if node.op in _LOGIC:
        name = f"VP{_LOGIC[node.op]}_{bits}"
    elif node.lane:
        family = "VPSRA" if node.op == ">>" and node.signed else _LANEWISE[node.op]
        name = f"{family}_{bits // node.lane}u{node.lane}"
    else:
        raise builder.error(
            f"x86 has no instruction for `{node.op}` on a whole `u{bits}`",
            f"Say how it is divided into lanes, as in `x +{bits // 64}u64= y;`, or work on `u64` words.",
        )
    shifts = node.op in ("<<", ">>")
    right = _lane_count(builder, node.right, node.lane or bits) if shifts else builder.operand(node.right)
    builder.compute(name, [target], builder.operand(node.left), right)


def _lane_count(builder: Builder, count: ir.Expr, lane: int) -> Operand:
    if isinstance(count, ir.Const):
        if count.value <= lane:
            return count.value
        raise builder.error(
            f"a {lane}-bit lane cannot be shifted by {count.value}", f"Use a count of at most {lane}."
        )
    match count:
        case ir.Binary(op="&", right=ir.Const(value=0xFFFFFFFFFFFFFFFF)):
            return builder.operand(count.left)
    raise builder.error(
        f"x86 reads only the low 64 bits of {quote(count)} as a count, and this operator reads all 128",
        "Mask the count with `&128u ((1 << 64) - 1)`, which is free, "
        "or use `#VPSLL_4u64(x, count)` and its kin.",
    )
