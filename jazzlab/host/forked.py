"""Runs a Python function in a forked copy of this process, under limits that it cannot evade."""

from __future__ import annotations

import gc
import io
import os
import pickle
import signal
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

import psutil

from jazzlab.host.family import Family
from jazzlab.host.limits import LimitReached, Limits, OutOfMemory

T = TypeVar("T")


def run_forked(work: Callable[[], T], limits: Limits, name: str, shared: Iterable[object] = ()) -> T:
    """Returns what `work` returns, or raises what it raises. Its other effects on Python objects are lost.

    `work` is not pickled, but its result is; the objects in `shared` come back as themselves, not as copies.
    Memory counts from what this process holds now. Raises `LimitReached` if the child was killed.
    """
    objects = {id(item): item for item in shared}
    allowed = limits.megabytes
    if allowed is not None:
        limits = replace(limits, megabytes=allowed + psutil.Process().memory_info().rss / 2**20)
    ours, theirs = Pipe(duplex=False)
    with ours:
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # Python warns of locks that other threads hold. A child that waits for one meets its time limit.
            if not (pid := os.fork()):
                _serve(work, theirs, objects)
        family, answer = None, b""
        try:
            family = Family(pid)
            family.wait_for(ours.poll, limits, name)
            with suppress(EOFError, OSError):
                answer = ours.recv_bytes()
        except OutOfMemory:
            raise OutOfMemory(f"{name} was stopped at its memory limit of {allowed:g} MB") from None
        finally:
            family.kill() if family else os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    if not answer:
        raise LimitReached(f"{name} ended without an answer: it crashed, or the system killed it")
    result: T
    error, result = _Unpickler(answer, objects).load()
    if error is not None:
        raise error
    return result


def _serve(work: Callable[[], object], connection: Connection, shared: dict[int, object]) -> NoReturn:
    try:
        os.setsid()
        gc.freeze()  # The parent's garbage is the parent's to finalise.
        try:
            answer = _Pickler(shared).dumps((None, work()))
        except BaseException as error:
            answer = _Pickler(shared).dumps((error, None))
        connection.send_bytes(answer)
    finally:
        os._exit(0)


class _Pickler(pickle.Pickler):
    def __init__(self, shared: dict[int, object]) -> None:
        self._shared, self._output = shared, io.BytesIO()
        super().__init__(self._output)

    def persistent_id(self, item: object) -> int | None:
        return id(item) if id(item) in self._shared else None

    def dumps(self, item: object) -> bytes:
        self.dump(item)
        return self._output.getvalue()


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: dict[int, object]) -> None:
        self._shared = shared
        super().__init__(io.BytesIO(data))

    def persistent_load(self, key: int) -> Any:
        return self._shared[key]
