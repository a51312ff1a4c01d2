"""Solvers that are slow or killed, and an EasyCrypt that is installed while a session runs."""

import psutil
import pytest

from jazzlab.prover.errors import EasyCryptError, NotChecked, SolverKilled
from jazzlab.settings import find_tool

pytestmark = pytest.mark.needs("easycrypt")

GOAL = "require import Int. lemma l (x : int) : x < x + 1 + 1 by smt()."


def use_solver(cells, folder, script):
    """Makes a shell script the session's only solver."""
    (folder / "solver").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "solver").chmod(0o755)
    solver = f'[partial_prover]\nname = "Z3"\npath = "{folder}/solver"\nversion = "4.13.3"\n'
    cells.session.live.installation.why3_configuration.write_text(f"[main]\nmagic = 14\n\n{solver}")


@pytest.mark.parametrize(("project", "seconds"), [("", 20), ("[general]\ntimeout = 7\n", 7)])
def test_a_solver_gets_twenty_seconds_unless_the_project_says_otherwise(
    open_cells, tmp_path, project, seconds
):
    if project:
        (tmp_path / "easycrypt.project").write_text(project)
    cells = open_cells()
    use_solver(cells, tmp_path, f'echo "$@" > {tmp_path}/arguments; echo unknown')
    assert isinstance(cells.refuse(GOAL), EasyCryptError)
    assert f"-T:{seconds} " in (tmp_path / "arguments").read_text()


def test_a_killed_solver_is_not_a_failed_goal(cells, tmp_path):
    use_solver(cells, tmp_path, "kill -KILL $$")
    clone = "theory T. axiom a (x : int) : x < x + 2. end T. clone T as U proof * by smt()."
    for script in (GOAL, f"require import Int. {clone}"):
        error = cells.refuse(script, "cell")
        assert isinstance(error, SolverKilled)
        assert "Z3 was killed" in error.message


def test_a_goal_is_tried_again_when_why3s_server_is_killed(cells, tmp_path):
    once = f"if mkdir {tmp_path}/once; then kill -KILL $PPID; else echo unsat; fi"
    use_solver(cells, tmp_path, once)
    cells.accept(GOAL)
    assert (tmp_path / "once").exists()
    (server,) = psutil.Process(cells.session.live.driver.pid).children()
    server.kill()
    cells.accept("lemma m (x : int) : x < x + 3 by smt().")


def test_a_running_session_finds_an_easycrypt_that_arrives(open_cells, monkeypatch):
    found = [None]
    monkeypatch.setattr("jazzlab.prover.session.find_tool", lambda name: found[-1])
    cells = open_cells()
    assert isinstance(cells.refuse("op fresh = true.", "a"), NotChecked)
    found.append(find_tool("easycrypt"))
    assert not cells.accept("op fresh = true.", "a").recorded
    found.append(None)
    cells.session.refresh()
    assert [undone.reason for undone in cells.undone] == ["EasyCrypt has been removed"]
