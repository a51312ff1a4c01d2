"""What a sentence of EasyCrypt means for trust: which lemmas are proved, and what the others may rest on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jazzlab.prover.session import Outcome
from jazzlab.prover.steps import Step
from jazzlab.prover.trust import Assumption

_MOST_ASSUMPTIONS = 8
_HOW_TO_VERIFY = "To check them now, start this cell with `%%easycrypt --verify`."


@dataclass(frozen=True)
class Note:
    badge: str
    tone: str
    text: str
    items: tuple[str, ...] = ()
    advice: str = ""

    def __str__(self) -> str:
        lines = [f"[{self.badge}] {self.text}", *(f"  - {item}" for item in self.items)]
        return "\n".join([*lines, f"  {self.advice}"] if self.advice else lines)


def standing(step: Step, outcome: Outcome) -> str:
    """Of the lemmas that a step adds: proved, assumed, undone or recorded."""
    if step.trust.assumptions:
        return "assumed"
    if outcome.failure and not outcome.keeps(step):
        return "undone"
    return "recorded" if outcome.recorded else "proved"


def notes(step: Step, outcome: Outcome) -> Iterator[Note]:
    if step.verified:
        count = sum(file.lemmas for file in step.verified)
        names = ", ".join(file.path.name for file in step.verified)
        yield Note("checked", "info", f"{count} lemma{'s' * (count != 1)} in {names}")
    assumptions, lemmas = step.trust.assumptions, step.reply.added("lemma")
    for lemma in lemmas:
        yield _on_lemma(lemma, standing(step, outcome), assumptions)
    earlier = step.request.after.trust.assumptions if step.request.after else ()
    if not lemmas and (new := assumptions[len(earlier) :]):
        can_verify = not outcome.recorded and any(each.kind == "required" for each in new)
        advice = _HOW_TO_VERIFY if can_verify else ""
        yield Note("assumed", "warn", "From here on, lemmas may rest on:", _listed(new), advice)


def _on_lemma(lemma: str, standing: str, assumptions: Sequence[Assumption]) -> Note:
    tone, text = {
        "assumed": ("warn", f"{lemma} is accepted, but may rest on:"),
        "undone": ("muted", f"{lemma} was accepted, and is undone with the cell"),
        "recorded": ("muted", f"{lemma} was accepted when the recording was made"),
        "proved": ("good", lemma),
    }[standing]
    return Note(standing, tone, text, _listed(assumptions))


def _listed(assumptions: Sequence[Assumption]) -> tuple[str, ...]:
    """The latest, since a lemma's own `admit` comes last."""
    shown = tuple(assumption.description for assumption in assumptions[-_MOST_ASSUMPTIONS:])
    hidden = len(assumptions) - len(shown)
    return (*shown, f"and {hidden} from further up") if hidden else shown
