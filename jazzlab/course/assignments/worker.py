"""The process that judges one answer. It has the lecturer's exercise, and of the student's only a text."""

from __future__ import annotations

import json
from dataclasses import asdict, replace

from jazzlab import host
from jazzlab.course.assignments.isolation import Mark
from jazzlab.course.exercises import Exercise
from jazzlab.course.judges.python import Confinement
from jazzlab.course.judging import Judge
from jazzlab.display.judgement import judgement_view
from jazzlab.errors import JazzLabError

# The student's kernel may have the module, and a test there accepts NumPy's numbers.
_NOT_THE_ANSWERS_FAULT = ("ModuleNotFoundError", "the judge reads only")


def mark(exercise: Exercise, answer: str, confinement: Confinement | None = None) -> Mark:
    try:
        with Judge(confinement) as judge:
            judgement = judge.judge(replace(exercise, hints=()), answer)
        html = judgement_view(judgement).html
    except JazzLabError as error:
        return Mark("not graded", error.message)
    except BaseException as error:  # also a test that calls exit()
        return Mark("not graded", f"its check failed with {type(error).__name__}: {error}")
    if judgement.passed:
        return Mark("passed", html=html)
    reason = judgement.findings[-1].verdict.message
    is_decided = judgement.graded and not reason.startswith(_NOT_THE_ANSWERS_FAULT)
    return Mark("failed" if is_decided else "not graded", reason, html)


if __name__ == "__main__":
    connection = host.join_parent()
    connection.send_bytes(json.dumps(asdict(mark(*connection.recv()))).encode())
    connection.poll(None)  # The processes that this one has adopted are found only while it lives.
