"""The timing test: histograms of each class of input, and what they show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jazzlab.display.figure import INK, PALETTE, new_axes, picture, plain
from jazzlab.display.view import View, render

if TYPE_CHECKING:
    from jazzlab.checks.timing import Timing

_MOST_BINS = 60


def histogram_view(timing: Timing) -> View:
    import numpy

    figure, axes = new_axes(9.0, 3.0, (0.08, 0.17, 0.68, 0.71))
    pooled = numpy.concatenate([[], *timing.samples.values()])
    if len(pooled):
        low, high = numpy.quantile(pooled, (0.001, 0.99), method="nearest")
        # Bins are whole steps of the clock, or its grain would show as a comb.
        readings = numpy.unique(pooled[(low <= pooled) & (pooled <= high)])
        grain = float(numpy.median(numpy.diff(readings))) if len(readings) > 1 else 1.0
        width = grain * max(1, numpy.ceil((high - low) / grain / _MOST_BINS))
        edges = numpy.arange(low - width - grain / 2, high + 2 * width, width)
        for (kind, samples), colour in zip(reversed(list(timing.samples.items())), PALETTE, strict=False):
            shares = 100 * numpy.histogram(samples, edges)[0] / max(1, len(samples))
            axes.stairs(shares, edges, color=colour, alpha=0.18, fill=True)
            axes.stairs(shares, edges, color=colour, linewidth=1.6, label=kind)
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, labelcolor=INK)
    axes.set_xlabel(f"{timing.unit} per call, harness included (slowest 1% not shown)")
    axes.set_ylabel("% of measurements")
    title = f"{timing.function}: |t| = {abs(timing.t):.1f} after {timing.count:,} measurements"
    figure.text(0.08, 0.92, plain(title), color=INK)
    return picture(figure, f"Histograms for {title}")


def timing_view(timing: Timing) -> View:
    verdict = timing.verdict
    lines = [
        f"{timing.function}: {verdict.message} ({verdict.by})",
        *(f"Covers: {c}" for c in verdict.covers),
    ]
    return View(render("timing.html", timing=timing, verdict=verdict), "\n".join(lines))
