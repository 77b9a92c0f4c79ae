"""CART: a tree of yes-or-no questions (aula 3)."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.growth import Grower
from dmlib.classification.trees.impurity import CRITERIA
from dmlib.classification.trees.pruning import errors, prune, subtrees
from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import Sample, training_rows
from dmlib.numerics import shares_of
from dmlib.validation import check_number


class DecisionTree(TreeClassifier):
    r"""Splits each node in two by the question with the largest gain, :math:`I - \sum_v (n_v / n) I_v`.

    The impurity :math:`I` is the ``criterion``: "gini", "entropy" or "error". A number is compared with the
    midpoint between two neighbouring values. Categories are sorted by their share of a class and cut in that
    order, which finds the best subset for two classes; with more, each class's order is tried. Missing values
    take the side that gains most. A category or a gap that a node never saw follows its larger branch.
    A tie goes to the first column, and then to the first cut.

    Splitting goes on, even with no gain, until a node is pure or meets ``max_depth``, ``min_samples_split``
    or ``min_samples_leaf``, which count rows whatever their weights. With ``ccp_alpha``, the tree is then
    pruned to the smallest subtree that minimises training error rate + ``ccp_alpha`` × leaves. (scikit-learn
    puts impurity in place of the error rate.) Rows × attributes × classes may be at most :math:`10^8`.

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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree and prune it. A row of weight 2 counts as two rows in every impurity and share."""
        check_number("ccp_alpha", 0 if self.ccp_alpha is None else self.ccp_alpha, 0)
        sample = self.sample_ = training_rows(self, X, y, sample_weight)
        grower = Grower(sample, self.criterion, self.max_depth, self.min_samples_split, self.min_samples_leaf)
        tree = grower.tree(sample.weight)
        self.tree_ = tree if self.ccp_alpha is None else prune(tree, self.ccp_alpha)
        return self

    def pruned(self, ccp_alpha: float) -> Self:
        """A copy of this fitted tree, pruned further without being grown again."""
        check_is_fitted(self)
        check_number("ccp_alpha", ccp_alpha, self.ccp_alpha or 0)
        smaller = copy(self)
        smaller.ccp_alpha, smaller.tree_ = ccp_alpha, prune(self.tree_, ccp_alpha)
        return smaller

    def pruning_path(self) -> pd.DataFrame:
        """The subtrees that pruning can give: the least ``alpha`` for each, its ``leaves`` and its ``error``."""
        check_is_fitted(self)
        steps = []
        for alpha, tree in subtrees(self.tree_):
            leaves = tree.branches == 0
            steps.append((max(alpha, self.ccp_alpha or 0), leaves.sum(), errors(tree)[leaves].sum()))
        return pd.DataFrame(steps, columns=["alpha", "leaves", "error"])

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each attribute's share of the impurity that the splits remove, with nodes weighted by their rows."""
        tree = self.tree_
        mass = tree.counts.sum(axis=1) * CRITERIA[self.criterion](tree.counts.T)
        removed = (mass - np.bincount(tree.parent[1:], mass[1:], len(tree))).clip(min=0) * (tree.branches > 0)
        return shares_of(np.bincount(tree.attribute, removed, self.n_features_in_))


def best_split(model: DecisionTree, sample: Sample, rows: np.ndarray, j: int) -> Tree:
    """The tree of one question that attribute j alone would give on these rows."""
    only = {name: getattr(sample, name)[[j]] for name in ("codes", "values", "categorical")}
    grower = Grower(replace(sample, **only), model.criterion, 1, 2, model.min_samples_leaf)
    stump = grower.tree(np.bincount(rows, sample.weight[rows], len(sample.y)))
    return replace(stump, attribute=stump.attribute + j)


def members(ensemble: Any, grower: Grower, trees: list[Tree]) -> list[DecisionTree]:
    """An ensemble's trees, each as a fitted classifier that can predict, list its rules and be drawn."""
    shared = {"classes_", "columns_", "n_features_in_", "feature_names_in_"} & vars(ensemble).keys()
    models = [DecisionTree(grower.criterion, grower.max_depth, 2, grower.min_samples_leaf) for _ in trees]
    for model, tree in zip(models, trees, strict=True):
        model.__dict__.update({name: getattr(ensemble, name) for name in shared}, tree_=tree, sample_=None)
    return models
