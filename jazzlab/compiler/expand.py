"""Inlining, loop unrolling and constant propagation, in one pass of partial evaluation.

What is known at compile time is evaluated, and each statement that remains becomes a `Step`. Variables are
not renamed: a step refers to the `Scope` that its variables belong to.
"""

from __future__ import annotations

from typing import NamedTuple

from jazzlab.compiler.budget import DEEPEST_NESTING, Budget
from jazzlab.compiler.scope import Scope
from jazzlab.errors import TooLarge
from jazzlab.language import ir
from jazzlab.language.simplify import simplify, simplify_target
from jazzlab.language.types import BOOL, ArrayType, Storage, WordType
from jazzlab.source import Span


class Assignment(NamedTuple):
    """An assignment. The scopes differ when it passes an argument or a result of an inlined call."""

    target: ir.Target
    target_scope: Scope
    value: ir.Expr
    value_scope: Scope
    statement: ir.Statement
    scope: Scope


class Operation(NamedTuple):
    """An instruction, a builtin or a call that is not inlined."""

    targets: list[ir.Target]
    arguments: list[ir.Expr]
    statement: ir.Execute | ir.Builtin | ir.Call
    scope: Scope


class Control(NamedTuple):
    """An `if` with its two branches, or a `while` with its two blocks."""

    condition: ir.Expr
    first: list[Step]
    second: list[Step]
    statement: ir.If | ir.While
    scope: Scope


class Entry(NamedTuple):
    """The start of an inlined call, where its stack arrays become uninitialised."""

    statement: ir.Call
    scope: Scope


Step = Assignment | Operation | Control | Entry

_COMPILE_TIME = (Storage.INLINE, Storage.GLOBAL)


def expand(exported: list[ir.Function], budget: Budget) -> dict[ir.Function, tuple[list[Step], Scope]]:
    """Expands the exported functions, and each function that they still call after inlining."""
    expander = _Expander(budget, exported)
    expansions = {}
    while expander.called:
        function = expander.called.pop()
        if function not in expansions:
            scope = Scope(function)
            budget.start_function()
            expansions[function] = expander.nested(function.body, scope, function.span), scope
    return expansions


class _Expander:
    def __init__(self, budget: Budget, exported: list[ir.Function]) -> None:
        self.budget = budget
        self.called = exported[::-1]
        self.steps: list[Step] = []
        self.depth = 0

    def nested(self, block: ir.Block, scope: Scope, span: Span) -> list[Step]:
        outer, self.steps = self.steps, []
        self.block(block, scope, span)
        inner, self.steps = self.steps, outer
        return inner

    def block(self, block: ir.Block, scope: Scope, span: Span) -> None:
        self.budget.spend(len(block), span, scope)
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            message = f"blocks and inlined calls are nested more than {DEEPEST_NESTING} deep here"
            raise scope.error(message, span, "Make one of the functions a plain `fn`.", kind=TooLarge)
        for statement in block:
            if isinstance(statement, ir.Assign):
                self.assign(statement.target, scope, statement.value, scope, statement, scope)
            elif isinstance(statement, ir.Call) and statement.inlined:
                self.inline(statement, scope)
            elif isinstance(statement, ir.For):
                self.unroll(statement, scope)
            elif isinstance(statement, ir.If):
                self.branch(statement, scope)
            elif isinstance(statement, ir.While):
                self.loop(statement, scope)
            elif not isinstance(statement, ir.Assert):
                self.operation(statement, scope)
        self.depth -= 1

    def assign(
        self,
        target: ir.Target,
        into: Scope,
        value: ir.Expr,
        source: Scope,
        statement: ir.Statement,
        at: Scope,
    ) -> None:
        if isinstance(target, ir.Ref) and target.var.storage in _COMPILE_TIME:
            value = simplify(value, source.known, read_globals=target.var.storage is Storage.INLINE)
            if constant := _constant_for(target.var, value):
                into.known[target.var] = constant
                return
            into.known.pop(target.var, None)
        else:
            target, value = simplify_target(target, into.known), simplify(value, source.known)
            if isinstance(target, ir.Ref) and target.var in into.known:
                del into.known[target.var]  # a `reg int` may have counted a `for` loop
            if isinstance(target.type, ArrayType) and (in_registers(target) or in_registers(value)):
                self.budget.spend(target.type.length, statement.span, at)
        self.steps.append(Assignment(target, into, value, source, statement, at))

    def operation(self, statement: ir.Execute | ir.Builtin | ir.Call, scope: Scope) -> None:
        known = scope.known
        arguments = [simplify(argument, known) for argument in statement.arguments]
        targets = [simplify_target(target, known) for target in statement.targets]
        for target in targets:
            if isinstance(target, ir.Ref) and target.var in known:
                del known[target.var]
        if isinstance(statement, ir.Call):
            self.called.append(statement.function)
        elif isinstance(statement, ir.Builtin) and statement.name == "copy":
            copied = targets[0].type
            assert isinstance(copied, ArrayType)
            self.budget.spend(copied.size * 8 // (statement.bits or 64), statement.span, scope)
        self.steps.append(Operation(targets, arguments, statement, scope))

    def inline(self, call: ir.Call, caller: Scope) -> None:
        function = call.function
        self.budget.expect(self.budget.least(function.body), call.span, caller)
        self.budget.spend(len(call.arguments) + len(call.targets), call.span, caller)
        callee = Scope(function, call.span, caller)
        self.steps.append(Entry(call, callee))
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            self.assign(ir.Ref(parameter, argument.span), callee, argument, caller, call, caller)
        self.block(function.body, callee, function.span)
        for target, result in zip(call.targets, function.results, strict=True):
            if not isinstance(target, ir.Ignore):
                self.assign(target, caller, result, callee, call, caller)

    def unroll(self, loop: ir.For, scope: Scope) -> None:
        first, last = (self.bound(bound, scope) for bound in (loop.first, loop.last))
        turns, budget = max(0, (last - first) * loop.step), self.budget
        budget.expect(turns * (1 + budget.least(loop.body)), loop.span, scope)
        budget.spend(turns, loop.span, scope)
        start = budget.spent
        for done, count in enumerate(range(first, last, loop.step)):
            budget.forecast(budget.spent - start, done, turns - done, loop.span, scope)
            scope.known[loop.counter] = ir.Const(count, loop.counter.type, loop.counter.span)
            self.block(loop.body, scope, loop.span)

    def bound(self, bound: ir.Expr, scope: Scope) -> int:
        value = simplify(bound, scope.known)
        if isinstance(value, ir.Const):
            return value.value
        raise scope.error(
            f"this `for` loop cannot be unrolled: `{bound.span.text}` is not known at compile time",
            bound.span,
            "The bounds of a `for` loop are constants. To count up to a run-time value, "
            "use `while` with a `reg` counter.",
        )

    def branch(self, branch: ir.If, scope: Scope) -> None:
        condition = simplify(branch.condition, scope.known)
        if isinstance(condition, ir.Const):
            self.block(branch.then if condition.value else branch.otherwise, scope, branch.span)
            return
        _refuse_if_inline(branch, scope)
        before = dict(scope.known)
        then = self.nested(branch.then, scope, branch.span)
        after_then, scope.known = scope.known, before
        otherwise = self.nested(branch.otherwise, scope, branch.span)
        scope.known = _common(after_then, scope.known)
        self.steps.append(Control(condition, then, otherwise, branch, scope))

    def loop(self, loop: ir.While, scope: Scope) -> None:
        """Assumes that the known constants last through every turn, and retries without those that do not.

        This is not a `dataflow.Forward`: it generates code, and skips branches that constants rule out.
        """
        counters = {inner.counter for inner in ir.walk(loop.before + loop.body) if isinstance(inner, ir.For)}
        head = {var: value for var, value in scope.known.items() if var not in counters}
        while True:
            scope.known = dict(head)
            before = self.nested(loop.before, scope, loop.span)
            condition, at_exit = simplify(loop.condition, scope.known), dict(scope.known)
            if isinstance(condition, ir.Const) and not condition.value:
                self.steps += before
                return
            _refuse_if_inline(loop, scope)
            body = self.nested(loop.body, scope, loop.span)
            lasting = _common(head, scope.known)
            if len(lasting) == len(head):
                break
            head = lasting
        scope.known = at_exit
        self.steps.append(Control(condition, before, body, loop, scope))


def in_registers(node: ir.Expr | ir.Target) -> bool:
    """Whether this array is a register array, or a slice of one."""
    return isinstance(node, ir.Ref | ir.Slice) and node.var.storage is Storage.REG


def _constant_for(var: ir.Var, value: ir.Expr) -> ir.Expr | None:
    """The constant that replaces a variable after it is assigned this value, or None."""
    if isinstance(value, ir.Const) and isinstance(var.type, WordType):
        value = ir.Const(value.value % (1 << var.type.bits), var.type, value.span)
    if var.storage is not Storage.GLOBAL or var.type == BOOL:
        return value if isinstance(value, ir.Const) else None
    if isinstance(value, ir.Bytes):
        data = value.data
    elif isinstance(value, ir.Const) and isinstance(var.type, WordType):
        data = value.value.to_bytes(var.type.size, "little")
    else:
        return None
    return ir.Ref(ir.Var(var.name, var.type, var.storage, var.span, data=data), value.span)


def _agree(a: ir.Expr, b: ir.Expr | None) -> bool:
    if isinstance(a, ir.Ref) and isinstance(b, ir.Ref):
        return a.var.data == b.var.data
    return isinstance(a, ir.Const) and isinstance(b, ir.Const) and a.value == b.value


def _common(first: dict[ir.Var, ir.Expr], second: dict[ir.Var, ir.Expr]) -> dict[ir.Var, ir.Expr]:
    return {var: value for var, value in first.items() if _agree(value, second.get(var))}


def _refuse_if_inline(statement: ir.If | ir.While, scope: Scope) -> None:
    if "inline" in statement.annotations:
        raise scope.error(
            f"this is marked `#[inline]`, but `{statement.condition.span.text}` is not known at compile time",
            statement.condition.span,
            "Remove `#[inline]` to have a real branch, or test only constants and `inline` variables.",
        )
