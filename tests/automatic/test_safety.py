import pytest

from jazzlab import JasminError, Program

SUM = Program("""export fn f(reg u64 in n) -> reg u64 {
  reg u64 i r t;
  r = 0; i = 0;
  while (i < n) {
    t = (64u) [:u8 in + i];
    r += t; i += 1;
  }
  return r;
}""")


def function(body):
    variables = "reg u64 r; reg bool c; stack u64[8] t; r = 1;"
    return Program(f"export fn f(reg u64 x) -> reg u64 {{\n{variables}\n{body}\nreturn r; }}")


def embedded(program, **options):
    return program.check_safety("f", engine="embedded", **options)


@pytest.mark.parametrize(
    "body",
    [
        "x &= 15; t[x] = r;",
        "t[0] = r; x &= 1; r = t[x];",
        "if (x != 0x5eed) { t[1] = r; } r = t[1];",
        "x ^= 0x1234567; r = r / x;",
        "?{cf = c}, r = #SHL(r, x); r = x if c;",
        "reg ui64 n; n = (64ui) (uint) x; n += 1;",
        'assert("small", x != 77);',
        "while (x != 0) { r = t[2]; x -= 1; }",
    ],
)
def test_a_violation_has_an_input_and_a_line(body):
    program = function(body)
    verdict = embedded(program)
    assert (verdict.status, verdict.line) == ("fails", 3)
    with pytest.raises(JasminError):
        program.call("f", *verdict.witness.arguments, engine="interpreter")


@pytest.mark.parametrize(
    "body",
    ["if (x < 8) { t[x] = r; r = t[x]; }", "x |= 1; r = r / x;", "while (x != 0) { x >>= 8; r += 1; }"],
)
def test_safe_for_every_input(body):
    verdict = embedded(function(body))
    assert (verdict.status, verdict.covers) == ("holds", ("every value of x",))


def test_the_embedded_check_says_that_it_is_bounded():
    verdict = embedded(SUM, given="n=range(9), in=buffer(n)")
    assert (verdict.status, verdict.by) == ("holds", "embedded engine")
    assert "bounded" in verdict.message
    assert verdict.covers[:2] == ("only n = 0 to 8", "in points to n bytes, with any contents")


def test_a_buffer_that_is_too_short():
    verdict = embedded(SUM, given="n=range(9), in=buffer(7)")
    assert (verdict.status, verdict.line, verdict.witness.inputs["n"]) == ("fails", 5, 8)


def test_loops_without_a_bound_are_unknown():
    assert embedded(SUM).status == "unknown"
    assert embedded(function("while (r != 0) { r |= 1; }"), timeout=0.2).status == "unknown"


def test_without_the_official_checker_the_embedded_one_answers(monkeypatch):
    monkeypatch.setenv("JAZZLAB_TOOLCHAIN", "none")
    assert SUM.check_safety("f", given="n=3").by == "embedded engine"


@pytest.mark.needs("jasminc")
class TestWithTheOfficialChecker:
    def test_it_covers_every_length(self):
        verdict = SUM.check_safety("f")
        assert verdict.status == "holds"
        assert verdict.by.startswith(("jasminc", "jasmin-checksafety"))
        assert not verdict.disputed

    def test_its_violations_get_an_input(self):
        verdict = function("x &= 15; t[x] = r;").check_safety("f")
        assert [opinion.status for opinion in verdict.opinions] == ["fails", "fails"]
        assert verdict.witness.inputs["x"] & 8

    def test_a_short_buffer_is_no_disagreement(self):
        verdict = SUM.check_safety("f", given="n=8, in=buffer(7)")
        assert (verdict.status, verdict.disputed) == ("fails", False)
        assert "provided that" in verdict.steps[-1].message

    @pytest.mark.parametrize("engine", [None, "jasminc"])
    @pytest.mark.parametrize(
        ("given", "requires", "status"),
        [
            ("in=buffer(256)", "n <= 256", "holds"),
            ("in=buffer(256)", "n <= 257", "fails"),
            ("in=buffer(1000)", "n == 2**63", "fails"),
            ("in=0", "n > 200", "unknown"),
            (None, "in_ < 5 and n == 1", "not-holds"),
            ("in=buffer(256)", "n > 300 and n < 200", "unknown"),
        ],
    )
    def test_the_buffers_given_are_compared_with_its_ranges(self, given, requires, status, engine):
        verdict = SUM.check_safety("f", given=given, requires=requires, engine=engine)
        assert verdict.status in (("fails", "unknown") if status == "not-holds" else (status,))

    def test_its_failure_on_other_inputs_is_no_answer(self):
        program = function("reg u64 i; i = 0; while (i < x) { i += 1; } r = r / x;")
        assert program.check_safety("f", requires="x > 1000").status == "unknown"

    def test_an_unknown_names_the_blind_spot_and_each_reason(self):
        body = "while (r < x) { r += 1; }\nif (x > 200) { r = r /64s x; }"
        verdict = function(body).check_safety("f")
        assert (verdict.status, verdict.line) == ("unknown", 4)
        assert "signed division" in str(verdict) and "more than 128 times" in str(verdict)

    @pytest.mark.parametrize(
        "body",
        [
            "r = r /64s 3;",
            "?{OF = c}, r = #SHL(r, 1); r = x if c;",
            "?{ZF = c}, r = #IMULr(r, x); ?{ZF = c} = #CMP(r, 0); r = x if c;",
            "r, x = #swap(r, x);",
            "inline int k; for k = 0 to 16 { if (k >= 8) { t[(k - 7) % 8] = x; } }",
        ],
    )
    def test_code_near_a_blind_spot_still_holds(self, body):
        loop = "reg u64 i n; n = 1000; i = 0; while (i < n) { i += 1; }"
        assert function(f"{loop} {body}").check_safety("f", engine="jasminc").status == "holds"

    def test_every_loop_must_be_shown_to_end(self):
        for note in ("", "#[no_termination_check]", "#[ensure_termination]"):
            verdict = function(f"r = 0; {note} while (x != 0) {{ x |= 1; }}").check_safety(
                "f", engine="jasminc"
            )
            assert verdict.status != "holds" and verdict.line == 3
