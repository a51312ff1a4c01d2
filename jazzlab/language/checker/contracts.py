"""What a function's contracts need from the type checker: Jasmin's own conditions, and named constants."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker.expressions import Expressions
from jazzlab.language.checker.scope import Scope
from jazzlab.language.types import BOOL, INT, ArrayType

_FORM = "Write #[safety = { args = {...}, res = {...}, requires = ..., ensures = ... }]."


class _Stated(NamedTuple):
    buffers: list[tuple[ir.Var, ir.Expr]]
    arrays: list[tuple[ir.Var, ir.Expr, ir.Expr]]


def named_in_clauses(scope: Scope, annotations: ir.Annotations) -> dict[str, ir.Const | ir.Var]:
    """The variables, `param`s and globals in scope whose names appear in these clauses, `in` as `in_`."""
    clauses = (c for key in ir.CLAUSES for c in cast(Sequence[ir.Clause], annotations.get(key, ())))
    words = [word for clause in clauses for word in re.findall(r"\w+", clause.text or "")]
    names = [word[:-1] if keyword.iskeyword(word[:-1]) and word[-1] == "_" else word for word in words]
    values = {name: scope.values.bindings.get(name) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, ir.Const | ir.Var)}


def read_safety_contract(
    scope: Scope, node: syntax.Function, parameters: Sequence[ir.Var], results: Sequence[ir.Ref]
) -> ir.SafetyContract | JasminError | None:
    annotations = [annotation for annotation in node.annotations if annotation.key.text == "safety"]
    if not annotations:
        return None
    warnings = len(scope.warnings)
    try:
        with scope.block():
            return _contract(scope, annotations, parameters, [result.var for result in results])
    except JasminError as error:
        return error
    finally:
        del scope.warnings[warnings:]


def _contract(
    scope: Scope,
    annotations: Sequence[syntax.Annotation],
    parameters: Sequence[ir.Var],
    results: Sequence[ir.Var],
) -> ir.SafetyContract:
    fields: dict[str, list[syntax.Annotation]] = {key: [] for key in ("args", "res", "requires", "ensures")}
    for annotation in annotations:
        for entry in annotation.value if isinstance(annotation.value, tuple) else [annotation]:
            if entry.key.text not in fields:
                raise JasminError(f"`{entry.key.text}` is no part of a contract", entry.key.span, hint=_FORM)
            fields[entry.key.text].append(entry)
    expressions, stated = Expressions(scope), _Stated([], [])
    inputs = _declare(scope, parameters, fields["args"])
    requires = [c for entry in fields["requires"] for c in _conditions(expressions, _value(entry), stated)]
    outputs = _declare(scope, results, fields["res"])
    ensures = [c for entry in fields["ensures"] for c in _conditions(expressions, _value(entry), None)]
    return ir.SafetyContract(
        inputs, outputs, tuple(requires), tuple(ensures), tuple(stated.buffers), tuple(stated.arrays)
    )


def _declare(
    scope: Scope, variables: Sequence[ir.Var], renamings: Sequence[syntax.Annotation]
) -> tuple[ir.Var, ...]:
    names = [var.name for var in variables]
    for renaming in renamings:
        if not isinstance(renaming.value, tuple) or len(renaming.value) != len(names):
            raise JasminError(f"this needs {len(names)} names", renaming.key.span, hint=_FORM)
        names = [entry.key.text for entry in renaming.value]
    copies = tuple(replace(var, name=name) for var, name in zip(variables, names, strict=True))
    scope.values.bindings.update({var.name: var for var in copies})
    return copies


def _value(entry: syntax.Annotation) -> syntax.Expr:
    if entry.value is None or isinstance(entry.value, tuple):
        raise JasminError(f"`{entry.key.text}` needs a condition", entry.key.span, hint=_FORM)
    return entry.value


def _conditions(expressions: Expressions, node: syntax.Expr, stated: _Stated | None) -> Iterator[ir.Expr]:
    """The parts of a conjunction. What a precondition says of memory goes into `stated`."""
    match node:
        case syntax.Group():
            yield from _conditions(expressions, node.inner, stated)
        case syntax.Infix(operator=syntax.Operator(symbol="&&")):
            yield from _conditions(expressions, node.left, stated)
            yield from _conditions(expressions, node.right, stated)
        case syntax.Apply(syntax.Name("is_mem_init"), arguments=(syntax.Name() as pointer, size)) if (
            stated is not None
        ):
            stated.buffers.append((expressions.local(pointer), _integer(expressions, size)))
        case syntax.Apply(syntax.Name("is_arr_init"), arguments=(syntax.Name() as name, offset, size)):
            # A result must be wholly set anyway, so only the bounds are left to say here.
            array, span = expressions.local(name), node.span
            if not isinstance(array.type, ArrayType):
                raise JasminError(f"`{name.text}` is not an array", name.span, hint=_FORM)
            start, length = _integer(expressions, offset), _integer(expressions, size)
            if stated is not None:
                stated.arrays.append((array, start, length))
            end, zero = ir.Binary("+", start, length, INT, span), ir.Const(0, INT, span)
            inside = ir.Binary("<=", end, ir.Const(array.type.size, INT, span), BOOL, span)
            inside = ir.Binary("&&", ir.Binary("<=", zero, start, BOOL, span), inside, BOOL, span)
            yield ir.Binary("||", ir.Binary("<=", length, zero, BOOL, span), inside, BOOL, span)
        case _:
            yield expressions.typed(node, BOOL)


def _integer(expressions: Expressions, node: syntax.Expr) -> ir.Expr:
    value = expressions.expression(node)
    if value.type == INT or value.type == BOOL or isinstance(value.type, ArrayType):
        return expressions.typed(node, INT)
    return ir.Cast(value, INT, node.span, signed=getattr(value.type, "kind", "") == "si")
