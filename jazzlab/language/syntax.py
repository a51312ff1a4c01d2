"""The syntax tree: a program as it was written, before any name is looked up."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from jazzlab.language.lexer import scan
from jazzlab.source import Span


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Literal:
    value: int | bool | bytes
    span: Span


@dataclass(frozen=True, slots=True)
class Access:
    """What stands before the expression in `[#aligned :u32 e]`."""

    alignment: str | None
    view: Name | None


@dataclass(frozen=True, slots=True)
class Index:
    """`a[i]`, or the slice `a[i:n]`; `a.[i]` is not scaled."""

    array: Name
    scaled: bool
    access: Access
    index: Expr
    length: Expr | None
    span: Span


@dataclass(frozen=True, slots=True)
class Load:
    access: Access
    address: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class Pack:
    shape: str
    parts: tuple[Expr, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Operator:
    """`>>s32s` has the symbol `>>`, the sign `s` and the suffix `32s`. A cast has the symbol `cast`."""

    symbol: str
    sign: str | None
    suffix: str | None
    span: Span


@dataclass(frozen=True, slots=True)
class Prefix:
    operator: Operator
    operand: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class Infix:
    operator: Operator
    left: Expr
    right: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class Group:
    inner: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class Conditional:
    condition: Expr
    then: Expr
    otherwise: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class Apply:
    """`f(x)`, or `#F(x)` if `intrinsic`."""

    name: Name
    intrinsic: bool
    arguments: tuple[Expr, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Blank:
    span: Span


Expr = Name | Literal | Index | Load | Pack | Prefix | Infix | Group | Conditional | Apply
Target = Name | Index | Load | Blank


@dataclass(frozen=True, slots=True)
class Annotation:
    key: Name
    value: Expr | tuple[Annotation, ...] | None


Annotations = tuple[Annotation, ...]


@dataclass(frozen=True, slots=True)
class TypeName:
    base: Name
    length: Expr | None
    span: Span


@dataclass(frozen=True, slots=True)
class Declaration:
    """Variables of one storage and type. A function's result is one with no names."""

    annotations: Annotations
    storage: str
    mutability: str | None
    type: TypeName
    names: tuple[Name, ...]
    values: tuple[Expr, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Assignment:
    """`?{flags}, targets operator= value if condition`. A bare call has no targets."""

    annotations: Annotations
    flags: Annotations | None
    targets: tuple[Target, ...]
    operator: Operator | None
    value: Expr
    condition: Expr | None
    span: Span


@dataclass(frozen=True, slots=True)
class ArrayInit:
    annotations: Annotations
    array: Name
    span: Span


@dataclass(frozen=True, slots=True)
class Assert:
    annotations: Annotations
    label: str
    condition: Expr
    span: Span


@dataclass(frozen=True, slots=True)
class If:
    annotations: Annotations
    condition: Expr
    then: Block
    otherwise: Block
    span: Span


@dataclass(frozen=True, slots=True)
class For:
    annotations: Annotations
    counter: Name
    first: Expr
    last: Expr
    step: int
    body: Block
    span: Span


@dataclass(frozen=True, slots=True)
class While:
    annotations: Annotations
    before: Block
    condition: Expr
    body: Block
    span: Span
    keyword: Span


Statement = Declaration | Assignment | ArrayInit | Assert | If | For | While
Block = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Definition:
    """Something at the top of a file or a namespace that has a name."""

    name: Name
    span: Span

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name.text,)

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Every identifier in its text: more than it depends on, never less."""
        return frozenset(token.text for token in scan(*self.span) if token.type == "NAME")

    @cached_property
    def quotes(self) -> frozenset[str]:
        """Every word in its strings. A contract may name a `param` or a global there."""
        strings = (token.text for token in scan(*self.span) if token.type == "STRING")
        return frozenset(word for text in strings for word in re.findall(r"\w+", text))


@dataclass(frozen=True, eq=False)
class Function(Definition):
    annotations: Annotations
    linkage: str | None
    parameters: tuple[Declaration, ...]
    results: tuple[Declaration, ...]
    body: Block
    returned: tuple[Name, ...]


@dataclass(frozen=True, eq=False)
class Parameter(Definition):
    type: TypeName
    value: Expr


@dataclass(frozen=True, eq=False)
class Global(Definition):
    type: TypeName
    value: Expr | tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Alias(Definition):
    annotations: Annotations
    type: TypeName


@dataclass(frozen=True, eq=False)
class Namespace(Definition):
    items: tuple[Item, ...]

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(item for item in self.items if isinstance(item, Definition))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name.text}::{name}" for inner in self.definitions for name in inner.names)

    @cached_property
    def mentions(self) -> frozenset[str]:
        return frozenset().union(*(inner.mentions for inner in self.definitions))


@dataclass(frozen=True)
class Require:
    library: Name | None
    files: tuple[Name, ...]
    span: Span


@dataclass(frozen=True)
class Exec:
    """A directive for the reference interpreter. It defines nothing; `%call` takes its place."""

    function: Name
    span: Span


Item = Definition | Require | Exec
