"""What `%check`, `%hint` and `%solution` share."""

from __future__ import annotations

from collections import Counter

from jazzlab.course.exercises import Exercise, find_exercise
from jazzlab.course.judging import Judge
from jazzlab.display import View
from jazzlab.magics import Arguments, CommandError, Session


class Study:
    """`session.slot(Study)` is the notebook's judge, and how many hints it has shown."""

    def __init__(self, session: Session) -> None:
        self.judge = Judge()
        self.hints_shown: Counter[str] = Counter()
        self.statuses: dict[str, str] = {}
        """What the latest `%check` of each exercise said."""

    def close(self) -> None:
        self.judge.close()


def named_exercise(session: Session, command: str, line: str) -> Exercise:
    words = Arguments.parse(line).words
    if len(words) != 1:
        raise CommandError(f"%{command} needs the name of one exercise", hint=f"Write it as %{command} NAME.")
    return find_exercise(words[0], session.folder)


def markdown(text: str) -> View:
    return View("", text, {"text/markdown": text})


def fenced(exercise: Exercise, code: str) -> str:
    return f"```{exercise.language}\n{code}\n```"
