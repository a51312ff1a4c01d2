"""A run, one step at a time, with no script.

Each step is a radio button. Each value and each line of source is written once, with a class for every step
at which it shows, and a style sheet reveals those of the step that is selected. Where the style sheet is
stripped, as in an untrusted notebook, what remains reads as a log.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import uuid4

from jazzlab.display.call import described
from jazzlab.display.trace_frames import Binding, Frame
from jazzlab.display.view import View, render
from jazzlab.source import Source

if TYPE_CHECKING:
    from jazzlab.interpreter import Trace

_SOURCE_LINES = 13
_MOST_ACCESSES = 4


@dataclass(frozen=True)
class _Lane:
    text: str
    changed: bool


def trace_view(title: str, trace: Trace, frames: Sequence[Frame], lane_bits: int) -> View:
    visible: dict[Binding, list[int]] = defaultdict(list)
    first_seen: dict[int, list[Binding]] = defaultdict(list)
    for frame in frames:
        for binding in frame.bindings:
            if binding not in visible:
                first_seen[frame.number].append(binding)
            visible[binding].append(frame.number)
    summary, cuts = _outcome(trace), " ".join(_cuts(trace, frames))
    html = render(
        "trace.html",
        id=f"jazzlab-{uuid4().hex[:8]}",
        title=title,
        summary=summary,
        cuts=cuts,
        frames=frames,
        selected=frames[-1 if frames[-1].fault else 0].number,
        total=max(trace.total, frames[-1].number),
        visible=visible,
        first_seen=first_seen,
        source_lines=_source_lines(frames),
        lanes=lambda binding: _lanes(binding, lane_bits),
        lane_bits=lane_bits if any(binding.bits > 64 for binding in visible) else None,
        events=_events,
    )
    lines = [f"{title}  [embedded engine, interpreter]", " ".join(filter(None, (cuts, summary)))]
    for frame in frames:
        span = frame.step.span
        lines.append(f"{frame.number:>5}  {span.place}: {span.source.line_text(span.line).strip()}")
        for binding in first_seen[frame.number]:
            lines.append(
                f"{'':9}{binding.name} = {' | '.join(lane.text for lane in _lanes(binding, lane_bits))}"
            )
        lines += [f"{'':9}{event}" for event in _events(frame)]
    return View(html, "\n".join(lines))


def _cuts(trace: Trace, frames: Sequence[Frame]) -> list[str]:
    """A sentence for each way in which the view is less than the whole run."""
    steps = [frame for frame in frames if not frame.fault]
    cuts = []
    if trace.stopped and trace.error:
        where = f" ({trace.error.span.place})" if trace.error.span else ""
        cuts.append(f"The run was stopped, and may never end: {trace.error.message}{where}.")
    if len(steps) < trace.total:
        cuts.append(
            f"Cut short: showing {len(steps):,} of {trace.total:,} steps, from {steps[0].number:,} to "
            f"{steps[-1].number:,}. --from, --steps and --in choose others."
        )
    if len(trace.steps) + len(trace.ending) < trace.total:
        cuts.append(f"Only the first {len(trace.steps):,} and the last {len(trace.ending):,} were kept.")
        if steps[-1].number > len(trace.steps):
            cuts.append("A variable that was last written before those is not listed.")
    if any(frame.hidden for frame in frames):
        cuts.append(
            f"Only the {max(len(frame.bindings) for frame in frames)} variables written last are listed."
        )
    return cuts


def _outcome(trace: Trace) -> str:
    if trace.error:
        return "" if trace.stopped else "It ends in a fault."
    if trace.value is None:
        return ""
    values = trace.value if isinstance(trace.value, tuple) else (trace.value,)
    return f"It returns {', '.join(map(described, values))}."


def _source_lines(frames: Sequence[Frame]) -> list[tuple[int, str, list[int], list[int]]]:
    """Each line's number and text, the steps at which it shows, and those at which it is the current one."""
    shown: dict[tuple[Source, int], list[int]] = defaultdict(list)
    current: dict[tuple[Source, int], list[int]] = defaultdict(list)
    for frame in frames:
        source, line = frame.step.span.source, frame.step.span.line
        last = min(source.line_at(len(source.text.rstrip())), max(line + _SOURCE_LINES // 2, _SOURCE_LINES))
        for near in range(max(1, last - _SOURCE_LINES + 1), last + 1):
            shown[source, near].append(frame.number)
        current[source, line].append(frame.number)
    return [
        (line, source.line_text(line).expandtabs(2), shown[source, line], current[source, line])
        for source, line in sorted(shown, key=lambda place: place[1])
    ]


def _lanes(binding: Binding, lane_bits: int) -> list[_Lane]:
    """Most significant first, as Jasmin writes a vector. A scalar is one lane."""
    value, previous = binding.value, binding.previous
    if value is None or isinstance(value, bool):
        return [_Lane("undefined" if value is None else str(value).lower(), True)]
    if binding.bits <= 64:
        return [
            _Lane(str(value) if abs(value) < 10 else f"{value:#x}" + f" ({value})" * (value < 2**32), True)
        ]
    mask, shifts = (1 << lane_bits) - 1, range(binding.bits - lane_bits, -1, -lane_bits)
    differs = -1 if previous is None else value ^ previous
    return [_Lane(f"{value >> at & mask:0{lane_bits // 4}x}", bool(differs >> at & mask)) for at in shifts]


def _events(frame: Frame) -> list[str]:
    """The step's fault, or its branch and memory accesses, which are what timing can reveal."""
    if frame.fault:
        return [f"fault: {frame.fault}"]
    step = frame.step
    events = [] if step.branch is None else [f"branch: {str(step.branch).lower()}"]
    for access in step.accesses[:_MOST_ACCESSES]:
        size = f"{access.size} byte{'s' * (access.size != 1)}"
        events.append(f"{'writes' if access.write else 'reads'} {size} at {access.region} + {access.offset}")
    if len(step.accesses) > _MOST_ACCESSES:
        events.append(f"and {len(step.accesses) - _MOST_ACCESSES} more accesses")
    return events
