"""A trace records changes. This replays them, to find what every variable holds at the steps shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jazzlab.interpreter import Step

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


def frames(steps: Sequence[Step], chosen: Sequence[int]) -> list[Frame]:
    """`chosen` holds indices into `steps`, in order."""
    wanted, ranks = set(chosen), count()
    scopes: dict[int, tuple[str, dict[str, Binding]]] = {}
    found = []
    for index, step in enumerate(steps[: chosen[-1] + 1]):
        scopes = {depth: scope for depth, scope in scopes.items() if depth <= step.depth}
        if step.depth not in scopes or scopes[step.depth][0] != step.function:
            scopes[step.depth] = (step.function, {})
        variables = scopes[step.depth][1]
        for change in step.changes:
            old = variables.pop(change.name, None)
            previous, rank = (old.value, old.rank) if old else (None, next(ranks))
            variables[change.name] = Binding(
                change.name, change.bits, change.value, previous, index + 1, rank
            )
        if index in wanted:
            calls = tuple(scopes[depth][0] for depth in sorted(scopes))
            found.append(Frame(index + 1, step, calls, tuple(variables.values())[-_MOST_VARIABLES:]))
    return found
