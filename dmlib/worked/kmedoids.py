"""The worked solution of PAM: the cost of each candidate in the build, and of each swap."""

from collections.abc import Iterator

import numpy as np

from dmlib.clustering.kmedoids import KMedoids, Move, swap_costs
from dmlib.text.blocks import Block, Document, Step, Table, Text, document, first_lines
from dmlib.text.notation import significant
from dmlib.worked.dispatch import narrate_fit

MOST_ROWS = 12
MOST_MOVES = 12


def _cost(value: float) -> str:
    return significant(value) if np.isfinite(value) else "–"


def _swap_table(names: list[str], medoids: list[int], costs: np.ndarray) -> Table:
    others = [i for i in range(len(names)) if i not in medoids]
    return Table(
        [Text("new medoid"), *(Text("replaces {medoid}", medoid=names[m]) for m in medoids)],
        [[names[i], *map(_cost, costs[:, i])] for i in others],
    )


def _in_full(model: KMedoids, names: list[str]) -> Iterator[Block]:
    moves, k = list(model.moves()), len(model.medoid_indices_)
    yield Step("Build: add one medoid at a time, choosing the row that gives the lowest cost")
    yield Text("The cost is the sum of every row's dissimilarity to its nearest medoid.")
    lines = [[name, *(_cost(move.costs[i]) for move in moves[:k])] for i, name in enumerate(names)]
    header = [Text("candidate"), *(Text("as medoid {number}", number=number + 1) for number in range(k))]
    yield Table(
        header, [*lines, [Text("chosen"), *(Text("**{}**", names[move.added]) for move in moves[:k])]]
    )
    for number, (now, then) in enumerate(zip(moves[k - 1 :], [*moves[k:], None], strict=True), 1):
        yield Step(
            "Swap {number}: the cost is {cost}. The table gives the cost after each exchange",
            number=number,
            cost=_cost(now.cost),
        )
        yield _swap_table(names, now.medoids, swap_costs(model.dissimilarities_, now.medoids))
        if then is not None and then.removed is not None:
            yield Text(
                "The best exchange is to replace {old} with {new}, which costs {cost}.",
                old=names[then.removed],
                new=names[then.added],
                cost=_cost(then.cost),
            )


def _action(move: Move, names: list[str]) -> Text:
    if move.removed is None:
        return Text("add {new}", new=names[move.added])
    return Text("replace {old} with {new}", old=names[move.removed], new=names[move.added])


def _summary(model: KMedoids, names: list[str]) -> Iterator[Block]:
    lines = [[_action(move, names), _cost(move.cost)] for move in model.moves()]
    yield Step("Add the medoids one at a time, and then exchange them while the cost decreases")
    yield from first_lines([Text("step"), Text("cost")], lines, MOST_MOVES, len(lines))


@narrate_fit.register
def _fit(model: KMedoids) -> Document:
    names = [str(name) for name in model.row_names_]
    small = len(names) <= MOST_ROWS
    clusters = [np.flatnonzero(model.labels_ == c) for c in range(len(model.medoid_indices_))]
    lines = [
        [c, names[medoid], ", ".join(names[i] for i in rows) if small else len(rows)]
        for c, (medoid, rows) in enumerate(zip(model.medoid_indices_, clusters[:MOST_MOVES], strict=False))
    ]
    return document(
        (_in_full if small else _summary)(model, names),
        Text(
            "No exchange decreases the cost, so PAM stops, with cost **{cost}**.", cost=_cost(model.inertia_)
        ),
        Table([Text("cluster"), Text("medoid"), Text("rows")], lines),
        conclusion=model.labels_.tolist(),
    )
