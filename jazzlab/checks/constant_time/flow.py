"""Taint analysis of one function: finds which inputs reach a branch, an address or a division.

Each function is analysed once, for unknown arguments. Its callers use the `Summary`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from jazzlab.checks.constant_time.predication import timed_conditions
from jazzlab.language import ir
from jazzlab.language.dataflow import Forward
from jazzlab.language.show import show
from jazzlab.language.types import INT
from jazzlab.source import Remark, Span


@dataclass(frozen=True, eq=False)
class Path:
    """The steps from a source to a tainted value, as a rope: one remark, or two paths joined."""

    parts: tuple[Path, Path] | Remark

    def then(self, later: Path | Remark) -> Path:
        return Path((self, later if isinstance(later, Path) else Path(later)))

    def remarks(self, backward: bool = False) -> Iterator[Remark]:
        stack = [self]
        while stack:
            parts = stack.pop().parts
            if isinstance(parts, Remark):
                yield parts
            else:
                stack += parts if backward else reversed(parts)


Origin = ir.Var | None
"""A parameter of the function, or None for what is secret whoever calls: memory, and random bytes."""
Taint = dict[Origin, Path]
State = dict[ir.Var, Taint]


@dataclass(frozen=True)
class Leak:
    message: str
    span: Span
    hint: str
    path: Path


@dataclass
class Summary:
    results: list[Taint] = field(default_factory=list)
    leaks: dict[Origin, Leak] = field(default_factory=dict)
    """For each origin that leaks, the first place where it does."""
    declassified: dict[Span, str] = field(default_factory=dict)


_BRANCH = "Compute both outcomes, and pick one with a conditional move (`x = y if c;`) or with a mask."
_ADDRESS = "Read every entry, and keep the wanted one with a mask: an address shows in the cache."
_SLOW = "Use shifts, masks and multiplications, whose timing does not depend on their operands."
_SKIPPED = "a secret decides whether this is skipped, which takes less time"
_UNCONDITIONAL = "Load, store or compute in any case, and choose between two registers."


def _join(taints: Iterable[Taint]) -> Taint:
    joined: Taint = {}
    for taint in taints:
        joined = taint | joined
    return joined


def _results(statement: ir.Execute, taint: Taint) -> list[Taint]:
    """A flag that the processor does not write holds whatever was there, so it counts as secret."""
    instruction = statement.instruction
    if (flag := instruction.kept_flag) is None:
        return [taint] * len(statement.targets)
    remark = Remark(f"`#{instruction.name}` may leave {flag} as it was, which may be secret", statement.span)
    return [taint | {None: Path(remark)} if port.implicit == flag else taint for port in instruction.outputs]


class Flow(Forward[State]):
    def __init__(self, summary_of: Callable[[ir.Function], Summary]) -> None:
        super().__init__()
        self.summary_of = summary_of
        self.summary = Summary()
        self.state: State = {}
        self.predicated = False

    def analyse(self, function: ir.Function) -> Summary:
        self.predicated = function.target.predicated
        for var in function.parameters:
            self.state[var] = {var: Path(Remark(f"`{var.name}` comes into `{function.name}`", var.span))}
        self.state = self.run(function.body, self.state)
        self.summary.results = [self._taint(result) for result in function.results]
        return self.summary

    def _leak(self, taint: Taint, message: str, span: Span, hint: str) -> None:
        for origin, path in taint.items():
            self.summary.leaks.setdefault(origin, Leak(message, span, hint, path))

    def _taint(self, node: ir.Expr | ir.Target) -> Taint:
        operands = _join(self._taint(operand) for operand in ir.operands(node))
        match node:
            case ir.Ref():
                return self.state.get(node.var, {})
            case ir.Element() | ir.Slice():
                self._leak(operands, "this index depends on a secret", node.span, _ADDRESS)
                return self.state.get(node.var, {})
            case ir.Memory():
                self._leak(operands, "this address depends on a secret", node.span, _ADDRESS)
                return {None: Path(Remark(f"`{show(node)}` is in memory, which counts as secret", node.span))}
            case ir.Binary(op="/" | "%") if node.type != INT:
                self._leak(operands, "the time of this division depends on a secret", node.span, _SLOW)
        return operands

    def _assign(self, statement: ir.Statement, targets: Sequence[ir.Target], taints: Sequence[Taint]) -> None:
        if "declassify" in statement.annotations:
            self.summary.declassified[statement.span] = ", ".join(map(show, targets))
            taints = [{} for _ in taints]
        for target, taint in zip(targets, taints, strict=True):
            old = self._taint(target)
            if isinstance(target, ir.Memory | ir.Ignore):
                continue
            step = Remark(f"it flows into `{target.var.name}`", statement.span)
            new = {
                origin: path if old.get(origin) is path else path.then(step) for origin, path in taint.items()
            }
            self.state[target.var] = new if isinstance(target, ir.Ref) else _join([old, new])

    def step(self, statement: ir.Statement, state: State) -> None:
        self.state = state
        for condition in timed_conditions(statement) if self.predicated else ():
            self._leak(self._taint(condition), _SKIPPED, statement.span, _UNCONDITIONAL)
        match statement:
            case ir.Assign():
                self._assign(statement, [statement.target], [self._taint(statement.value)])
            case ir.Execute():
                taint = _join(map(self._taint, statement.arguments))
                if statement.instruction.variable_time:
                    message = f"the time of `#{statement.instruction.name}` depends on a secret"
                    self._leak(taint, message, statement.span, _SLOW)
                if (place := statement.instruction.timed_condition) is not None:
                    self._leak(
                        self._taint(statement.arguments[place]), _SKIPPED, statement.span, _UNCONDITIONAL
                    )
                if statement.touches_cache:
                    self._leak(taint, "this address depends on a secret", statement.span, _ADDRESS)
                self._assign(statement, statement.targets, _results(statement, taint))
            case ir.Builtin():
                self._builtin(statement)
            case ir.Call():
                self._call(statement)
            case ir.If() | ir.While():
                self._branch(statement.condition)
            case ir.For():
                self._branch(statement.first)
                self._branch(statement.last)

    def fork(self, state: State, test: ir.Statement, holds: bool) -> State:
        return state | {test.counter: {}} if holds and isinstance(test, ir.For) else dict(state)

    def join(self, first: State, second: State, at: ir.Statement) -> State:
        return first | {var: _join([first.get(var, {}), taint]) for var, taint in second.items()}

    def _branch(self, condition: ir.Expr) -> None:
        self._leak(self._taint(condition), "this branch depends on a secret", condition.span, _BRANCH)

    def _builtin(self, statement: ir.Builtin) -> None:
        taints = [self._taint(argument) for argument in statement.arguments]
        taint = _join(taints)
        if statement.name == "declassify" and isinstance(argument := statement.arguments[0], ir.Ref):
            self.summary.declassified[statement.span] = argument.var.name
            self.state[argument.var] = {}
        elif statement.name == "randombytes":
            hint = "Give `#randombytes` an array that holds nothing secret yet."
            self._leak(taint, "this hands a secret to the operating system", statement.span, hint)
            taint = {None: Path(Remark("random bytes are secret", statement.span))}
        self._assign(statement, statement.targets, [taint] * len(statement.targets))

    def _call(self, call: ir.Call) -> None:
        callee = self.summary_of(call.function)
        passed = Remark(f"it is passed to `{call.function.name}`", call.span)
        given = {
            var: self._taint(argument)
            for var, argument in zip(call.function.parameters, call.arguments, strict=True)
        }

        def from_here(origin: Origin, inside: Path) -> Taint:
            if origin is None:
                return {None: inside}
            return {source: path.then(passed).then(inside) for source, path in given[origin].items()}

        for origin, leak in callee.leaks.items():
            self._leak(from_here(origin, leak.path), leak.message, leak.span, leak.hint)
        self.summary.declassified |= callee.declassified
        results = [_join(from_here(*entry) for entry in result.items()) for result in callee.results]
        self._assign(call, call.targets, results)
