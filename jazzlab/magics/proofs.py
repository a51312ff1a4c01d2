"""Keeps a notebook's EasyCrypt outputs true as its cells are run again, moved, deleted or made stale."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from jazzlab.display.proof import proof_view, undone_view
from jazzlab.errors import JazzLabError
from jazzlab.magics.editor.cells import read, texts_of
from jazzlab.magics.required_files import file_checks
from jazzlab.magics.runs import ProofRun
from jazzlab.magics.session import Session, Shown
from jazzlab.prover.checking import GOALS_TYPE
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.session import Outcome, ProofSession, Undone
from jazzlab.prover.theories import Model
from jazzlab.source import Source

if TYPE_CHECKING:
    from jazzlab.display import View
    from jazzlab.workspace.origins import Use


@dataclass(frozen=True)
class Extraction:
    """How a model was made: the code of the cell with the `%extract`, and the definitions that went in."""

    code: str
    uses: Mapping[str, Use]
    fingerprint: Callable[[], str]


class Proofs:
    """`session.slot(Proofs)` is the notebook's one EasyCrypt."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.prover = ProofSession(session.folder, self._mark_undone)
        self._outputs: dict[Outcome, tuple[str | None, Shown]] = {}
        self._waiting: set[str | None] = set()
        """Cells that were undone and have not run since."""
        self.extractions: dict[str, Extraction] = {}
        session.shell.events.register("pre_run_cell", self._before_any_cell)

    def close(self) -> None:
        self._session.shell.events.unregister("pre_run_cell", self._before_any_cell)
        self.prover.close()

    def run(
        self, source: Source, *, keep: bool = True, must_fail: bool = False, verify: bool | None = None
    ) -> None:
        cell = self._session.request.cell_id
        self._undo_edited_cells()
        outcome = self.check(source, cell, keep=keep and not must_fail, verify=verify)
        error = outcome.failure.error if outcome.failure else None
        # A missing tool or an interrupt is not the failure that a lesson has in mind.
        as_meant = must_fail and isinstance(error, EasyCryptError)
        remarks = self._remarks(cell, set_aside=not keep and error is None)
        view = proof_view(outcome, remarks, as_meant)
        note_proof(self._session, self.prover, outcome, view)
        if outcome.steps or as_meant or (outcome.failure and outcome.failure.sentence):
            self._outputs[outcome] = cell, self._session.show(view)
        if error and not as_meant:
            raise error
        if must_fail and not as_meant:
            raise EasyCryptError(
                "this cell is meant to fail, but every sentence passed", hint="It is undone."
            )

    def check(
        self, source: Source, cell: str | None, *, keep: bool = True, verify: bool | None = None
    ) -> Outcome:
        """Runs the sentences, without showing their goals."""
        with file_checks(self._session, verify) as vouch:
            return self.prover.run(source, cell, order=self._order(), keep=keep, verify=vouch)

    def install(self, model: Model, fingerprint: Callable[[], str]) -> None:
        """`fingerprint` gives that of the model's Jasmin code as it stands."""
        self.prover.install(model)
        if not self.extractions:
            self._session.workspace.listeners.append(self._after_jasmin_change)
        with self._session.runs.collecting_uses() as uses:
            fingerprint()
        self.extractions[model.theory] = Extraction(self._session.request.code, uses, fingerprint)

    def _order(self) -> list[str]:
        """The ids of the notebook's cells, top to bottom, if the front end sends them."""
        order = self._session.request.from_extension("cellOrder")
        return [cell for cell in order if isinstance(cell, str)] if isinstance(order, list) else []

    def _undo_edited_cells(self) -> None:
        """Leaves the prover with no text that is not on the screen, if the front end says what is."""
        request, language = self._session.request, self._session.language
        cells = request.from_extension("cells")
        if cells is None:
            return
        texts, latest = texts_of(cells), self._session.runs.latest
        for cell, _ in self.prover.cells:
            if cell == request.cell_id:
                continue
            if cell not in texts or cell not in latest:
                return self.prover.undo([cell], "It, or a cell that ran before it, was deleted")
            if not read(texts[cell], language).means_the_same(read(latest[cell].code, language)):
                return self.prover.undo([cell], "It, or a cell that ran before it, was edited")

    def _remarks(self, cell: str | None, set_aside: bool) -> list[str]:
        remarks = ["This cell is an aside: it is undone, and later cells go on without it."] * set_aside
        order = self._order()
        if cell in order and (skipped := len(self._waiting.intersection(order[: order.index(cell)]))):
            remarks.append(f"This ran without {skipped} undone cell{'s' * (skipped > 1)} above it.")
        return remarks

    def _before_any_cell(self, _: object) -> None:
        """Whatever its language: a cell may have been EasyCrypt when it last ran."""
        request = self._session.request
        # A cell that was moved, or cut and pasted, is reported as deleted although it is still there.
        deleted = set(request.deleted_cells).difference(self._order())
        self.prover.undo(deleted, "A cell that ran before it was deleted")
        if request.cell_id:
            self._outputs = {
                key: shown for key, shown in self._outputs.items() if shown[0] != request.cell_id
            }
            self.prover.undo([request.cell_id], "A cell that ran before it was run again")
            self._waiting.discard(request.cell_id)
        self._session.reload()
        self.prover.refresh()

    def _after_jasmin_change(self) -> None:
        for theory, extraction in self.extractions.items():
            try:
                with self._session.runs.collecting_uses():
                    self.prover.theories.compare(theory, extraction.fingerprint())
            except JazzLabError:  # The function is broken or gone.
                self.prover.theories.compare(theory, None)
        self.prover.refresh()

    def _mark_undone(self, undone: Undone) -> None:
        for run in self._session.runs.latest.values():
            for proof in run.proofs:
                if proof.outcome is undone.outcome:
                    proof.undone = undone
        if output := self._outputs.pop(undone.outcome, None):
            cell, shown = output
            self._waiting.add(cell)
            shown.update(undone_view(undone))


def note_proof(session: Session, prover: ProofSession, outcome: Outcome, view: View | None = None) -> None:
    """Keeps an outcome, with the goals that its view shows, as a result of the cell that is running."""
    data = (view or proof_view(outcome)).data[GOALS_TYPE]
    session.runs.current.proofs.append(ProofRun(prover, outcome, data["before"], data["sentences"]))
