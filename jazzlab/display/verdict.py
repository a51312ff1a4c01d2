"""Renders a `Verdict` as HTML and text."""

from __future__ import annotations

from jazzlab.checks.constant_time.speculative.witness import MispredictionWitness
from jazzlab.checks.constant_time.witness import LeakWitness
from jazzlab.display.leakage import leakage_view
from jazzlab.display.misprediction import misprediction_view
from jazzlab.display.view import View, render
from jazzlab.verdict import Verdict

_TONES = {"holds": "good", "fails": "bad", "unknown": "warn"}


def verdict_view(verdict: Verdict, title: str = "", extra: View | None = None) -> View:
    """`title` says what was checked. `extra` goes under the message, for example a table of the witness."""
    if extra is None and isinstance(verdict.witness, LeakWitness):
        extra = leakage_view(verdict.witness)
    elif extra is None and isinstance(verdict.witness, MispredictionWitness):
        extra = misprediction_view(verdict.witness)
    html = render("verdict.html", verdict=verdict, title=title, extra=extra, tones=_TONES)
    lines = [f"{title}: {verdict}" if title else str(verdict)]
    if extra is not None:
        lines.append(extra.text)
    elif verdict.witness is not None:
        lines.append(f"Witness: {verdict.witness}")
    if not verdict.disputed and verdict.status != "unknown":
        lines += [f"{opinion.by}: {opinion.status}" for opinion in verdict.opinions]
    return View(html, "\n".join(lines))
