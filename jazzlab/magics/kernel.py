"""What the two kernels share: IPython's kernel, with another language for cells that name none."""

from __future__ import annotations

import re
import sys
from importlib.metadata import version
from typing import Any, ClassVar

from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from ipykernel.zmqshell import ZMQInteractiveShell

from jazzlab.course.answers import CHECK_LINE
from jazzlab.magics import assist, languages
from jazzlab.magics.extension import session_of


class JazzLabShell(ZMQInteractiveShell):
    requested: str | None = None

    def transform_cell(self, raw_cell: str) -> str:
        # Magics such as %timeit come through here too, and what they bring is Python.
        if raw_cell == self.requested and not CHECK_LINE.search(raw_cell):
            cell = languages.read_cell(raw_cell, self.kernel.cell_language)
            if header := self._unknown_header(raw_cell):
                return f"get_ipython().kernel.lab.run_command({header!r})\n"
            if cell.language != "python":
                arguments = (cell.language, cell.options, cell.code or "\n")
                return f"get_ipython().run_cell_magic{arguments!r}\n"
        return str(super().transform_cell(raw_cell))

    def _unknown_header(self, cell: str) -> str | None:
        """IPython would report it on standard error alone, with no hint."""
        header = re.match(r"\s*(%%(\w+))", cell)
        return header[1] if header and not self.find_cell_magic(header[2]) else None


class JazzLabKernel(IPythonKernel):
    """A subclass sets `cell_language` and `language_info`."""

    cell_language: ClassVar[str]
    implementation = "jazzlab"
    implementation_version = version("jazzlab")

    def __init__(self, **options: Any) -> None:
        super().__init__(shell_class=JazzLabShell, help_links=[], **options)
        self.lab = session_of(self.shell)
        # Last, so that a `random.py` or `lark.py` beside the notebook cannot replace a module that we need.
        sys.path.append("")

    @classmethod
    def launch(cls) -> None:
        IPKernelApp.launch_instance(kernel_class=cls)

    @property
    def banner(self) -> str:  # type: ignore[override]
        return f"JazzLab {self.implementation_version} for {self.cell_language}. Try %help."

    @property
    def kernel_info(self) -> dict[str, Any]:
        # Python's debugger cannot step through these languages, and a session serves one thread.
        return {**super().kernel_info, "supported_features": [], "debugger": False}

    async def do_execute(self, code: str, *arguments: Any, **options: Any) -> Any:
        self.lab.shell.requested = code
        return await super().do_execute(code, *arguments, **options)

    async def do_complete(self, code: str, cursor_pos: int | None) -> Any:
        cursor = len(code) if cursor_pos is None else cursor_pos
        found = assist.complete(self.lab, code, cursor, self.cell_language)
        if found is None:
            return super().do_complete(assist.as_python(code), cursor)
        span = {"cursor_start": found.start, "cursor_end": found.end}
        return {"status": "ok", "matches": list(found.matches), "metadata": {}, **span}

    async def do_inspect(
        self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()
    ) -> Any:
        if languages.read_cell(code, self.cell_language).language == "python":
            return super().do_inspect(assist.as_python(code), cursor_pos, detail_level, omit_sections)
        view = assist.inspect(self.lab, code, cursor_pos, self.cell_language)
        return {"status": "ok", "found": bool(view), "data": view.bundle() if view else {}, "metadata": {}}

    async def do_is_complete(self, code: str) -> Any:
        cell = languages.read_cell(code, self.cell_language)
        if cell.language == "python":
            return super().do_is_complete(code)
        if languages.load(cell.language).is_complete(cell.code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": ""}

    async def do_shutdown(self, restart: bool) -> Any:
        self.lab.close()
        return super().do_shutdown(restart)
