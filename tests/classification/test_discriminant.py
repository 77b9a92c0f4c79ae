from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

from dmlib import datasets
from dmlib.classification import LinearDiscriminant, NaiveBayes, QuadraticDiscriminant
from tests.classification.contract import ClassifierContract

IRIS, SPECIES = datasets.iris().drop(columns="species"), datasets.iris()["species"]
both = pytest.mark.parametrize("method", [LinearDiscriminant, QuadraticDiscriminant])


class TestLinearContract(ClassifierContract):
    grid = {"shrinkage": [0, 0.5]}

    def make(self):
        return LinearDiscriminant()


class TestQuadraticContract(TestLinearContract):
    if version("scikit-learn").startswith("1.6."):
        exceptions = dict.fromkeys(
            ["check_n_features_in_after_fitting", "check_dtype_object"],
            "In this release, the check gives a class no more rows than columns, so its covariance is singular.",
        )

    def make(self):
        return QuadraticDiscriminant()


@pytest.mark.parametrize(("method", "name"), [(LinearDiscriminant, "lda"), (QuadraticDiscriminant, "qda")])
def test_iris_agrees_with_r(reference, method, name):
    r = reference("lda_qda_iris")
    X, y = np.array(r["X"]), np.array(r["y"])
    model = method().fit(X, y)
    assert_allclose(model.means_, r["means"])
    assert_allclose(model.predict_proba(X), r[name]["posterior"], rtol=1e-8)
    assert model.predict(X).tolist() == r[name]["class"]
    for i in range(0, 150, 7):  # R leaves the priors alone when it leaves a row out
        without = method(priors=[1 / 3] * 3).fit(np.delete(X, i, axis=0), np.delete(y, i))
        assert_allclose(without.predict_proba(X[[i]])[0], r[name]["loo_posterior"][i], rtol=1e-8)


def test_fishers_directions_agree_with_r(reference):
    r = reference("lda_qda_iris")
    model = LinearDiscriminant().fit(r["X"], r["y"])
    assert_allclose(model.scalings_, -np.array(r["lda"]["scaling"]))
    spread = np.square(r["lda"]["svd"])
    assert_allclose(model.explained_variance_ratio_, spread / spread.sum())


def test_the_projection_keeps_all_that_the_classifier_uses():
    X, y = IRIS[20:], SPECIES[20:]
    model = LinearDiscriminant().fit(X, y)
    projected = model.transform(X)
    again = LinearDiscriminant().fit(projected, y)
    assert_allclose(again.covariance_, np.eye(2), atol=1e-12)
    assert_allclose(again.predict_proba(projected), model.predict_proba(X), atol=1e-12)
    assert_allclose(projected.mean(axis=0), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "peer"),
    [
        (LinearDiscriminant, LinearDiscriminantAnalysis),
        (QuadraticDiscriminant, QuadraticDiscriminantAnalysis),
    ],
)
def test_radar_agrees_with_scikit_learn_but_for_the_divisor(method, peer):
    X, X_test, y, _ = datasets.split(datasets.radar(), "emitter")
    assert_allclose(
        method().fit(X, y).predict_proba(X_test), peer().fit(X, y).predict_proba(X_test), atol=1e-3
    )


@both
def test_priors_and_shrinkage_agree_with_the_gaussian_density(method):
    X, y, priors = IRIS[30:], SPECIES[30:], {"virginica": 0.2, "setosa": 0.7, "versicolor": 0.1}
    groups = dict(list(X.groupby(y)))
    pooled = sum((len(rows) - 1) * rows.cov() for rows in groups.values()) / (120 - 3)
    logs = []
    for c, rows in groups.items():
        S = np.array(pooled if method is LinearDiscriminant else rows.cov())
        density = multivariate_normal(rows.mean(), 0.7 * S + 0.3 * np.diag(np.diag(S)))
        logs.append(np.log(priors[c]) + density.logpdf(X))
    assert_allclose(method(priors, shrinkage=0.3).fit(X, y).predict_proba(X), softmax(logs, axis=0).T)


def test_full_shrinkage_makes_qda_naive_bayes():
    shrunk = QuadraticDiscriminant(shrinkage=1).fit(IRIS, SPECIES)
    assert_allclose(shrunk.predict_proba(IRIS), NaiveBayes().fit(IRIS, SPECIES).predict_proba(IRIS))


@both
@given(
    powers=st.lists(st.integers(-9, 9), min_size=4, max_size=4) | st.sampled_from([[-2] * 4, [6, 0, 0, 0]]),
    offset=st.sampled_from([0, 1e6]),
    shrinkage=st.sampled_from([0, 0.2]),
)
def test_units_change_nothing(method, powers, offset, shrinkage):
    X, model = (IRIS + offset) * 10.0 ** np.array(powers), method(shrinkage=shrinkage)
    assert_allclose(
        model.fit(X, SPECIES).predict_proba(X), model.fit(IRIS, SPECIES).predict_proba(IRIS), atol=1e-7
    )


@both
@pytest.mark.parametrize(
    "extra", [0.1, IRIS["sepal_width"], IRIS["sepal_length"] * 1e6 - IRIS["petal_width"] * 3e5]
)
def test_a_redundant_column_is_left_out(method, extra):
    X = IRIS.assign(extra=extra)
    model = method().fit(X, SPECIES)
    assert model.columns_.tolist() == [0, 1, 2, 3]
    assert_allclose(model.predict_proba(X), method().fit(IRIS, SPECIES).predict_proba(IRIS))


@both
def test_with_only_constant_columns_the_priors_decide(method):
    assert_allclose(method().fit([[0.1]] * 5, list("aabbb")).predict_proba([[7]]), [[0.4, 0.6]])


@both
def test_a_column_that_is_constant_within_the_classes_is_named_and_shrinkage_mends_it(method):
    X = IRIS.assign(code=pd.factorize(SPECIES)[0] / 10)
    with pytest.raises(ValueError, match="'code'.*shrinkage"):
        method().fit(X, SPECIES)
    assert method(shrinkage=0.01).fit(X, SPECIES).score(X, SPECIES) == 1


@both
def test_more_columns_than_rows_need_shrinkage(method):
    y = np.arange(210) % 2
    X = np.random.RandomState(0).normal(size=(210, 40)) + 2 * y[:, None]
    with pytest.raises(ValueError, match="singular.*shrinkage"):
        method().fit(X[:10], y[:10])
    model = method(shrinkage=0.5).fit(X[:10], y[:10])
    assert len(model.columns_) == 40 and model.score(X[10:], y[10:]) > 0.95


def test_a_class_with_too_few_rows_is_named():
    with pytest.raises(ValueError, match=r"class 'virginica' \(3 rows\)"):
        QuadraticDiscriminant().fit(IRIS[:103], SPECIES[:103])


@both
def test_a_prior_of_zero_rules_a_class_out(method):
    assert "setosa" not in method(priors=[0, 0.5, 0.5]).fit(IRIS, SPECIES).predict(IRIS)


@both
@pytest.mark.parametrize("setting", [{"shrinkage": 1.5}, {"shrinkage": "auto"}, {"priors": [0.5, 0.5]}])
def test_a_bad_setting_is_named(method, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        method(**setting).fit(IRIS, SPECIES)


def test_the_boundary_of_the_pumps_is_that_of_the_lesson_and_is_fishers_direction():
    X = np.array([[4, 6, 6, 6, 8, 4, 4, 6, 8, 8], [2, 2, 4, 6, 6, 7, 9, 9, 9, 11]]).T
    model = LinearDiscriminant().fit(X, [0] * 5 + [1] * 5)
    w, b = model.boundary()
    assert_allclose([*w, b], [-2, 3, -7.5])
    assert_allclose(model.scalings_[:, 0], np.array([-2, 3]) / np.sqrt(15))  # wᵀ S w is 15


@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_a_boundary_is_the_difference_of_two_scores(shrinkage):
    X = np.random.RandomState(0).randn(30, 4)
    model = LinearDiscriminant([0.2, 0.3, 0.5], shrinkage).fit(X, np.arange(30) % 3)
    w, b = model.boundary(2, 1)
    assert_allclose(X @ w + b, model.scores(X)[:, 1] - model.scores(X)[:, 2])
