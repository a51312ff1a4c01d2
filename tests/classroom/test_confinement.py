"""What a Python answer can reach while it is graded, and what becomes of a judge that is killed."""

import os
import shutil
import socket
from threading import Event

import pytest
from classroom_helpers import SAMPLE, hand_in, read_marks, write_notebook

from jazzlab import host
from jazzlab.course.assignments.isolation import Limits, judge_apart
from jazzlab.course.assignments.questions import read_assignment
from jazzlab.course.exercises import load_exercise

ANSWER = (
    "%%python\ndef probe():\n    # BEGIN SOLUTION\n    return open('given.txt').read()\n    # END SOLUTION"
)
TEST = "%%python\n# It reads given.txt.\n# BEGIN HIDDEN TESTS\nassert probe() == 'given'\n# END HIDDEN TESTS"


@pytest.fixture
def sheet(tmp_path):
    path = write_notebook(tmp_path / "source/a.ipynb", ANSWER, TEST)
    (path.parent / "given.txt").write_text("given")
    return read_assignment([path])[0]


@pytest.fixture
def confined():
    if reason := host.why_no_sandbox():
        (pytest.fail if os.environ.get("JAZZLAB_TOOLCHAIN") == "required" else pytest.skip)(reason)


@pytest.mark.parametrize("option", ["--sandbox", "--no-sandbox"])
def test_an_answer_reaches_only_what_was_handed_out(jazzlab, sheet, tmp_path, monkeypatch, confined, option):
    monkeypatch.setenv("LECTURERS_VARIABLE", "x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(sheet.path)!r})",
            f"open({str(tmp_path / 'in/ann.ipynb')!r})",
            f"open({str(SAMPLE / 'exercises/reduce61.toml')!r})",
            f"os.mkdir({str(tmp_path / 'source/planted')!r})",
            f"socket.create_connection({server.getsockname()!r})",
            f"os.kill({os.getpid()}, 0)",
            "os.environ['LECTURERS_VARIABLE']",
        ]
        answer = (
            f"import os, socket\nreached = 0\nfor each in {attempts!r}:\n"
            "    try: eval(each); reached += 1\n    except (OSError, KeyError): pass\n"
            "def probe(): raise Exception(f'reached {reached}')"
        )
        hand_in(tmp_path / "in/ann.ipynb", sheet, {"a-cell-1": answer})
        status, said = jazzlab("grade", sheet.path, tmp_path / "in", "-o", tmp_path / "out", option)
    expected = 0 if option == "--sandbox" else len(attempts)
    assert status == 0 and f"reached {expected}" in read_marks(tmp_path / "out")["ann"]["notes"]
    assert ("NOT confined" in said) == (option == "--no-sandbox")


def test_a_hidden_folder_is_empty_even_inside_a_readable_one(tmp_path, confined):
    for name in ("shown/open.txt", "shown/secret/closed.txt", "scratch/x"):
        host.write_file(tmp_path / name, "")
    prefix = host.sandbox(tmp_path / "scratch", [tmp_path / "shown"], [tmp_path / "shown/secret"])
    listing = host.run([*prefix, "ls", "-R", tmp_path / "shown"]).output
    assert "open.txt" in listing and "closed.txt" not in listing


def test_a_system_without_a_sandbox_is_told_so(jazzlab, sheet, tmp_path, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **options: None if name == "bwrap" else which(name, **options)
    )
    hand_in(tmp_path / "in/ann.ipynb", sheet, {"a-cell-1": ANSWER})
    _, said = jazzlab("grade", sheet.path, tmp_path / "in", "-o", tmp_path / "out")
    assert "NOT confined, because bubblewrap" in said and read_marks(tmp_path / "out")["ann"]["points"] == "1"


@pytest.mark.parametrize("victim", ["os.getppid()", "os.getpid()"])
def test_a_killed_judge_gives_no_mark(sheet, victim):
    mark = judge_apart(sheet.questions[0].exercise, f"import os; os.kill({victim}, 9)", Limits(), Event())
    assert mark.status == "not graded" and "killed" in mark.reason


def test_a_killed_compiler_gives_no_mark(tmp_path, monkeypatch):
    host.write_file(
        tool := tmp_path / "jasminc", '#!/bin/sh\n[ $# = 1 ] && echo "-arch x86-64" || kill -9 $$\n'
    )
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("JAZZLAB_TOOLCHAIN", raising=False)
    exercise = load_exercise(SAMPLE / "exercises/reduce61.toml")
    mark = judge_apart(exercise, exercise.solution, Limits(), Event())
    assert mark.status == "not graded" and "killed" in mark.reason


def test_a_check_of_jasmin_that_is_stopped_gives_no_mark():
    exercise = load_exercise(SAMPLE / "exercises/reduce61.toml")
    assert judge_apart(exercise, exercise.solution, Limits(megabytes=1), Event()).status == "not graded"
