"""Fences, cache hints and the cycle counter: instructions that compute nothing."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from jazzlab.targets.descriptor import Instruction
from jazzlab.targets.x86.bits import ANY_WORD
from jazzlab.targets.x86.notation import FROM_32, describe

_effect = partial(describe, side_effects=True, doit=False)


def instructions() -> Iterator[Instruction]:
    for name, summary in (
        ("LFENCE", "Waits for all earlier instructions, which stops speculation."),
        ("SFENCE", "Orders all earlier stores before all later ones."),
        ("MFENCE", "Orders all earlier loads and stores before all later ones."),
    ):
        yield _effect(name, lambda *_: (), summary, 64, "=")
    for name, summary in (
        ("CLFLUSH", "Evicts the line that holds an address from every cache."),
        ("PREFETCHT0", "Asks for an address to be loaded into every cache level."),
        ("PREFETCHT1", "Asks for an address to be loaded into the second cache level and beyond."),
        ("PREFETCHT2", "Asks for an address to be loaded into the third cache level."),
        ("PREFETCHNTA", "Asks for an address to be loaded for one use, disturbing the caches little."),
    ):
        yield _effect(name, lambda _: (), summary, 64, "= 0", "a")
    clock = partial(
        _effect,
        faults=lambda domain=ANY_WORD: domain.constant(1, 1),
        fault_reason="reads the clock, so it has a value only in native code",
    )
    for n in FROM_32:
        summary = "Reads the high and low halves of the cycle counter."
        yield clock(f"RDTSC_{n}", lambda *_: [None] * 2, summary, n, "RDX RAX =", "", "rdtsc")
        summary = "Reads the halves of the cycle counter, and the processor's number."
        yield clock(
            f"RDTSCP_{n}", lambda *_: [None] * 3, summary, n, "RDX RAX RCX =", "", "rdtscp", feature="rdtscp"
        )
