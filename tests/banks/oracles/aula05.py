"""Oracles for support vector machines."""

import numpy as np
from scipy import optimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def points(data):
    return data.table[["x1", "x2"]].to_numpy(float), data.table["y"].to_numpy()


def rbf_accuracy(train, new, target, *steps, gamma="scale"):
    # break_ties gives dmlib's rule for a tied vote: the largest sum of scores.
    model = make_pipeline(*steps, SVC(gamma=gamma, tol=1e-9, break_ties=True))
    return model.fit(train.drop(columns=target), train[target]).score(new.drop(columns=target), new[target])


def widest_street(data):
    model = SVC(kernel="linear", C=1e6, tol=1e-9).fit(*points(data))
    assert model.n_support_.tolist() == [1, 1]
    return {"w": model.coef_[0], "b": model.intercept_[0]}


def price_of_a_street(data):
    # The distance between the points nearest the origin on the edges f = 1 and f = -1.
    edges = np.linalg.lstsq([data.w], [[1 - data.b, -1 - data.b]])[0]
    return {
        "margin": np.linalg.norm(edges[:, 0] - edges[:, 1]),
        "objective": soft_objective(*points(data), np.array(data.w), data.b, data.C),
    }


def from_multipliers(data):
    (X, y), alpha = points(data), data.table["alpha"].to_numpy()
    w, on_edge = (alpha * y) @ X, (alpha > 0) & (alpha < data.C)
    (b,) = set((y - X @ w)[on_edge].round(9))  # every row on an edge must give the same intercept
    return {"w": w, "b": b}


def one_smo_step(data):
    (X, y), alpha = points(data), data.table["alpha"].to_numpy()
    direction = np.array([0, -y[1], y[2]])  # moves rows 2 and 3, and keeps the sum of alpha × y

    def negative_dual(t):
        moved = alpha + t * direction
        return np.sum((moved * y @ X) ** 2) / 2 - moved.sum()

    feasible = {"type": "ineq", "fun": lambda t: alpha + t * direction}
    return alpha + direction * optimize.minimize(negative_dual, 0, constraints=feasible, tol=1e-12).x


def three_bumps(data):
    return rbf_score(*points(data), data.table["alpha"].to_numpy(), data.b, data.gamma, data.x)


def soft_objective(X, y, w, b, C):
    # A linear programme finds the slacks: each is at least 0, and y f(x) + slack is at least 1.
    slacks = optimize.linprog(np.full(len(y), C), A_ub=-np.eye(len(y)), b_ub=y * (X @ w + b) - 1)
    return np.linalg.norm(w) ** 2 / 2 + slacks.fun


def rbf_score(vectors, y, alpha, b, gamma, x):
    return rbf_kernel([x], vectors, gamma=gamma)[0] @ (alpha * y) + b


def grams_and_millimetres(data):
    return {
        "raw": rbf_accuracy(data.train, data.test, "species"),
        "standardised": rbf_accuracy(data.train, data.test, "species", StandardScaler()),
    }


def three_widths(data):
    return [
        rbf_accuracy(data.train, data.validation, "emitter", StandardScaler(), gamma=gamma)
        for gamma in (0.01, 0.3, 10)
    ]


SLIPS = {
    "one_smo_step": ("((X[2] - X[1]) ** 2).sum()", "((X[2] - X[0]) ** 2).sum()"),
    "soft_objective": (
        "slack = np.maximum(0, 1 - y * (X @ w + b))",
        "slack = np.maximum(0, 1 - y * (X @ w - b))",
    ),
}
