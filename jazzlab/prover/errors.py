"""The errors of an EasyCrypt cell. A notebook shows each class's name."""

from __future__ import annotations

from jazzlab.errors import JazzLabError


class ProverError(JazzLabError):
    """A sentence was not accepted, for whatever reason."""


class EasyCryptError(ProverError):
    """The text is at fault. Only this kind of failure says anything about a proof."""


class NotChecked(ProverError):
    """EasyCrypt is absent, and no recording has this sentence."""


class MissingSolver(ProverError):
    """The sentence needs an SMT solver that this machine lacks."""


class SolverKilled(ProverError):
    """A solver was killed or crashed before it answered, so the goal was not fully tried."""


class StaleModel(ProverError):
    """The Jasmin code has changed since the required model was extracted."""


class Interrupted(ProverError):
    """The user stopped the sentence."""


class ProverCrashed(ProverError):
    """EasyCrypt ended, or would not start."""
