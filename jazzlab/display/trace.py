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
    from jazzlab.interpreter import Step, Trace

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
    summary = _summary(trace, frames)
    html = render(
        "trace.html",
        id=f"jazzlab-{uuid4().hex[:8]}",
        title=title,
        summary=summary,
        frames=frames,
        selected=frames[-1 if trace.error else 0].number,
        total=len(trace.steps),
        visible=visible,
        first_seen=first_seen,
        source_lines=_source_lines(frames),
        lanes=lambda binding: _lanes(binding, lane_bits),
        lane_bits=lane_bits if any(binding.bits > 64 for binding in visible) else None,
        events=_events,
    )
    lines = [f"{title}  [embedded engine, interpreter]", summary]
    for frame in frames:
        span = frame.step.span
        lines.append(f"{frame.number:>5}  {span.place}: {span.source.line_text(span.line).strip()}")
        for binding in first_seen[frame.number]:
            lines.append(
                f"{'':9}{binding.name} = {' | '.join(lane.text for lane in _lanes(binding, lane_bits))}"
            )
        lines += [f"{'':9}{event}" for event in _events(frame.step)]
    return View(html, "\n".join(lines))


def _summary(trace: Trace, frames: Sequence[Frame]) -> str:
    total = len(trace.steps)
    parts = [f"The run is long, and only its first {total} steps were kept." if trace.truncated else ""]
    if len(frames) < total:
        parts.append(f"Showing {len(frames)} of {total} steps; --from, --steps and --in choose others.")
    if trace.error:
        parts.append("It ends in a fault.")
    elif trace.value is not None:
        values = trace.value if isinstance(trace.value, tuple) else (trace.value,)
        parts.append(f"It returns {', '.join(map(described, values))}.")
    return " ".join(filter(None, parts))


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


def _events(step: Step) -> list[str]:
    """What an observer of timing could learn from the step."""
    events = [] if step.branch is None else [f"branch: {str(step.branch).lower()}"]
    for access in step.accesses[:_MOST_ACCESSES]:
        size = f"{access.size} byte{'s' * (access.size != 1)}"
        events.append(f"{'writes' if access.write else 'reads'} {size} at {access.region} + {access.offset}")
    if len(step.accesses) > _MOST_ACCESSES:
        events.append(f"and {len(step.accesses) - _MOST_ACCESSES} more accesses")
    return events
