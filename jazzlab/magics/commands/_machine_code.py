"""Lets a lesson go on where native code cannot run."""

from collections.abc import Iterator
from contextlib import contextmanager

from jazzlab.display.notice import notice
from jazzlab.errors import Unavailable
from jazzlab.magics import Session


@contextmanager
def examining_machine_code(session: Session) -> Iterator[None]:
    try:
        yield
    except Unavailable as reason:
        session.show(notice(f"The machine code was not examined: {reason.message}", "warn"))
