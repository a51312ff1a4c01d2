"""Finds the theorems about each exported function of the examples, and has EasyCrypt check them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jazzlab import host
from jazzlab.prover.checking import check_file
from jazzlab.prover.sentences import Sentence, split
from jazzlab.prover.theories import read_source
from jazzlab.verdict import Verdict

Claim = Literal["correct", "constant time", "secure"]

# These are matched against `Sentence.canonical`, where one space separates tokens.
_PROCEDURE = r"(?:\w+ \. )+(\w+)"
_CORRECT = re.compile(rf"lemma \w+_correct .*?: phoare \[ {_PROCEDURE} : .* \] = 1 ?% ?r \.")
_CONSTANT_TIME = re.compile(r"equiv (\w+)_constant_time : \w+_ct \. M \. \1 ~ .*")
_CALL = re.compile(rf"{_PROCEDURE} \(")


@dataclass(frozen=True)
class Theorem:
    name: str
    claim: Claim
    export: str
    path: Path


@dataclass(frozen=True)
class Export:
    name: str
    folder: str
    theorems: tuple[Theorem, ...]
    """Only those in files that hold with nothing assumed."""


def proved_exports(examples: Path, check: Callable[[Path], Verdict] = check_file) -> list[Export]:
    folders = {
        name: source.parent.name
        for source in sorted(examples.glob("*/*.jazz"))
        for name in re.findall(r"^export fn (\w+)", host.read_text(source), re.MULTILINE)
    }
    stated = [each for path in sorted(examples.glob("*/*.ec")) for each in _theorems(path, folders)]
    holds = {path: check(path).status == "holds" for path in dict.fromkeys(each.path for each in stated)}
    return [
        Export(name, folder, tuple(each for each in stated if each.export == name and holds[each.path]))
        for name, folder in folders.items()
    ]


def _theorems(path: Path, exports: Collection[str]) -> Iterator[Theorem]:
    """A security theorem bounds a probability in a game whose module calls the export."""
    calls: dict[str, set[str]] = {}
    for sentence in split(read_source(path)):
        if sentence.words[0] == "module":
            calls[sentence.words[1]] = set(_CALL.findall(sentence.canonical))
        for claim, about in _claims(sentence, calls):
            if about in exports:
                yield Theorem(sentence.words[1], claim, about, path)


def _claims(sentence: Sentence, calls: dict[str, set[str]]) -> Iterator[tuple[Claim, str]]:
    words = sentence.words
    if match := _CORRECT.fullmatch(sentence.canonical):
        yield "correct", match[1]
    elif match := _CONSTANT_TIME.fullmatch(sentence.canonical):
        yield "constant time", match[1]
    elif words[0] == "lemma" and "Pr" in words and "<=" in words[words.index("Pr") :]:
        for called in sorted({name for word in words for name in calls.get(word, ())}):
            yield "secure", called
