"""A notebook's cells, in the order in which EasyCrypt has accepted them."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.prover.errors import EasyCryptError, Interrupted, NotChecked, ProverError, StaleModel
from jazzlab.prover.goals import Proof
from jazzlab.prover.hints import hint_for
from jazzlab.prover.installation import Installation
from jazzlab.prover.live import LiveProver, ReplayFailed
from jazzlab.prover.models import ListedModels
from jazzlab.prover.recordings import RECORD_TO, Entry, RecordedProver, Recording
from jazzlab.prover.replies import Message, Reply
from jazzlab.prover.sentences import Sentence, split
from jazzlab.prover.steps import Prover, Request, Step
from jazzlab.prover.theories import STALE, Dependency, Model, Theories, required_by
from jazzlab.prover.trust import Verified
from jazzlab.settings import find_tool
from jazzlab.source import Source

_RUN_AGAIN = "To go back, run an earlier cell again: that undoes it and everything after it."
_REFUSED = {
    ("undo",): _RUN_AGAIN,
    ("exit",): "Shut the kernel down instead.",
    ("pragma", "reset"): _RUN_AGAIN,
    ("pragma", "restart"): _RUN_AGAIN,
}

Verify = Callable[["ProofSession", Dependency], Verified | None]
"""Vouches for the proofs of a file that a session has loaded, or declines to."""


@dataclass(frozen=True)
class Failure:
    error: ProverError
    sentence: Sentence | None = None
    """None if the text could not be split into sentences."""
    messages: tuple[Message, ...] = ()


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result of running one cell. If it failed, `steps` are those that passed first."""

    source: Source
    start: Step | None
    steps: tuple[Step, ...]
    failure: Failure | None
    by: str
    recorded: bool
    kept: tuple[Step, ...] = ()
    """The first of `steps`, which later cells build on. After a failure, those up to the last whole lemma."""

    @property
    def end(self) -> Step | None:
        """The state after the last step that passed."""
        return self._state_after(self.steps)

    @property
    def tip(self) -> Step | None:
        """The state that the next cell starts from."""
        return self._state_after(self.kept)

    def keeps(self, step: Step) -> bool:
        return any(step is own for own in self.kept)

    def _state_after(self, steps: Sequence[Step]) -> Step | None:
        return next((step for step in reversed(steps) if not step.request.sentence.is_query), self.start)


@dataclass(frozen=True)
class Undone:
    outcome: Outcome
    reason: str
    stale: bool = False


@dataclass(frozen=True)
class _Cell:
    """A cell that failed or was set aside still holds its place, so that running it again goes back there."""

    id: str | None
    outcome: Outcome
    requires: tuple[Request, ...] = ()


class ProofSession(AbstractContextManager["ProofSession"]):
    """`on_undone` hears of each accepted cell that stops being part of the state."""

    def __init__(self, folder: Path, on_undone: Callable[[Undone], None] = lambda _: None) -> None:
        folder = folder.resolve()
        held = ExitStack()
        self._scratch = scratch = held.enter_context(host.temporary_folder())
        self._remove_scratch = weakref.finalize(self, held.close)
        (scratch / "models").mkdir()
        self.theories = Theories(folder, scratch / "models", self._supply)
        self.replay = RecordedProver(folder)
        self.live = self._live_prover(find_tool("easycrypt"))
        self._listed = ListedModels(self.theories.folders, self.recorded_models)
        self._supplied: dict[str, Model] = {}
        self._installed_by_name: set[str] = set()
        self._on_undone = on_undone
        self._cells: list[_Cell] = []
        self._record_to = os.environ.get(RECORD_TO)
        self._recording = Recording()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._prover.close()
        self._remove_scratch()

    @property
    def _prover(self) -> Prover:
        return self.live or self.replay

    def _live_prover(self, executable: str | None) -> LiveProver | None:
        return LiveProver(Installation(executable, self._scratch), self.theories) if executable else None

    @property
    def tip(self) -> Step | None:
        """The last step in force."""
        return self._cells[-1].outcome.tip if self._cells else None

    @property
    def cells(self) -> list[tuple[str | None, Outcome]]:
        """The id and outcome of each cell that has run and has not been undone, in the order of running."""
        return [(cell.id, cell.outcome) for cell in self._cells]

    @property
    def proof(self) -> Proof | None:
        return self.tip.proof if self.tip else None

    @property
    def library(self) -> Mapping[str, Path]:
        """The file of each installed theory."""
        return self.live.installation.theories if self.live else {}

    @property
    def requirable(self) -> Mapping[str, Path]:
        """The same, with the project's theories and the extracted models."""
        return {**self.library, **self.theories.files()}

    def history(self) -> Iterator[Step]:
        """The steps in force, latest first."""
        return self.tip.history() if self.tip else iter(())

    def run(
        self,
        source: Source,
        cell: str | None = None,
        *,
        order: Sequence[str] = (),
        keep: bool = True,
        verify: Verify = lambda session, load: None,
    ) -> Outcome:
        """Adds a cell after those in force, or with `order` after those above it.

        Call `undo` first if the cell may have run before. With `keep` off, it is undone even if it passes.
        A cell that fails keeps the lemmas that it finished.
        """
        self.refresh()
        try:
            sentences, failure = split(source), None
        except EasyCryptError as error:
            sentences, failure = (), Failure(error)
        takes_a_place = failure is not None or not all(sentence.is_query for sentence in sentences)
        if takes_a_place and cell in order:
            self._follow(order, str(cell))
        outcome = self._check(source, sentences, verify)
        if failure:
            outcome = replace(outcome, failure=failure)
        if outcome.failure and isinstance(outcome.failure.error, ReplayFailed):
            self._undo_step(outcome.failure.error.step)
        elif takes_a_place:
            if keep:
                kept = _to_last_lemma(outcome.steps) if outcome.failure else outcome.steps
                outcome = replace(outcome, kept=kept)
            requires = tuple(step.request for step in outcome.kept if required_by(step.request.sentence))
            self._cells.append(_Cell(cell, outcome, requires))
        self._save_recording()
        return outcome

    def ask(self, query: str) -> tuple[Message, ...]:
        """The answer to one `print`, `search` or `locate`, or nothing if there is none to be had."""
        try:
            (sentence,) = split(Source.of(query))
            return self._prover.answer(Request.of(self.tip, sentence)).messages if sentence.is_query else ()
        except (ProverError, ValueError):
            return ()

    def undo(self, cells: Collection[str | None], reason: str) -> None:
        """Undoes the first of these cells that has run, and everything after it."""
        index = next((n for n, cell in enumerate(self._cells) if cell.id in cells), None)
        if index is not None:
            self._undo_from(index, reason)

    def retract(self, source: Source) -> None:
        """Undoes a cell that has just passed, because something else in it then failed."""
        last = self._cells[-1] if self._cells else None
        if last and last.outcome.source is source and not last.outcome.failure:
            self._undo_from(len(self._cells) - 1, "The cell did not run to its end")
            self._cells.append(_Cell(last.id, replace(last.outcome, kept=())))

    def refresh(self) -> None:
        """Undoes whatever rests on a file, a model or an EasyCrypt that has changed."""
        if self.theories.refresh():
            # EasyCrypt reads its folders when it starts, and must search the ones that we do.
            self._prover.close()
            self._listed = ListedModels(self.theories.folders, self.recorded_models)
        executable = find_tool("easycrypt")
        if executable != (self.live and self.live.installation.executable):
            self._prover.close()
            self.live = self._live_prover(executable)
            self._undo_from(0, f"EasyCrypt has been {'installed' if executable else 'removed'}", stale=True)
        for index, cell in enumerate(self._cells):
            if change := next(filter(None, map(self.change_under, cell.requires)), None):
                self._undo_from(index, change, stale=True)
                return

    def record_to(self, path: Path | None) -> None:
        """Starts a new recording, or with None stops recording."""
        self._record_to, self._recording = str(path) if path else None, Recording()

    def forget_models(self) -> None:
        """Each is installed afresh when it is next wanted, and so goes into the recording again."""
        self._supplied.clear()
        self._installed_by_name.clear()

    def install(self, model: Model) -> None:
        """Makes a model available to `require`, in place of any that a manifest lists under its name."""
        self._install(model)
        self._installed_by_name.add(model.theory)
        self.refresh()

    def dependencies(self, sentence: Sentence) -> tuple[Dependency, ...]:
        return self.theories.dependencies(sentence, self.library)

    def recorded_models(self) -> Mapping[str, Model]:
        return self.replay.recording.models

    def _supply(self, theory: str) -> None:
        if theory in self._installed_by_name:
            return
        model = self._listed.find(theory)
        if model and model is not self._supplied.get(theory):
            self._install(model)
            self._supplied[theory] = model
        elif not model and theory in self._supplied:
            # With its entry gone, nothing would notice a change to its code.
            del self._supplied[theory]
            self.theories.remove(theory)

    def _install(self, model: Model) -> None:
        if model.theory in self.library:
            raise JazzLabError(
                f"EasyCrypt's library already has a theory {model.theory}",
                hint="Give the model another name, with `--as NAME`.",
            )
        self.theories.install(model)
        self._recording.models[model.fingerprint] = model
        self._save_recording()

    def change_under(self, request: Request) -> str | None:
        """Says which of the files and models that a sentence loaded has changed since, if any has."""
        try:
            changed = set(request.loads) ^ set(self.dependencies(request.sentence))
        except JazzLabError:  # Running the cell again will say more.
            return "Something that it requires can no longer be loaded"
        first = min(changed, key=lambda load: load.theory, default=None)
        if first is None:
            return None
        return f"{first.path.name if first.path else f'The Jasmin code behind {first.theory}'} has changed"

    def _check(self, source: Source, sentences: Sequence[Sentence], verify: Verify) -> Outcome:
        start = tip = self.tip
        steps, failure = [], None
        for sentence in sentences:
            try:
                request = self._request(tip, sentence)
                reply = self._answer(request)
                if reply.fault:
                    span = sentence.between(reply.fault.first, reply.fault.last)
                    hint = hint_for(reply.fault.message, sentence, tip, self.requirable)
                    refusal = EasyCryptError(reply.fault.message, span, hint=hint)
                    failure = Failure(refusal, sentence, reply.messages)
                    break
                verified = tuple(filter(None, (verify(self, load) for load in request.loads)))
                if verified and (change := self.change_under(request)):
                    raise NotChecked(f"{change} since it was loaded", hint="Run the cell again.")
                steps.append(Step.of(request, reply, verified))
                tip = tip if sentence.is_query else steps[-1]
            except ProverError as error:
                error.span = error.span or sentence.span
                failure = Failure(error, sentence)
                break
            except KeyboardInterrupt:
                failure = Failure(Interrupted("interrupted", sentence.span), sentence)
                break
        return Outcome(source, start, tuple(steps), failure, self._prover.by, self._prover.recorded)

    def _request(self, tip: Step | None, sentence: Sentence) -> Request:
        for words, hint in _REFUSED.items():
            if sentence.command[: len(words)] == words:
                message = f"`{' '.join(words)}` would leave EasyCrypt out of step with the cells"
                raise EasyCryptError(message, sentence.span, hint=hint)
        try:
            loads = self.dependencies(sentence)
        except Unavailable as error:
            raise NotChecked(error.message, sentence.span, hint=error.hint) from None
        if stale := next((load.theory for load in loads if load.fingerprint == STALE), None):
            message = f"the Jasmin code has changed since {stale} was extracted"
            raise StaleModel(message, sentence.span, hint="Run its `%extract` again.")
        return Request.of(tip, sentence, loads)

    def _answer(self, request: Request) -> Reply:
        reply = self._prover.answer(request)
        if self._record_to and self.live:
            self._recording.entries[request.key] = Entry(request.sentence.canonical, reply, self.live.by)
        return reply

    def _save_recording(self) -> None:
        if self._record_to:
            self._recording.write(Path(self._record_to))

    def _follow(self, order: Sequence[str], cell: str) -> None:
        """Keeps only cells that are above this one, and that ran in the order in which they now stand."""
        place = {cell_id: position for position, cell_id in enumerate(order)}
        ran = [(index, place[past.id]) for index, past in enumerate(self._cells) if past.id in place]
        for (index, position), expected in zip(ran, sorted(position for _, position in ran), strict=True):
            if position > place[cell]:
                return self._undo_from(index, "A cell above it was run")
            if position != expected:
                return self._undo_from(index, "The cells were reordered")
        return None

    def _undo_step(self, step: Step) -> None:
        for index, cell in enumerate(self._cells):
            if any(step is own for own in cell.outcome.steps):
                self._undo_from(index, "EasyCrypt was restarted and did not accept every cell again")

    def _undo_from(self, index: int, reason: str, stale: bool = False) -> None:
        dropped = self._cells[index:]
        del self._cells[index:]
        for cell in dropped:
            if cell.outcome.kept:
                self._on_undone(Undone(cell.outcome, reason, stale))


def _to_last_lemma(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    ends = [count for count, step in enumerate(steps, 1) if step.reply.added("lemma") and not step.proof]
    return steps[: max(ends, default=0)]
