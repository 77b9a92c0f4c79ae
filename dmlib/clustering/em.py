"""Expectation-maximisation (EM) for a mixture of Gaussians (lecture 3). The estimator is in ``mixture.py``."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dmlib.engines.gaussians import log_densities, normalise, weighted_scatter

# This proportion of each column's variance is added to every component's, so that none shrinks to a point.
REGULARISATION = 1e-8


@dataclass(frozen=True)
class Mixture:
    """A weight, a mean and a covariance matrix for each component."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def log_joint(self, X: np.ndarray) -> np.ndarray:
        """The logarithm of weight × density at each row, with a column for each component."""
        scores = log_densities(X, self.means, self.covariances)
        scores += np.log(self.weights)
        return scores


@dataclass(frozen=True)
class Iteration:
    """A mixture, with the responsibilities that it gives and the log-likelihood of all the rows under it."""

    mixture: Mixture
    responsibilities: np.ndarray
    log_likelihood: float


def em(X: np.ndarray, start: Mixture, tol: float) -> Iterator[Iteration]:
    """The start, then the state after each round, until the log-likelihood rises by less than ``tol`` per row."""
    variances = column_variances(X)
    state = expectation(X, start)
    yield state
    while True:
        previous = state
        mixture = maximisation(X, state.responsibilities, variances)
        state = expectation(X, mixture)
        yield state
        if not state.log_likelihood - previous.log_likelihood >= tol * len(X):
            return


def expectation(X: np.ndarray, mixture: Mixture) -> Iteration:
    """The E step. By Bayes' theorem, a responsibility is weight × density over the sum of those for the row."""
    responsibilities, log_likelihoods = normalise(mixture.log_joint(X))
    return Iteration(mixture, responsibilities, float(log_likelihoods.sum()))


def maximisation(X: np.ndarray, responsibilities: np.ndarray, variances: np.ndarray) -> Mixture:
    """The M step: each component's weight, mean and covariance, with the rows weighted by their responsibilities."""
    responsibilities = responsibilities + 1e-100  # so that a component with no rows does not get 0/0
    sizes = responsibilities.sum(axis=0)
    weights = sizes / len(X)
    means = responsibilities.T @ X / sizes[:, None]
    covariances = weighted_scatter(X, responsibilities, means) / sizes[:, None, None]
    return Mixture(weights, means, covariances + REGULARISATION * np.diag(variances))


def column_variances(X: np.ndarray) -> np.ndarray:
    """Each column's variance, or 1 for a constant column."""
    return np.where(np.ptp(X, axis=0) > 0, X.var(axis=0), 1)
