"""Steps through a run in the interpreter: variables, vector lanes, branches and addresses.

%trace f(arguments)

Click Back and Next, or click the bar and use the arrow keys. Of more than 48 variables and array elements,
the 48 written last are shown. In an untrusted notebook the stepper becomes a plain log.
"""

from jazzlab.display.trace import trace_view
from jazzlab.display.trace_frames import frames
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
    inside = arguments.options.get("in")
    matching = [index for index, step in enumerate(trace.steps) if inside in (None, step.function)]
    chosen = [index for index in matching if index >= first - 1][:most]
    if trace.error and not {"from", "in"} & arguments.options.keys():
        chosen = matching[-most:]  # what led up to the fault
    if chosen:
        title = f"{call.name}({', '.join(call.texts)})"
        session.show(trace_view(title, trace, frames(trace.steps, chosen), lane_bits))
    if trace.error:
        raise trace.error
    if not chosen:
        ran = ", ".join(dict.fromkeys(step.function for step in trace.steps)) or call.name
        raise CommandError(
            "there is no step to show", hint=f"The trace has {len(trace.steps)} steps, in {ran}."
        )


def _count(session: Session, arguments: Arguments, option: str) -> int:
    value = session.evaluate(arguments.options.get(option, "1"))
    if not isinstance(value, int) or value < 1:
        raise CommandError(f"--{option} must be a whole number, 1 or more")
    return value
