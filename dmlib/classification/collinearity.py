"""Finding the columns that add nothing: constant ones, and linear combinations of earlier ones (aulas 2 and 4)."""

import warnings

import numpy as np
from sklearn.base import BaseEstimator

from dmlib.engines.factorisation import Factorisation
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import column_names


def factorise(model: BaseEstimator, centred: np.ndarray, means: np.ndarray) -> Factorisation:
    """The factorisation of a model's centred columns. Its ``independent`` has the positions of those to fit on."""
    factors = Factorisation(centred, means)
    warn_if_doubtful(model, factors.doubtful, stacklevel=4)
    return factors


def warn_if_doubtful(model: BaseEstimator, doubtful: list[int], stacklevel: int = 3) -> None:
    """Warn if a column is counted as redundant only because too few digits are left to fit it."""
    if doubtful:
        template = marked(
            "Column {name!r} is so close to a linear combination of the earlier columns that it is treated as "
            "one. If the columns are powers of an attribute, standardise the attribute before taking its powers."
        )
        warnings.warn(message(template, name=column_names(model)[doubtful[0]]), stacklevel=stacklevel)
