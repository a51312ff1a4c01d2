"""What is solved, tried and left, and the archive that carries it to another machine."""

import io
import json
import shutil
import zipfile

import nbformat
import pytest
from notebook_helpers import Notebook

from jazzlab import JazzLabError, resources
from jazzlab.course import attempts, backup
from jazzlab.course.attempts import Attempt
from jazzlab.course.exercises import all_exercises, find_exercise
from jazzlab.course.lessons import answer_cell
from jazzlab.course.progress import read_progress
from jazzlab.display.progress import progress_view

LESSON = "notebooks/02-jasmin.ipynb"


def small_course(root):
    for lesson in ("00-start", "01-tour", "02-jasmin"):
        if (exercises := resources.NOTEBOOKS / "exercises" / lesson).is_dir():
            shutil.copytree(exercises, root / "notebooks/exercises" / lesson)
        shutil.copy(resources.NOTEBOOKS / f"{lesson}.ipynb", root / "notebooks")
    return root


@pytest.fixture
def home(tmp_path):
    return small_course(tmp_path / "home")


@pytest.fixture
def away(tmp_path):
    return small_course(tmp_path / "away")


def statuses(root):
    tasks = [task for lesson in read_progress(root).lessons for task in lesson.tasks]
    return {task.name: task.status for task in tasks if task.status != "left"}


def edit(path, text=None):
    """Without a text, this changes only what running the notebook would."""
    notebook = nbformat.read(path, 4)
    notebook.metadata["ran"] = True
    notebook.cells += [nbformat.v4.new_code_cell(text or "")]
    nbformat.write(notebook, path)


def files(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def archive_of(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_every_exercise_of_the_course_is_listed_with_its_cell(tmp_path):
    progress = read_progress(tmp_path)
    tasks = [task for lesson in progress.lessons for task in lesson.tasks]
    assert sorted(task.name for task in tasks) == sorted(exercise.name for exercise in all_exercises())
    assert all(task.cell for task in tasks) and not progress.problems


def test_checks_are_remembered_by_another_kernel_in_another_folder(home):
    warm_up, majority, other = map(find_exercise, ("warm-up", "majority", "xor-bytes"))
    with Notebook(cwd=home / "notebooks", env={"JAZZLAB_TOOLCHAIN": "none"}) as kernel:
        kernel.succeed(answer_cell(warm_up, warm_up.solution))
        kernel.succeed(answer_cell(warm_up, "broken again"))
        kernel.succeed(answer_cell(majority, majority.wrong[0].answer))
        kernel.succeed(answer_cell(other, other.starter))
    with Notebook(cwd=home) as kernel:
        shown = kernel.succeed("%progress")
    assert "1 of 7 exercises solved, 1 tried, 5 left" in shown.text
    assert f"Go on with: {majority.title}" in shown.text
    assert f'href="{LESSON}#cell-id=' in shown.html
    assert attempts.read_attempts(home)[0]["warm-up"].answer == warm_up.solution


def test_the_way_on_follows_the_latest_check(home):
    def onward():
        progress = read_progress(home)
        return progress.next_lesson and (progress.next_lesson.path.stem, progress.next_task)

    first, second, *rest, last = read_progress(home).lessons[2].tasks
    assert onward() == ("00-start", None)
    attempts.merge(home, "warm-up", Attempt("solved", 1, ""))
    assert onward() == ("01-tour", None)
    attempts.merge(home, second.name, Attempt("solved", 2, ""))
    assert onward() == ("02-jasmin", rest[0])
    attempts.merge(home, last.name, Attempt("solved", 3, ""))
    assert onward() == ("02-jasmin", first)
    for task in (first, *rest):
        attempts.merge(home, task.name, Attempt("recorded", 4, ""))
    assert onward() is None
    assert "3 of 7 exercises solved, 4 recorded" in progress_view(read_progress(home), home).text


def test_copies_and_damaged_files_spoil_nothing_else(home):
    shutil.copy(home / LESSON, home / "notebooks/02-jasmin-Copy1.ipynb")
    (home / "notebooks/00-start.ipynb").write_text("{")
    attempts.merge(home, "warm-up", Attempt("solved", 1, ""))
    (home / attempts.FOLDER / "majority.json").write_text('{"version": 1, "status": "<b>"}')
    progress = read_progress(home)
    assert len(progress.lessons) == 3 and len(progress.problems) == 2
    assert statuses(home) == {"warm-up": "solved"}


def test_a_record_from_a_later_version_is_left_alone(home):
    path = home / attempts.FOLDER / "majority.json"
    path.parent.mkdir()
    path.write_text('{"version": 2}')
    with pytest.raises(JazzLabError, match="format 2"):
        attempts.merge(home, "majority", Attempt("tried", 1, ""))
    assert path.read_text() == '{"version": 2}'


def test_a_title_stays_text(home):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# <img src=x>")])
    nbformat.write(notebook, home / 'notebooks/03-a "b".ipynb')
    html = progress_view(read_progress(home), home).html
    assert "<img" not in html and "03-a%20%22b%22.ipynb" in html


def test_work_moves_to_a_fresh_copy_even_if_its_lessons_were_run(home, away):
    edit(home / LESSON, "// mine")
    (home / "größe.jazz").write_text("// ü", encoding="utf-8")
    (home / ".secret").write_text("token")
    attempts.merge(home, "majority", Attempt("solved", 1, "a"))
    edit(away / LESSON)
    restored = backup.restore(away, backup.pack(home))
    assert sorted(restored.written) == ["größe.jazz", LESSON] and not restored.beside
    assert files(away) == {name: content for name, content in files(home).items() if name != ".secret"}


def test_restoring_loses_nothing_that_is_there(home, away):
    edit(home / LESSON, "// at home")
    edit(home / "notebooks/01-tour.ipynb")
    edit(away / LESSON, "// away")
    edit(away / "notebooks/01-tour.ipynb", "// away")
    for root, solved, tried in ((home, "majority", "warm-up"), (away, "warm-up", "majority")):
        attempts.merge(root, solved, Attempt("solved", 1, ""))
        attempts.merge(root, tried, Attempt("tried", 2, ""))
    before, packed = files(away / "notebooks"), backup.pack(home)
    assert backup.restore(away, packed).beside == ["notebooks/02-jasmin-restored.ipynb"]
    assert backup.restore(away, packed).beside == []
    assert files(away / "notebooks") == {**before, "02-jasmin-restored.ipynb": (home / LESSON).read_bytes()}
    assert statuses(away) == {"warm-up": "solved", "majority": "solved"}


def test_an_archive_that_was_unpacked_and_zipped_again_restores(home, away):
    edit(home / LESSON, "// mine")
    with zipfile.ZipFile(io.BytesIO(backup.pack(home))) as archive:
        entries = {f"jazzlab-work/{name}": archive.read(name) for name in archive.namelist()}
    assert backup.restore(away, archive_of({**entries, "__MACOSX/jazzlab-work/._x": ""})).written == [LESSON]


GOOD = {backup.INDEX: json.dumps({"version": 1, "originals": {}}), "files/new.jazz": ""}


@pytest.mark.parametrize(
    ("packed", "cause"),
    [
        (b"{}", "not an archive"),
        (archive_of({"a.ipynb": ""}), "not an archive"),
        (archive_of(GOOD)[:-30], "damaged"),
        (archive_of({**GOOD, backup.INDEX: '{"version": 2}'}), "format 2"),
        (archive_of({**GOOD, "files/../outside": ""}), "outside the course"),
        (archive_of({**GOOD, "files/notebooks": ""}), "in its way"),
        (archive_of({**GOOD, "progress/majority.json": "[]"}), "majority.json is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_changes_nothing(home, packed, cause):
    before = files(home.parent)
    with pytest.raises(JazzLabError, match=cause):
        backup.restore(home, packed)
    assert files(home.parent) == before
