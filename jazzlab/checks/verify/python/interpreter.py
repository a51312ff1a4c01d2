"""Evaluates the clauses of contracts, and runs the statements of the functions that they call."""

from __future__ import annotations

import ast
import inspect
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.clauses import Clause, ClauseError, ClauseRaised
from jazzlab.checks.verify.python.expressions import UNAVAILABLE, Expressions, Names
from jazzlab.checks.verify.python.logic import NOTHING, length
from jazzlab.checks.verify.python.recurrences import MOST_UNROLLED
from jazzlab.checks.verify.python.recursion import Recursion
from jazzlab.checks.verify.python.specification import Source, Specification, assigned, outer_names, source_of
from jazzlab.checks.verify.python.summaries import MOST_OPERATIONS_IN_VIEW, Summaries
from jazzlab.checks.verify.python.values import (
    Lazy,
    Undefined,
    described,
    from_python,
    is_plain,
    kind_of,
    snapshot,
    to_python,
)
from jazzlab.checks.verify.theory import Theory
from jazzlab.errors import JazzLabError


class _Returned(NamedTuple):
    value: Any


class _Function(NamedTuple):
    source: Source
    outside: Mapping[str, Any]
    signature: inspect.Signature
    local: Mapping[str, Any]
    """Its variables, which hide those outside even before they are assigned."""


class Interpreter(Expressions):
    def __init__(self, theory: Theory, specification: Specification, natively: bool = False) -> None:
        """With `natively`, all values are known, and Python itself runs the specification's functions."""
        super().__init__(theory)
        self.specification, self.natively = specification, natively
        self._recursion = Recursion(self, self.recurrences, self._run)
        self._summaries = Summaries(self)
        self._sources: dict[FunctionType, _Function] = {}

    def evaluate(self, clause: Clause, names: Mapping[str, Any]) -> tuple[Any, Integer]:
        """Its value, and the condition under which Python would raise no error."""
        scope = ChainMap(dict(names), self.specification.names)  # type: ignore[arg-type]
        self.guard, self.needs, self.in_contract = self.theory.true, [], True
        try:
            return self.value(clause.node, scope), self.theory.all(self.needs)
        except GaveUp as stop:
            raise GaveUp(stop.reason, stop.span or clause.span, stop.hint) from None
        except (JazzLabError, RecursionError, MemoryError):
            raise
        except Exception as error:
            if isinstance(error, Undefined) and not self.natively and clause.role != "given":
                return 0, self.theory.number(0)
            problem = f"there is no `{error.args[0]}` here" if isinstance(error, KeyError) else str(error)
            problem = re.sub(r"Library\.(\w+)_", r"\1", problem) or type(error).__name__
            is_about_values = isinstance(error, Undefined | IndexError | AssertionError | ArithmeticError)
            kind = ClauseRaised if is_about_values and clause.role != "given" else ClauseError
            raise kind(f"`{clause.text}` cannot be evaluated: {problem}", clause.span) from None

    def integer(self, clause: Clause, names: Mapping[str, Any]) -> Number:
        value, _ = self.evaluate(clause, names)
        if not isinstance(value, int | Integer):
            raise ClauseError(f"`{clause.text}` must be a number, not {described(value)}", clause.span)
        return value

    def condition(self, clause: Clause, names: Mapping[str, Any]) -> tuple[Integer, Integer]:
        value, defined = self.evaluate(clause, names)
        if not isinstance(value, int | Integer):
            message = f"`{clause.text}` must be true or false, not {described(value)}"
            raise ClauseError(message, clause.span, hint="Join conditions with `and`, or with all(...).")
        # Where it has no value it is not assumed false, which would rule that state out.
        return self.theory.number(defined.known == 0 or value).truth(), defined

    # Calls.

    def call_function(self, function: FunctionType, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        self.specification.describe_value(function)  # Raises unless the function is admitted.
        if self.natively:
            named = {name: to_python(value) for name, value in named.items()}
            return from_python(function(*map(to_python, arguments), **named))
        if function not in self._sources:
            source, signature = source_of(function), inspect.signature(function, follow_wrapped=False)
            local = dict.fromkeys(assigned([source]), UNAVAILABLE)
            self._sources[function] = _Function(source, outer_names(function), signature, local)
        bound = self._sources[function].signature.bind(*arguments, **named)
        given = dict(bound.arguments)
        bound.apply_defaults()
        given = {name: given.get(name, from_python(value)) for name, value in bound.arguments.items()}
        if self._recursion.applies(function, self._sources[function].source):
            return self._recursion.call(function, given)
        values = tuple(given.values())
        recalled = self._summaries.recall(
            function, values, lambda others: self._uncounted(function, dict(zip(given, others, strict=True)))
        )
        if recalled is not None:
            return recalled
        operations, value = self.operations, self._run(function, given)
        if self.operations - operations <= MOST_OPERATIONS_IN_VIEW or not is_plain(value):
            return value
        self.operations = operations
        return self._summaries.record(function, values, value)

    def _uncounted(self, function: FunctionType, arguments: Mapping[str, Any]) -> Any:
        operations, value = self.operations, self._run(function, arguments)
        self.operations = operations
        return value

    def _run(self, function: FunctionType, arguments: Mapping[str, Any]) -> Any:
        source, outside, _, local = self._sources[function]
        self.theory.graph.budget.check()
        names = ChainMap({**local, **arguments}, outside)  # type: ignore[arg-type]
        body = source.body if isinstance(source, ast.FunctionDef) else [ast.Return(source.body)]
        outer = self.in_contract, self.owned
        self.in_contract, self.owned = False, {}
        try:
            returned = self._block(body, names)
            outer[1].update(self.owned)
        finally:
            self.in_contract, self.owned = outer
        return returned.value if returned else None

    # Statements.

    def _block(self, statements: Sequence[ast.stmt], names: Names) -> _Returned | None:
        for position, node in enumerate(statements):
            if isinstance(node, ast.If):
                test = self.truth(self.value(node.test, names))
                if isinstance(test, Integer) and _returns([node]):
                    rest = statements[position + 1 :]
                    sides = (
                        partial(self._result, [*side, *rest], names) for side in (node.body, node.orelse)
                    )
                    return _Returned(self.branch(test, *sides))
                returned = self._if(node, test, names)
            else:
                returned = self._statement(node, names)
            if returned:
                return returned
        return None

    def _result(self, statements: Sequence[ast.stmt], names: Names) -> Any:
        returned = self._block(statements, names.copy())
        return returned.value if returned else None

    def _if(self, node: ast.If, test: bool | Integer, names: Names) -> _Returned | None:
        if not isinstance(test, Integer):
            return self._block(node.body if test else node.orelse, names)
        then, otherwise = names.copy(), names.copy()
        first = self.under(test, partial(self._block, node.body, then))
        second = self.under(test.negation(), partial(self._block, node.orelse, otherwise))
        if first is second is NOTHING:
            raise Undefined("both branches raise an error")
        for name in assigned([node]):
            a = NOTHING if first is NOTHING else then.maps[0].get(name, UNAVAILABLE)
            b = NOTHING if second is NOTHING else otherwise.maps[0].get(name, UNAVAILABLE)
            names[name] = UNAVAILABLE if a is UNAVAILABLE or b is UNAVAILABLE else self.merge(test, a, b)
        return None

    def _statement(self, node: ast.stmt, names: Names) -> _Returned | None:
        match node:
            case ast.Assign(targets=targets, value=source):
                unpacks = len(targets) == 1 and isinstance(targets[0], ast.Tuple)
                value = self.iterable(source, names, streams=unpacks)
                for target in targets:
                    self.bind(target, value, names)
            case ast.AnnAssign(value=ast.expr() as source):
                self.bind(node.target, self.value(source, names), names)
            case ast.AugAssign():
                old, change = self.value(node.target, names), self.value(node.value, names)
                if isinstance(old, int | Integer | tuple):
                    self.bind(node.target, self.binary(type(node.op), old, change), names)
                elif isinstance(node.op, ast.Add):
                    self.library.extend_(old, change)
                else:
                    raise GaveUp("a specification cannot repeat a list in place")
            case ast.Return():
                return _Returned(node.value and self.value(node.value, names))
            case ast.Expr():
                self.value(node.value, names)
            case ast.Assert():
                self.require(self.truth(self.value(node.test, names)), "an assertion is false")
            case ast.For(orelse=[]):
                self._for(node, names)
            case ast.While(orelse=[]):
                _refuse_return(node)
                while self._goes_on(self.value(node.test, names)):
                    self._block(node.body, names)
            case ast.For() | ast.While():
                raise GaveUp("a loop in a specification cannot have an `else`")
        return None

    def _goes_on(self, test: Any) -> bool:
        self.theory.graph.budget.check()
        if isinstance(truth := self.truth(test), Integer):
            raise GaveUp("a `while` in a specification depends on unknowns", hint="Use `for`, or recursion.")
        return truth

    def _for(self, node: ast.For, names: Names) -> None:
        _refuse_return(node)
        source = self.iterable(node.iter, names)
        (item, identity), count = self.library.items(source), length(source)
        self.disown(source)  # Python's loop would see a change to it, or to a list behind an iterator.
        for name in ast.walk(node.iter) if kind_of(source) is not range else ():
            self.disown(names.maps[0].get(getattr(name, "id", "")))
        if not isinstance(source, Lazy) and (count <= MOST_UNROLLED or _changes_lists(node)):
            for at in range(count.__index__()):
                self.bind(node.target, item(at), names)
                self._block(node.body, names)
            return
        written = assigned([node.target, *node.body])
        present = {name for name, value in names.maps[0].items() if value is not UNAVAILABLE}
        carried = sorted(written - assigned([node.target]) & present)
        frozen, key = self.capture([node.target, *node.body], names, written)

        def step(state: Sequence[Any], at: Number) -> tuple[Any, ...]:
            inner = frozen.copy()
            inner.update(dict.fromkeys(written, UNAVAILABLE) | dict(zip(carried, state, strict=True)))
            self.bind(node.target, item(at), inner)
            self._block(node.body, inner)
            return tuple(inner[name] for name in carried)

        initial = tuple(names[name] for name in carried)
        self.disown(initial)
        final = self.recurrences.fold(
            (node, tuple(carried), key, identity), snapshot(initial), self.later(step), count
        )
        names.update(dict.fromkeys(written, UNAVAILABLE) | dict(zip(carried, final, strict=True)))


def _returns(nodes: Sequence[ast.stmt]) -> bool:
    return any(isinstance(inner, ast.Return) for node in nodes for inner in ast.walk(node))


def _refuse_return(loop: ast.For | ast.While) -> None:
    if _returns(loop.body):
        raise GaveUp("a specification cannot return from inside a loop", hint="Use all() or any().")


def _changes_lists(loop: ast.For) -> bool:
    return any(
        (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.Attribute) and node.attr in ("append", "extend"))
        for node in ast.walk(loop)
    )
