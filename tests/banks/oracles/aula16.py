"""Oracles for reviewing projects."""

from statistics import fmean

import numpy as np
import scipy.stats
from sklearn.metrics import accuracy_score, precision_score

from tests.banks.oracles.aula15 import probability_of_bad

SLIPS = {
    "final_mark": ("(presentation + data.report) / 2", "(presentation + data.report) / 3"),
    "placebo_year": ('data.fleet[data.fleet["year_1"] >= 15]', 'data.fleet[data.fleet["year_1"] > 15]'),
}


def precision_in_use(data):
    """The precision on the project's own test, with each weld weighted by its class's share in the factory."""
    faulty = np.repeat([True, False], 200)
    flagged = np.r_[np.arange(200) < data.true_alarms, np.arange(200) < data.false_alarms]
    return precision_score(
        faulty, flagged, sample_weight=np.where(faulty, data.real_share, 1 - data.real_share)
    )


def final_mark(data):
    presentation = fmean(np.interp(data.table.level, [0, 3], [0, 10]), weights=data.table.weight.tolist())
    return {"presentation": presentation, "final": fmean([presentation, data.report])}


def placebo_year(data):
    def fall(before, after):
        return fmean(first - second for first, second in zip(before, after, strict=True) if first >= 15)

    fleet = data.fleet
    return {"claimed": fall(fleet.year_2, fleet.year_3), "placebo": fall(fleet.year_1, fleet.year_2)}


def easy_cases(data):
    bad = probability_of_bad(data.train, data.test, data.train.columns.drop("Status"))
    predicted, kept = np.where(bad >= 0.5, "bad", "good"), (bad <= 0.2) | (bad >= 0.8)
    return {
        "claimed": accuracy_score(data.test.Status, predicted, sample_weight=kept),
        "kept": kept.mean(),
        "honest": accuracy_score(data.test.Status, predicted),
    }


def supported_claim(data):
    """From the rows' gains themselves, and with the option found by its words."""
    gains = np.repeat(
        [1, -1, 0], [data.only_model, data.only_baseline, data.rows - data.only_model - data.only_baseline]
    )
    low, high = gains.mean() + np.array([-1.96, 1.96]) * scipy.stats.sem(gains, ddof=0)
    words = (
        "cannot tell"
        if low < 0 < high
        else "is more accurate than"
        if gains.sum() > 0
        else "is less accurate"
    )
    (letter,) = ("ABCD"[i] for i, text in enumerate(data.options["claim"]) if words in text)
    return {"low": low, "high": high, "claim": letter}
