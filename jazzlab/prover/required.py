"""Checks the proofs of a project file, which `require` takes on trust.

A file's lemmas speak of whatever its own `require`s found. So a check counts only where those find the same
text: beside another `Base.ec`, or another model of the same name, the same lemmas can be false.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from jazzlab.errors import JazzLabError
from jazzlab.prover.errors import EasyCryptError, NotChecked
from jazzlab.prover.session import Outcome, ProofSession
from jazzlab.prover.theories import Dependency, Model, read_source
from jazzlab.prover.trust import Verified

VERIFY = "JAZZLAB_VERIFY"
"""When this variable is set, a kernel runs every cell as if it had `--verify`."""

_Ground = frozenset[tuple[str, str]]
"""The name and fingerprint of everything that a file loads."""

# Many files require the same few, and each check takes seconds.
_VERIFIED: dict[tuple[Path, str, _Ground], Verified] = {}


class LiveOnlySession(ProofSession):
    """It neither reads recordings nor writes one."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.record_to(None)

    def recorded_models(self) -> Mapping[str, Model]:
        return {}


def verify(host: ProofSession, load: Dependency) -> Verified | None:
    """Checks a file as `host` loads it, and raises if it is refused. None if there is no EasyCrypt."""
    if host.live is None or load.path is None:
        return None
    source, ground = read_source(load.path), _ground(host, load.path, load.namespace)
    key = load.path.resolve(), source.text, ground
    if key not in _VERIFIED:
        with _session_on(ground, load.path, host) as session:
            _VERIFIED[key] = _verified(load.path, session.run(source))
    return _VERIFIED[key]


def recall(host: ProofSession, load: Dependency) -> Verified | None:
    """What `verify` has already found, if anything."""
    if not _VERIFIED or host.live is None or load.path is None:
        return None
    ground = _ground(host, load.path, load.namespace)
    return _VERIFIED.get((load.path.resolve(), read_source(load.path).text, ground))


def _ground(session: ProofSession, path: Path, namespace: str | None = None) -> _Ground:
    loads = session.theories.beneath(path, namespace, session.library)
    return frozenset((load.theory, load.fingerprint) for load in loads)


@contextmanager
def _session_on(ground: _Ground, path: Path, host: ProofSession) -> Iterator[ProofSession]:
    """The file's own folder comes first, for the solvers and time limits of its own project."""
    for folder, models in ((path.parent, ()), (host.theories.folder, host.theories.models)):
        with LiveOnlySession(folder) as session:
            found = None
            with suppress(JazzLabError):  # What cannot be loaded there is not what the host loaded.
                for model in models:
                    session.install(model)
                found = _ground(session, path)
            if found == ground:
                yield session
                return
    names = ", ".join(sorted({theory for theory, _ in ground ^ (found or frozenset())}))
    raise NotChecked(
        f"{path.name} cannot be checked as it is loaded here: by itself, it would load another {names}",
        hint="Give theories that differ names that differ.",
    )


def _verified(path: Path, outcome: Outcome) -> Verified:
    if outcome.failure:
        raise outcome.failure.error
    if outcome.end and outcome.end.proof:
        raise EasyCryptError("the file ends in the middle of a proof", outcome.end.request.sentence.span)
    assumptions = outcome.end.trust.assumptions if outcome.end else ()
    lemmas = sum(len(step.reply.added("lemma")) for step in outcome.steps)
    return Verified(path, lemmas, tuple(each for each in assumptions if each.kind != "required"))
