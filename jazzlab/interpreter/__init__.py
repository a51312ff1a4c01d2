"""Runs a typed program by translating it to Python, and records values and leakage on request."""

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
