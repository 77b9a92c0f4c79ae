"""Deciding by expected cost, when some errors cost more than others (aulas 13 and 14)."""

from collections.abc import Hashable, Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.base import Classifier
from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.rules import Rule
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_number


class MinimumCost(Classifier):
    r"""Fits ``estimator``, and predicts the class with the lowest expected cost.

    ``costs`` gives the cost :math:`c_k` of misclassifying a row of each class; a class that it omits costs 1.
    Predicting :math:`k` is expected to cost :math:`\sum_{j \ne k} c_j P(j \mid x)`, so the class with the largest
    :math:`c_k P(k \mid x)` wins. A tie goes to the first class. With two classes, the second is predicted when
    its probability is above :math:`c_1 / (c_1 + c_2)`. The fitted model is ``estimator_``.

    >>> from dmlib.classification import DecisionTree, MinimumCost
    >>> X, y = [[0]] * 4 + [[1]] * 3, ["no"] * 6 + ["yes"]
    >>> MinimumCost(DecisionTree(), {"yes": 3}).fit(X, y).rules()
    [IF x1 ≤ 0.5 THEN no (4 of 4), IF x1 > 0.5 THEN yes (1 of 3)]
    """

    def __init__(self, estimator: BaseEstimator, costs: Mapping[Hashable, float] | None = None) -> None:
        self.estimator = estimator
        self.costs = costs

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Fit the estimator as usual: the costs change only the decision."""
        if not hasattr(self.estimator, "predict_proba"):
            template = marked("{model} gives no probabilities, so it cannot decide by expected cost.")
            raise ValueError(message(template, model=type(self.estimator).__name__))
        fitted = clone(self.estimator).fit(X, y)
        costs = self.costs or {}
        for label, cost in costs.items():
            check_number(message("A cost"), cost, 0, np.finfo(float).max, above=True)
            if label not in list(fitted.classes_):
                template = marked(
                    "There is a cost for {label!r}, but the classes of the training rows are {classes}."
                )
                raise ValueError(message(template, label=label, classes=fitted.classes_.tolist()))
        self.estimator_ = fitted
        self.classes_ = fitted.classes_
        self.costs_ = np.array([costs.get(label, 1) for label in self.classes_], dtype=float)
        return self

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.estimator_.feature_names_in_

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The estimator's probabilities, unchanged."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def scores(self, X: TableLike) -> np.ndarray:
        """Each class's probability times its cost."""
        return self.predict_proba(X) * self.costs_

    def rules(self) -> list[Rule]:
        """A tree's rules, each ending in the class with the lowest expected cost."""
        check_is_fitted(self)
        if not isinstance(self.estimator_, TreeClassifier):
            raise TypeError(
                message("Only a tree has rules, and this is a {model}.", model=type(self.estimator).__name__)
            )
        return self.estimator_.rules(self.costs_)
