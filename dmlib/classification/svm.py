"""The support vector machine (aula 5)."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from dmlib.classification.base import DecisionClassifier
from dmlib.classification.kernels import KERNELS, Kernel
from dmlib.classification.smo import Dual, State, smo
from dmlib.engines.kernel_cache import KernelMatrix
from dmlib.engines.working_set import rounded_to_limits
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    check_choice,
    check_count,
    check_limit,
    check_number,
    class_codes,
    numeric_input,
)

STEPS_RECORDED = 12  # for the explanation and the figures
ON_BOUNDARY = 1e-9  # a score this small is 0, apart from rounding error


@dataclass(frozen=True, eq=False)
class Machine:
    """The solution for one pair of classes, over the training rows of those two."""

    pair: tuple[int, int]  # the positions in classes_ of the classes coded -1 and +1
    rows: np.ndarray
    y: np.ndarray
    alpha_y: np.ndarray  # each row's multiplier times its label
    b: float
    first_steps: list[State]
    n_steps: int
    converged: bool


class SVM(DecisionClassifier):
    r"""The maximum-margin classifier: minimises :math:`\frac{1}{2}\|w\|^2 + C \sum_i \xi_i`, with slacks :math:`\xi_i`.

    ``C=inf`` is the hard margin. ``kernel`` is "linear", "poly" for :math:`(\gamma\, x \cdot z + r)^d` with
    ``coef0`` as r and ``degree`` as d, or "rbf" for :math:`\exp(-\gamma \|x - z\|^2)`. ``gamma="scale"``
    is 1 over (number of columns × variance of all the values). Standardise the columns first.

    SMO solves the dual until the KKT conditions are violated by at most ``tol``. After ``max_iter`` steps (by
    default 20000, and 20 more for each row) it stops with a ``ConvergenceWarning``.

    Of two classes, the second in ``classes_`` is +1, and a point on the boundary goes to the first. With more,
    each pair gets a machine, in which (as in scikit-learn) the first is +1. The machines vote, and a tie goes
    to the largest sum of scores. ``coef_``, ``intercept_`` and ``multipliers_`` have a row for each machine.
    ``support_`` lists the support vectors' positions in order, and ``multipliers_`` has a column for each.

    >>> from dmlib.classification import SVM
    >>> from dmlib.datasets import svm_points
    >>> model = SVM(C=float("inf")).fit(svm_points()[["x1", "x2"]], svm_points()["y"])
    >>> model.coef_.round(4), model.intercept_.round(4), model.multipliers_.round(4)
    (array([[-0.5,  1. ]]), array([-4.5]), array([[0.625, 0.375, 0.25 ]]))
    """

    def __init__(
        self,
        C: float = 1,
        kernel: str = "linear",
        *,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0,
        tol: float = 1e-8,
        max_iter: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Solve the dual problem for each pair of classes."""
        self._check_parameters()
        X = numeric_input(self, X, fitting=True)
        classes, codes = class_codes(y, len(X))
        kernel = self._kernel_for(X)
        pairs = [(0, 1)] if len(classes) == 2 else [(b, a) for a, b in combinations(range(len(classes)), 2)]
        self.machines_ = [self._solve(X, codes, pair, kernel) for pair in pairs]
        self.classes_ = classes
        self.kernel_ = kernel
        self.X_ = X.copy()
        self._collect_support_vectors()
        if not all(machine.converged for machine in self.machines_):
            warnings.warn(
                message(
                    "SMO did not converge, so the margin may not be the best. "
                    "Standardise the columns, lower C or raise max_iter."
                ),
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _solve(self, X: np.ndarray, codes: np.ndarray, pair: tuple[int, int], kernel: Kernel) -> Machine:
        # 1. Take the rows of the two classes, and label them -1 and +1.
        rows = np.flatnonzero((codes == pair[0]) | (codes == pair[1]))
        y = np.where(codes[rows] == pair[1], 1, -1)
        # Centring keeps more digits, and changes nothing in a linear machine except b.
        origin = np.median(X[rows], axis=0) if kernel.name == "linear" else np.zeros(X.shape[1])
        centred = X[rows] - origin

        # 2. Solve the dual problem for the multipliers.
        dual = Dual.start(y, self.C)
        K = KernelMatrix(kernel, centred)
        first_steps, n_steps = smo(dual, K, self.tol, self.max_iter or 20_000 + 20 * len(y), STEPS_RECORDED)
        # A multiplier that is 0 apart from rounding error becomes exactly 0, so its row is no support vector.
        alpha_y = rounded_to_limits(dual.alpha_y, dual.low, dual.high, K.squared_radius)
        # A score is a sum of terms αy K. If they are huge, its rounding error makes the violation unreliable.
        rounding_error = np.finfo(float).eps * K.squared_radius * abs(dual.alpha_y).sum()
        converged = dual.violation() <= self.tol and rounding_error < 0.01

        # 3. The KKT conditions give the intercept.
        b = dual.intercept()
        if kernel.name == "linear":
            # Undo the centring: w·(x - origin) + b = w·x + (b - w·origin).
            w = dual.alpha_y @ centred
            b -= w @ origin
        return Machine(pair, rows, y, alpha_y, b, first_steps, n_steps, converged)

    def _collect_support_vectors(self) -> None:
        """Put the rows with α > 0 of all the machines in one table."""
        self.support_ = np.unique(np.concatenate([m.rows[m.alpha_y != 0] for m in self.machines_]))
        self.support_vectors_ = self.X_[self.support_]
        self.alpha_y_ = np.zeros((len(self.machines_), len(self.support_)))
        for alpha_y, machine in zip(self.alpha_y_, self.machines_, strict=True):
            is_support = machine.alpha_y != 0
            alpha_y[np.searchsorted(self.support_, machine.rows[is_support])] = machine.alpha_y[is_support]
        self.multipliers_ = abs(self.alpha_y_)
        self.intercept_ = np.array([machine.b for machine in self.machines_])
        self.n_iter_ = np.array([machine.n_steps for machine in self.machines_])

    @property
    def coef_(self) -> np.ndarray:
        r""":math:`w = \sum_i \alpha_i y_i x_i`, which only the linear kernel has."""
        if self.kernel_.name != "linear":
            raise AttributeError(
                message("Only the linear kernel has coef_. Use decision_function for the scores.")
            )
        # Since Σαy = 0, subtracting one row from all does not change w. It keeps more digits.
        return self.alpha_y_ @ (self.support_vectors_ - self.support_vectors_[:1])

    def pair_scores(self, X: TableLike) -> np.ndarray:
        r"""The score :math:`\sum_i \alpha_i y_i K(x_i, x) + b` of each row, with a column for each machine."""
        X = numeric_input(self, X, fitting=False)
        if self.kernel_.name == "linear":
            scores = X @ self.coef_.T + self.intercept_
        else:
            scores = self.kernel_.weighted_sum(X, self.support_vectors_, self.alpha_y_.T) + self.intercept_
        return np.where(abs(scores) < ON_BOUNDARY, 0, scores)

    def tally(self, X: TableLike) -> tuple[np.ndarray, np.ndarray]:
        """For each row and class, the votes and the sum of the scores in its favour. A score of 0 splits a vote."""
        scores = self.pair_scores(X)
        votes = np.zeros((len(scores), len(self.classes_)))
        sums = np.zeros_like(votes)
        for machine, score in zip(self.machines_, scores.T, strict=True):
            for k, label in zip(machine.pair, (-1, 1), strict=True):
                votes[:, k] += (1 + np.sign(label * score)) / 2
                sums[:, k] += label * score
        return votes, sums

    def decision_function(self, X: TableLike) -> np.ndarray:
        """For two classes, each row's score. For more, each class's votes, plus a fraction that breaks ties."""
        votes, sums = self.tally(X)
        if len(self.classes_) == 2:
            return sums[:, 1]
        # This fraction increases with the sum, and is between -1/4 and 1/4, so it cannot outweigh half a vote.
        tie_breaker = sums / (4 * (abs(sums) + 1))
        return votes + tie_breaker

    def _kernel_for(self, X: np.ndarray) -> Kernel:
        with np.errstate(over="ignore", invalid="ignore"):
            gamma = 1 / (X.shape[1] * X.var() or 1) if isinstance(self.gamma, str) else self.gamma
            kernel = Kernel(self.kernel, gamma, self.degree, self.coef0)
            if not (abs(X).max() < 1e50 and kernel.diagonal(X).max() < 1e100):
                raise ValueError(
                    message("The kernel's values are too large to compute: standardise the columns.")
                )
        return kernel

    def _check_parameters(self) -> None:
        check_number("C", self.C, 0, above=True)
        check_choice("kernel", self.kernel, KERNELS)
        if isinstance(self.gamma, str):
            check_choice(message("gamma, if it is not a number,"), self.gamma, ["scale"])
        else:
            check_number("gamma", self.gamma, 0, 1e100, above=True)
        check_count("degree", self.degree)
        check_number("coef0", self.coef0, 0, 1e100)
        check_number("tol", self.tol, 0, 1, above=True)
        check_limit("max_iter", self.max_iter)
