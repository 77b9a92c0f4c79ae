"""Merging the values of many contingency tables at once, a pair at a time, for CHAID."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc, erfc, gammaln

from dmlib.engines.contingency_tables import ContingencyTables
from dmlib.engines.segments import Segments
from dmlib.engines.tree_columns import MISSING
from dmlib.numerics import TIE

SMALLEST_P = 1e-300  # a smaller p-value may underflow to 0


def chi_square_tail(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The probability that a chi-square variable is above ``statistic``. It is 1 where both arguments are 0."""
    tail = np.array(erfc(np.sqrt(statistic / 2)))  # the formula for one degree of freedom is much faster
    several = freedom > 1
    tail[several] = chdtrc(freedom[several], statistic[several])
    return tail


def log_chi_square_tail(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The logarithm of the p-value, ``chi_square_tail``. It is approximate where the p-value would underflow.

    With x = statistic / 2 and a = freedom / 2, the p-value tends to x^(a - 1) e^(-x) / Γ(a) as x grows.
    """
    p = chi_square_tail(statistic, freedom)
    x = statistic / 2
    a = freedom / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(p > SMALLEST_P, np.log(p), (a - 1) * np.log(x) - x - gammaln(a))


class ValueGroups:
    """The groups of values in each table, and the pairs of groups that may still merge.

    At first each value is a group. Any two groups of a table are a pair, but ordered values pair only with
    their neighbours and with "missing". A table that has only two groups has no pair.
    ``p_values`` has the result of ``test`` for each pair, and is computed again only for pairs that change.
    """

    def __init__(self, tables: ContingencyTables, test: Callable[[np.ndarray], np.ndarray]) -> None:
        self._test = test
        self._entries = tables.entries
        self._table = tables.entries.labels()
        self._is_ordered = tables.entries.repeat(tables.is_ordered)
        self._n_groups = tables.n_values.copy()
        # A group is known by its last entry, which holds the counts of the whole group.
        self._counts = tables.counts.copy()
        self._merged_into = np.arange(len(tables.code))
        self._first, self._second = self._initial_pairs(tables)
        self.p_values = self._tested(self._first, self._second)

    def _initial_pairs(self, tables: ContingencyTables) -> tuple[np.ndarray, np.ndarray]:
        """The two entries of each pair, in order of the first and then of the second."""
        n_later = self._entries.repeat(self._entries.last) - np.arange(len(tables.code))
        n_partners = np.where(self._is_ordered & (tables.code != MISSING), n_later.clip(max=1), n_later)
        entries = np.flatnonzero((n_partners > 0) & (self._n_groups[self._table] > 2))
        partners = Segments(n_partners[entries])
        first = partners.repeat(entries)
        return first, first + 1 + partners.positions()

    def _tested(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self._test(self._counts.take([first, second], axis=1).T)

    def has_group_smaller_than(self, size: int) -> np.ndarray | bool:
        """For each pair, whether one of its groups has fewer rows than ``size``."""
        is_small = self._counts.sum(axis=0) < size
        return bool(is_small.any()) and is_small[self._first] | is_small[self._second]

    def merge_most_alike(self, eligible: np.ndarray) -> None:
        """In each table, merge the eligible pair with the highest p-value. A tie goes to the first pair.

        A table with no eligible pair is finished, and its pairs are dropped.
        """
        pairs = Segments.of_equal(self._table[self._first])  # divides the pairs by table
        # 1. Find each table's highest p-value, and the first pair that has it.
        p_values = np.where(eligible, self.p_values, -np.inf)
        highest = np.maximum.reduceat(p_values, pairs.first)
        is_merging = highest > -np.inf
        tied = np.flatnonzero(p_values >= pairs.repeat(highest - TIE))
        best = tied[tied.searchsorted(pairs.first[is_merging])]

        # 2. Add the counts of that pair's first group to those of its second.
        absorbed = self._first[best]
        enlarged = self._second[best]
        self._counts[:, enlarged] += self._counts[:, absorbed]
        self._merged_into[absorbed] = enlarged
        self._n_groups[self._table[absorbed]] -= 1

        # 3. Test the new pairs, in the tables that still have more than two groups.
        tables = self._table[self._first[pairs.first]]
        continues = is_merging & (self._n_groups[tables] > 2)
        self._update_pairs(pairs.repeat(continues), enlarged)

    def _update_pairs(self, continues: np.ndarray, enlarged: np.ndarray) -> None:
        """Drop the pairs of the absorbed groups, and test again the pairs of the enlarged ones."""
        is_group = self._is_group()
        # In an ordered table, the lower neighbour of the absorbed group now pairs with the enlarged one.
        kept = np.flatnonzero(continues & is_group[self._first] & (is_group | self._is_ordered)[self._second])
        self._first = self._first[kept]
        self._second = self._merged_into[self._second[kept]]
        self.p_values = self.p_values[kept]
        is_enlarged = np.zeros_like(is_group)
        is_enlarged[enlarged] = True
        changed = np.flatnonzero(is_enlarged[self._first] | is_enlarged[self._second])
        self.p_values[changed] = self._tested(self._first[changed], self._second[changed])

    def _is_group(self) -> np.ndarray:
        return self._merged_into == np.arange(len(self._merged_into))

    def labels(self) -> np.ndarray:
        """The group of each entry. A table's groups are numbered from 0, in order of their last values."""
        is_group = self._is_group()
        last_entry = self._merged_into
        while not is_group[last_entry].all():
            last_entry = last_entry[last_entry]
        groups_before = is_group.cumsum() - is_group
        return groups_before[last_entry] - self._entries.repeat(groups_before[self._entries.first])
