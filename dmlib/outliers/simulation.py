"""Simulated outliers, to measure a detector."""

import numpy as np
import pandas as pd

from dmlib.validation import check_number


def simulate_outliers(X: pd.DataFrame, shift: float = 4, random_state: int = 0) -> dict[str, pd.DataFrame]:
    """Two altered copies of standardised rows, to measure a detector when no real outlier is known.

    In ``"shifted"``, one random column of each row moves up or down by ``shift``. In ``"mixed"``, a random half
    of each row's columns come from one other row, so every value is usual but their combination may not be.
    A table of one column has no ``"mixed"``. Some altered rows look normal, so no detector finds them all.

    >>> import pandas as pd
    >>> from dmlib.outliers import simulate_outliers
    >>> abs(simulate_outliers(pd.DataFrame({"z": [0.0, 0.0]}), shift=3)["shifted"])["z"].tolist()
    [3.0, 3.0]
    """
    check_number("shift", shift, 0, above=True)
    rng = np.random.RandomState(random_state)
    n, d = X.shape
    order = rng.rand(n, d).argsort(axis=1)  # a random order of the columns for each row
    copies = {"shifted": X + (order == 0) * rng.choice([-shift, shift], (n, 1))}
    if d > 1 and n > 1:
        other_rows = (np.arange(n) + rng.randint(1, n, size=n)) % n
        copies["mixed"] = X.mask(order < d // 2, X.to_numpy()[other_rows])
    return copies
