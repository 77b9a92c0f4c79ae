"""Newton's method for the likelihood of logistic regression, as a sequence of states (aula 4).

``design`` has a row for each term (first the constant 1, then the attributes) and a column for each
observation. The first class scores 0, and each other class has a row of weights.
The probabilities ``p`` are the q of the lesson, and the information matrix is its H.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

# A step is negligible if its predicted increase of the log-likelihood is below this, per observation.
NEGLIGIBLE_GAIN = 1e-10
MAX_HALVINGS = 40


@dataclass(frozen=True)
class State:
    """The current weights, and the Newton step from them. The matrices cover the flattened weights."""

    weights: np.ndarray
    log_likelihood: float
    gradient: np.ndarray
    information: np.ndarray  # minus the matrix of second derivatives
    step: np.ndarray


def log_probabilities(weights: np.ndarray, design: np.ndarray) -> np.ndarray:
    """The logarithm of each class's probability: a row for each class."""
    scores = np.vstack([np.zeros(len(design)), weights]) @ design
    scores -= scores.max(axis=0)
    scores -= np.log(sum(map(np.exp, scores)))
    return scores


def information(p: np.ndarray, design: np.ndarray) -> np.ndarray:
    """With two classes, the sum of p (1 - p) x xᵀ. With more, one such block for each pair of classes."""
    blocks = np.empty((len(p), len(design), len(p), len(design)))
    for a, b in combinations_with_replacement(range(len(p)), 2):
        rows = design * np.sqrt(p[a] * (1 - p[a] if a == b else p[b]))
        blocks[a, :, b] = rows @ rows.T * (1 if a == b else -1)
        blocks[b, :, a] = blocks[a, :, b]
    return blocks.reshape(len(p) * len(design), -1)


def inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of an information matrix, whatever the units, and finite even where it is singular."""
    size = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    sizes = np.outer(size, size)
    return np.linalg.inv(matrix / sizes + 1e-14 * np.eye(len(matrix))) / sizes


def newton_steps(design: np.ndarray, targets: np.ndarray, penalty: np.ndarray) -> Iterator[State]:
    """Maximise log-likelihood - wᵀ penalty w / 2 from w = 0, until two consecutive steps are negligible.

    ``targets`` has a row of zeros and ones for each class.
    """

    def objective(weights: np.ndarray, log_p: np.ndarray) -> float:
        return np.vdot(targets, log_p) - weights.ravel() @ penalty @ weights.ravel() / 2

    weights = np.zeros((len(targets) - 1, len(design)))
    log_p = log_probabilities(weights, design)
    tolerance = NEGLIGIBLE_GAIN * design.shape[1]
    n_negligible = 0
    while True:
        # 1. The gradient is the sum of (y - p) x. The step is the inverse of the information times the gradient.
        p = np.exp(log_p[1:])
        gradient = ((targets[1:] - p) @ design.T).ravel() - penalty @ weights.ravel()
        curvature = information(p, design) + penalty
        step = (inverse(curvature) @ gradient).reshape(weights.shape)
        yield State(weights, float(np.vdot(targets, log_p)), gradient, curvature, step)
        n_negligible = n_negligible + 1 if gradient @ step.ravel() < tolerance else 0
        if n_negligible == 2:
            return

        # 2. Take the step. If that decreases the objective, try half of it, and so on.
        start = weights
        lowest_accepted = objective(weights, log_p) - tolerance
        for halvings in range(MAX_HALVINGS):
            weights = start + step / 2**halvings
            log_p = log_probabilities(weights, design)
            if objective(weights, log_p) >= lowest_accepted:
                break
