"""The intervals and the outlier scores that the project templates use."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import NearestNeighbors

from dmlib.evaluation import bootstrap_interval, proportion_interval
from dmlib.outliers import neighbour_distance, simulate_outliers


@pytest.mark.parametrize(("hits", "n", "level"), [(0, 7, 0.95), (7, 7, 0.9), (31, 200, 0.99)])
def test_wilson_s_interval_is_scipy_s(hits, n, level):
    assert proportion_interval(hits, n, level) == pytest.approx(
        stats.binomtest(hits, n).proportion_ci(level, "wilson")
    )


def test_no_trials_say_nothing_and_too_many_hits_are_refused():
    assert proportion_interval(0, 0) == pytest.approx((0, 1))
    with pytest.raises(ValueError, match="between 0 and n"):
        proportion_interval(3, 2)


def test_copies_of_a_row_do_not_narrow_the_bootstrap_interval():
    values = np.random.RandomState(0).standard_normal(200)
    x = np.repeat(values, 9)
    result = bootstrap_interval(lambda rows: x[rows].mean(), np.repeat(range(200), 9))
    half = 1.96 * stats.sem(values)
    assert result.tolist() == pytest.approx(values.mean() + np.array([0, -half, half]), abs=0.15 * half)


def test_neighbour_distances_are_scikit_learn_s():
    reference, rows = np.random.RandomState(0).rand(2, 1100, 3)
    search = NearestNeighbors(n_neighbors=7).fit(reference)
    np.testing.assert_allclose(neighbour_distance(reference, rows, 7), search.kneighbors(rows)[0][:, -1])
    np.testing.assert_allclose(neighbour_distance(reference, k=7), search.kneighbors()[0][:, -1])
    with pytest.raises(ValueError, match="too large"):
        neighbour_distance(reference[:5], k=5)


def test_simulated_outliers_change_what_they_say():
    X = pd.DataFrame(np.repeat(np.arange(50.0)[:, None], 5, axis=1))
    copies = simulate_outliers(X, shift=3)
    moved = copies["shifted"] - X
    assert ((moved != 0).sum(axis=1) == 1).all() and set(moved.sum(axis=1)) == {-3, 3} and moved.any().all()
    assert ((copies["mixed"] != X).sum(axis=1) == 2).all() and (copies["mixed"].nunique(axis=1) == 2).all()
    assert list(simulate_outliers(X[[0]])) == ["shifted"]
