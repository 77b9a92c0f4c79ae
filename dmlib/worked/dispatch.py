"""``explain``, and the registries in which each narrator signs up for its model's type."""

import pkgutil
from collections.abc import Mapping
from functools import cache, singledispatch
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dmlib.tables.dtypes import plain_dtypes
from dmlib.text.blocks import Document
from dmlib.text.language import marked
from dmlib.text.messages import message


@singledispatch
def narrate_fit(model: Any) -> Document:
    raise TypeError(
        message("explain() takes a fitted dmlib model or result, not {kind}.", kind=type(model).__name__)
    )


@singledispatch
def narrate_prediction(model: Any, row: pd.DataFrame) -> Document:
    raise TypeError(message("explain() has no prediction to explain for {kind}.", kind=type(model).__name__))


@singledispatch
def narrate_model(model: Any) -> Document:
    template = marked(
        "describe() takes a tree or a linear model, not {model}. Use explain(model, row) for one prediction."
    )
    raise TypeError(message(template, model=type(model).__name__))


@cache
def _load_narrators() -> None:
    """Import this package's modules on first use, since they bring in scikit-learn, which loads slowly."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"dmlib.worked.{module.name}")


def _one_row(model: Any, x: Any) -> pd.DataFrame:
    """A dict, Series, list or one-row table, as the one-row DataFrame that the model expects."""
    names = list(getattr(model, "feature_names_in_", range(model.n_features_in_)))
    if isinstance(x, Mapping | pd.Series):
        x = pd.DataFrame([dict(x)])
    if not isinstance(x, pd.DataFrame) or not hasattr(model, "feature_names_in_"):
        x = pd.DataFrame(np.atleast_2d(np.array(x, dtype=object))).infer_objects()
        if x.shape[1] != len(names):
            raise ValueError(
                message(
                    "x has {count} values, but the model was fitted on {columns} columns.",
                    count=x.shape[1],
                    columns=len(names),
                )
            )
        x.columns = pd.Index(names)
    if len(x) != 1:
        raise ValueError(
            message("explain() takes one observation at a time, not {count} rows.", count=len(x))
        )
    if absent := [name for name in names if name not in x]:
        raise ValueError(
            message("x has no value for {names}. Give None for a value that is missing.", names=absent)
        )
    return plain_dtypes(x[names])


def explain(model: Any, x: Any = None) -> Document:
    """The solution that a teacher would write on the board.

    ``explain(model)`` shows how the model was fitted, and ``explain(model, x)`` why it makes its prediction
    for one observation, given as a dict, a list, a Series or a one-row DataFrame. For a ``Pipeline`` it
    explains the last step, with the names, categories and units of your own columns. On large data it shows
    the first steps and a summary.
    """
    from sklearn.base import BaseEstimator
    from sklearn.utils.validation import check_is_fitted

    _load_narrators()
    if isinstance(model, BaseEstimator):
        check_is_fitted(model)
    row = None if x is None else _one_row(model, x) if hasattr(model, "n_features_in_") else x
    return narrate_fit(model) if row is None else narrate_prediction(model, row)


def describe(model: Any) -> Document:
    """A fitted tree as its rules, or a linear model as its weights, without the steps that led to them.

    The model may be the last step of a ``Pipeline``, and may be inside ``MinimumCost``.
    """
    from sklearn.utils.validation import check_is_fitted

    _load_narrators()
    check_is_fitted(model)
    return narrate_model(model)
