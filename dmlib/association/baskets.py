"""Reading baskets: checks on their form, and the baskets that contain each item."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from dmlib.text.language import marked
from dmlib.text.messages import message

Item: TypeAlias = Any  # any hashable value, usually a name or a number
Baskets = Iterable[Iterable[Item]]
Itemset = tuple[Item, ...]  # its items are in the order of in_order()
Level = dict[Itemset, int]  # the frequent itemsets of one size, in order, with their counts


def in_order(items: Iterable[Item]) -> list[Item]:
    """The items sorted; by type and text if they cannot be compared, as numbers and words cannot."""
    listed = list(items)
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=lambda item: (type(item).__name__, str(item)))


def exact(number: float) -> Fraction:
    """The fraction that a float stands for. In floats, 0.28 of 25 baskets is more than 7.

    >>> from dmlib.association.baskets import exact
    >>> exact(0.28) * 25, exact(5 / 7)
    (Fraction(7, 1), Fraction(5, 7))
    """
    return Fraction(str(number)).limit_denominator(10**9)


def _refuse_tables(baskets: Baskets) -> None:
    is_one_hot = isinstance(baskets, np.ndarray) and baskets.ndim == 2 and np.isin(baskets, [0, 1]).all()
    if isinstance(baskets, pd.DataFrame) or is_one_hot:
        template = marked(
            "A table is not a list of baskets. If its columns are attributes, use table_baskets(table). If "
            "they are items, marked 0 or 1, use [table.columns[row] for row in table.to_numpy(bool)]."
        )
        raise ValueError(message(template))
    if isinstance(baskets, str | Mapping) or not isinstance(baskets, Iterable):
        template = marked("Give a list of baskets, each a list of items, not a {kind}.")
        raise ValueError(message(template, kind=type(baskets).__name__))


def as_sets(baskets: Baskets) -> Iterator[set[Item]]:
    """Each basket as a set, so that an item bought twice counts once."""
    _refuse_tables(baskets)
    for position, basket in enumerate(baskets):
        if isinstance(basket, (str, bytes, dict)):
            template = marked(
                "Basket {position} is a {kind}, {basket!r:.40}. Give a list of its items, such as ['milk', "
                "'bread']: text.split(',') makes one, and set('ABC') takes letters as items."
            )
            raise ValueError(message(template, position=position, kind=type(basket).__name__, basket=basket))
        try:
            yield set(basket)
        except TypeError:
            template = marked("Basket {position} must be a list of names or numbers, not {basket!r:.40}.")
            raise ValueError(message(template, position=position, basket=basket)) from None


def item_positions(baskets: Baskets) -> tuple[dict[Item, np.ndarray], int]:
    """The positions of the baskets that contain each item, and the number of baskets, empty ones included."""
    number_of: dict[Item, int] = defaultdict(count().__next__)  # each new item gets the next number
    sizes = []
    items: list[Item] = []
    for basket in as_sets(baskets):
        sizes.append(len(basket))
        items += basket
    if not sizes:
        raise ValueError(message("There are no baskets."))
    numbers = np.fromiter(map(number_of.__getitem__, items), np.int64, len(items))
    # Small types sort faster.
    by_item = numbers.astype(np.min_scalar_type(len(number_of))).argsort(kind="stable")
    rows = np.repeat(np.arange(len(sizes)), sizes)[by_item]
    edges = [0, *np.bincount(numbers).cumsum().tolist()]
    positions = {item: rows[edges[i] : edges[i + 1]] for item, i in number_of.items()}
    for item, found_in in positions.items():
        if pd.isna(item):
            template = marked("Basket {position} has a missing item ({item}): drop the missing values first.")
            raise ValueError(message(template, position=found_in[0], item=item))
    return {item: positions[item] for item in in_order(positions)}, len(sizes)
