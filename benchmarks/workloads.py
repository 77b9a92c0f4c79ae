"""The tables and baskets that the methods are timed on, at the course's size or larger."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import qr

from dmlib import datasets
from dmlib.association import table_baskets

TARGETS = {"pixels": "skin", "radar": "emitter", "churn": "churn"}


@dataclass(frozen=True)
class Workload:
    """Standardised rows to fit on, and a further 25% to predict."""

    X: np.ndarray
    y: np.ndarray
    X_new: np.ndarray
    y_new: np.ndarray


def _independent_columns(X: np.ndarray) -> np.ndarray:
    _, R, order = qr(X - X.mean(axis=0), mode="economic", pivoting=True)
    return X[:, np.sort(order[np.abs(np.diag(R)) > 1e-6])]


@cache
def workload(name: str, times: int) -> Workload:
    """A larger table is simulated by repeating the rows, with a little noise in each many-valued column."""
    complete = getattr(datasets, name)().dropna()
    y = pd.factorize(complete.pop(TARGETS[name]), sort=True)[0]
    X = _independent_columns(pd.get_dummies(complete, drop_first=True).to_numpy(float))
    rng = np.random.RandomState(0)
    if times > 1:
        spread = np.array([0.1 * column.std() * (len(np.unique(column)) > 2) for column in X.T])
        whole = (X.round() == X).all(axis=0)
        X, y = np.tile(X, (times, 1)), np.tile(y, times)
        X = X + rng.standard_normal(X.shape) * spread
        X[:, whole] = X[:, whole].round()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    fit, new = np.split(rng.permutation(len(X)), [len(X) * 4 // 5])
    return Workload(X[fit], y[fit], X[new], y[new])


@cache
def wide(rows: int) -> Workload:
    """Simulated rows of 3000 columns, of which the first 30 differ between two classes."""
    rng = np.random.RandomState(0)
    y = np.arange(rows * 5 // 4) % 2
    X = rng.standard_normal((len(y), 3000))
    X[:, :30] += 2 * y[:, None]
    return Workload(X[:rows], y[:rows], X[rows:], y[rows:])


def rows(name: str, times: int, count: int) -> np.ndarray:
    """The first rows of a workload, for a method whose time or memory is quadratic."""
    w = workload(name, times)
    return np.vstack([w.X, w.X_new])[:count]


@cache
def table(name: str, times: int) -> pd.DataFrame:
    """One of the course's tables, with its text and missing values, repeated."""
    return pd.concat([getattr(datasets, name)()] * times, ignore_index=True)


@cache
def baskets(name: str, times: int) -> list[list[str]]:
    """Sparse baskets of retail categories, or the dense attribute=value items of the churn table."""
    if name == "churn":
        return [sorted(basket) for basket in table_baskets(datasets.churn())] * times
    category = datasets.journey_items()["product_category"].to_dict()
    return [
        sorted({category[item] for item in items}) for items in datasets.journey_baskets()["item_ids"]
    ] * times
