"""What `jazzlab doctor` reports about EasyCrypt."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.prover.installation import GET_A_SOLVER
from jazzlab.prover.session import ProofSession
from jazzlab.settings import how_to_get
from jazzlab.source import Source

# Beyond what EasyCrypt can simplify, so only a working solver proves it.
_SMALL_GOAL = "lemma small (x y : int) : x < y => 2 * x + 1 < 2 * y. proof. smt(). qed."


@dataclass(frozen=True)
class Solver:
    name: str
    version: str
    works: bool


@dataclass(frozen=True)
class Health:
    version: str | None
    """None if there is no EasyCrypt."""
    solvers: tuple[Solver, ...] = ()
    jasmin_library: Path | None = None
    advice: tuple[str, ...] = ()


def examine() -> Health:
    try:
        with host.temporary_folder() as folder, ProofSession(folder) as session:
            return _examine(session)
    except JazzLabError as error:
        return Health(None, advice=(str(error),))


def _examine(session: ProofSession) -> Health:
    if session.live is None:
        return Health(None, advice=(how_to_get("easycrypt"),))
    installation = session.live.installation
    if failure := session.run(Source.of("require import Int. timeout 20.")).failure:
        return Health(installation.version, advice=(f"EasyCrypt does not work: {failure.error.message}",))
    solvers = tuple(
        Solver(name, version, _proves(session, name)) for name, version in installation.solvers.items()
    )
    advice = []
    if not any(solver.works for solver in solvers):
        advice.append(f"No SMT solver works, so `smt` proves nothing. {GET_A_SOLVER}")
    if installation.jasmin_library is None:
        advice.append(
            "Jasmin's EasyCrypt library is missing, so extracted models cannot be loaded. Install it "
            "(Debian package `libjasmin-easycrypt`), or set EC_IDIRS=Jasmin:FOLDER."
        )
    return Health(installation.version, solvers, installation.jasmin_library, tuple(advice))


def _proves(session: ProofSession, solver: str) -> bool:
    return session.run(Source.of(f'prover ["{solver}"]. {_SMALL_GOAL}'), keep=False).failure is None
