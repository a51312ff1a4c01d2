"""Runs a function; shows its results and the buffers it changed.

%call f(arguments)
%call name = f(arguments)      also keeps the result in a Python variable

Arguments are Python: integers for words, lists for arrays, bytes or a bytearray for a pointer.
"""

import re

from jazzlab.display.call import BufferChange, call_view
from jazzlab.engines import ENGINES
from jazzlab.magics import Option, Session, Usage

USAGE = Usage(
    (
        Option(
            "engine",
            "The best native one by default; reference is the interpreter in jasminc",
            choices=ENGINES,
        ),
    ),
    "call",
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    engine = arguments.options.get("engine")
    target = re.match(r"([^\W\d]\w*)\s*=\s*", arguments.text)
    call = session.evaluate_call(arguments.text[target.end() if target else 0 :])
    before = {index: bytes(value) for index, value in enumerate(call.values) if isinstance(value, bytearray)}
    result = session.program(call.name).run(call.name, *call.values, engine=engine)
    changes = [
        BufferChange(call.texts[index], old, bytes(call.values[index]))
        for index, old in before.items()
        if old != call.values[index]
    ]
    if target:
        session.namespace[target[1]] = result.value
    session.show(
        call_view(f"{call.name}({', '.join(call.texts)})", result.value, changes, result.by, result.notes)
    )
