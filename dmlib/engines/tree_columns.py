"""A user's table as the numbers that trees work on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator

from dmlib.features import Feature
from dmlib.text.language import marked, translated
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    checked_weights,
    class_codes,
    column_names,
    is_categorical,
    matrix,
    mixed_input,
    numbers,
)

MISSING = 0  # the code of a missing value; the others count from 1


def midpoint(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A threshold with ``low`` at or below it and ``high`` above it, even if they are adjacent floats."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _kind(values: pd.Index) -> str:
    kinds = {"string": marked("text"), "boolean": marked("True and False")}
    return kinds.get(infer_dtype(np.asarray(values)), marked("numbers"))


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
    def of(cls, name: str, column: pd.Series, n_bins: int | None) -> Self:
        """How to read a column of the training table. Without ``n_bins``, numbers are not put in bins."""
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
            template = marked("Column {name!r} held {before} in training, not {now}.")
            before = translated(_kind(self.categories))
            raise ValueError(message(template, name=self.name, before=before, now=translated(now)))
        found = self.categories.get_indexer(values.astype(object))
        return np.append(np.where(found < 0, -1, found + 1), np.nan)[positions]


def _read(columns: list[Column], table: pd.DataFrame) -> np.ndarray:
    if all(column.categories is None and column.edges is None for column in columns):
        return np.ascontiguousarray(matrix(table, gaps=True))  # faster than one column at a time
    return np.column_stack([column.read(x) for column, (_, x) in zip(columns, table.items(), strict=True)])


def new_rows(model: BaseEstimator, X: TableLike) -> np.ndarray:
    """Rows to predict, read as the model's training rows were."""
    table = mixed_input(model, X, fitting=False)
    return _read(model.columns_, table)


@dataclass(frozen=True)
class Sample:
    """The training rows, with identical rows merged into one and each value replaced by its rank."""

    # One entry for each distinct row:
    X: np.ndarray
    y: np.ndarray  # the position of its class
    weight: np.ndarray  # the total weight of the rows that were merged into it
    size: np.ndarray  # how many they were
    # One entry for each attribute:
    codes: np.ndarray  # codes[j, i] is the rank of row i's value
    values: np.ndarray  # values[j, code] is the value with that rank
    n_codes: np.ndarray  # the number of codes, counting MISSING
    categorical: np.ndarray
    ordered: np.ndarray

    position: np.ndarray  # for each of the user's rows, the distinct row that it was merged into
    n_classes: int
    only_known_numbers: bool  # there is no category and no missing value

    @classmethod
    def of(
        cls, X: np.ndarray, y: np.ndarray, weight: np.ndarray, columns: list[Column], n_classes: int
    ) -> Self:
        """The sample of rows X, which ``columns`` have read."""
        codes, values, n_codes = _ranked(X)
        position = _distinct_rows(y, codes, n_codes)
        size = np.bincount(position)
        kept = np.empty_like(size)
        kept[position] = np.arange(len(position))
        categorical = np.array([column.categories is not None for column in columns])
        return cls(
            X=X[kept],
            y=y[kept],
            weight=np.bincount(position, weight),
            size=size,
            codes=codes.take(kept, axis=1),
            values=values,
            n_codes=n_codes,
            categorical=categorical,
            ordered=np.array([column.ordered for column in columns]),
            position=position,
            n_classes=n_classes,
            only_known_numbers=not categorical.any() and codes.min() > MISSING,
        )


def _ranked(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ``codes``, ``values`` and ``n_codes`` of a Sample. The value of MISSING is minus infinity."""
    factorised = [pd.factorize(column, sort=True) for column in X.T]  # it gives NaN the position -1
    codes = np.array([positions for positions, _ in factorised]) + 1
    n_codes = np.array([len(distinct) + 1 for _, distinct in factorised])
    values = np.full((len(codes), n_codes.max()), -np.inf)
    for j, (_, distinct) in enumerate(factorised):
        values[j, 1 : n_codes[j]] = distinct
    return codes, values, n_codes


def _distinct_rows(y: np.ndarray, codes: np.ndarray, n_codes: np.ndarray) -> np.ndarray:
    """A number for each row, in order of first appearance. Rows with the same class and codes share a number."""
    key = y
    n_keys = len(y)
    for column, base in zip(codes, n_codes.tolist(), strict=True):
        if n_keys * base >= 2**63:
            key = pd.factorize(key)[0]
            n_keys = len(y)
        key = key * base + column
        n_keys *= base
    return pd.factorize(key)[0]


def training_rows(
    model: BaseEstimator,
    X: TableLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    n_bins: int | None = None,
) -> Sample:
    """Check a model's training data, and give the model its ``classes_`` and ``columns_``."""
    table = mixed_input(model, X, fitting=True)
    classes, codes = class_codes(y, len(table))
    weight = checked_weights("sample_weight", sample_weight, len(table))
    if not weight.all():
        used = weight > 0
        table = table[used]
        codes = codes[used]
        weight = weight[used]
    names = column_names(model)
    columns = [
        Column(name) if n_bins is None and dtype.kind in "iuf" else Column.of(name, table.iloc[:, j], n_bins)
        for j, (name, dtype) in enumerate(zip(names, table.dtypes, strict=True))
    ]
    sample = Sample.of(_read(columns, table), codes, weight, columns, len(classes))
    model.classes_ = classes
    model.columns_ = columns
    return sample
