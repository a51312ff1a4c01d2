"""Looks for a timing leak by measuring native code on fixed and on random secrets.

%timing tags_equal(tag, received)

Public arguments stay as given. Secrets are those of the #[ct] signature, and the contents of every buffer.
It can detect a leak; it cannot show that there is none. %ct can.
"""

from __future__ import annotations

from jazzlab.checks.timing import Timing, timing_test
from jazzlab.display.timing import histogram_view, timing_view
from jazzlab.engines import COMPILERS
from jazzlab.magics import Option, Session, Usage
from jazzlab.magics.commands._live import Live
from jazzlab.magics.commands._machine_code import examining_machine_code
from jazzlab.magics.session import Call

USAGE = Usage(
    (
        Option("seconds", "How long to measure", "SECONDS", default="2"),
        Option("engine", "The compiler; jasminc where it is installed", choices=COMPILERS),
    ),
    "call",
)


def run(session: Session, line: str) -> None:
    given = USAGE.parse(line)
    seconds = session.evaluate(given.options["seconds"])
    with examining_machine_code(session):
        show_timing(session, session.evaluate_call(given.text), given.options.get("engine"), seconds)


def show_timing(session: Session, call: Call, engine: str | None = None, seconds: float = 2.0) -> Timing:
    """Measures, with histograms that fill in as it goes."""
    live = Live[Timing](session, [histogram_view, timing_view])
    engines = session.program(call.name).engines
    timing = timing_test(engines, call.name, call.values, engine=engine, seconds=seconds, progress=live.offer)
    live.draw(timing)
    if timing.state == "interrupted":
        raise KeyboardInterrupt
    return timing
