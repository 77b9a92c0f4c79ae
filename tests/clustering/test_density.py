import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn import cluster

from dmlib import datasets
from dmlib.clustering import DBSCAN, GridClustering
from tests.support import assert_follows_scikit_learn

seeds = st.integers(0, 10_000)
both = pytest.mark.parametrize("method", [DBSCAN, GridClustering])


def renumbered(labels):
    """Clusters numbered by their first rows. Noise stays -1."""
    return pd.factorize(np.where(labels < 0, np.nan, labels))[0].tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [DBSCAN(), GridClustering(6, 2)], ids=["DBSCAN", "GridClustering"])
def test_follows_scikit_learn(model):
    assert_follows_scikit_learn(model)


@pytest.mark.parametrize("eps, min_samples", [(0.1, 1), (0.15, 4), (0.3, 5), (0.4, 40), (9, 5)])
def test_dbscan_agrees_with_scikit_learn(eps, min_samples):
    X = datasets.radar().iloc[:1500, :3]
    X = ((X - X.mean()) / X.std()).to_numpy()
    ours, theirs = DBSCAN(eps, min_samples).fit(X), cluster.DBSCAN(eps, min_samples=min_samples).fit(X)
    core, border = theirs.core_sample_indices_, ours.kinds_ == "border"
    assert list(ours.core_sample_indices_) == list(core)
    assert list(ours.labels_[~border]) == list(theirs.labels_[~border])
    assert (theirs.labels_[border] >= 0).all()
    assert list(ours.labels_[border]) == list(ours.labels_[core[cdist(X[border], X[core]).argmin(axis=1)]])


@given(seeds)
def test_dbscan_ignores_row_order_units_and_offset(seed):
    rng = np.random.RandomState(seed)
    X, order = rng.randint(0, 12, (90, 2)), rng.permutation(90)  # full of ties and duplicates
    model = DBSCAN(1, 4).fit(X)
    assert renumbered(DBSCAN(1, 4).fit_predict(X[order] + 1e9)) == renumbered(model.labels_[order])
    assert list(DBSCAN(0.1, 4).fit(X / 10).kinds_) == list(model.kinds_)


def test_a_border_row_joins_the_nearer_cluster_and_links_none():
    X = np.array([[-3], [-2], [-1], [0], [9], [17], [19], [20], [21]])
    model = DBSCAN(eps=9, min_samples=4).fit(X)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1] and model.kinds_[4] == "border"


def test_dbscan_at_the_extremes():
    assert DBSCAN(1, 10**12).fit_predict([[0], [1]]).tolist() == [-1, -1]
    assert DBSCAN(1e-300, 2).fit_predict([[0], [1], [0]]).tolist() == [0, -1, 0]
    assert DBSCAN(np.inf, 2).fit_predict([[0], [1e9]]).tolist() == [0, 0]
    assert DBSCAN(1, 1).fit_predict([[3]]).tolist() == [0]


def test_dbscans_memory_does_not_grow_with_eps():
    X = np.random.RandomState(0).normal(size=(20_000, 2))  # 400 million pairs are within eps
    tracemalloc.start()
    model = DBSCAN(eps=100).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not model.labels_.any() and peak < 1000 * len(X)


@given(seeds, st.integers(1, 3), st.integers(1, 12), st.integers(1, 5))
def test_the_grid_agrees_with_labelling_a_histogram(seed, p, n_intervals, min_samples):
    X = np.random.RandomState(seed).normal(size=(150, p))
    counts, edges = np.histogramdd(X, n_intervals)
    regions = ndimage.label(counts >= min_samples, structure=np.ones([3] * p))[0]
    cells = tuple(np.digitize(x, e[1:-1]) for x, e in zip(X.T, edges, strict=True))
    expected = regions[cells] - 1
    assert renumbered(GridClustering(n_intervals, min_samples).fit_predict(X)) == renumbered(expected)
    rescaled = np.column_stack([X * [1e6, 1, 1e-6][:p], np.full(150, 0.1)])[::-1]  # and a constant column
    assert renumbered(GridClustering(n_intervals, min_samples).fit_predict(rescaled)[::-1]) == renumbered(
        expected
    )


def test_a_value_on_a_grid_line_goes_up_but_the_maximum_does_not():
    assert GridClustering(10, 1).fit([[0], [0.3], [0.7], [1]]).cells_.ravel().tolist() == [0, 3, 7, 9]


def test_a_grid_stores_only_its_occupied_cells():
    X = np.repeat(np.random.RandomState(0).normal(size=(5, 40)), 3, axis=0)
    assert GridClustering(1000, 3).fit(X).n_clusters_ == 5


@both
@pytest.mark.parametrize("bad", [np.nan, np.inf, "n/a"])
def test_a_bad_cell_is_named_by_its_column(method, bad):
    with pytest.raises(ValueError, match="depth"):
        method().fit(pd.DataFrame({"length": [1, 2, 3], "depth": [1, bad, 3]}))


@pytest.mark.parametrize(
    "model, cause",
    [
        (DBSCAN(eps=0), "eps"),
        (DBSCAN(eps=np.nan), "eps"),
        (DBSCAN(min_samples=2.5), "min_samples"),
        (GridClustering(0), "n_intervals"),
        (GridClustering(10**30), "n_intervals"),
        (GridClustering(5, 0), "min_samples"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit([[0], [1]])
