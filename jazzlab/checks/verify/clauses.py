"""Reads the contracts in a function's annotations, and refuses any that would otherwise be ignored."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise
from typing import cast

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.contracts import ContractError, python_name
from jazzlab.checks.given import entries
from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.lexer import scan
from jazzlab.source import Span

_OF_FUNCTIONS = ("given", "requires", "ensures")
_OF_LOOPS = ("invariant", "decreases")
_OTHER_NAMES = {
    **dict.fromkeys(("pre", "precondition", "assume", "assumes"), "requires"),
    **dict.fromkeys(("post", "postcondition"), "ensures"),
    **dict.fromkeys(("inv", "loop_invariant"), "invariant"),
    **dict.fromkeys(("variant", "measure"), "decreases"),
}


class ClauseError(JasminError):
    """A clause that cannot be read or evaluated, as opposed to a fault in the code."""


class ClauseRaised(ClauseError):
    """A clause that has no value on one input, as for an index out of range."""


@dataclass(frozen=True, eq=False)
class Clause:
    """One expression. The parts of a conjunction are separate clauses."""

    role: str
    node: ast.expr
    span: Span
    source: str
    """The text that the positions in `node` refer to."""

    @property
    def text(self) -> str:
        return " ".join((ast.get_source_segment(self.source, self.node) or "").split())


@dataclass(frozen=True, eq=False)
class Contract:
    given: dict[str, Clause]
    requires: tuple[Clause, ...]
    ensures: tuple[Clause, ...]
    safety: ir.SafetyContract | None

    def __bool__(self) -> bool:
        return bool(self.given or self.requires or self.ensures or self.safety)


@dataclass(frozen=True, eq=False)
class LoopContract:
    invariants: tuple[Clause, ...]
    decreases: Clause | None

    def __bool__(self) -> bool:
        return bool(self.invariants or self.decreases)


@lru_cache(maxsize=4096)
def contract_of(function: ir.Function) -> Contract:
    if isinstance(function.safety, JasminError):
        raise GaveUp(f"in its `#[safety]` contract, {function.safety.message}", function.safety.span)
    given: dict[str, Clause] = {}
    parameters = [parameter.name for parameter in function.parameters]
    for text, span in _texts(function.annotations, "given"):
        try:
            settings = entries(text)
        except ContractError as error:
            raise ClauseError(error.message, span, hint=error.hint) from None
        for name, value in settings.items():
            if name not in parameters or name in given:
                problem = "is given twice" if name in given else f"is no parameter of `{function.name}`"
                raise ClauseError(f"`{name}` {problem}", span, hint=f"It takes {', '.join(parameters)}.")
            given[name] = _parse("given", python_name(value), span)
    requires, ensures = (tuple(_conditions(function.annotations, key)) for key in ("requires", "ensures"))
    return Contract(given, requires, ensures, function.safety)


def contract_of_loop(loop: ir.While) -> LoopContract:
    measures = [_parse("decreases", *found) for found in _texts(loop.annotations, "decreases")]
    if len(measures) > 1:
        raise ClauseError("a loop has only one `decreases`", measures[1].span, hint="Keep one.")
    return LoopContract(tuple(_conditions(loop.annotations, "invariant")), next(iter(measures), None))


def loops_of(function: ir.Function) -> list[ir.While]:
    return [statement for statement in ir.walk(function.body) if isinstance(statement, ir.While)]


def has_clauses(function: ir.Function) -> bool:
    return function.safety is not None or any(_written(function))


def _written(function: ir.Function) -> Iterator[ir.Clause]:
    places = [
        (function.annotations, _OF_FUNCTIONS),
        *((loop.annotations, _OF_LOOPS) for loop in loops_of(function)),
    ]
    for found, keys in places:
        for key in keys:
            yield from cast(Sequence[ir.Clause], found.get(key, ()))


def _texts(annotations: ir.Annotations, key: str) -> Iterator[tuple[str, Span]]:
    for clause in cast(Sequence[ir.Clause], annotations.get(key, ())):
        if clause.text is None or not clause.text.strip():
            raise ClauseError(
                f"`{key}` needs a Python expression in quotes", clause.span, hint=f'Write {key} = "...".'
            )
        yield clause.text, clause.span


def _conditions(annotations: ir.Annotations, key: str) -> Iterator[Clause]:
    for text, span in _texts(annotations, key):
        whole = _parse(key, text, span)
        is_conjunction = isinstance(whole.node, ast.BoolOp) and isinstance(whole.node.op, ast.And)
        for part in cast(ast.BoolOp, whole.node).values if is_conjunction else [whole.node]:
            yield Clause(key, part, span, whole.source)


@lru_cache(maxsize=4096)
def _parse(role: str, text: str, span: Span) -> Clause:
    source = f"(\n{text}\n)"
    try:
        return Clause(role, ast.parse(source, mode="eval").body, span, source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ClauseError(
            f"`{role}` is not a Python expression: {getattr(error, 'msg', error)}",
            span,
            hint="Write `and`, `or`, `not` and `**` as in Python. A parameter named `in` is spelt `in_`.",
        ) from None


def refuse_stray_clauses(module: ir.Module, function: ir.Function) -> None:
    """Raises for an annotation that looks like a clause, but is misspelt or misplaced."""
    definition = next(_containing(module.definitions, function.span))
    read = {clause.span.start for clause in _written(function)}
    tokens, opened = list(scan(*definition.span)), list[str]()
    for before, token in pairwise(tokens):
        if before.type in ("#[", "[", "{", "("):
            opened.append(before.type)
        elif before.type in ("]", "}", ")"):
            opened.pop()
        if opened == ["#[", "{"] and function.safety and token.span.start < function.span.start:
            continue
        if "#[" not in opened or before.type not in ("#[", ",", "{") or token.span.start in read:
            continue
        name = re.sub(r"\W", "", token.text).lower()
        if token.text in ir.CLAUSES:
            place = "a `while` loop" if token.text in _OF_LOOPS else "a function"
            raise ClauseError(
                f"`{token.text}` means nothing here", token.span, hint=f"Put it just before {place}."
            )
        if name == "safety" and token.span.start > function.span.start:
            raise ClauseError(
                "`safety` means nothing here", token.span, hint="Put it just before a function."
            )
        if meant := _OTHER_NAMES.get(name) or next(iter(get_close_matches(name, ir.CLAUSES, 1, 0.75)), None):
            raise ClauseError(f"`{token.text}` is not a clause", token.span, hint=f"Did you mean `{meant}`?")


def _containing(definitions: Sequence[syntax.Definition], span: Span) -> Iterator[syntax.Definition]:
    for definition in definitions:
        if isinstance(definition, syntax.Namespace):
            yield from _containing(definition.definitions, span)
        elif definition.name.span == span:
            yield definition


def has_claims(function: ir.Function) -> bool:
    """Whether it has a postcondition or a loop with an invariant, and so more to prove than safety."""
    invariants = (contract_of_loop(loop).invariants for loop in loops_of(function))
    return bool(contract_of(function).ensures) or any(invariants)
