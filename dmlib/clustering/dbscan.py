"""DBSCAN: clusters as dense regions (lecture 3)."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from dmlib.engines.connected_points import connected_groups
from dmlib.engines.radius_search import has_neighbours, nearest_within
from dmlib.validation import TableLike, check_count, check_number, check_size, numeric_input, row_names

NOISE = -1


def dbscan(X: np.ndarray, radius: float, min_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cluster, and whether it is a core row."""
    labels = np.full(len(X), NOISE)

    # Step 1. A core row has at least min_samples rows within the radius, counting itself.
    is_core = has_neighbours(X, X, radius, min_samples)
    core_rows = X[is_core]

    # Step 2. Core rows within the radius of each other are in the same cluster.
    core_labels = connected_groups(core_rows, radius)
    labels[is_core] = core_labels

    # Step 3. Any other row with a core row within the radius is a border row, and joins the nearest one.
    others = np.flatnonzero(~is_core)
    nearest_core = nearest_within(core_rows, X[others], radius)
    is_border = nearest_core >= 0
    labels[others[is_border]] = core_labels[nearest_core[is_border]]

    # The remaining rows are noise.
    return labels, is_core


class DBSCAN(ClusterMixin, BaseEstimator):
    """Grows clusters from the rows that have at least ``min_samples`` rows within a distance ``eps``.

    These are the *core* rows. The count includes the row itself and any row at exactly ``eps``. Core rows
    within ``eps`` of each other are in the same cluster. Another row within ``eps`` of a core row is a *border*
    row, and joins the nearest; a tie is decided by the coordinates, never by the order of the rows.
    The rest is *noise*, labelled -1. ``kinds_`` says which each row is. Distances are Euclidean.

    >>> from dmlib.clustering import DBSCAN
    >>> model = DBSCAN(eps=1, min_samples=3).fit([[0], [1], [2], [5]])
    >>> model.labels_.tolist(), model.kinds_.tolist()
    ([0, 0, 0, -1], ['border', 'core', 'border', 'noise'])
    """

    def __init__(self, eps: float = 0.5, min_samples: int = 5) -> None:
        self.eps = eps
        self.min_samples = min_samples

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Find the clusters. ``y`` is ignored."""
        check_number("eps", self.eps, 0, above=True)
        check_count("min_samples", self.min_samples)
        self.X_ = check_size(numeric_input(self, X, fitting=True)).copy()
        self.row_names_ = row_names(X, len(self.X_))
        # The radius is slightly above eps because, in floats, 0.4 - 0.1 > 0.3. Its square must not round to 0.
        self.radius_ = max(self.eps * (1 + 1e-9), 1e-150)
        self.labels_, is_core = dbscan(self.X_, self.radius_, self.min_samples)
        self.core_sample_indices_ = np.flatnonzero(is_core)
        self.kinds_ = np.select([is_core, self.labels_ != NOISE], ["core", "border"], "noise")
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self
