"""Functions of a specification that call themselves."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.python.logic import NOTHING, Logic, length
from jazzlab.checks.verify.python.recurrences import MOST_STEPS, Recurrences, growth
from jazzlab.checks.verify.python.specification import Source, assigned, outer_names
from jazzlab.checks.verify.python.values import (
    Bytes,
    Closure,
    Lazy,
    Undefined,
    kind_of,
    parts_of,
    settled,
    snapshot,
    split,
)
from jazzlab.checks.verify.theory import Range

Arguments = Mapping[str, Any]
_LARGEST_STEP = 1 << 400
_LARGEST_ARGUMENT = _LARGEST_STEP * (MOST_STEPS + 2)


class _Pattern(NamedTuple):
    changing: list[str]
    """The parameters that some recursive call does not pass on as they are."""
    falling: str
    """The one whose value or length each call must lower."""


class Recursion:
    def __init__(
        self, logic: Logic, recurrences: Recurrences, run: Callable[[FunctionType, Arguments], Any]
    ) -> None:
        self.logic, self.theory, self.recurrences, self.run = logic, logic.theory, recurrences, run
        self._patterns: dict[FunctionType, _Pattern | None] = {}
        self._results: dict[Hashable, tuple[Any, list[Range]]] = {}
        self._inside: dict[FunctionType, Callable[[Arguments], Any]] = {}
        """For a function that is being run, what its calls of itself give."""

    def applies(self, function: FunctionType, source: Source) -> bool:
        if function not in self._patterns:
            self._patterns[function] = _pattern(function, source)
        return self._patterns[function] is not None

    def call(self, function: FunctionType, arguments: Arguments) -> Any:
        if any(callable(part) or isinstance(part, Closure) for part in parts_of(tuple(arguments.values()))):
            raise GaveUp(f"`{function.__name__}` calls itself, and so cannot be given a function")
        if function in self._inside:
            return self._inside[function](arguments)
        return self._apply(function, arguments)

    def _body(self, function: FunctionType, arguments: Arguments, again: Callable[[Arguments], Any]) -> Any:
        outer, self._inside = self._inside, {**self._inside, function: again}
        try:
            return self.run(function, arguments)
        finally:
            self._inside = outer

    def _apply(self, function: FunctionType, arguments: Arguments) -> Any:
        pattern, theory = self._patterns[function], self.theory
        assert pattern is not None
        measure = _size(arguments[pattern.falling])
        if isinstance(measure, int):
            return self._body(function, arguments, partial(self._apply, function))
        self.logic.disown(tuple(arguments.values()))
        arguments = {name: snapshot(value) for name, value in arguments.items()}
        shape, ranges = self._result(function, arguments, pattern)

        def again(inner: Arguments) -> Any:
            lower = _size(inner[pattern.falling])
            self.logic.require(theory.all([lower >= 0, lower < measure]), "the recursion does not end")
            return self._apply(function, inner)

        numbers: list[Number] = []
        key = (function, split(tuple(arguments.values()), numbers), split(shape, []))

        def unfold() -> tuple[Any, bool]:
            return self._body(function, arguments, again), True

        # The flag is known to be set only where the calls below are proved to end, and to raise no error.
        value, returns = self.recurrences.apply(
            key, numbers, (shape, True), [*ranges, (0, 1)], unfold, measure
        )
        self.logic.require(returns, f"`{function.__name__}` does not return")
        return value

    def _result(
        self, function: FunctionType, arguments: Arguments, pattern: _Pattern
    ) -> tuple[Any, list[Range]]:
        """An example of the result, and its ranges for any values of the parameters that change."""
        general = {**arguments, **{name: self._any_like(arguments[name], set()) for name in pattern.changing}}
        unknowns = {id(general[name].word) for name in pattern.changing if _is_number(general[name])}
        key = (function, self._unchanging(arguments, pattern))
        if key not in self._results:

            def stop(_: Arguments) -> Any:
                raise Undefined("not a base case")

            def step(earlier: Callable[[], Any]) -> Any:
                def again(inner: Arguments) -> Any:
                    if self._unchanging(inner, pattern) != key[1]:
                        raise GaveUp(
                            f"it is not clear which arguments change when `{function.__name__}` calls itself"
                        )
                    for name in pattern.changing:
                        self._any_like(inner[name], unknowns)
                    return earlier()

                return self._body(function, general, again)

            base, _ = self.logic.apart(partial(self._body, function, general, stop))
            if base is NOTHING:
                raise GaveUp(f"`{function.__name__}` has no case in which it does not call itself")
            self._results[key] = base, self.recurrences.ranges(base, step)
        return self._results[key]

    def _unchanging(self, arguments: Arguments, pattern: _Pattern) -> Hashable:
        """The values of the parameters that are passed on, and the types of the others."""
        numbers: list[Number] = []
        fixed = [
            _is_number(value) if name in pattern.changing else value for name, value in arguments.items()
        ]
        return split(fixed, numbers), *map(self.theory.identity, numbers)

    def _any_like(self, value: Any, unknowns: set[int]) -> Any:
        """A value that stands for this argument at any depth, if it outgrows `unknowns` only by a step."""
        theory = self.theory
        if _is_number(value):
            if growth(theory.number(value), unknowns, _LARGEST_STEP) > _LARGEST_STEP:
                raise GaveUp("an argument of a recursive function grows without bound")
            return theory.unknown("argument", (-_LARGEST_ARGUMENT, _LARGEST_ARGUMENT))
        if kind_of(value) is not Bytes:
            raise GaveUp("the arguments that change in a recursion must be numbers or bytes")
        memory = theory.memory("argument")

        def item(at: Number) -> Integer:
            return Integer.sized(theory.read(memory, theory.number(at).bits(64)))

        return Lazy(Bytes, theory.unknown("length", (0, MOST_STEPS // 2)), item, ("buffer", memory, 0))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | Integer)


def _size(value: Any) -> Any:
    return settled(value if _is_number(value) else length(value))


def _refers(node: ast.AST, function: FunctionType, outside: Mapping[str, Any]) -> bool:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return getattr(outside.get(node.value.id), node.attr, None) is function
    return isinstance(node, ast.Name) and outside.get(node.id) is function


def _plain_calls(node: ast.AST, function: FunctionType, outside: Mapping[str, Any]) -> int:
    """What is learnt of a loop is kept, so no loop may depend on a guess at the function's result."""
    if isinstance(node, ast.For | ast.While | ast.ListComp | ast.GeneratorExp | ast.Lambda):
        return 0
    own = (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and _refers(node.func, function, outside)
    )
    return own + sum(_plain_calls(child, function, outside) for child in ast.iter_child_nodes(node))


def _pattern(function: FunctionType, source: Source) -> _Pattern | None:
    names, outside = [parameter.arg for parameter in source.args.args], outer_names(function)
    calls = [
        dict(zip(names, node.args, strict=False)) | {str(k.arg): k.value for k in node.keywords}
        for node in ast.walk(source)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        if outside.get(node.func.id) is function
    ]
    body = source.body if isinstance(source.body, list) else [source.body]
    mentions = sum(_refers(node, function, outside) for node in ast.walk(source))
    if not mentions:
        return None
    if mentions != sum(_plain_calls(node, function, outside) for node in body):
        raise GaveUp(
            f"`{function.__name__}` must call itself by name, and outside loops, comprehensions and lambdas"
        )
    written = assigned(body)
    changing = [
        name
        for name in [
            *names,
            *(parameter.arg for parameter in (*source.args.kwonlyargs, *source.args.posonlyargs)),
        ]
        if name in written or any(getattr(call.get(name), "id", None) != name for call in calls)
    ]

    def falls(name: str) -> bool:
        ops = [getattr(call.get(name), "op", getattr(call.get(name), "slice", None)) for call in calls]
        return all(isinstance(op, ast.Sub | ast.FloorDiv | ast.RShift | ast.Slice) for op in ops)

    if not changing:
        raise GaveUp(f"`{function.__name__}` calls itself with the same arguments")
    return _Pattern(changing, next(filter(falls, changing), changing[0]))
