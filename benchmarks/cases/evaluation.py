"""Measures, curves and intervals, on simulated labels and scores."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy import stats
from sklearn import metrics

from benchmarks.case import Case
from dmlib import evaluation as dm

Columns = tuple[np.ndarray, np.ndarray]

OF_PREDICTIONS: dict[str, Callable] = {
    "confusion_matrix": metrics.confusion_matrix,
    "accuracy": metrics.accuracy_score,
    "error_rate": metrics.zero_one_loss,
    "sensitivity": metrics.recall_score,
    "specificity": partial(metrics.recall_score, pos_label=0),
    "precision": metrics.precision_score,
    "f1": metrics.f1_score,
}
OF_SCORES: dict[str, Callable] = {
    "auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "ks": lambda y, scores: stats.ks_2samp(scores[y == 1], scores[y == 0], "less", "asymp").statistic,
}


@cache
def scored(times: int) -> Columns:
    """The labels of 10000 rows, a fifth of them positive, and their scores."""
    rng = np.random.RandomState(0)
    y = (rng.rand(10_000 * times) < 0.2).astype(int)
    return y, y + rng.standard_normal(len(y))


def _unpacked(function: Callable) -> Callable[[Columns], object]:
    return lambda columns: function(*columns)


def _intervals(times: int) -> Iterator[Case]:
    def scores() -> np.ndarray:
        return scored(times)[1][: 2000 * times]

    def bootstrap(x: np.ndarray) -> list[float]:
        return dm.bootstrap_interval(lambda rows: x[rows].mean(), np.arange(len(x))).tolist()[1:]

    def their_bootstrap(x: np.ndarray) -> list[float]:
        result = stats.bootstrap([x], np.mean, n_resamples=1000, method="percentile", random_state=0)
        return list(result.confidence_interval)

    yield Case("bootstrap_interval", "simulated", scores, bootstrap, [their_bootstrap], tolerance=0.1)
    yield Case(
        "wilson_interval",
        "simulated",
        lambda: (80 * times, 100 * times),
        _unpacked(dm.wilson_interval),
        [lambda counts: tuple(stats.binomtest(*counts).proportion_ci(method="wilson"))],
        also=["proportion_interval"],
    )


def cases(times: int) -> Iterator[Case]:
    scores = partial(scored, times)

    def predictions() -> Columns:
        y, values = scores()
        return y, (values > 0.5).astype(int)

    for name, peer in (OF_PREDICTIONS | OF_SCORES).items():
        prepare = scores if name in OF_SCORES else predictions
        yield Case(name, "simulated", prepare, _unpacked(getattr(dm, name)), [_unpacked(peer)])
    yield Case("outcomes", "simulated", predictions, _unpacked(dm.outcomes))
    yield Case(
        "roc_curve",
        "simulated",
        scores,
        lambda given: dm.roc_curve(*given).tpr,
        [lambda given: metrics.roc_curve(*given, drop_intermediate=False)[1]],
    )
    yield Case(
        "precision_recall_curve",
        "simulated",
        scores,
        lambda given: dm.precision_recall_curve(*given).precision,
        [lambda given: metrics.precision_recall_curve(*given)[0][-2::-1]],
    )
    yield from _intervals(times)
