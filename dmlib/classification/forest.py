"""The random forest: bagging in which each split sees only a random subset of the attributes (aula 7)."""

import math

import numpy as np
from numpy.random import RandomState

from dmlib.classification.bagging import Bagging
from dmlib.classification.trees.cart import best_splits
from dmlib.engines.tree_levels import Level, Splits
from dmlib.text.messages import message


class RandomForest(Bagging):
    """Bagging in which every split may use only ``max_features`` attributes, drawn again for each split.

    ``max_features`` is a whole number, None for all, or "sqrt" for the square root of their number, rounded
    down. If none of those drawn can split the node, it draws again from the rest. A tie between attributes
    goes to the one drawn first. All else is as in :class:`Bagging`.

    >>> from dmlib.classification import RandomForest
    >>> from dmlib.datasets import iris
    >>> X, y = iris().drop(columns="species"), iris()["species"]
    >>> sorted(X.columns[RandomForest(25).fit(X, y).feature_importances_ > 0.25])
    ['petal_length', 'petal_width']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | str | None = "sqrt",
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        random_state: int | RandomState | None = 0,
    ) -> None:
        super().__init__(n_estimators, criterion, max_depth, min_samples_leaf, oob_score, random_state)
        self.max_features = max_features

    def _best_splits(self, level: Level, rng: RandomState) -> Splits:
        # 1. Each node puts the attributes in a random order.
        shuffled = rng.random_sample((len(level), self.n_features_in_)).argsort(axis=1)
        splits = Splits.none(len(level))
        for start in range(0, self.n_features_in_, self.max_features_):
            # 2. It takes CART's best split among the first few. A node that they cannot split tries the next few.
            unsplit = splits.branches == 0  # a node with no branches has no split yet
            if not unsplit.any():
                break
            drawn = shuffled[unsplit, start : start + self.max_features_]
            found = best_splits(level.only(unsplit), self.criterion, self.min_samples_leaf, drawn)
            splits = splits.updated(unsplit, found)
        return splits

    def _attributes_per_split(self) -> int:
        p = self.n_features_in_
        if self.max_features is None:
            return p
        if self.max_features == "sqrt":
            return math.isqrt(p)
        if isinstance(self.max_features, int | np.integer) and 1 <= self.max_features <= p:
            return int(self.max_features)
        raise ValueError(
            message(
                "max_features is 'sqrt', None or a whole number from 1 to {count}, not {value!r}.",
                count=p,
                value=self.max_features,
            )
        )
