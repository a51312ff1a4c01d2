"""Checks each definition in turn. One that is refused does not stop the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from jazzlab import targets
from jazzlab.errors import JasminError, TooLarge, Unsupported
from jazzlab.language import ir, syntax
from jazzlab.language.checker.annotations import read_annotations
from jazzlab.language.checker.expressions import Expressions
from jazzlab.language.checker.functions import check_function
from jazzlab.language.checker.globals import check_global
from jazzlab.language.checker.scope import Scope, Table, check_nesting
from jazzlab.language.collector import without_cycle_collection
from jazzlab.language.types import ArrayType
from jazzlab.source import Remark, Span

Review = Callable[[str, JasminError], JasminError]
"""From the name of a refused definition and its error to the error to record, which may be `Unsupported`."""


@without_cycle_collection()
def typecheck(
    definitions: Iterable[syntax.Definition],
    target: targets.Target | None = None,
    review: Review = lambda _, error: error,
) -> ir.Module:
    """The typed program, for x86-64 unless another target is given."""
    definitions, target = tuple(definitions), target or targets.lookup()
    checker = _Definitions(target, review)
    checker.check_all(definitions, "")
    warnings = tuple(dict.fromkeys(checker.scope.warnings))
    return ir.Module(definitions, checker.functions, checker.globals, checker.errors, warnings, target)


class _Definitions:
    def __init__(self, target: targets.Target, review: Review) -> None:
        self.review = review
        self.scope = Scope(target)
        self.functions: dict[str, ir.Function] = {}
        self.globals: dict[str, ir.Var] = {}
        self.errors: dict[str, JasminError] = {}
        self.places: dict[tuple[str, str], Span] = {}
        self.call_depths: dict[ir.Function, int] = {}

    def check_all(self, nodes: Iterable[syntax.Definition], prefix: str) -> None:
        scope = self.scope
        for node in nodes:
            name = prefix + node.name.text
            if isinstance(node, syntax.Namespace):
                with scope.namespace(node.name.text):
                    self.check_all(node.definitions, f"{name}::")
                continue
            tables: dict[type, Table[Any]] = {syntax.Function: scope.functions, syntax.Alias: scope.types}
            table = tables.get(type(node), scope.values)
            try:
                self._check_unique(table, name, node.name.span)
                table.bindings[node.name.text] = self._check(node, name)
            except JasminError as error:
                reviewed = error if isinstance(error, Unsupported | TooLarge) else self.review(name, error)
                if isinstance(reviewed, Unsupported) and isinstance(node, syntax.Function):
                    self._keep_signature(node, name)
                table.bindings[node.name.text] = self.errors[name] = reviewed

    def _keep_signature(self, node: syntax.Function, name: str) -> None:
        """With this, jasminc can still be asked to call the function."""
        with suppress(JasminError):
            self.functions[name] = check_function(self.scope, node, name, signature_only=True)

    def _check_unique(self, table: Table[Any], name: str, span: Span) -> None:
        first, self.places[table.kind, name] = self.places.get((table.kind, name)), span
        if first and table is self.scope.values:
            self.scope.warn(f"`{name}` hides the one in {first.place}", span)
        elif first:
            related = [Remark("the first one is here", first)]
            raise JasminError(
                f"`{name}` is defined twice", span, hint="Rename or delete one.", related=related
            )
        elif table is not self.scope.values and span.text in table.bindings:
            raise JasminError(
                f"`{name}` would hide the {table.kind} `{span.text}` outside its namespace",
                span,
                hint="Only variables and `param`s may hide one another. Rename one of the two.",
            )

    def _check(self, node: syntax.Definition, name: str) -> object:
        expressions = Expressions(self.scope)
        match node:
            case syntax.Alias():
                return expressions.type(node.type)[0], read_annotations(node.annotations)
            case syntax.Parameter():
                type_, _ = expressions.type(node.type)
                if isinstance(type_, ArrayType):
                    raise Unsupported(
                        "the embedded engine has no `param` arrays", node.name.span, hint="Use a global."
                    )
                value = expressions.constant(node.value, type_, "a `param`")
                if not expressions.is_integer_arithmetic(node.value):
                    self.scope.unfit_for_lengths.add(value)
                return value
            case syntax.Global():
                self.globals[name] = check_global(expressions, node, name)
                return self.globals[name]
        assert isinstance(node, syntax.Function)
        function = check_function(self.scope, node, name)
        callees = (
            statement.function for statement in ir.walk(function.body) if isinstance(statement, ir.Call)
        )
        self.call_depths[function] = 1 + max((self.call_depths[callee] for callee in callees), default=0)
        check_nesting(self.call_depths[function], "calls are", function.span)
        self.functions[name] = function
        return function
