"""Whether the EasyCrypt model of a function uses anything that differs from the machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jazzlab.errors import EMBEDDED
from jazzlab.language import ir
from jazzlab.source import Remark
from jazzlab.toolchain import fidelity
from jazzlab.toolchain.fidelity import library
from jazzlab.verdict import Verdict


def check_model(module: ir.Module, *names: str, leakage: bool = False) -> Verdict:
    """For the named functions and all that they call. With `leakage`, for the leakage form of the model."""
    found = fidelity.differences(module, names, leakage)
    if not found:
        covers = tuple(_covers(fidelity.modelled(module, names), leakage))
        return Verdict(
            "holds", EMBEDDED, "the model uses nothing known to differ from the code", covers=covers
        )
    first, *others = found
    return Verdict(
        "fails" if first.certain else "unknown",
        EMBEDDED,
        first.message,
        first.span,
        first.hint,
        steps=tuple(Remark(f"Also, {other.message}", other.span) for other in others),
    )


def _covers(functions: Sequence[ir.Function], leakage: bool) -> Iterator[str]:
    statements = [statement for function in functions for statement in ir.walk(function.body)]
    used = {each.instruction.name for each in statements if isinstance(each, ir.Execute) and each.targets}
    abstract = sorted(name for name in used if library.entries().get(name, {}).get("abstract"))
    yield "safe runs only: the model gives a value even where the code reads out of bounds or traps"
    yield "the library's operators and instructions were tested on sample operands, not proved"
    if abstract:
        yield (
            f"not compared in full: {', '.join(abstract)}. The library leaves the S-box and MixColumns "
            "abstract, so a lemma holds whatever they are"
        )
    if any(isinstance(each, ir.Builtin) and each.name == "randombytes" for each in statements):
        yield "`#randombytes` is uniform in the model's `Syscall`, and in the code is what the system gives"
    if leakage:
        yield "the leaks are branches and addresses, and not the time that a division takes"
