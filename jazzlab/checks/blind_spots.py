"""Finds the places where the official safety checker's "no violation" cannot be believed.

The list comes from reading that checker's source; docs/trust.md has it, and tests/cases/safety an example of
each kind. The analyses here hold for every input and length, and err towards reporting a place.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import inf, isnan

from jazzlab.checks.budget import Budget
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.node import Node as Formula
from jazzlab.language import ir, operators
from jazzlab.language.dataflow import Forward
from jazzlab.language.flows import Flows, Node, subtree, variables
from jazzlab.language.types import BOOL, INT, ArrayType, Storage, WordType, width
from jazzlab.source import Remark, Span
from jazzlab.targets.descriptor import Partial

_CHECKED_TRAPS = {"DIV", "IDIV", "BSR", "SHLD", "SHRD", "RDTSC", "RDTSCP"}
"""Instructions whose traps the checker tests. The last two have none, and only stop the interpreter."""
_MODELLED = {"ADD", "SUB", "CMP", "INC", "DEC", "NEG", "MUL", "IMUL", "IMULr", "IMULri", "DIV", "IDIV", "LEA"}
_MODELLED |= {"MOV", "MOVZX", "CMOVcc", "SHL", "SHR", "SAR", "AND", "OR", "XOR", "NOT", "POPCNT"}
_MODELLED |= {"protect", "update_msf", "mov_msf"}
"""Instructions whose results the checker computes. It takes those of the others to be arbitrary."""
_TRACKED_FLAGS = {"CMP", "SUB", "ADD", "INC", "DEC"}
"""Instructions for which the checker computes CF and ZF."""


def blind_spots(function: ir.Function) -> list[Remark]:
    """Each remark completes the sentence "The official checker ...". They are in source order."""
    flows = Flows(function)
    found = [*_skipped_faults(flows), *_misread_values(flows)]
    for callee in ir.reachable(function):
        found += _UnsetReads(callee).found
    found += _unset_results(function, flows)
    return sorted(dict.fromkeys(found), key=lambda remark: remark.span.start if remark.span else 0)


# Faults that it does not test for.


def _skipped_faults(flows: Flows) -> Iterator[Remark]:
    for node in flows.nodes:
        if fault := _untested_overflow(node):
            yield Remark(f"does not reliably test {fault}", node.span)
    for statement in flows.statements:
        skipped = dict.fromkeys(_read_indices(statement), "inside the index of an array that is read")
        if isinstance(statement, ir.While):
            skipped[statement.condition] = "in a loop's condition after the first turn"
        for root, place in skipped.items():
            for node in subtree(root):
                if _can_fault(node) and not _is_in_global_table(node, flows):
                    yield Remark(f"does not test `{node.span.text}` for faults {place}", node.span)
        traps = isinstance(statement, ir.Execute) and statement.instruction.faults and statement.instruction
        if traps and (family := traps.family) not in _CHECKED_TRAPS:
            yield Remark(f"does not reliably test whether `#{family}` traps", statement.span)
        for earlier, later in combinations(ir.destinations(statement), 2):
            read = {var for index in ir.operands(later) for node in subtree(index) for var in variables(node)}
            if read.intersection(variables(earlier)):
                yield Remark(f"tests `{later.span.text}` with the old `{earlier.span.text}`", later.span)


def _untested_overflow(node: Node) -> str | None:
    if not isinstance(node, ir.Binary | ir.Unary) or not isinstance(node.type, WordType):
        return None
    constant = node.right.value if isinstance(node, ir.Binary) and isinstance(node.right, ir.Const) else None
    if isinstance(node, ir.Binary) and node.op in ("/", "%"):
        by_minus_one = node.signed and constant in (None, (1 << node.type.bits) - 1)
        return "a signed division for overflow" if by_minus_one else None
    if node.type.kind != "u" and node.op == "<<":
        return f"`<<` on {node.type} for overflow"
    # It reads a negative operand as unsigned when it knows its value. Adding a positive number hides nothing.
    counts_up = node.op == "+" and constant is not None and not constant >> node.type.bits - 1
    if node.type.kind == "si" and node.op in ("+", "-", "*") and not counts_up:
        return f"`{node.op}` on {node.type} for overflow"
    return None


def _reads(statement: ir.Statement) -> list[Node]:
    """Every expression that a statement evaluates, nested ones too."""
    nodes = (node for part in ir.parts(statement) for node in subtree(part))
    return [node for node in nodes if not any(node is target for target in ir.destinations(statement))]


def _read_indices(statement: ir.Statement) -> list[ir.Expr]:
    return [node.index for node in _reads(statement) if isinstance(node, ir.Element | ir.Slice)]


def _arbitrary(operands: Sequence[ir.Expr]) -> tuple[Formula, list[Formula]]:
    """A word of the same domain, and the operands: constants as they are, and the others unknown."""
    graph = Graph(Budget())
    return graph.true, [
        graph.constant(node.value, width(node.type))
        if isinstance(node, ir.Const)
        else graph.variable(str(place), width(node.type))
        for place, node in enumerate(operands)
    ]


def _can_fault(node: Node) -> bool:
    if isinstance(node, ir.Binary | ir.Unary) and isinstance(node.type, WordType):
        flag = operators.fault(node, *_arbitrary(ir.operands(node))[1])
        return flag is not None and flag.known != 0
    if isinstance(node, ir.Cast):
        return node.operand.type == INT and isinstance(node.type, WordType) and node.type.kind != "u"
    return isinstance(node, ir.Memory | ir.Element | ir.Slice)


def _is_in_global_table(node: Node, flows: Flows) -> bool:
    if not isinstance(node, ir.Element) or node.var.data is None or node.aligned:
        return False
    low, high = _interval(node.index, flows)
    return low >= 0 and high * node.scale + node.type.size <= len(node.var.data)


_Unset = dict[ir.Var, Span | None]
"""Each scalar that may be unset, with the instruction that left it undefined, if one did."""


class _UnsetReads(Forward[_Unset]):
    """Finds reads of undefined flags, and of unset variables in the index of an array that is read."""

    def __init__(self, function: ir.Function) -> None:
        super().__init__()
        self.found: list[Remark] = []
        used = {node.var for s in ir.walk(function.body) for node in _reads(s) if isinstance(node, ir.Ref)}
        unset = dict.fromkeys(var for var in used - set(function.parameters) if var.data is None)
        self._read(function.results, (), self.run(function.body, unset))

    def _read(self, nodes: Sequence[Node], indices: Sequence[Node], state: _Unset) -> None:
        for node in nodes:
            if isinstance(node, ir.Ref) and (cause := state.get(node.var)):
                message = f"misses that line {cause.line} may leave `{node.var.name}` undefined"
                self.found.append(Remark(message, node.span))
        for node in (node for index in indices for node in subtree(index)):
            if isinstance(node, ir.Ref) and node.var in state:
                self.found.append(Remark(f"does not test that the index `{node.var.name}` is set", node.span))

    def step(self, node: ir.Statement, state: _Unset) -> None:
        self._read(_reads(node), _read_indices(node), state)
        targets = ir.destinations(node)
        defined = [True] * len(targets)
        if isinstance(node, ir.Execute) and any(t.type == BOOL and isinstance(t, ir.Ref) for t in targets):
            results = node.instruction.run(*_arbitrary(node.arguments))
            defined = [
                r.defined is r.defined.like(1) if isinstance(r, Partial) else r is not None for r in results
            ]
        for target, surely in zip(targets, defined, strict=True):
            if isinstance(target, ir.Ref) and surely:
                state.pop(target.var, None)
            elif isinstance(target, ir.Ref):
                state[target.var] = node.span

    def fork(self, state: _Unset, test: object, holds: bool) -> _Unset:
        counter = test.counter if holds and isinstance(test, ir.For) else None
        return {var: cause for var, cause in state.items() if var is not counter}

    def join(self, first: _Unset, second: _Unset, at: object) -> _Unset:
        return {var: first.get(var) or second.get(var) for var in first | second}


def _unset_results(function: ir.Function, flows: Flows) -> Iterator[Remark]:
    """An array that is a parameter starts set, and stays so unless it is cleared or takes a local one."""
    cleared = {var for s in flows.statements if _is(s, "clear") for t in ir.parts(s) for var in variables(t)}
    for result in function.results:
        arrays = flows.sources([result], _whole_array)
        local = {var for var in arrays - set(function.parameters) if var.data is None and _is_own(var, flows)}
        if local or arrays & cleared:
            yield Remark(f"does not test that all of the result `{result.var.name}` is set", result.span)


def _whole_array(node: Node) -> list[ir.Var]:
    return list(variables(node)) if isinstance(node.type, ArrayType) else []


def _is_own(array: ir.Var, flows: Flows) -> bool:
    """Whether an array has storage of its own, as opposed to being a parameter or pointing to another."""
    passed = any(isinstance(s, ir.Call) and array in s.function.parameters for s, _ in flows.into[array])
    return not passed and not (array.storage.is_pointer and flows.into[array])


def _is(statement: ir.Statement, builtin: str) -> bool:
    return isinstance(statement, ir.Builtin) and statement.name == builtin


# Values that it gets wrong. They matter if an index, an address, a condition or a fault depends on them.


def _misread_values(flows: Flows) -> Iterator[Remark]:
    uses: list[Node] = [operand for node in flows.nodes if _can_fault(node) for operand in ir.operands(node)]
    for statement in flows.statements:
        if isinstance(statement, ir.If | ir.While | ir.For | ir.Assert):
            uses += ir.parts(statement)
        elif isinstance(statement, ir.Execute) and statement.instruction.faults:
            uses += statement.arguments
    relevant = flows.sources(uses, variables, lambda statement, _: _is_modelled(statement))
    uses += [value for var in relevant for statement, value in flows.into[var] if _is_modelled(statement)]
    indices = {id(node.index) for node in flows.nodes if isinstance(node, ir.Element)}
    for node in (node for use in uses for node in subtree(use)):
        if _misreads_expression(node, flows, is_index=id(node) in indices):
            yield Remark(f"can miscalculate `{node.span.text}`, on which safety depends", node.span)
    writes = Counter(
        var for s in flows.statements for target in ir.destinations(s) for var in variables(target)
    )
    writes.update(p for s in flows.statements if isinstance(s, ir.Call) for p in s.function.parameters)
    for statement in flows.statements:
        for place, target in enumerate(ir.destinations(statement)):
            for var in relevant.intersection(variables(target)):
                if _misreads_result(statement, place, overwrites=writes[var] > 1):
                    yield Remark(
                        f"can miscalculate `{var.name}` here, on which safety depends", statement.span
                    )
        if _copies_at_unknown_offset(statement, flows):
            yield Remark("loses track of which bytes are set in this copy", statement.span)


def _is_modelled(statement: ir.Statement) -> bool:
    if not isinstance(statement, ir.Execute):
        return True
    family = statement.instruction.family
    return family in _MODELLED or (family in ("adc", "sbb") and isinstance(statement.arguments[2], ir.Const))


def _misreads_expression(node: Node, flows: Flows, is_index: bool) -> bool:
    match node:
        case ir.Cast(signed=True) if node.type == INT:
            return True  # A known negative word is read as unsigned.
        case ir.Binary(op="/" | "%") if node.type == INT:
            # It rounds towards zero. A remainder that is thus wrong is negative, and so no valid index.
            rounds = _interval(node.left, flows)[0] < 0 and not (node.op == "%" and is_index)
            return rounds or _interval(node.right, flows)[0] <= 0
        case ir.Binary(op=">>" | "%"):
            return _truncates(node.left) or (node.op == "%" and _truncates(node.right))
    return False


def _truncates(node: ir.Expr) -> bool:
    """The checker does not see an operand being cut to its operator's width."""
    if not isinstance(node, ir.Cast) or INT in (node.type, node.operand.type):
        return False
    return width(node.type) < width(node.operand.type) and node.span == node.operand.span


def _misreads_result(statement: ir.Statement, place: int, overwrites: bool) -> bool:
    if not isinstance(statement, ir.Execute):
        return _is(statement, "swap") or _is(statement, "randombytes")
    instruction, arguments = statement.instruction, statement.arguments
    family, result = instruction.family, instruction.outputs[place]
    if family in ("DIV", "IDIV") or (_is_modelled(statement) and any(map(_truncates, arguments))):
        return True
    if result.bits > 1:  # It does not mask a count.
        count = arguments[1] if family in ("SHL", "SHR") else None
        return count is not None and not (isinstance(count, ir.Const) and count.value < result.bits)
    if family in ("adc", "sbb") and isinstance(arguments[2], ir.Const):
        return bool(arguments[2].value)
    # A flag that it does not compute keeps what it knew of the variable before.
    return family == "POPCNT" or (
        overwrites and not (family in _TRACKED_FLAGS and result.implicit in ("CF", "ZF"))
    )


def _copies_at_unknown_offset(statement: ir.Statement, flows: Flows) -> bool:
    """Or within one array, or from a string literal into a part of one."""
    parts = [part for part in ir.parts(statement) if isinstance(part, ir.Slice)]
    if isinstance(statement, ir.Assign) and parts:
        value, target = statement.value, statement.target
        if isinstance(value, ir.Bytes) or list(variables(value)) == list(variables(target)):
            return True
    offsets = flows.sources([part.index for part in parts], variables)
    return any(var.storage is not Storage.INLINE for var in offsets)


def _interval(node: ir.Expr, flows: Flows, seen: frozenset[ir.Var] = frozenset()) -> tuple[float, float]:
    """Bounds on an `int` expression."""
    ends: list[float] = [-inf, inf]
    match node:
        case ir.Const():
            ends = [node.value]
        case ir.Cast(signed=False):
            ends = [0, 2 ** width(node.operand.type) - 1]
        case ir.Ref(var=var) if var not in seen and flows.into[var]:
            ends = [
                end - statement.step * (value is statement.last) if isinstance(statement, ir.For) else end
                for statement, value in flows.into[var]
                for end in _interval(value, flows, seen | {var})
            ]
        case ir.Binary():
            left, right = (_interval(side, flows, seen) for side in (node.left, node.right))
            if node.op == "%" and not node.signed and right[0] > 0:
                ends = [0, right[1] - 1]
            elif node.op in ("/", ">>") and left[0] >= 0 and right[0] > 0:
                ends = [0, left[1]]
            elif node.op in ("+", "-", "*"):
                ends = [
                    a + b if node.op == "+" else a - b if node.op == "-" else a * b
                    for a in left
                    for b in right
                ]
    return (-inf, inf) if any(map(isnan, ends)) else (min(ends), max(ends))
