"""The search for neighbours, against sorting every distance."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dmlib.engines import nearest_neighbours


@pytest.mark.parametrize(("n_columns", "p"), [(2, 2), (12, 2), (12, 1)])
@pytest.mark.parametrize("k", [1, 4, 25, 80])
def test_each_query_gets_its_nearest_rows_and_all_that_tie(n_columns, p, k, monkeypatch):
    monkeypatch.setattr(nearest_neighbours, "BLOCK", 2000)
    points, queries = np.random.RandomState(k).randint(3, size=(2, 80, n_columns)) + 1e6
    expected = cdist(queries, points, "minkowski", p=p)
    answered = []
    for batch in nearest_neighbours.NeighbourSearch(points, p).nearest(queries, k):
        for query, rows, distances in zip(*batch, strict=True):
            within = np.flatnonzero(expected[query] <= np.sort(expected[query])[k - 1])
            assert sorted(rows[: len(within)]) == within.tolist()
            assert distances == pytest.approx(expected[query, rows]) and (np.diff(distances) >= 0).all()
            answered.append(query)
    assert sorted(answered) == list(range(80))
