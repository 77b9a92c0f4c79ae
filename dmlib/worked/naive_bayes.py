"""Naive Bayes on the board: the tables of counts, and the product for one observation."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import pandas as pd

from dmlib.classification.attributes import Bells, Counts
from dmlib.classification.naive_bayes import NaiveBayes
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, ratio, significant
from dmlib.validation import column_names
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction

MOST_ATTRIBUTES = 10
MOST_VALUES = 12


def _priors(model: NaiveBayes) -> list[str]:
    if model.priors is not None:
        return [significant(prior) for prior in model.priors_]
    return [ratio(count, model.class_count_.sum()) for count in model.class_count_]


def _counts(name: str, attribute: Counts, classes: np.ndarray) -> Iterator[Block]:
    numerators, denominators = attribute.fractions()
    rows = [
        [value, *map(ratio, row, denominators)]
        for value, row in zip(attribute.values[:MOST_VALUES], numerators, strict=False)
    ]
    yield Table([name, *(Text("given {}", c) for c in classes)], rows)
    yield from cut_short(MOST_VALUES, len(attribute.values), "values")


def _bells(name: str, attribute: Bells, classes: np.ndarray) -> Iterator[Block]:
    if attribute.is_constant():
        yield Text("{} never varies, so it is left out.", name)
        return
    means, variances = attribute.parameters()
    rows = [["mean", *map(significant, means)], ["standard deviation", *map(significant, np.sqrt(variances))]]
    yield Table([name, *(Text("given {}", c) for c in classes)], rows)


@narrate_fit.register
def _fit(model: NaiveBayes) -> Document:
    kinds = {type(attribute) for attribute in model.attributes_}
    source = "each class's share of the rows" if model.priors is None else "as given"
    blocks: list[Block] = [
        Step(f"Step 1. The priors: {source}"),
        Table(["class", *model.classes_], [["rows", *model.class_count_], ["prior", *_priors(model)]]),
        Step("Step 2. The likelihoods: each attribute within each class"),
    ]
    if Counts in kinds and model.alpha:
        smoothing = (
            r"Smoothing adds $\alpha$ = {} to each count, and so adds $\alpha$ per value to each total."
        )
        blocks.append(Text(smoothing, model.alpha))
    if Bells in kinds:
        blocks.append(Text("A numeric attribute gets a bell curve. Its variance divides by $n - 1$."))
    for name, attribute in zip(column_names(model)[:MOST_ATTRIBUTES], model.attributes_, strict=False):
        tables = _counts if isinstance(attribute, Counts) else _bells
        blocks += tables(name, attribute, model.classes_)
    return document(blocks, cut_short(MOST_ATTRIBUTES, model.n_features_in_, "attributes"))


def _from_log(log_value: float) -> str:
    """The number with this logarithm, even where it is too small or too large for a float."""
    if abs(log_value) < 600 or log_value == -math.inf:
        return significant(math.exp(log_value), 5)
    exponent, mantissa = divmod(log_value / math.log(10), 1)
    return f"{decimal(10**mantissa)}e{int(exponent):+d}"


def _reason_left_out(attribute: Counts | Bells, value: pd.Series) -> str | None:
    if value.isna().all():
        return "its value is missing"
    if isinstance(attribute, Bells):
        return "it never varied in training" if attribute.is_constant() else None
    return "this value was never seen in training" if attribute.positions(value)[0] < 0 else None


def _factors(attribute: Counts | Bells, value: pd.Series) -> list[str]:
    """The value's likelihood in each class: a fraction of counts, or the height of a bell curve."""
    if isinstance(attribute, Bells):
        return [_from_log(log) for log in attribute.log_likelihood(value)[0]]
    numerators, denominators = attribute.fractions()
    return list(map(ratio, numerators[attribute.positions(value)[0]], denominators))


def _product(factors: list[str], log_score: float) -> Formula:
    """The factors multiplied out, through the exact fraction where they are all short fractions."""
    steps = [r" \cdot ".join(map(latex, factors))] if len(factors) <= MOST_ATTRIBUTES else []
    if steps and all("/" in factor for factor in factors):
        exact = math.prod(Fraction(a) / Fraction(b) for a, b in (factor.split("/") for factor in factors))
        if 1 < exact.denominator < 10**6:
            steps.append(latex(str(exact)))
    return Formula(" = ".join([*steps, latex(_from_log(log_score))]))


@narrate_prediction.register
def _prediction(model: NaiveBayes, row: pd.DataFrame) -> Document:
    posteriors, scores = model.predict_proba(row)[0], model.joint_log_probability(row)[0]
    rows, notes = [["prior", *_priors(model)]], []
    for name, attribute, (_, value) in zip(column_names(model), model.attributes_, row.items(), strict=True):
        if reason := _reason_left_out(attribute, value):
            notes.append(Text("{} is left out of the product: {}.", name, reason))
        else:
            rows.append([Text("{} = {}", name, value.iloc[0]).plain(), *_factors(attribute, value)])
    blocks: list[Block] = [
        Step("Step 1. Look up the prior, and each value's likelihood in each class"),
        Table(["", *model.classes_], rows[: MOST_ATTRIBUTES + 1]),
        *cut_short(MOST_ATTRIBUTES, len(rows) - 1, "attributes"),
        *notes[:MOST_ATTRIBUTES],
    ]
    if any(isinstance(attribute, Bells) for attribute in model.attributes_):
        blocks.append(
            Text("For a numeric attribute, the likelihood is the height of the class's bell curve.")
        )
    blocks.append(Step("Step 2. Multiply down each column"))
    for k, label in enumerate(model.classes_):
        blocks += [Text("Class {}:", label), _product([line[k + 1] for line in rows], scores[k])]
    total = _from_log(np.logaddexp.reduce(scores))
    total = f"${latex(total)}$" if "e" in total else total  # a power of ten, as in the products above
    verdict = decision(model.classes_, scores, "The largest posterior decides")
    return document(
        blocks,
        Step(f"Step 3. Divide each product by their sum, {total}"),
        Table(["", *model.classes_], [["posterior", *map(decimal, posteriors)]]),
        verdict,
        conclusion=verdict.conclusion,
    )
