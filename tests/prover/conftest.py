import pytest

from jazzlab.prover.session import ProofSession
from jazzlab.source import Source


class Cells:
    """A session that is driven as a notebook drives it, and remembers what it was told to undo."""

    def __init__(self, folder):
        self.undone = []
        self.session = ProofSession(folder, self.undone.append)

    def run(self, text, cell=None, **options):
        self.session.undo([cell] if cell else [], "run again")
        return self.session.run(Source.of(text, cell or "cell"), cell, **options)

    def accept(self, text, cell=None, **options):
        outcome = self.run(text, cell, **options)
        assert outcome.failure is None, str(outcome.failure.error)
        return outcome

    def refuse(self, text, cell=None, **options):
        outcome = self.run(text, cell, **options)
        assert outcome.failure, "it was accepted"
        return outcome.failure.error

    def knows(self, name):
        """Asks EasyCrypt itself, not the session's books."""
        (answer,) = self.session.ask(f"print {name}.")
        return not answer.text.startswith("no such object")

    @property
    def conclusions(self):
        return [goal.conclusion for goal in self.session.proof.goals]


@pytest.fixture
def open_cells(tmp_path):
    opened = []

    def open_cells(folder=tmp_path):
        opened.append(Cells(folder))
        return opened[-1]

    yield open_cells
    for cells in opened:
        cells.session.close()


@pytest.fixture
def cells(open_cells):
    return open_cells()
