"""What `%check` shows: the checks that passed, in brief, and the one that did not, in full."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jazzlab.display.checks import witness_view
from jazzlab.display.goals import goals_view
from jazzlab.display.view import View, render

if TYPE_CHECKING:
    from jazzlab.course.judgement import Judgement

_TONES = {"solved": "good", "not yet": "warn", "not checked": "muted", "recorded": "warn"}
_RECORDED = (
    "There is no EasyCrypt on this machine, so only the solution, its first steps and some wrong moves "
    "can be replayed. A recording never counts as a pass."
)


def judgement_view(judgement: Judgement) -> View:
    exercise, status, last = judgement.exercise, judgement.status, judgement.findings[-1]
    evidence = witness_view(last.verdict.witness) or (goals_view(last.goals) if last.goals else None)
    notes = [_RECORDED] if judgement.recorded else []
    if status == "not yet" and exercise.hints:
        notes.append(f"For a hint, add the line `%hint {exercise.name}` and run the cell again.")
    steps = [
        (step.request.sentence.span.text, goals_view(step.proof, step.proof_before))
        for step in judgement.steps
        if step.proof and not step.request.sentence.is_query
    ]
    html = render(
        "judgement.html",
        judgement=judgement,
        tone=_TONES[status],
        evidence=evidence,
        steps=steps,
        notes=notes,
    )
    printed = [f"Your code printed:\n{judgement.printed}"] if judgement.printed else []
    return View(html, "\n".join([str(judgement), *([evidence.text] if evidence else []), *printed, *notes]))
