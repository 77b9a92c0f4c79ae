"""The k-nearest-neighbours classifier (aula 6).

This file counts the votes. ``neighbours.py`` gives each neighbour its vote, and ``engines/nearest_neighbours.py``
computes the distances, d(x, z) = √Σ (x_j - z_j)² by default, and finds the nearest rows.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dmlib.classification.base import Classifier
from dmlib.classification.neighbours import NeighbourModel
from dmlib.numerics import best_classes
from dmlib.validation import TableLike, class_codes, numeric_input


class KNN(Classifier, NeighbourModel):
    r"""Lets the :math:`k` nearest training rows vote: :math:`P(c \mid x) = k_c / k`, if class c has :math:`k_c` votes.

    Distances are Minkowski's of order ``p``: 2 is Euclidean and 1 is Manhattan. They depend on the units, so
    scale the columns first. With ``weights="distance"``, each vote is divided by its distance.

    Rows that tie for the last of the :math:`k` places divide those votes equally, so the order of the rows
    never matters. A tied vote goes to the class whose voters are nearer on average; if that ties too, to the
    class that comes first in ``classes_``.

    >>> from dmlib.classification import KNN
    >>> model = KNN(n_neighbors=3).fit([[0], [1], [3], [7]], ["a", "b", "b", "a"])
    >>> model.predict_proba([[0.2]]).round(2)
    array([[0.33, 0.67]])
    """

    codes_: np.ndarray

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Store the rows and their classes."""
        points = numeric_input(self, X, fitting=True)
        classes, codes = class_codes(y, len(points))
        self._store(X, points)
        self.classes_ = classes
        self.codes_ = codes
        return self

    def _count_votes(self, X: TableLike) -> tuple[np.ndarray, np.ndarray]:
        """Each class's proportion of the votes, and the sum of its voters' distances, weighted by their votes."""
        queries = self._queries(X)
        totals = np.zeros((len(queries), len(self.classes_)))
        distance_sums = np.zeros_like(totals)
        for near, votes in self._voters(queries):
            # For each neighbour of each query: totals[query, class of the neighbour] += its vote.
            # Unlike +=, np.add.at adds every vote when several neighbours have the same class.
            query_and_class = (near.queries[:, None], self.codes_[near.rows])
            np.add.at(totals, query_and_class, votes)
            np.add.at(distance_sums, query_and_class, votes * near.distances)
        if self.weights == "uniform":
            # Rounding makes divided votes add up to exact counts, for thresholds and ROC ties.
            return totals.round(11) / self.n_neighbors, distance_sums
        return totals / totals.sum(axis=1, keepdims=True), distance_sums

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Each class's proportion of the votes."""
        return self._count_votes(X)[0]

    def scores(self, X: TableLike) -> np.ndarray:
        """Only the classes with the most votes have a finite score, which is higher if their voters are nearer."""
        proportions, distance_sums = self._count_votes(X)
        total_distance = distance_sums.sum(axis=1, keepdims=True) + np.finfo(float).tiny
        return np.where(best_classes(proportions), -distance_sums / total_distance, -np.inf)
