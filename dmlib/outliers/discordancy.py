"""Discordancy tests for one attribute: Grubbs' test and the generalised ESD test (lecture 3)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_choice, check_count, check_number, matrix

TIE = 1e-9  # two values are equally extreme if they differ by less than this many standard deviations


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
        """The number of cases that share ``alpha``: any of the n values could be extreme, on each side tested."""
        return 2 * self.n if self.side == "both" else self.n

    @property
    def t(self) -> float:
        """The value of Student's t with the probability α / (2n) above it, or α / n if one side is tested."""
        probability_above = self.alpha / self.chances
        return float(stats.t.isf(probability_above, df=self.n - 2))

    @property
    def critical(self) -> float:
        """The critical value, which the statistic G must exceed."""
        n, t = self.n, self.t
        return (n - 1) / math.sqrt(n) * t / math.sqrt(n - 2 + t**2)

    @property
    def p_value(self) -> float:
        """The smallest ``alpha`` at which the suspect would be an outlier."""
        # The lesson's T² = n (n - 2) G² / ((n - 1)² - n G²), divided above and below by (n - 1)².
        ratio = self.n * self.statistic**2 / (self.n - 1) ** 2
        t = math.sqrt((self.n - 2) * ratio / (1 - ratio)) if ratio < 1 else math.inf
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


def _sample(x: ArrayLike, alpha: float) -> np.ndarray:
    check_number("alpha", alpha, 1e-12, 0.5)
    table = matrix(pd.DataFrame(x) if np.ndim(x) == 1 else x)
    if table.shape[1] != 1:
        template = marked("The test takes one column, not {n_columns}. For several, use top_outliers.")
        raise ValueError(message(template, n_columns=table.shape[1]))
    if len(table) < 3:
        raise ValueError(message("The test needs at least 3 values, not {n_rows}.", n_rows=len(table)))
    return table[:, 0]


def _most_extreme(sample: np.ndarray, positions: np.ndarray, alpha: float, side: str) -> Discordancy:
    values = sample[positions]
    varies = np.ptp(values) > 0  # the mean of equal values can differ from them by rounding
    mean = values.mean() if varies else values[0]
    sd = values.std(ddof=1) if varies else 0
    deviations = {"both": abs(values - mean), "high": values - mean, "low": mean - values}[side]
    i = np.argmax(deviations >= deviations.max() - TIE * sd)
    return Discordancy(len(values), float(mean), float(sd), int(positions[i]), float(values[i]), alpha, side)


def grubbs(x: ArrayLike, alpha: float = 0.05, side: str = "both") -> Discordancy:
    r"""Grubbs' test of whether the most extreme value belongs to an otherwise Gaussian sample.

    The statistic is :math:`G = \max_i |x_i - \bar{x}| / s`, with divisor :math:`n - 1` in :math:`s`.
    ``side`` is "both", or "high" or "low" to suspect only the largest or the smallest value. Of equally
    extreme values the first is tested. A second outlier can hide the first: see :func:`generalized_esd`.

    >>> from dmlib.datasets import uranium
    >>> from dmlib.outliers import grubbs
    >>> test = grubbs(uranium())
    >>> test.value, round(test.statistic, 4), test.is_outlier
    (245.57, 2.4688, True)
    """
    check_choice("side", side, ["both", "high", "low"])
    sample = _sample(x, alpha)
    return _most_extreme(sample, np.arange(len(sample)), alpha, side)


def generalized_esd(x: ArrayLike, max_outliers: int | None = None, alpha: float = 0.05) -> DiscordancySeries:
    """Rosner's test for up to ``max_outliers`` outliers: by default 10, or a fifth of the values if fewer.

    Each round makes Grubbs' two-sided test and removes its suspect, whatever the verdict. Fewer than half
    of the values may be suspects. Below about 25 values, false alarms are commoner than ``alpha``.

    >>> from dmlib.datasets import rosner
    >>> from dmlib.outliers import generalized_esd
    >>> generalized_esd(rosner()).outliers
    [53, 52, 51]
    """
    sample = _sample(x, alpha)
    max_outliers = min(10, max(1, len(sample) // 5)) if max_outliers is None else max_outliers
    check_count("max_outliers", max_outliers)
    if 2 * max_outliers >= len(sample):
        template = marked("max_outliers must be less than half of the {n_values} values.")
        raise ValueError(message(template, n_values=len(sample)))
    remaining = np.arange(len(sample))
    rounds = []
    for _ in range(max_outliers):
        test = _most_extreme(sample, remaining, alpha, "both")
        rounds.append(test)
        remaining = remaining[remaining != test.position]
    return DiscordancySeries(tuple(rounds))
