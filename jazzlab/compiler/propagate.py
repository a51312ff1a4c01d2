"""Forward substitution of bools and `inline` variables: each use is replaced by its definition.

`b = x < y` emits a comparison and uses no register, so `b` is valid only until the flags are overwritten.
"""

from __future__ import annotations

from typing import NamedTuple

from jazzlab.compiler import truth
from jazzlab.compiler.liveness import Forward, walk_back
from jazzlab.compiler.machine import (
    Address,
    Branch,
    Condition,
    Instr,
    Loop,
    Operand,
    Routine,
    Value,
    instructions,
    replace,
)
from jazzlab.errors import JasminError
from jazzlab.source import Remark


class _Lost(NamedTuple):
    """Marks a definition as invalid: an instruction overwrote its operands, or two paths differ."""

    overwritten_by: Instr | None


_Meanings = dict[Value, Condition | Address | _Lost]


def propagate(routine: Routine) -> None:
    if not any(instr.op == "bind" for instr in instructions(routine.body)):
        return
    analysis = _Propagation()
    walk_back(routine.body, analysis.note_last_reads)
    analysis.run(routine.body, {})
    for instr, (outs, ins) in analysis.operands.items():
        instr.set_operands(outs, ins)
    replace(routine.body, {instr: () for instr, bound in analysis.bindings.items() if bound})


class _Propagation(Forward[_Meanings]):
    def __init__(self) -> None:
        super().__init__()
        self.operands: dict[Instr, tuple[list[Operand], list[Operand]]] = {}
        self.bindings: dict[Instr, bool] = {}
        self.last_reads: dict[Instr, set[Value]] = {}

    def note_last_reads(self, instr: Instr, live: set[Value]) -> None:
        if not live.issuperset(instr.reads):
            self.last_reads[instr] = set(instr.reads) - live

    def step(self, instr: Instr, state: _Meanings) -> None:
        if not state and instr.op != "bind":
            return
        ins = instr.ins
        mentioned = not state.keys().isdisjoint(instr.reads)
        if mentioned:
            ins = [_substitute(operand, state, instr) for operand in ins]
            if instr.op == "return" or (isinstance(instr.op, Routine) and Condition in map(type, ins)):
                _refuse_passing(next(value for value in instr.reads if value in state), instr)
            outs = [_substitute(o, state, instr) if isinstance(o, Address) else o for o in instr.outs]
            self.operands[instr] = outs, ins
            for value in self.last_reads.get(instr, ()):
                state.pop(value, None)
        for value in instr.writes:
            state.pop(value, None)
        for value, meaning in state.items():
            if not isinstance(meaning, _Lost) and any(part in instr.writes for part in meaning.values()):
                state[value] = _Lost(instr)
        if instr.op == "bind" or (instr.op == "rename" and mentioned):
            given = ins[0]
            assert isinstance(given, Value | Condition | Address)
            self.bindings[instr] = True
            state[instr.writes[0]] = given if isinstance(given, Address) else truth.of(given)

    def join(self, first: _Meanings, second: _Meanings, at: Branch | Loop) -> _Meanings:
        joined: _Meanings = {}
        for value in (first.keys() | second.keys()) & (at.live_out if isinstance(at, Branch) else at.live_in):
            one, other = first.get(value), second.get(value)
            lost = one if isinstance(one, _Lost) else other if isinstance(other, _Lost) else _Lost(None)
            joined[value] = one if one is not None and one == other else lost
        return joined


def _refuse_passing(value: Value, instr: Instr) -> None:
    raise instr.error(
        f"{value} is only a name for a test of the flags, so it cannot cross a real call",
        f"Take the flag itself, as in `?{{ CF = {value.name} }} = #CMP(x, y);`, or use an `inline fn`.",
    )


def _substitute(operand: Operand, state: _Meanings, instr: Instr) -> Operand:
    if isinstance(operand, Address):
        terms: dict[Value, int] = {}
        offset = operand.offset
        for value, factor in operand.terms:
            meaning = _meaning(value, state, instr)
            inner, constant = (
                (meaning.terms, meaning.offset) if isinstance(meaning, Address) else (((value, 1),), 0)
            )
            offset += factor * constant
            for part, times in inner:
                terms[part] = terms.get(part, 0) + factor * times
        return operand._replace(terms=tuple(terms.items()), offset=offset)
    if isinstance(operand, Condition) or (isinstance(operand, Value) and operand.home == "flag"):
        condition = truth.of(operand)
        meanings = [_meaning(flag, state, instr) for flag in condition.flags]
        parts = [
            meaning if isinstance(meaning, Condition) else truth.of(flag)
            for flag, meaning in zip(condition.flags, meanings, strict=True)
        ]
        if len({flag for part in parts for flag in part.flags}) > truth.MOST_FLAGS:
            raise instr.error("this condition combines more flags than x86 has", "Test one thing at a time.")
        return truth.plain(truth.compose(condition.table, parts))
    return operand


def _meaning(value: Value, state: _Meanings, instr: Instr) -> Condition | Address | None:
    meaning = state.get(value)
    if isinstance(meaning, _Lost):
        raise _lost(value, meaning.overwritten_by, instr)
    return meaning


def _lost(value: Value, overwritten_by: Instr | None, instr: Instr) -> JasminError:
    if value.home == "inline":
        return instr.error(
            f"{value} is `inline`, but its value here is not known at compile time",
            f"Declare it as `reg u64 {value.name}`.",
        )
    keep = f"To keep its value, put it in a register: `byte = #SETcc({value.name});`."
    if overwritten_by is None:
        return instr.error(
            f"{value} is not the same test of the flags on every path to this line, and no register holds it",
            f"A `reg bool` is only a name for a test of the flags, so compare just before this line. {keep}",
        )
    return instr.error(
        f"{value} is a test of the flags, and they were overwritten before this line",
        f"Compute {value} after the line that overwrites the flags. {keep}",
        [Remark("the flags are overwritten here", overwritten_by.span)],
    )
