import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from dmlib import datasets
from dmlib.classification import SVM
from dmlib.classification.kernels import KERNELS, Kernel
from dmlib.classification.smo import Dual, smo
from dmlib.engines.kernel_cache import KernelMatrix
from tests.classification.contract import ClassifierContract

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
POINTS = datasets.svm_points()[["x1", "x2"]].to_numpy(float)
CLEAN, MIXED = (datasets.svm_points(separable)["y"].to_numpy() for separable in (True, False))


def radar(n, classes="ABC"):
    signals = datasets.radar().query("emitter in @classes", local_dict={"classes": list(classes)})[:n]
    return scale(signals.drop(columns="emitter")), signals["emitter"].to_numpy()


def heights(model):
    """Where the lines with scores -1, 0 and 1 cross x1 = 0."""
    return (np.array([-1, 0, 1]) - model.intercept_) / model.coef_[0, 1]


class TestLinear(ClassifierContract):
    grid = {"C": [0.5, 2]}

    def make(self):
        return SVM()


class TestRbf(ClassifierContract):
    grid = {"gamma": [0.1, "scale"]}

    def make(self):
        return SVM(kernel="rbf")


def test_the_separable_example():
    model = SVM(C=np.inf).fit(POINTS, CLEAN)
    assert_allclose(model.coef_, [[-0.5, 1]])
    assert_allclose(model.intercept_, [-4.5])
    assert_allclose(heights(model), [3.5, 4.5, 5.5])
    assert round(2 / np.linalg.norm(model.coef_), 4) == 1.7889
    assert model.support_vectors_.tolist() == [[5, 6], [5, 8], [3, 7]]
    assert_allclose(model.multipliers_, [[0.625, 0.375, 0.25]])


def test_the_soft_margin_example():
    model = SVM().fit(POINTS, MIXED)
    slack = np.maximum(0, 1 - MIXED * model.decision_function(POINTS))
    assert_allclose(model.coef_, [[-4 / 7, 6 / 7]])
    assert_allclose(model.intercept_, [-23 / 7])
    assert slack.round(3).tolist() == [0, 0, 0, 0, 0, 2.286, 0.286, 0]
    assert round((model.coef_**2).sum() / 2 + slack.sum(), 4) == 3.1020
    assert heights(model).round(3).tolist() == [2.667, 3.833, 5]


@pytest.mark.parametrize("classes", ["AB", "ABC"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_agrees_with_libsvm(kernel, classes):
    X, y = radar(750, classes)
    settings = {"C": 2, "kernel": kernel, "coef0": 1}
    ours = SVM(**settings).fit(X[:600], y[:600])
    theirs = SVC(**settings, tol=1e-7, decision_function_shape="ovo").fit(X[:600], y[:600])
    assert_allclose(
        ours.pair_scores(X).squeeze(), theirs.decision_function(X), atol=2e-3
    )  # its cache is float32
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    assert list(ours.support_) == sorted(theirs.support_)
    theirs.set_params(decision_function_shape="ovr", break_ties=True)
    assert list(ours.predict(X)) == list(theirs.predict(X))
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    else:
        assert not hasattr(ours, "coef_")


small_tables = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 6), st.sampled_from([-1, 1])), min_size=2, max_size=12
).filter(lambda rows: len({row[2] for row in rows}) == 2)


@given(small_tables, st.sampled_from(KERNELS), st.sampled_from([0.01, 1, 100]))
def test_primal_and_dual_meet_even_with_duplicates_and_ties(rows, kernel, C):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    model = SVM(C, kernel, gamma=0.2, degree=2).fit(X, y)
    alpha_y = model.alpha_y_[0]
    K = pairwise_kernels(
        model.support_vectors_, metric=kernel, filter_params=True, gamma=0.2, degree=2, coef0=0
    )
    slack = np.maximum(0, 1 - y * model.decision_function(X))
    assert alpha_y.sum() == pytest.approx(0, abs=1e-9)
    assert (alpha_y * y[model.support_] > 1e-9).all() and (abs(alpha_y) <= C).all()
    assert alpha_y @ K @ alpha_y + C * slack.sum() == pytest.approx(abs(alpha_y).sum(), rel=1e-5)


@given(small_tables)
def test_a_hard_margin_exists_just_when_a_linear_programme_finds_a_line(rows):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    sides = y[:, None] * np.column_stack([X, np.ones(len(X))])
    if linprog(np.zeros(3), A_ub=-sides, b_ub=-np.ones(len(X)), bounds=(None, None)).success:
        assert (y * SVM(C=np.inf).fit(X, y).decision_function(X)).min() == pytest.approx(1)
    else:
        with pytest.raises(ValueError, match="cannot be separated"):
            SVM(C=np.inf).fit(X, y)


@pytest.mark.parametrize("kernel", KERNELS)
def test_one_point_with_both_labels(kernel):
    X, y = [[0], [0], [3], [3]], ["a", "b", "b", "b"]
    assert SVM(kernel=kernel).fit(X, y).predict([[3]]) == ["b"]
    with pytest.raises(ValueError, match="cannot be separated"):
        SVM(C=np.inf, kernel=kernel, max_iter=50).fit(X, y)


def test_overlapping_classes_are_refused_a_hard_margin_within_a_few_steps():
    with pytest.raises(ValueError, match="soft margin"):
        SVM(C=np.inf, max_iter=1000).fit(*radar(2000, "AB"))


@pytest.mark.parametrize("unit", [1e-7, 1e7])
def test_a_hard_margin_does_not_depend_on_a_common_unit(unit):
    assert_allclose(SVM(C=np.inf).fit(POINTS * unit, CLEAN).coef_ * unit, [[-0.5, 1]])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_far_origin_changes_no_score(kernel):
    near, far = (SVM(1, kernel, gamma=0.5).fit(X, MIXED).decision_function(X) for X in (POINTS, POINTS + 1e9))
    assert_allclose(far, near, atol=1e-5)


def test_wildly_unscaled_columns_end_with_a_warning():
    X, y = radar(100, "AB")
    with pytest.warns(ConvergenceWarning, match="Standardise"):
        assert SVM().fit(X * [1e9, 1, 1], y).n_iter_[0] <= 22_000


def test_a_fit_that_is_cut_short_keeps_its_progress():
    with pytest.warns(ConvergenceWarning):
        model = SVM(max_iter=1).fit(POINTS, CLEAN)
    assert_allclose(model.multipliers_, [[2 / 9, 2 / 9]])  # a gap of 2, between (6, 6) and (6, 9)


def test_every_step_keeps_the_constraints_and_raises_the_dual_objective():
    X, labels = radar(300, "AB")
    y, K = np.where(labels == "A", 1, -1), pairwise_kernels(X, metric="rbf", gamma=1)
    states, _ = smo(Dual.start(y, 2), KernelMatrix(Kernel("rbf"), X), 1e-8, 10_000, n_recorded=10_000)
    assert {len(state.moved) > 2 for state in states} == {False, True}
    alpha_y = np.array([state.alpha_y for state in states])
    assert (alpha_y * y >= 0).all() and (alpha_y * y <= 2).all() and abs(alpha_y.sum(axis=1)).max() < 1e-9
    assert np.diff(alpha_y @ y - (alpha_y @ K * alpha_y).sum(axis=1) / 2).min() > -1e-10
    for before, after in pairwise(states):
        assert set(np.flatnonzero(before.alpha_y != after.alpha_y)) <= set(after.moved)


def test_a_small_cache_and_a_small_round_give_the_same_solution(monkeypatch):
    X, y = radar(300, "AB")
    expected = SVC(gamma=3, tol=1e-7).fit(X, y).decision_function(X)
    monkeypatch.setattr("dmlib.engines.kernel_cache.CACHE", 3000)
    monkeypatch.setattr("dmlib.engines.working_set.MAX_FREE", 20)
    monkeypatch.setattr("dmlib.engines.working_set.N_VIOLATORS", 10)
    assert_allclose(SVM(kernel="rbf", gamma=3).fit(X, y).decision_function(X), expected, atol=1e-4)


def test_no_matrix_of_all_pairs_is_held():
    pixels = datasets.pixels()
    X = scale(pixels[["B", "G", "R"]])
    tracemalloc.start()
    SVM(kernel="rbf").fit(X, pixels["skin"]).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # all pairs would take 1,800 MB


def test_a_point_on_the_boundary_goes_to_the_first_class():
    model = SVM(C=np.inf).fit(POINTS, CLEAN)
    assert model.predict([[1, 5], [3, 6], [5, 7]]).tolist() == [-1, -1, -1]


def test_changing_the_table_after_fitting_changes_nothing():
    X = POINTS.copy()
    model = SVM().fit(X, CLEAN)
    X[:] = 0
    assert_allclose(model.X_, POINTS)


@pytest.mark.parametrize(
    "setting",
    [{"C": 0}, {"C": np.nan}, {"kernel": "cubic"}, {"gamma": "auto"}, {"gamma": 0}, {"degree": 1.5}]
    + [{"coef0": -1}, {"tol": 0}, {"max_iter": 0}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"^{next(iter(setting))}"):
        SVM(**setting).fit(POINTS, CLEAN)


def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(ValueError, match="standardise"):
        SVM(kernel="poly", gamma=1, degree=200).fit(pd.DataFrame(POINTS), CLEAN)


def test_rounding_makes_no_support_vector():
    X = [[3, 6, 2], [4, 6, 1], [3, 1, 4], [2, 6, 3], [0, 1, 0], [6, 4, 3], [3, 5, 1], [1, 6, 2]]
    assert SVM(C=100).fit(X, [1, 1, -1, 1, 1, -1, 1, 1]).multipliers_.min() > 1e-6
