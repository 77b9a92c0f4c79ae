"""EM step by step: the first E step, the first M step and the final mixture."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from dmlib.clustering.mixture import GaussianMixture, Iteration, Mixture
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, significant
from dmlib.worked.dispatch import narrate_fit, narrate_prediction
from dmlib.worked.units import features_of, in_units, shifts_and_scales

MOST_ROWS = 10
MOST_VALUES = 6


def _values(values: np.ndarray) -> str:
    text = ", ".join(map(significant, values[:MOST_VALUES])) + ", …" * (len(values) > MOST_VALUES)
    return text if len(values) == 1 else f"({text})"


def _components(model: GaussianMixture, mixture: Mixture) -> Iterator[Block]:
    p, scales = mixture.means.shape[1], shifts_and_scales(model)[1]
    means, covariances = in_units(model, mixture.means), mixture.covariances * np.outer(scales, scales)
    parts = zip(mixture.weights[:MOST_ROWS], means, covariances, strict=False)
    rows = [
        [
            c,
            decimal(weight),
            _values(mean),
            _values(spread.diagonal()),
            *[significant(spread[0, -1])] * (p == 2),
        ]
        for c, (weight, mean, spread) in enumerate(parts)
    ]
    yield Table(
        [Text("component"), Text("weight"), Text("mean"), Text("variance"), *[Text("covariance")] * (p == 2)],
        rows,
    )
    yield from cut_short(MOST_ROWS, len(mixture.weights))


def _responsibilities(model: GaussianMixture, state: Iteration) -> Iterator[Block]:
    posteriors = state.responsibilities[:, :MOST_VALUES]
    rows = [
        [name, _values(x), *map(decimal, row)]
        for name, x, row in zip(
            model.row_names_[:MOST_ROWS], in_units(model, model.X_[:MOST_ROWS]), posteriors, strict=False
        )
    ]
    total = [Text("all {count}", count=len(posteriors)), Text("$n_c$"), *map(decimal, posteriors.sum(axis=0))]
    components = (Text("component {number}", number=c) for c in range(posteriors.shape[1]))
    yield Table([Text("row"), Text("$x$"), *components], [*rows, total])
    if len(posteriors) > MOST_ROWS or model.n_components > MOST_VALUES:
        yield Text("Only the start of the table is shown. Its last line is the sum over all the rows.")


@narrate_fit.register
def _fit(model: GaussianMixture) -> Document:
    start, after = islice(model.iterations(), 2)
    names = ", ".join(feature.name for feature in features_of(model)[:MOST_VALUES])
    square = r"(x_i - \mu_c)^2" if model.n_features_in_ == 1 else r"(x_i - \mu_c)(x_i - \mu_c)^\top"
    spread = r"\sigma_c^2" if model.n_features_in_ == 1 else r"\Sigma_c"
    return document(
        [Text("Rows, means and variances are in the units of the columns: {names}.", names=names)]
        * hasattr(model, "features_"),
        Step("Step 1. Start from the clusters that k-means finds")
        if model.means_init is None
        else Step("Step 1. Start from the given means"),
        _components(model, start.mixture),
        Step("Step 2. E step: compute the responsibilities"),
        Text(
            "For row $i$, multiply each component's weight by its density. "
            "The responsibility $r_{ic}$ is the product for component $c$, divided by the sum of the products."
        ),
        _responsibilities(model, start),
        Step("Step 3. M step: update the weights, means and variances"),
        Formula(r"\pi_c = \frac{n_c}{n}, \quad \mu_c = \frac{1}{n_c} \sum_i r_{ic} x_i"),
        Formula(rf"{spread} = \frac{{1}}{{n_c}} \sum_i r_{{ic}} {square}"),
        _components(model, after.mixture),
        Text(
            "The log-likelihood changes from {before} to {after}.",
            before=decimal(start.log_likelihood, 3),
            after=decimal(after.log_likelihood, 3),
        ),
        Step("Step 4. Repeat the two steps until the log-likelihood stops increasing"),
        _components(model, model.mixture_),
        Text("The final log-likelihood is **{value}**.", value=decimal(model.log_likelihood_, 3)),
        conclusion=model.labels_.tolist(),
    )


@narrate_prediction.register
def _prediction(model: GaussianMixture, row: pd.DataFrame) -> Document:
    posteriors, winner = model.predict_proba(row)[0], int(model.predict(row)[0])
    logs = model.mixture_.log_joint(row.to_numpy(float))[0] - np.log(model.weights_)
    shown = np.sort(np.argsort(-posteriors, kind="stable")[:MOST_ROWS])
    rows = [[c, decimal(model.weights_[c]), decimal(logs[c]), decimal(posteriors[c])] for c in shown]
    return document(
        Step("Multiply each component's weight by its density at the row, and divide by the sum"),
        Table([Text("component"), Text("weight"), Text("ln density"), Text("responsibility")], rows),
        [Text("The other components have smaller responsibilities.")] * (len(posteriors) > MOST_ROWS),
        Text(
            "We choose the largest responsibility, or the first in a tie: the component is **{number}**.",
            number=winner,
        ),
        conclusion=winner,
    )
