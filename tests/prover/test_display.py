"""Goals as data and as HTML. Every goal here is printed by the real EasyCrypt."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from jazzlab.display.changes import marked
from jazzlab.display.proof import proof_view

PROGRAMS = """require import AllCore.
module M = {
  proc f(x : int) = { var y; y <- x; if (y < 3) { y <- 1; } else { y <- 2; } return y; }
  proc g(x : int) = { var y; y <- 0; y <- x; return y; }
}."""


def last_goal(outcome):
    return BeautifulSoup(proof_view(outcome).html, "html.parser").select("details[open]")[-1]


def marks(goal):
    return [mark.text for mark in goal.select("mark")]


def rows(goal):
    return [list(row) for row in zip(*(cell.text.split("\n") for cell in goal.select("td")), strict=True)]


def test_only_the_words_that_changed_are_marked():
    assert [piece.text for piece in marked("f (a + b)\n  = g c", "f (b + a) = g c") if piece.changed] == [
        "a + b"
    ]


def test_a_removal_is_marked_where_it_happened():
    assert [piece.text for piece in marked("(x * r + m) * s", "(x * r %% p + m) * s") if piece.changed] == [
        "r"
    ]


@pytest.mark.parametrize(
    ("text", "before", "kept"),
    [(r"(i = j /\ n = m) /\ j < m", "n = m", ["n = m"]), ("x <= 2", "x < 1", ["x"])],
)
def test_what_stayed_is_found_whole(text, before, kept):
    pieces = [piece.text.strip() for piece in marked(text, before) if not piece.changed]
    assert list(filter(None, pieces)) == kept


@given(st.text("ab (+)\n", max_size=30), st.text("ab (+)\n", max_size=30))
def test_marking_keeps_the_text(text, before):
    assert "".join(piece.text for piece in marked(text, before)).rstrip() == text.rstrip()


@pytest.mark.needs("easycrypt")
def test_hypotheses_stand_above_the_line_and_the_new_one_is_marked(cells):
    cells.accept("require import AllCore. lemma l (x : int) (s : 'a) : x < 1 => x < 2 /\\ x < 3. proof.")
    outcome = cells.accept("pose f (y : int) := y + x. move=> small.")
    goal = outcome.end.proof.goals[0]
    assert [each.name for each in goal.hypotheses] == ["x", "s", "f(y : int)", "small"]
    assert (goal.type_variables, goal.conclusion) == ("'a", "x < 2 /\\ x < 3")
    assert marks(last_goal(outcome)) == ["small", "x < 1"]
    assert "* small: x < 1" in proof_view(outcome).text
    both = cells.accept("split.")
    assert "Goal 2: x < 3" in last_goal(both).text
    assert "Goal 2: x < 3" in proof_view(both).text
    assert not marks(last_goal(cells.accept("smt().")))


@pytest.mark.needs("easycrypt")
def test_the_two_programs_stand_side_by_side(cells):
    assert rows(
        last_goal(cells.accept(f"{PROGRAMS} equiv e : M.f ~ M.g : true ==> ={{res}}. proof. proc."))
    ) == [
        ["y <- x", "1", "y <- 0"],
        ["if (y < 3) {", "2", "y <- x"],
        ["  y <- 1", "2.1", ""],
        ["} else {", "2", ""],
        ["  y <- 2", "2?1", ""],
        ["}", "2", ""],
    ]
    assert marks(last_goal(cells.accept("alias{2} 2 with copy."))) == ["copy <- x", "y <- copy"]
    assert "no statements left" in last_goal(cells.accept("wp.")).text


@pytest.mark.needs("easycrypt")
def test_other_judgements_and_obligations(cells):
    cells.accept(PROGRAMS)
    same = cells.accept("equiv e : M.g ~ M.g : true ==> true. proc.", "cell")
    assert rows(last_goal(same))[0] == ["y <- 0", "1", "y <- 0"]
    for statement in ("hoare h : M.g : true ==> true", "phoare h : [M.g : true ==> true] = 1%r"):
        assert rows(last_goal(cells.accept(f"{statement}. proc.", "cell"))) == [
            ["1", "y <- 0"],
            ["2", "y <- x"],
        ]
    clone = cells.accept("theory T. op c : int. axiom ax : 0 < c. end T. clone T as U proof *.", "cell")
    assert "ax: 0 < c" in last_goal(clone).text


@pytest.mark.needs("easycrypt")
def test_every_goal_folds_without_scripts_or_style_sheets(cells):
    outcome = cells.accept("lemma l (a : bool) : a => a. proof. move=> (* <script> *) h.")
    page = BeautifulSoup(proof_view(outcome).html, "html.parser")
    assert [details.has_attr("open") for details in page.select("details")] == [False, False, True]
    assert not page.select("script, style")
