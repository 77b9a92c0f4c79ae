"""One pass of Apriori: from the frequent itemsets with k items to the counted candidates with k + 1 (lecture 1)."""

from collections.abc import Container, Iterable, Iterator
from itertools import combinations, groupby
from math import comb
from operator import itemgetter

from dmlib.association.baskets import Itemset, Level
from dmlib.engines.bitsets import BasketCounter

prefix = itemgetter(slice(-1))  # prefix(itemset) is the itemset without its last item


def one_pass(frequent: Level, baskets: BasketCounter) -> Iterator[tuple[Itemset, int]]:
    """Each candidate that is not pruned, with the number of baskets that contain it."""
    candidates = join(frequent)  # Step 1
    remaining = prune(candidates, frequent)  # Step 2
    return baskets.count(remaining)  # Step 3


def join(itemsets: Iterable[Itemset]) -> Iterator[Itemset]:
    """Merge every two itemsets that differ only in their last item. The input and the output are sorted.

    >>> from dmlib.association.candidates import join
    >>> list(join([(1, 3), (2, 3), (2, 5), (3, 5)]))
    [(2, 3, 5)]
    """
    for _, same_prefix in groupby(itemsets, prefix):
        for first, second in combinations(same_prefix, 2):
            yield first + second[-1:]


def prune(candidates: Iterable[Itemset], frequent: Iterable[Itemset]) -> Iterator[Itemset]:
    """The candidates whose subsets with one item fewer are all frequent. No other candidate can be frequent.

    >>> from dmlib.association.candidates import prune
    >>> list(prune([(1, 2, 3), (2, 3, 5)], [(1, 2), (2, 3), (2, 5), (3, 5)]))
    [(2, 3, 5)]
    """
    known = set(frequent)
    for candidate in candidates:
        if known.issuperset(combinations(candidate, len(candidate) - 1)):
            yield candidate


def missing_subset(candidate: Itemset, frequent: Container[Itemset]) -> Itemset:
    """The reason why a candidate is pruned: its first subset that is not frequent. It is () if there is none.

    >>> from dmlib.association.candidates import missing_subset
    >>> missing_subset((1, 2, 3), {(1, 2), (1, 3)})
    (2, 3)
    """
    for subset in combinations(candidate, len(candidate) - 1):
        if subset not in frequent:
            return subset
    return ()


def number_of_joins(itemsets: Iterable[Itemset]) -> int:
    """How many candidates :func:`join` would make."""
    return sum(comb(len(list(same_prefix)), 2) for _, same_prefix in groupby(itemsets, prefix))
