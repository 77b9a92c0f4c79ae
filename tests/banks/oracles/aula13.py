"""Oracles for project design."""

from bisect import bisect_left
from fractions import Fraction
from statistics import fmean

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer

SLIPS = {
    "telling_holes": ('"known": bad[~missing].mean()', '"known": bad.mean()'),
    "fill_test": ("median = np.nanmedian(train)", "median = np.nanmedian(train[1:])"),
}


def cheapest_rule(data):
    parts = ["faulty"] * data.faulty + ["sound"] * data.sound
    ship = {"faulty": data.cost_of_shipping_faulty, "sound": 0}
    scrap = {"faulty": 0, "sound": data.cost_of_scrapping_sound}
    return min(fmean(costs[part] for part in parts) for costs in (ship, scrap))


def rows_to_collect(data):
    """A search, in exact arithmetic, for the smallest table whose margin is small enough."""
    margin, positive, test = (Fraction(str(x)) for x in (data.margin, data.positive_share, data.test_share))
    return bisect_left(range(10**9), True, key=lambda rows: rows * positive * test * margin**2 >= 1)


def telling_holes(data):
    shares = pd.crosstab(np.isnan(data.loans.Income), data.loans.Status, normalize="index")
    return {"missing": shares.at[True, "bad"], "known": shares.at[False, "bad"]}


def fill_test(train, test):
    return SimpleImputer(strategy="median").fit(np.c_[train]).transform(np.c_[test]).ravel()


def leaked_rows(patients, test_rows):
    """A patient has a training row if the table has more of their rows than the test does."""
    tested = [patients[row] for row in test_rows]
    return [row for row in test_rows if patients.count(patients[row]) > tested.count(patients[row])]
