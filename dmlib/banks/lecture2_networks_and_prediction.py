"""Exercises on neural networks and on regression."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import Network
from dmlib.classification.network import Backpropagation
from dmlib.datasets import penguins
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.mistakes import FromAnswer, each_part, fitted_on_test_rows, measured_on_training_rows
from dmlib.exercises.sampling import sample_data
from dmlib.regression import KNNRegressor, LinearRegression, fit_curve, linearise
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Table, Text, document, explain

TITLE = "Neural networks and prediction"


def tenths(rng: RandomState, *shape: int) -> np.ndarray:
    """Weights from ±0.2 to ±0.9."""
    return rng.randint(2, 10, shape) * rng.choice([-1, 1], shape) / 10


def draw_neuron(rng: RandomState) -> Data:
    x, weights = rng.choice([-1, 1, 2], 2).tolist(), tenths(rng, 2).tolist()
    return Data(x=x, weights=weights, bias=tenths(rng, 1).item(), target=rng.randint(2), rate=0.5)


def neuron_step(data: Data, loss: str = "squared_error", **changed: Any) -> Backpropagation:
    given = vars(data) | changed
    neuron = Network([np.reshape(data.weights, (2, 1))], [[given["bias"]]])
    return neuron.learn(data.x, data.target, given["rate"], loss)


def neuron_result(data: Data, sign: int = 1, **changed: Any) -> dict[str, Any]:
    step = neuron_step(data, **changed)
    change = step.after.weights[0][:, 0] - data.weights
    return {"output": step.outputs[1].item(), "weights": data.weights + sign * change}


def without_the_inputs(data: Data) -> dict[str, Any]:
    return neuron_result(data) | {"weights": data.weights + data.rate * neuron_step(data).errors[0][0]}


def draw_network(rng: RandomState) -> Data:
    hidden = pd.DataFrame(tenths(rng, 2, 3), pd.Index([3, 4], name="unit"), ["from 1", "from 2", "bias"])
    output = pd.DataFrame(2 * tenths(rng, 1, 3), pd.Index([5], name="unit"), ["from 3", "from 4", "bias"])
    return Data(
        hidden=hidden, output=output, x=[[1, 0], [0, 1], [1, 1]][rng.randint(3)], target=rng.randint(2)
    )


def network_step(data: Data, loss: str = "squared_error") -> Backpropagation:
    layers = [table.to_numpy().T for table in (data.hidden, data.output)]
    network = Network([layer[:-1] for layer in layers], [layer[-1] for layer in layers])
    return network.learn(data.x, data.target, 1, loss)


def network_errors(step: Backpropagation, factor: Any = 1) -> dict[str, float]:
    """The three errors. A mistake multiplies the hidden ones by ``factor``."""
    third, fourth = np.ravel(step.errors[0] * factor)
    return {"err5": step.errors[1].item(), "err3": third, "err4": fourth}


def without_hidden_derivatives(data: Data) -> dict[str, float]:
    step = network_step(data)
    return network_errors(step, 1 / (step.outputs[1] * (1 - step.outputs[1])))


def with_new_weights(data: Data) -> dict[str, float]:
    step = network_step(data)
    return network_errors(step, (step.after.weights[1] / step.before.weights[1]).T)


def draw_springs(rng: RandomState) -> Data:
    load = np.sort(rng.choice(np.arange(1, 11), 5, replace=False))
    require(load.sum() % 5 == 0)
    length = rng.randint(8, 20) + rng.randint(2, 5) * load + rng.randint(-3, 4, 5)
    length[rng.randint(5)] -= length.sum() % 5  # integer means make the arithmetic short
    return Data(table=pd.DataFrame({"load": load, "length": length}))


def spring_model(data: Data) -> LinearRegression:
    return LinearRegression().fit(data.table[["load"]], data.table["length"])


def spring_line(data: Data) -> dict[str, float]:
    model = spring_model(data)
    return {"w": model.coef_[0], "b": model.intercept_}


def spring_working(data: Data) -> Document:
    (mean_x, mean_y), model = data.table.mean().astype(int), spring_model(data)
    dx, dy = (data.table - [mean_x, mean_y]).to_numpy().T
    headings = [Text(r"$x - \bar{x}$"), Text(r"$y - \bar{y}$"), Text("product"), Text(r"$(x - \bar{x})^2$")]
    slope = rf"\frac{{{dx @ dy}}}{{{dx @ dx}}}"
    return document(
        Text(
            "The mean load is {load}, and the mean length is {length}. Subtract them from each row.",
            load=mean_x,
            length=mean_y,
        ),
        Table(headings, np.column_stack([dx, dy, dx * dy, dx**2]).tolist()),
        Text("The slope is the sum of the products divided by the sum of the squares."),
        Formula(rf"w = {slope} = {decimal(model.coef_[0])}"),
        Formula(rf"b = {mean_y} - {slope} \cdot {mean_x} = {decimal(model.intercept_)}"),
    )


def line_with_slope(data: Data, slope: Any) -> dict[str, float]:
    """The line through the means, with the slope that ``slope(x, y)`` gives."""
    x, y = data.table.to_numpy().T
    return {"w": slope(x, y), "b": y.mean() - slope(x, y) * x.mean()}


def draw_apartments(rng: RandomState) -> Data:
    area = np.sort(rng.choice(np.arange(40, 125, 5), 7, replace=False))
    table = pd.DataFrame({"area": area, "rent": 50 * (area // 2 + rng.randint(-6, 7, 7))}, range(1, 8))
    new = rng.randint(55, 110)
    require(new % 5)  # no apartment is at distance 0, and no two are equally far
    return Data(table=table, area=new)


def rent_model(data: Data, k: int = 3, weights: str = "distance") -> KNNRegressor:
    return KNNRegressor(k, weights=weights).fit(data.table[["area"]], data.table["rent"])


def rent(data: Data, **options: Any) -> float:
    return rent_model(data, **options).predict(pd.DataFrame({"area": [data.area]}))[0]


def weighted_by_distance(data: Data) -> float:
    near = rent_model(data).neighbours(pd.DataFrame({"area": [data.area]}))
    return np.average(data.table["rent"][near.index], weights=near["distance"])


def growth(t: np.ndarray, beta: float) -> np.ndarray:
    return beta**t


def draw_growth(rng: RandomState) -> Data:
    start, t = rng.randint(2, 4), np.arange(1, 4)
    size = (growth(t, start + rng.uniform(0.15, 0.6)) + rng.uniform(-0.5, 0.5, 3)).round(1)
    return Data(table=pd.DataFrame({"t": t, "size": size}), start=start)


def linearised(data: Data) -> tuple[np.ndarray, ...]:
    t, size = data.table.to_numpy(float).T
    residuals, slopes, step = linearise(growth, t, size, np.array([data.start], float))
    return residuals, slopes[:, 0], step[0]


def growth_working(data: Data) -> Document:
    fit = fit_curve(growth, data.table["t"], data.table["size"], [data.start])
    require(np.isclose(fit.guesses[1].parameters[0], data.start + linearised(data)[2]))
    return document(
        Text(r"The derivative of $\beta^t$ is $t\,\beta^{t-1}$. The answer is in row 1 of the last table."),
        explain(fit),
    )


def hidden_errors(outputs: list[float], weights: list[list[float]], errors: list[float]) -> list[float]:
    """The Err of each hidden neuron."""
    o = np.array(outputs)
    return list(o * (1 - o) * (np.array(weights) @ errors))


def draw_layer(rng: RandomState) -> tuple[Any, ...]:
    hidden, following = rng.randint(2, 4), rng.randint(1, 3)
    arrays = (
        np.abs(tenths(rng, hidden)),
        tenths(rng, hidden, following),
        (tenths(rng, following) / 5).round(2),
    )
    return tuple(array.tolist() for array in arrays)


def r_squared(y: list[float], predicted: list[float]) -> float:
    """The coefficient of determination: 1 minus the SSE divided by the total sum of squares."""
    actual = np.array(y)
    return 1 - ((actual - predicted) ** 2).sum() / ((actual - actual.mean()) ** 2).sum()


def draw_predictions(rng: RandomState) -> tuple[list[int], list[int]]:
    y = rng.choice(30, rng.randint(4, 7), replace=False)
    predicted = y + rng.randint(-5, 6, len(y))
    require(np.ptp(predicted))
    return y.tolist(), predicted.tolist()


def draw_birds(rng: RandomState) -> Data:
    columns = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm", "body_mass_g"]
    return sample_data(rng, penguins()[columns].dropna(), train=120, test=80)


def weigh_penguins(data: Data) -> dict[str, float]:
    from dmlib.regression import LinearRegression

    columns = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]
    model = LinearRegression().fit(data.train[columns], data.train["body_mass_g"])
    predictions = {"baseline": data.train["body_mass_g"].mean(), "plane": model.predict(data.test[columns])}
    return {name: ((data.test["body_mass_g"] - p) ** 2).mean() ** 0.5 for name, p in predictions.items()}


def baseline_from_test_rows(answer: dict[str, float], data: Data) -> dict[str, float]:
    return answer | {"baseline": data.test["body_mass_g"].std(ddof=0)}


def draw_sexes(rng: RandomState) -> Data:
    birds = penguins()[["bill_depth_mm", "body_mass_g", "sex"]].dropna()
    return sample_data(rng, birds, train=96, test=150)


def train_a_network(data: Data) -> dict[str, float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import MLP

    columns = ["bill_depth_mm", "body_mass_g"]
    network = MLP((4,), max_iter=40, random_state=0)
    model = make_pipeline(StandardScaler(), network).fit(data.train[columns], data.train["sex"])
    return {"loss": network.loss_curve_[-1], "accuracy": model.score(data.test[columns], data.test["sex"])}


EXERCISES = [
    ByHand(
        name="one_neuron",
        title="One step for one neuron",
        statement="""
            A logistic neuron has the weights `data.weights` and the bias `data.bias`. It receives the row `data.x`,
            whose target is `data.target`. Find its `"output"`, and its two `"weights"` after one step of the
            lecture's rule, with the squared error and the learning rate `data.rate`. Keep four decimals in your
            calculations.
        """,
        hint=r"$\text{Err} = O(1 - O)(T - O)$, and the change of each weight is the rate × Err × its input.",
        generate=draw_neuron,
        solution=neuron_result,
        working=lambda data: explain(neuron_step(data)),
        form=Record({"output": Number(decimals=3), "weights": ListOf(Number(decimals=3))}),
        labels=["output", "first weight", "second weight"],
        mistakes={
            "The bias is missing from the net input.": lambda data: neuron_result(data, bias=0),
            "The factor $O(1 - O)$ is missing from the error.": lambda data: neuron_result(
                data, loss="log_loss"
            ),
            "The changes have the wrong sign. Use $T - O$, and add the change.": (
                lambda data: neuron_result(data, -1)
            ),
            "Multiply each change by the learning rate.": lambda data: neuron_result(data, rate=1),
            "Multiply the change of each weight by its input.": without_the_inputs,
        },
    ),
    ByHand(
        name="errors_backwards",
        title="The errors of a network",
        statement=r"""
            Inputs 1 and 2 are connected to the logistic neurons 3 and 4, which are connected to the logistic output
            5. The tables give the weights into each neuron, and its bias. For the row `data.x` with target
            `data.target`, find $\text{Err}_5$, $\text{Err}_3$ and $\text{Err}_4$ by the lecture's rule (squared
            error). The learning rate is 1. Keep five decimals in your calculations.
        """,
        hint=r"First do the forward pass, to find $O_5$. Then $\text{Err}_3 = O_3 (1 - O_3)\,\text{Err}_5\,w_{35}$.",
        generate=draw_network,
        solution=lambda data: network_errors(network_step(data)),
        working=lambda data: explain(network_step(data)),
        form=Record(dict.fromkeys(["err5", "err3", "err4"], Number(decimals=4))),
        labels=["Err₅", "Err₃", "Err₄"],
        mistakes={
            "The factor $O_5(1 - O_5)$ is missing from the output's error.": (
                lambda data: network_errors(network_step(data, "log_loss"))
            ),
            "Each hidden error needs its own factor $O_j(1 - O_j)$.": without_hidden_derivatives,
            "The hidden errors use weights that were already updated. Use the old weights.": with_new_weights,
            "The signs are reversed: the output's error uses $T - O$.": (
                lambda data: {name: -err for name, err in network_errors(network_step(data)).items()}
            ),
        },
    ),
    ByHand(
        name="spring_line",
        title="The least-squares line",
        statement="""
            An invented spring was measured under five loads. The loads are in newtons, and the lengths are in cm.
            Find the slope `"w"` and the intercept `"b"` of the least-squares line that predicts `length` from
            `load`. Do not round the slope before you find the intercept.
        """,
        hint="Both means are whole numbers. Subtract them first.",
        generate=draw_springs,
        solution=spring_line,
        working=spring_working,
        form=Record({"w": Number(decimals=2), "b": Number(decimals=2)}),
        mistakes={
            "The sums use the original values. Subtract the means first.": (
                lambda data: line_with_slope(data, lambda x, y: (x @ y) / (x @ x))
            ),
            "Divide by the squared deviations of the load, not by those of the length.": (
                lambda data: line_with_slope(data, lambda x, y: np.cov(x, y)[0, 1] / y.var(ddof=1))
            ),
            "This slope joins the first and last points. Least squares uses all five.": (
                lambda data: line_with_slope(data, lambda x, y: (y[-1] - y[0]) / (x[-1] - x[0]))
            ),
        },
    ),
    ByHand(
        name="weighted_rent",
        title="Weighted kNN regression",
        statement="""
            The table lists invented apartments, with their area in m² and their monthly rent in reais. Predict the
            rent of an apartment with the area `data.area` by kNN regression with $k = 3$, giving each neighbour the
            weight 1/distance. Keep the weights as fractions until the end.
        """,
        hint="Add rent/distance for the three nearest apartments, and divide by the sum of 1/distance.",
        generate=draw_apartments,
        solution=rent,
        working=lambda data: explain(rent_model(data), [data.area]),
        form=Number(significant=4),
        mistakes={
            "This is the unweighted mean. Give each rent the weight 1/distance.": (
                lambda data: rent(data, weights="uniform")
            ),
            "This uses the distance as the weight. Use 1/distance.": weighted_by_distance,
            "This uses all seven apartments. Use only the three nearest.": lambda data: rent(data, k=7),
        },
    ),
    ByHand(
        name="gauss_newton_step",
        title="One step of Gauss-Newton",
        statement=r"""
            An invented culture of bacteria is modelled by $f(t) = \beta^t$, where $t$ is the day. Its `size` is
            relative to the size on day 0. Starting from $\beta$ = `data.start`, take one full Gauss-Newton step.
            What is the new $\beta$?
        """,
        hint=r"The derivatives are $J = t\,\beta^{t-1}$. With one parameter, $\delta = \sum J r / \sum J^2$.",
        generate=draw_growth,
        solution=lambda data: data.start + linearised(data)[2],
        working=growth_working,
        form=Number(decimals=3),
        mistakes={
            r"This is the step $\delta$. Add it to the initial value.": lambda data: linearised(data)[2],
            "The step has the wrong sign. A residual is the observed value minus the predicted value.": (
                lambda data: data.start - linearised(data)[2]
            ),
            r"Divide $\sum J r$ by $\sum J^2$ before adding it.": (
                lambda data: data.start + linearised(data)[0] @ linearised(data)[1]
            ),
        },
    ),
    Implement(
        name="hidden_errors",
        only="practice",
        title="The backward pass",
        statement="""
            `outputs[j]` is the output of hidden logistic neuron $j$. `errors[k]` is the Err of neuron $k$ in the
            next layer, and `weights[j][k]` is the weight from $j$ to $k$. Return the Err of each hidden neuron, in
            order.
        """,
        hint="For each hidden neuron, add the products weight × error, and multiply the sum by $O_j(1 - O_j)$.",
        generate=draw_layer,
        solution=hidden_errors,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "The factor $O_j(1 - O_j)$ is missing.": lambda o, w, errors: np.dot(w, errors),
            "Multiply each error by the weight from the hidden neuron.": (
                lambda o, w, errors: hidden_errors(o, np.ones_like(w).tolist(), errors)
            ),
            "This uses only the first neuron of the next layer. Add the terms of all its neurons.": (
                lambda o, w, errors: hidden_errors(o, [row[:1] for row in w], errors[:1])
            ),
        },
    ),
    Implement(
        name="r_squared",
        only="handout",
        title="The coefficient of determination",
        statement="""
            Return the coefficient of determination $R^2$ of the predictions, against the baseline that always
            predicts the mean of `y`. It is negative when the predictions are worse than that baseline.
        """,
        hint="You need two sums of squares: of the residuals, and of the deviations of `y` from its mean.",
        generate=draw_predictions,
        solution=r_squared,
        form=Number(decimals=4),
        mistakes={
            "This is the proportion of the error that remains. Subtract it from 1.": lambda y, p: (
                1 - r_squared(y, p)
            ),
            "The baseline's error comes from `y`, not from the predictions.": lambda y, p: r_squared(p, y),
            "The squared correlation equals $R^2$ only for a least-squares fit on its own training rows.": (
                lambda y, p: np.corrcoef(y, p)[0, 1] ** 2
            ),
        },
    ),
    Analyse(
        name="weigh_penguins",
        title="The RMSE of a regression",
        statement="""
            `data.train` and `data.test` are your own samples of the Palmer penguins. Fit `LinearRegression`, from
            `dmlib.regression`, to predict `body_mass_g` from the other three columns of the training rows. Give two
            RMSEs on the **test** rows, in grams. `"baseline"` is the RMSE of always predicting the mean mass of the
            training rows. `"plane"` is the RMSE of your model.
        """,
        hint="Square the residuals, take their mean, and then the square root.",
        generate=draw_birds,
        solution=weigh_penguins,
        form=Record({"baseline": Number(decimals=1), "plane": Number(decimals=1)}),
        mistakes={
            "These are mean squared errors. Take the square root.": each_part(weigh_penguins, np.square),
            **measured_on_training_rows(weigh_penguins),
            "The baseline uses the mean of the test rows. Use the mean of the training rows.": (
                FromAnswer(weigh_penguins, baseline_from_test_rows)
            ),
        },
    ),
    Analyse(
        name="train_a_network",
        title="Training a network",
        statement="""
            Predict a penguin's `sex` from the two measurements in your sample. Fit a pipeline of scikit-learn's
            `StandardScaler` and `dmlib`'s `MLP` on `data.train`, keeping the order of its rows and columns. Use one
            hidden layer of 4 neurons, 40 epochs and `random_state=0`, and keep the other default settings. Give the
            training `"loss"` after the last epoch, and the `"accuracy"` on `data.test`, from 0 to 1.
        """,
        hint="`max_iter` is the number of epochs. The fitted `MLP` stores the loss after each epoch in `loss_curve_`.",
        generate=draw_sexes,
        solution=train_a_network,
        form=Record({"loss": Number(decimals=3), "accuracy": Number(decimals=3)}),
        mistakes={
            **measured_on_training_rows(train_a_network),
            **fitted_on_test_rows(train_a_network),
        },
    ),
    Explain(
        name="equal_weights",
        only="practice",
        title="Random initial weights",
        statement="""
            To make the results repeatable, a colleague starts every weight and bias of a network at 0.1. The
            network does not learn XOR, with either 2 or 50 hidden neurons. Explain why, and give a better way to
            make the results repeatable.
        """,
        hint="Compare the outputs of two hidden neurons, and then their errors.",
        model_answer="""
            Hidden neurons with the same input and output weights have the same output and the same error. Every
            step changes them in the same way, so they remain identical. The layer is then equivalent to one neuron,
            which has a linear boundary, but XOR needs two lines. Start from small random weights, and fix the seed.
        """,
        guide=[
            "Says that the hidden neurons get the same updates and stay identical, so they act as one.",
            "Proposes random starting weights with a fixed seed.",
        ],
    ),
    Explain(
        name="heavier_aircraft",
        only="handout",
        title="Extrapolation",
        statement="""
            An airline predicts take-off distance from mass, using flights of 50 to 70 tonnes. A straight line and
            kNN regression have the same test RMSE. What will each predict for 90 tonnes, and how much does that
            test RMSE tell us about those predictions?
        """,
        hint="Which training flights are nearest to a flight of 90 tonnes? Which are nearest to one of 900 tonnes?",
        model_answer="""
            kNN averages the heaviest training flights, so it predicts the distance for about 70 tonnes, which is
            dangerously short. The line continues its trend, which is correct only if the relation remains linear.
            The test flights also weighed 50 to 70 tonnes, so their RMSE does not measure the error of either
            prediction. We would need heavier flights, or a curve whose form comes from physics.
        """,
        guide=[
            "Says that kNN stays at the level of the heaviest training flights, while the line extends its trend.",
            "Says that the test RMSE covers only the range of the data, so it supports neither prediction.",
        ],
    ),
]
