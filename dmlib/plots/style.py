"""One look for every figure: a white card that reads in both themes, and type that survives a phone."""

from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from dmlib.plots.labels import LINE, grow, key, wrapped
from dmlib.plots.labels import literal as literal

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart. The fourth is darker
# than their pink, which in small marks looks like the green to those who confuse red and green.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#882255", "#E69F00", "#56B4E9", "#333333", "#B8A900")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
LINE_STYLES = ("-", "--", "-.", ":")
INK = "#222222"
GREY = "#6B6B6B"
WIDTH = 5.4  # inches; a wider figure would shrink its type below what a phone can show

LETTERS_BESIDE = 26  # a legend with a longer line goes under the figure
LETTERS_BELOW = 62
MOST_BESIDE = 12

BARE_LEGEND: Any = {"frameon": False, "handletextpad": 0.3, "handlelength": 1.4, "columnspacing": 1}
BACKING = {"fc": "white", "ec": "none", "pad": 1}  # a text's box, which keeps lines off it

STYLE: Any = {
    "figure.figsize": (WIDTH, 3.8),
    "figure.dpi": 160,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "font.size": 11,
    "text.color": INK,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#E5E5E5",
    "legend.fontsize": 10,
    "legend.framealpha": 0.9,
    "legend.edgecolor": "#DDDDDD",
    "lines.linewidth": 2,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
}


def use_style() -> None:
    """Give all later Matplotlib figures the book's style."""
    plt.switch_backend(plt.get_backend())  # a notebook's backend sets a style of its own when it first loads
    plt.rcParams.update(STYLE)


def figure(rows: int = 1, columns: int = 1, *, height: float = 3.8, **options: Any) -> Any:
    """Start a figure of the page's width, and return its axes: one, or an array of them."""
    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)[1]


def _legible(legend: Legend) -> Legend:
    """However small or faint the points are, their shapes can be told apart in the legend."""
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set(sizes=handle.get_sizes().clip(60, 170), alpha=1)
    return legend


def _fits(ax: Axes, title: Any, letters: int) -> bool:
    labels = [*ax.get_legend_handles_labels()[1], str(title or "")]
    return len(labels) <= MOST_BESIDE + 1 and max(map(len, labels)) <= letters


def legend_inside(ax: Axes, title: Any = None, loc: Any = "best") -> Legend:
    """Put a short legend inside the axes, and a long one under the figure."""
    if not _fits(ax, title, LETTERS_BESIDE + 12):
        return legend_below(ax, title)
    return ax.legend(title=wrapped(title), loc=loc)


def legend_beside(ax: Axes, title: Any = None) -> Legend:
    """Put the legend to the right of the axes, where it covers no data. A long one goes under the figure."""
    if not _fits(ax, title, LETTERS_BESIDE):
        return legend_below(ax, title)
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0, "alignment": "left"}
    return _legible(ax.legend(title=wrapped(title), **place, **BARE_LEGEND))


def legend_below(ax: Axes, title: Any = None) -> Legend:
    """Move the legend under the whole figure, where it takes no width from the panels: in one row, if it fits."""
    handles, labels = ax.get_legend_handles_labels()
    heading = wrapped(title, LETTERS_BELOW)
    if old := ax.get_legend():
        heading = heading or old.get_title().get_text()
        old.remove()
    if heading:
        handles, labels = [Line2D([], [], ls=""), *handles], [f"{heading}:", *labels]
    labels = [label if len(label) <= LETTERS_BELOW else fill(label, LETTERS_BELOW) for label in labels]
    columns = max(len(labels), 1)
    if sum(len(label) + 4 for label in labels) > LETTERS_BELOW + 20:
        columns = max(1, LETTERS_BELOW // (max(map(len, labels)) + 4))
        grow(ax, 1.2 * LINE * (sum(label.count("\n") + 1 for label in labels) / columns - 1))
    place: Any = {"loc": "outside upper center" if key(ax) else "outside lower center", "ncols": columns}
    return _legible(ax.figure.legend(handles, labels, **place, **BARE_LEGEND))


def write(ax: Axes, x: float, y: float, text: Any, **look: Any) -> None:
    """Write a text as it is, centred on a point unless ``look`` aligns it otherwise."""
    centred: Any = {"ha": "center", "va": "center", "parse_math": False}
    ax.text(x, y, str(text), **centred | look)


def heading(ax: Axes, x: float, y: float, text: str) -> None:
    """Name a column of a diagram."""
    write(ax, x, y, text, color=GREY, style="italic")


def box(edge: ColorType, strength: float, shape: str = "round,pad=0.3") -> dict[str, Any]:
    """A text's box, filled with a tint of its edge."""
    return {"boxstyle": shape, "fc": tint(edge, strength), "ec": edge}


def tint(colour: ColorType, strength: float = 0.18) -> tuple[float, float, float]:
    """A colour mixed with white, for backgrounds."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return red, green, blue


def colour(k: int) -> str:
    """The colour of the k-th class."""
    return COLOURS[k % len(COLOURS)]


def marker(k: int) -> str:
    """The marker of the k-th class. Once the colours repeat, it pairs with another colour."""
    return MARKERS[(k + k // len(COLOURS)) % len(MARKERS)]


def line_style(k: int) -> str:
    """The dashes of the k-th class."""
    return LINE_STYLES[k % len(LINE_STYLES)]
