"""Measures of a classifier, from its predictions and from its scores, and their confidence intervals (aula 6).

The true labels ``y`` always come first. ``positive`` names the class of interest, and every other class counts
as negative. It may be left out when the labels are 0 and 1, or booleans.
"""

from dmlib.evaluation.curves import (
    ROC,
    PrecisionRecall,
    auc,
    average_precision,
    ks,
    precision_recall_curve,
    roc_curve,
)
from dmlib.evaluation.intervals import bootstrap_interval, proportion_interval, wilson_interval
from dmlib.evaluation.measures import (
    Outcomes,
    accuracy,
    confusion_matrix,
    error_rate,
    f1,
    outcomes,
    precision,
    sensitivity,
    specificity,
)

# fmt: off
__all__ = [
    "ROC", "Outcomes", "PrecisionRecall", "accuracy", "auc", "average_precision", "bootstrap_interval",
    "confusion_matrix", "error_rate", "f1", "ks", "outcomes", "precision", "precision_recall_curve",
    "proportion_interval", "roc_curve", "sensitivity", "specificity", "wilson_interval",
]
# fmt: on
