"""Judges one answer in a fresh process, within limits, and leaves none of its processes or files behind."""

from __future__ import annotations

import json
from dataclasses import dataclass
from threading import Event
from typing import Literal

from jazzlab import host
from jazzlab.course.exercises import Exercise
from jazzlab.course.judges.python import Confinement

_WORKER = "jazzlab.course.assignments.worker"


@dataclass(frozen=True)
class Limits(host.Limits):
    """For one answer, with all the tools that it starts."""

    seconds: float = 120
    megabytes: int = 2048


@dataclass(frozen=True)
class Mark:
    status: Literal["passed", "failed", "not graded", "by hand"]
    reason: str = ""
    html: str = ""
    """What `%check` would have shown."""
    points: float = 0
    """Those that the lecturer entered, for the status "by hand"."""
    comment: str = ""

    def earned(self, most: float) -> float:
        return most if self.status == "passed" else self.points


def judge_apart(
    exercise: Exercise, answer: str, limits: Limits, cancelled: Event, confinement: Confinement | None = None
) -> Mark:
    with host.temporary_folder() as scratch:
        environment = {"TMPDIR": str(scratch), "MPLBACKEND": "agg"}
        child, connection = host.start_worker(_WORKER, folder=scratch, environment=environment)
        with connection, child:
            try:
                connection.send((exercise, answer, confinement))
                child.family.wait_for(lambda wait: connection.poll(wait) or cancelled.is_set(), limits, "it")
                if not connection.poll():
                    return Mark("not graded", "grading was interrupted")
                return Mark(**json.loads(connection.recv_bytes()))
            except host.LimitReached as stopped:
                # In the other languages it is our check that runs, and not the answer.
                return Mark("failed" if exercise.language == "python" else "not graded", stopped.message)
            except (EOFError, OSError):
                return Mark("not graded", "the process that judged it was killed, or ended without a result")
