"""Choosing k against twins, and finding clusters again in other rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, metrics

from dmlib.clustering import (
    DBSCAN,
    Agnes,
    KMeans,
    assign_clusters,
    choose_clustering,
    cluster_recovery,
    compare_with_twins,
    gaussian_twin,
    widths_with_noise,
)

NOISE = np.random.RandomState(7).standard_normal((150, 2))
THREE = NOISE + np.repeat([[0, 0], [9, 0], [4, 8]], 50, axis=0)


def test_a_twin_has_the_means_and_covariances_of_the_table():
    twin = gaussian_twin(np.tile(THREE @ [[1, 1], [0, 1]], (200, 1)))
    np.testing.assert_allclose(twin.mean(axis=0), (THREE @ [[1, 1], [0, 1]]).mean(axis=0), rtol=0.02)
    np.testing.assert_allclose(np.cov(twin.T), np.cov((THREE @ [[1, 1], [0, 1]]).T), rtol=0.04)


def test_the_comparison_agrees_with_scikit_learn():
    def width(X, linkage):
        return metrics.silhouette_score(X, cluster.AgglomerativeClustering(3, linkage=linkage).fit_predict(X))

    table = compare_with_twins(THREE, {name: Agnes(3, name) for name in ("ward", "single")}, n_twins=3)
    twins = {name: [width(gaussian_twin(THREE, seed), name) for seed in range(3)] for name in table.index}
    for name, row in table.iterrows():
        real = width(THREE, name)
        # Single linkage does badly on the twins, and must not gain from that.
        expected = [
            3,
            1 / 3,
            real,
            np.mean(twins[name]),
            np.std(twins[name], ddof=1),
            real - np.mean(twins["ward"]),
        ]
        assert row.tolist() == pytest.approx(expected)


def test_groups_beat_their_twins_and_a_correlated_cloud_does_not():
    candidates = {k: KMeans(k, n_init=2) for k in (2, 3, 4)}
    assert choose_clustering(compare_with_twins(THREE, candidates, 4)) == 3
    cloud = compare_with_twins(NOISE @ [[1, 1], [0, 0.2]], candidates, 4)
    assert cloud["silhouette"].min() > 0.45 and cloud["excess"].max() < 0.05


def test_the_simplest_usable_candidate_near_the_best_is_chosen():
    table = pd.DataFrame(
        {
            "clusters": [1, 2, 3, 4, 5],
            "smallest": [1, 0.4, 0.2, 0.2, 0.01],
            "excess": [0.9, 0.1, 0.19, 0.2, 0.5],
        },
        index=list("abcde"),
    ).assign(twins_sd=0.02)
    assert (choose_clustering(table), choose_clustering(table, 0.05)) == ("e", "c")
    with pytest.raises(ValueError, match="No candidate"):
        choose_clustering(table, 0.45)


def test_one_cluster_with_noise_has_no_width():
    assert widths_with_noise([[0], [1], [9]], [0, 0, -1]).tolist() == [0, 0, 0]


def test_new_rows_follow_each_method_s_own_rule():
    """5.6 is nearest to the row 4, but to the mean 8.5. The border row 2 does not extend DBSCAN's cluster."""
    rows = [[0], [2], [4], [8], [9]]
    assert assign_clusters(KMeans(2, init=[[2], [8]]).fit(rows), rows, [[5.6]]).tolist() == [1]
    assert assign_clusters(Agnes(2).fit(rows), rows, [[5.6]]).tolist() == [0]
    line = [[0], [1], [2]]
    assert assign_clusters(DBSCAN(1, 3).fit(line), line, [[2], [2.5]]).tolist() == [0, -1]
    assert assign_clusters(DBSCAN(1, 9).fit(line), line, [[1]]).tolist() == [-1]


def test_recovery_does_not_count_noise_as_a_cluster():
    assert cluster_recovery([0, 0, 1, 1, -1], [-1, -1, 4, 4, 4]).to_dict() == {0: 0, 1: 2 / 3}
    assert cluster_recovery([0, 0], [-1, -1]).to_dict() == {0: 0}
