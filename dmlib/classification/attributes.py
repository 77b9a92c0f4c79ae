"""P(value | class) for naive Bayes: from counts for a categorical attribute, and a Gaussian for a numeric one (aula 1).

The summaries of two batches of rows can be added, which is how ``partial_fit`` works.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from dmlib.engines.class_moments import class_counts, class_moments, combined_moments, overall_moments
from dmlib.text.messages import message
from dmlib.validation import numbers

VARIANCE_FLOOR = 1e-9  # a class's variance is at least this fraction of the attribute's overall variance


@dataclass(frozen=True)
class Counts:
    """A categorical attribute: ``table[v, k]`` rows of class k have ``values[v]``."""

    values: pd.Index
    table: np.ndarray
    alpha: float

    @classmethod
    def of(cls, column: pd.Series, codes: np.ndarray, n_classes: int, alpha: float) -> Self:
        """Count the rows by value and class. ``codes`` has the position of each row's class."""
        positions, values = pd.factorize(column)
        known = positions >= 0  # a missing value has the position -1
        table = class_counts(positions[known], len(values), codes[known], n_classes)
        return cls(pd.Index(values.tolist(), dtype=object), table, alpha)

    def fractions(self) -> tuple[np.ndarray, np.ndarray]:
        """The numerators and denominators of P(value | class) = (count + α) / (total + α × number of values)."""
        smoothed = self.table + self.alpha
        smoothed[:, smoothed.sum(axis=0) == 0] = 1  # in a class with no known value, all are equally likely
        return smoothed, smoothed.sum(axis=0)

    def log_likelihood(self, column: pd.Series) -> np.ndarray:
        """ln P(value | class) for each row and class. It is 0 for a value that is missing or was never seen."""
        numerators, denominators = self.fractions()
        with np.errstate(divide="ignore"):
            logs = np.log(numerators / denominators)
        left_out = np.zeros(len(denominators))  # the last row, which position -1 selects
        return np.vstack([logs, left_out])[self.positions(column)]

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each value's row in the table; -1 if it is missing or was never seen."""
        if self.values.inferred_type == "boolean" and infer_dtype(column.dropna().to_numpy()) == "string":
            raise ValueError(
                message(
                    "Column {name!r} held True and False in training, but now holds text.", name=column.name
                )
            )
        return self.values.get_indexer(column.astype(object))

    def added_to(self, earlier: "Counts", classes: np.ndarray) -> "Counts":
        """These counts plus earlier ones, whose classes are now at the positions ``classes``."""
        values = earlier.values.union(self.values, sort=False)
        table = np.zeros((len(values), self.table.shape[1]), dtype=int)
        table[values.get_indexer(self.values)] = self.table
        table[np.ix_(values.get_indexer(earlier.values), classes)] += earlier.table
        return Counts(values, table, self.alpha)


@dataclass(frozen=True)
class Gaussians:
    """Numeric attributes. Each array has a row for each class and a column for each attribute."""

    n: np.ndarray  # the number of known values
    means: np.ndarray
    squares: np.ndarray  # the sum of the squared deviations from the mean

    @classmethod
    def of(cls, X: np.ndarray, codes: np.ndarray, n_classes: int) -> Self:
        """Summarise each column within each class, leaving out the missing values."""
        return cls(*class_moments(X, codes, n_classes))

    def parameters(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class's mean and variance. A class with too few values to have one uses that of all the rows."""
        overall_mean, overall_variance = overall_moments(self.n, self.means, self.squares)
        means = np.where(self.n > 0, self.means, overall_mean)
        variances = np.where(self.n > 1, self.squares / np.maximum(self.n - 1, 1), overall_variance)
        return means, np.maximum(variances, VARIANCE_FLOOR * overall_variance)

    def log_densities(self, X: np.ndarray) -> np.ndarray:
        """For each row and class, the sum of the log densities. Missing values and constant columns add 0."""
        varying = np.flatnonzero(~self.is_constant())
        means, variances = self.only(varying).parameters()
        x = X.T[varying]
        is_missing = np.isnan(x)
        sums = []
        for mean, variance in zip(means[:, :, None], variances[:, :, None], strict=True):
            log_density = -0.5 * np.log(2 * np.pi * variance) - (x - mean) ** 2 * (0.5 / variance)
            log_density[is_missing] = 0
            sums.append(log_density.sum(axis=0))
        return np.array(sums).T

    def log_likelihood(self, column: pd.Series) -> np.ndarray:
        """The log density of each row in each class, when this is the summary of one attribute."""
        # log_densities works on tables, so each array becomes a table of one column.
        one_column = Gaussians(self.n[:, None], self.means[:, None], self.squares[:, None])
        return one_column.log_densities(numbers(column)[:, None])

    def is_constant(self) -> np.ndarray:
        """Whether each attribute has the same value in all the rows."""
        return overall_moments(self.n, self.means, self.squares)[1] == 0

    def only(self, columns: int | np.ndarray) -> "Gaussians":
        """The summary of the attribute at one position, or of those at several positions."""
        return Gaussians(self.n[:, columns], self.means[:, columns], self.squares[:, columns])

    def added_to(self, earlier: "Gaussians", classes: np.ndarray) -> "Gaussians":
        """This summary plus an earlier one, whose classes are now at the positions ``classes``."""
        total = Gaussians(self.n.copy(), self.means.copy(), self.squares.copy())
        total.n[classes], total.means[classes], total.squares[classes] = combined_moments(
            (earlier.n, earlier.means, earlier.squares),
            (self.n[classes], self.means[classes], self.squares[classes]),
        )
        return total
