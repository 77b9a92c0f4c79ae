"""Neighbourhoods, grid cells and Gaussian mixtures in the plane."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Circle, Rectangle

from dmlib.clustering.dbscan import NOISE
from dmlib.clustering.grid import GridClustering
from dmlib.clustering.mixture import Iteration
from dmlib.plots.clusters import mark_centres, scatter_clusters
from dmlib.plots.discriminant import ellipses
from dmlib.plots.labels import literal, panel_title, short
from dmlib.plots.plane import label_axes, two_columns
from dmlib.plots.style import BACKING, GREY, INK, colour, figure, legend_beside, marker, tint
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

DBSCAN_KINDS = (marked("core"), marked("border"), marked("noise"))


def neighbourhoods(X: pd.DataFrame, kinds: Any, radius: float, around: Iterable[Any]) -> Axes:
    """A few named rows, marked by their ``kinds``, with a circle around those named in ``around``."""
    ax, table, kinds = figure(), two_columns(X), np.asarray(kinds)
    points = table.to_numpy(float)
    for k, kind in enumerate(sorted(set(kinds))):
        label = translated(kind) if kind in DBSCAN_KINDS else literal(kind)
        ax.scatter(*points[kinds == kind].T, s=70, color=colour(k), marker=marker(k), label=label, zorder=3)
    for name, point in zip(short(ax, table.index, 16), points, strict=True):
        ax.annotate(name, point, xytext=(-14, 6), textcoords="offset points", bbox=BACKING)
    for name in around:
        ax.add_patch(Circle(tuple(table.loc[name]), radius, fill=False, color=GREY, ls="--"))
    label_axes(ax, table)
    ax.set_aspect("equal")
    ax.autoscale_view()
    legend_beside(ax)
    return ax


def radius_key(ax: Axes, radius: float, at: tuple[float, float]) -> None:
    """A disc of the size of a neighbourhood."""
    ax.add_artist(Circle(at, radius, facecolor="#00000018", edgecolor=INK, lw=1))


def grid_cells(model: GridClustering, X: Any) -> Axes:
    """The grid of a fitted model under its rows, with each dense cell in its cluster's colour."""
    ax = scatter_clusters(X, model.labels_)
    for cell, label in zip(model.cells_, model.cell_labels_, strict=True):
        if label != NOISE:
            corner = tuple(model.origin_ + cell * model.widths_)
            ax.add_patch(Rectangle(corner, *model.widths_, color=tint(colour(label), 0.3), lw=0, zorder=0))
    across, up = (model.origin_ + np.arange(model.n_intervals + 1)[:, None] * model.widths_).T
    ax.vlines(across, up[0], up[-1], color="#CCCCCC", lw=0.5, zorder=0.5)
    ax.hlines(up, across[0], across[-1], color="#CCCCCC", lw=0.5, zorder=0.5)
    return ax


def mixture_state(X: Any, state: Iteration) -> Axes:
    """The rows, coloured by their responsibilities, and each component's ellipse at two standard deviations."""
    ax, table, posteriors = figure(), two_columns(X), state.responsibilities
    points = table.to_numpy(float)
    blends = (posteriors @ to_rgba_array([colour(c) for c in range(posteriors.shape[1])])).clip(0, 1)
    for c, (mean, covariance) in enumerate(zip(state.mixture.means, state.mixture.covariances, strict=True)):
        members = posteriors.argmax(axis=1) == c
        ax.scatter(*points[members].T, s=18, c=blends[members], marker=marker(c), lw=0)
        ellipses(ax, mean, covariance, k=c)
    mark_centres(ax, state.mixture.means)
    low, high = points.min(axis=0), points.max(axis=0)
    across, up = np.transpose([low - 0.1 * (high - low), high + 0.1 * (high - low)])  # equal in all frames
    ax.set(xlim=across, ylim=up)
    label_axes(ax, table)
    return ax


def gallery(tables: Mapping[str, Any], labels: Mapping[str, Mapping[str, Any]]) -> np.ndarray:
    """A column of panels for each table and a row for each method, from ``labels[method][table]``."""
    axes = figure(
        len(labels), len(tables), height=1.95 * len(labels), squeeze=False, sharex=True, sharey=True
    )
    for row, (method, found) in zip(axes, labels.items(), strict=True):
        for ax, (name, table) in zip(row, tables.items(), strict=True):
            scatter_clusters(table, found[name], ax=ax, title=f"{method}, {name}")
            ax.title.set_fontsize(10)
            for dots in ax.collections:
                dots.set_sizes([6])
            ax.label_outer()
    return axes


def score_histograms(scores: pd.DataFrame, anomaly: np.ndarray) -> np.ndarray:
    """A panel for each column of positive outlier scores: the anomalies against the rest, on log scales."""
    axes = figure(1, scores.shape[1], height=3.1, sharey=True, squeeze=False)[0]
    bins = np.geomspace(scores.min(axis=None), scores.max(axis=None), 40)
    for ax, (name, score) in zip(axes, scores.items(), strict=True):
        ax.hist(score[~anomaly], bins, label=message("normal"))
        ax.hist(score[anomaly], bins, label=message("anomaly"), hatch="///", alpha=0.8)
        ax.set(title=panel_title(ax, name), xlabel=message("outlier score"), xscale="log", yscale="log")
    axes[0].set_ylabel(message("rows"))
    axes[0].legend()
    return axes
