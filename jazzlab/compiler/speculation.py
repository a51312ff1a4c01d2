"""Checks the use of the misspeculation flag, without which the hardening operators protect nothing.

Whether secrets are protected everywhere is another question, which `jasmin-ct --speculative` answers.
"""

from __future__ import annotations

from dataclasses import dataclass

from jazzlab.compiler import truth
from jazzlab.compiler.liveness import Forward
from jazzlab.compiler.machine import TEST, Branch, Condition, Instr, Loop, Routine, Value, instructions
from jazzlab.errors import JasminError
from jazzlab.language import ir
from jazzlab.source import Remark, Span

_Needed = dict[ir.Var, Span]
"""The variables that must hold the flag, each with a later use that relies on it."""

_SOURCES = "The flag comes from `#init_msf()`, and passes only through `#update_msf` and `#mov_msf`."


class FlagChecker:
    """Follows each use of the flag back to `#init_msf`. Functions are to be checked callees first."""

    def __init__(self) -> None:
        self.parameters: dict[ir.Function, _Needed] = {}

    def check(self, function: ir.Function) -> None:
        results = function.results
        needed = {result.var: result.span for n, result in enumerate(results) if _returns_flag(function, n)}
        needed = self.parameters[function] = self.block(function.body, needed)
        for var, use in needed.items():
            if function.kind == "export" or var not in function.parameters:
                message = (
                    f"`{var.name}` is used as the misspeculation flag, but does not come from `#init_msf()`."
                )
                raise JasminError(message, use, hint=f"Start the function with `{var.name} = #init_msf();`.")

    def block(self, block: ir.Block, needed: _Needed) -> _Needed:
        needed = dict(needed)
        for statement in reversed(block):
            match statement:
                case ir.If():
                    needed = self.block(statement.then, needed) | self.block(statement.otherwise, needed)
                case ir.For():
                    needed = self.loop((), statement.body, needed)
                case ir.While():
                    needed = self.loop(statement.before, statement.body, needed)
                case ir.Assign():
                    _not_needed((statement.target,), needed)
                case ir.Call():
                    self.call(statement, needed)
                case ir.Execute():
                    _operation(statement.instruction.family, statement, needed)
                case ir.Builtin():
                    _operation(statement.name, statement, needed)
        return needed

    def loop(self, before: ir.Block, body: ir.Block, at_test: _Needed) -> _Needed:
        while True:
            head = self.block(before, at_test)
            wider = self.block(body, head) | at_test
            if wider.keys() == at_test.keys():
                return head
            at_test = wider

    def call(self, call: ir.Call, needed: _Needed) -> None:
        for place, target in enumerate(call.targets):
            if isinstance(target, ir.Ref) and _returns_flag(call.function, place):
                needed.pop(target.var, None)
        _not_needed(call.targets, needed, f" Mark the result of `{call.function.name}` as `#[msf]`.")
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
            if parameter in self.parameters[call.function]:
                needed[_variable(argument)] = argument.span


def _returns_flag(function: ir.Function, place: int) -> bool:
    if place < len(function.result_annotations) and "msf" in function.result_annotations[place]:
        return True
    signature = str(function.annotations.get("sct", "")).replace("\u2192", "->").replace("\u00d7", "*")
    results = signature.partition("->")[2].split("*")
    return place < len(results) and results[place].strip() == "msf"


def _operation(name: str, statement: ir.Execute | ir.Builtin, needed: _Needed) -> None:
    if name in ("init_msf", "update_msf", "mov_msf"):
        if not isinstance(statement.targets[0], ir.Ignore):
            needed.pop(_variable(statement.targets[0]), None)
    else:
        _not_needed(statement.targets, needed)
    if name in ("update_msf", "mov_msf", "protect", "protect_ptr"):
        needed[_variable(statement.arguments[-1])] = statement.arguments[-1].span


def _variable(node: ir.Expr | ir.Target) -> ir.Var:
    if isinstance(node, ir.Ref) and node.var.storage.value == "reg":
        return node.var
    raise JasminError(
        f"The misspeculation flag must be in a `reg` variable, and `{node.span.text}` is not one.",
        node.span,
        hint="Memory can be read speculatively. To free a register, `#mov_msf` it to a `#[mmx] reg u64`.",
    )


def _not_needed(targets: tuple[ir.Target, ...], needed: _Needed, advice: str = "") -> None:
    for target in targets:
        if isinstance(target, ir.Ref) and target.var in needed:
            raise JasminError(
                f"After this assignment `{target.var.name}` is an ordinary word, not a misspeculation flag.",
                target.span,
                hint=_SOURCES + advice,
                related=[Remark("it is used as the flag here", needed[target.var])],
            )


def check_updates(routine: Routine) -> None:
    """`#update_msf` must repeat the condition of the branch that was just taken."""
    if any(instr.role == "update_msf" for instr in instructions(routine.body)):
        _Updates().run(routine.body, _Known(None))


@dataclass
class _Known:
    holds: Condition | None


class _Updates(Forward[_Known]):
    def step(self, instr: Instr, state: _Known) -> None:
        if instr.role == "update_msf":
            claimed = truth.negation(_condition(instr))
            if claimed != truth.TRUE and not (state.holds and truth.same(state.holds, claimed)):
                raise instr.error(
                    "The condition of this `#update_msf` is not that of the branch that was just taken.",
                    "Name the test, as in `b = i < n; if (b) { msf = #update_msf(b, msf); ... }`, "
                    "and use `!b` in the `else` branch and after a loop.",
                )
        if state.holds and instr.op is not TEST and any(flag in instr.writes for flag in state.holds.flags):
            state.holds = None

    def fork(self, state: _Known, test: Instr, holds: bool) -> _Known:
        return _Known(_condition(test) if holds else truth.negation(_condition(test)))

    def join(self, first: _Known, second: _Known, at: Branch | Loop) -> _Known:
        return _Known(first.holds if first == second else None)


def _condition(instr: Instr) -> Condition:
    operand = instr.ins[0]
    assert isinstance(operand, Value | Condition)
    return truth.of(operand)
