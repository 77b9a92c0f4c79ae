"""DBSCAN: clusters as dense regions (lecture 3)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin

from dmlib.engines.connected_points import chained_groups, nearest
from dmlib.validation import check_count, check_number, numeric_input, row_names

NOISE = -1


class DBSCAN(ClusterMixin, BaseEstimator):
    """Grows clusters from the rows that have at least ``min_samples`` rows within a distance ``eps``.

    These are the *core* rows. The count includes the row itself and any row at exactly ``eps``. Core rows
    within ``eps`` of each other share a cluster. Another row within ``eps`` of a core row is a *border*
    row, and joins the nearest; a tie is settled by the coordinates, never by the order of the rows.
    The rest is *noise*, labelled -1. ``kinds_`` says which each row is. Distances are Euclidean.

    >>> model = DBSCAN(eps=1, min_samples=3).fit([[0], [1], [2], [5]])
    >>> model.labels_.tolist(), model.kinds_.tolist()
    ([0, 0, 0, -1], ['border', 'core', 'border', 'noise'])
    """

    def __init__(self, eps: float = 0.5, min_samples: int = 5) -> None:
        self.eps = eps
        self.min_samples = min_samples

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the core rows, chain them into clusters, and attach the border rows."""
        check_number("eps", self.eps, 0, above=True)
        check_count("min_samples", self.min_samples)
        points = numeric_input(self, X, fitting=True)
        self.reach_ = max(self.eps * (1 + 1e-9), 1e-150)  # 0.4 - 0.1 is a hair above 0.3; and it gets squared
        core = self._is_core(points)
        self.labels_ = np.full(len(points), NOISE)
        self.labels_[core] = pd.factorize(chained_groups(points[core], self.reach_))[0]
        self._attach_borders(points, core)
        self.core_sample_indices_, self.n_clusters_ = np.flatnonzero(core), int(self.labels_.max()) + 1
        self.kinds_ = np.select([core, self.labels_ != NOISE], ["core", "border"], "noise")
        self.X_, self.row_names_ = points.copy(), row_names(X, len(points))
        return self

    def _is_core(self, points: np.ndarray) -> np.ndarray:
        """A row has enough neighbours when the last one that it needs is within reach."""
        needed = min(self.min_samples, len(points) + 1)
        return nearest(points, points, [needed], self.reach_)[:, 0] >= 0

    def _attach_borders(self, points: np.ndarray, core: np.ndarray) -> None:
        if core.any():
            cores = np.flatnonzero(core)[np.lexsort(points[core].T)]
            closest = nearest(points[cores], points[~core], [1], self.reach_)[:, 0]
            self.labels_[~core] = np.where(closest >= 0, self.labels_[cores[closest]], NOISE)
