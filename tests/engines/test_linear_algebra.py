"""The engines of the linear models, against exact fractions and dense matrices."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh
from scipy.special import softmax
from sklearn.preprocessing import scale

from dmlib.classification import (
    LeastSquaresClassifier,
    LinearDiscriminant,
    LogisticRegression,
    QuadraticDiscriminant,
)
from dmlib.engines.covariance import Covariance, fisher_directions
from dmlib.engines.design_matrix import DesignMatrix, class_weights, information_matrix, inverse
from dmlib.engines.factorisation import Factorisation
from dmlib.engines.jacobian import jacobian
from dmlib.numerics import deviations
from dmlib.regression import LinearRegression

T = np.linspace(-1, 1, 240)
LABELS = np.random.RandomState(0).rand(240) < 0.5 + 0.35 * np.sin(7 * T)


def powers(x, degree):
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


def exact_least_squares(X, y):
    """The intercept and the weights, by Gauss-Jordan elimination on the normal equations in exact fractions."""
    table = np.vectorize(Fraction)(np.column_stack([np.ones(len(X)), X, y]))
    equations = table.T[:-1] @ table
    for j, pivot in enumerate(equations):
        pivot /= pivot[j]
        for i in set(range(len(equations))) - {j}:
            equations[i] -= equations[i, j] * pivot
    return equations[:, -1].astype(float)


@pytest.mark.parametrize(("degree", "tolerance"), [(2, 1e-12), (4, 1e-10), (7, 1e-7), (10, 1e-5)])
def test_least_squares_on_a_polynomial_has_the_digits_of_exact_arithmetic(degree, tolerance):
    X, y = powers(2 + T[::4], degree), LABELS[::4]
    expected = exact_least_squares(X, y)
    line, classifier = LinearRegression().fit(X, y), LeastSquaresClassifier().fit(X, y)
    assert_allclose([line.intercept_, *line.coef_], expected, rtol=tolerance)
    assert_allclose([*classifier.intercept_, *classifier.coef_[0]], expected, rtol=tolerance)
    assert line.rank_ == degree


@pytest.mark.parametrize("method", [LinearDiscriminant, QuadraticDiscriminant, LogisticRegression])
def test_nearly_collinear_powers_give_the_probabilities_of_orthogonal_polynomials(method):
    X, orthogonal = powers(2 + T, 10), np.polynomial.legendre.legvander(T, 10)[:, 1:]
    expected = method().fit(orthogonal, LABELS).predict_proba(orthogonal)
    assert_allclose(method().fit(X, LABELS).predict_proba(X), expected, atol=1e-5)


def test_a_penalised_fit_on_nearly_collinear_powers_reaches_its_maximum():
    X = powers(20 + 10 * T, 10)
    model = LogisticRegression(C=1).fit(X, LABELS)
    residuals = LABELS - model.predict_proba(X)[:, 1]
    # At the maximum, Xᵀ(y - p) = w / C. The orthonormal Q gives every direction the same weight.
    Q, _ = np.linalg.qr(np.vstack([X - X.mean(axis=0), np.eye(10)]))
    assert abs(np.append(residuals, -model.coef_[0]) @ Q).max() < 1e-4


@pytest.mark.parametrize(
    "method", [LinearRegression, LeastSquaresClassifier, LinearDiscriminant, LogisticRegression]
)
def test_a_column_with_too_few_digits_left_is_named(method):
    with pytest.warns(UserWarning, match="Column 'x1[23]' is so close"):
        method().fit(powers(2 + T, 13), LABELS)


@pytest.mark.parametrize(
    "prepare", [np.asarray, scale, lambda X: X + 1e9, lambda X: X * [1e-9, 1, 1e9, 1, 1, 1]]
)
def test_combinations_are_found_through_their_rounding_errors(prepare):
    a, b, c = np.random.RandomState(0).normal(1000, 1, (3, 50))
    means, centred = deviations(prepare(np.column_stack([a, b, 0.3 * a - b, np.ones(50), c, a + c])))
    factors = Factorisation(centred, means)
    assert factors.independent.tolist() == [0, 1, 4]
    orthonormal = centred[:, [0, 1, 4]] @ factors.inverse_factor
    assert_allclose(orthonormal.T @ orthonormal, np.eye(3), atol=1e-12)


@pytest.mark.parametrize("shape", [(30, 4), (6, 20)])
def test_the_shortest_solution_is_that_of_the_pseudoinverse(shape):
    rng = np.random.RandomState(0)
    X, y = rng.randn(*shape), rng.randn(shape[0])
    means, A = deviations(np.column_stack([X, 2 * X[:, 0], np.ones(len(X))]))
    assert_allclose(
        Factorisation(A, means).solve_normal_equations(y), np.linalg.pinv(A, 1e-10) @ y, atol=1e-12
    )


@pytest.mark.parametrize(("shape", "ridge"), [((30, 4), 0), ((30, 4), 0.2), ((6, 20), 0.2)])
def test_a_covariance_has_the_inverse_and_determinant_of_the_dense_matrix(shape, ridge):
    rng = np.random.RandomState(0)
    means, A = deviations(rng.randn(*shape))
    diagonal = ridge * rng.uniform(1, 9, shape[1])
    scales = rng.uniform(0.5, 2, shape[1])
    S = Covariance(A, means, 0.1, diagonal).rescaled(scales)
    dense = (0.1 * A.T @ A + np.diag(diagonal)) * np.outer(scales, scales)
    assert_allclose(S.matrix(), dense)
    assert_allclose(S.variances(), dense.diagonal())
    assert_allclose(S.whitener @ (np.eye(shape[1]) @ S.whitener).T, np.linalg.inv(dense))
    U = rng.randn(5, shape[1])
    assert_allclose(S.solve(U[0]), np.linalg.solve(dense, U[0]))
    assert_allclose(S.squared_mahalanobis(U), [u @ np.linalg.inv(dense) @ u for u in U])
    assert_allclose(S.log_determinant, np.linalg.slogdet(dense).logabsdet)


@pytest.mark.parametrize(("shape", "ridge"), [((30, 4), 0), ((30, 2), 0), ((6, 20), 0.2)])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_fishers_directions_solve_the_generalised_eigenproblem(shape, ridge, n_classes):
    rng = np.random.RandomState(0)
    centre, A = deviations(rng.randn(*shape) * rng.uniform(1, 9, shape[1]))
    S = Covariance(A, centre, 0.1, np.full(shape[1], ridge))
    means, priors = rng.randn(n_classes, shape[1]), rng.dirichlet(np.ones(n_classes))
    directions, proportions = fisher_directions(means, priors, S)
    J, vectors = eigh(np.cov(means.T, aweights=priors, bias=True), S.matrix())
    best = np.argsort(-J)[: n_classes - 1]
    assert_allclose(directions * np.sign(directions[0]), (vectors * np.sign(vectors[0]))[:, best])
    assert_allclose(proportions, J[best] / J.sum())
    standardised = directions.T * np.sqrt(S.variances())
    assert_allclose(standardised.max(axis=1), abs(standardised).max(axis=1))


@pytest.mark.parametrize("degree", [2, 7])
def test_weights_for_the_design_give_the_same_sums_as_their_conversion(degree):
    X = powers(2 + T, degree)
    design = DesignMatrix(X, n_classes=2, C=np.inf)
    beta = np.arange(1.0, degree + 2)
    original = design.original_weights(beta)
    assert_allclose(design.rows @ beta, original[0] + X @ original[1:], atol=1e-8)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("gap", [1, 1e-4], ids=["far from collinear", "nearly collinear"])
def test_the_design_gives_the_derivatives_and_variances_of_the_original_rows(n_classes, gap):
    rng = np.random.RandomState(0)
    u, v = rng.randn(2, 50)
    rows = np.column_stack([np.ones(50), u + 1, u + gap * v])
    q = rng.dirichlet(np.ones(n_classes), 50)[:, 1:]
    residuals = rng.randn(n_classes - 1, 50)
    H = sum(np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for p, x in zip(q, rows, strict=True))

    design = DesignMatrix(np.column_stack([rows, 2 * u]), n_classes, C=np.inf)
    assert design.columns.tolist() == [1, 2] and not design.penalty.any()
    design_H = information_matrix(q.T, design.rows)
    our_g, our_H = design.original_derivatives((residuals @ design.rows).ravel(), design_H)
    assert_allclose(our_g, (residuals @ rows).ravel())
    assert_allclose(our_H, H)
    variances = design.original_variances(inverse(design_H))
    assert_allclose(variances.ravel(), np.linalg.inv(H).diagonal(), rtol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(("degree", "C"), [(2, 0.5), (7, 1e9)])
def test_the_penalty_is_the_sum_of_the_squared_weights_over_c(n_classes, degree, C):
    design = DesignMatrix(powers(2 + T, degree), n_classes, C)
    beta = np.random.RandomState(0).randn(n_classes - 1, degree + 1)
    w = class_weights(design.original_weights(beta))[:, 1:]
    assert_allclose(beta.ravel() @ design.penalty @ beta.ravel(), (w**2).sum() / C)


def test_class_weights_add_up_to_zero_and_give_the_same_probabilities():
    beta, x = np.array([[1.0, 2], [5, -8]]), np.array([1, 0.3])
    assert_allclose(class_weights(beta), [[-2, 2], [-1, 4], [3, -6]])
    assert_allclose(softmax(class_weights(beta) @ x), softmax([0, *beta @ x]))


@pytest.mark.parametrize(("a", "b"), [(3, 0.7), (1e9, 1e-3), (2, 0)])
def test_the_jacobian_is_that_of_calculus(a, b):
    J = jacobian(lambda x, a, b: a * np.exp(b * x), T, np.array([a, b], dtype=float))
    assert_allclose(J, np.column_stack([np.exp(b * T), a * T * np.exp(b * T)]), rtol=1e-6)
