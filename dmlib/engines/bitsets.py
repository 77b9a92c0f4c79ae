"""Counts the baskets that contain each itemset, without reading the baskets again."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, islice

import numpy as np

BLOCK = 2**15  # 64-bit words processed at a time, so that they stay in the processor's cache
BATCH = 4096  # itemsets read at a time

Itemset = tuple[Hashable, ...]


class BasketCounter:
    """Stores one bit for each item and basket, so that ``&`` intersects the baskets of two items.

    ``positions`` gives the positions of the baskets that contain each item.

    >>> import numpy as np
    >>> from dmlib.engines.bitsets import BasketCounter
    >>> baskets = BasketCounter({"a": np.array([0, 1, 3]), "b": np.array([1, 2, 3])}, n_baskets=4)
    >>> list(baskets.count([("a", "b")]))
    [(('a', 'b'), 2)]
    """

    def __init__(self, positions: Mapping[Hashable, np.ndarray], n_baskets: int) -> None:
        self.row_of = {item: row for row, item in enumerate(positions)}
        n_words = -(-n_baskets // 64)
        self.bits = np.empty((len(positions), n_words), dtype=np.uint64)
        for row, baskets in enumerate(positions.values()):
            contains = np.zeros(64 * n_words, dtype=bool)
            contains[baskets] = True
            self.bits[row] = np.packbits(contains).view(np.uint64)

    def count(self, itemsets: Iterable[Itemset]) -> Iterator[tuple[Itemset, int]]:
        """Each itemset with the number of baskets that contain it. The itemsets must be of one size, not zero."""
        remaining = iter(itemsets)
        batches = iter(lambda: list(islice(remaining, BATCH)), [])
        return chain.from_iterable(zip(batch, self._counts(batch), strict=True) for batch in batches)

    def _counts(self, itemsets: list[Itemset]) -> list[int]:
        item_rows = map(self.row_of.__getitem__, chain.from_iterable(itemsets))
        rows = np.fromiter(item_rows, np.intp).reshape(len(itemsets), -1)
        step = max(1, BLOCK // self.bits.shape[1])
        counts = []
        for start in range(0, len(rows), step):
            first, *others = rows[start : start + step].T
            common = self.bits.take(first, axis=0)
            for column in others:
                common &= self.bits.take(column, axis=0)
            counts += np.bitwise_count(common).sum(axis=1, dtype=np.uint32).tolist()
        return counts

    def greedy_itemset(self, min_count: int) -> list[Hashable]:
        """One long frequent itemset, built by trying each item once, from the most frequent to the least."""
        items = list(self.row_of)
        item_counts = np.bitwise_count(self.bits).sum(axis=1, dtype=np.int64)
        itemset = []
        common = ~np.zeros(self.bits.shape[1], dtype=np.uint64)
        for row in np.argsort(-item_counts, kind="stable"):
            if np.bitwise_count(common & self.bits[row]).sum() >= min_count:
                itemset.append(items[row])
                common &= self.bits[row]
        return itemset
