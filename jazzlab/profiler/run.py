"""Profiles one call: counts it, measures it, and has llvm-mca model it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from jazzlab import mca
from jazzlab.engines import Engines
from jazzlab.engines.passing import NotCallable
from jazzlab.errors import EMBEDDED, JasminError, JazzLabError, Unavailable
from jazzlab.native import guarded
from jazzlab.native.tracer import Trace, Tracer
from jazzlab.profiler.lines import Place, by_line, count_runs, sections
from jazzlab.profiler.loops import hot_loops
from jazzlab.profiler.measure import measure
from jazzlab.profiler.results import Estimate, Profile
from jazzlab.settings import need_tool

if TYPE_CHECKING:
    from jazzlab.program import Program

SAMPLES = 4000
_MOST_SAMPLES = 1_000_000
_SHORT_CALL = 100
"""In cycles."""
_DOUBTFUL_ERROR = 0.25


def profile(
    program: Program,
    name: str,
    *arguments: Any,
    cpu: str | None = None,
    engine: str | None = None,
    samples: int = SAMPLES,
) -> Profile:
    """Profiles `name(*arguments)`, and leaves the caller's buffers as they were.

    `cpu` names the processor to model, in place of this machine's. `engine` is the compiler. Without llvm-mca
    nothing is modelled, and without native code only lines are counted; a warning says so.
    """
    if not isinstance(samples, int) or not 1 <= samples <= _MOST_SAMPLES:
        raise JazzLabError(f"the number of samples must be from 1 to {_MOST_SAMPLES:,}, not {samples!r}")
    choice = mca.choose(cpu)
    if len(choice.asked) > 1:
        raise JazzLabError("a profile is for one processor", hint="%bench --cpu compares several.")
    asked, here, warnings = next(iter(choice.asked), None), choice.here, list(choice.warnings)
    engines = program.engines
    if engine == "jasminc":
        need_tool("jasminc")
    try:
        call = engines.prepare(name, arguments, engine).invocation
    except (Unavailable, NotCallable) as obstacle:
        runs = count_runs(engines.interpretable(name), arguments)
        warning = f"Lines are only counted, and nothing is measured or modelled, because {obstacle.message}."
        return Profile(name, EMBEDDED, sections(engines.module, runs, {}, {}), warnings=(warning,))

    with Tracer() as tracer:
        trace = tracer.trace(call)
    guarded.call(call)
    measured, sampled = measure(call, trace, samples)
    counted = {block: [float(runs)] * len(trace.blocks[block].lines) for block, runs in trace.runs.items()}
    estimates = {each: Estimate(each, mca.model_path(trace.code, trace.order, each)) for each in choice.all}
    figures = by_line(trace, counted), by_line(trace, sampled or {})
    found = Profile(
        name,
        call.by,
        sections(engines.module, _runs(engines, name, arguments, warnings), *figures),
        trace.instructions,
        measured,
        hot_loops(trace, sampled or counted, asked or here),
        estimates[here] if here else None,
        estimates[asked] if asked else None,
    )
    warnings += filter(None, (each.placeholder_warning(trace.distinct_instructions) for each in choice.all))
    return replace(found, warnings=(*warnings, *_doubts(found, trace)))


def _doubts(found: Profile, trace: Trace) -> Iterator[str]:
    assert found.measured is not None
    if any(trace.blocks[block].exit == "call" and trace.blocks[block].target is None for block in trace.runs):
        yield "The time that `#randombytes` takes is in the measured total, but in no share and no model."
    elif found.measured.cycles < _SHORT_CALL:
        yield "This call is too short to measure well: part of it hides behind the reading of the clock."
    elif found.error is not None and abs(found.error) > _DOUBTFUL_ERROR:
        yield (
            "The model for this machine is far from the measurement. Unless other work slowed the core, "
            f"doubt what is modelled here. {mca.BLIND_SPOTS}"
        )
    if not found.measured.samples:
        yield "Too few samples fell inside the call to give shares. Give it more work, or more samples."


def _runs(engines: Engines, name: str, arguments: Sequence[Any], warnings: list[str]) -> Mapping[Place, int]:
    try:
        return count_runs(engines.interpretable(name), arguments)
    except JasminError as error:
        where = f" ({error.span.place})" if error.span else ""
        warnings.append(
            f"How often each line ran is unknown, as the interpreter stopped: {error.message}{where}."
        )
        return {}
