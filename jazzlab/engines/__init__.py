"""The four ways to run a function, and the choice among them."""

from jazzlab.engines.choice import COMPILERS, ENGINES, Engines, Run

__all__ = ["COMPILERS", "ENGINES", "Engines", "Run"]
