"""The intervals and the outlier scores that the project templates use."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import NearestNeighbors

from dmlib.evaluation import bootstrap_interval, proportion_interval, wilson_interval
from dmlib.outliers import neighbour_distance, simulate_outliers


@pytest.mark.parametrize(("hits", "n", "level"), [(0, 7, 0.95), (7, 7, 0.9), (31, 200, 0.99)])
def test_wilson_s_interval_is_scipy_s(hits, n, level):
    expected = stats.binomtest(hits, n).proportion_ci(level, "wilson")
    assert wilson_interval(hits, n, confidence=level) == pytest.approx(expected)
    assert proportion_interval(hits=hits, n=n, level=level) == pytest.approx(expected)


def test_wilson_s_interval_by_hand():
    # With z = 2, 5 successes in 5 trials give (5 + 2 ± 2) / 9, and 6 in 12 give (6 + 2 ± 4) / 16.
    low, high = wilson_interval([5, 6], [5, 12], confidence=2 * stats.norm.cdf(2) - 1)
    assert (low.tolist(), high.tolist()) == (pytest.approx([5 / 9, 1 / 4]), pytest.approx([1, 3 / 4]))
    assert wilson_interval(0, 0) == (0, 1)
    assert wilson_interval(0, 7)[0] == 0 and wilson_interval(7, 7)[1] == 1


@pytest.mark.parametrize("arguments", [(3, 2), (-1, 2), (np.nan, 2), (1, np.inf), (1, 2, 95), (1, 2, 1)])
def test_impossible_counts_and_confidences_are_refused(arguments):
    with pytest.raises(ValueError, match="between 0 and"):
        wilson_interval(*arguments)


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
