"""Oracles for partitional clustering."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples, silhouette_score
from sklearn.preprocessing import minmax_scale

SLIPS = {
    "third_centre": (
        "data: probability(data, to_centres(data).min(axis=1))",
        "data: probability(data, to_centres(data).max(axis=1))",
    ),
    "two_starts": ("init=data.pixels.iloc[4:8]", "init=data.pixels.iloc[5:9]"),
}


def _k_means(X, start):
    return KMeans(len(start), init=np.array(start, dtype=float), n_init=1, tol=0).fit(X)


def _cost(D, medoids):
    # Rounding keeps ties exact, so that they go to the earlier row as in KMedoids.
    return round(D[list(medoids)].min(axis=0).sum(), 9)


def _build(D, k):
    medoids = set()
    for _ in range(k):
        larger = [medoids | {row} for row in range(len(D)) if row not in medoids]
        medoids = min(larger, key=lambda rows: _cost(D, rows))
    return medoids


def _best_swap(D, medoids):
    swaps = [
        medoids - {old} | {new} for old in sorted(medoids) for new in range(len(D)) if new not in medoids
    ]
    return min(swaps, key=lambda rows: _cost(D, rows))


def _pam_cost(D, k):
    medoids = _build(D, k)
    while _cost(D, swapped := _best_swap(D, medoids)) < _cost(D, medoids):
        medoids = swapped
    return _cost(D, medoids)


def from_centres(data):
    model = _k_means(data.towns, data.towns.loc[data.start])
    return {"clusters": model.labels_, "cost": model.inertia_}


def from_a_partition(data):
    X = data.towns[["east", "north"]].to_numpy(float)
    centres, _ = kmeans2(X, update_centres(X, data.towns.cluster), iter=1, minit="matrix")
    return centres


def third_centre(data):
    _, distances = vq(data.towns.to_numpy(float), data.towns.loc[data.centres].to_numpy(float))
    return np.average(data.towns.index == data.town, weights=distances**2)


def one_silhouette(data):
    widths = silhouette_samples(data.flights[["delay"]], data.flights.cluster)
    return widths[data.flights.index.get_loc(data.flight)]


def build_and_swap(data):
    D, towns = data.roads.to_numpy(), data.roads.index
    built = _build(D, 2)
    swapped = _best_swap(D, built)
    return {"built": towns[list(built)], "swapped": towns[list(swapped)], "cost": _cost(D, swapped)}


def update_centres(X, labels):
    """The centres are the least-squares fit of the points on their clusters' indicators."""
    return np.linalg.lstsq(pd.get_dummies(labels).to_numpy(float), X)[0]


def partition_cost(X, labels):
    clusters = [X[labels == label] for label in set(labels)]
    return sum(pdist(points, "sqeuclidean").sum() / len(points) for points in clusters)


def two_starts(data):
    X = data.pixels.to_numpy(float)
    runs = [_k_means(X, X[:4]), _k_means(X, X[4:8])]
    best = min(runs, key=lambda run: run.inertia_)
    return {"costs": [run.inertia_ for run in runs], "silhouette": silhouette_score(X, best.labels_)}


def typical_applicants(data):
    numbers = minmax_scale(data.applicants[["Age", "Income"]])
    indicators = pd.get_dummies(data.applicants[["Home", "Job"]]) / 2  # a mismatch differs in two of them
    D = squareform(pdist(np.hstack([numbers, indicators]), "cityblock")) / 4
    return [_pam_cost(D, k) for k in (2, 3, 4)]
