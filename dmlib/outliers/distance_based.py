"""Distance-based outliers: rows that have few other rows near them (lecture 3)."""

import math

import numpy as np
import pandas as pd

from dmlib.engines.neighbour_distances import kth_distance_exceeds, kth_distances, largest_kth_distances
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number, check_size, matrix, row_names


def db_outliers(X: TableLike, p: float, D: float) -> np.ndarray:
    """Which rows are DB(p, D) outliers: at least a fraction ``p`` of all rows lie further than ``D`` away.

    Distances are Euclidean. The row itself counts among all rows, and one at exactly ``D`` is not further.

    >>> from dmlib.outliers import db_outliers
    >>> db_outliers([[0], [1], [2], [3], [9]], p=0.8, D=5).tolist()
    [False, False, False, False, True]
    """
    check_number("p", p, 0, 1, above=True)
    check_number("D", D, 0)
    points = check_size(matrix(X))
    # The factors close to 1 allow for rounding: in floats, 0.28 * 25 > 7 and 0.4 - 0.1 > 0.3.
    n_further = math.ceil(p * len(points) * (1 - 1e-12))
    radius = D * (1 + 1e-9)
    # An outlier has at most k rows within D, counting itself. So its k-th nearest other row is further than D.
    k = len(points) - n_further
    return kth_distance_exceeds(points, k, radius)


def top_outliers(X: TableLike, n: int = 10, k: int = 5) -> pd.Series:
    """The ``n`` rows furthest from their ``k``-th nearest other row, with that distance, strongest first.

    The result is indexed by the rows' names in a DataFrame, and by position otherwise. Distances are
    Euclidean, and a tie goes to the earlier row.

    >>> from dmlib.outliers import top_outliers
    >>> top_outliers([[0], [1], [2], [4], [9]], n=2, k=2).to_dict()
    {4: 7.0, 3: 3.0}
    """
    check_count("n", n)
    check_count("k", k)
    points = check_size(matrix(X))
    if n > len(points) or k >= len(points):
        template = marked("X has {n_rows} rows: n may be at most that, and k must be less.")
        raise ValueError(message(template, n_rows=len(points)))
    distances = largest_kth_distances(points, k, n)  # exact for the rows that can be among the first n
    scores = np.round(distances / (distances.max() or 1), 12)  # so that rounding errors do not break a tie
    strongest = np.argsort(-scores, kind="stable")[:n]
    return pd.Series(distances, row_names(X, len(points)), name="distance").iloc[strongest]


def neighbour_distance(reference: TableLike, X: TableLike | None = None, k: int = 5) -> np.ndarray:
    """An outlier score for new rows: the Euclidean distance from each row of X to its k-th nearest reference row.

    Without X it scores the reference rows, and a row is not its own neighbour.

    >>> from dmlib.outliers import neighbour_distance
    >>> neighbour_distance([[0], [1], [3]], [[2], [9]], k=2).tolist()
    [1.0, 8.0]
    """
    check_count("k", k)
    points = check_size(matrix(reference))
    queries = points if X is None else check_size(matrix(X))
    rank = k + 1 if X is None else k  # the nearest row to a reference row is the row itself
    if rank > len(points):
        raise ValueError(message("k={k} is too large for {n_rows} reference rows.", k=k, n_rows=len(points)))
    return kth_distances(points, queries, rank)
