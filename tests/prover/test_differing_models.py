"""EasyCrypt accepts these lemmas, which are false of the code. None may show as proved."""

import tomllib

import pytest
from notebook_helpers import Notebook

from jazzlab import Program
from jazzlab.course.exercises import load_exercise
from jazzlab.course.judging import judge
from jazzlab.prover.checking import check_file
from jazzlab.prover.recordings import FOLDER, RECORD_TO
from jazzlab.resources import EXAMPLES

official = pytest.mark.needs("easycrypt", "jasmin2ec")

CODE = """export fn count() -> reg u64 {
  inline int i; reg u64 r;
  for i = 0 to 2 { }
  r = i;
  return r;
}
export fn divide() -> reg u64 { reg u64 r; r = 10 + 7 / -2; return r; }
export fn hide() -> reg u64 { reg u64 r init_msf; init_msf = 5; r = #init_msf(); return r; }
"""
CONTEXT = "require import AllCore IntDiv. from Jasmin require import JModel_x86. require Count."
LEMMA = """lemma two : hoare [Count.M.count : true ==> res = W64.of_int 2].
proof. proc; wp; while (i <= 2); auto => /#. qed."""
OTHERS = """lemma seven : hoare [Count.M.divide : true ==> res = W64.of_int 7] by proc; auto.
lemma five : hoare [Count.M.hide : true ==> res = W64.of_int 5] by proc; auto."""
LEAKY = """#[ct = "public * secret -> public"]
export fn leaky(reg u64 p key) -> reg u64 {
  reg u64 r s;
  r = 0;
  while { s = 0; while { s += 1; } (s < 2) { } } (r < 1) { [p + key] = 0; r += 1; }
  return r;
}
"""
NO_LEAK = """require Leaky_ct. from Jasmin require import JModel_x86.
equiv no_leak : Leaky_ct.M.leaky ~ Leaky_ct.M.leaky : ={p} ==> res{1}.`1 = res{2}.`1.
proof. proc; simplify; sim. qed."""


def test_the_code_gives_other_results():
    assert [Program(CODE).call(name, engine="interpreter") for name in ("count", "divide", "hide")] == [
        1,
        6,
        0,
    ]
    assert Program(LEAKY).check_ct("leaky").status == "fails"


@official
def test_in_a_notebook_live_and_recorded(tmp_path):
    extract, proof = (
        f"{CODE}%extract count divide hide --save out",
        f"%%easycrypt\n{CONTEXT}\n{LEMMA}\n{OTHERS}",
    )
    with Notebook("jasmin", cwd=tmp_path, env={RECORD_TO: str(tmp_path / FOLDER / "a.json")}) as notebook:
        assert "line 4: `i` is read after its `for` loop" in notebook.succeed(extract).text
        shown = notebook.succeed(proof, cell_id="proof").text
        assert all(f"[assumed] {name}" in shown for name in ("two", "seven", "five"))
        assert all(f"line {line}: " in shown for line in (4, 7, 8))
        notebook.succeed(f"{LEAKY}%extract leaky --leakage")
        shown = notebook.succeed(f"%%easycrypt\n{NO_LEAK}", cell_id="proof").text
        assert "[assumed] no_leak" in shown and "erases" in shown
    with Notebook("jasmin", cwd=tmp_path, env={"JAZZLAB_TOOLCHAIN": "none"}) as notebook:
        assert "line 4: `i` is read after" in notebook.succeed(extract).text
        assert "differs from the code" in notebook.succeed(proof).text
    (tmp_path / "out" / "Proof.ec").write_text(f"{CONTEXT}\n{LEMMA}")
    saved = check_file(tmp_path / "out" / "Proof.ec")
    assert saved.status == "unknown" and "model_matches_code" in str(saved.covers)


@official
def test_in_a_file_with_a_manifest(tmp_path):
    (tmp_path / "count.jazz").write_text(CODE)
    (tmp_path / "models.toml").write_text('format = 1\n[Count]\nsource = "count.jazz"\nfunctions = ["count"]')
    (tmp_path / "Proof.ec").write_text(f"{CONTEXT}\n{LEMMA}")
    verdict = check_file(tmp_path / "Proof.ec")
    assert verdict.status == "unknown" and "count.jazz, line 4" in str(verdict.covers)


@official
def test_in_an_exercise(tmp_path):
    (tmp_path / "two.toml").write_text(
        f"""format = 1
        title = "Two"
        difficulty = "easy"
        language = "easycrypt"
        statement = "Prove it."
        context = '''{CONTEXT}'''
        starter = '''{LEMMA}'''
        solution = '''{LEMMA}'''
        explanation = "None."
        hints = ["None."]
        model = [{{ theory = "Count", functions = ["count"], source = '''{CODE}''' }}]
        judge = [{{ kind = "proof", lemma = "{LEMMA.splitlines()[0]}" }}]"""
    )
    judgement = judge(load_exercise(tmp_path / "two.toml"), LEMMA)
    assert judgement.status == "not checked" and "differs from the code" in str(judgement)


@pytest.mark.parametrize(
    "manifest", sorted(EXAMPLES.glob("*/models.toml")), ids=lambda path: path.parent.name
)
def test_the_examples_models_match_their_code(manifest):
    recipes = [each for each in tomllib.loads(manifest.read_text()).values() if isinstance(each, dict)]
    for recipe in recipes:
        program = Program.load(manifest.parent / recipe["source"])
        verdict = program.check_model(*recipe["functions"], leakage=recipe.get("leakage", False))
        assert verdict.status == "holds", str(verdict)
