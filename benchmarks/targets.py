"""Compares the interpreter with jasminc's code in the emulator, on a folder of ARM or RISC-V programs.

    python benchmarks/targets.py arm-m4 FOLDER ... [--inputs 6]

Each export function runs on seeded arguments. An input on which the interpreter faults is not compared, since
the compiler promises nothing there. The exit status is 1 if any result differs.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path

from jazzlab import JasminError, JazzLabError, Program
from jazzlab.checks.sampling import Sampler, fresh
from jazzlab.language import ir


def outcome(program: Program, name: str, arguments: dict, engine: str) -> tuple:
    values = fresh(arguments)
    return program.run(
        name, *values, engine=engine, timeout=5 if engine == "interpreter" else 60
    ).value, values


def compare(program: Program, function: ir.Function, inputs: int, counts: Counter) -> str | None:
    """What differs, if anything does."""
    statements = (statement for callee in ir.reachable(function) for statement in ir.walk(callee.body))
    if any(isinstance(each, ir.Builtin) and each.name == "randombytes" for each in statements):
        counts["functions left out, since they draw random bytes"] += 1
        return None
    sampler, compared = Sampler(function, random.Random(function.name)), 0
    for number in range(inputs):
        arguments = sampler.arguments(plain=number == 0)
        try:
            expected = outcome(program, function.name, arguments, "interpreter")
        except JasminError:
            continue
        compared += 1
        try:
            if (found := outcome(program, function.name, arguments, "jasminc")) != expected:
                return (
                    f"the interpreter gives {expected[0]} and the emulator {found[0]}, or the buffers differ"
                )
        except JasminError as error:
            return f"only the compiled code fails: {error.message}"
    counts["runs that agree"] += compared
    counts["functions that agree" if compared else "functions that fault on every input tried"] += 1
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("arch")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--inputs", type=int, default=6)
    options = parser.parse_args()
    counts = Counter()
    for path in sorted(path for folder in options.folders for path in folder.rglob("*.jazz")):
        counts["files"] += 1
        try:
            program = Program.load(path, arch=options.arch)
            for error in program.module.errors.values():
                raise error
        except JazzLabError as error:
            counts["files that the embedded engine does not accept"] += 1
            print(f"{path}: {error.message}", flush=True)
            continue
        for function in program.module.functions.values():
            if function.kind == "export" and (problem := compare(program, function, options.inputs, counts)):
                counts["WRONG"] += 1
                print(f"{path}, {function.name}: {problem}", flush=True)
    for what, count in counts.items():
        print(f"{count:8,} {what}")
    return bool(counts["WRONG"])


if __name__ == "__main__":
    sys.exit(main())
