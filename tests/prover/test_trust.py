"""Every way to have EasyCrypt accept `1 = 2`, and honest proofs that look like one."""

import re
from pathlib import Path

import pytest

from jazzlab.display.proof import proof_view
from jazzlab.prover.checking import GOALS_TYPE, check_file
from jazzlab.prover.health import examine
from jazzlab.prover.required import verify
from jazzlab.prover.theories import Model
from jazzlab.resources import EXAMPLES

pytestmark = pytest.mark.needs("easycrypt")

CASES = Path(__file__).parent / "cases"
WRONG = "lemma wrong : 1 = 2"
ABSTRACT = "abstract theory T. op c : bool. axiom ax : c. lemma holds : c by exact ax. end T."
ALIASING = "abstract theory A. theory L = Logic. end A."
PARTS = "abstract theory Parts. type T, sT. op P : T -> bool. axiom bad : false. end Parts."
OWN_SUBTYPE = PARTS.replace("Parts", "Subtype")
EMPTY = "subtype t = {x : int | false}. realize inhabited"
FROM_EMPTY = f"{WRONG} by have := valP witness."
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
    f"op x = 1 axiomatized by ax. {WRONG} by admit.": "the axiom ax",
    f"theory C. op x : {{int | false}} as bad. {WRONG} by have := bad.": "the axiom C.bad",
    f"section. declare op x : {{int | false}} as bad. {WRONG} by have := bad.": "hypothesis bad",
    f'{ABSTRACT} clone T as U with op c <- false rename "ax" as "y". {WRONG} by have := U.y.': "U.y",
    f"{OWN_SUBTYPE} subtype t as S = {{x : int | true}}. {WRONG} by have := S.bad.": "the axiom S.bad",
    f"{OWN_SUBTYPE} subtype t = {{x : int | true}}. {WRONG} by have := bad.": "not the library's",
    f"{PARTS} clone [abstract] Parts as Subtype. subtype t = {{x : int | true}}. {WRONG} by have := bad.": (
        "not the library's"
    ),
    f"require Subtype. section. declare axiom f : false. {EMPTY} by have := f. end section. {FROM_EMPTY}": (
        "`subtype t`, which leaves its section"
    ),
    f"require Subtype. section. declare axiom f : false. theory C. {EMPTY} by have := f. end C. "
    f"end section. import C. {FROM_EMPTY}": "`subtype t`, which leaves its section",
    f"require Subtype. abstract theory A. axiom f : true. op c : bool. axiom g : c. "
    f"subtype t = {{x : int | c}}. realize inhabited by exists 0; exact g. end A. "
    f"clone import A as B with op c <- false proof f by done. {FROM_EMPTY}": "B.valP",
    f"require Lies. {WRONG} by have := Lies.f.": "Lies.ec, whose proofs",
    f"from Far require Fibs. {WRONG} by have := Fibs.f.": "Fibs.ec, whose proofs",
    f"from Jasmin require Fibs. {WRONG} by have := Fibs.f.": "Fibs.ec, whose proofs",
}
MODULES = """module type T = { proc p() : unit }. module M = { var x : int proc p() = {} }.
module N (A : T) = { proc p() = { A.p(); } }."""
HONEST = [
    "lemma given_up : false. admit. abort.",
    "(* admit. *) op admitted = true.",
    "section. declare axiom f : false. end section.",
    f"{ABSTRACT} clone T as U with op c <- true proof * by done.",
    f"{ABSTRACT} clone T as U with op c <- true proof *. realize ax. done. qed.",
    "pragma Proofs:weak. pragma Proofs:check.",
    "require import List.",
    "require Subtype. subtype t = {x : int | x = 1}. realize inhabited by exists 1.",
    "section. declare op x : {int | false} as bad. end section.",
    f"{MODULES} lemma l (A <: T {{-N, -M}}) (C <: T {{-A, -N(M)}}) : true by done.",
    f"{MODULES} section. declare module A <: T. module G (A : T) = N(A). declare module C <: T {{-G}}.",
]
UNSOUND = {
    "section. theory C. declare axiom f : false. end C. end section.": "the hypothesis f, in a theory",
    f"{MODULES} section. declare module A <: T. declare module C <: T {{-M, -N(A)}}. end section.": "460",
    f"{MODULES} section. declare module A <: T. module K = N(A). declare module C <: T {{-K}}.": "460",
    f"{MODULES} lemma l (A <: T) (C <: T{{-N(N(A))}}) : true by done.": "460",
    f"{MODULES} theory R. module type U = {{ proc p() : unit }}. end R. "
    "clone R as S with module type U <- T.": ("1123"),
    "require import AllCore. module W = { proc f() = { while (true) {} } }. "
    "lemma l : phoare [W.f : false ==> true] <= (-1)%r by exfalso.": "1119",
}


def test_no_way_round_a_proof_is_shown_as_proved(open_cells, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "easycrypt.project").write_text("[general]\nidirs = Far:far\nidirs = Jasmin:far\n")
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


def test_a_known_fault_of_easycrypt_gets_a_warning_and_no_later_lemma_is_proved(cells):
    for script, reason in UNSOUND.items():
        text = proof_view(cells.accept(f"{script} lemma later : true by done.", "cell")).text
        assert reason in text.partition("[warning]")[2].partition("\n> ")[0], script
        assert "[assumed] later is accepted, but" in text, script


def test_a_subtype_file_of_the_users_is_not_taken_for_the_librarys(tmp_path):
    body = "type T, sT. op P : T -> bool. axiom bad : false."
    for name, require in (("Other", "[Other as Subtype]"), ("Subtype", "Subtype")):
        (tmp_path / f"{name}.eca").write_text(body)
        text = f"require {require}. subtype t = {{x : int | true}}. {WRONG} by have := bad."
        (tmp_path / "Main.ec").write_text(text)
        verdict = check_file(tmp_path / "Main.ec")
        assert verdict.status == "unknown"
        assert "not the library's" in verdict.covers[0]


@pytest.mark.parametrize("path", sorted(CASES.glob("*.ec")), ids=lambda path: path.stem)
def test_a_false_lemma_in_a_case_is_not_proved(cells, path):
    name = re.search(r"expect: not-proved (\w+)", path.read_text())[1]
    assert f"[assumed] {name} is accepted, but" in proof_view(cells.accept(path.read_text())).text
    assert check_file(path).status == "unknown"


def test_the_three_standings_differ(cells):
    script = "lemma a : true by done. axiom x : true. lemma b : true by done. lemma c : true. admitted."
    view = proof_view(cells.accept(f"{script} lemma d : true by done."))
    badges = re.findall(r'bold;">([\w ]+)</span> (\w)\b', view.html)
    assert badges == [("proved", "a"), ("proved from axioms", "b"), ("admitted", "c"), ("assumed", "d")]
    assert "b is proved from these axioms:\n    - the axiom x\n" in view.text
    assert [(each["standing"], each["rests_on"]) for each in view.data[GOALS_TYPE]["lemmas"]] == [
        ("proved", None), ("assumed", "axioms"), ("assumed", "admitted"), ("assumed", "admitted"),
    ]  # fmt: skip


def test_a_lemma_about_a_model_that_differs_is_assumed(cells, tmp_path):
    (tmp_path / "About.ec").write_text("require F.")
    cells.session.install(Model("F", "1", {"F.ec": "op f = true."}, "test", differences=("line 6 of f",)))
    for script in ("require F.", "abstract theory T. require About. end T."):
        text = proof_view(cells.accept(f"{script} lemma l : true by done.", "cell", verify=verify)).text
        assert "[assumed] l is accepted, but may rest on:\n    - line 6 of f" in text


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


@pytest.mark.parametrize("own", ["op size = 16.", "op size = 32. axiom bad : false."])
def test_a_file_that_a_model_loads_in_place_of_its_own_is_noticed(cells, tmp_path, own):
    files = {"F.ec": "require import BArray32.", "BArray32.ec": "op size = 32."}
    cells.session.install(Model("F", "1", files, "test"))
    script = "require F. lemma l : true by done."
    assert "[proved] l" in proof_view(cells.accept(script, "cell")).text
    (tmp_path / "BArray32.ec").write_text(own)
    text = proof_view(cells.accept(script, "cell")).text
    assert "[assumed] l" in text and "in place of its own BArray32.ec" in text


def test_a_file_that_a_saved_model_finds_in_its_namespace_is_noticed(cells, tmp_path):
    files = {"F.ec": "require import BArray32.", "BArray32.ec": "op size = 32."}
    cells.session.install(Model("F", "1", files, "test"))
    (tmp_path / "easycrypt.project").write_text("[general]\nrdirs = Far:far\n")
    (tmp_path / "far").mkdir()
    (tmp_path / "far/F.ec").write_text(files["F.ec"])
    (tmp_path / "far/BArray32.ec").write_text("op size = 16.")
    outcome = cells.accept("from Far require F. lemma l : BArray32.size = 16 by done.", verify=verify)
    assert "in place of its own BArray32.ec" in proof_view(outcome).text
