"""The adapters for the real jasmin-ct, jasmin2ec and safety checker."""

import pytest

from jazzlab import JazzLabError, Program, toolchain
from jazzlab.resources import EXAMPLES

needs = pytest.mark.needs


def function(annotation, body, kind="export"):
    return Program(
        f"{annotation}\n{kind} fn f(reg u64 a b) -> reg u64 {{ a = a;\n{body}\nreturn a; }}"
    ).listing


SECRET = '#[ct = "secret * public -> secret"]'
TRANSIENT = '#[sct = "secret * transient -> secret"]'


@needs("jasmin-ct")
@pytest.mark.parametrize(
    ("annotation", "body", "options", "status"),
    [
        (SECRET, "a += [b];", {}, "holds"),
        (SECRET, "a = [a];", {}, "fails"),
        (SECRET, "?{}, a = #POPCNT(a);", {}, "holds"),
        (SECRET, "?{}, a = #POPCNT(a);", {"doit": True}, "fails"),
        (SECRET, "a ^= b;", {"doit": True}, "holds"),
        (TRANSIENT, "a += [b];", {"speculative": True}, "fails"),
        (TRANSIENT, "_ = #init_msf(); a += [b];", {"speculative": True}, "holds"),
        (SECRET, "a ^= b;", {"speculative": True}, "unknown"),
        (TRANSIENT, "a += [b];", {}, "holds"),
        ('#[ct = "secret * _ -> secret"]', "a ^= b;", {}, "unknown"),
        ('#[ct = "nonsense"]', "a ^= b;", {}, "unknown"),
        ("", "a ^= b;", {}, "unknown"),
        ('#[ct = "secret -> secret"]', "a ^= b;", {}, "unknown"),
    ],
)
def test_constant_time(annotation, body, options, status):
    verdict = toolchain.check_ct(function(annotation, body), "f", **options)
    assert verdict.status == status
    assert verdict.by.startswith("jasmin-ct ")
    assert status != "fails" or verdict.line == 3


@needs("jasmin-ct")
def test_an_inferred_signature_is_not_a_verdict():
    assert toolchain.check_ct(function("", "a = [a];", kind=""), "f").status == "unknown"


@needs("jasmin-ct")
def test_a_verdict_lists_its_signature_and_declassifications():
    verdict = toolchain.check_ct(function(SECRET, "#declassify(a); a = [a];"), "f")
    assert verdict.status == "holds"
    assert "secret" in verdict.covers[0]
    assert "the declassification at <program>, line 3" in verdict.covers


@needs("jasmin2ec")
def test_extraction():
    listing = Program(
        "fn f(reg ptr u64[3] t, reg u64 i) -> reg u64 { i = t[i]; return i; } fn g() {}"
    ).listing
    plain, leaky = (toolchain.extract(listing, ["f"], "Model", leakage) for leakage in (False, True))
    assert "proc f" in plain.files["Model.ec"]
    assert "proc g" not in plain.files["Model.ec"]
    assert "BArray24.ec" in plain.files
    assert ["JLeakage" in extraction.files["Model.ec"] for extraction in (plain, leaky)] == [False, True]
    with pytest.raises(JazzLabError, match="name of an EasyCrypt theory"):
        toolchain.extract(listing, ["f"], "../Model")


@needs("jasminc")
def test_memory_ranges_are_in_plain_words():
    listing = Program("""
    inline fn sum(reg u64 p count) -> reg u64 {
      reg u64 i r; i = 0; r = 0;
      while (i < count) { r += [p + 8 * i]; i += 1; }
      return r;
    }
    export fn f(reg u64 out in n) { reg u64 r; n &= 0xffff; r = sum(in, n); [#aligned out + 8] = r; }
    export fn g(reg u64 in n) { while (n > 0) { n -= 1; [:u8 in + n] = 0; } }
    """).listing
    verdict = toolchain.check_safety(listing, "f")
    assert verdict.status == "holds"
    assert {"`out` must point to 16 bytes", "`out` must be a multiple of 8"} < set(verdict.covers)
    assert toolchain.check_safety(listing, "g").covers == ("`in` must point to n bytes",)
    assert toolchain.check_safety(listing, "sum").status == "unknown"


@needs("jasminc")
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("stack u64[1] t; t[0] = 0; t[b] = a;", "`t[b]` may be outside its array of 8 bytes"),
        ("a = a / b;", "the divisor `b` may be zero"),
        ("reg u64 u; a += u;", "`u` may be read before it is initialised"),
        ("while (a != 0) { a = [b]; }", "this loop may never end"),
    ],
)
def test_violations_are_in_plain_words(body, message):
    verdict = toolchain.check_safety(function("", body), "f")
    assert (verdict.status, verdict.message, verdict.line) == ("fails", message, 3)


@needs("jasminc")
@pytest.mark.parametrize(
    "loop", ["while (i < 9) { STEP }", "while {\n STEP\n} (i < 9)", "while { STEP } (i < 9) {}"]
)
@pytest.mark.parametrize(("step", "ends"), [("i += 1;", True), ("i &= 1;", False)])
def test_the_safety_checker_is_asked_whether_each_form_of_loop_ends(loop, step, ends):
    program = Program(
        f"export fn f() -> reg u64 {{ reg u64 i; i = 0; {loop.replace('STEP', step)} return i; }}"
    )
    verdict = toolchain.check_safety(program.listing, "f")
    assert (verdict.status, "never end" in verdict.message) == (("holds", False) if ends else ("fails", True))


@needs("jasminc")
def test_the_safety_checker_has_a_time_limit():
    listing = Program.load(EXAMPLES / "poly1305" / "avx2.jazz").listing
    verdict = toolchain.check_safety(listing, "poly1305_avx2", timeout=0.05)
    assert verdict.status == "unknown"
    assert "stopped after 0.05 s" in verdict.message
