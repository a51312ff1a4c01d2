"""Every kind of function gives one answer in all four engines."""

import pytest

from jazzlab import JasminError, Program
from jazzlab.native.memory import unaligned

needs = pytest.mark.needs
NATIVE = [
    pytest.param("embedded", marks=needs("avx2")),
    pytest.param("jasminc", marks=needs("jasminc", "avx2")),
]
ALL = ["interpreter", pytest.param("reference", marks=needs("jasminc")), *NATIVE]

PROGRAM = Program("""
export fn mixed(reg u8 a, reg u256 v, reg u32 b, reg u128 w) -> reg u128, reg u8, reg u256, reg u32 {
  a = a; b = b; v = v; w = w;
  a += 1; b += 2; v = v +4u64 v; w ^= w;
  return w, a, v, b;
}
export fn bump(reg ptr u32[3] t, reg ptr u8[2] by) -> reg ptr u32[3] {
  reg u32 x;
  x = (32u) by[1]; t[2] += x;
  return t;
}
export fn copy(reg u64 to_ source n) -> reg u64 {
  reg u8 b;
  while (n != 0) {
    n -= 1;
    b = [:u8 source + n];
    b += 1;
    [:u8 to_ + n] = b;
  }
  to_ = to_;
  return to_;
}
inline fn add(reg u64[2] a, stack u64[2] b, reg bool carry) -> reg bool, reg u64[2] {
  carry, a[0] += b[0] + carry;
  carry, a[1] += b[1] + carry;
  return carry, a;
}
inline fn rotate(reg u32 x, inline int by, inline bool left) -> reg u32, inline int {
  inline int back;
  if (left) { x <<r= by; } else { x >>r= by; }
  back = -by * (1 << 100);
  return x, back;
}
inline fn last(stack u16[100] t) -> stack u16[100], stack u16 {
  stack u16 s; reg u16 x;
  x = t[99]; t[0] = x; s = x;
  return t, s;
}
fn many(reg u64 a b c d e f g h) -> reg u64, reg u64, reg u64, reg u64, reg u64 {
  a += h; b += g; c += f; d += e;
  return d, c, b, a, h;
}
fn lanes(reg u256[2] v) -> reg u256[2] { v[0] ^= v[1]; return v; }
fn peek(reg ptr u64[2] t, reg u64 p i) -> reg ptr u64[2] { reg u64 x; x = [p]; t[i] = x; return t; }
fn less(reg si32 a b) -> reg si32 { a -= b; return a; }
namespace Inner { fn twice(reg u16 x) -> reg u16 { x += x; return x; } }
export fn noise(reg ptr u8[16] out) -> reg ptr u8[16] { out = out; out = #randombytes(out); return out; }
""")
TOP = 2**64 - 1


@pytest.mark.parametrize("engine", ALL)
@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("mixed", (255, 2**200 + 2**63 + 1, 5, 9), (0, 0, 2**201 + 2, 7)),
        ("bump", ([1, 2, 3], b"\x00\x04"), [1, 2, 7]),
        ("add", ([TOP, 0], [0, 0], True), (False, [0, 1])),
        ("add", ([TOP, TOP], [1, 0], False), (True, [0, 0])),
        ("rotate", (1, 4, True), (16, -4 << 100)),
        ("rotate", (1, 1, False), (2**31, -1 << 100)),
        ("last", (list(range(100)),), ([99, *range(1, 100)], 99)),
        ("many", (1, 2, 3, 4, 10, 20, 30, 40), (14, 23, 32, 41, 40)),
        ("lanes", ([2**255 + 1, 3],), [2**255 + 2, 3]),
        ("peek", ([1, 2], b"\x09" + bytes(7), 1), [1, 9]),
        ("less", (-5, 7), -12),
        ("Inner::twice", (0x8001,), 2),
        ("copy", (bytearray(), b"", 0), 1 << 36),
    ],
)
def test_results(engine, name, arguments, expected):
    run = PROGRAM.run(name, *arguments, engine=engine)
    assert (run.value, run.engine) == (expected, engine)
    assert run.by.startswith("jasminc " if engine in ("reference", "jasminc") else "embedded engine")


@pytest.mark.parametrize("engine", ALL)
def test_bytearrays_are_updated_in_place_even_when_aliased(engine):
    out, both, words = unaligned(bytearray(67), 5), bytearray(b"abc"), bytearray(12)
    PROGRAM.call("copy", out, bytes(range(67)), 67, engine=engine)
    PROGRAM.call("copy", both, both, 3, engine=engine)
    PROGRAM.call("bump", words, [0, 6], engine=engine)
    assert (out, both, words[8]) == (bytes(range(1, 68)), b"bcd", 6)


@pytest.mark.parametrize("engine", ALL)
def test_an_overrun_names_its_line(engine):
    with pytest.raises(JasminError) as caught:
        PROGRAM.call("copy", bytearray(4), b"abc", 4, engine=engine)
    assert "b = [:u8 source + n]" in caught.value.span.source.line_text(caught.value.line)


@pytest.mark.parametrize("engine", ALL)
def test_a_write_to_bytes_is_reported(engine):
    with pytest.raises(JasminError, match="`to_`"):
        PROGRAM.call("copy", bytes(3), b"abc", 3, engine=engine)


@pytest.mark.parametrize("engine", NATIVE)
def test_a_wrapped_functions_arrays_have_guards_too(engine):
    with pytest.raises(JasminError, match="a write past the end of `t`, at offset 16"):
        PROGRAM.call("peek", [1, 2], bytes(8), 2, engine=engine)


@pytest.mark.parametrize("engine", NATIVE)
def test_a_failed_call_leaves_the_callers_buffer_alone(engine):
    out = bytearray(3)
    with pytest.raises(JasminError):
        PROGRAM.call("copy", out, b"abcd", 4, engine=engine)
    assert out == bytes(3)


@pytest.mark.parametrize("engine", ALL)
def test_randombytes(engine):
    assert any(PROGRAM.call("noise", bytes(16), engine=engine))
