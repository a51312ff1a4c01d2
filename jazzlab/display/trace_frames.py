"""Replays the changes that a trace records, to find what every variable holds at each step shown."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jazzlab.interpreter import Step, Trace
    from jazzlab.source import Span

_MOST_VARIABLES = 48


@dataclass(frozen=True, eq=False)
class Binding:
    """One value of one variable."""

    name: str
    bits: int
    value: int | bool | None
    previous: int | bool | None
    step: int
    """The number of the step that wrote it."""
    rank: int
    """Where the variable stands in the list, which stays the same from step to step."""


@dataclass(frozen=True)
class Frame:
    number: int
    step: Step
    calls: tuple[str, ...]
    """The functions in progress, outermost first."""
    bindings: tuple[Binding, ...]
    """The innermost function's variables after the step; of very many, those written last."""
    hidden: int = 0
    """How many more variables there are."""
    fault: str = ""
    """Why the statement could not run."""


def numbered(trace: Trace) -> dict[int, Step]:
    """The steps that were kept, by their numbers in the whole run, counting from 1."""
    return dict(enumerate(trace.steps, 1)) | dict(
        enumerate(trace.ending, trace.total - len(trace.ending) + 1)
    )


def fault_frame(last: Frame, message: str, span: Span) -> Frame:
    """One more frame, at the statement that failed, with the variables as the last step left them."""
    step = replace(last.step, span=span, changes=(), branch=None, accesses=())
    return replace(last, number=last.number + 1, step=step, fault=message)


def frames(steps: Mapping[int, Step], chosen: Sequence[int]) -> list[Frame]:
    """`chosen` holds step numbers, in order. After steps that were not kept, no old value is trusted."""
    wanted, ranks = set(chosen), count()
    scopes: dict[int, tuple[str, dict[str, Binding]]] = {}
    found = []
    for number, step in steps.items():
        if number > chosen[-1]:
            break
        scopes = {
            depth: scope for depth, scope in scopes.items() if depth <= step.depth and number - 1 in steps
        }
        if step.depth not in scopes or scopes[step.depth][0] != step.function:
            scopes[step.depth] = (step.function, {})
        variables = scopes[step.depth][1]
        for change in step.changes:
            old = variables.pop(change.name, None)
            previous, rank = (old.value, old.rank) if old else (None, next(ranks))
            variables[change.name] = Binding(change.name, change.bits, change.value, previous, number, rank)
        if number in wanted:
            calls = tuple(scopes[depth][0] for depth in sorted(scopes))
            shown = tuple(variables.values())[-_MOST_VARIABLES:]
            found.append(Frame(number, step, calls, shown, len(variables) - len(shown)))
    return found
