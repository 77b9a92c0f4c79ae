"""Making a student's own tables: samples of a data set, and small invented ones."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.exercises.data import Data
from dmlib.exercises.kinds import require
from dmlib.text.messages import message


def sample_rows(rng: RandomState, table: pd.DataFrame, *sizes: int) -> list[pd.DataFrame]:
    """Random samples of these sizes, with no row in common, each numbered from 0."""
    if sum(sizes) > len(table):
        raise ValueError(
            message(
                "The table has {count} rows, and the samples need {needed}.",
                count=len(table),
                needed=sum(sizes),
            )
        )
    order = rng.permutation(len(table))
    starts = [sum(sizes[:i]) for i in range(len(sizes))]
    return [table.iloc[order[i : i + n]].reset_index(drop=True) for i, n in zip(starts, sizes, strict=True)]


def sample_data(rng: RandomState, table: pd.DataFrame, /, **sizes: int) -> Data:
    """The samples of :func:`sample_rows` by name: ``train=300, test=150`` gives ``data.train`` and ``data.test``."""
    return Data(**dict(zip(sizes, sample_rows(rng, table, *sizes.values()), strict=True)))


def invent_cases(rng: RandomState, n: int, attributes: dict[str, list[str]], target: str) -> pd.DataFrame:
    """A table of ``n`` rows in which every value of every attribute occurs, and 4 or 5 have the target "yes"."""
    table = pd.DataFrame({name: rng.choice(values, n) for name, values in attributes.items()})
    table[target] = np.where(rng.permutation(n) < rng.randint(4, 6), "yes", "no")
    require(all(set(table[name]) == set(values) for name, values in attributes.items()))
    return table


def standardised(table: Any, ddof: int = 1) -> pd.DataFrame:
    return (table - table.mean()) / table.std(ddof=ddof)
