"""Checks the proofs of a project file, which `require` takes on trust.

A file's lemmas speak of whatever its own `require`s found. So a check counts only where those find the same
text: beside another `Base.ec`, or another model of the same name, the same lemmas can be false.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError
from jazzlab.prover.errors import EasyCryptError, Interrupted, NotChecked, ProverError
from jazzlab.prover.replies import Reply
from jazzlab.prover.session import Outcome, ProofSession
from jazzlab.prover.steps import Request, Step
from jazzlab.prover.theories import Dependency, Model, digest, read_source
from jazzlab.prover.trust import Assumption, Verified
from jazzlab.source import Span

VERIFY = "JAZZLAB_VERIFY"
"""A kernel runs every cell as if it had `--no-verify` if this is 0, or `--verify` if it is anything else."""

Progress = Callable[[Span], None]
"""Is told of each sentence of a required file before it is checked."""

_Ground = frozenset[tuple[str, str]]
"""The name and fingerprint of all that a file loads, with the suffix that may make a file abstract."""

_RESULTS: dict[tuple[Path, str], Verified] = {}


class LiveOnlySession(ProofSession):
    """A session that neither reads recordings nor writes one."""

    def __init__(self, folder: Path, progress: Progress | None = None) -> None:
        super().__init__(folder)
        self.record_to(None)
        self._progress = progress

    def recorded_models(self) -> Mapping[str, Model]:
        return {}

    def _answer(self, request: Request) -> Reply:
        if self._progress:
            self._progress(request.sentence.span)
        return super()._answer(request)


def verify(user: ProofSession, load: Dependency, progress: Progress | None = None) -> Verified | None:
    """Checks a file as `user` loads it, and raises if it is refused. None if there is no EasyCrypt.

    It stores its result on disk, and never relies on one that it finds there.
    """
    if user.live is None or load.path is None:
        return None
    source, ground = read_source(load.path), _ground(user, load.path, load.namespace)
    key = _key(user, load.path, source.text, ground)
    known = _RESULTS.get((load.path.resolve(), key))
    if known is None or known.problem:
        with _session_on(ground, load.path, user, progress) as session:
            known = _verified(load.path, session.run(source))
        # Had a file changed during the check, the result would be about other text.
        if ground != _ground(user, load.path, load.namespace):
            raise NotChecked(f"a file that {load.path.name} requires changed while it was being checked")
        _RESULTS[load.path.resolve(), key] = known
        assumptions = [(each.kind, each.description) for each in known.assumptions]
        host.remember(key, json.dumps([known.lemmas, assumptions, known.problem]).encode())
    return known


def recall(user: ProofSession, load: Dependency) -> Verified | None:
    """What this process has already found about a file, if anything."""
    if not _RESULTS or user.live is None or load.path is None:
        return None
    return _RESULTS.get((load.path.resolve(), _present_key(user, load.path, load.namespace)))


def verify_once(user: ProofSession, load: Dependency, progress: Progress | None = None) -> Verified | None:
    """Like `verify`, but takes a stored result, and reports a file that fails instead of raising."""
    if user.live is None or load.path is None:
        return None
    key = _present_key(user, load.path, load.namespace)
    if stored := host.recall(key):
        lemmas, assumptions, problem = json.loads(stored)
        return Verified(load.path, lemmas, tuple(Assumption(*each) for each in assumptions), problem)
    try:
        return recall(user, load) or verify(user, load, progress)
    except Interrupted:
        raise
    except ProverError as error:
        line = f"line {error.span.line}: " if error.span else ""
        failed = Verified(load.path, 0, (), line + error.message.partition("\n")[0])
        if isinstance(error, EasyCryptError):
            _RESULTS[load.path.resolve(), key] = failed
        return failed


def _present_key(user: ProofSession, path: Path, namespace: str | None) -> str:
    return _key(user, path, read_source(path).text, _ground(user, path, namespace))


def _key(user: ProofSession, path: Path, text: str, ground: _Ground) -> str:
    """Covers all that the result depends on: the text, what it loads, the tools, and our rules of trust."""
    assert user.live
    models = [
        (sorted(model.files.items()), model.differences)
        for model in sorted(user.theories.models, key=lambda model: model.theory)
        if (model.theory, model.fingerprint) in ground
    ]
    tools = user.live.installation.fingerprint
    return digest(path.name, text, repr(sorted(ground)), repr(models), tools, _rules())


@cache
def _rules() -> str:
    modules = ("axioms", "live", "required", "sentences", "tokens", "trust", "unsound", "../source")
    return digest(*(host.read_text(Path(__file__).parent / f"{name}.py") for name in modules))


def _ground(session: ProofSession, path: Path, namespace: str | None = None) -> _Ground:
    loads = session.theories.beneath(path, namespace, session.library)
    return frozenset(
        (load.theory, load.fingerprint + (load.path.suffix if load.path else "")) for load in loads
    )


@contextmanager
def _session_on(
    ground: _Ground, path: Path, user: ProofSession, progress: Progress | None
) -> Iterator[ProofSession]:
    """The file's own folder comes first, for the solvers and time limits of its own project."""
    for folder, models in ((path.parent, ()), (user.theories.folder, user.theories.models)):
        with LiveOnlySession(folder, progress) as session:
            found = None
            with suppress(JazzLabError):  # What cannot be loaded there is not what the user loaded.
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
    # `require` ignores the word `fail` and skips proofs, so it would accept the lemma in `fail lemma ...`
    attempts = (step.request.sentence for step in outcome.steps if _runs_when_required(step))
    problem = next((f"line {each.span.line}: `require` ignores `fail`" for each in attempts), "")
    return Verified(path, lemmas, tuple(each for each in assumptions if each.kind != "required"), problem)


def _runs_when_required(step: Step) -> bool:
    """Whether it is a sentence that is meant to fail, and is not a tactic."""
    sentence = step.request.sentence
    is_tactic = step.proof and step.proof.goals and sentence.command[0] not in ("qed", "admitted", "abort")
    return sentence.is_attempt and not is_tactic
