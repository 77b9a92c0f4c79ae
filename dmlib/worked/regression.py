"""Regression on the board: the normal equations, the neighbours' mean, and a Gauss-Newton step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.regression import CurveFit, KNNRegressor, LinearRegression, linearise
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, significant
from dmlib.validation import column_names, matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.knn import nearest_rows
from dmlib.worked.linear_parts import largest_terms

MOST_UNKNOWNS = 5
MOST_ROWS = 12


def _numbers(values: np.ndarray, scale: np.ndarray | float = 0, digits: int = 5) -> list[str]:
    """The values as text. One that is mere rounding error beside ``scale`` is written 0."""
    return [significant(value, digits) for value in np.where(np.abs(values) < 1e-10 * scale, 0, values)]


def _normal_equations(A: np.ndarray, b: np.ndarray, names: list[Text]) -> Block:
    if len(names) > MOST_UNKNOWNS:
        return Text("That makes {} equations, too many to write out.", len(names))
    both = np.column_stack([A, b])
    rows = map(_numbers, A.T @ both, np.abs(A.T) @ np.abs(both), [6] * len(names))
    return Table(["equation", *names, "right side"], [[i + 1, *row] for i, row in enumerate(rows)])


def _weights(model: LinearRegression) -> list[str]:
    sizes = np.append(1, np.abs(model.points_).max(axis=0).clip(1e-100))
    return _numbers(np.append(model.intercept_, model.coef_), np.abs(model.targets_).max() / sizes)


@narrate_fit.register
def _line(model: LinearRegression) -> Document:
    X, y, names = model.points_, model.targets_, ["intercept", *column_names(model)]
    sse, total = ((y - X @ model.coef_ - model.intercept_) ** 2).sum(), ((y - y.mean()) ** 2).sum()
    repeats = Text("Some columns are constant or repeat others, so this is one of many solutions.")
    share = rf"\frac{{{latex(_numbers(np.array([sse]), total)[0])}}}{{{latex(significant(total, 5))}}}"
    return document(
        Step("Step 1. Write the normal equations"),
        Text("$A$ holds a column of ones and then the attributes, for {} rows.", len(y)),
        Formula(r"A^\top A \, \beta = A^\top y"),
        Text(r"Each line below is one equation: the factor of each unknown in $\beta$, and the right side."),
        _normal_equations(np.column_stack([np.ones(len(y)), X]), y, [Text("{}", name) for name in names]),
        Step("Step 2. Solve them"),
        Table(["unknown", "value"], zip(names[: 2 * MOST_ROWS], _weights(model), strict=False)),
        [Text("The first {} are shown.", 2 * MOST_ROWS)] * (len(names) > 2 * MOST_ROWS),
        [repeats] * (model.rank_ < model.n_features_in_),
        Step("Step 3. Compare the squared residuals with those of always predicting the mean"),
        Formula(f"R^2 = 1 - {share} = {decimal(1 - sse / total)}")
        if np.ptp(y)
        else Text("$y$ never varies."),
        conclusion=(model.intercept_, *model.coef_.tolist()),
    )


@narrate_prediction.register
def _height(model: LinearRegression, row: pd.DataFrame) -> Document:
    predicted, x = float(model.predict(row)[0]), np.append(1, matrix(row))
    terms = x * np.append(model.intercept_, model.coef_)
    shown = largest_terms(terms, 2 * MOST_ROWS)
    columns = [
        ["intercept", *column_names(model)],
        _weights(model),
        _numbers(x),
        _numbers(terms, abs(terms).max()),
    ]
    return document(
        Step("Multiply each value by its weight, and add up"),
        Table(["", "weight", "value", "product"], ([column[j] for column in columns] for j in shown)),
        [Text("The {} largest terms are shown.", len(shown))] * (len(x) > len(shown)),
        Text("The {} products add up to the prediction, **{}**.", len(x), significant(predicted, 5)),
        conclusion=predicted,
    )


@narrate_prediction.register
def _mean(model: KNNRegressor, row: pd.DataFrame) -> Document:
    near, predicted = model.neighbours(row), float(model.predict(row)[0])
    total, votes = near["vote"] @ model.targets_[near["position"]], near["vote"].sum()
    top, bottom, result = (latex(significant(value, 5)) for value in (total, votes, predicted))
    return document(
        nearest_rows(model, row, "target", model.targets_),
        Step("Step 3. Add up vote × target, and divide by the sum of the votes"),
        Formula(rf"\hat{{y}} = \frac{{{top}}}{{{bottom}}} = {result}"),
        conclusion=predicted,
    )


def _first_step(fit: CurveFit, names: list[Text]) -> Iterator[Block]:
    start = fit.guesses[0].parameters
    residuals, jacobian, step = linearise(fit.curve, fit.x, fit.y, start)
    rows = np.column_stack([fit.y, fit.y - residuals, residuals, jacobian])[:MOST_ROWS]
    slopes = [Text(rf"slope in $\beta_{{{j + 1}}}$") for j in range(len(start))]
    yield Step("Step 1. At the start, find the residuals $r$ and the slopes $J$")
    yield Table([Text("$y$"), "curve", Text("$r$"), *slopes], [_numbers(row, digits=4) for row in rows])
    yield from cut_short(MOST_ROWS, len(fit.y), "rows")
    yield Step(r"Step 2. Regress the residuals on the slopes, to get the step $\delta$")
    yield Formula(r"J^\top J \, \delta = J^\top r")
    yield _normal_equations(jacobian, residuals, [Text(rf"$\delta_{{{j + 1}}}$") for j in range(len(start))])
    yield Table(["", *names], [["start", *_numbers(start)], ["step", *_numbers(step, np.abs(start))]])


@narrate_fit.register
def _curve(fit: CurveFit) -> Document:
    names = [Text(rf"$\beta_{{{j + 1}}}$") for j in range(len(fit.parameters))]
    lines = [
        (*_numbers(g.parameters), *_numbers(np.array([g.sse]), 1e-8 * fit.y @ fit.y)) for g in fit.guesses
    ]
    shown = [[i, *line] for i, line in enumerate(lines[: min(MOST_ROWS, lines.index(lines[-1]))])]
    return document(
        _first_step(fit, names),
        Step("Step 3. Take the step, halved until it lowers the sum of squares, and repeat"),
        Table(["guess", *names, "sum of squares"], [*shown, ["last", *lines[-1]]]),
        Text("No step helps any more." if fit.converged else "It stopped without finding a clear minimum."),
        conclusion=tuple(fit.parameters.tolist()),
    )
