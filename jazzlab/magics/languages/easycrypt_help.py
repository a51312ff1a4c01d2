"""Tab and Shift-Tab in EasyCrypt code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jazzlab.display import View
from jazzlab.magics.languages import Cell, Completion
from jazzlab.magics.proofs import Proofs
from jazzlab.prover import names
from jazzlab.prover.declarations import declared_in
from jazzlab.prover.session import ProofSession
from jazzlab.prover.vocabulary import COMMANDS, KEYWORDS, TACTICS

if TYPE_CHECKING:
    from jazzlab.magics.session import Session

_NAME_ENDING = re.compile(r"(?<![\w'])(?:[A-Z][\w']*\.)*(?:[A-Za-z_][\w']*)?\Z", re.ASCII)
_NAME = re.compile(r"(?:[A-Z][\w']*\.)*[A-Za-z_][\w']*|[=<>+\-*/\\%&^|:#$]+", re.ASCII)
_IN_REQUIRE = re.compile(r"\brequire\b[^.]*\Z")


def complete(session: Session, cell: Cell, cursor: int) -> Completion:
    code = cell.code
    typed = _NAME_ENDING.search(code, code.rfind("\n", 0, cursor) + 1, cursor)
    prefix = typed[0] if typed else ""
    prover = session.slot(Proofs).prover
    if _IN_REQUIRE.search(code, 0, cursor):
        candidates = {"import", "export", *prover.requirable}
    else:
        candidates = set(_candidates(prover, code[: cursor - len(prefix)], prefix))
    matches = sorted(candidate for candidate in candidates if candidate.startswith(prefix))
    # A name from a theory that is required but not imported is offered with its prefix.
    matches += sorted(
        each for each in candidates.difference(matches) if each.partition(".")[2].startswith(prefix)
    )
    return Completion(tuple(matches), cursor - len(prefix), cursor)


def _candidates(prover: ProofSession, code_before: str, prefix: str) -> Iterator[str]:
    theory, dot, _ = prefix.rpartition(".")
    if dot:
        yield from (f"{theory}.{name}" for name in names.members(prover, theory, code_before))
        return
    yield from (word for word in (*TACTICS, *COMMANDS, *KEYWORDS) if word.isalnum())
    yield from declared_in(code_before)
    yield from names.in_session(prover)
    if prefix:  # Thousands of library names would bury the rest.
        yield from names.from_theories(prover, code_before)


def inspect(session: Session, cell: Cell, cursor: int) -> View | None:
    code = cell.code
    word = next((match[0] for match in _NAME.finditer(code) if match.start() <= cursor <= match.end()), None)
    if word is None:
        return None
    explanation = TACTICS.get(word) or COMMANDS.get(word)
    prover = session.slot(Proofs).prover
    definition = None if word in KEYWORDS else names.definition(prover, word)
    parts = [f"{word}: {explanation}" if explanation else None, definition]
    text = "\n\n".join(part for part in parts if part)
    return View("", text) if text else None
