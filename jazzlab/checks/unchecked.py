"""Two demands of a program that neither the interpreter nor the official safety checker enforces."""

from __future__ import annotations

from jazzlab.checks.budget import GaveUp
from jazzlab.language import ir
from jazzlab.language.flows import Flows, variables
from jazzlab.language.types import ArrayType, Storage


def refuse_jasmin_contracts(function: ir.Function) -> None:
    """Raises `GaveUp` if the function or a callee has a `#[safety = { ... }]` contract."""
    for callee in ir.reachable(function):
        if any("safety" in part.annotations for part in (callee, *ir.walk(callee.body))):
            raise GaveUp(
                f"`{callee.name}` has a `#[safety]` contract, which is not checked",
                callee.span,
                "Remove it, and state its conditions with `requires`, `ensures` or `assert`.",
            )


def require_aligned_operands(function: ir.Function) -> None:
    """Raises `GaveUp` if an instruction that traps on a misaligned operand, as SSE ones do, may get one."""
    flows = Flows(function)
    for statement in flows.statements:
        if isinstance(statement, ir.Execute) and statement.instruction.aligned:
            for operand in ir.parts(statement):
                if not _is_aligned(operand, flows, function):
                    raise GaveUp(
                        f"`#{statement.instruction.name}` traps unless `{operand.span.text}` is aligned",
                        operand.span,
                        "Load it into a register first, or write `#aligned` inside the brackets if it is.",
                    )


def _is_aligned(operand: ir.Expr | ir.Target, flows: Flows, function: ir.Function) -> bool:
    match operand:
        case ir.Memory(aligned=False):
            return False
        case ir.Ref(var=var) if var.storage is Storage.INLINE:  # The compiler puts its definition here.
            values = [value for _, value in flows.into[var]]
            return not any(isinstance(value, ir.Memory | ir.Element | ir.Ref) for value in values)
        case ir.Element(aligned=False, var=var) if var.storage is not Storage.REG:
            # The compiler aligns an array for its widest access, but a part of one starts where it starts.
            size = operand.type.size
            parts = [node for node in flows.nodes if isinstance(node, ir.Slice) and node.type.size >= size]
            arrays = flows.sources([operand], variables)
            return (
                _at_multiple(operand, size)
                and all(_at_multiple(part, size) for part in parts if part.var in arrays)
                and not any(_may_be_misaligned(p, size, function) for p in function.parameters if p in arrays)
            )
    return True


def _at_multiple(node: ir.Element | ir.Slice, size: int) -> bool:
    return node.scale * (node.index.value if isinstance(node.index, ir.Const) else 1) % size == 0


def _may_be_misaligned(parameter: ir.Var, size: int, function: ir.Function) -> bool:
    """A caller owes an array the alignment of its element type, or that in `required_alignment`."""
    promised = function.annotations.get("required_alignment")
    if isinstance(promised, dict) and promised.get(parameter.name) in (f"u{8 * size}", "u256"):
        return False
    array = parameter.type
    return parameter.storage.is_pointer and isinstance(array, ArrayType) and array.element.size < size
