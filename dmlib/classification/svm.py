"""The support vector machine (aula 5)."""

import math
import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dmlib.classification.base import DecisionClassifier
from dmlib.classification.kernels import KERNELS, Kernel
from dmlib.classification.smo import Dual, State, smo
from dmlib.engines.kernel_cache import KernelMatrix
from dmlib.validation import check_choice, check_count, check_limit, check_number, class_codes, numeric_input

STEPS_KEPT = 12
NARROWEST = 1e-5  # a hard margin below this share of the data's radius cannot be told from none
ON_BOUNDARY = 1e-9  # a score this small is 0 but for rounding


@dataclass(frozen=True, eq=False)
class Machine:
    """The solution for one pair of classes, over the training rows of those two."""

    pair: tuple[int, int]  # the positions in classes_ of the classes coded -1 and +1
    rows: np.ndarray
    y: np.ndarray
    forces: np.ndarray  # multiplier × y
    b: float
    first_steps: list[State]
    n_steps: int
    converged: bool


def _insist_on_a_margin(dual: Dual, y: np.ndarray, squared_radius: float) -> None:
    """The dual objective never passes 2 / margin², so a huge one proves that there is no room for a margin."""
    objective = dual.forces @ (y + dual.asks) / 2
    if objective * squared_radius > 2 / NARROWEST**2:
        raise ValueError(
            "The classes cannot be separated with this kernel, or only by a margin too narrow to compute, so "
            "C=inf has no solution. Use a soft margin, such as C=1, and standardise the columns."
        )


class SVM(DecisionClassifier):
    r"""The widest margin: minimises :math:`\frac{1}{2}\|w\|^2 + C \sum_i \xi_i`, with slacks :math:`\xi_i`.

    ``C=inf`` is the hard margin. ``kernel`` is "linear", "poly" for :math:`(\gamma\, x \cdot z + r)^d` with
    ``coef0`` as r and ``degree`` as d, or "rbf" for :math:`\exp(-\gamma \|x - z\|^2)`. ``gamma="scale"``
    is 1 over (number of columns × variance of all the values). Standardise the columns first.

    SMO solves the dual until no row misses its condition by more than ``tol``. After ``max_iter`` steps (by
    default 20,000, and 20 more for each row) it stops with a ``ConvergenceWarning``.

    Of two classes, the second in ``classes_`` is +1, and a point on the boundary goes to the first. With more,
    each pair gets a machine, in which (as in scikit-learn) the first is +1. The machines vote, and a tie goes
    to the largest sum of scores. ``coef_``, ``intercept_`` and ``multipliers_`` have a row for each machine.
    ``support_`` lists the support vectors' positions in order, and ``multipliers_`` has a column for each.

    >>> from dmlib.datasets import svm_points
    >>> model = SVM(C=np.inf).fit(svm_points()[["x1", "x2"]], svm_points()["y"])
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

    def fit(self, X: Any, y: Any) -> Self:
        """Solve the dual problem for each pair of classes."""
        self._check_parameters()
        X = numeric_input(self, X, fitting=True)
        classes, codes = class_codes(y, len(X))
        kernel = self._kernel_for(X)
        pairs = [(0, 1)] if len(classes) == 2 else [(b, a) for a, b in combinations(range(len(classes)), 2)]
        self.machines_ = [self._solve(X, codes, pair, kernel) for pair in pairs]
        self.classes_, self.kernel_, self.X_ = classes, kernel, X.copy()
        self._collect()
        if not all(machine.converged for machine in self.machines_):
            trouble = "SMO did not converge, so the margin may not be the best."
            advice = "Standardise the columns, lower C or raise max_iter."
            warnings.warn(f"{trouble} {advice}", ConvergenceWarning, stacklevel=2)
        return self

    def _check_parameters(self) -> None:
        check_number("C", self.C, 0, above=True)
        check_choice("kernel", self.kernel, KERNELS)
        if isinstance(self.gamma, str):
            check_choice("gamma, if it is not a number,", self.gamma, ["scale"])
        else:
            check_number("gamma", self.gamma, 0, 1e100, above=True)
        check_count("degree", self.degree)
        check_number("coef0", self.coef0, 0, 1e100)
        check_number("tol", self.tol, 0, 1, above=True)
        check_limit("max_iter", self.max_iter)

    def _kernel_for(self, X: np.ndarray) -> Kernel:
        with np.errstate(over="ignore", invalid="ignore"):
            gamma = 1 / (X.shape[1] * X.var() or 1) if isinstance(self.gamma, str) else self.gamma
            kernel = Kernel(self.kernel, gamma, self.degree, self.coef0)
            if not (abs(X).max() < 1e50 and kernel.diagonal(X).max() < 1e100):
                raise ValueError("The kernel's values are too large to compute: standardise the columns.")
        return kernel

    def _solve(self, X: np.ndarray, codes: np.ndarray, pair: tuple[int, int], kernel: Kernel) -> Machine:
        rows = np.flatnonzero((codes == pair[0]) | (codes == pair[1]))
        y = np.where(codes[rows] == pair[1], 1, -1)
        # Moving the origin into the data changes nothing but a linear machine's b, and saves digits.
        origin = np.median(X[rows], axis=0) if kernel.name == "linear" else np.zeros(X.shape[1])
        X, dual = X[rows] - origin, Dual.start(y, self.C)
        squared_radius, first_steps, n_steps = kernel.diagonal(X).max() or 1, [], 0
        for state in smo(dual, KernelMatrix(kernel, X), self.tol, self.max_iter or 20_000 + 20 * len(X)):
            n_steps += 1
            if n_steps <= STEPS_KEPT:
                first_steps.append(state)
            if math.isinf(self.C):
                _insist_on_a_margin(dual, y, squared_radius)
        rounding = np.finfo(float).eps * squared_radius * abs(dual.forces).sum()
        converged = dual.gap() <= self.tol and rounding < 0.01
        b = dual.intercept() - dual.forces @ X @ origin
        return Machine(pair, rows, y, dual.settled(squared_radius), b, first_steps, n_steps, converged)

    def _collect(self) -> None:
        """Gather the machines' support vectors in one table."""
        self.support_ = np.unique(np.concatenate([m.rows[m.forces != 0] for m in self.machines_]))
        self.support_vectors_ = self.X_[self.support_]
        self.forces_ = np.zeros((len(self.machines_), len(self.support_)))
        for forces, machine in zip(self.forces_, self.machines_, strict=True):
            used = machine.forces != 0
            forces[np.searchsorted(self.support_, machine.rows[used])] = machine.forces[used]
        self.multipliers_ = abs(self.forces_)
        self.intercept_ = np.array([machine.b for machine in self.machines_])
        self.n_iter_ = np.array([machine.n_steps for machine in self.machines_])

    @property
    def coef_(self) -> np.ndarray:
        r""":math:`w = \sum_i \alpha_i y_i x_i`, which only the linear kernel has."""
        if self.kernel_.name != "linear":
            raise AttributeError("Only the linear kernel has coef_. Use decision_function for the scores.")
        return self.forces_ @ (self.support_vectors_ - self.support_vectors_[:1])  # the forces add up to 0

    def pair_scores(self, X: Any) -> np.ndarray:
        r"""The score :math:`\sum_i \alpha_i y_i K(x_i, x) + b` of each row, with a column for each machine."""
        X = numeric_input(self, X, fitting=False)
        if self.kernel_.name == "linear":
            scores = X @ self.coef_.T + self.intercept_
        else:
            scores = self.kernel_.weighted_sum(X, self.support_vectors_, self.forces_.T) + self.intercept_
        return np.where(abs(scores) < ON_BOUNDARY, 0, scores)

    def tally(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """For each row and class, the votes and the sum of the scores in its favour. A score of 0 splits a vote."""
        scores = self.pair_scores(X)
        votes, sums = np.zeros((2, len(scores), len(self.classes_)))
        for machine, score in zip(self.machines_, scores.T, strict=True):
            for k, sign in zip(machine.pair, (-1, 1), strict=True):
                votes[:, k] += (1 + np.sign(sign * score)) / 2
                sums[:, k] += sign * score
        return votes, sums

    def decision_function(self, X: Any) -> np.ndarray:
        """For two classes, each row's score. For more, each class's votes, plus a fraction that settles ties."""
        votes, sums = self.tally(X)
        return sums[:, 1] if len(self.classes_) == 2 else votes + sums / (4 * (abs(sums) + 1))
