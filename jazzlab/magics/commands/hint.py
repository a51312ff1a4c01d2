"""Shows the hints for an exercise: one more each time.

%hint NAME
"""

from jazzlab.magics import Session
from jazzlab.magics.commands._exercises import Study, markdown, named_exercise


def run(session: Session, line: str) -> None:
    exercise, shown = named_exercise(session, "hint", line), session.slot(Study).hints_shown
    shown[exercise.name] += 1
    total = len(exercise.hints)
    hints = exercise.hints[: shown[exercise.name]]
    paragraphs = [f"**Hint {number} of {total}.** {hint}" for number, hint in enumerate(hints, 1)]
    if len(hints) < total:
        paragraphs.append("*Run this again for the next hint.*")
    else:
        way_out = f" `%solution {exercise.name}` shows an answer." if exercise.solution else ""
        paragraphs.append(f"*There are no {'more ' * bool(total)}hints.{way_out}*")
    session.show(markdown("\n\n".join(paragraphs)))
