"""What a profile found. Each figure is counted, measured or modelled."""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.mca import LoopModel, Processor
from jazzlab.source import Source, Span


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    ran: int | None
    """Counted in the interpreter: the runs of its busiest statement. None if it has none."""
    instructions: int
    """Counted in the machine code: how many were executed for it."""
    share: float
    """Measured: its part of the call's cycles."""


@dataclass(frozen=True)
class Section:
    """The lines of one function. Without a `source`, it stands for code that no line accounts for."""

    name: str
    source: Source | None
    lines: tuple[Line, ...]

    @property
    def share(self) -> float:
        return sum(line.share for line in self.lines)

    @property
    def instructions(self) -> int:
        return sum(line.instructions for line in self.lines)


@dataclass(frozen=True)
class Loop:
    """A loop in the source, with its inner loops and callees, and every copy that inlining made of it."""

    span: Span | None
    passes: int
    share: float
    """Of the measured cycles, or of the instructions if there were too few samples."""
    instructions: int
    """In its commonest pass, which is the one that is modelled."""
    regularity: float
    """The share of passes that take that path."""
    model: LoopModel | None = None
    chain: tuple[Span, ...] = ()
    """If a chain of dependencies limits it, the statements that wait longest."""
    loads_on_chain: bool = False
    """One of them computes with an operand in memory, for which llvm-mca charges the chain too much."""


@dataclass(frozen=True)
class Measurement:
    cpu: str
    cycles: float
    ticks: float | None
    """What the time-stamp counter read, if the cycles were derived from that."""
    samples: int
    """How many interruptions the shares rest on, or 0 if too few fell inside the call."""


@dataclass(frozen=True)
class Estimate:
    """The modelled cost of the call."""

    processor: Processor
    cycles: float


@dataclass(frozen=True)
class Profile:
    name: str
    by: str
    sections: tuple[Section, ...]
    """The costliest first."""
    instructions: int | None = None
    measured: Measurement | None = None
    loops: tuple[Loop, ...] = ()
    """Those that take a good part of the call, the costliest first."""
    here: Estimate | None = None
    """By the model that LLVM uses for this machine."""
    asked: Estimate | None = None
    """For the processor that was named. The loops are then modelled for that one."""
    warnings: tuple[str, ...] = ()

    @property
    def error(self) -> float | None:
        """How far the model of this machine is above the measurement, as a fraction of that."""
        if self.here and self.measured and self.measured.cycles:
            return self.here.cycles / self.measured.cycles - 1
        return None

    def line(self, text: str) -> Line:
        """The first line that contains this text."""
        for line in (line for section in self.sections for line in section.lines):
            if text in line.text:
                return line
        raise KeyError(text)
