"""A network of logistic neurons, and one step of backpropagation (lecture 2)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit as logistic  # the logistic function, 1 / (1 + exp(-x))

from dmlib.text.messages import message
from dmlib.validation import check_choice, check_number, matrix

LOSSES = ("squared_error", "log_loss")


@dataclass(frozen=True, eq=False)
class Backpropagation:
    """One step on a batch of rows. ``outputs`` starts with the inputs, and ``errors`` one layer later."""

    before: "Network"
    outputs: list[np.ndarray]
    targets: np.ndarray
    errors: list[np.ndarray]
    rate: float
    loss: str
    after: "Network"


class Network:
    """Layers of logistic neurons. ``weights[l][i][j]`` joins unit i of one layer to unit j of the next.

    >>> from dmlib.classification import Network
    >>> neuron = Network(weights=[[[1], [-1]]], biases=[[0]])
    >>> neuron.learn([2, 2], [1], rate=1).after.weights[0]
    array([[ 1.25],
           [-0.75]])
    """

    def __init__(self, weights: Iterable[ArrayLike], biases: Iterable[ArrayLike]) -> None:
        self.weights = [np.asarray(w, dtype=float) for w in weights]
        self.biases = [np.asarray(b, dtype=float) for b in biases]

    @classmethod
    def random(cls, sizes: list[int], rng: np.random.RandomState) -> "Network":
        """Small weights that differ, since neurons that start alike stay alike. The biases start at 0."""
        weights = [rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in pairwise(sizes)]
        return cls(weights, map(np.zeros, sizes[1:]))

    def forward(self, X: np.ndarray) -> list[np.ndarray]:
        """The outputs of every layer, starting with the inputs themselves."""
        outputs = [X]
        for w, b in zip(self.weights, self.biases, strict=True):
            net_input = outputs[-1] @ w + b  # I_j = Σ w_ij O_i + θ_j
            outputs.append(logistic(net_input))  # O_j
        return outputs

    def _backward(self, outputs: list[np.ndarray], targets: np.ndarray, loss: str) -> list[np.ndarray]:
        """Each neuron's Err: minus the slope of the loss with respect to its net input."""
        # An output neuron has Err_j = T_j - O_j with the log loss, and O_j (1 - O_j) times that with squared error.
        output = outputs[-1]
        error = targets - output
        if loss == "squared_error":
            error *= output * (1 - output)
        errors = [error]
        # A hidden neuron has Err_j = O_j (1 - O_j) Σ Err_k w_jk, where k runs over the next layer.
        hidden_layers = range(1, len(self.weights))  # layer 0 holds the inputs
        for layer in reversed(hidden_layers):
            output = outputs[layer]
            error = output * (1 - output) * (error @ self.weights[layer].T)
            errors.insert(0, error)
        return errors

    def _step(self, X: np.ndarray, targets: np.ndarray, rate: float, loss: str) -> Backpropagation:
        # 1. Propagate the inputs forward.
        outputs = self.forward(X)
        # 2. Propagate the errors backward.
        errors = self._backward(outputs, targets, loss)
        # 3. Add rate × Err_j × O_i to each weight, and rate × Err_j to each bias, averaged over the rows.
        mean_rate = rate / len(X)
        weights = [w + mean_rate * (o.T @ e) for w, o, e in zip(self.weights, outputs, errors, strict=False)]
        biases = [b + mean_rate * e.sum(axis=0) for b, e in zip(self.biases, errors, strict=True)]
        return Backpropagation(self, outputs, targets, errors, rate, loss, Network(weights, biases))

    def learn(
        self, x: ArrayLike, target: ArrayLike, rate: float, loss: str = "squared_error"
    ) -> Backpropagation:
        """One step on one row, for ``explain`` to show. The new network is the result's ``after``."""
        check_number("rate", rate, 0, 1e6, above=True)
        check_choice("loss", loss, LOSSES)
        X = matrix(np.reshape(x, (1, -1)))
        targets = matrix(np.reshape(target, (1, -1)))
        sizes = [X.size, *(b.size for b in self.biases[:-1]), targets.size]
        shapes = list(pairwise(sizes))
        needed = shapes, [(size,) for size in sizes[1:]]
        if ([w.shape for w in self.weights], [b.shape for b in self.biases]) != needed:
            raise ValueError(
                message(
                    "Layers of {sizes} units need weights of shapes {shapes}, and one bias for each neuron.",
                    sizes=sizes,
                    shapes=shapes,
                )
            )
        return self._step(X, targets, rate, loss)
