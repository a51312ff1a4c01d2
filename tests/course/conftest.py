import pytest

from jazzlab.course.exercises import load_exercise


@pytest.fixture
def written(tmp_path):
    """Makes a private exercise from the part of its file that matters to a test."""

    def write(language, body, name="private"):
        path = tmp_path / "exercises" / f"{name}.toml"
        path.parent.mkdir(exist_ok=True)
        head = f'format = 1\ntitle = "<T>"\ndifficulty = "easy"\nlanguage = "{language}"\nstatement = "S"\n'
        path.write_text(head + body, encoding="utf-8")
        return load_exercise(path)

    return write


@pytest.fixture
def without_tools(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
