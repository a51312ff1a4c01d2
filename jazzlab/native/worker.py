"""Starts, talks to and ends the process in which user code runs."""

from __future__ import annotations

import atexit
import mmap
import os
import select
import signal
import struct
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from jazzlab import host
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.native.library import TEXT_START, BuildError, Library, build_once
from jazzlab.native.script import Script, Step

GUARD = 16 << 20
"""The unmapped bytes on each side of the stack."""
STACK_SIZE = 64 << 20
READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE

_HEADER = struct.Struct("<6Q")
_MAP_FAILED = 2**64 - 1
_MOST_LIBRARIES = 200
"""Each holds a file descriptor, so the shared worker is replaced after this many."""


@dataclass
class Fault(Exception):
    """The signal that ended the worker, and how much of the reply it had made by then."""

    signal: int
    code: int = 0
    address: int = 0
    instruction: int = 0
    writing: bool = False
    answered: int = 0


@cache
def _program() -> bytes:
    sources = sorted(Path(__file__).with_name("c").glob("*.[chS]"))
    return build_once(sources, ["-O1", "-pthread", "-rdynamic", "-ldl"])


class Worker:
    """A process with a stack for user code.

    After a `Fault` or an interrupt it is closed, since its memory can no longer be trusted.
    """

    def __init__(self) -> None:
        self._handles: dict[Library, int] = {}
        self._addresses: dict[tuple[Library, str], int] = {}
        self.slots: list[range] = []
        """The pages that hold buffers now, so that a like call need not map them again."""
        self._start()
        self.stack = self.map_between_guards(STACK_SIZE)

    def _start(self) -> None:
        image = _program()
        try:
            with open(os.memfd_create("jazzlab-worker"), "wb") as writable:
                writable.write(image)
                # Some kernels refuse to execute a file that is still open for writing.
                program = os.open(f"/proc/self/fd/{writable.fileno()}", os.O_RDONLY)
            with open(program, "rb"):
                self._child = host.Child(
                    ["jazzlab-worker"],
                    executable=f"/proc/self/fd/{program}",
                    pass_fds=[program],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
        except (OSError, Unavailable) as error:
            raise Unavailable(f"the process for native code could not start: {error}") from None
        self.process = self._child.process
        assert self.process.stdin and self.process.stdout
        self._requests, self._replies = self.process.stdin, self.process.stdout

    def map_between_guards(self, size: int) -> range:
        script = Script()
        script.reserve(0, GUARD + size + GUARD)
        if (base := self._word(script)) == _MAP_FAILED:
            self.close()
            raise Unavailable("the process for native code is out of memory")
        script = Script()
        script.protect(base + GUARD, size, READ_WRITE)
        self.run(script)
        return range(base + GUARD, base + GUARD + size)

    def run(self, script: Script, timeout: float | None = None) -> bytes:
        """Runs a script and returns the reply.

        Raises `Fault` on a signal, which is SIGALRM after `timeout` seconds.
        """
        try:
            with suppress(BrokenPipeError):  # The missing reply reports it.
                self._requests.write(struct.pack("<2Q", len(script.steps), script.reply_size))
                self._requests.write(script.steps)
                self._requests.flush()
            if timeout is not None:
                poller = select.poll()
                poller.register(self._replies, select.POLLIN)
                if not poller.poll(timeout * 1000):
                    self.process.send_signal(signal.SIGALRM)
                    return self._read_reply(must_fault=True)
            return self._read_reply()
        except BaseException:
            self.close()
            raise

    def _read_reply(self, must_fault: bool = False) -> bytes:
        header = self._replies.read(_HEADER.size)
        if len(header) < _HEADER.size:
            raise Fault(max(0, -self.process.wait()))
        size, number, code, address, instruction, writing = _HEADER.unpack(header)
        if number or must_fault:
            raise Fault(number or signal.SIGALRM, code, address, instruction, bool(writing), size)
        return self._replies.read(size)

    def _word(self, script: Script) -> int:
        return int.from_bytes(self.run(script), "little")

    def ask(self, step: Step) -> int:
        """The answer to a step that takes no arguments."""
        script = Script()
        script.add(step, answer=8)
        return self._word(script)

    def address(self, library: Library, symbol: str) -> int:
        """Where a function is, once its library is loaded. This is still known after a fault."""
        if (library, symbol) not in self._addresses:
            script = Script()
            script.symbol(self._handle(library), symbol)
            if not (address := self._word(script)):
                raise BuildError(f"the file defines no global function `{symbol}`")
            self._addresses[library, symbol] = address
        return self._addresses[library, symbol]

    def text_start(self, library: Library) -> int:
        """The address of the library's first instruction, from which `Library.instruction_at` measures
        offsets.
        """
        return self.address(library, TEXT_START) if library.assembly else 0

    def _handle(self, library: Library) -> int:
        if library not in self._handles:
            script = Script()
            script.load(library.image)
            try:
                answer = self.run(script)
            except Fault:
                raise JazzLabError("the machine code crashed while it was being loaded") from None
            if not (handle := int.from_bytes(answer[:8], "little")):
                complaint = answer[8:].partition(b"\0")[0].decode(errors="replace").split(": ", 1)[-1]
                raise BuildError(f"the machine code could not be loaded: {complaint}")
            self._handles[library] = handle
        return self._handles[library]

    @property
    def usable(self) -> bool:
        return self.process.poll() is None and len(self._handles) < _MOST_LIBRARIES

    def close(self) -> None:
        self._child.close()
        self.hang_up()

    def hang_up(self) -> None:
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


_shared: Worker | None = None
_lock = threading.RLock()


@contextmanager
def shared_worker() -> Iterator[Worker]:
    """The worker that all ordinary calls use, one at a time. It is replaced if it has died."""
    global _shared
    with _lock:
        if _shared is None or not _shared.usable:
            close_shared_worker()
            _shared = Worker()
        yield _shared


@atexit.register
def close_shared_worker() -> None:
    global _shared
    if _shared is not None:
        _shared.close()
        _shared = None


def _forget_parents_worker() -> None:
    global _shared, _lock
    if _shared is not None:
        _shared.hang_up()
    _shared, _lock = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_worker)
