"""Judges one answer in a fresh process, within limits, and leaves none of its processes or files behind."""

from __future__ import annotations

import json
from dataclasses import dataclass
from threading import Event
from typing import Literal

from jazzlab import host
from jazzlab.course.exercises import Exercise

_WORKER = "jazzlab.course.assignments.worker"


@dataclass(frozen=True)
class Limits:
    """For one answer, with all the tools that it starts."""

    seconds: float = 120
    megabytes: int = 2048


@dataclass(frozen=True)
class Mark:
    status: Literal["passed", "failed", "not graded"]
    reason: str = ""
    html: str = ""
    """What `%check` would have shown."""


def judge_apart(exercise: Exercise, answer: str, limits: Limits, cancelled: Event) -> Mark:
    with host.temporary_folder() as scratch:
        environment = {"TMPDIR": str(scratch), "MPLBACKEND": "agg"}
        child, connection = host.start_worker(_WORKER, folder=scratch, environment=environment)
        with connection, child:
            try:
                connection.send((exercise, answer))
                child.family.wait_for(
                    lambda seconds: connection.poll(seconds) or cancelled.is_set(),
                    host.Limits(limits.seconds, limits.megabytes),
                    "it",
                )
                if not connection.poll():
                    return Mark("not graded", "grading was interrupted")
                return Mark(**json.loads(connection.recv_bytes()))
            except host.LimitReached as stopped:
                return Mark("failed", stopped.message)
            except (EOFError, OSError):
                return Mark("failed", "the process that judged it ended without a result")
