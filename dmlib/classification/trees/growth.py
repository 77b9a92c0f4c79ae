"""Growing CART trees a level at a time, one alone or several side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from dmlib.classification.trees.impurity import CRITERIA
from dmlib.classification.trees.structure import Tree
from dmlib.engines.split_search import Cuts, Lines, Rows, best_cuts
from dmlib.engines.tree_columns import Sample
from dmlib.validation import check_choice, check_count, check_limit

MOST_CELLS = 10**8  # rows × attributes × classes: the size of the table of counts for one level


@dataclass(frozen=True)
class Grower:
    """The rows and the settings from which trees are grown."""

    sample: Sample
    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_features: int | None = None  # in a forest, how many attributes each node draws with ``rng``
    rng: Any = None

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion, CRITERIA)
        check_limit("max_depth", self.max_depth, 0)
        check_count("min_samples_split", self.min_samples_split, 2)
        check_count("min_samples_leaf", self.min_samples_leaf)
        if self.cells > MOST_CELLS:
            raise ValueError(
                f"Rows × attributes × classes is {self.cells:,}, and a tree takes at most {MOST_CELLS:,}. "
                f"Use a sample of the rows, and check that y really has {self.sample.n_classes} classes."
            )

    @property
    def cells(self) -> int:
        return len(self.sample.y) * (self.max_features or len(self.sample.codes)) * self.sample.n_classes

    def tree(self, weight: np.ndarray) -> Tree:
        """One tree, on the sample's rows with these weights."""
        return self.trees(weight[None], self.sample.size[None])[0]

    def trees(self, weights: np.ndarray, sizes: np.ndarray) -> list[Tree]:
        """One tree for each line of weights. ``sizes`` says how many rows each weight stands for."""
        root, row = np.indices(weights.shape).reshape(2, -1)
        rows = Rows(row, root, weights.ravel(), sizes.ravel()).where(weights.ravel() > 0)
        levels, owners = zip(*self._levels(rows, len(weights)), strict=True)
        together = Tree(*(np.concatenate([getattr(t, field.name) for t in levels]) for field in fields(Tree)))
        if len(weights) == 1:
            return [together]
        owner = np.concatenate(owners)
        return [together.part(owner == t, together.branches > 0) for t in range(len(weights))]

    def _levels(self, rows: Rows, n_trees: int) -> Iterator[tuple[Tree, np.ndarray]]:
        """Each level's nodes, and the tree that each belongs to. ``rows.node`` counts within the level."""
        owner, depth, above = np.arange(n_trees), 0, 0
        while len(owner):
            level, rows = self._level(rows, len(owner), depth)
            level.routes[:, 0] += above
            yield level, owner
            owner, depth, above = np.repeat(owner, level.branches), depth + 1, above + len(owner)

    def _level(self, rows: Rows, n_nodes: int, depth: int) -> tuple[Tree, Rows]:
        """Split the nodes that can be split, and hand their rows to the next level."""
        cells, size = self.sample.y[rows.row] * n_nodes + rows.node, self.sample.n_classes * n_nodes
        counts = np.bincount(cells, rows.weight, size).reshape(-1, n_nodes)
        level = Tree.of_leaves(counts.T)
        if depth == self.max_depth:
            return level, rows
        waiting, branch = self._may_split(rows, counts), np.zeros(len(rows.row), int)
        # Running sums pass through many nodes. Scaled to about 1 each, a light node is not lost in the rounding.
        scaled = rows._replace(weight=rows.weight * (0.5 ** np.frexp(counts.sum(axis=0))[1])[rows.node])
        for tried in self._attributes(waiting):
            asked = waiting[rows.node]
            cuts = self._cuts(scaled.where(asked), tried)
            level.branches[cuts.node], waiting[cuts.node], branch[asked] = 2, False, cuts.branch
            level.attribute[cuts.node], level.threshold[cuts.node] = cuts.attribute, cuts.threshold
            level = replace(level, routes=np.vstack([level.routes, cuts.routes]))
        below = rows._replace(node=(level.first_child - 1)[rows.node] + branch)
        return level, below.where((level.branches > 0)[rows.node])

    def _cuts(self, rows: Rows, tried: np.ndarray) -> Cuts:
        whole = len(tried) == 1 and len(rows.row) == len(self.sample.y) and self.max_features is None
        lines = self._root_lines if whole else Lines.of(self.sample, rows, tried)
        return best_cuts(self.sample, rows, lines, CRITERIA[self.criterion], self.min_samples_leaf)

    def _may_split(self, rows: Rows, counts: np.ndarray) -> np.ndarray:
        mixed = (counts > 0).sum(axis=0) > 1
        if self.min_samples_split == 2:
            return mixed
        return mixed & (np.bincount(rows.node, rows.size) >= self.min_samples_split)

    def _attributes(self, waiting: np.ndarray) -> Iterator[np.ndarray]:
        """The attributes that each node tries: all, or a random few, and more while it is still ``waiting``."""
        p = len(self.sample.codes)
        order, step = np.tile(np.arange(p), (len(waiting), 1)), self.max_features or p
        if self.max_features:
            order[waiting] = self.rng.random_sample((waiting.sum(), p)).argsort(axis=1)
        for start in range(0, p, step):
            if waiting.any():
                yield np.ascontiguousarray(order[:, start : start + step])

    @cached_property
    def _root_lines(self) -> Lines:
        """The root's lines do not depend on the weights, so boosting sorts once for all its rounds."""
        sample = self.sample
        rows = Rows(np.arange(len(sample.y)), np.zeros_like(sample.y), sample.weight, sample.size)
        return Lines.of(sample, rows, np.arange(len(sample.codes))[None])
