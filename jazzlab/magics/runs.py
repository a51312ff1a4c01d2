"""The latest execution of each cell, and what its results were computed from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import uuid4

if TYPE_CHECKING:
    from jazzlab.prover.session import Outcome, ProofSession, Undone
    from jazzlab.workspace.origins import Use


@dataclass
class ProofRun:
    """The EasyCrypt sentences of one execution."""

    prover: ProofSession
    outcome: Outcome
    before: str
    """The HTML of the goals before the first sentence."""
    sentences: Sequence[Mapping[str, Any]]
    """What the goal panel shows for each, as in an output's goals data."""
    undone: Undone | None = None


@dataclass
class Run:
    cell: str | None
    code: str
    count: int
    id: str = field(default_factory=lambda: uuid4().hex)
    is_stamped: bool = False
    """Whether any output carries `id`, by which a front end tells it from that of an earlier run."""
    finished: bool = False
    failed: bool = False
    uses: dict[str, Use] = field(default_factory=dict)
    proofs: list[ProofRun] = field(default_factory=list)


class Runs:
    def __init__(self) -> None:
        self.current = Run(None, "", 0, finished=True)
        self.latest: dict[str | None, Run] = {}
        self.numbered: dict[str, tuple[str | None, str]] = {}
        """The cell and the code behind each name that messages use, such as "cell 7"."""

    def start(self, cell: str | None, code: str, count: int) -> None:
        self.current = self.latest[cell] = Run(cell, code, count)
        self.numbered[f"cell {count}"] = cell, code

    @contextmanager
    def collecting_uses(self) -> Iterator[dict[str, Use]]:
        """Yields the Jasmin definitions that the block uses, and does not count them for the current run."""
        own, self.current.uses = self.current.uses, {}
        try:
            yield self.current.uses
        finally:
            self.current.uses = own
