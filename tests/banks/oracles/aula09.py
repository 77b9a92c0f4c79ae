"""Oracles for hierarchical clustering."""

from statistics import fmean

import numpy as np
from scipy.cluster.hierarchy import cophenet, cut_tree, linkage
from scipy.spatial.distance import hamming, jaccard, pdist, squareform
from scipy.stats import pearsonr, zscore
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import minmax_scale

SLIPS = {
    "ward_rises": (
        "without_ties(parcel_tree(data)).linkage_[:, 2] ** 2 / 2",
        "without_ties(parcel_tree(data)).linkage_[:, 2] ** 2 / 4",
    ),
    "ward_height": (
        "difference = A.mean(axis=0) - B.mean(axis=0)",
        "difference = A.mean(axis=0) + B.mean(axis=0)",
    ),
}


def _sum_of_squares(points):
    return pdist(points, "sqeuclidean").sum() / len(points)


def shared_faults(data):
    return {"matching": hamming(data.first, data.second), "jaccard": jaccard(data.first, data.second)}


def used_cars(data):
    cars = data.table
    ranks = [["poor", "fair", "good", "new"].index(condition) for condition in cars.condition]
    a, b = minmax_scale(np.column_stack([cars.price, cars.owners, ranks]))[:2]
    gaps = np.ma.masked_invalid([*abs(a - b), cars.fuel["a"] != cars.fuel["b"]])
    return np.ma.average(gaps, weights=[data.price_weight, 1, 1, 1])


def average_heights(data):
    return linkage(squareform(data.table), "average")[:, 2]


def complete_cut(data):
    return AgglomerativeClustering(3, metric="precomputed", linkage="complete").fit_predict(data.table)


def ward_rises(data):
    """The differences between the total sums of squares of the successive partitions."""
    X = np.c_[data.masses]
    partitions = cut_tree(linkage(X, "ward")).T
    return np.diff([sum(_sum_of_squares(X[labels == c]) for c in set(labels)) for labels in partitions])


def first_split(data):
    splinter, rest = [], list(data.table.index)

    def mean_distance(name, group):
        return fmean([data.table.at[name, other] for other in group if other != name] or [0])

    while len(rest) > 1:
        gain, name = max((mean_distance(name, rest) - mean_distance(name, splinter), name) for name in rest)
        if gain <= 0:
            break
        rest.remove(name)
        splinter.append(name)
    return [int(name in splinter) for name in data.table.index]


def average_linkage(D, A, B):
    """The height of SciPy's last merge, once the distances inside each cluster are set to 0."""
    in_A = np.isin(A + B, A)
    between = D[np.ix_(A + B, A + B)] * (in_A[:, None] != in_A)
    return linkage(squareform(between), "average")[-1, 2]


def ward_height(A, B):
    return np.sqrt(2 * (_sum_of_squares(np.vstack([A, B])) - _sum_of_squares(A) - _sum_of_squares(B)))


def penguin_tree(data):
    tree = linkage(zscore(data.birds.to_numpy(), ddof=1), "ward")
    return {"sizes": sorted(np.bincount(cut_tree(tree, 3).ravel())), "height": tree[-1, 2]}


def faithful_tree(data):
    distances = pdist(zscore(data.wines.to_numpy()), "cityblock")
    return {
        method: pearsonr(distances, cophenet(linkage(distances, method))).statistic
        for method in ("single", "complete", "average")
    }
