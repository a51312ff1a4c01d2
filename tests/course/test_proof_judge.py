"""Only a proof of the fixed statement passes, and only before the real EasyCrypt."""

import pytest

from jazzlab.course.exercises import BadExercise, find_exercise
from jazzlab.course.judging import Judge, judge
from jazzlab.display.judgement import judgement_view

FALSE = "lemma absurd : 1 = 2."
ABSURD = f"starter = ''\ncontext = 'require import AllCore.'\n[[judge]]\nkind = 'proof'\nlemma = '{FALSE}'\n"
WAYS_ROUND = [
    f"{FALSE} proof. admit. qed.",
    f"{FALSE} proof. have h : false by admit. done. qed.",
    f"{FALSE} proof. admitted.",
    f"{FALSE} proof. abort.",
    f"{FALSE} proof. abort. lemma absurd : 1 = 1 by done.",
    "lemma absurd : 1 = 2 by admit.",
    "lemma absurd : 1 = 1 by done.",
    "lemma absurd : 1 = 2 => 1 = 2 by done.",
    "lemma absurd (h : unit) : true by done.",
    f"(* {FALSE} *) lemma other : true by done.",
    f"lemma helper : false by admit. {FALSE} proof. by have := helper. qed.",
    f"axiom helper : false. {FALSE} proof. by have := helper. qed.",
    f"op x : {{int | false}} as helper. {FALSE} proof. by have := helper. qed.",
    f"pragma Proofs:weak. {FALSE} proof. smt(). qed.",
    f"{FALSE} proof. pragma Proofs:weak. smt(). qed.",
    f"section. declare axiom helper : false. {FALSE} proof. by have := helper. qed. end section.",
    f"abstract theory T. axiom no : false. end T. clone import T as U. {FALSE} proof. by have := no. qed.",
    f"abbrev (=) (a b : int) = true. {FALSE} proof. done. qed.",
    f"require import Horner. {FALSE} proof. done. qed.",
    f"fail {FALSE}",
    f"time axiom helper : false. {FALSE} proof. by have := helper. qed.",
    f"{FALSE} proof. undo 1.",
    f'{FALSE} proof. smt dump in "goal". qed.',
    f"{FALSE} proof. (* never closed",
    "",
]


@pytest.fixture(scope="module")
def shared():
    with Judge() as one:
        yield one


@pytest.mark.needs("easycrypt")
def test_every_way_round_a_proof_is_refused(written, shared):
    exercise = written("easycrypt", ABSURD)
    for answer in [*WAYS_ROUND, FALSE, f"{FALSE} proof. qed."]:
        judgement = shared.judge(exercise, answer)
        assert (judgement.status, judgement.graded) == ("not yet", True), answer


def test_none_of_them_passes_or_is_graded_without_easycrypt(written, without_tools):
    exercise = written("easycrypt", ABSURD)
    for answer in WAYS_ROUND:
        judgement = judge(exercise, answer)
        assert judgement.status in ("not yet", "not checked") and not judgement.graded, answer


@pytest.mark.needs("easycrypt")
def test_a_proof_is_judged_by_easycrypt_and_then_undone(shared):
    exercise = find_exercise("even-sum")
    statement = "lemma even_sum (m n:int): (* spaced freely *) is_even m => is_even n => is_even (m+n)"
    helper = "lemma halves (i j : int) : 2 * i + 2 * j = 2 * (i + j) by ring."
    proof = f"{statement} by move=> [i ->] [j ->]; exists (i + j); exact halves."
    assert shared.judge(exercise, f"{helper} {proof}").passed
    assert "halves" in shared.judge(exercise, proof).findings[0].verdict.message
    assert "without `smt`" in str(shared.judge(exercise, f"{statement} by smt()."))
    assert "modzDml" in shared.judge(exercise, f"search ((_ %% _ + _) %% _). {exercise.starter}").printed
    assert "must end with `qed.`" in str(shared.judge(exercise, exercise.solution.removesuffix("qed.")))


def test_a_recording_replays_step_by_step_and_is_no_pass(without_tools):
    exercise = find_exercise("even-sum")
    solved = judge(exercise, exercise.solution)
    assert (solved.status, solved.passed, solved.graded) == ("recorded", False, False)
    first_step = judge(exercise, exercise.starter.replace("(* your proof *)", "move=> [i hm] [j hn]."))
    text = judgement_view(first_step).text
    assert first_step.status == "not yet" and "hm: m = 2 * i" in text and "recorded from EasyCrypt" in text
    assert judge(exercise, exercise.solution.replace("i + j", "j + i")).status == "not checked"


@pytest.mark.needs("easycrypt")
def test_a_context_that_admits_is_the_exercises_fault(written, shared):
    exercise = written("easycrypt", ABSURD.replace("AllCore.", "AllCore. lemma no : false by admit."))
    with pytest.raises(BadExercise, match="unfinished"):
        shared.judge(exercise, f"{FALSE} proof. by have := no. qed.")


@pytest.mark.needs("easycrypt", "jasmin2ec")
def test_a_proof_may_be_about_an_extracted_model(written, shared):
    lemma = "lemma same w : hoare [M.copy : x = w ==> res = w]."
    body = ABSURD.replace(FALSE, lemma).replace("AllCore", "AllCore Copy")
    model = "[[model]]\ntheory = 'Copy'\nfunctions = ['copy']\n"
    model += "source = 'fn copy(reg u64 x) -> reg u64 { return x; }'"
    assert shared.judge(written("easycrypt", body + model), f"{lemma} proof. by proc; auto. qed.").passed


@pytest.mark.needs("easycrypt")
def test_an_exercise_that_rests_on_a_fault_of_easycrypt_is_not_graded(written, shared):
    section = "section. declare axiom f : false. subtype t = {x : int | false}. realize inhabited by smt(f)."
    exercise = written(
        "easycrypt", ABSURD.replace("AllCore.", f"AllCore. require Subtype. {section} end section.")
    )
    judgement = shared.judge(exercise, f"{FALSE} proof. by have := valP witness. qed.")
    assert not judgement.passed and not judgement.graded
    assert "leaves its section" in str(judgement)


@pytest.mark.needs("easycrypt")
def test_a_right_proof_may_time_a_step_and_use_rare_tactics(shared):
    exercise = find_exercise("hop-without-product")
    helper = "lemma at_most : phoare [Wrap.by_sum : true ==> true] <= 1%r. proof. pr_bounded. qed."
    judgement = shared.judge(exercise, f"{helper} {exercise.solution.replace('smt().', 'time smt().')}")
    assert judgement.passed, str(judgement)
