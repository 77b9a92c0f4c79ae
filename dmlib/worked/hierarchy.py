"""The worked solutions of AGNES and DIANA: the matrix after each merge, and each move to the splinter group."""

from collections.abc import Iterable, Iterator

import numpy as np

from dmlib.clustering.agnes import Agnes, Stage
from dmlib.clustering.diana import Diana, Round, splinter_rounds
from dmlib.clustering.hierarchy import FEW_ROWS, Hierarchy, branches
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.language import marked
from dmlib.text.notation import significant
from dmlib.worked.dispatch import narrate_fit

SHOWN = 5  # merges at each end of a large tree, and names in a large cluster
MOST_CLUSTERS = 12

RULES = {
    "single": marked(
        "With single linkage, a merged cluster takes the smaller of its two parts' dissimilarities."
    ),
    "complete": marked(
        "With complete linkage, a merged cluster takes the larger of its two parts' dissimilarities."
    ),
    "average": marked(
        "With average linkage, a merged cluster takes the mean of its two parts' dissimilarities, "
        "weighted by their sizes."
    ),
    "ward": marked(
        "With Ward's linkage, merging $A$ and $B$ gives this squared dissimilarity to a cluster $C$:"
    ),
}
WARD = (
    r"\begin{aligned} &[(n_A + n_C) d_{AC}^2 + (n_B + n_C) d_{BC}^2 \\ "
    r"&- n_C d_{AB}^2] / (n_A + n_B + n_C) \end{aligned}"
)


def _name(model: Hierarchy, rows: Iterable[int]) -> str:
    return model.cluster_name(rows, most=FEW_ROWS if len(model.labels_) <= FEW_ROWS else SHOWN)


def _triangle(names: list[str], D: np.ndarray) -> Table:
    """The lower triangle of a dissimilarity matrix, with its smallest entries in bold."""

    def cell(value: float) -> Text:
        return Text("**{}**" if _ties(value, D.min()) else "{}", significant(value))

    rows = [[names[i], *map(cell, D[i, :i]), *[""] * (len(D) - 1 - i)] for i in range(1, len(D))]
    return Table(["", *names[:-1]], rows)


def _ties(values: np.ndarray | float, least: float) -> np.ndarray:
    return np.isclose(values, least, rtol=1e-12, atol=0)


def _update(stage: Stage, c: int, linkage: str) -> str:
    """The arithmetic that gives the merged cluster's dissimilarity to cluster c."""
    n_a, n_b, n_c = (len(stage.clusters[i]) for i in (stage.a, stage.b, c))
    ac, bc, ab = map(significant, [stage.D[stage.a, c], stage.D[stage.b, c], stage.D[stage.a, stage.b]])
    return {
        "single": f"min({ac}, {bc})",
        "complete": f"max({ac}, {bc})",
        "average": f"({n_a} × {ac} + {n_b} × {bc}) / {n_a + n_b}",
        "ward": f"√(({n_a + n_c} × {ac}² + {n_b + n_c} × {bc}² − {n_c} × {ab}²) / {n_a + n_b + n_c})",
    }[linkage]


def _merge(model: Agnes, number: int, stage: Stage, following: Stage | None) -> Iterator[Block]:
    names = [_name(model, cluster) for cluster in stage.clusters]
    height = stage.D[stage.a, stage.b]
    yield Step(
        "Step {number}. Merge {first} and {second} at height {height}",
        number=number,
        first=names[stage.a],
        second=names[stage.b],
        height=significant(height),
    )
    yield _triangle(names, stage.D)
    if _ties(stage.D, height).sum() > 2:
        yield Text("The smallest value is tied. Another choice is also correct, and may give another tree.")
    if following:
        others = [c for c in range(len(names)) if c not in (stage.a, stage.b)]
        values = np.delete(following.D[stage.a], stage.a)
        rows = [
            [names[c], _update(stage, c, model.linkage), significant(v)]
            for c, v in zip(others, values, strict=True)
        ]
        merged = _name(model, following.clusters[stage.a])
        yield Table([Text("from {cluster} to", cluster=merged), Text("calculation"), Text("new value")], rows)


def _summary(model: Hierarchy, downwards: bool) -> Iterator[Block]:
    """The first and last steps of a tree that is too large to show in full."""
    n = len(model.linkage_)
    rows = [
        [n - i if downwards else i + 1, _name(model, left), _name(model, right), significant(height)]
        for i, (left, right, height) in enumerate(branches(model.linkage_))
        if i < SHOWN or i >= n - SHOWN
    ]
    rows.insert(SHOWN, ["…"] * 4)
    yield Text(
        "The full solution is shown for up to {limit} rows. These are the first and last of {count} steps.",
        limit=FEW_ROWS,
        count=n,
    )
    header = [
        Text("step"),
        Text("first part"),
        Text("second part"),
        Text("diameter") if downwards else Text("height"),
    ]
    yield Table(header, rows[::-1] if downwards else rows)


def _with_result(model: Hierarchy, blocks: Iterable[Block]) -> Document:
    k = model.labels_.max() + 1
    names = [_name(model, np.flatnonzero(model.labels_ == c)) for c in range(min(k, MOST_CLUSTERS))]
    listed = "; ".join(names + ["…"] * int(k > MOST_CLUSTERS))
    result = Text("Cutting the tree at $k$ = {k} gives these clusters: {clusters}.", k=k, clusters=listed)
    return document(blocks, result, conclusion=model.labels_.tolist())


@narrate_fit.register
def _agnes(model: Agnes) -> Document:
    if model.dissimilarities_ is None:
        return _with_result(model, _summary(model, downwards=False))
    blocks: list[Block] = [Text(RULES[model.linkage])]
    if model.linkage == "ward":
        blocks.append(Formula(WARD))
    stages = list(model.stages())
    for number, (stage, following) in enumerate(zip(stages, [*stages[1:], None], strict=True), start=1):
        blocks += _merge(model, number, stage, following)
    return _with_result(model, blocks)


def _round(model: Diana, members: np.ndarray, state: Round) -> Iterator[Block]:
    names = [_name(model, [row]) for row in members]
    rest = np.flatnonzero(~state.splinter)
    if state.mover is not None and not state.splinter.any():
        yield Table(["", *names], [[Text("mean to the others"), *map(significant, state.to_rest)]])
        yield Text("Row {row} has the largest mean, and starts the splinter group.", row=names[state.mover])
    elif len(rest) > 1:
        gains = np.where(
            np.isclose(state.to_rest, state.to_splinter, 1e-10, 0), 0, state.to_rest - state.to_splinter
        )
        rows = [
            [names[i], *map(significant, [state.to_rest[i], state.to_splinter[i], gains[i]])] for i in rest
        ]
        to_splinter = Text("mean to {cluster}", cluster=_name(model, members[state.splinter]))
        yield Table(["", Text("mean to the rest"), to_splinter, Text("gain")], rows)
        if state.mover is None:
            yield Text("No gain is positive, so the split is complete.")
        else:
            yield Text("Row {row} has the largest gain, and moves.", row=names[state.mover])


@narrate_fit.register
def _diana(model: Diana) -> Document:
    if model.dissimilarities_ is None:
        return _with_result(model, _summary(model, downwards=True))
    blocks: list[Block] = [
        Text("Each step splits the cluster with the largest diameter. If rows tie, the first is chosen.")
    ]
    for number, (left, right, diameter) in enumerate(reversed(list(branches(model.linkage_))), start=1):
        members = np.sort([*left, *right])
        blocks.append(
            Step(
                "Step {number}. Split {cluster}, of diameter {diameter}",
                number=number,
                cluster=_name(model, members),
                diameter=significant(diameter),
            )
        )
        rounds = list(splinter_rounds(model.dissimilarities_, members))
        for state in rounds if len(members) > 2 else []:
            blocks += _round(model, members, state)
        splinter = rounds[-1].splinter
        first, second = _name(model, members[splinter]), _name(model, members[~splinter])
        blocks.append(Text("The parts are {first} and {second}.", first=first, second=second))
    return _with_result(model, blocks)
