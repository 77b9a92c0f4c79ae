"""Bagging and random forests: many trees, each grown on its own bootstrap sample (aula 7)."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from dmlib.classification.trees.base import OnTrees
from dmlib.classification.trees.cart import DecisionTree, members
from dmlib.classification.trees.growth import Grower
from dmlib.engines.tree_columns import Sample, new_rows, training_rows
from dmlib.numerics import first_best, shares_of
from dmlib.validation import check_count

CELLS_AT_ONCE = 200_000  # trees grow side by side until their tables of counts are about this large
TREES_AT_ONCE = 50


class Bagging(OnTrees):
    """Averages the class shares of ``n_estimators`` trees, each grown on n rows drawn with replacement.

    Full trees have pure leaves, so their average is the share of the votes. A tie goes to the class that comes
    first in ``classes_``. The trees are in ``estimators_``, and ``draws_[t, i]`` is how often tree t drew row i.
    The same ``random_state`` gives the same trees.

    With ``oob_score=True``, each training row is also judged by the trees that never drew it. Their average is in
    ``oob_decision_function_`` (NaN if there are none), its accuracy in ``oob_score_``, and the out-of-bag
    error in ``oob_error_``.

    >>> from dmlib.datasets import iris
    >>> model = Bagging(25, oob_score=True).fit(iris().drop(columns="species"), iris()["species"])
    >>> model.draws_.shape, 0 < model.oob_error_ < 0.1
    ((25, 150), True)
    """

    estimators_: list[DecisionTree]

    def __init__(
        self,
        n_estimators: int = 100,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.oob_score = oob_score
        self.random_state = random_state

    def _attributes_drawn(self) -> int | None:
        return None

    def fit(self, X: Any, y: Any) -> Self:
        """Draw the bootstrap samples, and grow a tree on each."""
        check_count("n_estimators", self.n_estimators)
        sample, rng = training_rows(self, X, y), check_random_state(self.random_state)
        self.max_features_, n = self._attributes_drawn(), len(sample.place)
        limits = self.max_depth, 2, self.min_samples_leaf, self.max_features_
        grower = Grower(sample, self.criterion, *limits, rng)
        draws = (np.bincount(rng.randint(n, size=n), minlength=n) for _ in range(self.n_estimators))
        self.draws_, self.estimators_ = np.array([times.astype(np.uint8) for times in draws]), []
        at_once = min(TREES_AT_ONCE, 1 + CELLS_AT_ONCE // grower.cells)
        for batch in np.split(self.draws_, range(at_once, self.n_estimators, at_once)):
            weights = np.array([np.bincount(sample.place, times) for times in batch])
            self.estimators_ += members(self, grower, grower.trees(weights, weights))
        for name in ("oob_decision_function_", "oob_score_", "oob_error_"):
            self.__dict__.pop(name, None)  # an earlier fit's
        if self.oob_score:
            self._judge_out_of_bag(sample)
        return self

    def _judge_out_of_bag(self, sample: Sample) -> None:
        X, y = sample.X[sample.place], sample.y[sample.place]
        votes, judges = np.zeros((len(y), sample.n_classes)), (self.draws_ == 0).sum(axis=0)
        if not judges.any():
            raise ValueError("Every tree drew every row, so there is no out-of-bag error: use more trees.")
        for model, times in zip(self.estimators_, self.draws_, strict=True):
            left_out = np.flatnonzero(times == 0)
            votes[left_out] += model.tree_.shares[model.tree_.leaves(X[left_out])]
        self.oob_decision_function_ = votes / np.where(judges > 0, judges, np.nan)[:, None]
        self.oob_score_ = float((first_best(votes) == y)[judges > 0].mean())
        self.oob_error_ = 1 - self.oob_score_

    def _opinions(self, X: Any) -> Iterator[np.ndarray]:
        rows = new_rows(self, X)
        return (model.tree_.shares.take(model.tree_.leaves(rows), axis=0) for model in self.estimators_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean of the trees' class shares."""
        return np.asarray(sum(self._opinions(X))) / len(self.estimators_)

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The predictions of the first tree, of the first two, and so on."""
        return (self.classes_[first_best(total)] for total in accumulate(self._opinions(X)))

    @property
    def feature_importances_(self) -> np.ndarray:
        """The mean of the trees' importances. It favours attributes that have many distinct values."""
        return shares_of(np.mean([model.feature_importances_ for model in self.estimators_], axis=0))


class RandomForest(Bagging):
    """Bagging in which every split may use only ``max_features`` attributes, drawn afresh for that split.

    ``max_features`` is a whole number, None for all, or "sqrt" for the square root of their number, rounded
    down. If none of those drawn can split the node, it draws again from the rest. A tie between attributes
    goes to the one drawn first. All else is as in :class:`Bagging`.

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
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_estimators, criterion, max_depth, min_samples_leaf, oob_score, random_state)
        self.max_features = max_features

    def _attributes_drawn(self) -> int:
        p, given = self.n_features_in_, self.max_features
        drawn = p if given is None else math.isqrt(p) if given == "sqrt" else given
        if not isinstance(drawn, int | np.integer) or not 1 <= drawn <= p:
            raise ValueError(f"max_features is 'sqrt', None or a whole number from 1 to {p}, not {given!r}.")
        return int(drawn)
