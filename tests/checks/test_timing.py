"""The fixed-against-random timing test."""

import random

import numpy
import pytest

from jazzlab import JasminError, Program
from jazzlab.checks.secret_inputs import SecretInputs
from jazzlab.checks.timing import timing_test, welch_t
from jazzlab.errors import Unavailable

native = pytest.mark.needs("native")

PROGRAM = Program("""
#[ct = "public * public -> secret"]
export fn early_exit(reg u64 p q) -> reg u64 {
  reg u64 i r; reg u8 a;
  r = 1; i = 0;
  while (i < 16) { a = [:u8 p + i]; a ^= [:u8 q + i]; i += 1; if (a != 0) { r = 0; i = 16; } }
  return r;
}
#[ct = "public * public -> secret"]
export fn whole(reg u64 p q) -> reg u8 {
  reg u64 i; reg u8 a r;
  r = 0; i = 0;
  while (i < 16) { a = [:u8 p + i]; a ^= [:u8 q + i]; r |= a; i += 1; }
  return r;
}
#[ct = "secret * public * public * public * public -> secret"]
inline fn mixed(reg u64 key n p q, reg u8[2] table) -> reg u64 { return key; }
""")
TAG = bytes(range(16))


@native
@pytest.mark.parametrize("other", [bytes(range(16)), bytes([255] * 16)], ids=["equal", "unequal"])
def test_an_early_exit_is_detected_whatever_tags_are_given(other):
    timing = timing_test(PROGRAM.engines, "early_exit", [TAG, other], seconds=10)
    assert timing.verdict.status == "fails"
    assert timing.t > 0


@native
def test_finding_no_leak_is_not_a_proof():
    timing = timing_test(PROGRAM.engines, "whole", [TAG, bytes(range(16))], seconds=0.3)
    assert timing.verdict.status == "unknown"
    assert "no leak detected" in timing.message or timing.count < 600
    assert "proved" not in str(timing.verdict)


def test_welchs_t():
    # The means are 1 and 4, and the variances 100/99 and 4 * 50/49.
    t = welch_t(numpy.array([0, 2] * 50), numpy.array([2, 6] * 25))
    assert t == pytest.approx(-3 / (1 / 99 + 4 / 49) ** 0.5)


def test_only_secrets_vary_and_aliases_stay_aliases():
    buffer = bytearray(16)
    inputs = SecretInputs(PROGRAM.engines.function("mixed"), [1, 2, buffer, buffer, [3, 4]])
    key, n, p, q, table = inputs.drawn(random.Random(0))
    assert (n, table, len(p)) == (2, [3, 4], 16)
    assert key != 1
    assert p is q
    assert isinstance(p, bytearray)
    assert p != buffer


def test_a_call_without_secrets_is_refused():
    with pytest.raises(JasminError, match="no secret"):
        timing_test(Program("export fn f(reg u64 a) {}").engines, "f", [1])


def test_it_needs_native_code(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(Unavailable):
        timing_test(PROGRAM.engines, "whole", [TAG, TAG])


def test_one_object_passed_twice_is_reported_as_one_buffer():
    function = PROGRAM.engines.function("early_exit")
    assert "p and q are one buffer" in SecretInputs(function, [TAG, TAG]).covers[-1]
    assert "one buffer" not in str(SecretInputs(function, [TAG, bytearray(TAG)]).covers)


@native
def test_one_buffer_passed_twice_is_also_varied_apart():
    timing = timing_test(PROGRAM.engines, "early_exit", [TAG, TAG], seconds=10)
    assert timing.verdict.status == "fails"
    assert "longer on equal copies" in timing.message
