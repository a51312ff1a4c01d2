"""Programs that would grow without bound are refused. benchmarks/compiler.py times the refusals."""

import pytest
from compiler_helpers import assembly, function, mnemonics

from jazzlab import JasminError
from jazzlab.errors import TooLarge

DOUBLING = "inline fn g0(reg u64 a) -> reg u64 { a += 1; return a; }" + "".join(
    f"inline fn g{n + 1}(reg u64 a) -> reg u64 {{ if (true) {{ a = g{n}(a); a = g{n}(a); }} return a; }}"
    for n in range(40)
)


@pytest.mark.parametrize(
    "body",
    [
        "for i = 0 to 1000000000 { a += 1; }",
        "for i = 0 to 1000000000 { }",
        "inline int j; for i = 0 to 10000 { for j = 0 to i { a += j; } }",
        "a = g40(a);",
        "stack u8[1000000] s z; s[0] = 1; z = #copy_8(s); a = z[:u64 0];",
        "reg u8[1000000] r s; r[0] = 1; s = r; a = (64u) s[0];",
        "".join(f"stack u8[400000{n}] s{n}; s{n}[0] = 1; a += s{n}[:u64 0];" for n in range(5)),
    ],
)
def test_growth_is_refused(body):
    with pytest.raises(TooLarge) as caught:
        assembly(function(body, DOUBLING))
    assert caught.value.line and caught.value.hint


def test_a_large_loop_within_the_limit_is_unrolled():
    assert mnemonics(function("for i = 0 to 5000 { a ^= b; }")).count("xorq") == 5000


def test_thousands_of_live_registers_are_refused():
    body = "reg u64[3000] r; for i = 0 to 3000 { r[i] = b; } for i = 0 to 3000 { a += r[i]; }"
    with pytest.raises(JasminError, match="too many registers"):
        assembly(function(body))


def test_deeply_nested_loops_do_not_take_exponential_time():
    opening = "".join(
        f"reg u64 n{n} = a; #spill(n{n}); while {{ c = a > 0; }} (c) {{ n{n} += 1;" for n in range(40)
    )
    body = "#spill(b);" + opening + "#unspill(b); a -= b;" + "}" * 40
    assert mnemonics(function(body)).count("cmpq") == 40
