"""Whether clusters appear again in other rows, for the clustering template.

``assign_clusters`` is the third step of aula 12's stability check, whose other steps are in the notebook.
``cluster_recovery`` is a similar check for each cluster separately, which the template explains.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.base import ClusterMixin

from dmlib.clustering.dbscan import DBSCAN, NOISE
from dmlib.validation import TableLike, matrix


def assign_clusters(model: ClusterMixin, fitted_rows: TableLike, X: TableLike) -> np.ndarray:
    """Place the rows of X in the clusters that a model found in ``fitted_rows``.

    A model that has ``predict`` uses it. For DBSCAN a row joins the nearest core row within ``eps``, or is
    noise. For the other methods it joins the nearest fitted row, by Euclidean distance.

    >>> from dmlib.clustering import DBSCAN, assign_clusters
    >>> rows = [[0], [1], [8], [9]]
    >>> assign_clusters(DBSCAN(1, 2).fit(rows), rows, [[1.5], [4], [7.5]]).tolist()
    [0, -1, 1]
    """
    if hasattr(model, "predict"):
        return model.predict(X)
    rows = matrix(fitted_rows)
    labels = model.labels_
    radius = np.inf
    if isinstance(model, DBSCAN):
        rows = rows[model.core_sample_indices_]
        labels = labels[model.core_sample_indices_]
        radius = model.radius_
    nearest = KDTree(rows).query(matrix(X), distance_upper_bound=radius)[1]
    return np.append(labels, NOISE)[nearest]  # nearest is len(rows) where no row is within the radius


def cluster_recovery(labels: ArrayLike, others: ArrayLike) -> pd.Series:
    r"""For each cluster A of ``labels``, its largest Jaccard coefficient with a cluster B of ``others``.

    The coefficient is :math:`|A \cap B| / |A \cup B|`, and is 1 if the second partition has the same cluster.
    Noise (label -1) is not a cluster.

    >>> from dmlib.clustering import cluster_recovery
    >>> cluster_recovery([0, 0, 0, 1], [5, 5, 7, 7]).round(2).to_dict()
    {0: 0.67, 1: 0.5}
    """
    both = pd.crosstab(np.asarray(labels), np.asarray(others), rownames=["cluster"])
    either = np.add.outer(both.sum(axis=1).to_numpy(), both.sum(axis=0).to_numpy()) - both
    return (both / either).drop(index=NOISE, columns=NOISE, errors="ignore").max(axis=1).fillna(0.0)
