"""A benchmark's plot, and the words and figures under it."""

from __future__ import annotations

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING

from jazzlab import host
from jazzlab.bench.results import is_exported_csv
from jazzlab.display.figure import INK, PALETTE, new_axes, picture, plain, svg
from jazzlab.display.view import View, render
from jazzlab.errors import JazzLabError
from jazzlab.mca import BLIND_SPOTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from jazzlab.bench.results import Results, Series

_LIBRARY_STYLES = {
    "OpenSSL (AVX2)": ("#8d8d8d", "s--"),
    "OpenSSL (scalar)": ("#8d8d8d", "s--"),
    "OpenSSL (unrestricted)": ("#4f9fa8", "^:"),
    "libsodium": ("#b08968", "x-."),
}
_MODELLED_STYLES = ("o--", "s:", "^-.", "D--", "v:", "x-.")
"""One for each processor."""
_LEAST_COST = 0.5
"""A logarithmic axis has no zero, so a call that costs less than this is drawn at it."""


def plot_view(results: Results) -> View:
    return picture(plot(results), f"Plot of {results.measure}: {', '.join(results.labels)}")


def summary_view(results: Results) -> View:
    measured = replace(results, modelled={}, counted=None, model_error=None)
    return View(render("bench.html", results=results), str(measured))


def prediction_views(results: Results) -> list[View]:
    """What `--cpu` adds: a plot of the modelled figures, then their tables and the model's error."""
    parts = [*results.modelled.values(), *filter(None, [results.counted])]
    if not parts:
        return []
    text = "\n\n".join(map(str, [*parts, *filter(None, [results.model_error])]))
    tables = View(render("prediction.html", whole=results, blind_spots=BLIND_SPOTS), text)
    if not results.modelled:
        return [tables]
    titles = ", ".join(each.cpu for each in results.modelled.values())
    return [picture(plot(_together(results)), f"Plot of {parts[0].measure} on {titles}"), tables]


def _together(results: Results) -> Results:
    """All the predictions as one set of lines, in which a function keeps one colour."""
    parts = list(results.modelled.values())
    series = (
        replace(series, label=f"{series.label} on {part.cpu}", role="modelled", version_of=series.label)
        for part in parts
        for series in part.series
    )
    return replace(parts[0], series=tuple(series), cpu="MODELLED, NOT MEASURED")


def check_overwrite(csv_path: Path | None, svg_path: Path | None) -> None:
    """Refuses a path that holds anything but an earlier export of the same kind."""
    for path, is_ours in ((csv_path, is_exported_csv), (svg_path, _is_exported_plot)):
        if path is not None and path.is_file() and path.stat().st_size:
            with suppress(csv.Error):
                if is_ours(host.read_text(path, errors="replace")):
                    continue
            hint = "Choose another name, or delete the file."
            raise JazzLabError(f"{path} exists, and is not the output of a benchmark", hint=hint)


def _is_exported_plot(text: str) -> bool:
    """Matplotlib keeps each label in a comment, and one label of ours names the measure."""
    measure = r"<!-- [^>]*(core cycles|time-stamp ticks|instructions) per (byte|call)"
    return "<dc:title>Matplotlib" in text and bool(re.search(measure, text))


def export(results: Results, csv_path: Path | None, svg_path: Path | None) -> None:
    check_overwrite(csv_path, svg_path)
    for path, make in ((csv_path, results.to_csv), (svg_path, lambda: svg(plot(results)))):
        if path is not None:
            try:
                path.write_text(make(), encoding="utf-8")
            except OSError as error:
                raise JazzLabError(f"cannot write {path}: {error.strerror}") from None


def plot(results: Results) -> Figure:
    if results.per_call:
        return _bars(results)
    figure, axes = new_axes(9.0, 4.4, (0.08, 0.12, 0.62, 0.76))
    _scale(axes, results)
    palette = cycle(PALETTE)
    colours: dict[str, str] = {}
    styles: dict[str, Iterator[str]] = defaultdict(lambda: cycle(_MODELLED_STYLES))
    for series in results.series:
        owner = series.version_of or series.label
        if owner not in colours:
            colours[owner] = _LIBRARY_STYLES[owner][0] if series.role == "library" else next(palette)
        _draw(axes, series, colours[owner], next(styles[owner]))
    for number, crossover in enumerate(results.crossovers):
        place = (crossover.length, crossover.per_byte)
        label = "crossover" if number == 0 else None
        axes.plot(*place, "o", markersize=11, fillstyle="none", color=PALETTE[-1], label=label, zorder=5)
        offset = (-32, -20) if number % 2 == 0 else (7, 9)
        axes.annotate(
            f"{crossover.length:.0f} B", place, offset, textcoords="offset points", color=PALETTE[-1]
        )
    _label_costs(axes)
    axes.set_xlabel("message length in bytes")
    axes.set_ylabel(f"{results.unit} per byte")
    title = plain(fill(f"{results.cpu}; {results.producers}", 115))
    figure.text(0.08, 0.91, title, color=INK, fontsize=9.5)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, labelcolor=INK, fontsize=9.5)
    return figure


def _bars(results: Results) -> Figure:
    height = 1.2 + 0.45 * len(results.series)
    figure, axes = new_axes(9.0, height, (0.26, 0.6 / height, 0.68, 1 - 1.1 / height))
    palette = cycle(PALETTE)
    colours: dict[str, str] = defaultdict(lambda: next(palette))
    for row, series in enumerate(results.series):
        owner = series.version_of or series.label
        colour = _LIBRARY_STYLES[owner][0] if series.role == "library" else colours[owner]
        alpha = 0.45 if series.role in ("earlier", "modelled") else 1
        for point in series.points:
            axes.barh(row, point.median, 0.6, color=colour, alpha=alpha)
            axes.plot([point.low, point.high], [row, row], color=INK)
            axes.text(point.high, row, f"  {point.median:,.0f}", color=INK, va="center")
    axes.set_yticks(range(len(results.series)), [plain(fill(label, 28)) for label in results.labels])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(False, axis="y")
    axes.set_xlabel(results.measure)
    title = plain(fill(f"{results.cpu}; {results.producers}", 115))
    figure.text(0.02, 1 - 0.1 / height, title, color=INK, fontsize=9.5, va="top")
    return figure


def _scale(axes: Axes, results: Results) -> None:
    """The lengths are fixed from the start, so that the lines grow into a still frame."""
    shortest, longest = results.lengths[0], results.lengths[-1]
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.set_xlim(shortest / 1.15, longest * 1.15)
    ticks = [1 << power for power in range(longest.bit_length()) if 1 << power >= shortest]
    ticks = ticks[:: 1 + len(ticks) // 13] if len(ticks) > 2 else sorted({shortest, longest, *ticks})
    axes.set_xticks(ticks, [f"{tick // 1024}K" if tick % 1024 == 0 else str(tick) for tick in ticks])
    axes.minorticks_off()


def _label_costs(axes: Axes) -> None:
    """Plain numbers, as many as fit: matplotlib would label only the powers of ten."""
    low, high = axes.get_ylim()
    low, high = low / 1.1, high * 1.1
    for steps in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
        candidates = (step * 10.0**power for power in range(-9, 10) for step in steps)
        ticks = [tick for tick in candidates if low <= tick <= high]
        if len(ticks) <= 11:
            break
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_ylim(low, high)


def _draw(axes: Axes, series: Series, colour: str, modelled_style: str) -> None:
    lengths = [point.length for point in series.points]
    low, median, high = (
        [max(getattr(point, quartile), _LEAST_COST) / point.length for point in series.points]
        for quartile in ("low", "median", "high")
    )
    label = plain(fill(shorten(series.label, 90), 32))
    if series.role == "earlier":
        axes.plot(lengths, median, color=colour, alpha=0.45, linewidth=1.3, label=label)
        return
    if series.role == "modelled":
        axes.plot(lengths, median, modelled_style, color=colour, markersize=5, fillstyle="none", label=label)
        return
    if series.role == "library":
        style = _LIBRARY_STYLES[series.label][1]
        axes.plot(lengths, median, style, color=colour, linewidth=1.3, markersize=4, label=label)
    else:
        axes.plot(lengths, median, "o-", color=colour, linewidth=2, markersize=4, label=label, zorder=4)
    axes.fill_between(lengths, low, high, color=colour, alpha=0.2, linewidth=0)
