"""Makes the EasyCrypt model of Jasmin functions available to `require`.

%extract f g ...

The theory is named after the first function: F, or F_ct for the leakage form. If the model differs from
the code, this names the line, and lemmas about it show as assumed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from jazzlab.display.model import model_view
from jazzlab.display.verdict import verdict_view
from jazzlab.errors import JazzLabError
from jazzlab.language import ir
from jazzlab.language.security import PUBLIC, signature
from jazzlab.language.types import Storage
from jazzlab.magics import CommandError, Option, Session, Usage
from jazzlab.magics.arguments import unquoted
from jazzlab.magics.proofs import Proofs
from jazzlab.prover import equivalence, noninterference
from jazzlab.prover.models import Recipe
from jazzlab.prover.theories import Model

USAGE = Usage(
    (
        Option("leakage", "The form whose procedures also return their branches and addresses"),
        Option("equiv", "Also writes the lemma that two functions are equivalent, ready to prove"),
        Option("as", "The theory's name", "NAME"),
        Option("save", "Also writes the theory's files", "FOLDER"),
    ),
    "names",
)

_THEORY_NAME = re.compile(r"[A-Z][A-Za-z0-9_]*")
# EasyCrypt's own words, and the theories that a model requires.
_TAKEN = re.compile(r"Top|Self|Pr|M|Syscall|(?:[BW]|SB)?Array\d+\w*")


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    names, leakage = arguments.words, "leakage" in arguments.flags
    if not names:
        raise CommandError("%extract needs the name of a function", hint="Write it as in %extract f.")
    is_hop = "equiv" in arguments.flags
    if is_hop and (len(names) != 2 or names[0] == names[1]):
        raise CommandError(
            "--equiv needs two different functions", hint="Write it as in %extract f g --equiv."
        )
    if is_hop and leakage:
        raise CommandError(
            "--equiv compares results, and cannot go with --leakage", hint="Leave one of them out."
        )
    functions = _functions(session, names)
    theory = _theory_name(unquoted(arguments.options.get("as", "")), functions[0], leakage)
    recipe, proofs = Recipe(theory, names, leakage), session.slot(Proofs)
    model = recipe.model(session.program(*names).listing, proofs.prover.recorded_models)
    if is_hop:
        usage, notes = _equivalence_usage(model, functions)
    else:
        usage, notes = _leakage_usage(model, functions) if leakage else _usage(model, functions)
    proofs.install(model, lambda: recipe.fingerprint(session.program(*names).listing))
    if "save" in arguments.options:
        notes.append(_save(model, session.folder / Path(unquoted(arguments.options["save"])).expanduser()))
    session.show(model_view(model, usage, notes))
    if model.differences:
        verdict = session.program(*names).check_model(*names, leakage=leakage)
        session.show(verdict_view(verdict, f"The model {theory} matches the code"))


def _functions(session: Session, names: Sequence[str]) -> list[ir.Function]:
    known = session.program(*names).module.functions
    if other := next((name for name in names if name not in known), None):
        raise CommandError(f"{other} is not a function")
    return [known[name] for name in names]


def _theory_name(given: str, function: ir.Function, leakage: bool) -> str:
    stem = function.symbol.lstrip("_")
    theory = given or stem[:1].upper() + stem[1:] + "_ct" * leakage
    if not _THEORY_NAME.fullmatch(theory) or _TAKEN.fullmatch(theory):
        hint = "Give it one with `--as NAME`: a capital, then letters, digits and underscores."
        raise CommandError(f"`{theory}` cannot be the name of a model", hint=hint)
    return theory


def _usage(model: Model, functions: Sequence[ir.Function]) -> tuple[str, list[str]]:
    note = "Its procedures are in the module M. The model is faithful only if the program is safe."
    library = functions[0].target.easycrypt_library
    return f"from Jasmin require import {library}.\nrequire import {model.theory}.", [note]


def _equivalence_usage(model: Model, functions: Sequence[ir.Function]) -> tuple[str, list[str]]:
    requires, notes = _usage(model, functions)
    lemma = equivalence.statement(model, *(function.symbol for function in functions))
    meaning = (
        "This says that from equal arguments and memory the two functions end alike, or neither ends. "
        "It has no other premise: add any that they need, such as buffers that do not overlap. "
        "It is not proved until you finish the proof and an EasyCrypt cell accepts it."
    )
    return f"{requires}\n\n{lemma}", [meaning, *notes]


def _leakage_usage(model: Model, functions: Sequence[ir.Function]) -> tuple[str, list[str]]:
    lemmas = [noninterference.statement(model, function.symbol, _public(function)) for function in functions]
    notes = [
        "This says that two runs with equal public inputs take the same branches and use the same addresses. "
        "It is not proved until an EasyCrypt cell accepts it.",
        "Public inputs are those that the function's annotations call public. Memory is secret. "
        "The model assumes a safe program, and does not count division as a leak.",
    ]
    if noninterference.draws_randomness(model):
        notes.append("The two runs draw the same random bytes, so this does not show that those stay secret.")
    return "\n\n".join([f"require {model.theory}.", *filter(None, lemmas)]), notes


def _public(function: ir.Function) -> list[bool]:
    declared = signature(function)
    levels = declared.parameters if declared else [None] * len(function.parameters)
    return [
        level == PUBLIC or parameter.storage is Storage.INLINE
        for level, parameter in zip(levels, function.parameters, strict=True)
    ]


def _save(model: Model, folder: Path) -> str:
    paths = {folder / Path(name).name: text for name, text in model.files.items()}
    for path, text in paths.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise JazzLabError(
                f"{path} exists, with other contents", hint="Delete it, or choose another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in paths.items():
        path.write_text(text, encoding="utf-8")
    return f"Saved in {folder}."
