"""CHAID: merge the values whose classes are alike, and split only if the groups differ significantly (aula 3)."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.chi_square import bonferroni, log_p_value, p_value
from dmlib.classification.trees.growth import grow
from dmlib.engines.contingency_tables import ContingencyTables, contingency_tables
from dmlib.engines.tree_columns import training_rows
from dmlib.engines.tree_levels import Level, Splits
from dmlib.engines.value_groups import ValueGroups
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number

MAX_VALUES = 200  # merging compares every pair of values


def merge(tables: ContingencyTables, alpha: float, min_size: int = 1) -> np.ndarray:
    """The group of each value, after merging the two most alike groups while their p-value is above ``alpha``.

    A group with fewer than ``min_size`` rows is merged whatever its p-value. At least two groups remain.
    """
    groups = ValueGroups(tables, p_value)  # each value starts as a group, and each pair of groups is tested
    while True:
        eligible = (groups.p_values > alpha) | groups.has_group_smaller_than(min_size)
        if not eligible.any():
            return groups.labels()
        groups.merge_most_alike(eligible)  # in each table, the eligible pair with the largest p-value


class Candidates(NamedTuple):
    """The split that each attribute would give each node."""

    tables: ContingencyTables  # the counts by value and class
    group: np.ndarray  # the group of each value
    merged: ContingencyTables  # the counts by group and class
    multiplier: list[int]  # Bonferroni's
    log_adjusted_p: np.ndarray  # ln(p-value × multiplier); infinite if a group is too small


class CHAID(TreeClassifier):
    r"""Splits each node on the attribute whose merged values differ most significantly in their classes.

    For each attribute, the two most alike values are merged for as long as their :math:`\chi^2` test has
    a p-value above ``alpha_merge`` and more than two groups are left. The p-value of the groups' table is then
    multiplied by the number of ways to form that many groups (Bonferroni). The smallest result wins, the first
    column on a tie, and the node is split if it is at most ``alpha_split``. Groups are never split up again.
    A group with fewer than ``min_samples_leaf`` rows is merged too. Raise it for a large table: among so many
    tests, some small group will be significant by chance.

    A numeric column is first cut into ``n_bins`` bins of about equal size. Bins and ordered categories merge
    only with their neighbours. "Missing" is a value that may join any group. A value that a node never saw
    follows its largest branch. A column may have at most 200 values.

    >>> from dmlib.classification import CHAID
    >>> from dmlib.datasets import penguins
    >>> CHAID().fit(penguins()[["island"]], penguins()["species"]).rules()[0]
    IF island is Biscoe THEN Gentoo (124 of 168)
    """

    def __init__(
        self,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        n_bins: int = 10,
    ) -> None:
        self.alpha_merge = alpha_merge
        self.alpha_split = alpha_split
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.n_bins = n_bins

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Put the numbers in bins, and grow the tree."""
        self._check_parameters()
        self.sample_ = training_rows(self, X, y, n_bins=self.n_bins)
        self._check_columns()
        [self.tree_] = grow(
            Level.root(self.sample_), self._best_splits, self.max_depth, self.min_samples_split
        )
        return self

    def _candidates(self, level: Level) -> Candidates:
        # 1. Merge: for each attribute, count the rows by value and class, and join the values that are alike.
        tables = contingency_tables(level)
        group = merge(tables, self.alpha_merge, self.min_samples_leaf)
        merged = tables.merged(group)

        # 2. Adjust: test the merged table, and multiply its p-value by the number of possible groupings.
        groupings = np.column_stack([tables.n_values, merged.n_values, tables.is_ordered, tables.has_missing])
        multiplier = [bonferroni(*grouping) for grouping in groupings.tolist()]
        log_adjusted_p = merged.apply(log_p_value) + [math.log(ways) for ways in multiplier]
        log_adjusted_p[merged.smallest_size < self.min_samples_leaf] = np.inf
        return Candidates(tables, group, merged, multiplier, log_adjusted_p)

    def _best_splits(self, level: Level) -> Splits:
        tables, group, _, _, log_adjusted_p = self._candidates(level)

        # 3. Split on the attribute with the smallest adjusted p-value, if that is significant.
        best = tables.best_of_each_node(scores=-log_adjusted_p)
        log_p = log_adjusted_p[best]
        # An adjusted p-value can be above 1. It then counts as 1, whose logarithm is 0.
        is_significant = np.minimum(log_p, 0) <= math.log(self.alpha_split)
        has_large_groups = log_p < np.inf
        return tables.splits(best[is_significant & has_large_groups], group)

    def _check_parameters(self) -> None:
        check_number("alpha_merge", self.alpha_merge, 0, 1)
        check_number("alpha_split", self.alpha_split, 0, 1, above=True)
        check_count("min_samples_leaf", self.min_samples_leaf)
        check_count("n_bins", self.n_bins, 2)
        check_number("n_bins", self.n_bins, 2, MAX_VALUES)

    def _check_columns(self) -> None:
        for column in self.columns_:
            if column.categories is not None and len(column.categories) > MAX_VALUES:
                raise ValueError(
                    message(
                        "Column {name!r} has {count} values, and CHAID takes at most {limit}. Drop it if it is an "
                        "identifier, or group its rare values.",
                        name=column.name,
                        count=len(column.categories),
                        limit=MAX_VALUES,
                    )
                )
