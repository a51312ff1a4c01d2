"""Chooses how a cell's required EasyCrypt files are checked, and shows the progress of the check."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from jazzlab.display import View
from jazzlab.display.notice import notice
from jazzlab.magics.session import Session, Shown
from jazzlab.prover import required
from jazzlab.prover.session import Verify
from jazzlab.source import Span

_SECONDS_BETWEEN_UPDATES = 0.5


@contextmanager
def file_checks(session: Session, verify: bool | None) -> Iterator[Verify]:
    """`verify` is True for `--verify`, False for `--no-verify`, and None for neither."""
    shown: Shown | None = None
    next_update = 0.0

    def progress(sentence: Span) -> None:
        nonlocal shown, next_update
        if time.monotonic() < next_update:
            return
        next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        lines = len(sentence.source.text.splitlines())
        view = notice(
            f"Checking the proofs in {sentence.source.name}: line {sentence.line} of {lines}", "info"
        )
        if shown:
            shown.update(view)
        else:
            shown = session.show(view)

    if setting := os.environ.get(required.VERIFY):
        verify = setting != "0"
    check = required.verify if verify else required.verify_once
    try:
        yield required.recall if verify is False else partial(check, progress=progress)
    finally:
        if shown:
            shown.update(View("", ""))
