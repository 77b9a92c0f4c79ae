"""Simulated points in the plane, in shapes that tell clustering methods apart."""

import numpy as np
import pandas as pd

from dmlib.text.messages import message


def _blobs(rng: np.random.RandomState, n: int) -> tuple[np.ndarray, np.ndarray]:
    group = np.arange(n) % 3
    return np.array([[-1.1, -0.7], [1.1, -0.5], [0, 1.1]])[group] + rng.normal(0, 0.3, (n, 2)), group


def _moons(rng: np.random.RandomState, n: int) -> tuple[np.ndarray, np.ndarray]:
    group, angle = np.arange(n) % 2, np.linspace(0, np.pi, n)
    upper = 1.3 * np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return upper * (1 - 2 * group[:, None]) + rng.normal(0, 0.07, (n, 2)), group


def _rings(rng: np.random.RandomState, n: int) -> tuple[np.ndarray, np.ndarray]:
    group, angle = (np.arange(n) % 3 > 0).astype(int), np.linspace(0, 2 * np.pi, n, endpoint=False)
    radius = np.where(group, 1.7, 0.7) + rng.normal(0, 0.07, n)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), group


def _stretched(rng: np.random.RandomState, n: int) -> tuple[np.ndarray, np.ndarray]:
    group = np.arange(n) % 3
    along, across = rng.normal(0, 0.8, n), 0.8 * (group - 1) + rng.normal(0, 0.1, n)
    return np.column_stack([along - across, along + across]) / np.sqrt(2), group


def _uniform(rng: np.random.RandomState, n: int) -> tuple[np.ndarray, np.ndarray]:
    return rng.uniform(-1.8, 1.8, (n, 2)), np.zeros(n, dtype=int)


SHAPES = {"blobs": _blobs, "moons": _moons, "rings": _rings, "stretched": _stretched, "uniform": _uniform}


def shape(name: str, n: int = 300, random_state: int = 0) -> pd.DataFrame:
    """``n`` simulated points ``x1``, ``x2``, mostly between -2 and 2, with the true ``group`` of each.

    The shapes are three round "blobs", two interlocking "moons", two "rings" one inside the other, three
    "stretched" parallel bands, and a "uniform" square, which is all one group.

    >>> from dmlib.datasets import shape
    >>> shape("moons")["group"].value_counts().tolist()
    [150, 150]
    """
    if name not in SHAPES:
        raise ValueError(
            message("There is no shape {name!r}. The shapes are {names}.", name=name, names=", ".join(SHAPES))
        )
    if not isinstance(n, int | np.integer) or n < 3:
        raise ValueError(message("n must be a whole number of at least 3, not {n!r}.", n=n))
    points, group = SHAPES[name](np.random.RandomState(random_state), n)
    return pd.DataFrame(points.round(4), columns=["x1", "x2"]).assign(group=group)
