"""Reads games, and the lemmas that hop between them, from the sentences that EasyCrypt has accepted.

It is for display, and decides nothing: a hop's cost is what its lemma states.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from jazzlab.errors import JazzLabError
from jazzlab.prover.sentences import Sentence, split
from jazzlab.prover.steps import Step
from jazzlab.prover.theories import read_source

_MODULE = re.compile(r"[A-Z][\w']*")
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_PR = r"Pr ?\[ ?([^\[\]@]+? ?@[^\[\]]+?) ?\]"
# A bound is one arithmetic term, so that `... <= x \/ true` is not read as a cost.
_BOUND = r"((?:(?!/\\|\\/|&&|\|\||[<=>]).)+)"
_SAME = re.compile(rf"{_PR} ?= ?{_PR}")
_APART = (
    re.compile(rf"`\| ?{_PR} ?- ?{_PR} ?\| ?<= ?{_BOUND}"),
    re.compile(rf"{_PR} ?<= ?{_PR} ?\+ ?{_BOUND}"),
)
_LAST = re.compile(rf"{_PR} ?(<=|=) ?{_BOUND}")
_FORMS = "Pr[G] = Pr[H], Pr[G] <= Pr[H] + cost, `|Pr[G] - Pr[H]| <= cost, Pr[G] <= bound or Pr[G] = value"


@dataclass(frozen=True)
class Hop:
    """A lemma about one or two probabilities. Each is the text between the brackets of `Pr[...]`."""

    lemma: str
    left: str
    right: str | None
    """None if the lemma bounds the left game outright."""
    cost: str
    premises: str
    assumed: bool


class Games:
    """`history` is the steps in force, latest first. Modules may also come from required project files."""

    def __init__(self, history: Iterable[Step]) -> None:
        self._modules: dict[str, Sentence] = {}
        self._lemmas: dict[str, tuple[Sentence, Step]] = {}
        statement = None
        for step in reversed(list(history)):
            sentence = step.request.sentence
            files = [split(read_source(load.path)) for load in step.request.loads if load.path]
            for each in (*(each for file in reversed(files) for each in file), sentence):
                if each.command[0] == "module" and each.command[1] != "type":
                    self._modules[next(filter(_MODULE.fullmatch, each.command))] = each
            if sentence.command[0] == "lemma":
                statement = sentence
            if statement and statement.command[1] in step.reply.added("lemma"):
                self._lemmas[statement.command[1]] = statement, step

    def code(self, name: str) -> str:
        """The text of a module `M`, or of a procedure `M.f`."""
        module, _, procedure = name.partition(".")
        if module not in self._modules:
            raise JazzLabError(
                f"there is no module {module}", hint="Run the cell that defines or requires it."
            )
        sentence = self._modules[module]
        if not procedure:
            return sentence.span.text
        words = sentence.words
        start = next((n for n in range(len(words)) if words[n : n + 2] == ("proc", procedure)), None)
        if start is None:
            raise JazzLabError(f"the text of {module} has no procedure {procedure}")
        following = (n for n, depth in _depths(words, start + 1) if depth < 0 or words[n] == "proc")
        first, last = sentence.tokens[start], sentence.tokens[next(following, len(words)) - 1]
        text = sentence.span.source.text
        indent = " " * (first[1] - text.rfind("\n", 0, first[1]) - 1)
        return textwrap.dedent(indent + text[first[1] : last[2]])

    def differing(self, left: str, right: str) -> tuple[str, str]:
        """The code that each of two probabilities names and the other does not."""
        games = [game_of(each) for each in (left, right)]
        names = [[name for name in _MODULE.findall(game) if name in self._modules] for game in games]
        own = [[name for name in ours if name not in theirs] for ours, theirs in (names, names[::-1])]
        if not any(own):
            own = [
                [re.sub(r"\(.*\)| ", "", game)] if found else []
                for game, found in zip(games, names, strict=True)
            ]
        first, second = ("\n\n".join(map(self.code, each)) for each in own)
        return first, second

    def hop(self, name: str) -> Hop:
        if name not in self._lemmas:
            raise JazzLabError(
                f"there is no finished lemma {name} in this notebook",
                hint="Run its cell, up to `qed`. State a required file's lemma again to use it here.",
            )
        sentence, step = self._lemmas[name]
        outer = [n for n, depth in _depths(sentence.words, 0) if depth == 0]
        colon = next(n for n in outer if sentence.words[n] == ":")
        end = next((n for n in outer if sentence.words[n] == "by"), outer[-1])
        arrow = max((n for n in outer if n < end and sentence.words[n] == "=>"), default=colon)
        premises, claim = _text(sentence, colon + 1, arrow), _text(sentence, arrow + 1, end)
        assumed = bool(step.trust.assumptions)
        if match := _SAME.fullmatch(claim):
            return Hop(name, match[1], match[2], "0", premises, assumed)
        if match := _APART[0].fullmatch(claim) or _APART[1].fullmatch(claim):
            return Hop(name, match[1], match[2], f"at most {match[3]}", premises, assumed)
        if match := _LAST.fullmatch(claim):
            return Hop(
                name, match[1], None, ("at most " if match[2] == "<=" else "") + match[3], premises, assumed
            )
        raise JazzLabError(f"{name} does not state a hop", hint=f"A hop concludes {_FORMS}.")


def game_of(probability: str) -> str:
    """`G(A).main`, of `G(A).main(x) @ &m : res`."""
    call = probability.partition("@")[0].strip()
    return re.sub(r"(\. ?[a-z_][\w']*) ?\(.*", r"\1", call)


def _depths(words: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    """Each word's position, and how many brackets are open after it."""
    depth = 0
    for position in range(start, len(words)):
        depth += sum(_BRACKETS.get(character, 0) for character in words[position])
        yield position, depth


def _text(sentence: Sentence, start: int, end: int) -> str:
    """These tokens on one line, without comments, spaced where the source is."""
    text, previous = "", None
    for word, (_, begins, ends) in zip(sentence.words[start:end], sentence.tokens[start:end], strict=True):
        text += word if previous in (None, begins) else f" {word}"
        previous = ends
    return text
