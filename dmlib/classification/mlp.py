"""The multilayer perceptron (lecture 2)."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit as log_logistic  # ln O from the net input I, even where O rounds to 0
from sklearn.utils import check_random_state

from dmlib.classification.base import Classifier
from dmlib.classification.network import LOSSES, Backpropagation, Network
from dmlib.numerics import last, softmax
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import (
    TableLike,
    check_choice,
    check_count,
    check_number,
    class_codes,
    column_names,
    numeric_input,
)

LARGE_INPUT = 10  # larger inputs saturate a logistic neuron: its slope is almost 0


@dataclass(frozen=True)
class Epoch:
    """The state after ``number`` passes over the rows, with the mean loss of a row."""

    number: int
    network: Network
    loss: float


def _last_net_input(network: Network, X: np.ndarray) -> np.ndarray:
    """The net input I of each output neuron, whose output is O = logistic(I)."""
    return network.forward(X)[-2] @ network.weights[-1] + network.biases[-1]


class MLP(Classifier):
    r"""Layers of logistic neurons, trained by backpropagation: :math:`w_{ij} \mathrel{+}= l\,Err_j\,O_i`.

    Two classes have one output, whose target is 1 for the second of ``classes_``; more classes get an output
    each. The largest output wins, and a tie goes to the first class. Standardise the columns first.

    Training makes exactly ``max_iter`` passes over the rows, at the constant rate ``learning_rate_init``. Each
    step averages the updates of ``batch_size`` rows. The lecture's algorithm is
    ``MLP(loss="squared_error", batch_size=1, shuffle=False)``; the default, ``"log_loss"``, learns faster.

    >>> from dmlib.classification import MLP
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> MLP(batch_size=1, max_iter=500).fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    network_: Network
    loss_curve_: list[float]
    first_step_: Backpropagation

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (10,),
        *,
        loss: str = "log_loss",
        learning_rate_init: float = 0.5,
        batch_size: int = 32,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.loss = loss
        self.learning_rate_init = learning_rate_init
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Train from new random weights."""
        last(self.epochs(X, y))
        return self

    def epochs(self, X: TableLike, y: ArrayLike) -> Iterator[Epoch]:
        """Train as ``fit`` does, pausing before the first pass and after each. The model can predict meanwhile."""
        hidden = self._checked_layers()
        rng = check_random_state(self.random_state)
        X = numeric_input(self, X, fitting=True)
        self.classes_, codes = class_codes(y, len(X))
        self._warn_if_unscaled(X)
        one_hot = np.eye(len(self.classes_))[codes]
        targets = one_hot[:, 1:] if len(self.classes_) == 2 else one_hot
        self.network_ = Network.random([X.shape[1], *hidden, targets.shape[1]], rng)
        self.loss_curve_ = []
        yield Epoch(0, self.network_, self._mean_loss(X, targets))
        for number in range(1, self.max_iter + 1):
            order = rng.permutation(len(X)) if self.shuffle else np.arange(len(X))
            self._one_pass(X[order], targets[order])
            self.n_iter_ = number
            self.loss_curve_.append(self._mean_loss(X, targets))
            yield Epoch(number, self.network_, self.loss_curve_[-1])

    def _one_pass(self, X: np.ndarray, targets: np.ndarray) -> None:
        for start in range(0, len(X), self.batch_size):
            batch = slice(start, start + self.batch_size)
            step = self.network_._step(X[batch], targets[batch], self.learning_rate_init, self.loss)
            self.network_ = step.after
            if start == 0 and not self.loss_curve_:
                self.first_step_ = step

    def _mean_loss(self, X: np.ndarray, targets: np.ndarray) -> float:
        if self.loss == "squared_error":
            return float(((targets - self.network_.forward(X)[-1]) ** 2).sum() / (2 * len(X)))
        # The log loss is -ln O for the target 1, and -ln(1 - O) for the target 0. Note that 1 - O = logistic(-I).
        net_input = _last_net_input(self.network_, X)
        losses = -log_logistic(np.where(targets == 1, net_input, -net_input))
        return float(losses.sum() / len(X))

    def _checked_layers(self) -> list[int]:
        check_choice("loss", self.loss, LOSSES)
        check_number("learning_rate_init", self.learning_rate_init, 0, 1e6, above=True)
        check_count("batch_size", self.batch_size)
        check_count("max_iter", self.max_iter)
        sizes = np.ravel(self.hidden_layer_sizes).tolist()
        for size in sizes:
            check_count(message("Each of hidden_layer_sizes"), size)
        return sizes

    def _warn_if_unscaled(self, X: np.ndarray) -> None:
        sizes = np.abs(X).mean(axis=0)
        if sizes.max() > LARGE_INPUT:
            name = column_names(self)[sizes.argmax()]
            template = marked(
                "Column {name!r} has values of about {size:.4g}. "
                "Put a StandardScaler before the MLP, or it may learn nothing."
            )
            warnings.warn(message(template, name=name, size=sizes.max()), stacklevel=4)

    def predict_proba(self, X: TableLike) -> np.ndarray:
        """The outputs, scaled to add up to 1. A single output is the probability of the second class."""
        X = numeric_input(self, X, fitting=False)
        net_input = _last_net_input(self.network_, X)
        if net_input.shape[1] == 1:  # two classes: the first gets 1 - O, which is logistic(-I)
            net_input = np.hstack([-net_input, net_input])
        log_outputs = log_logistic(net_input)
        return softmax(log_outputs)  # each output divided by the sum of the row's outputs
