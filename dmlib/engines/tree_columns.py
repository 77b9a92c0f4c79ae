"""A user's table as the numbers that trees work on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from dmlib.features import Feature
from dmlib.validation import checked_weights, class_codes, column_names, is_categorical, mixed_input, numbers

MISSING = 0  # the code of a missing value; the others count from 1


def midpoint(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A threshold with ``low`` at or below it and ``high`` above it, even if they are adjacent floats."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _kind(values: Any) -> str:
    return {"string": "text", "boolean": "True and False"}.get(infer_dtype(np.asarray(values)), "numbers")


def _edges(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Where to cut numbers into bins of about equal size. Few distinct values get a bin each."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= n_bins:
        return midpoint(distinct[:-1], distinct[1:])
    last = np.searchsorted(counts.cumsum(), counts.sum() * np.arange(1, n_bins) / n_bins)
    last = np.unique(last.clip(max=len(distinct) - 2))
    return midpoint(distinct[last], distinct[last + 1])


@dataclass(frozen=True)
class Column:
    """How one attribute is read: as ``categories``, as bins between ``edges``, or else as plain numbers."""

    name: str
    categories: pd.Index | None = None
    edges: np.ndarray | None = None
    ordered: bool = True
    feature: Feature | None = None  # how a pipeline made it from the user's column

    @classmethod
    def of(cls, name: str, column: pd.Series, n_bins: int | None) -> "Column":
        if is_categorical(column):
            categories = pd.Index(pd.factorize(column, sort=True)[1].tolist(), dtype=object)
            return cls(name, categories, ordered=getattr(column.dtype, "ordered", False))
        return cls(name, edges=None if n_bins is None else _edges(numbers(column), n_bins))

    def read(self, column: pd.Series) -> np.ndarray:
        """The numbers, or the codes of the bins or categories. NaN is missing, and -1 a new category."""
        if self.categories is None:
            x = numbers(column)
            return x if self.edges is None else np.where(np.isnan(x), x, np.searchsorted(self.edges, x) + 1)
        positions, values = pd.factorize(column)
        if len(values) and len(self.categories) and (now := _kind(values)) != _kind(self.categories):
            raise ValueError(f"Column {self.name!r} held {_kind(self.categories)} in training, not {now}.")
        found = self.categories.get_indexer(values.astype(object))
        return np.append(np.where(found < 0, -1, found + 1), np.nan)[positions]


def _read(columns: list[Column], table: pd.DataFrame) -> np.ndarray:
    return np.column_stack([how.read(x) for how, (_, x) in zip(columns, table.items(), strict=True)])


def new_rows(model: Any, X: Any) -> np.ndarray:
    """Rows to predict, read as the model's training rows were."""
    table = mixed_input(model, X, fitting=False)
    return _read(model.columns_, table)


@dataclass(frozen=True)
class Sample:
    """The training rows, with duplicates merged and each attribute sorted once and for all."""

    X: np.ndarray
    y: np.ndarray  # positions among the classes
    weight: np.ndarray  # the total weight of the rows merged into each one
    size: np.ndarray  # how many they were
    place: np.ndarray  # for each of the user's rows, where it went
    codes: np.ndarray  # codes[j, i]: the rank of row i's value of attribute j
    values: np.ndarray  # values[j, code]: the value with that rank
    categorical: np.ndarray
    n_classes: int

    @classmethod
    def of(
        cls, X: np.ndarray, y: np.ndarray, weight: np.ndarray, categorical: Any, n_classes: int
    ) -> "Sample":
        codes, values = _ranked(X)
        place = y
        for column in codes:  # two rows share a place if they agree on the class and on every column so far
            place = pd.factorize(place * values.shape[1] + column)[0]
        size, weight = np.bincount(place), np.bincount(place, weight)
        one = np.empty_like(size)
        one[place] = np.arange(len(place))
        codes = codes.take(one, axis=1)
        return cls(X[one], y[one], weight, size, place, codes, values, np.array(categorical), n_classes)

    def counts(self, rows: np.ndarray, group: np.ndarray, n_groups: int) -> np.ndarray:
        """The weight of each class (across) in each group (down) of these rows."""
        cells = group * self.n_classes + self.y[rows]
        return np.bincount(cells, self.weight[rows], n_groups * self.n_classes).reshape(n_groups, -1)


def _ranked(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's codes and sorted values. A missing value counts as -inf, which always has the code 0."""
    lines = np.vstack([np.full(X.shape[1], -np.inf), np.where(np.isnan(X), -np.inf, X)]).T
    distinct, codes = zip(*(np.unique(line, return_inverse=True) for line in lines), strict=True)
    values = np.zeros((len(lines), max(map(len, distinct))))
    for line, found in zip(values, distinct, strict=True):
        line[: len(found)] = found
    return np.array(codes)[:, 1:], values


def training_rows(model: Any, X: Any, y: Any, sample_weight: Any = None, n_bins: int | None = None) -> Sample:
    """Check a model's training data, and give the model its ``classes_`` and ``columns_``."""
    table = mixed_input(model, X, fitting=True)
    classes, y = class_codes(y, len(table))
    weight = checked_weights("sample_weight", sample_weight, len(table))
    if not weight.all():
        table, y, weight = table[weight > 0], y[weight > 0], weight[weight > 0]
    names = column_names(model)
    columns = [Column.of(name, x, n_bins) for name, (_, x) in zip(names, table.items(), strict=True)]
    categorical = [column.categories is not None for column in columns]
    sample = Sample.of(_read(columns, table), y, weight, categorical, len(classes))
    model.classes_, model.columns_ = classes, columns
    return sample
