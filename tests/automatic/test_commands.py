"""%equiv, %prove and %safety in a real kernel."""

import pytest
from notebook_helpers import Notebook

FUNCTIONS = """
inline fn twice(reg u64 x) -> reg u64 { x += x; return x; }
inline fn shifted(reg u64 x) -> reg u64 { x <<= 1; return x; }
inline fn rotated(reg u64 x) -> reg u64 { x <<r= 1; return x; }
export fn clear(reg u64 out n) { while (n > 0) { n -= 1; [:u8 out + n] = 0; } }
"""


@pytest.fixture(scope="module")
def notebook():
    with Notebook(env={"JAZZLAB_TOOLCHAIN": "none"}) as opened:
        opened.succeed(FUNCTIONS)
        opened.succeed("%%python\nLIMIT = 2**40")
        yield opened


def test_equiv_shows_both_outputs(notebook):
    assert "holds" in notebook.succeed("%equiv twice shifted").html
    different = notebook.succeed("%equiv twice rotated given x=2**63")
    assert "res = 0x0000000000000000 | 0x0000000000000001  <- differs" in different.text
    assert ">rotated</th>" in different.html


def test_prove_uses_python_names_and_plots(notebook):
    result = notebook.succeed("%prove twice requires x < LIMIT \\\n  ensures (res == 2 * x\n and res != 1)")
    assert "holds" in result.text
    assert "x &lt; LIMIT" in result.html
    assert "x 41.0" in result.text
    assert len(result.data("image/png")) == 1


def test_a_failed_contract_names_the_line(notebook):
    result = notebook.succeed("%prove shifted ensures res == 2 * x --no-plot")
    assert "fails" in result.text
    assert "line 3" in result.text
    assert result.data("image/png") == []


def test_safety(notebook):
    assert "bounded" in notebook.succeed("%safety clear given n=range(5), out=buffer(n)").text
    assert "n = 4" in notebook.succeed("%safety clear given n=range(5), out=buffer(3)").text


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("%equiv twice", "names of 2 functions"),
        ("%equiv twice missing", "missing"),
        ("%equiv twice shifted --timeout 0", "positive number"),
        ("%prove twice", "needs an `ensures`"),
        ("%prove twice ensures", "nothing follows"),
        ("%prove twice ensures res == y", "'y' is not defined"),
        ("%prove twice ensures res // 2 == x", "a division or a comment"),
        ("%safety clear ensures True", "no meaning here"),
        ("%safety clear --engine jasminc", "not available"),
    ],
)
def test_mistakes_are_explained(notebook, command, message):
    result = notebook.run(command)
    assert not result.ok
    assert message in result.error
    assert "Traceback" not in result.error
