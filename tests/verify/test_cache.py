from verify_helpers import PROGRAMS, without_runs

from jazzlab import Program
from jazzlab.checks.verify import worker

CALLS = (PROGRAMS / "calls.jazz").read_text()
SOURCE = """
param int N = 1;
u64 G = 2;
inline fn helper(reg u64 x) -> reg u64 { x += 3; return x; }
#[ensures = "res == (x + 4) % 2**64"] fn callee(reg u64 x) -> reg u64 { x += 4; return x; }
#[ensures = "res == spec(x)"] fn f(reg u64 x) -> reg u64 {
  x += N; x += G; x = helper(x); x = callee(x);
  return x;
}"""


def adding(amount):
    def inner(x):
        return x + amount

    def spec(x):
        return inner(x) % 2**64

    return {"spec": spec}


def test_an_edit_proves_again_only_its_function():
    first = Program(CALLS).verify("f")
    moved = Program("// A new line.\n" + CALLS).verify("f")
    assert first.cached == 0 and moved.cached == len(moved.conditions)
    assert [mark.span.line for mark in moved.conditions] == [mark.span.line + 1 for mark in first.conditions]
    edited = Program(CALLS.replace("count = 4;", "count = 3; count += 1;")).verify("f")
    assert edited and edited.cached == sum(mark.function == "fill" for mark in edited.conditions)
    assert Program(CALLS).verify("f", cache=False).cached == 0


def test_an_edit_proves_again_only_the_conditions_that_it_changes(monkeypatch):
    assert Program(CALLS).verify("f")
    monkeypatch.setattr(worker, "attempt", lambda *_: 1 / 0)
    assert Program(CALLS.replace("i = 0;", "i = 1; i -= 1;")).verify("f")
    assert "ZeroDivisionError" in Program(CALLS.replace("n >= 9", "n >= 10")).verify("f").message


def test_no_change_is_hidden_by_the_cache():
    with without_runs():
        assert Program(SOURCE).verify("f", where=adding(10))
        assert not Program(SOURCE).verify("f", where=adding(11))
        for old, new in (
            ("N = 1", "N = 2"),
            ("G = 2", "G = 3"),
            ("+= 3", "+= 4"),
            ("+= 4", "+= 5"),
            ("4", "5"),
        ):
            assert not Program(SOURCE.replace(old, new).replace("u65", "u64").replace("**65", "**64")).verify(
                "f", where=adding(10)
            ), new
