"""The working of discriminant analysis: means and covariances, then distances and scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlib.classification.discriminant import Discriminant, LinearDiscriminant, QuadraticDiscriminant
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.notation import decimal, latex, ratio
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.linear_parts import (
    LARGEST_MATRIX,
    MOST_TERMS,
    column,
    figures,
    left_out,
    names_in_use,
    square,
)

MOST_CLASSES = 4


def _is_small(model: Discriminant) -> bool:
    return 0 < len(model.columns_) <= LARGEST_MATRIX and len(model.classes_) <= MOST_CLASSES


def _means(model: Discriminant) -> Iterator[Block]:
    counts, names = model.class_count_, names_in_use(model)
    priors = [ratio(n, counts.sum()) for n in counts] if model.priors is None else figures(model.priors_)
    means = [
        [Text("mean of {name}", name=name), *figures(m)]
        for name, m in zip(names, model.means_.T, strict=True)
    ]
    yield Step("Step 1. The prior and the mean of each class")
    rows = [[Text("rows"), *counts], [Text("prior"), *priors], *means[:MOST_TERMS]]
    yield Table([Text("class"), *model.classes_], rows)
    if len(means) > MOST_TERMS:
        yield Text("These are the first {shown} of {total} means.", shown=MOST_TERMS, total=len(means))
    yield from left_out(model)


def _shrinkage(model: Discriminant) -> list[Text]:
    factor = decimal(1 - model.shrinkage, 10)
    note = Text("Shrinkage then multiplies every entry outside the diagonal by {factor}.", factor=factor)
    return [note] if model.shrinkage else []


def _covariance(model: Discriminant, symbol: str, covariance: np.ndarray, divisor: int) -> Iterator[Block]:
    if not _is_small(model):
        yield Text("The covariance is a {size} by {size} matrix.", size=len(covariance))
        return
    sums = "" if model.shrinkage else rf"\frac{{1}}{{{divisor}}} {square(covariance * divisor)} = "
    yield Formula(f"{symbol} = {sums if len(covariance) <= 2 else ''}{square(covariance)}")
    yield Formula(f"{symbol}^{{-1}} = {square(np.linalg.inv(covariance))}")


def boundary_steps(model: LinearDiscriminant) -> Iterator[Block]:
    """The weights and the intercept of the boundary between two classes."""
    w, intercept = model.boundary()
    (b,) = figures([intercept], np.abs(w) @ np.abs(model.means_).sum(axis=0))
    yield Text(
        r"Class 1 is {first}, and class 2 is {second}. We predict class 2 where $w \cdot x + b > 0$.",
        first=model.classes_[0],
        second=model.classes_[1],
    )
    yield Formula(rf"w = S^{{-1}} (\mu_2 - \mu_1) = {column(w)}")
    yield Formula(rf"b = \ln \frac{{P(2)}}{{P(1)}} - w \cdot \frac{{\mu_1 + \mu_2}}{{2}} = {latex(b)}")


@narrate_fit.register
def _linear_fit(model: LinearDiscriminant) -> Document:
    divisor = model.class_count_.sum() - len(model.classes_)
    has_boundary = len(model.classes_) == 2 and _is_small(model) and model.priors_.all()
    return document(
        _means(model),
        Step("Step 2. The pooled covariance"),
        Text(
            "Subtract from each row the mean of its own class. Add the squares and the products of these "
            "deviations over all classes, and divide by $n - K$ = {divisor}.",
            divisor=divisor,
        ),
        _shrinkage(model),
        _covariance(model, "S", model.covariance_, divisor),
        [Step("Step 3. The boundary"), *boundary_steps(model)] if has_boundary else [],
    )


@narrate_fit.register
def _quadratic_fit(model: QuadraticDiscriminant) -> Document:
    blocks: list[Block] = [
        Step("Step 2. A covariance for each class"),
        Text(
            "Add the squares and the products of the deviations from the class mean, and divide by $n_c - 1$."
        ),
        *_shrinkage(model),
    ]
    for k, label in enumerate(model.classes_[:MOST_CLASSES]):
        blocks.append(
            Text(
                r"Class {label}, with $\ln \det S_c$ = {value}:",
                label=label,
                value=decimal(model.log_determinants_[k]),
            )
        )
        blocks += _covariance(model, "S_c", model.covariances_[k], model.class_count_[k] - 1)
    if (total := len(model.classes_)) > MOST_CLASSES:
        blocks.append(
            Text("These are the first {shown} of {total} classes.", shown=MOST_CLASSES, total=total)
        )
    return document(_means(model), blocks)


def distance_steps(model: Discriminant, x: np.ndarray, distances: np.ndarray) -> Iterator[Block]:
    """The calculation of these squared distances, from the row ``x`` to the class means."""
    inverse = "S^{-1}" if isinstance(model, LinearDiscriminant) else "S_c^{-1}"
    yield Step("Step 1. The squared Mahalanobis distance to each mean")
    yield Formula(rf"d_c^2 = (x - \mu_c)^\top {inverse} (x - \mu_c)")
    if not _is_small(model):
        return
    yield Text(
        r"Below, the first vector is $x - \mu_c$. The second is the inverse covariance matrix times the first."
    )
    for label, mean, S, distance in zip(
        model.classes_, model.means_, model.class_covariances_, distances, strict=True
    ):
        deviation = np.where(np.isclose(x, mean, rtol=1e-13, atol=0), 0, x - mean)
        yield Text("Class {label}:", label=label)
        yield Formula(rf"{column(deviation)} \cdot {column(S.solve(deviation))} = {decimal(distance)}")


@narrate_prediction.register
def _prediction(model: Discriminant, row: pd.DataFrame) -> Document:
    distances, scores = model.squared_distances(row)[0], model.scores(row)[0]
    with np.errstate(divide="ignore"):
        terms = {r"$\ln P(c)$": np.log(model.priors_), "$-d_c^2 / 2$": -distances / 2}
    if isinstance(model, QuadraticDiscriminant):
        terms[r"$-(\ln \det S_c) / 2$"] = -model.log_determinants_ / 2
    lines = [[Text(name), *map(decimal, values)] for name, values in terms.items()]
    lines.append([Text("score"), *map(decimal, scores)])
    verdict = decision(model.classes_, scores, Text("We choose the largest score."))
    return document(
        left_out(model),
        distance_steps(model, row.to_numpy(float)[0, model.columns_], distances),
        Step("Step 2. Add the terms of the score of each class"),
        Table(["", *model.classes_], lines),
        Step("Step 3. Take the exponential of each score, and divide by the sum of the exponentials"),
        Table(["", *model.classes_], [[Text("posterior"), *map(decimal, model.predict_proba(row)[0])]]),
        verdict,
        conclusion=verdict.conclusion,
    )
