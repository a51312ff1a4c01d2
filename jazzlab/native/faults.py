"""Turns the signal that killed the worker into an error that names the buffer and the line."""

from __future__ import annotations

import signal

from jazzlab.errors import JasminError
from jazzlab.native.invocation import Invocation
from jazzlab.native.machine import cpu_name
from jazzlab.native.memory import BUFFER_SPACING, Placement, Region
from jazzlab.native.worker import GUARD, STACK_SIZE, Fault

_SI_KERNEL = 0x80
_TRY_INTERPRETER = 'The interpreter (engine "interpreter", or %trace) shows the values that led here.'


def refused_address(fault: Fault) -> bool:
    """Whether this is a general-protection fault: a misaligned or non-canonical address, which the CPU does
    not report.
    """
    return fault.signal in (signal.SIGSEGV, signal.SIGBUS) and fault.code == _SI_KERNEL


def explain(
    fault: Fault,
    invocation: Invocation,
    text_start: int,
    placement: Placement,
    stack: range,
    timeout: float | None = None,
) -> JasminError:
    instruction, span = invocation.library.instruction_at(fault.instruction - text_start) or ("", None)
    message, hint = _cause(fault, instruction, placement, stack, timeout)
    details = f"{signal.strsignal(fault.signal)} at `{instruction}`" if instruction else ""
    return JasminError(message, span or invocation.span, hint=hint, by=invocation.by, details=details)


def outside(region: Region, offset: int, writing: bool) -> tuple[str, str]:
    """The message and the hint for an access beyond either end of a buffer."""
    size, access = len(region.data), "write" if writing else "read"
    side = "before the start" if offset < 0 else "past the end"
    return (
        f"out of bounds: a {access} {side} of `{region.name}`, at offset {offset}; "
        f"it has {size} byte{'' if size == 1 else 's'}",
        "Check the index and the width of the access, and that the buffer is as long as the code assumes.",
    )


def _cause(
    fault: Fault, instruction: str, placement: Placement, stack: range, timeout: float | None
) -> tuple[str, str]:
    mnemonic = instruction.partition(" ")[0]
    if refused_address(fault):
        if any(part in mnemonic for part in ("movdqa", "movap", "movnt")) or _is_sse(mnemonic, instruction):
            return (
                f"`{mnemonic}` needs an aligned address, and this one is not",
                "Use an unaligned access, or keep the offset a multiple of the width.",
            )
        if mnemonic.startswith("ret"):
            return _bad_return()
        return "an access at an impossible address", "Pass bytes or a bytearray for a pointer."
    match fault.signal:
        case signal.SIGSEGV | signal.SIGBUS:
            return _bad_access(fault, placement, stack)
        case signal.SIGFPE:
            return "division by zero, or a quotient too large for its register", _TRY_INTERPRETER
        case signal.SIGILL:
            what = f"`{mnemonic}`" if mnemonic else "an instruction in this code"
            return f"illegal instruction: this CPU, {cpu_name()}, cannot run {what}", "Use the interpreter."
        case signal.SIGALRM:
            return f"still running after {timeout} s, so it was stopped", "Does every loop end?"
        case 0:
            return "the code ended its process instead of returning", ""
    return f"the process running the code died: {signal.strsignal(fault.signal)}", _TRY_INTERPRETER


def _is_sse(mnemonic: str, instruction: str) -> bool:
    """Whether it is a legacy SSE instruction. Nearly all of those need their memory operand aligned."""
    return "%xmm" in instruction and not mnemonic.startswith(("v", "mov"))


def _bad_return() -> tuple[str, str]:
    return "the return address was overwritten", f"Check the indices of `stack` arrays. {_TRY_INTERPRETER}"


def _bad_access(fault: Fault, placement: Placement, stack: range) -> tuple[str, str]:
    if fault.address == fault.instruction:
        return _bad_return()
    for region, start in placement.items():
        offset = fault.address - start
        if 0 <= offset < len(region.data):
            return (
                f"a write to `{region.name}`, at offset {offset}, but it was given as read-only bytes",
                "Pass a bytearray for memory that the function writes.",
            )
        if abs(offset) < BUFFER_SPACING // 2:
            return outside(region, offset, fault.writing)
    if stack.start - GUARD <= fault.address < stack.start:
        return f"the stack overflowed its {STACK_SIZE >> 20} MiB", "Pass large arrays in as buffers."
    if stack.stop <= fault.address < stack.stop + GUARD // 2:
        return "out of bounds: an access past the end of a `stack` array", _TRY_INTERPRETER
    return (
        f"a {'write' if fault.writing else 'read'} at address {fault.address:#x}, which is in no buffer",
        "Pass bytes or a bytearray for a pointer, and check the offset added to it.",
    )
