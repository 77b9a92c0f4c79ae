"""Oracles for dimension reduction."""

from fractions import Fraction
from statistics import covariance

import numpy as np
from scipy.linalg import null_space
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

SLIPS = {
    "how_many": ('"lost": 1 - kept}', '"lost": kept}'),
    "first_scores": ("return centred @ vectors[:, -1]", "return centred @ vectors[-1]"),
}


def _first_component(X):
    model = PCA(svd_solver="full").fit(X)
    return {"share": model.explained_variance_ratio_[0], "loadings": model.components_[0]}


def covariance_matrix(data):
    columns = [data.table.noise.tolist(), data.table.vibration.tolist()]
    return [[covariance(a, b) for b in columns] for a in columns]


def first_component(data):
    return _first_component(data.table[["theory", "practice"]])


def rebuild_a_row(data):
    """The row less its part along the second component."""
    second = null_space([data.loadings]).ravel()
    return data.row - second * np.dot(second, np.subtract(data.row, data.mean))


def how_many(data):
    values = sorted((Fraction(str(value)) for value in data.eigenvalues), reverse=True)
    # The eigenvalues of a correlation matrix add up to the number of columns.
    lost = {kept: Fraction(sum(values[kept:]), len(values)) for kept in range(len(values) + 1)}
    needed = min(kept for kept in lost if 100 * lost[kept] <= 100 - data.percent)
    return {"kaiser": sum(value > 1 for value in values), "needed": needed, "lost": lost[needed]}


def explained_shares(X):
    return PCA(svd_solver="full").fit(X).explained_variance_ratio_


def first_scores(X):
    return PCA(svd_solver="full").fit_transform(X)[:, 0]


def wine_component(data):
    return _first_component(scale(data.wines))


def cluster_the_scores(data):
    scores = PCA(2, svd_solver="full").fit_transform(scale(data.wines))
    return AgglomerativeClustering(3, linkage="ward").fit_predict(scores)
