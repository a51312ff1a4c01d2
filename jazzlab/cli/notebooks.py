"""Runs a notebook from top to bottom, without a browser."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import NoSuchKernel
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from jazzlab.course.notebook_files import read_notebook
from jazzlab.errors import JazzLabError

__all__ = ["execute", "read_notebook", "run_notebook"]

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def run_notebook(path: Path, timeout: int) -> Any:
    return execute(read_notebook(path), path.parent, timeout)


def execute(notebook: Any, folder: Path, timeout: int | None, env: Mapping[str, str] | None = None) -> Any:
    """The notebook with its new outputs. Only a cell tagged `raises-exception` may fail.

    `env` is added to the kernel's environment.
    """
    started: list[Any] = []
    client = NotebookClient(
        notebook,
        timeout=timeout,
        resources={"metadata": {"path": str(folder)}},
        on_cell_execute=lambda cell, cell_index: started.append(cell),
    )
    try:
        # The kernel's own log would bury the report; what cells print is kept in their outputs.
        return client.execute(stderr=subprocess.DEVNULL, env={**os.environ, **(env or {})})
    except NoSuchKernel as error:
        raise JazzLabError(f"there is no kernel named {error.name}") from None
    except CellExecutionError:
        errors = [output for output in started[-1].outputs if output.output_type == "error"]
        text = _COLOUR.sub("", "\n".join(line for output in errors for line in output.traceback))
        raise JazzLabError(f"code cell {len(started)} failed\n{text}") from None
    except CellTimeoutError:
        raise JazzLabError(
            f"code cell {len(started)} took more than {timeout} s", hint="See --timeout."
        ) from None
    except DeadKernelError:
        raise JazzLabError(f"the kernel died in code cell {len(started)}") from None
