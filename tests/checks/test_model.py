"""`check_model`: each way in which a model differs from the code, and the nearest code that is fine."""

import pytest

from jazzlab import Program


def function(body, before="", parameters="reg u64 a b"):
    return (
        f"{before}\nexport fn f({parameters}) -> reg u64 {{\n"
        f"reg u64 r s; reg bool c d; inline int i j; r = 0;\n{body}\nreturn r; }}"
    )


def marked_line(source):
    return source[: source.index("//!")].count("\n") + 1


LOOP = "for i = 0 to 3 { r += 1; }\n"
HELPER = "inline fn g(reg u64 a) -> reg u64 {\n?{}, a = #BSR(a); //!\nreturn a; }"
DIFFERENT = {
    "counter": function(LOOP + "r = i; //!"),
    "counter going down": function("for i = 3 downto 0 { r += 1; }\nr = i; //!"),
    "counter of an empty loop": function("i = 7; for i = 0 to 0 { r += 1; }\nr = i; //!"),
    "counter as an index": function("stack u64[4] t; t[2] = 0;" + LOOP + "t[i] = 1; //!\nr = t[2];"),
    "counter as a bound": function(LOOP + "for j = 0 to i { r += 1; } //!"),
    "counter in a condition": function(LOOP + "if (i == 2) { r = 1; } //!"),
    "counter on one path": function("i = 0; if (a == 0) { " + LOOP + "}\nr = i; //!"),
    "counter in the next round": function("i = 0; for j = 0 to 2 {\nr += i; //!\n" + LOOP + "}"),
    "counter returned": function(
        "i = g(); r = i;", "inline fn g() -> inline int { inline int k; for k = 0 to 2 { }\nreturn k; } //!"
    ),
    "callee": function("r = g(a);", HELPER),
    "IDIV quotient": function("s = #CQO(a); _, _, _, _, _, r, _ = #IDIV(s, a, b); //!"),
    "IDIV remainder": function("s = #CQO(a); _, _, _, _, _, _, r = #IDIV(s, a, b); //!"),
    "BSR to memory": function("?{}, [b] = #BSR(a); //!"),
    "set0 ZF": function("?{ZF = c}, s = #set0(); //!\nr = a if c;"),
    "set0 label": function('?{"==" = c}, s = #set0(); //!\nr = a if c;'),
    "parity": function("?{PF = c} = #CMP(a, b); //!\nr = a if c;"),
    "OF of SHR": function("?{OF = c}, a = #SHR(a, 1); //!\nr = a if c;"),
    "flag that is never defined": function("?{ZF = c}, a = #IMULr(a, b); //!\nr = a if c;"),
    "flag after a shift by zero": function("?{CF = c}, a = #SHL(a, 0); //!\nr = a if c;"),
    "negative divisor": function("i = 7;\nr = i / -2; //!"),
    "negative divisor in a variable": function("i = 7; j = -2;\nr = i % j; //!"),
    "negative divisor, constants": function("r = 7 / -2; //!"),
    "negative divisor, in a param": function("r = N;", "param int N = 7 % -2; //!"),
    "names differ in case": function("r = F(a);", "inline fn F(reg u64 a) -> reg u64 { return a; }").replace(
        "{\nreg u64 r", "{ //!\nreg u64 r"
    ),
    "global takes a parameter's name": function("r = a; r += A;", "u64 A = 1;", "reg u64 a //!\n"),
    "parameters differ in case": function("r = n; r += N;", parameters="reg u64 N,\nreg u64 n //!\n"),
    "integers differ in case": function("", parameters="reg ui64 N,\nreg si32 n //!\n"),
    "globals differ in case": function("r = k; r += K;", "u64 K = 1;\nu64 k = 2; //!"),
    "variable hides instruction": function("reg u64 init_msf; init_msf = a;\nr = #init_msf(); //!"),
}
UNDECIDED = {
    "divisor of either sign": function(
        "r = g(-2);", "inline fn g(inline int n) -> reg u64 { reg u64 r;\nr = 7 / n; //!\nreturn r; }"
    ),
    "overflow": function("a += 1; //!\nr = (64u)a;", parameters="reg ui64 a"),
    "overflow in a loop": function(
        "reg ui8 k; k = 0; while (a > 0) {\nk += 1; //!\na -= 1; } r = (64u)(8u)k;"
    ),
    "underflow": function("if (a <= b) {\na -= b; //!\n} r = (64u)a;", parameters="reg ui64 a b"),
    "signed negation": function("a = -a; //!\nr = (64u)a;", parameters="reg si64 a"),
    "flag after a shift by a variable": function("?{CF = c}, a = #SHL(a, b); //!\nr = a if c;"),
    "not in the library": function("r, s = #RDTSC(); //!"),
}
SAME = {
    "counter used again": function(LOOP + "for i = 0 to 2 { r += i; }"),
    "counter assigned again": function(LOOP + "i = 1; r = i;"),
    "counter that the body assigns": function("for i = 0 to 3 { i = i + 5; } r = i;"),
    "set0 without flags": function("?{}, r = #set0();"),
    "set0 CF": function("?{CF = c}, s = #set0(); r = a if c;"),
    "flags that are named and not read": function("_, c, _, d, _, r = #ADD(a, b); r = a if c;"),
    "flag that is set again": function("?{ZF = c}, s = #set0(); ?{ZF = c} = #CMP(a, b); r = a if c;"),
    "comparison label": function('?{"<=s" = c} = #CMP(a, b); r = a if c;'),
    "CF of a shift": function("?{CF = c}, a = #SHR(a, 1); r = a if c;"),
    "helper that is not called": function("r = a;", HELPER + "\nparam int N = 7 / -2;"),
    "global that is not in the model": function("r = a;", "u64 A = 1;"),
    "global of another type": function("r = A[0]; r += a;", "u64[1] A = {1};"),
    "positive divisor": function("for i = 1 to 4 { r += -7 / i; }"),
    "signed division": function("i = 7; r = i /s -2; a = a /s b; r += a;"),
    "guarded counter": function(
        "reg ui64 k; k = 0; while (k < n) { k += 1; } r = (64u)k;", parameters="reg ui64 n"
    ),
    "guarded length": function("while (n >= 16) { n -= 16; } r = (64u)n;", parameters="reg ui64 n"),
}


@pytest.mark.parametrize("name", [*DIFFERENT, *UNDECIDED])
def test_a_difference_is_found_at_its_line(name):
    source = (DIFFERENT | UNDECIDED)[name]
    verdict = Program(source).check_model("f")
    assert (verdict.status, verdict.line) == (
        "fails" if name in DIFFERENT else "unknown",
        marked_line(source),
    )


@pytest.mark.parametrize("name", SAME)
def test_similar_code_has_a_faithful_model(name):
    verdict = Program(SAME[name]).check_model("f")
    assert verdict.status == "holds", str(verdict)


LOST_LEAKS = {
    "prefetch": function("#PREFETCHT0(a); //!"),
    "loop in a loop's first block": function(
        "while { s = 0; while { s += 1; }\n(s < 2) { } } //!\n(r < 1) { [a] = 0; r += 1; }"
    ),
    "index from the same call": function(
        "s = 0;\ns, [s] = g(a); //!", "inline fn g(reg u64 a) -> reg u64, reg u64 { return a, a; }"
    ),
}


@pytest.mark.parametrize("name", LOST_LEAKS)
def test_a_leak_that_the_model_loses_counts_only_for_the_leakage_form(name):
    program = Program(LOST_LEAKS[name])
    verdict = program.check_model("f", leakage=True)
    assert (verdict.status, verdict.line) == ("fails", marked_line(LOST_LEAKS[name]))
    assert program.check_model("f").status == "holds"


def test_every_difference_is_listed_with_an_example():
    verdict = Program(function(LOOP + "r = i;\n?{}, r = #BSR(r);")).check_model("f")
    assert "`i` is read after its `for` loop" in verdict.message
    assert [(step.span.line, "on the processor" in step.message) for step in verdict.steps] == [(6, True)]


def test_an_abstract_instruction_is_not_reported_as_compared():
    source = "export fn f(reg u128 a k) -> reg u128 { a = #AESENC(a, k); return a; }"
    assert any(
        cover.startswith("not compared in full: AESENC") for cover in Program(source).check_model("f").covers
    )


def test_another_target_is_unknown():
    assert (
        Program("export fn f(reg u32 a) -> reg u32 { return a; }", arch="riscv").check_model("f").status
        == "unknown"
    )
