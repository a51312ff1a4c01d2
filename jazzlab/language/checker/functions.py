"""Types of whole functions: their signatures, and what their kind allows."""

from __future__ import annotations

from jazzlab.errors import JasminError
from jazzlab.language import ir, syntax
from jazzlab.language.checker import flags
from jazzlab.language.checker.annotations import read_annotations
from jazzlab.language.checker.contracts import named_in_clauses, read_safety_contract
from jazzlab.language.checker.conversions import mismatch, same_size_arrays
from jazzlab.language.checker.expressions import count
from jazzlab.language.checker.scope import Scope
from jazzlab.language.checker.statements import Statements
from jazzlab.language.types import BOOL, Storage


def check_function(
    scope: Scope, node: syntax.Function, name: str, *, signature_only: bool = False
) -> ir.Function:
    if node.name.text in flags.LABELS:
        raise JasminError(
            f"`{name}` is a built-in test of flags", node.name.span, hint="Choose another name."
        )
    if len(node.returned) != len(node.results):
        message = f"`{name}` promises {count(len(node.results), 'result')}, and returns {len(node.returned)}"
        hint = "List the results after `->`, and end the body with `return` and one variable for each."
        raise JasminError(message, node.returned[0].span if node.returned else node.name.span, hint=hint)
    checker, returned = Statements(scope), {result.text for result in node.returned}
    with scope.block():
        for flag in flags.combined(scope.target):
            var = ir.Var(f"_{flag.lower()}_", BOOL, Storage.REG, node.name.span)
            scope.values.bindings[flags.implicit(flag)] = var
            scope.values.bindings.setdefault(var.name, var)
        parameters = tuple(
            checker.variable(group, formal, formal.text in returned)
            for group in node.parameters
            for formal in group.names
        )
        scope.values.bindings.update({parameter.name: parameter for parameter in parameters})
        promised = [checker.variable(*pair) for pair in zip(node.results, node.returned, strict=True)]
        if signature_only:
            own = {parameter.name for parameter in parameters}
            scope.values.bindings.update({var.name: var for var in promised if var.name not in own})
        body = () if signature_only else checker.sequence(node.body)
        results = tuple(ir.Ref(checker.expressions.local(result), result.span) for result in node.returned)
    for result, promise, declared in zip(results, promised, node.results, strict=True):
        _check_result(result, promise, declared)
    annotations = read_annotations(node.annotations)
    function = ir.Function(
        name,
        "export" if node.linkage == "export" else "inline" if node.linkage else "local",
        parameters,
        results,
        body,
        node.name.span,
        annotations,
        tuple(read_annotations(result.annotations) for result in node.results),
        read_safety_contract(scope, node, parameters, results),
        named_in_clauses(scope, annotations),
        scope.target.name,
    )
    _check_kind(function)
    return function


def _check_result(result: ir.Ref, promise: ir.Var, declared: syntax.Declaration) -> None:
    var = result.var
    if var.type != promise.type and not same_size_arrays(var.type, promise.type):
        raise mismatch(var.type, promise.type, result.span)
    if var.storage != promise.storage or (declared.mutability and var.writable != promise.writable):
        message = f"`{var.name}` is not stored as the signature says, which is `{declared.span.text}`"
        raise JasminError(message, result.span, hint="Declare the variable and the result alike.")


def _check_kind(function: ir.Function) -> None:
    for key, kind in (("returnaddress", "local"), ("stackzero", "export")):
        if key in function.annotations and function.kind != kind:
            message = f"the annotation `{key}` is only for {kind} functions"
            raise JasminError(message, function.span, hint="Remove it.")
    if function.kind == "inline":
        return
    results = [result.var for result in function.results]
    for var in (*function.parameters, *results):
        if var.storage not in (Storage.REG, Storage.REG_PTR):
            message = f"`{var.name}` is `{var.storage.value}`, but a real call passes everything in registers"
            hint = f"Make it `reg` or `reg ptr`, or make `{function.name}` an `inline fn`."
            raise JasminError(message, var.span, hint=hint)
    for var in function.parameters:
        if var.storage.is_pointer and var.writable and var not in results:
            hint = f"A function hands back each array that it may change: add `{var.name}` to its results."
            raise JasminError(f"`{var.name}` is a `mut ptr`, and is not returned", var.span, hint=hint)
