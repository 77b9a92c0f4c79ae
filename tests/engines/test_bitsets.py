from itertools import combinations

import numpy as np
import pytest

from dmlib.engines.bitsets import BasketCounter


def counter_of(table):
    return BasketCounter({item: np.flatnonzero(column) for item, column in enumerate(table.T)}, len(table))


@pytest.mark.parametrize("n_baskets", [1, 63, 64, 65, 1000])
@pytest.mark.parametrize("size", [1, 2, 4])  # there are 4845 itemsets of four items: more than one batch
def test_the_counts_are_those_of_reading_every_basket(n_baskets, size):
    table = np.random.RandomState(n_baskets).rand(n_baskets, 20) < 0.6
    itemsets = list(combinations(range(20), size))
    expected = [(itemset, table[:, itemset].all(axis=1).sum()) for itemset in itemsets]
    assert list(counter_of(table).count(iter(itemsets))) == expected


def test_the_greedy_itemset_is_frequent_and_cannot_be_extended():
    table = np.random.RandomState(0).rand(200, 12) < 0.7
    itemset = counter_of(table).greedy_itemset(min_count=30)
    contains = table[:, itemset].all(axis=1)
    assert contains.sum() >= 30
    assert all((contains & table[:, item]).sum() < 30 for item in set(range(12)) - set(itemset))
