"""Inlining, unrolling and what is known at compile time."""

import pytest
from compiler_helpers import code, function, mnemonics, refusal, result

TWICE = "inline fn twice(reg u64 n) -> reg u64 { n += n; return n; }  // <-"


def test_an_inlined_call_costs_nothing():
    assert code(function("a = twice(a); a = twice(a);", TWICE)) == code(function("a += a; a += a;"))


def test_a_copy_stays_when_the_callee_changes_what_the_caller_needs():
    helper = "inline fn cap(reg u64 n) -> reg u64 { if (n > 9) { n = 9; } return n; }"
    assert result(function("t = cap(a); a += t;", helper), 100, 0) == 109


def test_results_that_are_exchanged_round_a_loop():
    helper = """inline fn step(reg u64 p q) -> reg u64, reg u64 {
      reg u64 r; r = p; r += q; p = q; q = r; return p, q;
    }"""
    assert result(function("t = 1; while (b > 0) { a, t = step(a, t); b -= 1; }", helper), 0, 10) == 55


def test_an_error_in_a_callee_shows_the_call():
    error = refusal(function("t = twice(a);\n a += t;", TWICE), "over `a`", "the call of `twice`")
    assert error.related[-1].span.text == "t = twice(a);"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for i = 3 downto 0 { a <<= 4; a += i; }", 0x321),
        ("inline int j; for i = 0 to 4 { for j = 0 to i { a += 1; } }", 6),
        ("for i = 0 to 4 { if (i % 2 == 1) { a += 10 * i; } }", 40),
        ("for i = 0 to 2 { i = 7; } a += i;", 7),
        ("i = TABLE[2]; a += i;", 30),
        ("i = 2; while (a < 5) { a += i; if (false) { i = 3; } }", 6),
        ("global u64 g; g = 6 * 7; a += g;", 42),
        ("i = (uint) b; reg ptr u64[3] p = TABLE; a = p[i + 1];", 30),
    ],
)
def test_compile_time_values(body, expected):
    assert result(function(body, "u64[3] TABLE = {10, 20, 30};"), 0, 1) == expected


def test_a_constant_branch_leaves_no_jump():
    assert mnemonics(function("if (1 < 2) { a ^= b; } else { a = (a ^ b) & b; }")).count("xorq") == 1
    assert not any(name.startswith("j") for name in mnemonics(function("while (false) { a += 1; }")))


@pytest.mark.parametrize(
    ("body", "cause", "hint"),
    [
        ("for i = 0 to b { a += 1; }", "cannot be unrolled", "while"),
        ("i = 0; while (a < b) { a += i; i += 1; }", "`i` is `inline`", "reg u64 i"),
        ("i = 0; if (b > 0) { i = 1; } a += i;", "`i` is `inline`", "reg u64 i"),
        ("#[inline] if (a < b) { a = 0; }", "not known at compile time", "Remove"),
        ("reg int n; n = 1; a += n;", "`reg int`", "inline int"),
    ],
)
def test_refusals(body, cause, hint):
    refusal(function(body), cause, hint)
