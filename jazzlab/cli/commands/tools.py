"""`jazzlab tools`."""

from __future__ import annotations

import signal
from typing import Annotated

import typer

from jazzlab.cli.progress import progress_bars
from jazzlab.errors import JazzLabError
from jazzlab.settings import CURRENT, OFFICIAL_TOOLS, how_to_get, locate, toolchain_mode, tools_folder
from jazzlab.toolchain import installer
from jazzlab.toolchain.installer.sources import MAKERS_REPOSITORY

main = typer.Typer(no_args_is_help=True, help="Install, list or remove the official Jasmin and EasyCrypt.")

_PATIENT_SECONDS = 30
_HASTY_SECONDS = 3


@main.command()
def install(
    repository: Annotated[
        str, typer.Option(envvar="JAZZLAB_TOOLS_REPOSITORY", help="An APT repository of the tools.")
    ] = MAKERS_REPOSITORY,
    key: Annotated[
        str | None, typer.Option(envvar="JAZZLAB_TOOLS_KEY", help="Its key: a file or an https address.")
    ] = None,
    debian_mirror: Annotated[
        str | None, typer.Option(envvar="JAZZLAB_DEBIAN_MIRROR", help="Default: this machine's.")
    ] = None,
    debian_key: Annotated[
        str | None, typer.Option(envvar="JAZZLAB_DEBIAN_KEY", help="The mirror's key. Default: Debian's.")
    ] = None,
    if_missing: Annotated[
        bool,
        typer.Option("--if-missing", help="Only if a tool is missing, and go on without it after a failure."),
    ] = False,
) -> None:
    """Install the makers' prebuilt tools, with Why3, Z3 and CVC5, into a folder of yours. Needs no root.

    The folder is JAZZLAB_TOOLS_FOLDER, or else ~/.local/share/jazzlab/tools.
    """
    if if_missing and (toolchain_mode() == "none" or all(map(locate, OFFICIAL_TOOLS))):
        return
    # So that closing the terminal, too, removes what is half installed.
    ending = (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM))
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in set(ending)}
    try:
        origins = installer.Origins(repository, key, debian_mirror, debian_key)
        installer.check_reachable(origins, _HASTY_SECONDS if if_missing else _PATIENT_SECONDS)
        _install(origins)
    except KeyboardInterrupt:
        raise JazzLabError("the installation was interrupted, and has changed nothing") from None
    except JazzLabError as error:
        if not if_missing or toolchain_mode() == "required":
            raise
        advice = how_to_get("easycrypt") if isinstance(error, installer.Offline) else error.hint
        print(f"Going on without the official tools: {error.message.rstrip('.')}. {advice}".strip())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _install(origins: installer.Origins) -> None:
    with progress_bars() as progress:
        done = installer.install(origins, lambda line: print(line, flush=True), progress)
    print(f"Installed in {tools_folder()} ({installer.megabytes(done.size)}). Open notebooks now use them.")
    if toolchain_mode() == "none":
        print(how_to_get("easycrypt"))


@main.command("list")
def list_tools() -> None:
    """Show what `install` has installed, and where each tool is taken from."""
    if found := installer.installed():
        print(f"{found.summary}\nfrom {found.repository}, {installer.megabytes(found.size)}.")
        print(f"To use them in a terminal, add {tools_folder() / CURRENT / 'bin'} to PATH.\n")
    else:
        print(f"Nothing is installed in {tools_folder()}.\n")
    for tool in OFFICIAL_TOOLS:
        print(f"{tool:10} {locate(tool) or 'missing'}")
    if toolchain_mode() == "none" or not all(map(locate, OFFICIAL_TOOLS)):
        print(f"\n{how_to_get('easycrypt')}")


@main.command()
def remove() -> None:
    """Remove what `install` has installed. Tools on PATH are left alone."""
    print(
        f"{'Removed the tools from' if installer.remove() else 'Nothing is installed in'} {tools_folder()}."
    )
