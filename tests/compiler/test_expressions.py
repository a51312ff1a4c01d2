"""One statement is one instruction."""

import pytest
from compiler_helpers import assembly, code, function, mnemonics, refusal, result

ONES = 2**64 - 1


@pytest.mark.parametrize(
    ("statement", "mnemonic"),
    [
        ("a += b;", "addq"),
        ("a += 1;", "incq"),
        ("a -= 7;", "subq"),
        ("a *= 10;", "imulq"),
        ("a = a + 4 * b + 3;", "leaq"),
        ("a = b + 2 * b;", "leaq"),
        ("a = b & !a;", "andnq"),
        ("a >>s= 3;", "sarq"),
        ("a <<r= 3;", "rolq"),
        ("a ^= [b + 8];", "xorq"),
        ("a = (64s) [:u8 b];", "movsbq"),
        ("a = (64u) [:u32 b];", "movl"),
    ],
)
def test_one_instruction(statement, mnemonic):
    assert [name for name in mnemonics(function(statement)) if name != "movq"] == [mnemonic, "ret"]


@pytest.mark.parametrize(
    ("body", "a", "b", "expected"),
    [
        ("a += 0x123456789a;", 1, 0, 0x123456789B),
        ("a += 0x80000000;", 1, 0, 0x80000001),
        ("a -= 0x80000000;", 0x80000001, 0, 1),
        ("a &= -16;", ONES, 0, ONES - 15),
        ("a <<= (b & 63);", 1, 68, 16),
        ("a = a / b;", 100, 7, 14),
        ("a = a %64s b;", ONES - 6, 4, ONES - 2),
        ("t, u = a * b; a = t;", ONES, ONES, ONES - 1),
        ("w = a; w += b; a = (64u) w;", ONES, 2, 1),
        ("h = a; h >>s= 4; a = (64s) h;", 0x8000, 0, ONES - 0x7FF),
        ("k = a; k += 200; a = (64u) k;", 100, 0, 44),
        ("a, b = #swap(a, b);", 1, 2, 2),
        ("#[mmx] reg u64 m; m = b; a = m;", 1, 2, 2),
        ("reg ui64 n; n = (64ui) a; n *= 3; n += 1; a = (64u) n;", 5, 0, 16),
        ("?{}, t = #set0(); t -= b; a = t;", 5, 1, ONES),
    ],
)
def test_results(body, a, b, expected):
    assert result(function(body), a, b) == expected


def test_vectors():
    body = """x = (128u) a; reg u128 y = (128u) b; v = (2u128)[x, y]; v <<4u64= 1; v +4u64= v;
              x = #VEXTRACTI128(v, 1); y = v; x -2u64= y; a = x;"""
    assert result(function(body), 10, 3, needs=["avx2"]) == 28


def test_both_halves_of_a_flagless_product():
    body = "t, u = #MULX(a, b); a = b; a = #MULX_hi(a, u); a += t;"
    assert result(function(body), ONES, 4, needs=["bmi2"]) == 6


@pytest.mark.parametrize(
    ("body", "cause", "hint"),
    [
        ("a = (a ^ b) & b;", "`a ^ b` would need an instruction of its own", "earlier line"),
        ("[a] += [b];", "two operands in memory", "a register"),
        ("a <<= b;", "modulo 64", "& 63"),
        ("a <<= 64;", "modulo 64", "below 64"),
        ("k = a; k *= b; a = (64u) k;", "no IMULr on `u8`", "Widen"),
        ("a = a / 3;", "a constant", "register"),
        ("w = a +64u b; a = (64u) w;", "cut it to `u32`", "reg u64"),
        ("w = [:u64 b]; a = (64u) w;", "loads a `u64`", ":u32"),
        ("w = a; w += 0x9e3779b9; a = (64u) w;", "too large", "-= 0x61c88647"),
        ("w = b; [a] = (64u) w;", "widens a word and stores it", "register"),
        ("v = 0; [:u256 a] = v;", "constant in a `u256`", "#set0_256()"),
        ("v = [:u256 a]; v += v; [:u256 a] = v;", "whole `u256`", "lanes"),
        ("a = [a + 3 * b];", "the scale 3", "bytes"),
        ("w = b; a = [a + (64u) w];", "part of an address", "reg u64"),
        ("a = (64u) ((uint) b + 1);", "as an `int`", "words"),
        ("x = #VMOVDQA_128([:u128 b]); a = x;", "aligned", "#VMOVDQU"),
        ("?{}, a = #ADD(a, 0x100000000);", "does not fit", "register"),
    ],
)
def test_refusals(body, cause, hint):
    refusal(function(body), cause, hint)


def test_a_dead_statement_needs_no_instruction():
    assert code(function("t = (a ^ b) & (a | b);")) == ["movq %rdi, %rax", "ret"]


def test_keep_preserves_a_dead_statement():
    assert "xorq" in mnemonics(function("#[keep] b ^= 5;"))


def test_each_instruction_knows_its_statement():
    compiled = assembly(function("a ^= b;\n  a *= 9;"))
    lines = zip(compiled.text.splitlines(), compiled.origins, strict=True)
    origins = {line.split()[0]: origin for line, origin in lines}
    assert (origins["xorq"].text, origins["imulq"].text) == ("a ^= b;", "a *= 9;")
    assert origins[".text"] is None
