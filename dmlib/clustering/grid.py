"""Grid-based clustering: dense cells, joined to their neighbours (lecture 3)."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from dmlib.clustering.dbscan import NOISE
from dmlib.engines.grid_cells import join_adjacent_cells, occupied_cells
from dmlib.validation import TableLike, check_count, check_number, numeric_input


class GridClustering(ClusterMixin, BaseEstimator):
    """Cuts each column's range into ``n_intervals`` equal parts, and joins the dense cells that touch.

    A cell is dense when it holds at least ``min_samples`` rows, and touching at a corner is enough. Rows in
    other cells are noise, labelled -1. A value on a grid line belongs to the interval above it, except for
    the column's maximum. Only occupied cells are stored: ``cells_``, ``counts_`` and ``cell_labels_``.

    >>> from dmlib.clustering import GridClustering
    >>> GridClustering(n_intervals=5, min_samples=2).fit_predict([[0], [1], [2], [3], [5], [9], [10]]).tolist()
    [0, 0, 0, 0, -1, 1, 1]
    """

    def __init__(self, n_intervals: int = 10, min_samples: int = 3) -> None:
        self.n_intervals = n_intervals
        self.min_samples = min_samples

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Find the clusters. ``y`` is ignored."""
        check_count("n_intervals", self.n_intervals)
        check_number("n_intervals", self.n_intervals, 1, 10**6)
        check_count("min_samples", self.min_samples)
        points = numeric_input(self, X, fitting=True)

        # Step 1. Cut each column's range into equal intervals.
        self.origin_ = points.min(axis=0)
        self.widths_ = np.ptp(points, axis=0) / self.n_intervals
        cells = self._cells(points)

        # Step 2. Count the rows in each occupied cell.
        self.cells_, self.counts_, cell_of_row = occupied_cells(cells)
        is_dense = self.counts_ >= self.min_samples

        # Step 3. Join the dense cells that have a common side or corner.
        self.cell_labels_ = np.full(len(is_dense), NOISE)
        self.cell_labels_[is_dense] = join_adjacent_cells(self.cells_[is_dense])

        self.labels_ = self.cell_labels_[cell_of_row]
        self.n_clusters_ = int(self.cell_labels_.max()) + 1
        return self

    def _cells(self, points: np.ndarray) -> np.ndarray:
        """Each row's interval in each column, counted from 0."""
        steps = (points - self.origin_) / np.where(self.widths_ > 0, self.widths_, 1)
        return np.minimum(steps + 1e-9, self.n_intervals - 1).astype(int)  # in floats, 0.3 / 0.1 < 3
