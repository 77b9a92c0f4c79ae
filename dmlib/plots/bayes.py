"""Figures for Bayes' theorem and naive Bayes."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from dmlib.classification.naive_bayes import NaiveBayes
from dmlib.numerics import softmax
from dmlib.plots.display import step_through
from dmlib.plots.labels import key, literal, names_across, names_down, numbered, panel_title, short
from dmlib.plots.partitions import heat_table
from dmlib.plots.plane import axis_title
from dmlib.plots.style import (
    BACKING,
    GREY,
    INK,
    box,
    colour,
    figure,
    heading,
    legend_below,
    legend_inside,
    line_style,
    marker,
    tint,
    write,
)
from dmlib.text.messages import message

MOST_BARS = 16


def _short_name(ax: Axes, name: Any) -> Any:
    return numbered(ax, [name])[0] if str(name) in key(ax) else name


def _with_short_names(ax: Axes, counts: pd.DataFrame, letters: int) -> pd.DataFrame:
    """The table, with the names that are too long replaced by their numbers in the figure's key."""
    for names in ([counts.columns.name], counts.columns, counts.index):
        short(ax, names, letters)
    shorten = partial(_short_name, ax)
    return counts.rename(index=shorten, columns=shorten).rename_axis(columns=shorten(counts.columns.name))


def probability_tree(counts: pd.DataFrame, highlight: Any = None) -> Axes:
    """A tree that branches on the class (the columns of ``counts``) and then on an attribute (its rows)."""
    ax = figure(height=max(4, 0.55 * counts.size))
    counts, highlight = _with_short_names(ax, counts, 16), _short_name(ax, highlight)
    total, n_values = counts.to_numpy().sum(), len(counts)
    middle = (counts.shape[1] * (n_values + 0.4) - 1.4) / 2

    def node(x: float, y: float, text: str, edge: str, strong: bool = False) -> None:
        write(ax, x, y, text, bbox=box(edge, 0.3 if strong else 0.06), weight="bold" if strong else None)

    def branch(start: tuple[float, float], end: tuple[float, float], proportion: float, edge: str) -> None:
        ax.plot(*zip(start, end, strict=True), color=edge, lw=0.8 + 4 * proportion, alpha=0.6)
        x, y = np.average([start, end], axis=0, weights=[0.48, 0.52])
        write(ax, x, y, f"{proportion:.1%}", bbox=BACKING)

    for k, (label, column) in enumerate(counts.items()):
        top = k * (n_values + 0.4)
        fork = (1.15, top + (n_values - 1) / 2)
        branch((0, middle), fork, column.sum() / total, colour(k))
        node(*fork, f"{counts.columns.name}: {label}\n{column.sum()}", colour(k))
        for i, (value, count) in enumerate(column.items()):
            branch(fork, (2.9, top + i), count / column.sum(), colour(k))
            node(2.9, top + i, f"{value}\n{count}", colour(k), strong=value == highlight)
            write(ax, 3.78, top + i, f"{count / total:.1%}", weight="bold" if value == highlight else None)
    node(0, middle, message("all\n{count}", count=total), GREY)
    for x, title in [(0.55, message("prior")), (2.05, message("likelihood")), (3.78, message("joint"))]:
        heading(ax, x, -0.9, title)
    ax.set(xlim=(-0.3, 4), ylim=(2 * middle + 0.5, -1.2))
    ax.set_axis_off()
    return ax


def _pale(k: int) -> dict[str, Any]:
    """The colours of a bar of the k-th class, pale enough for a text on it."""
    return {"color": tint(colour(k), 0.45), "ec": colour(k)}


def class_shares(counts: pd.DataFrame) -> Axes:
    """A bar for each value of an attribute. Its width is the value's proportion, and its parts are the posteriors."""
    ax = figure()
    counts = _with_short_names(ax, counts, 16)
    widths = counts.sum(axis=1) / counts.to_numpy().sum()
    centres, proportions = widths.cumsum() - widths / 2, counts.div(counts.sum(axis=1), axis=0)
    for k, label in enumerate(counts.columns):
        bottom = proportions.iloc[:, k + 1 :].sum(axis=1)
        bars = ax.bar(centres, proportions[label], widths - 0.008, bottom, **_pale(k))
        texts = [literal(f"{label}: {proportion:.1%}") for proportion in proportions[label]]
        has_room = (widths > 0.17) & (proportions[label] > 0.02)
        bars.set_label(literal(label))
        ax.bar_label(bars, np.where(has_room, texts, ""), label_type="center")
    if widths.min() > 0.17:
        ticks = (message("{value}\n{width:.1%} of rows", value=v, width=w) for v, w in widths.items())
        ax.set_xticks(centres, map(literal, ticks))
    else:
        ax.set_xticks(centres, map(literal, widths.index), rotation=90)
        legend_below(ax)
    title = message("posterior probability of {target}", target=counts.columns.name)
    ax.set(xlim=(0, 1), ylim=(0, 1), ylabel=literal(title))
    return ax


def _posteriors(model: NaiveBayes, row: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """The prior, then the posterior after each further attribute, with the factors that led to it."""
    scores = np.log(model.priors_)[None]
    yield message("prior"), model.priors_, model.priors_
    for attribute, (name, value) in zip(model.attributes_, row[model.feature_names_in_].items(), strict=True):
        logs = attribute.log_likelihood(value)
        scores = scores + logs
        yield f"{name} = {value.iloc[0]}", np.exp(logs[0]), softmax(scores)[0]


def evidence_steps(model: NaiveBayes, row: pd.DataFrame, alt: str) -> None:
    """A step-through figure of the posterior as the attributes of one row are included, one at a time."""
    steps = list(_posteriors(model, row))

    def listed(values: np.ndarray, style: str) -> str:
        return ", ".join(f"{c} {v:{style}}" for c, v in zip(model.classes_, values, strict=True))

    def draw(step: int) -> str:
        ax = figure(height=3.2)
        proportions = np.array([posterior for _, _, posterior in steps[: step + 1]])
        names_down(ax, [name for name, _, _ in steps])
        for k, label in enumerate(short(ax, model.classes_, 10)):
            left = proportions[:, :k].sum(axis=1)
            bars = ax.barh(range(step + 1), proportions[:, k], left=left, **_pale(k))
            ax.bar_label(
                bars, [f"{label}: {s:.1%}" * int(s > 0.22) for s in proportions[:, k]], label_type="center"
            )
        ax.axvline(0.5, color=INK, lw=1, ls=":")
        ax.set(xlim=(0, 1), ylim=(len(steps) - 0.5, -0.5), xlabel=message("posterior probability"))
        name, factors, posterior = steps[step]
        if step == 0:
            return message("Priors: {priors}.", priors=listed(posterior, ".1%"))
        return message(
            "Include {evidence}. Likelihoods: {likelihoods}. Posteriors: {posteriors}.",
            evidence=name,
            likelihoods=listed(factors, ".3f"),
            posteriors=listed(posterior, ".1%"),
        )

    step_through(range(len(steps)), draw, alt)


def _attribute(model: NaiveBayes, column: str) -> Any:
    return model.attributes_[list(model.feature_names_in_).index(column)]


def likelihood_bars(model: NaiveBayes, column: str) -> None:
    """P(value | class) for a categorical column, with a panel for each class; a shaded table, if they are many."""
    attribute = _attribute(model, column)
    numerators, denominators = attribute.fractions()
    if numerators.size > MOST_BARS:
        table = pd.DataFrame(numerators / denominators, attribute.values, model.classes_)
        heat_table(table.rename_axis(index=column, columns=message("class")), message("likelihood"), ".2f")
        return
    axes = figure(1, len(model.classes_), height=2.9, sharey=True)
    for k, (ax, label) in enumerate(zip(axes, model.classes_, strict=True)):
        bars = ax.bar(range(len(numerators)), numerators[:, k] / denominators[k], color=colour(k))
        under = f"/{denominators[k]:g}" if denominators[k] < 100 else f"\n/{denominators[k]:g}"
        ax.bar_label(bars, [f"{count:g}{under}" for count in numerators[:, k]], size=10)
        names_across(ax, attribute.values)
        ax.set(
            title=panel_title(ax, message("class {label}", label=label)),
            xlabel=panel_title(ax, column),
            ylim=(0, 1),
        )
    axes[0].set_ylabel(message("likelihood"))


def bell_curves(
    model: NaiveBayes,
    X: pd.DataFrame,
    y: Any,
    column: str,
    *,
    mark: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each class's histogram of a numeric column, under the Gaussian density that the model fitted to it."""
    ax = ax or figure(height=3.4)
    attribute = _attribute(model, column)
    edges = np.linspace(X[column].min(), X[column].max(), 25)
    grid = pd.Series(np.linspace(edges[0], edges[-1], 300))
    densities = np.exp(attribute.log_likelihood(grid))
    for k, label in enumerate(model.classes_):
        ax.hist(X[column][np.asarray(y) == label], edges.tolist(), density=True, color=colour(k), alpha=0.25)
        ax.plot(grid, densities[:, k], color=colour(k), ls=line_style(k), label=literal(label))
    if mark is not None:
        heights = np.exp(attribute.log_likelihood(pd.Series([mark])))[0]
        ax.axvline(mark, color=INK, lw=1)
        ax.scatter(
            [mark] * len(heights), heights, c=[colour(k) for k in range(len(heights))], ec=INK, zorder=4
        )
    ax.set(xlabel=axis_title(column), ylabel=message("density"))
    legend_inside(ax, getattr(y, "name", None))
    return ax


def reliability(probabilities: Mapping[str, Any], happened: Any, bins: int = 5) -> Axes:
    """How often an event happened against its predicted probability, with a curve for each named model."""
    ax = figure()
    ax.plot([0, 1], [0, 1], color=GREY, ls=":", lw=1.5, label=message("perfect calibration"))
    for k, (name, predicted) in enumerate(probabilities.items()):
        rows = pd.DataFrame({"predicted": np.asarray(predicted), "real": np.asarray(happened, dtype=float)})
        means = rows.groupby(np.minimum(rows["predicted"] * bins // 1, bins - 1).to_numpy()).mean()
        ax.plot(means["predicted"], means["real"], color=colour(k), marker=marker(k), label=literal(name))
    ax.set(
        xlabel=message("predicted probability"),
        ylabel=message("observed proportion"),
        xlim=(0, 1),
        ylim=(0, 1),
    )
    legend_inside(ax)
    return ax
