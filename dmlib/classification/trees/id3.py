"""ID3: a branch for every value of the attribute with the largest information gain (aula 3)."""

from typing import Self

from numpy.typing import ArrayLike

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.growth import grow
from dmlib.classification.trees.impurity import gains
from dmlib.engines.contingency_tables import contingency_tables
from dmlib.engines.tree_columns import training_rows
from dmlib.engines.tree_levels import Level, Splits
from dmlib.validation import TableLike, check_count


def best_splits(level: Level) -> Splits:
    """ID3's split of each node of a level."""
    # 1. For each attribute that varies in the node, count the rows by value and class.
    tables = contingency_tables(level)
    # 2. Compute the information gain of each attribute.
    information_gain = tables.apply(lambda counts: gains(counts, "entropy"))
    # 3. Split on the attribute with the largest gain, with one branch for each of its values.
    return tables.splits(tables.best_of_each_node(information_gain))


class ID3(TreeClassifier):
    r"""Splits each node on the attribute with the largest information gain, :math:`H - \sum_v (n_v / n) H_v`.

    Every value :math:`v` gets a branch, and so does "missing". A numeric column is first cut into ``n_bins``
    bins of about equal size. A value that a node never saw follows its largest branch. A tie goes to the
    first column. Splitting continues until a node is pure, has no attribute left that varies, or meets
    ``max_depth`` or ``min_samples_split``.

    >>> from dmlib.classification import ID3
    >>> from dmlib.datasets import tennis
    >>> ID3().fit(tennis().drop(columns="play"), tennis()["play"]).rules()[:2]
    [IF outlook is overcast THEN P (4 of 4), IF outlook is rain AND windy is False THEN P (3 of 3)]
    """

    def __init__(self, max_depth: int | None = None, min_samples_split: int = 2, n_bins: int = 4) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.n_bins = n_bins

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Put the numbers in bins, and grow the tree."""
        check_count("n_bins", self.n_bins, 2)
        self.sample_ = training_rows(self, X, y, n_bins=self.n_bins)
        [self.tree_] = grow(Level.root(self.sample_), best_splits, self.max_depth, self.min_samples_split)
        return self
