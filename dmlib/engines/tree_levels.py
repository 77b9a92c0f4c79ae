"""A growing tree, one level at a time: which training rows are in which node, and how the nodes are split."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dmlib.engines.tree_columns import MISSING, Sample
from dmlib.engines.value_index import ValueIndex

NO_BRANCH = -1
STRIDE = 2**32  # node * STRIDE + code is one number that sorts by node and then by code


@dataclass(frozen=True)
class Splits:
    """The splits of some nodes, as arrays with one entry for each node.

    A number takes branch 1 if it is above the node's ``threshold``, and branch 0 if not.
    A category or a missing value takes the branch that ``routes`` lists for its code.
    """

    branches: np.ndarray  # the number of children, which is 0 for a leaf
    attribute: np.ndarray  # the column that the node tests, if it has children
    threshold: np.ndarray  # NaN unless that column is compared with a number
    routes: np.ndarray  # rows of (node, code, branch)

    @staticmethod
    def none(n_nodes: int) -> "Splits":
        """Nodes that are all leaves."""
        branches = np.zeros(n_nodes, dtype=int)
        return Splits(branches, branches.copy(), np.full(n_nodes, np.nan), np.empty((0, 3), dtype=int))

    def __len__(self) -> int:
        return len(self.branches)

    @staticmethod
    def combined(n_nodes: int, parts: list[tuple[np.ndarray, "Splits"]]) -> "Splits":
        """Each part gives the positions of some nodes, and their splits. The other nodes are leaves."""
        result = Splits.none(n_nodes)
        routes = [result.routes]
        for nodes, splits in parts:
            result.branches[nodes] = splits.branches
            result.attribute[nodes] = splits.attribute
            result.threshold[nodes] = splits.threshold
            if len(splits.routes):
                routes.append(np.column_stack([nodes[splits.routes[:, 0]], splits.routes[:, 1:]]))
        return Splits(result.branches, result.attribute, result.threshold, np.concatenate(routes))

    def updated(self, leaves: np.ndarray, splits: "Splits") -> "Splits":
        """These splits, with new ones for the leaves for which ``leaves`` is true."""
        if leaves.all():
            return splits
        return Splits.combined(len(self), [(np.arange(len(self)), self), (leaves.nonzero()[0], splits)])

    def of_nodes(self, kept: np.ndarray) -> "Splits":
        """The splits of the nodes for which ``kept`` is true, numbered again from 0."""
        nodes = np.flatnonzero(kept)
        routes = self.routes[kept[self.routes[:, 0]]]
        routes[:, 0] = np.searchsorted(nodes, routes[:, 0])
        return Splits(self.branches[nodes], self.attribute[nodes], self.threshold[nodes], routes)

    def branch_taken(self, X: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The branch that each of these rows of X takes at its node, or NO_BRANCH if its code has no route."""
        values = X.ravel()[rows * X.shape[1] + self.attribute[nodes]]
        thresholds = self.threshold[nodes]
        is_above = values > thresholds
        is_compared = is_above | (values <= thresholds)  # false where either is NaN
        branch = is_above.astype(int)
        if not is_compared.all():
            routed = np.flatnonzero(~is_compared)
            branch[routed] = self._route(nodes[routed], values[routed])
        return branch

    def codes_of_branch(self, node: int, branch: int) -> np.ndarray:
        """The codes that ``routes`` sends down one branch of a node, in increasing order."""
        keys, branches = self._sorted_routes
        start, stop = np.searchsorted(keys, [node * STRIDE, (node + 1) * STRIDE])
        return keys[start:stop][branches[start:stop] == branch] % STRIDE

    def _route(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        keys, branches = self._sorted_routes
        wanted = nodes * STRIDE + np.where(np.isnan(values), MISSING, values).astype(np.int64)
        found = np.searchsorted(keys, wanted)
        return np.where(keys[found] == wanted, branches[found], NO_BRANCH)

    @cached_property
    def _sorted_routes(self) -> tuple[np.ndarray, np.ndarray]:
        """The routes' keys in order, and their branches. An extra last key keeps every search inside the array."""
        node, code, branch = np.vstack([self.routes, [len(self), 0, NO_BRANCH]]).T
        keys = node * STRIDE + code
        order = keys.argsort()
        return keys[order], branch[order]


@dataclass(frozen=True)
class Level:
    """Nodes at the same depth, of one tree or of several, and the training rows that are in them."""

    sample: Sample
    # One entry for each row in each tree that has it:
    row: np.ndarray  # its position in the sample
    node: np.ndarray  # the position of its node in this level
    weight: np.ndarray
    size: np.ndarray  # how many of the user's rows it stands for
    # One entry for each node:
    tree: np.ndarray  # the tree that it belongs to
    index: ValueIndex | None = None  # see ``presorted``

    @classmethod
    def root(cls, sample: Sample, rows: np.ndarray | None = None) -> Self:
        """One node that holds all the sample's rows, or only the given ones."""
        rows = np.arange(len(sample.y)) if rows is None else rows
        return cls(sample, rows, np.zeros_like(rows), sample.weight[rows], sample.size[rows], np.arange(1))

    @classmethod
    def roots(cls, sample: Sample, draws: np.ndarray) -> Self:
        """The roots of several trees. Tree t holds ``draws[t, i]`` copies of the user's row i."""
        copies = np.array([np.bincount(sample.position, times) for times in draws])
        tree, row = np.divmod(np.flatnonzero(copies > 0), len(sample.y))
        weight = copies[tree, row]
        return cls(sample, row, tree, weight, weight, np.arange(len(draws)))

    def __len__(self) -> int:
        return len(self.tree)

    def presorted(self) -> Self:
        """This level with its values sorted once, for a caller that will split it with many sets of weights."""
        return replace(self, index=ValueIndex(self.sample, self.row, self.node, len(self), reused=True))

    def reweighted(self, weight: np.ndarray) -> Self:
        """The same rows with other weights, all above 0."""
        return replace(self, weight=weight)

    def value_index(self, attributes: np.ndarray | None = None) -> ValueIndex:
        """The values that each node's rows have, for ``attributes[node]`` or else for every attribute."""
        if self.index is not None and attributes is None:
            return self.index
        return ValueIndex(self.sample, self.row, self.node, len(self), attributes)

    def class_counts(self) -> np.ndarray:
        """``counts[k, node]`` is the total weight of the node's rows of class k."""
        cells = self.sample.y[self.row] * len(self) + self.node
        return np.bincount(cells, self.weight, self.sample.n_classes * len(self)).reshape(-1, len(self))

    def has_at_least(self, n_rows: int) -> np.ndarray | bool:
        """Whether each node that has more than one class has this many rows, whatever their weights."""
        return n_rows <= 2 or np.bincount(self.node, self.size, len(self)) >= n_rows

    def only(self, kept: np.ndarray) -> "Level":
        """The nodes for which ``kept`` is true, numbered again from 0."""
        if kept.all():
            return self
        inside = kept[self.node].nonzero()[0]
        node = (kept.cumsum() - 1)[self.node[inside]]
        return Level(
            self.sample, self.row[inside], node, self.weight[inside], self.size[inside], self.tree[kept]
        )

    def children(self, splits: Splits) -> "Level":
        """The next level: the children of these nodes in order, with the rows that the splits send to them."""
        is_split = splits.branches > 0
        parents = self.only(is_split)
        if parents is not self:
            splits = splits.of_nodes(is_split)
        first_child = splits.branches.cumsum() - splits.branches
        node = first_child[parents.node] + splits.branch_taken(self.sample.X, parents.row, parents.node)
        tree = parents.tree.repeat(splits.branches)
        return Level(self.sample, parents.row, node, parents.weight, parents.size, tree)


class TreeBuilder:
    """Collects the levels of growing trees, and then separates the trees."""

    def __init__(self) -> None:
        self._tree: list[np.ndarray] = []
        self._counts: list[np.ndarray] = []
        self._splits: list[tuple[np.ndarray, Splits]] = []
        self._n_nodes = 0

    def add_nodes(self, level: Level, counts: np.ndarray) -> None:
        """Record the nodes of a level as leaves, with their ``counts[k, node]``."""
        self._tree.append(level.tree)
        self._counts.append(counts.T)
        self._n_nodes += len(level)

    def add_splits(self, chosen: np.ndarray, splits: Splits) -> None:
        """Record the splits of the last level's nodes for which ``chosen`` is true."""
        self._splits.append((self._n_nodes - len(chosen) + chosen.nonzero()[0], splits))

    def trees(self) -> list[tuple[Splits, np.ndarray]]:
        """Each tree's splits and its ``counts[node, k]``, with the nodes numbered level by level."""
        splits = Splits.combined(self._n_nodes, self._splits)
        counts = np.concatenate(self._counts)
        n_trees = len(self._tree[0])
        if n_trees == 1:
            return [(splits, counts)]
        tree = np.concatenate(self._tree)
        return [(splits.of_nodes(tree == t), counts[tree == t]) for t in range(n_trees)]
