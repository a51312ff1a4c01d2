"""From Jasmin cells to proofs about their models."""

import json

import pytest
from notebook_helpers import Notebook

from jazzlab.errors import JazzLabError
from jazzlab.prover.checking import check_file
from jazzlab.prover.recordings import FOLDER, RECORD_TO

BUMP = "export fn bump(reg u64 x) -> reg u64 { x = x; x += 1; return x; }"
PROOF = """%%easycrypt
from Jasmin require import JModel_x86.
require import Bump.
hoare adds_one (a : W64.t) : M.bump : x = a ==> res = a + W64.one.
proof. proc. by auto. qed."""
LOOKUPS = """
#[ct = "secret * public -> secret"]
export fn by_public(reg ptr u64[4] table, reg u64 in) -> reg u64 { reg u64 r; r = table[in]; return r; }
#[ct = "secret * secret -> secret"]
export fn by_secret(reg ptr u64[4] table, reg u64 in) -> reg u64 { reg u64 r; r = table[in]; return r; }
"""


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_model_is_proved_about_goes_stale_and_replays(tmp_path):
    recording = tmp_path / FOLDER / "lesson.json"
    with Notebook("jasmin", cwd=tmp_path, env={RECORD_TO: str(recording)}) as notebook:
        notebook.succeed(f"{BUMP}\n%extract bump", cell_id="code")
        assert "[proved] adds_one" in notebook.succeed(PROOF, cell_id="proof").text
        assert (
            "[stale]" not in notebook.succeed(f"// A comment.\n{BUMP}\nfn other() {{}}", cell_id="code").text
        )
        changed = notebook.succeed(BUMP.replace("+= 1", "+= 2"), cell_id="code")
        assert "[stale] The Jasmin code behind Bump has changed" in changed.text
        assert notebook.run(PROOF, cell_id="proof").ename == "StaleModel"
        notebook.succeed("%extract bump", cell_id="extract")
        assert notebook.run(PROOF, cell_id="proof").ename == "EasyCryptError"
    assert len(json.loads(recording.read_text())["models"]) == 2
    with Notebook("easycrypt", cwd=tmp_path, env={"JAZZLAB_TOOLCHAIN": "none"}) as notebook:
        notebook.succeed(f"%%jasmin\n/* spaced otherwise */ {BUMP.replace(' {', chr(10) + '{')}")
        assert "recorded from jasmin2ec" in notebook.succeed("%extract bump").text
        assert "[recorded] adds_one" in notebook.succeed(PROOF).text
        assert "[stale]" in notebook.succeed(f"%%jasmin\n{BUMP.replace('+= 1', '+= 3')}").text
        assert "no recording has this code" in notebook.run("%extract bump").error


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_the_lemma_written_for_the_leakage_form_tells_a_leak_from_none(tmp_path):
    with Notebook("jasmin", cwd=tmp_path) as notebook:
        shown = notebook.succeed(
            f"{LOOKUPS}\n%extract by_public by_secret --leakage --as Lookups --save out"
        ).text
        require, safe, leaky = shown.split("\n\n")[1:4]
        assert "={in_0} ==>" in safe
        assert "[proved] by_public_constant_time" in notebook.succeed(f"%%easycrypt\n{require}\n{safe}").text
        assert "incomplete proof" in notebook.run(f"%%easycrypt\n{leaky}").error
        assert {"Lookups.ec", "BArray32.ec"} <= {file.name for file in (tmp_path / "out").iterdir()}
        for _ in range(2):
            notebook.succeed("%extract by_public --leakage --as Saved --save .")
        (tmp_path / "Mine.ec").write_text("op mine = true.")
        for name in ("Mine", "List"):
            assert f"a theory {name}" in notebook.run(f"%extract by_public --as {name}").error


HOPS = """
fn twice(reg u64 x) -> reg u64 { x += x; return x; }
fn by_product(reg u64 in) -> reg u64 { in *= 2; return in; }
fn and_store(reg u64 x) -> reg u64 { [x] = x; x += x; return x; }
fn narrow(reg u32 x) -> reg u32 { return x; }
"""


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_the_lemma_written_for_two_functions_holds_only_if_they_are_equivalent(tmp_path):
    def written(shown):
        return "%%easycrypt\n" + "\n".join(shown.text.split("\n\n")[1:3])

    with Notebook("jasmin", cwd=tmp_path) as notebook:
        lemma = written(notebook.succeed(f"{HOPS}\n%extract twice by_product --equiv"))
        assert "x{1} = in_0{2} ==> ={res}." in lemma
        assert "[proved]" not in notebook.succeed(lemma, cell_id="proof").text
        finished = f"{lemma} by auto => &1 &2 ->; ring. qed."
        assert "[proved] twice_is_by_product" in notebook.succeed(finished, cell_id="proof").text
        lemma = written(notebook.succeed("%extract twice and_store --equiv --as Store"))
        assert "={x, Glob.mem} ==> ={res, Glob.mem}." in lemma
        assert "incomplete proof" in notebook.run(f"{lemma} auto. qed.", cell_id="proof").error
        assert "their types differ" in notebook.run("%extract twice narrow --equiv").error


MANIFEST = 'format = 1\n[Bump]\nsource = "bump.jazz"\nfunctions = ["bump"]\n'


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_file_is_checked_against_the_models_that_its_manifest_lists(tmp_path):
    (tmp_path / "models.toml").write_text(MANIFEST)
    (tmp_path / "bump.jazz").write_text(BUMP)
    (tmp_path / "Array2.ec").write_text(
        "from Jasmin require import JArray. clone export PolyArray as Array2 with op size <- 2."
    )
    (tmp_path / "Proof.ec").write_text(PROOF.replace("%%easycrypt", "require Array2."))
    assert check_file(tmp_path / "Proof.ec").status == "holds"
    (tmp_path / "bump.jazz").write_text(BUMP.replace("+= 1", "+= 2"))
    assert check_file(tmp_path / "Proof.ec").status == "fails"


@pytest.mark.parametrize(
    ("manifest", "says"),
    [
        (MANIFEST, "needs `jasmin2ec`"),
        (MANIFEST.replace("format = 1", "format = 2"), "format = 1"),
        (MANIFEST.replace("functions", "function"), "malformed"),
        (MANIFEST.replace("bump.jazz", "gone.jazz"), "gone.jazz"),
        ("[", "cannot read"),
    ],
)
def test_a_listed_model_that_cannot_be_had_says_why(tmp_path, monkeypatch, open_cells, manifest, says):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    (tmp_path / "models.toml").write_text(manifest)
    (tmp_path / "bump.jazz").write_text(BUMP)
    with pytest.raises(JazzLabError, match=says):
        raise open_cells().refuse("require Bump.")


def test_bad_arguments_are_named(tmp_path):
    with Notebook("jasmin", cwd=tmp_path, env={"JAZZLAB_TOOLCHAIN": "none"}) as notebook:
        notebook.succeed(f"param int N = 1;\n{BUMP}")
        assert "needs the name of a function" in notebook.run("%extract").error
        assert "Did you mean bump" in notebook.run("%extract bumps").error
        assert "N is not a function" in notebook.run("%extract N").error
        assert "cannot be the name" in notebook.run("%extract bump --as ../Up").error
        assert "two different functions" in notebook.run("%extract bump --equiv").error
        assert "two different functions" in notebook.run("%extract bump bump --equiv").error
        assert "cannot go with --leakage" in notebook.run("%extract bump other --equiv --leakage").error
        assert "needs `jasmin2ec`" in notebook.run("%extract bump").error
