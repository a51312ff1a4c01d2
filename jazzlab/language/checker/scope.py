"""Symbol tables for variables, functions and types."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from jazzlab.errors import JasminError, TooLarge, Unsupported
from jazzlab.language import ir, limits, syntax
from jazzlab.language.foreign_names import foreign_name
from jazzlab.language.types import Type, WordType
from jazzlab.source import Remark, Span
from jazzlab.targets import Target

T = TypeVar("T")

NEWER = "Jasmin after 2026.03"


def suggestion(name: str, known: Iterable[str], prefix: str = "") -> str:
    close = get_close_matches(name[:60], list(known), n=1)
    return f"Did you mean `{prefix}{close[0]}`? " if close else ""


@dataclass
class Table(Generic[T]):
    """One kind of name, innermost scope first. A definition that was refused is bound to its error."""

    kind: str
    advice: str
    bindings: ChainMap[str, T | JasminError] = field(default_factory=ChainMap)

    def find(self, name: syntax.Name) -> T:
        found = self.bindings.get(name.text)
        if found is None:
            hint = suggestion(name.text, (known for known in self.bindings if " " not in known)) + self.advice
            hint = foreign_name(name.span, self.kind) or hint
            raise JasminError(f"there is no {self.kind} `{name.text}` here", name.span, hint=hint)
        if isinstance(found, Unsupported):
            raise found
        if isinstance(found, JasminError):
            related = [Remark(found.message, found.span)]
            raise JasminError(f"`{name.text}` is broken", name.span, hint="Repair it first.", related=related)
        return found


class Scope:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.address = WordType(target.pointer_bits)
        """The type of an address, and of a memory access that names no type."""
        self.values = Table[ir.Var | ir.Const]("variable", "Declare it before its use, as in `reg u64 x;`.")
        self.functions = Table[ir.Function](
            "function", "Define it before its use: Jasmin has no forward calls and no recursion."
        )
        self.types = Table[tuple[Type, ir.Annotations]]("type", "The word types are u8, u16, ... u256.")
        self.warnings: list[Remark] = []
        self.unfit_for_lengths: set[ir.Const] = set()
        """The `param`s that were computed with more than integer arithmetic."""

    def warn(self, message: str, span: Span) -> None:
        self.warnings.append(Remark(message, span))

    @contextmanager
    def block(self) -> Iterator[None]:
        self.values.bindings.maps.insert(0, {})
        try:
            yield
        finally:
            self.values.bindings.maps.pop(0)

    @contextmanager
    def namespace(self, name: str) -> Iterator[None]:
        """What is defined inside is seen outside as `name::...`."""
        tables: list[Table[Any]] = [self.values, self.functions, self.types]
        for table in tables:
            table.bindings.maps.insert(0, {})
        yield
        for table in tables:
            inner = table.bindings.maps.pop(0)
            table.bindings.update({f"{name}::{key}": bound for key, bound in inner.items()})


def check_nesting(depth: int, what: str, span: Span) -> None:
    if depth > limits.NESTING:
        hint = "Break it into smaller steps."
        raise TooLarge(f"{what} nested more than {limits.NESTING} deep", span, hint=hint)
