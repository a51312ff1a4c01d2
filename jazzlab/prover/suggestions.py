"""Tactics that suit the shape of a goal, and what EasyCrypt does with each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from jazzlab.prover.errors import MissingSolver, SolverKilled
from jazzlab.prover.goals import Goal, Judgement
from jazzlab.prover.live import LiveProver
from jazzlab.prover.sentences import split
from jazzlab.prover.session import ProofSession
from jazzlab.prover.steps import Request, Step
from jazzlab.prover.tokens import scan
from jazzlab.source import Source

Result = Literal["closes", "progresses", "untried", "fails"]

_RANKS: tuple[Result, ...] = ("closes", "progresses", "untried", "fails")
_SOLVER_SECONDS = 2
_HOLE = "…"


@dataclass(frozen=True)
class Suggestion:
    tactic: str
    """A whole sentence. One with `…` in it is for the user to complete, and is never tried."""
    reason: str
    result: Result = "untried"


def suggest(session: ProofSession, after: Step) -> tuple[Suggestion, ...]:
    """For the first goal after a step, the best first. The session's cells stay as they are."""
    proof = after.proof
    if proof is None:
        return ()
    if not proof.goals:
        left = (Suggestion(f"realize {each.name}.", "It is still to prove.") for each in proof.obligations)
        return tuple(left) or (Suggestion("qed.", "No goals are left."),)
    candidates = dict(_candidates(proof.goals[0]))
    # In any other mode, `smt` closes every goal.
    live = session.live if after.reply.mode == "check" else None
    start = _run(live, after, f"timeout {_SOLVER_SECONDS}.") if live else None
    found = (
        Suggestion(tactic, reason, _try(live, start, tactic) if live and start else "untried")
        for tactic, reason in candidates.items()
    )
    return tuple(sorted(found, key=lambda each: _RANKS.index(each.result)))


def _run(live: LiveProver, after: Step, text: str) -> Step | None:
    request = Request.of(after, split(Source.of(text))[0])
    reply = live.answer(request)
    return None if reply.fault else Step.of(request, reply)


def _try(live: LiveProver, after: Step, tactic: str) -> Result:
    if _HOLE in tactic:
        return "untried"
    try:
        step = _run(live, after, tactic)
    except (MissingSolver, SolverKilled):
        return "untried"
    if step is None or step.proof is None or after.proof is None or step.proof == after.proof:
        return "fails"
    return "closes" if len(step.proof.goals) < len(after.proof.goals) else "progresses"


def _candidates(goal: Goal) -> Iterator[tuple[str, str]]:
    if goal.judgement:
        yield from _for_statements(goal.judgement)
    elif goal.conclusion.startswith(("pre =", "pre:")):
        yield "proc.", "Opens the procedure's body."
        if " ~ " in goal.conclusion:
            yield "proc; inline *; sim.", "Works when both sides do the same."
        if "[=] 1%r" in goal.conclusion:
            yield "islossless.", "Proves that a program without loops ends."
        yield "proc; inline *; auto => /#.", "Works for short code without loops."
    else:
        yield from _for_formula(goal)


def _for_statements(judgement: Judgement) -> Iterator[tuple[str, str]]:
    sides = [_statements(judgement, side) for side in ("left", "right")]
    firsts, lasts = ([side[end] for side in sides if side] for end in (0, -1))
    if not lasts:
        yield "skip.", "No statements are left."
    for last in lasts:
        if last.startswith("while"):
            yield f"while ({_HOLE}).", "The program ends in a loop, which needs an invariant."
        elif last.startswith("if"):
            yield "wp.", "Moves a conditional of assignments into the postcondition."
        elif not re.search(r"<-|<\$", last):
            yield f"call ({_HOLE}).", "The program ends in a call: give a lemma or a contract for it."
            yield "inline *.", "Replaces every call by the procedure's body."
        elif "<$" in last:
            yield "rnd.", "The program ends in a sampling."
        else:
            yield "wp.", "Moves the last assignments into the postcondition."
    if any(first.startswith("if") for first in firsts):
        yield "if.", "The program starts with a conditional."
    if any("<-" in first for first in firsts):
        yield "sp.", "Moves the first assignments into the precondition."
    if judgement.relational:
        yield "sim.", "Works when both sides do the same."
    yield "auto => />.", "Works back through the code, and simplifies."
    yield "auto => /#.", "Works back through the code, and asks the solvers."


def _statements(judgement: Judgement, side: str) -> list[str]:
    """The text of each outermost statement of one program."""
    statements: dict[str, str] = {}
    number = ""
    for row in judgement.rows:
        number = row.number if row.number.isdigit() else number
        statements[number] = statements.get(number, "") + getattr(row, side).strip()
    return list(filter(None, statements.values()))


def _for_formula(goal: Goal) -> Iterator[tuple[str, str]]:
    words = _outer_words(goal.conclusion)
    for hypothesis in goal.hypotheses:
        if hypothesis.statement.split() == goal.conclusion.split():
            yield f"exact {hypothesis.name}.", "The goal is a hypothesis."
    yield "done.", "Closes an easy goal."
    if words[0] == "exists":
        yield f"exists ({_HOLE}).", "Give a witness."
    elif words[0] == "forall" or "=>" in words:
        yield "move=> *.", "Moves variables and premises above the line."
        yield "move=> />.", "Simplifies the goal with its premises."
    elif "\\/" in words or "||" in words:
        yield "left.", "Prove the first alternative."
        yield "right.", "Prove the second alternative."
    elif {"/\\", "&&", "<=>"}.intersection(words):
        yield "split.", "Prove the two halves separately."
    elif "Pr" in words:
        yield "byequiv => //.", "Compares two probabilities by relating the programs."
        yield "byphoare => //.", "Bounds a probability by reasoning about the program."
    elif "=" in words:
        yield "by ring.", "Proves an equation between polynomials."
        yield "congr.", "Both sides may apply one function."
    if "if" in words:
        yield f"case ({_HOLE}).", "Split on the condition."
    yield "simplify.", "Computes what can be computed."
    yield "smt().", "Asks the solvers."


def _outer_words(formula: str) -> list[str]:
    """The tokens that are outside all brackets, and the outermost opening brackets."""
    words, depth = [], 0
    for word in (formula[start:end] for _, start, end in scan(formula)):
        if depth == 0:
            words.append(word)
        depth += (word in ("(", "[", ".[", "{")) - (word in (")", "]", "}"))
    return words
