import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dmlib import datasets
from dmlib.clustering import KMeans, adjusted_rand
from dmlib.clustering.centres import nearest_centre
from dmlib.clustering.starts import kmeans_plus_plus
from dmlib.worked import explain
from tests.support import assert_follows_scikit_learn

LINE = pd.DataFrame({"x": [1, 2, 6, 9]}, index=list("abcd"))
BLOBS = datasets.shape("blobs")[["x1", "x2"]]


@pytest.mark.filterwarnings("ignore")
def test_follows_scikit_learn():
    assert_follows_scikit_learn(KMeans(3, n_init=2))


def test_works_in_a_pipeline_and_a_grid_search():
    search = GridSearchCV(make_pipeline(StandardScaler(), KMeans()), {"kmeans__n_clusters": [1, 3]}, cv=2)
    assert search.fit(BLOBS).best_params_ == {"kmeans__n_clusters": 3}


def test_iterations_from_centres_by_hand():
    steps = list(KMeans(2, init=[[1], [2]]).fit(LINE).iterations())
    assert [step.labels.tolist() for step in steps] == [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 1, 1]]
    assert [step.moved for step in steps] == [4, 1, 0]
    assert [step.cost(LINE) for step in steps] == pytest.approx([74 / 3, 5, 5])


def test_a_partition_starts_from_its_means():
    model = KMeans(2, init=["u", "v", "u", "v"]).fit(LINE)
    assert model.start_.ravel().tolist() == [3.5, 5.5]
    assert [step.moved for step in model.iterations()] == [2, 0]


@pytest.mark.parametrize("k", [2, 5, 12])
def test_agrees_with_scikit_learn_from_the_same_centres(k):
    X = np.random.RandomState(k).normal(size=(6000, 4))
    ours, theirs = KMeans(k, init=X[:k]).fit(X), cluster.KMeans(k, init=X[:k], tol=0).fit(X)
    assert (ours.labels_ == theirs.labels_).all() and ours.n_iter_ == theirs.n_iter_
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(X + 1) == pytest.approx(theirs.score(X + 1))


def test_restarts_reach_scikit_learns_cost_on_wine(reference):
    X = reference("cluster_wine")["X"]
    best = cluster.KMeans(3, n_init=50, random_state=0).fit(X).inertia_
    assert KMeans(3, n_init=50).fit(X).inertia_ == pytest.approx(best)
    assert KMeans(3, init="random", n_init=50).fit(X).inertia_ == pytest.approx(best)


def test_kmeans_plus_plus_reaches_small_distant_groups():
    X = np.concatenate([np.linspace(0, 1, 200), [1000, 2000]])[:, None]
    for seed in range(10):
        assert sorted(kmeans_plus_plus(X, 3, np.random.RandomState(seed)).ravel())[1:] == [1000, 2000]


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_cost_falls_to_a_fixed_point_even_among_ties(seed, k):
    X = np.random.RandomState(seed).randint(0, 4, (40, 2))
    model = KMeans(k, init="random", n_init=1, random_state=seed).fit(X)
    assert (np.diff([step.cost(X) for step in model.iterations()]) <= 1e-9).all()
    assert (model.predict(X) == model.labels_).all()
    np.testing.assert_allclose(model.cluster_centers_, [X[model.labels_ == c].mean(0) for c in range(k)])


@given(st.integers(0, 10**6))
def test_row_order_and_a_common_unit_change_nothing(seed):
    rng = np.random.RandomState(seed)
    X, order, unit = rng.normal(size=(50, 3)), rng.permutation(50), 10.0 ** rng.randint(-9, 9)
    labels = KMeans(4, init=X[:4]).fit_predict(X)
    assert (KMeans(4, init=X[:4] * unit).fit_predict(X[order] * unit) == labels[order]).all()


def test_an_offset_or_a_distant_row_costs_no_precision():
    labels = KMeans(3).fit_predict(BLOBS)
    assert adjusted_rand(KMeans(3).fit_predict(BLOBS + 1e9), labels) == 1
    assert adjusted_rand(KMeans(4).fit_predict([*BLOBS.to_numpy(), [1e12, 0]])[:-1], labels) == 1


def test_the_nearest_of_hundreds_of_centres_is_found():
    X = np.random.RandomState(0).normal(size=(900, 2))
    assert (nearest_centre(X, X[:300]) == cdist(X, X[:300]).argmin(axis=1)).all()


def test_a_tie_goes_to_the_lower_number_despite_rounding():
    for centres in ([[0.1], [0.3]], [[0.3], [0.1]]):
        assert nearest_centre(np.array([[0.2]]), np.array(centres)).tolist() == [0]


def test_empty_clusters_take_the_furthest_rows():
    model = KMeans(3, init=[[0], [100], [200]]).fit(LINE)
    assert model.labels_.tolist() == [0, 0, 2, 1]
    assert "Cluster 1 would be empty, so it takes d" in str(explain(model))


def test_centres_in_a_table_are_matched_by_column_name():
    model = KMeans(3, init=BLOBS[["x2", "x1"]][:3]).fit(BLOBS)
    assert (model.start_ == BLOBS[:3].to_numpy()).all()


def test_a_run_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = KMeans(2, init=[[1], [2]], max_iter=1).fit(LINE)
    assert "still moving" in str(explain(model))


@pytest.mark.parametrize(
    ("model", "X", "cause"),
    [
        (KMeans(3), [[0], [0], [1], [1]], "only 2 distinct points"),
        (KMeans(0), LINE, "n_clusters"),
        (KMeans(2, init="best"), LINE, "init must be one of"),
        (KMeans(2, init=[1, 9]), LINE, "As a partition"),
        (KMeans(2, init=[0, 0, 0, 0]), LINE, "use them all"),
        (KMeans(3, init=[[1], [9]]), LINE, "As centres"),
        (KMeans(2), LINE[:0], "no rows"),
        (KMeans(2), LINE * 1e200, "too large"),
        (KMeans(2), LINE.assign(city="Natal"), "city"),
        (KMeans(2), LINE.assign(age=np.nan), "age"),
    ],
)
def test_bad_input_is_named(model, X, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X)


def test_the_explanation_has_each_iterations_table():
    working = explain(KMeans(2, init=[[1], [2]]).fit(LINE))
    assert "| b | 1 | 13.44 | **0** (moves) |" in working.markdown()
    assert "| 1 | c, d | 7.5 |" in working.markdown() and working.conclusion == [0, 0, 1, 1]
    assert explain(KMeans(2, init=[[1], [2]]).fit(LINE), [4.5]).conclusion == 0  # a tie


def test_a_large_fit_is_summarised_and_names_stay_text():
    X = pd.DataFrame(np.random.RandomState(0).normal(size=(500, 20))).add_prefix("<img>")
    for rows in (X, X[:13].rename(index=lambda i: f"<img>{i}")):
        model = KMeans(12, n_init=1).fit(rows)
        working = explain(model)
        assert working.conclusion == model.labels_.tolist() and len(str(working)) < 9000
        assert "<img" not in working.markdown().replace(r"\<", "") and "\\" not in str(working)
