"""Outputs that are redrawn in place while something is measured."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from jazzlab.display import View
from jazzlab.display.figure import load_matplotlib
from jazzlab.magics.session import Session, Shown

T = TypeVar("T")

_LEAST_PAUSE = 0.25
"""Seconds of measuring between two drawings. A slow machine draws less often."""


class Live(Generic[T]):
    def __init__(self, session: Session, views: Sequence[Callable[[T], View]]) -> None:
        self._session, self._views = session, views
        self._shown: list[Shown] = []
        self._next_drawing = 0.0
        # Loads while the code compiles.
        self._loader = threading.Thread(target=load_matplotlib, daemon=True)
        self._loader.start()

    def offer(self, data: T) -> None:
        """Draws, unless the last drawing was a moment ago."""
        if time.monotonic() >= self._next_drawing:
            self.draw(data)

    def draw(self, data: T) -> None:
        self._loader.join()
        start = time.monotonic()
        for number, view in enumerate(self._views):
            if number < len(self._shown):
                self._shown[number].update(view(data))
            else:
                self._shown.append(self._session.show(view(data)))
        now = time.monotonic()
        self._next_drawing = now + max(_LEAST_PAUSE, 2 * (now - start))
