"""What Shift-Tab shows in Jasmin code. Plain text, which is what suits a tooltip."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import fill

from jazzlab.display.view import View
from jazzlab.source import Span
from jazzlab.targets.descriptor import Instruction, Kind, Operand, Port

_MOST_LINES = 40
_KINDS = {
    Kind.REGISTER: "r{}",
    Kind.VECTOR: "v{}",
    Kind.MMX: "mmx",
    Kind.MEMORY: "m{}",
    Kind.ADDRESS: "address",
    Kind.CONDITION: "condition",
}


def definition_view(name: str, span: Span) -> View:
    """A definition, under the comment that stands directly above it."""
    comment = re.search(
        r"(?m)(?:^[ \t]*//.*\n)*[ \t]*\Z", span.source.text[max(0, span.start - 4000) : span.start]
    )
    lines = f"{comment[0] if comment else ''}{span.text}".splitlines()
    more = [f"... and {len(lines) - _MOST_LINES} more lines"] if len(lines) > _MOST_LINES else []
    return View("", "\n".join([f"{name}, from {span.place}", "", *lines[:_MOST_LINES], *more]))


def instruction_view(instruction: Instruction, family: Sequence[Instruction]) -> View:
    call = f"#{instruction.name}({_ports(instruction.inputs)})"
    lines = [f"{_ports(instruction.outputs) or '()'} = {call}", "", instruction.summary, ""]
    for form in instruction.forms:
        lines.append(f"Assembly: {instruction.mnemonic} {', '.join(map(_operand, reversed(form)))}".rstrip())
    if instruction.feature:
        lines.append(f"Needs: {instruction.feature}")
    if instruction.variable_time:
        lines.append("Its timing depends on its arguments: keep secrets away from it.")
    if len(family) > 1:
        lines.append(fill(f"Sizes: {', '.join(member.name for member in family)}", 80))
    return View("", "\n".join(lines).strip())


def _ports(ports: Sequence[Port]) -> str:
    return ", ".join(map(_port, ports))


def _port(port: Port) -> str:
    if port.bits == 1:
        return port.implicit or "bool"
    return f"u{port.bits} in {port.implicit}" if port.implicit else f"u{port.bits}"


def _operand(operand: Operand) -> str:
    names = [name.format(operand.bits) for kind, name in _KINDS.items() if kind in operand.kinds]
    if operand.register:
        names = [operand.register]
    if Kind.IMMEDIATE in operand.kinds:
        names.append(f"imm{operand.immediate_bits}")
    return "/".join(names)
