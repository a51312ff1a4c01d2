"""Starts child processes."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from jazzlab.errors import Unavailable
from jazzlab.host.family import Family, is_alive
from jazzlab.host.limits import Limits

Command = Sequence[str | Path]
_NO_LIMITS = Limits()
_LARGEST_FILE = 256 << 20
_PR_SET_CHILD_SUBREAPER = 36


class Child(AbstractContextManager["Child"]):
    """A child process. Closing it, or dropping it, kills it and all that it started.

    It has a session of its own, so Jupyter's interrupt, which goes to the kernel's whole process group,
    does not reach it. `environment` adds to ours. `options` are those of `subprocess.Popen`; a stream
    that they do not name is the null device.
    """

    def __init__(
        self,
        command: Command,
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        **options: Any,
    ) -> None:
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        # Always a copy: NumPy changes the real one while it loads in another thread, and exec then fails.
        variables = {**os.environ, **(environment or {})}
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                command, cwd=folder, env=variables, start_new_session=True, **streams | options
            )
        except OSError as error:
            raise Unavailable(f"`{command[0]}` could not start: {error.strerror}") from None
        self.family = Family(self.process.pid)
        self.close = weakref.finalize(self, _end, self.process, self.family, os.getpid())

    @property
    def running(self) -> bool:
        # Not `poll()`, which would free the process id that names the session.
        return self.close.alive and is_alive(self.family.leader)

    def was_killed(self) -> bool:
        """Closes it, and says whether a signal from outside, such as the OOM killer's, had ended it."""
        deadline = time.monotonic() + 5
        while self.running and time.monotonic() < deadline:  # Its files close a moment before it ends.
            time.sleep(0.01)
        ended = not self.running
        self.close()
        # A wrapper, such as a sandbox, reports a signal as 128 plus its number.
        status = self.process.returncode
        return ended and any(status in (-each, 128 + each) for each in (signal.SIGKILL, signal.SIGTERM))

    def __exit__(self, *exception: object) -> None:
        self.close()


def _end(process: subprocess.Popen[bytes], family: Family, owner: int) -> None:
    if os.getpid() != owner:  # A fork of ours must leave our children alone.
        return
    family.kill()
    with suppress(BrokenPipeError), process:
        pass


@dataclass(frozen=True)
class Finished:
    """The exit status of a process, and what it printed."""

    status: int
    output: str
    errors: str

    @property
    def text(self) -> str:
        return f"{self.output.strip()}\n{self.errors.strip()}".strip()


def run(
    command: Command,
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    standard_input: str = "",
    limits: Limits = _NO_LIMITS,
    meanwhile: Callable[[], None] = lambda: None,
) -> Finished:
    """Runs a command to its end, calling `meanwhile` often. Raises `LimitReached` if it had to be stopped."""
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(standard_input.encode())
        given.seek(0)
        # The pipe ends when the process does, so that waiting for it needs no polling.
        ended, held = Pipe(duplex=False)
        streams: dict[str, Any] = {"stdin": given, "stdout": output, "stderr": errors}
        with ended:
            with held:
                child = Child(
                    command, folder=folder, environment=environment, pass_fds=[held.fileno()], **streams
                )
            with child:
                child.family.wait_for(
                    partial(_has_ended, child, ended, meanwhile), limits, Path(command[0]).name
                )
        if child.process.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        return Finished(child.process.returncode, _printed(output), _printed(errors))


def _has_ended(child: Child, ended: Connection, meanwhile: Callable[[], None], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.process.wait(seconds if ended.poll(seconds) else 0)
    meanwhile()
    return child.process.returncode is not None


def _printed(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def start_worker(module: str, *, prefix: Command = (), **options: Any) -> tuple[Child, Connection]:
    """Runs `python -m module FD`, and returns it with our end of the socket whose other end is FD.

    `prefix` is a program that wraps the command, such as a sandbox. `options` are those of `Child`.
    """
    # A socket, since another process could open a pipe or a file again through /proc.
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = [*prefix, sys.executable, "-Pum", module, str(theirs.fileno())]
        return Child(command, pass_fds=[theirs.fileno()], **options), Connection(ours.detach())


def join_parent() -> Connection:
    """In a worker that runs other people's code: its end of the socket from `start_worker`.

    It also limits the size of the files that the worker writes, and has the worker adopt the processes
    that its children detach, so that they are found and killed with it.
    """
    with suppress(ValueError):  # unless there is a lower limit already
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    return Connection(int(sys.argv[1]))
