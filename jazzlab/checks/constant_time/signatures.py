"""Checks each function's taint summary against its security signature."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from jazzlab.checks.constant_time.flow import Flow, Leak, Origin, Path, Summary, Taint
from jazzlab.errors import EMBEDDED
from jazzlab.language import ir
from jazzlab.language.security import PUBLIC, SECRET, Level, Signature, signature, spelling
from jazzlab.source import Remark
from jazzlab.verdict import Verdict

_STEPS_AT_EACH_END = 8


class Violation(Exception):
    def __init__(self, leak: Leak) -> None:
        super().__init__(leak.message)
        self.leak = leak

    def verdict(self, covers: tuple[str, ...]) -> Verdict:
        leak = self.leak
        return Verdict(
            "fails", EMBEDDED, leak.message, leak.span, leak.hint, covers=covers, steps=_steps(leak)
        )


def _steps(leak: Leak) -> tuple[Remark, ...]:
    """The way from the secret to the leak. The middle of a very long one is left out."""
    steps = tuple(islice(leak.path.remarks(), 2 * _STEPS_AT_EACH_END + 2))
    if len(steps) <= 2 * _STEPS_AT_EACH_END + 1:
        return steps
    last = list(islice(leak.path.remarks(backward=True), _STEPS_AT_EACH_END))
    return (*steps[:_STEPS_AT_EACH_END], Remark("(more steps)"), *reversed(last))


def summarise(function: ir.Function) -> Summary:
    """Raises `Violation` if the function, or one that it calls, leaks a secret or breaks its signature."""
    summaries: dict[ir.Function, Summary] = {}
    for reached in ir.reachable(function):
        found, declared = Flow(summaries.__getitem__).analyse(reached), signature(reached)
        summaries[reached] = found if declared is None else _as_declared(reached, declared, found)
    return summaries[function]


def inferred(function: ir.Function, summary: Summary) -> Signature:
    """The signature that keeps as many inputs secret as the code allows."""
    parameters = tuple(PUBLIC if var in summary.leaks else SECRET for var in function.parameters)
    secrets = {None, *(var for var in function.parameters if var not in summary.leaks)}
    return Signature(
        parameters, tuple(SECRET if secrets & taint.keys() else PUBLIC for taint in summary.results)
    )


def _as_declared(function: ir.Function, declared: Signature, found: Summary) -> Summary:
    """The summary that callers use: the declared levels, and the inferred ones where it has `_`."""
    levels: dict[Origin, Level | None] = {None: SECRET}
    levels.update(zip(function.parameters, declared.parameters, strict=True))
    leaks = dict(found.leaks)
    for result, taint, level in zip(function.results, found.results, declared.results, strict=True):
        for origin, path in taint.items() if level is not None and not level >= SECRET else ():
            own = levels[origin]
            if level is not None and (own is None or not own <= level):
                message = f"`{result.var.name}` is declared {spelling(level)}, but depends on a secret"
                hint = "Declare the result secret, or `#declassify` it if the world may know it."
                leaks.setdefault(origin, Leak(message, result.span, hint, path))
    for origin, leak in leaks.items():
        if levels[origin]:
            raise Violation(leak)
    for var in function.parameters:
        if levels[var] == PUBLIC:
            message = f"`{function.name}` declares `{var.name}` public, and is given a secret"
            hint = "Pass a public value, or declare that parameter secret."
            leaks.setdefault(
                var, Leak(message, var.span, hint, Path(Remark(f"it arrives as `{var.name}`", var.span)))
            )

    def promised(result: ir.Ref, taint: Taint, level: Level | None) -> Taint:
        if level is None:
            return taint
        promise = Path(Remark(f"`{function.name}` declares its result {spelling(level)}", result.span))
        if level >= SECRET:
            return {None: taint.get(None, promise)}
        return {origin: taint.get(origin, promise) for origin, own in levels.items() if own and own <= level}

    results = map(promised, function.results, found.results, declared.results)
    return replace(found, leaks=leaks, results=list(results))
