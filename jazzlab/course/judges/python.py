"""Judges Python. The answer runs in a process of its own, and only plain data comes back from it.

So an endless loop is stopped, the notebook's variables are safe, and an answer cannot patch its judge.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from tempfile import TemporaryFile
from typing import Any

from jazzlab import host
from jazzlab.course.exercises import BadExercise, Exercise
from jazzlab.course.judgement import Finding, Judgement
from jazzlab.course.judges.python_process import Link, Raised
from jazzlab.course.judges.scripts import AnswerFault, fault_verdict, run_script, run_tests
from jazzlab.source import Source
from jazzlab.verdict import Verdict

SECONDS = 30
_BY = "Python"
_MOST_PRINTED = 4000


class Answer:
    """What a script's `judge` is given: `answer.x` is the answer's variable or function `x`."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        return self._link.ask("get", name)


def judge_python(exercise: Exercise, answer: Source) -> Judgement:
    with TemporaryFile() as printed:
        child, connection = host.start_worker(Link.__module__, stdout=printed, stderr=printed)
        with connection, child:
            findings = _findings(exercise, answer, _Watched(connection, answer))
        printed.seek(0)
        return Judgement(exercise, findings, printed=printed.read(_MOST_PRINTED).decode(errors="replace"))


def _findings(exercise: Exercise, answer: Source, link: Link) -> tuple[Finding, ...]:
    try:
        link.ask("start", str(exercise.home), exercise.context)
    except AnswerFault as error:
        raise BadExercise(f"{exercise.path}: its context fails: {error.message}") from None
    findings, link.deadline = [], time.monotonic() + SECONDS
    try:
        link.ask("run", answer.text)
        for options in exercise.judges:
            title = "Tests" if options["kind"] == "tests" else "Result"
            findings.append(Finding(title, _verdict(exercise, options, link)))
            if not findings[-1].verdict:
                break
    except AnswerFault as error:
        findings.append(Finding("Your code", fault_verdict(error, _BY)))
    return tuple(findings)


def _verdict(exercise: Exercise, options: Mapping[str, Any], link: Link) -> Verdict:
    if options["kind"] == "script":
        return run_script(exercise, options["code"], Answer(link), _BY)
    name = options.get("function", exercise.function)
    if not callable(function := link.ask("get", name)):
        raise AnswerFault(f"`{name}` must be a function")
    return run_tests(exercise, options["code"], name, function, _BY)


class _Watched(Link):
    """The judge's end, which takes nothing on trust."""

    def __init__(self, connection: Connection, answer: Source) -> None:
        super().__init__(connection)
        self._answer = answer

    def reply(self, request: Any) -> None:
        try:
            super().reply(request)
        except (AssertionError, TypeError, ValueError, LookupError, AttributeError) as error:
            raise AnswerFault(f"a function that the judge passed in refused a call: {error}") from None

    def ask(self, *request: Any) -> Any:
        try:
            return super().ask(*request)
        except Raised as error:
            span = None
            with suppress(IndexError, TypeError):
                span = self._answer.line_span(error.line) if error.line else None
            hint = "An answer sees what its exercise gives it, and nothing from other cells."
            raise AnswerFault(
                error.message, span, hint=hint * error.message.startswith("NameError")
            ) from None
        except TimeoutError:
            raise AnswerFault(f"your code was stopped after {SECONDS} seconds") from None
        except (EOFError, OSError):
            raise AnswerFault("your code ended its Python process") from None
