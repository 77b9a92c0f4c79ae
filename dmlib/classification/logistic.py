"""Logistic regression (aula 4)."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.collinearity import warn_if_doubtful
from dmlib.classification.linear import LinearClassifier
from dmlib.classification.newton import State, newton_steps
from dmlib.engines.design_matrix import DesignMatrix, class_weights, inverse
from dmlib.numerics import softmax
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number, class_codes, column_names, numeric_input

MAX_WEIGHTS = 3000
# When the likelihood has stopped increasing, a step that still changes a log-odds by this much shows separation.
SEPARATING_STEP = 0.1


class SeparationWarning(UserWarning):
    """The classes are separated, so the likelihood has no maximum and the weights mean nothing."""


class LogisticRegression(LinearClassifier):
    r"""Fits :math:`P(\text{second class} \mid x) = 1 / (1 + e^{-(b + w \cdot x)})` by maximum likelihood.

    A finite ``C`` subtracts :math:`\lVert w \rVert^2 / 2C` from the log-likelihood, so standardise first.
    Three or more classes get a row of ``coef_`` each, adding up to zero as in scikit-learn, and their
    probabilities are the softmax of the sums. A tie goes to the first class.

    Constant columns get weight 0 and, without a penalty, so do linear combinations of earlier columns.
    Separated classes give a :class:`SeparationWarning`. ``path_`` holds the intercept and the weights in use
    at each Newton step, against the first class, and ``log_likelihoods_`` their log-likelihoods. At most 3000
    weights are fitted.

    >>> from dmlib.classification import LogisticRegression
    >>> model = LogisticRegression().fit([[0], [0], [1], [1], [1], [1]], [0, 1, 0, 1, 1, 1])
    >>> model.predict_proba([[1]]).round(2), model.summary()["odds ratio"].round(2).tolist()
    (array([[0.25, 0.75]]), [1.0, 3.0])
    """

    def __init__(self, C: float = np.inf, max_iter: int = 100) -> None:
        self.C = C
        self.max_iter = max_iter

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Take Newton steps from weights of zero."""
        check_number("C", self.C, 0, above=True)
        check_count("max_iter", self.max_iter)
        X = numeric_input(self, X, fitting=True)
        self.classes_, codes = class_codes(y, len(X))
        self._check_size()

        # 1. Start each row with a 1, so that β = (b, w). Write each class as zeros and ones.
        # For accuracy, DesignMatrix also centres the attributes. Its original_ methods undo that in the results.
        design = DesignMatrix(X, len(self.classes_), self.C)
        warn_if_doubtful(self, design.doubtful)
        self.columns_ = design.columns
        targets = (codes == np.arange(len(self.classes_))[:, None]).astype(float)

        # 2. Maximise the log-likelihood by Newton's method, which is in newton.py.
        steps = newton_steps(design.rows, targets, design.penalty)
        final = self._record(islice(steps, self.max_iter + 1), design)
        finished = next(steps, None) is None
        beta = class_weights(self.path_[-1])  # with several classes, a row for each
        self._set_weights(intercepts=beta[:, 0], weights=beta[:, 1:])
        self.threshold_ = 0

        # 3. With perfect separation there is no maximum: the log-odds still change when ℓ has stopped increasing.
        is_moving = np.abs(final.step @ design.rows.T).max() > SEPARATING_STEP
        self.separated_ = bool(finished and is_moving and np.isinf(self.C))
        self._warn_unless_at_maximum(finished)

        # 4. At a maximum with no penalty, the standard errors are the square roots of the diagonal of H⁻¹.
        self.standard_errors_ = None
        if finished and np.isinf(self.C) and not self.separated_:
            self.standard_errors_ = np.sqrt(design.original_variances(inverse(final.H)))
        return self

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The probability of each class: the softmax of the sums, which for two classes is the logistic function."""
        return softmax(self.scores(X))

    def summary(self) -> pd.DataFrame:
        """A row for each term in use: its coefficient and its odds ratio, against the first class.

        After a fit with no penalty that converged, there are also the standard error, Wald's z, its two-sided p-value,
        and the ``low`` and ``high`` ends of the odds ratio's 95% interval.
        """
        check_is_fitted(self)
        terms = pd.Index(["intercept", *np.take(column_names(self), self.columns_).tolist()], name="term")
        by_class = pd.MultiIndex.from_product([self.classes_[1:], terms], names=["class", "term"])
        w = self.path_[-1].ravel()
        table = pd.DataFrame({"coefficient": w}, index=terms if len(self.classes_) == 2 else by_class)
        with np.errstate(over="ignore"):
            if self.standard_errors_ is None:
                return table.assign(**{"odds ratio": np.exp(w)})  # not for users
            error = self.standard_errors_.ravel()
            wald = {
                "standard error": error,  # not for users
                "z": w / error,
                "p-value": 2 * ndtr(-np.abs(w / error)),
            }
            margin = ndtri(0.975) * error  # 1.96 standard errors
            ratio, low, high = np.exp([w, w - margin, w + margin])
        return table.assign(**wald, **{"odds ratio": ratio}, low=low, high=high)  # not for users

    def _record(self, states: Iterator[State], design: DesignMatrix) -> State:
        """Keep the first g and H, and every β and ℓ, for ``explain`` and the figures. Return the last state."""
        path: list[np.ndarray] = []
        self.log_likelihoods_: list[float] = []
        for state in states:
            if not path:
                self.first_gradient_, self.first_information_ = design.original_derivatives(state.g, state.H)
            path.append(design.original_weights(state.beta))
            self.log_likelihoods_.append(state.log_likelihood)
        self.path_ = np.array(path)
        self.n_iter_ = len(path) - 1
        return state

    def _warn_unless_at_maximum(self, finished: bool) -> None:
        if self.separated_:
            text = message(
                "Perfect separation: some or all rows can be classified with certainty, so the weights grow "
                "without limit and have no standard errors. Use a penalty, for example C=1."
            )
            warnings.warn(text, SeparationWarning, stacklevel=3)
        elif not finished:
            text = message(
                "Newton's method did not converge in {max_iter} steps: raise max_iter or lower C.",
                max_iter=self.max_iter,
            )
            warnings.warn(text, ConvergenceWarning, stacklevel=3)

    def _check_size(self) -> None:
        n_weights = (len(self.classes_) - 1) * (self.n_features_in_ + 1)
        if n_weights > MAX_WEIGHTS:
            raise ValueError(
                message(
                    "{columns} columns and {classes} classes need {weights} weights, and the limit is "
                    "{limit}. Use fewer columns or classes.",
                    columns=self.n_features_in_,
                    classes=len(self.classes_),
                    weights=n_weights,
                    limit=MAX_WEIGHTS,
                )
            )
