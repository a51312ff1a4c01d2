"""Follows the levels of values, and the misspeculation flag, through a function and its callees."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.constant_time.flow import Leak, Path
from jazzlab.checks.constant_time.speculative.accesses import Accesses, as_held_by
from jazzlab.checks.constant_time.speculative.state import (
    CLEAN,
    Outcome,
    State,
    Taints,
    Value,
    every_byte,
    in_memory,
    secret,
)
from jazzlab.language import ir
from jazzlab.language.dataflow import Forward
from jazzlab.language.flows import on_constants, variables
from jazzlab.language.show import show
from jazzlab.language.types import INT, U64, ArrayType, Storage, width
from jazzlab.source import Remark, Span
from jazzlab.targets.descriptor import Partial
from jazzlab.words.term import Term

_MOST_STEPS = 2_000_000
_FLAG = (
    "Begin both sides of an `if (c)` with `msf = #update_msf(c, msf);` and `msf = #update_msf(!c, msf);`. "
    "A `while` needs the first at the start of its body, and the second after it."
)


@dataclass(frozen=True)
class Exit:
    """A function's state at its `return`."""

    results: tuple[Value, ...]
    state: State

    def is_flag(self, result: ir.Ref) -> bool:
        return result.var in self.state.flags and not self.state.pending


@dataclass
class Findings:
    leaks: dict[str, Leak] = field(default_factory=dict)
    """For each origin that leaks, the first place where it does. A misused flag counts as `secret`."""
    declassified: dict[Span, str] = field(default_factory=dict)
    calls: dict[Hashable, Exit] = field(default_factory=dict)
    steps: int = 0

    def misused_flag(self, message: str, span: Span, cause: Remark | None) -> None:
        path = Path(cause or Remark("a flag comes from `#init_msf()`, `#update_msf` or `#mov_msf`"))
        self.leaks.setdefault("secret", Leak(message, span, _FLAG, path))


def can_be_flag(var: ir.Var) -> bool:
    return var.storage is Storage.REG and var.type == U64


class SpeculativeFlow(Forward[State]):
    resumes = False  # An unrolled loop meets its inner loops again with other constants.

    def __init__(self, findings: Findings, inherited: Value) -> None:
        super().__init__()
        self.findings = findings
        self.inherited = inherited

    def analyse(self, function: ir.Function, entry: State) -> Exit:
        state = self.run(function.body, entry)
        return Exit(tuple(map(self._at(state).read, function.results)), state)

    def _at(self, state: State) -> Accesses:
        return Accesses(state, self.findings.leaks, self.inherited)

    def run(self, block: Sequence[ir.Statement], state: State) -> State:
        for statement in block:
            if isinstance(statement, ir.For):
                state = self._unrolled(statement, state)
            elif (
                isinstance(statement, ir.If)
                and _resolved_by_compiler(statement)
                and (known := self._at(state).constant(statement.condition))
            ):
                state = self.run(statement.then if known.value else statement.otherwise, state)
            else:
                state = super().run([statement], state)
        return state

    def _unrolled(self, loop: ir.For, state: State) -> State:
        first, last = map(self._at(state).constant, (loop.first, loop.last))
        if first is None or last is None:
            return super().run([loop], state)
        for number in range(first.value, last.value, loop.step):
            self._count(loop)
            self._at(state).write(ir.Ref(loop.counter, loop.span), Value(), loop.span)
            state.known[loop.counter] = ir.Const(number, INT, loop.span)
            state = self.run(loop.body, state)
        state.known.pop(loop.counter, None)
        return state

    def fork(self, state: State, test: ir.If | ir.While | ir.For, holds: bool) -> State:
        state = state.copy()
        if isinstance(test, ir.For):
            self._at(state).write(ir.Ref(test.counter, test.span), Value(), test.span)
        elif not _resolved_by_compiler(test):
            state.take_branch(Outcome.of(test.condition, holds))
        return state

    def join(self, first: State, second: State, at: ir.Statement) -> State:
        return first.join(second)

    def _count(self, statement: ir.Statement) -> None:
        self.findings.steps += 1
        if self.findings.steps > _MOST_STEPS:
            message = f"the analysis took more than {_MOST_STEPS:,} steps"
            raise GaveUp(message, statement.span, "Check the functions that it calls one at a time.")

    def step(self, statement: ir.Statement, state: State) -> None:
        self._count(statement)
        at = self._at(state)
        match statement:
            case ir.Assign(target=target, value=value):
                if _moves_elements(target, value):
                    at.store_array(target, at.load_array(value).data, statement.span)
                    return
                known = _inline_value(at, target.var, value) if isinstance(target, ir.Ref) else {}
                self._assign(at, statement, [target], [at.read(value)])
                state.known |= known
            case ir.Execute():
                self._execute(at, statement)
            case ir.Builtin():
                self._builtin(at, statement)
            case ir.Call():
                self._call(at, statement)
            case ir.If() | ir.While():
                at.expose(at.word(statement.condition), "this branch", statement.condition.span)
            case ir.For():
                at.expose(at.word(statement.first) | at.word(statement.last), "this loop", statement.span)

    def _assign(
        self, at: Accesses, statement: ir.Statement, targets: Sequence[ir.Target], values: Sequence[Value]
    ) -> None:
        if "declassify" in statement.annotations:
            self.findings.declassified[statement.span] = ", ".join(map(show, targets))
            values = [_declassified(value, statement.span) for value in values]
        if len(targets) > 1:
            # The machine finds every address before it writes, and Jasmin writes from left to right.
            for target in targets:
                if isinstance(target, ir.Memory | ir.Element):
                    at.word(target)
        for target, value in zip(targets, values, strict=True):
            at.write(target, value, statement.span)

    def _execute(self, at: Accesses, statement: ir.Execute) -> None:
        name, arguments, state = statement.instruction.name, statement.arguments, at.state
        taints = [at.word(argument) for argument in arguments]
        if name in ("init_msf", "update_msf", "mov_msf"):
            self._set_flag(at, statement)
            return
        if name.partition("_")[0] == "protect":
            self._require_flag(state, arguments[1])
            self._assign(at, statement, statement.targets, [Value(taints[0].settled())])
            return
        joined = CLEAN
        for taint in taints:
            joined |= taint
        if statement.instruction.variable_time:
            at.expose(joined, f"the time of `#{name}`", statement.span)
        if statement.touches_cache:
            at.expose(joined, "this address", statement.span)
        old = secret(f"`#{name}` may leave a result undefined, with an old secret in it", statement.span)
        values = [Value(joined if sure else joined.or_speculatively(old)) for sure in _defined(at, statement)]
        self._assign(at, statement, statement.targets, values)

    def _set_flag(self, at: Accesses, statement: ir.Execute) -> None:
        state, name, (target,) = at.state, statement.instruction.name, statement.targets
        if name == "init_msf":
            state.fence()
        else:
            self._require_flag(state, statement.arguments[-1], up_to_date=False)
        if name == "update_msf" and state.pending != Outcome.of(statement.arguments[0]):
            message = "the condition of this `#update_msf` is not that of the branch that was just taken"
            cause = Remark("this is the last branch", state.pending.span) if state.pending else None
            self.findings.misused_flag(message, statement.span, cause)
        if name != "mov_msf":
            state.lose_flags(f"only the result of this `#{name}` is up to date", statement.span)
            state.disturbed = True
        pending = state.pending
        at.write(target, Value(), statement.span)
        if isinstance(target, ir.Ref) and can_be_flag(target.var):
            if not (pending and target.var in pending.variables):
                state.flags, state.pending = state.flags | {target.var}, pending
        elif not isinstance(target, ir.Ignore):
            self.findings.misused_flag("the misspeculation flag must be a `reg u64`", target.span, None)

    def _require_flag(self, state: State, node: ir.Expr, up_to_date: bool = True) -> None:
        if isinstance(node, ir.Cast) and node.operand.type == U64 and width(node.type) < 64:
            node = node.operand
        if not isinstance(node, ir.Ref) or node.var not in state.flags:
            message = f"`{show(node)}` is not an up-to-date misspeculation flag here"
            self.findings.misused_flag(message, node.span, state.lost_at)
        elif up_to_date and state.pending:
            message = f"`{show(node)}` has not been updated since the last branch, so it masks nothing"
            cause = Remark("this branch may be mispredicted", state.pending.span)
            self.findings.misused_flag(message, node.span, cause)

    def _builtin(self, at: Accesses, statement: ir.Builtin) -> None:
        state, arguments, targets = at.state, statement.arguments, statement.targets
        named = [argument for argument in arguments if isinstance(argument, ir.Ref)]
        match statement.name:
            case "copy":
                at.store_array(targets[0], at.load_array(arguments[0]).data, statement.span)
            case "swap":
                self._assign(at, statement, targets, [at.read(argument) for argument in reversed(arguments)])
            case "spill":
                state.spilled |= {ref.var: state[ref.var] for ref in named}
            case "unspill":
                for ref in named:
                    if (saved := state.spilled.get(ref.var)) is None:
                        raise GaveUp(f"`{ref.var.name}` is not spilled on every path to this line", ref.span)
                    if ref.var.storage.is_pointer:
                        # Only the pointer was saved, so the contents are the present ones.
                        now = state[ref.var]
                        saved = saved._replace(data=saved.data | now.data, unwritten=now.unwritten)
                    at.write(ref, saved, statement.span)
            case "declassify":
                value = at.read(arguments[0])
                for ref in named:
                    self.findings.declassified[statement.span] = ref.var.name
                    state.values[ref.var] = _declassified(value, statement.span)
            case "protect_ptr":
                self._require_flag(state, arguments[1])
                array = at.read(arguments[0])
                masked = array._replace(address=array.address.settled(), astray={}, masked=True)
                if not all(isinstance(t, ir.Ref) and t.var.storage is Storage.REG_PTR for t in targets):
                    raise GaveUp("the result of `#protect_ptr` is not a `reg ptr`", statement.span)
                self._assign(at, statement, targets, [masked])
            case "randombytes":
                array, random = at.read(arguments[0]), secret("random bytes are secret", statement.span)
                at.expose(array.address, f"the pointer `{show(arguments[0])}`", statement.span)
                at.store_astray(targets[0], Taints(random, random))
                state.lose_flags("the system's code has branches that the flag misses", statement.span)
                state.disturbed = True
                self._assign(
                    at, statement, targets, [array._replace(data=Taints(random, random), unwritten=0)]
                )
            case "clear":
                (cleared,) = targets
                assert isinstance(cleared, ir.Ref)
                state.values[cleared.var] = state[cleared.var]._replace(unwritten=every_byte(cleared))

    def _call(self, at: Accesses, call: ir.Call) -> None:
        state, callee, entry = at.state, call.function, State()
        passed = Remark(f"it is passed to `{callee.name}`", call.span)
        for var, argument in zip(callee.parameters, call.arguments, strict=True):
            moves = _moves_elements(ir.Ref(var, var.span), argument)
            value = at.load_array(argument) if moves else at.read(argument)
            entry.values[var] = as_held_by(var, value._replace(data=value.data.then(passed)))
            entry.known |= _inline_value(at, var, argument)
            if isinstance(argument, ir.Ref) and argument.var in state.flags and can_be_flag(var):
                entry.flags |= {var}
        if state.pending:
            entry.lose_flags("no `#update_msf` follows this branch before the call", state.pending.span)
        entry.lost_at = entry.lost_at or state.lost_at
        end = self._exit_of(call, entry, at.all_stray)
        if end.state.fenced:
            state.fence()
        if end.state.stray.astray:
            state.store_astray(end.state.stray)
        if end.state.disturbed:
            state.lose_flags(f"`{callee.name}` has a branch or a fence that this flag misses", call.span)
            state.disturbed = True
        for target, result in zip(call.targets, callee.results, strict=True):
            if _moves_elements(target, result):
                raise GaveUp("this call moves an array between registers and memory", call.span)
        self._assign(at, call, call.targets, end.results)
        last = {t.var: r for t, r in zip(call.targets, callee.results, strict=True) if isinstance(t, ir.Ref)}
        state.flags |= {var for var, result in last.items() if end.is_flag(result) and can_be_flag(var)}

    def _exit_of(self, call: ir.Call, entry: State, stray: Value) -> Exit:
        constants = tuple((var, c.value) for var, c in entry.known.items() if isinstance(c, ir.Const))
        key = (call.function, *map(Value.key, entry.values.values()), constants, entry.flags, stray.key())
        if (end := self.findings.calls.get(key)) is None:
            end = self.findings.calls[key] = SpeculativeFlow(self.findings, stray).analyse(
                call.function, entry
            )
            return end
        # Its explanations start from the arguments of another call.
        here = Path(Remark(f"`{call.function.name}` returns what may be secret", call.span))
        data = [Taints(*(dict.fromkeys(taint, here) for taint in value.data)) for value in end.results]
        return replace(end, results=tuple(v._replace(data=d) for v, d in zip(end.results, data, strict=True)))


def _resolved_by_compiler(statement: ir.Statement) -> bool:
    """An `#[inline] if` on constants is no branch."""
    return (
        isinstance(statement, ir.If)
        and "inline" in statement.annotations
        and on_constants(statement.condition)
    )


def _moves_elements(target: ir.Target, value: ir.Expr) -> bool:
    """Between an array of registers and one in memory. Other assignments of arrays only rename."""
    if isinstance(target, ir.Ref | ir.Slice) and isinstance(target.type, ArrayType):
        return any(
            in_memory(var) != in_memory(target.var)
            for var in variables(value)
            if isinstance(var.type, ArrayType)
        )
    return False


def _inline_value(at: Accesses, var: ir.Var, value: ir.Expr) -> dict[ir.Var, ir.Expr]:
    if var.storage is not Storage.INLINE:
        return {}
    if known := at.constant(value):
        return {var: known}
    if any(in_memory(source) and source.data is None for source in variables(value)):
        raise GaveUp(f"the compiler decides when the `inline` variable `{var.name}` reads memory", value.span)
    return {}


def _declassified(value: Value, span: Span) -> Value:
    step = Remark("declassifying makes it public in normal execution only", span)
    return value._replace(data=Taints({}, value.data.speculative).then(step))


def _defined(at: Accesses, statement: ir.Execute) -> list[bool]:
    """For each result, whether the instruction sets it whatever its operands are."""
    if all(port.bits > 1 for port in statement.instruction.outputs):
        return [True] * len(statement.targets)
    operands = [
        Term.of(known.value, width(argument.type))
        if (known := at.constant(argument))
        else Term.symbol(f"x{number}", width(argument.type))
        for number, argument in enumerate(statement.arguments)
    ]
    results = statement.instruction.run(Term.of(0, 1), operands)
    return [
        getattr(result.defined, "known", None) == 1 if isinstance(result, Partial) else result is not None
        for result in results
    ]
