"""Corners in which the engines once read one program differently. Random programs found most of them."""

import pytest
from compiler_helpers import function, result

from jazzlab import JasminError, Program
from jazzlab.engines import COMPILERS
from jazzlab.settings import find_tool

EXCHANGE = """
#[ct = "public -> public"]
export fn f(reg u64 n) -> reg u64 {{
  stack u64[2] t; reg u64 i; reg u64[2] r;
  t[0] = 1; t[1] = 0; i = 0; r[0] = 0; r[1] = 1; n = 2;
  while {{
    {} // <-
    n -= 1;
  }} (n != 0)
  n = t[1];
  return n;
}}"""


def refusals(program):
    errors = []
    for compiler in COMPILERS if find_tool("jasminc") else ["embedded"]:
        with pytest.raises(JasminError) as caught:
            program.assembly(engine=compiler)
        errors.append(caught.value)
    return errors


@pytest.mark.parametrize("both", ["t, t", "r[0], r[0]", "r[0], r[i]"])
def test_the_last_of_two_equal_destinations_wins(both):
    body = f"reg u64[2] r; i = 0; {both} = #MULX(a, b); a = {both.split(',')[0]};"
    assert result(function(body), 2**63 + 5, 6, needs=["bmi2"]) == 30


@pytest.mark.parametrize(
    "statement",
    ["i, t[i] = #XCHG(i, t[i]);", "i, t[i] = #swap(i, t[i]);", "r[0], t[r[0]] = #XCHG(r[0], t[r[0]]);"],
)
def test_an_index_that_changes_before_its_store_is_refused_and_nothing_holds(statement):
    program = Program(EXCHANGE.format(statement))
    for error in refusals(program):
        assert "the processor uses the old one" in error.message and error.line == 7
    value = program.call("f", 0, engine="interpreter")
    for verdict in (
        program.prove("f", ensures=f"res == {value}"),
        program.equiv("f", "f"),
        program.check_safety("f", engine="embedded"),
        program.check_ct("f"),
    ):
        assert (verdict.status, verdict.line) == ("unknown", 7)
    assert program.prove("f", ensures=f"res != {value}").status == "fails"


def test_an_exchange_may_not_write_its_own_index_after_the_store_either():
    for error in refusals(Program(EXCHANGE.format("t[i], i = #XCHG(t[i], i);"))):
        assert "overwrites `i`, which is part of its own address" in error.message and error.line == 7


def test_an_exchange_may_write_another_cell_of_the_array_that_holds_its_index():
    source = EXCHANGE.format("r[0], t[r[1]] = #XCHG(r[0], t[r[1]]);")
    assert result(source, 0) == 0
    assert Program(source).prove("f", ensures="res == 0")


@pytest.mark.parametrize("kind", ["", "export "])
def test_two_functions_with_one_label_are_named(kind):
    before = f"namespace m {{ {kind}fn h() {{}} }} {kind}fn m__h() {{}}"
    for error in refusals(Program(function("m::h(); m__h();", before))):
        assert "`m::h` and `m__h` would both have the label `m__h`" in error.message


def test_an_inlined_function_has_no_label():
    adder = "fn {}(reg u64 x) -> reg u64 {{ x += {}; return x; }}"
    before = f"namespace m {{ inline {adder.format('h', 10)} }} {adder.format('m__h', 200)}"
    assert result(function("a = a; a = m::h(a); a = m__h(a);", before), 1, 0) == 211


@pytest.mark.parametrize("definition", ["fn h() {}", "type h = u64;"])
def test_a_function_or_type_in_a_namespace_may_not_hide_another(definition):
    with pytest.raises(JasminError, match="`m::h` would hide the") as caught:
        Program(f"{definition} namespace m {{ {definition} }}")
    assert "DISAGREE" not in str(caught.value)
    assert result(function("a = b;", f"namespace m {{ {definition} }} {definition}"), 1, 2) == 2


def test_a_pattern_does_not_overwrite_a_variable_with_the_name_of_a_flag():
    body = 'inline bool _zf_; _zf_ = false; ?{ "==" = c } = #CMP(a, b); if (_zf_) { a = 7; }'
    assert result(function(body), 1, 1) == 1


def test_an_export_cannot_return_a_constant_pointer():
    program = Program("export fn f(reg const ptr u8[2] a) -> reg const ptr u8[2] { return a; }")
    assert "returns a constant pointer" in refusals(program)[0].message


@pytest.mark.parametrize(
    ("before", "clash"),
    [
        ("namespace m { u64 G = 1; } u64 m__G = 2;", "`m::G` and `m__G`"),
        ("u64 G = 1; export fn glob_data() {}", "`glob_data`"),
    ],
)
def test_globals_whose_labels_clash_are_named(before, clash):
    program = Program(function("a = b;", before))
    assert all(clash in error.message for error in refusals(program))
    assert result(function("a = b;", before), 1, 2) == 2  # `f` by itself needs none of them


def test_a_global_may_hide_another():
    assert (
        result(
            function(
                "a = g(); a += G;", "u64 G = 1; fn g() -> reg u64 { reg u64 r = G; return r; } u64 G = 2;"
            ),
            0,
            0,
        )
        == 3
    )
