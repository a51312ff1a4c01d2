"""Checks that a function cannot fault: indices, addresses, unset values, division and termination.

%safety f [given NAME=VALUE, ...] [requires CONDITION] [--engine embedded|jasminc] [--timeout 60]

The official checker covers all inputs, where it is installed. The embedded check is bounded: state the
lengths, as in given inlen=range(65), in=buffer(inlen). It shows an input for each fault that it reports.
"""

from jazzlab.checks.safety import ENGINES
from jazzlab.display.checks import check_view
from jazzlab.magics import Arguments, Session
from jazzlab.magics.clauses import read_clauses


def run(session: Session, line: str) -> None:
    arguments = Arguments.parse(line, options=("engine", "timeout"))
    (name,), options = read_clauses(
        session, line, arguments, "%safety f given len=range(65)", 1, ("given", "requires")
    )
    verdict = session.program(name).check_safety(name, engine=arguments.choice("engine", ENGINES), **options)
    session.show(check_view(verdict, f"Safety of {name}"))
