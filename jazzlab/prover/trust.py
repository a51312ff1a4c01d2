"""What a lemma may rest on, apart from EasyCrypt's logic and the installed libraries.

EasyCrypt says "added lemma" whether or not the proof is whole, and does not say what a proof used. So
every assumption in force counts against every later lemma, which can only err on the safe side.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from jazzlab.prover.replies import Reply
from jazzlab.prover.sentences import OPENS_A_PROOF, Sentence
from jazzlab.prover.theories import Dependency
from jazzlab.prover.unsound import Modules, unsound_uses

Kind = Literal["admit", "weak", "unsound", "model", "required", "axiom", "declared"]
Basis = Literal["admitted", "unsound", "model", "unchecked", "axioms"]

# The gravest comes first.
_BASES: dict[Kind, Basis] = {
    "unsound": "unsound",
    "model": "model",
    "admit": "admitted",
    "weak": "admitted",
    "required": "unchecked",
    "axiom": "axioms",
    "declared": "axioms",
}
_UNCHECKED_MODES = {"weakcheck": "Proofs:weak", "report": "Proofs:report"}
# Closing a section makes its hypotheses premises of its lemmas, but not of what these commands make.
_ESCAPE_A_SECTION = frozenset({"subtype", "instance", "bind"})


@dataclass(frozen=True)
class Assumption:
    kind: Kind
    description: str
    path: Path | None = None
    """The required file that it comes from. Such an assumption outlasts every theory and section."""


@dataclass(frozen=True)
class Verified:
    """A project file whose proofs EasyCrypt has checked on this machine, and what it assumes itself."""

    path: Path
    lemmas: int
    assumptions: tuple[Assumption, ...]
    problem: str = ""
    """Why requiring it cannot be trusted, if there is a reason: usually that a proof was refused."""

    @property
    def inherited(self) -> tuple[Assumption, ...]:
        """What requiring it adds. An abstract theory's axioms count in the clones that leave them."""
        if self.problem:
            description = f"{self.path.name}, whose proofs did not check ({self.problem})"
            return (Assumption("required", description, self.path),)
        # Whoever requires the file loads its models too, and so hears of their differences.
        dropped = ("model", "axiom") if self.path.suffix == ".eca" else ("model",)
        return tuple(
            Assumption(each.kind, f"{self.path.name}: {each.description}", self.path)
            for each in self.assumptions
            if each.kind not in dropped
        )


@dataclass(frozen=True)
class Scope:
    """An open theory or section. Closing it discharges the assumptions of one kind that were made in it."""

    start: int
    discharges: Kind | None
    has_declarations: bool = False


@dataclass(frozen=True)
class Trust:
    """The assumptions in force after a sentence."""

    assumptions: tuple[Assumption, ...] = ()
    scopes: tuple[Scope, ...] = ()
    lemma: str = ""
    """The lemma being proved."""
    lemma_start: int = 0
    """How many of the assumptions are older than the latest lemma."""
    modules: Modules = field(default_factory=Modules)

    @property
    def basis(self) -> Basis | None:
        """The gravest kind of assumption in force, or None if there is none."""
        kinds = {each.kind for each in self.assumptions}
        return next((basis for kind, basis in _BASES.items() if kind in kinds), None)

    @property
    def lemma_is_admitted(self) -> bool:
        """The latest lemma's own proof has a gap."""
        return any(_BASES[each.kind] == "admitted" for each in self.assumptions[self.lemma_start :])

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
        trust = self._enter_or_leave(sentence)
        modules = (self.modules if self.scopes or self.lemma else Modules()).after(sentence)
        made = (
            *trust._gaps(sentence, reply),
            *trust._axioms(sentence, reply),
            *(Assumption("unsound", use) for use in unsound_uses(sentence, reply, modules)),
            *_from_files(loaded, verified),
        )
        assumptions = tuple(dict.fromkeys((*trust.assumptions, *made)))
        lemma = trust.lemma if reply.proof else ""
        return replace(trust, assumptions=assumptions, lemma=lemma, modules=modules)

    def _enter_or_leave(self, sentence: Sentence) -> Trust:
        command, count = sentence.command, len(self.assumptions)
        head = command[0]
        if head in OPENS_A_PROOF and (head == "realize" or not self.lemma):
            name = "".join(command[1:-1]).partition("by")[0] if head == "realize" else command[1]
            return replace(self, lemma=name or command[1], lemma_start=count)
        if head == "abort":
            return replace(self, assumptions=self.assumptions[: self.lemma_start])
        if head in ("theory", "abstract", "section") and "=" not in command:
            # An abstract theory's axioms hold only in its clones. A section's become premises.
            kinds: dict[str, Kind] = {"abstract": "axiom", "section": "declared"}
            return replace(self, scopes=(*self.scopes, Scope(count, kinds.get(head))))
        if head == "end" and self.scopes:
            scope = self.scopes[-1]
            kept = (
                each for each in self.assumptions[scope.start :] if each.path or each.kind != scope.discharges
            )
            return Trust((*self.assumptions[: scope.start], *kept), self.scopes[:-1])
        if sentence.is_declaration and self.scopes:
            return replace(self, scopes=(*self.scopes[:-1], replace(self.scopes[-1], has_declarations=True)))
        return self

    def _gaps(self, sentence: Sentence, reply: Reply) -> Iterator[Assumption]:
        head = sentence.command[0]
        if "admit" in sentence.words or head == "admitted":
            where = self.lemma or f"a `{head}`"
            yield Assumption("admit", f"an admitted step in {where}")
        if reply.mode != "check" and head != "pragma":
            pragma = _UNCHECKED_MODES.get(reply.mode, reply.mode)
            yield Assumption("weak", f"`smt` steps left unchecked by `pragma {pragma}`")

    def _axioms(self, sentence: Sentence, reply: Reply) -> Iterator[Assumption]:
        head, announced = sentence.command[0], reply.added("axiom")
        for name in (*announced, *(name for name in reply.axioms if name.split(".")[-1] not in announced)):
            if sentence.is_declaration and self.scopes and self.scopes[-1].discharges != "declared":
                yield Assumption("unsound", f"the hypothesis {name}, in a theory, which its section forgets")
            elif sentence.is_declaration:
                yield Assumption("declared", f"the section's hypothesis {name}")
            elif head == "subtype":
                yield Assumption("unsound", f"the axiom {name}, from a Subtype that is not the library's")
            else:
                yield Assumption(
                    "axiom", f"the axiom {name}" + ", which a clone left unproved" * (head == "clone")
                )
        if head in _ESCAPE_A_SECTION and any(scope.has_declarations for scope in self.scopes):
            what = " ".join(sentence.command[:2])
            yield Assumption(
                "unsound", f"`{what}`, which leaves its section without the section's hypotheses"
            )


def _from_files(loaded: Sequence[Dependency], verified: Sequence[Verified]) -> Iterator[Assumption]:
    inherited = {file.path.resolve(): file.inherited for file in verified}
    for load in loaded:
        yield from (Assumption("model", difference) for difference in load.differences)
        if path := load.path:
            unchecked = Assumption("required", f"{path.name}, whose proofs `require` does not check", path)
            yield from inherited.get(path.resolve(), [unchecked])
