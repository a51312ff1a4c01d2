import pytest

from jazzlab import JasminError, Program
from jazzlab.interpreter import Access, Change, count, trace

PROGRAM = Program("""
u16[2] TABLE = {0x0201, 0x0403};
u16 FIRST = TABLE[0] + 1;
inline fn bump(stack u8[4] s) -> stack u8[4] { s[0] += 1; return s; }
inline fn by_value(stack u8[4] s) -> stack u8[4], stack u8[4] { stack u8[4] t; t = bump(s); return s, t; }
inline fn views() -> reg u32, reg u16, reg u16 {
  reg u32 a = TABLE[:u32 0]; reg u16 b = TABLE.[1], c = FIRST; return a, b, c;
}
fn in_place(reg ptr u8[4] p) -> reg ptr u8[4] { p[3] = 9; return p; }
inline fn shadow(reg u64 x) -> reg u64 {
  reg u64 r; if (x > 0) { reg u64 x = x + 1; r = x; } r += x; return r; }
inline fn scalars(reg bool b, inline int n, reg si8 s) -> reg bool, inline int, reg si8 { return b, n, s; }
export fn sum(reg u64 p n) -> reg u64 {
  reg u64 r = 0;
  while (n > 0) { n -= 1; r += [p + 8 * n]; }
  return r;
}
inline fn alias(reg u64 p q) -> reg u8 { [:u8 p] = 7; reg u8 r = [:u8 q]; return r; }
""")


def call(name, *arguments):
    return PROGRAM.call(name, *arguments, engine="interpreter")


def test_arrays_are_values_and_little_endian():
    assert call("by_value", [1, 2, 3, 4]) == ([1, 2, 3, 4], [2, 2, 3, 4])
    assert call("views") == (0x04030201, 0x0302, 0x0202)


def test_a_returned_pointer_updates_its_bytearray():
    data = bytearray(4)
    assert call("in_place", data) == list(data) == [0, 0, 0, 9]


def test_an_initial_value_sees_the_older_variable():
    assert call("shadow", 5) == 11


def test_scalars_come_back_as_they_went_in():
    assert repr(call("scalars", True, -(10**30), -5)) == repr((True, -(10**30), -5))


def test_one_buffer_given_twice_is_one_buffer():
    data = bytearray(1)
    assert (call("alias", data, data), call("alias", bytearray(1), bytearray(1))) == (7, 0)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("sum", (b"",), "is given 1 arguments, and takes 2"),
        ("sum", ("text", 0), "`p` cannot take a str"),
        ("sum", (b"", 1.5), "`n` cannot take a float"),
        ("sum", (b"", 2**64), "does not fit in `n`"),
        ("bump", ([1, 2],), "is given 2 words"),
        ("bump", ([1, 2, 3, 256],), "does not fit"),
        ("smu", (), "Did you mean `sum`"),
    ],
)
def test_bad_arguments(name, arguments, cause):
    with pytest.raises(JasminError, match=cause):
        call(name, *arguments)


def test_a_trace_has_values_branches_and_addresses():
    run = PROGRAM.trace("sum", bytes([1] + [0] * 7 + [2] + [0] * 7), 2)
    assert (run.value, run.error, run.truncated) == (3, None, False)
    assert [step.branch for step in run.steps if step.branch is not None] == [True, True, False]
    loads = [(step.accesses, step.changes) for step in run.steps if step.accesses]
    assert loads == [
        ((Access("p", 8, 8, False),), (Change("r", 64, 2),)),
        ((Access("p", 0, 8, False),), (Change("r", 64, 3),)),
    ]


def test_a_trace_keeps_the_steps_before_a_fault_and_says_when_it_is_cut():
    run = PROGRAM.trace("sum", bytes(8), 2)
    assert "out of bounds" in run.error.message and run.steps[-1].changes == (Change("n", 64, 1),)
    cut = trace(PROGRAM.module.functions["sum"], bytes(80), 10, most_steps=5)
    assert (len(cut.steps), cut.truncated, cut.value) == (5, True, 0)


def test_counting_statements():
    assert count(PROGRAM.module.functions["sum"], bytes(80), 10) == 1 + 10 * 3 + 1
