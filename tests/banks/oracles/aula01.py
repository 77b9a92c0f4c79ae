"""Oracles for naive Bayes."""

from decimal import Decimal
from statistics import NormalDist, mode

import numpy as np
from scipy import stats
from sklearn.metrics import accuracy_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder


def categorical_log_joint(X, y, new, alpha):
    encoder = OrdinalEncoder().fit(X)
    model = CategoricalNB(alpha=alpha).fit(encoder.transform(X), y)
    return model.predict_joint_log_proba(encoder.transform(new[X.columns]))


def gaussian_model(X, y, priors=None):
    """scikit-learn's model, with its variances changed from divisor n to divisor n - 1."""
    model = GaussianNB(priors=priors, var_smoothing=0).fit(X, y)
    model.var_ *= (model.class_count_ / (model.class_count_ - 1))[:, None]
    return model


def flight_joint(data, alpha):
    X = data.table.drop(columns="late")
    return np.exp(categorical_log_joint(X, data.table["late"], X[:1].assign(**data.flight), alpha)[0])


def reverse_the_tree(data):
    odds = data.cracked / (1 - data.cracked) * data.alarm_if_cracked / data.alarm_if_sound
    return odds / (1 + odds)


def flight_products(data):
    with np.errstate(
        divide="ignore"
    ):  # without smoothing, a value that the flight lacks may have a count of 0
        no, yes = flight_joint(data, alpha=0)
    return {"no": no, "yes": yes}


def smoothed_flight(data):
    no, yes = flight_joint(data, alpha=1)
    return yes / (no + yes)


def worn_bearing(data):
    joint = {
        state: len(values) * NormalDist.from_samples(values.tolist()).pdf(data.temperature)
        for state, values in data.table.groupby("state")["temperature"]
    }
    return joint["worn"] / sum(joint.values())


def smoothed_likelihoods(counts, alpha):
    return stats.dirichlet.mean(np.add(counts, alpha))  # the posterior mean under a Dirichlet prior


def posterior_from_logs(log_scores):
    products = [Decimal(score).exp() for score in log_scores]  # a Decimal does not underflow here
    return [product / sum(products) for product in products]


def beat_the_prior(data):
    train, test, y = data.train, data.test, data.train["churn"]
    counted = categorical_log_joint(train[["contract", "internet_service"]], y, test, alpha=1)
    # Equal priors here, because the categorical part already includes the prior.
    tenure = gaussian_model(train[["tenure"]], y, priors=[0.5, 0.5])
    predicted = tenure.classes_[(counted + tenure.predict_joint_log_proba(test[["tenure"]])).argmax(axis=1)]
    return {
        "baseline": accuracy_score(test["churn"], [mode(y)] * len(test)),
        "naive_bayes": accuracy_score(test["churn"], predicted),
    }


def penguin_priors(data):
    model = gaussian_model(data.train[data.bird.columns], data.train["species"], priors=[1 / 3] * 3)
    return dict(zip(model.classes_, model.predict_proba(data.bird)[0], strict=True))


SLIPS = {
    "smoothed_likelihoods": (
        "total = sum(counts) + alpha * len(counts)",
        "total = sum(counts) + alpha * (len(counts) - 1)",
    ),
    "posterior_from_logs": (
        "np.exp(np.array(log_scores) - max(log_scores))",
        "np.exp2(np.array(log_scores) - max(log_scores))",
    ),
}
