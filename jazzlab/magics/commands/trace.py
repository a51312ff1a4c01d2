"""Steps through a run: variables, vector lanes, branches and addresses.

%trace f(arguments)
    --lanes 8|16|32|64|128     the width in which vectors are drawn (64)
    --in g                     only the steps inside g itself
    --from N                   the first step to show (1)
    --steps N                  how many to show (200; at most 2000)

Click Back and Next, or click the bar and use the arrow keys.
"""

from jazzlab.display.trace import trace_view
from jazzlab.display.trace_frames import frames
from jazzlab.magics import Arguments, CommandError, Session

_MOST_STEPS = 2000


def run(session: Session, line: str) -> None:
    arguments = Arguments.parse(line, options=("lanes", "in", "from", "steps"))
    lane_bits = int(arguments.choice("lanes", ("8", "16", "32", "64", "128")) or 64)
    first = _count(session, arguments, "from", 1)
    most = min(_count(session, arguments, "steps", 200), _MOST_STEPS)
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


def _count(session: Session, arguments: Arguments, option: str, default: int) -> int:
    value = session.evaluate(arguments.options[option]) if option in arguments.options else default
    if not isinstance(value, int) or value < 1:
        raise CommandError(f"--{option} must be a whole number, 1 or more")
    return value
