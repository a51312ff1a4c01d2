"""Speculative constant time, and signatures that are given or inferred."""

import pytest

from jazzlab import JasminError, Program
from jazzlab.checks.constant_time.speculative import check_speculative
from jazzlab.display.verdict import verdict_view

HELPERS = """
u64[4] table = {3, 2, 1, 0};
inline fn branches(reg u64 n) { if (n == 0) { } }
inline fn scribble(reg u64 p k) { [p + 64] = k; }
inline fn fence() -> #[msf] reg u64 { reg u64 m; m = #init_msf(); return m; }
inline fn mask(reg u64 x, #[msf] reg u64 m) -> reg u64 { x = #protect(x, m); return x; }
"""
LOAD = "x = 0; if (i < 4) { x = table[i]; } "
TRACKED = (
    "x = 0; if (i < 4) { m = #update_msf(i < 4, m); x = table[i]; } else { m = #update_msf(!(i < 4), m); } "
)
STRAY = "if (i < 4) { a[i] = k; } "
LEAK = "[p + x] = 0;"


def program(body, start="m = #init_msf();"):
    return Program(
        HELPERS + '#[sct = "transient * transient * secret -> ()"] export fn f(reg u64 p i k) {\n'
        "reg u64 x m n; reg bool b; stack u64 s; stack u64[4] a; inline int j;\n"
        f"reg ptr u64[4] q; reg ptr u64[2] half; stack ptr u64[4] saved;\n{start}\n{body}\n}}"
    )


def embedded(body, **options):
    return check_speculative(program(body, **options).module.functions["f"])


SAFE = [
    LOAD,
    LOAD + "m = #init_msf();" + LEAK,
    LOAD + "m = fence();" + LEAK,
    TRACKED + "x = #protect(x, m);" + LEAK,
    TRACKED + "n = #mov_msf(m); x = mask(x, n);" + LEAK,
    "x = table[3];" + LEAK,
    "s = i; [p] = k; x = s; x = #protect(x, m);" + LEAK,
    "x = [p]; #declassify(x); x = #protect(x, m);" + LEAK,
    "while { b = i < 9; } (b) { m = #update_msf(b, m); i += 1; } m = #update_msf(!b, m);"
    "x = table[i]; x = #protect(x, m);" + LEAK,
    "x = table[i]; for j = 0 to 2 { #[inline] if (j == 1) { x = #protect(x, m); } }" + LEAK,
]


@pytest.mark.parametrize("body", SAFE)
def test_protected_code_holds(body):
    assert embedded(body).status == "holds"


@pytest.mark.parametrize(
    "body",
    [
        LOAD + LEAK,
        LOAD + "if (x == 42) { [p] = 0; }",
        LOAD + "n = 1000; x |= 1; n = n / x;",
        LOAD + "x = #protect(x, m);" + LEAK,
        "if (i < 4) { x = table[i]; x = #protect(x, m);" + LEAK + "}",
        "if (i < 4) { x = table[i]; x = mask(x, m);" + LEAK + "}",
        "if (i < 4) { m = #update_msf(i < 400, m); x = table[i]; x = #protect(x, m);" + LEAK + "}",
        "if (i < 4) { x = table[i]; i = 0; m = #update_msf(i < 4, m); x = #protect(x, m);" + LEAK + "}",
        "n = #mov_msf(m);" + TRACKED + "x = #protect(x, n);" + LEAK,
        "s = 0;" + STRAY + "x = s;" + LEAK,
        "x = 0; #spill(x); if (i < 4) { scribble(p, k); } #unspill(x);" + LEAK,
        "if (i == 0) { s = 0; } m = #init_msf(); if (i == 0) { x = s;" + LEAK + "}",
        "if (i < 4) { x = [p]; #declassify(x);" + LEAK + "}",
    ],
)
def test_a_leak_comes_with_the_mispredicted_branch_and_two_runs(body, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    monkeypatch.setattr("jazzlab.checks.constant_time.speculative.witness.SEARCH_SECONDS", 60)
    monkeypatch.setattr("jazzlab.checks.constant_time.verdicts.SEARCH_SECONDS", 60)
    leaky = program(body)
    verdict = leaky.check_ct("f", speculative=True)
    assert leaky.check_ct("f").status == "holds" and verdict.status == "fails"
    *same, (first, second) = verdict.witness.steps
    assert verdict.witness.branch.text in ("i < 4", "i == 0")
    assert first.seen != second.seen and all(a.seen == b.seen for a, b in same)
    assert len({run["i"] for run in verdict.witness.arguments}) == 1
    assert "wrong guess" in verdict_view(verdict).html


@pytest.mark.parametrize(
    "body",
    [
        "branches(i); x = table[i]; x = #protect(x, m);" + LEAK,
        "#spill(m); #unspill(m); x = table[i]; x = #protect(x, m);" + LEAK,
        "m += 0; x = table[i]; x = #protect(x, m);" + LEAK,
        "x = 0; while (i < 4) {" + LEAK + "x = table[i]; i += 1; }",
        "for j = 0 to 4 { a[j] = 0; } half = a[i:2]; x = half[0];" + LEAK,
        "s = 0; half = a[i:2]; half[0] = k; x = s;" + LEAK,
        # Even a public value, stored astray, may redirect a saved pointer.
        "for j = 0 to 4 { a[j] = 0; } q = a; saved = q; [p] = 7; q = saved; x = q[0];" + LEAK,
        "[p] = k; x = table[0];" + LEAK,
        "if (i != 0) { _, _, _, _, b, x = #SHL(p, i); if (b) { [p] = 0; } }",
        "x = table[i]; #[inline] if (i == 0) { } x = #protect(x, m);" + LEAK,
        "x = table[i]; a = #randombytes(a); x = #protect(x, m);" + LEAK,
    ],
)
def test_subtler_leaks_fail(body):
    assert embedded(body).status == "fails"


def test_the_caller_may_be_misspeculating():
    verdict = program("[p] = 0;", start="").check_ct("f", speculative=True)
    assert verdict.status == "fails" and "transient" in verdict.steps[0].message
    assert verdict.witness is None or verdict.witness.branch is None


@pytest.mark.parametrize(
    ("annotation", "says"),
    [
        ("", '#[sct = "transient -> ()"]'),
        ('#[ct = "public -> ()"]', "no complete #[sct]"),
        ('#[sct = "public -> ()"]', "may be misspeculating"),
        ('#[sct = "msf -> ()"]', "may be misspeculating"),
        ('#[sct = "{ptr: transient, val: transient} -> ()"]', "takes one level"),
    ],
)
def test_a_missing_or_wrong_signature_is_unknown(annotation, says):
    verdict = Program(annotation + "export fn f(reg u64 p) { _ = #init_msf(); [p] = 0; }").check_ct(
        "f", speculative=True
    )
    assert verdict.status == "unknown" and says in str(verdict)


def test_other_targets_are_unknown():
    source = '#[sct = "transient -> transient"] export fn f(reg u32 x) -> reg u32 { x = x; return x; }'
    arm = Program(source, arch="arm-m4")
    for verdict in arm.check_ct("f", speculative=True), arm.infer_ct("f", speculative=True):
        assert verdict.status == "unknown" and "x86-64 only" in verdict.message


def test_results_and_callees_are_held_to_their_signatures():
    source = '#[sct = "transient -> public"] fn g(reg u64 x) -> reg u64 { return x; }'
    caller = '#[sct = "secret -> ()"] export fn f(reg u64 k) { reg u64 x = 0; x = g(x); }'
    functions = Program(source + caller).module.functions
    assert [check_speculative(functions[name]).status for name in "gf"] == ["fails", "fails"]


@pytest.mark.needs("jasmin-ct")
def test_both_checkers_run_and_a_dispute_is_loud():
    agreed = program(SAFE[3]).check_ct("f", speculative=True)
    assert agreed.status == "holds" and len(agreed.opinions) == 2
    # jasmin-ct does not unroll, so to it the index may be out of bounds.
    disputed = program("x = 0; for j = 0 to 2 { x += table[j]; }" + LEAK).check_ct("f", speculative=True)
    assert disputed.status == "fails" and "THE CHECKERS DISAGREE" in str(disputed)


LOOKUP = """namespace N { u64 one = 1; #[ct = "public * public * public -> secret",
    sct = "transient * transient * transient -> secret"]
export fn f(reg u64 p i k) -> reg u64 { _ = #init_msf(); k = k; k += [p + i]; return k; } }"""


@pytest.mark.parametrize(("speculative", "public"), [(False, "public"), (True, "transient")])
def test_a_given_signature_replaces_the_functions_own(speculative, public):
    def check(signature):
        return Program(LOOKUP).check_ct("N::f", speculative=speculative, signature=signature)

    holds, fails = (
        check(f"{public} * {public} * secret -> secret"),
        check(f"{public} * secret * secret -> secret"),
    )
    assert holds.status == "holds" and "not in the source" in holds.covers[-1]
    assert fails.status == "fails" and not fails.disputed
    assert all(opinion.line == 3 for opinion in fails.opinions)
    assert check("secret -> secret").status == "unknown"
    with pytest.raises(JasminError, match="cannot contain"):
        check('secret"] fn')


@pytest.mark.parametrize(("speculative", "public"), [(False, "public"), (True, "transient")])
def test_inference_shows_the_least_that_is_public_and_never_holds(speculative, public):
    verdict = Program(LOOKUP).infer_ct("N::f", speculative=speculative)
    assert verdict.status == "unknown" and f'"{public} * {public} * secret -> secret"' in verdict.hint
    leaky = Program("export fn f(reg u64 p) { _ = #init_msf(); p = [p]; [p] = 0; }")
    assert "no signature holds" in leaky.infer_ct("f", speculative=speculative).message
