"""Two games side by side, a chain of hops with their costs, and a measured advantage beside its bound."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import cycle, zip_longest

from jazzlab.display.figure import INK, PALETTE, new_axes, picture, plain
from jazzlab.display.view import View, render
from jazzlab.prover.games import Games, Hop, game_of

_GAP = "No lemma joins these two. The cost is the difference of their probabilities."


@dataclass(frozen=True)
class _Row:
    left: str
    right: str
    changed: bool


@dataclass(frozen=True)
class _Link:
    """A step from the game above it to `game`. `hop` is None at a gap, and `game` after a final bound."""

    hop: Hop | None
    game: str | None
    rows: Sequence[_Row] = ()
    names: tuple[str, str] = ("", "")


def pair_view(names: tuple[str, str], left: str, right: str) -> View:
    rows = list(_rows(left, right))
    return View(render("games.html", names=names, rows=rows, links=()), _as_text(names, rows))


def chain_view(games: Games, hops: Sequence[Hop], recorded: bool) -> View:
    """Only the last hop may be a final bound."""
    links, reached = [], hops[0].left
    for hop in hops:
        if "".join(reached.split()) != "".join(hop.left.split()):
            links.append(_link(games, None, reached, hop.left))
        links.append(_link(games, hop, hop.left, hop.right) if hop.right else _Link(hop, None))
        reached = hop.right or ""
    note = "Each cost is read from its lemma's statement."
    note += " The lemmas are recorded, and not checked on this machine." * recorded
    lines = [f"Pr[{hops[0].left}]"]
    for link in links:
        lines.append(f"  | {_described(link.hop) if link.hop else _GAP}")
        lines += [f"Pr[{link.game}]"] if link.game else []
    html = render("games.html", first=hops[0].left, links=links, note=note, gap=_GAP)
    return View(html, "\n".join([*lines, note]))


def advantage_plot(
    label: str,
    xs: Sequence[float],
    measured: Mapping[str, Sequence[float]],
    bound: tuple[str, Sequence[float]],
) -> View:
    """Measurements as points, and a named bound as a line, against the quantity that `label` names."""
    figure, axes = new_axes(7, 3.4, (0.1, 0.15, 0.88, 0.82))
    axes.plot(xs, bound[1], color=INK, linestyle="--", label=plain(bound[0]))
    for (name, values), colour in zip(measured.items(), cycle(PALETTE)):
        axes.plot(xs, values, "o", color=colour, markersize=5, label=plain(name))
    axes.set(xlabel=plain(label), ylabel="advantage")
    axes.legend(frameon=False, labelcolor=INK)
    series = [(label, xs), *measured.items(), bound]
    text = "\n".join(f"{name}: {', '.join(f'{value:.3g}' for value in values)}" for name, values in series)
    return picture(figure, text)


def _link(games: Games, hop: Hop | None, left: str, right: str) -> _Link:
    return _Link(hop, right, list(_rows(*games.differing(left, right))), (game_of(left), game_of(right)))


def _described(hop: Hop) -> str:
    cost = f"costs {hop.cost}" if hop.right else f"is {hop.cost}"
    premises = f", if {hop.premises}" if hop.premises else ""
    return f"{cost}{premises}, by {hop.lemma}" + " (assumed)" * hop.assumed


def _rows(left: str, right: str) -> Iterator[_Row]:
    """Lines that differ only in their spacing are the same."""
    old, new = left.splitlines(), right.splitlines()
    before, after = (["".join(line.split()) for line in side] for side in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for ours, theirs in zip_longest(old[old_start:old_end], new[new_start:new_end], fillvalue=""):
            yield _Row(ours, theirs, kind != "equal")


def _as_text(names: tuple[str, str], rows: Sequence[_Row]) -> str:
    lines = [_Row(*names, False), *rows]
    width = max(len(row.left) for row in lines)
    return "\n".join(
        f"{row.left:{width}} {'≠' if row.changed else '|'} {row.right}".rstrip() for row in lines
    )
