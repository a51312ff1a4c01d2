"""Judges one answer in a fresh process, within limits, and leaves none of its processes or files behind."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from tempfile import TemporaryDirectory
from threading import Event
from typing import Literal

import psutil

from jazzlab.course.exercises import Exercise

_WORKER = "jazzlab.course.assignments.worker"
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Limits:
    """For one answer, with all the tools that it starts."""

    seconds: float = 120
    megabytes: int = 2048


@dataclass(frozen=True)
class Mark:
    status: Literal["passed", "failed", "not graded"]
    reason: str = ""
    html: str = ""
    """What `%check` would have shown."""


def judge_apart(exercise: Exercise, answer: str, limits: Limits, cancelled: Event) -> Mark:
    # A socket, since a pipe or a file could be opened again through /proc by the answer's process.
    ours, theirs = socket.socketpair()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, Connection(ours.detach()) as connection:
        with theirs:
            worker = subprocess.Popen(
                [sys.executable, "-Pm", _WORKER, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=scratch,
                env=os.environ | {"TMPDIR": scratch, "MPLBACKEND": "agg"},
                start_new_session=True,
            )
        family = _Family(worker.pid)
        try:
            connection.send((exercise, answer))
            return _wait(connection, family, limits, cancelled)
        except (EOFError, OSError):
            return Mark("failed", "the process that judged it ended without a result")
        finally:
            family.kill()
            worker.wait()


def _wait(connection: Connection, family: _Family, limits: Limits, cancelled: Event) -> Mark:
    deadline = time.monotonic() + limits.seconds
    while not connection.poll(_POLL_SECONDS):
        if cancelled.is_set():
            return Mark("not graded", "grading was interrupted")
        if family.megabytes() > limits.megabytes:
            return Mark("failed", f"it was stopped for using more than {limits.megabytes} MB of memory")
        if time.monotonic() > deadline:
            return Mark("failed", f"it was stopped after {limits.seconds:g} seconds")
    return Mark(**json.loads(connection.recv_bytes()))


class _Family:
    """A process and all its descendants. They are remembered, since one can outlive its parent."""

    def __init__(self, pid: int) -> None:
        self._head = psutil.Process(pid)
        self._members = {self._head}

    def megabytes(self) -> float:
        total = 0
        for member in self._refresh():
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total / 2**20

    def kill(self) -> None:
        # The head goes last: while it lives, it adopts whatever the others start as they die.
        with suppress(psutil.Error):
            self._head.suspend()
        for _ in range(100):
            alive = [member for member in self._refresh() - {self._head} if _is_alive(member)]
            if not alive:
                break
            for member in alive:
                with suppress(psutil.Error):
                    member.kill()
            time.sleep(0.01)
        with suppress(OSError):
            os.killpg(self._head.pid, signal.SIGKILL)

    def _refresh(self) -> set[psutil.Process]:
        with suppress(psutil.Error):
            self._members |= set(self._head.children(recursive=True))
        self._members = {member for member in self._members if member.is_running()}
        return self._members


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
