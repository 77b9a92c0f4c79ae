"""The confusion matrix, and the measures that are computed from its counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.evaluation.labels import Label, paired_columns, positive_class, sorted_classes
from dmlib.validation import check_count


def confusion_matrix(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> pd.DataFrame:
    """How many rows of each actual class (a row) got each prediction (a column).

    The classes are sorted, except that ``positive``, if given, comes first.

    >>> from dmlib.evaluation import confusion_matrix
    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"])
    predicted  a  b
    actual
    a          1  1
    b          0  1
    """
    y, predicted = paired_columns(y, predicted, "predicted")
    classes = sorted_classes(y, predicted)
    if positive is not None:
        classes.insert(0, classes.pop(classes.index(positive_class(classes, positive))))
    index = pd.Index(classes, dtype=object)
    size = len(classes)
    row = index.get_indexer(y.astype(object))
    column = index.get_indexer(predicted.astype(object))
    # Number the matrix's cells row by row, from 0, and count how often each number occurs.
    cells = size * row + column
    counts = np.bincount(cells, minlength=size**2).reshape(size, size)
    return pd.DataFrame(counts, pd.Index(classes, name="actual"), pd.Index(classes, name="predicted"))


def accuracy(y: ArrayLike, predicted: ArrayLike) -> float:
    """The proportion of rows that are classified correctly."""
    y, predicted = paired_columns(y, predicted, "predicted")
    sorted_classes(y, predicted)
    return float(np.mean(y == predicted))


def error_rate(y: ArrayLike, predicted: ArrayLike) -> float:
    """The proportion of rows that are classified incorrectly."""
    return 1 - accuracy(y, predicted)


@dataclass(frozen=True)
class Outcomes:
    """The counts of true positives, false negatives, false positives and true negatives.

    Give it to ``explain`` to see each measure worked out.
    """

    tp: int
    fn: int
    fp: int
    tn: int
    positive: Label = "positive"

    def __post_init__(self) -> None:
        for name in ("tp", "fn", "fp", "tn"):
            check_count(name, getattr(self, name), 0)

    def fractions(self) -> dict[str, tuple[int, int]]:
        """Each measure's numerator and denominator."""
        tp, fn, fp, tn = self.tp, self.fn, self.fp, self.tn
        return {
            "accuracy": (tp + tn, tp + fn + fp + tn),
            "error_rate": (fp + fn, tp + fn + fp + tn),
            "sensitivity": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "precision": (tp, tp + fp),
            "f1": (2 * tp, 2 * tp + fp + fn),
        }

    def measures(self) -> dict[str, float]:
        """Each measure's value. A proportion of no rows is undefined, and so is NaN."""
        return {name: part / whole if whole else np.nan for name, (part, whole) in self.fractions().items()}


def outcomes(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> Outcomes:
    """Count the true positives, false negatives, false positives and true negatives.

    >>> from dmlib.evaluation import outcomes
    >>> outcomes([1, 1, 0, 0, 0], [1, 0, 1, 0, 0])
    Outcomes(tp=1, fn=1, fp=1, tn=2, positive=1)
    """
    y, predicted = paired_columns(y, predicted, "predicted")
    positive = positive_class(sorted_classes(y, predicted), positive)
    is_positive = y == positive
    predicted_positive = predicted == positive
    tp = int(np.count_nonzero(is_positive & predicted_positive))
    fn = int(np.count_nonzero(is_positive & ~predicted_positive))
    fp = int(np.count_nonzero(~is_positive & predicted_positive))
    tn = int(np.count_nonzero(~is_positive & ~predicted_positive))
    return Outcomes(tp, fn, fp, tn, positive)


def sensitivity(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> float:
    """TP / (TP + FN): the proportion of the positives that are predicted positive. Also called recall, and TPR."""
    return outcomes(y, predicted, positive=positive).measures()["sensitivity"]


def specificity(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> float:
    """TN / (TN + FP): the proportion of the negatives that are predicted negative. It is 1 − FPR."""
    return outcomes(y, predicted, positive=positive).measures()["specificity"]


def precision(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> float:
    """TP / (TP + FP): the proportion of the positive predictions that are correct. It is NaN if there are none."""
    return outcomes(y, predicted, positive=positive).measures()["precision"]


def f1(y: ArrayLike, predicted: ArrayLike, *, positive: Label | None = None) -> float:
    """2 TP / (2 TP + FP + FN): the harmonic mean of precision and sensitivity."""
    return outcomes(y, predicted, positive=positive).measures()["f1"]
