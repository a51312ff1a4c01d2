"""Asks EasyCrypt which axioms a sentence adds, by comparing `print axiom.` before and after it."""

from __future__ import annotations

import re
from collections import Counter

from jazzlab.prover.driver import Driver
from jazzlab.prover.errors import ProverCrashed
from jazzlab.prover.sentences import OPENS_A_PROOF, Sentence

Listing = list[tuple[str, str]]
"""The theory and the name of each axiom in force."""

_ENTRY = re.compile(r"^(?:=+ (\S+) =+|(?:\w+ +)?axiom +(?:nosmt +)?(?:\[[^\]]*\] )?([\w']+))", re.MULTILINE)
# With Jasmin's library loaded a listing takes about a second, so these commands are spared it. Every other
# command is checked, known to us or not. EasyCrypt announces an `axiom`, and `require` is checked by file.
_ADD_NONE = OPENS_A_PROOF | {
    *("abbrev", "abstract", "axiom", "end", "export", "from", "hint", "import", "locate", "module", "pragma"),
    *("pred", "print", "prover", "require", "search", "section", "theory", "timeout", "type"),
}


def may_add(sentence: Sentence) -> bool:
    """Whether this sentence, outside a proof, might add an axiom that EasyCrypt does not announce."""
    if sentence.command[0] in ("op", "const"):
        return not {"as", "axiomatized"}.isdisjoint(sentence.words)
    return sentence.command[0] not in _ADD_NONE


def in_force(driver: Driver) -> Listing:
    output, errors = driver.send("print axiom.")
    found, theory = [], ""
    for heading, name in _ENTRY.findall(output):
        theory = heading or theory
        if name:
            found.append((theory, name))
    if not found:  # The prelude alone has some.
        raise ProverCrashed(f"this EasyCrypt cannot list its axioms: {errors}")
    return found


def added(before: Listing, after: Listing) -> tuple[str, ...]:
    """The qualified names of the new axioms."""
    # Counted by bare name, since `clone import` changes how EasyCrypt abbreviates the names of theories.
    gained = Counter(name for _, name in after) - Counter(name for _, name in before)
    new = []
    for theory, name in sorted(after, key=set(before).__contains__):
        if gained[name] > 0:
            gained[name] -= 1
            new.append(f"{theory}.{name}".removeprefix("Top."))
    return tuple(new)
