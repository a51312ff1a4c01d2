"""The time and memory that one check may use."""

from __future__ import annotations

from time import monotonic

import psutil

from jazzlab.source import Span

DEFAULT_SECONDS = 60.0
MEGABYTES = 1024
_SECONDS_BETWEEN_MEASUREMENTS = 0.05


class GaveUp(Exception):
    """Ends a check with the verdict "unknown"."""

    def __init__(self, reason: str, span: Span | None = None, hint: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.span = span
        self.hint = hint


class Budget:
    """Memory counts from what the process held when the check began."""

    def __init__(self, seconds: float = DEFAULT_SECONDS) -> None:
        self.seconds = seconds
        self._deadline = monotonic() + seconds
        self._process = psutil.Process()
        self._most_bytes = self._process.memory_info().rss + (MEGABYTES << 20)
        self._next_measurement = 0.0

    @property
    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def allow(self, seconds: float) -> None:
        """Leaves at least this long, to explain a verdict that is already settled."""
        self._deadline = max(self._deadline, monotonic() + seconds)

    def check(self) -> None:
        now = monotonic()
        if now > self._deadline:
            raise GaveUp(
                f"the time limit of {self.seconds:g} s ran out",
                hint="Check a smaller step or fewer lengths, or raise the timeout.",
            )
        if now > self._next_measurement:
            self._next_measurement = now + _SECONDS_BETWEEN_MEASUREMENTS
            if self._process.memory_info().rss > self._most_bytes:
                raise GaveUp(f"the memory limit of {MEGABYTES} MB was reached", hint="Check a smaller step.")
