"""Cuts a call at the callee's contract: prove what it requires, forget what it may write, assume the rest."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import Number, python_name
from jazzlab.checks.symbolic.executor import copied
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.symbolic.storage import Cell, Value, word_of
from jazzlab.checks.verify.buffers import Replaced, Window
from jazzlab.checks.verify.clauses import Clause, contract_of
from jazzlab.checks.verify.conditions import Condition, Cut, Instance, Kind
from jazzlab.checks.verify.frames import Frame
from jazzlab.checks.verify.generator import NARROWEST_VECTOR, Generator
from jazzlab.checks.verify.given import Layout, allowed, layouts, value_clauses
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.python.sequences import extreme
from jazzlab.checks.verify.python.values import settled
from jazzlab.language import ir
from jazzlab.language.flows import Flows, variables
from jazzlab.language.types import INT, ArrayType, width
from jazzlab.source import Span


@lru_cache(maxsize=4096)
def written_parameters(function: ir.Function) -> frozenset[str]:
    """Those through which it may store. Its own proof checks that it changes no other buffer."""
    flows = Flows(function)
    targets = [getattr(s, "targets", [getattr(s, "target", None)]) for s in flows.statements]
    addresses = [target.address for group in targets for target in group if isinstance(target, ir.Memory)]
    found = flows.sources(addresses, variables)
    return frozenset(parameter.name for parameter in function.parameters if parameter in found)


@lru_cache(maxsize=4096)
def _only_computes(function: ir.Function) -> bool:
    """Whether it takes and returns only arrays and vectors, and so no pointer or counter."""
    taken = [parameter.type for parameter in function.parameters if parameter.type != INT]
    types = [*taken, *(result.type for result in function.results)]
    return all(isinstance(t, ArrayType) or (t != INT and width(t) >= NARROWEST_VECTOR) for t in types)


def _is_set(cell: Cell) -> bool:
    return cell is not None and cell.defined.known == 1


def _shape(value: Value) -> Hashable:
    """Which bytes of an array are surely set, or the value of an int."""
    return (
        tuple(map(_is_set, value)) if isinstance(value, list) else isinstance(value, Node) or settled(value)
    )


class CallGenerator(Generator):
    frame: Frame
    windows: dict[str, Window]
    """The buffers of the function that is running."""

    def __init__(self, inputs: Inputs, python: Interpreter) -> None:
        super().__init__(inputs, python)
        self._results: dict[Hashable, list[Value]] = {}
        self.general_conditions: list[Condition] = []
        self.general_callees: list[Instance] = []
        """Those of `_checked_once`, which count even if it was first called in a trial."""

    def call(self, function: ir.Function, arguments: Sequence[Value], span: Span) -> list[Value]:
        if contract_of(function):
            return self._by_contract(function, arguments, span)
        if self.forgets_data and _only_computes(function):
            return self._checked_once(function, arguments, span)
        return self._inlined(function, arguments, span)

    def _checked_once(self, function: ir.Function, arguments: Sequence[Value], span: Span) -> list[Value]:
        """Claims once that it is safe on any arguments of this shape, and forgets what it returns."""
        if any(isinstance(settled(argument), Integer) for argument in arguments):
            return self._inlined(function, arguments, span)
        key = (function, *map(_shape, arguments))
        if key not in self._results:
            with self.trial():
                self.path, self.facts, self.cuts, self.in_trial = self.graph.true, (), (), False
                general = [
                    self._like(p, value) for p, value in zip(function.parameters, arguments, strict=True)
                ]
                self._results[key] = self._inlined(function, general, span)
                self.general_conditions += self.conditions
                self.general_callees += self.callees
        pairs = zip(function.results, self._results[key], strict=True)
        return [self._like(result.var, value) for result, value in pairs]

    def _like(self, var: ir.Var, value: Value) -> Value:
        """Any value with the same shape."""
        if var.type == INT:
            return value
        new = self.unknown_value(var.name, var.type)
        if isinstance(new, list) and isinstance(value, list):
            return [cell if _is_set(old) else None for cell, old in zip(new, value, strict=True)]
        return new

    def _inlined(self, function: ir.Function, arguments: Sequence[Value], span: Span) -> list[Value]:
        windows = {}
        for parameter, value in zip(function.parameters, arguments, strict=True):
            if (
                parameter.type == function.pointer_types[0]
                and isinstance(value, Node)
                and (region := self.region_of(value))
            ):
                offset = value - region.base
                windows[parameter.name] = Window(
                    region, offset, extreme("max", self.sizes[region] - Integer.of(offset), 0)
                )
        has_loops = any(isinstance(statement, ir.While) for statement in ir.walk(function.body))
        frame = self.frame_of(function, arguments, windows) if has_loops else Frame(function)
        return self.run_body(frame, windows, arguments, span)

    def run_body(
        self, frame: Frame, windows: dict[str, Window], arguments: Sequence[Value], span: Span
    ) -> list[Value]:
        outer = getattr(self, "frame", frame), getattr(self, "windows", windows)
        self.frame, self.windows = frame, windows
        results = super().call(frame.function, [copied(argument) for argument in arguments], span)
        self.frame, self.windows = outer
        return results

    def frame_of(
        self, function: ir.Function, arguments: Sequence[Value], windows: Mapping[str, Window]
    ) -> Frame:
        pairs = zip(function.parameters, arguments, strict=True)
        return Frame(
            function, {python_name(p.name): self.view(p.type, v) for p, v in pairs} | self.views(windows)
        )

    def size_of(self, size: Clause | ir.Expr, frame: Frame, arguments: Sequence[Value]) -> Number:
        """A size below zero, as `n - 16` may be, is an empty buffer."""
        if isinstance(size, Clause):
            number = self.python.integer(size, frame.before())
        else:
            number = self.safety_values(frame.function, [size], arguments)[0]
        return extreme("max", settled(number), 0)

    def safety_values(
        self,
        function: ir.Function,
        nodes: Sequence[ir.Expr],
        arguments: Sequence[Value],
        results: Sequence[Value] = (),
    ) -> list[Any]:
        """Expressions of Jasmin's own contract. Like any others, they must not fault."""
        contract, outer = contract_of(function).safety, self.variables
        assert contract is not None
        self.variables = dict(
            zip((*contract.parameters, *contract.results), (*arguments, *results), strict=False)
        )
        values = [self.value(node) for node in nodes]
        self.variables = outer
        return [Integer.of(value) if isinstance(value, Node) else value for value in values]

    def promised_bytes(self, function: ir.Function, arguments: Sequence[Value]) -> dict[int, list[Node]]:
        """By the position of each array of which `is_arr_init` is required, which of its bytes are set."""
        contract, promised = contract_of(function).safety, dict[int, list[Node]]()
        for array, *ends in contract.initialised if contract else ():
            assert contract is not None and isinstance(array.type, ArrayType)
            start, size = map(self.theory.number, self.safety_values(function, ends, arguments))
            flags = promised.setdefault(
                contract.parameters.index(array), [self.graph.false] * array.type.size
            )
            flags[:] = [flag | (start <= at).flag & (start + size > at).flag for at, flag in enumerate(flags)]
        return promised

    def safety_clauses(
        self,
        kind: Kind | None,
        function: ir.Function,
        part: str,
        arguments: Sequence[Value],
        results: Sequence[Value] = (),
        span: Span | None = None,
    ) -> None:
        """Claims each clause of that part of Jasmin's own contract, unless `kind` is None, and assumes it."""
        for node in getattr(contract_of(function).safety, part, ()):
            conditions = len(self.conditions)
            (truth,) = self.safety_values(function, [node], arguments, results)
            if kind is None:
                del self.conditions[conditions:]
            else:
                self.claim(kind, span or node.span, f"`{function.name}` {part} `{node.span.text}`", truth)
            self.assume(truth)

    # At a call.

    def _by_contract(self, function: ir.Function, arguments: Sequence[Value], span: Span) -> list[Value]:
        contract, name = contract_of(function), function.name
        values = {
            parameter.name: value for parameter, value in zip(function.parameters, arguments, strict=True)
        }
        instance = self._instance(function, values, span)
        self.callees.append(instance)
        arguments = [
            [None] * len(v) if k in instance.unset and isinstance(v, list) else v for k, v in values.items()
        ]
        frame = self.frame_of(function, arguments, {})
        for var, clause in value_clauses(function).items():
            inside, frame.entry[python_name(var.name)] = allowed(var, clause, self.python, frame.before())
            self.claim("precondition", span, f"`{name}` is given `{var.name}={clause.text}`", inside)
        windows = self._windows(frame, values, span)
        frame.entry |= self.views(windows)
        self.claim_clauses(
            "precondition", contract.requires, frame.before(), f"`{name}` requires `{{}}`", span
        )
        self.safety_clauses("precondition", function, "requires", arguments, span=span)
        self.cuts += (Cut(span, name),)
        for window in (window for key, window in windows.items() if key in written_parameters(function)):
            before, size = (
                self.memory.contents[window.region],
                self.theory.number(window.size).bits(window.offset.bits),
            )
            self.memory.contents[window.region] = Replaced(
                window.offset, size, self.unknown_bytes(window.region), before
            )
        results = [self.unknown_value(result.var.name, result.type) for result in function.results]
        results = self._stated_results(frame, results, windows)
        self.assume_clauses(contract.ensures, self.names_after(frame, results, windows))
        self.safety_clauses(None, function, "ensures", arguments, results)
        return results

    def names_after(
        self, frame: Frame, results: Sequence[Value], windows: Mapping[str, Window]
    ) -> dict[str, Any]:
        pairs = zip(frame.function.results, results, strict=True)
        return frame.after([self.view(result.type, value) for result, value in pairs], self.views(windows))

    def _stated_results(
        self, frame: Frame, results: list[Value], windows: Mapping[str, Window]
    ) -> list[Value]:
        """Puts in each pointer or length that the contract states, so that a pointer keeps its buffer."""
        bits = self.inputs.pointer_bits
        words = [result for result in results if isinstance(result, Node) and result.bits == bits]
        stated: dict[Node, Node] = {}
        for clause in contract_of(frame.function).ensures if words and windows else ():
            truth, _ = self.python.condition(clause, self.names_after(frame, results, windows))
            for equation in (part.parts for part in truth.conjuncts() if part.kind == "=="):
                for side, other in equation, equation[::-1]:
                    is_result = side.word is not None and side.word in words
                    if (
                        is_result
                        and set(words).isdisjoint(self.theory.variables(other))
                        and not self.theory.mentioned([other])
                    ):
                        stated.setdefault(side.word, other.bits(bits))  # type: ignore[arg-type]
        return [stated.get(result, result) if isinstance(result, Node) else result for result in results]

    def _instance(self, function: ir.Function, values: Mapping[str, Value], span: Span) -> Instance:
        integers, unset = [], []
        promised = self.promised_bytes(function, list(values.values()))
        for place, parameter in enumerate(function.parameters):
            value = settled(values[parameter.name])
            if parameter.type == INT and not isinstance(value, int):
                raise GaveUp(
                    f"`{function.name}` has a contract, so its int `{parameter.name}` must be constant", span
                )
            if isinstance(value, int):
                integers.append((parameter.name, int(value)))
            elif isinstance(value, list) and place in promised:
                pairs = zip(promised[place], value, strict=True)
                kept = self.graph.all(~flag | word_of([cell], flag)[1] for flag, cell in pairs)
                self.claim(
                    "precondition",
                    span,
                    f"`{parameter.name}` is set where `{function.name}` requires",
                    Integer.of(kept),
                )
            elif isinstance(value, list) and (defined := word_of(value, self.path)[1]).known == 0:
                unset.append(parameter.name)
            elif isinstance(value, list):
                self.claim("precondition", span, f"all of `{parameter.name}` is set", Integer.of(defined))
        return Instance(function.name, tuple(integers), tuple(unset))

    def _windows(self, frame: Frame, values: Mapping[str, Value], span: Span) -> dict[str, Window]:
        function, words = (
            frame.function,
            {name: value for name, value in values.items() if isinstance(value, Node)},
        )
        layout, windows = self._layout(function, words), {}
        for name, size in layout.sizes.items():
            if (region := self.region_of(words[name])) is None:
                raise GaveUp(
                    f"`{function.name}` needs a buffer at `{name}`, and it is not clear which this is",
                    span,
                    "Each pointer must be a buffer that `given` states, plus an offset.",
                )
            window = windows[name] = Window(
                region, words[name] - region.base, self.size_of(size, frame, list(values.values()))
            )
            fits = Integer.of(window.offset) + window.size <= self.sizes[region]
            self.claim(
                "precondition",
                span,
                f"the buffer `{name}` of `{function.name}` is inside `{region.name}`",
                fits,
            )
        written = {layout.owner(name) for name in written_parameters(function)}
        for (first, a), (second, b) in combinations(windows.items(), 2):
            if a.region is b.region and written & {first, second}:
                starts = Integer.of(a.offset), Integer.of(b.offset)
                apart = (starts[0] + a.size <= starts[1]).connect("or", starts[1] + b.size <= starts[0])
                apart = apart.connect("or", a.size == 0).connect("or", b.size == 0)
                self.claim(
                    "precondition",
                    span,
                    f"`{first}` and `{second}` of `{function.name}` do not overlap",
                    apart,
                )
        for name, other in layout.aliases.items():
            same = frame.entry[python_name(name)] == frame.entry[python_name(other)]
            self.claim(
                "precondition", span, f"`{name}` and `{other}` of `{function.name}` are the same", same
            )
        return windows | {name: windows[other] for name, other in layout.aliases.items() if other in windows}

    def _layout(self, function: ir.Function, words: Mapping[str, Node]) -> Layout:
        """The one that looks most like this call. Whether it fits is then a condition."""

        def fitness(layout: Layout) -> int:
            pairs = [(words.get(name), words.get(other)) for name, other in layout.aliases.items()]
            return sum(
                1
                if a is b
                or (
                    a is not None
                    and b is not None
                    and self.region_of(a) is self.region_of(b)
                    and not (a - b).known
                )
                else -9
                for a, b in pairs
            )

        return max(layouts(function), key=fitness)
