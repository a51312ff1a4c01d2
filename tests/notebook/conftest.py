import pytest
from notebook_helpers import Notebook


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a folder with spaces")


@pytest.fixture(scope="module")
def notebook(folder):
    """One Jasmin kernel for a whole test file. Each test uses names of its own."""
    with Notebook("jasmin", cwd=folder) as notebook:
        yield notebook


@pytest.fixture
def jazzlab(capsys):
    """Runs the command line, and returns its exit status and all that it printed."""
    from jazzlab.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run
