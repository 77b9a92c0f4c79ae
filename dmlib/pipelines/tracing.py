"""Following the user's columns through the fitted steps of a pipeline."""

from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils import _safe_indexing

from dmlib.features import Feature
from dmlib.pipelines.times import TimesAsNumbers
from dmlib.text.messages import message


class Untraceable(Exception):
    """A step does not say which columns it makes."""


@singledispatch
def trace(step: Any, features: list[Feature]) -> list[Feature]:
    """The features that leave a fitted step, given those that enter it.

    A step that cannot be undone, such as PCA, gives new features under its own names for them.
    """
    if step in (None, "passthrough") or (isinstance(step, FunctionTransformer) and step.func is None):
        return features
    given = list(getattr(step, "feature_names_in_", [feature.label for feature in features]))
    try:
        names = step.get_feature_names_out(given)
    except AttributeError:
        raise Untraceable from None
    labels = dict(zip(given, (feature.label for feature in features), strict=True))
    return [Feature(message("{name} (transformed)", name=labels[n]) if n in labels else n) for n in names]


@trace.register
def _pipeline(step: Pipeline, features: list[Feature]) -> list[Feature]:
    for _, part in step.steps:
        features = trace(part, features)
    return features


@trace.register
def _by_column(step: ColumnTransformer, features: list[Feature]) -> list[Feature]:
    positions = pd.DataFrame([range(len(features))], columns=getattr(step, "feature_names_in_", None))
    result = []
    for name, part, columns in step.transformers_:
        if step.output_indices_[name].stop > step.output_indices_[name].start:
            chosen = [features[j] for j in np.ravel(_safe_indexing(positions, columns, axis=1))]
            weight = (step.transformer_weights or {}).get(name, 1)
            result += [replace(made, scale=made.scale / weight) for made in trace(part, chosen)]
    return result


@trace.register
def _selector(step: SelectorMixin, features: list[Feature]) -> list[Feature]:
    return [features[j] for j in step.get_support(indices=True)]


@trace.register
def _times(step: TimesAsNumbers, features: list[Feature]) -> list[Feature]:
    return [replace(f, time_scale=step.scales_.get(j, f.time_scale)) for j, f in enumerate(features)]


def _scaled(features: list[Feature], shifts: Any, scales: Any) -> list[Feature]:
    """The features after (x − shift) / scale. None stands for no shift, or no scale."""
    shifts = np.zeros(len(features)) if shifts is None else shifts
    scales = np.ones(len(features)) if scales is None else scales
    return [
        replace(feature, shift=float(feature.unscaled(shift)), scale=float(feature.scale * scale))
        for feature, shift, scale in zip(features, shifts, scales, strict=True)
    ]


@trace.register
def _standard(step: StandardScaler, features: list[Feature]) -> list[Feature]:
    return _scaled(features, step.mean_ if step.with_mean else None, step.scale_)


@trace.register
def _robust(step: RobustScaler, features: list[Feature]) -> list[Feature]:
    return _scaled(features, step.center_, step.scale_)


@trace.register
def _min_max(step: MinMaxScaler, features: list[Feature]) -> list[Feature]:
    return _scaled(features, -step.min_ / step.scale_, 1 / step.scale_)


@trace.register
def _max_abs(step: MaxAbsScaler, features: list[Feature]) -> list[Feature]:
    return _scaled(features, None, step.scale_)


@trace.register
def _imputer(step: SimpleImputer, features: list[Feature]) -> list[Feature]:
    """Where the imputer recorded which columns had missing values in training, only those get a ``fill``."""
    flagged = list(step.indicator_.features_) if step.add_indicator else []
    filled = [
        replace(feature, fill=feature.unscaled(fill)) if j in flagged or not step.add_indicator else feature
        for j, (feature, fill) in enumerate(zip(features, step.statistics_, strict=True))
        if step.keep_empty_features or not pd.isna(fill)
    ]
    return filled + [Feature(features[j].column, flags_missing=True) for j in flagged]


@trace.register
def _ordinal(step: OrdinalEncoder, features: list[Feature]) -> list[Feature]:
    if hasattr(step, "infrequent_categories_") or not pd.isna(step.encoded_missing_value):
        return trace.dispatch(object)(step, features)
    known = [
        tuple(f.unscaled(c) for c in own.tolist() if not pd.isna(c))
        for f, own in zip(features, step.categories_, strict=True)
    ]
    return [
        Feature(f.column, fill=own.index(f.fill) if f.fill in own else None, numbered=own)
        for f, own in zip(features, known, strict=True)
    ]


def _indicators(step: OneHotEncoder, j: int, feature: Feature) -> list[Feature]:
    """One for each common category of column j, and then one for all its rare categories."""

    def named(values: list[Any]) -> tuple[Any, ...]:
        return tuple(message("missing") if pd.isna(value) else feature.unscaled(value) for value in values)

    rare = step.infrequent_categories_[j] if hasattr(step, "infrequent_categories_") else None
    known, pooled = named(step.categories_[j].tolist()), named([] if rare is None else rare.tolist())
    dropped = None if step.drop_idx_ is None else step.drop_idx_[j]
    return [
        Feature(
            feature.name,
            fill=feature.fill,
            categories=group,
            other_categories=tuple(c for c in known if c not in group),
            takes_unseen=group == pooled and step.handle_unknown != "ignore",
        )
        for group in [(c,) for c in known if c not in pooled] + [pooled] * bool(pooled)
        if dropped is None or known[dropped] not in group
    ]


@trace.register
def _one_hot(step: OneHotEncoder, features: list[Feature]) -> list[Feature]:
    return [made for j, feature in enumerate(features) for made in _indicators(step, j, feature)]
