"""Oracles for the practice of unsupervised learning."""

import numpy as np
from scipy.spatial.distance import seuclidean
from scipy.stats import linregress, zmap
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, rand_score, silhouette_score
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

SLIPS = {
    "variance_explained": (
        "1 - np.divide(*sums_of_squares(data))",
        "1 - np.divide(*sums_of_squares(data)) ** 2",
    ),
    "rand_index": ("return sum(agreed) / len(pairs)", "return sum(agreed) / len(first) ** 2"),
}


def _customers(counts):
    """The class and the cluster of each customer that the table counts."""
    return np.array([cell for cell, count in np.ndenumerate(counts) for _ in range(count)]).T


def _k_means(X):
    return KMeans(3, init=X[:3], n_init=1, tol=0).fit(X)


def scaled_distances(data):
    rows = data.table.T
    return [seuclidean(rows.household, rows[centre], rows.sd**2) ** 2 for centre in ("centre 0", "centre 1")]


def variance_explained(data):
    """With two clusters, the share is the squared correlation of the attribute with the label."""
    return linregress(data.table.cluster, data.table.visits).rvalue ** 2


def purity(data):
    """The accuracy of the best prediction of the class from the cluster."""
    classes, clusters = _customers(data.counts)
    return DecisionTreeClassifier().fit(np.c_[clusters], classes).score(np.c_[clusters], classes)


def adjusted_rand(data):
    return adjusted_rand_score(*_customers(data.counts))


def rand_index(first, second):
    return rand_score(first, second)


def segment_profile(values, labels):
    means = np.bincount(labels, weights=values) / np.bincount(labels)
    return zmap(means, values, ddof=1)


def own_segments(data):
    X = scale(np.log(1 + data.households))
    labels = _k_means(X).labels_
    return {"sizes": sorted(np.bincount(labels)), "silhouette": silhouette_score(X, labels)}


def two_samples(data):
    first, second = (birds.drop(columns="species").to_numpy() for birds in (data.first, data.second))
    labels = _k_means(first).labels_
    return {
        "external": adjusted_rand_score(data.first.species, labels),
        "stability": adjusted_rand_score(labels, _k_means(second).predict(first)),
    }
