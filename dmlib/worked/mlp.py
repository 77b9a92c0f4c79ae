"""A neural network on the board: the forward pass, and one step of backpropagation.

Units are numbered from 1, starting with the inputs and going on layer by layer.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from dmlib.classification.mlp import MLP
from dmlib.classification.network import Backpropagation, Network
from dmlib.text.blocks import Block, Document, Formula, Step, Table, Text, document
from dmlib.text.notation import decimal, vector
from dmlib.validation import matrix
from dmlib.worked.dispatch import narrate_fit, narrate_prediction

MOST_UNITS = 6  # of each layer
MOST_WEIGHTS = 16
MOST_TERMS = 4


def _factor(value: float) -> str:
    text = decimal(value)
    return f"({text})" if text.startswith("-") else text


def _products(left: np.ndarray, right: np.ndarray) -> str:
    """A sum of products, written out if it is short."""
    if len(left) > MOST_TERMS:
        return _factor(left @ right)
    return " + ".join(f"{_factor(a)} × {_factor(b)}" for a, b in zip(left, right, strict=True))


def _first_units(network: Network) -> list[int]:
    """The number of each layer's first unit."""
    return np.cumsum([1, *map(len, network.weights)]).tolist()


def _units(network: Network, layers: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """The layer, place and number of each neuron that is shown."""
    for layer in layers:
        for j in range(min(MOST_UNITS, len(network.biases[layer]))):
            yield layer, j, _first_units(network)[layer + 1] + j


def _forward(network: Network, x: np.ndarray) -> Iterator[Block]:
    outputs, rows = network.forward(x), []
    for layer, j, unit in _units(network, range(len(network.weights))):
        w, bias = network.weights[layer][:, j], network.biases[layer][j]
        net = f"{_products(w, outputs[layer])} + {_factor(bias)} = {decimal(w @ outputs[layer] + bias)}"
        rows.append([unit, net, decimal(outputs[layer + 1][j])])
    yield Step("Step 1. Forward: each neuron's net input and output")
    yield Text(
        "The inputs are units 1 to {}. They start {}."
        if len(x) > MOST_UNITS
        else "The inputs, units 1 to {}, are {}.",
        len(x),
        vector(x[:MOST_UNITS]),
    )
    yield Formula(r"I_j = \sum_i w_{ij} O_i + \theta_j, \quad O_j = \frac{1}{1 + e^{-I_j}}")
    yield Table([Text("unit $j$"), Text("$I_j$"), Text("$O_j$")], rows)
    if max(map(len, network.biases)) > MOST_UNITS:
        yield Text("Only the first {} units of a layer are shown.", MOST_UNITS)


def _error_factors(step: Backpropagation, layer: int, j: int) -> str:
    output = step.outputs[layer + 1][0, j]
    slope = f"{decimal(output)} × {decimal(1 - output)} × "
    if layer + 1 < len(step.errors):
        return f"{slope}[{_products(step.errors[layer + 1][0], step.before.weights[layer + 1][j])}]"
    return slope * (step.loss == "squared_error") + f"({decimal(step.targets[0, j])} − {decimal(output)})"


def _backward(step: Backpropagation) -> Iterator[Block]:
    slope = "O_j (1 - O_j)"
    yield Step("Step 2. Backward: each neuron's error, starting from the output")
    yield Text("An output neuron compares its output with its target $T_j$:")
    yield Formula(
        r"\text{Err}_j = " + (f"{slope} (T_j - O_j)" if step.loss == "squared_error" else "T_j - O_j")
    )
    if len(step.errors) > 1:
        yield Text("A hidden neuron collects the errors of the units $k$ that it feeds, by the old weights:")
        yield Formula(rf"\text{{Err}}_j = {slope} \sum_k \text{{Err}}_k w_{{jk}}")
    rows = [
        [unit, _error_factors(step, layer, j), decimal(step.errors[layer][0, j], 5)]
        for layer, j, unit in _units(step.before, reversed(range(len(step.errors))))
    ]
    yield Table([Text("unit $j$"), "working", Text(r"$\text{Err}_j$")], rows)


def _changes(step: Backpropagation, layer: int) -> Iterator[list[object]]:
    def line(name: str, old: Any, new: Any) -> list[object]:
        return [Text(name), decimal(old), decimal(new - old, 5), decimal(new)]

    source, target = _first_units(step.before)[layer : layer + 2]
    for (i, j), old in np.ndenumerate(step.before.weights[layer]):
        yield line(f"$w_{{{source + i},{target + j}}}$", old, step.after.weights[layer][i, j])
    for j, old in enumerate(step.before.biases[layer]):
        yield line(rf"$\theta_{{{target + j}}}$", old, step.after.biases[layer][j])


def _update(step: Backpropagation) -> Iterator[Block]:
    layers = (_changes(step, layer) for layer in reversed(range(len(step.errors))))
    rows = list(islice(chain.from_iterable(layers), MOST_WEIGHTS + 1))
    yield Step("Step 3. Update, at the learning rate $l$ = {}", step.rate)
    yield Formula(r"\Delta w_{ij} = l \, \text{Err}_j \, O_i, \quad \Delta\theta_j = l \, \text{Err}_j")
    if len(step.targets) > 1:
        yield Text(
            "Steps 1 and 2 showed the first of a batch of {} rows. Their changes are averaged.",
            len(step.targets),
        )
    yield Table(["", "old", "change", "new"], rows[:MOST_WEIGHTS])
    if len(rows) > MOST_WEIGHTS:
        yield Text("The other weights and biases go the same way.")


@narrate_fit.register
def _step(step: Backpropagation) -> Document:
    forward = _forward(step.before, step.outputs[0][0])
    return document(forward, _backward(step), _update(step), conclusion=step.after)


@narrate_fit.register
def _fit(model: MLP) -> Document:
    sizes = " → ".join(map(str, [model.n_features_in_, *map(len, model.network_.biases)]))
    passes = np.unique(np.geomspace(1, model.n_iter_, 6).round().astype(int))
    return document(
        Text("The layers have {} units, and the weights start at random. This is the first step.", sizes),
        _step(model.first_step_),
        Step("Step 4. Repeat. An epoch is one pass over all the rows"),
        Table(["epoch", "mean loss"], [[n, decimal(model.loss_curve_[n - 1])] for n in passes]),
    )


@narrate_prediction.register
def _prediction(model: MLP, row: pd.DataFrame) -> Document:
    shares, winner = model.predict_proba(row)[0], model.predict(row)[0]
    reading = Text("Each class has an output. Scale them to add up to 1.")
    if len(shares) == 2:
        reading = Text("The last output is the probability of {}.", model.classes_[1])
    return document(
        _forward(model.network_, matrix(row)[0]),
        Step("Step 2. Read the output"),
        reading,
        Table(["", *model.classes_], [["probability", *map(decimal, shares)]]),
        Text("The largest decides, or the first in a tie: the class is **{}**.", winner),
        conclusion=winner,
    )
