"""A pipeline's model in the units of the user's columns.

Where scaling does not change a method's answers, ``unscaled`` converts the fitted model. A method that measures
distances must keep its scaled values: ``scaling_steps`` shows how they are made, and ``in_units`` converts the
rows and centres that its working displays.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from dmlib.classification.costs import MinimumCost
from dmlib.classification.discriminant import Discriminant, LinearDiscriminant, QuadraticDiscriminant
from dmlib.classification.linear import LeastSquaresClassifier, LinearClassifier
from dmlib.classification.logistic import LogisticRegression
from dmlib.classification.naive_bayes import NaiveBayes
from dmlib.clustering.grid import GridClustering
from dmlib.features import Feature
from dmlib.regression import LinearRegression
from dmlib.text.blocks import Block, Step, Text, first_lines
from dmlib.text.messages import message
from dmlib.text.notation import significant
from dmlib.validation import column_names

MOST_COLUMNS = 30


def features_of(model: Any) -> list[Feature]:
    """What each of the model's columns means. Outside a pipeline, it is the user's column itself."""
    return getattr(model, "features_", None) or [Feature(name) for name in column_names(model)]


def is_scaled(model: Any) -> bool:
    return any(feature.is_scaled for feature in getattr(model, "features_", []))


def shifts_and_scales(model: Any) -> np.ndarray:
    """Two rows, m and s, such that the model receives (x − m) / s."""
    return np.array([(feature.shift, feature.scale) for feature in features_of(model)], dtype=float).T


def in_units(model: Any, points: np.ndarray) -> np.ndarray:
    """Rows or centres of the model, before scaling. What is only the rounding error of the shift becomes 0."""
    shifts, scales = shifts_and_scales(model)
    values = points * scales + shifts
    return np.where(np.abs(values) < 1e-12 * np.abs(shifts), 0, values)


def weights_in_units(model: Any, weights: np.ndarray, intercepts: Any) -> tuple[np.ndarray, Any]:
    r"""Weights and intercepts that give the same sums without scaling: :math:`w (x - m) / s = (w/s) x - w m/s`."""
    shifts, scales = shifts_and_scales(model)
    return weights / scales, intercepts - (weights / scales) @ shifts


def scaling_steps(model: Any, received: np.ndarray | None = None) -> Iterator[Block]:
    """How each scaled column is made and, given a row that the model ``received``, its values before and after."""
    features = features_of(model)
    shifts, scales = shifts_and_scales(model)
    columns = {
        message("subtract"): np.where(np.abs(shifts) < 1e-12 * scales, 0, shifts),
        message("divide by"): scales,
    }
    if received is not None:
        columns = {
            message("value"): in_units(model, received),
            **columns,
            message("scaled value"): received.round(10),
        }
    lines = [
        [feature.name, *(significant(value, 6) for value in values)]
        for feature, *values in zip(features, *columns.values(), strict=True)
        if feature.is_scaled
    ]
    yield Step("The pipeline scales the columns")
    yield from first_lines([message("column"), *columns], lines, MOST_COLUMNS, len(lines))
    yield Text(
        "Distances and other calculations below use the scaled values. "
        "A value under a column's own name is in that column's units."
    )


@singledispatch
def unscaled(model: Any) -> Any:
    """A copy that gives the same answers on the columns before scaling; or the model, if no copy can."""
    return model


def _converted(model: Any, **attributes: Any) -> Any:
    if not is_scaled(model):
        return model
    result = copy(model)
    vars(result).update(attributes, features_=[replace(f, shift=0, scale=1) for f in model.features_])
    return result


@unscaled.register
def _under_costs(model: MinimumCost) -> Any:
    method = unscaled(model.estimator_)
    return model if method is model.estimator_ else _converted(model, estimator_=method)


def _linear(model: LinearClassifier | LinearRegression, **attributes: Any) -> Any:
    weights, intercepts = weights_in_units(model, model.coef_, model.intercept_)
    return _converted(model, coef_=weights, intercept_=intercepts, **attributes)


@unscaled.register
def _regression(model: LinearRegression) -> Any:
    return _linear(model, points_=in_units(model, model.points_))


@unscaled.register
def _least_squares(model: LeastSquaresClassifier) -> Any:
    shifts, scales = shifts_and_scales(model)[:, model.columns_]
    return _linear(
        model,
        means_=model.means_ * scales + shifts,
        scatter_=model.scatter_ * np.outer(scales, scales),
        cross_products_=model.cross_products_ * scales[:, None],
    )


@unscaled.register
def _logistic(model: LogisticRegression) -> Any:
    """Newton's method takes the same steps in any units. The matrix A turns (1, scaled row) into (1, row).

    The intercept's standard error would need the covariances of the weights, which the model does not keep.
    """
    shifts, scales = shifts_and_scales(model)[:, model.columns_]
    A = np.diag(np.r_[1, scales])
    A[1:, 0] = shifts
    for_all_classes, errors = block_diag(*[A] * (len(model.classes_) - 1)), model.standard_errors_
    return _linear(
        model,
        path_=model.path_ @ np.linalg.inv(A),
        first_gradient_=for_all_classes @ model.first_gradient_,
        first_information_=for_all_classes @ model.first_information_ @ for_all_classes.T,
        standard_errors_=None if errors is None else errors / np.r_[np.nan if shifts.any() else 1, scales],
        penalises_scaled_weights_=np.isfinite(model.C),
    )


@unscaled.register
def _naive_bayes(model: NaiveBayes) -> Any:
    old, scales = model.gaussians_, shifts_and_scales(model)[1]
    new = replace(old, means=in_units(model, old.means), squares=old.squares * scales**2)
    return _converted(model, gaussians_=new)


def _discriminant(model: Discriminant, **attributes: Any) -> Any:
    shifts, scales = shifts_and_scales(model)[:, model.columns_]
    covariances = [S.rescaled(scales) for S in model.class_covariances_]
    return _converted(
        model, means_=model.means_ * scales + shifts, class_covariances_=covariances, **attributes
    )


@unscaled.register
def _linear_discriminant(model: LinearDiscriminant) -> Any:
    scales = shifts_and_scales(model)[1, model.columns_]
    return _discriminant(model, scalings_=model.scalings_ / scales[:, None])


@unscaled.register
def _quadratic_discriminant(model: QuadraticDiscriminant) -> Any:
    scales = shifts_and_scales(model)[1, model.columns_]
    return _discriminant(model, log_determinants_=model.log_determinants_ + np.log(scales**2).sum())


@unscaled.register
def _grid(model: GridClustering) -> Any:
    scales = shifts_and_scales(model)[1]
    return _converted(model, origin_=in_units(model, model.origin_), widths_=model.widths_ * scales)
