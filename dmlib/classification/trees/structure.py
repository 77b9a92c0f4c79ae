"""The tree that ID3, CART and CHAID all produce, and how a row goes from its root to a leaf (aula 3)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from dmlib.engines.tree_levels import NO_BRANCH, Splits
from dmlib.numerics import TIE


class Tree:
    """A tree as arrays with one entry for each node. The root is node 0, and the others follow level by level."""

    def __init__(self, splits: Splits, counts: np.ndarray) -> None:
        self.splits = splits
        self.counts = counts  # counts[node, k] is the weight of the node's training rows of class k
        self.branches = splits.branches  # the number of children, which is 0 for a leaf
        self.attribute = splits.attribute  # the column that the node tests, if it has children
        self.threshold = splits.threshold  # NaN unless that column is compared with a number

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def first_child(self) -> np.ndarray:
        """Each node's first child. Its other children have the following numbers."""
        return 1 + self.branches.cumsum() - self.branches

    @cached_property
    def parent(self) -> np.ndarray:
        """Each node's parent, or -1 for the root."""
        return np.append(-1, np.repeat(np.arange(len(self)), self.branches))

    @cached_property
    def proportions(self) -> np.ndarray:
        """The proportion of each class among each node's training rows."""
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    def children(self, node: int) -> range:
        """The children of one node."""
        return range(self.first_child[node], self.first_child[node] + self.branches[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [int(node)]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def codes_into(self, node: int) -> np.ndarray:
        """The codes of the categories, bins and missing values that go to this node from its parent."""
        parent = self.parent[node]
        return self.splits.codes_of_branch(parent, node - self.first_child[parent])

    def descend(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each level, the rows of X that reach it and the node that each is in.

        A value that a node never saw in training follows the branch that most training rows took.
        """
        has_children = self.branches > 0
        rows = np.arange(len(X))
        nodes = np.zeros_like(rows)
        while True:
            yield rows, nodes
            continuing = has_children[nodes].nonzero()[0]
            if len(continuing) == 0:
                return
            if len(continuing) < len(rows):
                rows = rows[continuing]
                nodes = nodes[continuing]
            branch = self.splits.branch_taken(X, rows, nodes)
            if branch.min() == NO_BRANCH:
                branch = np.where(branch == NO_BRANCH, self._largest_branch[nodes], branch)
            nodes = self.first_child[nodes] + branch

    def leaves(self, X: np.ndarray) -> np.ndarray:
        """The leaf that each row of X ends in."""
        leaves = np.zeros(len(X), dtype=int)
        for rows, nodes in self.descend(X):
            leaves[rows] = nodes
        return leaves

    @cached_property
    def _largest_branch(self) -> np.ndarray:
        """For each node that has children, the branch with the most weight. A tie goes to the first."""
        weight = self.counts.sum(axis=1)
        fraction_of_parent = np.round(weight[1:] / weight[self.parent[1:]] / TIE)
        largest_first = 1 + np.lexsort((-fraction_of_parent, self.parent[1:]))
        return np.append(largest_first, 0)[self.first_child - 1] - self.first_child

    def subtree(self, is_split: np.ndarray) -> "Tree":
        """The tree that is left when every node for which ``is_split`` is false becomes a leaf."""
        kept = np.ones(len(self), dtype=bool)
        for node, parent in enumerate(self.parent[1:], start=1):
            kept[node] = kept[parent] and is_split[parent]
        routes = self.splits.routes[is_split[self.splits.routes[:, 0]]]
        splits = replace(self.splits, branches=self.branches * is_split, routes=routes)
        return Tree(splits.of_nodes(kept), self.counts[kept])
