"""Checks that functions are constant-time.

%ct f g ...

A function says which inputs are secret with an annotation, as in #[ct = "secret * public -> secret"].
The embedded checker always runs, and so does jasmin-ct where it is installed.
"""

from jazzlab.display.verdict import verdict_view
from jazzlab.magics import Arguments, CommandError, Session


def run(session: Session, line: str) -> None:
    names = Arguments.parse(line).words
    if not names:
        raise CommandError("%ct needs the name of a function", hint="Write it as in %ct f.")
    for name in names:
        session.show(verdict_view(session.program(name).check_ct(name), f"Constant time of {name}"))
