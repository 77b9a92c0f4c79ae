import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from dmlib import datasets
from dmlib.classification import SVM
from dmlib.worked import explain


def fitted(separable=True, **settings):
    points = datasets.svm_points(separable)
    return SVM(**settings).fit(points[["x1", "x2"]], points["y"])


def words(working):
    return " ".join(str(working).split())


def test_the_hard_margin_is_worked_out():
    text = words(explain(fitted(C=np.inf)))
    assert text.count("+ b) ≥ 1") == 8
    for line in [
        "1 -(4 w_1 + 5 w_2 + b) ≥ 1",
        "5, 2 2 9 0.2222 0.2222, 0.2222",
        "4 (5, 6) -1 0.625 7 (5, 8) +1 0.375 8 (3, 7) +1 0.25",
        "= (-0.5, 1).",
        "= -1 - 3.5 = -4.5",
        "= 1.7889",
        "x_2 = 0.5 x_1 + 5.5",
        "primal objective is 0.625, and the dual objective is 0.625",
    ]:
        assert line in text


def test_the_soft_margin_is_worked_out():
    text = words(explain(fitted(separable=False)))
    for line in [
        "6 -(4 w_1 + 8 w_2 + b) ≥ 1 - ξ_6",
        "(-0.5714, 0.8571)",
        "= -3.2857",
        "6 -1.2857 2.2857 misclassified 7 0.7143 0.2857 inside the margin 8 1 0 on its margin line",
        "primal objective is 3.102, and the dual objective is 3.102",
    ]:
        assert line in text


@pytest.mark.parametrize(
    ("x", "line", "label"),
    [([2, 7], "6 - 4.5 = 1.5", 1), ([4, 6], "is inside the margin", -1), ([5, 7], "on the boundary", -1)],
)
def test_a_linear_score(x, line, label):
    working = explain(fitted(C=np.inf), x)
    assert line in words(working) and working.conclusion == label


def test_a_kernel_score():
    model = SVM(np.inf, "poly", gamma=1, degree=2).fit([[1], [2]], ["in", "out"])  # f = (2x² - 5) / 3
    assert "2 0.2222 36 8 1 -0.2222 9 -2" in words(explain(model, [3]))
    assert "6 - 1.6667 = 4.3333" in words(explain(model, [3]))


def test_tied_votes_are_explained():
    radar = datasets.radar()
    X = scale(radar.drop(columns="emitter"))
    model = SVM().fit(X[:300], radar["emitter"][:300])
    tied = X[(model.tally(X)[0] == 1).all(axis=1)]
    working = explain(model, tied[0])
    assert "The votes tie" in str(working) and working.conclusion == model.predict(tied)[0]
    assert len(str(explain(model)).splitlines()) < 100


def test_a_fit_with_no_margin_or_no_free_row_is_explained():
    text = words(explain(SVM().fit([[1], [1]], ["a", "b"])))
    assert "halfway" in text and "The margin is" not in text


def test_an_unfinished_fit_says_so():
    with pytest.warns(ConvergenceWarning):
        assert "did not converge" in str(explain(fitted(max_iter=2)))
