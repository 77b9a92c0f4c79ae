"""Figures for the nearest neighbours of a point in the plane."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from scipy.spatial import Voronoi

from dmlib.classification.knn import KNN
from dmlib.plots.labels import short
from dmlib.plots.plane import decision_regions, scatter_classes
from dmlib.plots.style import GREY, INK, colour, figure, tint


def _equal_scales(ax: Axes, X: pd.DataFrame) -> None:
    """Use the same scale on both axes, so that distances are not distorted."""
    margin = (X.max() - X.min()).max() * (0.2 if len(X) < 20 else 0.03)
    xlim, ylim = zip(X.min() - margin, X.max() + margin, strict=True)
    ax.set(xlim=xlim, ylim=ylim, aspect="equal")


def neighbourhood(X: pd.DataFrame, y: Any, new: pd.DataFrame, k: int, *, regions: bool = False) -> Axes:
    """A new row, joined to its k nearest rows, inside the smallest circle that contains them.

    With ``regions``, the background shows what kNN predicts everywhere else.
    """
    model, ax = KNN(k).fit(X, y), figure(height=3.2)
    _equal_scales(ax, X)
    if regions:
        decision_regions(model, X, y, new=new, ax=ax, resolution=220)
    else:
        scatter_classes(X, y, new=new, ax=ax)
    near, centre = model.neighbours(new), new[X.columns].to_numpy(float)[0]
    for point in X.to_numpy(float)[near["position"]]:
        ax.plot(*zip(centre, point, strict=True), color=GREY, lw=0.7, zorder=0.8)
    ax.add_patch(Circle(tuple(centre), near["distance"].max(), fill=False, color=INK, ls="--"))
    return ax


def name_rows(ax: Axes, X: pd.DataFrame) -> None:
    """Write each row's name beside its point."""
    for name, point in zip(short(ax, X.index, 16), X.to_numpy(), strict=True):
        ax.annotate(name, point, xytext=(6, 5), textcoords="offset points")


def voronoi(X: pd.DataFrame, y: Any, *, new: Any = None, ax: Axes | None = None) -> Axes:
    """The Voronoi diagram of the rows. Each cell has the colour of its row's class."""
    ax, points = scatter_classes(X, y, new=new, ax=ax), X.to_numpy(float)
    far = points.mean(axis=0) + 10 * np.ptp(points, axis=0).max() * np.array(
        [[1, 0], [0, 1], [-1, 0], [0, -1]]
    )
    cells = Voronoi(np.vstack([points, far]))  # four distant points close the outer cells
    for region, k in zip(cells.point_region, pd.factorize(np.asarray(y), sort=True)[0], strict=False):
        ax.fill(*cells.vertices[cells.regions[region]].T, fc=tint(colour(k)), ec=GREY, lw=0.8, zorder=0)
    _equal_scales(ax, X)
    return ax
