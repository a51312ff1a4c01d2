"""The cost of one pass of a loop that has run for a while, and what limits it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from jazzlab.errors import JazzLabError
from jazzlab.mca.models import Processor

Limit = Literal["port", "front end", "chain"]

_SIMULATED = 20_000
"""Instructions: enough that filling the pipeline adds under 1%."""
_TO_FILL = 1000
"""Instructions: more than any processor holds at once."""
_SATURATED = 0.85
"""A port or a front end that is busy for this share of the cycles is the limit."""
_AS_BUSY = 0.95
_SLOT = r"-?\w*\(%rsp\)"


@dataclass(frozen=True)
class LoopModel:
    """Each figure is for one pass."""

    processor: Processor
    instructions: tuple[str, ...]
    cycles: float
    front_end_cycles: float
    """The micro-operations, divided by how many the processor dispatches in a cycle."""
    port_cycles: float
    """How long the busiest port is occupied."""
    ports: tuple[str, ...]
    """That port, and those that are about as busy."""
    port_users: tuple[str, ...]
    """The mnemonics that chiefly occupy those ports, the heaviest first."""

    @property
    def limit(self) -> Limit:
        """With neither a port nor the front end saturated, instructions are waiting for each other."""
        if max(self.port_cycles, self.front_end_cycles) < _SATURATED * self.cycles:
            return "chain"
        return "port" if self.port_cycles >= self.front_end_cycles else "front end"

    @property
    def reloads_from_stack(self) -> bool:
        """Whether it reads a stack slot that it also writes. llvm-mca sees no dependency between the two."""
        written = {slot for text in self.instructions for slot in re.findall(rf"({_SLOT})$", text)}
        reads = (text for text in self.instructions if not re.match(rf"v?mov.*{_SLOT}$|lea", text))
        return any(slot in written for text in reads for slot in re.findall(_SLOT, text))

    def critical_sequence(self) -> list[int]:
        """The indices of the instructions on llvm-mca's costliest path of dependencies.

        That path may start with instructions that hardly wait, and end in a jump. Those are left out.
        """
        size = len(self.instructions)
        options = ("-bottleneck-analysis", "-resource-pressure=0", _iterations(size))
        report = self.processor.tool.report(self.processor.name, self.instructions, *options)
        path = re.findall(r"^ \+-+> (\d+)\.\s+[^j\s].*## REGISTER", report, re.MULTILINE)
        last_pass = self.processor.timeline(self.instructions * (2 + _TO_FILL // size))[-size:]
        waits = {n: last_pass[n]["CycleReady"] - last_pass[n]["CycleDispatched"] for n in map(int, path)}
        return sorted(n for n, wait in waits.items() if wait >= max(waits.values()) / 4)


def model_loop(assembly: str, processor: Processor) -> LoopModel:
    """Models AT&T assembly as the body of an endless loop, in which every instruction runs once a pass.

    Labels, directives and comments are ignored, and jumps are not followed.
    """
    lines = (re.sub(r"^\s*([\w.$]+:\s*)*|#.*", "", line).strip() for line in assembly.splitlines())
    instructions = tuple(line for line in lines if line and not line.startswith("."))
    if not instructions:
        raise JazzLabError("there are no instructions to model")
    views = processor.simulate(instructions, _iterations(len(instructions)))
    summary = views["SummaryView"]
    passes = summary["Iterations"]
    return LoopModel(
        processor,
        instructions,
        summary["TotalCycles"] / passes,
        summary["TotaluOps"] / passes / summary["DispatchWidth"],
        *_busiest(views, processor),
    )


def _iterations(instructions: int) -> str:
    return f"-iterations={max(10, _SIMULATED // instructions)}"


def _busiest(views: dict[str, Any], processor: Processor) -> tuple[float, tuple[str, ...], tuple[str, ...]]:
    mnemonics = [instruction.split()[0] for instruction in views["Instructions"]]
    uses = [
        (use["InstructionIndex"], use["ResourceIndex"], use["ResourceUsage"])
        for use in views["ResourcePressureView"]["ResourcePressureInfo"]
    ]
    # The totals stand in a row after the last instruction's.
    totals = {port: cycles for index, port, cycles in uses if index == len(mnemonics)}
    most = max(totals.values(), default=0.0)
    busiest = [port for port, cycles in totals.items() if cycles >= _AS_BUSY * most]
    users: Counter[str] = Counter()
    for index, port, cycles in uses:
        if port in busiest and index < len(mnemonics):
            users[mnemonics[index]] += cycles
    names = dict.fromkeys(processor.port_name(views["Resources"][port]) for port in busiest)
    chief = (mnemonic for mnemonic, cycles in users.most_common() if cycles >= max(users.values()) / 5)
    return most, tuple(names), tuple(chief)
