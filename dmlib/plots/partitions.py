"""Figures for finding, evaluating and describing a partition."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from dmlib.clustering.centres import nearest_centre, squared_errors
from dmlib.clustering.kmeans import KMeans
from dmlib.plots.clusters import scatter_clusters
from dmlib.plots.display import step_through
from dmlib.plots.labels import grow, letters_across, names_across, names_down, panel_title, short, wrapped
from dmlib.plots.neighbours import name_rows
from dmlib.plots.plane import mesh
from dmlib.plots.style import GREY, INK, colour, figure, tint, write
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notation import significant
from dmlib.validation import matrix

MOST_COLUMNS = 10


def name_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each row's name beside its point, and leave room for the names."""
    name_rows(ax, points)
    ax.margins(0.15)


def spokes(ax: Axes, X: Any, labels: np.ndarray, centres: Any) -> None:
    """Join each row to the centre of its cluster."""
    ends = np.stack([np.asarray(X), np.asarray(centres)[labels]], axis=1)
    ax.add_collection(LineCollection(list(ends), colors=[colour(c) for c in labels], lw=1.2, zorder=0.8))


def _nearest_regions(ax: Axes, centres: np.ndarray) -> None:
    """Shade each point of the plane with the colour of its nearest centre."""
    across, _, points = mesh(ax, 500)
    nearest = nearest_centre(points, centres).reshape(across.shape)
    tints = ListedColormap([tint(colour(c)) for c in range(len(centres))])
    limits: Any = {"vmin": -0.5, "vmax": len(centres) - 0.5, "extent": ax.axis()}
    ax.imshow(nearest, tints, origin="lower", interpolation="nearest", zorder=0, **limits)


def _half_steps(model: KMeans) -> Iterator[tuple[np.ndarray | None, np.ndarray, np.ndarray, str]]:
    """The labels, the centres that gave them, the centres now, and a caption, after each half of an iteration."""
    yield model.partition_, model.start_, model.start_, message("These are the starting centres.")
    for number, step in enumerate(model.iterations(), 1):
        if number == 1 and model.partition_ is None:
            template = marked("Iteration {number}: assign each row to its nearest centre. W = {cost:.1f}.")
        elif step.moved:
            template = marked(
                "Iteration {number}: assign. Rows that change cluster: {moved}. W = {cost:.1f}."
            )
        else:
            template = marked("Iteration {number}: no row changes cluster, so k-means stops. W = {cost:.1f}.")
        cost = squared_errors(model.X_, step.centres, step.labels).sum()
        yield (
            step.labels,
            step.centres,
            step.centres,
            message(template, number=number, moved=step.moved, cost=cost),
        )
        if step.moved:
            caption = message(
                "Iteration {number}: update each centre to its cluster's mean. W = {cost:.1f}.",
                number=number,
                cost=step.cost(model.X_),
            )
            yield step.labels, step.centres, step.means, caption


def kmeans_steps(model: KMeans, title: str, alt: str) -> None:
    """A step-through figure of a fit on two columns, with two frames for each iteration."""
    points = pd.DataFrame(model.X_, columns=getattr(model, "feature_names_in_", None))

    def draw(frame: tuple[np.ndarray | None, np.ndarray, np.ndarray, str]) -> str:
        labels, before, centres, caption = frame
        ax = scatter_clusters(points, labels, centres=centres, title=title)
        if labels is not None:
            _nearest_regions(ax, before)
        for old, new in zip(before, centres, strict=True):
            if (old != new).any():
                ax.annotate(
                    "", new, old, arrowprops={"arrowstyle": "->", "color": INK, "lw": 2, "shrinkB": 6}
                )
        return caption

    step_through(_half_steps(model), draw, alt)


def silhouette_bars(widths: pd.DataFrame, ax: Axes) -> None:
    """The rows' silhouette widths as bars, sorted within each cluster, with a dashed line at their mean."""
    top, gap, middles = 0, len(widths) // 30 + 1, {}
    for c, (name, rows) in enumerate(widths.groupby("cluster")["width"]):
        ax.fill_betweenx(top + np.arange(len(rows)), np.sort(rows)[::-1], color=colour(c), lw=0, step="mid")
        middles[str(name)], top = top + len(rows) / 2, top + len(rows) + gap
    ax.axvline(widths["width"].mean(), color=INK, ls="--", lw=1.2)
    ax.set_yticks(list(middles.values()), short(ax, middles, 16))
    ax.set(xlim=(min(-0.1, widths["width"].min()), 1), ylim=(top, -gap))
    ax.set(xlabel=message("silhouette width"), ylabel=message("cluster"))


def against_reference(observed: Mapping[int, float], references: pd.DataFrame, ax: Axes, title: str) -> None:
    """The silhouette at each k, and its range in ``references``: a row for each table, a column for each k."""
    ks = list(observed)
    ax.fill_between(
        ks, references.min(), references.max(), color=tint(GREY, 0.45), label=message("simulated reference")
    )
    ax.plot(ks, list(observed.values()), marker="o", label=message("real rows"))
    ax.set(
        xticks=ks, xlabel=message("clusters, k"), ylabel=message("silhouette"), title=panel_title(ax, title)
    )


def repainted(image: np.ndarray, palette: np.ndarray | None = None, labels: Any = None) -> None:
    """An image. With a palette and each pixel's index in it, the image in those colours, above their frequencies."""
    picture, strip = figure(2, 1, height=3.2, height_ratios=[14, 1])
    if palette is not None:
        image, counts = palette[labels].reshape(image.shape), np.bincount(labels, minlength=len(palette))
        order = palette.sum(axis=1).argsort()
        strip.barh(0, counts[order], left=counts[order].cumsum() - counts[order], color=palette[order] / 255)
    picture.imshow(image.round().astype(np.uint8), interpolation="nearest")
    picture.set_axis_off()
    strip.set_axis_off()


def heat_table(table: pd.DataFrame, title: str, style: str | None = None, height: float = 3.4) -> Axes:
    """A table with its cells shaded by size: in blue, or in red and blue if some are negative.

    ``style`` is a format such as ".1%". By default a number is rounded to three digits, but never in its whole part.
    A table with more columns than fit across the page is transposed, if it has fewer rows.
    """
    if table.shape[1] > max(len(table), MOST_COLUMNS):
        table = table.T
    ax = figure(height=height)
    values = matrix(table, gaps=True)
    limit = np.nanmax(abs(values))
    signed = np.nanmin(values) < 0
    shades = ax.imshow(values, "RdBu" if signed else "Blues", vmin=-limit * signed, vmax=limit, aspect="auto")
    for (i, j), value in np.ndenumerate(values):
        ink = "white" if abs(value) > 0.6 * limit else INK
        if table.shape[1] <= MOST_COLUMNS and not np.isnan(value):
            number = int(value) if value.is_integer() else value
            write(ax, j, i, format(number, style) if style else significant(number, 3), color=ink)
    if table.shape[1] > MOST_COLUMNS:  # the cells are too narrow for their numbers
        ax.figure.colorbar(shades, location="top")
        ax.set_yticks(range(len(table)), short(ax, table.index, 6))
        grow(ax, 0.2 * len(table) - 2)
    else:
        names_down(ax, table.index, letters=32 if table.shape[1] <= 5 else 22)
    names_across(ax, table.columns)
    room = letters_across(ax)
    ax.set(
        xlabel=wrapped(table.columns.name, room), ylabel=wrapped(table.index.name), title=wrapped(title, room)
    )
    return ax
