"""The constant-time verdict: of the embedded type checker, and of it and `jasmin-ct` together."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from jazzlab import toolchain
from jazzlab.checks.budget import GaveUp, within_limits
from jazzlab.checks.constant_time.flow import Leak
from jazzlab.checks.constant_time.signatures import Violation, inferred, summarise
from jazzlab.checks.constant_time.witness import SEARCH_SECONDS, find_witness
from jazzlab.errors import EMBEDDED, JasminError
from jazzlab.language import Listing, ir
from jazzlab.language.flows import Node, subtree
from jazzlab.language.security import Signature, signature, spelling, transient_parameters
from jazzlab.settings import find_tool, how_to_get
from jazzlab.source import Remark
from jazzlab.verdict import Verdict

_MODEL = (
    "what leaks is branches, addresses and divisions; memory is secret; the program is assumed to be safe"
)
_STEPS_AT_EACH_END = 8


def check_ct(module: ir.Module, name: str, *, speculative: bool = False, doit: bool = False) -> Verdict:
    """The verdict of the embedded checker, together with that of `jasmin-ct` where it is installed."""
    verdict = _both_checkers(module, name, speculative, doit)
    transient = transient_parameters(module.functions[name], "sct" if speculative else "ct")
    if not transient or not verdict.covers:
        return verdict
    checked = (
        "public in normal execution, and secret under speculation"
        if speculative and verdict.by.startswith("jasmin-ct") and EMBEDDED not in verdict.by
        else "public, in normal execution only; speculation was not checked"
    )
    names = ", ".join(f"`{parameter}`" for parameter in transient)
    return replace(verdict, covers=(*verdict.covers, f"transient {names}: checked as {checked}"))


def _both_checkers(module: ir.Module, name: str, speculative: bool, doit: bool) -> Verdict:
    own, function = check_types(module, name), module.functions[name]
    if own.status == "fails" and (declared := signature(function)):
        with suppress(GaveUp):
            witness = within_limits(lambda: find_witness(function, declared), module, SEARCH_SECONDS)
            own = replace(own, witness=witness)
    if doit and own.status == "holds" and (operand := _memory_outside_doit(function)):
        message = f"`{operand.span.text}` is secret, as all memory is, and this instruction is not DOIT"
        return replace(own, status="fails", message=message, span=operand.span)
    # The stronger models forbid all that the plain one does, so only a failure carries over to them.
    if (speculative or doit) and own.status == "holds":
        message = (
            f"only jasmin-ct checks {'speculative execution' if speculative else 'DOIT'}; the plain "
            "model holds"
        )
        own = replace(own, status="unknown", message=message)
        if not find_tool("jasmin-ct"):
            return replace(own, hint=how_to_get("jasmin-ct"))
    elif not find_tool("jasmin-ct") or (own.status == "unknown" and name not in module.errors):
        return own
    listing = Listing.of(module, name)
    official = toolchain.check_ct(listing, name, speculative=speculative, doit=doit)
    if official.status == "holds" and name in module.errors:
        message = f"{official.by} accepts it, but its blind spots cannot be looked for: {own.message}"
        return replace(own, message=message, opinions=(official, own))
    return _together(own, official)


def _memory_outside_doit(function: ir.Function) -> Node | None:
    """A memory operand of an instruction that is not on Intel's list. `jasmin-ct --doit` lets those pass."""
    for statement in ir.statements(function):
        if isinstance(statement, ir.Execute) and not statement.instruction.doit:
            for node in (node for argument in statement.arguments for node in subtree(argument)):
                if isinstance(node, ir.Memory):
                    return node
    return None


def _together(own: Verdict, official: Verdict) -> Verdict:
    opinions = (official, own)
    if official.status == own.status:
        return replace(own, by=f"{official.by} and {own.by}", opinions=opinions)
    if official.status == "unknown" and own.status == "fails":
        return replace(own, opinions=opinions)
    if own.status == "fails":
        if own.witness is not None:
            message = f"{own.message}: two runs show it, although {official.by} accepts the function"
            return replace(own, message=message, opinions=opinions)
        message = f"{official.by} accepts the function, but {own.message}; no input that shows it was found"
        return replace(own, status="unknown", message=message, opinions=opinions)
    return replace(official, covers=official.covers or own.covers[:1], opinions=opinions)


def check_types(module: ir.Module, name: str) -> Verdict:
    function = module.functions[name]
    try:
        if name in module.errors:
            raise module.errors[name]
        declared = signature(function)
        if declared is None or not declared.complete:
            return _unsigned(function)
        covers: tuple[str, ...] = (_in_words(function, declared), _MODEL)
        summary = summarise(function)
    except JasminError as error:
        return Verdict("unknown", EMBEDDED, error.message, error.span, error.hint)
    except Violation as violation:
        leak = violation.leak
        return Verdict(
            "fails", EMBEDDED, leak.message, leak.span, leak.hint, covers=covers, steps=_steps(leak)
        )
    covers += tuple(f"`{what}` is declassified ({span.place})" for span, what in summary.declassified.items())
    return Verdict("holds", EMBEDDED, "no branch, address or division depends on a secret", covers=covers)


def _in_words(function: ir.Function, declared: Signature) -> str:
    inputs = zip(function.parameters, declared.parameters, strict=True)
    named = ", ".join(f"{var.name}: {spelling(level)}" for var, level in inputs)
    return f"the signature {declared} ({named})" if named else f"the signature {declared}"


def _unsigned(function: ir.Function) -> Verdict:
    message = f"`{function.name}` has no complete security signature, so nothing says which inputs are secret"
    try:
        suggestion = inferred(function, summarise(function))
        hint = f'Put one before it. This keeps secret all that the code allows: #[ct = "{suggestion}"]'
    except Violation:
        hint = 'Put one before it, as in #[ct = "secret * public -> secret"].'
    return Verdict("unknown", EMBEDDED, message, function.span, hint)


def _steps(leak: Leak) -> tuple[Remark, ...]:
    """The way from the secret to the leak. The middle of a very long one is left out."""
    steps = tuple(islice(leak.path.remarks(), 2 * _STEPS_AT_EACH_END + 2))
    if len(steps) <= 2 * _STEPS_AT_EACH_END + 1:
        return steps
    last = list(islice(leak.path.remarks(backward=True), _STEPS_AT_EACH_END))
    return (*steps[:_STEPS_AT_EACH_END], Remark("(more steps)"), *reversed(last))
