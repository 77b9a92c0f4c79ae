"""The k nearest rows and their votes, which kNN classification and kNN regression have in common (aula 6)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from dmlib.engines.nearest_neighbours import TOLERANCE, Neighbours, NeighbourSearch
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    check_choice,
    check_count,
    check_number,
    check_size,
    numeric_input,
    row_names,
)


def uniform_votes(distances: np.ndarray, k: int) -> np.ndarray:
    """One vote for each of the k nearest. Rows that tie with the k-th divide the remaining votes equally.

    >>> import numpy as np
    >>> from dmlib.classification.neighbours import uniform_votes
    >>> uniform_votes(np.array([[1.0, 2.0, 2.0, 3.0]]), k=2)
    array([[1. , 0.5, 0.5, 0. ]])
    """
    kth_distance = distances[:, [k - 1]]
    is_nearer = distances < kth_distance * (1 - TOLERANCE)
    is_tied = ~is_nearer & (distances <= kth_distance * (1 + TOLERANCE))
    remaining_votes = k - is_nearer.sum(axis=1, keepdims=True)
    return is_nearer + is_tied * remaining_votes / is_tied.sum(axis=1, keepdims=True)


def weighted_by_distance(votes: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Each vote divided by its distance. If some rows are at distance 0, only they vote."""
    is_zero = distances == 0
    return np.where(is_zero[:, [0]], votes * is_zero, votes / np.where(is_zero, 1, distances))


class NeighbourModel(BaseEstimator):
    """A lazy learner: fitting only stores the training rows, and predicting searches them."""

    points_: np.ndarray
    row_names_: pd.Index
    search_: NeighbourSearch

    def __init__(self, n_neighbors: int = 5, *, weights: str = "uniform", p: float = 2) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.p = p

    def _store(self, X: TableLike, points: np.ndarray) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_choice("weights", self.weights, ["uniform", "distance"])
        check_number("p", self.p, 1)
        if self.n_neighbors > len(points):
            raise ValueError(
                message(
                    "n_neighbors={n_neighbors} is more than the training rows (n_samples={count}).",
                    n_neighbors=self.n_neighbors,
                    count=len(points),
                )
            )
        self.points_ = check_size(points).copy()
        self.row_names_ = row_names(X, len(points))
        self.search_ = NeighbourSearch(self.points_, self.p)

    def _queries(self, X: TableLike) -> np.ndarray:
        return check_size(numeric_input(self, X, fitting=False))

    def _voters(self, queries: np.ndarray) -> Iterator[tuple[Neighbours, np.ndarray]]:
        """The neighbours of the queries and their votes, for one batch of queries at a time."""
        # 1. Find the k training rows that are nearest to each query, and any that tie with the k-th.
        for near in self.search_.nearest(queries, self.n_neighbors):
            # 2. Give each of them a vote.
            votes = uniform_votes(near.distances, self.n_neighbors)
            if self.weights == "distance":
                votes = weighted_by_distance(votes, near.distances)
            yield near, votes

    def neighbours(self, x: TableLike) -> pd.DataFrame:
        """The training rows that vote on a one-row table, nearest first: position, distance and vote."""
        query = self._queries(x)
        if len(query) != 1:
            raise ValueError(message("neighbours() takes one row at a time, not {count}.", count=len(query)))
        [(near, votes)] = self._voters(query)
        rows = near.rows[0]
        distances = near.distances[0]
        rank = np.cumsum(np.diff(distances, prepend=0) > TOLERANCE * distances)  # tied rows have one rank
        table = pd.DataFrame(
            {"position": rows, "distance": distances, "vote": votes[0]}, self.row_names_[rows]
        )
        order = np.lexsort([rows, rank])
        return table.iloc[order[votes[0][order] > 0]]
