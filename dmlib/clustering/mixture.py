"""Model-based clustering: a mixture of Gaussians (lecture 3). The E and M steps are in ``em.py``."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from dmlib.clustering.em import Iteration, Mixture, column_variances, em, maximisation
from dmlib.clustering.kmeans import KMeans
from dmlib.clustering.starts import RandomState, check_distinct, given_centres
from dmlib.numerics import count_and_last, first_best, softmax
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number, check_size, numeric_input, row_names


class GaussianMixture(ClusterMixin, BaseEstimator):
    r"""Fits the density :math:`\sum_c \pi_c \, N(x; \mu_c, \Sigma_c)` by expectation-maximisation.

    Each row goes to its most probable component.
    EM runs from ``n_init`` k-means partitions of the standardised rows, and the highest likelihood is kept.
    With ``means_init``, a table with a row for each component, it runs once: from those means, equal weights,
    no correlation, and ``variance_init`` in every column (by default, the column's own variance).
    Covariances divide by the component's size, not by the size less one. A tie goes to the lowest number.
    EM stops when the log-likelihood rises by less than ``tol`` per row.

    The results are ``labels_``, ``weights_``, ``means_``, ``covariances_`` and ``log_likelihood_``.

    >>> from dmlib.clustering import GaussianMixture
    >>> model = GaussianMixture(2, means_init=[[0], [9]]).fit([[0], [1], [2], [10], [14]])
    >>> model.weights_.round(2), model.means_.ravel().round(2)
    (array([0.6, 0.4]), array([ 1., 12.]))
    """

    def __init__(
        self,
        n_components: int = 2,
        means_init: ArrayLike | None = None,
        variance_init: float | None = None,
        n_init: int = 3,
        tol: float = 1e-5,
        max_iter: int = 1000,
        random_state: RandomState = 0,
    ) -> None:
        self.n_components = n_components
        self.means_init = means_init
        self.variance_init = variance_init
        self.n_init = n_init
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Run EM from each start, and keep the best. ``y`` is ignored."""
        rows = np.array(check_size(numeric_input(self, X, fitting=True)), order="F")
        self._check(rows)
        self.X_ = rows
        self.row_names_ = row_names(X, len(rows))
        starts = self._kmeans_starts() if self.means_init is None else [self._given_start()]
        runs = [count_and_last(self._run(start)) for start in starts]
        best = first_best(np.array([end.log_likelihood / len(rows) for _, end in runs]))
        self.start_ = starts[best]
        n_states, end = runs[best]
        self.n_iter_ = n_states - 1  # the first state is the start
        if self.n_iter_ == self.max_iter:
            template = marked("EM was stopped after max_iter={max_iter} iterations: raise max_iter.")
            warnings.warn(message(template, max_iter=self.max_iter), ConvergenceWarning, stacklevel=2)
        self.mixture_ = end.mixture
        self.weights_ = end.mixture.weights
        self.means_ = end.mixture.means
        self.covariances_ = end.mixture.covariances
        self.log_likelihood_ = end.log_likelihood
        self.labels_ = first_best(end.mixture.log_joint(rows))
        return self

    def iterations(self) -> Iterator[Iteration]:
        """Replay the fit from its start. Each state has ``mixture``, ``responsibilities`` and ``log_likelihood``."""
        return self._run(self.start_)

    def _run(self, start: Mixture) -> Iterator[Iteration]:
        return islice(em(self.X_, start, self.tol), self.max_iter + 1)

    def _check(self, X: np.ndarray) -> None:
        for name in ("n_components", "n_init", "max_iter"):
            check_count(name, getattr(self, name))
        check_number("tol", self.tol, 0, 1, above=True)
        if self.variance_init is not None:
            check_number("variance_init", self.variance_init, 0, 1e300, above=True)
            if self.means_init is None:
                raise ValueError(message("variance_init is used only together with means_init."))
        check_distinct(X, self.n_components, "n_components")

    def _kmeans_starts(self) -> list[Mixture]:
        """One mixture for each different partition that k-means finds."""
        X = self.X_
        variances = column_variances(X)
        standardised = (X - X.mean(axis=0)) / np.sqrt(variances)
        kmeans = KMeans(self.n_components, n_init=1, random_state=check_random_state(self.random_state))
        partitions: list[np.ndarray] = []
        starts = []
        for _ in range(self.n_init):
            labels = kmeans.fit_predict(standardised)
            # With the clusters renumbered in the order of their first rows, equal partitions have equal labels.
            partition, _ = pd.factorize(labels)
            if not any(np.array_equal(partition, earlier) for earlier in partitions):
                partitions.append(partition)
                responsibilities = np.eye(self.n_components)[labels]  # 1 for the row's cluster, else 0
                starts.append(maximisation(X, responsibilities, variances))
        return starts

    def _given_start(self) -> Mixture:
        means = given_centres(self, "means_init", self.n_components)
        k, p = means.shape
        variances = (
            column_variances(self.X_) if self.variance_init is None else np.full(p, float(self.variance_init))
        )
        return Mixture(np.full(k, 1 / k), means, np.array([np.diag(variances)] * k))

    def _log_joint(self, X: TableLike) -> np.ndarray:
        rows = numeric_input(self, X, fitting=False)
        return self.mixture_.log_joint(rows)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The responsibility of each component for each row."""
        return softmax(self._log_joint(X))

    def predict(self, X: TableLike) -> np.ndarray:
        """The component with the largest responsibility."""
        return first_best(self._log_joint(X))

    def score_samples(self, X: TableLike) -> np.ndarray:
        """The logarithm of the mixture's density at each row. It is low at an outlier."""
        return np.logaddexp.reduce(self._log_joint(X), axis=1)

    def score(self, X: TableLike, y: None = None) -> float:
        """The mean log-likelihood of a row."""
        return float(self.score_samples(X).mean())

    def bic(self, X: TableLike) -> float:
        r"""The Bayesian information criterion :math:`-2 \ell + q \ln n`, for :math:`q` parameters. Lower is better."""
        scores = self.score_samples(X)
        k, p = self.means_.shape
        parameters = k - 1 + k * p + k * p * (p + 1) // 2
        return float(-2 * scores.sum() + parameters * np.log(len(scores)))
