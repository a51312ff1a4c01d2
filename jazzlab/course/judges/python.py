"""Judges Python. The answer runs in a process of its own, and only plain data comes back from it.

So an endless loop is stopped, the notebook's variables are safe, and an answer cannot patch its judge.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from jazzlab import host, resources
from jazzlab.course.exercises import BadExercise, Exercise
from jazzlab.course.judgement import Finding, Judgement
from jazzlab.course.judges.constructs import source_verdict
from jazzlab.course.judges.python_process import Link, Raised
from jazzlab.course.judges.python_source import plain_python, python_constructs
from jazzlab.course.judges.scripts import AnswerFault, fault_verdict, run_script, run_tests
from jazzlab.errors import Unavailable
from jazzlab.source import Source
from jazzlab.verdict import Verdict
from jazzlab.workspace.folders import search_path

SECONDS = 30
_SECONDS_TO_START = 120
_TITLES = {"tests": "Tests", "script": "Result", "source": "Source"}
_BY = "Python"
_MOST_PRINTED = 4000


class Answer:
    """What a script's `judge` is given: `answer.x` is the answer's variable or function `x`."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        return self._link.ask("get", name)


@dataclass(frozen=True)
class Confinement:
    """What a Python answer may reach when it is graded."""

    files: Mapping[str, bytes]
    """What the students were given. The answer runs in a folder with a copy of these."""
    hidden: tuple[Path, ...] = ()
    """Folders that it must not read, even if they lie among Python's libraries or the examples."""
    sandboxed: bool = True


def judge_python(exercise: Exercise, answer: Source, confinement: Confinement | None = None) -> Judgement:
    answer = Source.of(plain_python(answer.text), answer.name)
    with TemporaryFile() as printed, _place(exercise, confinement) as (folders, options):
        child, connection = host.start_worker(Link.__module__, stdout=printed, stderr=printed, **options)
        with connection, child:
            findings = tuple(_findings(exercise, answer, _Watched(child, connection, answer), folders))
        printed.seek(0)
        return Judgement(exercise, findings, printed=printed.read(_MOST_PRINTED).decode(errors="replace"))


@contextmanager
def _place(
    exercise: Exercise, confinement: Confinement | None
) -> Iterator[tuple[list[Path], dict[str, Any]]]:
    """The folders in which the answer finds files, and the options that start its process there."""
    folders = search_path(exercise.home)
    if confinement is None:
        yield folders, {}
        return
    with host.temporary_folder() as scratch:
        for name, content in confinement.files.items():
            host.write_file(scratch / name, content)
        hidden = [*confinement.hidden, exercise.home, exercise.path.parent, resources.NOTEBOOKS]
        examples = [folder for folder in folders if folder.resolve() not in map(Path.resolve, hidden)]
        prefix = host.sandbox(scratch, examples, hidden) if confinement.sandboxed else ()
        yield [scratch, *examples], {"folder": scratch, "prefix": prefix}


def _findings(exercise: Exercise, answer: Source, link: _Watched, folders: list[Path]) -> Iterator[Finding]:
    try:
        try:
            link.ask("start", exercise.context, [*map(str, folders)])
        except AnswerFault as error:
            raise BadExercise(f"{exercise.path}: its context fails: {error.message}") from None
        link.deadline = time.monotonic() + SECONDS
        link.ask("run", answer.text)
        for options in exercise.judges:
            verdict = _verdict(exercise, options, answer, link)
            yield Finding(_TITLES[options["kind"]], verdict)
            if not verdict:
                return
    except (AnswerFault, Unavailable) as error:
        yield Finding("Your code", fault_verdict(error, _BY))


def _verdict(exercise: Exercise, options: Mapping[str, Any], answer: Source, link: Link) -> Verdict:
    if options["kind"] == "source":
        return source_verdict(python_constructs(answer), {**options, "forbid": [*options["forbid"], "eval"]})
    if options["kind"] == "script":
        return run_script(exercise, options["code"], Answer(link), _BY)
    name = options.get("function", exercise.function)
    if not callable(function := link.ask("get", name)):
        raise AnswerFault(f"`{name}` must be a function")
    return run_tests(exercise, options["code"], name, function, _BY)


class _Watched(Link):
    """The judge's end of the link. It keeps the time limit, and turns each failure into an `AnswerFault`."""

    def __init__(self, child: host.Child, connection: Connection, answer: Source) -> None:
        super().__init__(connection)
        self._child, self._answer = child, answer
        self.deadline = time.monotonic() + _SECONDS_TO_START

    def _receive(self) -> Any:
        if (left := self.deadline - time.monotonic()) < 0:
            raise host.TimedOut("its time is used up")
        self._child.family.wait_for(self._connection.poll, host.Limits(left), "it")
        return super()._receive()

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
        except host.TimedOut:
            raise AnswerFault(f"your code was stopped after {SECONDS} seconds") from None
        except (EOFError, OSError):
            if self._child.was_killed():
                raise Unavailable("the process that ran your code was killed from outside") from None
            raise AnswerFault("your code ended its Python process") from None
