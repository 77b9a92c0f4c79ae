"""The search for the nearest rows, which kNN classification and kNN regression share (aula 6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from dmlib.engines.nearest_neighbours import BLOCK, BlockSearch, TreeSearch
from dmlib.validation import check_choice, check_count, check_number, check_size, numeric_input, row_names

SAME = 1e-9  # distances whose ratio is this close to 1 are equal but for rounding
FEW_COLUMNS = 10  # with more, a k-d tree rules out too few rows to pay for itself


@dataclass(frozen=True)
class Neighbourhoods:
    """Some queries, each with a line of training rows, nearest first. Rows beyond the k-th have no vote."""

    queries: np.ndarray
    rows: np.ndarray
    distances: np.ndarray
    votes: np.ndarray


def share_votes(distances: np.ndarray, k: int) -> np.ndarray:
    """One vote for each of the k nearest. Rows that tie for the last places share those places equally.

    >>> share_votes(np.array([[1.0, 2.0, 2.0, 3.0]]), k=2)
    array([[1. , 0.5, 0.5, 0. ]])
    """
    last = distances[:, [k - 1]]
    inside = distances < last * (1 - SAME)
    tied = ~inside & (distances <= last * (1 + SAME))
    return inside + tied * (k - inside.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)


def by_closeness(votes: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Each vote divided by its distance. Rows at distance 0, if there are any, take all the votes."""
    touching = distances == 0
    return np.where(touching[:, [0]], votes * touching, votes / np.where(touching, 1, distances))


class NeighbourModel(BaseEstimator):
    """A lazy learner: it keeps the training rows, and looks among them when it is asked to predict."""

    points_: np.ndarray
    row_names_: pd.Index
    search_: TreeSearch | BlockSearch

    def __init__(self, n_neighbors: int = 5, *, weights: str = "uniform", p: float = 2) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.p = p

    def _remember(self, X: Any, points: np.ndarray) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_choice("weights", self.weights, ["uniform", "distance"])
        check_number("p", self.p, 1)
        if self.n_neighbors > len(points):
            raise ValueError(
                f"n_neighbors={self.n_neighbors} is more than the training rows (n_samples={len(points)})."
            )
        self.points_ = check_size(points).copy()
        self.row_names_ = row_names(X, len(points))
        by_blocks = self.p == 2 and points.shape[1] > FEW_COLUMNS
        self.search_ = BlockSearch(self.points_) if by_blocks else TreeSearch(self.points_, self.p)

    def _queries(self, X: Any) -> np.ndarray:
        return check_size(numeric_input(self, X, fitting=False))

    def _neighbourhoods(self, queries: np.ndarray) -> Iterator[Neighbourhoods]:
        """Look one row past the k-th. Where that row ties with the k-th, look again, further."""
        (n, columns), k = self.points_.shape, self.n_neighbors
        pending, width = np.ones(len(queries), dtype=bool), min(k + 1, n)
        while pending.any():
            size = 1 + BLOCK // (width * columns + self.search_.per_query)
            for block in np.split(np.flatnonzero(pending), range(size, pending.sum(), size)):
                rows, distances, clear = self.search_.nearest(queries[block], width)
                if np.isinf(distances).any():
                    raise ValueError(f"The distances overflow with p={self.p}: lower p, or rescale X.")
                done = (clear > distances[:, k - 1] * (1 + SAME)) | (width == n)
                pending[block[done]] = False
                yield Neighbourhoods(block[done], rows[done], distances[done], self._votes(distances[done]))
            width = min(3 * width, n)

    def _votes(self, distances: np.ndarray) -> np.ndarray:
        votes = share_votes(distances, self.n_neighbors)
        return votes if self.weights == "uniform" else by_closeness(votes, distances)

    def neighbours(self, x: Any) -> pd.DataFrame:
        """The training rows that vote on a one-row table, nearest first: position, distance and vote."""
        query = self._queries(x)
        if len(query) != 1:
            raise ValueError(f"neighbours() takes one row at a time, not {len(query)}.")
        *_, near = self._neighbourhoods(query)
        rows, distances, votes = near.rows[0], near.distances[0], near.votes[0]
        place = np.cumsum(np.diff(distances, prepend=0) > SAME * distances)
        table = pd.DataFrame({"position": rows, "distance": distances, "vote": votes}, self.row_names_[rows])
        return table.iloc[np.lexsort([rows, place])].query("vote > 0")
