"""Cuts a loop at its invariants: they hold on entry, and one iteration from any such state keeps them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from jazzlab.checks.symbolic.executor import State, copied
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.node import Node
from jazzlab.checks.verify import candidates
from jazzlab.checks.verify.buffers import Buffers
from jazzlab.checks.verify.calls import CallGenerator
from jazzlab.checks.verify.candidates import Template
from jazzlab.checks.verify.clauses import Clause, LoopContract, contract_of_loop
from jazzlab.checks.verify.conditions import Cut
from jazzlab.checks.verify.frames import visible
from jazzlab.checks.verify.heads import Head, Shape, Slot
from jazzlab.checks.verify.python.expressions import UNAVAILABLE
from jazzlab.checks.verify.python.interpreter import Interpreter
from jazzlab.checks.verify.theory import implies
from jazzlab.language import ir
from jazzlab.language.types import INT, ArrayType

_MOST_ITERATIONS = 512
_MOST_STATEMENTS = 12_000
"""A loop with no invariant is unrolled while its condition is constant, up to these."""
_MOST_STATEMENTS_IN_A_TRIAL = 600
_MOST_TESTS = 64


class LoopGenerator(CallGenerator):
    def __init__(self, inputs: Inputs, python: Interpreter) -> None:
        super().__init__(inputs, python)
        self._longest: dict[int, int] = {}
        """For a loop that could not be unrolled, a number of statements that it takes at least."""

    def loop(self, node: ir.While) -> None:
        contract = contract_of_loop(node)
        self.block(node.before)
        # A trial is only after counters, which a long loop of arithmetic does not much affect.
        most = _MOST_STATEMENTS_IN_A_TRIAL if self.in_trial or self.forgets_data else _MOST_STATEMENTS
        # Unrolled branches nest their choices, which is slower than a cut, if more exact.
        branches = self.forgets_data and any(isinstance(inner, ir.If) for inner in node.body)
        if contract or branches or self._longest.get(id(node), 0) > most or not self._unroll(node, most):
            self._cut(node, contract)

    def _unroll(self, node: ir.While, most: int) -> bool:
        """False if it stopped at the head of the loop, with iterations still to come."""
        last = self.statements + most
        for _ in range(_MOST_ITERATIONS):
            again = self.word(node.condition).known
            if not again:
                return again is not None
            if self.statements > last:
                break
            self.block(node.body + node.before)
        self._longest[id(node)] = most + 1
        return False

    def _cut(self, node: ir.While, contract: LoopContract) -> None:
        span, head = node.keyword or node.span, self._head(node)
        zero = head.count.like(0)
        if not self.sketching:
            self.claim_clauses("entry", contract.invariants, self._names(node), "`{}` holds on entry")
        inferred = [] if self.sketching else self._infer(node, contract, head)
        on_entry = head.values_for(head.entry, zero)
        self.claim("inferred", span, "the inferred invariants hold on entry", self._all(inferred, on_entry))
        again = self._enter(node, contract, head, inferred)
        self.cuts += (Cut(span, state=head.state.variables),)
        if not self.sketching:
            state, facts, path, cuts = self.snapshot(), self.facts, self.path, self.cuts
            self._check_iteration(node, contract, head, inferred, again)
            self._restore(state)
            self.facts, self.path, self.cuts = facts, path, cuts
        self.assume(Integer.of(~again))

    def _restore(self, state: State) -> None:
        assert isinstance(state.memory, Buffers)
        self.variables = {
            var: None if value is None else copied(value) for var, value in state.variables.items()
        }
        self.memory = state.memory.copy()

    def _enter(
        self, node: ir.While, contract: LoopContract, head: Head, inferred: Sequence[Template]
    ) -> Node:
        """Goes on from any state that satisfies the invariants, and returns the loop's condition."""
        self._restore(head.state)
        self.assume(self._all(inferred, {}))
        if contract.invariants and not self.sketching:
            self.assume_clauses(contract.invariants, self._names(node))
        return self.word(node.condition)

    def _iterate(self, node: ir.While, again: Node) -> State:
        self.path &= again
        self.block(node.body + node.before)
        self.graph.span = node.span
        return State(self.variables, self.memory)

    def _check_iteration(
        self, node: ir.While, contract: LoopContract, head: Head, inferred: Sequence[Template], again: Node
    ) -> None:
        span, measure = node.keyword or node.span, contract.decreases
        before = self._measure(node, measure) if measure else None
        end = self._iterate(node, again)
        values = head.values_for(end, head.count + 1)
        kept = self.theory.all([head.covers(end, head.count + 1), self._all(inferred, values)])
        self.claim("inferred", span, "an iteration keeps the inferred invariants", kept)
        self.assume(kept)
        self.claim_clauses("preserved", contract.invariants, self._names(node), "an iteration keeps `{}`")
        if measure and before is not None:
            falls = (before >= 0).connect("and", before > self._measure(node, measure))
            self.claim("termination", measure.span, f"`{measure.text}` falls, and is not negative", falls)
            return
        # There are finitely many states, so it is enough that some function of the state falls.
        with self.trial():
            goes_on = Integer.of(self.word(node.condition))
        falling = [
            implies(goes_on, m.at(values) < m.at({}))
            for m in candidates.measures(head, again)
            if head.determines(m.words)
        ]
        self.claim("termination", span, "the loop ends", *falling, goes_on.negation())

    def _measure(self, node: ir.While, measure: Clause) -> Integer:
        names = self._names(node)
        self.claim_defined("termination", measure, self.python.evaluate(measure, names)[1], measure.span)
        return self.theory.number(self.python.integer(measure, names))

    def _names(self, node: ir.While) -> dict[str, Any]:
        variables = visible(node).items()
        views = {name: self.view(var.type, self.variables.get(var)) for name, var in variables}
        # The head of a loop has no value for an int that the loop changes.
        views |= {
            name: UNAVAILABLE
            for name, var in variables
            if var.type == INT and self.variables.get(var) is None
        }
        return self.frame.in_loop(node, views, self.views(self.windows))

    def _all(self, templates: Sequence[Template], values: dict[Node, Node]) -> Integer:
        return self.theory.all(template.at(values) for template in templates)

    # Inference.

    def _head(self, node: ir.While) -> Head:
        entry, shape = self.snapshot(), Shape()
        for statement in ir.walk(node.body + node.before):
            for target in getattr(statement, "targets", [getattr(statement, "target", None)]):
                if (
                    isinstance(target, ir.Ref)
                    and target.type != INT
                    and not isinstance(target.type, ArrayType)
                ):
                    shape.changed[Slot(target.var)] = None
        widened = True
        while widened:
            with self.trial(sketching=True):
                head = Head(self, entry, shape)
                self._restore(head.state)
                end = self._iterate(node, self.word(node.condition))
                widened = head.widen(end)
                if not widened:
                    head.relate(end)
        return Head(self, entry, shape)

    def _infer(self, node: ir.While, contract: LoopContract, head: Head) -> list[Template]:
        """The candidates that hold on entry, and that an iteration keeps if they all hold before it."""
        with self.trial(sketching=True):
            again = self._enter(node, contract, head, [])
            self._iterate(node, again)
            claims = [
                claim.flag for c in self.conditions if c.kind != "inferred" for claim in (c.path, *c.claims)
            ]
            tests = list(dict.fromkeys(claims))[:_MOST_TESTS]
        on_entry = head.values_for(head.entry, head.count.like(0))
        context = self.contexts.given(self.facts).given([Integer.of(self.path)])
        kept = [
            t
            for t in candidates.invariants(head, again, tests)
            if head.determines(t.words) and context.implies(t.at(on_entry))
        ]
        while True:
            with self.trial():
                first = len(self.facts)
                self._restore(head.state)
                self.assume(self._all(kept, {}))
                assumed = len(self.facts)
                self.assume_clauses(contract.invariants, self._names(node) if contract.invariants else {})
                cuts = self.cuts
                values = head.values_for(self._iterate(node, again), head.count + 1)
                others = [*self.facts[:first], *self.facts[assumed:], Integer.of(self.path)]
                has_inner_loop = any(cut.callee is None for cut in self.cuts[len(cuts) :])
            left = self._inductive(kept, others, values)
            # What was inferred for an inner loop may have rested on a candidate that is now dropped.
            if len(left) == len(kept) or not has_inner_loop:
                return left
            kept = left

    def _inductive(
        self, kept: list[Template], facts: Sequence[Integer], values: dict[Node, Node]
    ) -> list[Template]:
        while True:
            context = self.contexts.given(facts).given([self._all(kept, {})])
            left = [template for template in kept if context.implies(template.at(values))]
            if len(left) == len(kept):
                return left
            kept = left
