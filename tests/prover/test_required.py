"""`require` checks no proof. JazzLab does, against the very files and models that were loaded."""

from functools import partial

import nbformat
import pytest
from notebook_helpers import Notebook

from jazzlab.cli import main
from jazzlab.display.proof import proof_view
from jazzlab.prover import required
from jazzlab.prover.checking import check_file
from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.installation import Installation
from jazzlab.prover.required import recall, verify, verify_once

pytestmark = pytest.mark.needs("easycrypt")

TRUE, LIE = "lemma f : true. proof. trivial. qed.", "lemma f : false. proof. trivial. qed."
USER = "require Facts. lemma g : true by have := Facts.f."
WRONG = "require Facts. lemma wrong : false by exact Facts.f."
ABOUT_BASE = "require import Base. lemma one : c = 1 by rewrite /c."


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def check_notebook(folder, capsys, *codes, kernel="easycrypt"):
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
    cells = [nbformat.v4.new_code_cell(code) for code in codes]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), folder / "n.ipynb")
    with pytest.raises(SystemExit) as exit:
        main(["check", str(folder / "n.ipynb")])
    return exit.value.code, capsys.readouterr().out


@pytest.mark.parametrize(
    ("required", "status", "says"),
    [
        (TRUE, "holds", "proved 2 lemmas in Main.ec"),
        (LIE, "fails", "Inner.ec, line 1"),
        ("lemma f : false. admitted.", "unknown", "Inner.ec: an admitted step in f"),
        ("fail lemma f : false by done.", "unknown", "`require` ignores `fail`"),
        ("lemma f : false. fail qed. fail lemma h : true. abort.", "unknown", "`require` ignores `fail`"),
        ("lemma f : true. fail left. done. qed.", "holds", "proved 2 lemmas"),
    ],
)
def test_checking_a_file_checks_what_it_requires(tmp_path, required, status, says):
    main = "require import Middle. lemma g : true by have := f."
    write(tmp_path, {"Inner.ec": required, "Middle.ec": "require export Inner.", "Main.ec": main})
    verdict = check_file(tmp_path / "Main.ec")
    assert verdict.status == status
    assert says in str(verdict)


@pytest.mark.parametrize(("beside_main", "status"), [("op c = 2.", "fails"), ("op c = 0 + 1.", "holds")])
def test_a_library_is_checked_against_the_files_that_its_user_gives_it(tmp_path, beside_main, status):
    write(tmp_path, {"lib/Base.ec": "op c = 1.", "lib/Lib.ec": ABOUT_BASE})
    write(
        tmp_path,
        {
            "main/easycrypt.project": "[general]\nidirs = ../lib\n",
            "main/Base.ec": f"require import Int. {beside_main}",
            "main/Main.ec": "require import Base Lib. lemma mine : c = 1 by exact one.",
        },
    )
    assert check_file(tmp_path / "lib/Lib.ec").status == "holds"
    assert check_file(tmp_path / "main/Main.ec").status == status


def test_of_two_files_that_differ_in_case_the_one_that_is_loaded_is_checked(tmp_path):
    write(tmp_path, {"Facts.ec": TRUE, "facts.ec": LIE})
    write(tmp_path, {"Main.ec": "require Facts. lemma wrong : false by exact Facts.f."})
    assert check_file(tmp_path / "Main.ec").status == "fails"


def test_a_file_that_changes_between_loading_and_checking_is_not_checked(cells, tmp_path):
    def mend_and_verify(session, load):
        write(tmp_path, {"Facts.ec": TRUE})
        return verify(session, load)

    write(tmp_path, {"Facts.ec": LIE})
    assert "Facts.ec has changed" in cells.refuse(USER, verify=mend_and_verify).message


def test_a_library_may_need_folders_that_only_its_user_names(tmp_path):
    project = "[general]\nidirs = ../lib\nidirs = ../base\n"
    write(tmp_path, {"base/Base.ec": "op c = 1.", "lib/Lib.ec": ABOUT_BASE})
    write(tmp_path, {"main/easycrypt.project": project, "main/Main.ec": "require Lib."})
    assert check_file(tmp_path / "main/Main.ec").status == "holds"


def test_a_file_that_cannot_be_checked_as_it_was_loaded_is_unknown(tmp_path):
    """Its namespace has a `Base` that neither its own folder nor its user's would find."""
    project = "[general]\nidirs = Far:../lib\nidirs = Far:../base\n"
    write(tmp_path, {"base/Base.ec": "op c = 2.", "lib/Lib.ec": ABOUT_BASE})
    write(tmp_path, {"main/easycrypt.project": project, "main/Main.ec": "from Far require Lib."})
    verdict = check_file(tmp_path / "main/Main.ec")
    assert verdict.status == "unknown"
    assert "another Base" in verdict.message


def test_a_verified_file_is_remembered_until_it_or_what_it_loads_changes(cells, tmp_path):
    def shown(vouch):
        code = "require import Base Lib. lemma g : c = 1 by exact one."
        return proof_view(cells.accept(code, "cell", verify=vouch)).text

    write(tmp_path, {"Base.ec": "op c = 1.", "Lib.ec": ABOUT_BASE})
    assert "[assumed] g" in shown(recall)
    assert "--verify" in shown(recall)
    assert "[checked] 1 lemma in Base.ec, Lib.ec" in shown(verify)
    assert "[proved] g" in shown(recall)
    write(tmp_path, {"Base.ec": "op c = 2."})
    assert "Lib.ec, whose proofs" in shown(recall)
    error = cells.refuse("require Lib.", "cell", verify=verify)
    assert isinstance(error, EasyCryptError)
    assert error.span.source.name == "Lib.ec"
    assert not cells.knows("Lib.one")


def test_what_a_verified_file_assumes_outlives_the_theory_that_required_it(cells, tmp_path):
    write(tmp_path, {"Facts.ec": "axiom f : false."})
    code = "abstract theory T. require Facts. end T. lemma wrong : false by exact Facts.f."
    verdict = proof_view(cells.accept(code, verify=verify)).text.rpartition("\n> ")[2]
    assert "[assumed] wrong" in verdict
    assert "Facts.ec: the axiom f" in verdict


def test_a_result_on_disk_lasts_until_the_text_or_the_tools_change(open_cells, tmp_path, monkeypatch):
    def run(folder="a"):
        """As a new kernel would. Returns the files that it checked, and what it showed."""
        required._RESULTS.clear()
        checked, cells = set(), open_cells(tmp_path / folder)
        check = partial(verify_once, progress=lambda sentence: checked.add(sentence.source.name))
        outcome = cells.accept("require import Base Lib. lemma g : c = 1 by exact one.", verify=check)
        return checked, proof_view(outcome).text

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = {"Base.ec": "op c = 1.", "Lib.ec": ABOUT_BASE}
    write(tmp_path, {f"{folder}/{name}": text for folder in "ab" for name, text in files.items()})
    checked, text = run()
    assert checked == set(files) and "[proved] g" in text
    assert run("b") == (set(), text)
    write(tmp_path, {"a/Base.ec": "op c = 2."})
    checked, text = run()
    assert checked == set(files) and "[assumed] g" in text
    assert "Lib.ec, whose proofs did not check (line 1: [by]: cannot close goals)" in text
    write(tmp_path, {"b/Base.ec": "op c = 1. axiom x : true."})
    assert "Base.ec: the axiom x" in run("b")[1]
    checked, text = run("b")
    assert not checked and "g is proved from these axioms:\n    - Base.ec: the axiom x" in text
    monkeypatch.setattr(Installation, "version", "r2099.01")
    assert run("b")[0] == set(files)


def test_a_notebook_checks_required_files_by_default_and_shows_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write(tmp_path, {"Facts.ec": TRUE})
    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        text = notebook.succeed(USER, cell_id="a").text
        assert "Checking the proofs in Facts.ec: line 1 of 1" in text and "[proved] g" in text
        assert "Checking" not in notebook.succeed(USER, cell_id="a").text


def test_a_cell_asks_for_it_with_a_flag(tmp_path):
    write(tmp_path, {"Facts.ec": TRUE})
    with Notebook("easycrypt", cwd=tmp_path) as notebook:
        assert "[assumed] g" in notebook.succeed(f"%%easycrypt --no-verify\n{USER}", cell_id="a").text
        assert "[proved] g" in notebook.succeed(f"%%easycrypt --verify\n{USER}", cell_id="a").text


@pytest.mark.parametrize(
    ("facts", "code", "says"),
    [
        (TRUE, 0, ["Proved 1 lemma.", "Assumed, and not proved: sketch.", "Checked the required Facts.ec."]),
        (LIE, 1, ["Facts.ec, line 1"]),
        ("lemma f : false. admitted.", 1, ["Proved 0 lemmas.", "Facts.ec: an admitted step in f"]),
    ],
)
def test_checking_a_notebook_checks_what_it_requires(tmp_path, capsys, facts, code, says):
    write(tmp_path, {"Facts.ec": facts})
    status, report = check_notebook(tmp_path, capsys, USER, "lemma sketch : false. admitted.")
    assert status == code
    assert all(words in report for words in says), report


@pytest.mark.needs("easycrypt", "jasmin2ec")
@pytest.mark.parametrize(("step", "code"), [(1, 0), (2, 1)])
def test_a_proof_file_is_checked_against_the_notebooks_own_model(tmp_path, capsys, step, code):
    """The manifest's model is right, and the notebook puts its own in that one's place."""
    bump = "export fn bump(reg u64 x) -> reg u64 { x = x; x += %d; return x; }"
    proof = """from Jasmin require import JModel_x86. require import Bump.
    hoare adds_one (a : W64.t) : M.bump : x = a ==> res = a + W64.one. proof. proc. by auto. qed."""
    manifest = 'format = 1\n[Bump]\nsource = "bump.jazz"\nfunctions = ["bump"]\n'
    write(tmp_path, {"bump.jazz": bump % 1, "models.toml": manifest, "Proof.ec": proof})
    cells = f"{bump % step}\n%extract bump", "%%easycrypt\nrequire Proof."
    status, report = check_notebook(tmp_path, capsys, *cells, kernel="jasmin")
    assert status == code
    assert "Proof.ec" in report


@pytest.mark.parametrize(
    ("settings", "loaded", "other"),
    [
        ("idirs = a\nidirs = b", "a", "b"),
        ("rdirs = a\nrdirs = b", "a", "b"),
        ("idirs = lib\nidirs = .", "lib", "."),
        ("rdirs = lib", "lib/b", "lib/a"),
        ("rdirs = lib", "lib/a", "lib/a/old"),
        ("rdirs = lib\nidirs = a", "a", "lib/.ipynb_checkpoints"),
        ("idirs = a\n[other]\nrdirs = b", "a", "b"),
        ("idirs = b\n[ general ]\nidirs = a", "a", "b"),
        ("idirs = b \nidirs = a", "a", "b"),
    ],
)
def test_of_two_files_with_one_name_the_one_that_is_loaded_is_checked(tmp_path, settings, loaded, other):
    write(tmp_path, {f"{loaded}/Facts.ec": LIE, f"{other}/Facts.ec": TRUE})
    write(tmp_path, {"easycrypt.project": f"[general]\n{settings}\n", "Main.ec": WRONG})
    verdict = check_file(tmp_path / "Main.ec")
    assert verdict.status == "fails"
    assert "Facts.ec, line 1" in str(verdict)


def test_a_file_behind_a_link_to_a_folder_is_checked(tmp_path):
    write(tmp_path, {"far/Facts.ec": LIE, "easycrypt.project": "[general]\nrdirs = lib\n", "Main.ec": WRONG})
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/near").symlink_to(tmp_path / "far")
    assert "Facts.ec, line 1" in str(check_file(tmp_path / "Main.ec"))


@pytest.mark.parametrize("first", ["", "op started = true."])
def test_a_folder_that_joins_the_project_later_is_checked(cells, tmp_path, first):
    cells.accept(first)
    write(tmp_path, {"lib/Facts.ec": LIE, "easycrypt.project": "[general]\nidirs = lib\n"})
    assert "Facts.ec, whose proofs" in proof_view(cells.accept(WRONG)).text
    (tmp_path / "easycrypt.project").unlink()
    assert "cannot locate" in cells.refuse(WRONG).message


def test_a_file_that_becomes_abstract_is_loaded_and_checked_again(cells, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write(tmp_path, {"Facts.ec": "axiom f : false.", "Lib.ec": WRONG})
    through_lib = "require Lib. lemma g : false by exact Lib.wrong."
    for script in (through_lib, WRONG):
        assert "Facts.ec: the axiom f" in proof_view(cells.accept(script, "cell", verify=verify_once)).text
    (tmp_path / "Facts.ec").rename(tmp_path / "Facts.eca")
    assert "unknown lemma" in cells.refuse(WRONG, "cell", verify=verify_once).message
    text = proof_view(cells.accept(through_lib, "cell", verify=verify_once)).text
    assert "[assumed] g" in text and "Lib.ec, whose proofs did not check" in text


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_model_goes_when_the_manifest_no_longer_lists_it(cells, tmp_path):
    manifest = 'format = 1\n[Same]\nsource = "same.jazz"\nfunctions = ["same"]\n'
    write(tmp_path, {"same.jazz": "fn same(reg u64 x) -> reg u64 { return x; }", "models.toml": manifest})
    cells.accept("require Same.")
    write(tmp_path, {"models.toml": manifest.replace("Same", "Renamed")})
    assert "cannot locate" in cells.refuse("require Same.").message
    assert len(cells.undone) == 1
