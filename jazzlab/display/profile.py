"""A profile: the whole call, its hot loops, and the source with each line's figures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from jazzlab.display.view import View, render
from jazzlab.profiler.loops import HOT

if TYPE_CHECKING:
    from jazzlab.mca import LoopModel
    from jazzlab.profiler.results import Line, Loop, Profile, Section
    from jazzlab.source import Span

Fact = tuple[str, str]
"""One of "counted", "measured" and "modelled", and a sentence."""

_MOST_LINES = 1500
_OPEN_SHARE = 0.9
"""The costliest functions are unfolded until they make up this much."""
_MOST_OPEN = 4
_MINOR_SHARE = 0.01
_REGULAR = 0.95


@dataclass(frozen=True)
class _Table:
    title: str
    rows: list[tuple[Line, list[str], bool]]
    """Each line, its figures, and whether it is on a chain."""
    unfolded: bool
    minor: bool
    """It is folded away with the others that cost next to nothing."""


def profile_view(profile: Profile, title: str) -> View:
    facts, columns = list(_call_facts(profile)), _columns(profile)
    loops = [(_loop_title(profile, loop), list(_loop_facts(profile, loop))) for loop in profile.loops]
    tables = list(_tables(profile))
    notes = list(_notes(profile, tables))
    context = {"facts": facts, "loops": loops, "columns": columns, "tables": tables, "notes": notes}
    hottest = max((line.share for section in profile.sections for line in section.lines), default=0) or 1
    html = render("profile.html", title=title, profile=profile, hottest=hottest, **context)

    lines = [f"{title}  [{profile.by}]", *(f"Warning: {warning}" for warning in profile.warnings)]
    for heading, group in [("The whole call", facts), *loops]:
        lines += ["", heading, *(f"  {kind:<8}  {sentence}" for kind, sentence in group)] if group else []
    headings = [f"{name} ({kind})" for name, kind in columns]
    for table in tables:
        lines += ["", table.title, "  ".join(headings)]
        for line, figures, waits in table.rows:
            cells = "  ".join(map(str.rjust, figures, map(len, headings)))
            lines.append(f"{cells} {line.number or '':>4} {'→' if waits else ' '} {line.text}".rstrip())
    return View(html, "\n".join([*lines, *notes]))


def _cycles(cycles: float) -> str:
    return f"{cycles:,.0f}" if cycles >= 100 else f"{cycles:.1f}"


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else ""


def _sampled(profile: Profile) -> bool:
    return bool(profile.measured and profile.measured.samples)


def _call_facts(profile: Profile) -> Iterator[Fact]:
    if profile.instructions is not None:
        yield "counted", f"{profile.instructions:,} instruction{'s' * (profile.instructions != 1)}."
    if measured := profile.measured:
        ticks = "" if measured.ticks is None else f", from {measured.ticks:,.0f} time-stamp ticks"
        yield "measured", f"{measured.cycles:,.0f} cycles on {measured.cpu}{ticks}."
    if here := profile.here:
        error = "" if profile.error is None else f", an error of {profile.error:+.0%}"
        yield "modelled", f"{here.cycles:,.0f} cycles{error}. {here.processor.as_host}."
    if asked := profile.asked:
        yield "modelled", f"{asked.cycles:,.0f} cycles on {asked.processor.title}, by {asked.processor.tool}."


def _loop_title(profile: Profile, loop: Loop) -> str:
    if (span := loop.span) is None:
        return "A loop in generated code"
    owners = (s for s in profile.sections if s.source is span.source)
    name = next((f" in {s.name}" for s in owners if any(line.number == span.line for line in s.lines)), "")
    return f"The loop{name} ({span.place})"


def _loop_facts(profile: Profile, loop: Loop) -> Iterator[Fact]:
    passes = f"{loop.passes:,} pass{'es' * (loop.passes != 1)}"
    if loop.regularity >= _REGULAR:
        yield "counted", f"{passes} of {loop.instructions:,} instructions."
    else:
        commonest = f"The commonest, {loop.regularity:.0%} of them, has {loop.instructions:,} instructions"
        yield (
            "counted",
            f"{passes}, on several paths. {commonest}{' and is the one modelled' * bool(loop.model)}.",
        )
    if profile.measured and _sampled(profile):
        each = _cycles(loop.share * profile.measured.cycles / loop.passes)
        yield "measured", f"{loop.share:.0%} of the cycles, or {each} a pass."
    if model := loop.model:
        missed = model.limit != "chain" and model.reloads_from_stack
        doubt = " It passes values through the stack, and the model misses any chain that way." * missed
        yield (
            "modelled",
            f"{_cycles(model.cycles)} cycles a pass on {model.processor.title}. {_limit(loop, model)}{doubt}",
        )
    elif profile.here or profile.asked:
        yield "modelled", "Nothing, because a pass is too long."


def _limit(loop: Loop, model: LoopModel) -> str:
    port, front_end = _cycles(model.port_cycles), _cycles(model.front_end_cycles)
    if model.limit == "port":
        ports = "a port" if len(model.ports) == 1 else "ports"
        return (
            f"Limited by {ports}: {', '.join(model.ports)}, busy for {port} cycles, chiefly with "
            f"{', '.join(model.port_users[:3])}. The front end needs {front_end}."
        )
    if model.limit == "front end":
        return f"Limited by the front end, which needs {front_end}. The busiest port needs {port}."
    through = f", through {_places(loop.chain, loop.span)}" if loop.chain else ""
    doubt = " The model may make it too long, since it has an operand in memory." * loop.loads_on_chain
    return (
        f"Limited by a chain of dependencies{through}.{doubt} "
        f"The busiest port needs {port}, and the front end {front_end}."
    )


def _places(spans: tuple[Span, ...], home: Span | None) -> str:
    """Bare numbers are lines of the loop's own cell or file."""
    parts = []
    for source in dict.fromkeys(span.source for span in spans):
        numbers = sorted({span.line for span in spans if span.source is source})
        lines = f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
        parts.append(lines if home and source is home.source else f"{source.name}, {lines}")
    return "; ".join(parts)


def _columns(profile: Profile) -> list[tuple[str, str]]:
    columns = [("ran", "counted")]
    columns += [("instructions", "counted")] * (profile.instructions is not None)
    return columns + [("cycles", "measured")] * _sampled(profile)


def _figures(profile: Profile, line: Line) -> list[str]:
    figures = ["" if line.ran is None else f"{line.ran:,}"]
    figures += [f"{line.instructions:,}" if line.instructions else ""] * (profile.instructions is not None)
    return figures + [_percent(line.share)] * _sampled(profile)


def _tables(profile: Profile) -> Iterator[_Table]:
    waiting = {(span.source, span.line) for loop in profile.loops for span in loop.chain}
    room, covered = _MOST_LINES, 0.0
    for number, section in enumerate(profile.sections):
        if room <= 0:
            return
        rows = [
            (line, _figures(profile, line), (section.source, line.number) in waiting)
            for line in section.lines[:room]
        ]
        unfolded = covered < _OPEN_SHARE and number < _MOST_OPEN
        minor = _sampled(profile) and number >= _MOST_OPEN and section.share < _MINOR_SHARE
        yield _Table(_section_title(profile, section), rows, unfolded, minor)
        room, covered = room - len(rows), covered + section.share


def _section_title(profile: Profile, section: Section) -> str:
    where = f" ({section.source.name}, line {section.lines[0].number})" if section.source else ""
    return f"{section.name}{where}" + f": {section.share:.0%} of the cycles" * _sampled(profile)


def _notes(profile: Profile, tables: list[_Table]) -> Iterator[str]:
    if left_out := sum(len(s.lines) for s in profile.sections) - sum(len(table.rows) for table in tables):
        yield f"{left_out:,} more lines are not shown."
    if profile.measured and not profile.loops:
        yield f"No loop takes {HOT:.0%} of the call. A `for` loop does not count, since it is unrolled."
    if any(loop.chain for loop in profile.loops):
        yield "→ marks a line on which the model finds instructions waiting for each other."
    if profile.measured and _sampled(profile):
        yield (
            f"Shares are from {profile.measured.samples:,} samples. A line is charged while the processor "
            "waits for it to finish; lines that run in the meantime look free. A loop's figures include its "
            "inner loops and callees, and a line's do not."
        )
