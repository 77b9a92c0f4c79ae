"""The derivatives of a user's curve with respect to its parameters, by central differences."""

from collections.abc import Callable

import numpy as np

Curve = Callable[..., np.ndarray]  # curve(x, *parameters)
ACCURACY = 1e-9  # central differences have about this relative error
GROWTH = 30  # the ratio between one increment and the next


def jacobian(curve: Curve, x: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """``J[i, j]`` is the derivative of the curve at ``x[i]`` with respect to parameter j."""
    J = np.empty((len(x), len(parameters)), order="F")
    for j in range(len(parameters)):
        J[:, j] = _derivative(curve, x, parameters, j)
    return J


def _derivative(curve: Curve, x: np.ndarray, parameters: np.ndarray, j: int) -> np.ndarray:
    """The increment starts very small, and grows until its effect is well above the rounding error."""
    increment = np.zeros(len(parameters))
    increment[j] = max(1e-10 * abs(parameters[j]), 1e-30)
    largest_increment = 1e-4 * max(abs(parameters[j]), 1)
    while True:
        above = curve(x, *(parameters + increment))
        difference = above - curve(x, *(parameters - increment))
        effect = np.abs(difference).max()
        needed = 1e-6 * np.abs(above).max()
        if effect > needed or increment[j] > largest_increment:
            return difference / ((parameters + increment) - (parameters - increment))[j]
        increment *= GROWTH
        # The effect is proportional to the increment, so increments that are clearly too small are not tried.
        while 0 < effect * GROWTH < 0.9 * needed and increment[j] <= largest_increment:
            increment *= GROWTH
            effect *= GROWTH


def least_squares_step(J: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, int]:
    """The shortest δ that minimises ‖J δ - residuals‖, and the rank of J as far as its accuracy can tell."""
    scale = np.abs(J).max(axis=0)
    scale[scale == 0] = 1
    step, _, rank, _ = np.linalg.lstsq(J / scale, residuals, rcond=ACCURACY)
    return step / scale, int(rank)
