"""Limits of time and memory, and the errors for passing them."""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.errors import JazzLabError


@dataclass(frozen=True)
class Limits:
    """For a process together with all that it starts. None is no limit."""

    seconds: float | None = None
    megabytes: float | None = None


class LimitReached(JazzLabError):
    """A process was stopped at one of its limits."""


class TimedOut(LimitReached):
    """A process was stopped at its time limit."""


class OutOfMemory(LimitReached):
    """A process was stopped at its memory limit."""
