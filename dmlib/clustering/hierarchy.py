"""The tree that AGNES and DIANA both build, and what can be read from it (aula 9).

A tree is stored as SciPy's *linkage matrix*. The n rows are clusters 0 to n - 1, and line i of the matrix
makes cluster n + i. It holds the two clusters joined, the height at which they join, and the new size.
"""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from sklearn.utils.validation import check_is_fitted

from dmlib.clustering.base import OnDissimilarities
from dmlib.clustering.metrics import dissimilarities
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number

FEW_ROWS = 12  # a model with at most this many rows keeps its dissimilarities, for explain()

Join = tuple[int, int, float]  # the first row of each of two clusters, the earlier first, and their height


def linkage_matrix(joins: list[Join]) -> np.ndarray:
    """The joins from lowest to highest. They may come in any order in which a cluster follows its parts."""
    n = len(joins) + 1
    cluster = list(range(n))  # the number of the cluster that starts at each row
    size = [1] * n
    lines = []
    for new, (a, b, height) in enumerate(sorted(joins, key=lambda join: join[2]), start=n):
        size[a] += size[b]
        lines.append([*sorted([cluster[a], cluster[b]]), height, size[a]])
        cluster[a] = new
    return np.array(lines, dtype=float)


def branches(linkage: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """For each join, from the lowest: the rows on its left, those on its right, and its height."""
    n = len(linkage) + 1
    parts = linkage[:, :2].astype(int).tolist()
    size = [1] * n
    for a, b in parts:
        size.append(size[a] + size[b])
    # In the order of the dendrogram's leaves, each cluster's rows are consecutive, from its start.
    start = [0] * len(size)
    for new, (a, b) in reversed(list(enumerate(parts, start=n))):
        start[a] = start[new]
        start[b] = start[new] + size[a]
    leaves = np.argsort(start[:n])
    for (a, b), height in zip(parts, linkage[:, 2], strict=True):
        yield leaves[start[a] : start[b]], leaves[start[b] : start[b] + size[b]], height


def cophenetic(linkage: np.ndarray) -> np.ndarray:
    """The square matrix of the height at which each two rows are first in the same cluster.

    >>> import numpy as np
    >>> from dmlib.clustering import cophenetic
    >>> cophenetic(np.array([[0, 1, 2.0, 2], [2, 3, 5.0, 3]]))[0]
    array([0., 2., 5.])
    """
    heights = np.zeros((len(linkage) + 1,) * 2)
    # From the top down, each cluster's heights to the rows outside it are kept in the line of its first row.
    for left, right, height in reversed(list(branches(linkage))):
        from_left = heights[left[0]]
        from_right = heights[right[0]]
        from_right[:] = from_left  # both parts are at the same height from every row outside their cluster
        from_left[right] = height
        from_right[left] = height
    return heights


def cophenetic_correlation(linkage: np.ndarray, D: TableLike) -> float:
    """How faithful a tree is: Pearson's correlation of its cophenetic heights with the dissimilarities D.

    D is a square matrix, and each pair of rows counts once.

    >>> from dmlib.clustering import Agnes, cophenetic_correlation
    >>> from dmlib.datasets import five_objects
    >>> tree = Agnes(metric="precomputed").fit(five_objects())
    >>> round(cophenetic_correlation(tree.linkage_, five_objects()), 3)
    0.848
    """
    n = len(linkage) + 1
    if np.shape(D) != (n, n):
        template = marked("D must be the square matrix of the tree's {n} rows, not {shape}.")
        raise ValueError(message(template, n=n, shape=np.shape(D)))
    given = squareform(dissimilarities(D, "precomputed"), checks=False)
    if np.ptp(given) == 0 or np.ptp(linkage[:, 2]) == 0:
        template = marked("The correlation is undefined if the dissimilarities or the heights are all equal.")
        raise ValueError(message(template))
    return float(np.corrcoef(given, squareform(cophenetic(linkage), checks=False))[0, 1])


class Hierarchy(OnDissimilarities):
    """The base of AGNES and DIANA, which differ only in how they find the joins."""

    n_clusters: int
    linkage_: np.ndarray
    labels_: np.ndarray
    dissimilarities_: np.ndarray | None

    def _joins(self, D: np.ndarray) -> list[Join]:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        check_count("n_clusters", self.n_clusters)

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Build the whole tree, ``linkage_``, and cut it into ``n_clusters`` to get ``labels_``."""
        self._check_parameters()
        D = self._dissimilarities(X)
        if len(D) < max(2, self.n_clusters):
            template = marked("X needs at least {minimum} rows, but n_samples={n_rows}.")
            raise ValueError(message(template, minimum=max(2, self.n_clusters), n_rows=len(D)))
        self.dissimilarities_ = D.copy() if len(D) <= FEW_ROWS else None
        self.linkage_ = linkage_matrix(self._joins(D))
        self.labels_ = self.cut(self.n_clusters)
        return self

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> np.ndarray:
        """Each row's cluster, for a number of clusters or for a height. A join at exactly that height is kept.

        The clusters are numbered from 0, in the order of their first rows.
        """
        check_is_fitted(self)
        n = len(self.linkage_) + 1
        if (n_clusters is None) == (height is None):
            raise ValueError(message("Give either n_clusters or height."))
        if n_clusters is None:
            check_number("height", height, 0)
            n_clusters = n - int((self.linkage_[:, 2] * (1 - 1e-12) <= height).sum())
        check_count("n_clusters", n_clusters)
        check_number("n_clusters", n_clusters, 1, n)
        # The cut keeps the lowest joins, and join i makes cluster n + i. Each cluster starts with its own label.
        kept_joins = self.linkage_[: n - n_clusters, :2].astype(int).tolist()
        label = list(range(2 * n - 1))
        # From the highest kept join down, both parts take the label of their union, until it reaches the rows.
        for i in reversed(range(len(kept_joins))):
            a, b = kept_joins[i]
            label[a] = label[b] = label[n + i]
        return pd.factorize(np.array(label[:n]))[0]  # the rows' labels, renumbered from 0

    def cluster_name(self, rows: Iterable[int], most: int = FEW_ROWS) -> str:
        """The names of the rows at these positions: "abc" if all names are letters, or else "{0, 1, 2}"."""
        names = [str(self.row_names_[row]) for row in sorted(rows)]
        if len(names) == 1 or all(len(str(name)) == 1 and str(name).isalpha() for name in self.row_names_):
            return "".join(names)
        if len(names) > most:
            names = [*names[:most], f"… +{len(names) - most}"]
        return "{" + ", ".join(names) + "}"
