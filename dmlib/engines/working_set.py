"""What makes SMO fast on a large problem: a small working set, and Newton steps on the free support vectors."""

from collections.abc import Iterator

import numpy as np

N_VIOLATORS = 100  # rows taken into a working set for their lower bounds, and again for their upper bounds
MAX_FREE = 1000  # free rows taken into a working set, which limits the kernel values held in memory
ROUNDING = 1e-14  # a relative difference this small is rounding error
MAX_NEWTON_WORK = 1e8  # about the number of operations that one call may spend on Newton steps


def working_set(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The rows with the largest lower bounds, those with the smallest upper bounds, and the free rows, in order.

    A free row has both bounds. If there are too many, those furthest from the intercept are taken.
    """
    if len(lower) <= 2 * N_VIOLATORS:
        return np.arange(len(lower))
    free = np.flatnonzero(lower == upper)
    if len(free) > MAX_FREE:
        intercept = (lower.max() + upper.min()) / 2
        free = free[np.argsort(-abs(lower[free] - intercept))[:MAX_FREE]]
    is_chosen = np.zeros(len(lower), dtype=bool)
    is_chosen[free] = True
    is_chosen[np.argpartition(-lower, N_VIOLATORS)[:N_VIOLATORS]] = True
    is_chosen[np.argpartition(upper, N_VIOLATORS)[:N_VIOLATORS]] = True
    return np.flatnonzero(is_chosen)


def newton_steps_on_free_rows(
    alpha_y: np.ndarray, b: np.ndarray, low: np.ndarray, high: np.ndarray, K: np.ndarray
) -> Iterator[np.ndarray]:
    """Change ``alpha_y`` and ``b`` in place until all the free rows have the same b. Yield the rows of each step.

    A row is free if its ``alpha_y`` is strictly between its limits. A step ends early if a row reaches a limit,
    and the other rows then take another step.
    """
    work = 0
    while work < MAX_NEWTON_WORK:
        free = np.flatnonzero((low < alpha_y) & (alpha_y < high))
        if len(free) < 2:
            return
        before = alpha_y[free]
        direction = _newton_direction(K[free[:, None], free], b[free])
        limit = np.where(direction > 0, high[free], low[free])
        room = np.divide(limit - before, direction, out=np.full(len(free), np.inf), where=direction != 0)
        length = min(1, room.min())
        alpha_y[free] = np.where(room <= length * (1 + ROUNDING), limit, before + length * direction)
        b -= (alpha_y[free] - before) @ K[free]
        yield free
        if length == 1:
            return
        work += len(free) ** 3


def _newton_direction(K: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The changes of ``alpha_y``, adding up to 0, after which these rows all have the same b."""
    system = np.ones((len(K) + 1, len(K) + 1))
    system[:-1, :-1] = K + ROUNDING * (K.trace() or 1) * np.eye(len(K))
    system[-1, -1] = 0
    direction = np.linalg.solve(system, np.append(b, 0))[:-1]
    return direction - direction.mean()


def rounded_to_limits(
    alpha_y: np.ndarray, low: np.ndarray, high: np.ndarray, largest_kernel: float
) -> np.ndarray:
    """``alpha_y``, with the values that differ from a limit only by rounding error set to that limit."""
    tolerance = min(1e-9 * abs(alpha_y).max(), 1e-8 / largest_kernel)
    return np.select([alpha_y - low < tolerance, high - alpha_y < tolerance], [low, high], alpha_y)
