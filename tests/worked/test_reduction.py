import numpy as np
import pytest
from numpy.testing import assert_allclose

from dmlib.datasets import wine
from dmlib.reduction import PCA
from dmlib.worked import explain

# Means (3, 4); S = [[4, 2], [2, 4]]; eigenvalues 6 and 2, along (1, 1) and (1, -1).
SMALL = [[1, 2], [3, 6], [5, 4]]


def test_from_covariance_to_scores():
    text = " ".join(str(explain(PCA().fit(SMALL))).split())
    for part in ["mean 3 4", "x1 4 2 x2 2 4", "λ^2 - 8 λ + 12 = 0", "eigenvalue 6 2 proportion 75.0% 25.0%"]:
        assert part in text
    assert text.endswith("0 -2.828 0 1 1.414 -1.414 2 1.414 1.414")


def test_one_rows_scores():
    working = explain(PCA().fit(SMALL), [5, 5])
    assert " ".join(str(working).split()).endswith("x1 1.414 1.414 x2 0.7071 -0.7071 score 2.121 0.7071")
    assert_allclose(working.conclusion, np.array([3, 1]) / np.sqrt(2))


@pytest.mark.parametrize("X", [wine().drop(columns="cultivar"), np.random.RandomState(0).rand(9, 400)])
def test_large_tables_are_cut_short_and_agree_with_the_model(X):
    model = PCA(standardize=True).fit(X)
    fitted, first = explain(model), explain(model, X[:1])
    assert_allclose(fitted.conclusion, model.transform(X[:8]), atol=1e-12)
    assert_allclose(first.conclusion, fitted.conclusion[0], atol=1e-12)
    assert len(fitted.markdown()) < 4000 and "the first 6" in str(first)


def test_first_direction_is_solved_only_for_two_correlated_columns():
    marks = [[3, 5], [5, 7], [6, 7], [7, 9], [9, 7]]  # S = [[5, 2], [2, 2]], whose larger eigenvalue is 6
    assert "= (2, 1). Divide" in str(explain(PCA().fit(marks)))
    assert "is parallel to" not in str(explain(PCA().fit([[-2, 0], [2, 0], [0, 1], [0, -1]])))


def test_the_quadratic_of_a_small_table_is_exact():
    marks = [[3, 3], [6, 5], [6, 4], [5, 8], [5, 5]]  # the determinant is 1.5 × 3.5 - 0.75²
    assert "λ^2 - 5 λ + 4.6875 = 0" in str(explain(PCA().fit(marks)))
