"""kNN on the board: the nearest rows, and their vote."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.knn import KNN
from dmlib.classification.neighbours import NeighbourModel
from dmlib.features import original_values
from dmlib.numerics import best_classes
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, ratio, significant
from dmlib.validation import column_names, matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.units import features_of, is_scaled, shifts_and_scales

MOST_ROWS = 15
MOST_COLUMNS = 4
LOPSIDED = 10  # a ratio of standard deviations that is worth a remark
DISTANCES = {
    1: ("Manhattan", r"\sum_j \lvert x_j - z_j \rvert"),
    2: ("Euclidean", r"\sqrt{\sum_j (x_j - z_j)^2}"),
    np.inf: ("Chebyshev", r"\max_j \lvert x_j - z_j \rvert"),
}


def _distance(model: NeighbourModel) -> tuple[str, str]:
    p = decimal(model.p)
    return DISTANCES.get(model.p, ("Minkowski", rf"(\sum_j \lvert x_j - z_j \rvert^{{{p}}})^{{1/{p}}}"))


@narrate_fit.register
def _fit(model: NeighbourModel) -> Document:
    names = [feature.name for feature in features_of(model)]
    spreads = model.points_.std(axis=0, ddof=min(1, len(model.points_) - 1))
    columns = {"standard deviation": spreads * shifts_and_scales(model)[1]}
    columns |= {"after scaling": spreads} if is_scaled(model) else {}
    blocks: list[Block] = [
        Step("Nothing is fitted: kNN keeps its {} training rows", len(model.points_)),
        Text(
            "Each prediction looks up the $k$ = {} nearest by {} distance. The more a column varies, "
            "the more it counts in that distance:",
            model.n_neighbors,
            _distance(model)[0],
        ),
        Table(
            ["column", *columns],
            [
                [names[j], *(significant(values[j]) for values in columns.values())]
                for j in np.argsort(-spreads.round(9), stable=True)[:MOST_ROWS]
            ],
        ),
    ]
    if not is_scaled(model) and spreads.any() and spreads.max() > LOPSIDED * spreads[spreads > 0].min():
        blocks.append(Text("{} outweighs other columns. Consider standardising.", names[spreads.argmax()]))
    return document(blocks)


def _values(model: NeighbourModel, point: np.ndarray) -> dict[str, str]:
    """A point's values by column, in the user's units. A wide table shows none."""
    if hasattr(model, "features_"):
        values = original_values(model.features_, point)
    else:
        values = dict(zip(column_names(model), map(significant, point), strict=True))
    return values if len(values) <= MOST_COLUMNS else {}


def nearest_rows(
    model: NeighbourModel, row: pd.DataFrame, title: str, targets: np.ndarray
) -> Iterator[Block]:
    """The first two steps of any kNN prediction. ``targets`` has what to show for each training row."""
    near, (name, formula) = model.neighbours(row), _distance(model)
    new = _values(model, matrix(row)[0])
    yield Step("Step 1. Measure the {} distance from the new row $x$ to each training row $z$", name)
    yield Formula(f"d(x, z) = {formula}")
    yield Step("Step 2. Keep the $k$ = {} nearest", model.n_neighbors)
    lines = [["new", *new.values(), "", "?", ""]]
    for label, i, distance, vote in near[:MOST_ROWS].itertuples():
        values = _values(model, model.points_[i]).values()
        lines.append([label, *values, significant(distance), targets[i], significant(vote)])
    yield Table(["row", *new, "distance", title, "vote"], lines)
    yield from cut_short(MOST_ROWS, len(near), "rows")
    if len(near) > model.n_neighbors:
        yield Text("The furthest of these rows are equally far, so they share the places that are left.")
    if model.weights == "distance":
        touching = near["distance"].iloc[0] == 0
        yield Text(
            "Rows at distance 0 take all the votes." if touching else "A vote is divided by its distance."
        )


def _verdict(model: KNN, near: pd.DataFrame, shares: np.ndarray, winner: object) -> Iterator[Block]:
    leaders = np.flatnonzero(best_classes(shares))
    if len(leaders) == 1:
        yield Text("The largest share decides: the class is **{}**.", winner)
        return
    voters = [near[model.codes_[near["position"]] == c] for c in leaders]
    means = [significant(np.average(rows["distance"], weights=rows["vote"])) for rows in voters]
    yield Text("The vote is tied, so the class with the nearer voters wins, or failing that the first.")
    yield Table(["tied class", "mean distance"], zip(model.classes_[leaders], means, strict=True))
    yield Text("The class is **{}**.", winner)


@narrate_prediction.register
def _prediction(model: KNN, row: pd.DataFrame) -> Document:
    near, shares, winner = model.neighbours(row), model.predict_proba(row)[0], model.predict(row)[0]
    votes = np.bincount(model.codes_[near["position"]], near["vote"], len(model.classes_))
    fractions = [ratio(round(count, 4), round(votes.sum(), 4)) for count in votes]
    return document(
        nearest_rows(model, row, "class", model.classes_[model.codes_]),
        Step("Step 3. Count the votes"),
        Table(["", *model.classes_], [["share", *fractions], ["posterior", *map(decimal, shares)]]),
        _verdict(model, near, shares, winner),
        conclusion=winner,
    )
