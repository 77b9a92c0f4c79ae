from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as scipy
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dmlib.clustering import Agnes, Diana, cophenetic, cophenetic_correlation, gower
from dmlib.clustering.agnes import LINKAGES
from dmlib.clustering.hierarchy import branches
from dmlib.datasets import five_objects, penguins, wine
from tests.support import assert_follows_scikit_learn

every_linkage = pytest.mark.parametrize("linkage", LINKAGES)
every_model = pytest.mark.parametrize(
    "model", [*(Agnes(linkage=name) for name in LINKAGES), Diana()], ids=repr
)
seeds = st.integers(0, 9999)


def renamed(labels):
    return pd.factorize(np.asarray(labels))[0].tolist()


def joined(model):
    return [model.cluster_name([*left, *right]) for left, right, _ in branches(model.linkage_)]


@pytest.mark.parametrize(
    ("linkage", "heights"),
    [("single", [2, 3, 4, 5]), ("complete", [2, 3, 5, 10]), ("average", [2, 3, 4.5, 47 / 6])],
)
def test_agnes_on_the_five_objects(linkage, heights):
    model = Agnes(linkage=linkage, metric="precomputed").fit(five_objects())
    assert joined(model) == ["ab", "de", "cde", "abcde"]
    assert_allclose(model.linkage_[:, 2], heights)


def test_diana_on_the_five_objects():
    model = Diana(metric="precomputed").fit(five_objects())
    assert joined(model)[::-1] == ["abcde", "cde", "de", "ab"]
    assert model.linkage_[::-1, 2].tolist() == [10, 5, 3, 2]


@every_model
def test_wine_agrees_with_r(model, reference):
    r = reference("cluster_wine")
    expected = r["agnes"][model.linkage] if isinstance(model, Agnes) else r["diana"]
    model = clone(model).fit(r["X"])
    assert_allclose(model.linkage_[:, 2], expected["heights_sorted"])
    assert expected["cut"]
    for k, labels in expected["cut"].items():
        assert model.cut(int(k)).tolist() == renamed(labels)


@every_linkage
def test_agnes_agrees_with_scipy_and_scikit_learn(linkage):
    X = np.random.RandomState(0).normal(size=(300, 3))
    model, theirs = Agnes(5, linkage).fit(X), scipy.linkage(X, linkage)
    assert_allclose(model.linkage_, theirs)
    assert model.labels_.tolist() == renamed(AgglomerativeClustering(5, linkage=linkage).fit_predict(X))
    assert model.cut(height=0.6).tolist() == renamed(scipy.fcluster(theirs, 0.6, "distance"))
    correlation, heights = scipy.cophenet(theirs, pdist(X))
    assert_allclose(cophenetic(model.linkage_), squareform(heights))
    assert cophenetic_correlation(model.linkage_, squareform(pdist(X))) == pytest.approx(correlation)


def by_definition(A, B, linkage):
    pairs = np.linalg.norm(A[:, None] - B, axis=2)
    ward = np.sqrt(2 * len(A) * len(B) / (len(A) + len(B))) * np.linalg.norm(A.mean(0) - B.mean(0))
    return {"single": pairs.min(), "complete": pairs.max(), "average": pairs.mean(), "ward": ward}[linkage]


@every_linkage
@given(seed=seeds)
def test_each_stage_is_a_textbook_step_even_with_ties(linkage, seed):
    X = np.random.RandomState(seed).randint(0, 4, (8, 2)) / 10
    model = Agnes(linkage=linkage).fit(X)
    for stage, height in zip(model.stages(), model.linkage_[:, 2], strict=True):
        plain = [by_definition(X[A], X[B], linkage) for A, B in combinations(stage.clusters, 2)]
        assert_allclose(stage.D[np.triu_indices(len(stage.D), 1)], plain, atol=1e-9)
        assert_allclose([height, stage.D[stage.a, stage.b]], min(plain), atol=1e-9)


def plain_split(D, members):
    def gain(i):
        return np.mean([D[i, j] for j in rest if j != i]) - (D[i, splinter].mean() if splinter else 0)

    rest, splinter = sorted(members), []
    while len(rest) > 1:
        best = max(rest, key=lambda i: float(f"{gain(i):.9e}"))
        if splinter and gain(best) < 1e-12:
            break
        rest.remove(best)
        splinter.append(best)
    return sorted([rest, sorted(splinter)])


@given(seeds, st.booleans())
def test_diana_is_the_plain_algorithm_even_with_ties_and_a_far_outlier(seed, outlier):
    D = squareform(pdist(np.random.RandomState(seed).randint(0, 5, (14, 2)), "cityblock"))
    if outlier:
        D[0, 1:] = D[1:, 0] = 1e18
    for left, right, height in branches(Diana(metric="precomputed").fit(D).linkage_):
        members = [*left, *right]
        assert sorted([sorted(left), sorted(right)]) == plain_split(D, members)
        assert height == D[np.ix_(members, members)].max()


@every_model
@given(seed=seeds, unit=st.floats(1e-6, 1e6))
def test_row_order_and_units_do_not_matter(model, seed, unit):
    rng = np.random.RandomState(seed)
    X, order = rng.normal(size=(20, 2)), rng.permutation(20)
    heights = cophenetic(clone(model).fit(X).linkage_)
    assert_allclose(
        cophenetic(clone(model).fit(X[order] * unit).linkage_), unit * heights[np.ix_(order, order)]
    )


@every_model
def test_duplicates_join_at_height_zero(model):
    model = clone(model).fit([[0.1, 0.7]] * 1500 + [[5, 5]] * 3)
    assert scipy.is_valid_linkage(model.linkage_)
    assert not model.linkage_[:-1, 2].any()
    assert np.bincount(model.labels_).tolist() == [1500, 3]


@every_model
def test_follows_scikit_learn(model):
    assert_follows_scikit_learn(model)


@pytest.mark.parametrize("kind", [Agnes, Diana])
def test_metrics_pipelines_and_the_callers_matrix(kind):
    birds = penguins()[::5]
    D = gower(birds)
    assert_array_equal(kind(metric="gower").fit(birds).linkage_, kind(metric="precomputed").fit(D).linkage_)
    assert_array_equal(D, gower(birds))
    X = wine().drop(columns="cultivar")
    piped = make_pipeline(StandardScaler(), kind(3)).fit_predict(X)
    assert_array_equal(piped, kind(3).fit_predict((X - X.mean()) / X.std()))


def test_a_cut_keeps_a_join_at_exactly_its_height():
    model = Agnes(linkage="single").fit([[0.1], [0.4], [2]])
    assert model.linkage_[0, 2] > 0.3
    assert [model.cut(height=h).tolist() for h in (0.29, 0.3, 9)] == [[0, 1, 2], [0, 0, 1], [0, 0, 0]]


LINE = [[0], [1], [3]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Agnes().fit(np.zeros((20_000, 2))), r"3\.2 GB"),
        (lambda: Diana().fit(np.zeros((20_000, 2))), r"3\.2 GB"),
        (lambda: Agnes(4).fit(LINE), "at least 4 rows"),
        (lambda: Diana(0).fit(LINE), "n_clusters"),
        (lambda: Agnes(linkage="median").fit(LINE), "linkage must be one of"),
        (lambda: Agnes(linkage="ward", metric="manhattan").fit(LINE), "Euclidean"),
        (lambda: Agnes().fit(penguins()), "'species'"),
        (lambda: Diana().fit(penguins()[["body_mass_g"]]), "'body_mass_g' has missing"),
        (lambda: Agnes().fit(LINE).cut(), "either"),
        (lambda: Agnes().fit(LINE).cut(4), "at most 3"),
        (lambda: list(Agnes().fit(np.eye(13)).stages()), "at most 12"),
        (lambda: cophenetic_correlation(Agnes().fit(LINE).linkage_, LINE), "square"),
        (lambda: cophenetic_correlation(Agnes().fit(np.eye(3)).linkage_, 1 - np.eye(3)), "undefined"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("method", ["single", "ward", "centroid"])
def test_branches_and_cophenetic_heights_of_scipys_trees_even_with_inversions(method):
    linkage = scipy.linkage(np.random.RandomState(0).randn(40, 5), method)
    assert scipy.is_monotonic(linkage) == (method != "centroid")
    assert (cophenetic(linkage) == squareform(scipy.cophenet(linkage))).all()
    joins = scipy.to_tree(linkage, rd=True)[1][40:]
    expected = [(join.left.pre_order(), join.right.pre_order(), join.dist) for join in joins]
    assert [(left.tolist(), right.tolist(), height) for left, right, height in branches(linkage)] == expected
