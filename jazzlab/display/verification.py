"""Renders a verification: the verdict, and each condition marked on its line of source."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from jazzlab.checks.replay import spell
from jazzlab.checks.verify.report import STANDINGS, Mark, Standing, Verification
from jazzlab.display.checks import witness_view
from jazzlab.display.verdict import verdict_view
from jazzlab.display.view import View, render
from jazzlab.source import Source
from jazzlab.verdict import Verdict

_SIGNS: dict[Standing, tuple[str, str, str]] = {
    "proved": ("✓", "good", "proved"),
    "waiting": ("…", "muted", "waiting"),
    "borrowed": ("~", "warn", "resting on what is not proved"),
    "unproved": ("?", "warn", "not proved"),
    "false": ("✗", "bad", "false"),
}
"""A sign, a tone and a word, so that colour is never alone."""
_LONGEST_GAP = 3
_LONGEST_UNFOLDED = 30
_MOST_LISTED = 12


class _Line(NamedTuple):
    number: int
    text: str
    marks: list[Mark]
    standing: Standing | None


class _Listing(NamedTuple):
    function: str
    place: str
    lines: list[_Line | None]
    """None stands for lines that are left out."""
    standing: Standing
    tally: str


def progress_view(marks: Sequence[Mark], title: str) -> View:
    listings = _listings(marks)
    html = render("verifying.html", title=title, tally=_tally(marks), **_context(listings, None))
    return View(html, f"{title}: not finished; {_tally(marks)}")


def verification_view(verdict: Verdict, title: str) -> View:
    if not isinstance(verdict, Verification):
        return verdict_view(verdict, title)
    marks, example = verdict.conditions, witness_view(verdict.witness)
    state = [
        (name, value if isinstance(value, str) else spell(value))
        for name, value in (verdict.state or {}).items()
    ]
    tally = _tally(marks) + f"; {verdict.cached} from the cache" * (verdict.cached > 0)
    html = render(
        "verification.html", example=example, state=state, tally=tally, **_context(_listings(marks), verdict)
    )
    lines = [example.text] if example else []
    lines += ["A state that breaks it, which no run is known to reach:"] * bool(state)
    lines += [f"  {name} = {value}" for name, value in state]
    unsettled = [mark for mark in marks if mark.standing in ("unproved", "false")]
    lines += [
        tally,
        *(f"  {_SIGNS[m.standing][0]} {m.span.place}: {m.text}" for m in unsettled[:_MOST_LISTED]),
    ]
    return verdict_view(verdict, title, View(html, "\n".join(lines)))


def _context(listings: list[_Listing], verdict: Verdict | None) -> dict[str, Any]:
    is_short = sum(len(listing.lines) for listing in listings) <= _LONGEST_UNFOLDED
    unfolded = STANDINGS if is_short or verdict is None else ("unproved", "false")
    return {"listings": listings, "signs": _SIGNS, "unfolded": unfolded}


def _tally(marks: Sequence[Mark]) -> str:
    counts = Counter(mark.standing for mark in marks)
    parts = ", ".join(
        f"{counts[standing]} {_SIGNS[standing][2]}" for standing in STANDINGS if counts[standing]
    )
    return f"{len(marks)} condition{'s' * (len(marks) != 1)}" + f": {parts}" * bool(marks)


def _worst(marks: Sequence[Mark]) -> Standing:
    return max((mark.standing for mark in marks), key=STANDINGS.index)


def _listings(marks: Sequence[Mark]) -> list[_Listing]:
    """One for each function that is proved from its own contract, and each file that its code is in."""
    groups: dict[tuple[str, Source], list[Mark]] = defaultdict(list)
    for mark in marks:
        groups[mark.function, mark.span.source].append(mark)
    return [
        _Listing(function, source.name, _lines(source, group), _worst(group), _tally(group))
        for (function, source), group in groups.items()
    ]


def _lines(source: Source, marks: Sequence[Mark]) -> list[_Line | None]:
    on_line: dict[int, list[Mark]] = defaultdict(list)
    shown: set[int] = set()
    for mark in marks:
        on_line[mark.span.line].append(mark)
        shown.update(range(mark.span.line, source.line_at(mark.span.end) + 1))
    lines: list[_Line | None] = []
    for last, number in zip([min(shown) - 1, *sorted(shown)], sorted(shown), strict=False):
        is_far = number - last - 1 > _LONGEST_GAP
        lines += [None] * is_far
        for each in range(number if is_far else last + 1, number + 1):
            here = on_line.get(each, [])
            lines.append(_Line(each, source.line_text(each), here, _worst(here) if here else None))
    return lines
