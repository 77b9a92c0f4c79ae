"""What every fitted tree can do, however it was grown."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.base import Classifier
from dmlib.classification.trees.rules import Rule, rules
from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import Column, Sample, new_rows
from dmlib.numerics import first_best
from dmlib.validation import TableLike


class OnTrees(Classifier):
    """A classifier made of one tree or many. It takes numbers, text, categories and missing values."""

    columns_: list[Column]

    def _allows_missing_values(self) -> bool:
        return True


class TreeClassifier(OnTrees):
    """A classifier that is one tree."""

    tree_: Tree
    sample_: Sample | None  # kept so that the choice at each node can be explained; None inside an ensemble

    def apply(self, X: TableLike) -> np.ndarray:
        """The number of the leaf that each row ends in."""
        rows = new_rows(self, X)
        return self.tree_.leaves(rows)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The proportion of each class among the training rows of each row's leaf."""
        leaves = self.apply(X)
        return self.tree_.proportions[leaves]

    def node_classes(self, costs: ArrayLike = 1) -> np.ndarray:
        """The most frequent class of each node, after each class's proportion is multiplied by its cost."""
        check_is_fitted(self)
        return self.classes_[first_best(self.tree_.proportions * np.asarray(costs))]

    def rules(self, costs: ArrayLike = 1) -> list[Rule]:
        """One IF-THEN rule for each leaf. They name the categories and missing values that its training rows had.

        ``costs`` are those of misclassifying each class, in the order of ``classes_``.
        """
        labels = self.node_classes(costs)
        return rules(self.tree_, self.columns_, self.classes_, labels)

    def get_n_leaves(self) -> int:
        """How many leaves, and so how many rules, the tree has."""
        check_is_fitted(self)
        return int((self.tree_.branches == 0).sum())

    def get_depth(self) -> int:
        """The largest number of splits between the root and a leaf."""
        check_is_fitted(self)
        return len(self.tree_.path(len(self.tree_) - 1)) - 1
