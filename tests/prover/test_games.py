"""%games shows the code and the costs that EasyCrypt accepted, and no others."""

import pytest
from notebook_helpers import Notebook

from jazzlab.display.games import advantage_plot, pair_view

GAMES = """
require import AllCore Distr DBool.
module Fair = {
  proc main() : bool = {
    var coin;
    coin <$ {0,1};
    return coin;
  }
  proc other() : bool = { return true; }
}.
module Copy = {
  proc main() : bool = {
    var coin;
    coin <$   {0,1};
    return coin;
  }
}.
module Never = { proc main() : bool = { return false; } }.

lemma same &m : Pr[Fair.main() @ &m : res] = Pr[Copy.main() @ &m : res] by byequiv => //; sim.
lemma never &m : Pr[Never.main() @ &m : res] = 0%r.
proof. by byphoare => //; hoare; proc; skip. qed.
lemma apart (cost : real) &m : cost = 1%r => (* a premise *)
  Pr[Copy.main() @ &m : res] <= Pr[Never.main() @ &m : res] + cost.
proof. by move=> ->; rewrite never /= Pr[mu_le1]. qed.
lemma hedged &m : Pr[Fair.main() @ &m : res] <= 0%r \\/ true by done.
lemma given_up &m : Pr[Fair.main() @ &m : res] <= 0%r.
proof. abort.
lemma bluff &m : `|Pr[Fair.main() @ &m : res] - Pr[Never.main() @ &m : res]| <= 0%r.
proof. admitted.
"""


@pytest.fixture(scope="module")
def notebook():
    with Notebook("easycrypt") as notebook:
        notebook.succeed(GAMES)
        yield notebook


needs_easycrypt = pytest.mark.needs("easycrypt")


@needs_easycrypt
def test_a_chain_has_the_costs_and_premises_that_its_lemmas_state(notebook):
    assert notebook.succeed("%games same apart never").text.splitlines()[:6] == [
        "Pr[Fair.main() @ &m : res]",
        "  | costs 0, by same",
        "Pr[Copy.main() @ &m : res]",
        "  | costs at most cost, if cost = 1%r, by apart",
        "Pr[Never.main() @ &m : res]",
        "  | is 0%r, by never",
    ]


@needs_easycrypt
def test_a_missing_hop_is_a_gap(notebook):
    shown = notebook.succeed("%games same never")
    assert "No lemma joins" in shown.text.splitlines()[3]
    assert "No lemma joins" in shown.html


@needs_easycrypt
def test_an_admitted_hop_is_marked(notebook):
    shown = notebook.succeed("%games bluff")
    assert "costs at most 0%r, by bluff (assumed)" in shown.text
    assert ">assumed<" in shown.html


@needs_easycrypt
def test_only_changed_lines_are_marked(notebook):
    assert "≠" not in notebook.succeed("%games Fair.main Copy.main").text
    marked = [line for line in notebook.succeed("%games Fair Copy").text.splitlines() if "≠" in line]
    assert [line.split()[:2] for line in marked] == [["module", "Fair"], ["proc", "other()"]]


@needs_easycrypt
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "needs two modules, or some lemmas"),
        ("Fair same", "needs two modules, or some lemmas"),
        ("Fair Missing", "there is no module Missing"),
        ("Fair.main Copy.other", "has no procedure other"),
        ("given_up", "no finished lemma given_up"),
        ("hedged", "hedged does not state a hop"),
        ("never same", "can only come last"),
    ],
)
def test_bad_input_is_refused_with_its_cause(notebook, line, cause):
    assert cause in notebook.run(f"%games {line}").error


def test_code_stays_text():
    html = pair_view(("<i>", "H"), "x <$ d; (* <script> *)", "x <- 0;").html
    assert "<script>" not in html and "<i>" not in html
    assert "x &lt;$ d;" in html


def test_a_plot_gives_its_numbers_as_text_too():
    view = advantage_plot("blocks", [1, 2], {"measured": [0.25, 0.125]}, ("bound", [0.5, 1]))
    assert view.text == "blocks: 1, 2\nmeasured: 0.25, 0.125\nbound: 0.5, 1"
    assert "image/png" in view.data
