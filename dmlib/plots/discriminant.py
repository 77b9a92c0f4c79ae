"""Figures for discriminant analysis: a covariance as an ellipse, and classes projected on a line."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dmlib.classification.discriminant import LinearDiscriminant, QuadraticDiscriminant
from dmlib.plots.labels import literal
from dmlib.plots.plane import scatter_classes, shadows
from dmlib.plots.style import colour, figure, legend_below, line_style
from dmlib.text.messages import message


def ellipses(ax: Axes, mean: Any, covariance: Any, distances: Sequence[float] = (2,), k: int = 0) -> None:
    """The points at these Mahalanobis distances from a mean, in the colour and dashes of the k-th class."""
    angles = np.linspace(0, 2 * np.pi, 200)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) @ np.linalg.cholesky(covariance).T
    for distance in distances:
        ax.plot(*(np.asarray(mean) + distance * outline).T, color=colour(k), ls=line_style(k), lw=1.5)


def class_ellipses(
    model: LinearDiscriminant | QuadraticDiscriminant, ax: Axes, distances: Sequence[float] = (2,)
) -> None:
    """The ellipses of each class's Gaussian density, for a model that was fitted on two columns."""
    for k, mean in enumerate(model.means_):
        covariance = model.covariance_ if isinstance(model, LinearDiscriminant) else model.covariances_[k]
        ellipses(ax, mean, covariance, distances, k)


def projection(X: pd.DataFrame, y: pd.Series, direction: np.ndarray) -> None:
    """Rows in a plane with a line through their mean, some of their projections, and a histogram of them all."""
    plane, along = figure(1, 2, height=3.3, width_ratios=[4, 3])
    centre, unit = X.mean().to_numpy(), direction / np.linalg.norm(direction)
    positions = (X - centre) @ unit
    # The quantile stops an outlier from making the other rows too small to see.
    reach = 1.05 * np.quantile(np.linalg.norm(X - centre, axis=1), 0.99)
    scatter_classes(X, y, ax=plane, legend=False)
    shadows(plane, X.to_numpy()[::8], centre, unit, reach)
    bins = np.linspace(-reach, reach, 41)
    for k, (label, values) in enumerate(positions.groupby(y)):
        along.hist(values, bins, color=colour(k), alpha=0.25)
        along.hist(
            values, bins, color=colour(k), histtype="step", ls=line_style(k), lw=1.5, label=literal(label)
        )
    along.set(xlabel=message("position on the line"), ylabel=message("rows"), ylim=(0, 0.2 * len(X)))
    legend_below(along)
