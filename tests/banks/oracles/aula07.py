"""Oracles for ensembles."""

from math import prod
from statistics import fmean, multimode

import numpy as np
from scipy import optimize
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import zero_one_loss
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.extmath import weighted_mode

from tests.banks.oracles.plain_cart import Node, coded, gini_mass, grow


class DepthTwoTree(ClassifierMixin, BaseEstimator):
    """A tree with dmlib's tie rule, for scikit-learn's AdaBoost. scikit-learn's trees break ties at random."""

    def fit(self, X, y, sample_weight):
        self.classes_, (self.tree_,) = np.unique(y), grow([Node(X, y, sample_weight)], max_depth=2)
        return self

    def predict(self, X):
        return self.tree_.predict(X)


def importances(tree):
    removed = np.zeros(tree.X.shape[1])
    for node in tree.splits():
        parent, left, right = (gini_mass(part.counts) for part in (node, *node.children))
        removed[node.column] += parent - left - right
    return removed / removed.sum()


def three_voters(data):
    # The coefficient of z^k in the product of the (1 - p + p z) is the probability that k voters are right.
    return prod(np.polynomial.Polynomial([1 - p, p]) for p in data.accuracies).coef[2:].sum()


def hard_and_soft(data):
    ballots = data.table["p_fault"].repeat(data.table["weight"]).tolist()  # one for each unit of weight
    return {"hard": fmean(map(round, ballots)), "soft": fmean(ballots)}


def out_of_bag(data):
    wrong = {}
    for row, says in data.table.iterrows():
        if votes := [says[f"tree {t}"] for t, sample in enumerate(data.samples, 1) if row not in sample]:
            (wrong[row],) = (label != says["class"] for label in multimode(votes))  # a tied vote raises
    return {"rows": [row for row in wrong if wrong[row]], "error": fmean(wrong.values())}


def one_round(data):
    weights, wrong = data.table["weight"].to_numpy(), (data.table["stump"] == "wrong").to_numpy()
    # The stump's weight minimises the exponential loss.
    alpha = optimize.minimize_scalar(lambda a: weights @ np.exp(np.where(wrong, a, -a) / 2)).x
    return {"alpha": alpha, "weights": boost_weights(weights, wrong, 2)}


def weighted_vote(labels, alphas):
    classes, codes = np.unique(labels, return_inverse=True)
    return classes[int(weighted_mode(codes, alphas)[0][0])]


def boost_weights(weights, wrong, n_classes):
    # The new weights put the tree at chance: its right rows share 1/K, and its wrong rows share the rest.
    totals = np.bincount(wrong, weights)
    return np.where(wrong, (n_classes - 1) / totals[1], 1 / totals[0]) * weights / n_classes


def grow_a_forest(data):
    (X, y), rng = coded(data.train, "churn"), np.random.RandomState(data.seed)
    # dmlib's random stream: all the samples first, then an order of the columns for each impure node, breadth first.
    samples = [rng.randint(len(y), size=len(y)) for _ in range(20)]
    roots = [Node(X[sample], y[sample]) for sample in samples]
    trees = grow(roots, column_groups=lambda: rng.random_sample(4).argsort().reshape(2, 2))
    votes = np.zeros((len(y), 2))
    for tree, sample in zip(trees, samples, strict=True):
        for row in set(range(len(y))) - set(sample):
            leaf = tree.leaf(X[row])
            votes[row] += np.bincount(leaf.y, minlength=2) / len(leaf.y)
    judged = votes.any(axis=1)
    return {
        "error": zero_one_loss(y[judged], votes[judged].round(9).argmax(axis=1)),
        "tenure": fmean(importances(tree)[data.train.columns.get_loc("tenure")] for tree in trees),
    }


def when_to_stop(data):
    model = AdaBoostClassifier(DepthTwoTree(), n_estimators=15)
    model.fit(*coded(data.train, "emitter"))
    errors = 1 - np.array([*model.staged_score(*coded(data.valid, "emitter"))])
    return {"rounds": errors.argmin() + 1, "error": errors.min()}


def gradient_round(data):
    # The tree is not given the split, so this also checks that the split in the statement is the best one.
    hour, delay, prediction = data.table[["hour"]], data.table["delay"], data.table["prediction"]
    return prediction + data.rate * DecisionTreeRegressor(max_depth=1).fit(hour, delay - prediction).predict(
        hour
    )


SLIPS = {
    "gradient_round": ('.transform("mean")', '.transform("sum")'),
    "boost_weights": ("+ np.log(n_classes - 1)", "+ np.log(n_classes)"),
    "grow_a_forest": ("forest.feature_importances_[0]", "forest.feature_importances_[1]"),
}
