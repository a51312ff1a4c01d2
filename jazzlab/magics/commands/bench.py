"""Plots cycles per byte against message length, live.

%bench f g --args (bytearray(16), randbytes(n), n, key)
%bench f(out, randbytes(n), n) g(randbytes(n), n, out)
%bench results = f poly.c:poly1305 --opt 0,3

The arguments are Python: n is the length, and randbytes(k) gives k seeded bytes. A function without any
takes those of the one before it. Outputs are compared before anything is timed.

--args (...)                     for every function; may also be a function of n
--lengths 64,1024,16384          any Python iterable
--per-call                       one bar each, for work that has no length
--engine jasminc|embedded|both
--seconds 3                      how long to measure
--opt 0,3                        optimisation levels for a C file
--no-peers                       leave out OpenSSL and libsodium
--no-compare                     race functions that compute different things
--no-history                     forget the earlier versions
--csv FILE, --svg FILE
"""

from __future__ import annotations

from pathlib import Path

from jazzlab.bench import FilePeer, History, Results, bench, candidates
from jazzlab.bench.expressions import arguments_from, evaluate
from jazzlab.display.bench import export, plot_view, summary_view
from jazzlab.magics import Arguments, CommandError, Session
from jazzlab.magics.arguments import unquoted
from jazzlab.magics.commands._live import Live

_OPTIONS = ("args", "lengths", "engine", "seconds", "opt", "csv", "svg")
_FLAGS = ("no-peers", "no-compare", "no-history", "per-call")


def _history(session: Session) -> History:
    return History()


def run(session: Session, line: str) -> None:
    given = Arguments.parse(line, options=_OPTIONS, flags=_FLAGS)
    options, words, variable = given.options, given.words, None
    if words[1:2] == ("=",) and words[0].isidentifier():
        variable, words = words[0], words[2:]
    functions, files = _candidates(session, words, given)
    history = session.slot(_history)
    if "no-history" in given.flags:
        history.forget()

    live = Live[Results](session, [plot_view, summary_view])
    results = bench(
        session.program(*functions),
        *functions,
        arguments={name: maker for name, maker in functions.items() if maker},
        lengths=evaluate(options["lengths"], session.namespace) if "lengths" in options else None,
        engine=given.choice("engine", ("jasminc", "embedded", "both")),
        files=files,
        peers="no-peers" not in given.flags,
        compare="no-compare" not in given.flags,
        per_call="per-call" in given.flags,
        seconds=evaluate(options.get("seconds", "3"), session.namespace),
        history=history,
        progress=live.offer,
    )
    live.draw(results)
    if variable:
        session.namespace[variable] = results
    export(results, *(Path(unquoted(options[kind])) if kind in options else None for kind in ("csv", "svg")))
    if results.state == "interrupted":
        raise KeyboardInterrupt  # So that "run all" stops here.


def _candidates(
    session: Session, words: tuple[str, ...], given: Arguments
) -> tuple[dict[str, candidates.Arguments | None], list[FilePeer]]:
    functions: dict[str, candidates.Arguments | None] = {}
    files: list[FilePeer] = []
    shared = arguments_from(given.options["args"], session.namespace) if "args" in given.options else None
    written: dict[str, candidates.Arguments] = {}
    latest = shared
    for word in words:
        if peers := FilePeer.named(unquoted(word), given.options.get("opt", "2").split(",")):
            files += peers
            continue
        name, bracket, rest = word.partition("(")
        if not name or name in functions:
            problem = f"{name} is named twice" if name else f"{word} does not follow a function's name"
            raise CommandError(problem, hint="Write it as in %bench f(randbytes(n), n) g.")
        if bracket:
            latest = written.setdefault(rest, arguments_from(f"({rest}", session.namespace))
        functions[name] = latest if bracket else shared or latest
    if not functions:
        raise CommandError("there is no function to time", hint="Write it as in %bench f(randbytes(n), n) g.")
    return functions, files
