"""Least squares and logistic regression on the board: the equations, a Newton step, and the weighted sum."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.linear import CODINGS, LeastSquaresClassifier, LinearClassifier
from dmlib.classification.logistic import LogisticRegression
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, first_lines
from dmlib.text.notation import decimal, significant
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.linear_parts import (
    LARGEST_MATRIX,
    MOST_TERMS,
    column,
    figures,
    largest_terms,
    left_out,
    names_in_use,
    square,
)

MOST_STEPS = 10


def _weights(model: LinearClassifier) -> Iterator[Block]:
    weights = np.column_stack([model.intercept_, model.coef_[:, model.columns_]])
    lines = list(zip(["intercept", *names_in_use(model)], *map(figures, weights), strict=True))
    header = ["term", *(["weight"] if len(weights) == 1 else model.classes_)]
    yield from first_lines(header, lines, MOST_TERMS, len(lines))


@narrate_fit.register
def _least_squares_fit(model: LeastSquaresClassifier) -> Document:
    low, high = CODINGS[model.coding]
    coding = Text(
        "Each class gets a fit of its own, with $y$ = {} for its rows and {} for the rest.", high, low
    )
    numbers: list[Block] = []
    if len(model.classes_) == 2:
        coding = Text(
            "$y$ = {} for class {}, and $y$ = {} for class {}.",
            low,
            model.classes_[0],
            high,
            model.classes_[1],
        )
        if 0 < len(model.columns_) <= LARGEST_MATRIX:
            numbers = [
                Formula(
                    rf"\bar{{x}} = {column(model.means_)}, \quad \bar{{y}} = {decimal(model.target_means_[0])}"
                ),
                Formula(rf"{square(model.scatter_)} \, w = {column(model.cross_products_[:, 0])}"),
            ]
    return document(
        Step("Step 1. Write the class as a number"),
        coding,
        left_out(model),
        Step("Step 2. Set up the normal equations, in deviations from the means"),
        Formula(r"\sum (x - \bar{x})(x - \bar{x})^\top \, w = \sum (x - \bar{x})(y - \bar{y})"),
        numbers,
        Step(r"Step 3. Solve for $w$; the intercept is $\bar{y} - w \cdot \bar{x}$"),
        _weights(model),
    )


def first_newton_step(model: LogisticRegression) -> Iterator[Block]:
    """The gradient, the information matrix and the step, from weights of zero."""
    yield Step("Step 1. Start with every weight at 0, and take a Newton step")
    if len(model.classes_) > 2:
        yield Text("Class {} scores 0, and every other class has weights of its own.", model.classes_[0])
        return
    yield Text(
        "Let $y$ = 1 for class {} and 0 for class {}, and give each row $x$ a leading 1 for the intercept. "
        "At the start, every probability $q$ is 1/2.",
        *model.classes_[::-1],
    )
    penalty = "" if np.isinf(model.C) else r" + \text{penalty}"
    gradient, information = r"g = \sum (y - q) \, x", rf"H = \sum q (1 - q) \, x x^\top{penalty}"
    if len(model.first_gradient_) > LARGEST_MATRIX:
        yield from map(Formula, [gradient, information, r"\text{step} = H^{-1} g"])
        return
    yield Formula(f"{gradient} = {column(model.first_gradient_)}")
    yield Formula(f"{information} = {square(model.first_information_)}")
    yield Formula(rf"\text{{step}} = H^{{-1}} g = {column(model.path_[1, 0])}")


def _later_steps(model: LogisticRegression) -> Iterator[Block]:
    """The steps up to the last that changes a printed digit."""
    small = model.path_[0].size <= LARGEST_MATRIX and len(model.classes_) == 2
    pairs = zip(model.path_, model.log_likelihoods_, strict=True)
    lines = [[*(figures(weights[0]) if small else []), decimal(height)] for weights, height in pairs]
    lines = lines[: lines.index(lines[-1]) + 1]
    yield Step("Step 2. Repeat from the new weights, until nothing changes")
    header = ["step", *(["intercept", *names_in_use(model)] if small else []), "log-likelihood"]
    yield Table(header, [[i, *line] for i, line in enumerate(lines[: MOST_STEPS + 1])])
    if len(lines) > MOST_STEPS + 1:
        yield Text("Further steps end at a log-likelihood of {}.", lines[-1][-1])


def _reading(model: LogisticRegression) -> Iterator[Block]:
    if model.separated_:
        yield Text("The classes are separated: the weights would grow for ever, and have no standard errors.")
        return
    table = model.summary().filter(["coefficient", "standard error"])
    with np.errstate(over="ignore"):
        table["odds ratio"] = np.exp(table["coefficient"])
    numbers = map(figures, table.to_numpy().T, [None] + [0] * (table.shape[1] - 1))
    columns = [["–" if text == "nan" else text for text in texts] for texts in numbers]
    names = [name if isinstance(name, str) else Text("{}: {}", *name) for name in table.index]
    yield Step("Step 3. Read the weights; each odds ratio is $e^w$, against class {}", model.classes_[0])
    yield from first_lines(["term", *table], zip(names, *columns, strict=True), MOST_TERMS, len(table))
    if not np.isinf(model.C):
        yield Text(
            "The penalty, $C$ = {}, pulls the weights towards 0, so no standard errors are given.", model.C
        )
    elif model.standard_errors_ is None:
        yield Text("The search was stopped before it converged.")
    if getattr(model, "penalises_scaled_weights_", False):
        yield Text(
            "The penalty applies to the weights of the scaled columns. All numbers here are in the table's units."
        )


@narrate_fit.register
def _logistic_fit(model: LogisticRegression) -> Document:
    return document(left_out(model), first_newton_step(model), _later_steps(model), _reading(model))


def _weighted_sum(model: LinearClassifier, row: pd.DataFrame, sums: np.ndarray) -> Iterator[Block]:
    x = np.r_[1, row.to_numpy(float)[0, model.columns_]]
    weights = np.column_stack([model.intercept_, model.coef_[:, model.columns_]])
    shown = {"weight": figures(weights[0])} if len(weights) == 1 else {}
    titles = ["product"] if shown else [Text("product for {}", c) for c in model.classes_]
    products = [map(decimal, terms) for terms in weights * x]
    values = [significant(value, 6) for value in x]
    lines = list(zip(["intercept", *names_in_use(model)], values, *shown.values(), *products, strict=True))
    total = ["sum", *[""] * (1 + len(shown)), *map(decimal, sums)]
    yield Step("Step 1. Multiply each value by its weight, and add up")
    yield Table(
        ["term", "value", *shown, *titles],
        [*(lines[j] for j in largest_terms(weights * x, MOST_TERMS)), total],
    )
    if len(lines) > MOST_TERMS:
        yield Text("The sum includes {} more terms, whose products are smaller.", len(lines) - MOST_TERMS)


def _probabilities(model: LogisticRegression, row: pd.DataFrame, sums: np.ndarray) -> Iterator[Block]:
    probabilities = model.predict_proba(row)[0]
    if len(sums) == 1:
        yield Step(
            "Step 2. The sum is the log-odds of class {}: turn it into a probability", model.classes_[1]
        )
        yield Formula(rf"\frac{{1}}{{1 + e^{{{decimal(-sums[0])}}}}} = {decimal(probabilities[1])}")
    else:
        yield Step("Step 2. Take the exponential of each sum, and divide by their total")
    yield Table(["", *model.classes_], [["probability", *map(decimal, probabilities)]])


@narrate_prediction.register
def _prediction(model: LinearClassifier, row: pd.DataFrame) -> Document:
    sums, scores = model.weighted_sum(row).ravel(), model.scores(row)[0]
    blocks, rule = list(_weighted_sum(model, row, sums)), Text("We choose the largest sum.")
    if isinstance(model, LogisticRegression):
        blocks += _probabilities(model, row, sums)
        rule = Text("We choose the largest probability.")
    elif len(sums) == 1:
        blocks.append(Step("Step 2. Compare the sum with the threshold, {}", model.threshold_))
        rule = (
            Text("The sum is above the threshold.")
            if scores[1] > 0
            else Text("The sum is below the threshold.")
        )
    verdict = decision(model.classes_, scores, rule)
    return document(left_out(model), blocks, verdict, conclusion=verdict.conclusion)
