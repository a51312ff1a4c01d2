"""What a function leaves of its secrets, without and with stack zeroisation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jazzlab.display.view import View, render

if TYPE_CHECKING:
    from jazzlab.checks.residue import Leftovers, Residue

_MOST_STRETCHES = 8
_CELLS = 48
"""The stack is drawn as a strip of at most this many cells."""


def residue_view(residue: Residue) -> View:
    cases = {"Without stack zeroisation": residue.before, "With stack zeroisation": residue.after}
    depth = max(leftovers.stack_used for leftovers in cases.values())
    cell = 8 * max(1, -(-depth // (8 * _CELLS)))
    rows = [(title, left, _stack_text(left), _strip(left, cell)) for title, left in cases.items()]
    lines = [f"What still depends on secrets when {residue.function} returns ({residue.by})"]
    for title, left, stack, _ in rows:
        registers = " ".join(left.registers) or "none found"
        lines += [f"{title}:", f"  registers: {registers}", f"  stack: {stack}"]
    lines += [f"Covers: {cover}" for cover in residue.covers]
    return View(render("residue.html", residue=residue, rows=rows, cell=cell), "\n".join(lines))


def _stack_text(leftovers: Leftovers) -> str:
    if not leftovers.stack:
        return f"none found in the {leftovers.stack_used} bytes used"
    stretches = _joined(leftovers.stack)
    places = [f"rsp-{stretch[-1]} to rsp-{stretch[0]}" for stretch in stretches[:_MOST_STRETCHES]]
    more = len(stretches) - len(places)
    where = ", ".join([*places, f"and {more} more stretches"] if more else places)
    return f"{leftovers.stack_bytes} of the {leftovers.stack_used} bytes used, within {where}"


def _joined(stretches: tuple[range, ...]) -> list[range]:
    """A limb leaves the top bytes of its word zero, which would cut an array into dozens of pieces."""
    joined = [stretches[0]]
    for stretch in stretches[1:]:
        if stretch.start - joined[-1].stop < 8:
            joined[-1] = range(joined[-1].start, stretch.stop)
        else:
            joined.append(stretch)
    return joined


def _strip(leftovers: Leftovers, cell: int) -> list[bool]:
    marked = {(depth - 1) // cell for stretch in leftovers.stack for depth in stretch}
    return [number in marked for number in range(-(-leftovers.stack_used // cell))]
