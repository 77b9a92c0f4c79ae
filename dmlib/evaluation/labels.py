"""Checks on the labels and the scores that the measures receive."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dmlib.text.language import marked
from dmlib.text.messages import message

Label = Hashable  # the name of a class: text, a whole number or a boolean


def _column(values: ArrayLike, name: str) -> np.ndarray:
    column = np.asarray(values)
    if column.ndim != 1:
        template = marked("{name} needs one value for each row, but has shape {shape}.")
        if name == "scores":
            template = marked(
                "{name} needs one value for each row, but has shape {shape}. "
                "From predict_proba, take the positive class's column."
            )
        raise ValueError(message(template, name=name, shape=column.shape))
    if pd.isna(column).any():
        raise ValueError(message("{name} has missing values (NaN): drop those rows.", name=name))
    return column


def paired_columns(y: ArrayLike, other: ArrayLike, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The true labels and their predictions or scores, as two complete columns of one length."""
    y = _column(y, "y")
    other = _column(other, name)
    if len(y) != len(other):
        template = marked("y has {rows} rows but {name} has {other_rows}.")
        raise ValueError(message(template, rows=len(y), name=name, other_rows=len(other)))
    if not len(y):
        raise ValueError(message("y has no rows."))
    return y, other


def sorted_classes(*columns: np.ndarray) -> list[Label]:
    """The labels that occur in the columns, sorted."""
    classes = set().union(*(pd.unique(column).tolist() for column in columns))
    if len({isinstance(label, str) for label in classes}) > 1:
        examples = sorted(classes, key=str)[:6]
        raise ValueError(message("The labels mix text and numbers: {labels}.", labels=examples))
    if any(isinstance(label, float) and not label.is_integer() for label in classes):
        raise ValueError(
            message("Labels are needed here, not scores: compare the scores with a threshold first.")
        )
    return sorted(classes)


def positive_class(classes: list[Label], positive: Label | None) -> Label:
    """The class that was named, or else 1 (or True) if the classes are 0 and 1."""
    if positive is None and set(classes) <= {0, 1}:
        return True if isinstance(classes[0], bool) else 1
    if positive is None:
        template = marked("Which of {labels} is the positive class? Name it with the keyword positive.")
        raise ValueError(message(template, labels=classes[:10]))
    if positive not in classes:
        template = marked("positive={positive!r} is not among the labels, {labels}.")
        raise ValueError(message(template, positive=positive, labels=classes[:10]))
    return positive
