"""Steps through a run in the interpreter: variables, vector lanes, branches and addresses.

%trace f(arguments)

Click Back and Next, or click the bar and use the arrow keys. A loop that is still running after two
million steps is stopped, and its first steps are shown. In an untrusted notebook the stepper becomes a
plain log.
"""

from jazzlab.display.trace import trace_view
from jazzlab.display.trace_frames import fault_frame, frames, numbered
from jazzlab.magics import Arguments, CommandError, Option, Session, Usage

_MOST_STEPS = 2000


USAGE = Usage(
    (
        Option(
            "lanes",
            "The width of a vector's lanes; lane 0 is on the right",
            choices=("8", "16", "32", "64", "128"),
            default="64",
        ),
        Option("in", "Only the steps inside this function itself", "FUNCTION"),
        Option("from", "The first step to show; after a fault, the last steps are shown by default", "N"),
        Option("steps", f"How many to show, at most {_MOST_STEPS}", "N", default="200"),
    ),
    "call",
)


def run(session: Session, line: str) -> None:
    arguments = USAGE.parse(line)
    lane_bits = int(arguments.options["lanes"])
    first = _count(session, arguments, "from")
    most = min(_count(session, arguments, "steps"), _MOST_STEPS)
    call = session.evaluate_call(arguments.text)
    trace = session.program(call.name).trace(call.name, *call.values)
    fault = None if trace.stopped else trace.error
    steps, inside = numbered(trace), arguments.options.get("in")
    matching = [number for number, step in steps.items() if inside in (None, step.function)]
    if fault and "from" not in arguments.options:
        chosen = matching[-most:]
    else:
        chosen = [number for number in matching if number >= first][:most]
    if chosen:
        shown = frames(steps, chosen)
        if fault and fault.span and chosen[-1] == trace.total:
            shown.append(fault_frame(shown[-1], fault.message, fault.span))
        session.show(trace_view(f"{call.name}({', '.join(call.texts)})", trace, shown, lane_bits))
    if error := fault or (None if chosen else trace.error):
        raise error
    if not chosen:
        ran = ", ".join(dict.fromkeys(step.function for step in steps.values())) or call.name
        kept = f"{len(steps):,} were kept" if len(steps) < trace.total else "all"
        raise CommandError(
            "there is no step to show", hint=f"The run has {trace.total:,} steps: {kept} in {ran}."
        )


def _count(session: Session, arguments: Arguments, option: str) -> int:
    value = session.evaluate(arguments.options.get(option, "1"))
    if not isinstance(value, int) or value < 1:
        raise CommandError(f"--{option} must be a whole number, 1 or more")
    return value
