"""Ensembles on the board: the bootstrap samples, the rounds of boosting, and the vote."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from dmlib.classification.adaboost import AdaBoost
from dmlib.classification.bagging import Bagging
from dmlib.classification.trees.cart import DecisionTree
from dmlib.classification.trees.rules import condition
from dmlib.classification.voting import Voting
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.trees import brief

MOST_TREES = 7
MOST_ROUNDS = 3
MOST_ROWS = 14


def _listed(rows: np.ndarray) -> str:
    """Row numbers, counted from 1."""
    return " ".join([*map(str, rows[:MOST_ROWS] + 1), *["…"] * (len(rows) > MOST_ROWS)]) or "none"


def _first_question(model: DecisionTree) -> str:
    return brief(condition(model.tree_, model.columns_, 1)) if len(model.tree_) > 1 else "none"


def _decided(blocks: list[Block], model: Any, scores: np.ndarray, reason: Text) -> Document:
    end = decision(model.classes_, scores, reason)
    return document(blocks, end, conclusion=end.conclusion)


def _weights(model: Voting) -> list[str]:
    return [decimal(weight) for weight in model.weights_]


@narrate_fit.register
def _committee(model: Voting) -> Document:
    members = model.named_estimators_
    lines = zip(members, [type(member).__name__ for member in members.values()], _weights(model), strict=True)
    gives = "its probabilities" if model.voting == "soft" else "one vote"
    return document(
        Text("Each member is fitted to all the rows by itself. For a new row, each gives {}.", gives),
        Table(["member", "model", "weight"], lines),
    )


@narrate_prediction.register
def _committee_vote(model: Voting, row: pd.DataFrame) -> Document:
    opinions = model.opinions(row)[:, 0]
    mean, members = (
        model.weights_ @ opinions,
        zip(model.named_estimators_, _weights(model), opinions, strict=True),
    )
    asked = "its probabilities" if model.voting == "soft" else "its class, which gets a 1"
    blocks: list[Block] = [
        Step("Step 1. Ask each member for {}", asked),
        Table(
            ["member", "weight", *model.classes_], [[name, w, *map(decimal, own)] for name, w, own in members]
        ),
        Step("Step 2. Multiply by the weights, and add down each column"),
        Table(["", *model.classes_], [["support", *map(decimal, mean)]]),
    ]
    return _decided(blocks, model, mean, Text("We choose the class with the most support."))


def _bootstraps(model: Bagging) -> Table:
    """Each sample's rows if there are few, and otherwise how many."""
    draws = model.draws_[:MOST_TREES]
    if draws.shape[1] > MOST_ROWS:
        lines = [[t + 1, (times > 0).sum(), (times == 0).sum()] for t, times in enumerate(draws)]
        return Table(["tree", "different rows drawn", "rows out of the bag"], lines)
    drawn = [(np.repeat(np.arange(len(times)), times), np.flatnonzero(times == 0)) for times in draws]
    return Table(
        ["tree", "rows drawn", "out of the bag"], [[t + 1, *map(_listed, d)] for t, d in enumerate(drawn)]
    )


@narrate_fit.register
def _bagging(model: Bagging) -> Document:
    n_trees, n = model.draws_.shape
    trees = [
        [t + 1, _first_question(m), m.get_n_leaves()] for t, m in enumerate(model.estimators_[:MOST_TREES])
    ]
    blocks: list[Block] = [
        Step("Step 1. For each tree, draw {} rows with replacement (rows count from 1)", n),
        _bootstraps(model),
        *cut_short(MOST_TREES, n_trees, "trees"),
        Step("Step 2. Grow a tree on each sample"),
    ]
    if model.max_features_:
        drawn = "Each split chooses among {} of the {} attributes, drawn afresh."
        blocks.append(Text(drawn, model.max_features_, model.n_features_in_))
    blocks.append(Table(["tree", "first question", "leaves"], trees))
    if hasattr(model, "oob_error_"):
        judged = int((model.draws_ == 0).any(axis=0).sum())
        result = (
            "{} rows were left out at least once, and {} of them are got wrong: the out-of-bag error is {}."
        )
        blocks.append(Step("Step 3. Let each row be judged by the trees that never drew it"))
        blocks.append(Text(result, judged, round(model.oob_error_ * judged), decimal(model.oob_error_)))
    return document(blocks)


@narrate_prediction.register
def _bagging_vote(model: Bagging, row: pd.DataFrame) -> Document:
    shares = [
        [t + 1, *map(decimal, m.predict_proba(row)[0])] for t, m in enumerate(model.estimators_[:MOST_TREES])
    ]
    mean, n_trees = model.predict_proba(row)[0], len(model.estimators_)
    blocks: list[Block] = [
        Step("Step 1. Send the row down each tree, and read the class shares in its leaf"),
        Table(["tree", *model.classes_], shares),
        *cut_short(MOST_TREES, n_trees, "trees"),
        Step("Step 2. Add up the votes of all {} trees", n_trees),
        Table(
            ["", *model.classes_], [["votes", *map(decimal, mean * n_trees)], ["mean", *map(decimal, mean)]]
        ),
    ]
    return _decided(blocks, model, mean, Text("We choose the class with the most votes."))


def _alpha(model: AdaBoost, error: float, alpha: float) -> Block:
    if error == 0:
        return Text("The tree is perfect, so it gets a weight that outvotes all others, {}.", decimal(alpha))
    if alpha == 0:
        return Text("That is no better than chance, so the tree gets the weight 0.")
    e, others = latex(significant(error)), len(model.classes_) - 1
    odds = rf"\ln \frac{{1 - {e}}}{{{e}}}" + (rf" + \ln {others}" if others > 1 else "")
    shrunk = (
        odds
        if model.learning_rate == 1
        else rf"{latex(significant(model.learning_rate))} \left({odds}\right)"
    )
    return Formula(rf"\alpha = {shrunk} = {decimal(alpha)}")


def _round(model: AdaBoost, t: int, before: np.ndarray, after: np.ndarray) -> Iterator[Block]:
    tree, wrong = model.estimators_[t], model.wrong_[t]
    error, alpha = model.estimator_errors_[t], model.estimator_weights_[t]
    rules = "; ".join(f"if {rule.premise()}, {rule.label}" for rule in tree.rules())
    yield Step("Round {}. The tree says: {}", t + 1, brief(rules))
    missed = r"Rows that it gets wrong: {}. Their weights add up to $\varepsilon$ = {}."
    yield Text(missed, _listed(np.flatnonzero(wrong)), significant(error))
    yield _alpha(model, error, alpha)
    if error > 0 and alpha > 0:
        factor = significant(np.exp(alpha))
        yield Text(
            r"Multiply their weights by $e^\alpha$ = {}, and divide all the weights by their sum.", factor
        )
        lines = zip(range(1, MOST_ROWS + 1), before, wrong, after, strict=False)
        cells = [
            [i, significant(old), "wrong" if miss else "", significant(new)] for i, old, miss, new in lines
        ]
        yield Table(["row", "weight before", "", "weight after"], cells)


@narrate_fit.register
def _boosting(model: AdaBoost) -> Document:
    n_rounds, n = model.wrong_.shape
    blocks: list[Block] = [Text("Each of the {} rows starts with the weight 1/{}. Rows count from 1.", n, n)]
    if n > MOST_ROWS:
        blocks.append(Text("The tables show the first {} rows.", MOST_ROWS))
    for t, (before, after) in enumerate(islice(pairwise(model.staged_row_weights()), MOST_ROUNDS)):
        blocks += _round(model, t, before, after)
    blocks += cut_short(MOST_ROUNDS, n_rounds, "rounds")
    if n_rounds < model.n_estimators:
        reason = "the last tree is perfect" if model.estimator_errors_[-1] == 0 else "no tree beats chance"
        blocks.append(Text("Boosting ends after round {}, because {}.", n_rounds, reason))
    return document(blocks)


@narrate_prediction.register
def _boosting_vote(model: AdaBoost, row: pd.DataFrame) -> Document:
    rounds = zip(model.estimators_[:MOST_TREES], model.estimator_weights_, strict=False)
    lines = [
        [t + 1, _first_question(m), m.predict(row)[0], decimal(alpha)] for t, (m, alpha) in enumerate(rounds)
    ]
    blocks: list[Block] = [
        Step("Step 1. Ask each round's tree for its class"),
        Table(["round", "first question", "class", Text(r"weight $\alpha$")], lines),
        *cut_short(MOST_TREES, len(model.estimators_), "rounds"),
        Step("Step 2. Add up the weights behind each class"),
        Table(["", *model.classes_], [["total", *map(decimal, model.votes(row)[0])]]),
    ]
    return _decided(blocks, model, model.predict_proba(row)[0], Text("We choose the largest total."))
