"""Runs a function in either interpreter, or natively through either compiler.

It chooses the engine, wraps a function that C could not call, and reports when the compilers disagree.
This package may import `compiler`, `interpreter`, `native`, `toolchain` and the layers below them.

    engines = Engines(module)
    engines.run("f", [3], engine="embedded").value
    engines.compile("f").text
"""

from jazzlab.engines.choice import COMPILERS, ENGINES, Engines, Run

__all__ = ["COMPILERS", "ENGINES", "Engines", "Run"]
