"""Counts, means and sums of squared deviations, computed so that a constant column has a variance of exactly 0."""

import numpy as np

from dmlib.numerics import group_sums

Moments = tuple[np.ndarray, np.ndarray, np.ndarray]  # counts, means, and sums of squared deviations


def class_moments(X: np.ndarray, codes: np.ndarray, n_classes: int) -> Moments:
    """The moments of each class (down) and column (across). NaN is a missing value, and is left out."""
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
