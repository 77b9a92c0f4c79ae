"""CHAID: merge the values that behave alike, and split only on evidence (aula 3)."""

import math

import numpy as np
from scipy.special import chdtrc, gammaln, stirling2

from dmlib.classification.trees.multiway import Division, MultiwayTree, Split
from dmlib.engines.tree_columns import MISSING, Column
from dmlib.numerics import first_best
from dmlib.validation import check_count, check_number

MOST_VALUES = 200  # merging compares every pair again after each merge


def chi_square(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pearson's statistic and its degrees of freedom, for a table of groups by classes or a stack of them."""
    groups, classes = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected = groups * classes / groups.sum(axis=-2, keepdims=True)
    statistic = ((tables - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(-2, -1))
    return statistic, (tables.shape[-2] - 1) * ((classes > 0).sum(axis=(-2, -1)) - 1)


def log_p_value(table: np.ndarray) -> float:
    """The logarithm of a table's p-value, by the leading term of its series where it would underflow."""
    statistic, freedom = chi_square(table)
    if (p := chdtrc(freedom, statistic)) > 1e-300:
        return math.log(p)
    return float((freedom / 2 - 1) * np.log(statistic / 2) - statistic / 2 - gammaln(freedom / 2))


def bonferroni(values: int, groups: int, ordered: bool, missing: bool) -> int:
    """In how many ways the values could have been merged into that many groups."""
    if not ordered:
        return int(stirling2(values, groups, exact=True))
    if missing:  # it stands alone or joins any group
        return math.comb(values - 2, groups - 2) + groups * math.comb(values - 2, groups - 1)
    return math.comb(values - 1, groups - 1)


def merge(table: np.ndarray, alpha: float, ordered: bool, missing: bool, least: int = 1) -> np.ndarray:
    """Each value's group, after merging the two most alike while their p-value is above ``alpha``.

    A group of fewer than ``least`` rows then joins the one most like it.
    Ordered values merge only with their neighbours, though "missing", the first, may join any.
    """
    group, table = np.arange(len(table)), table.copy()
    while len(table) > 2:
        pairs = np.column_stack(np.triu_indices(len(table), 1))
        if ordered:
            pairs = pairs[(pairs[:, 1] - pairs[:, 0] == 1) | (missing & (pairs[:, 0] == 0))]
        statistic, freedom = chi_square(table[pairs])
        p = np.where(freedom > 0, chdtrc(freedom.clip(min=1), statistic), 1)
        if p.max() <= alpha:
            small = (table.sum(axis=1) < least)[pairs].any(axis=1)
            if not small.any():
                break
            p[~small] = -1
        gone, kept = pairs[first_best(p)]
        table[kept] += table[gone]
        table, missing = np.delete(table, gone, axis=0), missing and gone > 0
        group[group == gone] = kept
        group[group > gone] -= 1
    return group


class CHAID(MultiwayTree):
    r"""Splits each node on the attribute whose merged values differ most significantly in their classes.

    For each attribute, the two most alike values are merged for as long as their :math:`\chi^2` test has
    a p-value above ``alpha_merge`` and more than two groups are left. The p-value of the groups' table is then
    multiplied by the number of ways to form that many groups (Bonferroni). The smallest result wins, the first
    column on a tie, and the node is split if it is at most ``alpha_split``. Groups are never split up again.
    A group with fewer than ``min_samples_leaf`` rows is merged too. Raise it for a large table, where among so
    many tests some handful of rows will look significant by chance.

    A numeric column is first cut into ``n_bins`` bins of about equal size. Bins and ordered categories merge
    only with their neighbours. "Missing" is a value that may join any group. A value that a node never saw
    follows its largest branch. A column may have at most 200 values.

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

    def _check(self) -> None:
        super()._check()
        check_count("min_samples_leaf", self.min_samples_leaf)
        check_number("alpha_merge", self.alpha_merge, 0, 1)
        check_number("alpha_split", self.alpha_split, 0, 1, above=True)
        check_number("n_bins", self.n_bins, 2, MOST_VALUES)
        for column in self.columns_:
            if column.categories is not None and len(column.categories) > MOST_VALUES:
                raise ValueError(
                    f"Column {column.name!r} has {len(column.categories)} values, and CHAID takes at most "
                    f"{MOST_VALUES}. Drop it if it is an identifier, or group its rare values."
                )

    def _divide(self, column: Column, codes: np.ndarray, table: np.ndarray) -> Division | None:
        missing = codes[0] == MISSING
        group = merge(table, self.alpha_merge, column.ordered, missing, self.min_samples_leaf)
        merged = np.array([table[group == g].sum(axis=0) for g in range(group.max() + 1)])
        if merged.sum(axis=1).min() < self.min_samples_leaf:
            return None
        ways = bonferroni(len(table), len(merged), column.ordered, missing)
        return group, -log_p_value(merged) - math.log(ways)

    def _is_worth(self, split: Split) -> bool:
        return self.alpha_split == 1 or split.merit >= -math.log(self.alpha_split)
