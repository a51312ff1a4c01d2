"""Each program of `programs/` holds. A fault that only a rare input shows must stop the prover alone."""

import pytest
from verify_helpers import PROGRAMS, names_beside, without_runs

from jazzlab import JasminError, Program

SPEC = names_beside(PROGRAMS / "spec.py")


def edited(name, old, new):
    text = (PROGRAMS / f"{name}.jazz").read_text()
    assert old in text
    return Program(text.replace(old, new, 1))


@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAMS.glob("*.jazz")))
def test_holds(name):
    verdict = Program.load(PROGRAMS / f"{name}.jazz").verify("f", where=SPEC)
    assert verdict, verdict
    assert {mark.standing for mark in verdict.conditions} == {"proved"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("copy", "[dst + i] = w;", "if (i != 77776) { [dst + i] = w; }"),
        ("copy", "i += 1; }", "i += 1; if (i == 77777) { [:u8 src] = 1; } }"),
        ("total", "total += x;", "total += x; if (n == 77777) { total = 0; }"),
        ("checksum", "h += x;", "if (i != 77777) { h += x; }"),
        ("parity", "if (i < n)", "if (i < n && n != 77777)"),
        ("fibonacci", "i += 1;", "if (i != 77777) { i += 1; }"),
        ("tail", "n <= 16", "n <= 17"),
        ("tail", "block[i] = x;", "if (x != 0x5a) { block[i] = x; }"),
        ("calls", "n >= 9", "n >= 8"),
        ("calls", "n -= 8;", "if (n != 77777) { n -= 8; }"),
        ("calls", "count = 4;", "count = 4; if (n == 77777) { count = 5; }"),
        ("nested", "columns <= 16", "columns <= 17"),
        ("own_contract", "byte < 128", "byte < 129"),
        ("own_contract", "n > 3", "n > 2"),
    ],
)
def test_a_rare_fault_stops_the_proof(name, old, new):
    with without_runs():
        verdict = edited(name, old, new).verify("f", where=SPEC, timeout=20)
    assert verdict.status == "unknown" and "it is not proved that" in verdict.message, verdict


@pytest.mark.parametrize(
    "body",
    [
        "while (i != n) { i += 2; }",
        "while (i <= n) { i += 1; }",
        # What the condition reads is not the same from one iteration to the next.
        "while (i != [p]) { i += 1; x = i; x += 1; [p] = x; }",
        "while (i < n) { i += 1; if (i == 77777) { i = 0; } }",
    ],
)
def test_a_loop_that_may_not_end_is_not_proved_to(body):
    program = Program(f'#[given = "p=buffer(8)"] fn f(reg u64 p n) {{ reg u64 i x; i = 0; {body} }}')
    with without_runs():
        assert "the loop ends" in program.verify("f", timeout=20).message


def test_a_real_bug_comes_with_an_input_that_replays():
    program = edited("copy", "while (i + 8 <= n)", "while (i + 8 <= n || n == 7777 && i < n)")
    verdict = program.verify("f", timeout=20)
    assert (verdict.status, verdict.cause, verdict.witness.inputs["n"]) == ("fails", "bug", 7777)
    with pytest.raises(JasminError, match="out of bounds"):
        program.call("f", *verdict.witness.arguments, engine="interpreter")


def test_a_weak_invariant_comes_with_the_state_that_breaks_it():
    verdict = edited("fibonacci", " and b == fibonacci(i + 1)", "").verify("f", where=SPEC, timeout=20)
    assert (verdict.status, verdict.cause, verdict.witness) == ("unknown", "weak", None)
    assert [mark.standing for mark in verdict.conditions if mark.kind == "postcondition"] == ["borrowed"]
    assert verdict.state["b"] != SPEC["fibonacci"](verdict.state["i"] + 1)


def test_a_false_invariant_is_told_from_a_bug():
    verdict = edited("checksum", "checksum(old.p, i)", "checksum(old.p, i) and i < 20").verify(
        "f", where=SPEC
    )
    assert (verdict.status, verdict.cause) == ("fails", "annotation")
    assert "`i < 20` is false after 20 iterations" in verdict.message


def test_a_callee_whose_proof_fails_lends_nothing():
    verdict = edited("calls", "[:u8 p + i] = value;", "if (i != 77) { [:u8 p + i] = value; }").verify(
        "f", timeout=20
    )
    assert verdict.status == "fails" and "`fill`" in str(verdict)
    assert {mark.standing for mark in verdict.conditions if mark.function == "f"} == {"borrowed"}


@pytest.mark.parametrize(
    "contract",
    [
        'requires = "n < 4 and n > 4"',
        'requires = "n * n == 2"',
        'given = "p=buffer(n)", requires = "n > 2**60"',
        'given = "p=buffer(n)", requires = "n > 0 and all(x > 255 for x in p)"',
    ],
)
def test_a_precondition_that_nothing_meets_gives_unknown(contract):
    verdict = Program(f'#[{contract}, ensures = "False"] fn f(reg u64 p n) {{ }}').verify("f", timeout=30)
    assert verdict.status == "unknown" and "preconditions" in verdict.message


def test_a_callee_must_not_be_given_buffers_that_overlap():
    source = (PROGRAMS / "copy.jazz").read_text().replace("export fn f", "fn copy")
    caller = (
        '#[given = "p=buffer(20)"] fn f(reg u64 p) {{ reg u64 q n; q = p; q += {}; n = 10; copy(q, p, n); }}'
    )
    assert Program(source + caller.format(10)).verify("f")
    assert "overlap" in Program(source + caller.format(9)).verify("f").message


def test_an_aligned_access_needs_an_aligned_pointer():
    source = '#[given = "p=buffer(32)", requires = "address(p) % {} == 0"] fn f(reg u64 p) -> reg u256 {{'
    source += " reg u256 x; x = [#aligned :u256 p]; return x; }}"
    assert Program(source.format(32)).verify("f")
    with without_runs():
        assert not Program(source.format(16)).verify("f")


def test_an_array_that_is_only_filled_may_be_passed_unset():
    source = """
        #[ensures = "res == [x, x]"] fn fill(reg ptr u64[2] t, reg u64 x) -> reg ptr u64[2] {{
          t[0] = x; {} return t;
        }}
        #[ensures = "res == x"] fn f(reg u64 x) -> reg u64 {{
          stack u64[2] t; t = fill(t, x); x = t[1]; return x;
        }}"""
    assert Program(source.format("t[1] = x;")).verify("f")
    assert not Program(source.format("x = t[1]; x &= 0; x += t[0]; t[1] = x;")).verify("f")
