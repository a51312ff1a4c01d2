"""Proves that two functions are equivalent, or shows an input on which they differ.

%equiv f g [given NAME=VALUE, ...] [requires CONDITION] [adapter ARGUMENTS] [ensures RELATION]

given fixes a parameter (len=512), ranges over it (len=range(65)), states the size of a buffer
(out=buffer(len)), or makes two pointers the same (out=in). adapter computes the arguments of g from the
parameters of f, and ensures relates the results res1 and res2, for when their layouts differ.
The two may be for different targets.
"""

from jazzlab.display.checks import check_view
from jazzlab.magics import Session, Usage
from jazzlab.magics.clauses import read_clauses
from jazzlab.magics.usage import TIMEOUT

USAGE = Usage((TIMEOUT,), "names", ("given", "requires", "adapter", "ensures"))


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    (f, g), options = read_clauses(
        session, line, arguments, "%equiv f g given len=range(65)", 2, USAGE.clauses
    )
    if session.workspace.arch_of(f) == session.workspace.arch_of(g):
        verdict = session.program(f, g).equiv(f, g, **options)
    else:
        verdict = session.program(f).equiv(f, g, other=session.program(g), **options)
    session.show(check_view(verdict, f"Equivalence of {f} and {g}"))
