"""Clauses that are not true in Python, on a rare input. The prover alone must not prove them."""

from contextlib import suppress

import pytest
from verify_helpers import without_runs

from jazzlab import Program
from jazzlab.checks.verify.clauses import ClauseError


def power(base, count):
    result = 1
    for _ in range(count):
        result = result * base % 2**64
    return result


def all_zero(data):
    for byte in data:
        assert byte == 0
    return True


def endless(n):
    return 0 if n == 0 else endless(n + 1)


def prefix_sums(x):
    items = [x, 0, 0]
    for place, value in enumerate(items):
        if place < 2:
            items[place + 1] += value
    return items[2]


def extended(x):
    items = [0]
    items.extend(items[-1] + step for step in (x, 0))
    return items[2]


def late_binding(x):
    y = 0
    read = lambda: y  # noqa: E731
    y = x
    return read()


def row_alias(x):
    rows = [[0], [0]]
    row = rows[x]
    rows[1][0] = 1
    return row[0]


def pick(condition, first, second):
    return first if condition else second


def alias_through_a_helper(x):
    first, second = [0], [0]
    chosen = pick(x, first, second)
    first[0] = 1
    return chosen[0]


def repeats(n, /, x):
    return x if n == 0 else repeats(n - 1, 10)


def depth(n):
    total = 0
    for _ in range(min(n, 1)):
        total = (depth(n - 1) + 1) % 256
    return total


MODULUS = 5


def remainder(x, is_large=False):
    if is_large:
        MODULUS = 7
    return x % MODULUS


def occurs(x, data):
    return x in data


@pytest.mark.parametrize(
    "ensures",
    [
        "power(a, n) == power(n, n)",
        "sum(a for j in range(n)) == sum(n for j in range(n))",
        "a != b or sum(signed(a) for j in range(n)) == sum(signed(b) for j in range(n))",
        "all_zero(p)",
        "sum(p[j] for j in range(n + 1)) >= 0",
        "len([p[j + 1] for j in range(n)]) == n",
        "len(bytes(x + 1 for x in p)) == n",
        "endless(n) == 0",
        "repeats(n, 1) <= 1",
        "depth(n) <= 5",
        "remainder(n) < 5",
        "occurs(b, bytes([1, 2])) == (b in [1, 2])",
        "alias_through_a_helper(int(n == 77777)) == 0",
        "n != 1 or signed(limbs(p[:2], 8)) >= 0",
        "a != b or sum(signed(x) for x in [a][:n]) == sum(signed(x) for x in [b][:n])",
        *(
            f"{name}(int(n == 77777)) == 0"
            for name in ("prefix_sums", "extended", "late_binding", "row_alias")
        ),
    ],
)
def test_it_does_not_hold(ensures):
    source = f'#[given = "p=buffer(n)", ensures = "{ensures}"] fn f(reg u64 p n, reg u8 a, reg u32 b) {{ }}'
    status = "refused"
    with without_runs(), suppress(ClauseError):
        status = Program(source).verify("f", where=globals(), timeout=8).status
    assert status in ("unknown", "refused")


@pytest.mark.parametrize(("place", "holds"), [("address(p)", False), ("address(p) + n + 4096", True)])
def test_requires_cannot_make_two_buffers_one(place, holds):
    verdict = Program(f"""
        #[given = "p=buffer(n), q=buffer(n)", requires = "address(q) == {place}", ensures = "after.q == q"]
        fn f(reg u64 p q n) {{ if (n > 0) {{ [:u8 p] = 1; }} }}""").verify("f")
    assert bool(verdict) == holds
    assert holds or "contradictory" in verdict.message


@pytest.mark.parametrize(
    ("promised", "filled", "holds"),
    [(8, 8, True), (4, 8, False), (8, 4, False)],
    ids=["kept", "reads more", "unset"],
)
def test_is_arr_init_is_a_promise_about_those_bytes(promised, filled, holds):
    program = Program(f"""
        #[safety = {{ requires = is_arr_init(t, 0, {promised}) }}]
        fn last(reg ptr u8[9] t) -> reg u8 {{ reg u8 x; x = t[7]; return x; }}
        fn f() -> reg u8 {{
          stack u8[9] t; reg u8 x; inline int i;
          for i = 0 to {filled} {{ t[i] = 0; }}
          x = last(t);
          return x;
        }}""")
    with without_runs():
        assert bool(program.verify("f")) == holds
