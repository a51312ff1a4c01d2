"""Keeps a notebook's EasyCrypt outputs true as its cells are run again, moved, deleted or made stale."""

from __future__ import annotations

from collections.abc import Callable

from jazzlab.display.proof import proof_view, undone_view
from jazzlab.errors import JazzLabError
from jazzlab.magics.required_files import file_checks
from jazzlab.magics.session import Session, Shown
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.session import Outcome, ProofSession, Undone
from jazzlab.prover.theories import Model
from jazzlab.source import Source


class Proofs:
    """`session.slot(Proofs)` is the notebook's one EasyCrypt."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.prover = ProofSession(session.folder, self._mark_undone)
        self._outputs: dict[Outcome, tuple[str | None, Shown]] = {}
        self._waiting: set[str | None] = set()
        """Cells that were undone and have not run since."""
        self._fingerprints: dict[str, Callable[[], str]] = {}
        session.shell.events.register("pre_run_cell", self._before_any_cell)

    def close(self) -> None:
        self._session.shell.events.unregister("pre_run_cell", self._before_any_cell)
        self.prover.close()

    def run(
        self, source: Source, *, keep: bool = True, must_fail: bool = False, verify: bool | None = None
    ) -> None:
        cell = self._session.request.cell_id
        with file_checks(self._session, verify) as vouch:
            outcome = self.prover.run(
                source, cell, order=self._order(), keep=keep and not must_fail, verify=vouch
            )
        error = outcome.failure.error if outcome.failure else None
        # A missing tool or an interrupt is not the failure that a lesson has in mind.
        as_meant = must_fail and isinstance(error, EasyCryptError)
        remarks = self._remarks(cell, set_aside=not keep and error is None)
        if outcome.steps or as_meant or (outcome.failure and outcome.failure.sentence):
            self._outputs[outcome] = cell, self._session.show(proof_view(outcome, remarks, as_meant))
        if error and not as_meant:
            raise error
        if must_fail and not as_meant:
            raise EasyCryptError(
                "this cell is meant to fail, but every sentence passed", hint="It is undone."
            )

    def install(self, model: Model, fingerprint: Callable[[], str]) -> None:
        """`fingerprint` gives that of the model's Jasmin code as it stands."""
        self.prover.install(model)
        if not self._fingerprints:
            self._session.workspace.listeners.append(self._after_jasmin_change)
        self._fingerprints[model.theory] = fingerprint

    def _order(self) -> list[str]:
        """The ids of the notebook's cells, top to bottom, if the front end sends them."""
        ours = self._session.request.metadata.get("jazzlab")
        order = ours.get("cellOrder") if isinstance(ours, dict) else None
        return [cell for cell in order if isinstance(cell, str)] if isinstance(order, list) else []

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
        if self._fingerprints:
            self._session.workspace.reload()
        self.prover.refresh()

    def _after_jasmin_change(self) -> None:
        for theory, fingerprint in self._fingerprints.items():
            try:
                self.prover.theories.compare(theory, fingerprint())
            except JazzLabError:  # The function is broken or gone.
                self.prover.theories.compare(theory, None)
        self.prover.refresh()

    def _mark_undone(self, undone: Undone) -> None:
        if output := self._outputs.pop(undone.outcome, None):
            cell, shown = output
            self._waiting.add(cell)
            shown.update(undone_view(undone))
