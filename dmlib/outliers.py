"""Outliers: discordancy tests for one attribute, and distance-based outliers for many (lecture 3)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dmlib.validation import check_choice, check_count, check_number, check_size, matrix, row_names

# Numbers that differ by this share of their size are equal but for rounding.
ROUNDING = 1e-9
# A k-d tree finds up to this many neighbours of every row faster than bounds can rule rows out.
FEW_NEIGHBOURS = 50


@dataclass(frozen=True)
class Discordancy:
    """The test of one suspect ``value``, found at ``position`` of the input, in a sample of ``n`` values."""

    n: int
    mean: float
    sd: float
    position: int
    value: float
    alpha: float
    side: str

    @property
    def statistic(self) -> float:
        """How many standard deviations the suspect lies from the mean."""
        return abs(self.value - self.mean) / self.sd if self.sd else 0.0

    @property
    def chances(self) -> int:
        """In how many ways a sample can raise an alarm: each value, on each side that is tested."""
        return 2 * self.n if self.side == "both" else self.n

    @property
    def t(self) -> float:
        """The point of Student's t, with n − 2 degrees of freedom, that leaves ``alpha / chances`` above."""
        return float(stats.t.isf(self.alpha / self.chances, self.n - 2))

    @property
    def critical(self) -> float:
        """The value that the statistic must exceed."""
        return (self.n - 1) / math.sqrt(self.n) * self.t / math.hypot(math.sqrt(self.n - 2), self.t)

    @property
    def p_value(self) -> float:
        """The smallest ``alpha`` at which the suspect would be an outlier."""
        share = self.n * self.statistic**2 / (self.n - 1) ** 2
        t = math.sqrt((self.n - 2) * share / (1 - share)) if share < 1 else math.inf
        return min(1.0, self.chances * float(stats.t.sf(t, self.n - 2)))

    @property
    def is_outlier(self) -> bool:
        """Whether the statistic exceeds its critical value."""
        return self.statistic > self.critical


@dataclass(frozen=True)
class DiscordancySeries:
    """The ``rounds`` of the generalised ESD test. Each is made without the suspects of the earlier ones."""

    rounds: tuple[Discordancy, ...]

    @property
    def outliers(self) -> list[int]:
        """The positions of all suspects up to the last round that exceeds its critical value."""
        last = max((i for i, test in enumerate(self.rounds, 1) if test.is_outlier), default=0)
        return [test.position for test in self.rounds[:last]]

    @property
    def n_outliers(self) -> int:
        """How many outliers there are."""
        return len(self.outliers)


def _sample(x: Any, alpha: float) -> np.ndarray:
    check_number("alpha", alpha, 1e-12, 0.5)
    table = matrix(pd.DataFrame(x) if np.ndim(x) == 1 else x)
    if table.shape[1] != 1:
        raise ValueError(f"The test takes one column, not {table.shape[1]}. For several, use top_outliers.")
    if len(table) < 3:
        raise ValueError(f"The test needs at least 3 values, not {len(table)}.")
    return table[:, 0]


def _most_extreme(sample: np.ndarray, positions: np.ndarray, alpha: float, side: str) -> Discordancy:
    values = sample[positions]
    mean, sd = (values.mean(), values.std(ddof=1)) if np.ptp(values) else (values[0], 0)
    gaps = {"both": abs(values - mean), "high": values - mean, "low": mean - values}[side]
    i = np.argmax(gaps >= gaps.max() - ROUNDING * sd)
    return Discordancy(len(values), float(mean), float(sd), int(positions[i]), float(values[i]), alpha, side)


def grubbs(x: Any, alpha: float = 0.05, side: str = "both") -> Discordancy:
    r"""Grubbs' test of whether the most extreme value belongs to an otherwise Gaussian sample.

    The statistic is :math:`G = \max_i |x_i - \bar{x}| / s`, with divisor :math:`n - 1` in :math:`s`.
    ``side`` is "both", or "high" or "low" to suspect only the largest or the smallest value. Of equally
    extreme values the first is tested. A second outlier can hide the first: see :func:`generalized_esd`.

    >>> from dmlib.datasets import uranium
    >>> test = grubbs(uranium())
    >>> test.value, round(test.statistic, 4), test.is_outlier
    (245.57, 2.4688, True)
    """
    check_choice("side", side, ["both", "high", "low"])
    sample = _sample(x, alpha)
    return _most_extreme(sample, np.arange(len(sample)), alpha, side)


def generalized_esd(x: Any, max_outliers: int | None = None, alpha: float = 0.05) -> DiscordancySeries:
    """Rosner's test for up to ``max_outliers`` outliers: by default 10, or a fifth of the values if fewer.

    Each round makes Grubbs' two-sided test and removes its suspect, whatever the verdict. Fewer than half
    of the values may be suspects. Below about 25 values, false alarms are commoner than ``alpha``.

    >>> from dmlib.datasets import rosner
    >>> generalized_esd(rosner()).outliers
    [53, 52, 51]
    """
    sample = _sample(x, alpha)
    max_outliers = min(10, max(1, len(sample) // 5)) if max_outliers is None else max_outliers
    check_count("max_outliers", max_outliers)
    if 2 * max_outliers >= len(sample):
        raise ValueError(f"max_outliers must be less than half of the {len(sample)} values.")
    left, rounds = np.arange(len(sample)), []
    for _ in range(max_outliers):
        rounds.append(_most_extreme(sample, left, alpha, "both"))
        left = left[left != rounds[-1].position]
    return DiscordancySeries(tuple(rounds))


def _isolation(X: np.ndarray, k: int, in_doubt: Callable[[np.ndarray, np.ndarray], Any]) -> np.ndarray:
    """Each row's distance to its k-th neighbour, or a lower bound on it once the row is not ``in_doubt``.

    By the triangle inequality, the isolations of two rows differ by no more than the distance between
    them. So measuring one row narrows the bounds of all the others, and most are never measured.
    """
    if k <= FEW_NEIGHBOURS:
        distinct, copies = np.unique(X, axis=0, return_inverse=True)
        tree = KDTree(X, leafsize=32, balanced_tree=False)
        return tree.query(distinct, [k + 1])[0][copies.ravel(), 0]  # the nearest of all is the row itself
    X = np.ascontiguousarray(X)
    low, high, rows = np.zeros(len(X)), np.full(len(X), np.inf), np.arange(len(X))
    while len(rows):
        i = rows[high[rows].argmax()]
        distances = cdist(X[[i]], X)[0]
        isolation, gaps = np.partition(distances, k)[k], distances[rows]
        low[rows] = np.maximum(low[rows], isolation - gaps)
        high[rows] = np.minimum(high[rows], isolation + gaps)
        rows = rows[(gaps > 0) & in_doubt(low, high)[rows]]
    return low


def db_outliers(X: Any, p: float, D: float) -> np.ndarray:
    """Which rows are DB(p, D) outliers: at least a fraction ``p`` of all rows lie further than ``D`` away.

    Distances are Euclidean. The row itself counts among all rows, and one at exactly ``D`` is not further.

    >>> db_outliers([[0], [1], [2], [3], [9]], p=0.8, D=5).tolist()
    [False, False, False, False, True]
    """
    check_number("p", p, 0, 1, above=True)
    check_number("D", D, 0)
    points, reach = check_size(matrix(X)), D * (1 + ROUNDING)
    # A row has k others within D, too many for an outlier, exactly when its k-th neighbour is within D.
    k = len(points) - math.ceil(p * len(points) * (1 - 1e-12))
    return _isolation(points, k, lambda low, high: (low <= reach) & (high > reach)) > reach


def top_outliers(X: Any, n: int = 10, k: int = 5) -> pd.Series:
    """The ``n`` rows furthest from their ``k``-th nearest other row, with that distance, strongest first.

    The result is indexed by the rows' names in a DataFrame, and by position otherwise. Distances are
    Euclidean, and a tie goes to the earlier row.

    >>> top_outliers([[0], [1], [2], [4], [9]], n=2, k=2).to_dict()
    {4: 7.0, 3: 3.0}
    """
    check_count("n", n)
    check_count("k", k)
    points = check_size(matrix(X))
    if n > len(points) or k >= len(points):
        raise ValueError(f"X has {len(points)} rows: n may be at most that, and k must be less.")
    distances = _isolation(points, k, lambda low, high: high >= np.partition(low, -n)[-n] * (1 - ROUNDING))
    strongest = np.argsort(-np.round(distances / (distances.max() or 1), 12), kind="stable")[:n]
    return pd.Series(distances, row_names(X, len(points)), name="distance").iloc[strongest]


def neighbour_distance(reference: ArrayLike, X: ArrayLike | None = None, k: int = 5) -> np.ndarray:
    """An outlier score for new rows: the Euclidean distance from each row of X to its k-th nearest reference row.

    Without X it scores the reference rows, and a row is not its own neighbour.

    >>> neighbour_distance([[0], [1], [3]], [[2], [9]], k=2).tolist()
    [1.0, 8.0]
    """
    check_count("k", k)
    points = check_size(matrix(reference))
    queries, position = (points, k) if X is None else (check_size(matrix(X)), k - 1)
    if position >= len(points):
        raise ValueError(f"k={k} is too large for {len(points)} reference rows.")
    blocks = np.array_split(queries, 1 + len(queries) * len(points) // 2**20)
    return np.concatenate([np.partition(cdist(b, points), position)[:, position].copy() for b in blocks])


def simulate_outliers(X: pd.DataFrame, shift: float = 4, random_state: int = 0) -> dict[str, pd.DataFrame]:
    """Two altered copies of standardised rows, to measure a detector when no real outlier is known.

    In ``"shifted"``, one random column of each row moves up or down by ``shift``. In ``"mixed"``, a random half
    of each row's columns come from one other row, so every value is usual but their combination may not be.
    A table of one column has no ``"mixed"``. Some altered rows look normal, so no detector finds them all.

    >>> abs(simulate_outliers(pd.DataFrame({"z": [0.0, 0.0]}), shift=3)["shifted"])["z"].tolist()
    [3.0, 3.0]
    """
    check_number("shift", shift, 0, above=True)
    rng, (n, d) = np.random.RandomState(random_state), X.shape
    order = rng.rand(n, d).argsort(axis=1)
    copies = {"shifted": X + (order == 0) * rng.choice([-shift, shift], (n, 1))}
    if d > 1 and n > 1:
        donors = (np.arange(n) + rng.randint(1, n, size=n)) % n
        copies["mixed"] = X.mask(order < d // 2, X.to_numpy()[donors])
    return copies
