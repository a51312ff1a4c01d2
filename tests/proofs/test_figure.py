"""The figure of what is proved shows the theorems that check, and no others."""

import shutil
from pathlib import Path

import pytest

from jazzlab.display.theorems import figure
from jazzlab.prover.theorems import proved_exports
from jazzlab.resources import EXAMPLES
from jazzlab.verdict import Verdict

ROOT = Path(__file__).parents[2]
FIGURES = [ROOT / "images" / "proved.svg", ROOT / "notebooks" / "figures" / "09-proved.svg"]


def all_but(theory, status):
    return lambda path: Verdict(status if path.stem == theory else "holds", "a stand-in", "")


@pytest.mark.parametrize("path", FIGURES, ids=lambda path: path.name)
def test_it_is_current_if_every_proof_holds(path):
    """test_proofs.py checks that they do. Redraw it with `python -m jazzlab.display.theorems FILE`."""
    assert path.read_text() == figure(proved_exports(EXAMPLES, all_but(None, "")))


@pytest.mark.parametrize("status", ["fails", "unknown"])
def test_a_file_that_does_not_hold_gives_no_theorem(status):
    drawn = figure(proved_exports(EXAMPLES, all_but("ChaCha20Correct", status)))
    assert ">chacha20_correct<" not in drawn
    assert ">chacha20_scalar_correct<" in drawn


def test_a_theorem_is_shown_beside_the_export_that_it_states(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "toy.jazz").write_text("export fn f() {}\nexport fn g() {}\n")
    (tmp_path / "toy" / "Toy.ec").write_text("""
        lemma f_correct : phoare [Toy.M.g : true ==> true] = 1%r.
        lemma partly_correct : hoare [Toy.M.f : true ==> true].
        lemma maybe_correct : phoare [Toy.M.f : true ==> true] <= 1%r.
        (* lemma gone_correct : phoare [Toy.M.f : true ==> true] = 1%r. *)
        module Code = { proc run() = { Toy.M.f(); } }.
        lemma safe &m : Pr[Game(Code).main() @ &m : res] <= 0%r.
        lemma abstractly &m : Pr[Game(Spec).main() @ &m : res] <= 0%r.
    """)
    exports = proved_exports(tmp_path, all_but(None, ""))
    found = [(export.name, each.claim, each.name) for export in exports for each in export.theorems]
    assert found == [("f", "secure", "safe"), ("g", "correct", "f_correct")]


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_theorem_leaves_the_figure_when_its_code_is_broken(tmp_path):
    folder = tmp_path / "poly1305"
    shutil.copytree(EXAMPLES / "poly1305", folder, ignore=shutil.ignore_patterns("*.ec"))
    proofs = (EXAMPLES / "poly1305" / "Poly1305ConstantTime.ec").read_text()
    (folder / "Tags.ec").write_text("require Tags_equal_ct.\n" + proofs[proofs.index("equiv tags_equal") :])
    assert ">tags_equal_constant_time<" in figure(proved_exports(tmp_path))
    code = folder / "verify.jinc"
    code.write_text(
        code.read_text().replace("equal = no if expected[0] != 0;", "if (expected[0] != 0) { equal = no; }")
    )
    assert ">tags_equal_constant_time<" not in figure(proved_exports(tmp_path))
