"""Oracles for discriminant analysis."""

import numpy as np
from scipy import stats
from scipy.spatial import distance
from sklearn.covariance import EmpiricalCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score


def pooled(X, y):
    """scikit-learn's pooled covariance, changed from divisor n to divisor n - K."""
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    return model.covariance_ * len(y) / (len(y) - len(model.classes_))


def gaussian_accuracy(train, new, target, covariance_of):
    """The accuracy of Bayes' rule with SciPy's normal densities."""
    X = train.drop(columns=target)
    scores = {}
    for label, rows in X.groupby(train[target]):
        covariance = stats.Covariance.from_cholesky(np.linalg.cholesky(covariance_of(rows)))
        density = stats.multivariate_normal(rows.mean(), covariance)
        scores[label] = np.log(len(rows)) + density.logpdf(new[X.columns].to_numpy())
    return accuracy_score(new[target], np.array(list(scores))[np.argmax(list(scores.values()), axis=0)])


def pooled_covariance(data):
    return pooled(data.table[["noise", "heat"]], data.table["state"])


def two_distances(data):
    means = [data.mean_A, data.mean_B]
    return distance.cdist([data.x], means, "mahalanobis", VI=np.linalg.inv(data.S))[0] ** 2


def lda_boundary(data):
    # The closed form: with equal priors, the boundary passes midway between the means.
    w = np.linalg.solve(data.S, np.subtract(data.mean_B, data.mean_A))
    midpoint = np.mean([data.mean_A, data.mean_B], axis=0)
    return {"w": w, "b": np.log(data.prior_B / (1 - data.prior_B)) - w @ midpoint}


def qda_posterior(data):
    A = (1 - data.prior_B) * stats.multivariate_normal.pdf(data.x, data.mean_A, data.S_A)
    B = data.prior_B * stats.multivariate_normal.pdf(data.x, data.mean_B, data.S_B)
    return B / (A + B)


def mahalanobis(x, rows):
    squared = EmpiricalCovariance().fit(rows).mahalanobis([x])[0]  # with divisor n
    return np.sqrt(squared * (len(rows) - 1) / len(rows))


def fisher_ratio(w, first, second):
    t = stats.ttest_ind(first @ w, second @ w).statistic
    return t**2 * (1 / len(first) + 1 / len(second))


def small_survey(data):
    shared = pooled(data.train.drop(columns="cover"), data.train["cover"])
    return {
        name: [
            gaussian_accuracy(data.train, new, "cover", covariance) for new in (data.train, data.validation)
        ]
        for name, covariance in {"lda": lambda rows: shared, "qda": lambda rows: rows.cov()}.items()
    }


def shrunk_wines(data):
    def shrunk(amount):
        """Shrinking towards the diagonal scales every covariance of two different columns."""
        return lambda rows: rows.cov() * np.where(np.eye(rows.shape[1]), 1, 1 - amount)

    return [gaussian_accuracy(data.train, data.validation, "cultivar", shrunk(s)) for s in (0.01, 0.5, 1)]


SLIPS = {
    "shrunk_wines": ("for a in (0.01, 0.5, 1)", "for a in (0.1, 0.5, 1)"),
    "fisher_ratio": ("(len(a) + len(b) - 2)", "(len(a) + len(b) - 1)"),
}
