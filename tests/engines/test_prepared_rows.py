import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dmlib.engines.prepared_rows import PreparedRows

CHANGES = {
    "none": lambda X: X,
    "ties": np.round,
    "almost ties": lambda X: np.round(X) + 1e-7 * X,
    "offset": lambda X: X + 1e9,
    "tiny": lambda X: X * 1e-100,
    "huge": lambda X: X * 1e100,
    "one distant row": lambda X: np.vstack([X[:1] * 1e12, X[1:]]),
    "one large column": lambda X: np.column_stack([np.sign(X[:, 0]) * 1e5, X]),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("columns, k", [(1, 1), (2, 8), (3, 300), (80, 5)])
def test_the_nearest_centre_is_the_first_at_the_least_distance(change, columns, k):
    X = CHANGES[change](np.random.RandomState(k).normal(size=(1000, columns)))
    rows = PreparedRows(X)
    for centres in (X[:k], X[:k] * 1e25):
        squares = cdist(X, centres, "sqeuclidean")
        expected = (squares <= squares.min(axis=1, keepdims=True) * (1 + 1e-11)).argmax(axis=1)
        assert_array_equal(rows.nearest_centre(centres), expected)


def test_the_sums_follow_new_labels_and_leave_the_old_ones_alone():
    rng = np.random.RandomState(0)
    X = rng.normal(size=(50, 3))
    rows = PreparedRows(X)
    partitions = rng.randint(3, size=(3, 50))
    original = partitions.copy()
    for labels, k in zip(partitions, [3, 3, 4], strict=True):
        assert_allclose(rows.cluster_sums(labels, k), [X[labels == c].sum(axis=0) for c in range(k)])
    assert_array_equal(partitions, original)
