"""The searches by distance, each against the whole matrix of distances."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from dmlib.engines.boxes import boxes, candidate_neighbours
from dmlib.engines.connected_points import connected_groups
from dmlib.engines.neighbour_distances import kth_distance_exceeds, kth_distances, largest_kth_distances
from dmlib.engines.radius_search import has_neighbours, is_within, nearest_within


def simulated(kind, columns):
    rng = np.random.RandomState(columns)
    if kind == "ties":
        return 1.0 * (rng.rand(700, columns) < 0.2) * rng.randint(1, 4, (700, 1))
    if kind == "equal":
        return np.full((700, columns), 0.1)
    X = rng.standard_t(3, (700, columns))
    if kind == "far apart":  # a matrix product loses all the digits that matter
        X[::2] += 1e9
    return X


@pytest.fixture(
    scope="module",
    params=[(k, p) for k in ("smooth", "ties", "equal", "far apart") for p in (2, 14)],
    ids=str,
)
def case(request):
    """Points, their distances, and a radius that gives about half of them five neighbours."""
    X = simulated(*request.param)
    D = cdist(X, X)
    return X, D, np.median(np.sort(D)[:, 5]) * (1 + 1e-6) + 1e-9


def test_the_boxes_hold_each_point_once_and_no_neighbour_is_skipped(case):
    X, D, radius = case
    assert sorted(np.concatenate(boxes(X, 50))) == list(range(len(X)))
    assert max(map(len, boxes(X, 50))) <= 50
    compared = np.zeros(D.shape, dtype=bool)
    for rows, chunks in candidate_neighbours(X, X, radius):
        compared[np.ix_(rows, np.concatenate(chunks))] = True
    assert compared[np.less_equal(D, radius)].all()


def test_is_within(case):
    X, D, radius = case
    for limit in (radius, D[0, 2], np.inf):
        assert_array_equal(is_within(X[:90], X, limit), D[:90] <= limit)


@pytest.mark.parametrize("count", [1, 6, 60, 701])
def test_has_neighbours(case, count):
    X, D, radius = case
    for limit in (radius, 2.1 * radius):
        assert_array_equal(has_neighbours(X, X, limit, count), (limit >= D).sum(axis=1) >= count)


def test_nearest_within_whatever_the_order_of_the_points(case):
    X, D, radius = case
    points, queries = X[:400], X[400:] + np.eye(X.shape[1])[0] / 2
    distances = cdist(queries, points)
    nearest = nearest_within(points, queries, radius)
    found = nearest >= 0
    assert_array_equal(found, distances.min(axis=1) <= radius)
    assert_allclose(distances[found, nearest[found]], distances[found].min(axis=1))
    backwards = points[::-1]
    assert_array_equal(backwards[nearest_within(backwards, queries, radius)[found]], points[nearest[found]])
    assert (nearest_within(points[:0], queries, radius) == -1).all()
    assert len(nearest_within(points, queries[:0], radius)) == 0


def components(graph):
    return pd.factorize(connected_components(graph)[1])[0]


def test_connected_groups(case):
    X, D, radius = case
    assert_array_equal(connected_groups(X, radius), components(radius >= D))
    assert len(connected_groups(X[:0], radius)) == 0


@given(
    st.integers(0, 9999),
    st.sampled_from([0.5, 1, 2, 3]),
    st.sampled_from([2, np.inf]),
    st.sampled_from([0, 12]),
)
def test_links_between_tight_groups_are_found(seed, radius, norm, more_columns):
    rng = np.random.RandomState(seed)
    # A point's nearest neighbours are all in its own group, so they reveal no link between groups.
    points = np.repeat(rng.uniform(0, 15, (40, 2)), rng.choice([1, 3, 10, 20, 40], 40), axis=0)
    points = np.pad(points, [(0, 0), (0, more_columns)])
    points = rng.permutation(points + rng.normal(0, 0.02, points.shape))
    graph = cdist(points, points, "euclidean" if norm == 2 else "chebyshev") < radius
    assert_array_equal(connected_groups(points, radius, norm), components(graph))


@pytest.mark.parametrize("k", [1, 5, 51, 699])
def test_distances_to_the_kth_neighbour(case, k):
    X, D, _ = case
    expected = np.sort(D)[:, k]
    assert_allclose(kth_distances(X, X, k + 1), expected, rtol=1e-12)
    for n in (1, 40, len(X)):
        found = largest_kth_distances(X, k, n)
        among_largest = expected >= np.sort(expected)[-n]
        assert_allclose(found[among_largest], expected[among_largest], rtol=1e-12)
        assert (found <= expected * (1 + 1e-12)).all()
    for radius in (0, np.median(expected) * (1 + 1e-10)):
        assert_array_equal(kth_distance_exceeds(X, k, radius), expected > radius)
