"""Apriori: the frequent itemsets, found one size at a time (lecture 1).

The three steps of a pass (join, prune and count) are in ``candidates.py``, and the rules are in ``rules.py``.
"""

from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from dmlib.association.baskets import Baskets, Itemset, Level, exact, item_positions
from dmlib.association.candidates import join, number_of_joins, one_pass
from dmlib.association.constraints import Constraint
from dmlib.association.limits import SearchLimits, check_confidence
from dmlib.association.rules import find_rules
from dmlib.engines.bitsets import BasketCounter
from dmlib.engines.garbage_collection import collector_paused
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_count, check_limit


def apriori(frequent: Level, baskets: BasketCounter, min_count: int, limits: SearchLimits) -> Iterator[Level]:
    """L1, L2 and so on: the frequent itemsets of each size, with their counts. ``frequent`` starts as L1."""
    size = 1
    n_found = 0
    while frequent:
        n_found += len(frequent)
        limits.check_itemsets(n_found)
        yield frequent
        if size == limits.max_length:
            return
        limits.check_candidates(frequent)
        candidates = one_pass(frequent, baskets)
        kept = ((itemset, count) for itemset, count in candidates if count >= min_count)
        frequent = dict(islice(kept, limits.max_itemsets))  # a longer level would be over the limit
        size += 1


class Apriori(BaseEstimator):
    """Finds every itemset whose support is at least ``min_support``.

    The support of an itemset is the number of baskets that contain it, divided by the number of baskets.
    An itemset exactly at the threshold is frequent. ``max_length`` stops the search at itemsets of that size.
    ``max_itemsets`` limits the memory, of which an itemset takes about 1 KB: ``fit`` raises an error as soon
    as it knows of more frequent itemsets than that, or of ten times as many candidates of one size.

    After ``fit``, ``itemsets_`` has the columns ``itemset`` (a frozenset), ``count`` and ``support``, sorted by
    size and then by items. ``levels_`` holds the same counts as one dict for each size: L1, L2 and so on.

    >>> from dmlib.association import Apriori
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

    @collector_paused()  # only for speed: Python's garbage collector does not run during the fit
    def fit(self, baskets: Baskets, y: None = None) -> Self:
        """Mine the baskets. An item counts once in a basket, and an empty basket counts in the total."""
        limits = SearchLimits(self.min_support, self.max_length, self.max_itemsets)
        positions, n_baskets = item_positions(baskets)
        min_count = max(1, ceil(exact(self.min_support) * n_baskets))

        # The first pass counts the single items. Only the frequent ones are needed afterwards.
        item_counts = {item: len(rows) for item, rows in positions.items()}
        first_level: Level = {(item,): count for item, count in item_counts.items() if count >= min_count}
        needed = {} if self.max_length == 1 else {item: positions[item] for (item,) in first_level}
        counter = BasketCounter(needed, n_baskets)
        limits.check_before_search(counter, min_count)  # an early error, if there are too many itemsets

        self.levels_ = list(apriori(first_level, counter, min_count, limits))
        self.itemsets_ = _itemset_table(self.levels_, n_baskets)
        self.item_counts_ = item_counts
        self.counter_ = counter
        self.n_baskets_ = n_baskets
        self.min_count_ = min_count
        return self

    def passes(self) -> Iterator[Iterator[tuple[Itemset, int | None]]]:
        """Replay the search: for each size, every candidate and its count, which is None if it was pruned."""
        check_is_fitted(self)
        yield (((item,), count) for item, count in self.item_counts_.items())
        for size, level in enumerate(self.levels_, start=1):
            if size != self.max_length and number_of_joins(level):
                yield self._replay(level)

    def _replay(self, frequent: Level) -> Iterator[tuple[Itemset, int | None]]:
        counts = dict(one_pass(frequent, self.counter_))
        for candidate in join(frequent):
            yield candidate, counts.get(candidate)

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

        ``body`` and ``head`` each take the exact items of that side, or a function that accepts or rejects an
        itemset, such as :func:`total_price`. ``max_head`` limits the number of items in the head. Finding more
        than ``max_rules`` confident rules, before any function filters them, is an error.

        >>> from dmlib.association import Apriori, format_rules
        >>> model = Apriori(0.5).fit(map(set, ["ABC", "AC", "AD", "BEF"]))
        >>> print(format_rules(model.rules(0.5, head={"C"})))
        A => C [50%, 66.7%]
        """
        check_is_fitted(self)
        check_confidence(min_confidence)
        check_count("max_rules", max_rules)
        check_limit("max_head", max_head)
        return find_rules(self, exact(min_confidence), body, head, max_head, max_rules)

    def closed(self) -> pd.DataFrame:
        """The rows of ``itemsets_`` that have no superset with the same count."""
        return self._without_superset(same_count=True)

    def maximal(self) -> pd.DataFrame:
        """The rows of ``itemsets_`` that have no frequent superset."""
        return self._without_superset(same_count=False)

    def _without_superset(self, *, same_count: bool) -> pd.DataFrame:
        """If an itemset has such a superset, it has one with exactly one more item. So only those are checked."""
        check_is_fitted(self)
        if len(self.levels_) == self.max_length and number_of_joins(self.levels_[-1]):
            template = marked(
                "max_length stopped the search early, so supersets are unknown: fit without it."
            )
            raise ValueError(message(template))
        has_superset = {
            subset
            for smaller, larger in pairwise(self.levels_)
            for superset, count in larger.items()
            for subset in combinations(superset, len(superset) - 1)
            if not same_count or smaller[subset] == count
        }
        kept = [itemset not in has_superset for itemset in chain.from_iterable(self.levels_)]
        return self.itemsets_.loc[kept].reset_index(drop=True)


def _itemset_table(levels: list[Level], n_baskets: int) -> pd.DataFrame:
    itemsets = np.fromiter(map(frozenset, chain.from_iterable(levels)), dtype=object)
    counts = np.fromiter(chain.from_iterable(level.values() for level in levels), dtype=np.int64)
    return pd.DataFrame({"itemset": itemsets, "count": counts, "support": counts / n_baskets})
