"""Two ways to find the rows that are nearest to each query."""

import numpy as np
from scipy.spatial import KDTree

BLOCK = 2**18  # numbers held at one time


class TreeSearch:
    """Finds near rows in a k-d tree, which skips whole boxes of rows that are too far away."""

    per_query = 0  # what a query counts for in a block, beyond its neighbours

    def __init__(self, points: np.ndarray, p: float) -> None:
        self.tree, self.p = KDTree(points, leafsize=24, balanced_tree=False), p

    def nearest(self, queries: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ``width`` nearest rows, their distances, and a distance within which there is no other row."""
        distances, rows = self.tree.query(queries, range(1, width + 1), p=self.p)
        return rows, distances, distances[:, -1]


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Where each line's ``count`` smallest values are, with the largest of those last. It spoils the others."""
    if count > 20:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    lines, found = np.arange(len(values)), [values.argmin(axis=1)]
    while len(found) < count:  # for a few, striking out the minimum again and again is quicker
        values[lines, found[-1]] = np.inf
        found.append(values.argmin(axis=1))
    return np.column_stack(found)


class BlockSearch:
    """Finds near rows by one matrix product, since ‖q − x‖² = ‖q‖² − 2 q·x + ‖x‖²."""

    def __init__(self, points: np.ndarray) -> None:
        self.points, self.centre = points, points.mean(axis=0)
        self.per_query = min(len(points), BLOCK // 32)  # a product with fewer than 32 queries is wasteful
        centred = points - self.centre
        self.terms = np.ascontiguousarray([*(-2 * centred.T), (centred**2).sum(axis=1)])

    def nearest(self, queries: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As for the tree. The product loses digits, so it only makes a shortlist, which is then measured."""
        centred = queries - self.centre
        rough = np.column_stack([centred, np.ones(len(queries))]) @ self.terms
        rows = _smallest(rough, width)
        distances = np.linalg.norm(self.points[rows] - queries[:, None], axis=2)
        lengths = (centred**2).sum(axis=1)
        rounding = 4 * len(self.terms) * np.finfo(float).eps * (lengths + self.terms[-1].max())
        clear = rough[np.arange(len(rows)), rows[:, -1]] + lengths - rounding
        order = distances.argsort(axis=1)
        return np.take_along_axis(rows, order, 1), np.sort(distances, axis=1), np.sqrt(clear.clip(0))
