"""The engines of SMO, each against the whole kernel matrix or a full sort."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels

from dmlib.classification.kernels import KERNELS, Kernel
from dmlib.engines import kernel_cache, working_set


@pytest.mark.parametrize("name", KERNELS)
def test_a_small_cache_gives_the_products_of_the_whole_matrix(name, monkeypatch):
    monkeypatch.setattr(kernel_cache, "CACHE", 500)
    monkeypatch.setattr(kernel_cache, "BLOCK", 100)
    rng = np.random.RandomState(0)
    X = rng.randn(50, 3)
    kernel = Kernel(name, gamma=0.3, degree=2, coef0=1)
    whole = pairwise_kernels(X, metric=name, filter_params=True, gamma=0.3, degree=2, coef0=1)
    matrix = kernel_cache.KernelMatrix(kernel, X)
    for weights in rng.randn(6, 50) * (rng.rand(6, 50) < 0.3):
        assert_allclose(matrix.times(weights), whole @ weights)
        assert_allclose(kernel_cache.kernel_times(kernel, X, X, weights), whole @ weights)
    assert_allclose(matrix.among(np.array([7, 2])), whole[np.ix_([7, 2], [7, 2])])


def test_the_working_set_has_the_worst_violators_and_the_free_rows():
    rng = np.random.RandomState(0)
    b = rng.randn(900)
    kind = rng.choice(["lower", "upper", "free"], 900, p=[0.48, 0.48, 0.04])
    lower = np.where(kind == "upper", -np.inf, b)
    upper = np.where(kind == "lower", np.inf, b)
    expected = {*lower.argsort()[-100:], *upper.argsort()[:100], *np.flatnonzero(kind == "free")}
    assert working_set.working_set(lower, upper).tolist() == sorted(expected)


def test_newton_steps_give_the_free_rows_one_intercept_and_keep_the_constraints():
    K = pairwise_kernels(np.random.RandomState(0).randn(20, 2), metric="rbf", gamma=2)
    y = np.resize([1.0, -1.0], 20)
    alpha_y = y.copy()
    b = y - K @ alpha_y
    steps = list(
        working_set.newton_steps_on_free_rows(alpha_y, b, np.minimum(0, 2 * y), np.maximum(0, 2 * y), K)
    )
    alpha = alpha_y * y
    free = (alpha > 0) & (alpha < 2)
    assert len(steps) > 1 and free.sum() > 1
    assert alpha.min() >= 0 and alpha.max() <= 2 and abs(alpha_y.sum()) < 1e-12
    assert_allclose(b, y - K @ alpha_y, atol=1e-12)
    assert np.ptp(b[free]) < 1e-9
