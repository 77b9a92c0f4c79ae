"""The worked solution of PCA, from the covariance matrix to the scores."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from dmlib.reduction import PCA
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, significant
from dmlib.validation import column_names
from dmlib.worked.dispatch import narrate_fit, narrate_prediction

MOST = 6  # attributes, and components


def _shown(values: Iterable[float], size: float, digits: int = 4) -> list[str]:
    """Numbers for a table. A number that is only rounding error, relative to ``size``, is written as 0."""
    return [significant(value if abs(value) > 1e-13 * size else 0, digits) for value in values]


def _table(
    corner: Text | str, rows: Iterable[object], columns: Iterable[object], cells: Iterable[list[str]]
) -> Table:
    lines = [[name, *line[:MOST]] for name, line in zip(rows, cells, strict=False)]
    return Table([corner, *list(columns)[:MOST]], lines)


def _preparation(model: PCA) -> Step:
    if model.standardize:
        return Step("Step 1. Subtract each column's mean, and divide by its standard deviation")
    return Step("Step 1. Subtract each column's mean")


def _covariance(model: PCA, names: list[str]) -> Iterator[Block]:
    if model.standardize:
        yield Step("Step 2. The correlation matrix $S$")
    else:
        yield Step("Step 2. The covariance matrix $S$")
    if model.covariance_ is None:
        yield Text("The matrix is too large, so the components are computed by singular value decomposition.")
        return
    yield Text(
        "For each pair of columns, add the products of the centred values, and divide by $n - 1$ = {divisor}.",
        divisor=model.n_samples_ - 1,
    )
    sd = np.sqrt(model.covariance_.diagonal())
    S = np.where(abs(model.covariance_) > 1e-13 * np.outer(sd, sd), model.covariance_, 0)
    yield _table("", names[:MOST], names, [_shown(row, 0) for row in S[:MOST]])


def _quadratic(S: np.ndarray) -> Iterator[Block]:
    trace, determinant = S.trace(), S[0, 0] * S[1, 1] - S[0, 1] ** 2
    b, c = latex(significant(trace, 6)), latex(_shown([determinant], S[0, 0] * S[1, 1], 6)[0])
    yield Text(r"They are the roots of the equation $\det(S - \lambda I) = 0$:")
    yield Formula(rf"\lambda^2 - {b} \lambda + {c} = 0")


def _eigenvalues(model: PCA) -> Iterator[Block]:
    values = model.eigenvalues_
    proportions = values / values.sum()
    yield Step("Step 3. The eigenvalues of $S$: the variance along each component")
    if model.covariance_ is not None and len(model.covariance_) == 2:
        yield from _quadratic(model.covariance_)
    cells = [
        _shown(values, values[0]),
        *([f"{proportion:.1%}" for proportion in row] for row in (proportions, proportions.cumsum())),
    ]
    yield _table(
        "",
        [Text("eigenvalue"), Text("proportion"), Text("cumulative")],
        [f"PC{j + 1}" for j in range(len(values))],
        cells,
    )


def _first_direction(model: PCA) -> Iterator[Block]:
    """How to find PC1 by hand, when there are two correlated columns."""
    S, largest = model.covariance_, model.eigenvalues_[0]
    if S is not None and len(S) == 2 and abs(S[0, 1]) > 1e-6 * largest:
        yield Text(
            r"For PC1, the first equation is $s_{11} w_1 + s_{12} w_2 = \lambda w_1$. "
            r"So $w$ is parallel to $(s_{12}, \lambda - s_{11})$ = ({vector}). Divide this vector by its length.",
            vector=", ".join(_shown([S[0, 1], largest - S[0, 0]], largest)),
        )


def _loadings(model: PCA, names: list[str]) -> Table:
    cells = [list(map(decimal, row[:MOST])) for row in model.components_.T[:MOST]]
    return _table(Text("loading"), names, model.get_feature_names_out(), cells)


def _size_note(model: PCA) -> list[Block]:
    note = Text(
        "There are {count} attributes. The tables show only the first {shown} attributes and components.",
        count=model.n_features_in_,
        shown=MOST,
    )
    return [note] if model.n_features_in_ > MOST else []


@narrate_fit.register
def _fit(model: PCA) -> Document:
    names, size = column_names(model), np.sqrt(model.eigenvalues_[0])
    centre = [model.mean_, model.scale_][: 1 + bool(model.standardize)]
    scores = (model.first_rows_ - model.mean_) / model.scale_ @ model.components_.T
    return document(
        _size_note(model),
        _preparation(model),
        _table("", [Text("mean"), Text("standard deviation")], names, [_shown(row, 0) for row in centre]),
        _covariance(model, names),
        _eigenvalues(model),
        Step("Step 4. The eigenvectors: the direction of each component"),
        Text(
            r"Each eigenvector solves $Sw = \lambda w$ and has length 1. Its sign is arbitrary, "
            "and we make the entry of largest absolute value positive."
        ),
        _first_direction(model),
        _loadings(model, names),
        Step("Step 5. The scores: multiply each centred row by each eigenvector"),
        _table(
            Text("row"),
            range(len(scores)),
            model.get_feature_names_out(),
            [_shown(row, size) for row in scores],
        ),
        cut_short(len(scores), model.n_samples_),
        conclusion=scores.tolist(),
    )


@narrate_prediction.register
def _scores(model: PCA, row: pd.DataFrame) -> Document:
    names, scores = column_names(model), np.asarray(model.transform(row))[0]
    x = row.to_numpy(float)[0]
    z = (x - model.mean_) / model.scale_
    products = [_shown(values, abs(z).max()) for values in (model.components_ * z).T[:MOST]]
    sums = _shown(scores, abs(z).max())
    return document(
        _size_note(model),
        _preparation(model),
        _table(
            "",
            [Text("value"), Text("mean"), Text("new value")],
            names,
            [_shown(v, 0) for v in (x, model.mean_, z)],
        ),
        Step("Step 2. The loadings"),
        _loadings(model, names),
        Step("Step 3. Multiply each new value by its loading, and add the products"),
        _table(
            Text("product"), [*names[:MOST], Text("score")], model.get_feature_names_out(), [*products, sums]
        ),
        conclusion=scores.tolist(),
    )
