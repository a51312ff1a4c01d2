"""Keeps Python's cycle collector out of the passes that build large trees."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Turns the cycle collector off meanwhile. It would nearly double the time of a large pass."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
