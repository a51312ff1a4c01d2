"""Reads the Python of contracts and of specification functions, on numbers or on unknowns.

Nothing here calls `eval`. The text is parsed, and its syntax tree is walked. What this package does not
know is refused, so a contract from a stranger's file can reach only data and pure functions. It may import
`verify.theory`, `verify.clauses` and the rest of `checks`.

    Interpreter(theory, names).condition(expression, {"n": n})
"""
