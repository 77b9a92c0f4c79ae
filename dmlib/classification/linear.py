"""Classifiers whose score is a weighted sum, and the one that finds its weights by least squares (aula 4)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dmlib.classification.base import DecisionClassifier
from dmlib.classification.collinearity import factorise
from dmlib.numerics import deviations
from dmlib.validation import TableLike, check_choice, class_codes, numeric_input

# The numbers that stand for "not this class" and "this class".
CODINGS = {"0/1": (0, 1), "-1/+1": (-1, 1)}


class LinearClassifier(DecisionClassifier):
    """With two classes, ``coef_`` has one row, which scores the second. With more, it has a row for each."""

    columns_: np.ndarray  # the positions of the columns in use; the others have weight 0
    coef_: np.ndarray
    intercept_: np.ndarray
    threshold_: float

    def _set_weights(self, intercepts: np.ndarray, weights: np.ndarray) -> None:
        self.intercept_ = intercepts
        self.coef_ = np.zeros((len(weights), self.n_features_in_))
        self.coef_[:, self.columns_] = weights

    def weighted_sum(self, X: TableLike) -> np.ndarray:
        r""":math:`b + w \cdot x` for each row: one number with two classes, else one for each class."""
        X = numeric_input(self, X, fitting=False)
        sums = (self.coef_ @ X.T).T + self.intercept_
        return sums[:, 0] if len(self.classes_) == 2 else sums

    def decision_function(self, X: TableLike) -> np.ndarray:
        """The weighted sum minus its threshold: with two classes, positive for the second."""
        return self.weighted_sum(X) - self.threshold_


class LeastSquaresClassifier(LinearClassifier):
    r"""Writes the class as a number :math:`y`, and minimises :math:`\sum_i (y_i - b - w \cdot x_i)^2`.

    With ``coding="0/1"`` the second class of ``classes_`` is 1, and is predicted above the threshold 1/2.
    With ``coding="-1/+1"`` the threshold is 0, and the predictions are the same. Each of three or more
    classes is fitted against the rest, and the largest sum wins. A tie goes to the first class.
    A column that is constant, or a linear combination of earlier ones, gets weight 0.

    >>> from dmlib.classification import LeastSquaresClassifier
    >>> model = LeastSquaresClassifier().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    >>> model.weighted_sum([[0], [3]]).round(2), model.predict([[0], [3]]).tolist()
    (array([-0.1,  1.1]), ['no', 'yes'])
    """

    def __init__(self, coding: str = "0/1") -> None:
        self.coding = coding

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Solve the normal equations, on centred columns so that the intercept drops out."""
        check_choice("coding", self.coding, CODINGS)
        X = numeric_input(self, X, fitting=True)
        self.classes_, codes = class_codes(y, len(X))

        # 1. Write the class as a number.
        low, high = CODINGS[self.coding]
        self.threshold_ = (low + high) / 2
        fitted_classes = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        targets = np.where(codes[:, None] == np.array(fitted_classes), high, low)

        # 2. Centre the columns and the targets, and solve the normal equations XᵀX w = Xᵀy for the weights.
        # XᵀX is kept as scatter_, and Xᵀy as cross_products_.
        self.target_means_, centred_targets = deviations(targets)
        means, centred = deviations(X)
        factors = factorise(self, centred, means)
        self.columns_ = factors.independent
        self.means_ = means[self.columns_]
        self.scatter_ = factors.gram[np.ix_(self.columns_, self.columns_)]
        self.cross_products_ = (centred.T @ centred_targets)[self.columns_]
        weights = factors.least_squares(centred_targets).T

        # 3. The intercept makes the plane pass through the means.
        self._set_weights(self.target_means_ - weights @ self.means_, weights)
        return self
