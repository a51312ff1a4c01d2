"""The conditions of one function in one case of its `given`, from its entry to its contract."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from jazzlab.checks.budget import Budget
from jazzlab.checks.contracts import python_name
from jazzlab.checks.given import Case
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.inputs import ADDRESSES, Inputs, address_bounds
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.symbolic.storage import Value, word_of
from jazzlab.checks.verify import given
from jazzlab.checks.verify.buffers import Unknown, Window
from jazzlab.checks.verify.calls import written_parameters
from jazzlab.checks.verify.clauses import contract_of
from jazzlab.checks.verify.conditions import Instance
from jazzlab.checks.verify.frames import constants
from jazzlab.checks.verify.given import Layout
from jazzlab.checks.verify.loops import LoopGenerator
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.python.specification import Specification
from jazzlab.checks.verify.theory import Theory
from jazzlab.language import ir


@dataclass(frozen=True, eq=False)
class Setting:
    """One case of an instance."""

    function: ir.Function
    instance: Instance
    layout: Layout
    case: Case
    specification: Specification


def settings(
    function: ir.Function, instance: Instance, specification: Specification, budget: Budget
) -> Iterator[Setting]:
    python = Interpreter(Theory(Graph(budget)), specification, natively=True)
    names = constants(function.constants) | {
        python_name(parameter.name): None for parameter in function.parameters
    }
    for layout in given.layouts(function):
        for case in given.cases(function, layout, python, names, dict(instance.integers)):
            yield Setting(function, instance, layout, case, specification)


class Unit(LoopGenerator):
    """Making one assumes the precondition. `generate` then runs the function."""

    def __init__(self, setting: Setting, budget: Budget, fixed: Case | None = None) -> None:
        function, graph = setting.function, Graph(budget)
        inputs = Inputs(graph, function, setting.case | (fixed or {}))
        super().__init__(inputs, Interpreter(Theory(graph, inputs.pointer_bits), setting.specification))
        self.setting, self.function, self.contract = setting, function, contract_of(function)
        self.initial = {c.symbol for c in self.memory.contents.values() if isinstance(c, Unknown)}
        """The bytes of the buffers on entry."""
        self.arguments: list[Value] = [
            [None] * len(value) if isinstance(value, list) and p.name in setting.instance.unset else value
            for p, value in zip(function.parameters, inputs.arguments, strict=True)
        ]
        for place, promised in self.promised_bytes(function, self.arguments).items():
            cells = self.arguments[place]
            assert isinstance(cells, list)
            self.arguments[place] = [
                cell and cell._replace(defined=flag) for cell, flag in zip(cells, promised, strict=True)
            ]
        self.frame, self.windows = self.frame_of(function, self.arguments, {}), {}
        for var, clause in given.value_clauses(function).items():
            self.assume(given.allowed(var, clause, self.python, self.frame.before())[0])
        end = ADDRESSES[inputs.pointer_bits].stop
        for region in inputs.regions.values():
            size = self.sizes[region] = self.size_of(
                setting.layout.sizes[region.name], self.frame, self.arguments
            )
            self.assume(self.theory.all([*address_bounds(region.base), Integer.of(region.base) + size < end]))
        for parameter, value in zip(function.parameters, self.arguments, strict=True):
            if isinstance(value, Node) and value in inputs.regions:
                region = inputs.regions[value]
                self.windows[parameter.name] = Window(region, value.like(0), self.sizes[region])
        self.written = {w.region for name, w in self.windows.items() if name in written_parameters(function)}
        """The buffers that it may change."""
        self.frame.entry |= self.views(self.windows)
        self.assume_clauses(self.contract.requires, self.frame.before())
        self.safety_clauses(None, function, "requires", self.arguments)

    def generate(self) -> None:
        function, before = self.function, self.memory.copy()
        results = self.run_body(self.frame, self.windows, self.arguments, function.span)
        self.conditions += self.general_conditions
        self.callees += self.general_callees
        for reference, result in zip(function.results, results, strict=True):
            if isinstance(result, list):
                self.require_set(word_of(result, self.path)[1], reference.span)
        for region, contents in before.contents.items():
            if region not in self.written and self.memory.contents[region] is not contents:
                self.claim("postcondition", function.span, f"`{region.name}` is not changed", 0)
        names = self.names_after(self.frame, results, self.windows)
        self.claim_clauses("postcondition", self.contract.ensures, names, "it ensures `{}`")
        self.safety_clauses("postcondition", function, "ensures", self.arguments, results)
