"""Types of expressions, of targets, and of type names."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.errors import JasminError, TooLarge, Unsupported
from jazzlab.language import ir, limits, syntax
from jazzlab.language.checker import flags, operations
from jazzlab.language.checker.conversions import common_type, convert, explicit_cast, mismatch, word_type
from jazzlab.language.checker.scope import NEWER, Scope, check_nesting
from jazzlab.language.constants import fold
from jazzlab.language.lexer import WORD_TYPES
from jazzlab.language.types import BOOL, INT, U8, ArrayType, Type, WordType
from jazzlab.source import Span


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


class Expressions:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.depth = 0

    def typed(self, node: syntax.Expr, wanted: Type) -> ir.Expr:
        return convert(self.scope, self.expression(node), wanted)

    def arguments(self, call: syntax.Apply, wanted: Sequence[Type]) -> tuple[ir.Expr, ...]:
        if len(call.arguments) != len(wanted):
            message = f"`{call.name.text}` takes {count(len(wanted), 'argument')}, not {len(call.arguments)}"
            raise JasminError(message, call.span, hint=f"It takes ({', '.join(map(str, wanted))}).")
        return tuple(self.typed(node, type_) for node, type_ in zip(call.arguments, wanted, strict=True))

    def expression(self, node: syntax.Expr) -> ir.Expr:
        self.depth += 1
        check_nesting(self.depth, "this expression is", node.span)
        typed = self._expression(node)
        self.depth -= 1
        return typed

    def _expression(self, node: syntax.Expr) -> ir.Expr:
        match node:
            case syntax.Name():
                found = self.scope.values.find(node)
                return (
                    ir.Ref(found, node.span)
                    if isinstance(found, ir.Var)
                    else ir.Const(found.value, found.type, node.span)
                )
            case syntax.Index():
                return self._index(node)
            case syntax.Literal(value=bytes(data)):
                return ir.Bytes(data, _array_type(U8, len(data), node.span), node.span)
            case syntax.Literal():
                return ir.Const(int(node.value), BOOL if isinstance(node.value, bool) else INT, node.span)
            case syntax.Infix():
                left, right = self.expression(node.left), self.expression(node.right)
                return operations.binary(self.scope, node.operator, left, right, node.span)
            case syntax.Prefix(operator=syntax.Operator(symbol="cast", suffix=str(spelling))):
                return explicit_cast(self.expression(node.operand), spelling, node.span)
            case syntax.Prefix():
                return operations.unary(self.scope, node.operator, self.expression(node.operand), node.span)
            case syntax.Group():
                return self.expression(node.inner)
            case syntax.Load():
                return self._load(node)
            case syntax.Pack():
                return self._pack(node)
            case syntax.Conditional():
                return self._conditional(node)
            case syntax.Apply() if not node.intrinsic and node.name.text in flags.LABELS:
                tested = list(self.arguments(node, [BOOL] * 4))
                return flags.combine(flags.LABELS[node.name.text], tested, node.span, self.scope.target)
            case syntax.Apply(syntax.Name("min" | "max"), intrinsic=False):
                return self._extreme(node)
            case syntax.Apply(syntax.Name("is_mem_init" | "is_arr_init" | "is_var_init"), intrinsic=False):
                message = f"the embedded engine has no `{node.name.text}`"
                raise Unsupported(message, node.span, hint=f"Only {NEWER} reads it.")
        what = "an instruction" if node.intrinsic else "a call"
        hint = (
            f"Give it a statement of its own: `t = {'#' * node.intrinsic}{node.name.text}(...);`, "
            "then use `t`."
        )
        raise JasminError(f"{what} cannot be part of an expression", node.span, hint=hint)

    def _extreme(self, node: syntax.Apply) -> ir.Expr:
        self.scope.warn(f"only {NEWER} has `{node.name.text}`", node.name.span)
        a, b = self.arguments(node, [INT, INT])
        first_wins = fold(ir.Binary("<" if node.name.text == "min" else ">", a, b, BOOL, node.span))
        return fold(ir.Select(first_wins, a, b, INT, node.span))

    def _variable(self, name: syntax.Name) -> ir.Var:
        found = self.scope.values.find(name)
        if isinstance(found, ir.Const):
            hint = "Declare a `reg` or `stack` variable for a value that changes."
            raise JasminError(f"`{name.text}` is a `param`, not a variable", name.span, hint=hint)
        return found

    def local(self, name: syntax.Name) -> ir.Var:
        """A variable that may be assigned or returned."""
        var = self._variable(name)
        if var.data is not None:
            hint = "Globals are constants. Copy it into a `reg` or `stack` variable, and use that."
            raise JasminError(
                f"the global `{name.text}` cannot be assigned or returned", name.span, hint=hint
            )
        return var

    def target(self, node: syntax.Target, result: Type) -> ir.Target:
        match node:
            case syntax.Name():
                return ir.Ref(self.local(node), node.span)
            case syntax.Blank():
                return ir.Ignore(result, node.span)
            case syntax.Load():
                return self._load(node)
        if not self.local(node.array).writable:
            hint = (
                "A `ptr` parameter can be written only if the function returns it: add `return "
                f"{node.array.text};`."
            )
            raise JasminError(f"`{node.array.text}` is a constant pointer", node.span, hint=hint)
        return self._index(node)

    def _view(self, access: syntax.Access, default: WordType) -> WordType:
        view = word_type(access.view.text) if access.view else default
        if access.view and view.kind != "u":
            hint = f"Access it as `:u{view.bits}`, then cast."
            raise JasminError(f"memory cannot be accessed as {view}", access.view.span, hint=hint)
        return view

    def _load(self, node: syntax.Load) -> ir.Memory:
        address = self.typed(node.address, self.scope.address)
        view = self._view(node.access, self.scope.address)
        return ir.Memory(address, view, node.span, node.access.alignment == "aligned")

    def _index(self, node: syntax.Index) -> ir.Element | ir.Slice:
        var = self._variable(node.array)
        if not isinstance(var.type, ArrayType):
            hint = f"To read the memory that it points to, write `[{node.array.text} + offset]`."
            raise JasminError(
                f"`{node.array.text}` has type {var.type}, and is not an array", node.span, hint=hint
            )
        view = self._view(node.access, var.type.element)
        index = explicit_cast(self.expression(node.index), "uint", node.index.span)
        scale = view.size if node.scaled else 1
        if node.length is None:
            return ir.Element(var, index, scale, view, node.span, node.access.alignment == "aligned")
        return ir.Slice(var, index, scale, _array_type(view, self._length(node.length), node.span), node.span)

    def _pack(self, node: syntax.Pack) -> ir.Expr:
        lanes, signed, bits = operations.lane_shape(node.shape)
        if signed or f"u{lanes * bits}" not in WORD_TYPES:
            hint = "Use unsigned lanes that fill a word of 8 to 256 bits, as in `(4u64)[...]`."
            raise JasminError(f"`({node.shape})` is not the shape of a word", node.span, hint=hint)
        if len(node.parts) != lanes:
            message = f"`({node.shape})` takes {lanes} values, not {len(node.parts)}"
            raise JasminError(message, node.span, hint="Give one for each lane, the most significant first.")
        parts = tuple(explicit_cast(self.expression(part), "uint", part.span) for part in node.parts)
        return fold(ir.Pack(parts, WordType(lanes * bits), node.span))

    def _conditional(self, node: syntax.Conditional) -> ir.Expr:
        condition = self.typed(node.condition, BOOL)
        then, otherwise = self.expression(node.then), self.expression(node.otherwise)
        type_ = common_type(then.type, otherwise.type)
        if type_ is None or (then.type == INT) != (otherwise.type == INT):
            raise mismatch(otherwise.type, then.type, otherwise.span)
        then, otherwise = convert(self.scope, then, type_), convert(self.scope, otherwise, type_)
        return fold(ir.Select(condition, then, otherwise, type_, node.span))

    def constant(self, node: syntax.Expr, wanted: Type, what: str) -> ir.Const:
        value = self.expression(node)
        if not isinstance(value, ir.Const):
            hint = "Use numbers and `param`s only: not variables, not even `inline` ones."
            raise JasminError(f"{what} must be a constant", node.span, hint=hint)
        if value.type != wanted:
            raise mismatch(value.type, wanted, node.span)
        return value

    def _length(self, node: syntax.Expr) -> int:
        length = self.constant(node, INT, "the length of an array").value
        if not self.is_integer_arithmetic(node):
            hint = "Use only + - * / % << >> on integers, here and in each `param` that this names."
            raise JasminError("the length of an array cannot be computed this way", node.span, hint=hint)
        return length

    def is_integer_arithmetic(self, node: syntax.Expr) -> bool:
        match node:
            case syntax.Name():
                return self.scope.values.find(node) not in self.scope.unfit_for_lengths
            case syntax.Group(inner=inner) | syntax.Prefix(syntax.Operator("-", _, None), inner):
                return self.is_integer_arithmetic(inner)
            case syntax.Infix(syntax.Operator("+" | "-" | "*" | "/" | "%" | "<<" | ">>", _, None)):
                return self.is_integer_arithmetic(node.left) and self.is_integer_arithmetic(node.right)
        return isinstance(node, syntax.Literal)

    def type(self, node: syntax.TypeName) -> tuple[Type, ir.Annotations]:
        """A type, and the annotations that its alias gives to variables."""
        name = node.base.text
        base: tuple[Type, ir.Annotations]
        if name in ("bool", "int") or name in WORD_TYPES:
            base = BOOL if name == "bool" else INT if name == "int" else word_type(name), {}
        else:
            base = self.scope.types.find(node.base)
        if node.length is None:
            return base
        if not isinstance(base[0], WordType) or base[0].kind != "u":
            raise JasminError(f"there are no arrays of {base[0]}", node.span, hint="Arrays hold u8 to u256.")
        return _array_type(base[0], self._length(node.length), node.span), {}


def _array_type(element: WordType, length: int, span: Span) -> ArrayType:
    if length < 1:
        raise JasminError(
            f"an array cannot have {length} elements", span, hint="Its length must be 1 or more."
        )
    if length * element.size > limits.ARRAY_BYTES:
        message = f"this array has {length * element.size:,} bytes, and the limit is {limits.ARRAY_BYTES:,}"
        raise TooLarge(message, span, hint="Pass the address of a buffer, and access it as `[p + i]`.")
    return ArrayType(element, length)
