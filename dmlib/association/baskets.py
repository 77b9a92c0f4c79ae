"""Baskets as the miner needs them: for each item, the baskets that hold it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

Itemset = tuple[Any, ...]  # its items are in the order of in_order()
Level = dict[Itemset, int]  # the frequent itemsets of one size, in order, with their counts


def in_order(items: Iterable[Any]) -> list[Any]:
    """The items sorted; by type and text if they cannot be compared, as numbers and words cannot."""
    items = list(items)
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=lambda item: (type(item).__name__, str(item)))


def exact(number: Any) -> Fraction:
    """The fraction that a float stands for. In floats, 0.28 of 25 baskets is more than 7.

    >>> exact(0.28) * 25, exact(5 / 7)
    (Fraction(7, 1), Fraction(5, 7))
    """
    return Fraction(str(number)).limit_denominator(10**9)


def _refuse_tables(baskets: Any) -> None:
    flags = isinstance(baskets, np.ndarray) and baskets.ndim == 2 and np.isin(baskets, [0, 1]).all()
    if isinstance(baskets, pd.DataFrame) or flags:
        raise ValueError(
            "A table is not a list of baskets. If its columns are attributes, use table_baskets(table). If "
            "they are items, marked 0 or 1, use [table.columns[row] for row in table.to_numpy(bool)]."
        )
    if isinstance(baskets, str | Mapping) or not isinstance(baskets, Iterable):
        raise ValueError(f"Give a list of baskets, each a list of items, not a {type(baskets).__name__}.")


def as_sets(baskets: Iterable[Iterable[Any]]) -> Iterator[set[Any]]:
    """Each basket as a set, so that an item bought twice counts once."""
    _refuse_tables(baskets)
    for position, basket in enumerate(baskets):
        if isinstance(basket, (str, bytes, dict)):
            raise ValueError(
                f"Basket {position} is a {type(basket).__name__}, {basket!r:.40}. Give a list of its items, "
                "such as ['milk', 'bread']: text.split(',') makes one, and set('ABC') takes letters as items."
            )
        try:
            yield set(basket)
        except TypeError:
            raise ValueError(
                f"Basket {position} must be a list of names or numbers, not {basket!r:.40}."
            ) from None


def holders(baskets: Iterable[Iterable[Any]]) -> tuple[dict[Any, list[int]], int]:
    """The positions of the baskets that hold each item, and the number of baskets, empty ones included."""
    positions, n = defaultdict(list), 0
    for n, basket in enumerate(as_sets(baskets), start=1):
        position = n - 1
        for item in basket:
            positions[item].append(position)
    if n == 0:
        raise ValueError("There are no baskets.")
    for item, held in positions.items():
        if pd.isna(item):
            raise ValueError(f"Basket {held[0]} has a missing item ({item}): drop the missing values first.")
    return {item: positions[item] for item in in_order(positions)}, n
