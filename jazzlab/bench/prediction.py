"""Predicts a benchmark on other processors with llvm-mca, and checks its model against this one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from jazzlab import mca
from jazzlab.bench.results import MODELLED, ModelError, Point, Results, Series
from jazzlab.bench.sweep import Sweep
from jazzlab.errors import JazzLabError
from jazzlab.native.tracer import TooLong, Trace, Tracer

_Costs = dict[str, dict[int, float]]
"""By label and length."""


class Predictor:
    """Follows each Jasmin candidate through one call at each length, and models the instructions that ran."""

    def __init__(self, cpus: str | Sequence[str]) -> None:
        """A wrong name raises. Without llvm-mca, instructions are only counted."""
        self._choice = mca.choose(cpus)
        self._warnings = list(self._choice.warnings)
        self._counts: _Costs = defaultdict(dict)
        self._cycles: dict[mca.Processor, _Costs] = {model: defaultdict(dict) for model in self._choice.all}
        self._executed: dict[mca.Processor, dict[str, None]] = defaultdict(dict)

    def follow(self, sweep: Sweep) -> Iterator[float]:
        """Yields the share that is done, before each call."""
        own = {
            candidate.label: calls for candidate, calls in sweep.calls.items() if candidate.role == "jasmin"
        }
        for done, (label, calls) in enumerate(own.items()):
            with Tracer() as tracer:
                for number, (length, call) in enumerate(calls.items()):
                    yield (done + number / len(calls)) / len(own)
                    try:
                        self._add(label, length, tracer.trace(call.invocation))
                    except TooLong as error:
                        self._warnings.append(
                            f"{label} is not modelled from {length} bytes: {error.message}."
                        )
                        break

    def _add(self, label: str, length: int, trace: Trace) -> None:
        self._counts[label][length] = trace.instructions
        for model, cycles in self._cycles.items():
            try:
                cycles[label][length] = mca.model_path(trace.code, trace.order, model)
            except JazzLabError as error:
                self._warnings.append(f"{label} is not modelled on {model.title}: {error.message}.")
            else:
                self._executed[model] |= dict.fromkeys(trace.distinct_instructions)

    def added_to(self, measured: Results, sweep: Sweep) -> Results:
        results = replace(measured, warnings=(*measured.warnings, *dict.fromkeys(self._warnings)))
        if not self._counts:
            return results
        asked = [model for model in self._choice.asked if self._cycles[model]]
        here = self._choice.here if asked else None
        guesses = (model.placeholder_warning(executed) for model, executed in self._executed.items())
        others = asked and any(series.role != "jasmin" for series in measured.series)
        note = ("Only Jasmin functions are modelled, in their present versions.",) if others else ()
        return replace(
            results,
            counted=_like(measured, self._counts, "instructions"),
            modelled={
                m.name: _like(measured, self._cycles[m], MODELLED, m.title, str(m.tool)) for m in asked
            },
            model_error=ModelError(here.as_host, _errors(self._cycles[here], measured, sweep))
            if here
            else None,
            warnings=(*results.warnings, *filter(None, guesses)),
            notes=(*results.notes, *note),
        )


def _like(measured: Results, costs: _Costs, unit: str, cpu: str = "", by: str = "") -> Results:
    """The same lines with other figures, which have no spread."""
    series = (
        Series(
            one.label,
            by or one.by,
            one.role,
            tuple(Point(n, c, c, c, 0) for n, c in costs[one.label].items()),
        )
        for one in measured.series
        if one.label in costs
    )
    return Results(tuple(series), measured.lengths, unit, cpu, per_call=measured.per_call)


def _errors(modelled: _Costs, measured: Results, sweep: Sweep) -> Mapping[str, Mapping[int, float]]:
    return {
        label: {
            length: cycles / (reading * sweep.cycles_per_unit(length)) - 1
            for length, cycles in by_length.items()
            if (reading := measured.cycles(label, length))
        }
        for label, by_length in modelled.items()
    }
