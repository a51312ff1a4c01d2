"""Evaluates every contract and invariant during a run in the interpreter.

The specification's functions are run by Python itself here, so this also checks how the prover read them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from time import monotonic
from typing import Any

from jazzlab.checks.budget import Budget
from jazzlab.checks.contracts import Unsigned, python_name
from jazzlab.checks.symbolic.expressions import Evaluator, Stuck
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.inputs import Inputs, concrete_view
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.symbolic.storage import Value, cells_of
from jazzlab.checks.verify import given
from jazzlab.checks.verify.calls import written_parameters
from jazzlab.checks.verify.clauses import Clause, ClauseRaised, contract_of, contract_of_loop, loops_of
from jazzlab.checks.verify.frames import Frame, from_bytes, visible
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.python.specification import Specification
from jazzlab.checks.verify.python.values import Bytes
from jazzlab.checks.verify.theory import Theory
from jazzlab.interpreter import Machine, Observer
from jazzlab.interpreter.observer import Written
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType, width
from jazzlab.source import Span

_SHARE_FOR_INVARIANTS = 0.5
"""After this share of its time, a run checks invariants only at the end of a loop, so that it may finish."""


class Broken(Exception):
    """A clause is false. If it is a `slip`, in an invariant or a measure, the code may still be right."""

    def __init__(self, span: Span, message: str, slip: bool = False) -> None:
        super().__init__(message)
        self.span, self.message, self.slip = span, message, slip


class NotAllowed(Exception):
    """The input does not satisfy the precondition."""


@dataclass(eq=False)
class _Call:
    frame: Frame
    arguments: list[Any]
    variables: dict[ir.Var, Any]
    windows: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The address and the size of each buffer."""
    loops: dict[int, tuple[int, int | None]] = field(default_factory=dict)
    """For each loop that is running, its iterations so far and its last measure."""


class Monitor(Observer):
    def __init__(self, machine: Machine, specification: Specification, budget: Budget) -> None:
        self.machine, self.graph = machine, Graph(budget)
        self.python = Interpreter(Theory(self.graph), specification, natively=True)
        self._last_check = monotonic() + _SHARE_FOR_INVARIANTS * budget.seconds_left
        self.started = False
        """Whether the input satisfied the precondition."""
        self.slip: Broken | None = None
        """The first invariant or measure that was false. The run goes on, in case the code is wrong too."""
        self._calls: list[_Call | None] = []
        self._watched: dict[ir.Function, bool] = {}

    def enter(self, function: ir.Function, arguments: Sequence[Any]) -> None:
        if function not in self._watched:
            self._watched[function] = bool(contract_of(function)) or any(
                map(contract_of_loop, loops_of(function))
            )
        if not self._watched[function]:
            self._calls.append(None)
            self.started = True
            return
        values = [_copy(value) for value in arguments]
        call = _Call(Frame(function), values, dict(zip(function.parameters, map(_copy, values), strict=True)))
        self._calls.append(call)
        call.frame.entry = {python_name(var.name): _view(var, value) for var, value in call.variables.items()}
        try:
            self._check_entry(call)
        except Broken as broken:
            raise broken if self.started else NotAllowed from None
        self.started = True

    def _check_entry(self, call: _Call) -> None:
        function, frame = call.frame.function, call.frame
        contract, numbers = contract_of(function), {var.name: value for var, value in call.variables.items()}

        def need(condition: Any, span: Span, text: str) -> None:
            if not condition:
                raise Broken(span, f"`{function.name}` is called in breach of {text}")

        for var, clause in given.value_clauses(function).items():
            inside, _ = given.allowed(var, clause, self.python, frame.before())
            need(inside, clause.span, f"`given {var.name}={clause.text}`")
        fitting = [
            x for x in given.layouts(function) if all(numbers[a] == numbers[b] for a, b in x.aliases.items())
        ]
        need(fitting, function.span, "its `given`: two parameters should be the same")
        layout = max(fitting, key=lambda option: len(option.aliases))
        for name, size in layout.sizes.items():
            count = (
                self.python.integer(size, frame.before())
                if isinstance(size, Clause)
                else self._jasmin(call, size)
            )
            call.windows[name] = numbers[name], max(count.__index__(), 0)
            found = self.machine.nearest(numbers[name])
            fits = found and 0 <= found[1] <= len(found[0].data) - call.windows[name][1]
            need(fits, size.span, f"its `given`: `{name}` does not point to {count} bytes")
        written = {layout.owner(name) for name in written_parameters(function)}
        for (first, (a, m)), (second, (b, n)) in combinations(call.windows.items(), 2):
            overlap = max(a, b) < min(a + m, b + n) and written & {first, second}
            need(not overlap, function.span, f"its `given`: `{first}` and `{second}` overlap")
        call.windows |= {
            name: call.windows[other] for name, other in layout.aliases.items() if other in call.windows
        }
        for var in function.parameters if not contract else ():
            if (
                var.type == function.pointer_types[0]
                and (found := self.machine.nearest(numbers[var.name]))
                and found[1] >= 0
            ):
                call.windows[var.name] = numbers[var.name], max(len(found[0].data) - found[1], 0)
        frame.entry |= self._buffers(call)
        for clause in contract.requires:
            need(self._holds(clause, frame.before()), clause.span, f"`requires {clause.text}`")
        for node in contract.safety.requires if contract.safety else ():
            need(self._jasmin(call, node), node.span, f"`requires {node.span.text}`")

    def leave(self) -> None:
        if (call := self._calls.pop()) is None:
            return
        function, contract = call.frame.function, contract_of(call.frame.function)
        results = [call.variables.get(result.var) for result in function.results]
        views = [_view(result.var, value) for result, value in zip(function.results, results, strict=True)]
        names = call.frame.after(views, self._buffers(call)) if contract.ensures else {}
        for clause in contract.ensures:
            if not self._holds(clause, names):
                raise Broken(clause.span, f"`{function.name}` breaks: {clause.text}")
        for node in contract.safety.ensures if contract.safety else ():
            if not self._jasmin(call, node, results):
                raise Broken(node.span, f"`{function.name}` breaks: {node.span.text}")

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        if call := self._calls[-1]:
            for target, offset, value in written:
                if isinstance(target, ir.Ref):
                    call.variables[target.var] = _copy(value)
                elif isinstance(target, ir.Element | ir.Slice):
                    assert isinstance(target.var.type, ArrayType)
                    cells = call.variables.setdefault(target.var, [None] * target.var.type.size)
                    data = (
                        value
                        if isinstance(value, list)
                        else (value or 0).to_bytes(target.type.size, "little")
                    )
                    cells[offset : offset + len(data)] = data

    def branch(self, statement: ir.If | ir.While, taken: bool) -> None:
        call = self._calls[-1]
        if (
            call is None
            or self.slip
            or not isinstance(statement, ir.While)
            or not (contract := contract_of_loop(statement))
        ):
            return
        count, last = call.loops.pop(id(statement), (0, None))
        measure = None
        if monotonic() < self._last_check or not taken:
            variables = visible(statement).items()
            views = {name: _view(var, call.variables.get(var)) for name, var in variables}
            names = call.frame.in_loop(statement, views, self._buffers(call))
            when = f"after {count} iteration{'s' * (count > 1)}" if count else "on entry to the loop"
            if false := next(
                (clause for clause in contract.invariants if not self._holds(clause, names)), None
            ):
                message = f"the invariant `{false.text}` is false {when}"
                self.slip = Broken(false.span, message)
            elif falling := contract.decreases:
                measure = self.python.integer(falling, names).__index__()
                if (taken and measure < 0) or (last is not None and measure >= last):
                    message = f"`{falling.text}` is {measure} {when}" + f", and was {last} before" * (
                        last is not None
                    )
                    self.slip = Broken(falling.span, message)
        if taken:
            call.loops[id(statement)] = count + 1, measure

    def _holds(self, clause: Clause, names: Mapping[str, Any]) -> bool:
        try:
            truth, defined = self.python.condition(clause, names)
        except ClauseRaised as error:
            raise Broken(error.span or clause.span, error.message, clause.role == "invariant") from None
        return bool(truth) and bool(defined)

    def _buffers(self, call: _Call) -> dict[str, Bytes]:
        views = {}
        for name, (address, size) in call.windows.items():
            buffer, offset = self.machine.nearest(address)  # type: ignore[misc]
            view = views[python_name(name)] = Bytes.of(buffer.data[offset : offset + size])
            view.address = Unsigned.of(address, self.machine.pointer_bits)
        return views

    def _jasmin(self, call: _Call, node: ir.Expr, results: Sequence[Any] = ()) -> int:
        """The value of an expression of Jasmin's own contract. One that faults is false."""
        function = call.frame.function
        contract, integers = (
            contract_of(function).safety,
            {p.name: 0 for p in function.parameters if p.type == INT},
        )
        assert contract is not None
        evaluator = Evaluator(Inputs(self.graph, function, dict(integers)), lambda _: True)
        pairs = zip((*contract.parameters, *contract.results), (*call.arguments, *results), strict=False)
        evaluator.variables = {var: self._constant(var, value) for var, value in pairs}
        try:
            value = evaluator.value(node)
        except Stuck:
            return 0
        return (value.known or 0) if isinstance(value, Node) else value.__index__()  # type: ignore[union-attr]

    def _constant(self, var: ir.Var, value: Any) -> Value:
        if isinstance(value, list):
            return [None if byte is None else cells_of(self.graph.constant(byte, 8))[0] for byte in value]
        return value if var.type == INT else self.graph.constant(value, width(var.type))


def _copy(value: Any) -> Any:
    return list(value) if isinstance(value, list) else value


def _view(var: ir.Var, value: Any) -> Any:
    if isinstance(var.type, ArrayType):
        return from_bytes(var, [byte or 0 for byte in value or bytes(var.type.size)])
    return concrete_view(var.type, value or 0)
