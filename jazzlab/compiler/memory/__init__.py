"""Gives arrays and stack variables their place in memory, and turns `ptr` arrays into addresses.

Arrays are values: after `b = a`, writing to `b` must not change `a`. Yet such an assignment never copies.
`slots` puts both in the same place, and `regions` then refuses the program if it could tell the difference.
It may import what `compiler` may.

    place_in_memory(routine)    # sets routine.frame.size
"""

from __future__ import annotations

from jazzlab.compiler.machine import Routine
from jazzlab.compiler.memory.layout import lay_out
from jazzlab.compiler.memory.pointers import lower_pointers
from jazzlab.compiler.memory.regions import check_regions
from jazzlab.compiler.memory.slots import find_slots


def place_in_memory(routine: Routine) -> None:
    slots = find_slots(routine)
    if slots:
        check_regions(routine, slots)
    lay_out(routine, slots)
    if slots:
        lower_pointers(routine, slots)
