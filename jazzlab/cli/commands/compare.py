"""`jazzlab compare`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jazzlab.cli.options import Include, include_folders

if TYPE_CHECKING:
    from jazzlab.comparison import Comparison


def main(
    paths: Annotated[list[Path], typer.Argument(exists=True, help=".jazz files, or folders of them.")],
    include: Include = None,
    inputs: Annotated[int, typer.Option(min=0, help="Random inputs for each export function.")] = 10,
    seed: Annotated[int, typer.Option(help="For the random inputs.")] = 0,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds for one run of one function.")] = 2.0,
    explain: Annotated[
        bool, typer.Option(help="Print each refusal, and why a function was not run.")
    ] = False,
) -> None:
    """Put Jasmin files through both engines: acceptance, constant time and results on random inputs."""
    from rich.console import Console
    from rich.progress import track
    from rich.table import Column, Table

    from jazzlab.comparison import compare_file, find_files
    from jazzlab.settings import find_tool, how_to_get

    console = Console(markup=False, highlight=False, emoji=False)
    folders, progress = include_folders(include), Console(stderr=True)
    files = track(
        find_files(paths), "Comparing", console=progress, transient=True, disable=not progress.is_terminal
    )
    comparisons = [compare_file(file, folders, inputs, seed, timeout) for file in files]
    headings = ("embedded", "jasminc", "constant time", "results")
    table = Table(Column("file", overflow="fold"), *headings, box=None, pad_edge=False)
    for comparison in comparisons:
        table.add_row(*_row(comparison), style="bold red" if comparison.differences else None)
    console.print(table)
    for comparison in comparisons:
        for line in _explanation(comparison) if explain else ():
            print(f"{comparison.path}: {line}")
        for difference in comparison.differences:
            print(f"DIFFERENT {comparison.path}: {difference}")
    print("", *_totals(comparisons), sep="\n")
    if not find_tool("jasminc"):
        print(
            "Without jasminc, only the interpreter and the embedded compiler were compared. "
            f"{how_to_get('jasminc')}"
        )
    if any(comparison.differences for comparison in comparisons):
        raise typer.Exit(1)


def _row(comparison: Comparison) -> tuple[str, ...]:
    official = comparison.official.status if comparison.official else "absent"
    verdicts = Counter(
        v.embedded if v.official in (None, v.embedded) else "DIFFER" for v in comparison.constant_time
    )
    runs = sum(run.inputs for run in comparison.results)
    return (
        str(comparison.path),
        comparison.embedded.status,
        official + ", same line" * comparison.same_line,
        ", ".join(f"{count} {status}" for status, count in verdicts.items()) or "-",
        "DIFFER" if any(run.difference for run in comparison.results) else f"{runs} equal" if runs else "-",
    )


def _explanation(comparison: Comparison) -> Iterator[str]:
    for name, answer in (("embedded", comparison.embedded), ("jasminc", comparison.official)):
        if answer and answer.message:
            yield f"{name}: {answer.message}"
    yield from (f"{run.function} was not run: {run.obstacle}" for run in comparison.results if run.obstacle)


def _totals(comparisons: Sequence[Comparison]) -> Iterator[str]:
    def own_answers(group: Sequence[Comparison]) -> str:
        counts = Counter(comparison.embedded.status for comparison in group)
        return ", ".join(f"{status} {count}" for status, count in counts.most_common())

    yield f"Files: {len(comparisons)}. Embedded engine: {own_answers(comparisons)}."
    for status in ("compiles", "refused", "crashed"):
        if group := [c for c in comparisons if c.official and c.official.status == status]:
            lines = f" (naming the same line: {sum(c.same_line for c in group)})" * (status == "refused")
            yield f"  jasminc {status}: {len(group)}. Of those, embedded engine: {own_answers(group)}{lines}."
    verdicts = [v for comparison in comparisons for v in comparison.constant_time if v.official]
    differing = sum(v.official != v.embedded for v in verdicts)
    yield f"Constant time: {len(verdicts)} functions given to both checkers; different verdicts: {differing}."
    runs = [run for comparison in comparisons for run in comparison.results]
    yield (
        f"Results: {sum(run.inputs for run in runs)} inputs on {sum(run.inputs > 0 for run in runs)} of "
        f"{len(runs)} export functions; different results: {sum(bool(run.difference) for run in runs)}."
    )
