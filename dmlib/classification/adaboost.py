"""AdaBoost: small trees in sequence, each attending to the rows that the others got wrong (aula 7)."""

import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from dmlib.classification.trees.base import OnTrees
from dmlib.classification.trees.cart import members
from dmlib.classification.trees.growth import Grower
from dmlib.classification.trees.structure import Tree
from dmlib.engines.tree_columns import new_rows, training_rows
from dmlib.numerics import TIE, first_best, last, shares_of, softmax
from dmlib.validation import check_count, check_number

LIGHTEST = 1e-200  # a row's weight never underflows to zero, so a later round can still raise it
NO_ERROR = 1e-10  # stands in for the error of a perfect tree, whose weight would be infinite


class Round(NamedTuple):
    tree: Tree
    wrong: np.ndarray
    error: float
    alpha: float


def choices(tree: Tree, X: np.ndarray) -> np.ndarray:
    """The position of the class that a tree gives to each row."""
    return first_best(tree.shares)[tree.leaves(X)]


def reweigh(weight: np.ndarray, wrong: np.ndarray, alpha: float) -> np.ndarray:
    """Make the wrong rows e^α times heavier compared with the right ones, and scale the total to 1."""
    return shares_of(np.where(wrong, weight, weight * math.exp(-alpha))).clip(min=LIGHTEST)


class AdaBoost(OnTrees):
    r"""A weighted vote of small trees, each fitted to rows that were reweighted after the one before (SAMME).

    A tree with weighted error :math:`\varepsilon` gets the weight
    :math:`\alpha = \ln\frac{1 - \varepsilon}{\varepsilon} + \ln(K - 1)` for :math:`K` classes, times
    ``learning_rate``. The weights of the rows that it got wrong are multiplied by :math:`e^\alpha`.
    Boosting ends early with a perfect tree, which outvotes all the others, or before a tree that is no better
    than chance. If that is the first tree, it is kept with weight 0 and a warning. A tie goes to the class
    that comes first in ``classes_``.

    The rounds are in ``estimators_``, ``estimator_errors_`` and ``estimator_weights_``, and ``wrong_[t, i]``
    says whether tree t got row i wrong.

    >>> model = AdaBoost(2).fit([[1], [2], [3], [4], [5]], ["a", "a", "b", "b", "a"])
    >>> model.estimator_errors_, np.exp(model.estimator_weights_)
    (array([0.2 , 0.25]), array([4., 3.]))
    """

    def __init__(
        self, n_estimators: int = 50, learning_rate: float = 1.0, max_depth: int = 1, criterion: str = "gini"
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.criterion = criterion

    def _rounds(self, grower: Grower) -> Iterator[Round]:
        sample = grower.sample
        weight, earlier = shares_of(sample.weight), 0.0
        for t in range(self.n_estimators):
            tree = grower.tree(weight)
            wrong = choices(tree, sample.X) != sample.y
            error = float((weight * wrong).sum())
            if error >= 1 - 1 / sample.n_classes - TIE:
                if t == 0:
                    warnings.warn("The first tree is no better than chance: raise max_depth.", stacklevel=3)
                    yield Round(tree, wrong, error, 0.0)
                return
            alpha = self.learning_rate * math.log((1 - error) / (error or NO_ERROR) * (sample.n_classes - 1))
            yield Round(tree, wrong, error, alpha if error else alpha + earlier)
            if not error:
                return
            weight, earlier = reweigh(weight, wrong, alpha), earlier + alpha

    def fit(self, X: Any, y: Any) -> Self:
        """Run the rounds, starting from equal weights."""
        check_count("n_estimators", self.n_estimators)
        check_number("learning_rate", self.learning_rate, 0, 1, above=True)
        grower = Grower(training_rows(self, X, y), self.criterion, self.max_depth)
        trees, wrong, errors, alphas = zip(*self._rounds(grower), strict=True)
        self.estimators_ = members(self, grower, list(trees))
        self.wrong_ = np.array(wrong).take(grower.sample.place, axis=1)
        self.estimator_errors_, self.estimator_weights_ = np.array(errors), np.array(alphas)
        return self

    def staged_row_weights(self) -> Iterator[np.ndarray]:
        """The training rows' weights at the start, and after each round."""
        weight = shares_of(np.ones(self.wrong_.shape[1]))
        yield weight
        for wrong, alpha in zip(self.wrong_, self.estimator_weights_, strict=True):
            weight = reweigh(weight, wrong, alpha) if wrong.any() else weight
            yield weight

    def _staged_votes(self, X: Any) -> Iterator[np.ndarray]:
        rows = new_rows(self, X)
        votes, one_vote = np.zeros((len(rows), len(self.classes_))), np.eye(len(self.classes_))
        for model, alpha in zip(self.estimators_, self.estimator_weights_, strict=True):
            votes += (alpha * one_vote).take(choices(model.tree_, rows), axis=0)
            yield votes

    def votes(self, X: Any) -> np.ndarray:
        """For each row and class, the total weight of the trees that choose that class."""
        return last(self._staged_votes(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities in proportion to the exponential of the votes: those at which the loss is least."""
        return softmax(self.votes(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The predictions after each round."""
        return (self.classes_[first_best(votes)] for votes in self._staged_votes(X))

    @property
    def feature_importances_(self) -> np.ndarray:
        """The mean of the trees' importances, weighted by their votes."""
        return shares_of(self.estimator_weights_ @ [model.feature_importances_ for model in self.estimators_])
