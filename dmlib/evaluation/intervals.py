"""Confidence intervals: Wilson's for a proportion, and the bootstrap for any statistic."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import check_number

Limit = float | np.ndarray  # one end of an interval, or of each of several intervals


def wilson_interval(successes: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> tuple[Limit, Limit]:
    r"""The lower and upper limits of Wilson's interval for a proportion, from independent trials.

    With :math:`x` successes in :math:`n` trials, the limits are
    :math:`(x + z^2/2 \pm z \sqrt{x(n - x)/n + z^2/4}) / (n + z^2)`, where :math:`z` is 1.96 for a confidence of
    0.95. They stay between 0 and 1, even for small counts. With no trials they are 0 and 1.
    Two numbers give two numbers, and columns of counts give two arrays.

    >>> from dmlib.evaluation import wilson_interval
    >>> low, high = wilson_interval(8, 10)
    >>> round(low, 3), round(high, 3)
    (0.49, 0.943)
    """
    if not 0 < confidence < 1:
        template = marked("confidence must be between 0 and 1, such as 0.95, not {value!r}.")
        raise ValueError(message(template, value=confidence))
    x = np.asarray(successes, float)
    n = np.asarray(trials, float)
    if not ((x >= 0) & (x <= n) & np.isfinite(n)).all():
        raise ValueError(message("The number of successes must be between 0 and the number of trials."))
    z = ndtri((1 + confidence) / 2)  # the quantile of the standard normal distribution: 1.96 for 0.95
    centre = (x + z**2 / 2) / (n + z**2)
    half_width = z * np.sqrt(x * (n - x) / np.where(n > 0, n, 1) + z**2 / 4) / (n + z**2)
    # The formula gives exactly 0 and 1 in these two cases, but rounding errors would not.
    low = np.where(x == 0, 0.0, centre - half_width)
    high = np.where(x == n, 1.0, centre + half_width)
    return (low, high) if low.ndim else (float(low), float(high))


def proportion_interval(hits: ArrayLike, n: ArrayLike, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """:func:`wilson_interval` with NumPy values as its limits, even for two plain numbers."""
    low, high = np.array(wilson_interval(hits, n, level))
    return low, high


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], units: ArrayLike, level: float = 0.95, draws: int = 1000
) -> pd.Series:
    """A statistic's ``estimate``, and the ``low`` and ``high`` of its percentile bootstrap interval.

    ``statistic`` takes the positions of some rows. ``units`` has a value for each row, and rows with the same
    value are drawn together. The draws are the same on every run.

    >>> import numpy as np
    >>> from dmlib.evaluation import bootstrap_interval
    >>> x = np.array([0, 0, 1, 1])
    >>> bootstrap_interval(lambda rows: x[rows].mean(), units=["a", "a", "b", "b"]).to_dict()
    {'estimate': 0.5, 'low': 0.0, 'high': 1.0}
    """
    check_number("level", level, 0, 1, above=True)
    unit_of_row, names = pd.factorize(pd.Series(units), use_na_sentinel=False)
    rows = np.arange(len(unit_of_row))
    n = len(names)
    rng = np.random.RandomState(0)
    values = []
    for _ in range(draws):
        # Draw n units with replacement. The sample has each row as many times as its unit was drawn.
        drawn = rng.randint(n, size=n)
        times_drawn = np.bincount(drawn, minlength=n)
        sample = np.repeat(rows, times_drawn[unit_of_row])
        values.append(statistic(sample))
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return pd.Series({"estimate": statistic(rows), "low": low, "high": high})
