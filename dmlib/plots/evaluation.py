"""Figures that evaluate a classifier: the confusion matrix, ROC and precision-recall curves, and the KS plot."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from dmlib.evaluation import confusion_matrix, precision_recall_curve, roc_curve
from dmlib.evaluation.labels import Label
from dmlib.plots.labels import literal, short
from dmlib.plots.style import GREY, INK, colour, figure, legend_inside, line_style, marker, tint, write
from dmlib.text.messages import message

MOST_WITH_ZEROS = 10  # with more classes, the counts are small and an empty cell is left blank


def confusion(
    y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None, ax: Axes | None = None
) -> Axes:
    """The confusion matrix, with correct predictions in blue and errors in orange.

    A cell is darker when it is a larger proportion of its row.

    With two classes and a ``positive``, the cells are named TP, FN, FP and TN.
    """
    table = confusion_matrix(y, predicted, positive=positive)
    counts, names = table.to_numpy(), list(map(str, table.index))
    proportions = counts / counts.sum(axis=1, keepdims=True).clip(1)
    ax, shades = ax or figure(height=min(6, 2.4 + 0.4 * len(names))), np.ones((*counts.shape, 3))
    cells = [[message("TP"), "FN"], ["FP", message("TN")]]
    for (i, j), count in np.ndenumerate(counts):
        shades[i, j] = tint(colour(int(i != j)), 0.65 * np.sqrt(proportions[i, j]))
        name = cells[i][j] + "\n" if positive is not None and len(names) == 2 else ""
        if len(names) <= MOST_WITH_ZEROS:
            write(ax, j, i, f"{name}{count}")
        elif count:
            write(ax, j, i, count, size=7, rotation=90 * (count > 99))
    ax.imshow(shades)
    labels = short(ax, names, 16)
    ax.set_xticks(range(len(names)), labels, rotation=90 * (len(names) * max(map(len, labels)) > 36))
    ax.set_yticks(range(len(names)), labels)
    ax.set(xlabel=message("predicted class"), ylabel=message("actual class"))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def _roc_axes(ax: Axes | None = None) -> Axes:
    """The empty ROC square, with the diagonal of random scores."""
    ax = ax or figure(height=4.2)
    ax.plot([0, 1], [0, 1], color=GREY, lw=1, ls=":")
    ax.set(xlabel=message("FPR (1 − specificity)"), ylabel=message("TPR (sensitivity)"), aspect="equal")
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return ax


def roc(
    y: ArrayLike,
    scores: ArrayLike | Mapping[str, ArrayLike],
    *,
    positive: Label | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ROC curve of one column of scores, or of each in a dict by model name, with its area in the legend."""
    named = scores if isinstance(scores, Mapping) else {"": scores}
    curves = {name: roc_curve(y, column, positive=positive) for name, column in named.items()}
    ax = _roc_axes(ax)
    for k, (name, curve) in enumerate(curves.items()):
        label = f"{literal(name)}: AUC {curve.auc:.3f}".removeprefix(": ")
        ax.plot(curve.fpr, curve.tpr, color=colour(k), ls=line_style(k), label=label)
        if len(curves) == 1:
            ax.fill_between(curve.fpr, curve.tpr, color=tint(colour(k), 0.12), zorder=0)
    legend_inside(ax, loc="lower right")
    return ax


def precision_recall(
    y: ArrayLike,
    scores: ArrayLike | Mapping[str, ArrayLike],
    *,
    positive: Label | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The precision-recall curve of one column of scores, or of each in a dict by model name.

    The curve is drawn in steps, so the area under it is the average precision (AP) in the legend. The dotted line
    is the proportion of positives, which is the precision of guessing.
    """
    named = scores if isinstance(scores, Mapping) else {"": scores}
    curves = {name: precision_recall_curve(y, column, positive=positive) for name, column in named.items()}
    ax = ax or figure(height=4.2)
    ax.axhline(next(iter(curves.values())).prevalence, color=GREY, lw=1, ls=":")
    for k, (name, curve) in enumerate(curves.items()):
        label = f"{literal(name)}: AP {curve.average_precision:.3f}".removeprefix(": ")
        recall = np.append(0, curve.recall)
        precision = np.append(curve.precision[0], curve.precision)
        ax.step(recall, precision, where="pre", color=colour(k), ls=line_style(k), label=label)
        if len(curves) == 1:
            ax.fill_between(recall, precision, step="pre", color=tint(colour(k), 0.12), zorder=0)
    ax.set(xlabel=message("recall (sensitivity)"), ylabel=message("precision"), aspect="equal")
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    legend_inside(ax, loc="best")
    return ax


def ks(y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None, ax: Axes | None = None) -> Axes:
    """TPR and FPR against the threshold, with their largest difference marked."""
    curve = roc_curve(y, scores, positive=positive)
    ax = ax or figure(height=3.6)
    for k, name, rate in [
        (1, message("TPR: positives"), curve.tpr),
        (0, message("FPR: negatives"), curve.fpr),
    ]:
        ax.step(
            curve.thresholds[1:], rate[1:], where="post", color=colour(k), ls=line_style(1 - k), label=name
        )
    if i := curve.widest:
        label = message("KS = {ks:.3f} at {threshold:.3g}", ks=curve.ks, threshold=curve.thresholds[i])
        ax.plot([curve.thresholds[i]] * 2, [curve.fpr[i], curve.tpr[i]], "o-", color=INK, ms=4, label=label)
    ax.set(xlabel=message("threshold"), ylabel=message("proportion predicted positive"), ylim=(-0.03, 1.03))
    ax.legend(loc="upper right")
    return ax


def threshold_on_curve(
    y: ArrayLike, scores: ArrayLike, threshold: float, *, positive: Label | None = None
) -> tuple[Axes, Axes]:
    """The scores of a few rows and a threshold, beside the ROC curve up to that threshold."""
    curve, scores = roc_curve(y, scores, positive=positive), np.asarray(scores)
    left, right = figure(1, 2, height=3.3, width_ratios=[2, 3])
    for k, rows in enumerate([np.asarray(y) != curve.positive, np.asarray(y) == curve.positive]):
        faces = [colour(k) if score >= threshold else "white" for score in scores[rows]]
        left.scatter([k] * len(faces), scores[rows], s=70, c=faces, edgecolors=colour(k), marker=marker(k))
    margin = 0.15 * (np.ptp(scores) or 1)
    top, cut = scores.max() + margin, min(threshold, scores.max() + margin / 2)
    left.axhspan(cut, top, color=tint(GREY, 0.15), zorder=0)
    left.axhline(cut, color=INK, lw=1, ls="--", zorder=0)
    left.set_xticks([0, 1], [message("negative"), message("positive")])
    left.set(
        xlim=(-0.6, 1.6),
        ylim=(scores.min() - margin, top),
        xlabel=message("actual class"),
        ylabel=message("score"),
    )
    reached = curve.thresholds >= threshold
    _roc_axes(right).plot(curve.fpr[reached], curve.tpr[reached], "o-", color=colour(2), ms=4)
    right.plot(curve.fpr[reached][-1], curve.tpr[reached][-1], "o", color=INK, ms=9, clip_on=False)
    return left, right
