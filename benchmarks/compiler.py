"""The speed of the embedded compiler and of its code, beside jasminc in the same run.

    python benchmarks/compiler.py

Compile times are the least processor time of several runs, from text to assembly. The exit status is 1
unless every target was measured and met.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from jazzlab import Program
from jazzlab.bench import bench
from jazzlab.compiler import compile_module
from jazzlab.errors import TooLarge
from jazzlab.language import load, typecheck
from jazzlab.native.machine import cannot_run, cpu_name
from jazzlab.resources import EXAMPLES
from jazzlab.settings import find_tool
from jazzlab.source import Source

Row = tuple[str, str, float | None, float]
"""What was measured, its parts, the figure, and the most that it may be."""

GENERATED = {
    "poly1305_scalar": "poly1305/scalar.jazz",
    "poly1305_avx2": "poly1305/avx2.jazz",
    "chacha20_scalar": "chacha20/scalar.jazz",
    "chacha20_avx2": "chacha20/avx2.jazz",
}
LENGTH = 16384


def function(body: str, before: str = "") -> str:
    return f"{before} export fn f(reg u64 a b) -> reg u64 {{ inline int i j; reg u64 t; {body} return a; }}"


DOUBLING = "inline fn g0(reg u64 a, inline int n) -> reg u64 { a += 1; return a; }" + "".join(
    f"inline fn g{k + 1}(reg u64 a, inline int n) -> reg u64"
    f" {{ if (n > 0) {{ a = g{k}(a, n); a = g{k}(a, n); }} return a; }}"
    for k in range(40)
)
RUNAWAYS = {
    "a billion turns": function("for i = 0 to 1000000000 { a += 1; }"),
    "2^40 inlined calls": function("a = g40(a, 1);", DOUBLING),
}


def compile_text(text: str) -> None:
    compile_module(typecheck(load(Source.of(text))))


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least_times(*actions: Callable[[], object], runs: int) -> list[float]:
    def once(action: Callable[[], object]) -> float:
        start = processor_time()
        action()
        return processor_time() - start

    rounds = [[once(action) for action in actions] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def against_jasminc() -> Iterator[Row]:
    what = "compiling AVX2 Poly1305, embedded / jasminc"
    jasminc = find_tool("jasminc")
    if jasminc is None:
        yield what, "no jasminc", None, 1.0
        return
    text = Program.load(EXAMPLES / GENERATED["poly1305_avx2"]).listing.text
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.jazz").write_text(text)
        command = [jasminc, "-nowarning", "-o", "out.s", "in.jazz"]
        ours, theirs = least_times(
            lambda: compile_text(text), lambda: subprocess.run(command, cwd=folder, check=True), runs=10
        )
    yield what, f"{ours:.3f} s / {theirs:.3f} s", ours / theirs, 1.0


def scaling() -> Iterator[Row]:
    poly1305 = Program.load(EXAMPLES / GENERATED["poly1305_avx2"]).listing.text
    step = "t = [b + 8]; t ^= a; if (t > 3) { a -= t; } a = twice(a);\n"
    twice = "inline fn twice(reg u64 n) -> reg u64 { n += n; return n; }"
    shapes: dict[str, Callable[[int], str]] = {
        "functions": lambda n: "".join(f"namespace N{k} {{\n{poly1305}\n}}\n" for k in range(n)),
        "statements in one function": lambda n: function(step * 200 * n, twice),
    }
    for name, source in shapes.items():
        small, large = source(1), source(10)
        one, ten = least_times(lambda s=small: compile_text(s), lambda s=large: compile_text(s), runs=5)
        yield f"ten times the {name}", f"{ten:.3f} s / {one:.3f} s", ten / one, 13.0


def refusals() -> Iterator[Row]:
    for name, text in RUNAWAYS.items():
        start = processor_time()
        try:
            compile_text(text)
        except TooLarge:
            yield f"refusing {name}, seconds", "", processor_time() - start, 2.0
        else:
            yield f"refusing {name}, seconds", "not refused", None, 2.0
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    yield "peak memory after those refusals, MB", "", kilobytes / 1024, 500.0


def generated_code() -> Iterator[Row]:
    obstacle = cannot_run(["avx2"]) or (None if find_tool("jasminc") else "no jasminc")
    for name, file in GENERATED.items():
        what = f"`{name}` on 16 KiB, embedded / jasminc"
        if obstacle:
            yield what, obstacle, None, 1.03
            continue
        results = bench(Program.load(EXAMPLES / file), name, lengths=[LENGTH], engine="both", peers=False)
        ours, theirs = (results.cycles(f"{name} ({by})", LENGTH) for by in ("embedded", "jasminc"))
        yield what, f"{ours:.0f} / {theirs:.0f} {results.unit}", ours / theirs, 1.03


def main() -> None:
    compile_text(function("a += b;"))  # builds the parser and the instruction table, as a kernel does once
    print(f"On {cpu_name()}\n\n| what | from | measured | at most | target |\n|---|---|---|---|---|")
    all_met = True
    for measure in refusals, against_jasminc, scaling, generated_code:
        for what, parts, figure, limit in measure():
            outcome = "not measured" if figure is None else "met" if figure <= limit else "missed"
            all_met &= outcome == "met"
            print(
                f"| {what} | {parts} | {'' if figure is None else f'{figure:.3f}'} | {limit:g} | {outcome} |"
            )
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
