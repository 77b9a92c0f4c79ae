"""Figures for a project's report. Labels come from the user's table, and are drawn as plain text."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dmlib.plots.labels import names_down, panel_title, wrapped
from dmlib.plots.style import GREY, colour, figure
from dmlib.text.messages import message

MOST_BARS = 15


def _rows(index: pd.Index, xlabel: str, ylabel: str) -> Axes:
    ax = figure(height=max(2.2, 1.1 + 0.32 * len(index)))
    names_down(ax, index)
    ax.set(
        xlabel=panel_title(ax, xlabel),
        ylabel=wrapped(ylabel, max(20, 4 * len(index))),
        ylim=(len(index) - 0.4, -0.6),
    )
    ax.grid(axis="x")
    return ax


def bars(values: pd.Series, xlabel: str, ylabel: str) -> Axes:
    """The 15 largest values as horizontal bars, largest on top."""
    largest = values.nlargest(MOST_BARS)
    if len(values) > MOST_BARS:
        ylabel = message("{label} (top {shown} of {total})", label=ylabel, shown=MOST_BARS, total=len(values))
    ax = _rows(largest.index, xlabel, ylabel)
    ax.barh(range(len(largest)), largest, color=colour(0), height=0.65)
    return ax


def intervals(table: pd.DataFrame, xlabel: str, ylabel: str) -> Axes:
    """Each row's ``estimate`` as a dot, on a line from its ``low`` to its ``high``."""
    ax, places = _rows(table.index, xlabel, ylabel), np.arange(len(table))
    ax.hlines(places, table["low"], table["high"], color=colour(0))
    ax.plot(table["estimate"], places, "o", color=colour(0))
    return ax


def histogram(values: pd.Series) -> Axes:
    """The distribution of a numeric column."""
    ax = figure(height=3)
    ax.hist(values.dropna(), bins=30, color=colour(0))
    ax.set(xlabel=wrapped(values.name, 55), ylabel=message("rows"))
    return ax


def predictions(y: pd.Series, predicted: Any) -> Axes:
    """Predicted against actual values, with the line on which they would be equal."""
    ax = figure()
    ax.scatter(y, predicted, s=12, alpha=0.5, color=colour(0), linewidths=0)
    ax.axline((y.mean(), y.mean()), slope=1, color=GREY, lw=1, ls="--", label=message("no error"))
    ax.set_xlabel(wrapped(message("actual {name}", name=y.name), 55))
    ax.set_ylabel(wrapped(message("predicted {name}", name=y.name)))
    ax.legend(loc="upper left")
    return ax
