"""The moments of naive Bayes, against pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dmlib.engines.class_moments import class_moments, combined_moments, overall_moments


@pytest.mark.parametrize("n_columns", [2, 9])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_moments_of_one_batch_and_of_two_are_those_of_pandas(n_columns, missing):
    rng = np.random.RandomState(0)
    table = pd.DataFrame(rng.normal(50, 3, (60, n_columns))).mask(rng.rand(60, n_columns) < missing)
    X, codes = table.to_numpy(), np.arange(60) % 3
    groups = table.groupby(codes)
    expected = [groups.count(), groups.mean(), groups.var() * (groups.count() - 1)]
    batches = class_moments(X[:20], codes[:20], 3), class_moments(X[20:], codes[20:], 3)
    assert_allclose(class_moments(X, codes, 3), expected)
    assert_allclose(combined_moments(*batches), expected)
    assert_allclose(overall_moments(*class_moments(X, codes, 3)), [table.mean(), table.var()])
