"""The time and memory that one check may use."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

from jazzlab.host import LimitReached, Limits, TimedOut, run_forked
from jazzlab.language import ir
from jazzlab.source import Span

T = TypeVar("T")

DEFAULT_SECONDS = 60.0
MEGABYTES = 1024
_SECONDS_OF_GRACE = 3
"""Past its time limit, a check has this long to stop by itself and say how far it got."""


class GaveUp(Exception):
    """Ends a check with the verdict "unknown"."""

    def __init__(self, reason: str, span: Span | None = None, hint: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.span = span
        self.hint = hint


class Budget:
    """The deadline that a check polls. `within_limits` enforces it on code that does not."""

    def __init__(self, seconds: float = DEFAULT_SECONDS) -> None:
        self.seconds = seconds
        self._deadline = monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def allow(self, seconds: float) -> None:
        """Leaves at least this long, to explain a verdict that is already settled."""
        self._deadline = max(self._deadline, monotonic() + seconds)

    @contextmanager
    def at_most(self, seconds: float) -> Iterator[None]:
        """Brings the deadline forward for a while."""
        outer = self.seconds, self._deadline
        if seconds < self.seconds_left:
            self.seconds, self._deadline = seconds, monotonic() + seconds
        try:
            yield
        finally:
            self.seconds, self._deadline = outer

    @contextmanager
    def interrupting(self) -> Iterator[None]:
        """Enforces the deadline on Python code that does not poll it. Only for a child process."""

        def stop(*_: object) -> None:
            raise _out_of_time(self.seconds)

        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, max(self.seconds_left, 0.001))
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def check(self) -> None:
        if monotonic() > self._deadline:
            raise _out_of_time(self.seconds)


def _out_of_time(seconds: float) -> GaveUp:
    hint = "Check a smaller step or fewer lengths, or raise the timeout."
    return GaveUp(f"the time limit of {seconds:g} s ran out", hint=hint)


def within_limits(work: Callable[[], T], module: ir.Module, seconds: float) -> T:
    """Runs `work` in a child process. Raises `GaveUp` if that passed a limit, or died."""
    sources = [function.span.source for function in module.functions.values()]
    try:
        return run_forked(work, Limits(seconds + _SECONDS_OF_GRACE, MEGABYTES), "the check", sources)
    except TimedOut:
        raise _out_of_time(seconds) from None
    except LimitReached as stopped:
        raise GaveUp(stopped.message, hint="Check a smaller step, with smaller arrays and numbers.") from None
