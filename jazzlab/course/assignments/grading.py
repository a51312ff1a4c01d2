"""Marks the submissions, and tries an assignment on its own solutions and starters."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from jazzlab import host
from jazzlab.course.assignments.answer_cells import Attempt, Found
from jazzlab.course.assignments.isolation import Limits, Mark, judge_apart
from jazzlab.course.assignments.questions import Question, Sheet
from jazzlab.course.assignments.release import release_files
from jazzlab.course.assignments.submissions import Submission
from jazzlab.course.exercises import Exercise
from jazzlab.course.judges.python import Confinement
from jazzlab.settings import find_tool

Progress = Callable[[str, int, int], None]
"""Is told a stage's name, how many of its answers are judged, and how many there are."""

_Attempt = tuple[str, str]  # a question's name and an answer


@dataclass(frozen=True)
class Result:
    """One student's marks, by the question's name."""

    submission: Submission
    marks: Mapping[str, Mark]


class Grader:
    """Judges answers to the questions of an assignment, several at a time."""

    def __init__(
        self,
        sheets: Sequence[Sheet],
        limits: Limits,
        jobs: int | None = None,
        progress: Progress = lambda *_: None,
        *,
        sandbox: bool = True,
        hidden: Iterable[Path] = (),
    ) -> None:
        """Python answers run in a sandbox, if the system allows one, where `hidden` folders are not seen."""
        self.questions = [question for sheet in sheets for question in sheet.questions]
        self._exercises = {each.name: each.exercise for each in self.questions if each.exercise}
        self._limits, self._jobs, self._progress = limits, jobs or _processors(), progress
        self.unconfined: str | None = None
        """Why Python answers will run with the user's rights. None if they will not."""
        self._confinement = None
        if any(each.language == "python" for each in self._exercises.values()):
            self.unconfined = host.why_no_sandbox() if sandbox else "the sandbox is turned off"
            secret = (*hidden, *(sheet.path.resolve().parent for sheet in sheets))
            self._confinement = Confinement(release_files(sheets), secret, self.unconfined is None)

    def try_out(self) -> Iterator[tuple[bool, str]]:
        """Lists solutions that fail and starters that pass (True), and questions not tried (False)."""
        solutions = self._solutions()
        starters = self._judge("Starters", ((name, each.starter) for name, each in self._exercises.items()))
        for name, exercise in self._exercises.items():
            if (solution := solutions.get(name)) is None:
                yield False, f"{name} has no solution to try"
            elif _lacks_prover(exercise):
                yield False, f"{name} was not tried: {solution.reason}"
            elif solution.status != "passed":
                yield True, f"the solution of {name} does not pass: {solution.reason}"
            if starters[name, exercise.starter].status == "passed":
                yield True, f"{name} passes without an answer"

    def ungradable(self) -> dict[str, str]:
        """The questions that cannot be graded on this machine, each with the reason."""
        reasons = {each.name: "it is to be marked by hand" for each in self.questions if not each.exercise}
        for name, mark in self._solutions().items():
            if mark.status != "passed":
                reasons[name] = f"the lecturer's solution does not pass here: {mark.reason}"
        return reasons | {name: _NO_PROVER for name, each in self._exercises.items() if _lacks_prover(each)}

    def grade(self, submissions: Sequence[Submission], ungradable: Mapping[str, str]) -> list[Result]:
        """Judges the likeliest reading of each answer, and the other readings only if that fails."""
        found = [
            (question.name, each.found[question.cell])
            for each in submissions
            for question in self.questions
            if question.name not in ungradable and question.cell in each.found
        ]
        judged = self._judge(
            "Answers", ((name, a.readings[0]) for name, each in found for a in each.attempts)
        )
        others = (
            (name, reading)
            for name, each in found
            if any(judged[name, attempt.readings[0]].status != "passed" for attempt in each.attempts)
            for attempt in (*each.attempts, *each.drafts)
            for reading in attempt.readings
            if (name, reading) not in judged
        )
        judged |= self._judge("Other readings", others)

        def mark(question: Question, submission: Submission) -> Mark:
            if question.cell not in submission.found:
                # A person may find an answer in prose that no rule does.
                result = Mark("failed" if question.exercise else "not graded", "no answer was found")
            elif question.name in ungradable:
                return Mark("not graded", ungradable[question.name])
            else:
                result = _decide(question.name, submission.found[question.cell], judged)
            if result.status == "failed" and submission.doubt:
                return Mark("not graded", f"{result.reason}, but {submission.doubt}")
            return result

        return [Result(each, {q.name: mark(q, each) for q in self.questions}) for each in submissions]

    def _solutions(self) -> dict[str, Mark]:
        attempts = ((name, each.solution) for name, each in self._exercises.items() if each.solution)
        return {name: mark for (name, _), mark in self._judge("Solutions", attempts).items()}

    def _judge(self, stage: str, attempts: Iterable[_Attempt]) -> dict[_Attempt, Mark]:
        """Judges each distinct answer once. Those with a cycle budget run last, one at a time."""
        distinct, cancelled = dict.fromkeys(attempts), Event()
        timed = {name for name, each in self._exercises.items() if _is_timed(each)}
        marks: dict[_Attempt, Mark] = {}
        if distinct:
            self._progress(stage, 0, len(distinct))
        for alone in (False, True):
            pool = ThreadPoolExecutor(1 if alone else self._jobs)
            try:
                batch = (each for each in distinct if (each[0] in timed) == alone)
                futures = {pool.submit(self._judge_one, *each, cancelled): each for each in batch}
                for future in as_completed(futures):
                    marks[futures[future]] = future.result()
                    self._progress(stage, len(marks), len(distinct))
            except BaseException:
                cancelled.set()
                raise
            finally:
                pool.shutdown(cancel_futures=True)
        return marks

    def _judge_one(self, name: str, answer: str, cancelled: Event) -> Mark:
        if _lacks_prover(exercise := self._exercises[name]):
            return Mark("not graded", _NO_PROVER)
        return judge_apart(exercise, answer, self._limits, cancelled, self._confinement)


def _decide(name: str, found: Found, judged: Mapping[_Attempt, Mark]) -> Mark:
    """The mark on which all the attempts agree."""

    def best(attempt: Attempt) -> Mark:
        marks = (judged[name, text] for text in attempt.readings if (name, text) in judged)
        return min(marks, key=lambda mark: ("passed", "not graded", "failed").index(mark.status))

    marks = [(attempt.place, best(attempt)) for attempt in found.attempts]
    if all(mark.status == "failed" for _, mark in marks):
        marks += [(each.place, best(each)) for each in found.drafts if best(each).status == "passed"]
    if len({mark.status for _, mark in marks}) == 1:
        return best(found.attempts[-1])
    outcomes = "; ".join(f"{place}: {mark.status}" for place, mark in marks)
    return Mark("not graded", f"it is unclear which text is the answer ({outcomes})")


_NO_PROVER = "a proof needs the real EasyCrypt, and this machine has none"


def _lacks_prover(exercise: Exercise) -> bool:
    return exercise.language == "easycrypt" and find_tool("easycrypt") is None


def _is_timed(exercise: Exercise) -> bool:
    return any(judge["kind"] == "cycles" for judge in exercise.judges)


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
