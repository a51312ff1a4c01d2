"""Runs random programs through every reading of Jasmin that there is here, and lists the differences.

Starting jasminc or the assembler costs more than a short program does, so each program goes in a namespace
of its own and a whole batch goes through one run.
"""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from random_programs import BUFFER, random_program

from jazzlab import JasminError, toolchain
from jazzlab.checks.budget import Budget
from jazzlab.checks.deciding.decider import possible
from jazzlab.checks.given import Buffer
from jazzlab.checks.symbolic.executor import execute
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.inputs import Inputs
from jazzlab.checks.symbolic.node import cone, evaluate
from jazzlab.compiler import compile_module
from jazzlab.engines.passing import prepare
from jazzlab.interpreter import interpret
from jazzlab.language import flatten, load, typecheck
from jazzlab.language.arguments import bind
from jazzlab.language.labels import check_labels
from jazzlab.native.library import BuildError, assemble
from jazzlab.settings import find_tool
from jazzlab.source import Source

FAULT = "a fault"
_BATCH = 50


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    wrong: list = field(default_factory=list)
    """(seed, what) for each result that is not the interpreter's."""
    only_jasminc_accepts: list = field(default_factory=list)
    only_embedded_accepts: list = field(default_factory=list)
    """Both are lists of (seed, the other's refusal)."""


class Case:
    """One program, two inputs, and what the interpreter makes of them."""

    def __init__(self, seed, **kind):
        self.seed, self.name = seed, f"p{seed}::f"
        self.source = Source.of(f"namespace p{seed} {{\n{random_program(seed, **kind)}}}\n", f"p{seed}")
        self.module = typecheck(load(self.source))
        self.function = None if self.module.errors else self.module.functions[self.name]
        rng = random.Random(seed)
        # Few distinct bytes make comparisons come out equal, and carries run far.
        self.inputs = [rng.randbytes(BUFFER), bytes(rng.choices([0, 0, 255], k=BUFFER))]
        runs = self.inputs if self.function else []
        self.expected = [_after(lambda buffer: interpret(self.function, buffer), data) for data in runs]

    def safe_runs(self):
        return [pair for pair in zip(self.inputs, self.expected, strict=False) if pair[1] != FAULT]


def compare(seeds, report=None, *, symbolic_every=1, **kind):
    """`kind` is for `random_program`. jasminc takes part if it is installed."""
    report = report or Report()
    for start in range(0, len(seeds), _BATCH):
        cases = [Case(seed, **kind) for seed in seeds[start : start + _BATCH]]
        report.counts["programs"] += len(cases)
        refusals = _embedded(cases, report)
        for case in cases:
            if case.seed % symbolic_every == 0 and case.function:
                _note(report, case, "symbolic executor", _symbolic(case), case.expected)
        if find_tool("jasminc"):
            _jasminc(cases, refusals, report)
            _reference([case for case in cases if case.function], report)
    return report


def _after(run, data):
    buffer = bytearray(data)
    try:
        run(buffer)
    except JasminError:
        return FAULT
    return bytes(buffer)


def _note(report, case, engine, found, expected):
    report.counts[engine] += bool(expected)
    if found != expected:
        report.wrong.append((case.seed, engine))


def _natively(cases, assembly, engine, report):
    """Machine code means nothing on an input on which the program faults, so those are left out."""
    library = assemble(assembly)
    for case in cases:

        def run(buffer, function=case.function):
            prepare(function, None, library, bind(function, [buffer])).run(timeout=60)

        runs = case.safe_runs()
        _note(report, case, engine, [_after(run, data) for data, _ in runs], [after for _, after in runs])


def _embedded(cases, report):
    """Returns the refusals."""
    refusals, compiled = {}, {}
    for case in cases:
        try:
            compiled[case] = compile_module(case.module)
        except JasminError as error:
            assert error.line and error.hint, case.seed
            refusals[case] = error
    if compiled:
        text = "".join(code.text.replace(".L", f".Lp{case.seed}_") for case, code in compiled.items())
        origins = tuple(span for code in compiled.values() for span in code.origins)
        together = replace(next(iter(compiled.values())), text=text, origins=origins)
        _natively(compiled, together, "embedded compiler", report)
    return refusals


def _symbolic(case):
    inputs = Inputs(Graph(Budget()), case.function, {"p": Buffer(BUFFER)})
    run = execute(case.function, inputs.arguments, inputs, lambda flag: possible(inputs, flag))
    after = [byte.word for byte in inputs.buffers(run.memory)["p"]]
    faults = [hazard.flag for hazard in run.hazards]
    results = []
    for data in case.inputs:
        values = evaluate(cone(after + faults), {f"p[{n}]": byte for n, byte in enumerate(data)})
        faulted = any(values[flag].value for flag in faults)
        results.append(FAULT if faulted else bytes(values[byte].value for byte in after))
    return results


def _jasminc(cases, refusals, report):
    _compile_together([case for case in cases if case not in refusals], report)
    for case, refusal in refusals.items():
        try:
            if case.function:
                check_labels([case.function], case.module.globals.values())
            assembly = toolchain.compile_listing(flatten(case.module.definitions))
            _natively([case], assembly, "jasminc", report)
        except (JasminError, BuildError):
            report.counts["refused by both compilers"] += 1
        else:
            report.only_jasminc_accepts.append((case.seed, refusal.message))


def _compile_together(cases, report):
    """After a refusal, by jasminc or by the assembler, the batch is split to find the program at fault."""
    if not cases:
        return
    try:
        assembly = toolchain.compile_listing(flatten(d for case in cases for d in case.module.definitions))
        _natively(cases, assembly, "jasminc", report)
    except (JasminError, BuildError) as error:
        if len(cases) == 1:
            report.only_embedded_accepts.append((cases[0].seed, error.message))
            return
        span = getattr(error, "span", None)
        suspects = [case for case in cases if span and span.source is case.source] or cases[: len(cases) // 2]
        _compile_together(suspects, report)
        _compile_together([case for case in cases if case not in suspects], report)


def _reference(cases, report):
    """It is slow, so it gets one input for each program. A fault ends its run, so those inputs go alone."""
    inputs = {case: case.inputs[case.seed // 2 % 2] for case in cases}
    expected = {case: case.expected[case.seed // 2 % 2] for case in cases}
    safe = {case: data for case, data in inputs.items() if expected[case] != FAULT}
    together = _evaluate(safe)
    for case, data in inputs.items():
        found = together.get(case) or _evaluate({case: data}).get(case, FAULT)
        _note(report, case, "reference interpreter", [found], [expected[case]])


def _evaluate(inputs):
    """The buffer after each case has run on its input, or nothing if any faults."""
    calls = " ".join(f"q = p + {n * BUFFER}; {case.name}(q);" for n, case in enumerate(inputs))
    caller = load(Source.of(f"inline fn all(reg u64 p) {{ reg u64 q; {calls} }}"))
    listing = flatten([*(d for case in inputs for d in case.module.definitions), *caller])
    signature = typecheck(load(Source.of("inline fn all(reg u64 p) {}"))).function("all")

    def run(buffer):
        toolchain.evaluate(listing, signature, bind(signature, [buffer]))

    after = _after(run, b"".join(inputs.values()))
    return {} if after == FAULT else {case: after[n * BUFFER :][:BUFFER] for n, case in enumerate(inputs)}
