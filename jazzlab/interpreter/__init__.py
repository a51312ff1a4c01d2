"""Runs a typed program by translating it to Python, and detects every unsafe operation on the way.

Its reading of a program is the one that the checks are about. An `Observer` is told of each value, branch
and address. This package may import `language`, `targets`, `words` and `errors`.

    function = module.function("f")
    interpret(function, 3, bytearray(16))      # None, one value or a tuple
    trace(function, 3, bytearray(16)).steps
"""

from jazzlab.interpreter.machine import Machine, OutOfTime
from jazzlab.interpreter.observer import Access, Observer
from jazzlab.interpreter.run import count, interpret, observe
from jazzlab.interpreter.trace import Change, Step, Trace, trace

__all__ = [
    "Access",
    "Change",
    "Machine",
    "Observer",
    "OutOfTime",
    "Step",
    "Trace",
    "count",
    "interpret",
    "observe",
    "trace",
]
