"""Clusters in the plane of two attributes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from dmlib.plots.labels import literal, panel_title
from dmlib.plots.plane import label_axes, two_columns
from dmlib.plots.style import GREY, INK, colour, figure, legend_beside, marker
from dmlib.text.messages import message

NOISE_GREY = "#888888"


def mark_centres(ax: Axes, centres: Any) -> None:
    """Draw each cluster's centre as a large cross in its colour, with a white outline."""
    outline = [withStroke(linewidth=4, foreground="white")]
    for k, (x, y) in enumerate(np.asarray(centres)):
        ax.scatter(x, y, s=150, marker="X", color=colour(k), ec=INK, lw=1.3, zorder=5, path_effects=outline)


def scatter_clusters(
    X: Any,
    labels: Any = None,
    *,
    centres: Any = None,
    ax: Axes | None = None,
    title: str | None = None,
    legend: bool = False,
    equal: bool = True,
) -> Axes:
    """The rows of a two-column table, with a colour and a shape for each cluster.

    The label -1 is noise, drawn as grey crosses; without ``labels``, all rows are grey dots. With ``equal``,
    a unit is as long on one axis as on the other, so that the figure does not distort distances.
    """
    ax, table = ax or figure(), two_columns(X)
    (across, up), size = table.to_numpy(float).T, 60 if len(table) <= 40 else 14 if len(table) <= 700 else 8
    if labels is None:
        ax.scatter(across, up, s=size, color=GREY, lw=0)
    else:
        labels = np.asarray(labels)
        if (noise := labels == -1).any():
            ax.scatter(
                across[noise], up[noise], s=size, color=NOISE_GREY, marker="x", lw=1, label=message("noise")
            )
        for position, label in enumerate(sorted(pd.unique(labels[~noise]))):
            k, rows = label if labels.dtype.kind in "iu" else position, labels == label
            ax.scatter(
                across[rows], up[rows], s=size, color=colour(k), marker=marker(k), lw=0, label=literal(label)
            )
    if centres is not None:
        mark_centres(ax, centres)
    label_axes(ax, table)
    ax.set(title=panel_title(ax, title))
    if equal:
        ax.set_aspect("equal")
    if legend:
        legend_beside(ax, message("cluster"))
    return ax
