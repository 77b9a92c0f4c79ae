"""AGNES, agglomerative nesting: keep merging the two closest clusters (aula 9)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dmlib.clustering.hierarchy import FEW_ROWS, Hierarchy, Join, branches
from dmlib.engines.neighbour_chain import ClusterTable
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_choice

LINKAGES = ("single", "complete", "average", "ward")


def agnes(D: np.ndarray, linkage: str) -> Iterator[Join]:
    """Each merge, with its height. A cluster is known by its first row. D is overwritten.

    The lesson merges the closest pair of all. Here any two clusters that are each other's nearest may merge,
    which is faster: no other merge can bring a cluster nearer to them, so the lesson merges them too, sooner
    or later. ``fit`` then sorts the merges by height, which is the lesson's order.
    """
    table = ClusterTable(D)  # each row starts as a cluster
    sizes = np.ones(len(D))
    for _ in range(len(D) - 1):
        # Step 1. Find two clusters that are each other's nearest. Their dissimilarity is the height.
        a, b = table.mutual_nearest_pair()
        yield a, b, D[a, b]

        # Step 2. Merge them, and compute the dissimilarity from the new cluster to each of the others.
        table.merge(a, b, merged_row(D, sizes, a, b, linkage))
        sizes[a] += sizes[b]


def merged_row(D: np.ndarray, sizes: np.ndarray, a: int, b: int, linkage: str) -> np.ndarray:
    """The dissimilarity from the union of clusters a and b to each cluster (Lance and Williams' update)."""
    if linkage == "single":
        return np.minimum(D[a], D[b])
    if linkage == "complete":
        return np.maximum(D[a], D[b])
    if linkage == "average":
        row = (sizes[a] * D[a] + sizes[b] * D[b]) / (sizes[a] + sizes[b])
    else:
        row = ward_heights(D, sizes, a, b)
    # The union is never nearer to a cluster than both of its parts. This keeps that true after rounding.
    return np.maximum(row, np.minimum(D[a], D[b]))


def ward_heights(D: np.ndarray, sizes: np.ndarray, a: int, b: int) -> np.ndarray:
    """Ward's height √(2Δ) between the union of clusters A and B, and each cluster C.

    The lesson computes Δ from the clusters' means. The union's mean is (n_A m_A + n_B m_B) / (n_A + n_B), and
    putting that in the lesson's formula gives the new Δ from three that are known:

        Δ(A ∪ B, C) = [(n_A + n_C) Δ(A, C) + (n_B + n_C) Δ(B, C) - n_C Δ(A, B)] / (n_A + n_B + n_C).

    A squared height is 2Δ, so the squared heights follow the same formula.
    """
    n_a, n_b, n_c = sizes[a], sizes[b], sizes
    numerator = (n_a + n_c) * D[a] ** 2 + (n_b + n_c) * D[b] ** 2 - n_c * D[a, b] ** 2
    return np.sqrt(abs(numerator) / (n_a + n_b + n_c))  # it can be negative where C no longer exists


@dataclass(frozen=True)
class Stage:
    """Clusters as lists of rows, their dissimilarities (infinite on the diagonal), and the two that merge next."""

    clusters: list[list[int]]
    D: np.ndarray
    a: int
    b: int


class Agnes(Hierarchy):
    r"""Starts with each row alone, and merges the two closest clusters until one is left.

    ``linkage`` says how far apart clusters A and B are: their nearest rows ("single"), their farthest
    ("complete"), the mean over all their pairs ("average"), or :math:`\sqrt{2\Delta}` ("ward"), where
    :math:`\Delta` is how much merging them adds to the sum of squares within clusters. Ward's needs Euclidean
    distances. ``metric`` is any of those of :func:`dissimilarities`, which refuses more than 10000 rows.
    Where pairs tie for closest, the order of the rows decides which merges first.

    >>> from dmlib.clustering import Agnes
    >>> from dmlib.datasets import five_objects
    >>> model = Agnes(n_clusters=2, linkage="complete", metric="precomputed").fit(five_objects())
    >>> model.linkage_[:, 2], model.labels_
    (array([ 2.,  3.,  5., 10.]), array([0, 0, 1, 1, 1]))
    """

    def __init__(self, n_clusters: int = 2, linkage: str = "average", metric: str = "euclidean") -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("linkage", self.linkage, LINKAGES)
        if self.linkage == "ward" and self.metric not in ("euclidean", "precomputed"):
            template = marked("Ward's linkage needs Euclidean distances, not {metric!r}: try 'average'.")
            raise ValueError(message(template, metric=self.metric))

    def _joins(self, D: np.ndarray) -> list[Join]:
        return list(agnes(D, self.linkage))

    def stages(self) -> Iterator[Stage]:
        """Replay the fit: the table before each merge, from the lowest merge, for a model of at most 12 rows."""
        if self.dissimilarities_ is None:
            template = marked("The tables are kept for at most {limit} rows, not {n_rows}.")
            raise ValueError(message(template, limit=FEW_ROWS, n_rows=len(self.labels_)))
        D = self.dissimilarities_.copy()
        np.fill_diagonal(D, np.inf)
        clusters = {row: [row] for row in range(len(D))}
        sizes = np.ones(len(D))
        for left, right, _ in branches(self.linkage_):
            a, b = sorted([left.min(), right.min()])
            current = list(clusters)
            yield Stage(
                list(clusters.values()), D[np.ix_(current, current)], current.index(a), current.index(b)
            )
            D[a] = D[:, a] = merged_row(D, sizes, a, b, self.linkage)
            D[a, a] = np.inf
            clusters[a] = sorted(clusters[a] + clusters.pop(b))
            sizes[a] += sizes[b]
