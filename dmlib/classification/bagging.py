"""Bagging: many trees, each grown on its own bootstrap sample (aula 7)."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from dmlib.classification.trees.cart import best_splits
from dmlib.classification.trees.ensemble import TreeEnsemble
from dmlib.classification.trees.growth import grow
from dmlib.classification.trees.impurity import CRITERIA
from dmlib.engines.split_search import check_search_size, roots_in_batches
from dmlib.engines.tree_columns import Sample, new_rows, training_rows
from dmlib.engines.tree_levels import Level, Splits
from dmlib.numerics import first_best, shares_of
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_choice, check_count


def bootstrap(n: int, rng: RandomState) -> np.ndarray:
    """How many times each of n rows is drawn, in n draws with replacement."""
    return np.bincount(rng.randint(n, size=n), minlength=n).astype(np.uint8)


class Bagging(TreeEnsemble):
    """Averages the class proportions of ``n_estimators`` trees, each grown on n rows drawn with replacement.

    Full trees have pure leaves, so their average is the proportion of the votes. A tie goes to the class that
    comes first in ``classes_``. The trees are in ``estimators_``, and ``draws_[t, i]`` is how often tree t drew
    row i. The same ``random_state`` gives the same trees.

    With ``oob_score=True``, each training row is also classified by the trees that never drew it. Their average
    is in ``oob_decision_function_`` (NaN if there are none), its accuracy in ``oob_score_``, and the out-of-bag
    error in ``oob_error_``.

    >>> from dmlib.classification import Bagging
    >>> from dmlib.datasets import iris
    >>> model = Bagging(25, oob_score=True).fit(iris().drop(columns="species"), iris()["species"])
    >>> model.draws_.shape, 0 < model.oob_error_ < 0.1
    ((25, 150), True)
    """

    def __init__(
        self,
        n_estimators: int = 100,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        random_state: int | RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.oob_score = oob_score
        self.random_state = random_state

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Draw the bootstrap samples, and grow a tree on each."""
        check_count("n_estimators", self.n_estimators)
        check_choice("criterion", self.criterion, CRITERIA)
        check_count("min_samples_leaf", self.min_samples_leaf)
        rng = check_random_state(self.random_state)
        sample = training_rows(self, X, y)
        self.max_features_ = self._attributes_per_split()
        check_search_size(sample, self.max_features_)

        # 1. Draw a bootstrap sample for each tree.
        n_rows = len(sample.position)  # one position for each row of X
        self.draws_ = np.array([bootstrap(n_rows, rng) for _ in range(self.n_estimators)])

        # 2. Grow a CART tree on each sample, with no pruning. For speed, several trees grow at the same time:
        #    ``roots`` has the root node of each, which holds the rows of that tree's bootstrap sample.
        self.estimators_ = []
        for roots in roots_in_batches(sample, self.draws_, self.max_features_):
            trees = grow(roots, partial(self._best_splits, rng=rng), self.max_depth)
            self.estimators_ += [self._member(tree, self.min_samples_leaf) for tree in trees]

        # 3. Estimate the error on the rows that each tree did not draw.
        for name in ("oob_decision_function_", "oob_score_", "oob_error_"):
            self.__dict__.pop(name, None)  # left by an earlier fit
        if self.oob_score:
            self._evaluate_out_of_bag(sample)
        return self

    def _attributes_per_split(self) -> int:
        return self.n_features_in_

    def _best_splits(self, level: Level, rng: RandomState) -> Splits:
        return best_splits(level, self.criterion, self.min_samples_leaf)

    def _evaluate_out_of_bag(self, sample: Sample) -> None:
        # The sample merges identical rows. Row i of the training table is its row sample.position[i].
        X = sample.X[sample.position]
        y = sample.y[sample.position]
        n_voters = (self.draws_ == 0).sum(axis=0)
        if not n_voters.any():
            raise ValueError(
                message("Every tree drew every row, so there is no out-of-bag error: use more trees.")
            )
        votes = np.zeros((len(y), sample.n_classes))
        for model, times_drawn in zip(self.estimators_, self.draws_, strict=True):
            out_of_bag = np.flatnonzero(times_drawn == 0)
            votes[out_of_bag] += model.tree_.proportions[model.tree_.leaves(X[out_of_bag])]
        self.oob_decision_function_ = votes / np.where(n_voters > 0, n_voters, np.nan)[:, None]
        self.oob_score_ = float((first_best(votes) == y)[n_voters > 0].mean())
        self.oob_error_ = 1 - self.oob_score_

    def _votes_of_each_tree(self, X: TableLike) -> Iterator[np.ndarray]:
        rows = new_rows(self, X)
        return (model.tree_.proportions.take(model.tree_.leaves(rows), axis=0) for model in self.estimators_)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The mean of the trees' class proportions."""
        return np.asarray(sum(self._votes_of_each_tree(X))) / len(self.estimators_)

    def staged_predict(self, X: TableLike) -> Iterator[np.ndarray]:
        """The predictions of the first tree, of the first two, and so on."""
        return (self.classes_[first_best(total)] for total in accumulate(self._votes_of_each_tree(X)))

    @property
    def feature_importances_(self) -> np.ndarray:
        """The mean of the trees' importances. It favours attributes that have many distinct values."""
        return shares_of(np.mean([model.feature_importances_ for model in self.estimators_], axis=0))
