"""Recognises uses of EasyCrypt with which it is known to accept a proof of `false`.

These are patterns in the text and the goals. They catch an accident, and cannot catch every disguise.
The numbers are those of reports in EasyCrypt's issue tracker.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jazzlab.prover.replies import Reply
from jazzlab.prover.sentences import Sentence

# All of these are matched against `Sentence.canonical`, where one space separates tokens.
_MODULE = r"[A-Z][\w']*"
_BINDER = re.compile(rf"({_MODULE}(?: (?:, )?{_MODULE})*) <: ")
_RESTRICTION = re.compile(rf"<: {_MODULE}(?: \. {_MODULE})*(?: \([^{{}}:]*?\))* \{{ (.*?) \}}")
_NEGATIVE_BOUND_STATED = re.compile(r"\bphoare\b.*\] <?= (?:\( )*-")
_NEGATIVE_BOUND_IN_GOAL = re.compile(r"\[<?=\]\s*\(*-")


@dataclass(frozen=True)
class Modules:
    """The modules in scope whose variables are not known yet."""

    abstract: frozenset[str] = frozenset()
    """Bound with `A <: T`."""
    derived: frozenset[str] = frozenset()
    """Defined from an abstract one."""

    def after(self, sentence: Sentence) -> Modules:
        text = sentence.canonical
        abstract = self.abstract.union(re.findall(_MODULE, " ".join(_BINDER.findall(text))))
        defined = re.match(rf"module (?:\( )*({_MODULE})[^=]* = (.*)", " ".join(sentence.command))
        if defined:
            used = set(defined[2].split()).difference(re.findall(rf"({_MODULE}) : ", text))
            if used & (abstract | self.derived):
                return Modules(abstract, self.derived | {defined[1]})
        return Modules(abstract, self.derived)


def unsound_uses(sentence: Sentence, reply: Reply, modules: Modules) -> Iterator[str]:
    """A description of each such use in an accepted sentence."""
    text, head = sentence.canonical, sentence.command[0]
    for restriction in _RESTRICTION.findall(text):
        words = restriction.split()
        if modules.abstract.intersection(_arguments(words)) or modules.derived.intersection(words):
            yield (
                f"the restriction `{{{restriction.replace(' ', '')}}}`, which EasyCrypt can lose when an "
                "abstract module is instantiated (EasyCrypt's report 460)"
            )
    if head == "clone" and re.search(r" (?:with|,) module type ", text):
        yield "a module type replaced in a clone, which may call more oracles (EasyCrypt's report 1123)"
    if _NEGATIVE_BOUND_STATED.search(text) or _NEGATIVE_BOUND_IN_GOAL.search(reply.output):
        yield "a negative bound on a probability, which `rnd` and `while` can prove (EasyCrypt's report 1119)"
    if "coq" in sentence.words:
        yield "a step left to Coq, whose file may admit it"
    if sentence.command[:2] == ("bind", "circuit"):
        yield "`bind circuit`, which equates an operator with a circuit without proof"


def _arguments(words: list[str]) -> Iterator[str]:
    """The words that are inside round brackets."""
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if depth:
            yield word
