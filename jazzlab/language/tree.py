"""Builds the syntax tree: one method for each rule of grammar.lark, given that rule's parts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from jazzlab.errors import JasminError
from jazzlab.language import syntax
from jazzlab.language.lexer import Token, number_value, string_value
from jazzlab.language.precedence import associate
from jazzlab.source import Span

Parts = list[Any]
# A statement is built before its annotations are known.
Unannotated = Callable[[syntax.Annotations], syntax.Statement]


def _extent(parts: Parts) -> Span:
    first: Span = parts[0].span
    return first.to(parts[-1].span)


def _nodes(parts: Parts) -> tuple[Any, ...]:
    return tuple([part for part in parts if type(part) is not Token])


def _name(token: Token) -> syntax.Name:
    text = string_value(token).decode(errors="replace") if token.type == "STRING" else token.text
    return syntax.Name(text, token.span)


class _Annotated(tuple[syntax.Annotation, ...]):
    """Annotations that remember where they began, which is where their definition begins."""

    span: Span


class TreeBuilder:
    def start(self, parts: Parts) -> Any:
        return parts[0]

    def items(self, parts: Parts) -> tuple[Any, ...]:
        return _nodes(parts)

    statements = parameters = entries = results = return_ = initialiser = region = items

    def library(self, parts: Parts) -> Any:
        return parts[1]

    guard = block = library

    # Definitions

    def function(self, parts: Parts) -> syntax.Function:
        annotations, linkage, keyword, name, _, parameters, _, results, _, body, returned, end = parts
        span = (annotations or linkage or keyword).span.to(end.span)
        return syntax.Function(
            name, span, annotations, linkage and linkage.text, parameters, results or (), body, returned or ()
        )

    def formal(self, parts: Parts) -> syntax.Statement:
        return self.declaration(parts[1:])(parts[0])

    result = formal

    def parameter(self, parts: Parts) -> syntax.Parameter:
        type_, name, value = _nodes(parts)
        return syntax.Parameter(name, _extent(parts), type_, value)

    def global_(self, parts: Parts) -> syntax.Global:
        type_, name, value = _nodes(parts)
        return syntax.Global(name, _extent(parts), type_, value)

    def alias(self, parts: Parts) -> syntax.Alias:
        annotations, keyword, name, _, type_, end = parts
        return syntax.Alias(name, (annotations or keyword).span.to(end.span), annotations, type_)

    def namespace(self, parts: Parts) -> syntax.Namespace:
        name, items = _nodes(parts)
        return syntax.Namespace(name, _extent(parts), items)

    def require(self, parts: Parts) -> syntax.Require:
        return syntax.Require(parts[0], tuple(map(_name, parts[2:])), _extent(parts[1:]))

    def exec(self, parts: Parts) -> syntax.Exec:
        return syntax.Exec(parts[1], parts[0].span.to(parts[1].span))

    def storage(self, parts: Parts) -> tuple[str, str | None, Span]:
        storage = f"{parts[0].text} ptr" if len(parts) > 1 else parts[0].text
        return storage, parts[1].text if len(parts) == 3 else None, parts[0].span

    def type(self, parts: Parts) -> syntax.TypeName:
        return syntax.TypeName(_name(parts[0]), parts[2] if len(parts) > 1 else None, _extent(parts))

    def annotations(self, parts: Parts) -> syntax.Annotations:
        if not parts:
            return ()
        annotations = _Annotated(entry for entries in _nodes(parts) for entry in entries)
        annotations.span = _extent(parts)
        return annotations

    def entry(self, parts: Parts) -> syntax.Annotation:
        value = None if len(parts) == 1 else parts[2] if len(parts) == 3 else parts[3]
        return syntax.Annotation(_name(parts[0]), _name(value) if isinstance(value, Token) else value)

    # Statements

    def statement(self, parts: Parts) -> Any:
        annotations, build = parts
        return build(annotations)

    def declaration(self, parts: Parts) -> Unannotated:
        (storage, mutability, start), type_, *names = _nodes(parts)
        span = start.to(parts[-1].span)
        return lambda notes: syntax.Declaration(notes, storage, mutability, type_, tuple(names), (), span)

    def definition(self, parts: Parts) -> Unannotated:
        (storage, mutability, start), type_, *pairs = _nodes(parts)
        names, values, span = tuple(pairs[::2]), tuple(pairs[1::2]), start.to(parts[-1].span)
        return lambda notes: syntax.Declaration(notes, storage, mutability, type_, names, values, span)

    def assignment(self, parts: Parts) -> Unannotated:
        (flags, targets, start), operator, _, value, condition, end = parts
        span = start.to(end.span)
        return lambda notes: syntax.Assignment(notes, flags, targets, operator, value, condition, span)

    def call(self, parts: Parts) -> Unannotated:
        return lambda notes: syntax.Assignment(notes, None, (), None, parts[0], parts[1], _extent(parts))

    def array_init(self, parts: Parts) -> Unannotated:
        return lambda notes: syntax.ArrayInit(notes, parts[2], _extent(parts))

    def assert_(self, parts: Parts) -> Unannotated:
        return lambda notes: syntax.Assert(notes, _name(parts[2]).text, parts[4], _extent(parts))

    def if_(self, parts: Parts) -> Unannotated:
        otherwise = parts[4] if len(parts) > 3 else ()
        if callable(otherwise):
            otherwise = (otherwise(()),)
        return lambda notes: syntax.If(notes, parts[1], parts[2], otherwise, _extent(parts[:2]))

    def for_(self, parts: Parts) -> Unannotated:
        _, counter, _, first, direction, last, body = parts
        step = 1 if direction.text == "to" else -1
        return lambda notes: syntax.For(notes, counter, first, last, step, body, _extent(parts[:-1]))

    def while_(self, parts: Parts) -> Unannotated:
        keyword, before, opening, condition, closing, body = parts
        span = (opening if before else keyword).span.to(closing.span)
        return lambda notes: syntax.While(notes, before or (), condition, body or (), span, keyword.span)

    def targets(self, parts: Parts) -> tuple[Any, ...]:
        if isinstance(parts[0], _Annotated):
            return tuple(parts[0]), _nodes(parts[1:]), parts[0].span
        return None, _nodes(parts), parts[0].span

    def flags(self, parts: Parts) -> syntax.Annotations:
        return self.annotations(parts)

    def blank(self, parts: Parts) -> syntax.Blank:
        return syntax.Blank(parts[0].span)

    # Expressions

    def name(self, parts: Parts) -> syntax.Name:
        return syntax.Name(parts[0].text, parts[0].span)

    def chain(self, parts: Parts) -> syntax.Expr:
        return associate(parts)

    def conditional(self, parts: Parts) -> syntax.Conditional:
        return syntax.Conditional(parts[0], parts[2], parts[4], _extent(parts))

    def operator(self, parts: Parts) -> syntax.Operator:
        symbol = parts[0].text
        sign = symbol[-1] if symbol[-1] in "su" else None
        suffix = parts[-1].text if len(parts) > 1 else None
        return syntax.Operator(symbol.rstrip("su"), sign, suffix, _extent(parts))

    def cast(self, parts: Parts) -> syntax.Operator:
        return syntax.Operator("cast", None, parts[1].text, _extent(parts))

    def literal(self, parts: Parts) -> syntax.Literal:
        (token,) = parts
        if token.type == "NUMBER":
            return syntax.Literal(number_value(token), token.span)
        value = string_value(token) if token.type == "STRING" else token.text == "true"
        return syntax.Literal(value, token.span)

    def access(self, parts: Parts) -> syntax.Access:
        alignment = parts[0].text[1:] if parts and parts[0].text[0] == "#" else None
        return syntax.Access(alignment, _name(parts[-1]) if parts and parts[-1].type == "WORD" else None)

    def index(self, parts: Parts) -> syntax.Index:
        array, access, index, *length = _nodes(parts)
        scaled = parts[1].text != "."
        return syntax.Index(array, scaled, access, index, length[0] if length else None, _extent(parts))

    def load(self, parts: Parts) -> syntax.Load:
        _, access, address, _ = parts
        if access.view and ":" not in parts[0].span.to(access.view.span).text:
            hint = f"Write `[:{access.view.text} {address.span.text}]`."
            raise JasminError("the size of a memory access needs a colon", access.view.span, hint=hint)
        return syntax.Load(access, address, _extent(parts))

    def pack(self, parts: Parts) -> syntax.Pack:
        return syntax.Pack(parts[1].text, _nodes(parts), _extent(parts))

    def group(self, parts: Parts) -> syntax.Group:
        return syntax.Group(parts[1], _extent(parts))

    def apply(self, parts: Parts) -> syntax.Apply:
        intrinsic = parts[0].text == "#"
        return syntax.Apply(_name(parts[intrinsic]), intrinsic, _nodes(parts), _extent(parts))
