"""Gower's dissimilarity, for rows with attributes of different kinds (aula 9)."""

from collections.abc import Collection, Hashable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.clustering.distances import binary_matrix, check_matrix_size
from dmlib.engines.pairwise import symmetric_matrix, weight_in_both
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, as_table, check_choice, checked_weights, is_categorical, numbers

Weights = ArrayLike | Mapping[Hashable, float] | None


def gower(frame: TableLike, weights: Weights = None, asymmetric: Collection[Hashable] = ()) -> np.ndarray:
    r"""The square matrix of Gower's dissimilarity, :math:`\sum_j w_j d_j / \sum_j w_j`, for mixed attributes.

    In a numeric column, :math:`d_j` is the absolute difference over the column's range. An ordered
    ``category`` is numeric in its ranks. In any other column :math:`d_j` is 0 for equal values and 1 otherwise.
    An attribute is left out of a pair's sums if either value is missing, or if it is named in ``asymmetric``
    and is false in both rows. ``weights`` is a list, or a dict by column in which the others weigh 1.
    For a ratio attribute, give its logarithm.

    >>> import pandas as pd
    >>> from dmlib.clustering import gower
    >>> gower(pd.DataFrame({"age": [20, 30, 60], "city": ["Natal", "Belém", None]}))[0]
    array([0.   , 0.625, 1.   ])
    """
    table = pd.DataFrame(as_table(pd.DataFrame(frame)))
    check_matrix_size(len(table))
    w = _column_weights(weights, table.columns)
    columns = np.array([_scaled(column) for _, column in table.items()])
    known = np.where(np.isnan(columns.T), 0.0, 1.0)
    absent = _absences(table, asymmetric)

    def compare(rows: slice, others: slice) -> np.ndarray:
        # The denominator, Σ w_j: the attributes known in both rows, without the asymmetric ones absent from both.
        known_in_both = weight_in_both(known[rows], known[others], w)
        absent_from_both = weight_in_both(absent[rows], absent[others], w)
        _check_comparable(known_in_both, table.index[others])
        denominator = known_in_both - absent_from_both

        # The numerator, Σ w_j d_j. An attribute that is left out has d_j = 0.
        numerator = np.zeros_like(denominator)
        for weight, column in zip(w, columns, strict=True):
            numerator += weight * _differences(column[rows], column[others])
        return numerator / np.where(numerator > 0, denominator, 1)  # 0 / 0 counts as 0

    return symmetric_matrix(len(table), compare)


def _scaled(column: pd.Series) -> np.ndarray:
    """A column as numbers whose difference, limited to 1, is their dissimilarity. A missing value is NaN."""
    if is_categorical(column):
        codes = column.astype("category").cat.codes
        values = np.where(codes < 0, np.nan, codes)
        if not getattr(column.dtype, "ordered", False):
            return values  # different codes are at least 1 apart
    else:
        values = numbers(column)
    values = values - np.fmin.reduce(values)
    return values / (np.fmax.reduce(values) or 1)


def _differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Each value of a against each of b: the absolute difference, at most 1, and 0 where either is missing."""
    differences = abs(a[:, None] - b).clip(max=1)
    return np.fmax(differences, 0)


def _column_weights(weights: Weights, columns: pd.Index) -> np.ndarray:
    if isinstance(weights, Mapping | pd.Series):
        weight_of = dict(weights)
        for name in weight_of:
            check_choice(message("A weight's name"), name, columns)
        weights = [weight_of.get(name, 1) for name in columns]
    return checked_weights("weights", weights, len(columns))


def _absences(table: pd.DataFrame, asymmetric: Collection[Hashable]) -> np.ndarray:
    """1 where an asymmetric attribute is known to be false, and 0 elsewhere."""
    absent = np.zeros(table.shape)
    for name in [asymmetric] if isinstance(asymmetric, str) else asymmetric:
        check_choice(message("An asymmetric column"), name, table.columns)
        filled = table[[name]].to_numpy(object, copy=True, na_value=1)
        absent[:, table.columns == name] = 1 - binary_matrix(pd.DataFrame(filled, columns=[name]))
    return absent


def _check_comparable(known_in_both: np.ndarray, names: pd.Index) -> None:
    for i, j in np.argwhere(known_in_both == 0):
        if i != j:
            template = marked("Rows {first} and {second} have no attribute known in both: drop one.")
            raise ValueError(message(template, first=names[i], second=names[j]))
