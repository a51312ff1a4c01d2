"""Runs a lecturer's test cell on an answer, in the judge's process, where none of the student's Python is."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from jazzlab.errors import JazzLabError

_FILE = "<test>"


def run_test(
    answer: Any,
    spec: Callable[[str], Any],
    before: Sequence[str],
    names: Sequence[str] | None,
    between: Sequence[str],
    test: str,
) -> str:
    """`answer` is a Python answer that must define `names`, or a Jasmin program if that is None."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    run_cells(before, namespace, spec, answer if names is None else None)
    namespace |= {name: getattr(answer, name) for name in names or ()}
    run_cells(between, namespace, spec, answer if names is None else None)
    try:
        exec(compile(test, _FILE, "exec"), namespace)
    except JazzLabError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
        line = test.split("\n")[(frames[-1].lineno or 1) - 1].strip() if frames else ""
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise AssertionError(f"the test stops at `{line}`\n{said}") from None
    return "the test cell passes"


def run_cells(
    cells: Sequence[str], namespace: dict[str, Any], spec: Callable[[str], Any], program: Any = None
) -> None:
    """Runs Python cells for their definitions. A cell that needs a kernel stops there, without an error."""
    # There is no kernel for the real module to ask. The process ends with this answer, so this can stay.
    stand_in = sys.modules["jazzlab.notebook"] = ModuleType("jazzlab.notebook")
    vars(stand_in).update(spec=spec, program=lambda *_: program)
    for cell in cells:
        with suppress(Exception):
            exec(cell, namespace)
