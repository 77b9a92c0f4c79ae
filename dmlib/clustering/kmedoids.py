"""k-medoids clustering by PAM, partitioning around medoids (aula 11)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from dmlib.clustering.base import OnDissimilarities
from dmlib.engines.medoid_costs import addition_costs, swap_costs
from dmlib.numerics import TIE, closest, last
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count


@dataclass(frozen=True)
class Move:
    """One step of PAM. ``costs`` holds what each choice would have cost, with a column for each row."""

    medoids: list[int]
    cost: float
    costs: np.ndarray
    added: int
    removed: int | None = None


def pam(D: np.ndarray, k: int) -> Iterator[Move]:
    """The two phases of PAM. The cost is the sum of the rows' dissimilarities to their nearest medoids."""
    additions = list(build(D, k))
    yield from additions
    yield from swap(D, additions[-1].medoids, additions[-1].cost)


def build(D: np.ndarray, k: int) -> Iterator[Move]:
    """Phase 1. Add the row that gives the lowest cost, until there are k medoids."""
    medoids: list[int] = []
    cost = np.inf
    while len(medoids) < k:
        if cost == 0:
            template = marked(
                "X has only {n_distinct} distinct points (n_samples={n_rows}): lower n_clusters."
            )
            raise ValueError(message(template, n_distinct=len(medoids), n_rows=len(D)))
        costs = addition_costs(D, medoids)
        added = int(closest(costs))
        medoids = sorted([*medoids, added])
        cost = float(costs[added])
        yield Move(medoids, cost, costs, added)


def swap(D: np.ndarray, medoids: list[int], cost: float) -> Iterator[Move]:
    """Phase 2. Make the best exchange of a medoid for another row, for as long as it lowers the cost."""
    while True:
        costs = swap_costs(D, medoids)  # a line for each medoid, and a column for each row
        if costs.min() >= cost * (1 - 2 * TIE):
            return
        line, added = divmod(int(closest(costs.ravel())), len(D))
        removed = medoids[line]
        medoids = sorted({*medoids, added} - {removed})
        cost = float(costs[line, added])
        yield Move(medoids, cost, costs, added, removed)


class KMedoids(OnDissimilarities):
    r"""Looks for the :math:`k` rows, the medoids, with the least cost :math:`\sum_i d(x_i, m_{c(i)})`.

    ``metric`` is "euclidean", "manhattan", "chebyshev", "simple_matching", "jaccard", "gower", or
    "precomputed" if X is a square matrix of dissimilarities. That matrix is kept in memory, so more than
    10000 rows are refused. Nothing is drawn at random, and every tie goes to the earlier row.

    The results are ``labels_``, ``medoid_indices_`` (positions, in rising order) and the cost ``inertia_``.

    >>> from dmlib.clustering import KMedoids
    >>> model = KMedoids(2).fit([[1], [2], [4], [10], [11], [15]])
    >>> model.labels_, model.medoid_indices_, model.inertia_
    (array([0, 0, 0, 1, 1, 1]), array([1, 4]), 8.0)
    """

    def __init__(self, n_clusters: int = 8, metric: str = "euclidean") -> None:
        self.n_clusters = n_clusters
        self.metric = metric

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Find the medoids, and give each row to the nearest. ``y`` is ignored."""
        check_count("n_clusters", self.n_clusters)
        D = self._dissimilarities(X)
        end = last(pam(D, self.n_clusters))
        self.dissimilarities_ = D
        self.medoid_indices_ = np.array(end.medoids)
        self.inertia_ = end.cost
        self.labels_ = closest(D[:, end.medoids])
        self.labels_[end.medoids] = range(self.n_clusters)  # with missing values, two medoids can be 0 apart
        return self

    def moves(self) -> Iterator[Move]:
        """Replay the fit. Each move has its ``medoids`` and ``cost``, and the rows ``added`` and ``removed``."""
        return pam(self.dissimilarities_, len(self.medoid_indices_))
