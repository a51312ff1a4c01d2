import json
import shutil
from dataclasses import replace

import nbformat
import pytest
from notebook_helpers import Notebook

from jazzlab.cli import main
from jazzlab.display.proof import proof_view
from jazzlab.prover.checking import check_file
from jazzlab.prover.errors import EasyCryptError, NotChecked
from jazzlab.prover.health import examine
from jazzlab.prover.recordings import FOLDER, Recording
from jazzlab.resources import EXAMPLES, NOTEBOOKS

COURSE_RECORDINGS = sorted((NOTEBOOKS / FOLDER).glob("*.json"))
# `jazzlab exercises` writes the others, and the tests of the course check those.
LESSON_RECORDINGS = [path for path in COURSE_RECORDINGS if not path.name.startswith("exercise-")]
OPENING = "require import Defs.\nlemma swap_and a b : both a b => b /\\ a.\nproof."


def jazzlab(*arguments):
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    return exit.value.code


@pytest.fixture
def no_easycrypt(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")


@pytest.fixture(scope="module")
def recorded_lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    (folder / "Defs.ec").write_text("op both (a b : bool) = a /\\ b.")
    branches = {"jazzlab": {"alternatives": ["rewrite /both missing.", "move=> [ha hb]. done. qed."]}}
    cells = [
        nbformat.v4.new_code_cell(OPENING),
        nbformat.v4.new_code_cell("print both."),
        nbformat.v4.new_code_cell("admit. qed.", metadata=branches),
    ]
    kernel = {"name": "easycrypt", "display_name": "EasyCrypt"}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "lesson.ipynb"
    )
    assert jazzlab("record", folder) == 0
    return folder


@pytest.fixture
def lesson(recorded_lesson, tmp_path):
    return shutil.copytree(recorded_lesson, tmp_path, dirs_exist_ok=True)


@pytest.mark.needs("easycrypt")
def test_a_recording_replays_every_branch_and_says_that_it_is_one(lesson, no_easycrypt, cells):
    cells.accept(OPENING.replace("\n", " (* any comment *)\n\n  "), "opening")
    error = cells.refuse("rewrite\n  /both (* é *) missing.", "answer")
    assert (type(error), error.span.text) == (EasyCryptError, "missing")
    shown = proof_view(cells.accept("move=> [ha hb].\ndone.\nqed.", "answer"))
    assert "recorded, not checked on this machine" in shown.text
    assert "recorded, not checked on this machine" in shown.html
    assert "[proved]" not in shown.text
    assert "an admitted step in swap_and" in proof_view(cells.accept("admit. qed.", "answer")).text
    assert "op both" in proof_view(cells.accept("print both.", "query")).text


@pytest.mark.needs("easycrypt")
def test_a_stale_recording_is_never_served(lesson, no_easycrypt, cells):
    assert isinstance(cells.refuse(OPENING.replace("b /\\ a", "false"), "opening"), NotChecked)
    assert isinstance(cells.refuse("admit. qed.", "answer"), NotChecked)
    (lesson / "Defs.ec").write_text("op both (a b : bool) = a \\/ b.")
    assert isinstance(cells.refuse(OPENING, "opening"), NotChecked)


@pytest.mark.needs("easycrypt")
def test_checking_a_recording_notices_a_wrong_answer(lesson, capsys):
    path = lesson / FOLDER / "lesson.json"
    path.write_text(path.read_text().replace("both a b =>", "true =>"))
    assert jazzlab("record", "--check", lesson) == 1
    assert "answered differently: lemma swap_and" in capsys.readouterr().out


@pytest.mark.needs("easycrypt", "jasmin2ec")
@pytest.mark.parametrize("recording", LESSON_RECORDINGS, ids=lambda path: path.stem)
def test_the_courses_recordings_are_what_easycrypt_says(recording):
    assert jazzlab("record", "--check", NOTEBOOKS / f"{recording.stem}.ipynb") == 0


@pytest.mark.parametrize(
    ("file", "same_version", "differs"),
    [
        ("Array2.ec", False, False),
        ("Array2.ec", True, True),
        ("Array99.ec", False, True),
        ("Tags_equal_ct.ec", False, True),
    ],
)
def test_another_jasmin2ec_may_reword_only_the_array_theories(file, same_version, differs):
    old = Recording.read(NOTEBOOKS / FOLDER / "10-constant-time.json")
    key, model = next(item for item in old.models.items() if item[1].theory == "Tags_equal_ct")
    changed = replace(model, files={**model.files, file: ""}, by=model.by if same_version else "another")
    found = old.differences(Recording(old.entries, {**old.models, key: changed}))
    assert found == ["extracted differently: Tags_equal_ct"] * differs


def test_the_courses_recordings_are_small():
    assert 0 < sum(path.stat().st_size for path in COURSE_RECORDINGS) < 5_000_000


def test_without_easycrypt_the_tours_hop_replays_and_nothing_else_does(tmp_path):
    with Notebook("easycrypt", cwd=tmp_path, env={"JAZZLAB_TOOLCHAIN": "none"}) as notebook:
        hop = notebook.succeed((EXAMPLES / "poly1305" / "Horner.ec").read_text())
        assert hop.text.startswith("[recorded, not checked on this machine] recorded from EasyCrypt r")
        assert "[proved]" not in hop.text
        assert "op [smt_opaque] finish" in notebook.inspect("finish")
        for header in ("", "%%easycrypt --fails\n"):
            other = notebook.run(f"{header}lemma other : 1 = 2 by smt().")
            assert other.ename == "NotChecked"
            assert "JAZZLAB_TOOLCHAIN" in other.error


def test_the_error_says_how_to_get_easycrypt(tmp_path, monkeypatch, open_cells):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "auto")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install EasyCrypt" in open_cells().refuse("op unrecorded = 1.").hint
    assert "Install EasyCrypt" in examine().advice[0]


def test_a_file_is_never_checked_against_a_recording(no_easycrypt):
    assert check_file(EXAMPLES / "poly1305" / "Horner.ec").status == "unknown"


@pytest.mark.parametrize("content", ["{", "[]", json.dumps({"format": 99}), json.dumps({"format": 1})])
def test_an_unreadable_recording_is_named(no_easycrypt, tmp_path, cells, content):
    (tmp_path / FOLDER).mkdir()
    (tmp_path / FOLDER / "odd.json").write_text(content)
    assert "odd.json" in cells.refuse("op unrecorded = 1.").hint
