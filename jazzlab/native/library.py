"""Turns assembly and C into machine code, which is kept as bytes: no build folder outlives its build."""

from __future__ import annotations

import os
import re
import struct
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from jazzlab import host
from jazzlab.errors import JazzLabError, Unavailable
from jazzlab.language.assembly import Assembly
from jazzlab.native.machine import c_compiler
from jazzlab.source import Span

TEXT_START = "jazzlab.text"
_TABLE_MARK = "jazzlab: where each line starts:"


class BuildError(JazzLabError):
    """The C compiler, the assembler or the loader refused a file."""


@dataclass(frozen=True, eq=False)
class Library:
    """A shared library. One that came from Jasmin knows the line of each instruction."""

    image: bytes
    assembly: Assembly | None = None

    def instruction_at(self, offset: int) -> tuple[str, Span | None] | None:
        """The instruction at this distance from `TEXT_START`, and the statement that it came from."""
        if self.assembly is None or (number := self.line_at(offset)) is None:
            return None
        return " ".join(self.assembly.text.splitlines()[number].split()), self.assembly.origins[number]

    def line_at(self, offset: int) -> int | None:
        """The index of that instruction among the lines of the assembly."""
        numbers, starts = self._table
        return numbers[bisect_right(starts, offset) - 1] if starts[0] <= offset < starts[-1] else None

    @cached_property
    def _table(self) -> tuple[list[int], tuple[int, ...]]:
        assert self.assembly is not None
        numbers = instruction_lines(self.assembly.text.splitlines())
        table = self.image.rindex(_TABLE_MARK.encode()) + len(_TABLE_MARK)
        return numbers, struct.unpack_from(f"<{len(numbers) + 1}I", self.image, table)


def instruction_lines(lines: Sequence[str]) -> list[int]:
    return [number for number, line in enumerate(lines) if re.match(r"\s+[a-zA-Z]\w*(\s|$)", line)]


def assemble(assembly: Assembly) -> Library:
    """Labels each instruction and appends a table of the labels, to trace a fault back to its line."""
    lines = assembly.text.splitlines()
    numbers = instruction_lines(lines)
    for number in numbers:
        lines[number] = f".Ljazzlab{number}:{lines[number]}"
    text = [
        f".text; .globl {TEXT_START}; {TEXT_START}: .Ljazzlabstart:",
        *lines,
        f'.text; .Ljazzlabend: .section .rodata; .ascii "{_TABLE_MARK}"',
        *(f".long .Ljazzlab{label} - .Ljazzlabstart" for label in (*numbers, "end")),
    ]
    flags = ["-shared", "-nostdlib", "-Wl,-z,noexecstack,-Bsymbolic", "-x", "assembler", "-"]
    return Library(build(flags, f"the assembly from {assembly.by}", "\n".join(text) + "\n"), assembly)


def compile_file(path: Path, flags: Sequence[str] = ()) -> Library:
    """A library from a C or assembly file."""
    if not path.is_file():
        raise BuildError(f"there is no file {path}")
    return Library(build(["-shared", "-fPIC", "-Wl,-Bsymbolic", *flags, str(path.resolve())], path.name))


def build(arguments: Sequence[str], what: str, standard_input: str = "") -> bytes:
    """Runs the C compiler with these arguments, and returns the file that it writes."""
    with host.temporary_folder() as folder:
        output = folder / "output"
        command: list[str | Path] = [*_compiler(), *arguments, "-o", output]
        finished = host.run(command, environment={"TMPDIR": str(folder)}, standard_input=standard_input)
        if finished.status or not output.exists():
            complaint = "\n".join(finished.errors.strip().splitlines()[:20])
            raise BuildError(f"the C compiler could not build {what}:\n{complaint}")
        return output.read_bytes()


def build_once(sources: Sequence[Path], flags: Sequence[str]) -> bytes:
    """Builds JazzLab's own C, or finds it in the cache."""
    recipe = [_compiler(), flags, os.uname(), *(source.read_bytes() for source in sources)]
    files = [str(source) for source in sources if source.suffix != ".h"]
    try:
        return host.cached(recipe, lambda: build([*files, *flags], "JazzLab's own C code"))
    except BuildError as error:
        hint = "Install the C library's headers (on Debian, the package build-essential)."
        raise Unavailable(error.message, hint=hint) from None


@cache
def compiler_version() -> str:
    """Such as "gcc 12.2.0"."""
    banner = host.run([*_compiler(), "-v"]).errors
    found = re.search(r"(gcc|clang) version (\S+)", banner)
    return f"{found[1]} {found[2]}" if found else Path(_compiler()[0]).name


def _compiler() -> list[str]:
    command = c_compiler()
    if command is None:
        raise Unavailable("there is no C compiler on PATH", hint="Install gcc or clang, or set CC.")
    return command
