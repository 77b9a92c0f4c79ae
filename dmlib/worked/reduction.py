"""PCA on the board: from the covariance matrix to the scores."""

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
    """Numbers for a table. One that is only rounding error beside ``size`` is written as 0."""
    return [significant(value if abs(value) > 1e-13 * size else 0, digits) for value in values]


def _table(
    corner: str, rows: Iterable[object], columns: Iterable[object], cells: Iterable[list[str]]
) -> Table:
    lines = [[name, *line[:MOST]] for name, line in zip(rows, cells, strict=False)]
    return Table([corner, *list(columns)[:MOST]], lines)


def _preparation(model: PCA) -> str:
    return "Subtract each column's mean" + ", and divide by its standard deviation" * bool(model.standardize)


def _covariance(model: PCA, names: list[str]) -> Iterator[Block]:
    kind = "correlation" if model.standardize else "covariance"
    yield Step(f"Step 2. The {kind} matrix $S$")
    if model.covariance_ is None:
        yield Text(
            "It is too large to form, so the components come from the table's singular value decomposition."
        )
        return
    yield Text(
        "For each two columns, add up the products of their new values and divide by $n - 1$ = {}.",
        model.n_samples_ - 1,
    )
    sd = np.sqrt(model.covariance_.diagonal())
    S = np.where(abs(model.covariance_) > 1e-13 * np.outer(sd, sd), model.covariance_, 0)
    yield _table("", names[:MOST], names, [_shown(row, 0) for row in S[:MOST]])


def _quadratic(S: np.ndarray) -> Iterator[Block]:
    trace, determinant = S.trace(), S[0, 0] * S[1, 1] - S[0, 1] ** 2
    b, c = latex(significant(trace, 6)), latex(_shown([determinant], S[0, 0] * S[1, 1], 6)[0])
    yield Text(r"They solve $\lambda^2 - (s_{11} + s_{22})\lambda + (s_{11} s_{22} - s_{12}^2) = 0$:")
    yield Formula(rf"\lambda^2 - {b} \lambda + {c} = 0")


def _eigenvalues(model: PCA) -> Iterator[Block]:
    values = model.eigenvalues_
    shares = values / values.sum()
    yield Step("Step 3. The eigenvalues of $S$: the variance along each component")
    if model.covariance_ is not None and len(model.covariance_) == 2:
        yield from _quadratic(model.covariance_)
    cells = [
        _shown(values, values[0]),
        *([f"{share:.1%}" for share in row] for row in (shares, shares.cumsum())),
    ]
    yield _table(
        "", ["eigenvalue", "share", "running total"], [f"PC{j + 1}" for j in range(len(values))], cells
    )


def _first_direction(model: PCA) -> Iterator[Block]:
    """How to solve for PC1 on paper, when there are two correlated columns."""
    S, largest = model.covariance_, model.eigenvalues_[0]
    if S is not None and len(S) == 2 and abs(S[0, 1]) > 1e-6 * largest:
        yield Text(
            r"For PC1 the first line is $s_{11} w_1 + s_{12} w_2 = \lambda w_1$. "
            r"So $w$ lies along $(s_{12}, \lambda - s_{11})$ = ({}, {}): divide that by its length.",
            *_shown([S[0, 1], largest - S[0, 0]], largest),
        )


def _loadings(model: PCA, names: list[str]) -> Table:
    cells = [list(map(decimal, row[:MOST])) for row in model.components_.T[:MOST]]
    return _table("loading", names, model.get_feature_names_out(), cells)


def _corner_note(model: PCA) -> list[Block]:
    note = Text(
        "Of {} attributes and their components, the tables show the first {}.", model.n_features_in_, MOST
    )
    return [note] if model.n_features_in_ > MOST else []


@narrate_fit.register
def _fit(model: PCA) -> Document:
    names, size = column_names(model), np.sqrt(model.eigenvalues_[0])
    centre = [model.mean_, model.scale_][: 1 + bool(model.standardize)]
    scores = (model.first_rows_ - model.mean_) / model.scale_ @ model.components_.T
    return document(
        _corner_note(model),
        Step(f"Step 1. {_preparation(model)}"),
        _table("", ["mean", "standard deviation"], names, [_shown(row, 0) for row in centre]),
        _covariance(model, names),
        _eigenvalues(model),
        Step("Step 4. The eigenvectors: the direction of each component"),
        Text(
            r"Each solves $Sw = \lambda w$ and has length 1. Its sign is free: we make its largest entry positive."
        ),
        _first_direction(model),
        _loadings(model, names),
        Step("Step 5. The scores: each row of step 1, times each eigenvector"),
        _table(
            "row", range(len(scores)), model.get_feature_names_out(), [_shown(row, size) for row in scores]
        ),
        cut_short(len(scores), model.n_samples_, "rows"),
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
        _corner_note(model),
        Step(f"Step 1. {_preparation(model)}"),
        _table("", ["value", "mean", "new value"], names, [_shown(v, 0) for v in (x, model.mean_, z)]),
        Step("Step 2. Look up the loadings"),
        _loadings(model, names),
        Step("Step 3. Multiply each new value by its loading, and add up"),
        _table("product", [*names[:MOST], "score"], model.get_feature_names_out(), [*products, sums]),
        conclusion=scores.tolist(),
    )
