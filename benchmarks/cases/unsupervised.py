"""Dimension reduction, clustering, dissimilarities and outliers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, decomposition, metrics, mixture
from sklearn.base import BaseEstimator
from sklearn.neighbors import KDTree, NearestNeighbors

from benchmarks.case import Case
from benchmarks.workloads import TARGETS, Workload, rows, table, workload
from dmlib import clustering as dm
from dmlib import outliers
from dmlib.reduction import PCA


def _projected(model: BaseEstimator, w: Workload) -> float:
    return float((model.fit(w.X).transform(w.X_new) ** 2).sum())


def _inertia(model: BaseEstimator, w: Workload) -> float:
    model.fit(w.X).predict(w.X_new)
    return float(model.inertia_)


def _clusters_and_noise(model: BaseEstimator, w: Workload) -> tuple[int, int]:
    labels = model.fit(w.X).labels_
    return labels.max() + 1, (labels < 0).sum()


def _log_likelihood(model: BaseEstimator, w: Workload) -> float:
    return float(model.fit(w.X).score(w.X_new))


def _our_heights(linkage: str, X: np.ndarray) -> float:
    return float(dm.Agnes(linkage=linkage).fit(X).linkage_[:, 2].sum())


def _their_heights(linkage: str, X: np.ndarray) -> float:
    return float(hierarchy.linkage(X, linkage)[:, 2].sum())


def _core(data: str, times: int) -> Iterator[Case]:
    given = partial(workload, data, times)
    eps, target = {"pixels": (0.15, 0.6), "radar": (0.3, 0.6), "churn": (2, 1.2)}[data]
    their_k_means = cluster.KMeans(8, n_init=10, random_state=0)
    for name, job, ours, theirs, ratio, tolerance in [
        ("PCA", _projected, PCA(2), decomposition.PCA(2), 1.2, 1e-9),
        ("KMeans, k = 8, 10 starts", _inertia, dm.KMeans(8), their_k_means, 1.2, 0.03),
        ("DBSCAN", _clusters_and_noise, dm.DBSCAN(eps), cluster.DBSCAN(eps), target, 0),
    ]:
        yield Case(name, data, given, partial(job, ours), [partial(job, theirs)], ratio, tolerance, core=True)
    if times == 1 or data == "radar":
        peers = [lambda w: metrics.silhouette_score(w.X, w.y)]
        yield Case("silhouette", data, given, lambda w: dm.silhouette(w.X, w.y), peers, 0.8, 1e-6, core=True)
    for linkage in ["single", "complete", "average", "ward"] if times == 1 else []:
        jobs = partial(_our_heights, linkage), [partial(_their_heights, linkage)]
        yield Case(f"Agnes, {linkage}", data, partial(rows, data, 1, 3000), *jobs, 1.2, 0.01, core=True)


def _with_a_square_matrix(times: int) -> Iterator[Case]:
    """These need memory for every pair of rows, so they get 300 rows, and then 3000."""
    count = 300 * times
    radar = partial(rows, "radar", 1, count)

    def binary() -> np.ndarray:
        return rows("churn", 1, count) > 0

    def tree() -> tuple[np.ndarray, np.ndarray]:
        return hierarchy.linkage(radar(), "average"), squareform(pdist(radar()))

    def square(metric: str) -> list:
        return [lambda X: squareform(pdist(X, metric))]

    yield Case("Diana", "300 rows", radar, dm.Diana().fit)
    yield Case("KMedoids, k = 8", "300 rows", radar, dm.KMedoids().fit)
    yield Case("dissimilarities", "300 rows", radar, dm.dissimilarities, square("euclidean"))
    yield Case(
        "minkowski, p = 3",
        "300 rows",
        radar,
        partial(dm.minkowski, p=3),
        [lambda X: squareform(pdist(X, "minkowski", p=3))],
    )
    yield Case("simple_matching", "300 rows", binary, dm.simple_matching, square("hamming"))
    yield Case("jaccard", "300 rows", binary, dm.jaccard, square("jaccard"))
    yield Case("gower", "300 rows", lambda: table("credit", 1)[:count], dm.gower)
    yield Case(
        "cophenetic",
        "300 rows",
        lambda: tree()[0],
        dm.cophenetic,
        [lambda Z: squareform(hierarchy.cophenet(Z))],
    )
    yield Case(
        "cophenetic_correlation",
        "300 rows",
        tree,
        lambda given: dm.cophenetic_correlation(*given),
        [lambda given: hierarchy.cophenet(given[0], squareform(given[1]))[0]],
    )


def _other_clustering(times: int) -> Iterator[Case]:
    pixels = partial(workload, "pixels", times)
    radar = partial(workload, "radar", times)

    def partitions() -> np.ndarray:
        return np.random.RandomState(0).randint(8, size=(2, 12_000 * times))

    def fitted() -> tuple[dm.DBSCAN, np.ndarray, np.ndarray]:
        return dm.DBSCAN(0.3).fit(radar().X), radar().X, radar().X_new

    def choose(w: Workload) -> object:
        return dm.choose_clustering(
            dm.compare_with_twins(w.X, {k: dm.KMeans(k, n_init=2) for k in (2, 3)}, 3)
        )

    ours = partial(_log_likelihood, dm.GaussianMixture())
    theirs = partial(_log_likelihood, mixture.GaussianMixture(2, n_init=3, random_state=0))
    yield Case("GaussianMixture, 3 starts", "pixels", pixels, ours, [theirs], 2, 0.03)
    yield Case("GridClustering", "pixels", pixels, lambda w: dm.GridClustering().fit(w.X))
    yield Case(
        "silhouette_widths",
        "300 rows",
        lambda: (radar().X[: 300 * times], radar().y[: 300 * times]),
        lambda given: dm.silhouette_widths(*given)["width"],
        [lambda given: metrics.silhouette_samples(*given)],
        tolerance=1e-6,
    )
    yield Case("widths_with_noise", "radar", radar, lambda w: dm.widths_with_noise(w.X, w.y - 1))
    peers = [lambda pair: metrics.adjusted_rand_score(*pair)]
    yield Case("adjusted_rand", "simulated", partitions, lambda pair: dm.adjusted_rand(*pair), peers)
    yield Case("cluster_recovery", "simulated", partitions, lambda pair: dm.cluster_recovery(*pair))
    yield Case("assign_clusters", "radar", fitted, lambda given: dm.assign_clusters(*given))
    yield Case("gaussian_twin", "pixels", pixels, lambda w: dm.gaussian_twin(w.X))
    yield Case(
        "compare_with_twins, 2 candidates, 3 twins", "radar", radar, choose, also=["choose_clustering"]
    )


def _kth_distances(X: np.ndarray) -> np.ndarray:
    return NearestNeighbors(n_neighbors=5).fit(X).kneighbors()[0][:, -1]


def _outliers(times: int) -> Iterator[Case]:
    churn = partial(rows, "churn", times, 1000 * times)
    radar = partial(rows, "radar", times, 3000 * times)

    def few_within_reach(X: np.ndarray) -> np.ndarray:
        return KDTree(X).query_radius(X, 1, count_only=True) <= len(X) // 100

    yield Case(
        "top_outliers",
        "1000 rows of churn",
        churn,
        outliers.top_outliers,
        [lambda X: np.sort(_kth_distances(X))[:-11:-1]],
        1.2,
        1e-6,
    )
    yield Case(
        "neighbour_distance",
        "1000 rows of churn",
        churn,
        outliers.neighbour_distance,
        [_kth_distances],
        tolerance=1e-4,
    )
    yield Case("db_outliers", "radar", radar, partial(outliers.db_outliers, p=0.99, D=1), [few_within_reach])
    yield Case("grubbs", "radar", radar, lambda X: outliers.grubbs(X[:, 0]).p_value)
    yield Case("generalized_esd", "radar", radar, lambda X: outliers.generalized_esd(X[:, 0]).outliers)
    yield Case("simulate_outliers", "radar", lambda: pd.DataFrame(radar()), outliers.simulate_outliers)


def cases(times: int) -> Iterator[Case]:
    for data in TARGETS:
        yield from _core(data, times)
    yield from _with_a_square_matrix(times)
    yield from _other_clustering(times)
    yield from _outliers(times)
