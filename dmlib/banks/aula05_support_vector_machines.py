"""Exercises on margins, multipliers, SMO and kernels."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import SVM
from dmlib.datasets import penguins, radar
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.mistakes import error_rates, measured_on_training_rows
from dmlib.exercises.sampling import sample_data
from dmlib.text.notation import decimal, vector
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain

TITLE = "Support vector machines"

LINE = Record({"w": ListOf(Number(decimals=2)), "b": Number(decimals=2)})


def table_of(X: np.ndarray, y: Any, **more: Any) -> pd.DataFrame:
    table = pd.DataFrame({"x1": X[:, 0], "x2": X[:, 1], "y": y, **more})
    require(not table.duplicated(["x1", "x2"]).any())
    return table.set_axis(pd.Index(range(1, len(table) + 1), name="row"))


def arrays(data: Data) -> tuple[np.ndarray, np.ndarray]:
    X = np.array([data.table["x1"].to_numpy(float), data.table["x2"].to_numpy(float)]).T
    return X, data.table["y"].to_numpy()


def fitted(data: Data, C: float = np.inf, **settings: Any) -> SVM:
    return SVM(C, **settings).fit(data.table[["x1", "x2"]], data.table["y"])


def line_of(model: SVM, factor: float = 1) -> dict[str, Any]:
    return {"w": factor * model.coef_[0], "b": factor * model.intercept_[0]}


def draw_separable(rng: RandomState) -> Data:
    """Two support vectors, and two more rows of each class well outside the margin."""
    across = rng.permutation([(1, 1), (1, 2), (1, 3), (2, 2), (2, 4)][rng.randint(5)]) * rng.choice(
        [-1, 1], 2
    )
    minus = rng.randint(3, 8, 2)
    others = rng.randint(0, 11, (60, 2))
    progress = (others - minus) @ across / (across @ across)
    behind, beyond = others[progress < -0.3][:2], others[progress > 1.3][:2]
    require(len(behind) == len(beyond) == 2)
    order = rng.permutation(6)
    return Data(
        table=table_of(
            np.vstack([minus, behind, minus + across, beyond])[order], np.repeat([-1, 1], 3)[order]
        )
    )


def intercept_working(data: Data, model: SVM, i: int) -> Formula:
    """The intercept that puts the row in position ``i`` on its margin line."""
    (X, y), w = arrays(data), model.coef_[0]
    return Formula(rf"b = y - w \cdot x = {y[i]} - ({decimal(w @ X[i])}) = {decimal(model.intercept_[0])}")


def margin_working(data: Data) -> Document:
    (X, y), model = arrays(data), fitted(data)
    minus, plus = sorted(model.support_, key=lambda i: y[i])
    a = X[plus] - X[minus]
    return document(
        Step("Step 1. The support vectors are the closest pair with opposite labels"),
        Text(
            "The vector from the negative row, {minus}, to the positive row, {plus}, is $a$ = {a}.",
            minus=minus + 1,
            plus=plus + 1,
            a=vector(a),
        ),
        Step(r"Step 2. $w$ is the multiple of that vector for which $w \cdot a = 2$"),
        Formula(
            rf"w = \frac{{2\,a}}{{a \cdot a}} = \frac{{2\,a}}{{{decimal(a @ a)}}} = {vector(model.coef_[0])}"
        ),
        Step("Step 3. Row {row} is on its margin line, which gives $b$", row=plus + 1),
        intercept_working(data, model, plus),
        Text(
            r"As a check, $y\,f(x)$ is at least 1 in every row: {values}.",
            values=vector(y * (X @ model.coef_[0] + model.intercept_)),
        ),
    )


def unscaled_line(data: Data) -> dict[str, Any]:
    model = fitted(data)
    return line_of(model, 2 / (model.coef_**2).sum())


def draw_candidate(rng: RandomState) -> Data:
    w, X = rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5], 2), rng.randint(0, 7, (5, 2))
    b, y = -round(w @ X.mean(axis=0)), rng.permutation([-1, -1, 1, 1, rng.choice([-1, 1])])
    signed = y * (X @ w + b)
    require((signed < 0).sum() == 1 and (signed == 0.5).any() and (signed > 1).any() and signed.all())
    return Data(table=table_of(X, y), w=w.tolist(), b=b, C=rng.randint(2, 6))


def soft_objective(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float) -> float:
    """Half the squared length of w, plus C times the total slack."""
    slack = np.maximum(0, 1 - y * (X @ w + b))
    return w @ w / 2 + C * slack.sum()


def signed_scores(data: Data) -> np.ndarray:
    X, y = arrays(data)
    return y * (X @ data.w + data.b)


def margin_and_objective(data: Data, slack: np.ndarray | None = None, **changed: float) -> dict[str, float]:
    """The margin and the objective, with any of their terms replaced."""
    length = float(np.linalg.norm(data.w))
    parts = {"margin": 2 / length, "half_square": length**2 / 2, "C": data.C} | changed
    slack = np.maximum(0, 1 - signed_scores(data)) if slack is None else slack
    return {"margin": parts["margin"], "objective": parts["half_square"] + parts["C"] * slack.sum()}


def objective_working(data: Data) -> Document:
    signed, squared, answer = signed_scores(data), decimal(np.dot(data.w, data.w)), margin_and_objective(data)
    slack = np.maximum(0, 1 - signed)
    return document(
        Step("Step 1. The margin"),
        Formula(rf"2/\lVert w\rVert = 2/\sqrt{{{squared}}} = {decimal(answer['margin'])}"),
        Step(r"Step 2. Each row's slack is $\max(0,\, 1 - y\,f(x))$"),
        Table(
            [Text("row"), Text(r"$y\,f(x)$"), Text("slack")],
            zip(data.table.index, signed, slack, strict=True),
        ),
        Step("Step 3. The objective"),
        Formula(rf"{squared}/2 + {data.C} \cdot {decimal(slack.sum())} = {decimal(answer['objective'])}"),
    )


def draw_multipliers(rng: RandomState) -> Data:
    """A solution built backwards: a free pair on the margin lines, and a pair at C inside the margin."""
    C, alpha = 0.5, rng.choice([0.1, 0.2, 0.25, 0.3, 0.4])
    free, bound = rng.randint(-4, 5, (2, 400, 2))
    w = alpha * free + C * bound
    fits = np.flatnonzero(np.isclose((w * free).sum(axis=1), 2) & bound.any(axis=1) & (w != 0).all(axis=1))
    require(len(fits))
    free, bound, w = free[fits[0]], bound[fits[0]], w[fits[0]]
    minus = rng.randint(4, 7, 2)
    others = rng.randint(1, 10, (60, 2))
    score = (others - minus) @ w - 1
    inside, clear = others[(score > -0.85) & (score + w @ bound < 0.85)][:1], others[score > 1.25][:1]
    require(len(inside) and len(clear))
    X, order = np.vstack([minus, minus + free, inside, inside + bound, clear]), rng.permutation(5)
    y, multipliers = np.array([-1, 1, -1, 1, 1]), np.array([alpha, alpha, C, C, 0])
    return Data(table=table_of(X[order], y[order], alpha=multipliers[order]), C=C)


def from_multipliers(
    data: Data, anchor: float | None = None, signed: bool = True, target: int = 1
) -> dict[str, Any]:
    """w, and b from the first row whose multiplier is ``anchor``: by default, one strictly between 0 and C."""
    (X, y), alpha = arrays(data), data.table["alpha"].to_numpy()
    w = (alpha * y if signed else alpha) @ X
    i = np.argmax((alpha > 0) & (alpha < data.C) if anchor is None else alpha == anchor)
    return {"w": w, "b": target * y[i] - w @ X[i]}


def multipliers_working(data: Data) -> Document:
    (X, y), alpha, model = arrays(data), data.table["alpha"].to_numpy(), fitted(data, data.C)
    rows = [[i + 1, decimal(alpha[i] * y[i]), vector(alpha[i] * y[i] * X[i])] for i in np.flatnonzero(alpha)]
    free = int(np.argmax((alpha > 0) & (alpha < data.C)))
    return document(
        Step(r"Step 1. Sum $\alpha\,y\,x$ over the support vectors"),
        Table([Text("row"), Text(r"$\alpha\,y$"), Text(r"$\alpha\,y\,x$")], rows),
        Formula(f"w = {vector(model.coef_[0])}"),
        Step(r"Step 2. Row {row} has $0 < \alpha < C$, so it is on its margin line", row=free + 1),
        intercept_working(data, model, free),
        Text(r"A row with $\alpha = C$ cannot be used, since it may have a positive slack."),
    )


def draw_step(rng: RandomState) -> Data:
    alpha = rng.choice([0.1, 0.2, 0.25])
    data = Data(table=table_of(rng.randint(0, 6, (3, 2)), [1, -1, 1], alpha=[alpha, alpha, 0]))
    intercepts, eta = step_parts(data)[1:]
    require(
        intercepts[2] - intercepts[1] > 0.45
        and intercepts[2] > intercepts[0] + 0.05
        and eta in (2, 4, 5, 8, 10)
    )
    return data


def step_parts(data: Data) -> tuple[np.ndarray, np.ndarray, float]:
    """w, the intercept that puts each row on its margin line, and the squared distance between rows 2 and 3."""
    X, y = arrays(data)
    w = (data.table["alpha"].to_numpy() * y) @ X
    return w, y - X @ w, ((X[2] - X[1]) ** 2).sum()


def stepped(data: Data, violation: float | None = None, power: float = 1, second: int = 1) -> np.ndarray:
    _, intercepts, eta = step_parts(data)
    t = (intercepts[2] - intercepts[1] if violation is None else violation) / eta**power
    return data.table["alpha"].to_numpy() + t * np.array([0, second, 1])


def step_working(data: Data) -> Document:
    (w, intercepts, eta), after = step_parts(data), stepped(data)
    return document(
        Step("Step 1. The intercept that puts each row on its margin line"),
        Text(
            r"$w = \sum_i \alpha_i y_i x_i$ = {w}, so the intercepts $y_i - w \cdot x_i$ are {intercepts}.",
            w=vector(w),
            intercepts=vector(intercepts),
        ),
        Step("Step 2. Divide the violation, $b_3 - b_2$, by the squared distance between the two rows"),
        Formula(rf"t = {decimal(intercepts[2] - intercepts[1])}/{decimal(eta)} = {decimal(after[2])}"),
        Step("Step 3. Update the multipliers"),
        Text(
            r"$\alpha_3 y_3$ increases by $t$ and $\alpha_2 y_2$ decreases by $t$. Since $y_2 = -1$, both multipliers "
            "increase, and neither reaches a limit. The multipliers are now {multipliers}.",
            multipliers=vector(after),
        ),
    )


def draw_rbf_model(rng: RandomState) -> Data:
    X, y = rng.randint(0, 5, (3, 2)), rng.permutation([-1, 1, rng.choice([-1, 1])])
    gamma, x = rng.choice([0.2, 0.25, 0.5]), rng.randint(0, 5, 2).tolist()
    require(x not in X.tolist())
    model = fitted(Data(table=table_of(X, y)), kernel="rbf", gamma=gamma)
    require(len(model.support_) == 3 and model.multipliers_.max() < 3)
    table = table_of(X, y, alpha=model.multipliers_[0].round(4))
    return Data(table=table, b=round(model.intercept_[0], 4), gamma=gamma, x=x)


def rbf_score(
    vectors: np.ndarray, y: np.ndarray, alpha: np.ndarray, b: float, gamma: float, x: np.ndarray
) -> float:
    """The score f(x) of an SVM with the RBF kernel. Each row of vectors is a support vector."""
    squared_distances = ((vectors - x) ** 2).sum(axis=1)
    return (alpha * y) @ np.exp(-gamma * squared_distances) + b


RBF_MISTAKES = {
    "The kernel takes the squared distance: do not take the square root.": (
        lambda vectors, y, alpha, b, gamma, x: (
            (alpha * y) @ np.exp(-gamma * np.linalg.norm(vectors - x, axis=1)) + b
        )
    ),
    "The labels are missing: each term is multiplier × label × kernel.": (
        lambda vectors, y, *rest: rbf_score(vectors, abs(y), *rest)
    ),
    "The intercept is missing: add $b$ to the sum.": (
        lambda vectors, y, alpha, b, *rest: rbf_score(vectors, y, alpha, 0, *rest)
    ),
}


def on_table(score: Any) -> Any:
    return lambda data: score(*arrays(data), data.table["alpha"].to_numpy(), data.b, data.gamma, data.x)


def draw_rbf_call(rng: RandomState) -> tuple[Any, ...]:
    n, p = 2 * rng.randint(1, 3), rng.randint(2, 4)
    y, alpha = np.resize([1, -1], n), np.repeat(rng.randint(1, 20, n // 2) / 10, 2)
    return (
        rng.randint(0, 4, (n, p)),
        y,
        alpha,
        rng.randint(-9, 10) / 10,
        rng.choice([0.1, 0.5]),
        rng.randint(0, 4, p),
    )


def draw_objective_call(rng: RandomState) -> tuple[Any, ...]:
    n, p = rng.randint(3, 6), rng.randint(2, 4)
    X, y = rng.randint(-3, 4, (n, p)), rng.choice([-1, 1], n)
    return X, y, rng.randint(-4, 5, p) / 2, rng.randint(-2, 3), rng.choice([0.5, 2, 10])


def draw_birds(rng: RandomState) -> Data:
    birds = penguins()[["bill_length_mm", "body_mass_g", "species"]].dropna()
    return sample_data(rng, birds, train=80, test=100)


def compare_units(data: Data) -> dict[str, float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import SVM

    X, y = data.train.drop(columns="species"), data.train["species"]
    X_test, y_test = data.test.drop(columns="species"), data.test["species"]
    raw = SVM(kernel="rbf").fit(X, y)
    scaled = make_pipeline(StandardScaler(), SVM(kernel="rbf")).fit(X, y)
    return {"raw": raw.score(X_test, y_test), "standardised": scaled.score(X_test, y_test)}


def try_widths(data: Data) -> list[float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import SVM

    columns, accuracies = ["PRF", "FREQ", "PW"], []
    for gamma in [0.01, 0.3, 10]:
        model = make_pipeline(StandardScaler(), SVM(C=1, kernel="rbf", gamma=gamma))
        model.fit(data.train[columns], data.train["emitter"])
        accuracies.append(model.score(data.validation[columns], data.validation["emitter"]))
    return accuracies


def unscaled_widths(data: Data) -> list[float]:
    (X, y), held = ((part.drop(columns="emitter"), part["emitter"]) for part in (data.train, data.validation))
    return [SVM(kernel="rbf", gamma=gamma).fit(X, y).score(*held) for gamma in (0.01, 0.3, 10)]


EXERCISES = [
    ByHand(
        name="widest_street",
        title="The maximum-margin line",
        statement=r"""
            Plot these six invented points. Their hard-margin SVM has exactly two support vectors, one in each
            class. Find them, and give $w$ and $b$, scaled so that $w \cdot x + b$ equals $y$ at both.
        """,
        hint=r"""
            The two support vectors are the closest pair with opposite labels. $w$ is a multiple of the vector from
            the negative row to the positive row, and the score increases by 2 along that vector.
        """,
        generate=draw_separable,
        solution=lambda data: line_of(fitted(data)),
        working=margin_working,
        form=LINE,
        labels=["w₁", "w₂", "b"],
        mistakes={
            "The signs are reversed: $w$ points towards the class +1.": (
                lambda data: line_of(fitted(data), -1)
            ),
            "The boundary is right, but the scale is wrong: the support vectors must have the scores −1 and +1.": (
                unscaled_line
            ),
            "The score increases by 2 between the margin lines, not by 1: double $w$ and $b$.": (
                lambda data: line_of(fitted(data), 0.5)
            ),
            r"The sign of $b$ is wrong: $b = y - w \cdot x$ at a support vector.": (
                lambda data: line_of(fitted(data)) | {"b": -fitted(data).intercept_[0]}
            ),
        },
    ),
    ByHand(
        name="price_of_a_street",
        title="Margin and objective",
        statement=r"""
            Someone proposes the score $f(x) = w \cdot x + b$, with $w$ = `data.w` and $b$ = `data.b`, for
            these invented points. Give its margin (the distance between the margin lines) and its soft-margin
            objective, $\frac{1}{2}\lVert w\rVert^2 + C \sum_i \xi_i$, with $C$ = `data.C` and each slack as
            small as its constraint allows.
        """,
        hint=r"Compute $y\,f(x)$ for each row. The slack is 1 minus that value, or 0 if the result is negative.",
        generate=draw_candidate,
        solution=margin_and_objective,
        working=objective_working,
        form=Record({"margin": Number(decimals=2), "objective": Number(decimals=2)}),
        labels=["margin", "objective"],
        mistakes={
            r"$1/\lVert w\rVert$ is half of the margin, which goes from one margin line to the other.": (
                lambda data: margin_and_objective(data, margin=margin_and_objective(data)["margin"] / 2)
            ),
            "A slack is never negative: a row outside the margin has slack 0.": (
                lambda data: margin_and_objective(data, 1 - signed_scores(data))
            ),
            "A row inside the margin has slack, even when it is on the correct side of the boundary.": (
                lambda data: margin_and_objective(data, (1 - signed_scores(data)) * (signed_scores(data) < 0))
            ),
            "Slack is measured from the margin line of the row's class, not from the boundary.": (
                lambda data: margin_and_objective(data, np.maximum(0, -signed_scores(data)))
            ),
            "The total slack must be multiplied by $C$.": lambda data: margin_and_objective(data, C=1),
        },
    ),
    ByHand(
        name="from_multipliers",
        title="From multipliers to the line",
        statement="""
            A linear SVM was fitted to these invented points with $C$ = `data.C`. The column `alpha` holds its
            multipliers. Recover $w$ and $b$.
        """,
        hint=r"$w = \sum_i \alpha_i y_i x_i$. Which rows must lie exactly on a margin line?",
        generate=draw_multipliers,
        solution=lambda data: line_of(fitted(data, data.C)),
        working=multipliers_working,
        form=LINE,
        labels=["w₁", "w₂", "b"],
        mistakes={
            r"The labels are missing from $w$: each term is $\alpha_i y_i x_i$.": (
                lambda data: from_multipliers(data, signed=False)
            ),
            r"A row with $\alpha = C$ may not be on its margin line. Take $b$ from a row with $0 < \alpha < C$.": (
                lambda data: from_multipliers(data, anchor=data.C)
            ),
            r"A row with $\alpha = 0$ may be outside the margin. Take $b$ from one with $0 < \alpha < C$.": (
                lambda data: from_multipliers(data, anchor=0)
            ),
            r"This puts a support vector on the boundary. Its score is its label: $b = y - w \cdot x$.": (
                lambda data: from_multipliers(data, target=0)
            ),
        },
    ),
    ByHand(
        name="one_smo_step",
        title="One step of SMO",
        statement=r"""
            SMO is fitting a linear hard-margin SVM to three invented points, and the column
            `alpha` holds its current multipliers. Take one step with $i = 3$ and $j = 2$. Give the three
            multipliers after it, in the order of the rows.
        """,
        hint=r"Find $w$, and then $y - w \cdot x$ for each of the two rows. Their difference is the violation.",
        generate=draw_step,
        solution=stepped,
        working=step_working,
        form=ListOf(Number(decimals=3)),
        labels=["α₁", "α₂", "α₃"],
        mistakes={
            "Divide the violation by the squared distance, not by the distance.": (
                lambda data: stepped(data, power=0.5)
            ),
            "The violation is 2 only at the start, when $w = 0$. Compute it from the current $w$.": (
                lambda data: stepped(data, violation=2)
            ),
            r"The product $\alpha_2 y_2$ decreases. Since $y_2 = -1$, the multiplier itself increases.": (
                lambda data: stepped(data, second=-1)
            ),
            r"Both multipliers must change, or $\sum_i \alpha_i y_i$ is no longer 0.": (
                lambda data: stepped(data, second=0)
            ),
        },
    ),
    ByHand(
        name="three_bumps",
        title="A score with the RBF kernel",
        statement=r"""
            An SVM with the kernel $K(x, z) = \exp(-\gamma \lVert x - z\rVert^2)$ and $\gamma$ = `data.gamma`
            has these three invented support vectors, with multipliers `alpha`, and the intercept `data.b`.
            What is the score $f(x)$ of the point `data.x`?
        """,
        hint=r"Compute the squared distances, the kernel values, and then $\sum_i \alpha_i y_i K(x_i, x) + b$.",
        generate=draw_rbf_model,
        solution=on_table(rbf_score),
        working=lambda data: explain(fitted(data, kernel="rbf", gamma=data.gamma), data.x),
        form=Number(decimals=2),
        mistakes={message: on_table(mistake) for message, mistake in RBF_MISTAKES.items()},
    ),
    Implement(
        name="soft_objective",
        only="practice",
        title="The soft-margin objective",
        statement=r"""
            Return $\frac{1}{2}\lVert w\rVert^2 + C \sum_i \xi_i$ for the score $f(x) = w \cdot x + b$, with
            each slack as small as it can be. `X` has a row for each point, and `y` holds −1 and +1.
        """,
        hint="`X @ w + b` gives all the scores, and `np.maximum` compares element by element.",
        generate=draw_objective_call,
        solution=soft_objective,
        form=Number(decimals=4),
        mistakes={
            "A slack is never negative: take the larger of it and 0.": (
                lambda X, y, w, b, C: w @ w / 2 + C * (1 - y * (X @ w + b)).sum()
            ),
            "The slacks are summed, not averaged.": (
                lambda X, y, w, b, C: soft_objective(X, y, w, b, C / len(y))
            ),
            "The length of $w$ must be squared.": (
                lambda X, y, w, b, C: soft_objective(X, y, w, b, C) + (np.linalg.norm(w) - w @ w) / 2
            ),
        },
    ),
    Implement(
        name="rbf_score",
        only="handout",
        title="Predicting with a kernel",
        statement=r"""
            Return the score $f(x)$ of one point `x`, for an SVM with the kernel
            $K(x, z) = \exp(-\gamma \lVert x - z\rVert^2)$. You have its support vectors, their labels `y`
            (−1 and +1), their multipliers `alpha` and the intercept `b`.
        """,
        hint="`vectors - x` subtracts `x` from every row.",
        generate=draw_rbf_call,
        solution=rbf_score,
        form=Number(decimals=4),
        mistakes=RBF_MISTAKES,
    ),
    Analyse(
        name="grams_and_millimetres",
        title="Grams and millimetres",
        statement="""
            `data.train` and `data.test` are your samples of the Palmer penguins. Predict `species` with
            `SVM(kernel="rbf")`, from `dmlib.classification`, with its other settings unchanged. Report two
            accuracies on the **test** rows, from 0 to 1: `"raw"`, with the columns as they are, and
            `"standardised"`, with scikit-learn's `StandardScaler` fitted on the training rows.
        """,
        hint="`make_pipeline(StandardScaler(), SVM(...))` scales new rows as it scaled the training rows.",
        generate=draw_birds,
        solution=compare_units,
        form=Record({"raw": Number(decimals=3), "standardised": Number(decimals=3)}),
        mistakes={
            **measured_on_training_rows(compare_units),
            **error_rates(compare_units),
        },
    ),
    Analyse(
        name="three_widths",
        title="Three values of gamma",
        statement="""
            `data.train` and `data.validation` are your samples of the simulated radar signals. Fit a pipeline
            of `StandardScaler()` and `SVM(C=1, kernel="rbf", gamma=gamma)` to the three attributes of the
            training rows, for `gamma` of 0.01, 0.3 and 10. List the three accuracies on the **validation**
            rows, from 0 to 1, in that order.
        """,
        hint="The class is `emitter`. Fit a new pipeline for each `gamma`, and call its `score`.",
        generate=lambda rng: sample_data(rng, radar(), train=70, validation=200),
        solution=try_widths,
        form=ListOf(Number(decimals=3)),
        labels=["gamma = 0.01", "gamma = 0.3", "gamma = 10"],
        mistakes={
            **measured_on_training_rows(try_widths, "validation"),
            "The columns were not standardised, so PRF alone determines the distances.": unscaled_widths,
        },
    ),
    Explain(
        name="thrown_away",
        only="practice",
        title="Keeping only the support vectors",
        statement="""
            To save space, a colleague deletes every training row that is not a support vector, saying that
            the SVM does not need them. Does fitting again, with the same kernel and $C$ and no rescaling,
            give the same model? And is it still safe if next month they want to try a smaller $C$?
            Give the reason for each answer.
        """,
        hint="What is the multiplier of a deleted row? What happens to the margin when $C$ decreases?",
        model_answer="""
            The deleted rows have multiplier 0. They add nothing to the score, and the solution already
            satisfies their constraints, so it is still optimal. But the set of support vectors depends on the
            settings. A smaller $C$ increases the margin, which can then include rows that were outside it.
            Those rows would have become support vectors, so the model fitted without them is in general
            different.
        """,
        guide=[
            "Says that the model is the same, because the deleted rows have multiplier 0.",
            "Says that a smaller $C$ increases the margin, so that deleted rows would become support vectors.",
        ],
    ),
    Explain(
        name="perfect_in_training",
        only="handout",
        title="No error on the training rows",
        statement="""
            An SVM with the RBF kernel classifies every training row correctly, and nearly all of them are support
            vectors. On new rows it almost always predicts the same class. Use the formula of its score to
            explain both facts, and say what you would change and how you would choose the new setting.
        """,
        hint="What is the score at a point that is far from every support vector?",
        model_answer=r"""
            The value of $\gamma$ is too large for the scale of the columns. At each training row, only its own
            kernel value is far from 0. The row must therefore be a support vector, and its own term gives it
            the correct class. At a new row every kernel value is nearly 0, so the score is nearly $b$, whose
            sign gives one class. I would
            standardise the columns and lower $\gamma$, choosing it together with $C$ on validation rows.
        """,
        guide=[
            r"Says that $\gamma$ is too large for the columns' scale, so each kernel covers only its own row.",
            "Says that at a new row the kernel values are nearly 0 and the score is the intercept.",
            r"Lowers $\gamma$ or standardises, and chooses on rows that were not used for fitting.",
        ],
    ),
]
