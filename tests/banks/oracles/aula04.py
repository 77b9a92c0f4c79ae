"""Oracles for logistic regression."""

from statistics import linear_regression

import numpy as np
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def hessian_of(f, at, h=1e-4):
    """The second derivatives, by central differences."""

    def slopes(g, x):
        return np.array([(g(x + step) - g(x - step)) / (2 * h) for step in h * np.eye(len(at))])

    return slopes(lambda x: slopes(f, x), at)


def signed_line(data):
    signs = [1 if failed == "yes" else -1 for failed in data.table["failed"]]
    w, b = linear_regression(data.table["age"].tolist(), signs)
    return {"b": b, "w": w, "boundary": np.roots([w, b])[0]}


def go_around(data):
    model = LogisticRegression()
    model.classes_, model.intercept_ = np.array([0, 1]), np.array([data.b])
    model.coef_ = np.array([[data.w_wind, data.w_night]])
    return model.predict_proba([[data.wind, 1]])[0, 1]


def late_payments(data):
    # Bayes' rule, once for each late payment, with the likelihood ratio exp(w).
    risk = data.risk
    for _ in range(data.more):
        risk = risk * np.exp(data.w) / (risk * np.exp(data.w) + 1 - risk)
    return risk


def first_newton_step(data):
    # At zero every probability is 1/2, so the step is the least-squares line through 4y - 2.
    w, b = linear_regression(data.table["age"].tolist(), (4 * (data.table["failed"] == "yes") - 2).tolist())
    return [b, w]


def log_likelihood(b, w, X, y):
    return -log_loss(y, stats.logistic.cdf(b + X @ w), normalize=False, labels=[0, 1])


def newton_update(beta, X, y):
    # A Newton step is a weighted least-squares fit to the working response.
    sums = X @ beta
    slopes = stats.logistic.pdf(sums)
    response = sums + (y - stats.logistic.cdf(sums)) / slopes
    return LinearRegression(fit_intercept=False).fit(X, response, sample_weight=slopes).coef_


def loyal_year(data):
    X = (data.table[["tenure", "monthly_charges"]] / [12, 100]).to_numpy()  # tenure in years
    y = (data.table["churn"] == "Yes").to_numpy()
    model = LogisticRegression(C=np.inf, tol=1e-10).fit(X, y)
    fitted = np.append(model.intercept_, model.coef_)
    hessian = hessian_of(lambda v: stats.logistic.logcdf((2 * y - 1) * (v[0] + X @ v[1:])).sum(), fitted)
    low, high = np.exp(stats.norm.interval(0.95, fitted[1], np.sqrt(np.linalg.inv(-hessian)[1, 1])))
    return {"odds_ratio": np.exp(fitted[1]), "low": low, "high": high}


def penalised_bills(data):
    X, y = data.table[data.bird.columns], data.table["species"] == "Gentoo"
    models = [make_pipeline(StandardScaler(), LogisticRegression(C=C, tol=1e-10)) for C in (0.01, 1, 100)]
    return [model.fit(X, y).predict_proba(data.bird)[0, 1] for model in models]


SLIPS = {
    "newton_update": ("information = X.T * (q * (1 - q)) @ X", "information = X.T * q @ X"),
    "loyal_year": ('years=data.table["tenure"] / 12', 'years=data.table["tenure"] / 10'),
}
