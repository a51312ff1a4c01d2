"""Every way to have EasyCrypt accept `1 = 2`, and honest proofs that look like one."""

import pytest

from jazzlab.display.proof import proof_view
from jazzlab.prover.checking import check_file
from jazzlab.prover.health import examine
from jazzlab.resources import EXAMPLES

pytestmark = pytest.mark.needs("easycrypt")

WRONG = "lemma wrong : 1 = 2"
ABSTRACT = "abstract theory T. op c : bool. axiom ax : c. lemma holds : c by exact ax. end T."
ALIASING = "abstract theory A. theory L = Logic. end A."
CHEATS = {
    f"{WRONG}. proof. admit. qed.": "an admitted step in wrong",
    f"{WRONG}. admitted.": "an admitted step in wrong",
    f"{WRONG} by admit.": "an admitted step in wrong",
    f"{WRONG}. proof. have f : false by admit. done. qed.": "an admitted step in wrong",
    f"lemma f : false. admitted. {WRONG} by have := f.": "an admitted step in f",
    f"lemma f : false. admitted. lemma g : true. abort. {WRONG} by have := f.": "an admitted step in f",
    f"axiom f : false. {WRONG} by have := f.": "the axiom f",
    f"theory C. axiom f : false. end C. {WRONG} by have := C.f.": "the axiom f",
    f"section. axiom f : false. end section. {WRONG} by have := f.": "the axiom f",
    f"section. declare axiom f : false. {WRONG} by have := f.": "the section's hypothesis f",
    f"pragma Proofs:weak. {WRONG} by smt().": "Proofs:weak",
    f"pragma Proofs:report. {WRONG} by smt().": "Proofs:report",
    f"pragma Proofs:weak. {WRONG}. smt(). pragma Proofs:check. qed.": "Proofs:weak",
    f"op x : {{int | false}} as bad. {WRONG} by have := bad.": "the axiom bad",
    f"require import Distr. op [lossless] d : int distr = dnull. {WRONG} by smt(d_ll dnullE).": "d_ll",
    f"const x : {{int | false}} as bad. {WRONG} by have := bad.": "the axiom bad",
    f"{ABSTRACT} clone T as U with op c <- false. {WRONG} by have := U.ax.": "the axiom U.ax",
    f"{ABSTRACT} clone import T as U with op c <- false. {WRONG} by have := ax.": "the axiom U.ax",
    f"{ABSTRACT} clone include T with op c <- false. {WRONG} by have := ax.": "the axiom ax",
    f"{ABSTRACT} section. clone T as U with op c <- false. local {WRONG} by have := U.ax.": "U.ax",
    f"{ABSTRACT} clone T as U with op c <- false proof * by admit. {WRONG} by have := U.ax.": "admitted",
    f"{ABSTRACT} clone T as U with op c <- false proof *. realize ax. admitted. {WRONG} by have := U.ax.": (
        "an admitted step in ax"
    ),
    f"abstract theory A. lemma f : false. admitted. end A. clone A as B. {WRONG} by have := B.f.": "admitted",
    f"theory C. {ALIASING} axiom f : false. end C. {WRONG} by have := C.f.": "the axiom f",
    f"require Lies. {WRONG} by have := Lies.f.": "Lies.ec, whose proofs",
    f"from Far require Fibs. {WRONG} by have := Fibs.f.": "Fibs.ec, whose proofs",
}
HONEST = [
    "lemma given_up : false. admit. abort.",
    "(* admit. *) op admitted = true.",
    "section. declare axiom f : false. end section.",
    f"{ABSTRACT} clone T as U with op c <- true proof * by done.",
    f"{ABSTRACT} clone T as U with op c <- true proof *. realize ax. done. qed.",
    "pragma Proofs:weak. pragma Proofs:check.",
    "require import List.",
]


def test_no_way_round_a_proof_is_shown_as_proved(open_cells, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "easycrypt.project").write_text("[general]\nidirs = Far:far\n")
    for name in ("Lies.ec", "far/Fibs.ec"):
        (tmp_path / name).write_text("lemma f : false. proof. trivial. qed.")
    cells = open_cells()
    for script, reason in CHEATS.items():
        verdict = proof_view(cells.accept(script, "cell")).text.rpartition("\n> ")[2]
        assert "[assumed] wrong" in verdict, script
        assert reason in verdict, script


def test_a_file_that_the_library_loads_in_place_of_its_own_is_noticed(cells, tmp_path):
    (tmp_path / "Real.ec").write_text("lemma f : false. proof. trivial. qed.")
    outcome = cells.accept(f"require import AllCore. {WRONG} by have := Real.f.")
    assert "[assumed] wrong is accepted, but may rest on:\n    - Real.ec" in proof_view(outcome).text


def test_honest_proofs_are_shown_as_proved(cells):
    cells.accept("axiom undone_below : false.", "cell")
    for script in HONEST:
        assert (
            "[proved] fine" in proof_view(cells.accept(f"{script} lemma fine : true by done.", "cell")).text
        ), script


def test_a_file_that_ends_in_a_proof_fails(tmp_path):
    (tmp_path / "Open.ec").write_text("lemma f : false. proof.")
    assert check_file(tmp_path / "Open.ec").status == "fails"


def test_the_horner_hop_is_proved_and_a_wrong_power_is_not(tmp_path):
    text = (EXAMPLES / "poly1305" / "Horner.ec").read_text()
    (tmp_path / "Right.ec").write_text(f'timeout 30. prover ["Z3"].\n{text}')
    (tmp_path / "Wrong.ec").write_text(text.replace("b * r ^ 3", "b * r ^ 2"))
    assert check_file(tmp_path / "Right.ec").status == "holds"
    assert check_file(tmp_path / "Wrong.ec").status == "fails"


def test_the_doctor_finds_a_solver_that_proves_something():
    health = examine()
    assert health.version
    assert any(solver.works for solver in health.solvers)
