"""Syntax tree -> typed program."""

from jazzlab.language.checker.definitions import typecheck

__all__ = ["typecheck"]
