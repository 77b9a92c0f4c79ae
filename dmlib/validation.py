"""Checks that every estimator makes on its input, with errors that name the column or the cause."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

# A text column with this many different numbers in it is a numeric column that was read wrongly.
MANY_NUMBERS = 20


def as_table(X: Any) -> Any:
    """X as a DataFrame or a two-dimensional array, with at least one row and one column."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return X
    if not isinstance(X, pd.DataFrame):
        # As objects, the numbers in a list of mixed rows stay numbers.
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        return check_array(X, dtype=None, ensure_all_finite=False)
    if 0 in X.shape:
        raise ValueError(f"X has no {'columns' if len(X) else 'rows'}.")
    return X


def _record_columns(model: Any, X: Any, fitting: bool) -> None:
    """Remember the columns when fitting; afterwards, insist on the same ones in the same order."""
    if not fitting:
        check_is_fitted(model)
    validate_data(model, X, reset=fitting, skip_check_array=True)


def numbers(column: pd.Series) -> np.ndarray:
    """One column as floats, with NaN where a value is missing."""
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} holds {column.dtype} values: turn them into real numbers.")
    try:
        values = column.to_numpy() if column.dtype == float else column.to_numpy(float, na_value=np.nan)
    except ValueError as error:
        raise ValueError(
            f"Column {column.name!r} must be numeric ({error}). Mend the value, or encode the categories."
        ) from None
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} contains infinity.")
    return values


def matrix(X: Any, *, gaps: bool = False) -> np.ndarray:
    """X as a matrix of finite floats. With ``gaps``, a missing value is allowed, and is NaN."""
    X = as_table(X)
    kinds = {dtype.kind for dtype in X.dtypes} if isinstance(X, pd.DataFrame) else {X.dtype.kind}
    if kinds <= set("biuf"):
        values = X.to_numpy(float, na_value=np.nan) if isinstance(X, pd.DataFrame) else np.asarray(X, float)
        if np.isfinite(values).all():
            return values
    columns = [(name, numbers(column)) for name, column in pd.DataFrame(X).items()]
    for name, column in columns:
        if not gaps and np.isnan(column).any():
            raise ValueError(f"Column {name!r} has missing values (NaN): fill them in or drop those rows.")
    return np.column_stack([column for _, column in columns])


def numeric_input(model: Any, X: Any, *, fitting: bool) -> np.ndarray:
    """The input of a model that takes only numbers."""
    X = as_table(X)
    _record_columns(model, X, fitting)
    return matrix(X)


def mixed_input(model: Any, X: Any, *, fitting: bool) -> pd.DataFrame:
    """The input of a model that also takes text, categories, booleans and missing values."""
    X = as_table(X)
    _record_columns(model, X, fitting)
    return pd.DataFrame(X, copy=False).infer_objects()


def is_categorical(column: pd.Series) -> bool:
    """Whether a column holds categories (text, ``category`` or booleans) rather than measurements."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.kind in "bO"
    if infer_dtype(column) not in ("string", "boolean"):
        return False  # numbers, perhaps with some text among them, which numbers() will point out
    values = pd.Series(column.dropna().unique()).astype(str)
    numeric = values.str.fullmatch(r"\s*[-+]?[\d.,]+\s*")
    if numeric.sum() >= MANY_NUMBERS and numeric.mean() > 0.9:
        example = values[~numeric].iloc[0] if not numeric.all() else values.iloc[0]
        raise ValueError(
            f"Column {column.name!r} holds numbers as text, such as {example!r}. Convert it with "
            "pandas.to_numeric, or with astype('category') if the numbers are codes."
        )
    return True


def column_names(model: Any) -> list[str]:
    """The columns that a model was fitted on: their own names, or x1, x2, … for an array.

    The last step of a readable pipeline names them after the user's columns.
    """
    if hasattr(model, "features_"):
        return [feature.label for feature in model.features_]
    return list(getattr(model, "feature_names_in_", [f"x{j + 1}" for j in range(model.n_features_in_)]))


def row_names(X: Any, n_rows: int) -> pd.Index:
    """A DataFrame's index, or else the rows' positions."""
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(n_rows)


def _one_for_each_row(y: Any, n_rows: int, what: str) -> np.ndarray:
    if y is None:
        raise ValueError("This model requires y to be passed, but the target y is None.")
    y = column_or_1d(np.asarray(y), warn=True)
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(y)} {what}.")
    return y


def targets(y: Any, n_rows: int) -> np.ndarray:
    """y as one finite number for each row."""
    return matrix(pd.DataFrame({"y": _one_for_each_row(y, n_rows, "values")}))[:, 0]


def class_codes(y: Any, n_rows: int, *, at_least: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    y = _one_for_each_row(y, n_rows, "labels")
    if pd.isna(y).any() or (y.dtype.kind == "f" and np.isinf(y).any()):
        raise ValueError("y has missing (NaN) or infinite labels: drop those rows.")
    codes, classes = pd.factorize(y, sort=True)
    if classes.dtype == object and len({isinstance(label, str) for label in classes}) > 1:
        raise ValueError(f"y mixes text and numbers: {classes[:5].tolist()}.")
    if classes.dtype.kind not in "biu" and not isinstance(classes[0], str):
        check_classification_targets(np.repeat(classes, 2))
    if len(classes) < at_least:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}: there is nothing to tell apart.")
    return classes, codes


def check_number(name: str, value: Any, low: float, high: float = np.inf, *, above: bool = False) -> None:
    """Insist that a parameter lies from ``low`` to ``high``; with ``above``, it may not equal ``low``."""
    if not isinstance(value, Real) or not low <= float(value) <= high or (above and value == low):
        limit = "" if high == np.inf else f" and at most {high}"
        raise ValueError(f"{name} must be {'above' if above else 'at least'} {low}{limit}, not {value!r}.")


def check_count(name: str, value: Any, low: int = 1) -> None:
    """Insist that a parameter is a whole number of at least ``low``."""
    if not isinstance(value, int | np.integer) or value < low:
        raise ValueError(f"{name} must be a whole number of at least {low}, not {value!r}.")


def check_limit(name: str, value: Any, low: int = 1) -> None:
    """Insist that a parameter is None, for no limit, or else a whole number of at least ``low``."""
    if value is not None:
        check_count(name, value, low)


def check_choice(name: str, value: Any, choices: Any) -> None:
    """Insist that a parameter is one of the choices."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_size(X: np.ndarray) -> np.ndarray:
    """X itself, unless its values are so large that sums of their squares could overflow."""
    if max(X.max(), -X.min()) > 1e140:
        raise ValueError("X has values too large to square without overflow: rescale its columns.")
    return X


def checked_weights(name: str, weights: Any, count: int) -> np.ndarray:
    """The weights as an array: all 1 if none are given."""
    values = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if values.shape != (count,) or not (values >= 0).all() or not 0 < values.sum() < np.inf:
        raise ValueError(f"{name} needs {count} finite numbers, none negative and not all zero.")
    return values


def class_priors(priors: Any, classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The priors in the order of ``classes``: a user's list or dict if given, else the classes' shares."""
    if priors is None:
        return counts / counts.sum()
    given = [priors.get(c, np.nan) for c in classes] if isinstance(priors, dict | pd.Series) else priors
    values = np.asarray(given, dtype=float)
    if values.shape != classes.shape or not (values >= 0).all() or not np.isclose(values.sum(), 1):
        raise ValueError(f"priors needs a probability for each of {classes.tolist()}, adding up to 1.")
    return values
