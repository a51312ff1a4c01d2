"""Runs one benchmark: compiles the functions, compares their outputs and times them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Any

from jazzlab.bench.candidates import Arguments, Candidate, FilePeer, History, jasmin
from jazzlab.bench.field import Field
from jazzlab.bench.libraries import usual_arguments
from jazzlab.bench.prediction import Predictor
from jazzlab.bench.results import Results
from jazzlab.bench.sweep import Sweep, noise_warnings, resolution_notes
from jazzlab.engines import COMPILERS, Engines
from jazzlab.engines.choice import default_compiler
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.language import ir
from jazzlab.native.machine import cpu_name
from jazzlab.native.stopwatch import Stopwatch
from jazzlab.settings import need_tool

if TYPE_CHECKING:
    from jazzlab.bench.counts import Counts
    from jazzlab.program import Program

LENGTHS = (16, 32, 64, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096, 8192, 16384)
LONGEST = 1 << 24
_MOST_LENGTHS = 2048
_MOST_BYTES = 1 << 26
"""Of all lengths together, since every input and output is kept."""
_LONGEST_COUNTED = 4096
"""Of the default lengths, in the interpreter."""
_NOT_COMPARED = "Outputs were not compared, so a line here may be wrong code."

Progress = Callable[[Results], object]


def bench(
    program: Program,
    *names: str,
    arguments: Arguments | Mapping[str, Arguments] | None = None,
    lengths: Iterable[int] | None = None,
    engine: str | None = None,
    files: Sequence[FilePeer] = (),
    peers: bool = True,
    compare: bool = True,
    per_call: bool = False,
    seconds: float = 3.0,
    history: History | None = None,
    progress: Progress = lambda results: None,
    multiple_of: int = 1,
    cpu: str | Sequence[str] | None = None,
) -> Results:
    """Races the named functions. An interrupt while timing returns what has been measured.

    `arguments` maps a length to a call's arguments, for all the functions or for each by name. `engine` is
    "jasminc", "embedded" or "both". `progress` is given the results so far, after each length.
    `per_call` is for work that has no length: it is timed at n = 1 only, and shown as the cost of a call.
    Outputs are also compared at lengths that are not timed, all of them multiples of `multiple_of`.
    `cpu` names processors, in a list or with commas between, for which llvm-mca is to predict the figures.
    """
    if not names:
        raise JazzLabError("there is no function to time", hint="Name at least one Jasmin function.")
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise JazzLabError(f"the time to measure for must be a positive number of seconds, not {seconds!r}")
    if not isinstance(multiple_of, int) or multiple_of < 1:
        raise JazzLabError(f"lengths must be multiples of a positive whole number, not of {multiple_of!r}")
    if lengths is None and not per_call:
        timed: Iterable[int] = {math.ceil(n / multiple_of) * multiple_of for n in LENGTHS}
    else:
        timed = (1,) if lengths is None else lengths
    if per_call and lengths is not None:
        raise JazzLabError("a cost per call has no lengths", hint="Leave out --lengths or --per-call.")
    predictor = None if cpu is None else Predictor(cpu)
    engines, chosen = program.engines, checked_lengths(timed)
    makers = argument_makers([engines.function(name) for name in names], arguments)
    own = _jasmin_candidates(engines, makers, engine)
    warnings: tuple[str, ...] = () if compare else (_NOT_COMPARED,)
    try:
        _compile_together(own, chosen[0])
    except Unavailable as obstacle:
        from jazzlab.bench.counts import Counts

        chosen = tuple(n for n in chosen if lengths is not None or n <= _LONGEST_COUNTED)
        counts = Counts(engines, makers, chosen)
        if compare:
            warnings += tuple(counts.compare(multiple_of))
        warning = (
            f"These are instruction counts from the interpreter, not times, because {obstacle.message}. "
            "Each executed statement counts as one instruction, and there are no peers."
            + " Nothing is modelled either, since that follows a native run."
            * (predictor is not None)
        )
        start = Results((), chosen, counts.unit, "the interpreter", warnings=(warning, *warnings))
        return _measure(counts, replace(start, per_call=per_call), seconds, progress)

    own += [peer.candidate(engines.function(names[0]), makers[names[0]], files) for peer in files]
    field = Field(chosen, compare, multiple_of)
    field.choose(own, peers, history)
    warnings += tuple(field.warnings)
    notes = (*field.notes, *_wrapper_notes(engines, makers))
    with Stopwatch() as stopwatch:
        sweep = Sweep(stopwatch, field.calls, chosen)
        start = Results((), chosen, sweep.unit, cpu_name(), wrong=tuple(field.wrong), notes=notes)
        results = _measure(sweep, replace(start, warnings=warnings, per_call=per_call), seconds, progress)
    results = replace(
        results,
        warnings=(*warnings, *noise_warnings(results.series)),
        notes=(*notes, *resolution_notes(results.series)),
    )
    return _predict(predictor, sweep, results, progress) if predictor and results.state == "done" else results


def _predict(predictor: Predictor, sweep: Sweep, measured: Results, progress: Progress) -> Results:
    try:
        for share in predictor.follow(sweep):
            progress(replace(measured, state="modelling", progress=share))
    except KeyboardInterrupt:
        return replace(measured, state="interrupted")
    return predictor.added_to(measured, sweep)


def _measure(source: Sweep | Counts, start: Results, seconds: float, progress: Progress) -> Results:
    share = 0.0
    try:
        for share in source.measure(seconds):
            progress(replace(start, series=source.series(), state="measuring", progress=share))
    except KeyboardInterrupt:
        return replace(start, series=source.series(), state="interrupted", progress=share)
    return replace(start, series=source.series())


def checked_lengths(lengths: Iterable[int]) -> tuple[int, ...]:
    given = list(islice(lengths, _MOST_LENGTHS + 1)) if isinstance(lengths, Iterable) else [lengths]
    if len(given) > _MOST_LENGTHS:
        raise JazzLabError(f"there are more than {_MOST_LENGTHS} lengths", hint="Give the range a step.")
    bad = [n for n in given if not hasattr(n, "__index__") or not 1 <= n <= LONGEST]
    if bad or not given:
        problem = f"{bad[0]!r} is not a length" if bad else "there are no lengths"
        raise JazzLabError(problem, hint=f"Give whole numbers from 1 to {LONGEST}, as in 64,1024,16384.")
    if sum(given) > _MOST_BYTES:
        raise JazzLabError(f"the lengths add up to more than {_MOST_BYTES >> 20} MiB", hint="Give fewer.")
    return tuple(sorted(set(map(int, given))))


def argument_makers(
    functions: Sequence[ir.Function], given: Arguments | Mapping[str, Arguments] | None
) -> dict[str, Arguments]:
    """Each maker runs once for a length, so that all who share it get the same input, even a random one."""
    makers: dict[str, Arguments] = {}
    once: dict[Arguments, Arguments] = {}
    for function in functions:
        maker = (given.get(function.name) if isinstance(given, Mapping) else given) or _usual(function)
        makers[function.name] = once.setdefault(maker, _remembered(maker))
    return makers


def _remembered(maker: Arguments) -> Arguments:
    @cache
    def arguments(length: int) -> Sequence[Any]:
        made: object = maker(length)
        return made if isinstance(made, tuple) else (made,)

    return arguments


def _usual(function: ir.Function) -> Arguments:
    if arguments := usual_arguments(function):
        return arguments
    parameters = ", ".join(parameter.name for parameter in function.parameters)
    raise JazzLabError(
        f"there are no arguments for {function.name}({parameters})",
        hint="Give them in terms of the length n, as in --args (bytearray(16), randbytes(n), n).",
    )


def _jasmin_candidates(
    engines: Engines, makers: Mapping[str, Arguments], engine: str | None
) -> list[Candidate]:
    if engine not in (None, "both", *COMPILERS):
        hint = f"Choose from: {', '.join(COMPILERS)}, both."
        raise JazzLabError(f"the engine {engine!r} cannot be timed", hint=hint)
    if engine in ("both", "jasminc"):
        need_tool("jasminc")
    compilers = ("jasminc", "embedded") if engine == "both" else (engine or default_compiler(),)
    return [
        jasmin(f"{name} ({compiler})" if engine == "both" else name, engines, name, compiler, maker)
        for name, maker in makers.items()
        for compiler in compilers
    ]


def _compile_together(candidates: Sequence[Candidate], length: int) -> None:
    """jasminc is a process of its own, so waiting for several at once brings the first point sooner."""
    arguments = [candidate.arguments(length) for candidate in candidates]
    import_module("jazzlab.compiler")  # Two threads that import one package at once can deadlock.
    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(lambda candidate, values: candidate.prepare(values), candidates, arguments))


def _wrapper_notes(engines: Engines, names: Iterable[str]) -> list[str]:
    return [
        f"{name} is not exported, so its figures include a generated wrapper's loads and stores."
        for name in names
        if engines.function(name).kind != "export"
    ]
