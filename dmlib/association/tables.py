"""A table's rows as baskets of attribute=value items, for quantitative and multi-dimensional rules."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import as_table, check_count, is_categorical, numbers

DEFAULT_BINS = 4

Bins = int | Sequence[float]  # a number of intervals, or the cut points


def _cut_points(name: Hashable, values: np.ndarray, bins: Bins) -> np.ndarray:
    """The given cut points, or those that make ``bins`` intervals as equally full as ties allow."""
    if np.ndim(bins) == 0:
        check_count(message("bins for {name!r}", name=name), bins, 2)
        n_bins = np.asarray(bins).item()
        distinct = np.unique(values)
        quantiles = np.quantile(values, np.arange(1, n_bins) / n_bins, method="inverted_cdf")
        return np.unique(distinct[np.searchsorted(distinct[:-1], quantiles, side="right")])
    cuts = np.asarray(bins, dtype=float)
    if len(cuts) == 0 or not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
        template = marked("The cut points of {name!r} must be finite and increasing, not {bins!r}.")
        raise ValueError(message(template, name=name, bins=bins))
    return cuts


def _number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def _items(column: pd.Series, bins: Bins) -> np.ndarray:
    """The item for each value of a column that has none missing."""
    name = column.name
    if is_categorical(column):
        codes, categories = pd.factorize(column)
        return np.array([f"{name}={category}" for category in categories], dtype=object)[codes]
    values = numbers(column)
    distinct, codes = np.unique(values, return_inverse=True)
    if isinstance(bins, int | np.integer) and len(distinct) <= bins:
        return np.array([f"{name}={_number(value)}" for value in distinct], dtype=object)[codes]
    cuts = _cut_points(name, values, bins)
    edges = list(map(_number, cuts))
    names = [f"{name}<{edges[0]}", *(f"{name}=[{a},{b})" for a, b in pairwise(edges)), f"{name}>={edges[-1]}"]
    return np.array(names, dtype=object)[np.searchsorted(cuts, values, side="right")]


def table_baskets(table: pd.DataFrame, bins: int | Mapping[str, Bins] = DEFAULT_BINS) -> list[set[str]]:
    """One basket for each row, with an item for each cell that is not missing.

    A numeric column is cut into ``bins`` intervals with about equally many rows, unless it has no more values
    than that. A dict gives a column its own number, or its cut points; the others get four intervals.
    A value on a cut point belongs to the interval above.

    >>> import pandas as pd
    >>> from dmlib.association import table_baskets
    >>> people = pd.DataFrame({"age": [25, 30, 47], "buys": ["TV", "PC", None]})
    >>> [sorted(basket) for basket in table_baskets(people, bins={"age": [30, 40]})]
    [['age<30', 'buys=TV'], ['age=[30,40)', 'buys=PC'], ['age>=40']]
    """
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise ValueError(message("table_baskets() takes a DataFrame with at least one row and one column."))
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise ValueError(message("Two columns are called {name!r}: rename one.", name=name))
    table = pd.DataFrame(as_table(table))
    bins_of = bins if isinstance(bins, Mapping) else {}
    default = DEFAULT_BINS if isinstance(bins, Mapping) else bins
    for name in bins_of:
        if name not in table or is_categorical(table[name]):
            template = marked("bins names {name!r}, which is not a numeric column of the table.")
            raise ValueError(message(template, name=name))
    items = np.full(table.shape, None, dtype=object)
    for j, (name, column) in enumerate(table.items()):
        present = np.flatnonzero(column.notna())
        items[present, j] = _items(column.iloc[present], bins_of.get(name, default))
    return [set(filter(None, row)) for row in items.tolist()]
