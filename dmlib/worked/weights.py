"""A linear model's weights in the units of the user's columns."""

import numpy as np

from dmlib.classification.linear import LinearClassifier
from dmlib.classification.logistic import LogisticRegression
from dmlib.regression import LinearRegression
from dmlib.text.blocks import Document, Step, Table, Text, cut_short, document
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notation import significant
from dmlib.validation import column_names
from dmlib.worked.dispatch import narrate_model
from dmlib.worked.linear_parts import MOST_TERMS
from dmlib.worked.units import unscaled

Linear = LinearClassifier | LinearRegression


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
    lines = [[message("intercept"), *map(significant, np.ravel(plain.intercept_))]]
    lines += [[names[j], *map(significant, weights[:, j])] for j in order]
    header = [message("weight")] if len(weights) == 1 else list(model.classes_)
    has_indicators = any(feature.is_indicator for feature in getattr(model, "features_", []))
    return document(
        Step("The weights, in the units of the table's columns"),
        _meaning(model),
        [Text('A term with "is" equals 1 where it is true, and 0 elsewhere.')] * has_indicators,
        Table([message("term"), *header], lines),
        cut_short(
            MOST_TERMS,
            len(names),
            marked(
                "These are the first {shown} of {total} terms, in order of their weights after any scaling."
            ),
        ),
        conclusion=dict(
            zip(names, weights.T.squeeze(axis=1) if len(weights) == 1 else weights.T, strict=True)
        ),
    )
