"""Figures for hierarchical clustering: dendrograms, and the merges one at a time."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle

from dmlib.clustering.agnes import Agnes, Stage
from dmlib.clustering.hierarchy import Hierarchy, branches
from dmlib.plots.display import step_through
from dmlib.plots.labels import key, names_across, short, wrapped
from dmlib.plots.style import COLOURS, GREY, INK, box, colour, figure, marker, tint, write
from dmlib.text.messages import message

MOST_NAMES = 30
MOST_CLASSES = 12


def _leaf_order(model: Hierarchy) -> np.ndarray:
    """The rows' positions in X, as the dendrogram has them from left to right."""
    for left, right, _ in branches(model.linkage_):
        order = np.concatenate([left, right])
    return order


def _nodes(model: Hierarchy) -> tuple[np.ndarray, np.ndarray]:
    """The position of each cluster, and one of its rows. A cluster is drawn midway between its parts, at its height."""
    n = len(model.labels_)
    places, rows = np.zeros((2 * n - 1, 2)), np.arange(2 * n - 1)
    places[_leaf_order(model), 0], places[n:, 1] = np.arange(n), model.linkage_[:, 2]
    for new, (a, b) in enumerate(model.linkage_[:, :2].astype(int), start=n):
        places[new, 0], rows[new] = (places[a, 0] + places[b, 0]) / 2, rows[a]
    return places, rows


def _brackets(model: Hierarchy, places: np.ndarray) -> Iterator[list[tuple[float, float]]]:
    for a, b, height, _ in model.linkage_:
        (left, left_top), (right, right_top) = places[int(a)], places[int(b)]
        yield [(left, left_top), (left, height), (right, height), (right, right_top)]


def _draw_merges(ax: Axes, model: Hierarchy, colours: list[str]) -> None:
    """The lowest merges, one for each colour given, on axes that are large enough for the whole tree."""
    n, top = len(model.labels_), model.linkage_[-1, 2] or 1
    brackets = list(_brackets(model, _nodes(model)[0]))[: len(colours)]
    ax.add_collection(LineCollection(brackets, colors=colours, linewidths=2 if n <= MOST_NAMES else 0.9))
    ax.set(
        xlim=(-0.5 - n / 100, n - 0.5 + n / 100), ylim=(0, 1.06 * top), xticks=[], ylabel=message("height")
    )
    ax.set_xlabel(message("object") if n <= MOST_NAMES else message("{count} rows", count=n))
    if n <= MOST_NAMES:
        names_across(ax, [model.row_names_[row] for row in _leaf_order(model)])


def _cut(ax: Axes, model: Hierarchy, k: int) -> None:
    """A dashed line that gives k clusters, with each cluster's number where the line crosses its branch."""
    (places, rows), labels, n = _nodes(model), model.cut(k), len(model.labels_)
    level = np.r_[0, model.linkage_[:, 2], 1.06 * model.linkage_[-1, 2]][n - k : n - k + 2].mean()
    ax.axhline(level, color=INK, lw=1, ls="--")
    tops = [int(node) for node in model.linkage_[n - k :, :2].ravel() if node < 2 * n - k]
    for node in tops if k <= len(COLOURS) else []:
        label = labels[rows[node]]
        write(ax, places[node, 0], level, label, size=10, bbox=box(colour(label), 0, "circle,pad=0.15"))


def _class_marks(ax: Axes, model: Hierarchy, classes: Any) -> None:
    """Under the leaves, a line of marks for each known class, with one mark for each of its rows."""
    codes, names = pd.factorize(np.asarray(classes), sort=True)
    if len(codes) != len(model.labels_) or len(names) > MOST_CLASSES:
        raise ValueError(
            message(
                "classes needs a label for each row, and at most {limit} different labels.",
                limit=MOST_CLASSES,
            )
        )
    top = ax.get_ylim()[1]
    levels, codes = -0.075 * top * np.arange(1, len(names) + 1), codes[_leaf_order(model)]
    known = np.flatnonzero(codes >= 0)
    ax.vlines(known, levels[codes[known]] - 0.025 * top, levels[codes[known]] + 0.025 * top, color=INK, lw=1)
    ticks = [tick for tick in ax.get_yticks() if 0 <= tick <= top]
    ax.set_yticks([*levels, *ticks], [*short(ax, names, 16), *(f"{tick:g}" for tick in ticks)])
    ax.set_ylim(levels[-1] - 0.05 * top, top)


def dendrogram(
    model: Hierarchy, *, ax: Axes | None = None, n_clusters: int | None = None, classes: Any = None
) -> Axes:
    """The tree of a fitted ``Agnes`` or ``Diana``. Up to 30 rows are named.

    ``n_clusters`` draws the cut that gives this many clusters, and colours and numbers them as ``model.cut`` does.
    ``classes``, a known label for each row, adds a line of marks for each class under the leaves.
    """
    ax, n = ax or figure(), len(model.labels_)
    colours = [INK if n_clusters is None else GREY] * (n - 1)
    if n_clusters is not None:
        below = _nodes(model)[1][n : 2 * n - n_clusters]
        colours[: len(below)] = map(colour, model.cut(n_clusters)[below])
    _draw_merges(ax, model, colours)
    if n_clusters is not None:
        _cut(ax, model, n_clusters)
    if classes is not None:
        _class_marks(ax, model, classes)
    return ax


def _stage_table(ax: Axes, names: list[str], stage: Stage) -> None:
    m, n = len(names), sum(map(len, stage.clusters))
    for j, i in combinations(range(m), 2):
        chosen = (j, i) == (stage.a, stage.b)
        ax.add_patch(
            Rectangle((j - 0.5, i - 0.5), 1, 1, fc=tint(colour(chosen), 0.12 + 0.3 * chosen), ec="white")
        )
        weight, size = "bold" if chosen else None, 11 if n <= 6 else 7
        write(ax, j, i, f"{stage.D[i, j]:.3g}", weight=weight, size=size)
    ax.set_xticks(range(m - 1), names[:-1], rotation=90 if max(map(len, names)) > 4 else 0)
    ax.set_yticks(range(1, m), names[1:])
    ax.set(
        xlim=(-0.5, n - 1.5),
        ylim=(m - 0.5, m - n + 0.5),
        xlabel=message("cluster"),
        title=message("Dissimilarities"),
    )
    ax.spines[:].set_visible(False)


def merge_steps(model: Agnes, alt: str) -> None:
    """A step-through figure of the merges of at most 12 rows: the matrix, and the tree after each merge."""

    def draw(step: tuple[int, Stage]) -> str:
        done, stage = step
        names = [model.cluster_name(cluster) for cluster in stage.clusters]
        table, tree = figure(1, 2, height=3.2)
        _draw_merges(tree, model, [INK] * done + [colour(1)])
        numbers = key(tree)
        by_number = [
            " ".join(f"[{numbers.get(str(model.row_names_[row]))}]" for row in c) for c in stage.clusters
        ]
        _stage_table(table, [wrapped(name, 12) for name in (by_number if numbers else names)], stage)
        tree.set_title(message("Tree after this merge"))
        return message(
            "The smallest dissimilarity is {height:.4g}, so {first} and {second} merge.",
            height=stage.D[stage.a, stage.b],
            first=names[stage.a],
            second=names[stage.b],
        )

    step_through(enumerate(model.stages()), draw, alt, still=(len(model.labels_) - 1) // 2)


def linkage_rules(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """What each of the four linkages measures between two clusters of points in the plane."""
    pairs = sorted(([a, b] for a in A for b in B), key=lambda pair: float(np.linalg.norm(pair[0] - pair[1])))
    means = np.array([A.mean(axis=0), B.mean(axis=0)])
    rules = {
        message("single: the nearest pair"): pairs[:1],
        message("complete: the farthest pair"): pairs[-1:],
        message("average: all the pairs"): pairs,
        message("Ward: the means and sizes"): [list(means)],
    }
    axes = figure(2, 2, height=3.6)
    for ax, (title, lines) in zip(axes.flat, rules.items(), strict=True):
        ax.add_collection(
            LineCollection(lines, colors=INK, linewidths=2 if len(lines) == 1 else 0.6, zorder=1)
        )
        for k, points in enumerate([A, B]):
            ax.scatter(*points.T, s=70, color=colour(k), marker=marker(k), zorder=2)
        ax.set(title=title, aspect="equal", xmargin=0.08, ymargin=0.15)
        ax.set_axis_off()
    axes[1, 1].scatter(*means.T, s=90, color=INK, marker="X")
    return axes
