"""Times one call, and finds by sampling which instructions the processor waits for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from jazzlab.native.invocation import Invocation
from jazzlab.native.machine import cpu_name
from jazzlab.native.script import Script
from jazzlab.native.stopwatch import CORE_CYCLES, Stopwatch
from jazzlab.native.tracer import Trace
from jazzlab.profiler.results import Measurement

Costs = dict[int, list[float]]
"""For each block that ran, a cost for each of its instructions, over all its runs."""

_FEWEST_SAMPLES = 100
_NANOSECONDS_APART = 100_000
_TICKS_OF_TIMING = 50_000_000
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 50


def measure(call: Invocation, trace: Trace, samples: int) -> tuple[Measurement, Costs | None]:
    """Every call gets its inputs afresh, so that it takes the path of the trace."""
    with Stopwatch() as stopwatch:
        stopwatch.make_room([call])
        reading, speed = _time(stopwatch, call)
        # Far enough apart to span about ten calls, so that the last, partial one adds little bias.
        addresses = stopwatch.sample(call, samples, max(_NANOSECONDS_APART, round(4 * reading / samples)))
        # Other work only ever adds time, and seldom lasts from before the sampling until after it.
        reading, speed = min((reading, speed), _time(stopwatch, call))
        start = stopwatch.text_start(call.library)
        ticks = None if stopwatch.unit == CORE_CYCLES else reading
    costs = _charge(Counter(call.library.line_at(address - start) for address in addresses), trace)
    inside = round(sum(map(sum, costs.values())))
    if inside < _FEWEST_SAMPLES:
        return Measurement(cpu_name(), reading * speed, ticks, 0), None
    return Measurement(cpu_name(), reading * speed, ticks, inside), costs


def _time(stopwatch: Stopwatch, call: Invocation) -> tuple[float, float]:
    """The clock's reading for a call, and the core cycles in each of its units."""
    readings: dict[str, list[int]] = defaultdict(list)
    for rounds in range(1, _MOST_ROUNDS + 1):
        script = Script()
        places = {  # The first of each is a warm-up.
            "call": [place for _ in range(4) for place in stopwatch.time(script, call, 1)][1:],
            "nothing": stopwatch.time_nothing(script, 1, 4)[1:],
            "additions": [stopwatch.time_additions(script) for _ in range(2)][1:],
        }
        reply = stopwatch.read(script)
        for name, each in places.items():
            readings[name] += [int.from_bytes(reply[place], "little") for place in each]
        if rounds >= _FEWEST_ROUNDS and sum(readings["call"]) > _TICKS_OF_TIMING:
            break
    total, nothing, additions = (_middle(readings[name]) for name in ("call", "nothing", "additions"))
    return max(0.0, total - nothing), stopwatch.cycles_per_unit(additions, nothing)


def _middle(readings: Sequence[int]) -> float:
    """The mean of the middle half. Unlike the median, it is finer than the clock's step."""
    quarter = len(readings) // 4
    return fmean(sorted(readings)[quarter : len(readings) - quarter])


def _charge(samples: Counter[int | None], trace: Trace) -> Costs:
    """An interruption waits for an instruction to retire, so a sample belongs to the one that ran before."""
    costs = {block: [0.0] * len(trace.blocks[block].lines) for block in trace.runs}
    for block, each in costs.items():
        each[:-1] = (samples[line] for line in trace.blocks[block].lines[1:])
    for (before, block), count in trace.edges.items():
        costs[before][-1] += samples[trace.blocks[block].lines[0]] * count / trace.runs[block]
    return costs
