"""CART by trying every question on one node at a time, for exercises whose answers depend on the tie rule."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Node:
    """A tree. ``y`` holds its rows' classes as 0, 1, …, and a row may be listed more than once."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray = None
    depth: int = 0
    column: int = None
    goes_left: object = None
    children: list = field(default_factory=list)

    def __post_init__(self):
        self.weights = np.ones(len(self.y)) if self.weights is None else self.weights
        self.counts = np.bincount(self.y, self.weights)

    def leaf(self, row):
        if not self.children:
            return self
        return self.children[0 if self.goes_left(row[self.column]) else 1].leaf(row)

    def predict(self, X):
        return np.array([self.leaf(row).counts.round(12).argmax() for row in X])

    def splits(self):
        return [self, *(node for child in self.children for node in child.splits())] if self.children else []


def gini_mass(counts):
    """Total weight × Gini index, from the ordered pairs of rows whose classes differ."""
    return (counts * (counts.sum(axis=-1, keepdims=True) - counts)).sum(axis=-1) / counts.sum(axis=-1)


def questions(values, y):
    """The questions on one column, and for each the rows that it sends left."""
    if not isinstance(values[0], str | bool):
        distinct = np.unique(values.astype(float))
        cuts = (distinct[:-1] + distinct[1:]) / 2
        return [lambda x, cut=cut: x <= cut for cut in cuts], values.astype(float) <= cuts[:, None]
    # dmlib's conventions: categories are ordered by their share of class 0, and a new one takes the larger branch.
    order = sorted(sorted(set(values)), key=lambda value: np.mean(y[values == value] == 0))
    sides = np.array([np.isin(values, order[:i]) for i in range(1, len(order))])

    def question(i):
        return lambda x: x in order[:i] if x in order else sides[i - 1].mean() >= 0.5

    return [question(i) for i in range(1, len(order))], sides


def split(node, columns):
    """Give the node its best question on these columns, and say whether there was one."""
    found, shares = [], np.eye(len(node.counts))[node.y] * node.weights[:, None] / node.weights.sum()
    for column in columns:
        asked, sides = questions(node.X[:, column], node.y)
        if asked:
            costs = gini_mass(sides @ shares) + gini_mass(~sides @ shares)
            found += zip(costs.round(12), [column] * len(asked), asked, sides, strict=True)
    if found:
        # dmlib's tie rule: the first column tried, and then the first cut.
        _, node.column, node.goes_left, left = min(found, key=lambda option: option[0])
        node.children = [Node(node.X[s], node.y[s], node.weights[s], node.depth + 1) for s in (left, ~left)]
    return bool(found)


def grow(roots, max_depth=None, column_groups=None):
    """Grow the trees breadth first. A node tries each of ``column_groups()`` in turn until one can split it."""
    queue = deque(roots)
    while queue:
        node = queue.popleft()
        if node.depth != max_depth and len(set(node.y)) > 1:
            groups = column_groups() if column_groups else [range(node.X.shape[1])]
            if any(split(node, columns) for columns in groups):
                queue += node.children
    return roots


def coded(table, target):
    """The attributes as Python values, and the classes as their positions in alphabetical order."""
    return table.drop(columns=target).to_numpy(object), np.unique(table[target], return_inverse=True)[1]
