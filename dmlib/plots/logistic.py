"""Figures for least squares and logistic regression."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from dmlib.classification.logistic import LogisticRegression
from dmlib.classification.newton import log_probabilities
from dmlib.plots.labels import names_down
from dmlib.plots.plane import axis_title, with_unit
from dmlib.plots.style import GREY, INK, colour, figure, marker
from dmlib.text.messages import message


def outcomes(x: pd.Series, y: Any, *, ax: Axes | None = None) -> Axes:
    """Rows of class 0 and of class 1 along one attribute, with a dotted line at one half."""
    ax = ax or figure(height=3.3)
    size, alpha = (55, 1.0) if len(x) <= 40 else (14, 0.25)
    for k in (0, 1):
        values = x[np.asarray(y) == k]
        ax.scatter(
            values, [k] * len(values), s=size, alpha=alpha, color=colour(k), marker=marker(k), lw=0, zorder=3
        )
    ax.axhline(0.5, color=GREY, ls=":", lw=1)
    ax.set(xlabel=axis_title(x.name), ylabel=message("class, or its probability"))
    return ax


def newton_path(model: LogisticRegression, x: pd.Series, y: Any, steps: int, ax: Axes) -> None:
    """Contours of the log-likelihood over the intercept and one weight, with the first steps of a fit."""
    path = model.path_[:, 0]
    low, high = np.outer([-0.25, 2], path[-1])
    b, w = np.meshgrid(*np.linspace(low, high, 80).T)
    X = np.column_stack([np.ones(len(x)), x])
    logs = (log_probabilities(beta[None], X) for beta in np.c_[b.ravel(), w.ravel()])
    values = np.reshape([np.choose(np.asarray(y), log).sum() for log in logs], b.shape)
    levels = model.log_likelihoods_[-1] - np.array([16, 8, 4, 1.5, 0.5, 0.1])
    ax.contour(b, w, values, levels, colors=GREY, linewidths=0.7, linestyles="-")
    ax.plot(*path[-1], marker="+", markersize=13, markeredgewidth=2, color=INK, zorder=4)
    ax.plot(*path[: steps + 1].T, color=colour(2), marker="o", markersize=5)
    ax.set(xlabel=message("intercept $b$"), ylabel=message("weight $w$"), title=message("Log-likelihood"))


def odds_ratios(summary: pd.DataFrame) -> Axes:
    """The odds ratios of a two-class ``summary()``, each with its 95% interval, on a logarithmic scale."""
    table = summary.iloc[1:].sort_values("odds ratio")  # not for users
    ax, rows = figure(height=1 + 0.3 * len(table)), range(len(table))
    ax.hlines(rows, table["low"], table["high"], color=colour(0))
    ax.scatter(table["odds ratio"], rows, color=colour(0))
    ax.axvline(1, color=GREY, ls=":")
    names_down(ax, [with_unit(name) for name in table.index])
    ax.set(xscale="log", xlabel=message("odds ratio, with 95% interval"), ylabel=message("attribute"))
    ax.xaxis.set_major_locator(LogLocator(2))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    return ax
