"""What `%check` shows: the checks that passed, in brief, and the one that did not, in full."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jazzlab.display.checks import counterexample_view
from jazzlab.display.goals import goals_view
from jazzlab.display.leakage import leakage_view
from jazzlab.display.view import View, render

if TYPE_CHECKING:
    from jazzlab.course.judgement import Finding, Judgement
    from jazzlab.prover.goals import Proof
    from jazzlab.prover.steps import Step

_TONES = {"solved": "good", "not yet": "warn", "not checked": "muted", "recorded": "warn"}
_RECORDED = (
    "There is no EasyCrypt on this machine, so only the solution, its first steps and some wrong moves "
    "can be replayed. A recording never counts as a pass."
)


def judgement_view(judgement: Judgement) -> View:
    exercise, status, last = judgement.exercise, judgement.status, judgement.findings[-1]
    evidence = _evidence(last)
    notes = [_RECORDED] if judgement.recorded else []
    if status == "not yet" and exercise.hints:
        notes.append(f"For a hint, add the line `%hint {exercise.name}` and run the cell again.")
    steps = [
        (step.request.sentence.span.text, goals_view(step.proof, _before(step)))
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


def _before(step: Step) -> Proof | None:
    return step.request.after.proof if step.request.after else None


def _evidence(finding: Finding) -> View | None:
    from jazzlab.checks.constant_time.witness import LeakWitness
    from jazzlab.checks.replay import Counterexample

    witness = finding.verdict.witness
    if isinstance(witness, Counterexample):
        return counterexample_view(witness)
    if isinstance(witness, LeakWitness):
        return leakage_view(witness)
    return goals_view(finding.goals) if finding.goals else None
