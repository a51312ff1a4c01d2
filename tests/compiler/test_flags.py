"""Conditions, carries and control flow."""

import operator

import pytest
from compiler_helpers import function, mnemonics, refusal, result

ONES = 2**64 - 1
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize("sign", ["u", "s"])
@pytest.mark.parametrize("symbol", COMPARISONS)
def test_comparisons_in_branches_moves_and_patterns(symbol, sign):
    test = f"a {symbol}{sign} b"
    body = f"""t = 0; if ({test}) {{ t = 1; }} u = t; u += 2; t = u if {test};
               ?{{ "{symbol}{sign}" = c }} = #CMP(a, b); if (!c) {{ }} else {{ t += 4; }} a = t;"""
    for a, b in [(1, 1), (1, 2), (-1, 1)]:
        holds = COMPARISONS[symbol](a if sign == "s" else a & ONES, b)
        assert result(function(body), a & ONES, b) == (7 if holds else 0)


def test_a_carry_survives_moves_and_lea():
    assert result(function("c, a += b; t = 5; b = t + 2 * t; _, a += b + c;"), ONES, 2) == 17


def test_a_bool_is_compared_once_however_often_it_is_used():
    assert mnemonics(function("c = a < b; t = 1; a = t if c; a = b if !c;")).count("cmpq") == 1


def test_a_bool_set_before_a_loop_and_at_its_end():
    assert result(function("c = a < b; while (c) { a += 3; c = a < b; }"), 0, 10) == 12


def test_a_loop_with_two_blocks():
    assert result(function("while { a += 10; } (b > 0) { b -= 1; a += 1; }"), 0, 2) == 32


def test_a_flag_crosses_a_real_call():
    helper = (
        "fn add(reg bool carry, reg u64 n) -> reg u64 { stack u64 s; s = n; _, n += s + carry; return n; }"
    )
    assert result(function("c, a += b; a = add(c, a);", helper), ONES, 3) == 5


def test_an_overwritten_carry_shows_where_it_was_set_and_is_needed():
    error = refusal(function("c, a += b;\n b ^= 1; // <-\n _, a += b + c;"), "overwrites the flag CF")
    assert [remark.span.text for remark in error.related] == ["c, a += b;", "_, a += b + c;"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("c = a < b; if (b == 0) { b = 1; } a = b if c;", "overwritten"),
        ("if (a > 0) { c = a < b; } else { c = a == b; } a = b if c;", "every path"),
        ("a = b if c;", "not set"),
        ("if (a < b && b < 9) { a = 0; }", "instruction of its own"),
        ("if (!(a < b)) { a = 0; }", "negated"),
        ("c = true; a = b if c;", "`reg bool`"),
        ("reg bool z; ?{ CF = c, ZF = z } = #CMP(a, b); a = b if c && z;", "no condition code"),
        ("?{ ZF = c } = #CMP(a, b); _, a += b + c;", "has to be in ZF"),
    ],
)
def test_refusals(body, cause):
    refusal(function(body), cause)
