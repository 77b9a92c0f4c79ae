"""Figures for decision trees: the tree itself, its rectangles, and the class counts of its branches."""

from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from dmlib.classification.costs import MinimumCost
from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.rules import condition
from dmlib.classification.trees.structure import Tree
from dmlib.plots.labels import literal, numbered, panel_title, short
from dmlib.plots.plane import scatter_classes
from dmlib.plots.style import BACKING, GREY, box, colour, figure, legend_below, tint, write
from dmlib.text.messages import message

MOST_ACROSS = 8  # boxes that fit across the page
MOST_IN_A_ROW = 5  # more boxes than this are drawn in two rows
MOST_COUNTS = 6  # with more classes, a box has only its total
LETTERS_ACROSS = 60


def _top(tree: Tree, max_depth: int | None) -> list[list[int]]:
    """The nodes of each level, for as many levels as fit across the page."""
    levels, across = [[0]], 1
    while max_depth is None or len(levels) <= max_depth:
        below = [child for node in levels[-1] for child in tree.children(node)]
        across += len(below) - int(np.count_nonzero(tree.branches[levels[-1]]))
        if not below or across > MOST_ACROSS:
            break
        levels.append(below)
    return levels


def _places(tree: Tree, levels: list[list[int]]) -> dict[int, tuple[float, float]]:
    """Each node's (across, down): the last ones side by side, and each parent midway over its children."""
    ends = [n for level in levels for n in level if level is levels[-1] or not tree.branches[n]]
    across: dict[int, float] = {node: i for i, node in enumerate(sorted(ends, key=tree.path))}
    down: dict[int, float] = {node: depth for depth, level in enumerate(levels) for node in level}
    if len(ends) > MOST_IN_A_ROW:
        down |= {node: len(levels) - 1 + across[node] % 2 for node in ends}
    for node in (n for level in levels[::-1] for n in level if n not in across):
        children = tree.children(node)
        across[node] = (across[children[0]] + across[children[-1]]) / 2
    return {node: (across[node], down[node]) for node in down}


def _lines(text: Any, letters: int) -> list[str]:
    return wrap(str(text), letters)


def _fitted(ax: Axes, text: Any, letters: int) -> str:
    """A text on at most two lines, or else its number in the figure's key."""
    return "\n".join(lines) if len(lines := _lines(text, letters)) <= 2 else numbered(ax, [text])[0]


def _answer(model: TreeClassifier, node: int, letters: int) -> str:
    """A branch's label. If it alone among its siblings is too long to show, it is "otherwise"."""
    siblings = model.tree_.children(model.tree_.parent[node])
    labels = {n: condition(model.tree_, model.columns_, n).answer() for n in siblings}
    too_long = [n for n in siblings if len(_lines(labels[n], letters)) > 2]
    return message("otherwise") if too_long == [node] else labels[node]


def _node(
    ax: Axes, model: TreeClassifier, node: int, label: Any, place: Any, letters: int, last: bool
) -> None:
    """A box with a node's attribute, or a leaf's class, above its counts."""
    tree = model.tree_
    if tree.branches[node]:
        title = _fitted(ax, model.columns_[tree.attribute[node]].name, letters) + "?"
        look = box(GREY, 0) | {"ls": "--" if last else "-"}
    else:
        title, look = _fitted(ax, label, letters), box(colour(list(model.classes_).index(label)), 0.3)
    counts = [f"{n:.0f}" if n >= 100 else f"{n:.3g}" for n in tree.counts[node]]
    if len(counts) > MOST_COUNTS:
        counts = [message("{count:.0f} rows", count=tree.counts[node].sum())]
    write(ax, place[0], place[1], "\n".join([title, *_lines(", ".join(counts), letters)]), bbox=look, size=10)


def draw(model: TreeClassifier | MinimumCost, max_depth: int | None = None, ax: Axes | None = None) -> Axes:
    """A fitted tree, with the root on top and the class counts in each box.

    It shows as many levels as fit the page, up to ``max_depth``. A dashed box has more splits under it.
    For a tree inside ``MinimumCost``, each leaf has the class with the lowest expected cost.
    """
    model, costs = (model.estimator_, model.costs_) if isinstance(model, MinimumCost) else (model, 1)
    labels = model.node_classes(costs)
    levels = _top(model.tree_, max_depth)
    places = _places(model.tree_, levels)
    right, bottom = np.max(list(places.values()), axis=0)
    room = 1 if right < MOST_IN_A_ROW else 2  # the columns that a box may span
    ax, letters = ax or figure(height=1.2 + bottom), int(LETTERS_ACROSS * room / max(right + room, 4))
    for node, (x, y) in places.items():
        _node(ax, model, node, labels[node], (x, y), letters, last=node in levels[-1])
        if node:
            x_above, y_above = places[model.tree_.parent[node]]
            ax.plot([x_above, x_above, x, x], [y_above, y_above + 0.32, y_above + 0.32, y], color=GREY, lw=1)
            write(ax, x, y - 0.46, _fitted(ax, _answer(model, node, letters), letters), bbox=BACKING, size=10)
    if len(model.classes_) <= MOST_COUNTS:
        order = ", ".join(short(ax, model.classes_, LETTERS_ACROSS // len(model.classes_)))
        ax.set_title(message("counts: {classes}", classes=order), loc="right", size=10, color=GREY)
    ax.set(xlim=(-0.5 * room, right + 0.5 * room), ylim=(bottom + 0.3, -0.25))
    ax.set_axis_off()
    return ax


def rectangles(
    model: TreeClassifier, X: pd.DataFrame, y: Any, ax: Axes | None = None, **scatter: Any
) -> Axes:
    """A tree that was fitted on the two numeric columns of ``X``, as one rectangle for each leaf."""
    if [column.name for column in model.columns_] != list(X.columns):
        raise ValueError(
            message("rectangles() needs a tree that was fitted on the same two named columns as X.")
        )
    ax = scatter_classes(X, y, ax=ax, **scatter)
    view = dict(zip(X.columns, [ax.get_xlim(), ax.get_ylim()], strict=True))
    for rule in model.rules():
        sides = view | {c.name: np.clip([c.low, c.high], *view[c.name]) for c in rule.conditions}
        (left, right), (bottom, top) = sides.values()
        shade = tint(colour(list(model.classes_).index(rule.label)))
        ax.add_artist(
            Rectangle((left, bottom), right - left, top - bottom, fc=shade, ec=GREY, lw=0.6, zorder=0)
        )
    return ax


def branches(X: pd.DataFrame, y: pd.Series) -> None:
    """For each categorical attribute, the class counts in the branches that it would make."""
    n_rows = (X.shape[1] + 1) // 2
    panel_height = max(1.6, 0.7 + 0.2 * X.nunique().max())
    axes = np.ravel(figure(n_rows, 2, height=0.7 + panel_height * n_rows, sharex=True))
    for ax, (name, column) in zip(axes, X.items(), strict=False):
        counts = pd.crosstab(column, y).loc[column.unique()[::-1]]
        starts = counts.cumsum(axis="columns") - counts
        for k, (label, n) in enumerate(counts.items()):
            look = {
                "fc": tint(colour(k), 0.35),
                "ec": colour(k),
                "hatch": "//" * (k % 2),
                "label": literal(label),
            }
            bars = ax.barh(range(len(n)), n, left=starts[label], **look)
            ax.bar_label(
                bars,
                [count if count > len(X) / 30 else "" for count in n],
                label_type="center",
                weight="bold",
            )
        ax.locator_params(axis="x", integer=True)
        ax.set_yticks(range(len(counts)), short(ax, counts.index, 14))
        ax.set(title=panel_title(ax, name), xlabel=message("rows") if ax in axes[-2:] else "")
    legend_below(axes[0], y.name)
