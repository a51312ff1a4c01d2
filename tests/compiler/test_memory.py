"""Stack arrays, pointers and slices keep the semantics of values, or the program is refused."""

import pytest
from compiler_helpers import code, function, refusal, result

from jazzlab.compiler.memory.zones import NO_SYMBOLS, Piece, narrowed, overlap, without

HELPERS = """u64[4] TABLE = {10, 20, 30, 40};
fn bump(reg ptr u64[2] n) -> reg ptr u64[2] { n[0] += 100; return n; }
fn add(reg ptr u64[2] n m) -> reg ptr u64[2] { reg u64 t = m[0]; n[0] += t; return n; }"""
START = "stack u64[4] s z; reg ptr u64[2] p q; for i = 0 to 4 { s[i] = i; } "


def program(body):
    return function(START + body, HELPERS)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a = s[b];", 2),
        ("s[:u8 9] = 1; a = s[1];", 257),
        ("p = s[1:2]; p[1] = 9; s[1:2] = p; a = s[2];", 9),
        ("p = s[b:2]; p[1] = 9; t = b; s[t:2] = p; a = s[3];", 9),
        ("p = s[b:2]; while (a > 0) { p[0] += 1; a -= 1; } s[b:2] = p; a = s[2];", 7),
        ("p = s[0:2]; q = s[2:2]; p[0] = 7; q[0] = 8; s[2:2] = q; s[0:2] = p; a = s[0]; a += s[2];", 15),
        ("s[b:2] = bump(s[b:2]); a = s[2];", 102),
        ("s[0:2] = add(s[0:2], s[2:2]); a = s[0];", 2),
        ("s[0:2] = add(s[0:2], TABLE[1:2]); a = s[0];", 20),
        ("z = #copy(s); z[1] = 9; a = s[1]; a += z[1];", 10),
        ("s[0:2] = #copy(s[2:2]); a = s[1];", 3),
        ("z = s; z[1] = 9; a = z[1]; a += z[3];", 12),
        ("z = TABLE; a = z[3];", 40),
        ("p = s[0:2]; q = s[2:2]; p, q = #swap(p, q); a = p[0];", 2),
        ("p = s[2:2]; #spill(p); a += 1; #unspill(p); a += p[1];", 9),
    ],
)
def test_results(body, expected):
    assert result(program(body), 5, 2) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("z = s; z[0] = 9; a = s[0]; a += z[0];", "`s` is out of date"),
        ("p = s[0:2]; s[0] = 9; a = p[0]; a += s[0];", "`p` is out of date"),
        ("p = s[b:2]; q = s[0:2]; p[0] = 9; a = q[0]; a += p[0];", "`q` is out of date"),
        ("p = bump(s[0:2]); a = s[0]; a += p[0];", "`s` is out of date"),
        ("p = s[0:2]; while (b > 0) { a += s[0]; p[0] += 1; b -= 1; } a += p[0];", "`s` is out of date"),
        ("s[1:2] = #copy(s[0:2]); a = s[2];", "out of date"),
        ("p = s[b:2]; p[0] = 9; b += 1; s[b:2] = p; a = s[0];", "not known to be in the same place"),
        ("p = s[b:2]; while (a > 0) { p[0] = 9; b ^= 1; s[b:2] = p; a -= 1; } a = s[0];", "same place"),
        ("s[0:2] = s[2:2]; a = s[0];", "a different part"),
        ("s[0:2] = add(s[0:2], s[1:2]); a = s[0];", "may overlap"),
        ("p[0] = 1; a = p[0];", "points to no memory"),
        ("p = TABLE[0:2]; p[0] = 1; a = p[0];", "read-only"),
        ("a = s[4];", "out of bounds"),
        ("p = s[3:2]; a = p[0];", "out of bounds"),
        ("a = TABLE[b];", "run-time index"),
        ("p = s.[4:2]; a = p[#aligned 0];", "aligned to 8 bytes"),
        ("stack ptr u64[2] saved; p = s[0:2]; saved = p; a = saved[0];", "`stack ptr`"),
        ("#unspill(a);", "has not been spilled"),
        ("#spill(a); while (b > 0) { #unspill(a); a += 1; b -= 1; }", "has changed since"),
    ],
)
def test_refusals(body, cause):
    refusal(program(body), cause)


def test_a_stale_array_shows_the_write():
    error = refusal(
        program("z = s;\n z[0] = 9;\n a = s[0]; // <-\n a += z[0];"), "shares memory with `z`", "#copy"
    )
    assert [remark.span.text for remark in error.related] == ["z[0] = 9;"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("stack u64[2] s; s[0] = 1; p = s; return p;", "gone on return"),
        ("p[0:1] = q[0:1]; return p;", "to be the same memory"),
        ("stack u64[2] s; s = p; s[0] = 1; p = s; return p;", "cannot share memory with the parameter"),
        ("q[0] = 1; return q;", "first parameters"),
        ("p[#aligned 0] = 1; return p;", "no caller promises"),
    ],
)
def test_refusals_about_parameters(body, cause):
    refusal(f"export fn f(reg ptr u64[2] p q) -> reg ptr u64[2] {{ {body} }}  // <-", cause)


def test_a_parameter_stays_read_only_through_an_inlined_call():
    source = """inline fn same(reg mut ptr u64[1] n) -> reg ptr u64[1] { return n; }
    fn g(reg ptr u64[1] p) -> reg u64 {
      reg ptr u64[1] q = p; q = same(q); q[0] = 1; reg u64 t = q[0]; return t;  // <-
    }
    export fn f(reg ptr u64[1] p) -> reg u64 { reg u64 t = g(p); t += p[0]; return t; }"""
    refusal(source, "parameter `p`, which is read-only")


def test_an_exported_array_is_changed_in_place():
    source = """export fn f(reg ptr u64[2] p q) -> reg ptr u64[2], reg u64 {
      reg u64 t = q[1]; p[0] += t; return p, t;
    }"""
    assert result(source, [1, 2], [3, 4]) == ([5, 2], 4)


def test_assigning_arrays_moves_nothing():
    assert code(program("z = s; a = z[b];")) == code(program("a = s[b];"))


def test_zones_agree_with_sets_of_bytes():
    whole = (Piece(NO_SYMBOLS, 0, 6),)
    zones = [narrowed(whole, Piece(NO_SYMBOLS, low, high - low)) for high in range(7) for low in range(high)]

    def covered(*parts):
        return {byte for part in parts if part for byte in range(part[0].offset, part[0].end)}

    for one in zones:
        for other in zones:
            assert covered(overlap(one, other)) == covered(one) & covered(other)
            assert covered(*without(one, other)) == covered(one) - covered(other)
