import os
import signal

import psutil
import pytest

from jazzlab import JasminError, Program
from jazzlab.checks import budget
from jazzlab.checks.contracts import ContractError


def pair(f, g, parameters="reg u64 x y", result="reg u64"):
    """Two functions that return `r`."""
    return Program(
        "".join(
            f"inline fn {name}({parameters}) -> {result} {{\n{result} r; {body}\nreturn r; }}\n"
            for name, body in (("f", f), ("g", g))
        )
    )


def assert_differ(program, verdict):
    assert verdict.status == "fails"
    runs = []
    for name in "fg":
        arguments = verdict.witness.arguments
        runs.append((program.call(name, *arguments, engine="interpreter"), arguments))
    assert runs[0] != runs[1]


@pytest.mark.parametrize(
    ("f", "g"),
    [
        ("r = (x & y) | (x ^ y);", "r = x | y;"),
        ("r = x <<r 13;", "r = (x << 13) | (x >> 51);"),
        ("r = x * 10;", "r = (x << 3) + x + x;"),
        ("r = (x + y) * (x + y);", "r = x * x + 2 * x * y + y * y;"),
        ("r = x; if (y < x) { r = y; }", "r = y; r = x if x <= y;"),
        ("reg bool c; c, x -= y; r = 0; _, r -= 0 - c;", "r = x < y ? -1 : 0;"),
        ("r = 0; x &= 15; while (x != 0) { r += 3; x -= 1; }", "r = (x & 15) * 3;"),
        (
            "stack u64[4] t; inline int i; for i = 0 to 4 { t[i] = i * i; } r = t[x & 3];",
            "r = (x & 3) * (x & 3);",
        ),
        ("stack u8[2] t; t[0] = 1; t[1] = 1; t[x & 1] = 7; r = (64u) t[1];", "r = 1 + 6 * (x & 1);"),
        ("x, y = #swap(x, y); r = x;", "r = y;"),
    ],
)
def test_equivalent(f, g):
    assert pair(f, g).equiv("f", "g").status == "holds"


@pytest.mark.parametrize(
    ("f", "g"),
    [
        ("r = x;", "r = x; r = y if x * 3 == 0x123456789abcdef1;"),
        ("r = x >> 1;", "r = x >>s 1;"),
        ("r = (x + y) >> 1;", "r = (x & y) + ((x ^ y) >> 1);"),
        ("r = x << (y & 63);", "r = x << y;"),
        ("r = 0; x &= 15; while (x != 0) { r += 3; x -= 1; }", "r = (x & 15) * 3; r = y if r == 39;"),
    ],
)
def test_a_difference_comes_with_an_input(f, g):
    program = pair(f, g)
    assert_differ(program, program.equiv("f", "g"))


def test_a_long_chain_of_steps_written_in_two_ways():
    rounds = (
        "inline int i; reg u32 t; for i = 0 to 24 {{ t = {}; t += x <<r 5; z = y; y = x; x = t; }} r = x;"
    )
    program = pair(
        rounds.format("(x & y) ^ (!x & z)"), rounds.format("((y ^ z) & x) ^ z"), "reg u32 x y z", "reg u32"
    )
    assert program.equiv("f", "g").status == "holds"


def test_a_fault_in_one_function_is_a_difference():
    verdict = pair("r = 0;", "\nr = x / y; r = 0;").equiv("f", "g")
    assert (verdict.status, verdict.line, verdict.witness.inputs["y"]) == ("fails", 6, 0)


def test_functions_that_both_fault_are_not_called_equivalent():
    program = pair("r = x / y;", "r = x / y;")
    assert program.equiv("f", "g").status == "unknown"
    assert program.equiv("f", "g", requires="y != 0").status == "holds"


def test_contradictory_preconditions():
    verdict = pair("r = x;", "r = y;").equiv("f", "g", requires="x < y and y < x")
    assert verdict.status == "unknown"
    assert "contradictory" in verdict.message


COPIES = Program("""
export fn f(reg u64 out in n) { reg u64 i; reg u8 b;
  i = 0; while (i < n) { b = [:u8 in + i]; [:u8 out + i] = b; i += 1; } }
export fn g(reg u64 out in n) { reg u64 w; reg u8 b;
  while (n >= 8) { w = [in]; [out] = w; in += 8; out += 8; n -= 8; }
  while (n > 0) { n -= 1; b = [:u8 in + n]; [:u8 out + n] = b; } }
export fn spills_over(reg u64 out in n) { reg u64 w;
  while (n >s 0) { w = [in]; [out] = w; in += 8; out += 8; n -= 8; } }
""")


def test_lengths_are_ranged_over_and_stated():
    verdict = COPIES.equiv("f", "g", given="n=range(20)")
    assert verdict.status == "holds"
    assert verdict.covers[0] == "only n = 0 to 19"
    assert any(cover.startswith("out points to n bytes") for cover in verdict.covers)
    assert any("do not overlap" in cover for cover in verdict.covers)


def test_bytes_written_by_one_function_only_count():
    verdict = COPIES.equiv("f", "spills_over", given={"n": [8, 16, 17]})
    assert (verdict.status, verdict.witness.inputs["n"]) == ("fails", 17)
    assert (
        COPIES.equiv("f", "spills_over", given="n=range(20)", requires="n % 8 == 0").covers[0]
        == "only n = 0, 8, 16"
    )


def test_an_unbounded_loop_is_unknown():
    verdict = COPIES.equiv("f", "g")
    assert (verdict.status, verdict.line) == ("unknown", 3)
    assert "given n=" in verdict.hint


def test_a_length_may_be_bounded_by_a_precondition():
    assert COPIES.equiv("f", "g", given="out=buffer(3), in=buffer(3)", requires="n <= 3").status == "holds"


def test_aliasing_is_covered_only_when_stated():
    program = pair("[x] = 1; r = [y];", "r = [y]; [x] = 1;")
    assert program.equiv("f", "g").status == "holds"
    verdict = program.equiv("f", "g", given="x=y")
    assert_differ(program, verdict)
    assert verdict.witness.arguments[0] == verdict.witness.arguments[1]


LAYOUTS = Program("""
inline fn words(reg u32[4] a) -> reg u32[4] { inline int i; for i = 0 to 4 { a[i] += a[i]; } return a; }
inline fn vector(reg u128 a) -> reg u128 { a = a <<4u32 1; return a; }
inline fn halves(reg u64 low high) -> reg u64, reg u64 { low += low; high += high; return high, low; }
inline fn pairwise(reg u128 a) -> reg u128 { a = a +2u64 a; return a; }
""")


def test_layouts_of_one_size_are_related_byte_for_byte():
    assert LAYOUTS.equiv("words", "vector").status == "holds"
    assert LAYOUTS.equiv("vector", "words").status == "holds"
    assert LAYOUTS.equiv("words", "pairwise").status == "fails"


def test_an_adapter_relates_other_layouts():
    options = {"adapter": "tuple(lanes(a))", "ensures": "lanes(res1) == [res2[1], res2[0]]"}
    assert LAYOUTS.equiv("pairwise", "halves", **options).status == "holds"
    assert LAYOUTS.equiv("vector", "halves", **options).status == "fails"
    with pytest.raises(ContractError, match="takes u128, but `halves` takes u64, u64"):
        LAYOUTS.equiv("vector", "halves")
    with pytest.raises(ContractError, match="tuple of the 2 arguments"):
        LAYOUTS.equiv("vector", "halves", adapter="a", ensures="True")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("m=3", "no parameter `m`"),
        ("n", "NAME=VALUE"),
        ("n=1, n=2", "each name once"),
        ("n=2**64", "not a value"),
        ("n=range(0)", "no case"),
        ("n=range(2**60)", "more than"),
        ("out=buffer(-1)", "a buffer needs"),
        ("out=buffer(n), n=1", "'n' is not defined"),
    ],
)
def test_bad_descriptions_of_inputs(given, message):
    with pytest.raises(ContractError, match=message):
        COPIES.equiv("f", "g", given=given)


def test_a_missing_function():
    with pytest.raises(JasminError, match="nowhere"):
        COPIES.equiv("f", "nowhere")


HARD = ("r = (x ^ y) * (x | 1) + (x & y) * (x | 1);", "r = (x | y) * (x | 1);")


def test_a_time_out_is_unknown():
    verdict = pair(*HARD).equiv("f", "g", timeout=0.7)
    assert verdict.status == "unknown"
    assert "time limit" in verdict.message


def test_the_memory_limit_is_unknown(monkeypatch):
    monkeypatch.setattr(budget, "MEGABYTES", 1)
    endless = "r = x; while (true) { r = (r * r) ^ y; }"
    verdict = pair(endless, endless).equiv("f", "g")
    assert verdict.status == "unknown"
    assert "memory limit" in verdict.message


def test_an_interrupt_stops_the_solver(monkeypatch):
    from jazzlab.checks.deciding import solver

    check, parent, others = solver._check, os.getpid(), psutil.Process().children()

    def interrupted_check(question, outcome, done):
        os.kill(parent, signal.SIGINT)
        check(question, outcome, done)

    monkeypatch.setattr(solver, "_check", interrupted_check)
    monkeypatch.setattr("jazzlab.checks.deciding.decider.Decider.decide", lambda self: self._by_bits())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            pair(*HARD).equiv("f", "g")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert set(psutil.Process().children()) <= set(others)


def test_a_counterexample_that_does_not_replay_is_not_shown():
    verdict = pair("r = 0; r = 1 if x == 0x7000; [x] = 0;", "r = 0; [x] = 0;").equiv("f", "g")
    assert (verdict.status, verdict.witness) == ("unknown", None)


def test_the_interpreter_overrules_a_wrong_proof(monkeypatch):
    monkeypatch.setattr("jazzlab.checks.deciding.decider.Decider.decide", lambda self: None)
    program = pair("r = x;", "r = x + 1;")
    assert_differ(program, program.equiv("f", "g"))
