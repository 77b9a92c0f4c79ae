"""Pearson's chi-square test, and the Bonferroni multiplier that CHAID adjusts it with (aula 3).

A table counts rows by group (down) and class (across). The test also takes a stack of tables of one shape.
"""

import math
from functools import cache

import numpy as np
from scipy.special import stirling2

from dmlib.engines.value_groups import chi_square_tail, log_chi_square_tail


def chi_square(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The statistic Σ (O - E)² / E, and its degrees of freedom. A class with no rows is left out."""
    group_totals = table.sum(axis=-1, keepdims=True)
    class_totals = table.sum(axis=-2, keepdims=True)
    expected = group_totals * class_totals / group_totals.sum(axis=-2, keepdims=True)
    statistic = ((table - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(-2, -1))
    n_groups = table.shape[-2]
    n_classes = (class_totals > 0).sum(axis=(-2, -1))
    return statistic, (n_groups - 1) * (n_classes - 1)


def p_value(table: np.ndarray) -> np.ndarray:
    """The probability of a statistic at least this large if the class does not depend on the group."""
    return chi_square_tail(*chi_square(table))


def log_p_value(table: np.ndarray) -> np.ndarray:
    """The logarithm of the p-value. It can still rank p-values that are so small that they would round to 0."""
    return log_chi_square_tail(*chi_square(table))


@cache
def bonferroni(n_values: int, n_groups: int, is_ordered: bool, has_missing: bool) -> int:
    """The number of ways in which the values could have been merged into that many groups."""
    if not is_ordered:
        return int(stirling2(n_values, n_groups, exact=True))
    if has_missing:  # "missing" is a group of its own, or joins any group
        return math.comb(n_values - 2, n_groups - 2) + n_groups * math.comb(n_values - 2, n_groups - 1)
    return math.comb(n_values - 1, n_groups - 1)
