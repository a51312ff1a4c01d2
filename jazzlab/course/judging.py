"""Judges an answer, given as text. Nothing here needs a kernel or an earlier cell."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from jazzlab.course.exercises import Exercise
from jazzlab.course.judgement import Judgement
from jazzlab.source import Source

if TYPE_CHECKING:
    from pathlib import Path

    from jazzlab.course.judges.proof import ExerciseProver
    from jazzlab.course.judges.python import Confinement


def judge(exercise: Exercise, answer: str) -> Judgement:
    """Judges one answer. Raises only for a fault in the exercise, never for one in the answer."""
    with Judge() as once:
        return once.judge(exercise, answer)


class Judge(AbstractContextManager["Judge"]):
    """Judges many answers. It keeps its EasyCrypt between them, so that a library is loaded once."""

    def __init__(self, confinement: Confinement | None = None) -> None:
        self._confinement = confinement
        self._prover: ExerciseProver | None = None

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._prover:
            self._prover.close()
        self._prover = None

    def judge(self, exercise: Exercise, answer: str, *, timed: bool = True) -> Judgement:
        """Without `timed`, cycle budgets are left out."""
        source = Source.of(answer, "your answer")
        if exercise.language == "jasmin":
            from jazzlab.course.judges.jasmin import judge_jasmin

            return judge_jasmin(exercise, source, timed)
        if exercise.language == "python":
            from jazzlab.course.judges.python import judge_python

            return judge_python(exercise, source, self._confinement)
        from jazzlab.course.judges.proof import judge_proof

        return judge_proof(exercise, source, self.prover(exercise.home))

    def prover(self, folder: Path) -> ExerciseProver:
        from jazzlab.course.judges.proof import ExerciseProver

        if self._prover is None or self._prover.theories.folder != folder:
            self.close()
            self._prover = ExerciseProver(folder)
        return self._prover
