"""Bounds every integer by an interval, to find arithmetic that EasyCrypt's `int` does differently.

The model of a word-sized integer is an unbounded `int`, so it does not wrap round. And EasyCrypt's quotient
leaves a remainder that is never negative, while Jasmin's rounds down.
"""

from __future__ import annotations

from math import inf
from typing import Any, NamedTuple

from jazzlab.language import ir
from jazzlab.language.dataflow import Forward
from jazzlab.language.flows import subtree
from jazzlab.language.types import INT, Type, WordType
from jazzlab.toolchain.fidelity.difference import Difference

DIVISION_HINT = "Divide by a positive number, or use `/s` and `%s`, which round towards zero in both."
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_HUGE = 2**400
"""Larger bounds become infinite, which keeps their products within the range of a float."""


class _Interval(NamedTuple):
    low: float
    high: float

    def within(self, other: _Interval) -> bool:
        return other.low <= self.low and self.high <= other.high


_Bounds = dict[ir.Var, _Interval]
"""A variable that is absent may have any value of its type."""


def differences(function: ir.Function) -> list[Difference]:
    analysis = _Intervals()
    analysis.run(function.body, {})
    return list(analysis.found.values())


class _Intervals(Forward[_Bounds]):
    def __init__(self) -> None:
        super().__init__()
        self.found: dict[int, Difference] = {}

    def step(self, node: Any, state: _Bounds) -> None:
        written = ir.destinations(node)
        if isinstance(node, ir.Assign):
            self._inspect(node.value, state)
            self._inspect(node.target, state)
            if isinstance(node.target, ir.Ref):
                state[node.target.var] = _wrapped(_interval(node.value, state), node.target.type)
            return
        parts = ir.parts(node)
        for place, part in enumerate(parts):
            self._inspect(part, state)
            if isinstance(part, ir.Ref) and place >= len(parts) - len(written):
                state.pop(part.var, None)

    def _inspect(self, root: ir.Expr | ir.Target, state: _Bounds) -> None:
        for node in subtree(root):
            match node:
                case ir.Binary(op="/" | "%", signed=False) if node.type == INT:
                    divisor = _interval(node.right, state)
                    if divisor.low < 0:
                        message = (
                            "if this divisor is negative, Jasmin rounds the quotient down, but the model up"
                        )
                        self.found[id(node)] = Difference(message, node.span, DIVISION_HINT, divisor.high < 0)
                case ir.Binary() | ir.Unary() | ir.Cast() if _can_overflow(node):
                    if not _exact(node, state).within(_of_type(node.type)):
                        message = f"if this overflows `{node.type}`, the code wraps round, but not the model"
                        hint = (
                            "Test the operands' bounds before it, or compute with plain words such as `u64`."
                        )
                        self.found[id(node)] = Difference(message, node.span, hint, certain=False)

    def fork(self, state: _Bounds, test: Any, holds: bool) -> _Bounds:
        forked = dict(state)
        if not isinstance(test, ir.For):
            _assume(test.condition, holds, forked)
        elif holds:
            first, last = _interval(test.first, state), _interval(test.last, state)
            low, high = (first.low, last.high - 1) if test.step > 0 else (last.low + 1, first.high)
            forked[test.counter] = _Interval(low, max(low, high))
        else:
            forked.pop(test.counter, None)
        return forked

    def join(self, first: _Bounds, second: _Bounds, at: Any) -> _Bounds:
        joined = {}
        for var in first.keys() & second.keys():
            old, new = first[var], second[var]
            # At a loop, a bound that moves goes straight to its limit, so that the iteration ends.
            limit = new if isinstance(at, ir.If) else _of_type(var.type)
            joined[var] = _Interval(
                limit.low if new.low < old.low else old.low, limit.high if new.high > old.high else old.high
            )
        return joined


def _can_overflow(node: ir.Binary | ir.Unary | ir.Cast) -> bool:
    if not isinstance(node.type, WordType) or node.type.kind == "u":
        return False
    return node.operand.type == INT if isinstance(node, ir.Cast) else node.op in ("+", "-", "*", "<<")


def _of_type(type_: Type) -> _Interval:
    if not isinstance(type_, WordType):
        return _Interval(-inf, inf)
    low = -(1 << type_.bits - 1) if type_.kind == "si" else 0
    return _Interval(low, low + (1 << type_.bits) - 1)


def _wrapped(exact: _Interval, type_: Type) -> _Interval:
    return exact if exact.within(_of_type(type_)) else _of_type(type_)


def _interval(node: ir.Expr, state: _Bounds) -> _Interval:
    low, high = _exact(node, state)
    return _wrapped(
        _Interval(low if abs(low) < _HUGE else -inf, high if abs(high) < _HUGE else inf), node.type
    )


def _exact(node: ir.Expr, state: _Bounds) -> _Interval:
    """Bounds on the value before it is cut to the node's type."""
    match node:
        case ir.Const(value=value):
            wraps = isinstance(node.type, WordType) and value > _of_type(node.type).high
            value -= 1 << node.type.bits if isinstance(node.type, WordType) and wraps else 0
            return _Interval(value, value)
        case ir.Ref():
            return state.get(node.var, _of_type(node.type))
        case ir.Cast(operand=operand):
            inner = _interval(operand, state)
            if isinstance(operand.type, WordType):
                return _wrapped(inner, WordType(operand.type.bits, "si" if node.signed else "u"))
            return inner
        case ir.Unary(op="-"):
            low, high = _interval(node.operand, state)
            return _Interval(-high, -low)
        case ir.Binary(lane=None) if not node.signed or _is_integer(node.type):
            return _combine(node.op, _interval(node.left, state), _interval(node.right, state))
        case ir.Select():
            then, otherwise = _interval(node.then, state), _interval(node.otherwise, state)
            return _Interval(min(then.low, otherwise.low), max(then.high, otherwise.high))
    return _of_type(node.type)


def _is_integer(type_: Type) -> bool:
    return type_ == INT or (isinstance(type_, WordType) and type_.kind != "u")


def _combine(op: str, a: _Interval, b: _Interval) -> _Interval:
    match op:
        case "+":
            return _Interval(a.low + b.low, a.high + b.high)
        case "-":
            return _Interval(a.low - b.high, a.high - b.low)
        case "*":
            products = [x * y if x and y else 0 for x in a for y in b]
            return _Interval(min(products), max(products))
        case "<<" if b.within(_Interval(0, 256)):
            return _combine("*", a, _Interval(2**b.low, 2**b.high))
        case "&":
            return _Interval(0, min(a.high, b.high))
        case "%" if a.low >= 0 and b.low > 0:
            return _Interval(0, b.high - 1)
        case "/" if a.low >= 0 and b.low > 0:
            return _Interval(0, a.high if a.high == inf else a.high // b.low)
        case ">>" if a.low >= 0 and b.low >= 0:
            return _Interval(0, a.high if a.high == inf else a.high // 2 ** min(b.low, 256))
    return _Interval(-inf, inf)


def _assume(condition: ir.Expr, holds: bool, state: _Bounds) -> None:
    """Narrows the variables that a condition compares."""
    match condition:
        case ir.Unary(op="!"):
            _assume(condition.operand, not holds, state)
        case ir.Binary(op="&&" | "||") if holds == (condition.op == "&&"):
            _assume(condition.left, holds, state)
            _assume(condition.right, holds, state)
        case ir.Binary(left=left, right=right) if condition.op in _NEGATED:
            if not condition.signed or _is_integer(left.type):
                op = condition.op if holds else _NEGATED[condition.op]
                _narrow(left, op, _interval(right, state), state)
                _narrow(right, _MIRRORED[op], _interval(left, state), state)


def _narrow(node: ir.Expr, op: str, other: _Interval, state: _Bounds) -> None:
    if not isinstance(node, ir.Ref):
        return
    low, high = _interval(node, state)
    if op in ("<", "<=", "=="):
        high = min(high, other.high - (op == "<"))
    if op in (">", ">=", "=="):
        low = max(low, other.low + (op == ">"))
    if op == "!=" and other.low == other.high:
        low, high = low + (low == other.low), high - (high == other.high)
    if low <= high:  # Otherwise no run comes this way.
        state[node.var] = _Interval(low, high)
