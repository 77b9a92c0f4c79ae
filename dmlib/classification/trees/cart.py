"""CART: a tree in which every split has two branches (aula 3)."""

from copy import copy
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.growth import grow
from dmlib.classification.trees.impurity import CRITERIA
from dmlib.classification.trees.pruning import errors, prune, subtrees
from dmlib.engines.split_search import candidate_cuts, check_search_size
from dmlib.engines.tree_columns import training_rows
from dmlib.engines.tree_levels import Level, Splits
from dmlib.numerics import shares_of
from dmlib.validation import TableLike, check_choice, check_count, check_number


def best_splits(
    level: Level, criterion: str, min_samples_leaf: int = 1, attributes: np.ndarray | None = None
) -> Splits:
    """CART's split of each node of a level, on any attribute or only on those in ``attributes[node]``."""
    # 1. Sort each attribute's values, and count the classes on both sides of each cut between two neighbours.
    cuts = candidate_cuts(level, min_samples_leaf, attributes)
    # 2. A cut's gain is I - (n_left × I_left + n_right × I_right) / n. All the cuts of a node have the same
    #    I and n, so the cut with the largest gain is the one with the lowest sum in the parentheses.
    impurity = CRITERIA[criterion]
    n_left = cuts.left.sum(axis=0)
    n_right = cuts.right.sum(axis=0)
    weighted_impurity = n_left * impurity(cuts.left) + n_right * impurity(cuts.right)
    largest_gain = cuts.lowest_of_each_node(weighted_impurity)
    # 3. The threshold is the midpoint between the values on the two sides of that cut.
    return cuts.split_at_midpoints(largest_gain)


class DecisionTree(TreeClassifier):
    r"""Splits each node in two by the question with the largest gain, :math:`I - \sum_v (n_v / n) I_v`.

    The impurity :math:`I` is the ``criterion``: "gini", "entropy" or "error". A number is compared with the
    midpoint between two neighbouring values. Categories are sorted by their proportion of a class and cut in that
    order, which finds the best subset for two classes unless ``min_samples_leaf`` forbids that cut. With more
    classes, each class's order is tried. Missing values take the side that gains most. A category or a missing
    value that a node never saw follows its larger branch.
    A tie goes to the first column, and then to the first cut.

    Splitting continues, even with no gain, until a node is pure or meets ``max_depth``, ``min_samples_split``
    or ``min_samples_leaf``, which count rows whatever their weights. With ``ccp_alpha``, the tree is then
    pruned to the smallest subtree that minimises training error rate + ``ccp_alpha`` × leaves. (scikit-learn
    puts impurity in place of the error rate.) Rows × attributes × classes may be at most :math:`10^8`.

    >>> from dmlib.classification import DecisionTree
    >>> from dmlib.datasets import iris
    >>> DecisionTree(ccp_alpha=0.02).fit(iris().drop(columns="species"), iris()["species"]).rules()
    [IF petal_length ≤ 2.45 THEN setosa (50 of 50),
     IF petal_length > 2.45 AND petal_width ≤ 1.75 THEN versicolor (49 of 54),
     IF petal_length > 2.45 AND petal_width > 1.75 THEN virginica (45 of 46)]
    """

    def __init__(
        self,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        ccp_alpha: float | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.ccp_alpha = ccp_alpha

    def fit(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree and prune it. A row of weight 2 counts as two rows in every impurity and proportion."""
        check_choice("criterion", self.criterion, CRITERIA)
        check_count("min_samples_leaf", self.min_samples_leaf)
        check_number("ccp_alpha", 0 if self.ccp_alpha is None else self.ccp_alpha, 0)
        self.sample_ = training_rows(self, X, y, sample_weight)
        check_search_size(self.sample_, self.n_features_in_)
        choose = partial(best_splits, criterion=self.criterion, min_samples_leaf=self.min_samples_leaf)
        [tree] = grow(Level.root(self.sample_), choose, self.max_depth, self.min_samples_split)
        self.tree_ = tree if self.ccp_alpha is None else prune(tree, self.ccp_alpha)
        return self

    def pruned(self, ccp_alpha: float) -> Self:
        """A copy of this fitted tree, pruned further without being grown again."""
        check_is_fitted(self)
        check_number("ccp_alpha", ccp_alpha, self.ccp_alpha or 0)
        smaller = copy(self)
        smaller.ccp_alpha = ccp_alpha
        smaller.tree_ = prune(self.tree_, ccp_alpha)
        return smaller

    def pruning_path(self) -> pd.DataFrame:
        """The subtrees that pruning can give: the smallest ``alpha`` for each, its ``leaves`` and its ``error``."""
        check_is_fitted(self)
        steps = []
        for alpha, tree in subtrees(self.tree_):
            is_leaf = tree.branches == 0
            steps.append((max(alpha, self.ccp_alpha or 0), is_leaf.sum(), errors(tree)[is_leaf].sum()))
        return pd.DataFrame(steps, columns=["alpha", "leaves", "error"])

    @property
    def feature_importances_(self) -> np.ndarray:
        """The proportion of the total gain that comes from each attribute, with nodes weighted by their rows."""
        tree = self.tree_
        before = tree.counts.sum(axis=1) * CRITERIA[self.criterion](tree.counts.T)
        after = np.bincount(tree.parent[1:], before[1:], len(tree))
        gain = (before - after).clip(min=0) * (tree.branches > 0)
        return shares_of(np.bincount(tree.attribute, gain, self.n_features_in_))
