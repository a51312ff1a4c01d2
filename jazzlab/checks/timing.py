"""Looks for a timing leak by measurement: fixed secrets against random ones, with Welch's t-test.

It can show a leak, and never its absence.
"""

from __future__ import annotations

import math
import random
import struct
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from jazzlab.checks.secret_inputs import SecretInputs
from jazzlab.engines import Engines
from jazzlab.errors import JasminError, JazzLabError
from jazzlab.native import guarded
from jazzlab.native.invocation import Invocation
from jazzlab.native.machine import cpu_name
from jazzlab.native.script import Script
from jazzlab.native.stopwatch import Stopwatch
from jazzlab.verdict import Verdict

GIVEN, ZERO, RANDOM = "fixed: as given", "fixed: all zero", "random"
COPIES, APART = "fixed: equal copies", "random: each copy"
"""Where one buffer is passed twice. A comparison of a buffer with itself never exits early."""
_BASELINE = {GIVEN: RANDOM, ZERO: RANDOM, COPIES: APART}
"""The random class that a fixed one is compared with, which has the same layout in memory."""
LEAK = 10.0
"""The |t| above which a leak is reported. The usual 4.5 is too easily reached by a busy machine."""
SUSPICIOUS = 4.5

_CROPS = (0.5, 0.9, 0.99)
"""Interrupts give times a long tail, so the test is repeated on the fastest of these shares."""
_FEWEST_SAMPLES = 100
_ENOUGH_FOR_A_LEAK = 3000
_SAMPLE_TICKS = 1000
_MOST_REPEATS = 16
_BATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Timing:
    function: str
    by: str
    unit: str
    samples: Mapping[str, Sequence[float]]
    """The cost of one call, harness included, for each class of input."""
    t: float
    """The largest in magnitude. It is positive when the fixed class is the slower."""
    fixed: str
    """The fixed class that gave it."""
    covers: tuple[str, ...]
    state: Literal["measuring", "done", "interrupted"] = "measuring"

    @property
    def count(self) -> int:
        return sum(map(len, self.samples.values()))

    @property
    def leaks(self) -> bool:
        return abs(self.t) > LEAK

    @property
    def message(self) -> str:
        figures = f"|t| = {abs(self.t):.1f} after {self.count:,} measurements"
        if min(map(len, self.samples.values())) < _FEWEST_SAMPLES:
            return f"too few measurements to tell ({self.count})"
        if self.leaks:
            side = "longer" if self.t > 0 else "less time"
            secrets = {GIVEN: "the given secrets", ZERO: "all-zero secrets", COPIES: "equal copies"}[
                self.fixed
            ]
            return f"leak detected: it takes {side} on {secrets} than on random ones ({figures})"
        if abs(self.t) > SUSPICIOUS:
            return f"no leak detected, but {figures} is suspicious: measure for longer"
        return f"no leak detected ({figures})"

    @property
    def verdict(self) -> Verdict:
        """Never "holds": other inputs, more measurements or another CPU may still show a leak."""
        by = f"timing test on code from {self.by}"
        return Verdict("fails" if self.leaks else "unknown", by, self.message, covers=self.covers)


def timing_test(
    engines: Engines,
    name: str,
    args: Sequence[Any],
    *,
    engine: str | None = None,
    seconds: float = 2.0,
    progress: Callable[[Timing], object] = lambda timing: None,
) -> Timing:
    """Public arguments stay as given. Stops early at a clear leak, and keeps its data if interrupted."""
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise JazzLabError(f"the time to measure for must be a positive number of seconds, not {seconds!r}")
    inputs, generator = SecretInputs(engines.function(name), args), random.Random(0)
    copies = inputs.separated()
    apart = SecretInputs(engines.function(name), copies)
    makers: dict[str, Callable[[], Sequence[Any]]] = {
        GIVEN: lambda: args,
        ZERO: lambda: inputs.filled(0),
        RANDOM: lambda: inputs.drawn(generator),
        COPIES: lambda: copies,
        APART: lambda: apart.drawn(generator),
    }

    def call(kind: str) -> Invocation:
        return engines.prepare(name, makers[kind](), engine).invocation

    fixed = {GIVEN: call(GIVEN)}
    guarded.call(fixed[GIVEN])
    guarded.call(call(RANDOM))
    covers = [*inputs.covers, f"only these inputs, on {cpu_name()}; a measurement is not a proof"]
    try:
        guarded.call(zeroed := call(ZERO))
        fixed[ZERO] = zeroed
    except JasminError as fault:
        covers.append(f"all-zero secrets were not tried, because they fault: {fault.message}")
    if inputs.shared:
        try:
            guarded.call(call(APART))
            guarded.call(separate := call(COPIES))
            fixed[COPIES] = separate
            covers.append("separate copies of a buffer that is passed twice, varied apart")
        except JasminError as fault:
            covers.append(f"separate copies were not tried, because they fault: {fault.message}")

    samples: dict[str, list[float]] = {kind: [] for kind in (*fixed, *map(_BASELINE.__getitem__, fixed))}
    with Stopwatch() as stopwatch:
        timing = Timing(name, fixed[GIVEN].by, stopwatch.unit, samples, 0.0, GIVEN, tuple(covers))
        stopwatch.make_room(list(fixed.values()))
        cost = min(_measure(stopwatch, [fixed[GIVEN]] * 3, 1))
        repeats, batch, spent = max(1, min(_MOST_REPEATS, int(_SAMPLE_TICKS / max(cost, 1)))), 12, 0.0
        try:
            while spent < seconds and not (abs(timing.t) > 2 * LEAK and timing.count > _ENOUGH_FOR_A_LEAK):
                start = time.monotonic()
                kinds = generator.choices(list(samples), k=batch)
                costs = _measure(stopwatch, [fixed.get(kind) or call(kind) for kind in kinds], repeats)
                for kind, cost in zip(kinds, costs, strict=True):
                    samples[kind].append(cost)
                batch *= 2 if time.monotonic() - start < _BATCH_SECONDS else 1
                scores = ((_cropped_t(samples[kind], samples[_BASELINE[kind]]), kind) for kind in fixed)
                t, against = max(scores, key=lambda scored: abs(scored[0]))
                spent += time.monotonic() - start
                timing = replace(timing, t=t, fixed=against)
                progress(timing)
        except KeyboardInterrupt:
            return replace(timing, state="interrupted")
    return replace(timing, state="done")


def _measure(stopwatch: Stopwatch, calls: Sequence[Invocation], repeats: int) -> list[float]:
    """Every input is made beforehand and copied in the same way, whatever its class."""
    script = Script()
    for call in calls:
        stopwatch.time(script, call, repeats)
    return [ticks / repeats for (ticks,) in struct.iter_unpack("<Q", stopwatch.read(script))]


def _cropped_t(fixed: Sequence[float], varied: Sequence[float]) -> float:
    import numpy

    if min(len(fixed), len(varied)) < _FEWEST_SAMPLES:
        return 0.0
    first, second = numpy.array(fixed), numpy.array(varied)
    limits = numpy.quantile(numpy.concatenate([first, second]), _CROPS)
    return max((welch_t(first[first <= limit], second[second <= limit]) for limit in limits), key=abs)


def welch_t(first: Any, second: Any) -> float:
    """The difference of two NumPy arrays' means, in standard errors; zero if either is too short to tell."""
    if min(len(first), len(second)) < _FEWEST_SAMPLES // 4:
        return 0.0
    difference = float(first.mean() - second.mean())
    error = math.sqrt(first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second))
    # A coarse clock can make a whole class read the same, up to rounding.
    return difference / max(error, 1e-3)
