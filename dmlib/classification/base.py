"""What all the classifiers have in common."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import unique_labels

from dmlib.numerics import first_best
from dmlib.validation import TableLike


class Classifier(ClassifierMixin, BaseEstimator):
    """Gives each class a score, and chooses the highest."""

    classes_: np.ndarray

    def scores(self, X: TableLike) -> np.ndarray:
        """What ``predict`` compares, with a column for each class: here, the probabilities."""
        return self.predict_proba(X)

    def predict(self, X: TableLike) -> np.ndarray:
        """The class with the highest score. A tie goes to the one that comes first in ``classes_``."""
        best = first_best(self.scores(X))
        return self.classes_[best]

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy: the proportion of the rows, or of their weight, that is classified correctly."""
        predicted = self.predict(X)
        actual = np.asarray(y)
        is_known = actual.shape == predicted.shape and set(actual.tolist()) <= set(self.classes_.tolist())
        if is_known and sample_weight is None:
            return float(np.mean(predicted == actual))  # known labels need none of scikit-learn's slow checks
        unique_labels(predicted, actual)  # refuses text beside numbers, which older scikit-learn scores as 0
        return float(super().score(X, y, sample_weight))

    def _allows_missing_values(self) -> bool:
        return False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_missing_values()
        return tags


class DecisionClassifier(Classifier):
    """A classifier with a ``decision_function``: with two classes, one number, which is positive for the second."""

    def scores(self, X: TableLike) -> np.ndarray:
        """The decision function, with a column for each class. Of two classes, the first scores 0."""
        values = self.decision_function(X)
        return values if values.ndim == 2 else np.array([np.zeros_like(values), values]).T
