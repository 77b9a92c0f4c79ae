"""The engines of AGNES, DIANA, PAM and the silhouette, each against its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dmlib.engines.cluster_totals import cluster_of, cluster_without, with_diameters
from dmlib.engines.medoid_costs import addition_costs, swap_costs
from dmlib.engines.neighbour_chain import ClusterTable
from dmlib.engines.pairwise import mean_distances, symmetric_matrix


@pytest.fixture(params=[3, 1000], ids=["many ties", "few ties"])
def D(request):
    X = np.random.RandomState(0).randint(request.param, size=(40, 3))
    return cdist(X, X, "cityblock")


@pytest.mark.parametrize("rule", [np.minimum, np.maximum])
def test_each_pair_to_merge_are_mutual_nearest_neighbours_with_current_rows(D, rule):
    table = ClusterTable(D.copy())
    clusters = {row: [row] for row in range(len(D))}
    while len(clusters) > 1:
        a, b = table.mutual_nearest_pair()
        for one in (a, b):
            others = [c for c in clusters if c != one]
            expected = [rule.reduce(D[np.ix_(clusters[one], clusters[c])], axis=None) for c in others]
            assert_array_equal(table.D[one, others], expected)
            assert table.D[a, b] == min(expected)
        table.merge(a, b, rule(table.D[a], table.D[b]))
        clusters[a] += clusters.pop(b)


def test_totals_stay_right_after_a_distant_row_leaves(D):
    D[0, 1:] = D[1:, 0] = 1e18
    cluster = cluster_of(D, np.arange(len(D)))
    for first in range(0, 36, 3):
        leaving = cluster.members < first + 3
        to_leaving = D[np.ix_(cluster.members, cluster.members[leaving])].mean(axis=1)
        cluster = cluster_without(D, cluster, leaving, to_leaving)
        assert_allclose(cluster.totals, D[first + 3 :, first + 3 :].sum(axis=1))


def test_a_diameter_is_the_largest_dissimilarity_in_the_cluster(D):
    ranges = [(0, len(D))]
    expected = []
    for start, stop in ranges:
        middle = (start + stop) // 2
        expected.append((start, middle, D[start:stop, start:stop].max()))
        ranges += [(a, b) for a, b in [(start, middle), (middle, stop)] if b - a > 1]
    assert list(with_diameters(D, [(a, b) for a, b, _ in expected])) == expected[::-1]


@pytest.mark.parametrize("medoids", [[7], [2, 11, 30]])
def test_the_costs_of_pams_choices_are_those_of_trying_each(D, medoids):
    def costs_with_each_row(kept):
        return [np.inf if row in medoids else D[[*kept, row]].min(axis=0).sum() for row in range(len(D))]

    assert_allclose(addition_costs(D, []), D.sum(axis=1))
    assert_allclose(addition_costs(D, medoids), costs_with_each_row(medoids))
    assert_allclose(swap_costs(D, medoids), [costs_with_each_row(set(medoids) - {m}) for m in medoids])


def test_blocks_give_the_whole_matrix_and_its_means_by_cluster():
    sizes = np.array([500, 1, 299, 2])  # several blocks in one cluster
    X = np.random.RandomState(0).normal(size=(sizes.sum(), 2))
    whole = cdist(X, X)

    def compare(rows, others):
        return cdist(X[rows], X[others])

    assert_array_equal(symmetric_matrix(len(X), compare), whole)
    is_member = np.repeat(np.eye(4, dtype=bool), sizes, axis=0)
    totals = whole @ is_member
    to_own, to_other = mean_distances(compare, sizes)
    assert_allclose(to_own, (totals / np.maximum(sizes - 1, 1))[is_member])
    assert_allclose(to_other, np.where(is_member, np.inf, totals / sizes).min(axis=1))
