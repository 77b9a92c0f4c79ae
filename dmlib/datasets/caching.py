"""Building a data set only once."""

from collections.abc import Callable
from functools import cache, wraps

import pandas as pd


def built_once(build: Callable[[], pd.DataFrame]) -> Callable[[], pd.DataFrame]:
    """Keep the table that a function builds. Each call gets a copy, which the caller may change."""
    kept = cache(build)
    return wraps(build)(lambda: kept().copy())
