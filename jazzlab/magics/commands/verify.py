"""Proves safety, termination and the contracts in the source, for inputs of every length.

%verify f

It covers f and all that it calls. A function may have the annotations given, requires and ensures, and a
while loop invariant and decreases, as in #[given = "p=buffer(n)"]. They may use the notebook's Python names.
"""

from collections.abc import Sequence
from time import monotonic

from jazzlab.checks.verify import DEFAULT_SECONDS, Mark
from jazzlab.display.verification import progress_view, verification_view
from jazzlab.magics import CommandError, Option, Session, Usage

_SECONDS_BETWEEN_DRAWINGS = 0.3

USAGE = Usage(
    (
        Option("timeout", "The time limit of the whole proof", "SECONDS", default=f"{DEFAULT_SECONDS:g}"),
        Option("no-cache", "Proves again what an earlier run has proved"),
    ),
    "names",
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    if len(arguments.words) != 1:
        hint = 'Write it as in %verify f. The contract goes in the source, as in #[requires = "n < 64"].'
        raise CommandError("expected the name of one function", hint=hint)
    (name,), timeout = arguments.words, session.evaluate(arguments.options["timeout"])
    program, title = session.program(name), f"Verification of {name}"
    shown, next_drawing = session.show(progress_view((), title)), 0.0

    def draw(marks: Sequence[Mark]) -> None:
        nonlocal next_drawing
        if monotonic() >= next_drawing:
            shown.update(progress_view(marks, title))
            next_drawing = monotonic() + _SECONDS_BETWEEN_DRAWINGS

    cache = "no-cache" not in arguments.flags
    verdict = program.verify(name, where=session.namespace, timeout=timeout, cache=cache, watch=draw)
    shown.update(verification_view(verdict, title))
