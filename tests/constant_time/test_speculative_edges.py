"""Stores that miss their array, `global` locals, and the part of a signature that is about an address."""

import pytest

from jazzlab import Program
from jazzlab.checks.constant_time.speculative import check_speculative


def status(body):
    source = f"""
    inline fn zero(reg ptr u64[2] t) -> reg ptr u64[2] {{ t[0] = 0; t[1] = 0; return t; }}
    inline fn first(stack u64[2] of) -> reg u64 {{ reg u64 x; x = of[0]; return x; }}
    #[sct = "transient * transient * secret -> ()"]
    export fn f(reg u64 p i k) {{
      reg u64 x m; reg bool b; stack u64[2] a zeros; stack u64[4] wide; reg ptr u64[2] q; global u64 g;
      m = #init_msf();
      zeros[0] = 0; zeros[1] = 0;
      b = i < 4;
      if (b) {{ m = #update_msf(b, m); }} else {{ m = #update_msf(!b, m); }}
      {body}
      [p + x] = 0;
    }}"""
    return check_speculative(Program(source).module.functions["f"]).status


MASK = "q = #protect_ptr(q, m);"
RELOAD = "() = #spill(q); [p + i] = 0; () = #unspill(q);"


@pytest.mark.parametrize(
    ("before", "redirect", "after"),
    [
        ("q = a;", MASK, "q[0] = 0; a = q; x = a[0];"),
        ("q = a;", MASK, "q = zero(q); x = first(q);"),
        ("a[0] = k; a[1] = k; q = a;", MASK, "q = #copy(zeros); a = q; x = a[0];"),
        ("q = wide[2:2];", MASK, "q = zero(q); wide[2:2] = q; x = wide[2];"),
        ("q = wide[2:2];", RELOAD, "q = zero(q); wide[2:2] = q; x = wide[2];"),
    ],
)
def test_a_store_through_a_redirected_pointer_leaves_the_old_contents(before, redirect, after):
    assert status(before + redirect + after) == "fails"
    assert status(before + after) == "holds"
    assert status(before + redirect + after + "x = #protect(x, m);") == "holds"
    assert status(before + redirect + "_ = #init_msf();" + after) == "holds"


def test_a_masked_pointer_does_not_find_the_old_contents():
    assert status("q = a;" + MASK + "q = zero(q); x = q[0];") == "holds"


def test_a_missed_store_is_harmless_if_the_old_contents_are_public():
    assert status("q = zeros;" + MASK + "q[0] = 1; zeros = q; x = zeros[0];") == "holds"


@pytest.mark.parametrize(("promised", "expected"), [("public", "fails"), ("transient", "holds")])
def test_a_missed_store_counts_in_a_result(promised, expected):
    program = Program(f"""
    #[sct = "{{ ptr: transient, val: secret }} * msf -> {{ ptr: public, val: {promised} }}"]
    fn f(reg ptr u64[1] q, reg u64 m) -> reg ptr u64[1] {{
      stack u64[1] zero; zero[0] = 0; q = #protect_ptr(q, m); q = #copy(zero); return q;
    }}""")
    assert check_speculative(program.module.functions["f"]).status == expected


def test_assigning_a_global_local_does_not_undo_a_stray_store():
    assert status("[p + i] = k; g = 5; x = g;") == "fails"
    assert status("g = 5; x = g; [p + i] = k;") == "holds"


@pytest.mark.parametrize("address", ["secret", "{ n: secret, s: secret }"])
def test_the_ordinary_check_does_not_drop_the_level_of_an_address(address):
    program = Program("export fn f(reg ptr u64[2] q) -> reg u64 { reg u64 x; x = q[0]; return x; }")
    verdict = program.check_ct("f", signature=f"{{ ptr: {address}, val: public }} -> public")
    assert verdict.status == "unknown"
    assert "address of `q` is declared secret" in verdict.message
