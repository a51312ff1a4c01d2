"""Converts between EasyCrypt files and notebooks.

A paragraph is a cell, and a `(** … **)` paragraph is Markdown.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import nbformat

from jazzlab.course.answers import CHECK_LINE
from jazzlab.magics.languages import read_cell
from jazzlab.magics.languages.easycrypt import is_undone_afterwards, take_commands
from jazzlab.prover.sentences import split
from jazzlab.prover.tokens import scan
from jazzlab.source import Source

_KERNEL = {"name": "easycrypt", "display_name": "EasyCrypt", "language": "easycrypt"}
_PROSE = re.compile(r"\(\*\*\s(.*)\s\*\*\)", re.DOTALL)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def default_language(notebook: Any) -> str:
    return str(notebook.metadata.get("kernelspec", {}).get("name", "python"))


def to_notebook(source: Source) -> Any:
    split(source)  # An unfinished sentence would swallow all the cells after it.
    cells = []
    for paragraph in _paragraphs(source.text):
        if _is_one_comment(paragraph) and (prose := _PROSE.fullmatch(paragraph)):
            cells.append(nbformat.v4.new_markdown_cell(textwrap.dedent(prose[1]).strip("\n")))
        else:
            cells.append(nbformat.v4.new_code_cell(paragraph))
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})


def to_text(notebook: Any) -> str:
    """A notebook as an EasyCrypt file. Cells that are not part of the proof become comments."""
    paragraphs = (
        _as_paragraph(cell, default_language(notebook)) for cell in notebook.cells if cell.source.strip()
    )
    return "\n\n".join(paragraphs) + "\n"


def _paragraphs(text: str) -> Iterator[str]:
    """Splits text between sentences: at blank lines, and after the line that ends a proof."""
    start = previous_end = 0
    between, last_word, proof_ended = True, "", False
    for token in scan(text):
        gap = text[previous_end : token.start]
        if previous_end and between and (_BLANK_LINE.search(gap) or (proof_ended and "\n" in gap)):
            yield text[start:previous_end].lstrip("\n")
            start, proof_ended = previous_end + gap.rindex("\n") + 1, False
        if token.kind != "comment":
            between = token.kind == "stop"
            proof_ended = between and last_word in ("qed", "admitted", "abort")
            last_word = text[token.start : token.end]
        previous_end = token.end
    if previous_end:
        yield text[start:previous_end].lstrip("\n")


def _as_paragraph(cell: Any, default: str) -> str:
    if cell.cell_type != "code":
        return _comment("(**\n", cell.source, "\n**)")
    read = read_cell(cell.source, default)
    may_fail = "raises-exception" in cell.metadata.get("tags", ())
    is_aside = is_undone_afterwards(read.options) or may_fail or CHECK_LINE.search(cell.source)
    if read.language != "easycrypt" or is_aside:
        return _comment("(*\n", cell.source, "\n*)")
    code, commands = take_commands(read.code)
    for start, command in sorted(commands.items(), reverse=True):
        code = code[:start] + _comment("(* ", command, " *)") + code[start + len(command) :]
    return re.sub(r"\A\s*\n", "", code).rstrip()


def _comment(opening: str, text: str, closing: str) -> str:
    if not _is_one_comment(opening + text + closing):
        text = text.replace("(*", "( *").replace("*)", "* )")
    return opening + text + closing


def _is_one_comment(text: str) -> bool:
    return [token.kind for token in scan(text)] == ["comment"]
