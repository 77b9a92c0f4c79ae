"""Figures for principal component analysis."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dmlib.plots.display import step_through
from dmlib.plots.labels import names_down, short
from dmlib.plots.plane import label_axes, scatter_classes, shadows
from dmlib.plots.style import GREY, INK, colour, figure, legend_below
from dmlib.reduction import PCA
from dmlib.text.messages import message

ARROW = {"arrowstyle": "->", "color": INK, "shrinkA": 0, "shrinkB": 0}


def _attributes(model: PCA) -> list[str]:
    names = getattr(model, "feature_names_in_", [f"x{j + 1}" for j in range(len(model.mean_))])
    return list(map(str, names))


def _title(model: PCA, j: int) -> str:
    return f"PC{j + 1} ({model.explained_variance_ratio_[j]:.1%})"


def scree(model: PCA) -> np.ndarray:
    """Two panels: every component's eigenvalue, and the cumulative proportion of the variance."""
    axes, values = figure(1, 2, height=3.2), model.eigenvalues_
    numbers = np.arange(1, len(values) + 1)
    axes[0].plot(numbers, values, marker="o", ms=5, label=message("the data"))
    axes[0].set(xlabel=message("component"), ylabel=message("eigenvalue (variance)"), ylim=(0, None))
    axes[1].plot(numbers, 100 * values.cumsum() / values.sum(), marker="o", ms=5)
    axes[1].set(xlabel=message("components kept"), ylabel=message("variance kept (%)"), ylim=(0, 104))
    for ax in axes:
        ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        ax.grid(axis="y")
    return axes


def loadings(model: PCA, n_components: int = 3) -> np.ndarray:
    """A panel of bars for each of the first components, with a bar for each attribute."""
    shown, names = model.components_[:n_components], _attributes(model)
    height = 1.1 + 0.23 * len(names)
    axes = figure(1, len(shown), height=height, sharex=True, sharey=True, squeeze=False)[0]
    names_down(axes[0], names, letters=26)
    long_names = max(map(len, names)) > 20
    for j, (ax, weights) in enumerate(zip(axes, shown, strict=True)):
        ax.barh(range(len(names)), weights, color=[colour(int(weight < 0)) for weight in weights])
        ax.axvline(0, color=GREY, lw=0.8)
        ax.set(
            title=_title(model, j).replace(" ", "\n" if long_names else " "),
            xlabel=message("loading"),
            ylim=(len(names) - 0.4, -0.6),
        )
    return axes


def scores(model: PCA, X: Any, y: Any = None, *, pair: tuple[int, int] = (1, 2), **scatter: Any) -> Axes:
    """The rows' scores on a ``pair`` of components, counted from 1, with a colour for each class in ``y``.

    Other options go to :func:`~dmlib.plots.scatter_classes`.
    """
    if not 1 <= min(pair) <= max(pair) <= model.n_components_:
        raise ValueError(
            message(
                "Components {pair} cannot be drawn: the model has 1 to {count}.",
                pair=pair,
                count=model.n_components_,
            )
        )
    values = np.asarray(model.transform(X))
    table = pd.DataFrame({_title(model, j - 1): values[:, j - 1] for j in pair})
    return scatter_classes(
        table, np.zeros(len(table)) if y is None else y, **{"legend": y is not None, **scatter}
    )


def _spread(heights: np.ndarray, gap: float) -> np.ndarray:
    """Heights in the same order and around the same mean, moved to be at least ``gap`` apart."""
    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    moved = np.maximum.accumulate(heights[order] - steps) + steps
    return (moved - (moved.sum() - heights.sum()) / max(len(heights), 1))[np.argsort(order)]


def biplot(model: PCA, X: Any, y: Any = None, *, most: int = 15) -> Axes:
    """The scores on the first two components, and an arrow for each attribute's two loadings.

    All the arrows are multiplied by one factor, to fill the figure. Only the ``most`` longest are drawn.
    """
    ax = scores(model, X, y, ax=figure(height=4), legend=False)
    for dots in ax.collections:
        dots.set_alpha(0.4)
    radius, weights = abs(np.asarray(model.transform(X))[:, :2]).max(), model.components_[:2].T
    longest = np.argsort(-np.hypot(*weights.T), kind="stable")[:most]
    tips, names = 0.85 * radius * weights[longest] / abs(weights).max(), np.array(_attributes(model))[longest]
    names = np.array(short(ax, names, 22))
    for side, here in [(-1, tips[:, 0] < 0), (1, tips[:, 0] >= 0)]:
        heights, edge = (
            _spread(tips[here, 1], 0.13 * radius),
            abs(tips[here, 0]).max(initial=0) + 0.1 * radius,
        )
        for tip, name, height in zip(tips[here], names[here], heights, strict=True):
            ax.annotate("", tip, (0, 0), arrowprops=ARROW)
            ax.plot([tip[0], side * edge], [tip[1], height], color=GREY, lw=0.8, ls=":")
            ax.text(side * edge, height, name, ha="left" if side > 0 else "right", va="center", size=10)
    ax.set(xlim=(-1.75 * radius, 1.6 * radius), ylim=(-1.05 * radius, 1.05 * radius), aspect="equal")
    if y is not None:
        legend_below(ax, getattr(y, "name", None))
    return ax


def projection_steps(table: pd.DataFrame, angles: Iterable[float], alt: str, still: int = -1) -> None:
    """Rotate a line through the mean of a two-column table, and show the variance of the rows' projections on it."""
    mean, centred = table.mean().to_numpy(), (table - table.mean()).to_numpy()
    radius, total, all_angles = 1.15 * np.hypot(*centred.T).max(), table.var().sum(), np.linspace(0, 180, 181)

    def direction(degrees: Any) -> np.ndarray:
        return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])

    def draw(angle: float) -> str:
        plane, curve = figure(1, 2, height=3, width_ratios=[4, 3])
        w = direction(angle)
        projections, variance = shadows(plane, table.to_numpy(), mean, w, radius), (centred @ w).var(ddof=1)
        plane.scatter(*projections.T, color=colour(1), marker="D", s=30, zorder=3)
        plane.scatter(*table.to_numpy().T, color=colour(0), s=55, zorder=2)
        label_axes(plane, table)
        curve.plot(all_angles, (centred @ direction(all_angles)).var(axis=0, ddof=1), color=GREY)
        curve.scatter(angle, variance, color=colour(1), marker="D", s=55, zorder=3)
        curve.set(
            xlabel=message("angle (degrees)"),
            ylabel=message("variance of the projections"),
            ylim=(0, total),
            xticks=all_angles[::45],
        )
        return message(
            "At {angle:g}°, the variance kept is {kept:.2f}, and the variance lost is {lost:z.2f}.",
            angle=angle,
            kept=variance,
            lost=total - variance,
        )

    step_through(angles, draw, alt, still)
