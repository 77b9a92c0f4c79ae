"""k-means clustering (aula 11)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from dmlib.clustering.centres import cluster_means, nearest_centre, squared_errors, without_empty_clusters
from dmlib.clustering.starts import (
    RandomState,
    check_distinct,
    given_centres,
    given_partition,
    kmeans_plus_plus,
    random_rows,
)
from dmlib.engines.prepared_rows import PreparedRows
from dmlib.numerics import closest, count_and_last
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    check_choice,
    check_count,
    check_size,
    matrix,
    numeric_input,
    row_names,
)

INITIALISATIONS = {"k-means++": kmeans_plus_plus, "random": random_rows}
# Random starts are compared once their centres' squared movement is below this proportion of a column's variance.
START_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Iteration:
    """One round of k-means: the rows go to the nearest of ``centres``, and the centres move to ``means``."""

    centres: np.ndarray
    labels: np.ndarray
    means: np.ndarray
    moved: int  # how many rows changed cluster; all of them, if they had none

    def cost(self, X: TableLike) -> float:
        """The sum of squared distances from the rows to the means of their clusters."""
        return float(squared_errors(np.asarray(X), self.means, self.labels).sum())


def lloyd(
    X: np.ndarray, centres: np.ndarray, previous: np.ndarray | None = None, rows: PreparedRows | None = None
) -> Iterator[Iteration]:
    """The lesson's k-means loop, from these centres. It is also known as Lloyd's algorithm.

    ``previous`` is the starting partition, if there is one. Several runs on the same X save time by passing
    the same ``rows``.
    """
    k = len(centres)
    rows = rows or PreparedRows(X)
    while True:
        # Assign: move each row to the cluster with the nearest centre.
        labels = rows.nearest_centre(centres)
        sizes = np.bincount(labels, minlength=k)
        if not sizes.all():
            labels = without_empty_clusters(X, centres, labels)
            sizes = np.bincount(labels)
        moved = len(X) if previous is None else int(np.count_nonzero(labels != previous))

        # Update: the mean of each cluster becomes its centre.
        means = rows.cluster_sums(labels, k) / sizes[:, None]
        yield Iteration(centres, labels, means, moved)

        # Stop if no row moved.
        if not moved:
            return
        centres = means
        previous = labels


class KMeans(ClusterMixin, BaseEstimator):
    r"""Looks for the :math:`k` centres with the least cost :math:`W = \sum_i \lVert x_i - m_{c(i)} \rVert^2`.

    ``init`` is a table with one starting centre a row, a list with each row's starting cluster, or a way
    to draw centres: ``"k-means++"`` or ``"random"`` (any :math:`k` rows). Drawn centres are tried
    ``n_init`` times, and the best start is run until no row moves. A row equally near two centres goes to
    the lower number. A cluster that empties takes the row furthest from its own centre.

    The results are ``labels_``, ``cluster_centers_`` and ``inertia_``, which is :math:`W`.

    >>> from dmlib.clustering import KMeans
    >>> model = KMeans(2, init=[[1], [2]]).fit([[1], [2], [6], [9]])
    >>> model.labels_, model.cluster_centers_.ravel(), model.inertia_
    (array([0, 0, 1, 1]), array([1.5, 7.5]), 5.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        init: str | ArrayLike = "k-means++",
        n_init: int = 10,
        max_iter: int = 1000,
        random_state: RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Find the clusters. ``y`` is ignored."""
        rows = np.array(check_size(numeric_input(self, X, fitting=True)), order="C")
        for name in ("n_clusters", "n_init", "max_iter"):
            check_count(name, getattr(self, name))
        check_distinct(rows, self.n_clusters, "n_clusters")
        self.start_, self.partition_ = self._start(rows)
        self.X_ = rows
        self.row_names_ = row_names(X, len(rows))
        self.n_iter_, end = count_and_last(self.iterations())
        if end.moved:
            template = marked("Rows were still moving after max_iter={max_iter} iterations: raise max_iter.")
            warnings.warn(message(template, max_iter=self.max_iter), ConvergenceWarning, stacklevel=2)
        self.labels_ = end.labels
        self.cluster_centers_ = end.means
        self.inertia_ = end.cost(rows)
        return self

    def iterations(self) -> Iterator[Iteration]:
        """Replay the fit. Each iteration has ``centres``, ``labels``, ``means``, ``moved`` and ``cost(X)``."""
        return islice(lloyd(self.X_, self.start_, self.partition_), self.max_iter)

    def _start(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The first centres, and the partition that they are the means of, if there is one."""
        k = self.n_clusters
        if isinstance(self.init, str):
            return self._best_random_start(X, self.init), None
        if np.ndim(self.init) == 1:
            partition = given_partition(self.init, len(X), k)
            return cluster_means(X, partition, k), partition
        return given_centres(self, "init", k), None

    def _best_random_start(self, X: np.ndarray, init: str) -> np.ndarray:
        """Draw ``n_init`` sets of centres, run k-means from each, and return the set that led to the lowest cost."""
        check_choice("init", init, INITIALISATIONS)
        rng = check_random_state(self.random_state)
        starts = [INITIALISATIONS[init](X, self.n_clusters, rng) for _ in range(self.n_init)]
        if len(starts) == 1:
            return starts[0]
        tolerance = START_TOLERANCE * X.var(axis=0).mean()
        rows = PreparedRows(X)
        costs = []
        for start in starts:
            for step in islice(lloyd(X, start, rows=rows), self.max_iter):
                if ((step.means - step.centres) ** 2).sum() <= tolerance:
                    break
            costs.append(step.cost(X))
        return starts[closest(np.array(costs))]

    def predict(self, X: TableLike) -> np.ndarray:
        """The cluster whose centre is nearest to each row."""
        return nearest_centre(numeric_input(self, X, fitting=False), self.cluster_centers_)

    def score(self, X: TableLike, y: None = None) -> float:
        """Minus the cost of these rows, so that higher is better. More clusters nearly always score higher."""
        labels = self.predict(X)
        return -float(squared_errors(matrix(X), self.cluster_centers_, labels).sum())
