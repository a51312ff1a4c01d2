"""The notes under a sentence of EasyCrypt: which lemmas are proved, and what the others may rest on."""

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
    tag: str = ""
    """Takes the badge's place in plain text."""

    def __str__(self) -> str:
        lines = [f"[{self.tag or self.badge}] {self.text}", *(f"  - {item}" for item in self.items)]
        return "\n".join([*lines, f"  {self.advice}"] if self.advice else lines)


def standing(step: Step, outcome: Outcome) -> str:
    """Of the lemmas that a step adds: proved, assumed, undone or recorded. `Trust.basis` says more."""
    return "assumed" if step.trust.assumptions else _acceptance(step, outcome)


def notes(step: Step, outcome: Outcome) -> Iterator[Note]:
    if checked := [file for file in step.verified if not file.problem]:
        count = sum(file.lemmas for file in checked)
        names = ", ".join(file.path.name for file in checked)
        yield Note("checked", "info", f"{count} lemma{'s' * (count != 1)} in {names}")
    earlier = step.request.after.trust.assumptions if step.request.after else ()
    new, lemmas = step.trust.assumptions[len(earlier) :], step.reply.added("lemma")
    if unsound := [each for each in new if each.kind == "unsound"]:
        yield Note("warning", "bad", "EasyCrypt can accept false lemmas that use:", _listed(unsound))
    for lemma in lemmas:
        yield _on_lemma(lemma, step, outcome)
    if not lemmas and (new := tuple(each for each in new if each not in unsound)):
        can_verify = not outcome.recorded and any(each.kind == "required" for each in new)
        advice = _HOW_TO_VERIFY if can_verify else ""
        yield Note("assumed", "warn", "From here on, lemmas may rest on:", _listed(new), advice)


def _acceptance(step: Step, outcome: Outcome) -> str:
    if outcome.failure and not outcome.keeps(step):
        return "undone"
    return "recorded" if outcome.recorded else "proved"


def _on_lemma(lemma: str, step: Step, outcome: Outcome) -> Note:
    trust, acceptance = step.trust, _acceptance(step, outcome)
    items = _listed(trust.assumptions)
    if trust.lemma_is_admitted:
        return Note(
            "admitted", "bad", f"{lemma} is admitted, not proved. It may rest on:", items, tag="assumed"
        )
    if trust.basis == "axioms" and acceptance == "proved":
        return Note(
            "proved from axioms", "info", f"{lemma} is proved from these axioms:", items, tag="assumed"
        )
    if trust.basis:
        return Note("assumed", "warn", f"{lemma} is accepted, but may rest on:", items)
    tone, text = {
        "undone": ("muted", f"{lemma} was accepted, and is undone with the cell"),
        "recorded": ("muted", f"{lemma} was accepted when the recording was made"),
        "proved": ("good", lemma),
    }[acceptance]
    return Note(acceptance, tone, text)


def _listed(assumptions: Sequence[Assumption]) -> tuple[str, ...]:
    """The last few, with the gaps after the axioms. A lemma that rests only on axioms lists them all."""
    axioms = [each.description for each in assumptions if each.kind in ("axiom", "declared")]
    others = [each.description for each in assumptions if each.kind not in ("axiom", "declared")]
    shown = tuple((*axioms, *others)[-_MOST_ASSUMPTIONS:] if others else axioms)
    hidden = len(assumptions) - len(shown)
    return (*shown, f"and {hidden} from further up") if hidden else shown
