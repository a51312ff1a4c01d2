"""Looks for a misprediction after which two runs with the same public inputs can be told apart."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from jazzlab.checks.constant_time.speculative.levels import SpeculativeSignature, speculative_signature
from jazzlab.checks.constant_time.speculative.state import in_memory
from jazzlab.checks.constant_time.witness import SEARCH_SECONDS
from jazzlab.checks.sampling import Sampler, fresh
from jazzlab.errors import JasminError
from jazzlab.interpreter import Machine
from jazzlab.interpreter.speculation import IN_THE_CALLER, Attack, Moment, SpeculativeRun
from jazzlab.language import ir
from jazzlab.language.flows import Flows
from jazzlab.source import Span

_ATTEMPTS = 60
_PLAIN_NUMBERS = (1, 1, 16, 16)
"""What every number is in the first attempts, whose runs are short and easy to read."""
_READABLE_SECRETS = (42, 83)
Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class MispredictionWitness:
    arguments: tuple[Arguments, Arguments]
    steps: tuple[tuple[Moment, Moment], ...]
    """Both runs, from the start. The attacker sees the same in each pair but the last."""
    mispredicted: int | None
    """The step that is the mispredicted branch, or None if that branch is the caller's."""

    @property
    def branch(self) -> Span | None:
        return None if self.mispredicted is None else self.steps[self.mispredicted][0].span

    @property
    def leak(self) -> Span:
        return self.steps[-1][0].span

    def __str__(self) -> str:
        branch = f"the branch at {self.branch.place}" if self.branch else "a branch of the caller"
        seen = "".join(f"\n  {'; '.join(moment.seen)}" for moment in self.steps[-1])
        return f"{branch} is mispredicted, and two runs then differ at {self.leak.place}{seen}"


def find_misprediction(function: ir.Function, leak: Span | None) -> MispredictionWitness | None:
    """Prefers runs that differ on the line of `leak`."""
    signature = speculative_signature(function)
    assert signature is not None
    sampler, deadline = Sampler(function, random.Random(0)), time.monotonic() + SEARCH_SECONDS
    other = None
    for attempt in range(_ATTEMPTS):
        with suppress(JasminError):
            for first, second, attack in _attacks(sampler, signature, attempt):
                found = _compare(function, first, second, attack, attempt)
                if found and leak and (found.leak.source, found.leak.line) == (leak.source, leak.line):
                    return found
                other = other or found
                if time.monotonic() > deadline:
                    return other
        if time.monotonic() > deadline or (other and attempt % 2):
            break
    return other


def _attacks(
    sampler: Sampler, signature: SpeculativeSignature, attempt: int
) -> Iterator[tuple[Arguments, Arguments, Attack]]:
    function = sampler.function
    declared = dict(zip(function.parameters, signature.parameters, strict=True))
    first = sampler.arguments(plain=attempt < len(_PLAIN_NUMBERS))
    if attempt < len(_PLAIN_NUMBERS):
        first |= {name: _PLAIN_NUMBERS[attempt] for name, value in first.items() if type(value) is int}
    first |= {var.name: 0 for var in declared if declared[var].is_flag}
    normal = _run(function, first, Attack(), 0)

    def trimmed(name: str, value: Any) -> Any:
        """Each buffer ends where the correctly predicted run stops using it."""
        return value[: normal.extents.get(name, 0)] if isinstance(value, bytearray) else value

    first = {name: trimmed(name, value) for name, value in first.items()}
    second = dict(first)
    # In even attempts, the runs differ only in what lies out of bounds.
    for var in declared if attempt % 2 else ():
        if declared[var].value.normal or var in sampler.pointers:
            second[var.name] = trimmed(var.name, sampler.value(var))
    last_of_each_kind = {outcome: number for number, outcome in enumerate(normal.branches)}
    branches = sorted({*last_of_each_kind.values(), *map(normal.branches.index, last_of_each_kind)})
    for landing, branch in product([None, *_landings(function)], branches):
        yield first, second, Attack(branch, landing)
    for var, given in declared.items():
        if (
            given.value.speculative
            and not given.value.normal
            and not any(p.is_flag for p in declared.values())
        ):
            # A pointer differs by being another address, and not by what it points to.
            a, b = _READABLE_SECRETS if var in sampler.pointers else (first[var.name], sampler.value(var))
            yield first | {var.name: a}, first | {var.name: b}, Attack(IN_THE_CALLER)


def _landings(function: ir.Function) -> list[ir.Var]:
    """The variables that are read from memory."""
    flows = Flows(function)
    unspilled = [
        a for s in flows.statements if isinstance(s, ir.Builtin) and s.name == "unspill" for a in s.arguments
    ]
    stored = [node for node in flows.nodes if isinstance(node, ir.Ref | ir.Element) and in_memory(node.var)]
    return list(
        dict.fromkeys(node.var for node in (*unspilled, *stored) if isinstance(node, ir.Ref | ir.Element))
    )


def _run(function: ir.Function, arguments: Arguments, attack: Attack, elsewhere: int) -> SpeculativeRun:
    machine = Machine(SEARCH_SECONDS / 2, random.Random(0).randbytes)
    return SpeculativeRun(machine, attack, elsewhere).run(function, fresh(arguments))


def _compare(
    function: ir.Function, first: Arguments, second: Arguments, attack: Attack, attempt: int
) -> MispredictionWitness | None:
    generator = random.Random(attempt)
    secrets = (
        _READABLE_SECRETS if attempt < len(_PLAIN_NUMBERS) or attempt % 3 else (0, generator.getrandbits(256))
    )
    a, b = _run(function, first, attack, secrets[0]), _run(function, second, attack, secrets[1])
    steps = list(zip(a.moments, b.moments, strict=False))
    position = next((n for n, (x, y) in enumerate(steps) if x.seen != y.seen), None)
    # Runs that declassify different values in normal execution are allowed to differ.
    if position is None or a.declassified != b.declassified or a.mispredicted_at is None:
        return None
    if attack.branch == IN_THE_CALLER:
        return MispredictionWitness((first, second), tuple(steps[: position + 1]), None)
    if position <= a.mispredicted_at:
        return None
    return MispredictionWitness((first, second), tuple(steps[: position + 1]), a.mispredicted_at)
