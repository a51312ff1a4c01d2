"""Checks a function against its `#[sct]` signature, or finds the signature that keeps most secret."""

from __future__ import annotations

from jazzlab.checks.budget import GaveUp
from jazzlab.checks.constant_time.flow import Leak, Path
from jazzlab.checks.constant_time.signatures import Violation
from jazzlab.checks.constant_time.speculative.accesses import PROTECT
from jazzlab.checks.constant_time.speculative.flow import Exit, Findings, SpeculativeFlow, can_be_flag
from jazzlab.checks.constant_time.speculative.levels import (
    ALWAYS_PUBLIC,
    TRANSIENT,
    Declared,
    Levels,
    SpeculativeSignature,
    speculative_signature,
    variable,
)
from jazzlab.checks.constant_time.speculative.state import CLEAN, State, Taints, Value, secret
from jazzlab.errors import EMBEDDED, JasminError
from jazzlab.language import ir
from jazzlab.language.flows import Flows, variables
from jazzlab.language.security import SECRET
from jazzlab.source import Remark
from jazzlab.verdict import Verdict

_MODEL = (
    "a model of speculation: any branch may be mispredicted (Spectre v1), and nothing else; what leaks is "
    "branches, addresses and divisions; memory is secret; the program is assumed to be safe"
)
_ALWAYS_SECRET = Levels(SECRET, SECRET)


def check_speculative(function: ir.Function) -> Verdict:
    try:
        declared = speculative_signature(function)
        if declared is None:
            return _unsigned(function)
        _refuse_trust_in_the_caller(function, declared)
        covers = [f"the signature {function.annotations.get('sct', declared)}", _MODEL]
        findings = _check(function, declared)
        for callee in ir.reachable(function)[:-1]:
            if "sct" in callee.annotations and (promised := speculative_signature(callee)):
                _check(callee, promised)
    except JasminError as error:
        return Verdict("unknown", EMBEDDED, error.message, error.span, error.hint)
    except GaveUp as stopped:
        return Verdict("unknown", EMBEDDED, stopped.reason, stopped.span, stopped.hint)
    except Violation as violation:
        return violation.verdict(tuple(covers))
    covers += [f"`{what}` is declassified ({span.place})" for span, what in findings.declassified.items()]
    if any(isinstance(s, ir.Builtin) and s.name == "randombytes" for s in Flows(function).statements):
        covers.append("the system's code behind `#randombytes` is not checked")
    message = "no branch, address or division depends on a secret, even after a misprediction"
    return Verdict("holds", EMBEDDED, message, covers=tuple(covers))


def _refuse_trust_in_the_caller(function: ir.Function, declared: SpeculativeSignature) -> None:
    for var, given in zip(function.parameters, declared.parameters, strict=True):
        if given.is_flag and not can_be_flag(var):
            raise JasminError(f"`{var.name}` is declared `msf`, and is not a `reg u64`", var.span)
        if function.kind == "export" and ALWAYS_PUBLIC in (given.value, given.address):
            message = f"`{var.name}` cannot be `{given}`: the caller of an `export fn` may be misspeculating"
            raise JasminError(message, var.span, hint="Declare it `transient`, and start with `#init_msf()`.")


def _analyse(function: ir.Function, parameters: tuple[Declared, ...]) -> tuple[Exit, Findings]:
    entry, findings = State(), Findings()
    for var, given in zip(function.parameters, parameters, strict=True):
        address = _arriving(var, given.address) if given.address else CLEAN
        entry.values[var] = Value(_arriving(var, given.value), address)
        entry.flags |= {var} if given.is_flag else set()
    end = SpeculativeFlow(findings, Value()).analyse(function, entry)
    if leak := findings.leaks.get("secret"):
        raise Violation(leak)
    return end, findings


def _arriving(var: ir.Var, levels: Levels) -> Taints:
    always = Path(Remark(f"`{var.name}` comes in, and is not public", var.span))
    transient = Path(
        Remark(f"`{var.name}` is transient: a misspeculating caller may pass a secret", var.span)
    )
    normal = dict.fromkeys(levels.normal, always)
    return Taints(normal, dict.fromkeys(levels.speculative, transient) | normal)


def _returned(result: ir.Ref, value: Value) -> Taints:
    old = secret(f"a mispredicted path may leave `{result.var.name}` unwritten", result.span)
    return value.contents.or_speculatively(value.astray).or_speculatively(old if value.unwritten else {})


def _check(function: ir.Function, declared: SpeculativeSignature) -> Findings:
    end, findings = _analyse(function, declared.parameters)
    for result, value, promised in zip(function.results, end.results, declared.results, strict=True):
        name = result.var.name
        if promised.is_flag and not end.is_flag(result):
            cause = (
                Remark("this branch may be mispredicted", end.state.pending.span)
                if end.state.pending
                else None
            )
            message = f"`{name}` is declared `msf`, but is not an up-to-date misspeculation flag"
            findings.misused_flag(message, result.span, cause or end.state.lost_at)
        for taints, levels in (_returned(result, value), promised.value), (value.address, promised.address):
            allowed = (levels.normal, levels.speculative) if levels else (SECRET, SECRET)
            for taint, level, when in zip(taints, allowed, ("", " after a misprediction"), strict=True):
                for origin in () if level >= SECRET else taint.keys() - level:
                    message = f"`{name}` may be more secret{when} than its signature says"
                    hint = f"Declare the result `transient`. Or: {PROTECT}" if when else "Declare it secret."
                    findings.leaks.setdefault(origin, Leak(message, result.span, hint, taint[origin]))
    for leak in findings.leaks.values():
        raise Violation(leak)
    return findings


def infer_speculative(function: ir.Function) -> SpeculativeSignature:
    """The signature that keeps as many inputs secret as the code allows. Raises `Violation` if none holds."""
    exported, flags = function.kind == "export", _flag_parameters(function)

    def unknown(name: str) -> Levels:
        levels = variable(name)
        return Levels(levels.normal, levels.normal | SECRET) if exported else levels

    unknowns = tuple(
        Declared(is_flag=True)
        if var in flags and not exported
        else Declared(unknown(f"value {n}"), unknown(f"address {n}") if var.storage.is_pointer else None)
        for n, var in enumerate(function.parameters)
    )
    leaking = _analyse(function, unknowns)[1].leaks.keys()

    def highest(levels: Levels) -> Levels:
        if leaking & (levels.speculative - levels.normal):
            return ALWAYS_PUBLIC
        return TRANSIENT if leaking & levels.normal else _ALWAYS_SECRET

    def lowest(taints: Taints) -> Levels:
        return _ALWAYS_SECRET if taints.normal else TRANSIENT if taints.speculative else ALWAYS_PUBLIC

    parameters = tuple(
        # An address is no secret in normal execution, even if nothing uses it.
        given
        if given.is_flag
        else Declared(highest(given.value), given.address and _no_secret(highest(given.address)))
        for given in unknowns
    )
    end = _analyse(function, parameters)[0]
    results = tuple(
        Declared(is_flag=True)
        if end.is_flag(result) or "msf" in marks
        else Declared(
            lowest(_returned(result, value)), lowest(value.address) if result.var.storage.is_pointer else None
        )
        for result, value, marks in zip(
            function.results, end.results, function.result_annotations, strict=True
        )
    )
    found = SpeculativeSignature(parameters, results)
    _check(function, found)
    return found


def _no_secret(levels: Levels) -> Levels:
    return TRANSIENT if levels.normal else levels


def _flag_parameters(function: ir.Function) -> set[ir.Var]:
    """Those that reach the place of the flag in some operator, by way of calls alone."""
    flows = Flows(function)
    uses = [
        statement.arguments[-1]
        for statement in flows.statements
        if isinstance(statement, ir.Execute | ir.Builtin)
        and (statement.instruction.name if isinstance(statement, ir.Execute) else statement.name).startswith(
            ("protect", "update_msf", "mov_msf")
        )
    ]
    reaching = flows.sources(uses, variables, lambda statement, _: isinstance(statement, ir.Call))
    return {
        var
        for var in function.parameters
        if can_be_flag(var) and (var in reaching or "msf" in var.annotations)
    }


def _unsigned(function: ir.Function) -> Verdict:
    message = (
        f"`{function.name}` has no complete #[sct] signature, so nothing says which inputs are transient"
    )
    try:
        suggestion = infer_speculative(function)
        hint = f'Put one before it. This keeps secret all that the code allows: #[sct = "{suggestion}"]'
    except Violation:
        hint = 'Put one before it, as in #[sct = "secret * transient -> secret"].'
    return Verdict("unknown", EMBEDDED, message, function.span, hint)
