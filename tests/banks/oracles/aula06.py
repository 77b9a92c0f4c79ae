"""Oracles for nearest neighbours and evaluation."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import distance
from sklearn.metrics import (
    average_precision_score,
    confusion_matrix,
    precision_recall_fscore_support,
    recall_score,
    roc_auc_score,
)
from sklearn.neighbors import KNeighborsClassifier


def neighbour_votes(known, new, k):
    """For each new row, its standardised distance to each known row, and that row's vote from 0 to 1."""
    distances = distance.cdist(new, known, "seuclidean", V=known.var())
    # dmlib's tie rule: rows that tie for the last of the k places share those votes equally.
    first, last = (stats.rankdata(distances, method, axis=1) for method in ("min", "max"))
    return distances, ((k - first + 1) / (last - first + 1)).clip(0, 1)


def posterior_of_bad(data, k):
    _, votes = neighbour_votes(*(rows.drop(columns="Status") for rows in (data.train, data.validation)), k)
    return (votes @ (data.train["Status"] == "bad").to_numpy() / k).round(12)


def pump_vote(data):
    new = pd.DataFrame([data.new])
    model = KNeighborsClassifier(data.k).fit(data.table[new.columns], data.table["state"] == "faulty")
    return {
        "neighbours": data.table.index[model.kneighbors(new, return_distance=False)[0]],
        "faulty": model.predict_proba(new)[0, 1],
    }


def standardised_distances(data):
    new, variances = [data.new[c] for c in data.table], [data.sd[c] ** 2 for c in data.table]
    return [distance.seuclidean(new, data.table.loc[track], variances) for track in "ABC"]


def read_the_matrix(data):
    cells = data.matrix.stack()
    actual, called = ([name.split()[1] for name in cells.index.get_level_values(i)] for i in (0, 1))
    precision, recall, f1, _ = precision_recall_fscore_support(
        actual, called, labels=["cracked", "sound"], sample_weight=cells.to_numpy()
    )
    return {"sensitivity": recall[0], "specificity": recall[1], "precision": precision[0], "f1": f1[0]}


def area_and_gap(data):
    scores, fraud = data.table["score"], data.table["payment"] == "fraud"
    return {
        "auc": roc_auc_score(fraud, scores),
        "ks": stats.ks_2samp(scores[fraud], scores[~fraud], alternative="less", method="asymp").statistic,
    }


def roc_point(y, scores, threshold):
    return confusion_matrix(y, np.greater_equal(scores, threshold), normalize="true")[:, 1]


def pairs_in_order(y, scores):
    return roc_auc_score(y, scores)


def compare_k(data):
    return [roc_auc_score(data.validation["Status"] == "bad", posterior_of_bad(data, k)) for k in (1, 5, 25)]


def cheapest_threshold(data):
    p = posterior_of_bad(data, 25)
    refused = (data.miss * p).round(9) >= (1 - p).round(9)  # the expected costs of granting and of refusing
    specificity, sensitivity = recall_score(data.validation["Status"] == "bad", refused, average=None)
    return {"sensitivity": sensitivity, "specificity": specificity}


def average_precision(data):
    return average_precision_score(data.table["engine"] == "faulty", data.table["score"])


SLIPS = {
    "pairs_in_order": (
        "wins / (len(positives) * len(negatives))",
        "wins / (len(positives) + len(negatives))",
    ),
    "cheapest_threshold": (">= 1 / (1 + data.miss)", ">= 1 / (data.miss - 1)"),
}
