"""Checks the beginning of an `.ec` file, which the front end sends as a document of one cell."""

from __future__ import annotations

from dataclasses import replace

from jazzlab.display.proof import proof_view
from jazzlab.magics.editor.cells import FILE, read
from jazzlab.magics.proofs import Proofs
from jazzlab.magics.runs import ProofRun
from jazzlab.magics.session import Session
from jazzlab.prover.checking import GOALS_TYPE
from jazzlab.prover.steps import Step
from jazzlab.source import Source


def check_sentences(session: Session, cell: str, text: str, count: int, name: str) -> None:
    """Runs the first `count` sentences. Those that EasyCrypt already holds are not checked or drawn again."""
    sentences = read(text, FILE).sentences[:count]
    code = sentences[-1].span.source.text[: sentences[-1].span.end] if sentences else ""
    earlier = session.runs.latest.get(cell)
    proofs = session.slot(Proofs)
    proofs.prover.undo([cell], "The file was checked again")
    session.runs.start(cell, code, 0)
    run = session.runs.current
    try:
        outcome = proofs.check(Source(name, code), cell)
        drawn = earlier.proofs[0] if earlier and earlier.proofs else ProofRun(proofs.prover, outcome, "", ())
        pairs = zip(drawn.outcome.steps, outcome.steps, drawn.sentences, strict=False)
        same = [*(_place(old) == _place(new) for old, new, _ in pairs), False].index(False)
        start = replace(outcome, steps=outcome.steps[:same]).end
        rest = proof_view(replace(outcome, start=start, steps=outcome.steps[same:])).data[GOALS_TYPE]
        run.proofs.append(ProofRun(proofs.prover, outcome, "", [*drawn.sentences[:same], *rest["sentences"]]))
        run.failed = outcome.failure is not None
    finally:
        run.finished = True
        if not run.proofs:
            del session.runs.latest[cell]


def _place(step: Step) -> tuple[str, int]:
    """The line counts too, since notes on a lemma give the lines of what it assumes."""
    return step.request.key, step.request.sentence.span.line
