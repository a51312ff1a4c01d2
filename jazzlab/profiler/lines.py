"""Counts how often each line runs, and lays all the figures out beside the source, function by function."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from jazzlab.interpreter import Machine, Observer, observe
from jazzlab.interpreter.observer import Written
from jazzlab.language import ir, syntax
from jazzlab.native.tracer import Trace
from jazzlab.profiler.measure import Costs
from jazzlab.profiler.results import Line, Section
from jazzlab.source import Source, Span

Place = tuple[Source, int]
ByLine = Mapping[Place | None, float]

_SECONDS_TO_COUNT = 60


class _Tally(Observer):
    """Keeps identities, which mean the same in the fork that runs a heavy function."""

    def __init__(self) -> None:
        self.runs: Counter[int] = Counter()

    def enter(self, function: ir.Function, arguments: Sequence[Any]) -> None:
        self.runs[id(function)] += 1

    def branch(self, statement: ir.If | ir.While, taken: bool) -> None:
        self.runs[id(statement)] += 1

    def step(self, statement: ir.Statement, written: Sequence[Written]) -> None:
        self.runs[id(statement)] += 1


def count_runs(function: ir.Function, arguments: Sequence[Any]) -> dict[Place, int]:
    """Interprets the call. A function's first line counts its calls, and a condition its tests.

    The machine code cannot tell this, since it has lost inline calls, `for` loops and most copies.
    """
    tally = _Tally()
    observe(function, deepcopy(arguments), tally, Machine(_SECONDS_TO_COUNT))
    runs: dict[Place, int] = {}
    for callee in ir.reachable(function):
        statements = (each for each in ir.walk(callee.body) if not isinstance(each, ir.Assert))
        counted = [(each.span, each) for each in statements]
        for span, node in (*counted, (callee.span, callee), *((r.span, callee) for r in callee.results)):
            runs[_place(span)] = max(runs.get(_place(span), 0), tally.runs[id(node)])
    return runs


def by_line(trace: Trace, costs: Costs) -> ByLine:
    totals: dict[Place | None, float] = defaultdict(float)
    for block, each in costs.items():
        for origin, cost in zip(trace.blocks[block].origins, each, strict=True):
            totals[origin and _place(origin)] += cost
    return totals


def sections(
    module: ir.Module, runs: Mapping[Place, int], instructions: ByLine, samples: ByLine
) -> tuple[Section, ...]:
    """Each function that ran. What belongs to none of them comes as a section without source."""
    total = sum(samples.values()) or 1

    def line(number: int, text: str, ran: int | None, places: Collection[Place | None]) -> Line:
        count, share = (sum(each.get(place, 0) for place in places) for each in (instructions, samples))
        return Line(number, text, ran, round(count), share / total)

    found, rest = [], set(instructions)
    for name, source, numbers in _extents(module.definitions):
        lines = [line(n, source.line_text(n), runs.get((source, n)), [(source, n)]) for n in numbers]
        if any(each.ran or each.instructions for each in lines):
            found.append(Section(name, source, tuple(lines)))
            rest -= {(source, number) for number in numbers}
    if rest:
        text = "entering and leaving functions"
        found.append(Section("generated code", None, (line(0, text, None, rest),)))
    return tuple(sorted(found, key=lambda section: (-section.share, -section.instructions)))


def _place(span: Span) -> Place:
    return span.source, span.line


def _extents(definitions: Sequence[syntax.Definition]) -> list[tuple[str, Source, range]]:
    """The lines of each function. Functions that share a line are taken together."""
    extents: list[tuple[str, Source, range]] = []
    for name, (source, start, end) in sorted(
        _functions(definitions), key=lambda f: (id(f[1].source), f[1].start)
    ):
        first = source.line_at(start)
        if extents and extents[-1][1] is source and first in extents[-1][2]:
            earlier, _, numbers = extents.pop()
            name, first = f"{earlier}, {name}", numbers.start
        extents.append((name, source, range(first, source.line_at(end - 1) + 1)))
    return extents


def _functions(definitions: Sequence[syntax.Definition], prefix: str = "") -> Iterator[tuple[str, Span]]:
    for definition in definitions:
        if isinstance(definition, syntax.Namespace):
            yield from _functions(definition.definitions, f"{prefix}{definition.name.text}::")
        elif isinstance(definition, syntax.Function):
            yield prefix + definition.name.text, definition.span
