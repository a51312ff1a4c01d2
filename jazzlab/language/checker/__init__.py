"""The type checker: resolves names and makes each conversion explicit, from syntax tree to typed program.

An error is recorded for the definition that has it, and the others are still checked. This package may import
`language` and `targets`.

    module = typecheck(load(Source.of("fn f() { x = 1; } fn g() {}")))
    list(module.errors), list(module.functions)        # ["f"], ["g"]
"""

from jazzlab.language.checker.definitions import typecheck

__all__ = ["typecheck"]
