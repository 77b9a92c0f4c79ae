"""The ROC curve and the precision-recall curve, and the numbers that summarise them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.evaluation.labels import Label, paired_columns, positive_class, sorted_classes
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import numbers


@dataclass(frozen=True, eq=False)
class ROC:
    """How many positives (``tp``) and negatives (``fp``) score at least each of the decreasing ``thresholds``.

    The first threshold is infinite, so no row is predicted positive. It unpacks as ``fpr, tpr, thresholds``.
    """

    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    positive: Label

    @property
    def tpr(self) -> np.ndarray:
        """The true positive rate, or sensitivity, at each threshold."""
        return self.tp / self.tp[-1]

    @property
    def fpr(self) -> np.ndarray:
        """The false positive rate, or 1 − specificity, at each threshold."""
        return self.fp / self.fp[-1]

    @property
    def auc(self) -> float:
        """The area under the curve, by the trapezoidal rule. In counts, it adds up the cells of aula 6's grid."""
        return float(np.trapezoid(self.tp, self.fp) / (self.tp[-1] * self.fp[-1]))

    @property
    def widest(self) -> int:
        """The first position at which TPR − FPR is largest. It is found in whole numbers, so ties are exact."""
        return int(np.argmax(self.tp * self.fp[-1] - self.fp * self.tp[-1]))

    @property
    def ks(self) -> float:
        """The largest TPR − FPR."""
        return float((self.tpr - self.fpr)[self.widest])

    def table(self) -> pd.DataFrame:
        """The curve, with a row for each threshold."""
        columns = {"threshold": self.thresholds, "TP": self.tp, "FP": self.fp}
        return pd.DataFrame(columns | {"TPR": self.tpr, "FPR": self.fpr})

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.fpr, self.tpr, self.thresholds))


def roc_curve(y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None) -> ROC:
    """The ROC curve. Each score in turn is the threshold, and rows that reach it are predicted positive.

    A higher score must mean "more probably positive". Rows with equal scores get the same prediction.

    >>> from dmlib.evaluation import roc_curve
    >>> roc_curve([0, 1, 1], [0.5, 0.9, 0.5]).tpr
    array([0. , 0.5, 1. ])
    """
    y, scores = paired_columns(y, scores, "scores")
    classes = sorted_classes(y)
    if len(classes) < 2:
        template = marked("y has only one class, {label!r}: the curve needs positives and negatives.")
        raise ValueError(message(template, label=classes[0]))
    positive = positive_class(classes, positive)
    scores = numbers(pd.Series(scores, name="scores"))
    thresholds = np.append(np.unique(scores), np.inf)[::-1]
    is_positive = y == positive
    tp = _count_at_least(scores[is_positive], thresholds)
    fp = _count_at_least(scores[~is_positive], thresholds)
    return ROC(thresholds, tp, fp, positive)


def _count_at_least(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """For each threshold, the number of scores that are greater than or equal to it."""
    return len(scores) - np.searchsorted(np.sort(scores), thresholds)


def auc(y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None) -> float:
    """The area under the ROC curve: the proportion of (positive, negative) pairs in the right order.

    A pair with equal scores counts as half.

    >>> from dmlib.evaluation import auc
    >>> auc([0, 1, 1], [0.5, 0.9, 0.5])
    0.75
    """
    return roc_curve(y, scores, positive=positive).auc


def ks(y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None) -> float:
    """The Kolmogorov-Smirnov statistic, max(TPR − FPR), from 0 to 1. Scores in reverse order give 0.

    >>> from dmlib.evaluation import ks
    >>> ks([0, 1, 1], [0.5, 0.9, 0.5])
    0.5
    """
    return roc_curve(y, scores, positive=positive).ks


@dataclass(frozen=True, eq=False)
class PrecisionRecall:
    """How many positives (``tp``) and negatives (``fp``) score at least each of the decreasing ``thresholds``.

    The first threshold is the highest score, because precision is undefined above it. It unpacks as
    ``precision, recall, thresholds``.
    """

    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    positive: Label

    @property
    def precision(self) -> np.ndarray:
        """TP / (TP + FP) at each threshold."""
        return self.tp / (self.tp + self.fp)

    @property
    def recall(self) -> np.ndarray:
        """TP / (TP + FN), also called sensitivity, at each threshold."""
        return self.tp / self.tp[-1]

    @property
    def average_precision(self) -> float:
        """The sum, over the thresholds, of the precision times the increase in recall."""
        new_positives = np.diff(self.tp, prepend=0)
        return float(new_positives @ self.precision / self.tp[-1])

    @property
    def prevalence(self) -> float:
        """The proportion of positives, which is the precision of a model that gives every row the same score."""
        return float(self.precision[-1])

    def table(self) -> pd.DataFrame:
        """The curve, with a row for each threshold."""
        columns = {"threshold": self.thresholds, "TP": self.tp, "FP": self.fp}
        return pd.DataFrame(columns | {"precision": self.precision, "recall": self.recall})

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.precision, self.recall, self.thresholds))


def precision_recall_curve(
    y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None
) -> PrecisionRecall:
    """The precision and the recall when each score in turn is the threshold, from the highest to the lowest.

    A higher score must mean "more probably positive". Rows with equal scores get the same prediction.

    >>> from dmlib.evaluation import precision_recall_curve
    >>> precision_recall_curve([0, 1, 1], [0.5, 0.9, 0.5]).table().round(2)
       threshold  TP  FP  precision  recall
    0        0.9   1   0       1.00     0.5
    1        0.5   2   1       0.67     1.0
    """
    counts = roc_curve(y, scores, positive=positive)
    return PrecisionRecall(counts.thresholds[1:], counts.tp[1:], counts.fp[1:], counts.positive)


def average_precision(y: ArrayLike, scores: ArrayLike, *, positive: Label | None = None) -> float:
    r"""The area under the steps of the precision-recall curve, :math:`\sum_k (R_k - R_{k-1}) P_k`.

    :math:`P_k` and :math:`R_k` are the precision and the recall at threshold :math:`k`, and :math:`R_0 = 0`.
    Scores that are all equal give the proportion of positives.

    >>> from dmlib.evaluation import average_precision
    >>> average_precision([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.6])
    0.75
    """
    return precision_recall_curve(y, scores, positive=positive).average_precision
