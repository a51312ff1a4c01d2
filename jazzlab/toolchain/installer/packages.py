"""Chooses a matched set of the tools, and the libraries that they need."""

from __future__ import annotations

import re
from dataclasses import dataclass
from email import message_from_string

from jazzlab.errors import JazzLabError
from jazzlab.toolchain.installer.apt import Apt, AptFailed
from jazzlab.toolchain.releases import TESTED

COMPILER, LIBRARY, PROVER = "jasmin-compiler", "libjasmin-easycrypt", "easycrypt"
SOLVERS = ("why3", "z3", "cvc5")
_SHARED_LIBRARY = re.compile(r"(?!.*(ocaml|python|perl))(lib|zlib)")
# Why3 depends on GTK and TeX for its editor, which is never started. It is given only these.
_WHY3_NEEDS = ("libc6", "libgmp10", "zlib1g")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    size: int
    unpacked_size: int
    depends: tuple[str, ...]


def choose_packages(apt: Apt) -> list[Package]:
    """The first matched set whose dependencies apt can meet, less what is not needed to run the tools."""
    refusals = []
    for tools in _matched_sets(apt):
        try:
            plan = apt.run("meet the dependencies", "apt-get", "install", "--simulate", *tools, *SOLVERS)
        except AptFailed as refusal:
            refusals.append(refusal)
            continue
        planned = [f"{name}={version}" for name, version in re.findall(r"^Inst (\S+) \((\S+)", plan, re.M)]
        return _needed({package.name: package for package in _describe(apt, planned)})
    raise refusals[0]


def _matched_sets(apt: Apt) -> list[tuple[str, ...]]:
    """Tested sets, then the others from the newest. Jasmin's library is always of the compiler's release."""
    offered = {name: _versions(apt, name) for name in (COMPILER, LIBRARY, PROVER)}
    sets = [
        (compiler, library, prover)
        for compiler in offered[COMPILER]
        for library in offered[LIBRARY]
        if release(compiler) == release(library)
        for prover in offered[PROVER]
    ]
    if not sets:
        offers = "; ".join(f"{name} {', '.join(found) or 'not at all'}" for name, found in offered.items())
        raise JazzLabError(f"the repository has no matched set of the tools. It offers: {offers}")
    sets.sort(key=lambda versions: (release(versions[0]), release(versions[2])) not in TESTED)
    return [tuple(f"{name}={version}" for name, version in zip(offered, each, strict=True)) for each in sets]


def release(version: str) -> str:
    """A package's version without Debian's epoch and revision: 2026.03.2 for 2026.03.2-1+trixie."""
    return re.split(r"[-+]", version.split(":")[-1])[0]


def _versions(apt: Apt, name: str) -> list[str]:
    """The newest first."""
    table = apt.run(f"list the versions of {name}", "apt-cache", "madison", name)
    return list(dict.fromkeys(line.split("|")[1].strip() for line in table.splitlines()))


def _describe(apt: Apt, packages: list[str]) -> list[Package]:
    records = apt.run("describe the packages", "apt-cache", "show", *packages).strip().split("\n\n")
    return [
        Package(
            fields["Package"],
            fields["Version"],
            int(fields["Size"]),
            int(fields.get("Installed-Size", "0")) * 1024,
            tuple(re.findall(r"(?:^|[,|])\s*([\w.+-]+)", fields.get("Depends", ""))),
        )
        for fields in map(message_from_string, records)
    ]


def _needed(planned: dict[str, Package]) -> list[Package]:
    names = [COMPILER, LIBRARY, PROVER, *SOLVERS]
    for name in names:  # The list grows as it is walked.
        for needed in _WHY3_NEEDS if name == "why3" else planned[name].depends:
            if needed in planned and needed not in names and _SHARED_LIBRARY.match(needed):
                names.append(needed)
    return [planned[name] for name in names]
