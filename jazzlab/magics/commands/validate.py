"""Fails unless the named exercises are solved. nbgrader's Validate button relies on it.

%validate NAME ...

`jazzlab assign` ends a notebook with this. An exercise counts if its latest `%check` in this kernel said
"solved".
"""

from __future__ import annotations

from jazzlab.display.notice import notice
from jazzlab.errors import JazzLabError
from jazzlab.magics import CommandError, Session
from jazzlab.magics.commands._exercises import Study
from jazzlab.magics.proofs import Proofs
from jazzlab.magics.usage import Option, Usage

USAGE = Usage((Option("lemmas", "Lemmas of the notebook that must be proved too", "NAME,..."),))


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    lemmas = [name for name in str(arguments.options.get("lemmas", "")).split(",") if name]
    if not arguments.words and not lemmas:
        raise CommandError("%validate needs the names of exercises", hint="Write it as %validate NAME ...")
    statuses = {
        name: session.slot(Study).statuses.get(name, "no answer has been checked") for name in arguments.words
    }
    statuses |= {name: "solved" if _is_proved(session, name) else "not proved" for name in lemmas}
    if unsolved := [f"{name} ({status})" for name, status in statuses.items() if status != "solved"]:
        hint = "Run the whole notebook. The output of each answer cell says what is missing."
        raise JazzLabError(f"not solved: {', '.join(unsolved)}", hint=hint)
    session.show(notice(f"Solved: {', '.join(statuses)}. Grading may run further, hidden checks.", "good"))


def _is_proved(session: Session, lemma: str) -> bool:
    proofs = session.existing(Proofs)
    if proofs is None or proofs.prover.live is None:
        return False
    return any(
        lemma in step.reply.added("lemma")
        and all(each.kind not in ("admit", "weak") for each in step.trust.assumptions)
        for step in proofs.prover.history()
    )
