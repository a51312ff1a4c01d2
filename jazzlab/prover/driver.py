"""Talks to an `easycrypt cli -emacs` process: sends a sentence, and reads up to the next prompt."""

from __future__ import annotations

import os
import re
import selectors
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from jazzlab import host
from jazzlab.errors import Unavailable
from jazzlab.prover.errors import ProverCrashed

# On a line that is not a notice, since a notice can quote the user's own text.
_PROMPT = re.compile(rb"(?:\A|\n)(?![+|] |\[W\])[^\n]*?(\[(\d+)\|(\w+)\]>\n)\Z")
_SERVER = "why3server"
"""The parent of the SMT solvers."""
_POLL_SECONDS = 0.15
_INTERRUPT_SECONDS = 0.6


class Exchange(NamedTuple):
    output: str
    errors: str


class Driver:
    """A running EasyCrypt. `level` and `mode` are those of the last prompt. `undo N.` returns to level N."""

    def __init__(self, command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = host.Child(
                command, folder=folder, environment=environment,
                stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0,
            )  # fmt: skip
        except Unavailable as error:
            raise ProverCrashed(f"EasyCrypt would not start: {error}") from None
        self._process = self._child.process
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input = self._process.stdin.fileno()
        self._output, self._errors = bytearray(), bytearray()
        self._pipes = selectors.PollSelector()
        self._pipes.register(self._process.stdout, selectors.EVENT_READ, self._output)
        self._pipes.register(self._process.stderr, selectors.EVENT_READ, self._errors)
        self._marks = count()
        self._in_step = False
        self.level, self.mode = 0, "check"
        self.close = self._child.close
        try:
            self._await_prompt()
        except BaseException:
            self.close()
            raise
        self.banner = self._take().output

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def ready(self) -> bool:
        """Whether it is running, and has printed nothing that is still unread."""
        # An idle EasyCrypt prints only if someone else signalled it.
        return self._in_step and self._child.running and not self._pipes.select(0)

    def send(self, sentence: str) -> Exchange:
        """Sends exactly one sentence. After a KeyboardInterrupt, the driver is either ready or closed."""
        self._in_step = False
        try:
            self._write(sentence)
            self._await_prompt()
        except KeyboardInterrupt:
            self._interrupt()
            raise
        return self._take()

    def check_server(self) -> None:
        """Raises if Why3's server has died. EasyCrypt would wait for it for ever, and never start another."""
        if self._child.family.has_lost(_SERVER):
            self.close()
            raise ProverCrashed("Why3's server, which runs the solvers, was killed")

    def _write(self, sentence: str) -> None:
        data = memoryview(f"{sentence}\n".encode(errors="replace"))
        # If the pipe is broken, reading finds the process gone and reports its last words.
        with suppress(BrokenPipeError):
            while data:
                data = data[os.write(self._input, data) :]

    def _await_prompt(self, deadline: float | None = None, after: bytes = b"") -> bool:
        while not (after in self._output and self._prompt()):
            wait = _POLL_SECONDS if deadline is None else min(_POLL_SECONDS, deadline - time.monotonic())
            if wait <= 0:
                return False
            # Why3's server inherits the pipes, so a dead EasyCrypt need not close them.
            if not self._read(wait):
                if not self._child.running:
                    raise self._crash()
                self.check_server()
        # An error is written before the prompt, so by now it is all in the pipe.
        while self._read(0):
            pass
        return self._prompt() is not None or self._await_prompt(deadline, after)

    def _prompt(self) -> re.Match[bytes] | None:
        if not self._output.endswith(b"]>\n"):
            return None
        return _PROMPT.search(self._output, max(0, self._output.rfind(b"\n", 0, -1)))

    def _read(self, seconds: float) -> bool:
        received = False
        for pipe, _ in self._pipes.select(seconds):
            if data := os.read(pipe.fd, 1 << 16):
                pipe.data.extend(data)
                received = True
            else:
                self._pipes.unregister(pipe.fileobj)
        return received

    def _take(self) -> Exchange:
        prompt = self._prompt()
        assert prompt
        self.level, self.mode = int(prompt[2]), prompt[3].decode()
        output = self._output[: prompt.start(1)].decode(errors="replace")
        errors = self._errors.decode(errors="replace")
        self._output.clear()
        self._errors.clear()
        self._in_step = True
        return Exchange(output, errors)

    def _interrupt(self) -> None:
        """Stops the running sentence, and kills EasyCrypt if it does not respond in time."""
        deadline = time.monotonic() + _INTERRUPT_SECONDS
        try:
            with suppress(ProverCrashed):
                if self._stop_sentence(deadline):
                    self._skip_stray_prompts(deadline)
        finally:
            if not self._in_step:
                self.close()

    def _stop_sentence(self, deadline: float) -> bool:
        # More than once, because EasyCrypt ignores the signal while it starts Why3's server.
        while time.monotonic() < deadline:
            self._child.family.interrupt()
            self._child.family.kill_under(_SERVER)
            if self._await_prompt(min(deadline, time.monotonic() + _POLL_SECONDS)):
                return True
        return False

    def _skip_stray_prompts(self, deadline: float) -> None:
        """Discards the extra prompt that EasyCrypt prints if the signal came after the sentence had ended.

        An unknown pragma changes nothing and is echoed, so the prompt after the echo is the last.
        With `fail` it ends in an error, which spares the time that printing a large goal takes.
        """
        mark = f"jazzlab_mark_{next(self._marks)}"
        self._write(f"fail pragma {mark}.")
        if self._await_prompt(deadline, after=mark.encode()):
            self._child.family.kill_under(_SERVER)
            self._take()

    def _crash(self) -> ProverCrashed:
        self._read(0)
        self.close()
        code = self._process.returncode
        how = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
        last_words = re.sub(r"\[error-\d+-\d+\]", "", self._errors.decode(errors="replace")).strip()
        return ProverCrashed(f"EasyCrypt {how}: {last_words}" if last_words else f"EasyCrypt {how}")
