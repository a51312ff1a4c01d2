"""The process in which a Python answer runs, and the link between it and the judge."""

from __future__ import annotations

import io
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from jazzlab import host

_FILE = "<answer>"
_LARGEST_MESSAGE = 1 << 26


class Raised(Exception):
    """An exception at the other end, with its line in the answer."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message, self.line = message, line


class Link:
    """Remote calls over a socket. Plain data is copied, and a function is passed as a proxy."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lent: list[Callable[..., Any]] = []

    def ask(self, *request: Any) -> Any:
        self._send(request)
        return self.serve()

    def serve(self) -> Any:
        """Answers the other end's requests until it replies to ours."""
        while True:
            match self._receive():
                case ("value", value):
                    return value
                case ("raised", str(message), line):
                    raise Raised(message, line)
                case request:
                    self.reply(request)

    def reply(self, request: Any) -> None:
        match request:
            case ("call", int(index), tuple(arguments)) if 0 <= index < len(self._lent):
                self._send(("value", self._lent[index](*arguments)))
            case _:
                raise Raised("your code sent something that is not a result")

    def _send(self, message: object) -> None:
        lent = self._lent

        class Writer(pickle.Pickler):
            def persistent_id(self, value: object) -> int | None:
                if not callable(value) or isinstance(value, type):
                    return None
                lent.append(value)
                return len(lent) - 1

        Writer(data := io.BytesIO(), protocol=5).dump(message)
        self._connection.send_bytes(data.getvalue())

    def _receive(self) -> Any:
        call = partial(self.ask, "call")

        class Reader(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                raise Raised(f"the judge reads only numbers, bytes, text, lists and the like, not {name}")

            def persistent_load(self, index: int) -> Callable[..., Any]:
                return lambda *arguments: call(index, arguments)

        data = self._connection.recv_bytes(_LARGEST_MESSAGE)
        try:
            return Reader(io.BytesIO(data)).load()
        except (pickle.UnpicklingError, ValueError, TypeError, AttributeError, LookupError):
            raise Raised("your code sent something that is not a result") from None


class _AnswerEnd(Link):
    names: dict[str, Any]

    def reply(self, request: Any) -> None:
        try:
            if request[0] == "call":
                super().reply(request)
            else:
                self._send(("value", self._do(*request)))
        except Exception as error:
            self._send(("raised", *_describe(error)))

    def _do(self, verb: str, text: str, folders: Sequence[str] = ()) -> Any:
        if verb == "get":
            if text not in self.names:
                raise Raised(f"your answer must define `{text}`")
            return self.names[text]
        if verb == "start":
            from jazzlab.course.judges.scripts import helpers

            sys.path.append(os.getcwd())  # As in a notebook, `import` finds the files beside it.
            # With the judge's seed, an answer could draw the judge's secrets for itself.
            self.names = {**helpers([*map(Path, folders)], seed=5031), "__name__": "__main__"}
            self.names["display"] = lambda *values, **_: print(*values, sep="\n")
            return exec(compile(text, "<context>", "exec"), self.names)
        return exec(compile(text, _FILE, "exec"), self.names)


def _describe(error: Exception) -> tuple[str, int | None]:
    if isinstance(error, Raised):
        return error.message, None
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}", error.lineno
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
    return f"{type(error).__name__}: {error}".removesuffix(": "), lines[-1] if lines else None


if __name__ == "__main__":
    _AnswerEnd(host.join_parent()).serve()
