import numpy as np
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from dmlib.engines.gaussians import log_densities, normalise, weighted_scatter

X = np.random.RandomState(0).normal(size=(12_000, 3))  # more than one block
MEANS = X[:2]


def test_the_densities_are_scipys():
    covariances = np.array([np.cov(X[:5].T), np.diag([1e-4, 1, 1e3])])
    expected = [multivariate_normal(*gaussian).logpdf(X) for gaussian in zip(MEANS, covariances, strict=True)]
    assert_allclose(log_densities(X, MEANS, covariances).T, expected)


def test_scores_are_normalised_even_where_their_exponentials_underflow():
    scores = 500 * X - 1e4
    proportions, log_sums = normalise(scores)
    assert_allclose(proportions, softmax(scores, axis=1), atol=1e-300)
    assert_allclose(log_sums, logsumexp(scores, axis=1))


def test_the_scatter_is_the_weighted_sum_of_outer_products():
    weights = np.random.RandomState(1).rand(len(X), 2)
    expected = [np.einsum("i,ij,ik->jk", weights[:, c], X - MEANS[c], X - MEANS[c]) for c in range(2)]
    assert_allclose(weighted_scatter(X, weights, MEANS), expected)
