"""Figures for ensembles: the rows' weights in boosting, and attribute importances."""

import numpy as np
import pandas as pd

from dmlib.classification.adaboost import AdaBoost
from dmlib.plots.labels import names_down, panel_title
from dmlib.plots.plane import decision_regions
from dmlib.plots.style import INK, colour, figure, legend_below, marker
from dmlib.plots.trees import rectangles
from dmlib.text.messages import message


def boosting_round(model: AdaBoost, X: pd.DataFrame, y: pd.Series) -> None:
    """The tree and the weighted rows of the model's last round, beside the vote of all its rounds."""
    left, right = figure(1, 2, height=3.5, sharex=True, sharey=True)
    left.margins(0.14)
    right.margins(0.14)
    rectangles(model.estimators_[-1], X, y, ax=left, legend=False)
    for dots in list(left.collections):
        dots.remove()
    *_, weights, _ = model.staged_row_weights()
    points, areas = X.to_numpy(), 1100 * weights
    for k, label in enumerate(model.classes_):
        own = np.asarray(y == label)
        left.scatter(*points[own].T, s=areas[own], color=colour(k), marker=marker(k), lw=0)
    wrong = model.wrong_[-1]
    left.scatter(*points[wrong].T, s=2 * areas[wrong] + 120, fc="none", ec=INK, lw=1.2)
    decision_regions(model, X, y, ax=right, resolution=150)
    legend_below(right)
    left.set_title(message("Round {number}: weights and tree", number=len(model.estimators_)))
    right.set(title=message("Combined vote"), ylabel="")


def importances(table: pd.DataFrame, highlight: list[str]) -> None:
    """A panel of bars for each column of ``table``, whose rows are attributes, in the first column's order."""
    table = table.sort_values(table.columns[0])
    axes = np.ravel(figure(1, table.shape[1], height=0.9 + 0.24 * len(table), sharey=True))
    names_down(axes[0], table.index)
    marked = table.index.isin(highlight)
    for ax, (measure, values) in zip(axes, table.items(), strict=True):
        ax.barh(
            range(len(table)),
            values,
            color=[colour(int(m)) for m in marked],
            hatch=["//" * int(m) for m in marked],
        )
        ax.axvline(0, color=INK, lw=0.8)
        ax.set_xlabel(panel_title(ax, measure))
