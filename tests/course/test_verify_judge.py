"""The judge for `%verify` is satisfied only by a proof of what the starter claims."""

from threading import Event

import pytest

from jazzlab import host
from jazzlab.course.assignments.isolation import Limits, judge_apart
from jazzlab.course.assignments.release import _student_exercise
from jazzlab.course.exercises import BadExercise, load_exercise
from jazzlab.course.judging import judge
from jazzlab.display.judgement import judgement_view

pytestmark = pytest.mark.usefixtures("without_tools")

GIVEN, REQUIRES, ENSURES = 'given = "n=range(9)"', 'requires = "x < 99"', 'ensures = "res == scaled(x) + K"'
STARTER = f"""
param int STEP = 1;
#[{GIVEN}, {REQUIRES}, {ENSURES}]
fn f(reg u64 x n) -> reg u64 {{ x *= 3; x += STEP; return x; }}
"""
SOLUTION = STARTER.replace("*= 3", "*= 2")
WHERE = "where = '''\nK = 1\ndef scaled(x):\n    return 2 * x\n'''"

HELPER = """
#[ensures = "res <= 8"]
inline fn low(reg u64 x) -> reg u64 { x &= 7; return x; }
#[ensures = "res < 8"]
fn f(reg u64 x) -> reg u64 { x = low(x); return x; }
"""
STRONGER = HELPER.replace('"res <= 8"', '"res <= 8", ensures = "res != 8"')


@pytest.fixture
def exercise(written):
    def write(starter=STARTER, options=WHERE, solution=SOLUTION):
        texts = f"starter = '''{starter}'''\nsolution = '''{solution}'''"
        return written("jasmin", f"function = 'f'\n{texts}\n[[judge]]\nkind = 'verify'\n{options}")

    return write


@pytest.fixture
def annotating(exercise):
    return exercise(HELPER, "keep_code = true", STRONGER)


def refusal(exercise, answer):
    judgement = judge(exercise, answer)
    assert judgement.status == "not yet" and judgement.graded, judgement
    return str(judgement)


def test_a_repair_passes_however_the_contract_is_laid_out(exercise):
    moved = SOLUTION.replace(f", {REQUIRES}, ", ']\n#[requires = "(x<99)", ensures = "res > 0"]\n#[')
    assert judge(exercise(), SOLUTION).passed and judge(exercise(), moved).passed
    assert "`f` breaks: res == scaled(x) + K" in refusal(exercise(), STARTER)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (f", {ENSURES}", "", "must still ensure"),
        ('+ K"', '+ K or True"', "must still ensure"),
        (f", {ENSURES}]", f"] // {ENSURES}", "must still ensure"),
        (REQUIRES, 'requires = "x < 1"', "fixes the `requires`"),
        (REQUIRES, f'{REQUIRES}, requires = "x == 0"', "fixes the `requires`"),
        (f"{REQUIRES}, ", "", "fixes the `requires`"),
        ("range(9)", "range(1)", "fixes the `given`"),
        (GIVEN, f'{GIVEN}, given = "x=0"', "fixes the `given`"),
        (f"{GIVEN}, ", "", "fixes the `given`"),
        ("fn f", "#[safety = { args = {x, n}, res = {r}, requires = x == 0 }] fn f", "`#[safety]` contract"),
        ("STEP = 1;", "STEP = 1; param int K = 7;", "`K` would change what the contract means"),
        ("STEP = 1;", "STEP = 1; u64 scaled = 7;", "`scaled` would change what the contract means"),
        ("STEP = 1;", "STEP = 2;", "the code of `STEP` stays as it is"),
        ("reg u64 x n", "reg u64 n x", "fixes the signature"),
    ],
)
def test_the_claim_cannot_be_changed(exercise, old, new, reason):
    assert old in STARTER
    assert reason in refusal(exercise(), STARTER.replace(old, new))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (HELPER.replace("x = low(x);", "x = 0;"), "the code of `f` stays as it is"),
        (STRONGER.replace("&= 7", "&= 3"), "the code of `low` stays as it is"),
        (STRONGER.replace("inline fn low", "fn low"), "the code of `low` stays as it is"),
        (HELPER.replace('#[ensures = "res <= 8"]', ""), "`low` must still ensure"),
        (HELPER.replace("low", "other"), "must keep `low`"),
        (f"{STRONGER} param int N = 1;", "`N` is new"),
        (STRONGER.replace("res != 8", "False"), "`low` breaks"),
        (STRONGER.replace("res != 8", "res != nothing"), "`nothing`, which is not defined"),
        (STRONGER.replace("res != 8", "res !="), "not a Python expression"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_kept_code_takes_only_true_clauses(annotating, answer, reason):
    assert reason in refusal(annotating, answer)


def test_no_cached_proof_is_read(exercise, monkeypatch):
    recall = host.recall

    def refuse_proofs(key):
        assert "verify" not in key
        return recall(key)

    monkeypatch.setattr(host, "recall", refuse_proofs)
    assert judge(exercise(), SOLUTION).passed


def test_a_clause_stays_text_in_the_judgement(annotating):
    answer = STRONGER.replace("res != 8", "res == len(b'<b>')")
    html = judgement_view(judge(annotating, answer)).html
    assert "&lt;b&gt;" in html and "<b>'" not in html and "<b>&#39;" not in html


def test_grading_passes_a_proof_and_fails_a_contract_that_is_too_weak(annotating):
    right, weak = (judge_apart(annotating, answer, Limits(), Event()) for answer in (STRONGER, HELPER))
    assert (right.status, weak.status) == ("passed", "failed")
    assert "too weak" in weak.reason


def test_a_students_copy_fixes_the_claim_without_the_solution(exercise):
    original = exercise()
    original.path.write_text(_student_exercise(original, hints=False))
    copy = load_exercise(original.path)
    assert not copy.solution and judge(copy, SOLUTION).passed
    assert "must still ensure" in refusal(copy, STARTER.replace(f", {ENSURES}", ""))


def test_a_claim_that_only_the_solution_states_is_the_exercises_fault(exercise):
    solution = f"{SOLUTION} fn g(reg u64 x) -> reg u64 {{ return x; }}"
    with pytest.raises(BadExercise, match="must define a well-typed `g`"):
        judge(exercise(options="function = 'g'", solution=solution), solution)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "reg u64 K; K = x; K += 1; x *= 3; x += STEP;"),
        ("", "inline int K; K = 0; x *= 2;"),
        ("", "reg u64 res; res = x; res *= 2; res += 1; x = 0;"),
        ("inline fn scaled(reg u64 x) -> reg u64 { x *= 3; return x; }", "x = scaled(x); x += 1;"),
    ],
)
def test_a_local_name_or_a_function_does_not_hide_the_specifications(exercise, before, body):
    answer = before + STARTER.replace("x *= 3; x += STEP;", body)
    assert "`f` breaks: res == scaled(x) + K" in refusal(exercise(), answer)
