"""The front end: text -> syntax tree (`syntax`) -> typed program (`ir`), with source positions throughout.

It also holds what every user of the typed program shares: the meaning of operators, constant evaluation,
dataflow analysis and the passing of Python values. This package may import `targets`, `words` and `host`.

    module = typecheck(load(Source.of("fn f(reg u64 a) -> reg u64 { a += 1; return a; }")))
    module.function("f").body[0]                       # an ir.Assign
    flatten(needed(module.definitions, ["f"])).text    # one file, for the official tools
"""

from jazzlab.language.checker import typecheck
from jazzlab.language.lexer import tokens
from jazzlab.language.listing import Listing, flatten, needed
from jazzlab.language.loader import load, read_source
from jazzlab.language.parser import parse

__all__ = ["Listing", "flatten", "load", "needed", "parse", "read_source", "tokens", "typecheck"]
