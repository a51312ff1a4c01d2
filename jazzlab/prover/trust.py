"""What a lemma may rest on, apart from EasyCrypt's logic and the installed libraries.

EasyCrypt says "added lemma" whether or not the proof is whole, and does not say what a proof used. So
every assumption in force counts against every later lemma, which can only err on the safe side.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from jazzlab.prover.replies import Reply
from jazzlab.prover.sentences import Sentence
from jazzlab.prover.theories import Dependency

Kind = Literal["admit", "axiom", "declared", "weak", "required", "inherited"]
_OPENS_A_PROOF = frozenset({"lemma", "equiv", "hoare", "ehoare", "phoare", "realize"})
_UNCHECKED_MODES = {"weakcheck": "Proofs:weak", "report": "Proofs:report"}


@dataclass(frozen=True)
class Assumption:
    kind: Kind
    description: str
    path: Path | None = None


@dataclass(frozen=True)
class Verified:
    """A project file whose proofs EasyCrypt has checked on this machine, and what it assumes itself."""

    path: Path
    lemmas: int
    assumptions: tuple[Assumption, ...]

    @property
    def inherited(self) -> tuple[Assumption, ...]:
        """What requiring it assumes. An abstract theory's axioms count in the clones that leave them."""
        is_abstract = self.path.suffix == ".eca"
        kept = (each for each in self.assumptions if not (is_abstract and each.kind == "axiom"))
        return tuple(Assumption("inherited", f"{self.path.name}: {each.description}") for each in kept)


@dataclass(frozen=True)
class Scope:
    """An open theory or section. Closing it discharges the assumptions of one kind that were made in it."""

    start: int
    discharges: Kind | None


@dataclass(frozen=True)
class Trust:
    assumptions: tuple[Assumption, ...] = ()
    scopes: tuple[Scope, ...] = ()
    lemma: str = ""
    """The lemma being proved."""
    lemma_start: int = 0

    def after(
        self,
        sentence: Sentence,
        reply: Reply,
        loaded: Sequence[Dependency],
        verified: Sequence[Verified] = (),
    ) -> Trust:
        """What is assumed once EasyCrypt has accepted the sentence."""
        if sentence.is_query or sentence.is_attempt:
            return self
        trust = self._enter_or_leave(sentence.command)
        made = (*trust._made_by(sentence, reply), *_from_files(loaded, verified))
        new = [found for found in made if found not in trust.assumptions]
        lemma = trust.lemma if reply.proof else ""
        return replace(trust, assumptions=(*trust.assumptions, *new), lemma=lemma)

    def _enter_or_leave(self, command: Sequence[str]) -> Trust:
        head, count = command[0], len(self.assumptions)
        if head in _OPENS_A_PROOF and (head == "realize" or not self.lemma):
            name = "".join(command[1:-1]).partition("by")[0] if head == "realize" else command[1]
            return replace(self, lemma=name or command[1], lemma_start=count)
        if head == "abort":
            return replace(self, assumptions=self.assumptions[: self.lemma_start], lemma_start=count)
        if head in ("theory", "abstract", "section") and "=" not in command:
            # An abstract theory's axioms hold only in its clones. A section's become premises.
            kinds: dict[str, Kind] = {"abstract": "axiom", "section": "declared"}
            return replace(self, scopes=(*self.scopes, Scope(count, kinds.get(head))))
        if head == "end" and self.scopes:
            scope = self.scopes[-1]
            kept = (found for found in self.assumptions[scope.start :] if found.kind != scope.discharges)
            return Trust((*self.assumptions[: scope.start], *kept), self.scopes[:-1])
        return self

    def _made_by(self, sentence: Sentence, reply: Reply) -> Iterator[Assumption]:
        head = sentence.command[0]
        if "admit" in sentence.words or head == "admitted":
            where = self.lemma or f"a `{head}`"
            yield Assumption("admit", f"an admitted step in {where}")
        if reply.mode != "check" and head != "pragma":
            pragma = _UNCHECKED_MODES.get(reply.mode, reply.mode)
            yield Assumption("weak", f"`smt` steps left unchecked by `pragma {pragma}`")
        declared = sentence.words[0] == "declare" and head == "axiom"
        for name in dict.fromkeys([*reply.added("axiom"), *_silent_axioms(sentence.command)]):
            if declared:
                yield Assumption("declared", f"the section's hypothesis {name}")
            else:
                yield Assumption("axiom", f"the axiom {name}")
        for name in reply.axioms:
            yield Assumption("axiom", f"the axiom {name}, which a clone left unproved")


def _from_files(loaded: Sequence[Dependency], verified: Sequence[Verified]) -> Iterator[Assumption]:
    inherited = {file.path.resolve(): file.inherited for file in verified}
    for path in (dependency.path for dependency in loaded if dependency.path):
        unchecked = Assumption("required", f"{path.name}, whose proofs `require` does not check", path)
        yield from inherited.get(path.resolve(), [unchecked])


def _silent_axioms(command: tuple[str, ...]) -> tuple[str, ...]:
    """`op x : {t | P} as NAME.` and `op x = e axiomatized by NAME.` state one without announcing it."""
    states_one = command[0] in ("op", "const") and command[-3:-2] in (("as",), ("by",))
    return command[-2:-1] if states_one else ()
