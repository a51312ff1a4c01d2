"""A learner's best attempt at each exercise, kept on disk.

Each exercise has its own file, `.jazzlab-progress/NAME.json`, so that two kernels never write the same one:
`{"version": 1, "status": "tried" | "recorded" | "solved", "time": seconds since 1970, "answer": text}`.
"""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from jazzlab import host
from jazzlab.errors import JazzLabError

if TYPE_CHECKING:
    from jazzlab.course.judgement import Judgement

FORMAT = 1
FOLDER = ".jazzlab-progress"
STATUSES = ("tried", "recorded", "solved")
"""From worst to best. A proof is "recorded" when it matched a recording, and EasyCrypt did not check it."""


class NewerFormat(JazzLabError):
    """The record was written by a later JazzLab, and must not be overwritten."""


@dataclass(frozen=True)
class Attempt:
    status: str
    time: float
    """When the exercise was last checked, whatever the result."""
    answer: str
    """The latest answer that earned this status."""

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def from_json(cls, content: bytes, name: str) -> Attempt:
        """`name` stands for the file in errors."""
        data = None
        with suppress(ValueError):
            data = json.loads(content)
        match data:
            case {"version": int(version)} if version > FORMAT:
                raise NewerFormat(f"{name} has format {version}, and this JazzLab reads format {FORMAT}")
            case {"version": 1, "status": status, "time": int(when) | float(when), "answer": str(answer)}:
                if status in STATUSES:
                    return cls(status, when, answer)
        raise JazzLabError(f"{name} is damaged")


def read_attempts(root: Path) -> tuple[dict[str, Attempt], list[str]]:
    """The attempts by exercise, and a message for each file that could not be read."""
    attempts, problems = {}, []
    for path in sorted((root / FOLDER).glob("[!.]*.json")):
        try:
            attempts[path.stem] = _read(path)
        except (JazzLabError, OSError) as error:
            problems.append(str(error))
    return attempts, problems


def record(root: Path, judgement: Judgement, answer: str) -> None:
    """Keeps the result of a `%check`. Running the untouched starter, as Run All does, is no attempt."""
    if answer.split() != judgement.exercise.starter.split():
        status = judgement.status if judgement.status in STATUSES else "tried"
        merge(root, judgement.exercise.name, Attempt(status, time.time(), answer.strip("\n")))


def merge(root: Path, name: str, attempt: Attempt) -> None:
    """Stores the better of this attempt and the stored one, so that a solved exercise stays solved."""
    path = root / FOLDER / f"{name}.json"
    both = [attempt]
    try:
        both.append(_read(path))
    except NewerFormat:
        raise
    except (FileNotFoundError, JazzLabError):
        pass
    best = max(both, key=lambda each: (STATUSES.index(each.status), each.time))
    host.write_file(path, replace(best, time=max(each.time for each in both)).to_json())


def _read(path: Path) -> Attempt:
    return Attempt.from_json(path.read_bytes(), f"{FOLDER}/{path.name}")
