"""Cells, errors and help, through a real kernel."""

import time

import pytest
from notebook_helpers import Notebook

NEXT = "export fn next(reg u64 x) -> reg u64 {\n  reg u64 y = x;\n  y += 1;\n  return y;\n}\n"


def test_definitions_and_commands_share_a_cell(notebook):
    result = notebook.succeed(f"{NEXT}%call answer = next(41)\n%call next(answer) --engine interpreter")
    assert "Defined next" in result.text
    assert "= 42 " in result.text
    assert "= 43 " in result.text
    assert {message["msg_type"] for message in result.messages} == {"status", "execute_input", "display_data"}


@pytest.mark.parametrize("header", ["\n\n", "%%jasmin\n\n", "\n%%jasmin\n", "%help\n\n", "\r\n\r\n"])
def test_an_error_points_at_the_line_in_the_editor(notebook, header):
    result = notebook.run(f"{header}fn f() {{ reg u64 x; x = nowhere; }}")
    assert result.ename == "JasminError"
    assert f"cell {result.reply['execution_count']}, line 3" in result.error
    source, carets = result.error.splitlines()[1:3]
    assert source[carets.index("^") : len(carets)] == "nowhere"
    assert "Traceback" not in result.error


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%call", "expected a call"),
        ("%call next(", "cannot read the call"),
        ("%call next(x=1)", "expected a call"),
        ("%call next(unbound)", "NameError"),
        ("%call next(1 / 0)", "ZeroDivisionError"),
        ("%call next(1, 2)", "next"),
        ("%call nxt(1)", "Did you mean next"),
        ("%call next(1) --engine fast", "Choose from"),
        ("%cal next(1)", "Did you mean %call"),
        ("%save out/", "needs a file name"),
        ("%ct", "needs the name"),
        ("%trace next(1) --steps 0", "whole number"),
        ("%trace next(1) --in other", "no step to show"),
        ("%%jasmin fn f() {}", "Code starts on the next line"),
        ("%%pyhton\nprint(1)", "Did you mean %%python"),
        ("// first\n%%python\nprint(1)", "first line"),
        ("import os\nprint(1)", "%%python"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(notebook, cell, message):
    notebook.succeed(NEXT)
    result = notebook.run(cell)
    assert message in result.error
    assert result.ename != "InternalError"
    assert "Traceback" not in result.error


def test_a_fault_in_jazzlab_is_owned_up_to_without_a_traceback(notebook):
    notebook.succeed(
        "%%python\nimport jazzlab.magics.commands.ct as ct\nkept, ct.run = ct.run, lambda *_: {}['key']"
    )
    result = notebook.run("%ct next")
    notebook.succeed("%%python\nct.run = kept")
    assert result.ename == "InternalError"
    assert "KeyError" in result.error
    assert len(result.error.splitlines()) == 2


def test_a_warning_is_shown_once(notebook):
    assert "Warning" in notebook.succeed("inline fn wide() -> reg u8 { reg u8 x = 300; return x; }").text
    assert "Warning" not in notebook.succeed("param int UNRELATED = 1;").text


def test_an_export_function_that_cannot_compile_says_so_and_can_be_interpreted(notebook):
    crowded = """export fn crowded(reg u64 x) -> reg u64 {
      reg u64[20] t; inline int i;
      for i = 0 to 20 { t[i] = x; t[i] += i; }
      for i = 0 to 20 { x += t[i]; }
      return x;
    }"""
    assert "crowded is defined, but does not compile" in notebook.succeed(crowded).text
    assert "= 190 " in notebook.succeed("%call crowded(0) --engine interpreter").text


def test_require_looks_beside_the_notebook_and_in_the_examples(notebook, folder):
    (folder / "lib").mkdir()
    (folder / "beside.jinc").write_text("param int BESIDE = 1;")
    (folder / "lib" / "named.jinc").write_text("param int NAMED = 1;")
    result = notebook.succeed(
        '%%jasmin Lib=lib\nrequire "beside.jinc" "poly1305/scalar.jazz"\nfrom Lib require "named.jinc"'
    )
    assert all(name in result.text for name in ("BESIDE", "NAMED", "poly1305_scalar"))


def test_python_cells_reach_the_program_and_the_specifications(notebook):
    notebook.succeed('require "poly1305/scalar.jazz"')
    cell = """%%python
from jazzlab.notebook import program, spec
poly, tag = spec("poly1305"), bytearray(16)
program().call("poly1305_scalar", tag, poly.MESSAGE, len(poly.MESSAGE), poly.KEY)
print(tag == poly.TAG)"""
    assert notebook.succeed(cell).text.strip() == "True"
    assert "poly1305" in notebook.run("%%python\nspec('absent')").error


def test_a_command_in_a_python_function_sees_its_variables(notebook):
    notebook.succeed(NEXT)
    assert "= 8" in notebook.succeed("%%python\nx = 1\ndef show(x):\n    %call next(x)\nshow(7)").text


def test_python_magics_keep_working(notebook, folder):
    assert "Wall time" in notebook.succeed("%%python\n%time sum(range(9))").text
    assert folder.name in notebook.succeed("%pwd").text
    notebook.succeed("%%writefile written.jinc\nparam int WRITTEN = 1;")
    assert "WRITTEN" in notebook.succeed('require "written.jinc"').text


@pytest.mark.parametrize(
    "engine", ["interpreter", pytest.param("embedded", marks=pytest.mark.needs("native"))]
)
def test_an_interrupt_stops_an_endless_loop_and_keeps_the_definitions(notebook, engine):
    notebook.succeed(NEXT + "export fn spin(reg u64 x) -> reg u64 { while (x != 0) { x |= 1; } return x; }")
    notebook.succeed(f"%call spin(0) --engine {engine}")
    request = notebook.send(f"%call spin(print('started', flush=True) or 1) --engine {engine}")
    next(message for message in notebook.outputs(request) if message["msg_type"] == "stream")
    time.sleep(0.3)
    notebook.manager.interrupt_kernel()
    result = notebook.wait(request)
    assert result.ename == "KeyboardInterrupt"
    assert len(result.error.splitlines()) == 1
    assert "= 2" in notebook.succeed(f"%call next(1) --engine {engine}").text


@pytest.mark.parametrize(
    ("code", "match"),
    [
        ("x = nex", "next"),
        ("x = #VPSHU", "#VPSHUFB"),
        ("x = #VPADD_4", "#VPADD_4u64"),
        ("() = #unsp", "#unspill"),
        ("%tr", "%trace"),
        ("%asm ne", "next"),
        ("%asm next --ar", "--arch"),
        ("%asm next --arch ri", "riscv"),
        ("%call next(a_python_var", "a_python_variable"),
        ('require "poly1305/sca', "poly1305/scalar.jazz"),
        ("%%python\na_python_var", "a_python_variable"),
        ("%%eas", "%%easycrypt"),
    ],
)
def test_completion(notebook, code, match):
    notebook.succeed(NEXT)
    notebook.succeed("%%python\na_python_variable = 1")
    assert match in notebook.complete(code)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("y = next", "// Counts.\nexport fn next(reg u64 x)"),
        ("y = next(1 + (2), ", "export fn next"),
        ("%call next(", "export fn next"),
        ("%call", "--engine"),
        ("x = #DIV_32", "timing depends"),
        ("x = #VPMULU(a, ", "vpmuludq"),
        ("b = #copy_32", "copies an array"),
        ("%%python\nlen", "number of items"),
    ],
)
def test_shift_tab(notebook, code, text):
    notebook.succeed(f"// Counts.\n{NEXT}")
    assert text in notebook.inspect(code)


def test_load_ext_brings_it_all_to_a_python_notebook(tmp_path):
    with Notebook("python3", cwd=tmp_path) as python:
        python.succeed("%load_ext jazzlab")
        python.succeed(f"%%jasmin\n{NEXT}")
        python.succeed("%%python\nx = 6")
        assert "= 7" in python.succeed("%call next(sum({x}))").text
        result = python.run("\n%%jasmin\n\n  fn f() { y = 1; }")
        assert "line 4" in result.error
        assert "Traceback" not in result.error
