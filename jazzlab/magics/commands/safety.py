"""Checks that a function cannot fault: indices, addresses, unset values, division and termination.

%safety f [given NAME=VALUE, ...] [requires CONDITION]

The official checker covers all inputs, where it is installed. The embedded check is bounded: state the
lengths, as in given inlen=range(65), in=buffer(inlen). It shows an input for each fault that it reports.
"""

from jazzlab.checks.safety import ENGINES
from jazzlab.display.checks import check_view
from jazzlab.magics import Option, Session, Usage
from jazzlab.magics.clauses import read_clauses
from jazzlab.magics.usage import TIMEOUT

USAGE = Usage(
    (Option("engine", "Runs only this checker", choices=tuple(ENGINES)), TIMEOUT),
    "names",
    ("given", "requires"),
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    (name,), options = read_clauses(
        session, line, arguments, "%safety f given len=range(65)", 1, USAGE.clauses
    )
    verdict = session.program(name).check_safety(name, engine=arguments.options.get("engine"), **options)
    session.show(check_view(verdict, f"Safety of {name}"))
