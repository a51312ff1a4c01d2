"""Finds the answer to each question among a student's cells, which may be copied, split or merged.

Each cell is cut into *pieces*: round text that was handed out, before a `%%` line and after a `%check`. A
piece that defines what a question asks for is an *attempt*. It is not known which of the pieces next to it
belong to it, so an attempt has several *readings*, and is right if one of them is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from typing import Any

from jazzlab.course.answers import CHECK_LINE, code_of
from jazzlab.course.assignments import validation
from jazzlab.course.assignments.python_needs import needed_code
from jazzlab.course.assignments.questions import Sheet
from jazzlab.course.assignments.sheets import role_of
from jazzlab.course.exercises import Exercise

_HEADER = re.compile(r"^[ \t]*%%(python|jasmin|easycrypt)\b", re.MULTILINE)
_FENCED = re.compile(r"^```.*\n((?:.*\n)*?)```", re.MULTILINE)
_DEFINITION = {
    "jasmin": r"^[^/\n]*\bfn\s+({})\b",
    "easycrypt": r"^[ \t]*(?:lemma|e?hoare|phoare|equiv)\s+({})(?![\w'])",
    "python": r"^(?:def\s+|(?=\w+\s*(?::.*)?=[^=]))({})\b",
}


@dataclass(frozen=True)
class Cell:
    """A cell of a submitted notebook."""

    place: str
    """Its file and its number, for a message."""
    id: str | None
    grade_id: str | None
    is_code: bool
    source: str


@dataclass(frozen=True)
class Attempt:
    place: str
    readings: tuple[str, ...]
    """The texts that the student may have meant, the likeliest first."""


@dataclass(frozen=True)
class Found:
    """All that a student wrote for one question."""

    attempts: tuple[Attempt, ...]
    """Those with an equal claim to be the answer. If their marks differ, there is no mark."""
    drafts: tuple[Attempt, ...] = ()
    """Those outside the answer cell, which matter only if they are right and the answer is not."""


@dataclass(frozen=True)
class _Piece:
    cell: Cell
    text: str
    question: str | None = None
    """The `grade_id` of the answer that its `%check`, or else its cell's metadata, says that it is."""
    is_given: bool = False
    is_quoted: bool = False
    """It is a code block in Markdown."""


def find_answers(notebooks: Sequence[Sequence[Cell]], sheets: Sequence[Sheet]) -> dict[str, Found]:
    """By the `grade_id` of the answer cell. A question with no trace in the notebooks is left out."""
    released = [cell for sheet in sheets for cell in sheet.student.cells]
    grade_ids = {cell.get("id"): role_of(cell).get("grade_id") for cell in released if cell.get("id")}
    notebooks = [[replace(c, grade_id=c.grade_id or grade_ids.get(c.id)) for c in each] for each in notebooks]
    questions = [question for sheet in sheets for question in sheet.questions]
    exercises = {each.cell: None for each in questions} | {
        q.cell: q.exercise for q in questions if q.exercise
    }
    given = {
        cell.source.strip()
        for cell in released
        if role_of(cell).get("grade_id") not in exercises and code_of(cell.source).strip()
    }
    notebooks = [[cell for cell in cells if cell.grade_id != validation.GRADE_ID] for cells in notebooks]
    pieces = [[piece for cell in cells for piece in _cut(cell, given, exercises)] for cells in notebooks]
    found = {
        name: _code_answer(pieces, name, exercise) if exercise else _prose_answer(pieces, name, released)
        for name, exercise in exercises.items()
    }
    return {name: each for name, each in found.items() if each.attempts}


def _cut(cell: Cell, given: Iterable[str], answers: Mapping[str, object]) -> Iterator[_Piece]:
    own = cell.grade_id if cell.grade_id in answers else None
    merged = sorted((text for text in given if text in cell.source), key=len, reverse=True)
    pattern = rf"(?m)^[ \t]*({'|'.join(map(re.escape, merged))})[ \t]*$"
    for number, part in enumerate(re.split(pattern, cell.source) if merged else [cell.source]):
        if number % 2:
            yield _Piece(cell, part, is_given=True)
            continue
        if not cell.is_code and _FENCED.search(part):
            yield _Piece(cell, part, own)
            continue
        ends = {each.start() for each in _HEADER.finditer(part)} | {
            c.end() for c in CHECK_LINE.finditer(part)
        }
        for start, end in zip([0, *sorted(ends)], [*sorted(ends), len(part)], strict=True):
            check = CHECK_LINE.search(text := part[start:end])
            # `%check` comes first, since a pasted cell keeps the metadata of the one it was copied from.
            checked = check[1] if check and check[1] in answers and cell.is_code else None
            if text.strip():
                yield _Piece(cell, text, checked or own)


def _prose_answer(notebooks: Sequence[Sequence[_Piece]], name: str, released: Sequence[Any]) -> Found:
    """For a person to read: the answer cell, and the cells that the student added after it."""
    index = [role_of(cell).get("grade_id") for cell in released].index(name)
    starter, prompt = released[index].source, released[index - 1].source.strip()
    attempts = []
    for pieces in notebooks:
        # If the cell has lost its metadata, it is what follows the question's text.
        starts = [n for n, each in enumerate(pieces) if each.question == name]
        starts += [n + 1 for n, each in enumerate(pieces) if each.is_given and each.text == prompt]
        if starts and (run := [*_run(pieces[starts[0] :], name)]):
            run += [each for each in pieces[starts[0] + len(run) :] if each.question == name]
            text = "\n\n".join(each.text.strip("\n") for each in run)
            attempts.append(Attempt(run[0].cell.place, (text,)))
    return Found(_distinct(each for each in attempts if not _is_same(each, starter)) or _distinct(attempts))


def _code_answer(notebooks: Sequence[Sequence[_Piece]], name: str, exercise: Exercise) -> Found:
    answers: list[Attempt] = []
    drafts: list[Attempt] = []
    remains: list[Attempt] = []  # marked as the answer, but without the definition
    quotes: list[Attempt] = []
    for everything in notebooks:
        pieces = [*_in_language(everything, name, exercise.language)]
        heads = [n for n, each in enumerate(pieces) if not each.is_given and _defines(each.text, exercise)]
        for n, piece in enumerate(pieces):
            if n in heads or (piece.question == name and code_of(piece.text).strip()):
                start = max((head + 1 for head in heads if head < n), default=0)
                end = min((head for head in heads if head > n), default=len(pieces))
                attempt, is_claimed = _attempt(pieces[start:n], piece, pieces[n + 1 : end], name, exercise)
                if exercise.language == "python":
                    attempt = _with_needs(attempt, pieces, n, exercise)
                unclaimed = quotes if piece.is_quoted else drafts
                (remains if n not in heads else answers if is_claimed else unclaimed).append(attempt)

    def worked_on(attempts: list[Attempt]) -> tuple[Attempt, ...]:
        return _distinct(each for each in attempts if not _is_same(each, exercise.starter))

    ranked = (answers, drafts, remains, quotes)
    best = next(filter(None, map(worked_on, ranked)), None) or _distinct(answers + remains + drafts)
    return Found(best, tuple(each for each in worked_on(drafts + remains + quotes) if each not in best))


def _in_language(pieces: Iterable[_Piece], name: str, language: str) -> Iterator[_Piece]:
    """Without those that are headed as another language. Of Markdown, its code blocks if it has any."""
    for piece in pieces:
        header = _HEADER.search(piece.text)
        if not piece.is_given and not piece.cell.is_code and (blocks := _FENCED.findall(piece.text)):
            yield from (replace(piece, text=block, is_quoted=True) for block in blocks)
        elif piece.is_given or piece.question == name or not header or header[1] == language:
            yield piece


def _defines(text: str, exercise: Exercise) -> bool:
    """Whether the text defines the function, lemma or variable that the exercise asks for."""
    pattern = _DEFINITION[exercise.language]
    in_starter = re.findall(pattern.format(r"\w+"), exercise.starter, re.MULTILINE)
    asked = [exercise.function] if exercise.function else in_starter[-1:]
    return any(re.search(pattern.format(re.escape(name)), text, re.MULTILINE) for name in asked)


def _attempt(
    before: Sequence[_Piece], head: _Piece, after: Sequence[_Piece], name: str, exercise: Exercise
) -> tuple[Attempt, bool]:
    """Also says whether metadata or a `%check` marks it as the answer."""
    before, after = (
        [each for each in side if each.cell.is_code or each.is_given] for side in (before, after)
    )
    above = [*_run(before[::-1], name)][::-1]
    below = [] if CHECK_LINE.search(head.text) and head.question == name else [*_run(after, name)]
    # Imports and helpers may stand anywhere further up.
    headed = [
        each for each in before if not each.is_given and not each.question and _HEADER.search(each.text)
    ]
    unheaded = [each for each in before if not each.is_given and not each.question and each not in headed]
    marked_above, marked_below = ([each for each in side if each.question] for side in (above, below))
    groups = [
        [*upper, head, *lower]
        for upper, lower in product(
            (marked_above, [], above[-1:], above, headed, unheaded), (marked_below, [], below[:1], below)
        )
    ]
    texts = ["\n".join(code_of(each.text, exercise.language) for each in group) for group in groups]
    texts.insert(1, code_of(head.cell.source, exercise.language))
    is_claimed = head.question == name or (head.cell.is_code and bool(marked_below))
    return Attempt(head.cell.place, tuple(dict.fromkeys(text.rstrip() for text in texts))), is_claimed


def _with_needs(attempt: Attempt, pieces: Sequence[_Piece], head: int, exercise: Exercise) -> Attempt:
    """Adds a reading of a Python answer without its trials, and with its helpers from anywhere."""
    code = [each for each in (*pieces[:head][::-1], *pieces[head + 1 :]) if each.cell.is_code]
    others = [code_of(each.text, "python") for each in code if not each.is_given]
    given = [code_of(each.text, "python") for each in code if each.is_given]
    needed = (needed_code(text, others, exercise.starter, given) for text in attempt.readings)
    return replace(attempt, readings=tuple(dict.fromkeys([*attempt.readings, *filter(None, needed)])))


def _run(pieces: Iterable[_Piece], name: str) -> Iterator[_Piece]:
    """Up to the first piece that was handed out, or that answers another question."""
    return takewhile(lambda piece: not piece.is_given and piece.question in (None, name), pieces)


def _is_same(attempt: Attempt, starter: str) -> bool:
    return any(reading.split() == starter.split() for reading in attempt.readings)


def _distinct(attempts: Iterable[Attempt]) -> tuple[Attempt, ...]:
    return tuple({each.readings: each for each in attempts}.values())
