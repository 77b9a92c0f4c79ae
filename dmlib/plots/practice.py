"""Figures for evaluating classifiers: one fold of cross-validation, confidence intervals, and a photograph's mask."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dmlib.plots.labels import literal, names_down, panel_title, whole_figure
from dmlib.plots.style import GREY, INK, colour, figure, legend_below, marker
from dmlib.text.messages import message


def fold(values: pd.Series, y: Any, held_out: Any, wrong: Any) -> Axes:
    """Rows along one attribute. The ``held_out`` rows are drawn higher, and the ``wrong`` ones are circled."""
    ax, x, y = figure(height=2.4), values.to_numpy(), np.asarray(y)
    level, wrong = np.asarray(held_out, dtype=int), np.asarray(wrong, dtype=bool)
    for k, label in enumerate(np.unique(y)):
        ax.scatter(
            x[y == label], level[y == label], 70, color=colour(k), marker=marker(k), label=literal(label)
        )
    ax.scatter(x[wrong], level[wrong], 330, facecolors="none", edgecolors=INK, label=message("misclassified"))
    ax.set_yticks([0, 1], [message("training"), message("held out")])
    ax.set(xlabel=panel_title(ax, values.name), ylim=(-0.5, 1.5))
    ax.locator_params("x", integer=True, nbins=20)
    ax.grid(axis="x")
    legend_below(ax)
    return ax


def intervals(tables: Mapping[str, pd.DataFrame]) -> np.ndarray:
    """A panel for each named table, with a line for each of its rows.

    A table has the columns ``accuracy``, ``low`` and ``high``, from 0 to 1, and ``contender``. The mark of a
    row is filled if ``contender`` is true. All the panels use the first table's order of rows.
    """
    names = next(iter(tables.values())).index
    axes = figure(1, len(tables), height=1.2 + 0.27 * len(names), sharey=True, squeeze=False)[0]
    names_down(axes[0], names)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        for i, row in enumerate(table.loc[names].itertuples()):
            ink, face = (colour(0), colour(0)) if row.contender else (GREY, "white")
            ax.plot([100 * row.low, 100 * row.high], [i, i], color=ink)
            ax.plot(100 * row.accuracy, i, "o", color=ink, markerfacecolor=face, markersize=5)
        ax.set_title(panel_title(ax, title))
        ax.locator_params("x", nbins=3, steps=[1, 3, 5, 10], integer=True)
        ax.grid(axis="y")
    axes[0].invert_yaxis()
    whole_figure(axes[0]).supxlabel(message("accuracy (%)"), size="medium")
    return axes


def mask(photo: np.ndarray, chosen: Any, title: str) -> np.ndarray:
    """A photograph beside its mask, which is white where ``chosen`` is true. ``chosen`` lists the pixels row by row."""
    height, width = photo.shape[:2]
    axes = figure(1, 2, height=0.5 + 2.6 * height / width)
    axes[0].imshow(photo)
    axes[1].imshow(np.reshape(chosen, (height, width)), cmap="gray", vmin=0, vmax=1)
    for ax, name in zip(axes, [message("photograph"), title], strict=True):
        ax.set_title(panel_title(ax, name))
        ax.set_axis_off()
    return axes
