"""The ways in which `verify` saves work must neither prove what is false nor lose what is true."""

import operator
from itertools import product
from random import Random

import pytest
from verify_helpers import without_runs

from jazzlab import Program
from jazzlab.checks.budget import Budget
from jazzlab.checks.deciding.decider import Decider
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.integers import Integer
from jazzlab.checks.verify.proving.session import Session
from jazzlab.targets.x86 import find, names

FROM_A_VECTOR = """
#[given = "p=buffer(32)"]
export fn f(reg u64 p) {
  reg u128 x mask;
  reg u64 i;
  x = [:u128 p];
  mask = (128u) {most};
  x &= mask;
  i = #VPEXTR_64(x, 0);
  [:u8 p + i] = 0;
}"""
FROM_AN_ARRAY = """
#[given = "p=buffer(32)", requires = "k < 2"]
export fn f(reg u64 p k) {
  stack u64[2] places;
  reg u64 i;
  places[0] = 0;  places[1] = 0;
  places[k] = {most};
  i = places[1];
  [:u8 p + i] = 0;
}"""
IN_A_HELPER = """
inline fn look_up(stack u8[32] a) -> stack u8[32] {
  reg u64 i;
  i = (64u) a[0];
  if (i <= {most}) { a[i] = 1; }
  return a;
}
export fn f(reg u64 n) {
  stack u8[32] a;
  inline int i;
  for i = 0 to 32 { a[i] = (8u) n; }
  while (n > 0) { a = look_up(a);  n -= 1; }
}"""
SET_BY_A_HELPER = """
inline fn fill(inline int count) -> stack u8[64] {
  stack u8[64] a;
  inline int i;
  for i = 0 to count { a[i] = 0; }
  return a;
}
export fn f() -> reg u8 {
  stack u8[64] a;
  reg u8 x;
  a = fill(64);
  a = fill(32);
  x = a[{most}];
  return x;
}"""
GIVEN_TO_A_HELPER = """
inline fn copy_last(stack u8[64] a) -> stack u8[64] {
  reg u8 x;
  x = a[{most}];
  a[0] = x;
  return a;
}
export fn f() {
  stack u8[64] whole half;
  inline int i;
  for i = 0 to 64 { whole[i] = 0; }
  for i = 0 to 32 { half[i] = 0; }
  whole = copy_last(whole);
  half = copy_last(half);
}"""
PROGRESS_OF_AN_INNER_LOOP = """
export fn f(reg u64 n) {
  reg u64 done i;
  done = 0;
  while (done < n) {
    i = {most};
    while (i < 32) {
      if (done < n) { done += 1; }
      i += 1;
    }
  }
}"""
LOOP_IN_A_HELPER = """
inline fn change(stack u8[32] a) -> stack u8[32] {
  reg u64 i;
  i = 0;
  {loop}
  return a;
}
export fn f(reg u64 n) {
  stack u8[32] a;
  inline int i;
  for i = 0 to 32 { a[i] = (8u) n; }
  while (n > 0) { a = change(a);  n -= 1; }
}"""
LOOPS = [
    "while (i <= {most}) { if (a[0] == 77) { a[i] = 77; }  i += 1; }",
    "i = (64u) a[0];  while (i == 77) { i += 32 - {most}; }",
    '#[invariant = "i < 32"] while (i < {most}) { i += 1; }',
]
SOURCES = [
    *(LOOP_IN_A_HELPER.replace("{loop}", loop) for loop in LOOPS),
    FROM_A_VECTOR,
    FROM_AN_ARRAY,
    IN_A_HELPER,
    SET_BY_A_HELPER,
    GIVEN_TO_A_HELPER,
    PROGRESS_OF_AN_INNER_LOOP,
]


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
def test_forgetting_data_keeps_the_verdict_on_both_sides_of_the_limit(source):
    good, bad = (Program(source.replace("{most}", most)) for most in ("31", "32"))
    with without_runs():
        assert good.verify("f")
        assert not bad.verify("f")


def test_no_vector_result_is_undefined():
    """A forgotten vector is taken to be set."""
    graph = Graph(Budget(600))
    on_vectors = [i for i in map(find, names()) if i.outputs and min(p.bits for p in i.outputs) >= 128]
    assert len(on_vectors) > 100
    for instruction in on_vectors:
        results = instruction.run(graph.true, [graph.constant(1, port.bits) for port in instruction.inputs])
        assert all(type(result) is type(graph.true) for result in results), instruction.name


@pytest.mark.parametrize("seed", range(6))
def test_comparisons_answered_from_bounds_agree_with_trying_every_value(seed):
    noise, session = Random(seed), Session(Budget(600))
    x, y = session.unknown(0, 9), session.unknown(-4, 4)
    states = list(product(range(10), range(-4, 5)))
    for step in range(200):
        (a, b), c = noise.choice([(1, 0), (1, -1), (-1, 1), (2, 3), (0, 0)]), noise.randrange(-15, 16)
        name, compare = noise.choice([("<", operator.lt), ("<=", operator.le), ("=", operator.eq)])
        sides = session.apply("+", c, session.apply("*", a, x)), session.apply("*", y, -b)
        truth, holds = session.apply(name, *sides), [s for s in states if compare(c + a * s[0], -b * s[1])]
        assert session.proves(truth) == (holds == states)
        assert session.proves(session.apply("not", truth)) == (not holds)
        if step % 20 == 19 and holds:
            session, states = session.fork(), holds
            session.assume(truth)


def test_a_remembered_identity_needs_the_same_sharing_of_variables():
    graph, seen = Graph(Budget(600)), {}

    def is_closed(*names):
        a, b, c, d = (graph.variable(name, 8) for name in names)
        decider = Decider(graph, [], [Integer.of((a ^ b).shl(1)) == Integer.of(c.shl(1) ^ d.shl(1))])
        decider.simplify(seen)
        return not decider.open

    assert is_closed(*"abab") and is_closed(*"cdcd") and len(seen) == 1
    assert not is_closed(*"abac")
