"""A Jasmin answer is judged by what it does, and cannot change the question."""

import pytest

from jazzlab.course.judges import jasmin
from jazzlab.course.judging import judge

pytestmark = pytest.mark.usefixtures("without_tools")

HEADING = '#[ct = "secret -> secret"] fn is_zero(reg u64 x) -> reg u64'
LEAKY = "reg u64 r; r = 0; if (x == 0) { r = 1; } return r;"
SOUND = "reg u64 r one; r = 0; one = 1; r = one if x == 0; return r;"
CONSTANT_TIME = f"""
function = "is_zero"
starter = '{HEADING} {{ {LEAKY} }}'
context = '''
inline fn reveal(reg u64 x) -> reg u64 {{ () = #declassify(x); return x; }}
#[ct = "secret -> public"]
fn caller(reg u64 x) -> reg u64 {{ x = is_zero(x); x = reveal(x); return x; }}
'''
[[judge]]
kind = "prove"
ensures = "res == (x == 0)"
[[judge]]
kind = "ct"
function = "caller"
"""


def test_given_code_may_declassify_the_answers_result(written):
    judgement = judge(written("jasmin", CONSTANT_TIME), f"{HEADING} {{ {SOUND} }}")
    assert judgement.passed and judgement.graded
    assert "`x` is declassified (the given code" in str(judgement)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (f"{HEADING} {{ {LEAKY} }}", "this branch depends on a secret"),
        (f"{HEADING.replace('secret', 'public')} {{ {LEAKY} }}", "fixes the signature"),
        (
            f"{HEADING.replace('u64 x', '#[public] u64 x')} {{ {LEAKY} }}".replace(
                "reg #[public]", "#[public] reg"
            ),
            "that is marked `#[public]`",
        ),
        (f"fn is_zero(reg u64 x) -> reg u64 {{ {SOUND} }}", "fixes the signature"),
        (f"{HEADING.replace('u64 x', 'u32 x')} {{ {SOUND} }}", "fixes the signature"),
        (f"{HEADING} {{ () = #declassify(x); {LEAKY} }}", "may not declassify"),
        (f"{HEADING} {{ #[declassify] x = x; {LEAKY} }}", "may not declassify"),
        (f"{HEADING} {{ x = reveal(x); {LEAKY} }}", "may not declassify"),
        (f"{HEADING} {{ {LEAKY} }} fn caller() {{}}", "`caller` is given"),
        (f'require "poly1305/verify.jazz" {HEADING} {{ {SOUND} }}', "no `require`"),
        (f"{HEADING} {{ {SOUND}", "your answer, line 1"),
        ("", "must define the function `is_zero`"),
    ],
)
def test_there_is_no_way_round_constant_time(written, answer, reason):
    judgement = judge(written("jasmin", CONSTANT_TIME), answer)
    assert judgement.status == "not yet"
    assert reason in str(judgement)


FOLD = """
function = "fold"
context = 'require "poly1305/scalar.jinc"'
starter = "inline fn fold(reg u64[3] h) -> reg u64[3] { return h; }"
[[judge]]
kind = "equiv"
reference = 'require "poly1305/scalar.jinc"'
against = "fold"
"""


def test_the_reference_keeps_a_function_that_the_answer_replaces(written):
    exercise = written("jasmin", FOLD)
    verdict = judge(exercise, exercise.starter).findings[-1].verdict
    assert verdict.status == "fails" and verdict.witness.inputs["h"][2] > 3


LOOP = "export fn clear(reg u64 p n) {{ while (n > 0) {{ {} }} }}"
CLEAR = f"function = 'clear'\nstarter = '{LOOP.format('n -= 1;')}'\n[[judge]]\n"


@pytest.mark.parametrize(
    ("body", "status"), [("n -= 1; [:u8 p + n] = 0;", "solved"), ("[:u8 p + n] = 0; n -= 1;", "not yet")]
)
def test_safety_is_judged_on_the_stated_buffers(written, body, status):
    exercise = written("jasmin", f"{CLEAR}kind = 'safety'\ngiven = 'n=range(5), p=buffer(n)'")
    assert judge(exercise, LOOP.format(body)).status == status


def test_an_endless_loop_is_stopped(written, monkeypatch):
    monkeypatch.setattr(jasmin, "_SECONDS_FOR_A_CALL", 0.1)
    exercise = written("jasmin", f"{CLEAR}kind = 'instructions'\narguments = 'bytearray(4), 4'\nmost = 99")
    verdict = judge(exercise, LOOP.format("[:u8 p] = 0;")).findings[-1].verdict
    assert (verdict.status, verdict.line) == ("fails", 1)


@pytest.mark.needs("native")
@pytest.mark.parametrize(("ratio", "status"), [(1000, "solved"), (0.001, "not yet")])
def test_a_cycle_budget_is_a_ratio_to_the_reference(written, ratio, status):
    code = LOOP.format("n -= 1; [:u8 p + n] = 0;")
    keys = f"reference = '{code}'\nagainst = 'clear'\narguments = 'bytearray(n), n'\n"
    keys += f"length = 256\nratio = {ratio}"
    judgement = judge(written("jasmin", f"{CLEAR}kind = 'cycles'\n{keys}"), code)
    assert judgement.status == status and "times as long as `clear`" in str(judgement)
