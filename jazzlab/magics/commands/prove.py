"""Proves a contract about limb arithmetic, or shows an input that breaks it.

%prove f [given NAME=VALUE, ...] [requires CONDITION] ensures CONDITION [--no-plot] [--timeout 60]

Conditions are Python expressions over unbounded integers, and may use the notebook's Python names.
A parameter is its value on entry, and res is the result. limbs(h, 26) is the number that an array stands
for, lanes(v) gives the 64-bit lanes of a vector, and signed(x) reads a word in two's complement.
"""

from jazzlab.display.checks import check_view
from jazzlab.display.limbs import bounds_view
from jazzlab.magics import Arguments, CommandError, Session
from jazzlab.magics.clauses import read_clauses

_USAGE = "%prove f requires x < 2**32 ensures res == x * x"


def run(session: Session, line: str) -> None:
    arguments = Arguments.parse(line, options=("timeout",), flags=("no-plot",))
    (name,), options = read_clauses(session, line, arguments, _USAGE, 1, ("given", "requires", "ensures"))
    if "ensures" not in options:
        raise CommandError("%prove needs an `ensures` clause", hint=f"Write it as in {_USAGE}")
    verdict = session.program(name).prove(name, **options)
    session.show(check_view(verdict, f"Contract of {name}"))
    if "no-plot" not in arguments.flags and (plot := bounds_view(verdict)):
        session.show(plot)
