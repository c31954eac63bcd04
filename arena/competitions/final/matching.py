"""Edmonds' search for a larger matching. Trying pairings in turn could take for ever.

A library's would find as large a one, but not always the same. When a Swiss cannot avoid a rematch,
the bots that this search leaves over are those that meet again, so a seed's games depend on it.
"""

from collections import deque
from collections.abc import Callable, Sequence

Allowed = Callable[[int, int], bool]


def augment(root: int, nodes: Sequence[int], allowed: Allowed, mates: dict[int, int]) -> bool:
    """Give `root` a mate, while all who have one keep one. If none can, `mates` is untouched."""
    tree = _Tree(root, nodes, mates)
    nodes = sorted(nodes, key=mates.__contains__)  # a free node ends the search, so they go first
    while tree.waiting:
        node = tree.waiting.popleft()
        for other in nodes:
            same = tree.base[node] == tree.base[other]
            if same or mates.get(node) == other or not allowed(node, other):
                continue
            if other in tree.outer:
                tree.merge_cycle(node, other)
            elif other not in tree.came_from:
                tree.came_from[other] = node
                if other not in mates:
                    tree.swap_mates_from(other)
                    return True
                tree.reach(mates[other])
    return False


class _Tree:
    """The paths from the root on which every second step is from a node to its mate."""

    def __init__(self, root: int, nodes: Sequence[int], mates: dict[int, int]) -> None:
        self.root, self.mates = root, mates
        self.base = {node: node for node in nodes}  # of the odd cycle that a node is merged into
        self.came_from: dict[int, int] = {}
        self.outer = {root}  # an even number of steps away
        self.waiting = deque([root])

    def reach(self, node: int) -> None:
        if node not in self.outer:
            self.outer.add(node)
            self.waiting.append(node)

    def merge_cycle(self, end: int, other_end: int) -> None:
        """A path can go round an odd cycle either way, so all its nodes are outer."""
        above = set(self._bases_to_root(end))
        top, cycle = (
            next(node for node in self._bases_to_root(other_end) if node in above),
            set[int](),
        )
        for start, across in (end, other_end), (other_end, end):
            node, before = start, across
            while self.base[node] != top:
                cycle |= {self.base[node], self.base[self.mates[node]]}
                self.came_from[node], before = before, self.mates[node]
                node = self.came_from[before]
        for node, base in self.base.items():
            if base in cycle:
                self.base[node] = top
                self.reach(node)

    def swap_mates_from(self, end: int) -> None:
        node: int | None = end
        while node is not None:
            before = self.came_from[node]
            freed = self.mates.get(before)
            self.mates[node], self.mates[before] = before, node
            node = freed

    def _bases_to_root(self, node: int) -> list[int]:
        path = [self.base[node]]
        while path[-1] != self.root:
            path.append(self.base[self.came_from[self.mates[path[-1]]]])
        return path
