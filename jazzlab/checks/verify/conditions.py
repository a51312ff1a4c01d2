"""What has to be proved, and the functions whose contracts it rests on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.symbolic.storage import Value
from jazzlab.language import ir
from jazzlab.source import Span

Kind = Literal["safety", "precondition", "postcondition", "entry", "preserved", "inferred", "termination"]


class Instance(NamedTuple):
    """A function as its callers use it. Each instance is proved once, from its own contract."""

    name: str
    integers: tuple[tuple[str, int], ...] = ()
    """The values of its `inline int` parameters."""
    unset: tuple[str, ...] = ()
    """The array parameters that may not be read, since they are only there to be filled."""

    def __str__(self) -> str:
        return self.name + (f"({', '.join(f'{k}={v}' for k, v in self.integers)})" if self.integers else "")


class Cut(NamedTuple):
    """A loop or a call, past which a proof knows only what an invariant or a contract says."""

    span: Span
    callee: str | None = None
    state: Mapping[ir.Var, Value | None] | None = None
    """The variables at the head of a loop."""


@dataclass(frozen=True, eq=False)
class Condition:
    kind: Kind
    span: Span
    text: str
    facts: tuple[Integer, ...]
    path: Integer
    claims: tuple[Integer, ...]
    """Any one of them is enough."""
    cuts: tuple[Cut, ...]
