"""Density on the board: DBSCAN's core, border and noise rows, and a grid's dense cells."""

import numpy as np
from scipy.spatial.distance import cdist

from dmlib.clustering.dbscan import DBSCAN, NOISE
from dmlib.clustering.grid import GridClustering
from dmlib.text.blocks import Block, Document, Step, Text, document, first_lines
from dmlib.text.notation import significant, vector
from dmlib.validation import column_names
from dmlib.worked.dispatch import narrate_fit

MOST_ROWS = 16
MOST_NAMES = 10


def _names(model: DBSCAN, chosen: np.ndarray) -> str:
    """The chosen rows by name, or how many they are if that would be too long."""
    rows = np.flatnonzero(chosen)
    if len(rows) > MOST_NAMES:
        return f"{len(rows)} rows"
    return ", ".join(str(model.row_names_[i]) for i in rows) or "none"


def _neighbourhood(model: DBSCAN, i: int) -> list[object]:
    near = cdist(model.X_[[i]], model.X_)[0] < model.radius_
    return [
        model.row_names_[i],
        _names(model, near),
        near.sum(),
        "yes" if model.kinds_[i] == "core" else "no",
    ]


def _members(model: DBSCAN, kind: str) -> list[Block]:
    of_kind = model.kinds_ == kind
    rows = ([c, _names(model, of_kind & (model.labels_ == c))] for c in range(model.n_clusters_))
    return first_lines(["cluster", f"{kind} rows"], rows, MOST_ROWS, model.n_clusters_)


@narrate_fit.register
def _dbscan(model: DBSCAN) -> Document:
    n = len(model.X_)
    neighbourhoods = (_neighbourhood(model, i) for i in range(n))
    counting = document(
        Step(r"Step 1. Count the rows within $\varepsilon$ = {} of each row, itself included", model.eps),
        Text("A core row has at least {}.", model.min_samples),
        first_lines(["row", "neighbourhood", "count", "core?"], neighbourhoods, MOST_ROWS, n),
    )
    if not model.n_clusters_:
        advice = Text("No row is core, so **all are noise**. Try a larger `eps` or a smaller `min_samples`.")
        return document(counting, advice, conclusion=model.labels_.tolist())
    return document(
        counting,
        Step(r"Step 2. Chain together the core rows that are within $\varepsilon$ of each other"),
        _members(model, "core"),
        Step(r"Step 3. Any other row with a core row within $\varepsilon$ joins the nearest one's cluster"),
        _members(model, "border"),
        Text("What is left is noise: **{}**.", _names(model, model.labels_ == NOISE)),
        conclusion=model.labels_.tolist(),
    )


def _cell(model: GridClustering, i: int) -> list[object]:
    label = model.cell_labels_[i]
    cell = vector(model.cells_[i, :MOST_NAMES]) + " …" * (model.n_features_in_ > MOST_NAMES)
    return [cell, model.counts_[i], "not dense" if label == NOISE else label]


@narrate_fit.register
def _grid(model: GridClustering) -> Document:
    columns = zip(column_names(model), model.origin_, model.widths_, strict=True)
    intervals = ([name, significant(start), significant(width)] for name, start, width in columns)
    cells = len(model.cells_)
    noise = (model.labels_ == NOISE).sum()
    return document(
        Step("Step 1. Cut each column's range into {} equal intervals, numbered from 0", model.n_intervals),
        first_lines(["column", "starts at", "width"], intervals, MOST_ROWS, model.n_features_in_),
        Step("Step 2. Count the rows in each cell, and join the dense cells that touch"),
        Text("A cell is dense with at least {} rows. Touching at a corner is enough.", model.min_samples),
        first_lines(["cell", "rows", "cluster"], (_cell(model, i) for i in range(cells)), MOST_ROWS, cells),
        Text(
            "Dense cells: {} of the {} occupied. Clusters: **{}**. Rows left as noise: **{}**.",
            (model.cell_labels_ != NOISE).sum(),
            cells,
            model.n_clusters_,
            noise,
        ),
        conclusion=model.labels_.tolist(),
    )
