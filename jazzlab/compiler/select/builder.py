"""The state of instruction selection: the block being built, and the operand for each expression."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from jazzlab.compiler.budget import MOST_CELLS
from jazzlab.compiler.machine import Address, Block, Home, Instr, Operand, Pseudo, Routine, Value
from jazzlab.compiler.moves import kind_of, move, on_one_register, temporary, too_wide, whole
from jazzlab.compiler.scope import Scope
from jazzlab.errors import JasminError, TooLarge
from jazzlab.language import ir
from jazzlab.language.types import ArrayType, BoolType, IntType, Storage, Type, WordType
from jazzlab.source import Span
from jazzlab.targets import x86
from jazzlab.targets.descriptor import FLAGS, Instruction

_find = cache(x86.find)


def is_register_array(var: ir.Var) -> bool:
    return var.storage is Storage.REG and isinstance(var.type, ArrayType)


def quote(node: ir.Expr | ir.Target) -> str:
    return f"`{' '.join(node.span.text.split())}`"


def untruncated(node: ir.Expr) -> ir.Expr:
    """Strips narrowing casts, which need no instruction."""
    while isinstance(node, ir.Cast):
        inner, outer = node.operand.type, node.type
        if not (isinstance(inner, WordType) and isinstance(outer, WordType) and outer.bits <= inner.bits):
            break
        node = node.operand
    return node


class Builder:
    def __init__(self, scope: Scope, routines: dict[ir.Function, Routine]) -> None:
        self.routines = routines
        self.block: Block = []
        self.span = scope.function.span
        self.scope = scope
        """With `span`, the statement being compiled."""
        self.names = scope
        """The scope in which variables are looked up. It differs from `scope` for a parameter or result."""
        self.values: dict[Scope, dict[ir.Var | tuple[ir.Var, int | None], Value]] = {scope: {}}
        self.spill_places: dict[Value, Value] = {}
        self.comparison = {flag: Value("the comparison", "flag", 0) for flag in FLAGS}
        """All comparisons set the same values, so `b = x < y` means the same on every path."""

    # Emitting.

    def error(self, message: str, hint: str, span: Span | None = None) -> JasminError:
        return self.scope.error(message, span or self.span, hint)

    def emit(
        self, op: Instruction | Routine | Pseudo, outs: Sequence[Operand], ins: Sequence[Operand]
    ) -> Instr:
        instr = Instr(op, outs, ins, self.span, self.scope)
        self.block.append(instr)
        return instr

    def instruction(self, name: str) -> Instruction:
        found = _find(name)
        if found is None:
            family, _, size = name.rpartition("_")
            raise self.error(
                f"x86 has no instruction for this statement: there is no {family} on {_described(size)}",
                "Widen the operands first, as in `wide = (32u) x;`, and work at that size."
                if size in ("8", "16")
                else "Use another size or operation; Tab after `#` lists the instructions that exist.",
            )
        return found

    def compute(self, name: str, results: Sequence[Operand], *arguments: Operand) -> Instr:
        """Emits an instruction and discards the flags that it sets."""
        op = self.instruction(name)
        return self.emit(op, [None] * (len(op.outputs) - len(results)) + list(results), arguments)

    def move(self, target: Operand, source: Operand, bits: int) -> Instr:
        code = move(target, source, bits, self.span, self.scope)
        self.block += code
        return code[-1]

    def copy(self, target: Value, source: Value, span: Span) -> None:
        """Copies a word, or makes one pointer an alias of another."""
        if target.array:
            self.emit("alias", [target], [whole(source, span)])
        else:
            self.move(target, source, 8 * target.size)

    def zero(self, outs: Sequence[Operand], bits: int) -> None:
        self.emit(on_one_register("XOR_32" if bits <= 64 else f"VPXOR_{bits}", len(outs), 0), outs, [])

    def in_register(self, constant: int, bits: int) -> Value:
        value = Value(f"the constant {constant:#x}", "register", bits // 8)
        self.move(value, constant, bits)
        return value

    def encodable(self, operand: Operand, bits: int) -> Operand:
        return (
            self.in_register(operand, bits)
            if isinstance(operand, int) and too_wide(operand, bits)
            else operand
        )

    # Variables.

    def value(self, var: ir.Var) -> Value:
        values = self.values[self.names]
        if var not in values:
            values[var] = self._declare(var)
            values[var].depth = self.names.depth
        return values[var]

    def _declare(self, var: ir.Var) -> Value:
        type_, storage = var.type, var.storage
        if isinstance(type_, BoolType) and storage in (Storage.REG, Storage.INLINE):
            return Value(var.name, "flag", 0, var)
        if isinstance(type_, IntType) and storage is Storage.INLINE:
            return Value(var.name, "inline", 8, var)
        if isinstance(type_, BoolType | IntType):
            raise self.error(
                f"`{var.name}` is a `{storage.value} {type_}`, and the machine has no place for such a value",
                f"Declare it as `inline {type_}` if it is known at compile time, "
                "or as a word such as `reg u64`.",
            )
        if storage is Storage.INLINE or (storage is Storage.GLOBAL and var.data is None):
            raise self.unknown(var)
        if is_register_array(var):
            raise self.whole_register_array(var)
        array = isinstance(type_, ArrayType)
        if storage is Storage.GLOBAL:
            return Value(var.name, "global", type_.size, var, array=True)
        on_stack = storage in (Storage.STACK, Storage.STACK_PTR)
        home: Home = "stack" if on_stack else _bank(var, 8 if array else type_.size)
        return Value(var.name, home, type_.size, var, array, storage.is_pointer)

    def unknown(self, var: ir.Var) -> JasminError:
        return self.error(
            f"`{var.name}` is `{var.storage.value}`, but its value here is not known at compile time",
            f"A value that changes at run time, such as the counter of a `while` loop, needs a register: "
            f"declare `reg {'u64' if isinstance(var.type, IntType) else var.type} {var.name};`.",
        )

    def whole_register_array(self, var: ir.Var) -> JasminError:
        return self.error(
            f"`{var.name}` is a register array, so it has no address and cannot be used whole here",
            f"Use its cells one by one, copy it with `#copy({var.name})`, or declare it as `stack`.",
        )

    def cell(self, var: ir.Var, index: int) -> Value:
        values = self.values[self.names]
        if (var, index) not in values:
            assert isinstance(var.type, ArrayType)
            size = var.type.element.size
            cell = values[var, index] = Value(f"{var.name}[{index}]", _bank(var, size), size, var)
            cell.cell_of, cell.depth = self.stand_in(var), self.names.depth
        return values[var, index]

    def stand_in(self, var: ir.Var) -> Value:
        """One value that represents a whole register array, for the checks in register_arrays.py."""
        values = self.values[self.names]
        if (var, None) not in values:
            assert isinstance(var.type, ArrayType)
            values[var, None] = Value(var.name, "stack", 8 * var.type.length, var, array=True)
            values[var, None].depth = self.names.depth
        return values[var, None]

    def mark(self, op: Pseudo, array: Value, *sources: Value) -> None:
        """Emits a pseudo-instruction on a whole register array, for the same checks."""
        self.block.append(Instr(op, [array], sources, self.span, self.scope, keep=True, role="whole"))

    def cells(self, node: ir.Ref | ir.Slice) -> list[Value]:
        """The registers of a register array, or of a slice of one."""
        assert isinstance(node.type, ArrayType)
        if node.type.length > MOST_CELLS:
            message = f"`{node.var.name}` has {node.type.length:,} cells, and each would need a register"
            raise TooLarge(message, node.span, hint="Declare it as `stack`.")
        first = (
            self._first_cell(node, node.type.element, node.type.length) if isinstance(node, ir.Slice) else 0
        )
        return [self.cell(node.var, first + index) for index in range(node.type.length)]

    def _first_cell(self, node: ir.Element | ir.Slice, element: WordType, count: int) -> int:
        var, array = node.var, node.var.type
        assert isinstance(array, ArrayType)
        if element.bits != array.element.bits or node.scale != element.size:
            problem = (
                f"its cells can be used only as the `{array.element}` words that they were declared to be"
            )
            hint = f"Write `{var.name}[i]`, or declare it as `stack` to view its bytes in another way."
        elif not isinstance(node.index, ir.Const):
            problem = f"its index must be known at compile time, and {quote(node.index)} is not"
            hint = "Index it with the counter of a `for` loop, or declare it as `stack`."
        elif not 0 <= node.index.value <= array.length - count:
            problem = f"has only the cells 0 to {array.length - 1}: index {node.index.value} is out of bounds"
            raise self.error(
                f"`{var.name}` {problem}", "Check the bounds of the loop, or enlarge the array.", node.span
            )
        else:
            return node.index.value
        raise self.error(f"`{var.name}` is a register array, so {problem}", hint, node.span)

    # Operands.

    def operand(self, node: ir.Expr | ir.Target) -> Operand:
        """A register, a constant or a place in memory."""
        if isinstance(node, ir.Ref):
            value = self.value(node.var)
            if value.home == "global":
                return Address(value, (), 0, value.size, node.span, aligned=True)
            return value
        if isinstance(node, ir.Const):
            return node.value
        if isinstance(node, ir.Element):
            if node.var.storage is Storage.REG:
                return self.cell(node.var, self._first_cell(node, node.type, 1))
            return self.address(node.index, node.scale, node.var, node.type.size, node.span, node.aligned)
        if isinstance(node, ir.Memory):
            return self.address(node.address, 1, None, node.type.size, node.span, node.aligned)
        if isinstance(node, ir.Ignore):
            return temporary(node.type.bits) if isinstance(node.type, WordType) else None
        inner = untruncated(node)
        if inner is not node:
            return self.low_part(inner, node.type)
        self._require_known(node)
        if isinstance(node.type, IntType) or (
            isinstance(node, ir.Cast) and isinstance(node.operand.type, IntType)
        ):
            raise self.error(
                f"{quote(node)} is worked out as an `int`, and those exist only at compile time",
                "Compute on words, without the cast to `int`. To widen a word, write `(64u) x`.",
                node.span,
            )
        raise self.error(
            f"one statement is one instruction, and {quote(node)} would need an instruction of its own",
            f"Compute {quote(node)} into a register on an earlier line, and use that register here.",
            node.span,
        )

    def low_part(self, node: ir.Expr, wanted: Type) -> Operand:
        """The operand for a word that is narrowed to `wanted`. A load cannot be narrowed."""
        operand = self.operand(node)
        assert isinstance(node.type, WordType) and isinstance(wanted, WordType)
        loaded = isinstance(operand, Address) and not isinstance(node, ir.Ref)
        crosses_banks = kind_of(operand) == "memory" and wanted.bits <= 64 < node.type.bits
        if wanted.bits < node.type.bits and (loaded or crosses_banks):
            raise self.error(
                f"{quote(node)} loads a `{node.type}`, and this instruction would read only a `{wanted}`",
                f"Load the size that is wanted, as in `[:u{wanted.bits} p]` or `a[:u{wanted.bits} i]`, "
                f"or go through a `reg {node.type}`.",
                node.span,
            )
        return operand

    def _require_known(self, node: ir.Expr) -> None:
        if isinstance(node, ir.Ref) and node.var.storage is Storage.INLINE:
            raise self.unknown(node.var)
        if isinstance(node, ir.Ref) and isinstance(node.type, IntType):
            self.value(node.var)
        for part in ir.operands(node):
            self._require_known(part)

    def array(self, node: ir.Expr | ir.Target) -> Address:
        """An array in memory, or a slice of one."""
        if isinstance(node, ir.Slice):
            return self.address(node.index, node.scale, node.var, node.type.size, node.span)
        if isinstance(node, ir.Bytes):
            raise self.error(
                "a string has no place in memory unless it is the value of a global",
                f"Declare `global {node.type} text = {node.span.text};` and use `text`.",
                node.span,
            )
        if isinstance(node, ir.Ref):
            value = self.value(node.var)
            return Address(value, (), 0, value.size, node.span)
        raise self.error(
            "x86 has no conditional move of arrays, and Jasmin has none of pointers",
            "Choose with `if` and use each array in its own branch, or move the cells one by one.",
            node.span,
        )

    def address(
        self, index: ir.Expr, scale: int, var: ir.Var | None, size: int, span: Span, aligned: bool = False
    ) -> Address:
        array = self.value(var) if var else None
        if isinstance(index, ir.Const) and array:
            return Address(array, (), index.value * scale, size, span, aligned)
        found = self.linear(index, 64)
        if found is None:
            raise self.error(
                f"x86 cannot compute {quote(index)} as part of an address, "
                "which is a sum of `reg u64` variables and constants, times constants",
                f"Compute {quote(index)} into a `reg u64` on an earlier line.",
                span,
            )
        terms = tuple([(value, factor * scale) for value, factor in found.terms])
        return Address(array, terms, found.offset * scale, size, span, aligned)

    def linear(self, node: ir.Expr, bits: int) -> Address | None:
        """The expression as a sum of registers times constants, modulo 2^bits, if it is one."""
        parts: list[tuple[Value | None, int]] = []
        if not self._add_terms(node, 1, bits, parts):
            return None
        half = 1 << bits - 1
        terms = tuple([(value, (factor + half) % (2 * half) - half) for value, factor in parts if value])
        offset = sum([factor for value, factor in parts if value is None])
        return Address(None, terms, (offset + half) % (2 * half) - half, 0, node.span)

    def _add_terms(
        self, node: ir.Expr, factor: int, bits: int, parts: list[tuple[Value | None, int]]
    ) -> bool:
        if isinstance(node.type, WordType) and node.type.bits < bits:
            return False
        if isinstance(node, ir.Const):
            parts.append((None, factor * node.value))
            return True
        if isinstance(node, ir.Ref | ir.Element):
            value = self.operand(node)
            if not isinstance(value, Value) or value.home not in ("register", "inline"):
                return False
            parts.append((value, factor))
            return True
        if isinstance(node, ir.Cast):
            return self._add_terms(node.operand, factor, bits, parts)
        if not isinstance(node, ir.Binary) or node.lane:
            return False
        left, right = node.left, node.right
        if node.op in ("+", "-"):
            second = factor if node.op == "+" else -factor
            return self._add_terms(left, factor, bits, parts) and self._add_terms(right, second, bits, parts)
        if node.op == "*" and isinstance(left, ir.Const):
            return self._add_terms(right, factor * left.value, bits, parts)
        if node.op == "*" and isinstance(right, ir.Const):
            return self._add_terms(left, factor * right.value, bits, parts)
        return False


def _bank(var: ir.Var, size: int) -> Home:
    return "vector" if size > 8 else "mmx" if "mmx" in var.annotations else "register"


def _described(size: str) -> str:
    return f"`u{size}` words" if size.isdigit() else f"`{size}` lanes"
