"""What the commands and cells of one notebook share."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from uuid import uuid4

from jazzlab.errors import JazzLabError
from jazzlab.magics.arguments import CommandError
from jazzlab.magics.runs import Runs

if TYPE_CHECKING:
    from jazzlab.display import View
    from jazzlab.program import Program
    from jazzlab.workspace.workspace import Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """The execution in progress. nbclient and consoles send no ids."""

    code: str = ""
    count: int = 0
    cell_id: str | None = None
    deleted_cells: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def from_extension(self, name: str) -> Any:
        """A field that the JupyterLab extension adds to each request, or None."""
        ours = self.metadata.get("jazzlab")
        return ours.get(name) if isinstance(ours, dict) else None


@dataclass(frozen=True)
class Call:
    """`f(1, out)`, evaluated. `texts` holds each argument as it was written."""

    name: str
    values: tuple[Any, ...]
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Shown:
    """An output that can be replaced, also from a later cell."""

    shell: Any
    display_id: str
    metadata: dict[str, str] = field(default_factory=dict)

    def update(self, view: View) -> None:
        self.publish(view, update=True)

    def publish(self, view: View, update: bool = False) -> None:
        # Always `display_data`: nbgrader would take an `execute_result` for a score.
        transient = {"display_id": self.display_id}
        self.shell.display_pub.publish(view.bundle(), self.metadata, transient=transient, update=update)


class Session:
    """One for each IPython shell."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.request = Request()
        self.locals: Mapping[str, Any] = {}
        """The variables of the Python function that a command stands in, if it stands in one."""
        self.runs = Runs()
        self.listeners: list[Callable[[], None]] = []
        """Each is called when a cell starts and when it ends."""
        self._slots: dict[Callable[[Session], Any], Any] = {}

    @property
    def namespace(self) -> dict[str, Any]:
        """The variables of the notebook's Python cells."""
        return cast("dict[str, Any]", self.shell.user_ns)

    @property
    def folder(self) -> Path:
        """Jupyter starts a kernel in its notebook's folder."""
        return Path.cwd()

    @property
    def language(self) -> str:
        """That of a cell that names none."""
        return getattr(getattr(self.shell, "kernel", None), "cell_language", "python")

    @cached_property
    def workspace(self) -> Workspace:
        from jazzlab.workspace.workspace import Workspace

        return Workspace()

    def program(self, *names: str) -> Program:
        """The named functions and what they need; with no names, every definition that is not broken."""
        self.reload()
        self.runs.current.uses |= self.workspace.uses(*names)
        return self.workspace.program(*names)

    def reload(self) -> None:
        """Takes in changes to the Jasmin files that cells have required."""
        if "workspace" in vars(self):  # Making one would import the whole compiler.
            self.workspace.reload()

    def tell_listeners(self) -> None:
        for listener in self.listeners:
            listener()

    def slot(self, make: Callable[[Session], T]) -> T:
        """The session's one `make(session)`, made on first use. Its `close()`, if any, runs at shutdown."""
        if make not in self._slots:
            self._slots[make] = make(self)
        return cast("T", self._slots[make])

    def existing(self, make: Callable[[Session], T]) -> T | None:
        """Like `slot`, but makes nothing."""
        return self._slots.get(make)

    def close(self) -> None:
        while self._slots:
            _, value = self._slots.popitem()
            if hasattr(value, "close"):
                value.close()

    def show(self, view: View) -> Shown:
        run = self.runs.current
        run.is_stamped = self.request.from_extension("cells") is not None
        shown = Shown(self.shell, uuid4().hex, {"jazzlab_run": run.id} if run.is_stamped else {})
        shown.publish(view)
        return shown

    def evaluate(self, expression: str, helpers: Mapping[str, Any] | None = None) -> Any:
        """The value of a Python expression among the notebook's variables, which hide any `helpers`."""
        try:
            return eval(expression.strip(), {**(helpers or {}), **self.namespace, **self.locals})
        except JazzLabError:
            raise
        except Exception as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise CommandError(
                f"cannot evaluate `{expression}`: {type(error).__name__}: {cause}",
                hint="Arguments are Python expressions. Define their variables in a %%python cell.",
            ) from error

    def evaluate_call(self, text: str, helpers: Mapping[str, Any] | None = None) -> Call:
        """Reads `f(arguments)`, where `f` is a Jasmin name and the arguments are Python."""
        name, bracket, rest = text.partition("(")
        source = f"f({rest}" if bracket else "f()"
        hint = "Write it as in f(1, b'abc', out), with the arguments in order."
        try:
            call = ast.parse(source, mode="eval").body
        except SyntaxError as error:
            raise CommandError(f"cannot read the call `{text}`: {error.msg}", hint=hint) from None
        is_plain = isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.keywords
        if not isinstance(call, ast.Call) or not is_plain or len(name.split()) != 1:
            raise CommandError(f"expected a call, not `{text}`" if text else "expected a call", hint=hint)
        values: list[Any] = []
        texts: list[str] = []
        for argument in call.args:
            written = ast.get_source_segment(source, argument) or ""
            if isinstance(argument, ast.Starred):
                spread = self.evaluate(f"[{written}]", helpers)
                values += spread
                texts += [f"{written[1:]}[{index}]" for index in range(len(spread))]
            else:
                values.append(self.evaluate(f"({written})", helpers))
                texts.append(written)
        return Call(name.strip(), tuple(values), tuple(texts))

    def run_command(self, text: str) -> None:
        """Runs `%name arguments`: a command of JazzLab's, or any line magic of IPython's."""
        from jazzlab.magics import commands, slips

        with slips.in_command(text, self.shell.magics_manager.magics["line"]):
            commands.run(self, text)
