"""The one split into training and test rows that every lesson shares."""

import numpy as np
import pandas as pd

from dmlib.text.messages import message

TEST_PROPORTION = 0.3


def split(table: pd.DataFrame, target: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, pd.Series]:
    """Return ``X_train, X_test, y_train, y_test``, with 30% of each class held out for the test.

    The same table always gives the same rows, so the results of different lessons can be compared.

    >>> from dmlib.datasets import split
    >>> from dmlib.datasets import radar
    >>> [len(part) for part in split(radar(), "emitter")]
    [2100, 900, 2100, 900]
    """
    if target not in table:
        raise ValueError(
            message(
                "There is no column {name!r}. The columns are {names}.",
                name=target,
                names=list(table.columns),
            )
        )
    X, y = table.drop(columns=target), table[target]
    if y.isna().any():
        raise ValueError(
            message("Column {target!r} has missing labels: drop those rows first.", target=target)
        )
    order = pd.Series(np.random.RandomState(702).permutation(len(table)), index=table.index)
    by_class = order.groupby(y.to_numpy())
    held_out = (by_class.rank() <= (TEST_PROPORTION * by_class.transform("size")).round()).to_numpy()
    if not held_out.any():
        raise ValueError(
            message(
                "Each value of {target!r} occurs only once. Is it really the column of classes?",
                target=target,
            )
        )
    return X[~held_out], X[held_out], y[~held_out], y[held_out]
