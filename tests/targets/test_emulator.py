"""Calls of compiled ARM and RISC-V code."""

import pytest

from jazzlab import JasminError, Program
from jazzlab.errors import Unavailable

both = pytest.mark.parametrize("arch", ["arm-m4", "riscv"])
emulated = pytest.mark.needs("jasminc", "cross-assemblers")

SOURCE = """u32[2] T = {5, 7};
export fn sum(reg u32 p n) -> reg u32 {
  reg u32 s x; reg ptr u32[2] t;
  p = p; t = T; s = t[1];
  while (n != 0) {
    x = [p];
    s += x;
    [p] = s;
    p += 4; n -= 1;
  }
  s = s;
  return s;
}
inline fn mix(reg ptr u32[2] a, stack u32[2] b, reg u32 k p) -> reg ptr u32[2], reg u32 {
  reg u32 x; x = b[1]; x += k; a[0] = x; k = [p]; return a, k;
}
export fn noise(reg ptr u8[32] a) -> reg ptr u8[32] { a = #randombytes(a); return a; }
export fn spin(reg u32 a) -> reg u32 { while (a != 0) { a |= 1; } return a; }
"""


@emulated
@both
def test_every_engine_gives_one_result(arch):
    program = Program(SOURCE, arch=arch)
    for engine in ("interpreter", "reference", "jasminc"):
        data = bytearray([1, 0, 0, 0, 2, 0, 0, 0])
        assert (program.call("sum", data, 2, engine=engine), data[::4]) == (10, bytes([8, 10])), engine
        assert program.call("mix", [1, 2], [3, 4], 5, b"\x06\0\0\0", engine=engine) == ([9, 2], 6), engine
    assert "Unicorn" in program.run("sum", bytearray(4), 1).by
    assert program.call("noise", bytes(32), engine="jasminc") != program.call("noise", bytes(32))


@emulated
@both
@pytest.mark.parametrize(
    ("pointer", "message", "line"),
    [
        (bytearray(b"\1" * 7), "out of bounds: .* of `p`, which has 7", 6),
        (bytearray(), "4 bytes at offset 0 of `p`, which has 0", 6),
        (bytes(8), "`p`, which is read-only", 8),
        (16, "0x10 is out of bounds", 6),
    ],
)
def test_a_fault_names_its_line_and_changes_nothing(arch, pointer, message, line):
    before = repr(pointer)
    with pytest.raises(JasminError, match=message) as fault:
        Program(SOURCE, arch=arch).call("sum", pointer, 2, engine="jasminc")
    assert (fault.value.line, repr(pointer)) == (line, before)


@emulated
def test_an_endless_loop_is_stopped():
    with pytest.raises(JasminError) as fault:
        Program(SOURCE, arch="riscv").run("spin", 1, engine="jasminc", timeout=0.3)
    assert "loop" in fault.value.hint


@both
def test_without_jasminc_code_is_interpreted(arch, monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "auto")
    monkeypatch.setattr("jazzlab.settings.find_tool", lambda tool: None)
    program = Program(SOURCE, arch=arch)
    run = program.run("sum", bytearray(4), 1)
    assert (run.value, run.engine) == (7, "interpreter") and "jasminc" in run.notes[0]
    with pytest.raises(Unavailable) as refusal:
        program.call("sum", bytearray(4), 1, engine="jasminc")
    assert "tools install" in refusal.value.hint or "Docker" in refusal.value.hint


@emulated
def test_a_conditional_access_to_the_last_byte_skips_nothing_after_it():
    source = """export fn f(reg u32 p) -> reg u32 {
      reg u32 x; reg bool c;
      x = 0; ?{"!=" = c} = #CMP(p, 0); x = #LDRBcc([:u8 p], c, x);
      while (x < 100) { x += 7; }
      x += 1000; p = x; return p;
    }"""
    assert Program(source, arch="arm-m4").call("f", b"\2", engine="jasminc") == 1100
