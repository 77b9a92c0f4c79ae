"""Choosing k and the method, against a baseline with no clusters.

Aula 12 introduces the twins. The clustering template explains the rule that chooses among the candidates.
"""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin, clone

from dmlib.clustering.dbscan import NOISE
from dmlib.clustering.quality import silhouette_widths
from dmlib.engines.covariance import square_root
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, matrix

SILHOUETTE_ROWS = 2000


def gaussian_twin(X: TableLike, random_state: int = 0) -> np.ndarray:
    """As many simulated rows as X has, from one Gaussian distribution with X's means and covariances.

    >>> import numpy as np
    >>> from dmlib.clustering import gaussian_twin
    >>> twin = gaussian_twin([[0, 0], [1, 2], [2, 4]])
    >>> np.allclose(twin[:, 1], 2 * twin[:, 0], atol=1e-6)
    True
    """
    rows = matrix(X)
    covariance = np.atleast_2d(np.cov(rows, rowvar=False))
    independent = np.random.RandomState(random_state).standard_normal(rows.shape)
    # Any square root of the covariance matrix gives the columns those covariances. The lesson uses the Cholesky
    # factor, which cannot be computed if a column is constant or the columns are collinear. This one always can.
    return rows.mean(axis=0) + independent @ square_root(covariance)


def widths_with_noise(X: TableLike, labels: ArrayLike) -> np.ndarray:
    """Each row's silhouette width. It is 0 for noise (label -1), and for all rows if there is only one cluster.

    >>> from dmlib.clustering import widths_with_noise
    >>> widths_with_noise([[0], [2], [10], [50]], [0, 0, 1, -1]).tolist()
    [0.8, 0.75, 0.0, 0.0]
    """
    rows = matrix(X)
    labels = np.asarray(labels)
    widths = np.zeros(len(rows))
    inside = labels != NOISE
    if len(set(labels[inside])) > 1:
        widths[inside] = silhouette_widths(rows[inside], labels[inside])["width"]
    return widths


def _mean_width(rows: np.ndarray, labels: np.ndarray) -> float:
    sample = np.random.RandomState(0).permutation(len(rows))[:SILHOUETTE_ROWS]
    return float(widths_with_noise(rows[sample], labels[sample]).mean())


def _against_twins(method: ClusterMixin, rows: np.ndarray, twins: list[np.ndarray]) -> dict[str, float]:
    labels = clone(method).fit_predict(rows)
    sizes = np.unique(labels[labels != NOISE], return_counts=True)[1]
    baseline = pd.Series([_mean_width(twin, clone(method).fit_predict(twin)) for twin in twins])
    return {
        "clusters": len(sizes),
        "smallest": min(sizes, default=0) / len(rows),
        "silhouette": _mean_width(rows, labels),
        "twins": baseline.mean(),
        "twins_sd": baseline.std(),
    }


def compare_with_twins(
    X: TableLike, candidates: Mapping[Hashable, ClusterMixin], n_twins: int = 10
) -> pd.DataFrame:
    """Apply each candidate to X and to the same :func:`gaussian_twin` tables, which have no clusters.

    A candidate's row has its number of ``clusters``, the proportion of the rows in the ``smallest``, its mean
    ``silhouette``, the mean and the standard deviation of that on the twins (``twins``, ``twins_sd``), and the
    ``excess``. That is its silhouette minus the highest ``twins`` of the candidates with as many clusters, so a
    method gains nothing by doing badly on the twins. Silhouettes are measured on a sample of at most 2000 rows.

    >>> import numpy as np
    >>> from dmlib.clustering import KMeans, choose_clustering, compare_with_twins
    >>> X = np.repeat([0, 10, 20], 20)[:, None] + np.linspace(0, 1, 60)[:, None]
    >>> int(choose_clustering(compare_with_twins(X, {k: KMeans(k) for k in (2, 3, 4)})))
    3
    """
    check_count("n_twins", n_twins, 2)
    rows = matrix(X)
    twins = [gaussian_twin(rows, seed) for seed in range(n_twins)]
    results = [_against_twins(method, rows, twins) for method in candidates.values()]
    table = pd.DataFrame(results, pd.Index(list(candidates)))
    return table.assign(excess=table["silhouette"] - table.groupby("clusters")["twins"].transform("max"))


def choose_clustering(comparison: pd.DataFrame, min_size: float = 0) -> Hashable:
    """The first candidate of :func:`compare_with_twins` whose excess is within one ``twins_sd`` of the best.

    So list the candidates from the simplest to the most complex. Those with fewer than two clusters, or with
    a cluster of less than the proportion ``min_size`` of the rows, do not compete. One is chosen even if no
    excess is positive: it then divides the rows, and is no evidence of separate groups.

    >>> import pandas as pd
    >>> from dmlib.clustering import choose_clustering
    >>> table = {"clusters": [2, 3], "smallest": 0.2, "excess": [0.19, 0.2], "twins_sd": 0.02}
    >>> choose_clustering(pd.DataFrame(table, index=["k = 2", "k = 3"]))
    'k = 2'
    """
    usable = comparison[(comparison["clusters"] > 1) & (comparison["smallest"] >= min_size)]
    if usable.empty:
        template = marked(
            "No candidate gives two or more clusters that each have {min_size:.0%} of the rows or more. "
            "Look for outliers, lower the minimum size, or try other candidates."
        )
        raise ValueError(message(template, min_size=min_size))
    best = usable.iloc[usable["excess"].argmax()]
    return usable.index[usable["excess"] >= best["excess"] - best["twins_sd"]][0]
