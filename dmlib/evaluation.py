"""Measures of a classifier: from its predictions, and from its scores (aula 6).

The true labels ``y`` always come first. ``positive`` names the class that is being looked for, and every other
class counts as negative. It may be left out when the labels are 0 and 1, or booleans.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from dmlib.validation import check_count, check_number, numbers

# fmt: off
__all__ = [
    "ROC", "Outcomes", "accuracy", "auc", "confusion_matrix", "error_rate", "f1", "ks", "outcomes",
    "precision", "roc_curve", "sensitivity", "specificity",
]
# fmt: on


def _columns(y: Any, other: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The true labels and their predictions or scores, as two complete columns of one length."""
    y, other = np.asarray(y), np.asarray(other)
    for title, values in [("y", y), (name, other)]:
        if values.ndim != 1:
            advice = " From predict_proba, take the positive class's column." * (title == "scores")
            raise ValueError(f"{title} needs one value a row, but has shape {values.shape}.{advice}")
        if pd.isna(values).any():
            raise ValueError(f"{title} has missing values (NaN): drop those rows.")
    if len(y) != len(other):
        raise ValueError(f"y has {len(y)} rows but {name} has {len(other)}.")
    if not len(y):
        raise ValueError("y has no rows.")
    return y, other


def _classes(*columns: np.ndarray) -> list[Any]:
    """The labels that occur in the columns, sorted."""
    classes = set().union(*(pd.unique(column).tolist() for column in columns))
    if len({isinstance(label, str) for label in classes}) > 1:
        raise ValueError(f"The labels mix text and numbers: {sorted(classes, key=str)[:6]}.")
    if any(isinstance(label, float) and not label.is_integer() for label in classes):
        raise ValueError("Labels are needed here, not scores: compare the scores with a threshold first.")
    return sorted(classes)


def _positive(classes: list[Any], positive: Any) -> Any:
    if positive is None and set(classes) <= {0, 1}:
        return True if isinstance(classes[0], bool) else 1
    if positive is None:
        raise ValueError(f"Which of {classes[:10]} is the positive class? Name it with the keyword positive.")
    if positive not in classes:
        raise ValueError(f"positive={positive!r} is not among the labels, {classes[:10]}.")
    return positive


def confusion_matrix(y: Any, predicted: Any, *, positive: Any = None) -> pd.DataFrame:
    """How many rows of each actual class (a row) got each prediction (a column).

    The classes are sorted, except that ``positive``, if given, comes first.

    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"])
    predicted  a  b
    actual
    a          1  1
    b          0  1
    """
    y, predicted = _columns(y, predicted, "predicted")
    classes = _classes(y, predicted)
    if positive is not None:
        classes.insert(0, classes.pop(classes.index(_positive(classes, positive))))
    index, size = pd.Index(classes, dtype=object), len(classes)
    cells = size * index.get_indexer(y.astype(object)) + index.get_indexer(predicted.astype(object))
    counts = np.bincount(cells, minlength=size**2).reshape(size, size)
    return pd.DataFrame(counts, pd.Index(classes, name="actual"), pd.Index(classes, name="predicted"))


def accuracy(y: Any, predicted: Any) -> float:
    """The share of rows that are classified rightly."""
    y, predicted = _columns(y, predicted, "predicted")
    _classes(y, predicted)
    return float(np.mean(y == predicted))


def error_rate(y: Any, predicted: Any) -> float:
    """The share of rows that are classified wrongly."""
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
    positive: Any = "positive"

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
        """Each measure's value. A share of no rows is undefined, and so is NaN."""
        return {name: part / whole if whole else np.nan for name, (part, whole) in self.fractions().items()}


def outcomes(y: Any, predicted: Any, *, positive: Any = None) -> Outcomes:
    """Count the four things that can happen to a row.

    >>> outcomes([1, 1, 0, 0, 0], [1, 0, 1, 0, 0])
    Outcomes(tp=1, fn=1, fp=1, tn=2, positive=1)
    """
    y, predicted = _columns(y, predicted, "predicted")
    positive = _positive(_classes(y, predicted), positive)
    tp, fn, fp, tn = np.bincount(2 * (y != positive) + (predicted != positive), minlength=4).tolist()
    return Outcomes(tp, fn, fp, tn, positive)


def sensitivity(y: Any, predicted: Any, *, positive: Any = None) -> float:
    """TP / (TP + FN): the share of the positives that are found. Also called recall, and TPR."""
    return outcomes(y, predicted, positive=positive).measures()["sensitivity"]


def specificity(y: Any, predicted: Any, *, positive: Any = None) -> float:
    """TN / (TN + FP): the share of the negatives that are left alone. It is 1 − FPR."""
    return outcomes(y, predicted, positive=positive).measures()["specificity"]


def precision(y: Any, predicted: Any, *, positive: Any = None) -> float:
    """TP / (TP + FP): the share of the alarms that are true. It is NaN if no row is predicted positive."""
    return outcomes(y, predicted, positive=positive).measures()["precision"]


def f1(y: Any, predicted: Any, *, positive: Any = None) -> float:
    """2 TP / (2 TP + FP + FN): the harmonic mean of precision and sensitivity."""
    return outcomes(y, predicted, positive=positive).measures()["f1"]


@dataclass(frozen=True, eq=False)
class ROC:
    """How many positives (``tp``) and negatives (``fp``) score at least each of the falling ``thresholds``.

    The first threshold is infinite, and flags no row. It unpacks as ``fpr, tpr, thresholds``.
    """

    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    positive: Any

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
        """The area under the curve, by trapezia."""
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


def roc_curve(y: Any, scores: Any, *, positive: Any = None) -> ROC:
    """Lower a threshold through the scores, flagging the rows that score at least that much.

    A higher score must mean "more probably positive". Rows with equal scores are flagged together.

    >>> roc_curve([0, 1, 1], [0.5, 0.9, 0.5]).tpr
    array([0. , 0.5, 1. ])
    """
    y, scores = _columns(y, scores, "scores")
    classes = _classes(y)
    if len(classes) < 2:
        raise ValueError(f"y has only one class, {classes[0]!r}: a ROC curve needs positives and negatives.")
    positive = _positive(classes, positive)
    levels, level = np.unique(numbers(pd.Series(scores, name="scores")), return_inverse=True)
    tp, fp = (np.bincount(level[rows], minlength=len(levels) + 1) for rows in (y == positive, y != positive))
    return ROC(np.append(levels, np.inf)[::-1], tp[::-1].cumsum(), fp[::-1].cumsum(), positive)


def auc(y: Any, scores: Any, *, positive: Any = None) -> float:
    """The area under the ROC curve: the share of (positive, negative) pairs in order, a tie counting half.

    >>> auc([0, 1, 1], [0.5, 0.9, 0.5])
    0.75
    """
    return roc_curve(y, scores, positive=positive).auc


def ks(y: Any, scores: Any, *, positive: Any = None) -> float:
    """The Kolmogorov-Smirnov statistic, max(TPR − FPR), from 0 to 1. Scores that run backwards give 0.

    >>> ks([0, 1, 1], [0.5, 0.9, 0.5])
    0.5
    """
    return roc_curve(y, scores, positive=positive).ks


def proportion_interval(hits: ArrayLike, n: ArrayLike, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    r"""Wilson's interval for a proportion, from ``hits`` in ``n`` independent trials. It is 0 to 1 if ``n`` is 0.

    With :math:`x` hits, the limits are :math:`(x + z^2/2 \pm z \sqrt{x(n - x)/n + z^2/4}) / (n + z^2)`, where
    :math:`z` is the Gaussian quantile of the level. They stay between 0 and 1, even for small counts.

    >>> np.round(proportion_interval(8, 10), 3).tolist()
    [0.49, 0.943]
    """
    check_number("level", level, 0, 1 - 1e-12, above=True)
    x, trials, z = np.asarray(hits, float), np.asarray(n, float), ndtri((1 + level) / 2)
    if (x < 0).any() or (x > trials).any():
        raise ValueError("hits must be between 0 and n.")
    centre, half = x + z**2 / 2, z * np.sqrt(x * (trials - x) / np.maximum(trials, 1) + z**2 / 4)
    return np.clip((centre - half) / (trials + z**2), 0, 1), np.clip((centre + half) / (trials + z**2), 0, 1)


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], units: ArrayLike, level: float = 0.95, draws: int = 1000
) -> pd.Series:
    """A statistic's ``estimate``, and the ``low`` and ``high`` of its percentile bootstrap interval.

    ``statistic`` takes the positions of some rows. ``units`` has a value for each row, and rows with the same
    value are drawn together. The draws are the same on every run.

    >>> x = np.array([0, 0, 1, 1])
    >>> bootstrap_interval(lambda rows: x[rows].mean(), units=["a", "a", "b", "b"]).to_dict()
    {'estimate': 0.5, 'low': 0.0, 'high': 1.0}
    """
    check_number("level", level, 0, 1, above=True)
    codes, names = pd.factorize(pd.Series(units), use_na_sentinel=False)
    rows, n, rng = np.arange(len(codes)), len(names), np.random.RandomState(0)
    copies = (np.bincount(rng.randint(n, size=n), minlength=n) for _ in range(draws))
    values = [statistic(np.repeat(rows, times[codes])) for times in copies]
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return pd.Series({"estimate": statistic(rows), "low": low, "high": high})
