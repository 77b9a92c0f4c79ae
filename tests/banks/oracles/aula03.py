"""Oracles for decision trees."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
from scipy import optimize, stats
from sklearn.metrics import accuracy_score, mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.banks.oracles.plain_cart import Node, coded, grow


def stump(x, y, weights=None):
    """The threshold and the Gini gain of scikit-learn's first question."""
    tree = DecisionTreeClassifier(max_depth=1).fit(np.reshape(x, (-1, 1)), y, weights).tree_
    return tree.threshold[0], tree.compute_feature_importances(normalize=False)[0]


def best_subtrees(node):
    """For each number of leaves, the fewest training errors and a subtree that makes them."""
    best = {1: (len(node.y) - np.bincount(node.y).max(), replace(node, children=[]))}
    if node.children:
        for (m, left), (n, right) in product(*(best_subtrees(child).items() for child in node.children)):
            if m + n not in best or left[0] + right[0] < best[m + n][0]:
                best[m + n] = left[0] + right[0], replace(node, children=[left[1], right[1]])
    return best


def accuracy(tree, table, target):
    X, y = coded(table, target)
    return accuracy_score(y, tree.predict(X))


def weld_gains(data):
    return {
        c: mutual_info_score(data.table[c], data.table["cracked"]) / np.log(2) for c in ("shift", "alloy")
    }


def best_threshold(data):
    threshold, gain = stump(data.table["hours"].to_numpy(), data.table["worn"])
    return {"threshold": threshold, "gain": gain}


def price_of_a_leaf(data):
    def cost(leaves, alpha):
        return sum((sum(counts) - max(counts)) / data.n + alpha for counts in leaves)

    leaves = data.leaves.to_numpy()
    return optimize.brentq(lambda alpha: cost(leaves, alpha) - cost([sum(leaves)], alpha), -1, 1)


def merge_or_not(data):
    return stats.chi2_contingency(data.counts, correction=False).statistic


def gini_gain(left, right):
    classes = [*range(len(left))]
    return stump(np.repeat([0, 1], len(left)), classes * 2, left + right)[1]


def information_gain(branches):
    return mutual_info_score(None, None, contingency=np.array(branches)) / np.log(2)


def choose_the_depth(data):
    trees = {depth: grow([Node(*coded(data.train, "emitter"))], depth)[0] for depth in (2, 3, 4, 6)}
    depth = max(trees, key=lambda depth: accuracy(trees[depth], data.valid, "emitter"))
    return {"depth": depth, "accuracy": accuracy(trees[depth], data.test, "emitter")}


def prune_the_tree(data):
    (full,) = grow([Node(*coded(data.train, "churn"))])
    subtrees, alpha = best_subtrees(full), Fraction(str(data.alpha))
    leaves = min(sorted(subtrees), key=lambda k: Fraction(int(subtrees[k][0]), len(data.train)) + alpha * k)
    return {
        "leaves": leaves,
        "full": accuracy(full, data.test, "churn"),
        "pruned": accuracy(subtrees[leaves][1], data.test, "churn"),
    }


def regression_split(data):
    age, repairs = data.table[["age"]].to_numpy(), data.table["repairs"].to_numpy()
    model = DecisionTreeRegressor(max_depth=1).fit(age, repairs)
    return {
        "threshold": model.tree_.threshold[0],
        "sse": np.sum((repairs - model.predict(age)) ** 2),
        "prediction": model.predict([[age.max()]])[0],
    }


SLIPS = {
    "regression_split": ("centre(right)", "centre(left)"),
    "price_of_a_leaf": ("/ data.n / (len(counts) - 1)", "/ data.n / (len(counts) + 1)"),
    "prune_the_tree": ("pruned = full.pruned(data.alpha)", "pruned = full.pruned(data.alpha / 2)"),
}
