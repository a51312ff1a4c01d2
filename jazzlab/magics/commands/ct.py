"""Checks that functions are constant-time.

%ct f g ...
    --speculative              also against Spectre v1
    --doit                     only instructions whose timing Intel promises to be independent of data

A function says which inputs are secret with an annotation, as in #[ct = "secret * public -> secret"].
The embedded checker always runs, and so does jasmin-ct where it is installed.
"""

from jazzlab.display.verdict import verdict_view
from jazzlab.magics import Arguments, CommandError, Session


def run(session: Session, line: str) -> None:
    arguments = Arguments.parse(line, flags=("speculative", "doit"))
    speculative, doit = "speculative" in arguments.flags, "doit" in arguments.flags
    if not arguments.words:
        raise CommandError("%ct needs the name of a function", hint="Write it as in %ct f.")
    for name in arguments.words:
        verdict = session.program(name).check_ct(name, speculative=speculative, doit=doit)
        title = f"{'Speculative constant' if speculative else 'Constant'} time of {name}"
        session.show(verdict_view(verdict, title))
