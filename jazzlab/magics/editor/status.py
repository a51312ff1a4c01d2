"""Works out which cells and sentences of a document are in force.

A sentence is checked only if the sentences on the screen, from the top down to it, are the ones that
EasyCrypt accepted, in that order and with the same files. Editing undoes nothing in the prover, so taking
an edit back restores what was in force.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jazzlab.magics.editor.cells import Reading, extractions, read
from jazzlab.magics.editor.definitions import Definitions, Standing
from jazzlab.magics.proofs import Proofs
from jazzlab.magics.runs import ProofRun, Run
from jazzlab.magics.session import Session
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.session import ProofSession
from jazzlab.prover.steps import Step
from jazzlab.prover.theories import required_by

_SETTLED = ("checked", "failed", "superseded")
"""The states in which a cell has had the effect that a fresh run would give it."""
_EDITED = Standing("edited", "This was edited after it ran.")
_RESPACED = Standing("checked", "Only comments and spacing were edited, so this still holds.")
_UNSEEN = Standing("checked", "EasyCrypt was not given this answer. The cell's output says why.")


class Status:
    """One pass over the cells from the top. `fragments` holds the HTML that `cells` refers to by id."""

    def __init__(self, session: Session, texts: Mapping[str, str], language: str) -> None:
        self._session, self._texts, self._language = session, texts, language
        self._definitions = Definitions(session, texts)
        self._proofs = session.existing(Proofs)
        self._tip: Step | None = None
        self._goals = ""
        self._gap: str | None = None
        """The first cell that later sentences would build on, but cannot."""
        self._rests_on: set[str | None] = set()
        self._extracting = [cell for cell, text in texts.items() if extractions(text)]
        self._starts: dict[str, Step | None] = {}
        self.fragments: dict[str, str] = {}
        self.cells = {cell: self._describe(cell) for cell in texts}

    def state_after(self, cell: str, count: int) -> tuple[ProofSession, Step] | None:
        """The proof state after the first sentences of a cell, if those are in force, and whose it is."""
        described, run = self.cells[cell], self._session.runs.latest.get(cell)
        known = sum("goals" in sentence for sentence in described["sentences"])
        if count > known:
            return None
        if run and known and read(self._texts[cell], self._language).changes_state:
            proof = run.proofs[0]
            step = replace(proof.outcome, steps=proof.outcome.steps[:count]).end
            return (proof.prover, step) if step else None
        start = self._starts[cell]
        return (self._proofs.prover, start) if self._proofs and start else None

    def _describe(self, cell: str) -> dict[str, Any]:
        now, run = read(self._texts[cell], self._language), self._session.runs.latest.get(cell)
        above = self._goals
        self._starts[cell] = None if self._gap or now.kind == "answer" else self._tip
        standing, valid = self._standing(run, now) if run else (Standing("unchecked"), 0)
        if standing == Standing("checked") and now.sentences and run and run.code != self._texts[cell]:
            standing = _RESPACED
        proof = run.proofs[0] if run and run.proofs and now.kind not in ("jasmin", "other") else None
        builds = now.kind in ("script", "file") and now.changes_state
        is_behind = standing.state not in _SETTLED
        uses = self._definitions.cells_behind(run.uses) if run else set()
        data = {
            **standing._asdict(),
            "kind": now.kind,
            "run": run.id if run and run.is_stamped else None,
            "count": run.count if run else None,
            "needed": is_behind and (builds or self._feeds_a_model(cell, now)),
            "restsOn": sorted(filter(None, uses | self._rests_on if proof else uses)),
            "by": proof.outcome.by if proof else "",
            "recorded": bool(proof and proof.outcome.recorded),
            "before": self._fragment(self._before(now, proof if valid else None, above)),
            "sentences": self._sentences(now, proof, valid, standing),
        }
        if is_behind and builds:
            self._gap = self._gap or cell
        if self._extracting[-1:] == [cell]:
            self._extracting = []
        return data

    def _feeds_a_model(self, cell: str, now: Reading) -> bool:
        return cell in self._extracting or bool(now.jasmin and self._extracting)

    def _standing(self, run: Run, now: Reading) -> tuple[Standing, int]:
        """The cell's state, and how many of its sentences still have the result that they had."""
        if not run.finished:
            return Standing("running"), 0
        then = read(run.code, self._language)
        valid = now.shared_sentences(then)
        is_edited = valid < len(then.sentences) if now.kind == "file" else not now.means_the_same(then)
        doubt = None
        for proof in run.proofs:
            doubt, sound = self._doubt(proof, then)
            valid = min(valid, sound)
            if doubt:
                break
            if proof.outcome.kept and not is_edited:
                self._tip, self._goals = (
                    proof.outcome.tip,
                    proof.sentences[len(proof.outcome.kept) - 1]["html"],
                )
        if is_edited:
            return _EDITED, valid
        return doubt or self._definitions.doubt(run.uses) or _result(run, now), valid

    def _doubt(self, proof: ProofRun, then: Reading) -> tuple[Standing | None, int]:
        """Why a run of EasyCrypt no longer holds, and how many of its sentences come before the trouble."""
        outcome = proof.outcome
        if then.kind == "answer":
            return None, len(proof.sentences)
        if proof.undone and then.kind != "file":
            return Standing("undone", f"{proof.undone.reason}."), 0
        if self._gap:
            return Standing("blocked", "This comes after {cell}, which is not checked.", self._gap), 0
        if then.sentences and not then.changes_state:
            # A cell of queries was answered from the latest state, wherever the cell stands.
            states = {None, *map(_key, self._proofs.prover.history() if self._proofs else ())}
            if _key(outcome.start) not in states:
                return Standing("undone", "A cell that ran before it was undone."), 0
        elif _key(outcome.start) != _key(self._tip):
            return Standing("undone", "The cells above it are not those that it ran after."), 0
        for index, step in enumerate(outcome.steps):
            is_held = index < len(outcome.kept) and not proof.undone
            if required_by(step.request.sentence) and (doubt := self._doubt_about_loads(step, is_held)):
                return doubt, index
        return None, len(proof.sentences)

    def _doubt_about_loads(self, step: Step, is_held: bool) -> Standing | None:
        assert self._proofs, "a step comes from a prover"
        # The prover has already compared the files of the steps that it holds.
        if not is_held and (change := self._proofs.prover.change_under(step.request)):
            return Standing("stale", f"{change}.")
        for load in step.request.loads:
            if extraction := self._proofs.extractions.get(load.theory):
                self._rests_on |= self._definitions.cells_behind(extraction.uses)
                commands = extractions(extraction.code)
                if not any(commands <= extractions(text) for text in self._texts.values()):
                    return Standing("stale", f"The `%extract` that made {load.theory} is edited or gone.")
                if doubt := self._definitions.doubt(extraction.uses):
                    return doubt._replace(state="stale")
        return None

    def _before(self, now: Reading, proof: ProofRun | None, above: str) -> str | None:
        if proof and now.changes_state:
            return proof.before
        return None if self._gap or now.kind == "answer" else above

    def _sentences(
        self, now: Reading, proof: ProofRun | None, valid: int, standing: Standing
    ) -> list[dict[str, Any]]:
        described = []
        for index, sentence in enumerate(now.sentences):
            data: dict[str, Any] = {"start": sentence.span.start, "end": sentence.span.end}
            if proof and index < valid:
                shown = proof.sentences[index]
                data["shade"] = _shade(now, proof, index)
                data["goals"] = self._fragment(shown["html"] if now.changes_state else self._goals)
                data["response"] = self._fragment(shown.get("response", ""))
            elif proof and standing is _EDITED and index < len(proof.sentences):
                data["shade"] = "edited"
            described.append(data)
        return described

    def _fragment(self, html: str | None) -> str | None:
        if html is None:
            return None
        name = f"{hash(html):x}"
        self.fragments[name] = html
        return name


def _result(run: Run, now: Reading) -> Standing:
    """Of a run that still applies. It has "stopped" if it ended for a reason other than its text."""
    if not run.failed:
        return _UNSEEN if now.kind == "answer" and now.sentences and not run.proofs else Standing("checked")
    failure = run.proofs[-1].outcome.failure if run.proofs else None
    is_refusal = isinstance(failure.error, EasyCryptError) if failure else now.kind in ("jasmin", "other")
    # An error that belongs to a sentence is shown with that sentence.
    reason = failure.error.message if failure and not failure.sentence else ""
    return Standing("failed" if is_refusal else "stopped", reason)


def _shade(now: Reading, proof: ProofRun, index: int) -> str:
    outcome = proof.outcome
    if outcome.failure and index == len(outcome.steps):
        return "failed" if isinstance(outcome.failure.error, EasyCryptError) else "stopped"
    if now.kind != "file" and index >= len(outcome.kept):
        return "passed"
    return "recorded" if outcome.recorded else "checked"


def _key(step: Step | None) -> str | None:
    return step.request.key if step else None
