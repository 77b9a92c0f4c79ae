"""Oracles for neural networks and prediction."""

from statistics import linear_regression

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit, logit
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, r2_score, root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

SLIPS = {
    "gauss_newton_step": (
        "data: data.start + linearised(data)[2]",
        "data: data.start + linearised(data)[2] / 2",
    ),
    "train_a_network": ("network.loss_curve_[-1]", "network.loss_curve_[0]"),
}


def one_neuron(data):
    """The lecture's rule is gradient descent on half the squared error. The gradient here is numerical."""

    def output(weights):
        return expit(np.dot(weights, data.x) + data.bias)

    gradient = approx_fprime(data.weights, lambda weights: (data.target - output(weights)) ** 2 / 2)
    return {"output": output(data.weights), "weights": data.weights - data.rate * gradient}


def errors_backwards(data):
    """A neuron's Err is minus the derivative of half the squared error with respect to its bias."""

    def loss(biases):
        hidden = expit(data.hidden[["from 1", "from 2"]].to_numpy() @ data.x + biases[:2])
        output = expit(data.output.loc[5, ["from 3", "from 4"]].to_numpy() @ hidden + biases[2])
        return (data.target - output) ** 2 / 2

    errors = -approx_fprime([*data.hidden.bias, *data.output.bias], loss)
    return dict(zip(["err3", "err4", "err5"], errors, strict=True))


def spring_line(data):
    line = linear_regression(data.table.load.tolist(), data.table.length.tolist())
    return {"w": line.slope, "b": line.intercept}


def weighted_rent(data):
    model = KNeighborsRegressor(3, weights="distance").fit(np.c_[data.table.area], data.table.rent)
    return model.predict([[data.area]])


def gauss_newton_step(data):
    """The step is the regression of the residuals on the model's numerical derivative."""
    t, size = data.table["t"].to_numpy(), data.table["size"].to_numpy()
    jacobian = approx_fprime([data.start], lambda beta: beta**t)
    return data.start + LinearRegression(fit_intercept=False).fit(jacobian, size - data.start**t).coef_


def hidden_errors(outputs, weights, errors):
    """The gradient of the next layer's net inputs, weighted by their Err, in the hidden net inputs."""
    return approx_fprime(logit(outputs), lambda inputs: expit(inputs) @ weights @ errors)


def r_squared(y, predicted):
    return r2_score(y, predicted)


def weigh_penguins(data):
    def error(model):
        model.fit(data.train.drop(columns="body_mass_g"), data.train.body_mass_g)
        return root_mean_squared_error(
            data.test.body_mass_g, model.predict(data.test.drop(columns="body_mass_g"))
        )

    return {"baseline": error(DummyRegressor()), "plane": error(LinearRegression())}


def train_a_network(data):
    scaler = StandardScaler().fit(data.train.drop(columns="sex"))
    X, X_test = (scaler.transform(birds.drop(columns="sex")) for birds in (data.train, data.test))
    y = data.train.sex.to_numpy(str)
    settings = {"solver": "sgd", "learning_rate_init": 0.5, "batch_size": 32, "momentum": 0, "alpha": 0}
    model = MLPClassifier((4,), "logistic", shuffle=False, **settings).partial_fit(X, y, classes=np.unique(y))
    # The starting weights and each epoch's order of rows follow the random stream of dmlib's MLP.
    rng = np.random.RandomState(0)
    model.coefs_ = [rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in [(2, 4), (4, 1)]]
    model.intercepts_ = [np.zeros(4), np.zeros(1)]
    for _ in range(40):
        order = rng.permutation(len(X))
        model.partial_fit(X[order], y[order])
    return {"loss": log_loss(y, model.predict_proba(X)), "accuracy": model.score(X_test, data.test.sex)}
