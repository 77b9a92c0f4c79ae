"""Oracles for classifiers in practice."""

from collections import defaultdict
from itertools import cycle
from statistics import fmean

import numpy as np
from scipy import optimize, special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from tests.banks.oracles.aula06 import neighbour_votes


def fill_and_scale(data):
    return (
        make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler())
        .fit(data.train)
        .transform(data.test)[:, 0]
    )


def three_folds(data):
    X, y, folds = data.table[["vibration"]], data.table["state"], data.table["fold"]
    right = cross_val_predict(KNeighborsClassifier(1), X, y, cv=PredefinedSplit(folds)) == y
    return right.groupby(folds).sum()


def accuracy_interval(data):
    outcomes = np.arange(data.test_rows) < data.right
    return outcomes.mean() + np.array([-1.96, 1.96]) * stats.sem(outcomes, ddof=0)


def cheapest_threshold(data):
    threshold = optimize.brentq(lambda p: p * data.miss - (1 - p) * data.false_alarm, 0, 1)
    flagged = data.table["probability"] >= round(threshold, 9)
    counts = confusion_matrix(data.table["faulty"] == "yes", flagged, labels=[False, True])
    return {"threshold": threshold, "cost": np.sum(counts * [[0, data.false_alarm], [data.miss, 0]])}


def stratified_folds(labels, k):
    dealers = defaultdict(lambda: cycle(range(1, k + 1)))
    return [next(dealers[label]) for label in labels]


def undo_balancing(scores, share):
    return special.expit(special.logit(scores) + special.logit(share))


def measure_the_leak(data):
    X, y = data.readings.to_numpy(), data.failed

    def accuracy(choosing, train, test):
        # With two classes, SelectKBest's F statistic ranks the sensors as the absolute t statistic does.
        t = stats.ttest_ind(*(X[choosing][y[choosing] == label] for label in (0, 1))).statistic
        kept = X[:, np.argsort(abs(t))[-5:]]
        return LinearDiscriminantAnalysis().fit(kept[train], y[train]).score(kept[test], y[test])

    folds = list(StratifiedKFold(4).split(X, y))
    return {
        "leaky": fmean(accuracy(slice(None), train, test) for train, test in folds),
        "honest": fmean(accuracy(train, train, test) for train, test in folds),
    }


def tune_then_test(data):
    def accuracy(k, train, test):
        known, new = (rows.drop(columns="Status") for rows in (train, test))
        known, new = known.fillna(known.median()), new.fillna(known.median())
        distances, votes = neighbour_votes(known, new, k)
        signs = np.where(train["Status"] == "bad", 1, -1)
        # dmlib's tie rule: a tied vote goes to the class whose voters are nearer.
        lead, farther = (votes @ signs).round(9), (votes * distances) @ signs
        return np.mean(np.where(lead == 0, farther <= 0, lead > 0) == (test["Status"] == "bad"))

    folds = list(StratifiedKFold(3).split(data.train, data.train["Status"]))
    means = {k: fmean(accuracy(k, data.train.iloc[a], data.train.iloc[b]) for a, b in folds) for k in (3, 21)}
    winner = max(means, key=lambda k: round(means[k], 9))
    return {"cross_validated": means[winner], "test": accuracy(winner, data.train, data.test)}


def wilson_interval(data):
    return list(stats.binomtest(data.correct, data.test_rows).proportion_ci(method="wilson"))


def validate_by_time(data):
    columns = ["sched_dep_time", "wind_speed", "temp"]

    def auc(train, test):
        model = LinearDiscriminantAnalysis().fit(train[columns], train["late"])
        return roc_auc_score(test["late"], model.decision_function(test[columns]))

    return [auc(data.flights.query(f"month < {m}"), data.flights.query(f"month == {m}")) for m in (6, 7, 8)]


def validate_by_group(data):
    X, y, model = data.table[["vibration"]], data.table["state"], KNeighborsClassifier(1)
    by_pump = cross_val_predict(model, X, y, groups=data.table["pump"], cv=LeaveOneGroupOut())
    return {
        "by_row": sum(cross_val_predict(model, X, y, cv=LeaveOneOut()) == y),
        "by_pump": sum(by_pump == y),
    }


def nested_accuracy(data):
    pairs = defaultdict(list)
    for row in data.table.itertuples():
        pairs[row.fold].append((row.inner, row.outer))
    return fmean(max(scores)[1] for scores in pairs.values())


SLIPS = {
    "nested_accuracy": ('"inner")["outer"].mean()', '"inner")["outer"].median()'),
    "accuracy_interval": ("(a * (1 - a) / n)", "(a / n)"),
    "tune_then_test": (
        '{"knn__n_neighbors": [3, 21]}, cv=3)\n    X, X_test',
        '{"knn__n_neighbors": [3, 21]}, cv=5)\n    X, X_test',
    ),
}
