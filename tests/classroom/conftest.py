import pytest

from jazzlab.cli import main


@pytest.fixture
def jazzlab(capsys):
    """Runs the command line, and gives its exit status and all that it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run
