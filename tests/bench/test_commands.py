"""%bench, %profile, %timing and %residue in a real kernel."""

import pytest
from notebook_helpers import Notebook

pytestmark = pytest.mark.needs("native")

SOURCE = """
export fn f(reg u64 p n) -> reg u64 { reg u64 r; r = 0; while (n != 0) { n -= 8; r ^= [p + n]; } return r; }
export fn g(reg u64 n p) -> reg u64 { reg u64 r; r = f(p, n); return r; }
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with Notebook("jasmin", cwd=tmp_path_factory.mktemp("bench")) as notebook:
        notebook.succeed(SOURCE)
        yield notebook


def pictures(result):
    return [m["msg_type"] for m in result.messages if "image/png" in m["content"].get("data", {})]


def test_one_plot_is_updated_in_place(notebook):
    result = notebook.succeed("%bench r = f(randbytes(n), n) g(n, randbytes(n)) --seconds 0.05")
    first, *later = pictures(result)
    assert (first, set(later)) == ("display_data", {"update_display_data"})
    assert "['f', 'g']" in notebook.succeed("%%python\nprint(r.labels)").text


def test_an_interrupt_keeps_the_plot(notebook):
    request = notebook.send("%bench kept = f --args (bytes(n), n) --lengths range(8, 8000, 8) --seconds 100")
    next(message for message in notebook.outputs(request) if "Measuring" in str(message["content"]))
    notebook.manager.interrupt_kernel()
    result = notebook.wait(request)
    assert result.ename == "KeyboardInterrupt"
    assert "Interrupted" in result.html
    assert "True" in notebook.succeed("%%python\nprint(kept.cycles('f', 8) >= 0)").text


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("", "no function to time"),
        ("f", "no arguments for f"),
        ("f(nope, n)", "NameError"),
        ("f (bytes(n), n)", "does not follow a function's name"),
        ("f(bytes(n), n) f", "named twice"),
        ("f(bytes(n), n) --cpu zen9", "no model of a processor called 'zen9'"),
        ("f(bytes(n), n) absent.c", "no file absent.c"),
        ("f(bytes(n), n) --lengths 8 --seconds 0.01 --csv nowhere/a.csv", "cannot write"),
    ],
)
def test_mistakes_are_explained(notebook, line, complaint):
    assert complaint in notebook.run(f"%bench {line}").error


def test_profile(notebook):
    result = notebook.succeed("%profile p = g(800, randbytes(800)) --samples 1")
    assert "100 passes" in result.html
    assert "101" in notebook.succeed("%%python\nprint(p.line('while').ran)").text
    assert "expected a call" in notebook.run("%profile").error


@pytest.mark.needs("llvm-mca")
def test_the_prediction_is_a_plot_of_its_own(notebook):
    result = notebook.succeed("%bench f --per-call --args (bytes(8), 8) --seconds 0.01 --cpu 'Zen 2'")
    assert pictures(result).count("display_data") == 2
    assert "Modelled, not measured: cycles per call on Zen 2" in result.html


def test_timing_and_residue(notebook):
    timing = notebook.succeed("%timing f(bytes(16), 16) --seconds 0.05")
    assert pictures(timing)
    assert "measurements" in timing.html
    assert "With stack zeroisation" in notebook.succeed("%residue f(bytes(16), 16)").html
