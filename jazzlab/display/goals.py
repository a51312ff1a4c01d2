"""The open goals: hypotheses above the line, programs side by side, and the latest changes marked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from jazzlab.display.changes import Piece, marked, novelties
from jazzlab.display.view import View, render
from jazzlab.prover.goals import Goal, Judgement, Proof
from jazzlab.prover.suggestions import Suggestion

_RULE = "-" * 60
_PREVIEW_LENGTH = 100


@dataclass(frozen=True)
class _Listing:
    context: str
    pre: tuple[Piece, ...]
    left: list[Piece]
    numbers: list[str]
    right: list[Piece]
    post: tuple[Piece, ...]
    relational: bool


@dataclass(frozen=True)
class _MarkedGoal:
    type_variables: str
    hypotheses: tuple[tuple[Piece, tuple[Piece, ...]], ...]
    conclusion: tuple[Piece, ...]
    listing: _Listing | None

    @property
    def lines(self) -> list[tuple[list[Piece], tuple[Piece, ...]]]:
        """Neighbours with one type share a line."""
        groups = groupby(self.hypotheses, key=lambda hypothesis: hypothesis[1])
        return [([name for name, _ in group], statement) for statement, group in groups]


def summary(proof: Proof) -> str:
    if proof.obligations:
        return f"{len(proof.obligations)} to realize"
    count = len(proof.goals)
    return f"{count} goal{'s' * (count > 1)}" if count else "no more goals"


def goals_view(proof: Proof, before: Proof | None = None) -> View:
    if not proof.goals:
        lines = [f"{each.name}: {each.statement}" for each in proof.obligations]
        text = "\n".join(["Still to realize:", *lines]) if lines else "No more goals."
        return View(render("goals.html", goal=None, text=text), text)
    first, *others = proof.goals
    goal = _marked_goal(first, _predecessor(proof, before))
    listed = [(_preview(other), other.conclusion) for other in others]
    return View(render("goals.html", goal=goal, others=listed), _as_text(first, goal, others))


def suggestions_view(suggestions: Sequence[Suggestion]) -> View:
    """Leaves out the tactics that were tried and failed."""
    shown = [each for each in suggestions if each.result != "fails"]
    otherwise = "None of the usual tactics applies here."
    lines = [f"{each.tactic}   [{each.result}] {each.reason}" for each in shown]
    html = render("suggestions.html", suggestions=shown, otherwise=otherwise)
    return View(html, "\n".join(lines) or otherwise)


def _predecessor(proof: Proof, before: Proof | None) -> Goal | None:
    """The goal that became the first one. If the last tactic closed a goal, the next is not its doing."""
    if before is None or len(proof.goals) < len(before.goals) or not before.goals:
        return None
    return before.goals[0]


def _marked_goal(goal: Goal, before: Goal | None) -> _MarkedGoal:
    earlier = {hypothesis.name: hypothesis.statement for hypothesis in (before or goal).hypotheses}
    hypotheses = tuple(
        (Piece(each.name, each.name not in earlier), marked(each.statement, earlier.get(each.name, "")))
        for each in goal.hypotheses
    )
    if judgement := goal.judgement:
        return _MarkedGoal(goal.type_variables, hypotheses, (), _listing(judgement, before))
    return _MarkedGoal(
        goal.type_variables, hypotheses, marked(goal.conclusion, before.conclusion if before else None), None
    )


def _listing(now: Judgement, before: Goal | None) -> _Listing:
    # Programs that `proc` has only just opened are all new, and marking all of them says nothing.
    old = (before.judgement if before else None) or now
    return _Listing(
        now.context,
        marked(now.pre, old.pre),
        _side([row.left for row in now.rows], [row.left for row in old.rows]),
        [row.number for row in now.rows],
        _side([row.right for row in now.rows], [row.right for row in old.rows]),
        marked(now.post, old.post),
        now.relational,
    )


def _side(lines: list[str], old_lines: list[str]) -> list[Piece]:
    """Indentation and the blank lines that align the two programs are no change."""
    new, old = ([line.strip() for line in side if line.strip()] for side in (lines, old_lines))
    flags = iter(novelties(new, old))
    return [Piece(line, bool(line.strip()) and next(flags)) for line in lines]


def _preview(goal: Goal) -> str:
    judgement = goal.judgement
    text = " ".join((f"… {judgement.post}" if judgement else goal.conclusion).split())
    return text if len(text) <= _PREVIEW_LENGTH else f"{text[:_PREVIEW_LENGTH]}…"


def _as_text(goal: Goal, marks: _MarkedGoal, others: list[Goal]) -> str:
    """A `*` in the margin marks a new or changed hypothesis."""
    lines = [f"  Type variables: {goal.type_variables}"] if goal.type_variables else []
    for hypothesis, (name, pieces) in zip(goal.hypotheses, marks.hypotheses, strict=True):
        margin = "*" if name.changed or any(piece.changed for piece in pieces) else " "
        lines.append(f"{margin} {hypothesis.name}: {hypothesis.statement}".replace("\n", "\n  "))
    lines += [_RULE, goal.conclusion]
    lines += [f"Goal {number}: {_preview(other)}" for number, other in enumerate(others, 2)]
    return "\n".join(lines)
