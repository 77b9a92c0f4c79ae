"""The working of decision trees: the comparison of the attributes at each node, and the path of one row."""

import math
from collections.abc import Iterator
from functools import partial
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from dmlib.classification.trees.base import TreeClassifier
from dmlib.classification.trees.cart import DecisionTree, best_splits
from dmlib.classification.trees.chaid import CHAID
from dmlib.classification.trees.chi_square import chi_square, log_p_value
from dmlib.classification.trees.growth import grow
from dmlib.classification.trees.impurity import CRITERIA, gain
from dmlib.classification.trees.rules import Rule, condition, conditions
from dmlib.classification.trees.structure import Tree
from dmlib.engines.contingency_tables import contingency_tables
from dmlib.engines.tree_columns import MISSING, Sample, new_rows
from dmlib.engines.tree_levels import Level
from dmlib.features import original_values
from dmlib.numerics import TIE
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notation import decimal, latex, ratio, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_model, narrate_prediction

MOST_NODES = 4
MOST_LINES = 12
MOST_BRANCHES = 5
MEAN_IMPURITY = {
    "gini": marked("mean Gini"),
    "entropy": marked("mean entropy"),
    "error": marked("mean error"),
}


def brief(text: Any) -> str:
    """A condition or a rule's premise, shortened if it lists many values."""
    return shorten(str(text), 140, placeholder=" …")


def _counts(table: np.ndarray) -> str:
    shown = ["(" + ", ".join(map(significant, line)) + ")" for line in table[:MOST_BRANCHES]]
    return " ".join(shown + ["…"] * (len(table) > MOST_BRANCHES))


def _impurity(counts: np.ndarray, criterion: str) -> Formula:
    """The node's impurity, written out in fractions if there are few classes."""
    present = counts[counts > 0]
    proportions = [latex(ratio(float(significant(n)), float(significant(counts.sum())))) for n in present]
    written = {
        "gini": "1" + "".join(rf" - \left({proportion}\right)^2" for proportion in proportions),
        "entropy": " ".join(rf"- {proportion} \log_2 {proportion}" for proportion in proportions),
        "error": f"1 - {proportions[present.argmax()]}",
    }[criterion]
    steps = ["I", *([written] if len(proportions) <= 3 else []), decimal(float(CRITERIA[criterion](counts)))]
    return Formula(" = ".join(steps))


def _ranking(
    header: list[Any], lines: list[tuple[float, list[Any]]], shown: int = MOST_LINES
) -> tuple[Table, list[Text]]:
    """A table of the candidate splits, from the best to the worst, and notes on it. Each line has a score."""
    lines = sorted(lines, key=lambda line: -round(line[0], 10))
    notes = []
    if len(lines) > shown:
        notes.append(Text("These are the best {shown} of {total} attributes.", shown=shown, total=len(lines)))
    if len(lines) > 1 and lines[0][0] - lines[1][0] < TIE:
        notes.append(Text("The best attributes are tied. We choose the one whose column comes first."))
    return Table(header, [line for _, line in lines[:shown]]), notes


def _gains(title: Text, tables: list[tuple[str, np.ndarray]], criterion: str) -> Iterator[Block]:
    counts = tables[0][1].sum(axis=0)
    before = float(CRITERIA[criterion](counts))
    gains = [gain(table, criterion) for _, table in tables]
    lines = [
        (gained, [name, _counts(table), decimal(before - gained), decimal(gained)])
        for (name, table), gained in zip(tables, gains, strict=True)
    ]
    ranked, notes = _ranking(
        [title, Text("branch counts"), Text(MEAN_IMPURITY[criterion]), Text("gain")], lines
    )
    yield _impurity(counts, criterion)
    yield ranked
    yield from notes


def _tests(model: CHAID, node: Level) -> Iterator[Block]:
    candidates = model._candidates(node)
    lines = []
    for t, table in enumerate(candidates.merged):
        log_adjusted_p = candidates.log_adjusted_p[t]
        if log_adjusted_p == np.inf:
            continue
        statistic, freedom = chi_square(table)
        ways = candidates.multiplier[t]
        line = [
            model.columns_[candidates.merged.attribute[t]].name,
            _counts(table),
            decimal(float(statistic), 2),
            int(freedom),
            significant(math.exp(log_p_value(table)), 3),
            ways if ways < 10**6 else f"{ways:.2e}",
            significant(math.exp(min(log_adjusted_p, 0)), 3),
        ]
        lines.append((-log_adjusted_p, line))
    header = [Text("attribute"), Text("group counts"), Text("χ²"), Text("d.f.")]
    header += [Text("p"), Text("groupings"), Text("adjusted p")]
    ranked, notes = _ranking(header, lines, MOST_LINES // 2)
    for columns in ([0, 1, 2, 3], [0, 4, 5, 6]):  # two tables, so that each fits across a phone
        first, *rest = ([row[j] for j in columns] for row in ranked.cells)
        yield Table(first, rest)
    yield from notes


def _stump(model: DecisionTree, node: Level, attribute: int) -> Tree:
    """The tree of one split that this attribute alone would give the node."""
    choose = partial(
        best_splits,
        criterion=model.criterion,
        min_samples_leaf=model.min_samples_leaf,
        attributes=np.array([[attribute]]),
    )
    return grow(node, choose, max_depth=1)[0]


def _choice(model: TreeClassifier, node: Level) -> Iterator[Block]:
    if isinstance(model, CHAID):
        yield from _tests(model, node)
    elif isinstance(model, DecisionTree):
        stumps = [_stump(model, node, j) for j in range(len(model.columns_))]
        tables = [(brief(condition(s, model.columns_, 1)), s.counts[1:]) for s in stumps if len(s) > 1]
        yield from _gains(Text("best split of each attribute"), tables, model.criterion)
    else:
        counts = contingency_tables(node)
        names = [model.columns_[j].name for j in counts.attribute]
        yield from _gains(Text("attribute"), list(zip(names, counts, strict=True)), "entropy")


def _nodes(model: TreeClassifier, sample: Sample) -> Iterator[Block]:
    tree = model.tree_
    splitting = np.flatnonzero(tree.branches)
    for step, node in enumerate(splitting[:MOST_NODES], start=1):
        rows = next(rows[nodes == node] for rows, nodes in tree.descend(sample.X) if node in nodes)
        counts = _counts(tree.counts[[node]])
        if node:
            where = brief("; ".join(map(str, conditions(tree, model.columns_, node))))
            yield Step("Step {step}. Where {where}: counts {counts}", step=step, where=where, counts=counts)
        else:
            yield Step("Step 1. The root: counts {counts}", counts=counts)
        yield from _choice(model, Level.root(sample, rows))
        answers = [condition(tree, model.columns_, child).answer() for child in tree.children(node)]
        yield Text(
            "Split on **{name}**: {branches}.",
            name=model.columns_[tree.attribute[node]].name,
            branches=brief("; ".join(answers)),
        )
    if len(splitting) > MOST_NODES:
        yield Text(
            "The other splits are chosen in the same way. The tree has {count} splits.", count=len(splitting)
        )


def rule_table(rules: list[Rule]) -> Iterator[Block]:
    yield Step("The tree as rules")
    lines = [
        [
            f" {message('AND')} ".join(map(brief, r.conditions)) or r.premise(),
            r.label,
            Text("{correct} of {rows}", correct=significant(r.right), rows=significant(r.rows)),
        ]
        for r in rules[:MOST_LINES]
    ]
    yield Table([Text("IF"), Text("THEN"), Text("correct")], lines)
    if len(rules) > MOST_LINES:
        yield Text("These are the first {shown} of {total} rules.", shown=MOST_LINES, total=len(rules))


def growth(model: TreeClassifier) -> list[Block]:
    """How the first splits were chosen."""
    classes = brief(", ".join(map(str, model.classes_)))
    blocks: list[Block] = [Text("Counts are in the order ({classes}).", classes=classes)]
    if model.sample_ is None:
        blocks = [Text("This tree belongs to an ensemble, which chose its rows and their weights.")]
    else:
        blocks += _nodes(model, model.sample_)
    if (alpha := getattr(model, "ccp_alpha", None)) is not None:
        blocks.append(
            Text(
                r"These are the splits that remain after pruning with $\alpha$ = {alpha}.",
                alpha=significant(alpha),
            )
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
            taken = message("never seen here, so the largest branch: {branch}", branch=taken)
        name = model.columns_[j].name
        yield [name, given.get(name, row.iloc[0, j]), taken, *map(significant, tree.counts[node])]


@narrate_prediction.register
def _prediction(model: TreeClassifier, row: pd.DataFrame) -> Document:
    tree, x = model.tree_, new_rows(model, row)
    leaf = tree.leaves(x)[0]
    lines = list(_steps(model, row, x[0], tree.path(leaf)))
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 2 : -1] = [["…"] * len(lines[0])]
    proportions = [
        ratio(float(significant(n)), float(significant(tree.counts[leaf].sum()))) for n in tree.counts[leaf]
    ]
    end = decision(model.classes_, tree.proportions[leaf], Text("We choose the largest proportion."))
    return document(
        Step("Step 1. Follow the branches, and count the training rows of each class in each node"),
        Table(
            [Text("attribute"), Text("value"), Text("branch"), *model.classes_],
            [[Text("(root)"), "", "", *map(significant, tree.counts[0])], *lines],
        ),
        Step("Step 2. Read the leaf"),
        Table(["", *model.classes_], [[Text("proportion"), *proportions]]),
        end,
        conclusion=end.conclusion,
    )
