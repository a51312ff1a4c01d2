import pytest

from jazzlab import Program
from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import ContractError

# Multiplication modulo 2^40 - 87, on two limbs of 20 bits.
PRODUCT = """inline fn f(reg u64[2] a b) -> reg u64[2] {
  reg u64[2] d; reg u64 c;
  d[0] = a[0] * b[0];
  c = a[1] * b[1];
  d[0] += c * 87;
  d[1] = a[0] * b[1];
  d[1] += a[1] * b[0];
  c = d[0] >> 20;
  d[0] &= 0xfffff;
  d[1] += c;
  return d;
}"""
CONGRUENT = "(limbs(res, 20) - limbs(a, 20) * limbs(b, 20)) % P == 0"


def product(bits, source=PRODUCT, ensures=CONGRUENT):
    return Program(source).prove(
        "f", requires=f"max(a + b) < 2**{bits}", ensures=ensures, where={"P": 2**40 - 87}
    )


def test_a_congruence_and_its_bounds():
    verdict = product(20, ensures=f"{CONGRUENT} and res[0] < 2**20 and res[1] < 2**42")
    assert verdict.status == "holds"
    assert "only inputs that satisfy: max(a + b) < 2**20" in verdict.covers
    bounds = {(bound.span.line, bound.name): bound.largest for bound in verdict.bounds}
    assert bounds[1, "a[0]"] == bounds[9, "d[0]"] == 2**20 - 1
    assert bounds[5, "d[0]"] == 88 * (2**20 - 1) ** 2
    assert not any(bound.may_wrap for bound in verdict.bounds)


def test_a_bound_that_is_too_tight():
    verdict = product(20, ensures=f"{CONGRUENT} and res[1] < 2**40")
    assert verdict.status == "fails"
    assert verdict.message.endswith("breaks: res[1] < 2 ** 40")
    assert Program(PRODUCT).call("f", *verdict.witness.arguments, engine="interpreter")[1] >= 2**40


def test_an_overflow_is_named_by_line():
    verdict = product(29)
    assert (verdict.status, verdict.line) == ("fails", 5)
    assert min(bound.span.line for bound in verdict.bounds if bound.may_wrap) == 5


@pytest.mark.parametrize(("old", "new"), [("* 87", "* 86"), (">> 20", ">> 21"), ("d[1] += c;", "")])
def test_wrong_arithmetic(old, new):
    assert product(20, PRODUCT.replace(old, new)).status == "fails"


def test_a_carry_that_random_inputs_never_set():
    program = Program("""inline fn f(reg u64[3] a, reg u64 k) -> reg u64[3] {
      reg bool c;
      k *= a[2];
      a[1] += 0x123456789;
      c, a[0] += k;
      _, a[1] += 0 + c;
      return a;
    }""")
    verdict = program.prove(
        "f",
        requires="a[2] < 2**30 and k < 2**30 and a[1] < 2**64 - 0x123456789 and a[1] != 0",
        ensures="limbs(res, 64) == limbs(a, 64) + k * a[2] + (0x123456789 << 64)",
    )
    assert (verdict.status, verdict.line) == ("fails", 6)
    assert verdict.witness.inputs["a"][1] + 0x123456789 == 2**64 - 1


def test_a_time_out_still_points_at_the_suspect(monkeypatch):
    def give_up(decider):
        raise GaveUp("the time limit ran out")

    monkeypatch.setattr("jazzlab.checks.deciding.decider.Decider.decide", give_up)
    verdict = product(29)
    assert (verdict.status, verdict.line, verdict.witness) == ("unknown", 5, None)
    assert "may be lost" in verdict.message


def one(body, parameters="reg u32 x y"):
    return Program(f"inline fn f({parameters}) -> reg u32 {{ reg u32 r; {body} return r; }}")


@pytest.mark.parametrize(
    ("body", "requires", "ensures", "status"),
    [
        ("r = x + y;", None, "res == x + y", "fails"),
        ("r = x + y;", None, "res == (x + y) % 2**32", "holds"),
        ("r = x + y;", "x + y < 2**32", "res == x + y", "holds"),
        ("r = x - y;", "y <= x", "res == x - y", "holds"),
        ("r = x >>s 4;", None, "signed(res) == signed(x) // 16", "holds"),
        ("r = x * y;", "-99 < signed(x) < 99 and -99 < signed(y) < 99", "abs(signed(res)) < 9605", "holds"),
        ("r = x - 3329; r += 3329 & (r >>s 31);", "x < 2 * 3329", "res == x % 3329", "holds"),
        ("r = x - 3329; r += 3329 & (r >>s 31);", "x <= 2 * 3329", "res == x % 3329", "fails"),
        ("r = x;", "x & 0xf0f == 0x305", "res % 16 == 5 and res >= 0x305", "holds"),
        ("r = x;", "x & 0xf0f == y", "res == y", "fails"),
        ("r = x / y;", None, "True", "fails"),
        ("if (x < y) { r = 1; }", "x < y", "res == 1", "holds"),
        ("if (x < y) { r = 1; }", "x <= y", "res == 1", "fails"),
        ("r = x;", "x % 4 == 1 and x % 2 == 0", "False", "unknown"),
        ("r = x;", "x >= 2**32", "False", "unknown"),
        ("r = x;", None, "res % y >= 0", "unknown"),
        ("r = x;", None, "[1, 2][x & 1] > 0", "unknown"),
    ],
)
def test_small_contracts(body, requires, ensures, status):
    assert one(body).prove("f", requires=requires, ensures=ensures).status == status


def test_an_unreduced_result_blames_no_line():
    program = one("r = (x & 0x1fff) + (x >> 13);")
    assert program.prove("f", requires="x < 2**26", ensures="res % 8191 == x % 8191").status == "holds"
    verdict = program.prove("f", requires="x < 2**26", ensures="res == x % 8191")
    assert (verdict.status, verdict.line) == ("fails", None)
    assert "not fully reduced" in verdict.message


def test_memory_before_and_after():
    program = Program("export fn f(reg u64 in) { reg u16 w; w = [:u16 in]; w <<r= 8; [:u16 in] = w; }")
    assert program.prove("f", ensures="after.in_ == in_[::-1]").status == "holds"
    assert program.prove("f", ensures="after.in_ == in_").status == "fails"
    options = {"given": "in=buffer(2)", "requires": "in_[0] == in_[1]"}
    assert program.prove("f", ensures="after.in_ == in_", **options).status == "holds"


def test_python_functions_may_be_used():
    where = {"polynomial": lambda x: x * x + 1, "branching": lambda x: 1 if x else 0}
    program = one("r = x * x + 1;")
    assert (
        program.prove("f", requires="x < 2**16", ensures="res == polynomial(x)", where=where).status
        == "holds"
    )
    assert program.prove("f", ensures="branching(x) < 2", where=where).status == "unknown"


@pytest.mark.parametrize(
    ("ensures", "message"),
    [
        ("res <", "not a Python expression"),
        ("", "not a Python expression"),
        ("res is x", "use =="),
        ("result == x", "'result' is not defined"),
        ("(v == 0 for v in [res])", "must be true or false"),
        ("x > 0 and [res == 0]", "expected true or false"),
        ("res == x / 2", "unsupported operand"),
        ("x[0] == 1", "state its size"),
        ("lanes(x + 1) == []", "has a width"),
    ],
)
def test_bad_contracts(ensures, message):
    with pytest.raises(ContractError, match=message):
        one("r = x;").prove("f", ensures=ensures)


def test_a_python_predicate_may_join_its_conditions_with_and_signs():
    program = Program("inline fn f(reg u64 a b) -> reg u64 { a *= b; return a; }")
    where = {
        "small": lambda a, b: (a < 2**32) & (b < 2**32),
        "either": lambda a, b: (a < 2**32) | (b < 2**32),
    }
    verdicts = [
        program.prove("f", requires=f"{name}(a, b)", ensures="res == a * b", where=where) for name in where
    ]
    assert [verdict.status for verdict in verdicts] == ["holds", "fails"]


def _rotated(word, count):
    return (word << count | word >> (32 - count)) & 0xFFFFFFFF


def _rotated_by_adding(word, count):
    return word * 2**count % 2**32 + word // 2 ** (32 - count)


@pytest.mark.parametrize("rotated", [_rotated, _rotated_by_adding])
def test_quarter_rounds_equal_python_that_masks_and_shifts(rotated):
    def six_rounds(x):
        a, b, c, d = x
        for first, second in 6 * [(16, 12), (8, 7)]:
            a = (a + b) & 0xFFFFFFFF
            d = rotated(d ^ a, first)
            c = (c + d) % 2**32
            b = rotated(b ^ c, second)
        return [a, b, c, d]

    source = """inline fn f(reg u32[4] x) -> reg u32[4] {
      inline int i;
      for i = 0 to 6 {
        x[0] += x[1]; x[3] ^= x[0]; x[3] <<r= 16;  x[2] += x[3]; x[1] ^= x[2]; x[1] <<r= 12;
        x[0] += x[1]; x[3] ^= x[0]; x[3] <<r= 8;   x[2] += x[3]; x[1] ^= x[2]; x[1] <<r= 7;
      }
      return x;
    }"""
    contract = {"ensures": "res == six_rounds(x)", "where": {"six_rounds": six_rounds}}
    assert Program(source).prove("f", **contract)
    assert Program(source.replace("<<r= 7", "<<r= 6")).prove("f", **contract).status == "fails"


def test_signed_montgomery_multiplication():
    source = """inline fn f(reg u16 a b) -> reg u16 {
      reg u32 x y;
      x = (32s) a; y = (32s) b; x *= y;
      a = x; a *= 62209; y = (32s) a; y *= 3329;
      x -= y; x >>s= 16; a = x;
      return a;
    }"""
    ensures = "(signed(res) * 2**16 - signed(a) * signed(b)) % 3329 == 0 and abs(signed(res)) < 3329"
    assert Program(source).prove("f", requires="abs(signed(b)) < 3329", ensures=ensures)
    assert Program(source).prove("f", requires="abs(signed(b)) < 4000", ensures=ensures).status == "fails"
    wrong = Program(source.replace("62209", "62207"))
    assert wrong.prove("f", requires="abs(signed(b)) < 3329", ensures=ensures).status == "fails"
