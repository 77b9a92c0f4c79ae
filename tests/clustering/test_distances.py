import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

from dmlib.clustering import dissimilarities, gower, jaccard, minkowski, simple_matching
from dmlib.clustering.distances import MOST_ROWS
from dmlib.clustering.metrics import METRICS
from dmlib.datasets import five_objects, penguins

PEOPLE = pd.DataFrame(
    {
        "age": [20, 30, 60],
        "city": ["Natal", "Belém", "Natal"],
        "size": pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True),
        "pilot": [False, False, True],
    }
)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
def test_minkowski_agrees_with_scipy_across_blocks(p):
    X = np.random.RandomState(0).normal(size=(300, 4))
    assert_allclose(minkowski(X, p=p), squareform(pdist(X, "minkowski", p=p)))


def test_a_high_order_neither_overflows_nor_underflows():
    assert minkowski([0, 0], [3000, 4000], p=500) == pytest.approx(4000)
    assert minkowski([0, 0], [0.003, 0.004], p=500) == pytest.approx(0.004)


def test_two_series_are_matched_by_name():
    assert minkowski(pd.Series({"a": 1, "b": 2}), pd.Series({"b": 6, "a": 4})) == 5


def test_binary_measures_agree_with_scipy():
    X = np.random.RandomState(0).rand(200, 5) < 0.3
    assert (~X.any(axis=1)).sum() > 1
    assert_allclose(jaccard(X), squareform(pdist(X, "jaccard")))
    assert_allclose(simple_matching(X), abs(1.0 * X[:, None] - X).mean(axis=2))


def test_gower_agrees_with_r(reference):
    r = reference("gower_penguins")
    assert_allclose(gower(pd.DataFrame(r["X"])), r["gower"], atol=1e-12)


@pytest.mark.parametrize(
    ("options", "first_row"),
    [
        ({}, [0, (0.25 + 1 + 1 + 0) / 4, (1 + 0 + 0.5 + 1) / 4]),
        ({"asymmetric": ["pilot"]}, [0, (0.25 + 1 + 1) / 3, (1 + 0 + 0.5 + 1) / 4]),
        ({"weights": {"age": 4}}, [0, (1 + 1 + 1 + 0) / 7, (4 + 0 + 0.5 + 1) / 7]),
        ({"weights": [1, 0, 0, 2], "asymmetric": "pilot"}, [0, 0.25, 1]),
    ],
)
def test_gower_by_hand(options, first_row):
    assert_allclose(gower(PEOPLE, **options)[0], first_row)


def test_gower_on_asymmetric_columns_is_jaccard():
    X = pd.DataFrame(np.random.RandomState(1).rand(150, 4) < 0.3)
    assert_allclose(gower(X, asymmetric=X.columns), jaccard(X))


def test_gower_takes_constant_empty_and_nullable_columns():
    X = pd.DataFrame(
        {"a": [0, 1, 2], "same": 7, "empty": np.nan, "b": pd.array([True, None, False], "boolean")}
    )
    assert_allclose(gower(X, asymmetric=["b"])[0], [0, 0.5 / 2, 2 / 3])


@given(st.integers(0, 999), st.floats(1e-6, 1e6))
def test_gower_ignores_units_and_row_order(seed, unit):
    X = penguins().sample(20, random_state=seed)
    changed = X.assign(body_mass_g=X["body_mass_g"] * unit + 1)[::-1]
    assert_allclose(gower(changed)[::-1, ::-1], gower(X), atol=1e-9)


def test_the_matrix_is_new_and_exactly_symmetric():
    given = five_objects().to_numpy(float) + np.triu(np.full((5, 5), 1e-12))
    D = dissimilarities(given, "precomputed")
    assert not np.shares_memory(D, given)
    assert_array_equal(D, D.T)
    assert_allclose(D, five_objects())


@pytest.mark.parametrize("metric", METRICS)
def test_too_many_rows_are_refused_with_the_memory_needed(metric):
    with pytest.raises(ValueError, match=rf"80\.0 GB.*{MOST_ROWS} rows"):
        dissimilarities(np.zeros((100_000, 1)), metric)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: minkowski([1, 2], [1, 2, 3]), "one length"),
        (lambda: minkowski([1, 2], [3, 4], p=0.5), "p must be at least 1"),
        (lambda: minkowski(PEOPLE), "'city'"),
        (lambda: jaccard(PEOPLE[["pilot", "age"]]), "'age'"),
        (lambda: gower(PEOPLE[:0]), "no rows"),
        (lambda: gower(PEOPLE, weights={"aeg": 2}), "'aeg'"),
        (lambda: gower(PEOPLE, weights=[1, 1, 1, -1]), "none negative"),
        (lambda: gower(PEOPLE, asymmetric=["age"]), "'age'"),
        (lambda: gower(PEOPLE.assign(age=np.inf)), "'age'"),
        (lambda: gower(pd.DataFrame({"a": [1, None], "b": [None, 2]}, ["u", "v"])), "Rows u and v"),
        (lambda: dissimilarities([[1, 2]], "cosine"), "metric must be one of"),
        (lambda: dissimilarities([[1e200], [-1e200]]), "overflow"),
        (lambda: dissimilarities([[0, 1, 2], [1, 0, 3]], "precomputed"), "square"),
        (lambda: dissimilarities([[0, 1], [2, 0]], "precomputed"), "symmetric"),
        (lambda: dissimilarities([[0, -1], [-1, 0]], "precomputed"), "Negative"),
        (lambda: dissimilarities([[1, 0.2], [0.2, 1]], "precomputed"), "diagonal"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
