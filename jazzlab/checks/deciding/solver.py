"""Runs Z3 so that the time limit, the memory limit and an interrupt can all stop it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import inf
from threading import Event, Thread
from time import process_time
from typing import Any, Literal

import z3  # type: ignore[import-untyped]

from jazzlab.checks.budget import Budget
from jazzlab.checks.symbolic.node import Form, Node, compute, cone
from jazzlab.words.solver import Symbolic

Answer = dict[str, int] | Literal["impossible", "undecided"]
"""Values that satisfy a question, or why there are none."""

_POLL_SECONDS = 0.02


def satisfy(flags: Sequence[Node], seconds: float | None = None, opaque: Collection[Node] = ()) -> Answer:
    """Looks for inputs that set every flag. Nodes in `opaque` are taken to be arbitrary."""
    if any(flag.known == 0 for flag in flags):
        return "impossible"
    budget = flags[0].graph.budget
    words = {node: Symbolic.variable(f"#{node.number}", node.bits) for node in opaque}
    domain = Symbolic.variable("#", 1)
    for node in cone(flags, words.__contains__):
        budget.check()
        if node.form is Form.VARIABLE:
            words[node] = Symbolic.variable(node.data, node.bits)
        else:
            words[node] = compute(node, [words[argument] for argument in node.arguments], domain)
    return solve([words[flag].is_set for flag in flags], "QF_BV", budget, seconds)


def solve(formulas: Sequence[Any], logic: str, budget: Budget, seconds: float | None = None) -> Answer:
    """`seconds` is processor time, so that a busy machine gives the same answers, only later."""
    # A context of its own keeps the solving thread away from terms that this thread may free.
    context = z3.Context()
    solver = z3.SolverFor(logic, ctx=context)
    solver.set(ctrl_c=False)
    solver.add(z3.And(*formulas).translate(context))
    outcome: list[Any] = []
    done = Event()  # Not Thread.join: an interrupt there can mark a running thread as ended.
    deadline = inf if seconds is None else process_time() + seconds
    Thread(target=_check, args=(solver, outcome, done), daemon=True).start()
    try:
        while not done.wait(_POLL_SECONDS) and process_time() < deadline:
            budget.check()
    finally:
        while not done.is_set():
            context.interrupt()
            done.wait(_POLL_SECONDS)
    if outcome and isinstance(outcome[0], z3.ModelRef):
        values = ((name.name(), outcome[0][name]) for name in outcome[0].decls())
        return {name: value.as_long() for name, value in values if hasattr(value, "as_long")}
    return "impossible" if outcome == [z3.unsat] else "undecided"


def _check(solver: Any, outcome: list[Any], done: Event) -> None:
    try:
        answer = solver.check()
        outcome.append(solver.model() if answer == z3.sat else answer)
    except z3.Z3Exception:
        pass  # Interrupted, or out of memory: no answer.
    finally:
        done.set()
