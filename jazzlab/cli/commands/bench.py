"""`jazzlab bench`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


def main(
    file: Annotated[Path, typer.Argument(help="A .jazz file.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Its functions (by default the exported ones), and peers such as poly.c:symbol."),
    ] = None,
    args: Annotated[
        str | None,
        typer.Option(help="Python in terms of the length n, as '(bytearray(16), randbytes(n), n)'."),
    ] = None,
    lengths: Annotated[str | None, typer.Option(help="Such as 64,1024,16384 or 'range(1, 257)'.")] = None,
    per_call: Annotated[bool, typer.Option("--per-call", help="For work that has no length.")] = False,
    engine: Annotated[str | None, typer.Option(help="jasminc, embedded or both.")] = None,
    seconds: Annotated[float, typer.Option(help="How long to measure.")] = 3.0,
    opt: Annotated[str, typer.Option(help="Optimisation levels for C peers, such as 0,3.")] = "2",
    peers: Annotated[bool, typer.Option(help="Add OpenSSL and libsodium where they apply.")] = True,
    compare: Annotated[bool, typer.Option(help="Compare the outputs first.")] = True,
    csv: Annotated[Path | None, typer.Option(help="Write every point here.")] = None,
    svg: Annotated[Path | None, typer.Option(help="Write the plot here.")] = None,
    multiple_of: Annotated[
        int, typer.Option(help="The block size of code that takes only whole blocks.")
    ] = 1,
    cpu: Annotated[
        str | None, typer.Option(help="Also predict these processors with llvm-mca, such as skylake,znver2.")
    ] = None,
) -> None:
    """Measure cycles per byte against message length. Fails if an output is wrong, or if --cpu fails."""
    from rich.console import Console
    from rich.progress import Progress

    from jazzlab.bench import FilePeer, bench
    from jazzlab.bench.expressions import arguments_from, evaluate
    from jazzlab.bench.libraries import usual_arguments
    from jazzlab.display.bench import check_overwrite, export
    from jazzlab.program import Program

    check_overwrite(csv, svg)
    program = Program.load(file)
    files = {word: FilePeer.named(word, opt.split(",")) for word in names or ()}
    exported = [function for function in program.module.functions.values() if function.kind == "export"]
    by_default = [function.name for function in list(filter(usual_arguments, exported)) or exported]
    console = Console(stderr=True)
    # Redrawn only between measurements, so that the bar does not disturb them.
    with Progress(
        console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Measuring", total=1)
        results = bench(
            program,
            *([word for word, found in files.items() if not found] or by_default),
            arguments=None if args is None else arguments_from(args, {}),
            lengths=None if lengths is None else evaluate(lengths, {}),
            engine=engine,
            files=[peer for found in files.values() for peer in found],
            peers=peers,
            compare=compare,
            per_call=per_call,
            seconds=seconds,
            multiple_of=multiple_of,
            cpu=cpu,
            progress=lambda so_far: bar.update(
                task, description=so_far.state.capitalize(), completed=so_far.progress, refresh=True
            ),
        )
    print(results)
    export(results, csv, svg)
    if results.wrong or results.state == "interrupted":
        raise typer.Exit(1 if results.wrong else 130)
    if cpu is not None and not results.modelled:
        raise typer.Exit(1)
