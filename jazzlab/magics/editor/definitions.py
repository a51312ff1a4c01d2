"""Whether the Jasmin code that a result was computed from is still the code on the screen."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from jazzlab.magics.editor.cells import read
from jazzlab.magics.languages import read_cell
from jazzlab.magics.session import Session

if TYPE_CHECKING:
    from jazzlab.workspace.origins import Use


class Standing(NamedTuple):
    """A cell's state. In `reason`, `{cell}` stands for a link to the cell whose id is `cause`."""

    state: str
    reason: str = ""
    cause: str | None = None


class Definitions:
    """Compares the workspace with the cells in `texts`."""

    def __init__(self, session: Session, texts: Mapping[str, str]) -> None:
        self._session, self._texts = session, texts

    def doubt(self, uses: Mapping[str, Use]) -> Standing | None:
        """None if every one of these definitions is unchanged."""
        doubts = [doubt for name, use in uses.items() if (doubt := self._doubt(name, use))]
        return min(doubts, key=lambda doubt: doubt.state == "superseded", default=None)

    def cells_behind(self, uses: Mapping[str, Use]) -> set[str | None]:
        return {self._written(self._in_force.get(name, use))[0] for name, use in uses.items()}

    @cached_property
    def _in_force(self) -> Mapping[str, Use]:
        return self._session.workspace.in_force()

    def _doubt(self, name: str, use: Use) -> Standing | None:
        now = self._in_force.get(name)
        if now and use.matches(now.definition) and use.origin.arch == now.origin.arch:
            return self._unlike_screen(name, now)
        if now and now.origin is not use.origin and not self._unlike_screen(name, use):
            cell = self._written(now)[0]
            if cell != self._written(use)[0]:
                reason = f"This is about an earlier `{name}`, which {{cell}} has replaced."
                return Standing("superseded", reason, cell)
        path = use.definition.span.source.path
        return Standing("stale", f"`{name}` has changed{f' in {path.name}' if path else ''} since this ran.")

    def _unlike_screen(self, name: str, use: Use) -> Standing | None:
        # Imported here: it brings the parser, which proofs do without.
        from jazzlab.workspace.origins import defined_by_edit

        cell, code = self._written(use)
        if use.origin.error:
            return Standing("stale", f"The file that `{name}` came from has changed, and no longer loads.")
        if cell is None or self._texts.get(cell) == code:
            return None
        if cell not in self._texts:
            return Standing("stale", f"The cell that defined `{name}` is gone.")
        edited = read(self._texts[cell], self._session.language).jasmin
        same_target = read_cell(self._texts[cell], self._session.language).target == use.origin.arch
        if same_target and use.matches(defined_by_edit(use.origin, edited).get(name)):
            return None
        return Standing("stale", f"`{name}` has been edited in {{cell}} since this ran.", cell)

    def _written(self, use: Use) -> tuple[str | None, str]:
        """The cell that a definition came from, and its code at the time."""
        return self._session.runs.numbered.get(use.origin.source.name, (None, ""))
