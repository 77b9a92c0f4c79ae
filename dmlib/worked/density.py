"""Density-based clustering step by step: DBSCAN's core, border and noise rows, and a grid's dense cells."""

import numpy as np
from scipy.spatial.distance import cdist

from dmlib.clustering.dbscan import DBSCAN, NOISE
from dmlib.clustering.grid import GridClustering
from dmlib.text.blocks import Block, Document, Step, Text, document, first_lines
from dmlib.text.messages import message
from dmlib.text.notation import significant, vector
from dmlib.validation import column_names
from dmlib.worked.dispatch import narrate_fit

MOST_ROWS = 16
MOST_NAMES = 10


def _names(model: DBSCAN, chosen: np.ndarray) -> str:
    """The names of the chosen rows, or their number if there are many."""
    rows = np.flatnonzero(chosen)
    if len(rows) > MOST_NAMES:
        return message("{count} rows", count=len(rows))
    return ", ".join(str(model.row_names_[i]) for i in rows) or message("none")


def _neighbourhood(model: DBSCAN, i: int) -> list[object]:
    near = cdist(model.X_[[i]], model.X_)[0] < model.radius_
    return [
        model.row_names_[i],
        _names(model, near),
        near.sum(),
        Text("yes") if model.kinds_[i] == "core" else Text("no"),  # not for users
    ]


def _members(model: DBSCAN, kind: str, title: Text) -> list[Block]:
    of_kind = model.kinds_ == kind
    rows = ([c, _names(model, of_kind & (model.labels_ == c))] for c in range(model.n_clusters_))
    return first_lines([Text("cluster"), title], rows, MOST_ROWS, model.n_clusters_)


@narrate_fit.register
def _dbscan(model: DBSCAN) -> Document:
    n = len(model.X_)
    neighbourhoods = (_neighbourhood(model, i) for i in range(n))
    counting = document(
        Step(
            r"Step 1. Count the rows within $\varepsilon$ = {eps} of each row, including itself",
            eps=model.eps,
        ),
        Text("A row is a core row if its count is at least {minimum}.", minimum=model.min_samples),
        first_lines(
            [Text("row"), Text("neighbours"), Text("count"), Text("core?")], neighbourhoods, MOST_ROWS, n
        ),
    )
    if not model.n_clusters_:
        advice = Text(
            "There is no core row, so **all are noise**. Try a larger `eps` or a smaller `min_samples`."
        )
        return document(counting, advice, conclusion=model.labels_.tolist())
    return document(
        counting,
        Step(r"Step 2. Connect the core rows that are within $\varepsilon$ of each other"),
        _members(model, "core", Text("core rows")),  # not for users
        Step(
            r"Step 3. Assign each non-core row to the nearest core row within $\varepsilon$, if there is one"
        ),
        _members(model, "border", Text("border rows")),  # not for users
        Text("The remaining rows are noise: **{rows}**.", rows=_names(model, model.labels_ == NOISE)),
        conclusion=model.labels_.tolist(),
    )


def _cell(model: GridClustering, i: int) -> list[object]:
    label = model.cell_labels_[i]
    cell = vector(model.cells_[i, :MOST_NAMES]) + " …" * (model.n_features_in_ > MOST_NAMES)
    return [cell, model.counts_[i], Text("not dense") if label == NOISE else label]


@narrate_fit.register
def _grid(model: GridClustering) -> Document:
    columns = zip(column_names(model), model.origin_, model.widths_, strict=True)
    intervals = ([name, significant(start), significant(width)] for name, start, width in columns)
    cells = len(model.cells_)
    noise = (model.labels_ == NOISE).sum()
    return document(
        Step(
            "Step 1. Divide the range of each column into {count} equal intervals, numbered from 0",
            count=model.n_intervals,
        ),
        first_lines(
            [Text("column"), Text("start"), Text("width")], intervals, MOST_ROWS, model.n_features_in_
        ),
        Step("Step 2. Count the rows in each cell, and join the adjacent dense cells"),
        Text(
            "A cell is dense if its count is at least {minimum}. Cells with a common side or corner are adjacent.",
            minimum=model.min_samples,
        ),
        first_lines(
            [Text("cell"), Text("rows"), Text("cluster")],
            (_cell(model, i) for i in range(cells)),
            MOST_ROWS,
            cells,
        ),
        Text(
            "Occupied cells: {occupied}. Dense cells: {dense}. Clusters: **{clusters}**. Noise rows: **{noise}**.",
            occupied=cells,
            dense=(model.cell_labels_ != NOISE).sum(),
            clusters=model.n_clusters_,
            noise=noise,
        ),
        conclusion=model.labels_.tolist(),
    )
