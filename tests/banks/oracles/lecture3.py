"""Oracles for density-based clusters, mixtures and outliers."""

import warnings

import numpy as np
from scipy import ndimage
from scipy.stats import beta, norm, zscore
from sklearn.cluster import DBSCAN
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import BallTree

SLIPS = {
    "m_step": ("(r * (x - mean) ** 2).sum() / r.sum()]", "(r * (x - mean) ** 2).sum() / (r.sum() - 1)]"),
    "shuttle_alarms": ("top_outliers(sensors, n=20, k=40)", "top_outliers(sensors, n=20, k=39)"),
}


def _distance_to_neighbour(X, k):
    """Each row's distance to its k-th nearest other row."""
    return BallTree(X).query(X, k + 1)[0][:, k]


def accident_hot_spots(data):
    model = DBSCAN(data.eps, min_samples=data.min_samples).fit(data.table)
    return {
        "core": data.table.index[model.core_sample_indices_],
        "noise": data.table.index[model.labels_ == -1],
    }


def storm_cells(data):
    east, north = np.digitize(data.table[["east", "north"]], [10, 20, 30]).T
    counts, _, _ = np.histogram2d(east, north, bins=range(5))
    cells, clusters = ndimage.label(counts >= 2, structure=np.ones((3, 3)))
    noise = cells[east, north] == 0
    return {"clusters": clusters, "noise": data.table.index[noise]}


def one_em_round(data):
    start = {"weights_init": [0.5, 0.5], "means_init": np.c_[data.means], "precisions_init": [1 / 4, 1 / 4]}
    model = GaussianMixture(2, covariance_type="spherical", max_iter=1, **start)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # one round is all that is asked
        model.fit(data.table)
    return {"weight": model.weights_[0], "mean": model.means_[0]}


def suspect_mass(data):
    G = max(abs(zscore(data.grams, ddof=1)))
    return {"G": G, "outlier": "yes" if data.critical < G else "no"}


def odd_payments(data):
    X, letters = data.table.to_numpy(), data.table.index
    near = BallTree(X).query_radius(X, data.D, count_only=True)
    strongest = sorted(zip(_distance_to_neighbour(X, 2), letters, strict=True))[-2:]
    return {
        "outliers": letters[near <= len(X) * (1 - data.p)],
        "strongest": {letter: distance for distance, letter in strongest},
    }


def core_rows(X, eps, min_samples):
    return DBSCAN(eps, min_samples=min_samples, algorithm="kd_tree").fit(X).core_sample_indices_


def m_step(x, r):
    """A Gaussian fitted to a sample in which each value is repeated in proportion to its responsibility."""
    sample = np.repeat(x, np.rint(100 * r).astype(int))
    mean, deviation = norm.fit(sample)
    return [len(sample) / (100 * len(x)), mean, deviation**2]


def shuttle_alarms(data):
    X = zscore(data.table.drop(columns="anomaly").to_numpy(), ddof=1)
    scores = {k: _distance_to_neighbour(X, k) for k in (2, 40)}
    real = {f"real_{k}": data.table.anomaly.iloc[scores[k].argsort()[-20:]].sum() for k in scores}
    return {**real, "top_score": scores[40].max()}


def one_kind_or_two(data):
    models = [GaussianMixture(k, tol=1e-8, max_iter=1000, n_init=3, random_state=0) for k in (1, 2)]
    return [model.fit(data.table).bic(data.table) for model in models]


def masked_rivets(data):
    """Each round is judged by its p-value: n z^2 / (n - 1)^2 has the distribution Beta(1/2, (n - 2)/2)."""
    left, suspects, outliers = dict(enumerate(data.table.length)), [], []
    for _ in range(8):
        n, scores = len(left), abs(zscore(list(left.values()), ddof=1))
        suspects.append(list(left)[scores.argmax()])
        del left[suspects[-1]]
        if n * beta.sf(n * scores.max() ** 2 / (n - 1) ** 2, 1 / 2, (n - 2) / 2) < 0.05:
            outliers = suspects.copy()
    return outliers
