"""Advice to go with the errors that newcomers to EasyCrypt meet first."""

from __future__ import annotations

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from jazzlab.prover.declarations import declared_in, theories_declaring
from jazzlab.prover.sentences import Sentence
from jazzlab.prover.steps import Step
from jazzlab.prover.theories import required_by
from jazzlab.prover.vocabulary import COMMANDS, TACTICS

_UNKNOWN_NAME = re.compile(
    r"(?:no matching operator, named|unknown variable or constant:|unknown lemma|cannot find lemma) `(\S+)'"
    r"|unknown (?:type name|symbol): (\S+)"
)
# From r2026.07, an operator that exists for other types is refused in other words, and by its full path.
_MISAPPLIED = re.compile(
    r"(?:operator )?`(?:[A-Z]\w*\.)*(\S+)' cannot be applied to arguments of type:((?:\s+\[\d+\]: .*)+)"
)
# Where the names come from that a search of the libraries would miss, or find in many places.
_HOMES = {
    "AllCore": ("+", "-", "*", "<", "<=", "^", "[-]", "%r", "`|_|", "addzC", "mulzC"),
    "IntDiv": ("%/", "%%", "%|"),
    "List": ("list", "[]", "::", "++", "size", "nth", "map", "foldl", "foldr", "take", "drop", "mkseq"),
    "Distr": ("mu1", "support", "weight", "dunit", "dmap", "dlet", "is_lossless", "is_uniform", "is_full"),
}
_FROM_OTHER_PROVERS = {
    "intros": "move=> x h", "intro": "move=> x", "induction": "elim: x", "destruct": "case: x",
    "cases": "case: x", "simpl": "simplify", "simp": "simplify", "unfold": "rewrite /f", "rw": "rewrite",
    "lia": "smt()", "omega": "smt()", "assert": "have h : P", "sorry": "admit", "theorem": "lemma",
    "definition": "op", "def": "op",
}  # fmt: skip

# A pattern for the message, one for the sentence's tokens with a space between each, and the hint.
_RULES = (
    ("cannot save an incomplete", "", "Goals are still open. Prove them, or sketch with `admit.`"),
    ("all goals are closed", "", "The proof is finished. End it with `qed.`"),
    (r"\[save\] outside", "", "No proof is open. A lemma proved with `by` in its statement takes no `qed.`"),
    (r"\[proof script\] outside", "", "No proof is open. Run the cell that states the lemma first."),
    (r"\[proof\] can only", "", "This proof has already begun. To start again, run the lemma's own cell."),
    ("load Distr first", "", "Add `require import Distr.` above."),
    (r"cannot locate theory `J[A-Z]", r"^require", "It is Jasmin's: write `from Jasmin require import ...`"),
    ("cannot locate theory", r"^from Jasmin", "`jazzlab doctor` says whether Jasmin's library is installed."),
    ("cannot locate theory", "", "Put its `.ec` file beside the notebook, or for a model run `%extract`."),
    ("cannot import the non-existent", "", "Load it as well: `require import`."),
    ("unknown module-level variable", "", "Declare it at the top of the procedure, with `var`."),
    (r"named `>=?'", "", "EasyCrypt has no `>` or `>=`. Turn it round, and use `<` or `<=`."),
    (r"named `=='", "", "Equality is `=`."),
    (r"named `/'.*: int\b.*: int\b", "", "Integers divide with `%/`, after `require import IntDiv.`"),
    (r"named .*(: real\b.*: int\b|: int\b.*: real\b)", "", "Make the integer a real with `%r`, as in `2%r`."),
    (r"named .*(: W\d+\.t\b.*: int\b|: int\b.*: W\d+\.t\b)", "", "Convert with `W64.of_int` or `to_uint`."),
    ("free type variables", "", "Give each parameter a type, as in `(x : int)`."),
    ("invalid last instruction", "", "It works on the last statement. Get there with `wp` or `seq`."),
    ("invalid first instruction", "", "It works on the first statement. Get there with `sp` or `seq`."),
    ("instruction list is not empty", "", "`skip` needs an empty program. Try `wp`, `while` or `call`."),
    (r"expecting a goal of the form: .*\[S\]", "", "It needs statements. `proc.` opens a procedure."),
    ("nothing to introduce", "", "The goal starts with neither `forall` nor a premise."),
    ("nothing to rewrite", "", "The left side does not occur in the goal. `rewrite -L` uses the right side."),
    (r"cannot prove goal \(strict", "", "It may be false, or need lemmas: name them, as in `smt(addzC)`."),
    ("cannot find a ring structure", "", "For integers and reals, add `require import StdRing.` above."),
    ("parse error", r"! =", "Inequality is `<>`."),
    ("parse error", r"^(?:lemma|axiom) [^:]*: .* -> (?!.*[:,])", "Implication is `=>`."),
    ("parse error", r"\b(?:forall|exists) [^,]*\.$", "A comma follows a quantifier: `forall x, P x`."),
    ("parse error", r"^(?:module|theory) (?!type )[a-z]", "Its name must start with a capital letter."),
    ("parse error", r"^module .*[{;] [\w']+ :?= ", "Assign with `<-`, call with `<@`, and sample with `<$`."),
    ("parse error", r"^module .*(?:<-|<@|<\$|return) [^;]* \}", "End every statement with `;`."),
)  # fmt: skip


def hint_for(message: str, sentence: Sentence, before: Step | None, files: Mapping[str, Path]) -> str:
    """The hint for an error in the sentence after `before`, or "". `files` are the theories to be had."""
    if "inside a proof script" in message and before and before.proof:
        return _unfinished(before)
    if misapplied := _MISAPPLIED.match(message):
        message = f"no matching operator, named `{misapplied[1]}', for{misapplied[2]}"
    for said, written, hint in _RULES:
        if re.search(said, message, re.DOTALL) and re.search(written, sentence.canonical):
            return hint
    if message == "parse error":
        return _misspelt(sentence)
    if message.startswith("anomaly") and before and before.proof and "Distr" not in _required(before):
        return "Tactics about sampling crash like this without Distr. Add `require import Distr.` above."
    if unknown := _UNKNOWN_NAME.search(message):
        return _unknown(unknown[1] or unknown[2], sentence, before, files)
    return ""


def _unfinished(before: Step) -> str:
    assert before.proof
    if before.proof.obligations:
        return f"First prove what is left, with `realize {before.proof.obligations[0].name}.`"
    if before.proof.goals:
        return (
            f"The proof of {before.trust.lemma} is unfinished. End it with `qed.`, or drop it with `abort.`"
        )
    return f"The proof of {before.trust.lemma} has no goals left, but still needs its `qed.`"


def _misspelt(sentence: Sentence) -> str:
    word = next((word for word in sentence.command if word[0].isalpha()), "")
    known = [*TACTICS, *COMMANDS]
    if word in known:
        return ""
    if word.lower() in _FROM_OTHER_PROVERS:
        return f"In EasyCrypt, that is `{_FROM_OTHER_PROVERS[word.lower()]}`."
    return _did_you_mean(word.lower(), known)


def _unknown(name: str, sentence: Sentence, before: Step | None, files: Mapping[str, Path]) -> str:
    theory, dot, _ = name.removeprefix("Top.").partition(".")
    required = _required(before)
    if re.fullmatch(r"W\d+", theory):
        return "" if "JModel_x86" in required else "Add `from Jasmin require import JModel_x86.` above."
    if name.startswith("Top.") or (dot and theory in files and theory not in required):
        return f"Add `require {theory}.` above."
    homes = [home for home, names in _HOMES.items() if name in names]
    if not homes and len(name) > 2:
        homes = theories_declaring(name, files)
    if 0 < len(homes) <= 3 and required.isdisjoint(homes):
        jasmin = "from Jasmin " * bool(re.match("J[A-Z]", homes[0]))
        return f"`{name}` is in {' and in '.join(homes)}. Add `{jasmin}require import {homes[0]}.` above."
    declared = [each for step in _history(before) for each in declared_in(step.request.sentence.canonical)]
    if name in declared:
        return ""
    if sentence.command[0] in ("op", "const") and sentence.command[1] == name:
        return "An operator can call itself only by cases on a datatype: `with xs = x :: rest => ...`"
    if close := _did_you_mean(name, declared):
        return close
    if "==>" in sentence.words and name.isidentifier():
        sides = f" Say which program's you mean: `{name}{{1}}` or `{name}{{2}}`." * ("~" in sentence.words)
        return f"A precondition sees a procedure's parameters, and a postcondition only `res`.{sides}"
    return ""


def _did_you_mean(word: str, known: list[str]) -> str:
    return "".join(f"Did you mean `{close}`?" for close in get_close_matches(word, known, 1, cutoff=0.75))


def _history(step: Step | None) -> list[Step]:
    return list(step.history()) if step else []


def _required(before: Step | None) -> set[str]:
    return {each.theory for step in _history(before) for each in required_by(step.request.sentence)}
