"""Starting centres for k-means and for a mixture: drawn at random, or given by the user (aula 11)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator

from dmlib.numerics import closest, draw_in_proportion
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import matrix

RandomState = int | np.random.RandomState | None


def random_rows(X: np.ndarray, k: int, rng: np.random.RandomState) -> np.ndarray:
    """Any k rows, all equally likely."""
    return X[rng.choice(len(X), k, replace=False)]


def kmeans_plus_plus(X: np.ndarray, k: int, rng: np.random.RandomState) -> np.ndarray:
    """k rows, each drawn with probability proportional to its squared distance from the nearest row already drawn.

    This is the greedy form of k-means++, which draws a few candidates and keeps the one with the lowest cost.
    """
    n_candidates = 2 + int(np.log(k))
    chosen = [rng.randint(len(X))]
    squared_distances = cdist(X[chosen], X, "sqeuclidean")[0]
    for _ in range(k - 1):
        candidates = draw_in_proportion(squared_distances, n_candidates, rng)
        # A line for each candidate: each row's squared distance to its nearest centre, if that candidate is added.
        with_candidate = np.minimum(squared_distances, cdist(X[candidates], X, "sqeuclidean"))
        costs = with_candidate.sum(axis=1)
        best = closest(costs)  # the position of the lowest
        chosen.append(candidates[best])
        squared_distances = with_candidate[best]
    return X[chosen]


def given_centres(model: BaseEstimator, parameter: str, k: int) -> np.ndarray:
    """The k starting centres in this parameter of the model. Named columns may come in any order."""
    centres = getattr(model, parameter)
    columns = list(getattr(model, "feature_names_in_", []))
    if np.shape(centres) != (k, model.n_features_in_):
        template = marked("As centres, {parameter} needs {k} rows of {n_columns} values each.")
        raise ValueError(message(template, parameter=parameter, k=k, n_columns=model.n_features_in_))
    by_name = isinstance(centres, pd.DataFrame) and set(centres) == set(columns)
    return matrix(centres[columns] if by_name else centres).copy()


def given_partition(init: ArrayLike, n_rows: int, k: int) -> np.ndarray:
    """Each row's starting cluster, numbered from 0 in the order of the clusters' names."""
    labels, names = pd.factorize(pd.Series(init), sort=True)
    if len(labels) != n_rows or len(names) != k or labels.min() < 0:
        template = marked(
            "As a partition, init must put each of the {n_rows} rows in one of n_clusters={k} clusters, and"
            " use them all. To start from centres, give a table with a row for each."
        )
        raise ValueError(message(template, n_rows=n_rows, k=k))
    return labels


def check_distinct(X: np.ndarray, k: int, parameter: str) -> None:
    """Insist on at least k different rows. It is usually enough to look at the first rows."""
    if len(np.unique(X[: 10 * k], axis=0)) >= k:
        return
    n_distinct = len(np.unique(X, axis=0))
    if n_distinct < k:
        template = marked("X has only {n_distinct} distinct points (n_samples={n_rows}): lower {parameter}.")
        raise ValueError(message(template, n_distinct=n_distinct, n_rows=len(X), parameter=parameter))
