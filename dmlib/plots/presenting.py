"""Figures for an audience: a few estimates with their intervals, and counts drawn with one mark for each case."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dmlib.plots.labels import grow, letters_across, names_down, wrapped
from dmlib.plots.style import BARE_LEGEND, INK, colour, figure, marker, tint

ROW = 10


def estimates(table: pd.DataFrame, label: str, stress: Collection[str] = (), digits: str = ".0f") -> Axes:
    """A bar from zero for each row of ``table``, whose columns are ``value``, ``low`` and ``high``.

    The rows named in ``stress`` are dark. Each value is written beside its interval, in the format ``digits``.
    """
    ax = figure(height=1.3 + 0.5 * len(table))
    places = np.arange(len(table))
    colours = [tint(colour(0), 0.8 if name in stress else 0.25) for name in table.index]
    ax.barh(places, table["value"], height=0.65, color=colours)
    ax.hlines(places, table["low"], table["high"], color=INK)
    for place, value, high in zip(places, table["value"], table["high"], strict=True):
        ax.annotate(f"{value:{digits}}", (high, place), (6, 0), textcoords="offset points", va="center")
    names_down(ax, table.index, letters=26, size=12)
    ax.set_xlabel(wrapped(label, letters_across(ax) + 6))
    ax.margins(x=0.12)
    ax.invert_yaxis()
    return ax


def icon_array(counts: Mapping[str, int]) -> Axes:
    """One mark for each case, ten in each row, with a shape and a colour for each group."""
    ax = figure(height=3.3)
    start = 0
    for k, (name, count) in enumerate(counts.items()):
        rows, columns = np.divmod(np.arange(start, start + count), ROW)
        ax.scatter(
            columns, -rows, s=150, color=colour(k), marker=marker(k), label=wrapped(f"{count} {name}", 24)
        )
        start += count
    grow(ax, sum(0.25 * (wrapped(name, 20).count("\n") + 2) for name in counts) - 3.3)
    ax.set_aspect("equal", anchor="W")
    ax.set_axis_off()
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=12, labelspacing=1.2, **BARE_LEGEND)
    return ax
