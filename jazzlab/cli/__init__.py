"""The `jazzlab` command. `jazzlab name` is the function `main` of the module `commands/name.py`.

It may import every other package.

    main(["compile", "poly.jazz", "-o", "poly.s"])
"""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from jazzlab.cli import commands
from jazzlab.cli.encoding import print_utf8, restart_in_utf8_mode
from jazzlab.errors import JazzLabError
from jazzlab.magics.faults import readable_faults


def main(arguments: Sequence[str] | None = None) -> None:
    """Always ends in `SystemExit`: 0 for success, 1 for a failure and 2 for a misspelt command line."""
    if arguments is None:
        restart_in_utf8_mode()
    print_utf8()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_jazzlab)
    try:
        with readable_faults():
            for name in arguments[:1] if arguments and arguments[0] in names else names:
                command = import_module(f"{commands.__name__}.{name}").main
                if isinstance(command, typer.Typer):  # It has subcommands.
                    app.add_typer(command, name=name)
                else:
                    app.command(name)(command)
            app(arguments, prog_name="jazzlab")
    except JazzLabError as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"jazzlab {version('jazzlab')}")
        raise typer.Exit


def _jazzlab(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A JupyterLab course and workbench for Jasmin and EasyCrypt."""
