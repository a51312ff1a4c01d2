"""What a benchmark times: Jasmin functions, their earlier versions, and functions in C files."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from jazzlab.bench.results import Role
from jazzlab.engines import Engines
from jazzlab.engines.passing import Prepared, prepare_foreign
from jazzlab.errors import JazzLabError
from jazzlab.language import ir
from jazzlab.native.library import Library, compile_file, compiler_version

Arguments = Callable[[int], Sequence[Any]]
"""From a length to the arguments of a call."""

PEER_SUFFIXES = (".c", ".s", ".S")
OPTIMISATION_LEVELS = ("0", "1", "2", "3", "s")
_MOST_EARLIER = 3


def randbytes(size: int, seed: int = 0) -> bytes:
    """Random bytes that are the same every time for one size and seed."""
    return random.Random(f"{size} {seed}").randbytes(size)


@dataclass(frozen=True, eq=False)
class Candidate:
    label: str
    role: Role
    prepare: Callable[[Sequence[Any]], Prepared]
    arguments: Arguments
    version_of: str = ""

    def at(self, length: int) -> Prepared:
        return self.prepare(self.arguments(length))


@dataclass(frozen=True)
class FilePeer:
    """A function in a C or assembly file, with the same parameters as the first Jasmin function."""

    path: Path
    symbol: str
    optimisation: str = "2"

    @classmethod
    def named(cls, word: str, levels: Iterable[object] = ("2",)) -> list[FilePeer]:
        """Reads `poly.c:symbol`, where the symbol defaults to the file's stem. Empty for any other word."""
        name, _, symbol = (word, "", "") if word.endswith(PEER_SUFFIXES) else word.rpartition(":")
        if not name.endswith(PEER_SUFFIXES):
            return []
        path = Path(name)
        chosen = dict.fromkeys(str(level).strip() for level in levels) if path.suffix == ".c" else ["2"]
        return [cls(path, symbol or path.stem, level) for level in chosen]

    def candidate(
        self, model: ir.Function, arguments: Arguments, among: Sequence[FilePeer] = ()
    ) -> Candidate:
        """Its label has the whole path if another file `among` the peers has the same name."""
        if self.optimisation not in OPTIMISATION_LEVELS:
            hint = f"Choose from: {', '.join(OPTIMISATION_LEVELS)}."
            raise JazzLabError(f"there is no optimisation level {self.optimisation!r}", hint=hint)
        flags = [f"-O{self.optimisation}"] if self.path.suffix == ".c" else []
        library = compile_file(self.path, flags)
        ambiguous = any(peer.path.name == self.path.name and peer.path != self.path for peer in among)
        label = " ".join([f"{self.path if ambiguous else self.path.name}:{self.symbol}", *flags])
        return foreign(label, "file", model, library, self.symbol, compiler_version(), arguments)


def foreign(
    label: str, role: Role, model: ir.Function, library: Library, symbol: str, by: str, arguments: Arguments
) -> Candidate:
    return Candidate(label, role, partial(prepare_foreign, model, library, symbol, by), arguments)


def jasmin(label: str, engines: Engines, name: str, compiler: str | None, arguments: Arguments) -> Candidate:
    return Candidate(label, "jasmin", partial(engines.prepare, name, engine=compiler), arguments)


class History:
    """The versions of each function that this kernel has timed, kept so that they can be timed again."""

    def __init__(self) -> None:
        self._versions: dict[tuple[str, str], dict[str, Candidate]] = {}

    def earlier(self, candidate: Candidate, call: Prepared) -> list[Candidate]:
        """Its last few other versions, newest first, given its present arguments."""
        versions = self._versions.get(_identity(call), {})
        others = [old for code, old in reversed(versions.items()) if code != _code(call)]
        return [
            replace(
                old,
                label=f"{candidate.label}, {age} edit{'s' * (age > 1)} ago",
                role="earlier",
                arguments=candidate.arguments,
                version_of=candidate.label,
            )
            for age, old in enumerate(others[:_MOST_EARLIER], 1)
        ]

    def forget(self) -> None:
        self._versions.clear()

    def remember(self, candidate: Candidate, call: Prepared) -> None:
        versions = self._versions.setdefault(_identity(call), {})
        versions.pop(_code(call), None)
        versions[_code(call)] = candidate
        if len(versions) > _MOST_EARLIER + 1:
            del versions[next(iter(versions))]


def _identity(call: Prepared) -> tuple[str, str]:
    return call.function.name, call.invocation.by


def _code(call: Prepared) -> str:
    """The assembly that identifies a version, so that an edit which does not change it makes no new one."""
    assert call.invocation.library.assembly is not None
    return call.invocation.library.assembly.text
