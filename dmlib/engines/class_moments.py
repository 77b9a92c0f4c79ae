"""Counts, means and sums of squared deviations, computed so that a constant column has a variance of exactly 0."""

import numpy as np

from dmlib.numerics import group_sums

Moments = tuple[np.ndarray, np.ndarray, np.ndarray]  # counts, means, and sums of squared deviations


def class_counts(values: np.ndarray, n_values: int, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """The number of rows with each value (down) and class (across). Both are numbered from 0.

    >>> class_counts(np.array([0, 0, 2, 0]), 3, np.array([1, 0, 1, 1]), 2).tolist()
    [[1, 2], [0, 0], [0, 1]]
    """
    cell = values * n_classes + codes  # the table's cells are numbered line by line
    return np.bincount(cell, minlength=n_values * n_classes).reshape(n_values, n_classes)


def class_moments(X: np.ndarray, codes: np.ndarray, n_classes: int) -> Moments:
    """The count, mean and sum of squared deviations of each class (down) and column (across), without the NaNs."""
    is_missing = np.isnan(X)
    first_known = np.nan_to_num(X[is_missing.argmin(axis=0), range(X.shape[1])])
    deviations = X - first_known
    deviations[is_missing] = 0
    if is_missing.any():
        n = group_sums(~is_missing, codes, n_classes)
    else:
        n = np.outer(np.bincount(codes, minlength=n_classes), np.ones(X.shape[1]))
    means = group_sums(deviations, codes, n_classes) / np.maximum(n, 1)
    deviations -= means.take(codes, axis=0)
    deviations[is_missing] = 0
    return n, first_known + means, group_sums(np.square(deviations, out=deviations), codes, n_classes)


def combined_moments(first: Moments, second: Moments) -> Moments:
    """The moments of two batches of rows together."""
    n_first, mean_first, squares_first = first
    n_second, mean_second, squares_second = second
    n = n_first + n_second
    fraction_second = n_second / np.maximum(n, 1)
    difference = mean_second - mean_first
    mean = np.where(n_first > 0, mean_first + fraction_second * difference, mean_second)
    return n, mean, squares_second + (squares_first + n_first * fraction_second * difference**2)


def overall_moments(n: np.ndarray, means: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the moments of each class, the mean and the variance (with divisor n - 1) of all the rows."""
    origin = np.take_along_axis(means, n.argmax(axis=0)[None], 0)[0]  # the mean of the largest class
    total = n.sum(axis=0)
    mean = origin + (n * (means - origin)).sum(axis=0) / np.maximum(total, 1)
    return mean, (squares + n * (means - mean) ** 2).sum(axis=0) / np.maximum(total - 1, 1)
