"""Alias analysis: checks that arrays which share memory still behave as separate values.

It tracks the region of each array, and which parts of it are stale because they were written through
another array. A stale array cannot be used until those parts are assigned back to it.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from jazzlab.compiler.liveness import Forward, walk_back
from jazzlab.compiler.machine import Address, Branch, Instr, Loop, Operand, Routine, Value
from jazzlab.compiler.memory import indices, zones
from jazzlab.compiler.memory.slots import Slot, Slots, as_address, assignments
from jazzlab.compiler.memory.zones import NO_SYMBOLS, Piece, Zone
from jazzlab.language.types import WORD_SIZES
from jazzlab.source import Remark


class _Region(NamedTuple):
    slot: Slot
    zone: Zone
    stale: frozenset[Zone] = frozenset()


@dataclass
class _State:
    regions: dict[Value, _Region]
    sums: indices.Sums


def check_regions(routine: Routine, slots: Slots) -> None:
    checker = _Checker(routine, slots)
    walk_back(routine.body, checker.note_last_uses)
    checker.run(routine.body, _State({}, {}))
    for place, parameter in enumerate(routine.entry.outs):
        if isinstance(parameter, Value) and parameter.array:
            slot = slots[parameter][0]
            routine.alignments[place] = _promised_alignment(routine, slot), slot.prefers
            if slot.writable:
                routine.writable.add(place)
    if routine.exported:
        _check_order(routine)


def _check_order(routine: Routine) -> None:
    """Checks that the arrays that an export changes are its first parameters and first results."""
    changed = {result: place for result, place in routine.returned.items() if place in routine.writable}
    if len(changed) < len(routine.returned):
        raise routine.exit.error(
            f"`{routine.name}` returns a constant pointer, which an exported function has no way to do",
            "Remove it from the results.",
        )
    if changed != {place: place for place in range(len(routine.writable))}:
        raise routine.exit.error(
            f"the arrays that `{routine.name}` changes are not its first parameters and its first results",
            "In an exported function they must come first in both lists, and in the same order.",
        )


class _Checker(Forward[_State]):
    def __init__(self, routine: Routine, slots: Slots) -> None:
        super().__init__()
        self.routine = routine
        self.slots = slots
        self.indices = indices.index_values(routine)
        self.last_uses: dict[Instr, list[Value]] = {}
        self.spoiled_by: dict[tuple[Slot, Zone], tuple[Instr, Value]] = {}

    def note_last_uses(self, instr: Instr, live: set[Value]) -> None:
        if dying := [value for value in instr.reads + instr.writes if value.array and value not in live]:
            self.last_uses[instr] = dying

    # Control flow.

    def fork(self, state: _State, test: Instr, holds: bool) -> _State:
        return _State(dict(state.regions), dict(state.sums))

    def join(self, first: _State, second: _State, at: Branch | Loop) -> _State:
        joined = _State({}, {})
        for value in at.live_out if isinstance(at, Branch) else at.live_in:
            one, other = first.regions.get(value), second.regions.get(value)
            if one and other and one[:2] == other[:2]:
                added = other.stale - one.stale
                if added and isinstance(at, Loop):
                    lasting = _lasting_symbols(first, at)
                    added = frozenset(zone if zones.symbols(zone) <= lasting else zone[:1] for zone in added)
                joined.regions[value] = one._replace(stale=one.stale | added)
            elif value in self.indices:
                sum_ = first.sums.get(value)
                joined.sums[value] = (
                    sum_ if sum_ and sum_ == second.sums.get(value) else indices.symbol((at, value))
                )
        return joined

    # Instructions.

    def step(self, instr: Instr, state: _State) -> None:
        op = instr.op
        if op in ("entry", "clear"):
            state.regions |= {value: self.home(value) for value in instr.writes if value.array}
        elif op == "return":
            self.leave(instr, state)
        elif op in ("alias", "swap", "protect"):
            self.assign_all(instr, state)
        elif isinstance(op, Routine) or op == "randombytes":
            self.call(instr, state)
        else:
            self.access(instr, state)
        if self.indices:
            written = self.indices.intersection(instr.writes)
            state.sums |= {value: indices.result(instr, value, state.sums) for value in written}
        for value in self.last_uses.get(instr, ()):
            state.regions.pop(value, None)

    def access(self, instr: Instr, state: _State) -> None:
        for operands in (instr.ins, instr.outs):
            for operand in operands:
                if isinstance(operand, Address) and operand.array:
                    _check_bounds(operand, instr)
                    region = self.current(operand.array, instr, state)
                    region.slot.prefers = max(region.slot.prefers, operand.size)
                    if operand.aligned:
                        self.align(region, operand.size, operand.array, instr)  # the index is up to the user
                    if operands is instr.outs:
                        self.write(operand.array, region, instr, state)

    def call(self, instr: Instr, state: _State) -> None:
        callee = instr.op if isinstance(instr.op, Routine) else None
        writable = callee.writable if callee else {0}
        given = {
            place: (array, self.current(array, instr, state))
            for place, array in enumerate(instr.ins)
            if isinstance(array, Value) and array.array
        }
        for (place, (array, one)), (other_place, (other_array, other)) in combinations(given.items(), 2):
            shared = one.slot is other.slot and zones.overlap(one.zone, other.zone)
            if shared and (place in writable or other_place in writable):
                both = (
                    f"{array} is passed twice"
                    if array is other_array
                    else f"{array} and {other_array} may overlap"
                )
                raise instr.error(
                    f"{both} in this call, which writes to one of them",
                    "Pass arrays that do not overlap, or `#copy` one of them first.",
                )
        for place, (array, region) in given.items():
            if callee:
                needs, prefers = callee.alignments[place]
                self.align(region, needs, array, instr)
                region.slot.prefers = max(region.slot.prefers, prefers)
            if place in writable:
                self.write(array, region, instr, state, by_callee=True)
        for result, place in (callee.returned if callee else {0: 0}).items():
            self.assign(instr.outs[result], given[place][1], instr, state)

    def assign_all(self, instr: Instr, state: _State) -> None:
        pairs = [
            (target, self.part(as_address(source, instr), instr, state))
            for target, source in assignments(instr)
        ]
        for target, region in pairs:
            self.assign(target, region, instr, state)

    def assign(self, target: Operand, region: _Region, instr: Instr, state: _State) -> None:
        if isinstance(target, Value) and target.pointer:
            state.regions[target] = region._replace(
                zone=zones.narrowed(region.zone, Piece(NO_SYMBOLS, 0, target.size))
            )
            return
        address = as_address(target, instr)
        array = address.array
        assert array is not None
        old = self.home(array) if isinstance(target, Value) else self.region(array, instr, state)
        zone = zones.narrowed(old.zone, _piece(address, state))
        if (old.slot, zone) != region[:2]:
            raise instr.error(
                f"what is assigned here is not known to be in the same place as this part of {array}",
                "Assigning an array never copies it. Put a slice back with the index that it was taken with, "
                "or copy it with `#copy`.",
            )
        left = {rest for stale in old.stale for rest in zones.without(stale, zone)}
        state.regions[array] = old._replace(stale=region.stale | left)

    def leave(self, instr: Instr, state: _State) -> None:
        parameters = list(self.routine.entry.outs)
        for place, result in enumerate(instr.ins):
            if isinstance(result, Value) and result.array:
                slot, zone, _ = self.current(result, instr, state)
                if slot.kind != "parameter":
                    problem = (
                        f"{slot.owner}, which is {'a global' if slot.kind == 'global' else 'gone on return'}"
                    )
                elif zone != self.home(slot.owner).zone:
                    problem = f"only a part of {slot.owner}"
                else:
                    self.routine.returned[place] = parameters.index(slot.owner)
                    continue
                raise instr.error(
                    f"the result {result} points to {problem}",
                    "A function can return only a whole array that it was given: "
                    "take it as a `reg ptr` parameter.",
                )

    # Regions.

    def home(self, array: Value) -> _Region:
        slot, offset = self.slots[array]
        return _Region(slot, (Piece(NO_SYMBOLS, offset, array.size),))

    def region(self, array: Value, instr: Instr, state: _State) -> _Region:
        if array.home == "global":
            return self.home(array)
        if array not in state.regions:
            raise instr.error(
                f"{array} points to no memory here, or not to the same memory on every path to this line",
                "A `ptr` has no storage of its own: "
                f"declare a `stack` array `s` and write `{array.name} = s;` first.",
            )
        return state.regions[array]

    def part(self, address: Address, instr: Instr, state: _State) -> _Region:
        assert address.array is not None
        slot, zone, stale = self.region(address.array, instr, state)
        zone = zones.narrowed(zone, _piece(address, state))
        return _Region(slot, zone, frozenset(filter(None, (zones.overlap(part, zone) for part in stale))))

    def current(self, array: Value, instr: Instr, state: _State) -> _Region:
        """The region of an array that is about to be read. Raises if any part is stale."""
        region = self.region(array, instr, state)
        if not region.stale:
            return region
        causes = [
            cause
            for (slot, zone), cause in self.spoiled_by.items()
            if slot is region.slot and any(zones.overlap(zone, stale) for stale in region.stale)
        ]
        writer, through = causes[-1] if causes else (None, "another array")
        if str(through) == str(array):
            through = f"another {array}"
        raise instr.error(
            f"{array} is out of date: it shares memory with {through}, which has been written since",
            f"Assign what was written back to {array} before this line. If both versions are needed, "
            "make a real copy with `#copy`.",
            [Remark("the shared memory is written here", writer.span)] if writer else [],
        )

    def write(
        self, through: Value, region: _Region, instr: Instr, state: _State, by_callee: bool = False
    ) -> None:
        """Marks overlapping arrays as stale, and after a call the one that was passed too."""
        slot = region.slot
        if not slot.writable:
            raise instr.error(
                f"this writes through {through} to the {slot.kind} {slot.owner}, which is read-only",
                "Globals cannot change: `#copy` it to a `stack` array."
                if slot.kind == "global"
                else f"A function may write only the arrays that it returns: return {slot.owner} too.",
            )
        for other, theirs in state.regions.items():
            if theirs.slot is slot and (by_callee or other is not through):
                shared = zones.overlap(region.zone, theirs.zone)
                if shared and shared not in theirs.stale:
                    state.regions[other] = theirs._replace(stale=theirs.stale | {shared})
                    self.spoiled_by.pop((slot, shared), None)  # the latest goes last
                    self.spoiled_by[slot, shared] = instr, through

    def align(self, region: _Region, size: int, array: Value, instr: Instr) -> None:
        if zones.alignment(region.zone) < size:
            raise instr.error(
                f"this use of {array} must be aligned to {size} bytes, "
                f"but its offset in {region.slot.owner} is only known to be a multiple of "
                f"{zones.alignment(region.zone)}",
                f"Make the offset a multiple of {size}, or drop `#aligned`.",
            )
        if size > region.slot.needs:
            region.slot.needs, region.slot.needed_by = size, instr


def _lasting_symbols(head: _State, loop: Loop) -> set[Hashable]:
    """The symbols that are the same number in every turn of a loop."""
    found = {name for symbols, _ in head.sums.values() for name, _ in symbols}
    found.update(*(zones.symbols(region.zone) for region in head.regions.values()))
    return found - {(loop, value) for value in head.sums}


def _piece(address: Address, state: _State) -> Piece:
    if not address.terms:
        return Piece(NO_SYMBOLS, address.offset, address.size)
    return Piece(*indices.total([*address.terms, (address.offset, 1)], state.sums), address.size)


def _check_bounds(address: Address, instr: Instr) -> None:
    array = address.array
    assert array is not None
    if not address.terms and not 0 <= address.offset <= array.size - address.size:
        raise instr.scope.error(
            f"this is bytes {address.offset} to {address.offset + address.size - 1} of {array}, "
            f"which has only {array.size}: it is out of bounds",
            address.span,
            "Indices start at 0, and count words of the size that is read or written.",
        )


def _promised_alignment(routine: Routine, slot: Slot) -> int:
    """What the caller must guarantee. Nothing is assumed of the callers of an export, unless it says so."""
    promises = routine.function.annotations.get("required_alignment")
    promise = promises.get(slot.owner.name) if isinstance(promises, dict) else None
    promised = WORD_SIZES.get(str(promise), 1 if routine.exported else slot.needs)
    if slot.needed_by and slot.needs > promised:
        raise slot.needed_by.error(
            f"this needs the parameter {slot.owner} to be aligned to {slot.needs} bytes, "
            "which no caller promises",
            f"Put `#[required_alignment = {{ {slot.owner.name} = u{8 * slot.needs} }}]` on `{routine.name}`, "
            "or drop `#aligned`.",
        )
    return promised
