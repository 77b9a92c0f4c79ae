"""A linear model's weights in the units of the user's columns."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from dmlib.classification.linear import LinearClassifier
from dmlib.classification.logistic import LogisticRegression
from dmlib.regression import LinearRegression
from dmlib.text.blocks import Document, Step, Table, Text, cut_short, document
from dmlib.text.notation import significant
from dmlib.validation import column_names
from dmlib.worked.dispatch import narrate_model
from dmlib.worked.linear_parts import MOST_TERMS

Linear = LinearClassifier | LinearRegression


def unscaled(model: Any) -> Any:
    r"""A copy that gives the same sums on columns that are not scaled: :math:`w (x - m) / s = (w/s) x - w m/s`."""
    if not hasattr(model, "features_"):
        return model
    shifts, scales = np.array([(feature.shift, feature.scale) for feature in model.features_]).T
    result = copy(model)
    result.coef_ = model.coef_ / scales
    result.intercept_ = model.intercept_ - result.coef_ @ shifts
    result.features_ = [replace(feature, shift=0, scale=1) for feature in model.features_]
    if isinstance(model, LinearRegression):
        result.points_ = model.points_ * scales + shifts
    return result


def _meaning(model: Linear) -> Text:
    if isinstance(model, LinearRegression):
        return Text(
            "A weight is the change in the prediction when its term rises by 1 and the others stay fixed."
        )
    if isinstance(model, LogisticRegression) and len(model.classes_) == 2:
        return Text(
            "A weight is the change in the log-odds of {label} when its term rises by 1 and the others stay fixed.",
            label=model.classes_[1],
        )
    return Text("A weight is the change in a class's sum when its term rises by 1 and the others stay fixed.")


@narrate_model.register
def _weights(model: Linear) -> Document:
    """The terms are ordered by the weights that the model holds, which scaling makes comparable."""
    plain = unscaled(model)
    names, weights = column_names(plain), np.atleast_2d(plain.coef_)
    order = np.argsort(-np.abs(np.atleast_2d(model.coef_)).max(axis=0).round(9), stable=True)[:MOST_TERMS]
    lines = [["intercept", *map(significant, np.ravel(plain.intercept_))]]
    lines += [[names[j], *map(significant, weights[:, j])] for j in order]
    header = ["weight"] if len(weights) == 1 else list(model.classes_)
    has_indicators = any(feature.is_indicator for feature in getattr(model, "features_", []))
    return document(
        Step("The weights, in the units of the table's columns"),
        _meaning(model),
        [Text('A term with "is" equals 1 where it is true, and 0 elsewhere.')] * has_indicators,
        Table(["term", *header], lines),
        cut_short(MOST_TERMS, len(names), "terms, in order of their weights after any scaling"),
        conclusion=dict(
            zip(names, weights.T.squeeze(axis=1) if len(weights) == 1 else weights.T, strict=True)
        ),
    )
