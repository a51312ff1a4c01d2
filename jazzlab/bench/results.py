"""What a benchmark measured."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Literal

from jazzlab.errors import JazzLabError
from jazzlab.host.files import csv_cell

Role = Literal["jasmin", "file", "library", "earlier", "modelled"]
State = Literal["measuring", "modelling", "done", "interrupted"]

MODELLED = "modelled cycles"
CSV_FORMAT = 1
_CSV_COLUMNS = "candidate role by length median_per_byte q1 median q3 samples unit cpu format"
_LEAST_LEAD = 1.02
"""A smaller lead than this is a tie, however narrow the bands."""


@dataclass(frozen=True)
class Point:
    """The quartiles of one call's cost."""

    length: int
    low: float
    median: float
    high: float
    samples: int

    def beats(self, other: Point) -> bool:
        return self.high < other.low and self.median * _LEAST_LEAD < other.median


@dataclass(frozen=True)
class Series:
    label: str
    by: str
    role: Role
    points: tuple[Point, ...]
    version_of: str = ""
    """For an earlier version or a modelled line, the label of the function as it was measured."""

    def at(self, length: int) -> Point | None:
        return next((point for point in self.points if point.length == length), None)


@dataclass(frozen=True)
class Crossover:
    length: float
    per_byte: float
    overtaker: str
    overtaken: str

    def __str__(self) -> str:
        return f"{self.overtaker} overtakes {self.overtaken} at about {self.length:.0f} bytes."


@dataclass(frozen=True)
class ModelError:
    """How llvm-mca's model for this machine compares with what was measured on it."""

    model: str
    """Which model that is, as a sentence."""
    errors: Mapping[str, Mapping[int, float]]
    """By label and length: the modelled cycles divided by the measured ones, less 1."""

    def __str__(self) -> str:
        parts = []
        for label, errors in self.errors.items():
            if len(errors) > 1:
                spread = f"{min(errors.values()):+.0%} to {max(errors.values()):+.0%}"
                parts.append(
                    f"{label} {errors[max(errors)]:+.0%} at {max(errors)} bytes ({spread} over all lengths)"
                )
            else:
                parts += (f"{label} {error:+.0%}" for error in errors.values())
        found = "; ".join(parts) or "the calls are too short to tell"
        return f"{self.model}. That model's error against the cycles measured here: {found}."


@dataclass(frozen=True)
class Results:
    series: tuple[Series, ...]
    lengths: tuple[int, ...]
    unit: str
    """One of "core cycles", "time-stamp ticks", "modelled cycles" and "instructions"."""
    cpu: str
    state: State = "done"
    progress: float = 1.0
    wrong: tuple[str, ...] = ()
    """Why each candidate with a wrong output was left out."""
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    per_call: bool = False
    """The work has no length, so it is shown as the cost of a call."""
    modelled: Mapping[str, Results] = field(default_factory=dict)
    """For each processor that was asked for, by LLVM's name, what llvm-mca predicts."""
    counted: Results | None = None
    """The instructions executed, if any processor was asked for."""
    model_error: ModelError | None = None

    @property
    def heading(self) -> str:
        if self.unit == MODELLED:
            return f"Modelled, not measured: cycles per {'call' if self.per_call else 'byte'} on {self.cpu}"
        return f"Median {self.measure} on {self.cpu}" if self.cpu else f"Counted {self.measure}"

    @property
    def measure(self) -> str:
        return f"{self.unit} per {'call' if self.per_call else 'byte'}"

    @property
    def labels(self) -> list[str]:
        return [series.label for series in self.series]

    def cycles(self, label: str, length: int) -> float:
        """The median cost of one call, in `unit`."""
        point = next((series.at(length) for series in self.series if series.label == label), None)
        if point is None:
            hint = f"The labels are {self.labels}, and the lengths {list(self.lengths)}."
            raise JazzLabError(f"nothing was measured for {label!r} at {length} bytes", hint=hint)
        return point.median

    def ratio(self, label: str, other: str, length: int) -> float:
        """Below 1 when `label` is the faster."""
        divisor = self.cycles(other, length)
        return self.cycles(label, length) / divisor if divisor else math.nan

    @property
    def crossovers(self) -> list[Crossover]:
        """Where the fastest changes among the user's own candidates or, for a lone one, against the
        libraries.
        """
        own = [series for series in self.series if series.role in ("jasmin", "file")]
        pairs = list(combinations(own, 2))
        if len(own) == 1:
            pairs = [(own[0], series) for series in self.series if series.role == "library"]
        return [crossover for first, second in pairs for crossover in _crossovers(first, second)]

    def to_csv(self) -> str:
        """One row for each point, measured or modelled. The quartiles are per call."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_CSV_COLUMNS.split())
        lines = [(part, series) for part in (self, *self.modelled.values()) for series in part.series]
        for part, series in lines:
            for point in series.points:
                figures = (point.median / point.length, point.low, point.median, point.high)
                writer.writerow(
                    [
                        *map(csv_cell, (series.label, series.role, series.by)),
                        point.length,
                        *(f"{figure:.6g}" for figure in figures),
                        *(point.samples, part.unit, csv_cell(part.cpu), CSV_FORMAT),
                    ]
                )
        return text.getvalue()

    def table(self) -> list[list[str]]:
        """Medians per byte: a heading, then a row for each length. Per call, there is one row."""
        if self.per_call:
            return [self.labels, [f"{s.points[0].median:,.0f}" if s.points else "" for s in self.series]]
        rows = [["bytes", *self.labels]]
        for length in self.lengths:
            points = [series.at(length) for series in self.series]
            if any(points):
                rows.append([str(length), *(f"{p.median / length:.3f}" if p else "" for p in points)])
        return rows

    @property
    def producers(self) -> str:
        return ", ".join(dict.fromkeys(series.by for series in self.series))

    @property
    def remarks(self) -> list[str]:
        interrupted = ["Interrupted: this is what had been measured."] if self.state == "interrupted" else []
        return [*interrupted, *map(str, self.crossovers), *self.notes]

    def __str__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            [
                f"{self.heading} ({self.producers})",
                *("  ".join(map(str.rjust, row, widths)) for row in rows),
                *(f"WRONG OUTPUT: {reason}" for reason in self.wrong),
                *(f"Warning: {warning}" for warning in self.warnings),
                *self.remarks,
                *(f"\n{part}" for part in (self.counted, *self.modelled.values()) if part),
                *([f"\n{self.model_error}"] if self.model_error else []),
            ]
        )


def is_exported_csv(text: str) -> bool:
    """Whether this is what `Results.to_csv` writes, with no row or column added."""
    heading, *rows = list(csv.reader(text.splitlines())) or [[]]
    return heading == _CSV_COLUMNS.split() and all(
        row[len(heading) - 1 :] == [str(CSV_FORMAT)] for row in rows
    )


def _crossovers(first: Series, second: Series) -> Iterator[Crossover]:
    """The lengths at which the faster of the two changes, interpolated on logarithmic axes."""
    shared = [(a, b) for a in first.points if (b := second.at(a.length)) and a.median and b.median]
    clear = [index for index, (a, b) in enumerate(shared) if a.beats(b) or b.beats(a)]
    leads = [math.log(a.median / b.median) for a, b in shared]
    for start, stop in pairwise(clear):
        if leads[start] * leads[stop] < 0:
            step = next(index for index in range(start, stop) if leads[index + 1] * leads[stop] > 0)
            share = leads[step] / (leads[step] - leads[step + 1])
            before, after = shared[step][0], shared[step + 1][0]
            length = before.length * (after.length / before.length) ** share
            cost = before.median * (after.median / before.median) ** share
            winner, loser = (first, second) if leads[stop] < 0 else (second, first)
            yield Crossover(length, cost / length, winner.label, loser.label)
