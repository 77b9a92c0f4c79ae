"""Apriori: the frequent itemsets, found one size at a time."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, combinations, islice
from math import ceil, comb
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from dmlib.association.baskets import Itemset, Level, exact, holders
from dmlib.association.candidates import (
    count_candidates,
    next_level,
    number_of_joins,
    one_long_itemset,
)
from dmlib.association.constraints import Constraint
from dmlib.association.rules import find_rules
from dmlib.engines.bitsets import bitset
from dmlib.validation import check_count, check_limit

CANDIDATES_PER_ITEMSET = 10  # one pass may join this many times max_itemsets


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Itemsets form no reference cycles, and Python would spend a third of the time looking for some."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _check_share(name: str, value: Any, *, zero: bool) -> None:
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 <= float(value) <= 1:
        raise ValueError(
            f"{name} is a share from 0 to 1, not {value!r}. Write 0.05 for 5%"
            + ("." if zero else ", or 5 / len(baskets) for a count of 5.")
        )
    if value == 0 and not zero:
        raise ValueError(f"{name} must be above 0, or itemsets that nobody bought would be frequent.")


class Apriori(BaseEstimator):
    """Find every itemset whose support, its share of the baskets, is at least ``min_support``.

    An itemset exactly at the threshold is frequent. ``max_length`` stops the search at itemsets of that size.
    ``max_itemsets`` guards the memory, of which an itemset takes about 1 KB: ``fit`` gives up as soon as it
    knows of more frequent itemsets than that, or of ten times as many candidates of one size.

    After ``fit``, ``itemsets_`` has the columns ``itemset`` (a frozenset), ``count`` and ``support``, sorted by
    size and then by items. ``levels_`` holds the same counts as one dict for each size: L1, L2 and on.

    >>> model = Apriori(min_support=0.5).fit([[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]])
    >>> model.levels_[1:]
    [{(1, 3): 2, (2, 3): 2, (2, 5): 3, (3, 5): 2}, {(2, 3, 5): 2}]
    >>> len(model.itemsets_), len(model.closed()), len(model.maximal()), len(model.rules(1.0))
    (9, 4, 2, 5)
    """

    def __init__(
        self, min_support: float = 0.1, *, max_length: int | None = None, max_itemsets: int = 500_000
    ) -> None:
        self.min_support = min_support
        self.max_length = max_length
        self.max_itemsets = max_itemsets

    @_collector_paused()
    def fit(self, baskets: Iterable[Iterable[Any]], y: None = None) -> Self:
        """Mine the baskets. An item counts once in a basket, and an empty basket counts in the total."""
        _check_share("min_support", self.min_support, zero=False)
        check_count("max_itemsets", self.max_itemsets)
        check_limit("max_length", self.max_length)
        positions, n = holders(baskets)
        min_count = max(1, ceil(exact(self.min_support) * n))
        self.levels_, self.bitsets_ = self._search(positions, min_count)
        self.n_baskets_, self.min_count_ = n, min_count
        self.item_counts_ = {item: len(held) for item, held in positions.items()}
        counts = np.fromiter(chain.from_iterable(level.values() for level in self.levels_), dtype=np.int64)
        itemsets = np.fromiter(map(frozenset, chain.from_iterable(self.levels_)), dtype=object)
        self.itemsets_ = pd.DataFrame({"itemset": itemsets, "count": counts, "support": counts / n})
        return self

    def _search(self, positions: dict[Any, list[int]], min_count: int) -> tuple[list[Level], dict[Any, int]]:
        level: Level = {(item,): len(held) for item, held in positions.items() if len(held) >= min_count}
        self._check_size(len(level), level)
        bitsets = {} if self.max_length == 1 else {item: bitset(positions[item]) for (item,) in level}
        length = len(one_long_itemset(bitsets, min_count))
        self._check_size(sum(comb(length, k + 1) for k in range(min(length, self.max_length or length))), {})
        levels, found = [level], len(level)
        while level and len(levels) != self.max_length:
            level = dict(islice(next_level(level, bitsets, min_count), self.max_itemsets - found + 1))
            levels.append(level)
            found += len(level)
            self._check_size(found, level)
        return [level for level in levels if level], bitsets

    def _check_size(self, found: int, level: Level) -> None:
        """Give up if too many itemsets are known to be frequent, or if joining this level would take too long."""
        if found > self.max_itemsets:
            trouble = f"more than {self.max_itemsets:,} itemsets are frequent"
        elif len(next(iter(level), ())) == self.max_length:
            return
        elif (joins := number_of_joins(level)) > CANDIDATES_PER_ITEMSET * self.max_itemsets:
            trouble = f"one pass has {joins:,} candidates"
        else:
            return
        raise ValueError(
            f"At min_support={self.min_support}, {trouble}. Raise min_support, or set a small max_length; "
            "or raise max_itemsets, if you have the time and the memory."
        )

    def passes(self) -> Iterator[Iterator[tuple[Itemset, int | None]]]:
        """The search replayed: for each size, every candidate and its count, which is None if it was pruned."""
        check_is_fitted(self)
        yield (((item,), count) for item, count in self.item_counts_.items())
        for size, level in enumerate(self.levels_, start=1):
            if size != self.max_length and number_of_joins(level):
                yield count_candidates(level, self.bitsets_)

    def closed(self) -> pd.DataFrame:
        """The rows of ``itemsets_`` that have no superset with the same count."""
        return self._without_superset(same_count=True)

    def maximal(self) -> pd.DataFrame:
        """The rows of ``itemsets_`` that have no frequent superset."""
        return self._without_superset(same_count=False)

    def _without_superset(self, *, same_count: bool) -> pd.DataFrame:
        """If any superset would do, one with a single item more does. So each itemset strikes out those below it."""
        check_is_fitted(self)
        if len(self.levels_) == self.max_length and number_of_joins(self.levels_[-1]):
            raise ValueError("max_length cut the search short, so supersets are unknown: fit without it.")
        struck = {
            subset
            for smaller, level in zip(self.levels_, self.levels_[1:], strict=False)
            for itemset, count in level.items()
            for subset in combinations(itemset, len(itemset) - 1)
            if not same_count or smaller[subset] == count
        }
        kept = [itemset not in struck for itemset in chain.from_iterable(self.levels_)]
        return self.itemsets_.loc[kept].reset_index(drop=True)

    def rules(
        self,
        min_confidence: float = 0.5,
        *,
        body: Constraint = None,
        head: Constraint = None,
        max_head: int | None = None,
        max_rules: int = 1_000_000,
    ) -> pd.DataFrame:
        """Every rule X => Y whose items are frequent together and whose confidence is at least the threshold.

        The columns are ``antecedent`` (the body X), ``consequent`` (the head Y), ``count``, and

        - ``support`` = P(X and Y)
        - ``confidence`` = P(X and Y) / P(X)
        - ``lift`` = confidence / P(Y)
        - ``leverage`` = P(X and Y) - P(X) P(Y)
        - ``conviction`` = (1 - P(Y)) / (1 - confidence), infinite for a rule that never fails.

        ``body`` and ``head`` each take the exact items of that side, or a function that says whether an itemset
        will do, such as :func:`total_price`. ``max_head`` limits the number of items in the head. Meeting more
        than ``max_rules`` confident rules, before any function filters them, is an error.

        >>> from dmlib.association import format_rules
        >>> model = Apriori(0.5).fit(map(set, ["ABC", "AC", "AD", "BEF"]))
        >>> print(format_rules(model.rules(0.5, head={"C"})))
        A => C [50%, 66.7%]
        """
        check_is_fitted(self)
        _check_share("min_confidence", min_confidence, zero=True)
        check_count("max_rules", max_rules)
        check_limit("max_head", max_head)
        return find_rules(self, exact(min_confidence), body, head, max_head, max_rules)
