"""The rules of a statement are enforced however an answer spells its way round them."""

from dataclasses import replace
from pathlib import Path

import pytest

from jazzlab.course.exercises import BadExercise, find_exercise, load_exercise
from jazzlab.course.judges.python_source import plain_python, python_constructs
from jazzlab.course.judging import Judge, judge
from jazzlab.course.review import faults
from jazzlab.source import Source

pytestmark = pytest.mark.usefixtures("without_tools")


def test_a_file_of_format_1_still_works():
    exercise = load_exercise(Path(__file__).parent / "data/format-1.toml")
    assert "format = 1" in exercise.path.read_text() and list(faults(exercise, Judge())) == []


@pytest.mark.parametrize(
    "tactic",
    [
        "smt()",
        "move=> /#",
        "move=>/#",
        "move=> //#",
        "move=>/=/#",
        "rewrite /#",
        "rewrite #smt",
        "auto=>/>/#",
    ],
)
def test_forbidding_smt_forbids_its_short_forms(written, tactic):
    lemma = "lemma t (x : int) : x = x."
    exercise = written(
        "easycrypt", f"starter = ''\n[[judge]]\nkind = 'proof'\nlemma = '{lemma}'\nforbid = ['smt']"
    )
    assert "without `smt`" in str(judge(exercise, f"{lemma} proof. {tactic}. qed."))
    assert "without `smt`" not in str(judge(exercise, f"{lemma} proof. (* {tactic} *) move=> //=. qed."))


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        *(
            (code, True)
            for code in ("n % m", "n %= m", "n // m", "pow(n, 1, m)", "f = divmod", "n.__mod__(m)")
        ),
        *((code, True) for code in ("operator.mod(n, m)", "from operator import mod as f", "eval('n % m')")),
        ("power = pow", True),
        *((code, False) for code in ("print('%d' % n)", "n & m  # not %", "mod = pow(2, 130)", "'//'")),
    ],
)
def test_a_remainder_is_found_under_any_name(code, refused):
    assert any(each.name in ("%", "//", "eval") for each in python_constructs(Source.of(code))) == refused


def test_ipythons_syntax_becomes_python_and_keeps_its_lines():
    cell = "%%time\n%time x = (7\n %k)\nif x:\n    %timeit f(x)\n!ls\ny = %time f('''\n%time''')\nf?"
    assert plain_python(cell) == "pass\nx = (7\n %k)\nif x:\n    pass\npass\ny = f('''\n%time''')\npass"


def test_a_budget_counts_what_is_executed_and_not_what_is_written():
    exercise = find_exercise("carry-in-six")
    loop = "reg u64 n; n = 3; while (n > 0) { h = carry_limb(h, 1); n -= 1; } return h;"
    answer = exercise.starter.replace("return h;", loop)
    assert "executes 7 carries" in str(judge(replace(exercise, judges=exercise.judges[1:]), answer))


def test_an_answer_need_not_compile_if_the_solution_does_not(written):
    formula = "inline fn f(reg u64 a b) -> reg u64 { a = (a & b) ^ (a | b); return a; }"
    body = (
        "function = 'f'\nstarter = ''\nsolution = '{}'\n[[judge]]\nkind = 'prove'\nensures = 'res == a ^ b'"
    )
    assert judge(written("jasmin", body.format(formula)), formula).passed
    compiles = formula.replace("(a & b) ^ (a | b)", "a ^ b")
    assert "does not compile" in str(judge(written("jasmin", body.format(compiles)), formula))


def test_an_answer_cannot_draw_the_judges_random_numbers(written):
    code = 'def judge(a): assert a.x == random.random(); return ""'
    exercise = written("python", f"starter = ''\n[[judge]]\nkind = 'script'\ncode = '{code}'")
    assert judge(exercise, "x = random.random()").status == "not yet"


def test_a_bad_pattern_is_the_exercises_fault(written):
    with pytest.raises(BadExercise, match="no regular expression"):
        written(
            "jasmin", "function = 'f'\nstarter = ''\n[[judge]]\nkind = 'assembly'\nwhy = ''\nneed = ['(']"
        )


@pytest.mark.parametrize(
    ("name", "old", "new", "helper", "says"),
    [
        (
            "sigma-in-six",
            "sum >>r= 14;",
            "sum = same(sum >>r 7); sum = same(sum >>r 7);",
            "reg u32",
            "7 statements",
        ),
        (
            "gimli-boxes",
            "a <<4u32= 3;",
            "a = same(a <<4u32 1);" * 3 + "a = same(a | a);" * 2,
            "reg u128",
            "23 instructions",
        ),
        (
            "reverse-words",
            "[p + 8 * i] = high;",
            "low = same(low); [p + 8 * i] = high;",
            "stack u64",
            "`stack`",
        ),
    ],
)
def test_a_rule_reaches_the_arguments_and_parameters_of_a_helper(name, old, new, helper, says):
    exercise = find_exercise(name)
    answer = f"inline fn same({helper} v) -> {helper} {{ return v; }}\n{exercise.solution.replace(old, new)}"
    judgement = judge(exercise, answer)
    assert judgement.status == "not yet" and says in str(judgement)


def test_every_exported_function_of_an_answer_must_compile():
    exercise = find_exercise("warm-up")
    other = "export fn other(reg u64 a b c) -> reg u64 { a = (a & b) | (b & c); return a; }"
    assert judge(exercise, f"{exercise.solution}\n{other}").status == "not yet"
