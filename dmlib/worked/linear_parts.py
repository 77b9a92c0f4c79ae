"""What the solutions of discriminant analysis, least squares and logistic regression have in common."""

from typing import Any

import numpy as np

from dmlib.text.blocks import Text
from dmlib.text.notation import latex, significant
from dmlib.validation import column_names

LARGEST_MATRIX = 4
MOST_TERMS = 12


def figures(values: Any, scale: Any = None) -> list[str]:
    """Numbers to five significant digits. A value that is negligible relative to ``scale`` is written as 0."""
    values = np.asarray(values, dtype=float)
    scale = np.abs(values).max(initial=0) if scale is None else scale
    values = np.where(np.abs(values) < 1e-11 * scale, 0, values)
    return [significant(float(f"{value:.10g}"), 5) for value in values]  # an exact half rounds one way only


def _bracketed(rows: Any) -> str:
    return r"\begin{bmatrix}" + r" \\ ".join(" & ".join(map(latex, row)) for row in rows) + r"\end{bmatrix}"


def column(values: np.ndarray) -> str:
    """A column vector, for a formula."""
    return _bracketed([value] for value in figures(values))


def square(matrix: np.ndarray) -> str:
    """A covariance matrix, or one like it, for a formula."""
    sizes = np.sqrt(matrix.diagonal())
    return _bracketed(map(figures, matrix, np.outer(sizes, sizes)))


def names_in_use(model: Any) -> list[str]:
    names = column_names(model)
    return [names[j] for j in model.columns_]


def left_out(model: Any) -> list[Text]:
    """A note on the columns that the model does not use, if there are any."""
    unused = np.delete(column_names(model), model.columns_).tolist()
    listed = ", ".join(unused[:MOST_TERMS] + ["…"] * (len(unused) > MOST_TERMS))
    note = Text(
        "These columns are omitted, because they are constant or linear combinations of earlier columns: {columns}.",
        columns=listed,
    )
    return [note] if unused else []


def largest_terms(products: np.ndarray, most: int) -> np.ndarray:
    """The positions of the intercept and of the terms with the largest products, in their own order."""
    sizes = np.abs(np.atleast_2d(products)).max(axis=0)
    return np.sort(np.append(0, 1 + np.argsort(-sizes[1:].round(9), stable=True)[: most - 1]))
