"""A pipeline on the board: the working of its last step, in the columns and units of the user's table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from dmlib.classification.costs import MinimumCost
from dmlib.classification.neighbours import NeighbourModel
from dmlib.classification.svm import SVM
from dmlib.classification.trees.base import OnTrees
from dmlib.features import Feature, original_values
from dmlib.pipelines import readable
from dmlib.text.blocks import Block, Document, Step, Text, document, first_lines
from dmlib.text.messages import message
from dmlib.validation import column_names
from dmlib.worked.dispatch import explain, narrate_fit, narrate_model, narrate_prediction
from dmlib.worked.units import MOST_COLUMNS, in_units, is_scaled, scaling_steps, unscaled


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


def _scaling(model: Any, received: Any = None) -> Iterator[Block]:
    """What the reader must know, unless the working has only the user's units."""
    method = _method(model)
    needs_scaling = is_scaled(model) and not isinstance(method, OnTrees)
    shows_only_votes = received is not None and isinstance(method, SVM) and len(method.classes_) > 2
    if not hasattr(model, "features_") or (needs_scaling and shows_only_votes):
        yield Text(
            "The pipeline transforms the data first. The calculation below uses the transformed values."
        )
    elif needs_scaling:
        yield from scaling_steps(model, None if received is None else _numbers(model, received))


def _numbers(model: Any, received: Any) -> np.ndarray:
    """The row's scaled values, with 0 in the other columns, which may hold text."""
    scaled = [feature.is_scaled for feature in model.features_]
    return np.where(scaled, np.asarray(received, dtype=object)[0], 0).astype(float)


def _without_scaling(model: Any, received: Any) -> tuple[Any, Any]:
    """The model and the row in the user's units, unless the rounding errors would break a tie differently."""
    plain = unscaled(model)
    if plain is model:
        return model, received
    row = pd.DataFrame(received).copy()
    for j, value in enumerate(in_units(model, _numbers(model, received))):
        if model.features_[j].is_scaled:
            row.isetitem(j, np.array([value]))
    if is_classifier(model) and plain.predict(row)[0] != model.predict(received)[0]:
        return model, received
    return plain, row


@narrate_model.register
def _model(pipeline: Pipeline) -> Document:
    return narrate_model(_last_step(pipeline))


@narrate_fit.register
def _fit(pipeline: Pipeline) -> Document:
    last = unscaled(_last_step(pipeline))
    working = narrate_fit(last)
    return document(_scaling(last), working, conclusion=working.conclusion)


def _written(cell: pd.Series, feature: Feature) -> Any:
    return feature.written((feature.time_scale.numbers(cell) if feature.time_scale else cell).iloc[0])


def _given(row: pd.DataFrame, features: list[Feature], received: np.ndarray) -> Iterator[Block]:
    """The user's row, and what was put in the place of each missing value."""
    values = {name: column.iloc[0] for name, column in row.items()}
    times = {f.column: f for f in features if f.time_scale}
    shown = [(name, _written(row[name], times.get(name, Feature(name)))) for name in values]
    yield Step("The row")
    yield from first_lines([message("column"), message("value")], shown, MOST_COLUMNS, len(shown))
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
        if any(
            feature.is_indicator or feature.fill is not None or feature.time_scale for feature in features
        ):
            given = list(_given(row.set_axis(column_names(pipeline), axis="columns"), features, values))
    last, received = _without_scaling(last, received)
    working, notes = explain(last, received), [*_scaling(last, received)]
    if features and is_array and isinstance(_method(last), NeighbourModel):
        notes.append(Text("Training rows are numbered by their position, from 0."))
    return document(given, notes, working, conclusion=working.conclusion)
