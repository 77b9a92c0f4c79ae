"""Densities and covariances of several Gaussians, computed on blocks of rows that fit in the processor's cache."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dtrtri

BLOCK = 2**15  # values of X processed at a time


def _blocks(X: np.ndarray) -> Iterator[slice]:
    step = max(512, BLOCK // X.shape[1])
    return (slice(start, start + step) for start in range(0, len(X), step))


def log_densities(X: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The logarithm of each Gaussian's density at each row, with a column for each Gaussian.

    With Cholesky's factor L of the covariance matrix, the squared Mahalanobis distance is ‖L⁻¹(x − mean)‖².
    """
    result = np.empty((len(means), len(X)))
    for densities, mean, factor in zip(result, means, np.linalg.cholesky(covariances), strict=True):
        inverse = dtrtri(factor, lower=True)[0] * np.sqrt(0.5)
        constant = -0.5 * len(mean) * np.log(2 * np.pi) - np.log(factor.diagonal()).sum()
        for rows in _blocks(X):
            whitened = inverse @ (X[rows].T - mean[:, None])
            np.subtract(constant, np.einsum("ij,ij->j", whitened, whitened), out=densities[rows])
    return result.T


def normalise(log_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From logarithms of scores: each row's scores divided by their sum, and the logarithm of that sum."""
    proportions = np.empty_like(log_scores)
    log_sums = np.empty(len(log_scores))
    for rows in _blocks(log_scores):
        largest = log_scores[rows].max(axis=1, keepdims=True)
        scores = log_scores[rows] - largest  # so that the largest cannot underflow
        np.exp(scores.clip(min=-700, out=scores), out=scores)  # exp is very slow where its result underflows
        sums = scores.sum(axis=1, keepdims=True)
        np.multiply(scores, 1 / sums, out=proportions[rows])
        log_sums[rows] = (largest + np.log(sums))[:, 0]
    return proportions, log_sums


def weighted_scatter(X: np.ndarray, weights: np.ndarray, means: np.ndarray) -> np.ndarray:
    """For each mean c, the matrix of the sum over the rows i of weights[i, c] (xᵢ − mean)(xᵢ − mean)ᵀ."""
    result = np.zeros((len(means), X.shape[1], X.shape[1]))
    for c, mean in enumerate(means):
        for rows in _blocks(X):
            deviations = X[rows].T - mean[:, None]
            result[c] += (deviations * weights[rows, c]) @ deviations.T
    return result
