"""Checks a `.ec` file and the project files that it requires, for `jazzlab check`."""

from __future__ import annotations

from pathlib import Path

from jazzlab.errors import Unavailable
from jazzlab.prover.errors import EasyCryptError, Interrupted, ProverError
from jazzlab.prover.required import LiveOnlySession, verify
from jazzlab.prover.session import ProofSession
from jazzlab.prover.theories import Dependency, read_source
from jazzlab.prover.trust import Verified
from jazzlab.settings import how_to_get
from jazzlab.verdict import Verdict

GOALS_TYPE = "application/vnd.jazzlab.goals+json"
"""The MIME type of the data in an EasyCrypt cell's output. labextension/README.md lists its fields."""


def check_file(path: Path) -> Verdict:
    """The verdict is "holds" only if the real EasyCrypt accepts every file, and nothing is assumed."""
    path = path.resolve()
    read_source(path)  # A file that cannot be read is an error, and no verdict.
    with LiveOnlySession(path.parent) as session:
        if session.live is None:
            message = f"{path.name} is not checked: EasyCrypt is not available"
            return Verdict("unknown", "no prover", message, hint=how_to_get("easycrypt"))
        by = session.live.by
        try:
            main, *others = _verify_with_required(session, path)
        except Interrupted:
            raise KeyboardInterrupt from None
        except ProverError as error:
            is_refusal = isinstance(error, EasyCryptError)
            return Verdict("fails" if is_refusal else "unknown", by, error.message, error.span, error.hint)
        except Unavailable as error:
            return Verdict("unknown", by, error.message, hint=error.hint)
    required = ", ".join(each.path.name for each in others)
    files = f"{path.name}, and the required {required}" if others else path.name
    lemmas = sum(each.lemmas for each in (main, *others))
    counted = f"{lemmas} lemma{'s' * (lemmas != 1)} in {files}"
    covers = (
        *(f"{path.name}: {each.description}" for each in main.assumptions),
        *(each.description for other in others for each in other.inherited),
    )
    if covers:
        return Verdict("unknown", by, f"accepted, but with assumptions: {counted}", covers=covers)
    return Verdict("holds", by, f"proved {counted}", covers=("the installed libraries are trusted",))


def _verify_with_required(session: ProofSession, path: Path) -> list[Verified]:
    loads = session.theories.beneath(path, None, session.library)
    others = [load for load in loads if load.path and load.path.resolve() != path]
    results = (verify(session, load) for load in (Dependency(path.stem, "", path), *others))
    return [result for result in results if result]
