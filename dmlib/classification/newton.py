"""Newton's method for the likelihood of logistic regression, as a sequence of states (aula 4).

Each row of ``X`` is x = (1, attributes). With two classes, ``beta`` has one row, β = (b, w), and q is the
probability of the second class. With more, ``beta`` and ``q`` have a row for each class but the first.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dmlib.engines.design_matrix import information_matrix, inverse

# A step is negligible if its predicted increase of the log-likelihood is below this, for each row of X.
NEGLIGIBLE_GAIN = 1e-10
MAX_HALVINGS = 40


@dataclass(frozen=True)
class State:
    """The current weights, and the Newton step from them. In g and H, the rows of beta form one vector."""

    beta: np.ndarray
    log_likelihood: float
    g: np.ndarray  # the gradient
    H: np.ndarray  # the information matrix
    step: np.ndarray


def log_probabilities(beta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The logarithm of the softmax of the weighted sums z = β · x, with a row for each class.

    The first class has z = 0. So with two classes, the second has the logistic function, q = 1 / (1 + e^(-z)).
    """
    z = np.vstack([np.zeros(X.shape[1]), beta]) @ X.T
    z -= z.max(axis=0)  # this changes no probability, and keeps exp from overflowing
    z -= np.log(sum(map(np.exp, z)))
    return z


def newton_steps(X: np.ndarray, y: np.ndarray, penalty: np.ndarray) -> Iterator[State]:
    """Maximise ℓ - Σ w² / 2C from β = 0, until two consecutive steps are negligible.

    ``y`` has a row of zeros and ones for each class. ``penalty`` is the matrix for which βᵀ penalty β is
    Σ w² / C. With C = ∞, it is zero.
    """

    def log_likelihood(log_q: np.ndarray) -> float:
        """ℓ, the sum of the logarithms of the probabilities of the observed classes."""
        return float(np.vdot(y, log_q))

    def objective(beta: np.ndarray, log_q: np.ndarray) -> float:
        return log_likelihood(log_q) - beta.ravel() @ penalty @ beta.ravel() / 2

    beta = np.zeros((len(y) - 1, X.shape[1]))
    log_q = log_probabilities(beta, X)
    tolerance = NEGLIGIBLE_GAIN * len(X)
    n_negligible = 0
    while True:
        # 1. g = Σ (y - q) x and H = Σ q (1 - q) x xᵀ, each with the penalty's derivative. The step is H⁻¹ g.
        q = np.exp(log_q[1:])
        g = ((y[1:] - q) @ X).ravel() - penalty @ beta.ravel()
        H = information_matrix(q, X) + penalty
        step = (inverse(H) @ g).reshape(beta.shape)
        yield State(beta, log_likelihood(log_q), g, H, step)

        # 2. Stop when ℓ no longer increases. The gradient predicts an increase of g · step.
        n_negligible = n_negligible + 1 if g @ step.ravel() < tolerance else 0
        if n_negligible == 2:
            return

        # 3. β ← β + H⁻¹ g. If that decreases the objective, try half of the step, and so on.
        start = beta
        lowest_accepted = objective(beta, log_q) - tolerance
        for halvings in range(MAX_HALVINGS):
            beta = start + step / 2**halvings
            log_q = log_probabilities(beta, X)
            if objective(beta, log_q) >= lowest_accepted:
                break
