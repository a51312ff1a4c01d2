"""Each cell of a `reg` array is a register of its own."""

import pytest
from compiler_helpers import function, refusal, result

START = "reg u64[2] r s; r[0] = a; r[1] = b; "
MIX = """fn mix(reg u64[2] n) -> reg u64[2] {
  reg u64[2] m;
  m[0] = n[0]; m[0] += n[1]; m[1] = n[1];
  return m;
}"""


def test_assignment_copies():
    assert result(function(START + "s = r; s[0] += 1; a = s[0]; a *= r[0];"), 3, 0) == 12


@pytest.mark.parametrize("kind", ["", "inline "])
def test_arrays_as_arguments_and_results(kind):
    assert result(function(START + "s = mix(r); a = s[0]; a *= s[1];", kind + MIX), 3, 4) == 28


def test_a_slice_as_the_argument_of_a_real_call():
    body = "reg u64[3] r; reg u64[2] s; r[1] = a; r[2] = b; s = mix(r[1:2]); a = s[0];"
    assert result(function(body, MIX), 3, 4) == 7


def test_an_inlined_result_cannot_replace_its_argument_round_a_loop():
    body = START + "while (r[0] < 99) { r = mix(r); } a = r[0];"
    refusal(function(body, "inline " + MIX), "would need a copy")
    assert result(function(body.replace("r = mix(r);", "s = mix(r); r = s;"), "inline " + MIX), 0, 50) == 100


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("a = r[b];", "known at compile time"),
        ("for i = 0 to 3 { a += r[i]; }", "index 2 is out of bounds"),
        ("a = (64u) r[:u8 1];", "only as the `u64` words"),
        ("s[0:1] = r[1:1]; a = s[0];", "slice of a register array"),
        ("stack u64[2] m; m[0] = a; m[1] = b; r = mix(m); a = r[0];", "`m` is in memory"),
        ("#spill(r); #unspill(r); a = r[0];", "cannot be used whole"),
    ],
)
def test_refusals(body, cause):
    refusal(function(START + body, MIX), cause)
