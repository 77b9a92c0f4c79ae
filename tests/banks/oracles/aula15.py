"""Oracles for presenting results."""

from collections import Counter

import numpy as np
from scipy.stats import norm, sem
from sklearn.metrics import recall_score

SLIPS = {
    "saving_interval": (
        "half = z * np.sqrt((square - mean**2) / n)",
        "half = z * np.sqrt((square + mean**2) / n)",
    ),
    "who_is_refused": ('refused[good["Age"] < 30]', 'refused[good["Age"] <= 30]'),
}


def _likelihood(seen, values):
    """Laplace's estimate for a category, or a Gaussian with divisor n - 1 for a number, as in NaiveBayes."""
    if seen.dtype != "category":
        return norm.pdf(values, seen.mean(), seen.std(ddof=1))
    counts = seen.value_counts() + 1
    return values.map(counts / counts.sum()).fillna(1)  # a missing or unseen category is left out


def probability_of_bad(train, test, columns):
    train = train.astype({"Records": "category", "Job": "category"})
    joint = {
        status: len(rows) * np.prod([_likelihood(rows[name], test[name]) for name in columns], axis=0)
        for status, rows in train.groupby("Status")
    }
    return joint["bad"] / (joint["bad"] + joint["good"])


def cut_axis(data):
    def ratio(start):
        old, new = np.interp([data.old, data.new], [start, 100], [0, 1])
        return new / old

    return {"drawn": ratio(data.axis_start), "true": ratio(0)}


def in_blades(data):
    """A count of 100 by 100 equally likely cases: one draw decides the crack, and another the detector."""
    cases = Counter(
        ("found" if draw < data.sensitivity_percent else "missed")
        if blade < data.cracked_percent
        else ("passed" if draw < data.specificity_percent else "false_alarms")
        for blade, draw in np.ndindex(100, 100)
    )
    return {name: 2000 * cases[name] / cases.total() for name in ("found", "missed", "false_alarms")}


def saving_interval(data):
    savings = np.repeat([1, -data.loss, 0], [data.good_approved, data.bad_approved, data.refused])
    low, high = norm.interval(1 - 2 * norm.sf(1.96), savings.mean(), sem(savings, ddof=0))
    return {"low": low, "high": high}


def who_is_refused(data):
    test = data.test
    refused = probability_of_bad(data.train, test, ["Seniority", "Records", "Job"]) > 0.25
    ages = {"younger": test.Age < 30, "older": test.Age >= 30}
    return {name: recall_score(test.Status == "good", refused, sample_weight=ages[name]) for name in ages}
