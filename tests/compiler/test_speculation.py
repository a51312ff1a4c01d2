"""The operators that harden code against speculation."""

import pytest
from compiler_helpers import function, mnemonics, refusal, result

START = "reg u64 msf = #init_msf(); "
GUARDED = START + "c = a < b; if (c) { msf = #update_msf(c, msf); a = #protect(a, msf); }"


def test_a_guarded_value_is_fenced_masked_and_unchanged():
    assert {"lfence", "cmovnb", "orq"} <= set(mnemonics(function(GUARDED)))
    assert result(function(GUARDED), 1, 2) == 1


def test_the_flag_passes_through_a_loop_a_call_and_an_mmx_register():
    helper = "fn keep(reg u64 n m) -> reg u64, #[msf] reg u64 { n = #protect(n, m); return n, m; }"
    body = """while { c = a < b; } (c) { msf = #update_msf(c, msf); a, msf = keep(a, msf); a += 2; }
              msf = #update_msf(!c, msf);
              #[mmx] reg u64 saved = #mov_msf(msf); msf = #mov_msf(saved); a = #protect(a, msf);"""
    assert result(function(START + body, helper), 0, 5) == 6


def test_pointers_and_vectors_are_protected():
    body = """stack u64[1] s; s[0] = a; reg ptr u64[1] p = s; p = #protect_ptr(p, msf);
              x = (128u) p[0]; x = #protect_128(x, msf); a = x;"""
    assert result(function(START + body), 9, 0, needs=["avx2"]) == 9


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("t = 0; a = #protect(a, t);", "ordinary word"),
        (START + "t = msf; a = #protect(a, t);", "ordinary word"),
        (START + "#spill(msf); #unspill(msf); a = #protect(a, msf);", "ordinary word"),
        (START + "t = #init_msf(); a = #protect(a, msf);", "no longer"),
        (GUARDED.replace("(c, msf)", "(!c, msf)"), "not that of the branch"),
        ("[a] = #init_msf();", "must be in a register"),
    ],
)
def test_refusals(body, cause):
    refusal(function(body), cause)
