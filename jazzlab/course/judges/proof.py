"""Judges a proof, in an EasyCrypt of its own: the context, then the answer, and then both are undone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jazzlab.course.exercises import BadExercise, Exercise
from jazzlab.course.judgement import Finding, Judgement
from jazzlab.course.judges.constructs import RULES
from jazzlab.course.judges.jasmin_rules import given_definitions
from jazzlab.errors import Unavailable
from jazzlab.language import flatten, needed
from jazzlab.prover.errors import EasyCryptError, Interrupted, NotChecked, ProverError
from jazzlab.prover.models import Recipe
from jazzlab.prover.sentences import Sentence, split
from jazzlab.prover.session import Outcome, ProofSession
from jazzlab.prover.theories import Model
from jazzlab.prover.tokens import scan
from jazzlab.prover.vocabulary import TACTICS
from jazzlab.source import Source, Span
from jazzlab.verdict import Verdict

_STRUCTURE = {"lemma", "hoare", "phoare", "ehoare", "equiv", "proof", "qed", "print", "search", "locate"}
# The symbols that run a tactic from inside a pattern.
_SOLVER = "/#"
_AUTOMATION = {"//", "/>", "|>", "/=", "/~="}
# What may begin a sentence. It is a list of what is allowed, so that a new way to assume is not.
_ALLOWED = frozenset(TACTICS) | {
    *_STRUCTURE,
    *("async", "eta", "gen", "iota", "logic", "match", "replace", "ringeq", "rwnormal", "zeta"),
    *("byehoare", "idassign", "pr_bounded", "rndsem"),
}
_CONTEXT = "context"


class ExerciseProver(ProofSession):
    """An EasyCrypt session for judging, so that an attempt leaves the notebook's own as it is."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.record_to(None)


def judge_proof(exercise: Exercise, answer: Source, prover: ExerciseProver) -> Judgement:
    (options,) = exercise.judges
    statement = _statement(exercise, options["lemma"])
    try:
        sentences = split(answer)
        for error in _broken_rules(sentences, statement, options):
            raise error
    except EasyCryptError as error:
        verdict = Verdict("fails", RULES, error.message, error.span, error.hint)
        return Judgement(exercise, (Finding("Your proof", verdict),), recorded=prover.live is None)
    try:
        _enter_context(exercise, prover)
        outcome = prover.run(answer, keep=False)
    except (ProverError, Unavailable) as error:
        verdict = Verdict("unknown", "no prover", error.message, hint=error.hint)
        return Judgement(exercise, (Finding("Your proof", verdict),), recorded=prover.live is None)
    finally:
        prover.undo([_CONTEXT], "The exercise has been checked")
    queries = (step for step in outcome.steps if step.request.sentence.is_query)
    printed = "\n".join(message.text for step in queries for message in step.reply.messages)
    finding = _finding(outcome, sentences, statement.command[1])
    return Judgement(exercise, (finding,), outcome.recorded, printed, outcome.steps, outcome)


def _statement(exercise: Exercise, text: str) -> Sentence:
    try:
        (statement,) = split(Source.of(text.strip(), "the statement"))
    except (EasyCryptError, ValueError):
        raise BadExercise(f"{exercise.path}: `lemma` must be one whole sentence") from None
    return statement


def permits(exercise: Exercise, tactic: str) -> bool:
    """Whether the exercise's rules let an answer use a tactic."""
    forbidden = [word for options in exercise.judges for word in _forbidden(options)]
    return not any(_forbidden_in(tactic[start:end], forbidden) for _, start, end in scan(tactic))


def _forbidden(options: Mapping[str, Any]) -> list[str]:
    tactics = _ALLOWED - _STRUCTURE | _AUTOMATION
    return [*options.get("forbid", ()), *sorted(tactics.difference(options.get("tactics", tactics)))]


def _broken_rules(
    sentences: Sequence[Sentence], statement: Sentence, options: Mapping[str, Any]
) -> Iterator[EasyCryptError]:
    forbidden = _forbidden(options)
    for sentence in sentences:
        # Bullets, brackets and goal numbers can stand before a tactic, and before nothing else.
        words = sentence.words[1:] if sentence.words[0] == "time" else sentence.words
        head = next((word for word in words if word[0].isalpha()), "idtac")
        if head not in _ALLOWED:
            hint = "An answer holds lemmas and their proofs, and nothing else."
            yield EasyCryptError(f"`{head}` is not a tactic or a lemma", sentence.span, hint=hint)
        for word, token in zip(sentence.words, sentence.tokens, strict=True):
            # A string could only name a file for a solver to write, or a solver that is not there.
            used = word if word == "coq" or word[0] == '"' else _forbidden_in(word, forbidden)
            if used and sentence.words != statement.words:
                hint = f"`{_SOLVER}` is short for `smt()`." if used == "smt" != word else ""
                span = Span(sentence.span.source, token.start, token.end)
                yield EasyCryptError(f"this exercise is to be done without `{used}`", span, hint=hint)
    body = statement.words[:-1]
    if not any(each.words[: len(body) + 1] in ((*body, "."), (*body, "by")) for each in sentences):
        changed = next((each.span for each in sentences if each.words[1:2] == body[1:2]), None)
        hint = f"It must be:\n{statement.span.text}"
        yield EasyCryptError("the exercise fixes the statement", changed, hint=hint)


def _forbidden_in(word: str, forbidden: Sequence[str]) -> str | None:
    """The forbidden token in a word, if any. EasyCrypt cuts a run such as `=>/#` into several."""
    if _SOLVER in word and "smt" in forbidden:
        return "smt"
    return next((each for each in forbidden if each == word or (each[:1] in "/|" and each in word)), None)


def _enter_context(exercise: Exercise, prover: ExerciseProver) -> None:
    prover.forget_models()  # No exercise may use another's.
    for options in exercise.models:
        prover.install(_model(exercise, options, prover))
    # A context of no sentences would hold no place to go back to.
    outcome = prover.run(Source.of(exercise.context or "require Logic.", "the given code"), _CONTEXT)
    error = outcome.failure.error if outcome.failure else None
    if isinstance(error, Interrupted):
        raise KeyboardInterrupt
    if isinstance(error, EasyCryptError):
        raise BadExercise(f"{exercise.path}: EasyCrypt refuses its context: {error}")
    if error:
        raise error
    assumed = (
        [each for each in outcome.end.trust.assumptions if each.kind != "required"] if outcome.end else []
    )
    if prover.proof or any(each.kind in ("admit", "weak") for each in assumed):
        raise BadExercise(f"{exercise.path}: its context leaves a proof unfinished")


def _model(exercise: Exercise, options: Mapping[str, Any], prover: ExerciseProver) -> Model:
    recipe = Recipe(options["theory"], tuple(options["functions"]), options.get("leakage", False))
    listing = flatten(needed(given_definitions(exercise, options["source"]), recipe.functions))
    return recipe.model(listing, prover.recorded_models)


def _finding(outcome: Outcome, sentences: Sequence[Sentence], lemma: str) -> Finding:
    by = f"recorded from {outcome.by}" if outcome.recorded else outcome.by
    proof, failure = outcome.end.proof if outcome.end else None, outcome.failure
    admitted = next((each.span for each in sentences if "admit" in each.words), None)
    if failure and isinstance(failure.error, Interrupted):
        raise KeyboardInterrupt
    stopped_at = failure.sentence.command[0] if failure and failure.sentence else None
    if proof and proof.goals and (failure is None or stopped_at == "qed"):
        count = len(proof.goals)
        verdict = Verdict("fails", by, f"{count} goal{'s are' if count > 1 else ' is'} still open")
    elif failure and isinstance(failure.error, EasyCryptError):
        verdict = Verdict("fails", by, failure.error.message, failure.error.span, failure.error.hint)
    elif admitted:
        verdict = Verdict("fails", RULES, "`admit` closes a goal without proving it", admitted)
    elif failure:
        error = failure.error
        by = "no prover" if isinstance(error, NotChecked) else by
        verdict = Verdict("unknown", by, error.message, error.span, error.hint)
    elif proof:
        verdict = Verdict("fails", by, "no goal is left, but the proof must end with `qed.`")
    else:
        verdict = _accepted(outcome, lemma, by)
    return Finding("Your proof", verdict, proof)


def _accepted(outcome: Outcome, lemma: str, by: str) -> Verdict:
    """The verdict on a proof that EasyCrypt accepted: it holds if it adds the lemma and no assumption."""
    given = outcome.start.trust.assumptions if outcome.start else ()
    added = [each for step in outcome.steps for each in step.trust.assumptions if each not in given]
    if added or not any(lemma in step.reply.added("lemma") for step in outcome.steps):
        reason = f"it rests on {added[0].description}" if added else f"`{lemma}` was not proved"
        return Verdict("fails", by, reason)
    if doubt := next((each for each in given if each.kind in ("unsound", "model")), None):
        return Verdict("unknown", by, f"the proof is accepted, but the exercise rests on {doubt.description}")
    if outcome.recorded:
        return Verdict("holds", by, "EasyCrypt accepted this very proof when the recording was made")
    covers = tuple(f"given by the exercise: {each.description}" for each in given)
    return Verdict("holds", by, f"proved `{lemma}`", covers=covers)
