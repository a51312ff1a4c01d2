"""Safety: no index or address out of bounds, no unset value, no division by zero, and every loop ends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from jazzlab import toolchain
from jazzlab.checks.budget import DEFAULT_SECONDS, GaveUp
from jazzlab.checks.deciding.decider import Decider
from jazzlab.checks.given import Given
from jazzlab.checks.question import Question, fault_verdict, safe
from jazzlab.checks.replay import replay
from jazzlab.checks.symbolic.executor import Unfinished
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.errors import EMBEDDED, JazzLabError, Unavailable
from jazzlab.language import flatten, ir, needed
from jazzlab.settings import find_tool
from jazzlab.source import Remark
from jazzlab.verdict import Verdict

ENGINES = ("embedded", "jasminc")
_SECONDS_FOR_A_SECOND_OPINION = 3.0


def check_safety(
    module: ir.Module,
    f: str,
    *,
    given: Given = None,
    requires: str | None = None,
    where: Mapping[str, Any] | None = None,
    engine: str | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> Verdict:
    """Asks the official checker about all inputs, and the embedded one about those stated.

    The official checker knows nothing of `given` and `requires`. Each checker has `timeout` seconds.
    """
    if engine not in (None, *ENGINES):
        raise JazzLabError(
            f"there is no safety checker `{engine}`", hint=f"Choose from: {', '.join(ENGINES)}."
        )
    question = _Safety(module, module.function(f), given, requires, where)
    if engine == "embedded" or not find_tool("jasminc"):
        if engine == "jasminc":
            raise Unavailable(
                "jasminc is not available", hint="Leave out the engine to use the embedded check."
            )
        return question.settle(timeout)
    restricted = bool(given or requires)
    bounded = None
    if engine is None:
        bounded = question.settle(timeout if restricted else min(timeout, _SECONDS_FOR_A_SECOND_OPINION))
    official = toolchain.check_safety(flatten(needed(module.definitions, [f])), f, timeout)
    if bounded is None:
        return official
    if official.status == bounded.status == "unknown" and not restricted:
        bounded = _Safety(module, question.function, None, None, where).settle(timeout)
    return _restricted(official, bounded) if restricted else _combined(official, bounded)


def _combined(official: Verdict, bounded: Verdict) -> Verdict:
    chosen = bounded if bounded.status == "fails" or official.status == "unknown" else official
    return replace(chosen, opinions=(official, bounded))


def _restricted(official: Verdict, bounded: Verdict) -> Verdict:
    """The two were asked different questions, so different answers are no disagreement."""
    if {official.status, bounded.status} != {"holds", "fails"}:
        return _combined(official, bounded)
    if official.status == "holds":
        note = Remark(f"{official.by} finds no fault, provided that: {'; '.join(official.covers)}")
    else:
        note = Remark(
            f"for other inputs, {official.by} cannot rule this out: {official.message}", official.span
        )
    return replace(bounded, steps=(*bounded.steps, note), details=official.details)


class _Safety(Question):
    _unfinished: GaveUp | None = None

    def claims(self, inputs: Inputs) -> Iterator[Integer]:
        try:
            return safe(self.run(self.function, inputs.arguments, inputs).hazards)
        except Unfinished as stop:  # A fault before that point is still worth showing.
            self._unfinished = stop
            return safe(stop.hazards)

    def proved(self, decider: Decider) -> None:
        if self._unfinished:
            raise self._unfinished

    def judge(self, arguments: Sequence[Any]) -> Verdict | None:
        outcome = replay(self.function, arguments)
        return fault_verdict(outcome, self.witness(arguments, outcome)) if outcome.error else None

    def success(self) -> Verdict:
        return Verdict(
            "holds", EMBEDDED, "no fault, and every loop ends (a bounded check: only the inputs covered)"
        )
