"""Classification and regression."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats
from sklearn import discriminant_analysis as discriminant
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.base import BaseEstimator
from sklearn.model_selection import FixedThresholdClassifier

from benchmarks.case import Case
from benchmarks.workloads import TARGETS, Workload, table, wide, workload
from dmlib import classification as dm
from dmlib import regression

# Our model, the peer's, the target ratio, and how far ties and random draws may move the accuracy.
Pair = tuple[BaseEstimator, BaseEstimator, float | None, float]

CORE: dict[str, Pair] = {
    "NaiveBayes": (dm.NaiveBayes(), naive_bayes.GaussianNB(), 1.2, 0.003),
    "LinearDiscriminant": (dm.LinearDiscriminant(), discriminant.LinearDiscriminantAnalysis(), 1.2, 0.003),
    "QuadraticDiscriminant": (
        dm.QuadraticDiscriminant(),
        discriminant.QuadraticDiscriminantAnalysis(),
        1.2,
        0.003,
    ),
    "LogisticRegression": (dm.LogisticRegression(), linear_model.LogisticRegression(C=np.inf), 1.2, 0.003),
    "DecisionTree": (dm.DecisionTree(), tree.DecisionTreeClassifier(random_state=0), 2, 0.025),
    "RandomForest": (dm.RandomForest(), ensemble.RandomForestClassifier(random_state=0), 2, 0.025),
    "AdaBoost, 100 stumps": (
        dm.AdaBoost(100),
        ensemble.AdaBoostClassifier(n_estimators=100, random_state=0),
        0.3,
        0.01,
    ),
    "KNN": (dm.KNN(5), neighbors.KNeighborsClassifier(5), 1.2, 0.015),
    "SVM, RBF": (dm.SVM(kernel="rbf"), svm.SVC(break_ties=True), 1, 0.005),
    "SVM, linear": (dm.SVM(), svm.SVC(kernel="linear", break_ties=True), 1.2, 0.005),
}
ON_CHURN: dict[str, Pair] = {
    "LeastSquaresClassifier": (
        dm.LeastSquaresClassifier(),
        linear_model.RidgeClassifier(alpha=0),
        None,
        0.001,
    ),
    "Bagging, 10 trees": (dm.Bagging(10), ensemble.BaggingClassifier(random_state=0), None, 0.03),
    "Voting": (
        dm.Voting([("bayes", dm.NaiveBayes()), ("lda", dm.LinearDiscriminant())], "soft"),
        ensemble.VotingClassifier(
            [("bayes", naive_bayes.GaussianNB()), ("lda", discriminant.LinearDiscriminantAnalysis())],
            voting="soft",
        ),
        None,
        0.003,
    ),
    "MinimumCost": (
        dm.MinimumCost(dm.LinearDiscriminant(), {1: 3}),
        FixedThresholdClassifier(discriminant.LinearDiscriminantAnalysis(), threshold=1 / 4),
        None,
        0.003,
    ),
    "MLP, 10 epochs": (
        dm.MLP(max_iter=10),
        neural_network.MLPClassifier(
            (10,),
            "logistic",
            solver="sgd",
            alpha=0,
            batch_size=32,
            learning_rate_init=0.5,
            momentum=0,
            max_iter=10,
            random_state=0,
        ),
        None,
        0.03,
    ),
}


def _accuracy(model: BaseEstimator, w: Workload) -> float:
    return float((model.fit(w.X, w.y).predict(w.X_new) == w.y_new).mean())


def _classifier(name: str, data: str, prepare: Any, pair: Pair, core: bool = False) -> Case:
    ours, theirs, target, tolerance = pair
    return Case(
        name, data, prepare, partial(_accuracy, ours), [partial(_accuracy, theirs)], target, tolerance, core
    )


def _mixed_and_encoded(times: int, with_towns: bool) -> tuple[Workload, Workload]:
    """The churn table as it is, and one-hot encoded for the peer. The towns are 100 random categories."""
    X = table("churn", times).dropna()
    y = X.pop("churn").to_numpy()
    if with_towns:
        X["town"] = [f"town {number}" for number in np.random.RandomState(0).randint(100, size=len(X))]
    new = X.index % (len(table("churn", 1))) % 5 == 0  # all copies of a row stay on one side
    encoded = pd.get_dummies(X).to_numpy(float)
    return Workload(X[~new], y[~new], X[new], y[new]), Workload(encoded[~new], y[~new], encoded[new], y[new])


def _multiway(name: str, model: BaseEstimator, target: float, times: int, with_towns: bool = False) -> Case:
    """No library has these trees. The peer grows a CART tree, so the accuracies are only similar."""
    return Case(
        name,
        "churn",
        partial(_mixed_and_encoded, times, with_towns),
        lambda both: _accuracy(model, both[0]),
        [lambda both: _accuracy(tree.DecisionTreeClassifier(random_state=0), both[1])],
        target,
        tolerance=0.12,
    )


def _squared_error(model: BaseEstimator, w: Workload) -> float:
    """The first column is predicted from the others."""
    predicted = model.fit(w.X[:, 1:], w.X[:, 0]).predict(w.X_new[:, 1:])
    return float(((predicted - w.X_new[:, 0]) ** 2).sum())


def _decay(x: np.ndarray, a: float, b: float) -> np.ndarray:
    return a * np.exp(-b * x)


def _noisy_decay(rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(0, 5, rows)
    return x, _decay(x, 3, 0.7) + np.random.RandomState(0).normal(0, 0.1, rows)


def _regression(times: int) -> Iterator[Case]:
    for name, data, ours, theirs, tolerance in [
        ("LinearRegression", "churn", regression.LinearRegression(), linear_model.LinearRegression(), 1e-6),
        ("KNNRegressor", "radar", regression.KNNRegressor(), neighbors.KNeighborsRegressor(), 0.01),
    ]:
        jobs = partial(_squared_error, ours), [partial(_squared_error, theirs)]
        yield Case(name, data, partial(workload, data, times), *jobs, tolerance=tolerance)
    yield Case(
        "fit_curve",
        "simulated",
        partial(_noisy_decay, 3000 * times),
        lambda points: regression.fit_curve(_decay, points[0], points[1], start=[1, 1]).parameters,
        [lambda points: optimize.curve_fit(_decay, *points, [1, 1])[0]],
        tolerance=1e-5,
    )


def _parts(times: int) -> Iterator[Case]:
    """What is asked of a model after it is fitted, and the functions that the models are built from."""

    def full_tree() -> dm.DecisionTree:
        w = workload("churn", times)
        return dm.DecisionTree().fit(w.X, w.y)

    def counts() -> np.ndarray:
        return np.random.RandomState(0).randint(1, 99, (3, 10_000 * times))

    def network() -> dm.Network:
        return dm.Network.random([3, 10, 1], np.random.RandomState(0))

    yield Case("DecisionTree, rules", "churn", full_tree, lambda model: model.rules())
    yield Case("DecisionTree, pruning path", "churn", full_tree, lambda model: model.pruning_path())
    yield Case("entropy", "simulated", counts, dm.entropy, [partial(stats.entropy, base=2)])
    yield Case("gini", "simulated", counts, dm.gini)
    yield Case("misclassification", "simulated", counts, dm.misclassification)
    if times == 1:
        yield Case("Network, one step", "simulated", network, lambda net: net.learn([1, 0, 1], [1], rate=0.5))


def cases(times: int) -> Iterator[Case]:
    for name, pair in CORE.items():
        is_quadratic = name.startswith("SVM")
        for data in ["radar"] if is_quadratic and times > 1 else TARGETS:
            yield _classifier(name, data, partial(workload, data, times), pair, core=True)
    for name, pair in ON_CHURN.items():
        yield _classifier(name, "churn", partial(workload, "churn", times), pair)
    peer = discriminant.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5)
    shrunk = dm.LinearDiscriminant(shrinkage=0.5), peer, 2, 0.03
    yield _classifier("LinearDiscriminant, shrinkage", "wide", partial(wide, 300 * times), shrunk)
    yield _multiway("ID3", dm.ID3(), 4, times)
    yield _multiway("CHAID", dm.CHAID(), 4, times)
    yield _multiway("CHAID, with a column of 100 values", dm.CHAID(), 10, times, with_towns=True)
    yield from _regression(times)
    yield from _parts(times)
