"""The results of verification, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from jazzlab.checks.verify.conditions import Instance, Kind
from jazzlab.source import Remark, Span
from jazzlab.verdict import Verdict

Cause = Literal["bug", "annotation", "weak", "limit"]
"""A run faults or breaks a contract; a run breaks only an `invariant` or `decreases`; an invariant or a
callee's contract says too little; or the proof gave up. The first two are "fails", and the rest "unknown"."""
Standing = Literal["proved", "waiting", "borrowed", "unproved", "false"]
"""A "false" condition was seen broken in a run. A "borrowed" one rests on another that is not proved."""
STANDINGS: tuple[Standing, ...] = get_args(Standing)
"""From best to worst."""


class Mark(NamedTuple):
    """A condition, on its line. It stands for every case, call and unrolled iteration that gives it."""

    function: str
    kind: Kind
    span: Span
    text: str
    standing: Standing = "waiting"


@dataclass(frozen=True)
class Problem:
    """Why one function is not proved."""

    cause: Cause
    message: str
    span: Span | None
    hint: str = ""
    steps: tuple[Remark, ...] = ()
    witness: Any = None
    state: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Verification(Verdict):
    conditions: tuple[Mark, ...] = ()
    cause: Cause | None = None
    state: Mapping[str, Any] | None = None
    """Values of variables that the invariants allow, and that break the condition."""
    cached: int = 0
    """How many of the conditions were proved by an earlier run."""


class Progress(NamedTuple):
    """How far the proof of one instance has got, on the assumption that its callees keep their contracts."""

    marks: tuple[Mark, ...] = ()
    callees: tuple[Instance, ...] = ()
    done: bool = False
    failure: Problem | None = None
    cached: bool = False
