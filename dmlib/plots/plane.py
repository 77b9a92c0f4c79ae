"""Classes and classifiers in the plane of two attributes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from dmlib.plots.labels import literal, panel_title, wrapped
from dmlib.plots.style import GREY, INK, colour, figure, legend_beside, marker, tint
from dmlib.text.language import marked, translated
from dmlib.text.messages import message

# Axis titles for the columns of the bundled data that have a unit.
TITLES = {
    "PRF": "PRF (Hz)",
    "FREQ": "FREQ (MHz)",
    "PW": "PW (µs)",
    "B": marked("blue (0 to 255)"),
    "G": marked("green (0 to 255)"),
    "R": marked("red (0 to 255)"),
    "tenure": marked("tenure (months)"),
    "monthly_charges": marked("monthly charges (dollars)"),
    "total_charges": marked("total charges (dollars)"),
    "bill_length_mm": marked("bill length (mm)"),
    "bill_depth_mm": marked("bill depth (mm)"),
    "flipper_length_mm": marked("flipper length (mm)"),
    "body_mass_g": marked("body mass (g)"),
}


def with_unit(column: Any) -> Any:
    """A column's name, with its unit where it is known."""
    return translated(TITLES[column]) if column in TITLES else column


def axis_title(column: Any, letters: int = 36) -> str:
    """The same, in lines that fit an axis."""
    return wrapped(with_unit(column), letters)


def two_columns(X: Any) -> pd.DataFrame:
    """X as a table of exactly two named columns."""
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).rename(columns=lambda j: f"x{j + 1}")
    if table.shape[1] != 2:
        raise ValueError(
            message("A plane needs exactly two columns, not {count}: choose two.", count=table.shape[1])
        )
    return table


def label_axes(ax: Axes, table: pd.DataFrame) -> None:
    """Name the axes after a table's two columns."""
    across, up = map(with_unit, table.columns)
    ax.set(xlabel=panel_title(ax, across), ylabel=axis_title(up, 27))


def mesh(ax: Axes, resolution: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An even grid over the axes: its two coordinates as squares, for contours, and its points as rows."""
    across, up = np.meshgrid(np.linspace(*ax.get_xlim(), resolution), np.linspace(*ax.get_ylim(), resolution))
    return across, up, np.column_stack([across.ravel(), up.ravel()])


def shadows(ax: Axes, rows: np.ndarray, centre: np.ndarray, unit: np.ndarray, reach: float) -> np.ndarray:
    """Draw a line through ``centre``, in a square view, and join each row to its projection. Return the projections."""
    projections = centre + np.outer((rows - centre) @ unit, unit)
    ax.add_collection(
        LineCollection(list(np.stack([rows, projections], axis=1)), colors=GREY, ls=":", lw=1.2)
    )
    ax.plot(*(centre + np.outer([-reach, reach], unit)).T, color=INK, lw=1.2)
    ax.set(xlim=centre[0] + [-reach, reach], ylim=centre[1] + [-reach, reach], aspect="equal")
    return projections


def scatter_classes(
    X: Any, y: Any, *, ax: Axes | None = None, new: Any = None, most: int = 900, legend: bool = True
) -> Axes:
    """The rows of a two-column table, with a colour and a shape for each class.

    At most ``most`` evenly spaced rows are drawn. ``new``, a one-row table or a pair, is marked with a star.
    """
    ax, table = ax or figure(), two_columns(X)
    codes, classes = pd.factorize(np.asarray(y), sort=True)
    shown = np.linspace(0, len(table) - 1, min(len(table), most)).astype(int)
    size, alpha = (60, 1.0) if len(shown) <= 40 else (22, 0.8) if len(shown) <= 350 else (11, 0.65)
    for k, label in enumerate(classes):
        across, up = table.iloc[shown[codes[shown] == k]].to_numpy(float).T
        ax.scatter(
            across, up, s=size, color=colour(k), marker=marker(k), alpha=alpha, lw=0, label=literal(label)
        )
    if new is not None:
        point = np.ravel(new[table.columns] if isinstance(new, pd.DataFrame) else new)
        ax.scatter(
            point[0],
            point[1],
            s=260,
            marker="*",
            color=INK,
            edgecolor="white",
            zorder=5,
            label=message("new"),
        )
    label_axes(ax, table)
    if legend:
        legend_beside(ax, getattr(y, "name", None))
    return ax


def decision_regions(
    model: Any,
    X: Any,
    y: Any,
    *,
    columns: Sequence[str] | None = None,
    at: Mapping[str, float] | pd.DataFrame | None = None,
    ax: Axes | None = None,
    resolution: int = 260,
    **scatter: Any,
) -> Axes:
    """The class that a fitted model predicts at each point of a plane, under the rows themselves.

    For a model with more than two attributes, ``columns`` chooses the plane and ``at`` gives the values at
    which the others are held (by default, their medians). Other options go to :func:`scatter_classes`.
    """
    table = two_columns(X if columns is None else X[list(columns)])
    ax = scatter_classes(table, y, ax=ax, **scatter)
    across, up, points = mesh(ax, resolution)
    grid = pd.DataFrame(points, columns=table.columns)
    if columns is not None:
        held = {c: X[c].median() if at is None else np.ravel(at[c])[0] for c in X if c not in columns}
        grid = grid.assign(**held)[X.columns]
    predicted = np.asarray(model.predict(grid if isinstance(X, pd.DataFrame) else grid.to_numpy()))
    for k, label in enumerate(np.unique(np.asarray(y))):
        region = (predicted == label).reshape(across.shape).astype(float)
        ax.contourf(across, up, region, levels=[0.5, 1.5], colors=[tint(colour(k))], zorder=0)
        if 0 < region.mean() < 1:
            ax.contour(across, up, region, levels=[0.5], colors=GREY, linewidths=0.8, zorder=0.5)
    return ax
