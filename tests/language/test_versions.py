"""What changed after Jasmin 2026.03. Each test holds with either version of jasminc, and with none."""

import re

import pytest
from compiler_helpers import function

from jazzlab import JasminError, Program, toolchain
from jazzlab.compiler import compile_module
from jazzlab.errors import Unsupported
from jazzlab.language import flatten, load
from jazzlab.source import Source

EMPTY_SLICE = "stack u64[1] s; s[0] = b; s[0:0] = s[0:0]; a += s[0];"
ASSERTION = 'assert("set", is_var_init(b)); a += b;'


def accepted_by_jasminc(source):
    try:
        toolchain.compile_listing(flatten(load(Source.of(source))))
    except JasminError:
        return False
    return True


def warnings(program):
    return " ".join(remark.message for remark in program.warnings)


@pytest.mark.needs("native")
@pytest.mark.parametrize(
    ("body", "expected", "warning"),
    [
        ("for i = -1 to 3 { a += max(i, 1) * 10 + min(i, 0); }", 5 + 50 - 1, "after 2026.03 has `max`"),
        ("c = #BT(a, b); a = b if c;", 2, "only in Jasmin 2026.03"),
        ("_, c, _, _ = #BT(a, b); a = b if c;", 2, "only in Jasmin after 2026.03"),
        ("_, c, _, _, a = #BTR(a, b); _, a += a + c;", 3, "only in Jasmin after 2026.03"),
        ("?{CF = c}, a = #BTS(a, 1); a = b if c;", 7, None),
        ("?{}, a = (64u) #AND_64(a, a);", 5, "changes nothing"),
    ],
)
def test_both_versions_are_read_and_what_only_one_accepts_has_a_warning(body, expected, warning):
    program = Program(function(body))
    assert [program.call("f", 5, 2, engine=e) for e in ("interpreter", "embedded")] == [expected] * 2
    assert warning in warnings(program) if warning else not program.warnings


@pytest.mark.needs("jasminc")
def test_jasminc_takes_one_list_of_results_for_a_bit_test_and_always_the_pattern():
    spellings = ["c", "_, c, _, _", "?{CF = c}"]
    short, long, pattern = (accepted_by_jasminc(function(f"{s} = #BT(a, b); a = b if c;")) for s in spellings)
    assert pattern and short != long


def test_a_bit_test_leaves_the_overflow_flag_undefined():
    with pytest.raises(JasminError, match="`c` is read while it is uninitialised"):
        Program(function("?{OF = c} = #BT(a, b); a = b if c;")).call("f", 1, 2, engine="interpreter")
    across = "reg bool o; ?{{{} = o}} = #CMP(a, b); ?{{CF = c}} = #BT(a, b); a = b if c; a = b if o;"
    with pytest.raises(JasminError, match="overwrites the flag OF"):
        compile_module(Program(function(across.format("OF"))).module)
    assert "cmove" in compile_module(Program(function(across.format("ZF"))).module).text


@pytest.mark.parametrize(
    ("operand", "warned"), [("[:u128 b]", True), ("[#aligned :u128 b]", False), ("x", False)]
)
def test_an_sse_operand_in_memory_should_say_that_it_is_aligned(operand, warned):
    program = Program(function(f"x = [:u128 a]; x = #AESENC(x, {operand}); [:u128 a] = x;"))
    assert ("`#aligned`" in warnings(program)) == warned


def test_a_safety_predicate_is_left_to_jasminc():
    with pytest.raises(Unsupported, match="has no `is_var_init`"):
        Program(function(ASSERTION)).call("f", 1, 2, engine="interpreter")


@pytest.mark.needs("jasminc", "native")
@pytest.mark.parametrize("kind", ["export fn", "inline fn"])
@pytest.mark.parametrize(
    "body", [EMPTY_SLICE, ASSERTION, "stack u64[0] unused; a += b;", "a += b * 0 + min(2, 3);"]
)
def test_what_jasminc_accepts_runs_through_it(body, kind):
    source = function(body)
    if accepted_by_jasminc(source):
        run = Program(source.replace("export fn", kind)).run("f", 1, 2)
        assert (run.value, run.engine) == (3, "jasminc")
    else:
        with pytest.raises(JasminError):
            Program(source).call("f", 1, 2, engine="jasminc")


@pytest.mark.needs("jasminc")
def test_the_embedded_engine_says_that_it_disagrees():
    program = Program(function("stack u64[0] unused; a += b;"))
    with pytest.raises(Unsupported, match=r"DISAGREE: jasminc \S+ .*accepts this.*cannot have 0 elements"):
        program.call("f", 1, 2, engine="interpreter")
    assert program.prove("f", ensures="res == (a + b) % 2**64").status == "unknown"


@pytest.mark.needs("jasminc")
def test_jasminc_refusing_an_unaligned_operand_is_explained():
    with pytest.raises(JasminError, match="needs its memory operand to be aligned"):
        toolchain.compile_listing(Program(function("x = #VMOVDQA([:u128 b]); [:u128 a] = x;")).listing)


@pytest.mark.needs("jasminc")
def test_jasminc_takes_an_sse_operand_that_says_that_it_is_aligned():
    program = Program(function("x = [:u128 a]; x = #AESENC(x, [#aligned :u128 b]); [:u128 a] = x;"))
    assert re.search(r"aesenc\s+\(%", toolchain.compile_listing(program.listing).text)


@pytest.mark.needs("jasminc", "native")
@pytest.mark.parametrize("engine", ["interpreter", "embedded", "jasminc", "reference"])
def test_a_function_with_a_contract_runs(engine):
    program = Program("""
        #[safety = { requires = is_arr_init(t, 0, 4) && i < 4, ensures = is_arr_init(t, 0, 4) }]
        export fn clear(reg ptr u8[4] t, reg u64 i) -> reg ptr u8[4] { t[i] = 0; return t; }
    """)
    assert list(program.call("clear", bytearray([1, 2, 3, 4]), 2, engine=engine)) == [1, 2, 0, 4]
