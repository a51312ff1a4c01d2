"""Shows a solution of an exercise, and why it works.

%solution NAME
"""

from jazzlab.magics import CommandError, Session
from jazzlab.magics.commands._exercises import fenced, markdown, named_exercise


def run(session: Session, line: str) -> None:
    exercise = named_exercise(session, "solution", line)
    if not exercise.solution:
        raise CommandError(f"{exercise.name} comes without a solution")
    parts = [f"**A solution: {exercise.title}**", fenced(exercise, exercise.solution), exercise.explanation]
    session.show(markdown("\n\n".join(filter(None, parts))))
