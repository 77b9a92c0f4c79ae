"""The worked solution for a neural network: the forward pass, and one step of backpropagation.

Units are numbered from 1, starting with the inputs and continuing one layer at a time.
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
ERR = r"\text{Err}"  # not for users: a symbol, which is the same in every language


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
        rows.append([Text(f"$I_{{{unit}}}$ = {{net}}", net=net), decimal(outputs[layer + 1][j])])
    yield Step("Step 1. Forward pass: compute each neuron's net input and output")
    values = vector(x[:MOST_UNITS])
    if len(x) > MOST_UNITS:
        yield Text(
            "The inputs are units 1 to {count}. The first values are {values}.", count=len(x), values=values
        )
    else:
        yield Text("The inputs, units 1 to {count}, are {values}.", count=len(x), values=values)
    yield Formula(
        r"\begin{aligned} I_j &= \sum_i w_{ij} O_i + \theta_j \\ O_j &= \frac{1}{1 + e^{-I_j}} \end{aligned}"
    )
    yield Table([Text("net input"), Text("$O_j$")], rows)
    if max(map(len, network.biases)) > MOST_UNITS:
        yield Text("Only the first {count} units of a layer are shown.", count=MOST_UNITS)


def _error_factors(step: Backpropagation, layer: int, j: int) -> str:
    output = step.outputs[layer + 1][0, j]
    slope = f"{decimal(output)} × {decimal(1 - output)} × "
    if layer + 1 < len(step.errors):
        return f"{slope}[{_products(step.errors[layer + 1][0], step.before.weights[layer + 1][j])}]"
    return slope * (step.loss == "squared_error") + f"({decimal(step.targets[0, j])} − {decimal(output)})"


def _backward(step: Backpropagation) -> Iterator[Block]:
    slope = "O_j (1 - O_j)"
    yield Step("Step 2. Backward pass: compute each neuron's error, starting at the output")
    yield Text("The error of an output neuron depends on its target $T_j$:")
    yield Formula(f"{ERR}_j = " + (f"{slope} (T_j - O_j)" if step.loss == "squared_error" else "T_j - O_j"))
    if len(step.errors) > 1:
        yield Text("The error of a hidden neuron uses the errors of the next layer and the old weights:")
        yield Formula(rf"{ERR}_j = {slope} \sum_k {ERR}_k w_{{jk}}")
    rows = [
        [
            Text(f"${ERR}_{{{unit}}}$ = {{factors}}", factors=_error_factors(step, layer, j)),
            decimal(step.errors[layer][0, j], 5),
        ]
        for layer, j, unit in _units(step.before, reversed(range(len(step.errors))))
    ]
    yield Table([Text("calculation"), Text("error")], rows)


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
    yield Step("Step 3. Update the weights, with the learning rate $l$ = {rate}", rate=step.rate)
    yield Formula(rf"\Delta w_{{ij}} = l \, {ERR}_j \, O_i, \quad \Delta\theta_j = l \, {ERR}_j")
    if len(step.targets) > 1:
        yield Text(
            "Steps 1 and 2 show the first row of a batch of {count} rows. Their changes are averaged.",
            count=len(step.targets),
        )
    yield Table(["", Text("old"), Text("change"), Text("new")], rows[:MOST_WEIGHTS])
    if len(rows) > MOST_WEIGHTS:
        yield Text("The other weights and biases are updated in the same way.")


@narrate_fit.register
def _step(step: Backpropagation) -> Document:
    forward = _forward(step.before, step.outputs[0][0])
    return document(forward, _backward(step), _update(step), conclusion=step.after)


@narrate_fit.register
def _fit(model: MLP) -> Document:
    sizes = " → ".join(map(str, [model.n_features_in_, *map(len, model.network_.biases)]))
    passes = np.unique(np.geomspace(1, model.n_iter_, 6).round().astype(int))
    return document(
        Text(
            "The layers have {sizes} units, and the initial weights are random. This is the first update.",
            sizes=sizes,
        ),
        _step(model.first_step_),
        Step("Step 4. Repeat. An epoch is one pass over all the rows"),
        Table([Text("epoch"), Text("mean loss")], [[n, decimal(model.loss_curve_[n - 1])] for n in passes]),
    )


@narrate_prediction.register
def _prediction(model: MLP, row: pd.DataFrame) -> Document:
    probabilities, winner = model.predict_proba(row)[0], model.predict(row)[0]
    reading = Text("Each class has an output. Divide the outputs by their sum.")
    if len(probabilities) == 2:
        reading = Text("The last output is the probability of the class {name}.", name=model.classes_[1])
    return document(
        _forward(model.network_, matrix(row)[0]),
        Step("Step 2. Read the output"),
        reading,
        Table(["", *model.classes_], [[Text("probability"), *map(decimal, probabilities)]]),
        Text("Choose the largest probability, or the first in a tie: the class is **{name}**.", name=winner),
        conclusion=winner,
    )
