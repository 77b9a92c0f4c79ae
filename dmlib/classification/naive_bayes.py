"""The naive Bayes classifier (aula 1)."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.classification.attributes import Counts, Gaussians
from dmlib.classification.base import Classifier
from dmlib.numerics import softmax
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    check_number,
    class_codes,
    class_priors,
    is_categorical,
    matrix,
    mixed_input,
    numbers,
)


def _numeric_values(table: pd.DataFrame, left_out: list[int]) -> np.ndarray:
    """The values for the Gaussians. A column that is ``left_out``, such as a categorical one, becomes all NaN.

    NaN is a missing value, which is left out of the product. So such a column has no effect on the Gaussians'
    part of the product, and every other column keeps its position.
    """
    if not left_out:
        return matrix(table, gaps=True)
    values = np.full(table.shape, np.nan)
    for j in range(table.shape[1]):
        if j not in left_out:
            values[:, j] = numbers(table.iloc[:, j])
    return values


class NaiveBayes(Classifier):
    r"""Chooses the class :math:`c` with the largest :math:`P(c) \prod_j P(x_j \mid c)`.

    A text, ``category`` or boolean column is counted, with ``alpha`` added to every count (Laplace
    smoothing). A numeric column gets a Gaussian density in each class, with variance divisor :math:`n - 1`.
    A missing value, a category never seen in training and a constant numeric column are left out of the
    product. ``priors``, a list or a dict by class, replaces the classes' proportions of the training rows.
    A tie goes to the class that comes first in ``classes_``.

    >>> import pandas as pd
    >>> from dmlib.classification import NaiveBayes
    >>> from dmlib.datasets import tennis
    >>> X, y = tennis().drop(columns="play"), tennis()["play"]
    >>> day = pd.DataFrame([["rain", "hot", "high", False]], columns=X.columns)
    >>> NaiveBayes(alpha=0).fit(X, y).joint_probability(day).round(6)
    array([[0.018286, 0.010582]])
    """

    class_count_: np.ndarray
    counts_: dict[int, Counts]  # of the categorical columns, by position
    gaussians_: Gaussians  # of the numeric columns, by position; any other column has a count of 0

    def __init__(self, alpha: float = 1, priors: ArrayLike | Mapping | None = None) -> None:
        self.alpha = alpha
        self.priors = priors

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Count the classes, and summarise each attribute within each class."""
        table = mixed_input(self, X, fitting=True)
        classes, codes = class_codes(y, len(table))
        return self._learn(table, classes, codes, is_first_batch=True)

    def _learn(
        self, table: pd.DataFrame, classes: np.ndarray, codes: np.ndarray, is_first_batch: bool
    ) -> Self:
        check_number("alpha", self.alpha, 0, 1e12)
        # 1. For the priors, count the rows of each class.
        class_count = np.bincount(codes, minlength=len(classes))
        # 2. For a categorical attribute, count each value in each class.
        categorical = self._categorical_columns(table, is_first_batch)
        counts = {j: Counts.of(table.iloc[:, j], codes, len(classes), self.alpha) for j in categorical}
        # 3. For a numeric attribute, find the mean and the variance in each class.
        gaussians = Gaussians.of(_numeric_values(table, left_out=categorical), codes, len(classes))

        if not is_first_batch:
            positions = np.searchsorted(classes, self.classes_)
            class_count[positions] += self.class_count_
            counts |= {j: counts[j].added_to(earlier, positions) for j, earlier in self.counts_.items()}
            gaussians = gaussians.added_to(self.gaussians_, positions)
        self.priors_ = class_priors(self.priors, classes, class_count)
        self.classes_ = classes
        self.class_count_ = class_count
        self.counts_ = counts
        self.gaussians_ = gaussians
        return self

    def joint_log_probability(self, X: TableLike) -> np.ndarray:
        """The logarithm of prior × likelihood, a column for each class. A sum of logs cannot underflow."""
        table = mixed_input(self, X, fitting=False)
        # The numeric attributes: the sum of their log densities.
        numeric = _numeric_values(table, left_out=self._columns_without_gaussians())
        scores = self.gaussians_.log_densities(numeric)
        # The prior. A prior of 0 has the logarithm -inf.
        with np.errstate(divide="ignore"):
            scores += np.log(self.priors_)
        # The categorical attributes: ln P(value | class) for each.
        for j, counts in self.counts_.items():
            scores += counts.log_likelihood(table.iloc[:, j])
        return scores

    def joint_probability(self, X: TableLike) -> np.ndarray:
        """Prior × likelihood, with the columns in the order of ``classes_``."""
        return np.exp(self.joint_log_probability(X))

    def scores(self, X: TableLike) -> np.ndarray:
        """The joint log probabilities, or an error if some row has no possible class."""
        scores = self.joint_log_probability(X)
        impossible = np.flatnonzero(np.isneginf(scores).all(axis=1))
        if len(impossible):
            raise ValueError(
                message(
                    "Row {row} has a value with a zero count in every class, so no class is possible. Use "
                    "smoothing, for example alpha=1.",
                    row=impossible[0],
                )
            )
        return scores

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The posterior of each class: the joint probabilities, scaled to add up to 1."""
        return softmax(self.scores(X))

    def partial_fit(self, X: TableLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add rows to what was learnt, as if all had come at once. They may have new classes and categories."""
        is_first_batch = not hasattr(self, "classes_")
        table = mixed_input(self, X, fitting=is_first_batch)
        present, codes = class_codes(y, len(table), at_least=1)
        known = present if classes is None else np.union1d(present, classes)
        known = known if is_first_batch else np.union1d(known, self.classes_)
        return self._learn(table, known, np.searchsorted(known, present)[codes], is_first_batch)

    @property
    def attributes_(self) -> list[Any]:
        """The summary of each column: the counts of its values, or its Gaussians."""
        return [self.counts_.get(j) or self.gaussians_.only(j) for j in range(self.n_features_in_)]

    def _categorical_columns(self, table: pd.DataFrame, is_first_batch: bool) -> list[int]:
        """The positions of the categorical columns. A column's first known values decide whether it is one."""
        known = [] if is_first_batch else list(self.counts_)
        undecided = range(table.shape[1]) if is_first_batch else self._columns_without_gaussians()
        kinds = [dtype.kind for dtype in table.dtypes]
        columns = {j: table.iloc[:, j] for j in undecided if j not in known and kinds[j] not in "iuf"}
        return known + [j for j, column in columns.items() if is_categorical(column) and column.notna().any()]

    def _columns_without_gaussians(self) -> list[int]:
        """The positions of the columns that had no number in training: the categorical and the empty ones."""
        n_numbers = self.gaussians_.n.sum(axis=0)
        return np.flatnonzero(n_numbers == 0).tolist()

    def _allows_missing_values(self) -> bool:
        return True
