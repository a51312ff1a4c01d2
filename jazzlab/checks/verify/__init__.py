"""Proves safety, termination and the contracts in the source, for inputs of every length.

The method is that of Vale and SPARK. A call is cut at its callee's contract and a loop at its invariants, so
each condition is about a short piece of straight code. `unit` generates the conditions, `python` reads the
clauses, `proving` proves them, and `runs` looks for real inputs that break them.
It may import what `checks` may.

    verify(module, "wipe").status      # "holds", "fails" or "unknown"
"""

from jazzlab.checks.verify.clauses import has_clauses, refuse_stray_clauses
from jazzlab.checks.verify.report import Mark, Verification
from jazzlab.checks.verify.schedule import DEFAULT_SECONDS, verify, verify_all

__all__ = [
    "DEFAULT_SECONDS",
    "Mark",
    "Verification",
    "has_clauses",
    "refuse_stray_clauses",
    "verify",
    "verify_all",
]
