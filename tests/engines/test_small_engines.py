"""Engines of a few lines, each beside its obvious version."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import linalg
from scipy.sparse.csgraph import connected_components
from scipy.special import log_ndtr
from sklearn.metrics import adjusted_rand_score

from dmlib.engines.class_moments import class_counts
from dmlib.engines.covariance import eigenvectors_of_wide_table, square_root
from dmlib.engines.grid_cells import join_adjacent_cells, occupied_cells
from dmlib.engines.pairwise import weight_in_both
from dmlib.engines.value_groups import log_chi_square_tail


@pytest.fixture
def rng():
    return np.random.RandomState(0)


def test_class_counts(rng):
    values, codes = rng.randint(4, size=50), rng.randint(3, size=50)
    expected = [[np.sum((values == v) & (codes == c)) for c in range(3)] for v in range(5)]
    assert class_counts(values, 5, codes, 3).tolist() == expected


def test_the_log_of_a_p_value_that_underflows():
    x = np.array([3.0, 50, 4000])
    # With one degree of freedom p = 2 Φ(-√x), and with two p = exp(-x / 2).
    assert log_chi_square_tail(x, np.ones(3)) == pytest.approx(np.log(2) + log_ndtr(-np.sqrt(x)))
    assert log_chi_square_tail(x, np.full(3, 2)) == pytest.approx(-x / 2)


def test_weight_in_both(rng):
    first, second, weights = rng.randint(2, size=(4, 6)), rng.randint(2, size=(5, 6)), rng.rand(6)
    expected = [[weights[(a == 1) & (b == 1)].sum() for b in second] for a in first]
    assert weight_in_both(first, second, weights) == pytest.approx(np.array(expected))


def test_eigenvectors_of_a_wide_table(rng):
    X = rng.randn(5, 12)
    S = np.cov(X, rowvar=False)
    values, vectors = eigenvectors_of_wide_table(X - X.mean(axis=0))
    assert values == pytest.approx(np.linalg.eigvalsh(S)[::-1][:5])
    assert vectors.T * values @ vectors == pytest.approx(S)


def test_square_root(rng):
    S = np.cov(rng.randn(4, 30))
    assert square_root(S) == pytest.approx(linalg.sqrtm(S))


def test_occupied_cells_and_their_clusters(rng):
    rows = rng.randint(9, size=(90, 3))
    cells, counts, cell_of_row = occupied_cells(rows)
    assert list(zip(map(tuple, cells), counts, strict=True)) == sorted(Counter(map(tuple, rows)).items())
    assert (cells[cell_of_row] == rows).all()
    touch = np.reshape([abs(a - b).max() <= 1 for a, b in product(cells, cells)], (len(cells), -1))
    count, expected = connected_components(touch)
    assert 1 < count < len(cells)
    assert adjusted_rand_score(expected, join_adjacent_cells(cells)) == 1
