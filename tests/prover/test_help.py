"""Hints, suggested tactics, completion and folded answers, against the real EasyCrypt."""

import pytest
from bs4 import BeautifulSoup

from jazzlab.display.goals import suggestions_view
from jazzlab.display.proof import proof_view
from jazzlab.prover import names
from jazzlab.prover.declarations import module_members
from jazzlab.prover.suggestions import suggest

needs_easycrypt = pytest.mark.needs("easycrypt")

LOOP = "module M = { proc f(x : int) = { while (x < 2) { x <- x + 1; } x <- 1; return x; } }."
TRIPLE = f"{LOOP} hoare a : M.f : true ==> res = 1."
SAMPLE = "op d : int distr. module S = { proc f() = { var x; x <$ d; } }."
FIRST_ERRORS = {
    "op c = 1 + 2.": "require import AllCore.",
    "op d = {0,1}.": "require DBool.",
    "op d : int list.": "require import List.",
    "op d : W64.t.": "from Jasmin require import JModel_x86.",
    "require import JModel_x86.": "from Jasmin require",
    "subtype t = {x : int | true}.": "require Subtype.",
    "import List.": "`require import`",
    "lemma a : true. proof. trivial. lemma b : true.": "still needs its `qed.`",
    "lemma a : true. proof. op c = 1.": "The proof of a is unfinished",
    "lemma a : true. proof. qed.": "Goals are still open",
    "lemma a : true. proof. trivial. trivial.": "End it with `qed.`",
    "lemma a : true by done. qed.": "takes no `qed.`",
    "trivial.": "No proof is open",
    "lemma a : true. intros.": "move=>",
    "lemma a : true. trivial. Qed.": "Did you mean `qed`?",
    "lemma helper : true by done. lemma a : true. apply helpre.": "Did you mean `helper`?",
    "lemma a : forall x : int. x = x.": "A comma follows",
    "module m = { }.": "capital letter",
    "module M = { proc f() = { var x : int; x = 1; } }.": "Assign with `<-`",
    "module M = { proc f() = { var x : int; x <- 1 } }.": "End every statement",
    "module M = { proc f() = { x <- 1; } }.": "with `var`",
    "op f (n : int) : int = f n.": "call itself",
    "op f x = x.": "Give each parameter a type",
}
WITH_INTEGERS = {
    f"{SAMPLE} phoare a : [S.f : true ==> true] = 1%r. proc. auto => />.": "require import Distr.",
    f"{SAMPLE} lemma a : is_lossless d.": "require import Distr.",
    "op [lossless] d : int distr.": "require import Distr.",
    "lemma a : true by apply modzDml.": "`modzDml` is in IntDiv",
    "lemma a (x : int) : x + x = 2 * x by ring.": "require import StdRing.",
    "op c = 7 %/ 2.": "require import IntDiv.",
    "op c = 7 / 2.": "`%/`",
    "op c = 7 > 2.": "Turn it round",
    "op c = 7 != 2.": "`<>`",
    "op c = 7 == 2.": "Equality is `=`",
    "op c (x : real) = x + 1.": "`2%r`",
    "lemma a (x : int) : x = 2 -> true.": "Implication is `=>`",
    f"{TRIPLE} wp.": "`proc.` opens",
    f"{TRIPLE} proc. while true.": "last statement",
    f"{TRIPLE} proc. if.": "first statement",
    f"{TRIPLE} proc. skip.": "empty program",
    f"{LOOP} equiv a : M.f ~ M.f : x = 1 ==> true.": "`x{1}`",
}


@needs_easycrypt
def test_common_first_errors_get_a_hint(cells):
    for script, hint in FIRST_ERRORS.items():
        assert hint in cells.refuse(script, keep=False).hint, script
    cells.accept("require import AllCore.")
    for script, hint in WITH_INTEGERS.items():
        assert hint in cells.refuse(script, keep=False).hint, script
    assert cells.refuse("op c = true + 1.").hint == ""


@needs_easycrypt
def test_suggestions_suit_the_goal_and_say_which_close_it(cells):
    def results(script):
        after = cells.accept(script, "goal").end
        found = {each.tactic: each.result for each in suggest(cells.session, after)}
        assert cells.session.tip is after
        return found

    cells.accept("require import AllCore StdRing.")
    found = results("lemma a (x y : int) : (x + y) * 2 = 2 * y + 2 * x.")
    assert (found["by ring."], found["done."]) == ("closes", "fails")
    found = results("lemma a (p q : bool) : p => (p /\\ q) /\\ q. move=> h. split.")
    assert found["split."] == "progresses" and "closes" not in found.values()
    assert results("lemma a (p q : bool) : p => p /\\ q. move=> h. split.")["exact h."] == "closes"
    assert cells.conclusions == ["p", "q"] and cells.accept("exact h.").end.proof.goals[0].conclusion == "q"
    assert results(TRIPLE)["proc."] == "progresses"
    assert results(f"{TRIPLE} proc.")["wp."] == "progresses"
    found = results(f"{TRIPLE} proc. wp.")
    assert found["while (…)."] == "untried" and "wp." not in found
    assert results(f"{LOOP} equiv a : M.f ~ M.f : ={{x}} ==> ={{res}}. proc.")["sim."] == "closes"
    assert results("lemma a : true. done.") == {"qed.": "untried"}
    assert "closes" not in results("pragma Proofs:weak. lemma a : false.").values()


@needs_easycrypt
def test_suggestions_that_failed_are_not_shown(cells):
    after = cells.accept("lemma a (p : bool) : p => p /\\ p. move=> h.").end
    page = BeautifulSoup(suggestions_view(suggest(cells.session, after)).html, "html.parser")
    shown = {code.text: "closes the goal" in code.parent.text for code in page.select(".jazzlab-tactic")}
    assert (shown["done."], shown["split."]) == (True, False) and "simplify." not in shown


def test_a_modules_members_are_not_its_procedures_variables():
    text = """module M2 = { var no : int }. module M (A : T) = {
      var a, b : int (* var c : int *) proc f(x : int) = { var y : bool; y <$ {0,1}; }
      module N = { proc inner() = {} } proc g() : int = { return 1; } }. module P = { var p : int }."""
    assert module_members("M", text) == ["a", "b", "f", "N", "g"]


def test_names_are_found_in_files_and_in_text_that_has_not_run(open_cells, tmp_path, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    cells = open_cells()
    (tmp_path / "Facts.ec").write_text(f"lemma handy : true by done. {LOOP}")
    assert "Facts.handy" in names.from_theories(cells.session, "require Facts. ")
    assert "handy" in names.from_theories(cells.session, "require import Facts. ")
    assert "handy" not in names.from_theories(cells.session, "require Facts. ")
    assert names.members(cells.session, "M", "require import Facts. ") == ["f"]
    assert names.members(cells.session, "S", SAMPLE) == ["f"]


@needs_easycrypt
def test_a_long_answer_folds_into_parts_that_can_be_filtered(cells):
    def folds(query):
        return BeautifulSoup(proof_view(cells.accept(query)).html, "html.parser").select(".jazzlab-results")

    cells.accept("require import AllCore.")
    (fold,) = folds("search (_ + _)%Int.")
    results = [part.text for part in fold.select(".jazzlab-result")]
    assert not fold.has_attr("open") and fold.summary.text.startswith(f"{len(results)} results: ")
    assert len(results) > 10 and all(part.count("lemma ") + part.count("axiom ") == 1 for part in results)
    assert folds("print Int.") and not folds("print addzC.")
