"""The cost of a whole call, from the instructions that it executed in order."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from jazzlab.mca.models import Processor

_WINDOWS = 8
_WINDOW = 1500
_WARM_UP = 600
"""Instructions before a window that are simulated and not counted: enough to fill any reorder buffer."""


def model_path(blocks: Sequence[Sequence[str]], order: Sequence[int], processor: Processor) -> float:
    """The cycles that these blocks of instructions take, run in this order.

    Of a long path only some windows are simulated. Each block is charged, for all its runs, the mean time
    in those windows between its predecessor's retirement and its own.
    """
    simulated, counted = _windows(blocks, order)
    timeline = processor.timeline([text for position in simulated for text in blocks[order[position]]])
    ends = accumulate(len(blocks[order[position]]) for position in simulated)
    retirements = [0, *(timeline[end - 1]["CycleRetired"] for end in ends)]
    runs, seen = Counter(order), Counter(order[position] for position in counted)
    return sum(
        (retired - previous) * runs[order[position]] / seen[order[position]]
        for position, (previous, retired) in zip(simulated, pairwise(retirements), strict=True)
        if position in counted
    )


def _windows(blocks: Sequence[Sequence[str]], order: Sequence[int]) -> tuple[list[int], set[int]]:
    """The positions in `order` to simulate, and those among them to count, which include every block."""
    starts = list(accumulate((len(blocks[block]) for block in order), initial=0))
    total = starts.pop()
    if total <= _WINDOWS * (_WINDOW + _WARM_UP):
        return list(range(len(order))), set(range(len(order)))
    simulated: set[int] = set()
    counted: set[int] = set()

    def add(first: int, size: int) -> set[int]:
        end = bisect_left(starts, starts[first] + size)
        simulated.update(range(max(0, bisect_left(starts, starts[first] - _WARM_UP) - 1), end))
        counted.update(range(first, end))
        return set(order[first:end])

    missing = set(order)
    for window in range(_WINDOWS):
        middle = (2 * window + 1) * total // (2 * _WINDOWS)
        missing -= add(min(bisect_left(starts, middle - _WINDOW // 2), len(order) - 1), _WINDOW)
    for block in sorted(missing):
        add(order.index(block), 1)
    return sorted(simulated), counted
