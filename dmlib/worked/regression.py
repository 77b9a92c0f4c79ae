"""Worked solutions for regression: the normal equations, the neighbours' mean, and a Gauss-Newton step."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from dmlib.regression import CurveFit, KNNRegressor, LinearRegression, linearise
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.notation import decimal, latex, significant
from dmlib.validation import column_names, matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.knn import nearest_rows
from dmlib.worked.linear_parts import largest_terms

MOST_UNKNOWNS = 5
MOST_ROWS = 12


def _numbers(values: np.ndarray, scale: np.ndarray | float = 0, digits: int = 5) -> list[str]:
    """The values as text. A value that is only rounding error, relative to ``scale``, is written as 0."""
    return [significant(value, digits) for value in np.where(np.abs(values) < 1e-10 * scale, 0, values)]


def _normal_equations(A: np.ndarray, b: np.ndarray, names: list[Text]) -> Block:
    if len(names) > MOST_UNKNOWNS:
        return Text("There are {count} equations, which is too many to show.", count=len(names))
    both = np.column_stack([A, b])
    rows = map(_numbers, A.T @ both, np.abs(A.T) @ np.abs(both), [6] * len(names))
    return Table(["", *names, Text("right side")], [[i + 1, *row] for i, row in enumerate(rows)])


def _unknowns(model: LinearRegression) -> list[Text]:
    return [Text("intercept"), *(Text("{name}", name=name) for name in column_names(model))]


def _weights(model: LinearRegression) -> list[str]:
    sizes = np.append(1, np.abs(model.points_).max(axis=0).clip(1e-100))
    return _numbers(np.append(model.intercept_, model.coef_), np.abs(model.targets_).max() / sizes)


@narrate_fit.register
def _line(model: LinearRegression) -> Document:
    X, y, names = model.points_, model.targets_, _unknowns(model)
    sse, total = ((y - X @ model.coef_ - model.intercept_) ** 2).sum(), ((y - y.mean()) ** 2).sum()
    repeats = Text("Some columns are constant or repeat others, so this is one of many solutions.")
    ratio = rf"\frac{{{latex(_numbers(np.array([sse]), total)[0])}}}{{{latex(significant(total, 5))}}}"
    return document(
        Step("Step 1. Write the normal equations"),
        Text(
            "The matrix $A$ has {count} rows. It has a column of ones, and one column for each attribute.",
            count=len(y),
        ),
        Formula(r"A^\top A \, \beta = A^\top y"),
        Text(
            r"Each row below is one equation. It gives the coefficient of each unknown, and the right side."
        ),
        _normal_equations(np.column_stack([np.ones(len(y)), X]), y, names),
        Step("Step 2. Solve the equations"),
        Table([Text("unknown"), Text("value")], zip(names[: 2 * MOST_ROWS], _weights(model), strict=False)),
        [Text("The first {count} unknowns are shown.", count=2 * MOST_ROWS)] * (len(names) > 2 * MOST_ROWS),
        [repeats] * (model.rank_ < model.n_features_in_),
        Step("Step 3. Compare the squared residuals with those of always predicting the mean"),
        Formula(f"R^2 = 1 - {ratio} = {decimal(1 - sse / total)}")
        if np.ptp(y)
        else Text("The target $y$ is constant, so $R^2$ is not defined."),
        conclusion=(model.intercept_, *model.coef_.tolist()),
    )


@narrate_prediction.register
def _linear_prediction(model: LinearRegression, row: pd.DataFrame) -> Document:
    predicted, x = float(model.predict(row)[0]), np.append(1, matrix(row))
    terms = x * np.append(model.intercept_, model.coef_)
    shown = largest_terms(terms, 2 * MOST_ROWS)
    columns: list[Sequence[Text | str]] = [
        _unknowns(model),
        _weights(model),
        _numbers(x),
        _numbers(terms, abs(terms).max()),
    ]
    return document(
        Step("Multiply each value by its weight, and add the products"),
        Table(
            ["", Text("weight"), Text("value"), Text("product")],
            ([column[j] for column in columns] for j in shown),
        ),
        [Text("The {count} largest terms are shown.", count=len(shown))] * (len(x) > len(shown)),
        Text(
            "The sum of the {count} products is the prediction, **{value}**.",
            count=len(x),
            value=significant(predicted, 5),
        ),
        conclusion=predicted,
    )


@narrate_prediction.register
def _mean(model: KNNRegressor, row: pd.DataFrame) -> Document:
    near, predicted = model.neighbours(row), float(model.predict(row)[0])
    total, votes = near["vote"] @ model.targets_[near["position"]], near["vote"].sum()
    top, bottom, result = (latex(significant(value, 5)) for value in (total, votes, predicted))
    return document(
        nearest_rows(model, row, Text("target"), model.targets_),
        Step("Step 3. Add the products vote × target, and divide by the sum of the votes"),
        Formula(rf"\hat{{y}} = \frac{{{top}}}{{{bottom}}} = {result}"),
        conclusion=predicted,
    )


def _first_step(fit: CurveFit, names: list[Text]) -> Iterator[Block]:
    start = fit.guesses[0].parameters
    residuals, jacobian, step = linearise(fit.curve, fit.x, fit.y, start)
    rows = np.column_stack([fit.y, fit.y - residuals, residuals, jacobian])[:MOST_ROWS]
    derivatives = [Text(f"$J_{{{j + 1}}}$") for j in range(len(start))]
    yield Step("Step 1. Compute the residuals $r$ and the derivatives $J$ at the initial estimate")
    yield Text(r"The column $J_j$ is the derivative of the curve with respect to $\beta_j$.")
    yield Table(
        [Text("$y$"), Text("curve"), Text("$r$"), *derivatives], [_numbers(row, digits=4) for row in rows]
    )
    if len(fit.y) > MOST_ROWS:
        yield Text("These are the first {shown} of {total} rows.", shown=MOST_ROWS, total=len(fit.y))
    yield Step(r"Step 2. Regress the residuals on the derivatives, to obtain the step $\delta$")
    yield Formula(r"J^\top J \, \delta = J^\top r")
    yield _normal_equations(jacobian, residuals, [Text(rf"$\delta_{{{j + 1}}}$") for j in range(len(start))])
    yield Table(
        ["", *names], [[Text("start"), *_numbers(start)], [Text("step"), *_numbers(step, np.abs(start))]]
    )


@narrate_fit.register
def _curve(fit: CurveFit) -> Document:
    names = [Text(rf"$\beta_{{{j + 1}}}$") for j in range(len(fit.parameters))]
    lines = [
        (*_numbers(g.parameters), *_numbers(np.array([g.sse]), 1e-8 * fit.y @ fit.y)) for g in fit.guesses
    ]
    shown = [[i, *line] for i, line in enumerate(lines[: min(MOST_ROWS, lines.index(lines[-1]))])]
    return document(
        _first_step(fit, names),
        Step(
            r"Step 3. Halve $\delta$ until the sum of squared residuals (SSE) decreases, then repeat from step 1"
        ),
        Table([Text("step"), *names, Text("SSE")], [*shown, [Text("last"), *lines[-1]]]),
        Text("No further step decreases the SSE.")
        if fit.converged
        else Text("The method stopped without finding a clear minimum."),
        conclusion=tuple(fit.parameters.tolist()),
    )
