"""The tree that CART, ID3 and CHAID all produce, and how rows find their way down it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmlib.engines.tree_columns import MISSING
from dmlib.numerics import TIE

STRIDE = 2**32  # node * STRIDE + code is one number that sorts by node and then by code


@dataclass(frozen=True)
class Tree:
    """A tree as arrays with one entry for each node. The root is node 0, and the others follow level by level.

    A number takes branch 1 if it is above the node's ``threshold``, and branch 0 if not. A category or a
    missing value takes the branch listed in ``routes``, or else the one that most training rows took.
    """

    counts: np.ndarray  # counts[node, k]: the weight of the training rows of class k
    branches: np.ndarray  # how many children: none at a leaf
    attribute: np.ndarray  # the column that the node asks about, if it has children
    threshold: np.ndarray  # NaN unless that column is compared with a number
    routes: np.ndarray  # rows of (node, code, branch)

    @classmethod
    def of_leaves(cls, counts: np.ndarray) -> "Tree":
        """Nodes that ask nothing yet."""
        branches, attribute = np.zeros((2, len(counts)), int)
        return cls(counts, branches, attribute, np.full(len(counts), np.nan), np.empty((0, 3), int))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def first_child(self) -> np.ndarray:
        return 1 + self.branches.cumsum() - self.branches

    @cached_property
    def parent(self) -> np.ndarray:
        return np.append(-1, np.repeat(np.arange(len(self)), self.branches))

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.branches[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [int(node)]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def codes_into(self, node: int) -> np.ndarray:
        """The codes that ``routes`` sends to this node from its parent."""
        keys, branches = self._listed
        parent = self.parent[node]
        own = slice(*np.searchsorted(keys, [parent * STRIDE, (parent + 1) * STRIDE]))
        return keys[own][branches[own] == node - self.first_child[parent]] % STRIDE

    @cached_property
    def _listed(self) -> tuple[np.ndarray, np.ndarray]:
        """The routes sorted for searching, with a last key that no search can pass."""
        node, code, branch = np.vstack([self.routes, [len(self), 0, 0]]).T
        keys = node * STRIDE + code
        order = keys.argsort()
        return keys[order], branch[order]

    @cached_property
    def _largest_branch(self) -> np.ndarray:
        weight = self.counts.sum(axis=1)
        share = np.round(weight[1:] / weight[self.parent[1:]] / TIE)
        by_size = 1 + np.lexsort((-share, self.parent[1:]))
        return np.append(by_size, 0)[self.first_child - 1] - self.first_child

    def _look_up(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        keys, branches = self._listed
        wanted = nodes * STRIDE + np.where(np.isnan(values), MISSING, values).astype(np.int64)
        found = np.searchsorted(keys, wanted)
        return np.where(keys[found] == wanted, branches[found], self._largest_branch[nodes])

    def descend(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each level, the rows that get that far and the node that each is in."""
        rows, nodes, cells = np.arange(len(X)), np.zeros(len(X), dtype=int), X.ravel()
        asks = self.branches > 0
        yield rows, nodes
        while len(going := asks[nodes].nonzero()[0]):
            if len(going) < len(rows):
                rows, nodes = rows[going], nodes[going]
            values, limits = cells[rows * X.shape[1] + self.attribute[nodes]], self.threshold[nodes]
            children = self.first_child[nodes] + (values > limits)
            if (listed := np.isnan(values) | np.isnan(limits)).any():
                children[listed] += self._look_up(nodes[listed], values[listed])
            yield rows, (nodes := children)

    def leaves(self, X: np.ndarray) -> np.ndarray:
        """The leaf that each row ends in."""
        ends = np.zeros(len(X), dtype=int)
        for rows, nodes in self.descend(X):
            ends[rows] = nodes
        return ends

    def part(self, kept: np.ndarray, splitting: np.ndarray) -> "Tree":
        """The tree of the ``kept`` nodes, in which only those that are ``splitting`` have children."""
        nodes = np.flatnonzero(kept)
        routes = self.routes[(kept & splitting)[self.routes[:, 0]]]
        routes[:, 0] = np.searchsorted(nodes, routes[:, 0])
        branches = self.branches[nodes] * splitting[nodes]
        return Tree(self.counts[nodes], branches, self.attribute[nodes], self.threshold[nodes], routes)
