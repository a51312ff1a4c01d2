"""Whether each compiler accepts a file and, if not, which lines its error names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jazzlab.compiler import compile_module
from jazzlab.errors import JasminError, Unsupported
from jazzlab.host import LimitReached
from jazzlab.language import ir, load, read_source, typecheck
from jazzlab.toolchain.tools import run

JASMINC_SECONDS = 300
_PLACE = re.compile(r'"([^"\n]*)", line (\d+) \([\d-]+\)(?: to line (\d+))?')


@dataclass(frozen=True)
class Acceptance:
    status: Literal["compiles", "refused", "unsupported", "crashed"]
    message: str = ""
    lines: frozenset[tuple[str, int]] = frozenset()
    """The file name and number of each line that the refusal mentions."""


def embedded(path: Path, include: Mapping[str, Path]) -> tuple[Acceptance, ir.Module | None]:
    """Compiles the file with the embedded compiler. Also returns the typed program, if it type-checks."""
    module = None
    try:
        checked = typecheck(load(read_source(path), include))
        for error in checked.errors.values():
            raise error
        module = checked
        compile_module(module)
    except JasminError as error:
        spans = [span for span in (error.span, *(remark.span for remark in error.related)) if span]
        lines = frozenset((span.source.name, span.line) for span in spans)
        return Acceptance(
            "unsupported" if isinstance(error, Unsupported) else "refused", error.message, lines
        ), module
    except Exception as error:  # A fault of JazzLab's is a finding here, and must not end the run.
        return Acceptance("crashed", repr(error)), module
    return Acceptance("compiles"), module


def official(path: Path, include: Mapping[str, Path]) -> Acceptance:
    """Compiles the file with jasminc, which reads it itself, so that JazzLab's parser has no part in the
    answer.
    """
    options = [word for name, folder in include.items() for word in ("-I", f"{name}:{folder.resolve()}")]
    quoted = "".join(f"\\{byte:03}" for byte in bytes(path.resolve()))
    try:
        finished = run(
            "jasminc", [*options, "-nowarning", "-o", "out.s"], f'require "{quoted}"', JASMINC_SECONDS
        )
    except LimitReached as error:
        return Acceptance("crashed", error.message)
    if finished.status == 0:
        return Acceptance("compiles")
    lines = frozenset(
        (Path(name).name, line)
        for name, first, last in _PLACE.findall(finished.errors)
        for line in range(int(first), int(last or first) + 1)
    )
    message = " ".join(_PLACE.sub(r"line \2", finished.errors).split())
    return Acceptance("refused" if finished.status == 1 else "crashed", message, lines)
