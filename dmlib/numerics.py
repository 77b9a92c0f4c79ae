"""Arithmetic that many methods share, done so that rounding cannot change the answer."""

from collections import deque
from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from scipy.sparse import csc_array

T = TypeVar("T")

TIE = 1e-11  # numbers this close to each other differ only by rounding error
FEW_COLUMNS = 4  # with this many columns or fewer, NumPy is faster column by column than row by row


def best_classes(scores: np.ndarray) -> np.ndarray:
    """For each row, which classes have the highest score: more than one where they tie."""
    return scores >= scores.max(axis=-1, keepdims=True) - TIE


def first_best(scores: np.ndarray) -> np.ndarray:
    """The position of the highest score, in a list or in each row of a table. A tie goes to the first.

    >>> first_best(np.array([[0.3, 0.1 + 0.2], [0.1, 0.9]]))
    array([0, 1])
    """
    return best_classes(scores).argmax(axis=-1)


def closest(distances: np.ndarray) -> np.ndarray:
    """The position of the smallest distance, in a list or in each row of a table. A tie goes to the first."""
    return (distances <= distances.min(axis=-1, keepdims=True) * (1 + TIE)).argmax(axis=-1)


def softmax(log_scores: np.ndarray) -> np.ndarray:
    """Scores given as logarithms, scaled so that each row adds up to 1.

    Subtracting the row's maximum first changes no ratio, and keeps ``exp`` from underflowing.
    """
    scores = np.exp(log_scores - log_scores.max(axis=1, keepdims=True))
    return scores / scores.sum(axis=1, keepdims=True)


def shares_of(amounts: np.ndarray) -> np.ndarray:
    """The amounts scaled to add up to 1, unless they are all zero."""
    return amounts / (amounts.sum() or 1)


def draw_in_proportion(weights: np.ndarray, size: int, rng: np.random.RandomState) -> np.ndarray:
    """Positions drawn with replacement, each with a probability proportional to its weight.

    The weights divide a line into intervals of those lengths, and a uniform point on the line selects one.

    >>> draw_in_proportion(np.array([0, 5, 0]), 2, np.random.RandomState(0))
    array([1, 1])
    """
    ends = weights.cumsum()
    return ends.searchsorted(rng.uniform(size=size) * ends[-1])


def deviations(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean row, and each row minus it. Subtracting the first row first makes a constant column exactly 0."""
    centred = np.subtract(X, X[0], dtype=float, order="F" if X.shape[1] <= FEW_COLUMNS else "K")
    offset = np.ones(len(X)) @ centred / len(X)
    centred -= offset
    return X[0] + offset, centred


def sums_of_squares(X: np.ndarray) -> np.ndarray:
    """``(X**2).sum(axis=0)``, without a copy of X."""
    return np.einsum("ij,ij->j", X, X)


def group_sums(X: np.ndarray, group: np.ndarray, n_groups: int) -> np.ndarray:
    """The sum of each group's rows. Many columns are summed at once, by a matrix with a 1 for each member.

    >>> group_sums(np.array([[1, 10], [2, 20], [4, 40]]), np.array([0, 1, 0]), 2)
    array([[ 5., 50.],
           [ 2., 20.]])
    """
    if X.shape[1] <= FEW_COLUMNS:
        return np.array([np.bincount(group, column, n_groups) for column in X.T]).T
    return csc_array((np.ones(len(X)), group, np.arange(len(X) + 1)), shape=(n_groups, len(X))) @ X


def last(states: Iterable[T]) -> T:
    """Run an algorithm to its end, keeping only its final state."""
    return deque(states, maxlen=1).pop()


def count_and_last(states: Iterable[T]) -> tuple[int, T]:
    """Run an algorithm to its end, and return the number of its states and the final one."""
    return last(enumerate(states, start=1))
