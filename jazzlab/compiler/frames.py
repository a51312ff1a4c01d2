"""Completes each stack frame, and checks the annotations that make claims about it.

Variables are at the bottom of a frame. Above them, an exported function saves its caller's registers.
"""

from __future__ import annotations

from jazzlab.compiler.budget import MOST_STATEMENTS
from jazzlab.compiler.machine import Routine
from jazzlab.compiler.memory.layout import round_up
from jazzlab.errors import JasminError, TooLarge
from jazzlab.language.types import WORD_SIZES
from jazzlab.targets.x86.registers import CALLEE_SAVED, VOLATILE


def finish_frame(routine: Routine, changed: set[str]) -> None:
    """Computes the frame's final size. `changed` is the registers that it or its callees write."""
    frame = routine.frame
    frame.allocated = frame.size
    if routine.exported:
        _save_registers(routine, changed)
    if clearing(routine):
        frame.alignment = max(frame.alignment, clearing_step(routine))
    frame.allocated = round_up(frame.allocated, frame.alignment)
    # A callee may be less aligned than its caller, never more.
    frame.deepest = frame.allocated + max([0, *(callee.frame.deepest for callee in routine.callees)])
    frame.call_depth = 1 + max([0, *(callee.frame.call_depth for callee in routine.callees)])
    if clearing(routine) == "unrolled" and frame.deepest > MOST_STATEMENTS * clearing_step(routine):
        message = (
            f"clearing the stack of `{routine.name}` would take more than {MOST_STATEMENTS:,} instructions"
        )
        raise TooLarge(message, routine.function.span, hint="Use `#[stackzero = loop]`.")
    _check_claims(routine)


def _save_registers(routine: Routine, changed: set[str]) -> None:
    frame = routine.frame
    saved = [register for register in CALLEE_SAVED if register in changed]
    if saved or frame.size or frame.alignment > 1:
        arguments = {value.place for value in routine.entry.writes + routine.exit.reads}
        free = [register for register in VOLATILE if register not in changed and register not in arguments]
        if free:
            frame.stack_pointer_in = free[0]
        else:
            saved.append("RSP")
    if saved:
        start = round_up(frame.size, 8)
        frame.saved = {register: start + 8 * place for place, register in enumerate(saved)}
        frame.allocated, frame.alignment = start + 8 * len(saved), max(frame.alignment, 8)


def clearing(routine: Routine) -> str | None:
    """The stack zeroisation strategy of an exported function, or None."""
    strategy = routine.function.annotations.get("stackzero")
    return str(strategy) if strategy and routine.exported else None


def clearing_step(routine: Routine) -> int:
    """How many bytes stack zeroisation writes at a time."""
    return WORD_SIZES.get(str(routine.function.annotations.get("stackzerosize")), routine.frame.alignment)


def _check_claims(routine: Routine) -> None:
    frame, function = routine.frame, routine.function
    for key, what, actual in (
        ("stacksize", "stack size", frame.size),
        ("stackallocsize", "allocated stack size", frame.allocated),
        ("stackalign", "stack alignment", f"u{8 * frame.alignment}"),
        ("calldepth", "call depth", frame.call_depth),
    ):
        if key in function.annotations and str(function.annotations[key]) != str(actual):
            raise JasminError(
                f"the {what} of `{routine.name}` is {actual}, "
                f"but its annotation says {function.annotations[key]}",
                function.span,
                hint=f"Write `#[{key} = {actual}]`, or remove the annotation.",
            )
    room = function.annotations.get("callee_saved")
    if routine.exported and isinstance(room, int) and room < len(frame.saved):
        raise JasminError(
            f"`{routine.name}` has to save {', '.join(frame.saved)}, "
            f"but its annotation leaves room for {room}",
            function.span,
            hint=f"Write `#[callee_saved = {len(frame.saved)}]`, or remove the annotation.",
        )
