"""Checks the use of the misspeculation flag, without which the hardening operators protect nothing.

Whether secrets are protected everywhere is another question, which `%ct --speculative` answers.
"""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.compiler import truth
from jazzlab.compiler.liveness import Forward
from jazzlab.compiler.machine import TEST, Block, Branch, Condition, Instr, Loop, Routine, Value, instructions
from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark

_Needed = dict[Value, Instr]
"""The values that must be the flag, each with a later instruction that relies on it."""


def check_speculation(routine: Routine) -> None:
    """Checks one function. Its callees must have been checked already."""
    results = routine.function.results
    flags = {result.var for place, result in enumerate(results) if _is_declared_flag(routine.function, place)}
    for place, result in enumerate(routine.exit.ins):
        if isinstance(result, Value) and result.var in flags and not routine.exported:
            routine.flag_results.add(place)
    if (
        routine.flag_results
        or any(callee.flag_parameters for callee in routine.callees)
        or any(instr.msf for instr in instructions(routine.body))
    ):
        for value, use in _follow(routine.body, {}, routine).items():
            raise _not_a_flag(value, use, use, "does not come from `#init_msf()`")
        _Updates().run(routine.body, _Known(None))


def _is_declared_flag(function: ir.Function, place: int) -> bool:
    if place < len(function.result_annotations) and "msf" in function.result_annotations[place]:
        return True
    signature = str(function.annotations.get("sct", "")).replace("\u2192", "->").replace("\u00d7", "*")
    results = signature.partition("->")[2].split("*")
    return place < len(results) and results[place].strip() == "msf"


def _follow(block: Block, needed: _Needed, routine: Routine) -> _Needed:
    """Follows each use of the flag to `#init_msf` or a parameter: backwards, which `Forward` cannot."""
    needed = dict(needed)
    for item in reversed(block):
        if isinstance(item, Instr):
            _step_back(item, needed, routine)
        elif isinstance(item, Branch):
            needed = _follow(item.then, needed, routine) | _follow(item.otherwise, needed, routine)
        else:
            at_test = None
            while at_test is None or needed.keys() != at_test.keys():
                at_test, head = needed, _follow(item.before, needed, routine)
                needed = _follow(item.body, head, routine) | at_test
            needed = head
    return needed


def _step_back(instr: Instr, needed: _Needed, routine: Routine) -> None:
    op = instr.op
    if needed and (instr.msf == "fence" or op == "randombytes"):
        value, use = next(iter(needed.items()))
        raise _not_a_flag(value, instr, use, "is no longer one after this line")
    takes = (
        op.flag_parameters if isinstance(op, Routine) else routine.flag_results if op == "return" else set()
    )
    if instr.msf in ("update", "move", "protect"):
        takes = {len(instr.ins) - 1}
    for place, out in enumerate(instr.outs):
        if not isinstance(out, Value) or out not in needed:
            continue
        use = needed.pop(out)
        if op == "rename":
            takes = {0}
        elif op == "entry" and not routine.exported:
            routine.flag_parameters.add(place)
        elif instr.msf in (None, "protect") and not (isinstance(op, Routine) and place in op.flag_results):
            raise _not_a_flag(out, instr, use, "is given an ordinary word here")
    needed.update((flag, instr) for place in takes if isinstance(flag := instr.ins[place], Value))


def _not_a_flag(value: Value, at: Instr, use: Instr, problem: str) -> JasminError:
    return at.error(
        f"{value} has to be the misspeculation flag, but {problem}",
        "The flag comes from `#init_msf()`, and passes only through `#update_msf`, `#mov_msf` "
        "and results that are marked `#[msf]`.",
        [Remark("it is used as the flag here", use.span)] if use is not at else [],
    )


@dataclass
class _Known:
    holds: Condition | None


class _Updates(Forward[_Known]):
    """`#update_msf` must repeat the condition of the branch that was just taken."""

    def step(self, instr: Instr, state: _Known) -> None:
        if instr.msf == "update":
            claimed = truth.negation(_condition(instr))
            if claimed != truth.TRUE and not (state.holds and truth.same(state.holds, claimed)):
                raise instr.error(
                    "the condition of this `#update_msf` is not that of the branch that was just taken",
                    "Name the test, as in `b = i < n; if (b) { msf = #update_msf(b, msf); ... }`, "
                    "and use `!b` in the `else` branch and after a loop.",
                )
        if state.holds and instr.op is not TEST and any(flag in instr.writes for flag in state.holds.flags):
            state.holds = None

    def fork(self, state: _Known, test: Instr, holds: bool) -> _Known:
        return _Known(_condition(test) if holds else truth.negation(_condition(test)))

    def join(self, first: _Known, second: _Known, at: Branch | Loop) -> _Known:
        return _Known(first.holds if first == second and isinstance(at, Branch) else None)


def _condition(instr: Instr) -> Condition:
    operand = instr.ins[0]
    assert isinstance(operand, Value | Condition)
    return truth.of(operand)
