import nbformat
import pytest

from jazzlab.cli import main
from jazzlab.cli.proof_notebooks import to_notebook, to_text
from jazzlab.prover.sentences import split
from jazzlab.resources import EXAMPLES
from jazzlab.source import Source

FILE = """(**
# A heading, with (**bold**) text
**)

module M = {

  proc f() = {}
}.

(* A comment

with a gap. *)
lemma a : true. proof. done. qed. (* trailing *)

lemma b : true.
proof.

  done.
qed.
"""


def canonical(text):
    return [sentence.canonical for sentence in split(Source.of(text))]


def convert(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["convert", *map(str, arguments)])
    return exit.value.code


def test_paragraphs_become_cells_and_come_back():
    notebook = to_notebook(Source.of(FILE))
    assert [cell.cell_type for cell in notebook.cells] == ["markdown", "code", "code", "code", "code"]
    assert notebook.cells[0].source == "# A heading, with (**bold**) text"
    assert to_text(notebook) == FILE


def test_each_proof_ends_a_cell():
    cells = to_notebook(Source.of("lemma a : true. done. qed.\nlemma b : true. done. qed.")).cells
    assert len(cells) == 2


def test_whatever_is_not_part_of_the_proof_becomes_a_comment():
    sources = [
        "%%easycrypt\n%extract f\nop a = 1.",
        "fn f() { x = (*p); }",
        "%%python\nprint('*) op smuggled = 1. ')",
        "%%easycrypt --fails\nop a = 2.",
    ]
    cells = [*map(nbformat.v4.new_code_cell, sources), nbformat.v4.new_markdown_cell("An open (* bracket.")]
    text = to_text(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": {"name": "jasmin", "display_name": ""}})
    )
    assert canonical(text) == ["op a = 1 ."]
    assert "%extract f" in text


def test_the_command_goes_both_ways_and_overwrites_nothing(tmp_path, capsys):
    original = (EXAMPLES / "poly1305" / "Horner.ec").read_text()
    (tmp_path / "Horner.ec").write_text(original)
    assert convert(tmp_path / "Horner.ec") == 0
    nbformat.validate(nbformat.read(tmp_path / "Horner.ipynb", 4))
    assert convert(tmp_path / "Horner.ipynb") == 1
    assert "exists" in capsys.readouterr().err
    assert convert(tmp_path / "Horner.ipynb", "-o", tmp_path / "Back.ec") == 0
    assert (tmp_path / "Back.ec").read_text() == original


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.ipynb", b"not JSON", "not a notebook"),
        ("a.ipynb", b'{"nbformat": 4.0, "nbformat_minor": 5, "cells": [], "metadata": {}}', "whole number"),
        ("a.ec", "op a = 1.\n(* Grégoire *)".encode("latin-1"), "line 2 of"),
        ("A.EC", "op a = 1.".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused(tmp_path, capsys, name, content, complaint):
    (tmp_path / name).write_bytes(content)
    assert convert(tmp_path / name) == 1
    assert complaint in " ".join(capsys.readouterr().err.split())
    assert [path.name for path in tmp_path.iterdir()] == [name]
