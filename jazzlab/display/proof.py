"""What a cell of EasyCrypt shows: each sentence with the goals after it, and what its lemmas rest on."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jazzlab.display.goals import goals_view, summary
from jazzlab.display.proof_notes import Note, notes, standing
from jazzlab.display.view import View, render
from jazzlab.prover.checking import GOALS_TYPE
from jazzlab.prover.declarations import declared_in
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.goals import Proof
from jazzlab.prover.replies import Message
from jazzlab.prover.sentences import Sentence
from jazzlab.prover.session import Outcome, Undone
from jazzlab.prover.steps import Step

RECORDED = "recorded, not checked on this machine"
_HEADLINE_LENGTH = 90
_LONGEST_UNFOLDED = 20
_NAMES_IN_SUMMARY = 5


@dataclass(frozen=True)
class _Fold:
    """A long answer to `search` or `print`, cut into the parts that the extension's filter shows or hides."""

    summary: str
    parts: list[str]


@dataclass(frozen=True)
class _Entry:
    sentence: Sentence
    messages: tuple[Message, ...]
    notes: tuple[Note, ...] = ()
    goals: View | None = None
    status: str = ""
    failed: bool = False

    @property
    def headline(self) -> str:
        text = " ".join(self.sentence.span.text.split())
        return text if len(text) <= _HEADLINE_LENGTH else f"{text[:_HEADLINE_LENGTH]} …"

    def fold(self, message: Message) -> _Fold | None:
        lines = message.text.count("\n") + 1
        if not self.sentence.is_query or lines <= _LONGEST_UNFOLDED:
            return None
        if self.sentence.command[0] != "search":
            return _Fold(f"{lines} lines", re.split(r"\n\s*\n", message.text))
        # A result starts in the first column, and may have its full name in a comment above it.
        parts = re.split(r"(?<!\*\))\n(?=\S)", message.text)
        names = ", ".join(declared_in(message.text)[:_NAMES_IN_SUMMARY])
        more = ", …" * (len(parts) > _NAMES_IN_SUMMARY)
        return _Fold(f"{len(parts)} result{'s' * (len(parts) > 1)}: {names}{more}", parts)

    def __str__(self) -> str:
        parts = [*(message.text for message in self.messages), *map(str, self.notes)]
        body = "\n".join([*parts, self.goals.text] if self.goals else parts)
        head = f"> {self.headline}   ({self.status})" if self.status else f"> {self.headline}"
        return f"{head}\n{textwrap.indent(body, '  ')}".rstrip()


def proof_view(outcome: Outcome, remarks: Sequence[str] = (), expected_failure: bool = False) -> View:
    entries = list(_entries(outcome))
    badge, tone = _heading(outcome, expected_failure)
    by = f"recorded from {outcome.by}" if outcome.recorded else outcome.by
    error = outcome.failure.error if outcome.failure else None
    # Only where the cell leaves off is unfolded.
    last = next((entry for entry in reversed(entries) if not entry.sentence.is_query or entry.failed), None)
    html = render(
        "proof.html", badge=badge, tone=tone, by=by, entries=entries, last=last, error=error,
        remarks=remarks, explain=expected_failure,
    )  # fmt: skip
    lines = [f"[{badge}] {by}", *map(str, entries), *([str(error)] if expected_failure else []), *remarks]
    return View(html, "\n".join(lines), {GOALS_TYPE: _panel_data(outcome, entries)})


def undone_view(undone: Undone) -> View:
    note = Note("stale" if undone.stale else "undone", "warn", f"{undone.reason}. Run this cell again.")
    data = {"version": 1, "stale": True, "sentences": []}
    return View(render("undone.html", note=note), str(note), {GOALS_TYPE: data})


def _heading(outcome: Outcome, expected_failure: bool) -> tuple[str, str]:
    recorded = f"; {RECORDED}" if outcome.recorded else ""
    if expected_failure:
        return f"fails, as it is meant to{recorded}", "warn"
    lemmas = [name for step in outcome.kept for name in step.reply.added("lemma")]
    undone = f"what follows {lemmas[-1]}" if lemmas else "the whole cell"
    if outcome.failure and isinstance(outcome.failure.error, EasyCryptError):
        return f"failed, so {undone} is undone{recorded}", "bad"
    if outcome.failure:
        return f"stopped, so {undone} is undone{recorded}", "warn"
    return (RECORDED, "warn") if outcome.recorded else ("checked", "info")


def _entries(outcome: Outcome) -> Iterator[_Entry]:
    for step in outcome.steps:
        sentence = step.request.sentence
        messages = tuple(message for message in step.reply.messages if not message.added("lemma"))
        if step.proof is None or sentence.is_query:
            yield _Entry(sentence, messages, tuple(notes(step, outcome)))
        else:
            goals = goals_view(step.proof, step.proof_before)
            yield _Entry(sentence, messages, tuple(notes(step, outcome)), goals, summary(step.proof))
    failure = outcome.failure
    if failure and failure.sentence:
        at_failure = _goals_at(outcome.end)
        status = "failed" if isinstance(failure.error, EasyCryptError) else "stopped"
        status += " on this goal" * bool(at_failure)
        yield _Entry(failure.sentence, failure.messages, (), at_failure, status, failed=True)


def _goals_at(step: Step | None) -> View | None:
    proof: Proof | None = step.proof if step else None
    return goals_view(proof) if proof else None


def _panel_data(outcome: Outcome, entries: Sequence[_Entry]) -> dict[str, Any]:
    before = _goals_at(outcome.start)
    sentences, html = [], before.html if before else ""
    for entry in entries:
        if not entry.sentence.is_query:
            html = entry.goals.html if entry.goals else ""
        span = entry.sentence.span
        sentences.append({"start": span.start, "end": span.end, "html": html, **_response(entry, outcome)})
    required = {load.path: None for step in outcome.steps for load in step.request.loads if load.path}
    return {
        "version": 1,
        "stale": False,
        "by": outcome.by,
        "recorded": outcome.recorded,
        "before": before.html if before else "",
        "sentences": sentences,
        "lemmas": [
            {"name": name, "standing": standing(step, outcome), "rests_on": step.trust.basis}
            for step in outcome.steps
            for name in step.reply.added("lemma")
        ],
        "requires": [os.path.relpath(path) for path in required],
        "verified": [
            {"path": os.path.relpath(file.path), "assumes": [each.description for each in file.inherited]}
            for step in outcome.steps
            for file in step.verified
        ],
    }


def _response(entry: _Entry, outcome: Outcome) -> dict[str, Any]:
    if entry.failed and outcome.failure:
        return {"failed": True, "response": render("response.html", entry=entry, error=outcome.failure.error)}
    if entry.messages or entry.notes:
        return {"response": render("response.html", entry=entry, error=None)}
    return {}
