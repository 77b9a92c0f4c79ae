"""Exercises on least squares, odds and logistic regression."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.special import expit, logit

from dmlib.classification import LeastSquaresClassifier, LogisticRegression
from dmlib.datasets import churn, penguins
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.mistakes import FromAnswer, each_part
from dmlib.exercises.sampling import sample_data, sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document, explain
from dmlib.worked.logistic import first_newton_step

TITLE = "Logistic regression"


def draw_parts(rng: RandomState) -> Data:
    """Five parts with a whole mean age, whose classes overlap, so that the likelihood has a maximum."""
    age = np.sort(rng.choice(np.arange(1, 12), 5, replace=False))
    failed = rng.permutation(5) < rng.randint(2, 4)
    require(age.sum() % 5 == 0 and age[failed].min() < age[~failed].max())
    require(age[failed].mean() > age[~failed].mean() + 1)
    return Data(table=pd.DataFrame({"age": age, "failed": np.where(failed, "yes", "no")}))


def fitted(model: Any, data: Data) -> Any:
    return model.fit(data.table[["age"]], data.table["failed"])


def line(data: Data, coding: str = "-1/+1", threshold: float = 0, sign: int = 1) -> dict[str, float]:
    """The least-squares line and its boundary; each setting other than the default gives a common mistake."""
    model = fitted(LeastSquaresClassifier(coding), data)
    b, w = sign * model.intercept_[0], sign * model.coef_[0, 0]
    return {"b": b, "w": w, "boundary": (threshold - b) / w}


def line_working(data: Data) -> Document:
    return document(
        explain(fitted(LeastSquaresClassifier("-1/+1"), data)),
        Step("Step 4. Find where the line crosses the threshold, 0"),
        Formula(f"-b / w = {decimal(line(data)['boundary'])}"),
    )


def first_step(data: Data) -> np.ndarray:
    return fitted(LogisticRegression(), data).path_[1, 0]


def step_working(data: Data) -> Document:
    return document(
        first_newton_step(fitted(LogisticRegression(), data)),
        Text("We started from zero, so the step is equal to the new $(b, w)$."),
    )


def step_by_diagonal(data: Data) -> np.ndarray:
    model = fitted(LogisticRegression(), data)
    return model.first_gradient_ / model.first_information_.diagonal()


def draw_landing(rng: RandomState) -> Data:
    data = Data(
        b=-rng.randint(30, 60) / 10,
        w_wind=rng.randint(8, 21) / 100,
        w_night=rng.randint(4, 13) / 10,
        wind=rng.randint(8, 31),
    )
    require(0.2 < abs(landing_sum(data)) < 2.5)
    return data


def landing_sum(data: Data) -> float:
    return round(data.b + data.w_wind * data.wind + data.w_night, 9)


def landing_working(data: Data) -> Document:
    z = landing_sum(data)
    return document(
        Step("Step 1. The weighted sum is the log-odds"),
        Formula(rf"z = {data.b} + {data.w_wind} \cdot {data.wind} + {data.w_night} \cdot 1 = {decimal(z)}"),
        Step("Step 2. Apply the logistic function"),
        Formula(rf"q = \frac{{1}}{{1 + e^{{{decimal(-z)}}}}} = {decimal(expit(z))}"),
    )


def draw_change(rng: RandomState) -> Data:
    return Data(risk=rng.randint(2, 9) / 20, w=rng.randint(15, 46) / 100, more=rng.randint(2, 5))


def risk_after(data: Data, odds_ratio: float) -> float:
    return expit(logit(data.risk) + np.log(odds_ratio))


def change_working(data: Data) -> Document:
    odds, factor = data.risk / (1 - data.risk), np.exp(data.w * data.more)
    after = decimal(odds * factor)
    return document(
        Step("Step 1. Convert the probability into odds"),
        Formula(rf"\frac{{{data.risk}}}{{1 - {data.risk}}} = {decimal(odds)}"),
        Step("Step 2. Each late payment multiplies the odds by $e^w$"),
        Formula(rf"{decimal(odds)} \cdot e^{{{data.more} \cdot {data.w}}} = {after}"),
        Step("Step 3. Convert the new odds into a probability"),
        Formula(rf"\frac{{{after}}}{{1 + {after}}} = {decimal(risk_after(data, factor))}"),
        Text("The first probability already includes the intercept and the other attributes."),
    )


def log_likelihood(b: float, w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The log-likelihood of the intercept b and the weights w, for rows X with classes y."""
    q = 1 / (1 + np.exp(-(b + X @ w)))
    return np.sum(y * np.log(q) + (1 - y) * np.log(1 - q))


def draw_candidate(rng: RandomState) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    n, p = rng.randint(4, 7), rng.randint(1, 3)
    y = (rng.permutation(n) < 2).astype(int)
    return rng.randint(-15, 16) / 10, rng.randint(-9, 10, p) / 10, rng.randint(-3, 4, (n, p)), y


def newton_update(beta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights after one Newton step from beta. The first column of X is all ones."""
    q = 1 / (1 + np.exp(-X @ beta))
    information = X.T * (q * (1 - q)) @ X
    return beta + np.linalg.solve(information, X.T @ (y - q))


def draw_state(rng: RandomState) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n, p = rng.randint(5, 7), rng.randint(1, 3)
    X = np.column_stack([np.ones(n, dtype=int), rng.randint(-3, 4, (n, p))])
    require(np.linalg.det(X.T @ X) > 30.5)
    return rng.randint(-5, 6, p + 1) / 10, X, (rng.permutation(n) < 3).astype(int)


def analyse_tenure(data: Data) -> dict[str, float]:
    from dmlib.classification import LogisticRegression

    X = data.table[["monthly_charges"]].assign(years=data.table["tenure"] / 12)
    row = LogisticRegression().fit(X, data.table["churn"]).summary().loc["years"]
    return {"odds_ratio": row["odds ratio"], "low": row["low"], "high": row["high"]}


def ratio_for_years(answer: dict[str, float], power: float) -> dict[str, float]:
    """The odds ratio for a change of ``power`` years, and the limits of its interval."""
    low, middle, high = sorted(value**power for value in answer.values())
    return {"odds_ratio": middle, "low": low, "high": high}


BILL = ["bill_length_mm", "bill_depth_mm"]


def draw_bills(rng: RandomState) -> Data:
    birds = penguins()[[*BILL, "species"]].dropna()
    (table,) = sample_rows(rng, birds[birds["species"] != "Chinstrap"], 40)
    require(table["species"].value_counts().between(12, 28).all())
    bird = pd.DataFrame([[rng.randint(435, 466) / 10, rng.randint(155, 169) / 10]], columns=BILL)
    return Data(table=table, bird=bird)


def analyse_bills(data: Data) -> list[float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import LogisticRegression

    X, y = data.table[data.bird.columns], data.table["species"]
    models = [make_pipeline(StandardScaler(), LogisticRegression(C=C)) for C in (0.01, 1, 100)]
    return [model.fit(X, y).predict_proba(data.bird)[0, 1] for model in models]


def unscaled_bills(data: Data) -> list[float]:
    models = (LogisticRegression(C).fit(data.table[BILL], data.table["species"]) for C in (0.01, 1, 100))
    return [model.predict_proba(data.bird)[0, 1] for model in models]


EXERCISES = [
    ByHand(
        name="signed_line",
        title="Classifying by least squares",
        statement=r"""
            The table gives the age, in years, of five invented parts, and whether each failed a test. Code
            "yes" as $+1$ and "no" as $-1$, and fit $b + w \cdot \text{age}$ by least squares. Give $b$, $w$, and
            the age at which the predicted class changes. Keep $w$ as a fraction until the end.
        """,
        hint="The mean age is a whole number. Compute the deviations from that mean.",
        generate=draw_parts,
        solution=line,
        working=line_working,
        form=Record({"b": Number(decimals=2), "w": Number(decimals=2), "boundary": Number(decimals=1)}),
        labels=["b", "w", "age at the boundary"],
        mistakes={
            "This is the line of the 0/1 coding. Its boundary is the same, but $b$ and $w$ are not.": (
                lambda data: line(data, "0/1", threshold=0.5)
            ),
            "The line is correct, but the threshold of this coding is 0, not 1/2.": (
                lambda data: line(data, threshold=0.5)
            ),
            "The codes are reversed. A part that failed has the code $+1$.": lambda data: line(data, sign=-1),
        },
    ),
    ByHand(
        name="go_around",
        title="From weights to a probability",
        statement="""
            An invented logistic regression gives the probability that a pilot aborts a landing. Its intercept
            is `data.b`. The crosswind (*vento cruzado*), in knots, has the weight `data.w_wind`. A dummy
            variable that is 1 at night has the weight `data.w_night`. What is the probability, from 0 to 1,
            **at night** with a crosswind of `data.wind` knots?
        """,
        hint="The weighted sum is the log-odds. The logistic function converts it into a probability.",
        generate=draw_landing,
        solution=lambda data: expit(landing_sum(data)),
        working=landing_working,
        form=Number(decimals=3),
        mistakes={
            "This is the log-odds $z$. Apply the logistic function to it.": landing_sum,
            "These are the odds, $e^z$. Divide them by 1 plus the odds.": (
                lambda data: np.exp(landing_sum(data))
            ),
            "This is the probability of the other class. The denominator has $e^{-z}$, with a minus sign.": (
                lambda data: expit(-landing_sum(data))
            ),
            "This is the probability during the day. Add the weight of the dummy variable.": (
                lambda data: expit(landing_sum(data) - data.w_night)
            ),
        },
    ),
    ByHand(
        name="late_payments",
        title="Applying an odds ratio",
        statement="""
            In an invented logistic regression of default, the number of late payments has the coefficient
            `data.w`. The model gives one customer a probability of default of `data.risk`. What probability,
            from 0 to 1, does it give to a customer who has `data.more` more late payments, and is equal in
            all the other attributes?
        """,
        hint="Convert the probability into odds, apply the odds ratio, and convert the result into a probability.",
        generate=draw_change,
        solution=lambda data: risk_after(data, np.exp(data.w * data.more)),
        working=change_working,
        form=Number(decimals=3),
        mistakes={
            "The odds ratio multiplies the odds, not the probability. Convert the probability into odds first.": (
                lambda data: data.risk * np.exp(data.w * data.more)
            ),
            "These are the new odds. Convert them into a probability.": (
                lambda data: data.risk / (1 - data.risk) * np.exp(data.w * data.more)
            ),
            "This is the result for only one more late payment.": lambda data: risk_after(
                data, np.exp(data.w)
            ),
            "Each late payment multiplies the odds again. For $n$ payments the factor is $e^{nw}$, not $n e^w$.": (
                lambda data: risk_after(data, data.more * np.exp(data.w))
            ),
        },
    ),
    ByHand(
        name="first_newton_step",
        title="One step of Newton's method",
        statement="""
            For these five invented parts, fit a logistic regression of `failed` on `age`, with $y = 1$ for
            "yes" and no penalty. Start from $b = 0$ and $w = 0$, and take **one** Newton step. Give the new
            $b$ and $w$, in that order.
        """,
        hint="Every probability starts at 1/2. Find the vector $g$ and the matrix $H$, and solve $Hs = g$.",
        generate=draw_parts,
        solution=first_step,
        working=step_working,
        form=ListOf(Number(decimals=2)),
        labels=["b", "w"],
        mistakes={
            "This is the gradient. Multiply it by the inverse of $H$.": (
                lambda data: fitted(LogisticRegression(), data).first_gradient_
            ),
            "The factor $q(1 - q) = 1/4$ is missing from $H$.": lambda data: first_step(data) / 4,
            "The factor in $H$ is $q(1 - q) = 1/4$, not 1/2.": lambda data: first_step(data) / 2,
            "The signs are reversed. The gradient uses $y - q$, and the step is added.": (
                lambda data: -first_step(data)
            ),
            "This divides by only the diagonal of $H$. Solve the two equations together.": step_by_diagonal,
        },
    ),
    Implement(
        name="log_likelihood",
        only="practice",
        title="The log-likelihood",
        statement="""
            `X` is an array with one observation in each row, and `y` holds their classes as 0 or 1. Return the
            log-likelihood, in natural logarithms, of the logistic model with intercept `b` and weights `w`.
        """,
        hint="A row of class 1 adds the logarithm of $q$, and a row of class 0 adds the logarithm of $1 - q$.",
        generate=draw_candidate,
        solution=log_likelihood,
        form=Number(decimals=4),
        mistakes={
            "This counts only the rows of class 1. Each other row adds the logarithm of $1 - q$.": (
                lambda b, w, X, y: y @ np.log(expit(b + X @ w))
            ),
            "This is the mean over the rows. The log-likelihood is the sum.": (
                lambda b, w, X, y: log_likelihood(b, w, X, y) / len(y)
            ),
            "The intercept is missing from the weighted sum.": lambda b, w, X, y: log_likelihood(0, w, X, y),
            "The classes are reversed. Check the minus sign in $e^{-z}$.": (
                lambda b, w, X, y: log_likelihood(b, w, X, 1 - y)
            ),
        },
    ),
    Implement(
        name="newton_update",
        only="handout",
        title="A Newton step from any weights",
        statement="""
            `X` is an array with one observation in each row, and its first column is already all ones. `y` holds
            the classes as 0 or 1. Return the weights of the logistic regression after one full Newton step from
            `beta`, with no penalty.
        """,
        hint="When the weights are not zero, each row has its own $q$, and its own factor $q(1 - q)$ in $H$.",
        generate=draw_state,
        solution=newton_update,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "This is only the step. Add it to `beta`.": lambda beta, X, y: newton_update(beta, X, y) - beta,
            "The sign of the step is reversed. The gradient uses $y - q$, and the step is added.": (
                lambda beta, X, y: 2 * beta - newton_update(beta, X, y)
            ),
            "Each row's term in $H$ needs its factor $q(1 - q)$.": (
                lambda beta, X, y: beta + np.linalg.solve(X.T @ X, X.T @ (y - expit(X @ beta)))
            ),
        },
    ),
    Analyse(
        name="loyal_year",
        title="An odds ratio and its interval",
        statement="""
            `data.table` is your sample of the churn data, with `tenure` in months. Fit `LogisticRegression()`,
            from `dmlib.classification`, on both attributes. Report the odds ratio of leaving for one more
            **year** of tenure at the same monthly charge, and the two limits of its 95% interval.
        """,
        hint="Convert the tenure to years before fitting, and read `model.summary()`.",
        generate=lambda rng: sample_data(rng, churn()[["tenure", "monthly_charges", "churn"]], table=400),
        solution=analyse_tenure,
        form=Record(dict.fromkeys(["odds_ratio", "low", "high"], Number(decimals=3))),
        mistakes={
            "This is the result for one month. Divide the tenure by 12 before fitting.": (
                FromAnswer(analyse_tenure, lambda answer, _: ratio_for_years(answer, 1 / 12))
            ),
            "This is the odds ratio of staying. The question is about leaving.": (
                FromAnswer(analyse_tenure, lambda answer, _: ratio_for_years(answer, -1))
            ),
            "This is the coefficient and its interval. Take the exponential of each.": (
                each_part(analyse_tenure, np.log)
            ),
            "The monthly charge is missing from the model. Fit it on both attributes.": (
                lambda data: analyse_tenure(Data(table=data.table.assign(monthly_charges=0)))
            ),
        },
    ),
    Analyse(
        name="penalised_bills",
        title="The effect of the penalty",
        statement="""
            In your sample `data.table`, the bill measurements separate Adelie and Gentoo penguins, perfectly
            or almost perfectly.
            Standardise the two measurements with scikit-learn's `StandardScaler`, and fit `dmlib`'s
            `LogisticRegression` with $C$ = 0.01, 1 and 100. For each, in that order, give the probability that
            the invented bird `data.bird` is a Gentoo.
        """,
        hint="`make_pipeline(StandardScaler(), LogisticRegression(C=C))` also scales the new bird for you.",
        generate=draw_bills,
        solution=analyse_bills,
        form=ListOf(Number(decimals=3)),
        labels=["C = 0.01", "C = 1", "C = 100"],
        mistakes={
            "The measurements were not standardised, and a penalty depends on the units.": unscaled_bills,
            "These are the probabilities of Adelie. The columns are in the order of `classes_`.": (
                FromAnswer(analyse_bills, lambda answer, _: 1 - np.array(answer))
            ),
        },
    ),
    Explain(
        name="changing_sign",
        only="practice",
        title="A coefficient changes sign",
        statement="""
            In a logistic regression of late arrival on the airline alone, airline A has an odds ratio of 1.6.
            When a dummy variable for "departs from an airport with frequent fog" is added, that odds ratio
            becomes 0.7. How can both results be correct? Which should a passenger use, if the airport is
            already chosen?
        """,
        hint="Which attributes are equal in each comparison? From which airports do many of A's flights depart?",
        model_answer="""
            This is confounding. Fog causes delays, and A departs from airports with fog more often than the
            other airlines. The first ratio compares all of A's flights with all the other flights, so it
            includes the effect of the airport. The second compares flights from the same kind of airport, and
            there A is late less often. The passenger's airport is fixed, so the passenger should use the
            second ratio, which favours A.
        """,
        guide=[
            "Says that the airport is associated both with the airline and with late arrival.",
            "Says that the passenger should use the second ratio, which compares flights from similar airports.",
        ],
    ),
    Explain(
        name="huge_coefficient",
        only="handout",
        title="A very large odds ratio",
        statement="""
            In a table of 5000 loans, only three were made to astronomers, and all three defaulted. A logistic
            regression without a penalty gives the dummy variable "astronomer" an odds ratio of many millions, and
            it increases if the program takes more steps. Explain why this happens, whether the number is
            reliable, and what to do.
        """,
        hint="What happens to the likelihood of those three rows, and of all the others, as that weight increases?",
        model_answer="""
            This is separation. Increasing that weight brings the three probabilities closer to 1, and affects
            no other row. The likelihood therefore always increases, and has no maximum. The number depends
            only on when the program stopped, and three loans cannot show that default is certain. A penalty
            (a finite C) gives a finite weight. We can also merge the rare category with a larger one.
        """,
        guide=[
            "Explains that the likelihood always increases with the weight, so the reported value is arbitrary.",
            "Proposes a penalty, or merging the rare category.",
        ],
    ),
]
