"""The working of least squares and logistic regression: the equations, a Newton step, and the weighted sum."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.linear import CODINGS, LeastSquaresClassifier, LinearClassifier
from dmlib.classification.logistic import LogisticRegression
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document, first_lines
from dmlib.text.messages import message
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


def _term_names(model: LinearClassifier) -> list[Text | str]:
    return [Text("intercept"), *names_in_use(model)]


def _weights(model: LinearClassifier) -> Iterator[Block]:
    weights = np.column_stack([model.intercept_, model.coef_[:, model.columns_]])
    lines = list(zip(_term_names(model), *map(figures, weights), strict=True))
    header = [Text("term"), *([Text("weight")] if len(weights) == 1 else model.classes_)]
    yield from first_lines(header, lines, MOST_TERMS, len(lines))


@narrate_fit.register
def _least_squares_fit(model: LeastSquaresClassifier) -> Document:
    low, high = CODINGS[model.coding]
    coding = Text(
        "Each class has its own fit, with $y$ = {high} for its rows and $y$ = {low} for the others.",
        high=high,
        low=low,
    )
    numbers: list[Block] = []
    if len(model.classes_) == 2:
        coding = Text(
            "We write $y$ = {low} for class {first}, and $y$ = {high} for class {second}.",
            low=low,
            first=model.classes_[0],
            high=high,
            second=model.classes_[1],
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
        Step("Step 2. Write the normal equations, using deviations from the means"),
        Formula(
            r"\begin{aligned} &\sum (x - \bar{x})(x - \bar{x})^\top \, w \\ "
            r"&= \sum (x - \bar{x})(y - \bar{y}) \end{aligned}"
        ),
        numbers,
        Step(r"Step 3. Solve for $w$, and compute the intercept $\bar{y} - w \cdot \bar{x}$"),
        _weights(model),
    )


def first_newton_step(model: LogisticRegression) -> Iterator[Block]:
    """The gradient, the information matrix and the step, from weights of zero."""
    yield Step("Step 1. Start with every weight at 0, and take a Newton step")
    if len(model.classes_) > 2:
        yield Text(
            "The sum of class {label} is fixed at 0. Every other class has its own weights.",
            label=model.classes_[0],
        )
        return
    yield Text(
        "Let $y$ = 1 for class {second}, and $y$ = 0 for class {first}. "
        "Start each row $x$ with a 1, for the intercept. "
        "At the start, every probability $q$ is 1/2.",
        first=model.classes_[0],
        second=model.classes_[1],
    )
    yield Text("We compute the gradient $g$, the information matrix $H$ and the step $s$.")
    penalty = ""
    if not np.isinf(model.C):
        penalty = " + P"
        yield Text("The matrix $P$ is the contribution of the penalty.")
    gradient, information = r"g = \sum (y - q) \, x", rf"H = \sum q (1 - q) \, x x^\top{penalty}"
    if len(model.first_gradient_) > LARGEST_MATRIX:
        yield from map(Formula, [gradient, information, "s = H^{-1} g"])
        return
    yield Formula(f"{gradient} = {column(model.first_gradient_)}")
    yield Formula(information)
    yield Formula(f"H = {square(model.first_information_)}")
    yield Formula(f"s = H^{{-1}} g = {column(model.path_[1, 0])}")


def _later_steps(model: LogisticRegression) -> Iterator[Block]:
    """The steps up to the last that changes a printed digit."""
    small = model.path_[0].size <= LARGEST_MATRIX and len(model.classes_) == 2
    pairs = zip(model.path_, model.log_likelihoods_, strict=True)
    lines = [[*(figures(weights[0]) if small else []), decimal(value)] for weights, value in pairs]
    lines = lines[: lines.index(lines[-1]) + 1]
    yield Step("Step 2. Repeat from the new weights, until they stop changing")
    header = [Text("step"), *(_term_names(model) if small else []), Text("log-likelihood")]
    yield Table(header, [[i, *line] for i, line in enumerate(lines[: MOST_STEPS + 1])])
    if len(lines) > MOST_STEPS + 1:
        yield Text("After further steps, the log-likelihood is {value}.", value=lines[-1][-1])


def _coefficients(model: LogisticRegression) -> Iterator[Block]:
    if model.separated_:
        yield Text(
            "The classes are separated, so the weights increase without limit and have no standard errors."
        )
        return
    table = model.summary().filter(["coefficient", "standard error"])  # not for users
    with np.errstate(over="ignore"):
        table["odds ratio"] = np.exp(table["coefficient"])
    numbers = map(figures, table.to_numpy().T, [None] + [0] * (table.shape[1] - 1))
    columns = [["–" if text == "nan" else text for text in texts] for texts in numbers]
    terms, others = [message("intercept"), *names_in_use(model)], model.classes_[1:]
    names = [
        term if len(others) == 1 else Text("{label}: {term}", label=label, term=term)
        for label in others
        for term in terms
    ]
    titles = {
        "coefficient": Text("coefficient"),
        "standard error": Text("standard error"),  # not for users
        "odds ratio": Text("odds ratio"),  # not for users
    }
    yield Step("Step 3. Compute the odds ratios $e^w$")
    if len(others) == 1:
        yield Text("The odds of class {label} are $q/(1 - q)$.", label=others[0])
    else:
        yield Text(
            "The odds of a class are its probability divided by the probability of class {label}.",
            label=model.classes_[0],
        )
    yield Text(
        "Adding 1 to an attribute multiplies the odds by that attribute's odds ratio. "
        "For the intercept, the last column gives the odds when every attribute is 0."
    )
    yield from first_lines(
        [Text("term"), *(titles[title] for title in table)],
        zip(names, *columns, strict=True),
        MOST_TERMS,
        len(table),
    )
    yield from _cautions(model)


def _cautions(model: LogisticRegression) -> Iterator[Block]:
    """What a penalty, or a fit that did not converge, means for the table of coefficients."""
    if not np.isinf(model.C):
        yield Text(
            "The penalty, with $C$ = {C}, reduces the weights, so the usual standard errors are not valid.",
            C=model.C,
        )
    elif model.standard_errors_ is None:
        yield Text("Newton's method stopped before it converged.")
    if getattr(model, "penalises_scaled_weights_", False):
        yield Text(
            "The penalty applies to the weights of the scaled columns. All numbers here are in the table's units."
        )


@narrate_fit.register
def _logistic_fit(model: LogisticRegression) -> Document:
    return document(left_out(model), first_newton_step(model), _later_steps(model), _coefficients(model))


def _weighted_sum(model: LinearClassifier, row: pd.DataFrame, sums: np.ndarray) -> Iterator[Block]:
    x = np.r_[1, row.to_numpy(float)[0, model.columns_]]
    weights = np.column_stack([model.intercept_, model.coef_[:, model.columns_]])
    shown = [figures(weights[0])] if len(weights) == 1 else []
    titles = (
        [Text("weight"), Text("product")]
        if shown
        else [Text("product for {label}", label=c) for c in model.classes_]
    )
    products = [map(decimal, terms) for terms in weights * x]
    values = [significant(value, 6) for value in x]
    lines = list(zip(_term_names(model), values, *shown, *products, strict=True))
    total = [Text("sum"), *[""] * (1 + len(shown)), *map(decimal, sums)]
    yield Step("Step 1. Multiply each value by its weight, and add the products")
    yield Table(
        [Text("term"), Text("value"), *titles],
        [*(lines[j] for j in largest_terms(weights * x, MOST_TERMS)), total],
    )
    if len(lines) > MOST_TERMS:
        yield Text(
            "The sum includes {count} more terms, whose products are smaller.", count=len(lines) - MOST_TERMS
        )


def _probabilities(model: LogisticRegression, row: pd.DataFrame, sums: np.ndarray) -> Iterator[Block]:
    probabilities = model.predict_proba(row)[0]
    if len(sums) == 1:
        yield Step(
            "Step 2. Convert the sum, which is the log-odds of class {label}, into a probability",
            label=model.classes_[1],
        )
        yield Formula(rf"\frac{{1}}{{1 + e^{{{decimal(-sums[0])}}}}} = {decimal(probabilities[1])}")
    else:
        yield Step("Step 2. Take the exponential of each sum, and divide by the total of the exponentials")
    yield Table(["", *model.classes_], [[Text("probability"), *map(decimal, probabilities)]])


@narrate_prediction.register
def _prediction(model: LinearClassifier, row: pd.DataFrame) -> Document:
    sums, scores = model.weighted_sum(row).ravel(), model.scores(row)[0]
    blocks, rule = list(_weighted_sum(model, row, sums)), Text("We choose the largest sum.")
    if isinstance(model, LogisticRegression):
        blocks += _probabilities(model, row, sums)
        rule = Text("We choose the largest probability.")
    elif len(sums) == 1:
        blocks.append(
            Step("Step 2. Compare the sum with the threshold, {threshold}", threshold=model.threshold_)
        )
        rule = (
            Text("The sum is above the threshold.")
            if scores[1] > 0
            else Text("The sum is below the threshold.")
        )
    verdict = decision(model.classes_, scores, rule)
    return document(left_out(model), blocks, verdict, conclusion=verdict.conclusion)
