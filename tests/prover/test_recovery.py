"""Interrupts and crashes, sent to a kernel and an EasyCrypt that these tests start."""

import os
import random
import time
from contextlib import suppress
from itertools import combinations

import psutil
import pytest
from notebook_helpers import Notebook

pytestmark = pytest.mark.needs("easycrypt")

START = "require import AllCore. timeout 600."
# Twenty pigeons do not fit in nineteen holes, which no solver finds out in any reasonable time.
PIGEONS = [f"p{n}" for n in range(20)]
PREMISES = [*(f"0 <= {p} < 19" for p in PIGEONS), *(f"{p} <> {q}" for p, q in combinations(PIGEONS, 2))]
ENDLESS = f"lemma pigeons ({' '.join(PIGEONS)} : int) : {' => '.join(PREMISES)} => false by smt()."
BUSY = "lemma busy (a b : int) : a + b = 0. proof. rewrite !addzC."


def started_by(notebook, *names):
    found = []
    for process in psutil.Process(notebook.manager.provisioner.pid).children(recursive=True):
        with suppress(psutil.Error):
            if process.name() in names and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def test_an_interrupt_stops_the_solvers_and_keeps_the_state(tmp_path):
    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        notebook.succeed(f"{START} op kept = 1.")
        request = notebook.send(f"op dropped = 1. {ENDLESS}")
        solvers = eventually(lambda: started_by(notebook, "z3", "cvc5"))
        notebook.manager.interrupt_kernel()
        result = notebook.wait(request)
        assert result.ename == "Interrupted"
        assert "added operator dropped" in result.text
        eventually(lambda: all_ended(solvers))
        assert not started_by(notebook, "z3", "cvc5")
        notebook.succeed("op dropped = kept. lemma l (x : int) : x < x + kept by smt().")
        survivors = started_by(notebook, "easycrypt", "why3server")
    assert survivors
    eventually(lambda: all_ended(survivors))


def test_a_crash_during_smt_leaves_no_solver_and_is_retried_once(tmp_path):
    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        notebook.succeed(f"{START} op kept = 1.")
        request = notebook.send(ENDLESS)
        for _ in range(2):
            solvers = eventually(lambda: started_by(notebook, "z3", "cvc5"))
            for prover in started_by(notebook, "easycrypt"):
                prover.kill()
            eventually(lambda solvers=solvers: all_ended(solvers))
        assert notebook.wait(request).ename == "ProverCrashed"
        notebook.succeed("op again = kept.")


def test_a_kernel_that_is_killed_takes_easycrypt_and_the_solvers_with_it(tmp_path):
    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        notebook.send(f"{START} {ENDLESS}")
        eventually(lambda: started_by(notebook, "z3", "cvc5"))
        running = started_by(notebook, "easycrypt", "why3server", "z3", "cvc5")
        psutil.Process(notebook.manager.provisioner.pid).kill()
        eventually(lambda: all_ended(running))


def test_a_step_that_no_longer_replays_is_undone_and_reported(cells, tmp_path):
    cells.accept("require import Int. op a = 1.", "a")
    cells.accept("lemma l (x y : int) : x < y => 2 * x + 1 < 2 * y by smt().", "b")
    (tmp_path / "easycrypt.project").write_text("[general]\nquorum = 9\n")
    cells.session.live.driver.close()
    assert "had to be restarted" in cells.refuse("op c = 1.", "c").message
    assert [undone.outcome.source.name for undone in cells.undone] == ["b"]
    assert cells.knows("a")


def cell_text(chance, number):
    value = chance.randrange(100)
    return chance.choice(
        [
            f"op v{number} = {value}.",
            f"op v{number} = {value}. lemma l{number} (x : int) : x <= x + v{number} by smt().",
            f"op v{number} = {value}. op broken = missing.",
            f"op v{number} = v{chance.randrange(6)} + {value}.",
            f"axiom l{number} : {value} = {value}. print l{number}.",
            f"pragma Proofs:weak. op v{number} = {value}.",
            f"op v{number} = {value}. (* never closed",
        ]
    )


def final_state(notebook):
    prints = " ".join(f"print v{number}. print l{number}." for number in range(6))
    return notebook.run(f"timeout 1. {prints} lemma last (x : int) : x < x. proof. smt().").text


def test_after_random_edits_interrupts_and_kills_the_state_is_that_of_a_fresh_run(tmp_path):
    chance = random.Random(int(os.environ.get("JAZZLAB_TEST_SEED", "1")))
    in_force = {}  # By cell id, in the order of running. A cell that failed holds its place with no text.

    def forget_from(cell):
        for undone in list(in_force)[list(in_force).index(cell) :] if cell in in_force else ():
            del in_force[undone]

    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        notebook.succeed(START, cell_id="start")
        for _ in range(40):
            number = chance.randrange(6)
            cell, text = f"cell{number}", cell_text(chance, number)
            event = chance.choice(
                ["edit"] * 6 + ["again", "delete", "interrupt", "interrupt", "signal", "kill"]
            )
            if event == "delete":
                notebook.succeed("%%python\npass", cell_id="python", deleted=[cell])
                forget_from(cell)
                continue
            if event == "again":
                text = in_force.get(cell) or text
            if event == "signal":  # While both are idle.
                notebook.manager.interrupt_kernel()
                for prover in started_by(notebook, "easycrypt"):
                    prover.send_signal(2)
            if event == "interrupt":
                result = interrupted(notebook, cell, chance)
            else:
                request = notebook.send(text, cell_id=cell)
                for prover in started_by(notebook, "easycrypt") if event == "kill" else ():
                    time.sleep(chance.random() * 0.05)
                    with suppress(psutil.Error):
                        prover.kill()
                result = notebook.wait(request)
                assert result.ok or result.ename == "EasyCryptError", result.error
            forget_from(cell)
            in_force[cell] = text if result.ok else ""
        reached = final_state(notebook)
    with Notebook("easycrypt", cwd=tmp_path) as fresh:
        for text in filter(None, [START, *in_force.values()]):
            fresh.succeed(text)
        assert "op v" in reached
        assert reached == final_state(fresh)


def interrupted(notebook, cell, chance):
    # The printed line shows that the kernel is past the point where it would ignore a signal.
    request = notebook.send(f"%pwd\nop v0' = 0. {chance.choice([ENDLESS, ''])} {BUSY}", cell_id=cell)
    next(message for message in notebook.outputs(request) if message["msg_type"] == "display_data")
    time.sleep(0.02 + chance.random() * 0.5)
    notebook.manager.interrupt_kernel()
    result = notebook.wait(request)
    assert result.ename == "Interrupted", result.error
    return result
