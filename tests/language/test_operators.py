"""Operators mean the same when folded, when interpreted, and in jasminc's reference interpreter."""

import random

import pytest

from jazzlab import JasminError, Program

ARITHMETIC = ["+", "-", "*", "/", "%", "/s", "%s", "&", "|", "^"]
SHIFTS = ["<<", ">>", ">>s", "<<r", ">>r"]
ORDERS = ["==", "!=", "<", "<=", ">", ">=", "<s", "<=s", ">s", ">=s"]
LANES = ["a +4u32 b", "a -16u8 b", "a *8u16 b", "a <<2u64 (128u)(8u)b", "a >>4u32 (128u)(8u)b", "a >>8s16 3"]


def expressions(bits):
    zero, one = f"({bits}u)0", f"({bits}u)1"
    found = [f"a {op} b" for op in ARITHMETIC + SHIFTS] + [f"a {op} b ? {one} : {zero}" for op in ORDERS]
    found += ["!a", "-a", f"({bits}s)(8u)a", f"({bits}u)(8u)a", "(sint)a / 3", "(sint)a %s 7", "-a * b + a"]
    return found + (LANES if bits == 128 else [])


def program(bits, head, setup=""):
    lines = expressions(bits)
    body = "".join(f"r[{n}] = {line};\n" for n, line in enumerate(lines))
    result = f"stack u{bits}[{len(lines)}]"
    return Program(f"{setup} inline fn f({head}) -> {result} {{ {result} r;\n{body} return r; }}")


def samples(bits):
    generator, top = random.Random(bits), 1 << bits - 1
    edges = [(top, 1), (2 * top - 1, bits % 255), (0, top), (top - 1, 2 * top - 1), (5, 5)]
    return edges + [(generator.getrandbits(bits), generator.getrandbits(bits) | 1) for _ in range(3)]


@pytest.mark.parametrize("bits", [8, 32, 64, 128])
def test_folding_agrees_with_the_interpreter(bits):
    running = program(bits, f"reg u{bits} a b")
    for a, b in samples(bits):
        folded = program(bits, "", f"param u{bits} a = ({bits}u){a}; param u{bits} b = ({bits}u){b};")
        assert folded.call("f", engine="interpreter") == running.call("f", a, b, engine="interpreter")


@pytest.mark.needs("jasminc")
@pytest.mark.parametrize("bits", [8, 32, 64, 128])
def test_the_interpreter_agrees_with_the_reference(bits):
    running = program(bits, f"reg u{bits} a b")
    for a, b in samples(bits):
        assert running.call("f", a, b, engine="interpreter") == running.call("f", a, b, engine="reference")


INTEGERS = {
    "1 + 2 * 3": 7,
    "1 << 2 + 1": 8,
    "10 - 3 - 2": 5,
    "-7 % 3": -1,
    "(-7) % 3": 2,
    "(-7) / 2": -4,
    "(-7) /s 2": -3,
    "(-7) >> 1": -4,
    "8 >> -1": 16,
    "7 / 0": 0,
    "7 % 0": 7,
    "6 | 1 ^ 3 & 2": 7,
    "1 < 2 && !(2 < 1) ? 0b1_1 : 0o7": 3,
    "(64u)(4u2)[3, 2, 1, 0]": 0xE4,
    "010": 10,
}


@pytest.mark.parametrize(
    "engine", ["interpreter", pytest.param("reference", marks=pytest.mark.needs("jasminc"))]
)
def test_precedence_and_integer_arithmetic(engine):
    body = "".join(f"r[{n}] = {text};" for n, text in enumerate(INTEGERS))
    result = f"stack u64[{len(INTEGERS)}]"
    values = Program(f"inline fn f() -> {result} {{ {result} r; {body} return r; }}").call("f", engine=engine)
    assert values == [value % 2**64 for value in INTEGERS.values()]


@pytest.mark.parametrize(
    ("type_", "expression", "fits", "result", "overflows"),
    [
        ("ui8", "x + 1", 254, 255, 255),
        ("ui8", "x - 1", 1, 0, 0),
        ("ui8", "x << 2", 63, 252, 64),
        ("si8", "x * 2", -64, -128, 64),
        ("si8", "-x", 127, -127, -128),
        ("si8", "(8si)((int)x + 100)", 27, 127, 28),
    ],
)
def test_word_sized_integers_must_stay_in_range(type_, expression, fits, result, overflows):
    text = f"inline fn f(reg {type_} x) -> reg {type_} {{ x = {expression}; return x; }}"
    assert Program(text).call("f", fits, engine="interpreter") == result
    with pytest.raises(JasminError, match="overflow"):
        Program(text).call("f", overflows, engine="interpreter")
