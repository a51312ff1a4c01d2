"""Finds the loops in a trace, with their cost and their commonest pass.

Both compilers keep a loop's blocks together, and end it with its only conditional jump backwards.
"""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from jazzlab.mca import Processor, model_loop
from jazzlab.native.tracer import Trace
from jazzlab.profiler.measure import Costs
from jazzlab.profiler.results import Loop
from jazzlab.source import Span

HOT = 0.05
"""The least share of a call that makes a loop worth a look."""
LONGEST_PASS = 5000
"""In instructions. A longer one is not modelled."""
_MOST_LOOPS = 6
_COMPUTES_ON_MEMORY = re.compile(r"(?!v?mov|lea|vp?broadcast).*\), %")


def hot_loops(trace: Trace, costs: Costs, processor: Processor | None) -> tuple[Loop, ...]:
    inclusive, total = _with_callees(trace, costs), sum(map(sum, costs.values()))
    copies: dict[Span | None, dict[int, range]] = defaultdict(dict)
    for latch, extent in _extents(trace):
        copies[trace.blocks[latch].origins[-1]][latch] = extent

    def share(*extents: range) -> float:
        return sum(inclusive[block] for block in {block for extent in extents for block in extent}) / total

    loops = []
    for span in sorted(copies, key=lambda span: -share(*copies[span].values()))[:_MOST_LOOPS]:
        extents = copies[span]
        if share(*extents.values()) < HOT:
            break
        path, regularity = _commonest_pass(trace, max(extents, key=lambda latch: share(extents[latch])))
        passes = sum(_passes(trace, latch, extent) for latch, extent in extents.items())
        size = sum(len(trace.blocks[block].lines) for block in path)
        loop = Loop(span, passes, share(*extents.values()), size, regularity)
        loops.append(_modelled(loop, trace, path, processor) if processor and size <= LONGEST_PASS else loop)
    return tuple(loops)


def _extents(trace: Trace) -> Iterator[tuple[int, range]]:
    """For each loop that went round, the block that jumps back (its latch), and all its blocks."""
    starts: dict[int, int] = {}
    for latch, block in enumerate(trace.blocks):
        if block.target is not None and block.target <= latch and block.exit not in ("call", "jmp"):
            # If the body starts with another loop, jasminc may jump straight to the test at that one's end.
            starts[latch] = min([block.target, *(starts[inner] for inner in starts if inner >= block.target)])
            if trace.edges[latch, block.target]:
                yield latch, range(starts[latch], latch + 1)


def _passes(trace: Trace, latch: int, extent: range) -> int:
    """Each jump back starts a pass. So does entering the loop, unless it is entered at its test."""
    head = trace.blocks[latch].target
    assert head is not None
    sources = (
        head - 1 if trace.blocks[before].exit == "ret" else before
        for before, block in trace.edges
        if block == head
    )
    entered_at_head = trace.order[0] == head or any(source not in extent for source in sources)
    return trace.runs[latch] if entered_at_head else trace.edges[latch, head]


def _with_callees(trace: Trace, costs: Costs) -> dict[int, float]:
    """The cost of each block, with that of the calls that it made."""
    inclusive = defaultdict(float, {block: sum(each) for block, each in costs.items()})
    per_run = {block: cost / trace.runs[block] for block, cost in inclusive.items()}
    blocks = {number: trace.blocks[number] for number in costs}
    calls = {number for number, block in blocks.items() if block.exit == "call" and block.target is not None}
    returns = {number for number, block in blocks.items() if block.exit == "ret"}
    callers: list[tuple[int, float]] = []
    clock = 0.0
    for block in trace.order if calls else ():
        clock += per_run[block]
        if block in calls:
            callers.append((block, clock))
        elif block in returns and callers:
            caller, start = callers.pop()
            inclusive[caller] += clock - start
    return inclusive


def _commonest_pass(trace: Trace, latch: int) -> tuple[array[int], float]:
    """The blocks from a jump back up to the next test, and the share of such passes that are the same."""
    order, head = trace.order, trace.blocks[latch].target
    tests = (position for position, block in enumerate(order) if block == latch)
    paths = Counter(
        order[start + 1 : end + 1].tobytes() for start, end in pairwise(tests) if order[start + 1] == head
    )
    [(path, count)] = paths.most_common(1)
    return array(order.typecode, path), count / paths.total()


def _modelled(loop: Loop, trace: Trace, path: array[int], processor: Processor) -> Loop:
    blocks = [trace.blocks[block] for block in path]
    model = model_loop("\n".join(text for block in blocks for text in block.instructions), processor)
    origins = [origin for block in blocks for origin in block.origins]
    waiting = model.critical_sequence() if model.limit == "chain" else []
    chain = dict.fromkeys(filter(None, (origins[index] for index in waiting)))
    loads = any(_COMPUTES_ON_MEMORY.match(model.instructions[index]) for index in waiting)
    return replace(loop, model=model, chain=tuple(chain), loads_on_chain=loads)
