"""Exercises on covariance, the Mahalanobis distance, LDA and QDA."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import LinearDiscriminant, QuadraticDiscriminant
from dmlib.datasets import landsat, wine
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.mistakes import each_part, error_rates, measured_on_training_rows
from dmlib.text.notation import decimal, vector
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain
from dmlib.worked.discriminant import boundary_steps, distance_steps
from dmlib.worked.linear_parts import square

TITLE = "Discriminant analysis"

READINGS = ["noise", "heat"]


def draw_motors(rng: RandomState) -> Data:
    """Three good motors and four faulty ones, whose means are whole and whose covariance has one decimal."""
    groups = []
    for size, low in [(3, 3), (4, 5)]:
        offsets = rng.randint(-2, 3, (size - 1, 2))
        groups.append(rng.randint(low, low + 4, 2) + np.vstack([offsets, -offsets.sum(axis=0)]))
    rows = np.vstack(groups)
    scatter = 2 * np.cov(groups[0].T) + 3 * np.cov(groups[1].T)
    require(rows.min() > 0 and scatter.max() < 25.5 and abs(scatter[0, 1]) > 1.5)
    require(np.linalg.det(scatter) > 15.5)
    return Data(table=pd.DataFrame(rows, columns=READINGS).assign(state=["good"] * 3 + ["faulty"] * 4))


def motor_model(data: Data) -> LinearDiscriminant:
    return LinearDiscriminant().fit(data.table[READINGS], data.table["state"])


def pooling_working(data: Data) -> Document:
    table, model = data.table, motor_model(data)
    u, v = (table[READINGS] - table.groupby("state").transform("mean")).round().astype(int).to_numpy().T
    terms = np.column_stack([u, v, u * u, v * v, u * v])
    rows = [[state, *line] for state, line in zip(table["state"], terms, strict=True)]
    return document(
        Step("Step 1. The mean of each class"),
        Table(
            [Text("state"), *READINGS],
            [[c, *mean.round(9)] for c, mean in zip(model.classes_, model.means_, strict=True)],
        ),
        Step("Step 2. The deviations of each row from the mean of its class: $u$ in noise and $v$ in heat"),
        Table(
            [Text("state"), *map(Text, ["$u$", "$v$", "$u^2$", "$v^2$", "$uv$"])],
            [*rows, [Text("sum"), *terms.sum(axis=0)]],
        ),
        Step("Step 3. Divide the sums by $n - K = 7 - 2$"),
        Formula(rf"S = \frac{{1}}{{5}} {square(model.covariance_ * 5)} = {square(model.covariance_)}"),
    )


def average_covariance(data: Data) -> np.ndarray:
    return np.mean([rows[READINGS].cov() for _, rows in data.table.groupby("state")], axis=0)


def draw_covariance(rng: RandomState) -> np.ndarray:
    """Small whole entries, and a determinant that is easy to divide by."""
    while True:
        a, d, b = rng.randint(1, 7), rng.randint(1, 7), rng.choice([-3, -2, -1, 1, 2, 3])
        if a * d - b * b in (1, 2, 4, 5, 8, 10, 16, 20):
            return np.array([[a, b], [b, d]])


def model_with(method: Any, means: list[Any], covariances: list[Any], priors: Any = None) -> Any:
    """A model of classes A and B, fitted on five rows each that have exactly these means and covariances."""
    cross = np.sqrt(2) * np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [0, 0]])
    rows = [mean + cross @ np.linalg.cholesky(S).T for mean, S in zip(means, covariances, strict=True)]
    return method(priors).fit(np.vstack(rows), ["A"] * 5 + ["B"] * 5)


def draw_shared(rng: RandomState) -> Data:
    a, b, x = rng.randint(1, 8, (3, 2))
    require((a != b).any() and np.abs([x - a, x - b]).min() > 0 and np.abs([x - a, x - b]).max() <= 4)
    return Data(mean_A=a.tolist(), mean_B=b.tolist(), S=draw_covariance(rng).tolist(), x=x.tolist())


def shared_model(data: Data) -> LinearDiscriminant:
    return model_with(LinearDiscriminant, [data.mean_A, data.mean_B], [data.S] * 2)


def distances_working(data: Data) -> Document:
    model = shared_model(data)
    steps = distance_steps(model, np.array(data.x), model.squared_distances([data.x])[0])
    return document(inversion(data.S), steps)


def distances_with(data: Data, matrix: Any) -> list[float]:
    """The two quadratic forms with another matrix in the place of the inverse covariance."""
    return [deviation @ matrix @ deviation for deviation in np.subtract(data.x, [data.mean_A, data.mean_B])]


def draw_boundary(rng: RandomState) -> Data:
    a, b = rng.randint(1, 8, (2, 2))
    S = draw_covariance(rng)
    require((a != b).all() and np.linalg.det(S) < 10.5)
    return Data(
        mean_A=a.tolist(), mean_B=b.tolist(), S=S.tolist(), prior_B=rng.choice([1, 2, 3, 4, 7, 8]) / 10
    )


def boundary(data: Data, matrix: Any = None, prior: float = 1, middle: float = 0.5) -> dict[str, Any]:
    """The lesson's formulas, with one option for each common mistake."""
    w = (np.linalg.inv(data.S) if matrix is None else matrix) @ np.subtract(data.mean_B, data.mean_A)
    odds = np.log(data.prior_B / (1 - data.prior_B))
    return {"w": w, "b": prior * odds - middle * w @ np.add(data.mean_A, data.mean_B)}


def boundary_model(data: Data) -> LinearDiscriminant:
    priors = [1 - data.prior_B, data.prior_B]
    return model_with(LinearDiscriminant, [data.mean_A, data.mean_B], [data.S] * 2, priors)


def boundary_working(data: Data) -> Document:
    model = boundary_model(data)
    return document(
        inversion(data.S),
        Text(
            "The mean of B minus the mean of A is {difference}. The midpoint of the means is {midpoint}. "
            "The logarithm of $P(B)/P(A)$ is {logarithm}.",
            difference=vector(model.means_[1] - model.means_[0]),
            midpoint=vector(model.means_.mean(axis=0)),
            logarithm=decimal(np.log(model.priors_[1] / model.priors_[0])),
        ),
        boundary_steps(model),
    )


def fitted_boundary(data: Data) -> dict[str, Any]:
    """The difference of the two scores is w·x + b, so its values at three points determine w and b."""
    at_origin, *at_units = boundary_model(data).scores([[0, 0], [1, 0], [0, 1]]) @ [-1, 1]
    return {"w": np.round(at_units - at_origin, 9), "b": at_origin}


def inversion(S: list[list[int]], symbol: str = "S") -> Formula:
    (a, b), (_, d) = S
    factor = "" if a * d - b * b == 1 else rf"\frac{{1}}{{{a * d - b * b}}} "
    return Formula(f"{symbol}^{{-1}} = {factor}{square(np.array([[d, -b], [-b, a]]))}")


def draw_qda(rng: RandomState) -> Data:
    x = rng.randint(3, 8, 2)
    a, b = x + rng.randint(-2, 3, (2, 2))
    require((a != x).any() and (b != x).any())
    S_A, S_B = draw_covariance(rng).tolist(), draw_covariance(rng).tolist()
    prior = rng.choice([2, 3, 4, 6, 7, 8]) / 10
    data = Data(mean_A=a.tolist(), S_A=S_A, mean_B=b.tolist(), S_B=S_B, prior_B=prior, x=x.tolist())
    require(0.1 < qda_formula(data) < 0.9)
    return data


def qda_model(data: Data) -> QuadraticDiscriminant:
    priors = [1 - data.prior_B, data.prior_B]
    return model_with(QuadraticDiscriminant, [data.mean_A, data.mean_B], [data.S_A, data.S_B], priors)


def qda_formula(data: Data, prior: float = 1, size: float = 0.5, distance: float = 0.5) -> float:
    """The posterior of B, with a factor on each of the score's three terms."""
    deviations, covariances = np.subtract(data.x, [data.mean_A, data.mean_B]), [data.S_A, data.S_B]
    squared = np.array(
        [
            deviation @ np.linalg.solve(S, deviation)
            for deviation, S in zip(deviations, covariances, strict=True)
        ]
    )
    logs = prior * np.log([1 - data.prior_B, data.prior_B]) - size * np.log(np.linalg.det(covariances))
    a, b = np.exp(logs - distance * squared)
    return b / (a + b)


def mahalanobis(x: np.ndarray, rows: np.ndarray) -> float:
    """The Mahalanobis distance from x to the mean of the rows."""
    deviation = x - rows.mean(axis=0)
    return np.sqrt(deviation @ np.linalg.solve(np.cov(rows, rowvar=False), deviation))


def draw_rows(rng: RandomState) -> tuple[np.ndarray, np.ndarray]:
    p = rng.randint(2, 4)
    x, rows = rng.randint(0, 10, p), rng.randint(0, 10, (p + 3, p))
    require(np.linalg.det(np.cov(rows.T)) > 1.1 and mahalanobis(x, rows) > 0.1)
    return x, rows


def fisher_ratio(w: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    """Fisher's criterion J for the direction w, given the rows of two classes."""
    a, b = first @ w, second @ w
    pooled = (((a - a.mean()) ** 2).sum() + ((b - b.mean()) ** 2).sum()) / (len(a) + len(b) - 2)
    return (b.mean() - a.mean()) ** 2 / pooled


def draw_direction(rng: RandomState) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    p = rng.randint(2, 4)
    w, first, second = (
        rng.choice([-2, -1, 1, 2], p),
        rng.randint(0, 6, (3, p)),
        rng.randint(3, 10, (rng.randint(4, 6), p)),
    )
    require(np.ptp(first @ w) > 0 and fisher_ratio(w, first, second) > 0.1)
    return w, first, second


def ratio_over(variance: Any) -> Any:
    """Fisher's criterion with another denominator, which is a function of the two classes' projections."""
    return lambda w, first, second: (
        ((second @ w).mean() - (first @ w).mean()) ** 2 / variance(first @ w, second @ w)
    )


def few_of_each(rng: RandomState, table: pd.DataFrame, target: str, size: int, others: int) -> Data:
    """A training sample with ``size`` rows of each class, and a validation sample from the rest."""
    shuffled = table.iloc[rng.permutation(len(table))]
    chosen = shuffled.groupby(target).cumcount() < size
    return Data(
        train=shuffled[chosen].reset_index(drop=True),
        validation=shuffled[~chosen][-others:].reset_index(drop=True),
    )


def draw_pixels(rng: RandomState) -> Data:
    data = few_of_each(rng, landsat().drop(columns="split"), "cover", 8, 200)
    require(all(np.linalg.det(rows.cov(numeric_only=True)) > 1 for _, rows in data.train.groupby("cover")))
    return data


def analyse_pixels(data: Data) -> dict[str, list[float]]:
    from dmlib.classification import LinearDiscriminant, QuadraticDiscriminant

    bands = ["green", "red", "nir1", "nir2"]
    parts = [(part[bands], part["cover"]) for part in (data.train, data.validation)]
    lda = LinearDiscriminant().fit(*parts[0])
    qda = QuadraticDiscriminant().fit(*parts[0])
    return {
        "lda": [lda.score(X, y) for X, y in parts],
        "qda": [qda.score(X, y) for X, y in parts],
    }


def analyse_wines(data: Data) -> list[float]:
    from dmlib.classification import QuadraticDiscriminant

    X, y = data.train.drop(columns="cultivar"), data.train["cultivar"]
    models = [QuadraticDiscriminant(shrinkage=a).fit(X, y) for a in (0.01, 0.5, 1)]
    return [m.score(data.validation[X.columns], data.validation["cultivar"]) for m in models]


def wines_by_lda(data: Data) -> list[float]:
    X, y = data.train.drop(columns="cultivar"), data.train["cultivar"]
    models = (LinearDiscriminant(shrinkage=amount).fit(X, y) for amount in (0.01, 0.5, 1))
    return [model.score(data.validation[X.columns], data.validation["cultivar"]) for model in models]


EXERCISES = [
    ByHand(
        name="pooled_covariance",
        title="The pooled covariance",
        statement="""
            The table gives two measurements of seven invented motors. Compute LDA's pooled covariance matrix,
            with divisor $n - K$. Give it row by row, with `noise` first and `heat` second.
        """,
        hint="The means are whole numbers. Subtract from each row the mean of its own class.",
        generate=draw_motors,
        solution=lambda data: motor_model(data).covariance_,
        working=pooling_working,
        form=ListOf(ListOf(Number(decimals=2))),
        labels=["variance of noise", "covariance, row 1", "covariance, row 2", "variance of heat"],
        mistakes={
            "The sums were divided by $n$. Two means were estimated, so divide by $n - 2$.": (
                lambda data: motor_model(data).covariance_ * 5 / 7
            ),
            "The sums were divided by $n - 1$. Each class has a mean of its own, so divide by $n - 2$.": (
                lambda data: motor_model(data).covariance_ * 5 / 6
            ),
            "These deviations are from the overall mean: subtract from each row the mean of its own class.": (
                lambda data: data.table[READINGS].cov()
            ),
            "This is the simple mean of the two matrices. The classes differ in size: weight by $n_c - 1$.": (
                average_covariance
            ),
        },
    ),
    ByHand(
        name="two_distances",
        title="Two Mahalanobis distances",
        statement="""
            Classes A and B have the means below, and the same covariance matrix `data.S`. Compute the
            **squared** Mahalanobis distance from the point `data.x` to each mean. Give the distance to A
            first. Keep the inverse of the matrix in fractions.
        """,
        hint="To invert $S$, exchange its diagonal entries, change the other signs, and divide by the determinant.",
        generate=draw_shared,
        solution=lambda data: shared_model(data).squared_distances([data.x])[0],
        working=distances_working,
        form=ListOf(Number(decimals=2)),
        labels=["to the mean of A", "to the mean of B"],
        mistakes={
            "These are squared Euclidean distances: put $S^{-1}$ between the two deviations.": (
                lambda data: distances_with(data, np.eye(2))
            ),
            "This multiplies by $S$ itself: use its inverse.": lambda data: distances_with(data, data.S),
            "This divides by the variances but ignores the covariance: invert the whole matrix.": (
                lambda data: distances_with(data, np.diag(1 / np.diag(data.S)))
            ),
            "The entries outside the diagonal change sign in the inverse.": (
                lambda data: distances_with(data, np.linalg.inv(data.S) * [[1, -1], [-1, 1]])
            ),
            "These are the distances. The question asks for their squares.": (
                lambda data: np.sqrt(distances_with(data, np.linalg.inv(data.S)))
            ),
        },
    ),
    ByHand(
        name="lda_boundary",
        title="The equation of the boundary",
        statement=r"""
            LDA has found the two means below and the pooled covariance `data.S`. The prior of class B is
            `data.prior_B`. Find the weights $w$ and the intercept $b$ for which the difference of the scores
            is $\delta_B - \delta_A = w \cdot x + b$. Use natural logarithms.
        """,
        hint="Compute $w$ from the difference of the means. Then compute $b$ from their midpoint and the priors.",
        generate=draw_boundary,
        solution=fitted_boundary,
        working=boundary_working,
        form=Record({"w": ListOf(Number(decimals=2)), "b": Number(decimals=2)}),
        labels=["w₁", "w₂", "b"],
        mistakes={
            "This $w$ is the difference of the means: multiply it by $S^{-1}$.": lambda data: boundary(
                data, np.eye(2)
            ),
            "This multiplies by $S$ itself: use its inverse.": lambda data: boundary(data, np.array(data.S)),
            "The priors are missing from $b$: add the logarithm of P(B)/P(A).": (
                lambda data: boundary(data, prior=0)
            ),
            "The ratio of the priors is inverted: it must be P(B)/P(A).": lambda data: boundary(
                data, prior=-1
            ),
            "This uses the sum of the means: divide it by 2 to obtain the midpoint.": (
                lambda data: boundary(data, middle=1)
            ),
            "Every sign is reversed: subtract the score of A from the score of B.": each_part(
                boundary, np.negative
            ),
        },
    ),
    ByHand(
        name="qda_posterior",
        title="A posterior with QDA",
        statement="""
            QDA has found a mean and a covariance matrix $S$ for each of the classes A and B. The prior of B
            is `data.prior_B`. What is the posterior of B, from 0 to 1, at the point `data.x`?
        """,
        hint="Each score has three terms: the prior, the determinant and the squared distance. Keep 4 decimals.",
        generate=draw_qda,
        solution=lambda data: qda_model(data).predict_proba([data.x])[0, 1],
        working=lambda data: document(
            inversion(data.S_A, "S_A"), inversion(data.S_B, "S_B"), explain(qda_model(data), data.x)
        ),
        form=Number(decimals=3),
        mistakes={
            "The determinants are missing. In QDA they differ between the classes, so they do not cancel.": (
                lambda data: qda_formula(data, size=0)
            ),
            "The logarithm of the determinant must be divided by 2.": lambda data: qda_formula(data, size=1),
            "The squared distance must be divided by 2.": lambda data: qda_formula(data, distance=1),
            "The priors are missing: add the logarithm of each to its score.": (
                lambda data: qda_formula(data, prior=0)
            ),
            "This is the posterior of A.": lambda data: 1 - qda_formula(data),
        },
    ),
    Implement(
        name="mahalanobis",
        only="practice",
        title="The Mahalanobis distance",
        statement="""
            `rows` is an array with one observation in each row, and `x` is one more observation. Return the
            Mahalanobis distance (not its square) from `x` to the mean of `rows`. Use their covariance matrix,
            with divisor $n - 1$.
        """,
        hint="`np.cov` takes the attributes as rows, unless you pass `rowvar=False`.",
        generate=draw_rows,
        solution=mahalanobis,
        form=Number(decimals=4),
        mistakes={
            "This is the squared distance: take its square root.": lambda x, rows: mahalanobis(x, rows) ** 2,
            "The covariance was divided by $n$: divide by $n - 1$.": (
                lambda x, rows: mahalanobis(x, rows) * np.sqrt(len(rows) / (len(rows) - 1))
            ),
            "This only standardises each attribute: use the covariances too.": (
                lambda x, rows: np.linalg.norm((x - rows.mean(axis=0)) / rows.std(axis=0, ddof=1))
            ),
        },
    ),
    Implement(
        name="fisher_ratio",
        only="handout",
        title="Fisher's criterion",
        statement=r"""
            The arrays `first` and `second` contain the rows of two classes. Project each row $x$ to
            $z = w \cdot x$. Return Fisher's criterion: the squared difference between the two class means of
            $z$, divided by the pooled variance of $z$, whose divisor is $n - 2$.
        """,
        hint="`first @ w` projects a whole class. After that there is only one attribute, and no matrix.",
        generate=draw_direction,
        solution=fisher_ratio,
        form=Number(decimals=4),
        mistakes={
            "This uses the variance of all the rows together: subtract from each row the mean of its class.": (
                ratio_over(lambda a, b: np.r_[a, b].var(ddof=1))
            ),
            "This averages the two variances equally: weight each by $n_c - 1$.": (
                ratio_over(lambda a, b: (a.var(ddof=1) + b.var(ddof=1)) / 2)
            ),
            "The pooled variance was divided by $n$: divide by $n - 2$.": (
                ratio_over(lambda a, b: np.r_[a - a.mean(), b - b.mean()].var())
            ),
        },
    ),
    Analyse(
        name="small_survey",
        title="Overfitting a small sample",
        statement="""
            `data.train` is your sample of eight Landsat pixels of each `cover`. Fit `LinearDiscriminant()` and
            `QuadraticDiscriminant()`, from `dmlib.classification`, on its four bands. For each model, report two
            accuracies from 0 to 1: first on `data.train`, then on `data.validation`.
        """,
        hint="Fit each model once, on the training rows, and call `score` twice.",
        generate=draw_pixels,
        solution=analyse_pixels,
        form=Record({"lda": ListOf(Number(decimals=3)), "qda": ListOf(Number(decimals=3))}),
        labels=["LDA, training", "LDA, validation", "QDA, training", "QDA, validation"],
        mistakes={
            "The order is reversed: the training accuracy comes first.": each_part(analyse_pixels, np.flip),
            **error_rates(analyse_pixels),
        },
    ),
    Analyse(
        name="shrunk_wines",
        title="More attributes than rows",
        statement="""
            `data.train` has 13 chemical measurements of only six wines of each `cultivar`, so QDA cannot be
            fitted without shrinkage. Fit `QuadraticDiscriminant` with a shrinkage of 0.01, 0.5 and 1, and report the
            three accuracies on `data.validation`, from 0 to 1, in that order.
        """,
        hint="The parameter is called `shrinkage`. Do not include the column `cultivar` in `X`.",
        generate=lambda rng: few_of_each(rng, wine(), "cultivar", 6, 100),
        solution=analyse_wines,
        form=ListOf(Number(decimals=3)),
        labels=["shrinkage 0.01", "shrinkage 0.5", "shrinkage 1"],
        mistakes={
            **measured_on_training_rows(analyse_wines, "validation"),
            "These come from LDA: use QDA, which has one covariance matrix for each class.": wines_by_lda,
        },
    ),
    Explain(
        name="useless_alone",
        only="practice",
        title="An attribute with equal class means",
        statement="""
            A clinic classifies children as normal or underweight, from their age and body mass. The two classes
            have the same distribution of ages, so a colleague wants to remove that column before fitting LDA.
            Explain what would be lost, and whether Gaussian naive Bayes would lose it too.
        """,
        hint="Draw the two classes in the plane of age and mass. How much do they overlap in mass alone?",
        model_answer="""
            Within each class, mass increases with age. In mass alone the classes overlap, because an older
            underweight child can be heavier than a younger normal child. LDA uses the covariance to compare a
            child's mass with the mass expected at that age. Naive Bayes sets that covariance to zero. Age then has
            the same likelihood in both classes and cancels, so naive Bayes loses nothing if age is removed.
        """,
        guide=[
            "Says that age is correlated with mass within the classes, and that LDA uses it to adjust the mass.",
            "Says that naive Bayes ignores the covariance, so it gains nothing from age.",
        ],
    ),
    Explain(
        name="perfect_in_training",
        only="handout",
        title="No errors on the training rows",
        statement="""
            With 10 attributes and 12 rows in each of three classes, a colleague finds that QDA classifies all
            the training rows correctly and LDA only 89% of them. The colleague concludes that QDA is better.
            Explain why this conclusion is not justified, how you would choose, and how QDA could be improved.
        """,
        hint="How many covariance entries does each model estimate, and from how many rows?",
        model_answer="""
            QDA estimates 55 covariance entries for each class from only 12 rows, so it can fit the random
            variation of the sample. It overfits, and its training accuracy says little about new rows. LDA estimates
            one matrix from all 36 rows. I would compare the models on separate validation rows, and include
            QDA with several amounts of shrinkage, which makes its estimates less variable.
        """,
        guide=[
            "Links QDA's many parameters and few rows to overfitting, which training accuracy cannot reveal.",
            "Compares on validation rows or by cross-validation, and proposes shrinkage.",
        ],
    ),
]
