"""What `jazzlab doctor` reports about EasyCrypt."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from jazzlab import host, language
from jazzlab.errors import JazzLabError
from jazzlab.prover.installation import GET_A_SOLVER
from jazzlab.prover.models import Recipe
from jazzlab.prover.session import ProofSession
from jazzlab.settings import find_tool, how_to_get
from jazzlab.source import Source

# Beyond what EasyCrypt can simplify, so only a working solver proves it.
_SMALL_GOAL = "lemma small (x y : int) : x < y => 2 * x + 1 < 2 * y. proof. smt(). qed."
# Its model clones the library's theories of arrays, which change most often between releases.
_SMALL_FUNCTION = """
inline fn first(reg ptr u64[2] pair) -> reg u64 { reg u64 x; x = pair[0]; return x; }
export fn second(reg ptr u64[4] a) -> reg u64 { reg u64 x; x = first(a[1:2]); return x; }
"""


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
    library_fault: str | None = None
    """Why Jasmin's library cannot be used with this EasyCrypt, or with this `jasmin2ec`."""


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
    library = installation.jasmin_library
    if library is None:
        advice.append(
            "Jasmin's EasyCrypt library is missing, so extracted models cannot be loaded. "
            f"Set EC_IDIRS=Jasmin:FOLDER if you have it. {how_to_get('jasminc')}"
        )
    fault = _library_fault(session) if library else None
    return Health(installation.version, solvers, library, tuple(advice), fault)


def _library_fault(session: ProofSession) -> str | None:
    if failure := session.run(Source.of("from Jasmin require import JModel_x86.")).failure:
        return f"they do not match this EasyCrypt: {failure.error.message}"
    if find_tool("jasmin2ec"):
        listing = language.flatten(language.load(Source.of(_SMALL_FUNCTION)))
        session.install(Recipe("Probe", ("second",)).model(listing, session.recorded_models))
        if failure := session.run(Source.of("require Probe.")).failure:
            return f"they do not match this jasmin2ec: {failure.error.message}"
    return None


def _proves(session: ProofSession, solver: str) -> bool:
    return session.run(Source.of(f'prover ["{solver}"]. {_SMALL_GOAL}'), keep=False).failure is None
