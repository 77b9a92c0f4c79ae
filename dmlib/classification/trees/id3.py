"""ID3: a branch for every value of the most informative attribute (aula 3)."""

import numpy as np

from dmlib.classification.trees.impurity import gain
from dmlib.classification.trees.multiway import Division, MultiwayTree
from dmlib.engines.tree_columns import Column


class ID3(MultiwayTree):
    r"""Splits each node on the attribute with the largest information gain, :math:`H - \sum_v (n_v / n) H_v`.

    Every value :math:`v` gets a branch, and so does "missing". A numeric column is first cut into ``n_bins``
    bins of about equal size. A value that a node never saw follows its largest branch. A tie goes to the
    first column. Splitting goes on until a node is pure, has no attribute left that varies, or meets
    ``max_depth`` or ``min_samples_split``.

    >>> from dmlib.datasets import tennis
    >>> ID3().fit(tennis().drop(columns="play"), tennis()["play"]).rules()[:2]
    [IF outlook is overcast THEN P (4 of 4), IF outlook is rain AND windy is False THEN P (3 of 3)]
    """

    def __init__(self, max_depth: int | None = None, min_samples_split: int = 2, n_bins: int = 4) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.n_bins = n_bins

    def _divide(self, column: Column, codes: np.ndarray, table: np.ndarray) -> Division:
        return np.arange(len(codes)), gain(table, "entropy")
