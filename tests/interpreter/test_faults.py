"""The interpreter names the line and the cause of each unsafe step."""

import pytest

from jazzlab import JasminError, Program
from jazzlab.interpreter import OutOfTime, interpret


def function(statement):
    return Program(
        "inline fn f(reg u64 p n) -> reg u64 "
        f"{{\n reg u64 r t; reg bool c; stack u64[2] s u; s[0] = 0; r = 0;\n"
        f"{statement}\n return r; }}"
    ).module.functions["f"]


@pytest.mark.parametrize(
    ("statement", "safe", "unsafe", "cause"),
    [
        ("if (n == 0) { t = 1; } r = t;", 0, 1, "`t` is read while it is uninitialised"),
        ("while (n > 0) { t = n; n -= 1; } r = t;", 1, 0, "`t` is read while"),
        ("if (n == 0) { t = 1; } r = t & 0;", 0, 1, "`t` is read while"),
        ("r = s[n];", 0, 1, r"`s\[1\]` is read while"),
        ("if (n == 0) { s[1] = 0; } u = #copy(s);", 0, 1, r"`s\[1\]` is read while"),
        ("if (n == 1) { ArrayInit(s); } r = s[0];", 0, 1, r"`s\[0\]` is read while"),
        ("?{OF = c}, r = #SHL(r, n); r = n if c;", 1, 2, "`c` is read while"),
        ("s[n] = 1;", 1, 2, "index 2 is out of bounds for `s`"),
        ("u[n:1] = s[0:1];", 1, 2, "index 2 is out of bounds for `u`"),
        ("r = [p + n];", 8, 9, "8 bytes at offset 9 of `p`, which has 16"),
        ("r = [p - n];", 0, 1, "offset -1 of `p`"),
        ("r = [#aligned p + n];", 8, 4, "not a multiple of 8"),
        ("if (n > 0) { r = [n]; }", 0, 64, "in no buffer"),
        ("if (n > 0) { [p] = n; }", 0, 1, "read-only"),
        ("r = r / n;", 1, 0, "division by zero"),
        ("?{RAX = r} = #DIV(r, r, n);", 1, 0, "#DIV_64"),
        ('assert("small", n < 4);', 3, 4, '"small" is false'),
    ],
)
def test_fault(statement, safe, unsafe, cause):
    interpret(function(statement), bytes(16), safe)
    with pytest.raises(JasminError, match=cause) as caught:
        interpret(function(statement), bytes(16), unsafe)
    assert caught.value.line == 3 and caught.value.hint


def test_an_endless_loop_runs_out_of_time():
    with pytest.raises(OutOfTime) as caught:
        interpret(function("while (n > 0) { r += 1; }"), b"", 1, timeout=0.05)
    assert caught.value.line == 3
