"""Oracles for a project's modelling."""

from fractions import Fraction
from statistics import fmean

import numpy as np
from scipy.stats import sem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

SLIPS = {
    "saving": ("(min(baselines) - model) / 200", "(model - min(baselines)) / 200"),
    "priced_model": ("risk > 1 / (1 + data.bad_loan)", "risk > 1 / data.bad_loan"),
}


def simplest_good_model(data):
    rows = [(name, Fraction(str(cost)), Fraction(str(error))) for name, cost, error in data.table.to_numpy()]
    _, lowest, error = min(rows, key=lambda row: row[1])
    return {"limit": lowest + error, "model": next(name for name, cost, _ in rows if cost - lowest <= error)}


def saving(data):
    """The model differs from refusing all on the loans it approves, and from approving all on the others."""
    approved, refused = data.table.approved, data.table.refused
    against_refusing = approved.good - data.bad_loan * approved.bad
    against_approving = data.bad_loan * refused.bad - refused.good
    return min(against_refusing, against_approving) / 200


def priced_model(data):
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    model.fit(data.train.drop(columns="Status"), data.train.Status)
    costs = np.array([[0, data.bad_loan], [1, 0]])  # rows: bad, good; columns: refuse, approve
    decisions = (model.predict_proba(data.test.drop(columns="Status")) @ costs).argmin(axis=1)
    return fmean(costs[(data.test.Status == "good").astype(int), decisions])


def wrongly_refused(groups, bad, refused):
    def false_positive_rate(group):
        members = np.array(groups) == group
        return confusion_matrix(bad, refused, labels=[0, 1], sample_weight=members, normalize="true")[0, 1]

    return {group: false_positive_rate(group) for group in set(groups)}


def saving_error(baseline, model):
    return sem(np.subtract(baseline, model))
