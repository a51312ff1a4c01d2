"""A line written as in C, Rust or Python gets its Jasmin spelling, and that spelling is accepted."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jazzlab import JasminError, Program

pytestmark = pytest.mark.usefixtures("embedded_only")

STATEMENTS = [
    ("a = *p;", "a = [p];"),
    ("*p = a * b;", "[p] = a * b;"),
    ("a += *(p + 8);  // the next", "a += [p + 8];"),
    ("*(uint32_t *)(p + 4) = a;", "[:u32 p + 4] = a;"),
    ("a = (uint64_t) *(const uint8_t*)p;", "a = (64u) [:u8 p];"),
    ("u64 x[4];", "stack u64[4] x;"),
    ("reg u64 x[2 * N], y;", "reg u64[2 * N] x; reg u64 y;"),
    ("uint8_t x[3] = {1, 2};", "stack u8[3] x; x[0] = 1; x[1] = 2; x[2] = 0;"),
    ("stack u64[2] x = {a, b};", "stack u64[2] x; x[0] = a; x[1] = b;"),
    ("uint64_t x[N] = {0};", "stack u64[N] x; inline int i; for i = 0 to N { x[i] = 0; }"),
    ("const unsigned long long x = 0xffULL, y;", "reg u64 x = 0xff; reg u64 y;"),
    ("unsigned char x;", "reg u8 x;"),
    ("uint8_t *q = p;", "reg u64 q = p;"),
    ("int j;", "inline int j;"),
    ("int x = a;", "reg u32 x = a;"),
    ("reg u64 x = 1, y;", "reg u64 x = 1; reg u64 y;"),
    ("a, b = b, a", "a, b = #swap(a, b);"),
    ("reg x;", "reg u64 x;"),
    ("let mut x: u32 = a as u32;", "reg u32 x = (32u) a;"),
    ("let x = a.wrapping_add(b);", "reg u64 x = a + b;"),
    ("let mut x = [0u64; 4];", "stack u64[4] x; inline int i; for i = 0 to 4 { x[i] = 0; }"),
    ("a = b ^ a.rotate_left(7);", "a = b ^ (a <<r 7);"),
    ("if (a > 3) a = 3;", "if (a > 3) { a = 3; }"),
    ("if (a > (b & 1))\n    a++;", "if (a > (b & 1)) { a += 1; }"),
    ("while (a > 3) *p = a;", "while (a > 3) { [p] = a; }"),
    ("if (a = 3) {\n}", "if (a == 3) {"),
    ("if a > 3 and not b == 0:\n    a = 3", "if (a > 3 && !(b == 0)) { ... }"),
    ("while a > 3: a -= 1", "while (a > 3) { a -= 1; }"),
    ("while a > 3 {\n}", "while (a > 3) {"),
    ("for (int i = 0; i < N; i++) {\n}", "for i = 0 to N { ... }"),
    ("for (i = 3; i >= 0; --i) t[i] = a;", "for i = 3 downto 0 - 1 { t[i] = a; }"),
    ("for (size_t a = 0; a < b; a += 8)\n{\n}", "a = 0; while (a < b) { ... a += 8; }"),
    ("for i in 0..4 {\n}", "for i = 0 to 4 { ... }"),
    ("for i in range(1, N):\n    a += i", "for i = 1 to N { ... }"),
    ("for a in range(b):\n    p += 1", "a = 0; while (a < b) { ... a += 1; }"),
    ("for (i = 0 to 4) {\n}", "for i = 0 to 4 {"),
    ("if (a == 7) { break; }", "if (a == 7) { more = 0; }"),
    ("if (a == 7) break;", "if (a == 7) { more = 0; }"),
    ("if (a == 7) {\n    continue;\n  }", "if (!(a == 7)) { ... }"),
    ("switch (a) {\n}", "if (a == 0) { ... } else if (a == 1) { ... } else { ... }"),
    ("do {\n} while (a < b);", "while { ... } (condition)"),
    ("loop {\n}", "while (condition) { ... }"),
    ("--t[0];", "t[0] -= 1;"),
    ("a = b = 0;", "b = 0; a = b;"),
    ("a := b;", "a = b;"),
    ("a = ~b & ~p;", "a = !b & !p;"),
    ("a = 'A';", "a = 0x41;"),
    ("a &= 2**26 - 1;", "a &= (1 << 26) - 1;"),
    ("a = b >>> 3;", "a = b >> 3;"),
    ("a = b if a < b else p", "a = a < b ? b : p;"),
    ("# don't forget", "// don't forget"),
    ("a = 5 # five", "a = 5; // five"),
    ("*p++ = a;", "[p] = a; p += 8;"),
    ("a ^= *p--;", "a ^= [p]; p -= 8;"),
    ("a //= 2;", "a /= 2;"),
    ("a = b // 2", "a = b / 2;"),
    ("a = u64(b);", "a = (64u) (b);"),
    ("a, b = 1, p + 2", "a = 1; b = p + 2;"),
    ("a += 1, b -= 1;", "a += 1; b -= 1;"),
    ("if a > 3 then a = 1;", "if (a > 3) { a = 1; }"),
    ("if (a <> b) {\n}", "if (a != b) {"),
    ("t[0..2] = t[2..4];", "t[0:2] = t[2:2];"),
    ("for _ in range(4):\n    a += 1", "for i = 0 to 4 { ... }"),
    ("assert(a < b);", 'assert("label", a < b);'),
]

DEFINITIONS = [
    ("#define ROUNDS (2 * 10)", "param int ROUNDS = (2 * 10);"),
    ("static const int ROUNDS = 20;", "param int ROUNDS = 20;"),
    ("const ROUNDS: usize = 20;", "param int ROUNDS = 20;"),
    ("param ROUNDS = 20;", "param int ROUNDS = 20;"),
    ("static const uint32_t K[] = {\n  1,\n  2,\n};", "u32[2] K = {1, 2};"),
    ("u64 K[2] = {1, 2};", "u64[2] K = {1, 2};"),
    ("const K: [u8; 2] = [1, 2];", "u8[2] K = {1, 2};"),
    ("typedef uint64_t element[4];", "type element = u64[4];"),
    ("uint64_t f(uint64_t a) {", "export fn f(reg u64 a) -> reg u64 {"),
    (
        "void f(uint8_t *out, const uint8_t in[], size_t n)\n{",
        "export fn f(reg u64 out, reg u64 in, reg u64 n) {",
    ),
    ("static inline u32 f(u32 a, u32 k[4]) {", "inline fn f(reg u32 a, reg ptr u32[4] k) -> reg u32 {"),
    ("#[returnaddress = stack] static void f() {", "fn f() {"),
    ("namespace A { static void f() {", "fn f() {"),
    ("static void f(void) {", "fn f() {"),
    (
        "pub fn f(a: u64, k: &[u64; 4]) -> (u64, u64) {",
        "export fn f(reg u64 a, reg ptr u64[4] k) -> reg u64, reg u64 {",
    ),
    ("def f(a, b: int) -> int:", "export fn f(reg u64 a, reg u64 b) -> reg u64 {"),
    ("export fn f(reg u64 a, b) -> u64 {", "export fn f(reg u64 a, reg u64 b) -> reg u64 {"),
    ("export f(reg u64 a) -> reg u64 {", "export fn f(reg u64 a) -> reg u64 {"),
    ("fn f(u64 a): reg u64 {", "fn f(reg u64 a) -> reg u64 {"),
]

ADVICE = [
    ("a = g(&b);", "no address"),
    ("if (a<size) {}", "`< size`"),
    ("reg u64 x\n  x = a;", "`;` is missing"),
    ("a = p->next;", "no fields"),
    ("if (a < b) {\nfn g() {}", "never closed"),
    ("if (!a) {}", "`a == 0`"),
    ("a = b ** 3;", "Multiply"),
    ("a = 1e6;", "whole numbers"),
    ("a = if a < b { 1 } else { 0 };", "if (a < b) { a = this; }"),
    ("unsigned __int128 x = a * b;", "high, low"),
    ("a = UINT64_MAX;", "`-1`"),
    ("raise ValueError()", "no exceptions"),
    ("goto done;", "inside an `if`"),
    ("a = t[i++];", "`i += 1;`"),
    ("a = t[0][1];", "row * COLUMNS"),
    ("if (a > b) { a = b; };", "Delete it"),
    ("if (a > b) return a;", "last statement"),
    ("#include <stdint.h>", "no standard library"),
    ("#define ROTL(x, n) (x << n)", "`inline fn`"),
    ("#ifdef FAST", "no preprocessor"),
    ("struct state {\n}", "in an array"),
    ("reg uint32_t x;", "Write `u32`"),
    ("a = sizeof(t);", "`param int`"),
    ("print(a);", "%trace"),
    ("while (True) {}", "Write `true`"),
]


@pytest.fixture
def embedded_only(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")


def function(statement, ending="return a;"):
    head = "param int N = 4;\nexport fn f(reg u64 a b p) -> reg u64 {\n"
    variables = "  stack u64[4] t; inline int i; reg u64 more size; reg bool condition;\n"
    return f"{head}{variables}  {statement}\n  {ending}\n}}"


def refusal(source):
    with pytest.raises(JasminError) as caught:
        Program(source)
    return caught.value


def suggested(error):
    assert error.hint.startswith("Write `"), str(error)
    return error.hint.split("`")[1]


@pytest.mark.parametrize(("written", "jasmin"), STATEMENTS)
def test_a_statement(written, jasmin):
    error = refusal(function(written))
    assert (suggested(error), error.line) == (jasmin, 4)
    Program(function(jasmin.replace("...", "") + "}" * jasmin.endswith("{")))


@pytest.mark.parametrize(("written", "jasmin"), DEFINITIONS)
def test_a_definition(written, jasmin):
    error = refusal(f"fn g() {{}}\n/* a; b */ {written}\nfn h() {{}}")
    assert (suggested(error), error.line) == (jasmin, 2)
    results = jasmin.partition("->")[2].count("reg")
    Program(jasmin + (f"return {', '.join('a' * results)}; }}" if jasmin.endswith("{") else ""))


@pytest.mark.parametrize(("written", "advice"), ADVICE)
def test_what_has_no_spelling_gets_advice(written, advice):
    error = refusal(function(written))
    assert advice in str(error) and error.line == 4


@pytest.mark.parametrize(
    ("ending", "jasmin"),
    [("return a + b;", "reg u64 result = a + b; return result;"), ("a", "return a;")],
)
def test_a_result(ending, jasmin):
    assert suggested(refusal(function("", ending))) == jasmin
    Program(function("", jasmin))


@pytest.mark.parametrize(
    ("loop", "digits"),
    [
        ("for (i = 1; i < 4; i++)", 123),
        ("for (i = 1; i <= 4; ++i)", 1234),
        ("for (i = 3; i > 0; i--)", 321),
        ("for (i = 3; i >= 0; i--)", 3210),
        ("for (int p = b; p >= 0; p--)", 3210),
        ("for (p = 1; p < 9; p *= 2)", 1248),
        ("for i in range(3, 0, -1):", 321),
        ("for p in range(1, 8, 3):", 147),
        ("for i in 1..=3 {", 123),
    ],
)
def test_a_respelled_loop_counts_as_the_original_did(loop, digits):
    counter = re.search(r"\b[ip]\b", loop)[0]
    jasmin = suggested(refusal(function(loop, ""))).replace("...", f"a *= 10; a += {counter};")
    assert Program(function(jasmin)).call("f", 0, 3, 0, engine="interpreter") == digits


@pytest.mark.parametrize(
    "statement", ["a = b * p", "a = a +64u 1", "stack u64[4] x", "a = [:u8 p]", "a = b if a < b"]
)
def test_good_jasmin_that_only_lacks_its_semicolon_is_not_taken_for_a_habit(statement):
    assert "`;` is missing" in refusal(function(statement)).message


PIECES = sorted({word for written, _ in STATEMENTS + DEFINITIONS for word in re.findall(r"\w+|\S", written)})


@given(
    st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(STATEMENTS + DEFINITIONS), st.randoms()
)
def test_a_garbled_habit_is_still_a_jasmin_error(pieces, habit, random):
    cut = random.randrange(len(habit[0]))
    line = f"{habit[0][:cut]}{' '.join(pieces)} {habit[0][cut:]} $"
    for source in (line, function(line), line[:-1] + "\n)", function(line[:-1], ")")):
        refusal(source)
