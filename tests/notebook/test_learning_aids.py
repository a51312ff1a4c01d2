"""`%trace` on long, endless and faulty runs; help on one's own functions; modules beside a notebook."""

import pytest
from notebook_helpers import Notebook

from jazzlab import Program
from jazzlab.interpreter import trace

SOURCE = """
fn spin(reg u64 a) {
  while (a != 1) {
    a += 2;
  }
}
fn late(reg u64 a b) -> reg u64 {
  reg u64 x;
  while (a > 0) { a -= 1; b = a; }
  if (b > 0) { x = 1; }
  a += x;
  return a;
}
"""


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aids")
    (folder / "spec.py").write_text("ANSWER = 42")
    (folder / "lark.py").write_text("raise SystemExit('this must not replace the parser')")
    with Notebook(cwd=folder, env={"JAZZLAB_TOOLCHAIN": "none"}) as kernel:
        kernel.succeed(SOURCE)
        yield kernel


def test_an_endless_loop_shows_its_first_steps(notebook):
    text = notebook.succeed("%trace spin(0) --steps 5").text
    assert "may never end" in text and "line 3" in text.splitlines()[1]
    assert [line.strip() for line in text.splitlines() if "  a = " in line] == ["a = 0", "a = 2", "a = 4"]


def test_a_loop_is_stopped_only_past_the_limit():
    spin = Program(SOURCE).module.functions["spin"]
    assert trace(spin, 0, stop_after=100).stopped
    assert not trace(spin, 2**64 - 51, stop_after=100).stopped


@pytest.mark.parametrize("rounds", [1, 10_000])
def test_the_steps_shown_are_those_just_before_an_unset_read(notebook, rounds):
    result = notebook.run(f"%trace late({rounds}, 7) --steps 4")
    *_, branch, taken, statement, fault = map(str.strip, result.text.splitlines())
    assert branch.startswith(f"{3 * rounds + 3}  ") and "if (b > 0)" in branch and taken == "branch: false"
    assert statement.endswith("a += x;") and fault == "fault: `x` is read while it is uninitialised"
    assert f"Cut short: showing 4 of {3 * rounds + 3:,} steps" in result.text
    assert "uninitialised" in result.error


def test_a_whole_run_is_not_called_cut(notebook):
    assert "Cut short" not in notebook.succeed("%trace spin(1)").text


def test_help_shows_a_function_as_the_cell_has_it_now(notebook):
    code = (
        "// fn spin() {}\n\n// Twice.\ninline fn spin(reg u64 x) { if (x > 0) { x += x; } }\nfn g() { spin(y"
    )
    shown = notebook.inspect(code)
    assert shown.endswith("// Twice.\ninline fn spin(reg u64 x) { if (x > 0) { x += x; } }")
    assert "while (a != 1)" in notebook.inspect("spin(")


def test_python_finds_a_module_beside_the_notebook(notebook):
    assert notebook.succeed("%%python\nimport spec\nprint(spec.ANSWER)").text == "42\n"
