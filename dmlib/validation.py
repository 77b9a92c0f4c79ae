"""Checks that every estimator makes on its input, with errors that name the column or the cause."""

import re
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from dmlib.tables.dtypes import plain_column, plain_dtypes
from dmlib.text.language import marked
from dmlib.text.messages import message

TableLike: TypeAlias = pd.DataFrame | ArrayLike  # a DataFrame, a two-dimensional array or a list of rows

NUMERIC_KINDS = set("biuf")  # NumPy's codes for booleans, integers, unsigned integers and floats
# A text column with this many different numbers in it is a numeric column that was read wrongly.
MANY_NUMBERS = 20
NUMBER_AS_TEXT = re.compile(r"\s*[-+]?[\d.,]+\s*")


def as_table(X: TableLike) -> pd.DataFrame | np.ndarray:
    """X as a DataFrame of plain dtypes or a two-dimensional array, with at least one row and one column."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in NUMERIC_KINDS:
        return X
    if not isinstance(X, pd.DataFrame):
        # As objects, the numbers in a list of mixed rows stay numbers.
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        return check_array(X, dtype=None, ensure_all_finite=False)
    if 0 in X.shape:
        raise ValueError(message("X has no columns.") if len(X) else message("X has no rows."))
    return plain_dtypes(X)


def _record_columns(model: BaseEstimator, X: pd.DataFrame | np.ndarray, fitting: bool) -> None:
    """Remember the columns when fitting. Afterwards, require the same ones in the same order."""
    if not fitting:
        check_is_fitted(model)
    validate_data(model, X, reset=fitting, skip_check_array=True)


def numbers(column: pd.Series) -> np.ndarray:
    """One column as floats, with NaN where a value is missing."""
    column = plain_column(column)
    if column.dtype.kind in "mMc":
        template = marked("Column {name!r} holds {dtype} values: turn them into real numbers.")
        raise ValueError(message(template, name=column.name, dtype=column.dtype))
    try:
        values = np.asarray(column, float)
    except ValueError as error:
        template = marked(
            "Column {name!r} must be numeric ({error}). Correct the value, or encode the categories."
        )
        raise ValueError(message(template, name=column.name, error=error)) from None
    if np.isinf(values).any():
        raise ValueError(message("Column {name!r} contains infinity.", name=column.name))
    return values


def _as_floats(table: pd.DataFrame | np.ndarray, allow_missing: bool) -> np.ndarray:
    dtypes = table.dtypes.tolist() if isinstance(table, pd.DataFrame) else [table.dtype]
    if {dtype.kind for dtype in dtypes} <= NUMERIC_KINDS:
        values = table.to_numpy(float) if isinstance(table, pd.DataFrame) else np.asarray(table, float)
        if np.isfinite(values).all():
            return values
    # Going column by column is slower, but an error can then name the column.
    columns = [(name, numbers(column)) for name, column in pd.DataFrame(table).items()]
    for name, column in columns:
        if not allow_missing and np.isnan(column).any():
            template = marked("Column {name!r} has missing values (NaN): fill them in or drop those rows.")
            raise ValueError(message(template, name=name))
    return np.column_stack([column for _, column in columns])


def matrix(X: TableLike, *, gaps: bool = False) -> np.ndarray:
    """X as a matrix of finite floats. With ``gaps``, a missing value is accepted, and is NaN."""
    return _as_floats(as_table(X), allow_missing=gaps)


def numeric_input(model: BaseEstimator, X: TableLike, *, fitting: bool) -> np.ndarray:
    """The input of a model that takes only numbers."""
    table = as_table(X)
    _record_columns(model, table, fitting)
    return _as_floats(table, allow_missing=False)


def mixed_input(model: BaseEstimator, X: TableLike, *, fitting: bool) -> pd.DataFrame:
    """The input of a model that also takes text, categories, booleans and missing values."""
    table = as_table(X)
    _record_columns(model, table, fitting)
    return table if isinstance(table, pd.DataFrame) else plain_dtypes(pd.DataFrame(table, copy=False))


def _refuse_numbers_as_text(column: pd.Series) -> None:
    texts = [value for value in column.unique().tolist() if isinstance(value, str)]
    words = [text for text in texts if not NUMBER_AS_TEXT.fullmatch(text)]
    if len(texts) - len(words) >= MANY_NUMBERS and len(words) < len(texts) / 10:
        template = marked(
            "Column {name!r} holds numbers as text, such as {example!r}. Convert it with "
            "pandas.to_numeric, or with astype('category') if the numbers are codes."
        )
        raise ValueError(message(template, name=column.name, example=(words or texts)[0]))


def is_categorical(column: pd.Series) -> bool:
    """Whether a column holds categories (text, ``category`` or booleans) rather than measurements."""
    column = plain_column(column)
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.kind in "bO"
    if infer_dtype(column) not in ("string", "boolean"):
        return False  # It mixes numbers and text, and numbers() will name the text in its error.
    _refuse_numbers_as_text(column)
    return True


def column_names(model: BaseEstimator) -> list[str]:
    """The columns that a model was fitted on: their own names, or x1, x2, … for an array.

    The last step of a readable pipeline names them after the user's columns.
    """
    if hasattr(model, "features_"):
        return [feature.label for feature in model.features_]
    return list(getattr(model, "feature_names_in_", [f"x{j + 1}" for j in range(model.n_features_in_)]))


def row_names(X: TableLike, n_rows: int) -> pd.Index:
    """A DataFrame's index, or else the rows' positions."""
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(n_rows)


def _one_for_each_row(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    if y is None:
        # The words are scikit-learn's, which its check_estimator looks for.
        raise ValueError(message("This model requires y to be passed, but the target y is None."))
    values = np.asarray(y)
    if values.ndim != 1 or values.dtype.kind == "c":
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(
            message("X has {rows} rows but y has {values} values.", rows=n_rows, values=len(values))
        )
    return values


def targets(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    """y as one finite number for each row."""
    return matrix(pd.DataFrame({"y": _one_for_each_row(y, n_rows)}))[:, 0]


def class_codes(y: ArrayLike | None, n_rows: int, *, at_least: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    labels = _one_for_each_row(y, n_rows)
    if pd.isna(labels).any() or (labels.dtype.kind == "f" and np.isinf(labels).any()):
        raise ValueError(message("y has missing (NaN) or infinite labels: drop those rows."))
    codes, classes = pd.factorize(labels, sort=True)
    is_text = [isinstance(label, str) for label in classes]
    if any(is_text) and not all(is_text):
        raise ValueError(message("y mixes text and numbers: {labels}.", labels=classes[:5].tolist()))
    if classes.dtype == object and not any(is_text):
        classes = pd.Series(classes).infer_objects().to_numpy()
    if classes.dtype.kind not in "biu" and not any(is_text):
        check_classification_targets(np.repeat(classes, 2))
    if len(classes) < at_least:
        template = marked("y has only one class, {label!r}: a classifier needs two or more.")
        raise ValueError(message(template, label=classes.tolist()[0]))
    return classes, codes


def check_number(name: str, value: object, low: float, high: float = np.inf, *, above: bool = False) -> None:
    """Require a parameter to lie from ``low`` to ``high``. With ``above``, it may not equal ``low``."""
    if isinstance(value, Real) and low <= float(value) <= high and not (above and value == low):
        return
    templates = {
        (False, False): marked("{name} must be at least {low}, not {value!r}."),
        (False, True): marked("{name} must be at least {low} and at most {high}, not {value!r}."),
        (True, False): marked("{name} must be above {low}, not {value!r}."),
        (True, True): marked("{name} must be above {low} and at most {high}, not {value!r}."),
    }
    raise ValueError(message(templates[above, high < np.inf], name=name, low=low, high=high, value=value))


def check_count(name: str, value: object, low: int = 1) -> None:
    """Require a parameter to be a whole number of at least ``low``."""
    if not isinstance(value, int | np.integer) or value < low:
        template = marked("{name} must be a whole number of at least {low}, not {value!r}.")
        raise ValueError(message(template, name=name, low=low, value=value))


def check_limit(name: str, value: object, low: int = 1) -> None:
    """Require a parameter to be None, for no limit, or else a whole number of at least ``low``."""
    if value is not None:
        check_count(name, value, low)


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Require a parameter to be one of the choices."""
    if value not in list(choices):
        template = marked("{name} must be one of {choices}, not {value!r}.")
        raise ValueError(message(template, name=name, choices=", ".join(map(repr, choices)), value=value))


def check_size(X: np.ndarray) -> np.ndarray:
    """X itself, unless its values are so large that sums of their squares could overflow."""
    if max(X.max(), -X.min()) > 1e140:
        raise ValueError(message("X has values too large to square without overflow: rescale its columns."))
    return X


def checked_weights(name: str, weights: ArrayLike | None, count: int) -> np.ndarray:
    """The weights as an array: all 1 if none are given."""
    values = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if values.shape != (count,) or not (values >= 0).all() or not 0 < values.sum() < np.inf:
        template = marked("{name} needs {count} finite numbers, none negative and not all zero.")
        raise ValueError(message(template, name=name, count=count))
    return values


def class_priors(
    priors: ArrayLike | Mapping[Hashable, float] | None, classes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The priors in the order of ``classes``: a user's list or dict if given, else the classes' proportions."""
    if priors is None:
        return counts / counts.sum()
    given = [priors.get(c, np.nan) for c in classes] if isinstance(priors, Mapping | pd.Series) else priors
    values = np.asarray(given, dtype=float)
    if values.shape != classes.shape or not (values >= 0).all() or not np.isclose(values.sum(), 1):
        template = marked("priors needs a probability for each of {classes}, adding up to 1.")
        raise ValueError(message(template, classes=classes.tolist()))
    return values
