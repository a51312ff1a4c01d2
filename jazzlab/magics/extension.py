"""Wires a session into an IPython shell. Both kernels and `%load_ext jazzlab` come through here."""

from __future__ import annotations

import atexit
from collections.abc import Callable
from functools import partial
from typing import Any

from IPython.core.magic import needs_local_scope, no_var_expand

from jazzlab.course.answers import CHECK_LINE
from jazzlab.display.error import details_view, error_lines
from jazzlab.errors import JazzLabError
from jazzlab.magics import commands, languages
from jazzlab.magics.faults import readable_faults
from jazzlab.magics.session import Request, Session
from jazzlab.source import Source

STATUS_COMM = "jazzlab.status"
_SESSIONS: dict[Any, Session] = {}


def session_of(shell: Any) -> Session:
    """The shell's session. The first call installs the commands."""
    if shell not in _SESSIONS:
        _SESSIONS[shell] = Session(shell)
        _install(_SESSIONS[shell])
    return _SESSIONS[shell]


def load_ipython_extension(shell: Any) -> None:
    session_of(shell)


def _install(session: Session) -> None:
    shell = session.shell
    # IPython would expand `$x` and `{x}`, which mean something else here.
    for name in commands.names():
        shell.register_magic_function(
            needs_local_scope(no_var_expand(_line_magic(session, name))), "line", name
        )
    for name in languages.NAMES:
        shell.register_magic_function(no_var_expand(_cell_magic(session, name)), "cell", name)
    shell.input_transformers_cleanup.insert(0, _only_check_line)
    shell.input_transformers_cleanup.append(_without_python_header)
    shell.events.register("pre_run_cell", partial(_note_request, session))
    shell.events.register("post_run_cell", partial(_note_result, session))
    if kernel := getattr(shell, "kernel", None):
        kernel.comm_manager.register_target(STATUS_COMM, partial(_open_channel, session))
    shell.set_custom_exc((JazzLabError,), _show_error)
    for mime, show in {"text/html": _verdict_html, "text/plain": _verdict_text}.items():
        shell.display_formatter.formatters[mime].for_type_by_name("jazzlab.verdict", "Verdict", show)
    atexit.register(session.close)


def _line_magic(session: Session, name: str) -> Callable[..., None]:
    def magic(line: str, local_ns: dict[str, Any]) -> None:
        session.locals = {} if local_ns is session.namespace else local_ns
        try:
            with readable_faults():
                session.run_command(f"%{name} {line}")
        finally:
            session.locals = {}

    magic.__doc__ = f"A JazzLab command. `%{name} ?` explains it."
    return magic


def _cell_magic(session: Session, language: str) -> Callable[[str, str], None]:
    def magic(options: str, body: str) -> None:
        # IPython tidies the body. The request still has the text as typed, which errors must point into.
        typed = languages.read_cell(session.request.code, "python")
        is_same = typed.language == language and typed.code.split() == body.split()
        with readable_faults():
            cell = Source.of(typed.code if is_same else body, f"cell {session.request.count}")
            languages.load(language).run(session, cell, options.strip())

    magic.__doc__ = f"Runs the cell as {language} code."
    return magic


def _only_check_line(lines: list[str]) -> list[str]:
    """An answer to an exercise is judged and not run, so a wrong one neither raises nor redefines."""
    found = CHECK_LINE.search("".join(lines))
    return [f"%check {found[1]}\n"] if found else lines


def _without_python_header(lines: list[str]) -> list[str]:
    """IPython's own `%%python` starts another process, which would not share the notebook's variables."""
    if not lines or lines[0].lstrip("\ufeff").split()[:1] != ["%%python"]:
        return lines
    return lines[1:] if lines[1:] and lines[1].startswith("%%") else ["\n", *lines[1:]]


def _note_request(session: Session, info: Any) -> None:
    shell = session.shell
    kernel = getattr(shell, "kernel", None)
    metadata = (kernel.get_parent("shell").get("metadata") if kernel else None) or {}
    # A magic such as %%capture runs its body as a cell within the cell, under the same request.
    is_nested = metadata is session.request.metadata and not session.runs.current.finished
    session.request = Request(
        code=info.raw_cell,
        count=shell.execution_count - bool(info.store_history),
        cell_id=metadata.get("cellId"),
        deleted_cells=tuple(metadata.get("deletedCells") or ()),
        metadata=metadata,
    )
    if not is_nested:
        session.runs.start(session.request.cell_id, info.raw_cell, session.request.count)
        session.tell_listeners()


def _note_result(session: Session, result: Any) -> None:
    run = session.runs.current
    if not run.finished and (result is None or result.info is None or result.info.raw_cell == run.code):
        run.finished, run.failed = True, not (result and result.success)
        session.tell_listeners()


def _open_channel(session: Session, comm: Any, _: object) -> None:
    from jazzlab.magics.editor.channel import Channel

    session.slot(Channel).open(comm)


def _show_error(shell: Any, kind: type, error: JazzLabError, traceback: Any, tb_offset: Any = None) -> None:
    shell._showtraceback(kind, error, error_lines(error))
    if details := details_view(error):
        session_of(shell).show(details)


def _verdict_text(verdict: Any, printer: Any, cycle: bool) -> None:
    printer.text(str(verdict))


def _verdict_html(verdict: Any) -> str:
    from jazzlab.display.checks import check_view

    return check_view(verdict, "").html
