"""Text -> syntax tree -> typed program, with source positions throughout."""

from jazzlab.language.checker import typecheck
from jazzlab.language.lexer import tokens
from jazzlab.language.listing import Listing, flatten, needed
from jazzlab.language.loader import load, read_source
from jazzlab.language.parser import parse

__all__ = ["Listing", "flatten", "load", "needed", "parse", "read_source", "tokens", "typecheck"]
