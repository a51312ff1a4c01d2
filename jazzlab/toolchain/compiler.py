"""Compiles a program with `jasminc`, and maps each instruction back to its source line."""

from __future__ import annotations

import signal

from jazzlab import targets
from jazzlab.errors import Unavailable
from jazzlab.language import Listing
from jazzlab.language.assembly import Assembly
from jazzlab.source import Span
from jazzlab.toolchain.messages import Places, read_warnings
from jazzlab.toolchain.refusal import refusal
from jazzlab.toolchain.tools import arch_options, label, run

ARCHITECTURES = targets.NAMES
_OUTPUT = "program.s"


def accepts(listing: Listing) -> None:
    """Type-checks only. Raises `JasminError` if jasminc refuses."""
    finished = run("jasminc", ["-nowarning", "-until_cstexp"], listing.text)
    if finished.status:
        raise refusal("jasminc", finished, listing)


def compile_listing(
    listing: Listing, function: str | None = None, arch: str = targets.DEFAULT, *, zero_stack: bool = False
) -> Assembly:
    """Compiles one export function and what it calls, or else everything."""
    options = ["-g", *arch_options("jasminc", arch), "-o", _OUTPUT]
    options += ["-slice", function] if function else []
    options += ["-stack-zero", "loop"] if zero_stack else []
    finished = run("jasminc", options, listing.text)
    if -finished.status in (signal.SIGKILL, signal.SIGTERM):
        raise Unavailable("jasminc was killed before it had finished")
    if finished.status or _OUTPUT not in finished.files:
        raise refusal("jasminc", finished, listing, function)
    places, by = Places(listing), label("jasminc")
    lines = _with_origins(finished.files[_OUTPUT], places)
    notes = tuple(f"{by} warns: {warning}" for warning in read_warnings(finished.errors, places))
    return Assembly("".join(f"{text}\n" for text, _ in lines), by, tuple(span for _, span in lines), notes)


def _with_origins(text: str, places: Places) -> list[tuple[str, Span | None]]:
    """Replaces the debugging directives, which name a temporary file, by each instruction's origin."""
    lines: list[tuple[str, Span | None]] = []
    origin = None
    for line in text.splitlines():
        first, *rest = line.split() or [""]
        if first == ".loc":
            origin = places.statement(int(rest[1]), int(rest[2]))
        elif first.endswith(":"):
            origin = None
            lines.append((line, None))
        elif first != ".file":
            lines.append((line, None if first.startswith(".") else origin))
    return lines
