"""What bagging, random forests and AdaBoost have in common: their members are CART trees (aula 7)."""

from dmlib.classification.trees.base import OnTrees
from dmlib.classification.trees.cart import DecisionTree
from dmlib.classification.trees.structure import Tree

DESCRIPTION_OF_THE_DATA = ("classes_", "columns_", "n_features_in_", "feature_names_in_")


class TreeEnsemble(OnTrees):
    """A classifier made of many CART trees, which are in ``estimators_``."""

    criterion: str
    max_depth: int | None
    estimators_: list[DecisionTree]

    def _member(self, tree: Tree, min_samples_leaf: int = 1) -> DecisionTree:
        """One of the trees as a fitted classifier, which can predict, list its rules and be drawn."""
        member = DecisionTree(self.criterion, self.max_depth, min_samples_leaf=min_samples_leaf)
        for name in DESCRIPTION_OF_THE_DATA:
            if hasattr(self, name):
                setattr(member, name, getattr(self, name))
        member.tree_ = tree
        member.sample_ = None
        return member
