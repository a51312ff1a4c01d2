"""Graph colouring with move coalescing, for register allocation.

Nodes of low degree are removed first, as in Chaitin's algorithm. The rest are coloured most constrained
first (DSatur), with Kempe chain swaps at a dead end. The same swaps then remove moves.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from random import Random

_ATTEMPTS = 40
_SEARCH_EFFORT = 400_000
"""The most nodes to colour in all attempts together, so that a hopeless program is refused quickly."""
_SWAP_EFFORT = 6000
"""The most edges to look at for one swap, which keeps the whole linear in the size of the graph."""
_NONE = -1


class Uncolourable(Exception):
    def __init__(self, node: int) -> None:
        self.node = node


class Graph:
    def __init__(self, size: int, colours: int) -> None:
        self.colours = colours
        self.neighbours: list[set[int]] = [set() for _ in range(size)]
        self.forbidden = [0] * size
        """A bit for each colour that a node may not have."""
        self.fixed: dict[int, int] = {}
        self.moves: list[tuple[int, int, int]] = []

    def make_symmetric(self) -> None:
        neighbours = self.neighbours
        for node, others in enumerate(neighbours):
            for other in others:
                neighbours[other].add(node)


def colour(graph: Graph) -> list[int]:
    painter = _Painter(graph)
    easy, hard = painter.peel()
    painter.search(hard)
    for node in reversed(easy):
        painter.paint(node, painter.taken(node))
    painter.remove_moves()
    return painter.colours


class _Painter:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.neighbours = graph.neighbours
        self.chance = Random(0)
        self.all = (1 << graph.colours) - 1
        self.colours = [graph.fixed.get(node, _NONE) for node in range(len(graph.neighbours))]
        self.forbidden = list(graph.forbidden)
        for node, chosen in graph.fixed.items():
            for other in self.neighbours[node]:
                self.forbidden[other] |= 1 << chosen
        moves = [
            move for move in graph.moves if move[0] != move[1] and move[1] not in self.neighbours[move[0]]
        ]
        self.moves = sorted(moves, key=lambda move: -move[2])
        self.partners: dict[int, list[int]] = {}
        for one, other, _ in self.moves:
            self.partners.setdefault(one, []).append(other)
            self.partners.setdefault(other, []).append(one)

    def peel(self) -> tuple[list[int], list[int]]:
        """Splits the nodes into those that can always be coloured, in reverse order, and the others."""
        fixed, limit = self.graph.fixed.keys(), self.graph.colours
        degree = {
            node: len(others) - len(fixed & others) + self.forbidden[node].bit_count()
            for node, others in enumerate(self.neighbours)
            if node not in fixed
        }
        easy: list[int] = []
        # The latest node goes first, so that colouring follows the program, which wastes no colour.
        ready = [-node for node, count in degree.items() if count < limit]
        heapify(ready)
        while ready:
            node = -heappop(ready)
            easy.append(node)
            del degree[node]
            for other in degree.keys() & self.neighbours[node]:
                degree[other] -= 1
                if degree[other] == limit - 1:
                    heappush(ready, -other)
        return easy, list(degree)

    def taken(self, node: int) -> int:
        mask = self.forbidden[node]
        for chosen in set(map(self.colours.__getitem__, self.neighbours[node])):
            if chosen != _NONE:
                mask |= 1 << chosen
        return mask

    def paint(self, node: int, taken: int) -> None:
        for partner in self.partners.get(node, ()):
            if self.colours[partner] != _NONE and not taken >> self.colours[partner] & 1:
                self.colours[node] = self.colours[partner]
                return
        self.colours[node] = (~taken & (taken + 1)).bit_length() - 1

    def search(self, hard: list[int]) -> None:
        """Colours the hard nodes. Each retry gives priority to those on which the last one failed."""
        urgency = dict.fromkeys(hard, 0)
        first_stuck = None
        for _ in range(max(2, min(_ATTEMPTS, _SEARCH_EFFORT // (len(hard) + 1) // 8))):
            stuck = self._attempt(urgency, thrifty=first_stuck is not None)
            if not stuck:
                return
            first_stuck = stuck[0] if first_stuck is None else first_stuck
            for node in stuck:
                urgency[node] += 1
            for node in hard:
                self.colours[node] = _NONE
        assert first_stuck is not None
        raise Uncolourable(first_stuck)

    def _attempt(self, urgency: dict[int, int], thrifty: bool) -> list[int]:
        """Returns the nodes left uncoloured. If `thrifty`, picks the least constraining colours."""
        seen = {node: self.forbidden[node] for node in urgency}
        queue = [(-seen[node].bit_count() - urgency[node], node) for node in urgency]
        heapify(queue)
        stuck: list[int] = []
        while queue and len(stuck) < _ATTEMPTS:
            _, node = heappop(queue)
            if seen.pop(node, None) is None:
                continue
            if self.taken(node) == self.all and not self._make_room(node):
                stuck.append(node)
                continue
            taken, later = self.taken(node), seen.keys() & self.neighbours[node]
            if thrifty:
                free = [chosen for chosen in range(self.graph.colours) if not taken >> chosen & 1]
                self.chance.shuffle(free)
                self.colours[node] = max(free, key=lambda c: sum([seen[other] >> c & 1 for other in later]))
            else:
                self.paint(node, taken)
            bit = 1 << self.colours[node]
            for other in later:
                if not seen[other] & bit:
                    seen[other] |= bit
                    heappush(queue, (-seen[other].bit_count() - urgency[other], other))
        return stuck

    def _make_room(self, node: int) -> bool:
        """Frees a colour for a node by swapping it with another among the neighbours that have it."""
        for wanted in range(self.graph.colours):
            if self.forbidden[node] >> wanted & 1:
                continue
            holders = [other for other in self.neighbours[node] if self.colours[other] == wanted]
            for instead in range(self.graph.colours):
                if instead != wanted:
                    others = {other for other in self.neighbours[node] if self.colours[other] == instead}
                    if self._swap(holders, wanted, instead, others, keep_moves=False):
                        return True
        return False

    def _swap(self, start: list[int], one: int, other: int, untouched: set[int], keep_moves: bool) -> bool:
        """Exchanges two colours on some nodes and on all that this forces, if nothing forbids it."""
        colours = self.colours
        chain, waiting, effort = set(start), sorted(start), 0
        while waiting:
            node = waiting.pop()
            new = one + other - colours[node]
            if node in self.graph.fixed or node in untouched or self.forbidden[node] >> new & 1:
                return False
            effort += len(self.neighbours[node])
            if effort > _SWAP_EFFORT:
                return False
            forced = [rival for rival in self.neighbours[node] if colours[rival] == new]
            if keep_moves:
                forced += [mate for mate in self.partners.get(node, ()) if colours[mate] == colours[node]]
            waiting += set(forced) - chain
            chain.update(forced)

        for node in chain:
            colours[node] = one + other - colours[node]
        return True

    def remove_moves(self) -> None:
        for one, other, _ in self.moves:
            for moving, staying in ((one, other), (other, one)):
                if self.colours[moving] != self.colours[staying]:
                    self._swap(
                        [moving], self.colours[moving], self.colours[staying], {staying}, keep_moves=True
                    )
