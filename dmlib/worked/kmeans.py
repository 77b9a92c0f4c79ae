"""The worked solution of k-means: the squared distances and the new means, at each iteration."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from dmlib.clustering.centres import nearest_centre
from dmlib.clustering.kmeans import Iteration, KMeans
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.notation import significant
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.units import features_of, in_units

MOST_ROWS = 15
MOST_COLUMNS = 8
MOST_CLUSTERS = 10
MOST_ITERATIONS = 6


def _centres(model: KMeans, centres: np.ndarray, labels: np.ndarray | None) -> Iterator[Block]:
    """A line for each centre, with the names of its cluster's rows, or with their number."""
    small = len(model.X_) <= MOST_ROWS

    def members(c: int) -> list[object]:
        if labels is None:
            return []
        rows = np.flatnonzero(labels == c)
        return [", ".join(str(model.row_names_[i]) for i in rows) if small else len(rows)]

    yield Table(
        [
            Text("cluster"),
            *[Text("rows")] * (labels is not None),
            *(f.name for f in features_of(model)[:MOST_COLUMNS]),
        ],
        [
            [c, *members(c), *map(significant, m[:MOST_COLUMNS])]
            for c, m in enumerate(in_units(model, centres[:MOST_CLUSTERS]))
        ],
    )
    if len(centres) > MOST_CLUSTERS or model.n_features_in_ > MOST_COLUMNS:
        yield Text(
            "Part of the table is omitted. Centres: {centres}. Attributes: {attributes}.",
            centres=len(centres),
            attributes=model.n_features_in_,
        )


def _start(model: KMeans) -> Iterator[Block]:
    if model.partition_ is not None:
        yield Step("Start: the means of the given partition")
    elif isinstance(model.init, str):
        yield Step(
            "Start: the best of {count} sets of centres, drawn with init={method}",
            count=model.n_init,
            method=model.init,
        )
    else:
        yield Step("Start: the given centres")
    yield from _centres(model, model.start_, model.partition_)


def _cost(model: KMeans, step: Iteration) -> str:
    return significant(step.cost(model.X_), 6)


def _iteration(model: KMeans, number: int, step: Iteration, before: np.ndarray | None) -> Iterator[Block]:
    yield Step("Iteration {number}: each row's squared distance to each centre", number=number)
    distances = cdist(model.X_, step.centres, "sqeuclidean")
    moved = np.zeros(len(distances), bool) if before is None else step.labels != before
    yield Table(
        [Text("row"), *(Text("to {centre}", centre=c) for c in range(len(step.centres))), Text("cluster")],
        [
            [name, *map(significant, line), Text("**{cluster}** (moves)", cluster=c) if moves else c]
            for name, line, c, moves in zip(model.row_names_, distances, step.labels, moved, strict=True)
        ],
    )
    for i in np.flatnonzero(step.labels != nearest_centre(model.X_, step.centres)):
        yield Text(
            "Cluster {cluster} would be empty, so it takes {row}, the row farthest from its centre.",
            cluster=step.labels[i],
            row=model.row_names_[i],
        )
    if step.moved:
        yield Text("The centres move to the means, and the cost is $W$ = {cost}.", cost=_cost(model, step))
        yield from _centres(model, step.means, step.labels)


def _summary(model: KMeans) -> Iterator[Block]:
    yield Step("Each iteration assigns the rows to the nearest centre, and moves the centres to the means")
    lines = [
        [number, step.moved, _cost(model, step)]
        for number, step in enumerate(model.iterations(), 1)
        if number <= MOST_ITERATIONS or number == model.n_iter_
    ]
    yield Table([Text("iteration"), Text("rows that move"), Text("cost $W$")], lines)
    yield from _centres(model, model.cluster_centers_, model.labels_)


@narrate_fit.register
def _fit(model: KMeans) -> Document:
    blocks, before = list(_start(model)), model.partition_
    small = len(model.X_) <= MOST_ROWS and model.n_iter_ <= MOST_ITERATIONS
    for number, step in enumerate(model.iterations(), 1):
        if small:
            blocks += _iteration(model, number, step, before)
        before = step.labels
    cost = _cost(model, step)
    if step.moved:
        end = Text("Rows are still moving, but max_iter ends the run, with cost $W$ = **{cost}**.", cost=cost)
    else:
        end = Text("No row moves, so k-means stops, with cost $W$ = **{cost}**.", cost=cost)
    return document(blocks, [] if small else _summary(model), end, conclusion=step.labels.tolist())


@narrate_prediction.register
def _prediction(model: KMeans, row: pd.DataFrame) -> Document:
    cluster = int(model.predict(row)[0])
    distances = cdist(row.to_numpy(float), model.cluster_centers_, "sqeuclidean")[0]
    shown = np.sort(np.argsort(distances, kind="stable")[:MOST_CLUSTERS])
    return document(
        Step("The squared distance to each of the {count} nearest centres", count=len(shown)),
        Formula(r"\lVert x - m \rVert^2 = \sum_j (x_j - m_j)^2"),
        Table([Text("cluster"), Text("squared distance")], [[c, significant(distances[c])] for c in shown]),
        _centres(model, model.cluster_centers_, None) if hasattr(model, "features_") else [],
        Text(
            "We choose the nearest centre, or the first if there is a tie. The cluster is **{cluster}**.",
            cluster=cluster,
        ),
        conclusion=cluster,
    )
