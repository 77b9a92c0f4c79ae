r"""Sequential minimal optimisation (SMO): the solver of the support vector machine's dual problem (aula 5).

The unknowns are the products :math:`\alpha_i y_i`, which must add up to 0. For each row,
:math:`b_i = y_i - \sum_j \alpha_j y_j K(x_j, x_i)` is the intercept that would put it on its margin line.
The Karush-Kuhn-Tucker (KKT) conditions require :math:`b \ge b_i` if :math:`\alpha_i y_i` can increase, and
:math:`b \le b_i` if it can decrease. The problem is solved when one value of :math:`b` satisfies them all.

The lesson's algorithm is ``pair_steps``. The functions after it only make large problems faster.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from dmlib.engines.kernel_cache import KernelMatrix
from dmlib.engines.working_set import ROUNDING, newton_steps_on_free_rows, working_set
from dmlib.text.messages import message

NEAR_SOLUTION = 0.05  # below this violation, Newton steps are faster than more pair steps
REDUCTION_PER_ROUND = 5  # a round aims to divide the violation by this number, which affects only the speed
MIN_MARGIN = 1e-5  # a hard margin below this fraction of the data's radius cannot be told from none


@dataclass
class Dual:
    """The dual problem and its current solution. Each array has one entry for each row."""

    alpha_y: np.ndarray
    low: np.ndarray  # low ≤ αy ≤ high says that 0 ≤ α ≤ C
    high: np.ndarray
    b: np.ndarray

    @classmethod
    def start(cls, y: np.ndarray, C: float) -> Self:
        """Every multiplier is 0, so w = 0 and each b is the row's label."""
        return cls(np.zeros(len(y)), np.minimum(0.0, C * y), np.maximum(0.0, C * y), y.astype(float))

    def lower_bounds(self) -> np.ndarray:
        """KKT: a row whose αy can increase requires the intercept to be at least its b."""
        return np.where(self.alpha_y < self.high, self.b, -np.inf)

    def upper_bounds(self) -> np.ndarray:
        """KKT: a row whose αy can decrease requires the intercept to be at most its b."""
        return np.where(self.alpha_y > self.low, self.b, np.inf)

    def violation(self) -> float:
        """The largest lower bound minus the smallest upper bound. The KKT conditions hold if it is at most 0."""
        return self.lower_bounds().max() - self.upper_bounds().min()

    def intercept(self) -> float:
        """The value halfway between the largest lower bound and the smallest upper bound."""
        return (self.lower_bounds().max() + self.upper_bounds().min()) / 2

    def objective(self) -> float:
        """Σα - ‖w‖²/2, which every step increases."""
        sum_of_alphas = abs(self.alpha_y).sum()
        squared_norm = sum_of_alphas - self.alpha_y @ self.b  # b = y - w·x, so Σ αy b = Σα - ‖w‖²
        return sum_of_alphas - squared_norm / 2


def pair_steps(dual: Dual, K: np.ndarray, tol: float) -> Iterator[tuple[int, int]]:
    """The lesson's algorithm, for at most as many steps as there are rows. Yield each pair that is updated."""
    alpha_y = dual.alpha_y
    lower = dual.lower_bounds()  # each row's b, or -∞ if the row gives no lower bound
    upper = dual.upper_bounds()  # each row's b, or +∞ if the row gives no upper bound
    diagonal = K.diagonal().copy()
    # This smallest squared distance avoids a division by 0 for identical rows.
    nearly_zero = np.full(len(K), ROUNDING * (diagonal.max() or 1))
    for _ in range(len(K)):
        # 1. Choose the pair. Row i has the largest lower bound. Row j is the one with which the dual objective
        #    increases most, which is by violation² / (2 × squared distance) (Fan, Chen and Lin, 2005).
        i = int(lower.argmax())
        violation = lower[i] - upper
        squared_distance = np.maximum(diagonal[i] + diagonal - 2.0 * K[i], nearly_zero)
        j = int((violation / np.sqrt(squared_distance)).argmax())
        if violation[j] <= tol and violation[violation.argmax()] <= tol:
            break

        # 2. Choose the step: the t that removes the pair's violation, unless a multiplier reaches 0 or C first.
        room_i = dual.high[i] - alpha_y[i]
        room_j = alpha_y[j] - dual.low[j]
        t = min(violation[j] / squared_distance[j], room_i, room_j)
        alpha_y[i] += t
        alpha_y[j] -= t

        # 3. Update every row's b.
        change = t * (K[i] - K[j])
        lower -= change
        upper -= change

        # 4. Row i's αy increased, so it can now decrease: its b is also an upper bound. Row j is the opposite.
        upper[i] = lower[i]
        lower[j] = upper[j]
        # A row that reached its limit cannot continue in that direction, so it loses the bound that it had.
        if t >= room_i * (1 - ROUNDING):
            alpha_y[i] = dual.high[i]
            lower[i] = -np.inf
        if t >= room_j * (1 - ROUNDING):
            alpha_y[j] = dual.low[j]
            upper[j] = np.inf
        yield i, j
    dual.b = np.where(np.isfinite(lower), lower, upper)


def _steps(dual: Dual, K: np.ndarray, tol: float) -> Iterator[tuple[int, int] | np.ndarray]:
    """Pair steps, and then Newton steps if pair steps would be slow. Yield the rows that each step updates.

    The rows with 0 < α < C are called free. They lie on the margin lines, so at the solution they have the same b.
    A pair step makes b equal for two rows. A Newton step solves a linear system to make it equal for all free rows.
    """
    yield from pair_steps(dual, K, tol)
    is_near_solution = tol < NEAR_SOLUTION  # tol is the violation that this round aims for
    if is_near_solution or dual.violation() > tol:
        yield from newton_steps_on_free_rows(dual.alpha_y, dual.b, dual.low, dual.high, K)


class State(NamedTuple):
    """Every αy after a step, and the rows that the step updated."""

    alpha_y: np.ndarray
    moved: np.ndarray


def smo(
    dual: Dual, matrix: KernelMatrix, tol: float, max_steps: int, n_recorded: int
) -> tuple[list[State], int]:
    """Improve ``dual`` until its violation is at most ``tol``. Return the first states, and the number of steps.

    A large problem is solved in rounds. Each changes only a *working set*: the rows that most violate the KKT
    conditions, and those with 0 < α < C. A problem of up to 200 rows is its own working set.
    """
    states: list[State] = []
    n_steps = 0
    while (violation := dual.violation()) > tol and n_steps < max_steps:
        _check_that_a_margin_exists(dual, matrix)

        # 1. Choose the working set. Its rows form a smaller dual problem, with the other multipliers fixed.
        rows = working_set(dual.lower_bounds(), dual.upper_bounds())
        part = Dual(dual.alpha_y[rows], dual.low[rows], dual.high[rows], dual.b[rows])
        before = dual.alpha_y.copy()

        # 2. Solve that problem only approximately, because the next round will change it.
        round_tol = max(tol, violation / REDUCTION_PER_ROUND)
        steps = _steps(part, matrix.among(rows), round_tol)
        for moved in islice(steps, max_steps - n_steps):
            n_steps += 1
            if n_steps <= n_recorded:
                dual.alpha_y[rows] = part.alpha_y
                states.append(State(dual.alpha_y.copy(), rows.take(moved)))

        # 3. Copy its multipliers to the whole problem, and update every row's b.
        dual.alpha_y[rows] = part.alpha_y
        dual.b -= matrix.times(dual.alpha_y - before)
    return states, n_steps


def _check_that_a_margin_exists(dual: Dual, matrix: KernelMatrix) -> None:
    """With a hard margin, the dual objective is at most 2 / margin². A huge one proves that there is no margin."""
    is_hard = np.isinf(dual.high[0] - dual.low[0])
    if is_hard and dual.objective() * matrix.squared_radius > 2 / MIN_MARGIN**2:
        raise ValueError(
            message(
                "The classes cannot be separated with this kernel, or only by a margin too narrow to compute, so "
                "C=inf has no solution. Use a soft margin, such as C=1, and standardise the columns."
            )
        )
