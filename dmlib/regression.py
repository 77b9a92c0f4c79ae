"""Predicting a number: by a linear function, by the nearest rows, or by a curve of your choice (lecture 2)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from dmlib.classification.collinearity import factorise
from dmlib.classification.neighbours import NeighbourModel
from dmlib.engines.jacobian import Curve, jacobian, least_squares_step
from dmlib.numerics import deviations
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, matrix, numeric_input, targets

__all__ = ["CurveFit", "KNNRegressor", "LinearRegression", "fit_curve"]

MAX_HALVINGS = 40
NEGLIGIBLE_REDUCTION = 1e-13  # as a proportion of the sum of squared residuals


class LinearRegression(RegressorMixin, BaseEstimator):
    r"""The :math:`\hat{y} = b + w \cdot x` with the least sum of squared residuals. ``score`` gives :math:`R^2`.

    A constant column gets weight 0. Where columns repeat each other, many weights fit equally well: the effect
    is then divided among those columns, and ``rank_`` is less than the number of columns.

    >>> from dmlib.regression import LinearRegression
    >>> line = LinearRegression().fit([[0], [1], [2]], [1, 2, 6])
    >>> print(round(line.intercept_, 4), line.coef_)
    0.5 [2.5]
    """

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Solve the normal equations for the weights, and then find the intercept.

        The lesson solves AᵀA β = Aᵀy, where A has a column of ones and β holds b and w. The first of those
        equations says that b = ȳ - w · x̄. Putting that in the others leaves ZᵀZ w = Zᵀ(y - ȳ), where Z holds
        the centred columns. The answer is the same, with smaller rounding errors.
        """
        self.points_ = numeric_input(self, X, fitting=True).copy()
        self.targets_ = targets(y, len(self.points_))

        # 1. Centre the columns, and divide each by its largest size, so that their units do not matter.
        means, Z = deviations(self.points_)
        y_mean = self.targets_.mean()
        scale = np.abs(Z).max(axis=0)
        scale[scale == 0] = 1
        Z /= scale

        # 2. Solve ZᵀZ w = Zᵀ(y - ȳ), and convert the weights back to the columns' own units.
        factors = factorise(self, Z, means / scale)  # the means only indicate the rounding errors in Z
        w = factors.solve_normal_equations(self.targets_ - y_mean)
        self.coef_ = w / scale
        self.rank_ = len(factors.independent)

        # 3. The intercept is b = ȳ - w · x̄.
        self.intercept_ = float(y_mean - means @ self.coef_)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        r""":math:`b + w \cdot x` for each row."""
        return numeric_input(self, X, fitting=False) @ self.coef_ + self.intercept_


class KNNRegressor(RegressorMixin, NeighbourModel):
    """The mean target of the :math:`k` nearest rows. Distances, weights and ties are as in ``KNN``.

    >>> from dmlib.regression import KNNRegressor
    >>> KNNRegressor(n_neighbors=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[2]])
    array([15.])
    """

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Store the rows and their targets."""
        points = numeric_input(self, X, fitting=True)
        values = targets(y, len(points))
        self._store(X, points)
        self.targets_ = values
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """The neighbours' targets, averaged by their votes."""
        queries = self._queries(X)
        predicted = np.empty(len(queries))
        for near, votes in self._voters(queries):  # _voters is in classification/neighbours.py
            predicted[near.queries] = (votes * self.targets_[near.rows]).sum(axis=1) / votes.sum(axis=1)
        return predicted


@dataclass(frozen=True, eq=False)
class Guess:
    """One state of Gauss-Newton: the parameters, and the sum of squared residuals that they leave."""

    parameters: np.ndarray
    sse: float


@dataclass(frozen=True, eq=False)
class CurveFit:
    """A fitted curve. ``guesses`` runs from the start to the answer. Give it to ``explain`` to see a step."""

    curve: Curve
    x: np.ndarray
    y: np.ndarray
    guesses: tuple[Guess, ...]
    converged: bool

    @property
    def parameters(self) -> np.ndarray:
        """The last guess."""
        return self.guesses[-1].parameters

    def predict(self, x: ArrayLike) -> np.ndarray:
        """The fitted curve at x."""
        return self.curve(np.asarray(x, dtype=float), *self.parameters)


def _guess(curve: Curve, x: np.ndarray, y: np.ndarray, parameters: np.ndarray) -> Guess:
    with np.errstate(all="ignore"):  # where the curve is undefined the sum is NaN, and the step is refused
        return Guess(parameters, float(((y - curve(x, *parameters)) ** 2).sum()))


def linearise(curve: Curve, x: np.ndarray, y: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, ...]:
    """The residuals r, the Jacobian J, and the Gauss-Newton step δ that solves JᵀJ δ = Jᵀr."""
    with np.errstate(all="ignore"):
        residuals = y - curve(x, *at)
        J = jacobian(curve, x, at)
    if not np.isfinite(J).all():
        raise ValueError(
            message(
                "The curve has no finite slope at the parameters {parameters}: try another start.",
                parameters=at.tolist(),
            )
        )
    return residuals, J, least_squares_step(J, residuals)[0]


def _gauss_newton(curve: Curve, x: np.ndarray, y: np.ndarray, guess: Guess) -> Iterator[Guess]:
    """Guesses with smaller and smaller sums of squared residuals, until no step reduces the sum."""
    while True:
        yield guess
        # 1. Replace the curve by its linear approximation, and fit that to the residuals.
        _, J, step = linearise(curve, x, y, guess.parameters)
        predicted_reduction = ((J @ step) ** 2).sum()
        # 2. Take the step. If that does not reduce the sum, try half of it, and so on while that could help.
        for halvings in range(MAX_HALVINGS):
            trial = _guess(curve, x, y, guess.parameters + step / 2**halvings)
            if trial.sse < guess.sse * (1 - NEGLIGIBLE_REDUCTION):
                guess = trial
                break
            if predicted_reduction / 2**halvings < guess.sse * NEGLIGIBLE_REDUCTION / 10:
                return
        else:
            return


def _is_at_a_minimum(curve: Curve, x: np.ndarray, y: np.ndarray, guess: Guess) -> bool:
    """Whether the data determine every parameter, and another step would reduce the sum by almost nothing."""
    residuals, J, _ = linearise(curve, x, y, guess.parameters)
    step, rank = least_squares_step(J, residuals)
    predicted_reduction = ((J @ step) ** 2).sum()
    return rank == len(step) and bool(predicted_reduction <= 1e-8 * guess.sse + 1e-18 * (y @ y))


def fit_curve(curve: Curve, x: ArrayLike, y: ArrayLike, start: ArrayLike, *, max_iter: int = 100) -> CurveFit:
    r"""Fit ``curve(x, *parameters)`` by least squares, with Gauss-Newton steps from ``start``.

    Each step solves :math:`J^\top J\,\delta = J^\top r`, where :math:`r` holds the residuals and :math:`J` the
    curve's slopes. The minimum that it finds is a local one; if it finds none, it warns. ``x`` is one column,
    or a table with a row for each ``y``.

    >>> from dmlib.regression import fit_curve
    >>> fit_curve(lambda x, a, b: a * b**x, [0, 1, 2], [3, 6, 12], start=[1, 1]).parameters.round(4)
    array([3., 2.])
    """
    check_count("max_iter", max_iter)
    x = matrix(pd.DataFrame({"x": np.asarray(x)}))[:, 0] if np.ndim(x) == 1 else matrix(x)
    y = targets(y, len(x))
    start = np.array(start, dtype=float).ravel()
    if not 0 < len(start) <= len(y):
        raise ValueError(
            message(
                "start has {count} parameters, but {rows} rows can determine 1 to {rows}.",
                count=len(start),
                rows=len(y),
            )
        )
    with np.errstate(all="ignore"):
        values = np.asarray(curve(x, *start))
    if values.shape not in (y.shape, ()):
        raise ValueError(
            message("The curve must give one value for each row, not the shape {shape}.", shape=values.shape)
        )
    first = _guess(curve, x, y, start)
    if not np.isfinite(first.sse):
        raise ValueError(
            message("The curve is not finite at start={start}: try another start.", start=start.tolist())
        )
    guesses = tuple(islice(_gauss_newton(curve, x, y, first), max_iter + 1))
    converged = _is_at_a_minimum(curve, x, y, guesses[-1])
    if not converged:
        warnings.warn(
            message(
                "Gauss-Newton did not converge. "
                "Start nearer the data, raise max_iter, or drop a parameter that the data cannot determine."
            ),
            ConvergenceWarning,
            stacklevel=2,
        )
    return CurveFit(curve, x, y, guesses, converged)
