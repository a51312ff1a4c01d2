"""Proves a contract about limb arithmetic, or shows an input that breaks it.

%prove f [given NAME=VALUE, ...] [requires CONDITION] ensures CONDITION

Conditions are Python expressions over unbounded integers, and may use the notebook's Python names.
A parameter is its value on entry, and res is the result. limbs(h, 26) is the number that an array stands
for, lanes(v) gives the 64-bit lanes of a vector, and signed(x) reads a word in two's complement.
"""

from jazzlab.display.checks import check_view
from jazzlab.display.limbs import bounds_view
from jazzlab.magics import CommandError, Option, Session, Usage
from jazzlab.magics.clauses import read_clauses
from jazzlab.magics.usage import TIMEOUT

_EXAMPLE = "%prove f requires x < 2**32 ensures res == x * x"


USAGE = Usage(
    (Option("no-plot", "Leaves out the plot of each limb's bound"), TIMEOUT),
    "names",
    ("given", "requires", "ensures"),
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    (name,), options = read_clauses(session, line, arguments, _EXAMPLE, 1, USAGE.clauses)
    if "ensures" not in options:
        raise CommandError("%prove needs an `ensures` clause", hint=f"Write it as in {_EXAMPLE}")
    verdict = session.program(name).prove(name, **options)
    session.show(check_view(verdict, f"Contract of {name}"))
    if "no-plot" not in arguments.flags and (plot := bounds_view(verdict)):
        session.show(plot)
