"""Figures for the support vector machine: the margin between two classes, SMO's steps and a kernel's scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.pipeline import Pipeline

from dmlib.classification.smo import Dual, State
from dmlib.classification.svm import SVM
from dmlib.plots.display import step_through
from dmlib.plots.plane import mesh, scatter_classes
from dmlib.plots.style import GREY, INK, colour, figure, legend_below, legend_beside, marker, tint
from dmlib.text.messages import message

MARGIN = tint(GREY, 0.22)
SCORE_LINES: Any = {"levels": [-1, 0, 1], "colors": [GREY, INK, GREY], "linestyles": ["--", "-", "--"]}


def _ring(ax: Axes, rows: np.ndarray, size: float = 190) -> None:
    ax.scatter(rows[:, 0], rows[:, 1], s=size, facecolor="none", edgecolor=INK, lw=0.9, zorder=3)


def points(X: Any, y: Any, *, ax: Axes | None = None, **scatter: Any) -> Axes:
    """A few points with labels -1 and +1, numbered from 1, on axes of one scale so that right angles look right."""
    ax, rows = scatter_classes(X, y, ax=ax, **scatter), np.asarray(X, float)
    (left, bottom), (right, top) = rows.min(axis=0), rows.max(axis=0)
    ax.set(xlim=(left - 1.5, right + 1.5), ylim=(bottom - 0.7, top + 0.7), aspect="equal")
    for number, (point, label) in enumerate(zip(rows, y, strict=True), start=1):
        offset = (-16, 2) if label > 0 else (10, -10)
        ax.annotate(str(number), point, xytext=offset, textcoords="offset points", size=10)
    return ax


def street(X: Any, y: Any, w: Any, b: float, *, rings: Any = None, **options: Any) -> Axes:
    """The band where ``w @ x + b`` is from -1 to 1, for labels ``y`` of -1 and +1.

    A point that is not outside the band gets a ring, and a segment to its margin line if it has slack. With
    ``rings``, a mask, those points get the rings instead, and there are no segments.
    """
    ax, X, y, w = points(X, y, **options), np.asarray(X, float), np.asarray(y), np.asarray(w, float)
    if not w.any():
        return ax
    across, up, _ = mesh(ax, 2)
    scores, signed = w[0] * across + w[1] * up + b, y * (X @ w + b)
    ax.contourf(across, up, scores, levels=[-1, 1], colors=[MARGIN], zorder=0)
    ax.contour(across, up, scores, linewidths=[1, 1.8, 1], zorder=0.5, **SCORE_LINES)
    _ring(ax, X[signed < 1 + 1e-6 if rings is None else rings])
    for i in np.flatnonzero((rings is None) & (signed < 1 - 1e-6)):
        edge = X[i] + y[i] * (1 - signed[i]) * w / (w @ w)
        ax.plot(*np.transpose([X[i], edge]), color=colour(int(y[i] > 0)), zorder=0.8)
    return ax


def anatomy(X: Any, y: Any, w: np.ndarray, b: float) -> Axes:
    """The margin, with the scores of its three lines, the direction of ``w`` and the width marked."""
    ax = figure(height=4.1)
    street(X, y, w, b, ax=ax, legend=False)
    left, right = ax.get_xlim()

    def on_line(score: float, across: float) -> np.ndarray:
        return np.array([across, (score - b - w[0] * across) / w[1]])

    for score, name in {-1: "f = −1", 0: message("f = 0: the\nboundary"), 1: "f = +1"}.items():
        ax.text(right + 0.1, on_line(score, right)[1], name, va="center")
    foot, edge = on_line(0, left + 1), on_line(-1, right - 0.5)
    ax.annotate("", foot + w, foot, arrowprops={"arrowstyle": "-|>", "color": INK, "lw": 2, "shrinkA": 0})
    ax.text(*(foot + w / 3 + 0.15), "$w$")
    span = {"arrowstyle": "<->", "color": INK, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", edge + 2 * w / (w @ w), edge, arrowprops=span)
    ax.text(*(edge - [0.1, 0.35]), message("margin") + "\n$2/\\|w\\|$", ha="center", va="top")
    return ax


def _bounds(ax: Axes, dual: Dual, y: np.ndarray) -> None:
    """The bound that each row puts on the intercept. The arrow of a lower bound points up."""
    numbers, lower, upper = np.arange(1, len(y) + 1), dual.lower_bounds().max(), dual.upper_bounds().min()
    ax.axhspan(upper, lower, color=tint(colour(4), 0.4), label=message("violation"))
    for limits, arrow, name in (
        (dual.lower_bounds(), 1, message("b at least")),
        (dual.upper_bounds(), -1, message("b at most")),
    ):
        shown = np.isfinite(limits)
        shape = r"$\uparrow$" if arrow > 0 else r"$\downarrow$"
        ax.scatter(numbers[shown], limits[shown] + 0.2 * arrow, 90, INK, marker=shape, lw=0, label=name)
    for k, sign in enumerate((-1, 1)):
        ax.scatter(numbers[y == sign], dual.b[y == sign], color=colour(k), marker=marker(k), zorder=3)
    middle = dual.intercept()
    ax.set(
        xlabel=message("row"),
        ylabel=message("bound on the intercept"),
        xticks=numbers,
        ylim=(middle - 2.1, middle + 2.1),
    )
    legend_below(ax)


def smo_steps(model: SVM, steps: int, alt: str) -> None:
    """Step through a linear fit to two columns: the start, SMO's first steps, and the solution."""
    machine, no_rows = model.machines_[0], np.arange(0)
    X, y = model.X_[machine.rows], machine.y
    states = [State(np.zeros(len(y)), no_rows), *machine.first_steps[:steps], State(machine.alpha_y, no_rows)]

    def draw(state: State) -> str:
        dual, w = Dual.start(y, model.C), state.alpha_y @ X
        dual.alpha_y, dual.b = state.alpha_y, y - X @ w
        left, right = figure(1, 2, height=3.4, width_ratios=[5, 4])
        street(X, y, w, dual.intercept(), rings=state.alpha_y != 0, ax=left, legend=False)
        if len(state.moved) == 2:
            left.plot(*X[state.moved].T, color=colour(2), zorder=0.8)
        _bounds(right, dual, y)
        if len(state.moved):
            event = message("Updated rows: {rows}.", rows=", ".join(map(str, state.moved + 1)))
        else:
            event = message(
                "This is the solution, some steps later." if w.any() else "At the start, every α is 0."
            )
        multipliers = [f"α{i + 1} = {abs(state.alpha_y[i]):.3f}." for i in np.flatnonzero(state.alpha_y)]
        violation = message("The largest violation is {size:z.3f}.", size=max(dual.violation(), 0))
        return " ".join([event, *multipliers, violation])

    step_through(states, draw, alt, still=2)


def lift(x: np.ndarray, y: Sequence[int], w: np.ndarray, b: float) -> None:
    """Points on a line, beside the same points with their squares and the boundary ``w @ (x, x²) + b = 0``."""
    left, right = figure(1, 2, height=3.3, sharex=True)
    scatter_classes(pd.DataFrame({"x": x, "": 0}), y, ax=left, legend=False)
    scatter_classes(pd.DataFrame({"x": x, "x²": x**2}), y, ax=right)
    across = np.linspace(x.min() - 0.3, x.max() + 0.3, 60)
    right.plot(across, across**2, color=GREY, lw=0.8, zorder=0)
    right.plot(across, -(b + w[0] * across) / w[1], color=INK)
    for cut in np.roots([w[1], w[0], b]):
        left.axvline(cut, color=INK, ymin=0.35, ymax=0.65)
    left.set(yticks=[], title=message("With x: two thresholds"))
    left.spines["left"].set_visible(False)
    right.set_title(message("With x and x²: one line"))
    legend_below(right)


def scores(
    model: SVM | Pipeline, X: pd.DataFrame, y: Any, *, ax: Axes | None = None, legend: bool = True
) -> Axes:
    """A two-class model's boundary and margin over the two columns it was fitted on, with its support vectors."""
    ax = scatter_classes(X, y, ax=ax, legend=False)
    across, up, grid = mesh(ax, 170)
    values = model.decision_function(pd.DataFrame(grid, columns=X.columns)).reshape(across.shape)
    shades = [tint(colour(k), strength) for k, strength in ((0, 0.25), (0, 0.09), (1, 0.09), (1, 0.25))]
    ax.contourf(across, up, values.clip(-2, 2), levels=[-3, -1, 0, 1, 3], colors=shades, zorder=0)
    ax.contour(across, up, values, linewidths=[0.7, 1.6, 0.7], zorder=0.5, **SCORE_LINES)
    _ring(ax, X.to_numpy(float)[(model[-1] if isinstance(model, Pipeline) else model).support_], size=65)
    if legend:
        legend_beside(ax, getattr(y, "name", None))
    return ax
