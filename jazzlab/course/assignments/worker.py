"""The process that judges one answer. It has the lecturer's exercise, and of the student's only a text."""

from __future__ import annotations

import ctypes
import json
import resource
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from multiprocessing.connection import Connection
from threading import Thread

import psutil

from jazzlab.course.assignments.isolation import Mark
from jazzlab.course.exercises import Exercise
from jazzlab.course.judging import judge
from jazzlab.display.judgement import judgement_view
from jazzlab.errors import JazzLabError

_LARGEST_FILE = 256 << 20
_PR_SET_CHILD_SUBREAPER = 36


def mark(exercise: Exercise, answer: str) -> Mark:
    try:
        judgement = judge(replace(exercise, hints=()), answer)
        html = judgement_view(judgement).html
    except MemoryError:
        return Mark("failed", "it ran out of memory")
    except JazzLabError as error:
        return Mark("not graded", error.message)
    except Exception as error:
        return Mark("not graded", f"its check failed with {type(error).__name__}: {error}")
    if judgement.passed:
        return Mark("passed", html=html)
    return Mark("failed" if judgement.graded else "not graded", judgement.findings[-1].verdict.message, html)


def _main(connection: Connection) -> None:
    with suppress(ValueError):  # unless there is a lower limit already
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
    if sys.platform == "linux":
        # A process that the answer detaches stays our descendant, where the grader finds it.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    exercise, answer = connection.recv()
    watcher = Thread(target=_end_with_the_grader, args=(connection,))
    watcher.start()
    try:
        result = mark(exercise, answer)
    except BaseException as error:  # such as a test that calls exit()
        result = Mark("not graded", f"its check ended with {type(error).__name__}")
    connection.send_bytes(json.dumps(asdict(result)).encode())
    watcher.join()


def _end_with_the_grader(connection: Connection) -> None:
    """The grader sends nothing more, so this wakes only if it was killed before it could kill us."""
    connection.poll(None)
    for process in [*psutil.Process().children(recursive=True), psutil.Process()]:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
