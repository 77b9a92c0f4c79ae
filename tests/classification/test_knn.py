import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier

from dmlib.classification import KNN
from dmlib.worked import explain
from tests.classification.contract import ClassifierContract
from tests.support import assert_follows_scikit_learn


class TestContract(ClassifierContract):
    grid = {"n_neighbors": [1, 3]}

    def make(self):
        # scikit-learn wants a tied vote to go to the first class. Weighted votes do not tie on its data.
        return KNN(weights="distance")

    @pytest.mark.filterwarnings("ignore")
    def test_equal_votes_follow_scikit_learn_but_for_a_tie(self):
        assert_follows_scikit_learn(KNN(), {"check_classifiers_train": "a tie goes to the nearer voters"})


def test_five_and_ten_of_fifteen_neighbours():
    model = KNN(15).fit(np.arange(20)[:, None], list("abb") * 5 + list("aaaaa"))
    assert model.predict_proba([[0]]).round(2).tolist() == [[0.33, 0.67]]
    working = explain(model, [0])
    assert "5/15" in str(working) and "10/15" in str(working) and working.conclusion == "b"


@pytest.mark.parametrize("columns", [3, 15])
@pytest.mark.parametrize("options", [{}, {"p": 1}, {"p": 3}, {"p": np.inf}, {"weights": "distance"}])
def test_agrees_with_scikit_learn(columns, options):
    rng = np.random.RandomState(0)
    X, y, new = rng.randn(300, columns), rng.randint(3, size=300), rng.randn(50, columns)
    theirs = KNeighborsClassifier(7, **options).fit(X, y)
    assert_allclose(KNN(7, **options).fit(X, y).predict_proba(new), theirs.predict_proba(new), atol=1e-12)


def plain_shares(X, y, x, k):
    squares = ((X - x) ** 2).sum(axis=1)  # whole numbers, so that ties are exact
    last = sorted(squares)[k - 1]
    inside, tied = squares < last, squares == last
    return [(sum(y[inside] == c) + (k - sum(inside)) * np.mean(y[tied] == c)) / k for c in (0, 1, 2)]


@given(st.integers(0, 999), st.sampled_from([1, 2, 12]), st.integers(1, 40), st.sampled_from([1, 0.1, 1e-30]))
def test_ties_are_shared_in_any_row_order_and_unit(seed, columns, k, unit):
    rng = np.random.RandomState(seed)
    X, y, new = rng.randint(3, size=(40, columns)), np.arange(40) % 3, rng.randint(3, size=(8, columns))
    order = rng.permutation(40)
    model = KNN(k).fit(unit * X[order], y[order])
    assert_allclose(model.predict_proba(unit * new), [plain_shares(X, y, x, k) for x in new], atol=1e-12)
    assert list(model.predict(unit * new)) == list(KNN(k).fit(X, y).predict(new))
    assert explain(model, unit * new[0]).conclusion == model.predict(unit * new)[0]


def test_one_huge_column_does_not_blur_the_others():
    rng = np.random.RandomState(0)
    X, y = rng.randint(5, size=(90, 12)), np.arange(90) % 3
    X[:, 0] = 10**9 * (X[:, 0] > 2)
    assert_allclose(KNN(3).fit(X, y).predict_proba(X), [plain_shares(X, y, x, 3) for x in X], atol=1e-12)


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"]])
def test_a_tied_vote_goes_to_the_nearer_class(labels):
    model = KNN(2).fit([[0], [3]], labels)
    assert model.predict([[1]])[0] == explain(model, [1]).conclusion == labels[0]
    assert "vote is tied" in str(explain(model, [1]))


def test_equally_near_rows_give_one_answer_in_either_order():
    for X, y in [([[-1], [1]], ["a", "b"]), ([[1], [-1]], ["b", "a"])]:
        model = KNN(1).fit(X, y)
        assert model.predict([[0]])[0] == "a" and model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
        assert "at the same distance" in str(explain(model, [0]))


def test_a_share_is_exactly_the_fraction_that_a_threshold_would_name():
    rng = np.random.RandomState(0)
    model = KNN(7).fit(rng.randn(300, 2), rng.randint(2, size=300))
    assert set(model.predict_proba(rng.randn(300, 2))[:, 1]) <= {count / 7 for count in range(8)}
    shared = KNN(3).fit([[0], [0], *[[1]] * 10], [0, 0, *[1] * 10])
    assert shared.predict_proba([[0]])[0, 1] == 1 / 3


def test_a_row_at_distance_zero_takes_the_weighted_vote():
    model = KNN(3, weights="distance").fit([[0], [1], [2]], list("abb"))
    assert_allclose(model.predict_proba([[0], [-1]]), [[1, 0], [6 / 11, 5 / 11]])


def test_neighbours_keep_their_row_names():
    X = pd.DataFrame({"u": [3, 0, 9], "v": [4, 1, 9]}, index=["p", "q", "r"])
    near = KNN(2).fit(X, list("aba")).neighbours(pd.DataFrame({"u": [0], "v": [0]}))
    assert near["distance"].to_dict() == {"q": 1, "p": 5}


def test_the_explanation_points_out_a_column_that_dominates():
    X = pd.DataFrame({"grams": [3000, 4000, 5000], "cm": [3, 4, 5]})
    assert "grams varies much more" in str(explain(KNN(1).fit(X, list("aba"))))
    assert "varies much more" not in str(explain(KNN(1).fit(X / X.std(), list("aba"))))


@pytest.mark.parametrize("columns", [1, 12])
def test_identical_rows_need_no_square_matrix(columns):
    X = np.zeros((3000, columns))
    tracemalloc.start()
    shares = KNN().fit(X, np.arange(3000) % 3 == 0).predict_proba(X[: 1500 // columns])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(shares[:, 1], 1 / 3)
    assert peak < 3000 * 3000 * 8


@pytest.mark.parametrize(
    "options, X, cause",
    [
        ({"n_neighbors": 3}, [[0], [1]], "more than the training rows"),
        ({"n_neighbors": 0}, [[0], [1]], "n_neighbors"),
        ({"weights": "near"}, [[0], [1]], "weights"),
        ({"p": 0.5}, [[0], [1]], "p must"),
        ({}, [[0], [1e200]], "rescale"),
        ({"p": 500}, [[0], [1000]], "overflow"),
    ],
)
def test_bad_settings_are_named(options, X, cause):
    with pytest.raises(ValueError, match=cause):
        KNN(**{"n_neighbors": 1} | options).fit(X, [0, 1]).predict(X)
