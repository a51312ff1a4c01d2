"""Renders the witness of a speculative leak: two runs side by side, through a mispredicted branch."""

from __future__ import annotations

from jazzlab.checks.constant_time.speculative.witness import MispredictionWitness
from jazzlab.checks.sampling import describe
from jazzlab.display.view import View, render
from jazzlab.interpreter.speculation import Moment

_BEFORE, _AFTER, _LAST = 3, 8, 8


def misprediction_view(witness: MispredictionWitness) -> View:
    first, second = witness.arguments
    inputs = [(name, describe(value), describe(second[name])) for name, value in first.items()]
    wrong, total = witness.mispredicted or 0, len(witness.steps)
    rows = [
        (number, [(moment, _values(moment)) for moment in pair])
        for number, pair in enumerate(witness.steps)
        if -_BEFORE <= number - wrong <= _AFTER
        or number >= total - _LAST
        or any("`" in n for n in pair[0].notes)
    ]
    return View(
        render("misprediction.html", witness=witness, inputs=inputs, rows=rows), f"Witness: {witness}"
    )


def _values(moment: Moment) -> str:
    return ", ".join(
        f"{change.name} = {describe(change.value).lower()}"
        for change in moment.changes
        if change.value is not None
    )
