"""The working of ensembles: the bootstrap samples, the rounds of boosting, and the vote."""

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
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, first_lines
from dmlib.text.notation import decimal, latex, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.trees import brief

MOST_TREES = 7
MOST_ROUNDS = 3
MOST_RULES = 4
MOST_ROWS = 14


def _listed(rows: np.ndarray) -> str:
    """Row numbers, counted from 1."""
    return " ".join([*map(str, rows[:MOST_ROWS] + 1), *["…"] * (len(rows) > MOST_ROWS)]) or "–"


def _first_split(model: DecisionTree) -> str:
    return brief(condition(model.tree_, model.columns_, 1)) if len(model.tree_) > 1 else "–"


def _first_trees(shown: int, total: int) -> list[Block]:
    note = Text("These are the first {shown} of {total} trees.", shown=shown, total=total)
    return [note] if total > shown else []


def _decided(blocks: list[Block], model: Any, scores: np.ndarray, reason: Text) -> Document:
    end = decision(model.classes_, scores, reason)
    return document(blocks, end, conclusion=end.conclusion)


def _weights(model: Voting) -> list[str]:
    return [decimal(weight) for weight in model.weights_]


@narrate_fit.register
def _voting(model: Voting) -> Document:
    members = model.named_estimators_
    lines = zip(members, [type(member).__name__ for member in members.values()], _weights(model), strict=True)
    introduction = (
        Text("Each member is fitted separately to all the rows. For a new row, each gives its probabilities.")
        if model.voting == "soft"
        else Text("Each member is fitted separately to all the rows. For a new row, each gives one vote.")
    )
    return document(
        introduction,
        Table([Text("member"), Text("model"), Text("weight")], lines),
    )


@narrate_prediction.register
def _voting_prediction(model: Voting, row: pd.DataFrame) -> Document:
    outputs = model.opinions(row)[:, 0]
    mean = model.weights_ @ outputs
    members = zip(model.named_estimators_, _weights(model), outputs, strict=True)
    blocks: list[Block] = [
        Step("Step 1. Compute the probabilities of each member")
        if model.voting == "soft"
        else Step("Step 1. Write 1 for the class that each member predicts"),
        Table(
            [Text("member"), Text("weight"), *model.classes_],
            [[name, w, *map(decimal, own)] for name, w, own in members],
        ),
        Step("Step 2. Multiply by the weights, and add each column"),
        Table(["", *model.classes_], [[Text("weighted mean"), *map(decimal, mean)]]),
    ]
    return _decided(blocks, model, mean, Text("We choose the largest weighted mean."))


def _bootstraps(model: Bagging) -> Table:
    """Each sample's rows if there are few, and otherwise how many."""
    draws = model.draws_[:MOST_TREES]
    if draws.shape[1] > MOST_ROWS:
        lines = [[t + 1, (times > 0).sum(), (times == 0).sum()] for t, times in enumerate(draws)]
        return Table([Text("tree"), Text("different rows drawn"), Text("rows out of bag")], lines)
    drawn = [(np.repeat(np.arange(len(times)), times), np.flatnonzero(times == 0)) for times in draws]
    return Table(
        [Text("tree"), Text("rows drawn"), Text("out of bag")],
        [[t + 1, *map(_listed, d)] for t, d in enumerate(drawn)],
    )


@narrate_fit.register
def _bagging(model: Bagging) -> Document:
    n_trees, n = model.draws_.shape
    trees = [[t + 1, _first_split(m), m.get_n_leaves()] for t, m in enumerate(model.estimators_[:MOST_TREES])]
    blocks: list[Block] = [
        Step("Step 1. For each tree, draw {n} rows with replacement", n=n),
        _bootstraps(model),
        *_first_trees(MOST_TREES, n_trees),
        Text("Rows are numbered from 1."),
        Step("Step 2. Fit a tree to each sample"),
    ]
    if model.max_features_ < model.n_features_in_:
        blocks.append(
            Text(
                "Each split chooses among {m} of the {p} attributes, which are drawn again for every split.",
                m=model.max_features_,
                p=model.n_features_in_,
            )
        )
    blocks.append(Table([Text("tree"), Text("first split"), Text("leaves")], trees))
    if hasattr(model, "oob_error_"):
        out_of_bag = int((model.draws_ == 0).any(axis=0).sum())
        result = Text(
            "The vote misclassifies {errors} of the {rows} rows that are out of bag for at least one tree. "
            "The out-of-bag error is {error}.",
            errors=round(model.oob_error_ * out_of_bag),
            rows=out_of_bag,
            error=decimal(model.oob_error_),
        )
        blocks += [Step("Step 3. Classify each row with the trees whose samples do not contain it"), result]
    return document(blocks)


@narrate_prediction.register
def _bagging_vote(model: Bagging, row: pd.DataFrame) -> Document:
    proportions = [
        [t + 1, *map(decimal, m.predict_proba(row)[0])] for t, m in enumerate(model.estimators_[:MOST_TREES])
    ]
    mean, n_trees = model.predict_proba(row)[0], len(model.estimators_)
    blocks: list[Block] = [
        Step("Step 1. In each tree, find the row's leaf and its class proportions"),
        Table([Text("tree"), *model.classes_], proportions),
        *_first_trees(MOST_TREES, n_trees),
        Step("Step 2. Add the votes of all {count} trees", count=n_trees),
        Table(
            ["", *model.classes_],
            [[Text("votes"), *map(decimal, mean * n_trees)], [Text("mean"), *map(decimal, mean)]],
        ),
    ]
    return _decided(blocks, model, mean, Text("We choose the class with the most votes."))


def _alpha(model: AdaBoost, error: float, alpha: float) -> Block:
    if error == 0:
        return Text(
            "The tree makes no errors, so its weight, {alpha}, is larger than all the others together.",
            alpha=decimal(alpha),
        )
    if alpha == 0:
        return Text("This is no better than random guessing, so the weight of the tree is 0.")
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
    yield Step("Round {number}. Fit a tree to the weighted rows", number=t + 1)
    rules = [[brief(rule.premise()), rule.label] for rule in tree.rules()]
    yield from first_lines([Text("condition"), Text("class")], rules, MOST_RULES, len(rules))
    yield Text(
        r"Misclassified rows: {rows}. Their weights add up to $\varepsilon$ = {error}.",
        rows=_listed(np.flatnonzero(wrong)),
        error=significant(error),
    )
    yield _alpha(model, error, alpha)
    if error > 0 and alpha > 0:
        factor = significant(np.exp(alpha))
        yield Text(
            r"Multiply their weights by $e^\alpha$ = {factor}, and divide all the weights by their sum.",
            factor=factor,
        )
        lines = zip(range(1, MOST_ROWS + 1), before, wrong, after, strict=False)
        cells = [
            [i, significant(old), Text("wrong") if is_wrong else "", significant(new)]
            for i, old, is_wrong, new in lines
        ]
        yield Table([Text("row"), Text("weight before"), "", Text("weight after")], cells)


@narrate_fit.register
def _boosting(model: AdaBoost) -> Document:
    n_rounds, n = model.wrong_.shape
    blocks: list[Block] = [
        Text("Each of the {n} rows starts with the weight 1/{n}. Rows are numbered from 1.", n=n)
    ]
    if n > MOST_ROWS:
        blocks.append(Text("The tables show the first {shown} rows.", shown=MOST_ROWS))
    for t, (before, after) in enumerate(islice(pairwise(model.staged_row_weights()), MOST_ROUNDS)):
        blocks += _round(model, t, before, after)
    if n_rounds > MOST_ROUNDS:
        blocks.append(
            Text("These are the first {shown} of {total} rounds.", shown=MOST_ROUNDS, total=n_rounds)
        )
    if n_rounds < model.n_estimators:
        blocks.append(
            Text(
                "Boosting ends after round {number}, because the last tree makes no errors.", number=n_rounds
            )
            if model.estimator_errors_[-1] == 0
            else Text(
                "Boosting ends after round {number}, because no tree is better than random guessing.",
                number=n_rounds,
            )
        )
    return document(blocks)


@narrate_prediction.register
def _boosting_vote(model: AdaBoost, row: pd.DataFrame) -> Document:
    rounds = zip(model.estimators_[:MOST_TREES], model.estimator_weights_, strict=False)
    lines = [
        [t + 1, _first_split(m), m.predict(row)[0], decimal(alpha)] for t, (m, alpha) in enumerate(rounds)
    ]
    blocks: list[Block] = [
        Step("Step 1. Classify the row with the tree of each round"),
        Table([Text("round"), Text("first split"), Text("class"), Text(r"weight $\alpha$")], lines),
        *_first_trees(MOST_TREES, len(model.estimators_)),
        Step("Step 2. For each class, add the weights of the trees that predict it"),
        Table(["", *model.classes_], [[Text("total"), *map(decimal, model.votes(row)[0])]]),
    ]
    return _decided(blocks, model, model.predict_proba(row)[0], Text("We choose the largest total."))
