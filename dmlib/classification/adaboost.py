"""AdaBoost: small trees in sequence, each fitted with more weight on the rows that were misclassified (aula 7)."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from dmlib.classification.trees.cart import best_splits
from dmlib.classification.trees.ensemble import TreeEnsemble
from dmlib.classification.trees.growth import grow
from dmlib.classification.trees.impurity import CRITERIA
from dmlib.classification.trees.structure import Tree
from dmlib.engines.split_search import check_search_size
from dmlib.engines.tree_columns import Sample, new_rows, training_rows
from dmlib.engines.tree_levels import Level
from dmlib.numerics import TIE, first_best, last, shares_of, softmax
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_choice, check_count, check_number

MIN_WEIGHT = 1e-200  # a row's weight never underflows to zero, so a later round can still raise it
MIN_ERROR = 1e-10  # replaces the error of a perfect tree, whose weight would be infinite


class Round(NamedTuple):
    """One round's tree, the rows that it misclassifies, their total weight, and the weight of the tree's vote."""

    tree: Tree
    wrong: np.ndarray
    error: float
    alpha: float


def predicted_classes(tree: Tree, X: np.ndarray) -> np.ndarray:
    """The position of the class that a tree gives to each row."""
    return first_best(tree.proportions)[tree.leaves(X)]


def reweigh(weight: np.ndarray, wrong: np.ndarray, alpha: float) -> np.ndarray:
    """Step 4 of the lesson. Dividing the correct rows' weights by e^α gives the same result, with no overflow."""
    return shares_of(np.where(wrong, weight, weight * math.exp(-alpha))).clip(min=MIN_WEIGHT)


class AdaBoost(TreeEnsemble):
    r"""A weighted vote of small trees, each fitted to rows that were reweighted after the one before (SAMME).

    A tree with weighted error :math:`\varepsilon` gets the weight
    :math:`\alpha = \ln\frac{1 - \varepsilon}{\varepsilon} + \ln(K - 1)` for :math:`K` classes, times
    ``learning_rate``. The weights of the rows that it misclassified are multiplied by :math:`e^\alpha`.
    Boosting ends early with a perfect tree, which outvotes all the others, or before a tree that is no better
    than chance. If that is the first tree, it is kept with weight 0 and a warning. A tie goes to the class
    that comes first in ``classes_``.

    The rounds are in ``estimators_``, ``estimator_errors_`` and ``estimator_weights_``, and ``wrong_[t, i]``
    says whether tree t misclassified row i.

    >>> from dmlib.classification import AdaBoost
    >>> model = AdaBoost(2).fit([[1], [2], [3], [4], [5]], ["a", "a", "b", "b", "a"])
    >>> model.estimator_errors_, model.estimator_weights_.round(3)  # ln 4 and ln 3
    (array([0.2 , 0.25]), array([1.386, 1.099]))
    """

    def __init__(
        self, n_estimators: int = 50, learning_rate: float = 1.0, max_depth: int = 1, criterion: str = "gini"
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.criterion = criterion

    def _rounds(self, sample: Sample) -> Iterator[Round]:
        # Only the weights change between rounds, so each attribute's values are sorted once, here.
        root = Level.root(sample).presorted()
        choose = partial(best_splits, criterion=self.criterion)
        weight = shares_of(sample.weight)
        total_alpha = 0.0
        for t in range(self.n_estimators):
            # 1. Fit a tree to the weighted rows.
            [tree] = grow(root.reweighted(weight), choose, self.max_depth)

            # 2. Compute its error, the total weight of the misclassified rows.
            wrong = predicted_classes(tree, sample.X) != sample.y
            error = float((weight * wrong).sum())
            if error >= 1 - 1 / sample.n_classes - TIE:
                if t == 0:
                    warnings.warn(
                        message("The first tree is no better than random guessing: raise max_depth."),
                        stacklevel=3,
                    )
                    yield Round(tree, wrong, error, 0.0)
                return

            # 3. Give the tree the weight α. The smaller its error, the larger the weight of its vote.
            odds = (1 - error) / (error or MIN_ERROR)
            alpha = self.learning_rate * math.log(odds * (sample.n_classes - 1))
            if error == 0:  # a perfect tree must outweigh all the earlier ones, and is the last
                yield Round(tree, wrong, error, alpha + total_alpha)
                return
            yield Round(tree, wrong, error, alpha)
            total_alpha += alpha

            # 4. Multiply the weights of the misclassified rows by e^α, and divide all the weights by their sum.
            weight = reweigh(weight, wrong, alpha)

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Run the rounds, starting from equal weights."""
        check_count("n_estimators", self.n_estimators)
        check_number("learning_rate", self.learning_rate, 0, 1, above=True)
        check_choice("criterion", self.criterion, CRITERIA)
        sample = training_rows(self, X, y)
        check_search_size(sample, self.n_features_in_)
        trees, wrong, errors, alphas = zip(*self._rounds(sample), strict=True)
        self.estimators_ = [self._member(tree) for tree in trees]
        self.estimator_errors_ = np.array(errors)
        self.estimator_weights_ = np.array(alphas)
        # The sample merges identical rows. Row i of X is its row sample.position[i].
        self.wrong_ = np.array(wrong).take(sample.position, axis=1)
        return self

    def staged_row_weights(self) -> Iterator[np.ndarray]:
        """The training rows' weights at the start, and after each round."""
        weight = shares_of(np.ones(self.wrong_.shape[1]))
        yield weight
        for wrong, alpha in zip(self.wrong_, self.estimator_weights_, strict=True):
            weight = reweigh(weight, wrong, alpha) if wrong.any() else weight
            yield weight

    def _staged_votes(self, X: TableLike) -> Iterator[np.ndarray]:
        rows = new_rows(self, X)
        votes = np.zeros((len(rows), len(self.classes_)))
        one_hot = np.eye(len(self.classes_))
        for model, alpha in zip(self.estimators_, self.estimator_weights_, strict=True):
            votes += (alpha * one_hot).take(predicted_classes(model.tree_, rows), axis=0)
            yield votes

    def votes(self, X: TableLike) -> np.ndarray:
        """For each row and class, the total weight of the trees that choose that class."""
        return last(self._staged_votes(X))

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """Probabilities in proportion to the exponential of the votes, which minimise the exponential loss."""
        return softmax(self.votes(X))

    def staged_predict(self, X: TableLike) -> Iterator[np.ndarray]:
        """The predictions after each round."""
        return (self.classes_[first_best(votes)] for votes in self._staged_votes(X))

    @property
    def feature_importances_(self) -> np.ndarray:
        """The mean of the trees' importances, weighted by their votes."""
        return shares_of(self.estimator_weights_ @ [model.feature_importances_ for model in self.estimators_])
