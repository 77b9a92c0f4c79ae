"""The working of naive Bayes: the tables of counts, and the product for one observation."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import pandas as pd

from dmlib.classification.attributes import Counts, Gaussians
from dmlib.classification.naive_bayes import NaiveBayes
from dmlib.numerics import softmax
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, ratio, significant
from dmlib.validation import column_names
from dmlib.worked.decisions import decision
from dmlib.worked.dispatch import narrate_fit, narrate_prediction

MOST_ATTRIBUTES = 10
MOST_VALUES = 12
LINE_WIDTH = 36  # the digits of a formula that fit across a phone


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
    yield Table([name, *(Text("given {label}", label=c) for c in classes)], rows)
    yield from cut_short(MOST_VALUES, len(attribute.values))


def _gaussians(name: str, attribute: Gaussians, classes: np.ndarray) -> Iterator[Block]:
    if attribute.is_constant():
        yield Text("{name} is constant, so it is omitted.", name=name)
        return
    means, variances = attribute.parameters()
    rows = [
        [Text("mean"), *map(significant, means)],
        [Text("standard deviation"), *map(significant, np.sqrt(variances))],
    ]
    yield Table([name, *(Text("given {label}", label=c) for c in classes)], rows)


@narrate_fit.register
def _fit(model: NaiveBayes) -> Document:
    kinds = {type(attribute) for attribute in model.attributes_}
    counts = [[Text("rows"), *model.class_count_], [Text("prior"), *_priors(model)]]
    blocks: list[Block] = [
        Step("Step 1. The priors: the proportion of the rows in each class")
        if model.priors is None
        else Step("Step 1. The priors that were given"),
        Table([Text("class"), *model.classes_], counts),
        Step("Step 2. The likelihoods: each attribute within each class"),
    ]
    if Counts in kinds and model.alpha:
        blocks.append(
            Text(
                r"Smoothing adds $\alpha$ = {alpha} to each count. "
                r"Each denominator increases by $\alpha$ times the number of values.",
                alpha=model.alpha,
            )
        )
    if Gaussians in kinds:
        blocks.append(
            Text("A numeric attribute has a Gaussian density. The divisor of its variance is $n - 1$.")
        )
    for name, attribute in zip(column_names(model)[:MOST_ATTRIBUTES], model.attributes_, strict=False):
        tables = _counts if isinstance(attribute, Counts) else _gaussians
        blocks += tables(name, attribute, model.classes_)
    return document(blocks, _more_attributes(model.n_features_in_))


def _more_attributes(total: int) -> Iterator[Text]:
    if total > MOST_ATTRIBUTES:
        yield Text("These are the first {shown} of {total} attributes.", shown=MOST_ATTRIBUTES, total=total)


def _from_log(log_value: float) -> str:
    """The number with this logarithm, even where it is too small or too large for a float."""
    if abs(log_value) < 600 or log_value == -math.inf:
        return significant(math.exp(log_value), 5)
    exponent, mantissa = divmod(log_value / math.log(10), 1)
    return f"{decimal(10**mantissa)}e{int(exponent):+d}"


def _omission(name: str, attribute: Counts | Gaussians, value: pd.Series) -> Text | None:
    """The reason why an attribute has no factor in the product, if there is one."""
    if value.isna().all():
        return Text("{name} is omitted from the product, because its value is missing.", name=name)
    if isinstance(attribute, Gaussians) and attribute.is_constant():
        return Text(
            "{name} is omitted from the product, because it is constant in the training rows.", name=name
        )
    if isinstance(attribute, Counts) and attribute.positions(value)[0] < 0:
        return Text("{name} is omitted from the product, because no training row has this value.", name=name)
    return None


def _factors(attribute: Counts | Gaussians, value: pd.Series) -> list[str]:
    """The value's likelihood in each class: a fraction of counts, or a Gaussian density."""
    if isinstance(attribute, Gaussians):
        return [_from_log(log) for log in attribute.log_likelihood(value)[0]]
    numerators, denominators = attribute.fractions()
    return list(map(ratio, numerators[attribute.positions(value)[0]], denominators))


def _width(numbers: list[str]) -> int:
    """About how many digits wide these numbers are in a formula, with an operator between each two."""
    widths = (1 + max(map(len, n.split("/"))) if "/" in n else len(n) + 2 * ("e" in n) for n in numbers)
    return sum(widths) + 2 * (len(numbers) - 1)


def _product(factors: list[str], log_score: float) -> Formula:
    """The factors and their product, also as a fraction if that is short. A long product takes several lines."""
    results = [_from_log(log_score)]
    if len(factors) > MOST_ATTRIBUTES:
        return Formula(latex(results[0]))
    if all("/" in factor for factor in factors):
        exact = math.prod(Fraction(a) / Fraction(b) for a, b in (factor.split("/") for factor in factors))
        if 1 < exact.denominator < 10**6:
            results.insert(0, str(exact))
    lines: list[list[str]] = [[]]
    for factor in factors:
        if _width([*lines[-1], factor]) > LINE_WIDTH:
            lines.append([])
        lines[-1].append(factor)
    left = r" \\ &\cdot ".join(r" \cdot ".join(map(latex, line)) for line in lines)
    right = " = ".join(map(latex, results))
    if _width(factors + results) <= LINE_WIDTH:
        return Formula(f"{left} = {right}")
    return Formula(rf"\begin{{aligned}}&{left} \\ &= {right}\end{{aligned}}")


@narrate_prediction.register
def _prediction(model: NaiveBayes, row: pd.DataFrame) -> Document:
    log_products = model.scores(row)
    posteriors, scores = softmax(log_products)[0], log_products[0]
    labels, factors, notes = [Text("prior")], [_priors(model)], []
    for name, attribute, (_, value) in zip(column_names(model), model.attributes_, row.items(), strict=True):
        if note := _omission(name, attribute, value):
            notes.append(note)
        else:
            labels.append(Text("{name} = {value}", name=name, value=value.iloc[0]))
            factors.append(_factors(attribute, value))
    rows = [[label, *line] for label, line in zip(labels, factors, strict=True)]
    blocks: list[Block] = [
        Step("Step 1. The prior, and the likelihood of each value, in each class"),
        Table(["", *model.classes_], rows[: MOST_ATTRIBUTES + 1]),
        *_more_attributes(len(rows) - 1),
        *notes[:MOST_ATTRIBUTES],
    ]
    if any(isinstance(attribute, Gaussians) for attribute in model.attributes_):
        blocks.append(Text("For a numeric attribute, the likelihood is the Gaussian density of the class."))
    blocks.append(Step("Step 2. Multiply the numbers in each column"))
    for k, label in enumerate(model.classes_):
        blocks += [Text("Class {label}:", label=label), _product([line[k] for line in factors], scores[k])]
    total = latex(_from_log(np.logaddexp.reduce(scores)))
    verdict = decision(model.classes_, scores, Text("We choose the largest posterior."))
    return document(
        blocks,
        Step("Step 3. Divide each product by the sum of the products"),
        Formula(rf"P(x) = {total}"),
        Table(["", *model.classes_], [[Text("posterior"), *map(decimal, posteriors)]]),
        verdict,
        conclusion=verdict.conclusion,
    )
