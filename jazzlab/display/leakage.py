"""Renders the witness of a timing leak: two runs whose leakage differs, side by side."""

from __future__ import annotations

from itertools import zip_longest

from jazzlab.checks.constant_time.witness import LeakWitness
from jazzlab.checks.sampling import describe
from jazzlab.display.view import View, render

_EVENTS_BEFORE = 5
_EVENTS_AFTER = 3


def leakage_view(witness: LeakWitness) -> View:
    first, second = witness.first, witness.second
    inputs = [
        (name, describe(value), describe(second.arguments[name])) for name, value in first.arguments.items()
    ]
    start, end = max(0, witness.position - _EVENTS_BEFORE), witness.position + _EVENTS_AFTER + 1
    events = list(enumerate(zip_longest(first.leakage[start:end], second.leakage[start:end]), start))
    return View(render("leakage.html", witness=witness, inputs=inputs, events=events), f"Witness: {witness}")
