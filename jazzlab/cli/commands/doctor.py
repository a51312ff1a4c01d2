"""`jazzlab doctor`."""

from __future__ import annotations

import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import typer

from jazzlab import host, mca
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.native.machine import cannot_run, cpu_features, cpu_name
from jazzlab.settings import how_to_get, toolchain_mode
from jazzlab.toolchain import versions
from jazzlab.toolchain.releases import library_mismatch, untested

_FEATURES = ("avx2", "bmi2", "adx", "aes", "pclmulqdq", "sha_ni")
_PROBE = "export fn next(reg u64 x) -> reg u64 { reg u64 y; y = x; y += 1; return y; }"
_MARKS = {"ok": "green", "missing": "yellow", "untested": "yellow", "broken": "red"}
_TRY_THE_COURSE = "`jazzlab check notebooks` tells whether the lessons run with untested versions."


class Finding(NamedTuple):
    state: str
    part: str
    detail: str
    advice: str = ""


def main() -> None:
    """Report the engines, the solvers, the CPU and llvm-mca by trying each, and how to get what is missing.

    Fails if something is broken, or if JAZZLAB_TOOLCHAIN=required and an official tool is missing.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    mode = toolchain_mode()
    console = Console(markup=False, highlight=False)
    console.print(
        f"JazzLab {version('jazzlab')}, Python {platform.python_version()}, JAZZLAB_TOOLCHAIN={mode}\n"
    )
    findings: list[Finding] = []
    for part, examine in _PARTS.items():
        try:
            findings += examine()
        except JazzLabError as error:
            findings.append(Finding("broken", part, error.message, error.hint))
    table = Table.grid(padding=(0, 2))
    for finding in findings:
        table.add_row(Text(finding.state, _MARKS[finding.state]), finding.part, finding.detail)
    console.print(table)
    for advice in dict.fromkeys(finding.advice for finding in findings if finding.advice):
        console.print(f"\n{advice}")
    raise typer.Exit(1 if any(finding.state == "broken" for finding in findings) else 0)


def _jupyter() -> Iterator[Finding]:
    from jupyter_client.kernelspec import KernelSpecManager

    installed = KernelSpecManager().find_kernel_specs()
    for kernel in ("jasmin", "easycrypt"):
        if kernel in installed:
            yield Finding("ok", f"{kernel} kernel", f"in JupyterLab {version('jupyterlab')}")
        else:
            yield Finding("broken", f"{kernel} kernel", "not registered", "Install JazzLab again with pip.")


def _try_engine(engine: str, part: str) -> Finding:
    from jazzlab.program import Program

    try:
        run = Program(_PROBE).run("next", 41, engine=engine)
    except JazzLabError as error:
        return Finding("broken", part, error.message, error.hint)
    if run.value != 42:
        return Finding("broken", part, f"41 + 1 came out as {run.value} ({run.by})")
    return Finding("ok", part, f"ran a small function ({run.by})")


def _embedded() -> Iterator[Finding]:
    yield _try_engine("interpreter", "interpreter")
    if reason := cannot_run():
        advice = (
            "Native code needs an x86-64 machine with a C compiler. Until then, functions are interpreted."
        )
        yield Finding("missing", "native code", reason, advice)
    else:
        yield _try_engine("embedded", "native code")


def _version(tool: str, found: str) -> Finding:
    warning = untested(tool, found)
    return Finding("untested", tool, warning, _TRY_THE_COURSE) if warning else Finding("ok", tool, found)


def _jasmin() -> Iterator[Finding]:
    found = versions()
    for tool in ("jasminc", "jasmin-ct", "jasmin2ec"):
        if found.get(tool):
            yield _version(tool, str(found[tool]))
        else:
            yield Finding("missing", tool, "the embedded engine or a recording stands in", how_to_get(tool))
    if found.get("jasminc"):
        yield _try_engine("reference" if cannot_run() else "jasminc", "code from jasminc")


def _easycrypt() -> Iterator[Finding]:
    from jazzlab.prover.health import examine

    health = examine()
    advice = "\n\n".join(health.advice)
    if health.version is None:
        yield Finding("missing", "easycrypt", "the course's proofs replay from recordings", advice)
        return
    yield _version("easycrypt", health.version)
    for solver in health.solvers:
        result = "proved a small goal" if solver.works else "could not prove a small goal"
        yield Finding("ok" if solver.works else "broken", f"  {solver.name}", f"{solver.version}, {result}")
    if not health.solvers:
        yield Finding("broken", "  solvers", "none found, so every smt() will fail")
    yield _library(health.jasmin_library, health.library_fault, advice)


def _library(folder: Path | None, fault: str | None, advice: str) -> Finding:
    part = "  Jasmin's theories"
    if folder is None:
        return Finding("missing", part, "%extract needs them", advice)
    compiler = versions()["jasminc"]
    if problem := fault or (compiler and library_mismatch(folder, compiler)):
        advice = f"{advice}\n\nThe tools should be one matched set. {how_to_get('jasminc')}".strip()
        return Finding("broken" if fault else "untested", part, f"{folder}: {problem}", advice)
    return Finding("ok", part, str(folder), advice)


def _sandbox() -> Iterator[Finding]:
    if reason := host.why_no_sandbox():
        yield Finding("missing", "sandbox for grading", reason)
    else:
        yield Finding("ok", "sandbox for grading", "bubblewrap")


def _solver() -> Iterator[Finding]:
    import z3  # type: ignore[import-untyped,unused-ignore]

    x, solver = z3.BitVec("x", 64), z3.Solver()
    solver.add(x & (x - 1) != x - (x & -x))
    proved = solver.check() == z3.unsat
    result = "proved a small goal" if proved else "could not prove a small goal"
    yield Finding("ok" if proved else "broken", "embedded solver", f"Z3 {z3.get_version_string()}, {result}")


def _cpu() -> Iterator[Finding]:
    absent = [feature for feature in _FEATURES if feature not in cpu_features()]
    present = [feature for feature in _FEATURES if feature not in absent]
    yield Finding("ok", "CPU", f"{cpu_name()}: {' '.join(present) or platform.machine()}")
    if absent:
        yield Finding("missing", "CPU features", f"{' '.join(absent)}: code that needs them is interpreted")


def _llvm_mca() -> Iterator[Finding]:
    from jazzlab.mca.models import modelled
    from jazzlab.mca.tool import INSTALL, find

    try:
        tool = find()
    except mca.Missing as reason:
        yield Finding(
            "missing", "llvm-mca", f"{reason.message}: %profile and --cpu model nothing", reason.hint
        )
        return
    if not (names := modelled(tool)):
        yield Finding("broken", "llvm-mca", f"{tool.path} models no x86-64 processor", INSTALL)
        return
    yield Finding("ok", "llvm-mca", f"{tool} models {', '.join(names)}")
    try:
        yield Finding("ok", "  this processor", mca.this_processor().as_host)
    except Unavailable as reason:
        yield Finding("missing", "  this processor", reason.message, reason.hint)


_PARTS = {
    "Jupyter": _jupyter,
    "embedded engine": _embedded,
    "embedded solver": _solver,
    "Jasmin's tools": _jasmin,
    "easycrypt": _easycrypt,
    "sandbox for grading": _sandbox,
    "CPU": _cpu,
    "llvm-mca": _llvm_mca,
}
