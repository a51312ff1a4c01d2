"""SAT sweeping: merges the equal subterms of two computations, so that the solver only ever sees one small
step.

Words that are equal on a few samples are candidates. Each pair is proved equal with everything further back
taken to be arbitrary, and then made one node, which lets the normal form carry on from there.
"""

from __future__ import annotations

from collections.abc import Sequence
from time import monotonic

from jazzlab.checks.deciding.solver import satisfy
from jazzlab.checks.symbolic.graph import Graph
from jazzlab.checks.symbolic.node import Form, Node, Sample, cone, evaluate

_WINDOWS = (0, 16, 96)
_SECONDS_FOR_A_STEP = 0.5


def sweep(roots: Sequence[Node], samples: Sequence[Sample], seconds: float) -> list[Node]:
    """Formulas equivalent to `roots`, in which subterms that are proved equal are shared."""
    old = roots[0].graph
    graph = Graph(old.budget, old.grain, old.forget_carries)
    nodes, deadline = cone(roots), monotonic() + seconds
    runs = [evaluate(nodes, sample) for sample in samples]
    first_with: dict[tuple[int, ...], Node] = {}
    copies: dict[Node, Node] = {}
    for node in nodes:
        copy = graph.remake(node, [copies[argument] for argument in node.arguments])
        values = [run[node].value for run in runs]
        if len(set(values)) > 1:
            twin = first_with.setdefault((node.bits, *values), copy)
            if twin is not copy and monotonic() < deadline and _equal_locally(twin, copy):
                copy = twin
        copies[node] = copy
    return [copies[root] for root in roots]


def _equal_locally(a: Node, b: Node) -> bool:
    shared = set(cone([a])) & set(cone([b]))
    for window in _WINDOWS:
        opaque = _frontier(a, b, shared, window)
        answer = satisfy([~a.eq(b)], _SECONDS_FOR_A_STEP, opaque)
        if not isinstance(answer, dict) or not opaque:
            return answer == "impossible"
    return False


def _frontier(a: Node, b: Node, shared: set[Node], window: int) -> set[Node]:
    """Opens what only one side uses, and then the latest `window` nodes of what both use."""
    opened = set(cone([a, b], shared.__contains__))
    edge = {argument for node in opened for argument in node.arguments if argument in shared} | (
        {a, b} & shared
    )
    for _ in range(window):
        if closed := [node for node in edge if node.arguments]:
            latest = max(closed, key=lambda node: node.number)
            edge = edge - {latest} | set(latest.arguments)
    return {node for node in edge if node.form not in (Form.CONSTANT, Form.VARIABLE)}
