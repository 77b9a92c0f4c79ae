"""The working of kNN: the nearest rows, and their vote."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.knn import KNN
from dmlib.classification.neighbours import NeighbourModel
from dmlib.features import original_values
from dmlib.numerics import best_classes
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.notation import decimal, ratio, significant
from dmlib.validation import column_names, matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.units import features_of, is_scaled, shifts_and_scales

MOST_ROWS = 15
MOST_COLUMNS = 4
LARGE_RATIO = 10  # of two standard deviations: above it, the working suggests standardising


def _distance(model: NeighbourModel) -> tuple[Text, str]:
    """A sentence that names the model's distance, and its formula."""
    if model.p == 1:
        return Text("We use the Manhattan distance."), r"\sum_j \lvert x_j - z_j \rvert"
    if model.p == 2:
        return Text("We use the Euclidean distance."), r"\sqrt{\sum_j (x_j - z_j)^2}"
    if model.p == np.inf:
        return Text("We use the Chebyshev distance."), r"\max_j \lvert x_j - z_j \rvert"
    p = decimal(model.p)
    return Text("We use the Minkowski distance."), rf"(\sum_j \lvert x_j - z_j \rvert^{{{p}}})^{{1/{p}}}"


@narrate_fit.register
def _fit(model: NeighbourModel) -> Document:
    names = [feature.name for feature in features_of(model)]
    deviations = model.points_.std(axis=0, ddof=min(1, len(model.points_) - 1))
    columns = {Text("standard deviation"): deviations * shifts_and_scales(model)[1]}
    columns |= {Text("after scaling"): deviations} if is_scaled(model) else {}
    blocks: list[Block] = [
        Step("kNN only stores its {count} training rows", count=len(model.points_)),
        Text("Each prediction uses the $k$ = {k} nearest rows.", k=model.n_neighbors),
        _distance(model)[0],
        Text("A column with a larger standard deviation has more effect on the distance."),
        Table(
            [Text("column"), *columns],
            [
                [names[j], *(significant(values[j]) for values in columns.values())]
                for j in np.argsort(-deviations.round(9), stable=True)[:MOST_ROWS]
            ],
        ),
    ]
    if (
        not is_scaled(model)
        and deviations.any()
        and deviations.max() > LARGE_RATIO * deviations[deviations > 0].min()
    ):
        blocks.append(
            Text(
                "{name} varies much more than some other columns. Consider standardising.",
                name=names[deviations.argmax()],
            )
        )
    return document(blocks)


def _values(model: NeighbourModel, point: np.ndarray) -> dict[str, str]:
    """A point's values by column, in the user's units. A wide table shows none."""
    if hasattr(model, "features_"):
        values = original_values(model.features_, point)
    else:
        values = dict(zip(column_names(model), map(significant, point), strict=True))
    return values if len(values) <= MOST_COLUMNS else {}


def nearest_rows(
    model: NeighbourModel, row: pd.DataFrame, title: Text | str, targets: np.ndarray
) -> Iterator[Block]:
    """The first two steps of any kNN prediction. ``targets`` has what to show for each training row."""
    near, (introduction, formula) = model.neighbours(row), _distance(model)
    new = _values(model, matrix(row)[0])
    yield Step("Step 1. Compute the distance from the new row $x$ to each training row $z$")
    yield introduction
    yield Formula(f"d(x, z) = {formula}")
    yield Step("Step 2. Keep the $k$ = {k} nearest rows", k=model.n_neighbors)
    lines = [[Text("new"), *new.values(), "", "?", ""]]
    for label, i, distance, vote in near[:MOST_ROWS].itertuples():
        values = _values(model, model.points_[i]).values()
        lines.append([label, *values, significant(distance), targets[i], significant(vote)])
    yield Table([Text("row"), *new, Text("distance"), title, Text("vote")], lines)
    if len(near) > MOST_ROWS:
        yield Text("These are the first {shown} of {total} rows.", shown=MOST_ROWS, total=len(near))
    if len(near) > model.n_neighbors:
        yield Text(
            "The farthest of these rows are at the same distance, so the remaining votes are divided among them."
        )
    if model.weights == "distance" and near["distance"].iloc[0] == 0:
        yield Text("The rows at distance 0 receive all the votes.")
    elif model.weights == "distance":
        yield Text("Each vote is divided by its distance.")


def _verdict(model: KNN, near: pd.DataFrame, proportions: np.ndarray, predicted: object) -> Iterator[Block]:
    tied = np.flatnonzero(best_classes(proportions))
    if len(tied) == 1:
        yield Text("We choose the class with the most votes. The class is **{label}**.", label=predicted)
        return
    neighbours = [near[model.codes_[near["position"]] == c] for c in tied]
    means = [significant(np.average(rows["distance"], weights=rows["vote"])) for rows in neighbours]
    yield Text(
        "The vote is tied, so we choose the class with the smallest mean distance. "
        "If that is also tied, we choose the first."
    )
    yield Table([Text("tied class"), Text("mean distance")], zip(model.classes_[tied], means, strict=True))
    yield Text("The class is **{label}**.", label=predicted)


@narrate_prediction.register
def _prediction(model: KNN, row: pd.DataFrame) -> Document:
    near, proportions, predicted = model.neighbours(row), model.predict_proba(row)[0], model.predict(row)[0]
    votes = np.bincount(model.codes_[near["position"]], near["vote"], len(model.classes_))
    fractions = [ratio(round(count, 4), round(votes.sum(), 4)) for count in votes]
    return document(
        nearest_rows(model, row, Text("class"), model.classes_[model.codes_]),
        Step("Step 3. Count the votes"),
        Table(
            ["", *model.classes_],
            [[Text("proportion"), *fractions], [Text("posterior"), *map(decimal, proportions)]],
        ),
        _verdict(model, near, proportions, predicted),
        conclusion=predicted,
    )
