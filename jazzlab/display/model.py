"""An extracted model: how to load it, and for the leakage form what to prove about it."""

from __future__ import annotations

from collections.abc import Sequence

from jazzlab.display.view import View, render
from jazzlab.prover.theories import Model


def model_view(model: Model, usage: str, notes: Sequence[str]) -> View:
    by = f"recorded from {model.by}, not run on this machine" if model.recorded else model.by
    main = f"{model.theory}.ec"
    arrays = sorted(name.removesuffix(".ec") for name in model.files if name != main)
    notes = [*notes, f"Array theories: {', '.join(arrays)}."] if arrays else notes
    if model.differences:
        notes = [f"Lemmas about {model.theory} will show as assumed, for the reason below.", *notes]
    html = render("model.html", model=model, by=by, usage=usage, notes=notes, file=main)
    return View(html, "\n\n".join([f"The model {model.theory} ({by})", usage, *notes, model.files[main]]))
