"""Figures for reports on clusters, rules and outliers. A user's names are wrapped, and drawn as plain text."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from dmlib.plots.labels import grow, literal, names_down, wrapped
from dmlib.plots.style import (
    GREY,
    INK,
    colour,
    figure,
    legend_below,
    line_style,
    marker,
    tint,
    write,
)
from dmlib.text.messages import message

MOST_NAMES = 15


def _named_rows(index: pd.Index, margin: float) -> Axes:
    """Axes with a row for each name, tall enough to show every name in full."""
    ax = figure(height=margin)
    names_down(ax, index, size=9)
    grow(ax, margin - 0.9)
    return ax


def named_bars(values: pd.Series, xlabel: str) -> Axes:
    """The 15 largest values as horizontal bars, largest on top."""
    largest = values.nlargest(MOST_NAMES)
    ax = _named_rows(largest.index, margin=0.9)
    ax.barh(range(len(largest)), largest, color=colour(0), height=0.65)
    ax.set(xlabel=wrapped(xlabel, 34), xlim=(0, None), ylim=(len(largest) - 0.4, -0.6))
    ax.grid(axis="x")
    return ax


def twin_comparison(comparison: pd.DataFrame, xlabel: str) -> np.ndarray:
    """A panel for each method of ``compare_with_twins``, whose candidates are named (setting, method)."""
    methods = comparison.index.unique(1)
    axes = figure(1, len(methods), height=3.2, sharey=True, squeeze=False)[0]
    for ax, method in zip(axes, methods, strict=True):
        rows = comparison.xs(method, level=1)
        places = list(map(str, rows.index))
        ax.plot(places, rows["silhouette"], "o-", color=colour(0), label=message("real rows"))
        spread = 2 * rows["twins_sd"]
        ax.errorbar(
            places, rows["twins"], spread, fmt="s--", color=GREY, label=message("simulated twins (±2 sd)")
        )
        ax.set(title=literal(method), xlabel=xlabel)
    axes[0].set_ylabel(message("mean silhouette"))
    legend_below(axes[0])
    return axes


def profiles(means: pd.DataFrame) -> Axes:
    """Standardised means, given with a row for each cluster. It shows the 15 attributes that differ most."""
    shown = means[(means.max() - means.min()).nlargest(MOST_NAMES).index].T
    ax, limit = _named_rows(shown.index, margin=1.1), max(2, shown.abs().max(axis=None))
    ax.imshow(shown, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    for (i, j), value in np.ndenumerate(shown):
        ink = "white" if abs(value) > 0.6 * limit else INK
        write(ax, j, i, f"{value:z.1f}", color=ink, size=10 if len(means) <= 6 else 7)
    ax.set_xticks(range(len(means)), map(literal, means.index))
    ax.set(xlabel=message("cluster"))
    ax.figure.suptitle(message("Mean of each cluster, after scaling"), size=11)
    return ax


def rule_lifts(lifts: pd.DataFrame, min_lift: float) -> Axes:
    """Each rule, named by the index, with its ``training``, ``shuffled`` and test ``lift``, ``low`` to ``high``."""
    names = [wrapped(name, 72) for name in lifts.index]
    places = np.cumsum([name.count("\n") + 2.4 for name in names])
    ax = figure(height=1.2 + 0.15 * places[-1])
    positive = lifts.where(lifts > 0)
    ax.plot(positive["lift"], places, "o", color=colour(0), label=message("test"))
    ax.plot(positive["training"], places, "^", color=colour(1), mfc="none", label=message("training"))
    ax.plot(positive["shuffled"], places, "x", color=GREY, label=message("shuffled"))
    ax.axvline(min_lift, color=GREY, lw=1, ls="--", label=message("required"))
    left, right = min(positive.min(axis=None), 1) / 1.2, max(positive.max(axis=None), min_lift, 2) * 1.2
    ax.hlines(places, left, right, color=tint(GREY), lw=1, zorder=0)
    ax.hlines(places, lifts["low"].clip(left), lifts["high"], color=colour(0))
    for name, place in zip(names, places, strict=True):
        backing = {"fc": "white", "ec": "none", "pad": 0.5}
        ax.text(
            0.01, place - 0.55, name, transform=ax.get_yaxis_transform(), size=8, va="bottom", bbox=backing
        )
    ax.set(
        xscale="log",
        xlim=(left, right),
        ylim=(places[-1] + 1, 0),
        yticks=[],
        xlabel=message("lift (logarithmic scale)"),
    )
    steps = (1, 2, 5) if right / left < 300 else (1,)
    ticks = [t for power in range(-3, 6) for step in steps if left <= (t := step * 10.0**power) <= right]
    ax.set_xticks(ticks, [f"{t:g}" for t in ticks])
    ax.xaxis.set_minor_formatter(NullFormatter())
    legend_below(ax)
    return ax


def score_tails(scores: dict[str, np.ndarray], threshold: float) -> Axes:
    """For each named set of outlier scores, the percentage of its rows that reach each score."""
    ax = figure(height=3.4)
    for k, (name, values) in enumerate(scores.items()):
        reached = 100 * np.arange(len(values), 0, -1) / len(values)
        ax.step(np.sort(values), reached, color=colour(k), ls=line_style(k), label=name)
    ax.axvline(threshold, color=GREY, lw=1, label=message("threshold"))
    ax.set(yscale="log", xlabel=message("outlier score"), ylabel=message("rows with at least this score (%)"))
    ax.yaxis.set_major_formatter("{x:g}")
    legend_below(ax)
    return ax


def detection_curves(found: pd.DataFrame) -> Axes:
    """The proportion of outliers that each detector (a column) finds at each alarm rate (the index)."""
    ax = figure(height=3.4)
    for k, (name, values) in enumerate(found.items()):
        ax.plot(100 * found.index, 100 * values, color=colour(k), marker=marker(k), label=literal(name))
    ax.set(xlabel=message("planned alarm rate (%)"), ylabel=message("outliers found (%)"), ylim=(0, 103))
    ax.legend()
    return ax
