"""Decision trees on the board: the contest between attributes at each node, and one row's way down."""

import math
from collections.abc import Iterator
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.cart import DecisionTree, best_split
from dmlib.classification.trees.chaid import CHAID, bonferroni, chi_square, log_p_value
from dmlib.classification.trees.impurity import CRITERIA, gain
from dmlib.classification.trees.multiway import MultiwayTree
from dmlib.classification.trees.rules import Rule, condition, conditions
from dmlib.engines.tree_columns import MISSING, Sample, new_rows
from dmlib.features import original_values
from dmlib.numerics import TIE
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, ratio, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_model, narrate_prediction

MOST_NODES = 4
MOST_LINES = 12
MOST_BRANCHES = 5
NAMES = {"gini": "Gini index", "entropy": "entropy", "error": "error"}


def brief(text: Any) -> str:
    """A condition or a rule's premise, cut short where it lists many values."""
    return shorten(str(text), 140, placeholder=" …")


def _counts(table: np.ndarray) -> str:
    shown = ["(" + ", ".join(map(significant, line)) + ")" for line in table[:MOST_BRANCHES]]
    return " ".join(shown + ["…"] * (len(table) > MOST_BRANCHES))


def _impurity(counts: np.ndarray, criterion: str) -> Formula:
    """The node's impurity, written out in fractions if there are few classes."""
    present = counts[counts > 0]
    shares = [latex(ratio(float(significant(n)), float(significant(counts.sum())))) for n in present]
    written = {
        "gini": "1" + "".join(rf" - \left({share}\right)^2" for share in shares),
        "entropy": " ".join(rf"- {share} \log_2 {share}" for share in shares),
        "error": f"1 - {shares[present.argmax()]}",
    }[criterion]
    steps = ["I", *([written] if len(shares) <= 3 else []), decimal(CRITERIA[criterion](counts))]
    return Formula(" = ".join(steps))


def _contest(header: list[Any], offers: list[tuple[float, list[Any]]]) -> Iterator[Block]:
    """The attributes' offers from the best to the worst."""
    offers = sorted(offers, key=lambda offer: -round(offer[0], 10))
    yield Table(header, [line for _, line in offers[:MOST_LINES]])
    if len(offers) > MOST_LINES:
        yield Text("The other {} attributes do no better.", len(offers) - MOST_LINES)
    if len(offers) > 1 and offers[0][0] - offers[1][0] < TIE:
        yield Text("The best are tied, and a tie goes to the first column.")


def _gains(title: str, tables: list[tuple[str, np.ndarray]], criterion: str) -> Iterator[Block]:
    counts = tables[0][1].sum(axis=0)
    before, gains = CRITERIA[criterion](counts), [gain(table, criterion) for _, table in tables]
    offers = [
        (won, [name, _counts(table), decimal(before - won), decimal(won)])
        for (name, table), won in zip(tables, gains, strict=True)
    ]
    yield _impurity(counts, criterion)
    yield from _contest([title, "counts in the branches", f"mean {NAMES[criterion]}", "gain"], offers)


def _tests(model: CHAID, sample: Sample, rows: np.ndarray) -> Iterator[Block]:
    offers = []
    for split in model.offers(sample, rows):
        column, (statistic, freedom) = model.columns_[split.attribute], chi_square(split.table)
        ways = bonferroni(len(split.codes), len(split.table), column.ordered, MISSING in split.codes)
        p, adjusted = (
            significant(math.exp(min(log, 0)), 3) for log in (log_p_value(split.table), -split.merit)
        )
        ways_shown = ways if ways < 10**6 else f"{ways:.2e}"
        line = [
            column.name,
            _counts(split.table),
            decimal(float(statistic), 2),
            int(freedom),
            p,
            ways_shown,
            adjusted,
        ]
        offers.append((split.merit, line))
    header = [
        "attribute",
        "counts in the merged groups",
        Text(r"$\chi^2$"),
        "d.f.",
        "p",
        "ways",
        "adjusted p",
    ]
    yield from _contest(header, offers)


def _choice(model: TreeClassifier, sample: Sample, rows: np.ndarray) -> Iterator[Block]:
    if isinstance(model, CHAID):
        yield from _tests(model, sample, rows)
    elif isinstance(model, MultiwayTree):
        tables = [(model.columns_[split.attribute].name, split.table) for split in model.offers(sample, rows)]
        yield from _gains("attribute", tables, "entropy")
    elif isinstance(model, DecisionTree):
        stumps = [best_split(model, sample, rows, j) for j in range(len(model.columns_))]
        tables = [(brief(condition(s, model.columns_, 1)), s.counts[1:]) for s in stumps if len(s) > 1]
        yield from _gains("each attribute's best question", tables, model.criterion)


def _nodes(model: TreeClassifier, sample: Sample) -> Iterator[Block]:
    tree = model.tree_
    splitting = np.flatnonzero(tree.branches)
    for step, node in enumerate(splitting[:MOST_NODES], start=1):
        rows = next(rows[nodes == node] for rows, nodes in tree.descend(sample.X) if node in nodes)
        where = (
            "Where " + " and ".join(map(str, conditions(tree, model.columns_, node))) if node else "The root"
        )
        yield Step("Step {}. {}: counts {}", step, brief(where), _counts(tree.counts[[node]]))
        yield from _choice(model, sample, rows)
        answers = [condition(tree, model.columns_, child).answer() for child in tree.children(node)]
        yield Text(
            "Split on **{}**: {}.", model.columns_[tree.attribute[node]].name, brief("; ".join(answers))
        )
    if len(splitting) > MOST_NODES:
        yield Text("The tree goes on in the same way, to {} splits in all.", len(splitting))


def rule_table(rules: list[Rule]) -> Iterator[Block]:
    yield Step("The tree as rules")
    lines = [
        [
            " AND ".join(map(brief, r.conditions)) or r.premise(),
            r.label,
            f"{significant(r.right)} of {significant(r.rows)}",
        ]
        for r in rules[:MOST_LINES]
    ]
    yield Table(["IF", "THEN", "right"], lines)
    yield from cut_short(MOST_LINES, len(rules), "rules")


def growth(model: TreeClassifier) -> list[Block]:
    """How the first splits were chosen."""
    blocks: list[Block] = [Text("Counts are in the order ({}).", brief(", ".join(map(str, model.classes_))))]
    if model.sample_ is None:
        blocks = [Text("This tree belongs to an ensemble, which chose its rows and their weights.")]
    else:
        blocks += _nodes(model, model.sample_)
    if (alpha := getattr(model, "ccp_alpha", None)) is not None:
        blocks.append(
            Text(r"These are the splits that are left after pruning with $\alpha$ = {}.", significant(alpha))
        )
    return blocks


@narrate_model.register
def _model(model: TreeClassifier) -> Document:
    rules = model.rules()
    return document(rule_table(rules), conclusion=rules)


@narrate_fit.register
def _fit(model: TreeClassifier) -> Document:
    rules = _model(model)
    return document(growth(model), rules, conclusion=rules.conclusion)


def _steps(model: TreeClassifier, row: pd.DataFrame, x: np.ndarray, path: list[int]) -> Iterator[list[Any]]:
    tree, features = model.tree_, getattr(model, "features_", None)
    given = original_values(features, row.iloc[0]) if features else {}
    for parent, node in zip(path, path[1:], strict=False):
        j, taken = tree.attribute[parent], brief(condition(tree, model.columns_, node).answer())
        by_route = np.isnan(x[j]) or np.isnan(tree.threshold[parent])
        if by_route and np.nan_to_num(x[j], nan=MISSING) not in tree.codes_into(node):
            taken = f"never seen here, so the largest branch: {taken}"
        name = model.columns_[j].name
        yield [name, given.get(name, row.iloc[0, j]), taken, *map(significant, tree.counts[node])]


@narrate_prediction.register
def _prediction(model: TreeClassifier, row: pd.DataFrame) -> Document:
    tree, x = model.tree_, new_rows(model, row)
    leaf = tree.leaves(x)[0]
    lines = list(_steps(model, row, x[0], tree.path(leaf)))
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 2 : -1] = [["…"] * len(lines[0])]
    shares = [
        ratio(float(significant(n)), float(significant(tree.counts[leaf].sum()))) for n in tree.counts[leaf]
    ]
    end = decision(model.classes_, tree.shares[leaf], "The largest share decides")
    return document(
        Step("Step 1. Follow the branches, and count the training rows of each class that did the same"),
        Table(
            ["asked", "value", "branch", *model.classes_],
            [["(root)", "", "", *map(significant, tree.counts[0])], *lines],
        ),
        Step("Step 2. Read the leaf"),
        Table(["", *model.classes_], [["share", *shares]]),
        end,
        conclusion=end.conclusion,
    )
