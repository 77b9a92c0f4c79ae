"""Telling a pipeline's model what its columns mean."""

from copy import copy
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from dmlib.classification.trees.base import OnTrees
from dmlib.features import Feature
from dmlib.pipelines.tracing import Untraceable, trace
from dmlib.validation import column_names


def _with_features(model: Any, features: list[Feature]) -> Any:
    """A copy of a fitted model, and of the models inside it, that holds the ``features_``."""
    if isinstance(model, Pipeline):
        try:
            features = trace(Pipeline(model.steps[:-1]), features)
        except Untraceable:
            return model
        name, last = model.steps[-1]
        return Pipeline([*model.steps[:-1], (name, _with_features(last, features))])
    model = copy(model)
    model.features_ = features
    if isinstance(model, OnTrees):
        pairs = zip(model.columns_, features, strict=True)
        model.columns_ = [replace(column, name=feature.column, feature=feature) for column, feature in pairs]
        if hasattr(model, "estimators_"):
            model.estimators_ = [_with_features(tree, features) for tree in model.estimators_]
    elif hasattr(model, "estimator_"):
        model.estimator_ = _with_features(model.estimator_, features)
    return model


def readable(pipeline: Pipeline) -> Pipeline:
    """A copy of a fitted pipeline whose model uses your columns, categories and units in its rules and figures.

    It makes the same predictions. Scaling, one-hot and ordinal coding, ``TimesAsNumbers`` and the filling of
    missing values are undone for the reader. After a step that does not name its outputs, the columns remain
    x1, x2, … ``explain`` and ``describe`` call this function themselves.

    >>> from dmlib.pipelines import readable
    >>> import pandas as pd
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from dmlib.classification import DecisionTree
    >>> X, y = pd.DataFrame({"age": [20, 30, 50, 60]}), ["no", "no", "yes", "yes"]
    >>> readable(make_pipeline(StandardScaler(), DecisionTree()).fit(X, y))[-1].rules()
    [IF age ≤ 40 THEN no (2 of 2), IF age > 40 THEN yes (2 of 2)]
    """
    check_is_fitted(pipeline)
    first = next(step for _, step in pipeline.steps if step not in (None, "passthrough"))
    if not hasattr(first, "n_features_in_"):
        return pipeline
    return _with_features(pipeline, [Feature(name) for name in column_names(first)])
