"""EM on the board: one E step and one M step in full, and where they lead."""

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
    yield Table(["component", "weight", "mean", "variance", *["covariance"] * (p == 2)], rows)
    yield from cut_short(MOST_ROWS, len(mixture.weights), "components")


def _responsibilities(model: GaussianMixture, state: Iteration) -> Iterator[Block]:
    shares = state.responsibilities[:, :MOST_VALUES]
    rows = [
        [name, _values(x), *map(decimal, row)]
        for name, x, row in zip(
            model.row_names_[:MOST_ROWS], in_units(model, model.X_[:MOST_ROWS]), shares, strict=False
        )
    ]
    total = [f"all {len(shares)}", Text("$n_c$"), *map(decimal, shares.sum(axis=0))]
    yield Table(["row", Text("$x$"), *(f"component {c}" for c in range(shares.shape[1]))], [*rows, total])
    if len(shares) > MOST_ROWS or model.n_components > MOST_VALUES:
        yield Text("Only the start of the table is shown. Its last line adds up all the rows.")


@narrate_fit.register
def _fit(model: GaussianMixture) -> Document:
    start, after = islice(model.iterations(), 2)
    names = ", ".join(feature.name for feature in features_of(model)[:MOST_VALUES])
    source = "the clusters that k-means finds" if model.means_init is None else "the given means"
    square = r"(x_i - \mu_c)^2" if model.n_features_in_ == 1 else r"(x_i - \mu_c)(x_i - \mu_c)^\top"
    spread = r"\sigma_c^2" if model.n_features_in_ == 1 else r"\Sigma_c"
    return document(
        [Text("Rows, means and variances are in the units of the columns: {names}.", names=names)]
        * hasattr(model, "features_"),
        Step("Step 1. Start from {}", source),
        _components(model, start.mixture),
        Step("Step 2. E step: share each row among the components"),
        Text(
            "A responsibility $r_{ic}$ is component $c$'s weight × density at row $i$, over the sum of these."
        ),
        _responsibilities(model, start),
        Step("Step 3. M step: fit each component to its shares of the rows"),
        Formula(r"\pi_c = \frac{n_c}{n}, \quad \mu_c = \frac{1}{n_c} \sum_i r_{ic} x_i"),
        Formula(rf"{spread} = \frac{{1}}{{n_c}} \sum_i r_{{ic}} {square}"),
        _components(model, after.mixture),
        Text(
            "The log-likelihood goes from {} to {}.",
            decimal(start.log_likelihood, 3),
            decimal(after.log_likelihood, 3),
        ),
        Step("Step 4. Repeat the two steps until the log-likelihood stops rising"),
        _components(model, model.mixture_),
        Text("It ends at **{}**.", decimal(model.log_likelihood_, 3)),
        conclusion=model.labels_.tolist(),
    )


@narrate_prediction.register
def _prediction(model: GaussianMixture, row: pd.DataFrame) -> Document:
    shares, winner = model.predict_proba(row)[0], int(model.predict(row)[0])
    logs = model.mixture_.log_joint(row.to_numpy(float))[0] - np.log(model.weights_)
    shown = np.sort(np.argsort(-shares, kind="stable")[:MOST_ROWS])
    rows = [[c, decimal(model.weights_[c]), decimal(logs[c]), decimal(shares[c])] for c in shown]
    return document(
        Step("Multiply each component's weight by its density at the row, and divide by the sum"),
        Table(["component", "weight", "ln density", "responsibility"], rows),
        [Text("The other components have smaller responsibilities.")] * (len(shares) > MOST_ROWS),
        Text("The largest decides, and a tie goes to the first: the component is **{}**.", winner),
        conclusion=winner,
    )
