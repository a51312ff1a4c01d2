"""Which processors llvm-mca has a model of.

LLVM accepts the names of many more, and silently uses another's model for them: Zen 4's for Zen 5, and in
version 14 Skylake's for Alder Lake. The names of a model's ports tell whose it is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.mca import tool
from jazzlab.mca.tool import Tool


class _Model(NamedTuple):
    title: str
    prefix: str
    """Of the names of its ports."""
    lacks: tuple[str, ...] = ()
    """The first letters of instructions that the processor cannot run, and llvm-mca would model anyway."""


_PLACEHOLDER_LATENCY = 100
"""What LLVM gives an instruction that it takes to be microcoded."""
_SHA, _ADX = ("sha",), ("adcx", "adox")
_MODELS = {
    "haswell": _Model("Haswell", "HW", _SHA + _ADX),
    "broadwell": _Model("Broadwell", "BW", _SHA),
    "skylake": _Model("Skylake", "SKL", _SHA),
    "skylake-avx512": _Model("Skylake server", "SKX", _SHA),
    "icelake-server": _Model("Ice Lake", "ICX"),
    "alderlake": _Model("Alder Lake", "ADLP"),
    "sapphirerapids": _Model("Sapphire Rapids", "SPR"),
    "lunarlake": _Model("Lunar Lake", "LNLP"),
    "znver1": _Model("Zen 1", "Zn"),
    "znver2": _Model("Zen 2", "Zn2"),
    "znver3": _Model("Zen 3", "Zn3"),
    "znver4": _Model("Zen 4", "Zn4"),
    "znver5": _Model("Zen 5", "Zn5"),
}


@dataclass(frozen=True)
class Processor:
    """One of llvm-mca's models, under the name of the processor that it describes."""

    tool: Tool
    name: str

    @property
    def title(self) -> str:
        return _MODELS[self.name].title

    @property
    def as_host(self) -> str:
        """What this model is to this machine, if it came from `this_processor`."""
        if self.name == self.tool.host_cpu:
            return f"{self.tool} takes this processor for {self.title}"
        lacking = f"{self.tool} has no model of this processor ({self.tool.host_cpu})"
        return f"{lacking}, and uses that of {self.title}"

    def port_name(self, resource: str) -> str:
        """As "Port5" for SKLPort5. Identical units, such as Zn4Load.0 and Zn4Load.1, share a name."""
        name = resource.removeprefix(_MODELS[self.name].prefix).partition(".")[0]
        return re.sub(r"(?<=Port)0(?=\d)", "", name)

    def simulate(self, instructions: Sequence[str], *options: str) -> dict[str, Any]:
        for instruction in instructions:
            if instruction.startswith(_MODELS[self.name].lacks):
                raise JazzLabError(f"{self.title} has no instruction `{instruction.split()[0]}`")
        return self.tool.simulate(self.name, instructions, *options)

    def timeline(self, instructions: Sequence[str]) -> list[dict[str, int]]:
        """For each instruction of one run, the cycles at which it passes each stage."""
        only = ("-timeline", "-timeline-max-cycles=0", "-instruction-info=0", "-resource-pressure=0")
        return list(self.simulate(instructions, "-iterations=1", *only)["TimelineView"]["TimelineInfo"])

    def placeholders(self, instructions: Iterable[str]) -> tuple[str, ...]:
        """The mnemonics among these for which the model has no real figures, only "very slow"."""
        distinct = list(dict.fromkeys(instructions))
        views = self.simulate(distinct, "-iterations=1", "-resource-pressure=0")
        figures = zip(distinct, views["InstructionInfoView"]["InstructionList"], strict=False)
        slow = (text.split()[0] for text, each in figures if each["Latency"] == _PLACEHOLDER_LATENCY)
        return tuple(dict.fromkeys(slow))

    def placeholder_warning(self, instructions: Iterable[str]) -> str | None:
        if not (slow := self.placeholders(instructions)):
            return None
        return (
            f"The model of {self.title} has no real figures for {', '.join(slow)}. It takes such an "
            f"instruction to be microcoded, with a nominal latency of {_PLACEHOLDER_LATENCY} cycles."
        )


def processor(name: str) -> Processor:
    """The model of the processor that is called `name` by LLVM, or "Zen 2" and the like.

    Raises `Unavailable` if this machine has no llvm-mca, or one that is too old to have that model.
    """
    spellings = {_plain(word): key for key, model in _MODELS.items() for word in (key, model.title)}
    known = spellings.get(_plain(name))
    if known is None:
        raise _unknown(name, spellings)
    mca = tool.find()
    if (owner := _owner(mca, known)) != known:
        instead = f", and would use that of {_MODELS[owner].title}" if owner else ""
        hint = f"It has models of {', '.join(modelled(mca))}."
        raise Unavailable(
            f"{mca} has no model of {_MODELS[known].title}{instead}",
            hint=f"{hint} {tool.INSTALL}" if mca.version < (19,) else hint,
        )
    return Processor(mca, known)


def processors(names: str | Iterable[str]) -> list[Processor]:
    """As `processor`, for a list or for names with commas between. A wrong name is reported first."""
    found, absent = [], []
    for name in names.split(",") if isinstance(names, str) else list(names) or [""]:
        try:
            found.append(processor(name.strip()))
        except Unavailable as error:
            absent.append(error)
    if absent:
        raise absent[0]
    return list(dict.fromkeys(found))


def this_processor() -> Processor:
    """The model that LLVM uses for this machine. It is another processor's if `name != tool.host_cpu`."""
    mca = tool.find()
    if owner := mca.host_cpu and _owner(mca, mca.host_cpu):
        return Processor(mca, owner)
    hint = tool.INSTALL if mca.version < (19,) else ""
    raise Unavailable(f"{mca} has no model for this machine's processor", hint=hint)


def modelled(mca: Tool) -> list[str]:
    """The processors that this llvm-mca has their own models of."""
    return [name for name in _MODELS if _owner(mca, name) == name]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _unknown(name: str, spellings: dict[str, str]) -> JazzLabError:
    close = [spellings[word] for word in get_close_matches(_plain(name), spellings, n=1, cutoff=0.8)]
    guess = f"Did you mean {close[0]}? " if close else ""
    hint = f"{guess}The names are {', '.join(_MODELS)}."
    return JazzLabError(f"there is no model of a processor called {name!r}", hint=hint)


@cache
def _owner(mca: Tool, name: str) -> str | None:
    """Whose model llvm-mca uses when it is asked for this processor's."""
    try:
        port = mca.simulate(name, ["nop"], "-iterations=1")["Resources"][0]
    except JazzLabError:
        return None
    owners = (key for key, model in _MODELS.items() if re.match(rf"{model.prefix}[A-Z]", port))
    return next(owners, None)
