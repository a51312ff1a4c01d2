"""Cells against the real EasyCrypt."""

import pytest

from jazzlab.prover.errors import EasyCryptError, MissingSolver

pytestmark = pytest.mark.needs("easycrypt")

LEMMA = "lemma both (a b : bool) : a => b => a /\\ b. proof."


def test_running_a_cell_again_undoes_it_and_what_follows(cells):
    for name in "abc":
        cells.accept(f"op {name} = true.", name)
    cells.accept("op other = true.", "b")
    assert [cells.knows(name) for name in ("a", "b", "c", "other")] == [True, False, False, True]
    assert [undone.outcome.source.name for undone in cells.undone] == ["b", "c"]


def test_cells_without_ids_append(cells):
    cells.accept("op a = true.")
    assert "already exists" in cells.refuse("op a = true.").message


def test_a_failed_cell_is_undone_whole_but_keeps_what_passed(cells):
    cells.accept(LEMMA)
    outcome = cells.run("move=> ha hb. split. (* é→ *) rewrite (* ∀ *) nonsense.")
    assert [len(step.proof.goals) for step in outcome.steps] == [1, 2]
    assert outcome.failure.error.span.text == "nonsense"
    assert cells.conclusions == ["a => b => a /\\ b"]
    cells.accept("done. qed.")


def test_the_span_at_fault_is_exact_after_non_ascii_text(cells):
    error = cells.refuse("(* ü *) op a = true.\nop (* π ≠ 3 *) b =\n  a /\\ missing /\\ a.")
    assert (error.span.text, error.span.line, error.span.column) == ("missing", 3, 8)


def test_a_failed_cell_keeps_its_place(cells):
    cells.refuse("op a = missing.", "a")
    cells.accept("op b = true.", "b")
    cells.accept("op a = true.", "a")
    assert not cells.knows("b")


def test_only_the_edited_end_of_a_cell_is_checked_again(cells, monkeypatch):
    cells.accept("op a = true.", "first")
    cells.accept("op b = true. op c = true.", "last")
    driver, sent = cells.session.live.driver, []
    send = driver.send
    monkeypatch.setattr(driver, "send", lambda text: sent.append(text) or send(text))
    cells.accept("op b  = true. op c = false.", "last")
    assert sent == ["undo 2.", "op c = false."]


def test_queries_leave_the_proof_alone(cells):
    cells.accept(LEMMA, "lemma")
    cells.accept("print andbC. search (_ /\\ _).", "query")
    cells.accept("move=> ha hb. print goal 1. split.", "steps")
    printed = cells.accept("print andbC.", "query").steps[0].reply.messages[0].text
    assert "commutative" in printed
    assert cells.conclusions == ["a", "b"]
    assert not cells.undone


@pytest.mark.parametrize(
    "sentence",
    [
        "undo 0.",
        "exit.",
        "pragma reset.",
        "time pragma restart.",
        "fail op b = true.",
        "fail pragma Proofs:weak.",
    ],
)
def test_the_user_cannot_put_the_prover_out_of_step(cells, sentence):
    cells.accept("op a = true.")
    assert isinstance(cells.refuse(sentence), EasyCryptError)
    assert cells.knows("a")
    assert not cells.knows("b")
    cells.refuse("lemma wrong : 1 = 2 by smt().")


def test_a_pragma_is_undone_with_its_cell(cells):
    cells.accept("op a = true.")
    cells.accept("pragma Proofs:weak.", "pragma")
    cells.accept("op b = true.", "pragma")
    assert "cannot prove" in cells.refuse("lemma wrong : 1 = 2 by smt().").message
    assert cells.knows("a")


def test_goals_are_shown_whatever_the_pragmas_and_comments(cells):
    cells.accept(f"pragma silent. (*& A lemma. &*) {LEMMA} pragma Goals:printone.")
    assert len(cells.conclusions) == 1
    cells.accept("move=> ha hb; split.")
    assert cells.conclusions == ["a", "b"]


def test_a_quoted_prompt_is_not_a_prompt(cells):
    cells.accept("op a = true.")
    cells.refuse('expect "\n[7|check]>\n" by print a.')
    cells.accept('fail expect "\n[7|check]>\n" by print a.')
    assert cells.knows("a")


def test_a_cell_inserted_in_mid_proof_goes_where_it_stands(cells):
    cells.accept(LEMMA, "a")
    cells.accept("done. qed.", "b")
    cells.accept("move=> ha hb.", "new", order=["a", "new", "b"])
    assert cells.conclusions == ["a /\\ b"]
    cells.accept("done. qed.", "b", order=["a", "new", "b"])


def test_cells_that_changed_places_are_undone(cells):
    for name in "abc":
        cells.accept(f"op {name} = true.", name)
    cells.accept("op d = true.", "d", order=list("acbd"))
    assert [cells.knows(name) for name in "abcd"] == [True, False, False, True]


def test_changing_a_required_file_makes_its_users_stale(cells, tmp_path):
    (tmp_path / "Inner.ec").write_text("op value = true.")
    (tmp_path / "Outer.ec").write_text("require export Inner.")
    cells.accept("op a = true.")
    cells.accept("require import Outer. lemma holds : value by done.", "user")
    (tmp_path / "Inner.ec").write_text("(* only a comment *) op value  = true.")
    cells.session.refresh()
    assert not cells.undone
    (tmp_path / "Inner.ec").write_text("op value = false.")
    cells.session.refresh()
    assert [(undone.reason, undone.stale) for undone in cells.undone] == [("Inner.ec has changed", True)]
    cells.refuse("require import Outer. lemma holds : value by done.", "user")


def test_a_missing_solver_is_not_a_failed_goal(cells):
    # As `why3 config detect` leaves it on a machine with no solver.
    cells.session.live.installation.why3_configuration.write_text("[main]\nmagic = 14\n")
    error = cells.refuse("require import Int. lemma l (x : int) : x < x + 1 by smt().")
    assert isinstance(error, MissingSolver)
    assert "no SMT solver was found" in error.message


def test_a_solver_that_will_not_run_is_not_a_failed_goal(cells, tmp_path):
    solver = f'[partial_prover]\nname = "Z3"\npath = "{tmp_path}/gone"\nversion = "4.13.3"\n'
    cells.session.live.installation.why3_configuration.write_text(f"[main]\nmagic = 14\n\n{solver}")
    assert isinstance(
        cells.refuse("require import Int. lemma l (x : int) : x < x + 1 by smt()."), MissingSolver
    )


def test_cvc5_alone_is_enough(cells):
    configuration = cells.session.live.installation.why3_configuration
    sections = configuration.read_text().split("\n\n")
    if not any('"CVC5"' in section for section in sections):
        pytest.skip("needs CVC5")
    configuration.write_text("\n\n".join(section for section in sections if '"Z3"' not in section))
    cells.accept("require import Int. lemma l (x y : int) : x < y => 2 * x + 1 < 2 * y by smt().")


def test_naming_an_absent_solver_says_so(cells, open_cells, tmp_path):
    assert isinstance(cells.refuse('prover ["Absent"].'), MissingSolver)
    (tmp_path / "easycrypt.project").write_text("[general]\nprovers = Absent@1.0\n")
    assert isinstance(open_cells().refuse("op a = true."), MissingSolver)


def test_the_users_own_configuration_is_left_alone(open_cells, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    open_cells().accept("require import Int. lemma l (x y : int) : x < y => 2 * x + 1 < 2 * y by smt().")
    assert not list(home.iterdir())


def test_a_cell_that_fails_keeps_the_lemmas_that_it_finished(cells):
    text = "lemma a : true by done. lemma b : true. proof. done. qed. op c = true. lemma d : false. done."
    outcome = cells.run(text, "three")
    assert outcome.failure and len(outcome.kept) == 5
    cells.session.retract(outcome.source)
    assert [cells.knows(name) for name in "abcd"] == [True, True, False, False]
    assert cells.session.proof is None
    cells.refuse(text, "three", keep=False)
    assert not cells.knows("a")
