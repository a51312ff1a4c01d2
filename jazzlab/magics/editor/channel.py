"""The comm over which a front end sends its cells and is told what is in force."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from typing import Any

from jazzlab.course.answers import read_answer
from jazzlab.course.exercises import find_exercise
from jazzlab.display.goals import suggestions_view
from jazzlab.display.notice import notice
from jazzlab.errors import JazzLabError
from jazzlab.magics.editor.cells import FILE, texts_of
from jazzlab.magics.editor.files import check_sentences
from jazzlab.magics.editor.status import Status
from jazzlab.magics.proofs import Proofs
from jazzlab.magics.session import Session
from jazzlab.prover.suggestions import suggest

VERSION = 1
_MOST_CLIENTS = 3
"""A page that is reloaded does not close its comm, so the oldest are closed from here."""
_WATCH_SECONDS = 2


@dataclass
class _Client:
    comm: Any
    revision: int = 0
    texts: dict[str, str] = field(default_factory=dict)
    language: str = ""
    told: tuple[int, Any] | None = None
    has_fragments: frozenset[str] = frozenset()


class Channel:
    """`session.slot(Channel)` answers each message, and also reports when a cell runs or a file changes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._clients: list[_Client] = []
        self._timer = asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._watch_files)
        session.listeners.append(self.report)

    def close(self) -> None:
        self._timer.cancel()

    def open(self, comm: Any) -> None:
        client = _Client(comm)
        self._clients.append(client)
        comm.on_msg(lambda message: self._receive(client, message["content"]["data"]))
        comm.on_close(lambda _: self._clients.remove(client))
        while len(self._clients) > _MOST_CLIENTS:
            self._clients.pop(0).comm.close()

    def report(self) -> None:
        """Sends each client its status, unless that is unchanged."""
        self._session.reload()
        if proofs := self._session.existing(Proofs):
            proofs.prover.refresh()
        for client in self._clients:
            status = Status(self._session, client.texts, client.language)
            if client.revision and client.told != (client.revision, status.cells):
                self._send(client, status)

    def _receive(self, client: _Client, data: dict[str, Any]) -> None:
        if data.get("version") != VERSION:
            client.comm.close()  # The page then shows nothing as being in force.
            self._clients.remove(client)
            return
        client.revision, client.texts = int(data["revision"]), texts_of(data["cells"])
        client.language = FILE if data.get("file") else self._session.language
        self._clients.sort(key=lambda each: each is client)
        try:
            if "check" in data:
                ((cell, text),) = client.texts.items()
                check_sentences(self._session, cell, text, int(data["check"]), str(data["file"]))
            if "suggest" in data:
                client.comm.send({"version": VERSION, "reply": self._suggest(client, **data["suggest"])})
        finally:
            self.report()

    def _suggest(self, client: _Client, cell: str, after: int) -> str:
        """The HTML of the tactics that suit the goal after a cell's first sentences.

        In an exercise, those that its rules forbid are left out.
        """
        from jazzlab.course.judges.proof import permits

        state = Status(self._session, client.texts, client.language).state_after(cell, after)
        if state is None or state[1].proof is None:
            return notice("There is no checked goal here.").html
        try:
            found = suggest(*state)
            if answer := read_answer(client.texts[cell]):
                exercise = find_exercise(answer.exercise, self._session.folder)
                found = tuple(each for each in found if permits(exercise, each.tactic))
            return suggestions_view(found).html
        except JazzLabError as error:
            return notice(error.message).html
        except KeyboardInterrupt:
            return notice("Stopped.").html

    def _send(self, client: _Client, status: Status) -> None:
        new = {name: html for name, html in status.fragments.items() if name not in client.has_fragments}
        numbers = {name: cell for name, (cell, _) in self._session.runs.numbered.items() if cell}
        message = {"revision": client.revision, "cells": status.cells, "fragments": new, "numbers": numbers}
        client.comm.send({"version": VERSION, **message})
        client.told, client.has_fragments = (client.revision, status.cells), frozenset(status.fragments)

    def _watch_files(self) -> None:
        """The front end does not poll, since that would keep a hub from culling idle kernels."""
        self._timer = asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._watch_files)
        if self._session.runs.current.finished and self._reads_files():
            self.report()

    def _reads_files(self) -> bool:
        runs = self._session.runs.latest.values()
        if any(step.request.loads for run in runs for proof in run.proofs for step in proof.outcome.steps):
            return True
        uses = self._session.workspace.in_force().values() if any(run.uses for run in runs) else ()
        return any(use.origin.files for use in uses)
