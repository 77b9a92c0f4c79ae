"""A pipeline on the board: the working of its last step, in the columns and units of the user's table."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from dmlib.classification.costs import MinimumCost
from dmlib.classification.neighbours import NeighbourModel
from dmlib.classification.trees.base import OnTrees
from dmlib.features import Feature, original_values
from dmlib.pipelines import readable
from dmlib.regression import LinearRegression
from dmlib.text.blocks import Block, Document, Step, Text, document, first_lines
from dmlib.text.notation import significant
from dmlib.validation import column_names
from dmlib.worked.dispatch import explain, narrate_fit, narrate_model, narrate_prediction
from dmlib.worked.weights import Linear, unscaled

MOST_COLUMNS = 30


def _last_step(pipeline: Pipeline) -> Any:
    last = readable(pipeline)[-1]
    while isinstance(last, Pipeline):
        last = last[-1]
    return last


def _received(pipeline: Any, row: Any) -> Any:
    """The row as it reaches the last step."""
    if not isinstance(pipeline, Pipeline):
        return row
    return _received(pipeline[-1], pipeline[:-1].transform(row) if len(pipeline) > 1 else row)


def _method(model: Any) -> Any:
    return model.estimator_ if isinstance(model, MinimumCost) else model


def _unscaled(model: Any) -> Any:
    if not isinstance(model, MinimumCost):
        return unscaled(model)
    result = copy(model)
    result.estimator_ = unscaled(model.estimator_)
    result.features_ = result.estimator_.features_
    return result


def _scaling_note(model: Any) -> Iterator[Block]:
    """A warning, unless the working has only the user's units."""
    is_scaled = any(feature.is_scaled for feature in getattr(model, "features_", []))
    if not hasattr(model, "features_") or (is_scaled and not isinstance(_method(model), OnTrees)):
        yield Text(
            "The values below are those that reach the pipeline's last step, after its transformations."
        )


@narrate_model.register
def _model(pipeline: Pipeline) -> Document:
    return narrate_model(_last_step(pipeline))


@narrate_fit.register
def _fit(pipeline: Pipeline) -> Document:
    last = _last_step(pipeline)
    if isinstance(last, LinearRegression):
        last = unscaled(last)
    working, method = narrate_fit(last), _method(last)
    is_scaled = any(feature.is_scaled for feature in getattr(last, "features_", []))
    weights = [*narrate_model(method).blocks] if is_scaled and isinstance(method, Linear) else []
    return document(_scaling_note(last), working, weights, conclusion=working.conclusion)


def _given(row: pd.DataFrame, features: list[Feature], received: np.ndarray) -> Iterator[Block]:
    """The user's row, and what was put in the place of each missing value."""
    values = {name: column.iloc[0] for name, column in row.items()}
    shown = [
        (name, significant(v, 6) if isinstance(v, float) and v == v else v) for name, v in values.items()
    ]
    yield Step("The row")
    yield from first_lines(["column", "value"], shown, MOST_COLUMNS, len(shown))
    for feature, value in zip(features, received, strict=True):
        if not feature.is_indicator and pd.isna(values.get(feature.column, 0)) and not pd.isna(value):
            fill = original_values([feature], [value])[feature.column]
            yield Text(
                "{name} is missing, so the pipeline uses {fill} in its place.", name=feature.column, fill=fill
            )


@narrate_prediction.register
def _prediction(pipeline: Pipeline, row: pd.DataFrame) -> Document:
    last, given = _last_step(pipeline), []
    received = _received(pipeline, row.where(row.notna(), np.nan))
    is_array = isinstance(received, np.ndarray)
    if features := getattr(last, "features_", None):
        values = np.asarray(received, dtype=object)[0]
        if any(feature.is_indicator or feature.fill is not None for feature in features):
            given = list(_given(row.set_axis(column_names(pipeline), axis="columns"), features, values))
        if isinstance(_method(last), Linear):
            last, received = _unscaled(last), [f.unscaled(v) for f, v in zip(features, values, strict=True)]
            received = np.where(np.abs(received) < [1e-9 * abs(f.shift) for f in features], 0, received)
    working = explain(last, received)
    notes = [*_scaling_note(last)]
    if features and isinstance(_method(last), NeighbourModel):
        notes = [
            Text(
                "Distances are measured after the pipeline's transformations. Values are in the table's units."
            )
        ]
        notes += [Text("Training rows are numbered by their position, from 0.")] * is_array
    return document(given, notes, working, conclusion=working.conclusion)
