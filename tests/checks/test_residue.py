"""Secrets left in registers and on the stack."""

import pytest

from jazzlab import Program
from jazzlab.checks.residue import find_residue

needs = pytest.mark.needs
pytestmark = [
    needs("avx2"),
    pytest.mark.parametrize("engine", ["embedded", pytest.param("jasminc", marks=needs("jasminc"))]),
]


def residue(annotation, engine, words=2):
    program = Program(f"""
    #[ct = "public * public -> secret"] {annotation}
    export fn f(reg u64 key n) -> reg u64 {{
      stack u64[{words}] kept; stack u64 length; reg u64 r; reg u128 v;
      length = n;
      v = [:u128 key]; kept[:u128 0] = v;
      r = kept[1]; r += length;
      return r;
    }}""")
    return find_residue(program.engines, "f", [bytes(16), 5], engine=engine)


@pytest.mark.parametrize("annotation", ["", "#[stackzero = unrolled, stackzerosize = u64]"])
def test_zeroisation_clears_the_stack_but_not_the_registers(engine, annotation):
    found = residue(annotation, engine)
    assert (found.before.stack_bytes, found.after.stack_bytes) == (16, 0)
    assert found.before.stack_used >= 24
    for leftovers in (found.before, found.after):
        assert [size for name, size in leftovers.registers.items() if name.startswith("ymm")] == [16]
        assert "rax" not in leftovers.registers


def test_the_bottom_of_a_large_frame_is_seen(engine):
    assert residue("", engine, words=20_000).before.stack_bytes == 16


def test_code_that_leaves_nothing(engine):
    program = Program('#[ct = "public * public -> ()"] export fn f(reg u64 p n) { [p] = n; }')
    found = find_residue(program.engines, "f", [bytearray(8), 1], engine=engine)
    assert (found.before.registers, found.before.stack) == ({}, ())
