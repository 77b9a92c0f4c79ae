"""How mixed the classes of a node are. Counts have one row for each class, and any number of columns."""

import numpy as np
from numpy.typing import ArrayLike

TINY = np.finfo(float).tiny  # avoids 0/0 and log 0 for nodes and classes that have no rows


def _proportions(counts: ArrayLike) -> np.ndarray:
    counts = np.asarray(counts, dtype=float)
    return counts / (counts.sum(axis=0) + TINY)


def gini(counts: ArrayLike) -> np.ndarray:
    r"""The Gini index of the class counts, :math:`1 - \sum_c p_c^2`.

    >>> from dmlib.classification import gini
    >>> float(gini([1, 3]))
    0.375
    """
    return 1 - (_proportions(counts) ** 2).sum(axis=0)


def entropy(counts: ArrayLike) -> np.ndarray:
    r"""The entropy of the class counts in bits, :math:`-\sum_c p_c \log_2 p_c`.

    >>> from dmlib.classification import entropy
    >>> float(entropy([2, 1, 1, 0]))
    1.5
    """
    p = _proportions(counts)
    return 0 - (p * np.log2(p + TINY)).sum(axis=0)


def misclassification(counts: ArrayLike) -> np.ndarray:
    r"""The proportion of rows outside the most frequent class, :math:`1 - \max_c p_c`.

    >>> from dmlib.classification import misclassification
    >>> float(misclassification([1, 3]))
    0.25
    """
    return 1 - _proportions(counts).max(axis=0)


CRITERIA = {"gini": gini, "entropy": entropy, "error": misclassification}


def gains(tables: np.ndarray, criterion: str) -> np.ndarray:
    """The gain of each split in a stack. ``tables[t, v, k]`` counts class k in branch v of split t."""
    impurity = CRITERIA[criterion]
    counts = tables.T  # classes × branches × splits
    before = impurity(counts.sum(axis=1))
    sizes = counts.sum(axis=0)
    after = (sizes * impurity(counts)).sum(axis=0) / sizes.sum(axis=0)
    return before - after


def gain(table: ArrayLike, criterion: str) -> float:
    """A node's impurity minus the weighted mean of its branches'. ``table[v, k]`` counts class k in branch v."""
    return float(gains(np.asarray(table, dtype=float), criterion))
