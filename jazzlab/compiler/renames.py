"""Coalesces the copies (`rename`) that pass arguments and results of inlined calls.

A copy stays only where one side is written while the other is live.
"""

from __future__ import annotations

from jazzlab.compiler.liveness import walk_back
from jazzlab.compiler.machine import Block, Classes, Instr, Value, instructions, replace
from jazzlab.compiler.moves import kept_rename


class _Group:
    """A set of coalesced values, with its interferences."""

    def __init__(self, value: Value) -> None:
        self.members = {value}
        self.live_at_writes: set[Value] = set()
        self.undecided: dict[Instr, set[Value]] = {}
        """Renames into the group, each with what is live after it. They count as writes until removed."""

    def absorb(self, other: _Group) -> None:
        self.members |= other.members
        self.live_at_writes |= other.live_at_writes
        self.undecided |= other.undecided

    def overwrites(self, other: _Group) -> bool:
        """Whether one of these is written while one of the others is live, but for copies between them."""
        return not self.live_at_writes.isdisjoint(other.members) or any(
            not live.isdisjoint(other.members)
            for rename, live in self.undecided.items()
            if rename.reads[0] not in other.members and rename.reads[0] not in self.members
        )


def remove_renames(body: Block) -> None:
    renames = [instr for instr in instructions(body) if instr.op == "rename"]
    if not renames:
        return
    groups = {value: _Group(value) for rename in renames for value in (*rename.reads, *rename.writes)}

    def note(instr: Instr, live: set[Value]) -> None:
        for value in instr.writes:
            if value in groups:
                if instr.op == "rename":
                    groups[value].undecided[instr] = set(live)
                else:
                    groups[value].live_at_writes.update(live, instr.writes)

    walk_back(body, note)
    classes = Classes()
    replacements: dict[Instr, list[Instr]] = {}
    for rename in sorted(renames, key=lambda rename: rename.role != "cell"):  # arrays have first claim
        target, source = classes.find(rename.writes[0]), classes.find(rename.reads[0])
        into, out_of = groups[target], groups[source]
        live = into.undecided.pop(rename)
        replacements[rename] = []
        if into is out_of:
            continue
        if into.overwrites(out_of) or out_of.overwrites(into):
            into.live_at_writes |= live
            replacements[rename] = kept_rename(rename)
            continue
        larger, smaller = (into, out_of) if len(into.members) > len(out_of.members) else (out_of, into)
        larger.absorb(smaller)
        # The outermost, earliest variable stands for the group, so a parameter stays itself.
        leader, other = sorted((target, source), key=lambda value: (value.depth, value.serial))
        classes.merge(leader, other)
        groups[leader] = larger
    replace(body, replacements)
    classes.apply(body)
