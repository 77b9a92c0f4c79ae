"""A support vector machine's prediction, step by step: a score for two classes, or a vote among more."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.svm import SVM
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, paragraph
from dmlib.text.notation import decimal, latex, significant
from dmlib.validation import matrix
from dmlib.worked.dispatch import narrate_prediction
from dmlib.worked.svm_parts import first_rows, kernel_formula, latex_sum, number, without_rounding_error
from dmlib.worked.units import features_of, in_units, is_scaled, weights_in_units


def _linear_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    w, x = weights_in_units(model, without_rounding_error(model.coef_[0]), 0)[0], in_units(model, x)
    names = [feature.name for feature in features_of(model)]
    yield Step(r"Step 1. The terms of $w \cdot x$")
    weights = [significant(weight, 5) if is_scaled(model) else number(weight) for weight in w]
    rows = zip(names, weights, map(number, x), map(number, w * x), strict=True)
    yield from first_rows([Text("attribute"), Text("$w$"), Text("$x$"), Text("product")], rows, len(w))


def _kernel_score(model: SVM, x: np.ndarray) -> Iterator[Block]:
    yield Step("Step 1. Compare the observation with each support vector, the largest terms first")
    yield kernel_formula(model.kernel_)
    alpha_y, K = model.alpha_y_[0], model.kernel_(model.support_vectors_, x[None])[:, 0]
    order = np.argsort(-abs(alpha_y * K).round(6), kind="stable")
    rows = (
        [model.support_[i] + 1, number(alpha_y[i]), *map(decimal, np.round([K[i], alpha_y[i] * K[i]], 8))]
        for i in order
    )
    yield from first_rows([Text("row"), Text(r"$\alpha y$"), Text("$K$"), Text("product")], rows, len(order))


def _two_classes(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    score, b, is_linear = model.decision_function(row)[0], model.intercept_[0], model.kernel_.name == "linear"
    b = round(weights_in_units(model, model.coef_[0], b)[1] if is_linear else b, 9)
    yield from (_linear_score if is_linear else _kernel_score)(model, matrix(row)[0])
    yield Step("Step 2. Add the products and the intercept")
    yield Formula(f"f(x) = {latex_sum([(round(score - b, 8), ''), (b, '')])} = {latex(number(score))}")
    if score == 0:
        yield Text("The observation is on the boundary, and a tie goes to the first class.")
        return
    yield paragraph(
        [
            Text("The score is positive." if score > 0 else "The score is negative."),
            Text(
                "The observation is inside the margin."
                if round(abs(score), 6) < 1
                else "The observation is not inside the margin."
            ),
        ]
    )


def _vote(model: SVM, row: pd.DataFrame) -> Iterator[Block]:
    yield Step("Step 1. Each pair of classes has a machine, which votes by the sign of its score")
    pairs = [model.classes_[list(machine.pair)] for machine in model.machines_]
    rows = (
        [
            Text("{plus} (+) or {minus} (-)", plus=plus, minus=minus),
            number(f),
            plus if f > 0 else minus if f < 0 else Text("half each"),
        ]
        for (minus, plus), f in zip(pairs, model.pair_scores(row)[0], strict=True)
    )
    yield from first_rows([Text("machine"), Text("score"), Text("vote")], rows, len(pairs))
    yield Step("Step 2. Count the votes")
    (votes,), (sums,) = model.tally(row)
    yield Table(
        ["", *model.classes_], [[Text("votes"), *votes], [Text("sum of scores"), *map(decimal, sums)]]
    )
    if (votes == votes.max()).sum() > 1:
        yield Text(
            "The votes tie. The tied class with the largest sum of scores wins. "
            "If the sums also tie, the first class wins."
        )


@narrate_prediction.register
def _prediction(model: SVM, row: pd.DataFrame) -> Document:
    winner = model.predict(row)[0]
    steps = _two_classes if len(model.classes_) == 2 else _vote
    return document(steps(model, row), Text("The class is **{name}**.", name=winner), conclusion=winner)
