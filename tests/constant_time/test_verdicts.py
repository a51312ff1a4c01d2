"""The constant-time checker, alone and beside jasmin-ct."""

from dataclasses import replace

import pytest

from jazzlab import JasminError, Program
from jazzlab.checks.constant_time import check_ct, check_types
from jazzlab.display.leakage import leakage_view
from jazzlab.errors import Unsupported

HELPERS = """
inline fn same(reg u64 x) -> reg u64 { return x; }
fn test(reg u64 x) -> reg u64 { if (x > 3) { x = 3; } return x; }  // leaks
#[ct = "a * b -> {a, b}"] fn mix(reg u64 x y) -> reg u64 { x ^= y; return x; }
"""


def program(statements, signature="public * public * secret -> secret"):
    return Program(
        f'{HELPERS}#[ct = "{signature}"]\nexport fn f(reg u64 p n k) -> reg u64 {{\n'
        f"  reg u64 r t u; reg bool c; stack u64[2] s; r = 0; t = 0; u = 0; s[0] = 0; s[1] = 0;\n"
        f"  {statements}\n  return r;\n}}"
    )


HOLDS = [
    "r = k if n < k;",
    "while (t < n) { r += [p + t]; t += 8; }",
    "t = k; t = n; if (t == 0) { r = 1; }",
    "t = same(k); u = same(n); u = test(u);",
    "t = mix(n, n); t = test(t);",
    "t = k; t &= 1; () = #declassify(t); r = s[t];",
    "t = n / p; r = k;",
]
FAILS = [
    ("if (k == 0x1234567) { r = 1; }", "branch"),
    ("t = [p]; t &= 1; r = s[t];", "index"),
    ("k &= 8; [p + k] = n;", "address"),
    ("k |= 1; r = n / k;", "division"),
    ("k |= 1; ?{RAX = r} = #DIV(r, n, k);", "#DIV_64"),
    ("n &= 7; while (n > 0) { if (u > 9) { r = 1; } u = t; t = k; n -= 1; }", "branch"),
    ("if (n > 1) { t = k; } if (t > 9) { r = 1; }", "branch"),
    ("s[1] = k; s[0] = n; t = s[1]; if (t > 9) { r = 1; }", "branch"),
    ("c, k += n; t = n if c; if (t == 0) { r = 1; }", "branch"),
    ("t = n; t, k = #swap(t, k); if (t > 9) { r = 1; }", "branch"),
    ("s = #randombytes(s); t = s[0]; if (t <s 0) { r = 1; }", "branch"),
    ("t = mix(n, k); t = test(t);", "branch"),
]


@pytest.mark.parametrize("statements", HOLDS)
def test_holds(statements):
    verdict = program(statements).check_ct("f")
    assert (verdict.status, verdict.disputed, verdict.witness) == ("holds", False, None)
    assert "k: secret" in verdict.covers[0]
    assert any("`t` is declassified" in cover for cover in verdict.covers) == ("declassify" in statements)


@pytest.mark.parametrize(("statements", "kind"), FAILS)
def test_fails_with_a_path_and_a_witness(statements, kind):
    verdict = program(statements).check_ct("f")
    assert (verdict.status, verdict.disputed) == ("fails", False)
    assert kind in verdict.message and verdict.steps
    assert verdict.line == (3 if "test(" in statements else 8)
    first, second, position = verdict.witness.first, verdict.witness.second, verdict.witness.position
    assert first.arguments["n"] == second.arguments["n"]
    assert first.leakage[:position] == second.leakage[:position]
    assert first.leakage[position] != second.leakage[position]
    assert "first difference" in leakage_view(verdict.witness).html


TWO_SIGNATURES = """#[ct = "secret -> secret"] #[ct = "secret -> public"]
export fn f(reg u64 x) -> reg u64 { x = x; return x; }"""


def test_two_signatures_are_refused(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    with pytest.raises(JasminError, match="two different `ct` signatures"):
        Program(TWO_SIGNATURES)


@pytest.mark.needs("jasminc", "jasmin-ct")
def test_two_signatures_get_no_verdict_although_jasmin_reads_only_the_first():
    accepted = Program(TWO_SIGNATURES)
    with pytest.raises(JasminError, match="two different `ct` signatures"):
        accepted.check_ct("f")


def test_the_path_runs_from_the_secret_to_the_leak():
    verdict = program("t = k;\n u = same(t);\n u = test(u);").check_ct("f")
    assert [step.span.line for step in verdict.steps] == [6, 8, 9, 2, 9, 10, 3]


def test_a_long_path_keeps_both_ends():
    steps = program("t = k;" + "u = t; t = u;" * 2000 + "\nr = t; r = s[r];").check_ct("f").steps
    assert len(steps) < 20 and "`k`" in steps[0].message and "`r`" in steps[-1].message


def test_a_public_result_must_not_depend_on_a_secret():
    verdict = program("r = k;", "public * public * secret -> public").check_ct("f")
    assert verdict.status == "fails" and "declared public" in verdict.message


def test_a_leak_that_no_run_shows_has_no_witness():
    verdict = program("k ^= k; if (k == 0) { r = 1; }").check_ct("f")
    assert (verdict.status, verdict.witness) == ("fails", None)


def test_a_missing_signature_is_unknown_and_one_is_suggested():
    verdict = Program("export fn f(reg u64 p k) { [p] = k; }").check_ct("f")
    assert verdict.status == "unknown" and '"public * secret -> ()"' in verdict.hint


@pytest.mark.parametrize(
    "signature", ["secret", "secret -> secret", "public * ? * secret -> secret", "_ * _ * _ -> _"]
)
def test_a_bad_or_open_signature_is_unknown(signature):
    assert program("", signature).check_ct("f").status == "unknown"


@pytest.mark.parametrize(
    "heading",
    [
        '#[ct = "(public \u00d7 secret) \u2192 ()"] export fn f(reg u64 p k)',
        '#[sct = "transient * { n: secret, s: secret } -> ()"] export fn f(reg u64 p k)',
        "export fn f(#[public] reg u64 p, #[secret] reg u64 k)",
    ],
)
def test_other_spellings_of_a_signature(heading):
    statuses = [
        check_types(Program(f"{heading} {{ {text} }}").module, "f").status
        for text in ("[p] = k;", "[k] = p;")
    ]
    assert statuses == ["holds", "fails"]


@pytest.mark.parametrize("statements", ["if ([p] == 0x1234) { r = 1; }", "k &= 64; p += k; #PREFETCHT0(p);"])
def test_leaks_that_jasmin_ct_may_miss(statements):
    verdict = program(statements).check_ct("f")
    assert verdict.status == "fails" and verdict.witness is not None


@pytest.mark.needs("jasmin-ct")
def test_both_checkers_are_named_and_a_dispute_is_loud():
    assert len(program("").check_ct("f").opinions) == 2
    verdict = program("if ([p] == 0x1234) { r = 1; }").check_ct("f")
    official = verdict.opinions[0]
    assert verdict.disputed == (official.status == "holds") == ("DISAGREE" in str(verdict))


def test_doit_needs_the_official_checker(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    assert program("").check_ct("f", doit=True).status == "unknown"
    assert program("r = s[k];").check_ct("f", speculative=True).status == "fails"


@pytest.mark.needs("jasmin-ct")
def test_doit_refuses_what_the_plain_model_allows():
    leading_zeros = program("?{}, r = #LZCNT(k);")
    assert [leading_zeros.check_ct("f", doit=doit).status for doit in (False, True)] == ["holds", "fails"]


@pytest.mark.parametrize(
    "heading",
    [
        '#[sct = "transient * secret -> secret"] export fn f(reg u64 n k) -> reg u64',
        '#[sct = "{ n: public, s: secret } * secret -> secret"] export fn f(reg u64 n k) -> reg u64',
        "export fn f(#[transient] reg u64 n, #[secret] reg u64 k) -> #[secret] reg u64",
    ],
)
def test_the_covers_say_what_was_checked_of_a_transient_parameter(heading):
    adder = Program(heading + "{ k = k; k += n; return k; }")
    plain, speculative = (adder.check_ct("f", speculative=mode) for mode in (False, True))
    assert plain.status == "holds"
    assert "transient `n`: checked as public, in normal execution only" in plain.covers[-1]
    assert speculative.status == "holds" and "normal execution only" not in str(speculative)


def test_doit_refuses_a_memory_operand_too():
    verdict = program("?{}, r = #LZCNT([p]);").check_ct("f", doit=True)
    assert verdict.status == "fails" and verdict.span.text == "[p]"


@pytest.mark.needs("jasmin-ct")
def test_the_official_checker_alone_is_not_enough():
    module = program("if ([p] == 0x1234) { r = 1; }").module
    unreadable = replace(module, errors={"f": Unsupported("a construct of a later Jasmin")})
    assert check_ct(unreadable, "f").status != "holds"
