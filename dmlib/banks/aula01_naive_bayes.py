"""Exercises on Bayes' theorem and naive Bayes."""

import math

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import NaiveBayes
from dmlib.datasets import churn, penguins
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.mistakes import error_rates, fitted_on_test_rows, measured_on_training_rows
from dmlib.exercises.sampling import invent_cases, sample_data, sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document, explain

TITLE = "Naive Bayes"


def draw_alarm(rng: RandomState) -> Data:
    return Data(
        cracked=rng.randint(2, 13) / 100,
        alarm_if_cracked=rng.randint(80, 99) / 100,
        alarm_if_sound=rng.randint(3, 16) / 100,
    )


def alarm_branches(data: Data) -> tuple[float, float]:
    return data.cracked * data.alarm_if_cracked, (1 - data.cracked) * data.alarm_if_sound


def alarm_working(data: Data) -> Document:
    true, false = alarm_branches(data)
    first, second = decimal(true), decimal(false)
    return document(
        Step("Step 1. Multiply along the two paths that end in an alarm"),
        Text("The joint probability of a crack and an alarm is:"),
        Formula(rf"{data.cracked} \cdot {data.alarm_if_cracked} = {first}"),
        Text("The joint probability of no crack and an alarm is:"),
        Formula(rf"{decimal(1 - data.cracked)} \cdot {data.alarm_if_sound} = {second}"),
        Step("Step 2. Divide the first joint probability by the sum of the two"),
        Formula(rf"\frac{{{first}}}{{{first} + {second}}} = {decimal(true / (true + false))}"),
    )


FLIGHTS = {"weather": ["clear", "rain", "fog"], "period": ["morning", "evening"], "airport": ["CGH", "GRU"]}


def draw_flights(rng: RandomState) -> Data:
    table = invent_cases(rng, rng.randint(11, 14), FLIGHTS, "late")
    return Data(table=table, flight={name: str(rng.choice(values)) for name, values in FLIGHTS.items()})


def matches(data: Data, late: str) -> tuple[np.ndarray, int]:
    """How many flights of a class have each of the new flight's values, and the size of the class."""
    columns = {name: np.asarray(column) for name, column in data.table.items()}
    rows = columns["late"] == late
    counts = [(columns[name][rows] == value).sum() for name, value in data.flight.items()]
    return np.array(counts), int(rows.sum())


def draw_without_zero(rng: RandomState) -> Data:
    data = draw_flights(rng)
    require(matches(data, "yes")[0].all() and matches(data, "no")[0].all())
    return data


def draw_with_zero(rng: RandomState) -> Data:
    data = draw_flights(rng)
    require(not matches(data, "yes")[0].all())
    return data


def flight_model(data: Data, alpha: float, priors: list[float] | None = None) -> NaiveBayes:
    return NaiveBayes(alpha, priors).fit(data.table[list(FLIGHTS)], data.table["late"])


def flight_products(data: Data, alpha: float = 0) -> dict[str, float]:
    model = flight_model(data, alpha)
    return dict(zip(model.classes_, model.joint_probability(pd.DataFrame([data.flight]))[0], strict=True))


def likelihoods(data: Data) -> dict[str, float]:
    return {late: np.prod(np.divide(*matches(data, late))) for late in ("no", "yes")}


def products_over_all_rows(data: Data) -> dict[str, float]:
    n = len(data.table)
    return {late: np.prod(matches(data, late)[0] / n) * matches(data, late)[1] / n for late in ("no", "yes")}


def late_posterior(data: Data, alpha: float, priors: list[float] | None = None) -> float:
    return flight_model(data, alpha, priors).predict_proba(pd.DataFrame([data.flight]))[0, 1]


def smoothed_posterior(data: Data, added_to_total: int) -> float:
    """The posterior when the same amount is added to every denominator, whatever the number of values."""
    no, yes = (
        n * np.prod((count + 1) / (n + added_to_total))
        for count, n in (matches(data, c) for c in ("no", "yes"))
    )
    return yes / (no + yes)


def draw_bearings(rng: RandomState) -> Data:
    healthy = rng.randint(58, 68) + rng.choice([2, 3]) * np.array([-1, -1, 0, 1, 1])
    worn = rng.randint(70, 80) + rng.choice([4, 5, 6]) * np.array([-1, 0, 1])
    table = pd.DataFrame({"temperature": np.r_[healthy, worn], "state": ["healthy"] * 5 + ["worn"] * 3})
    data = Data(table=table, temperature=int(healthy.mean()) + rng.randint(2, 8))
    require(0.1 < worn_posterior(data) < 0.9)
    return data


def bearing_model(data: Data) -> NaiveBayes:
    return NaiveBayes().fit(data.table[["temperature"]], data.table["state"])


def bearing_working(data: Data) -> Document:
    model = bearing_model(data)
    return document(
        explain(model), Text("The next steps classify the new bearing."), explain(model, [data.temperature])
    )


def worn_posterior(data: Data, ddof: int = 1, scaled: bool = True, prior: bool = True) -> float:
    """The posterior from the formula, with one option for each common mistake."""
    classes = data.table.groupby("state")["temperature"]
    sd = classes.std(ddof=ddof)
    scores = np.exp(-0.5 * ((data.temperature - classes.mean()) / sd) ** 2)
    scores *= (1 / sd if scaled else 1) * (classes.size() if prior else 1)
    return scores["worn"] / scores.sum()


def smoothed_likelihoods(counts: list[int], alpha: float) -> list[float]:
    """P(value | class) for each value of an attribute, from its counts in one class."""
    total = sum(counts) + alpha * len(counts)
    return [(count + alpha) / total for count in counts]


def posterior_from_logs(log_scores: list[float]) -> list[float]:
    """Each class's posterior, from the natural logarithm of its prior × likelihood."""
    scores = np.exp(np.array(log_scores) - max(log_scores))
    return list(scores / scores.sum())


def draw_logs(rng: RandomState) -> tuple[list[float]]:
    return ((rng.choice([-5, -20, -900, -2500]) - rng.uniform(0, 4, rng.randint(2, 5))).round(1).tolist(),)


def draw_customers(rng: RandomState) -> Data:
    table = churn()[["contract", "internet_service", "tenure", "churn"]]
    return sample_data(rng, table, train=300, test=150)


def analyse_churn(data: Data) -> dict[str, float]:
    from dmlib.classification import NaiveBayes

    columns = ["contract", "internet_service", "tenure"]
    model = NaiveBayes(alpha=1).fit(data.train[columns], data.train["churn"])
    most_frequent = data.train["churn"].mode()[0]
    return {
        "baseline": (data.test["churn"] == most_frequent).mean(),
        "naive_bayes": model.score(data.test[columns], data.test["churn"]),
    }


MEASURES = ["bill_length_mm", "flipper_length_mm"]


def draw_penguins(rng: RandomState) -> Data:
    (train,) = sample_rows(rng, penguins()[[*MEASURES, "species"]].dropna(), 80)
    bird = pd.DataFrame([[rng.randint(420, 461) / 10, rng.randint(196, 207)]], columns=MEASURES)
    return Data(train=train, bird=bird)


def analyse_penguin(data: Data) -> dict[str, float]:
    from dmlib.classification import NaiveBayes

    equal = {"Adelie": 1 / 3, "Chinstrap": 1 / 3, "Gentoo": 1 / 3}
    model = NaiveBayes(priors=equal).fit(data.train[data.bird.columns], data.train["species"])
    return dict(zip(model.classes_, model.predict_proba(data.bird)[0], strict=True))


def with_sample_priors(data: Data) -> dict[str, float]:
    model = NaiveBayes().fit(data.train[MEASURES], data.train["species"])
    return dict(zip(model.classes_, model.predict_proba(data.bird)[0], strict=True))


EXERCISES = [
    ByHand(
        name="reverse_the_tree",
        title="The probability of a crack after an alarm",
        statement="""
            An automatic inspection detects cracks in turbine blades. The proportion of cracked blades is
            `data.cracked`. The inspection gives an alarm with probability `data.alarm_if_cracked` for a cracked
            blade, and with probability `data.alarm_if_sound` for a blade with no crack.

            A blade has caused an alarm. What is the probability, from 0 to 1, that this blade is cracked?
        """,
        hint="Draw the probability tree. Two paths end in an alarm. Divide one probability by the sum of both.",
        generate=draw_alarm,
        solution=lambda data: alarm_branches(data)[0] / sum(alarm_branches(data)),
        working=alarm_working,
        form=Number(decimals=3),
        mistakes={
            "This is P(alarm | cracked). The question asks for P(cracked | alarm): use Bayes' theorem.": (
                lambda data: data.alarm_if_cracked
            ),
            "This is the joint probability P(cracked, alarm): divide it by P(alarm).": (
                lambda data: alarm_branches(data)[0]
            ),
            "This assumes that half of the blades are cracked: multiply each likelihood by its prior.": (
                lambda data: data.alarm_if_cracked / (data.alarm_if_cracked + data.alarm_if_sound)
            ),
            "Only a blade with no crack can cause a false alarm: multiply that likelihood by P(no crack).": (
                lambda data: alarm_branches(data)[0] / (alarm_branches(data)[0] + data.alarm_if_sound)
            ),
        },
    ),
    ByHand(
        name="flight_products",
        title="Classifying a flight",
        statement="""
            The table lists invented flights and whether each was `late`. For the new flight `data.flight`,
            compute the naive Bayes product, prior × likelihoods, for each of the classes "no" and "yes".
            Do not use smoothing, and do not divide the products by their sum.
        """,
        hint="For each class, multiply four fractions: the prior, and one likelihood for each attribute.",
        generate=draw_without_zero,
        solution=flight_products,
        working=lambda data: explain(flight_model(data, alpha=0), data.flight),
        form=Record({"no": Number(significant=3), "yes": Number(significant=3)}),
        mistakes={
            "These are the likelihoods alone: multiply each by its class's prior.": likelihoods,
            "These are the posteriors. The question asks for the products, not divided by their sum.": (
                lambda data: {"no": 1 - (late := late_posterior(data, 0)), "yes": late}
            ),
            "The denominator of a likelihood is the number of rows in its class, not in the whole table.": (
                products_over_all_rows
            ),
            "These likelihoods are smoothed. Use the original counts.": (
                lambda data: flight_products(data, alpha=1)
            ),
        },
    ),
    ByHand(
        name="smoothed_flight",
        title="A count of zero",
        statement=r"""
            In this table of invented flights, at least one of the new flight's values never occurs among the
            late flights. Use Laplace smoothing with $\alpha = 1$ on all the likelihoods, but not on the
            priors. What is the posterior probability that the new flight `data.flight` is late?
        """,
        hint="Add 1 to every count. Add to each denominator the number of values of its attribute: 3 or 2.",
        generate=draw_with_zero,
        solution=lambda data: late_posterior(data, alpha=1),
        working=lambda data: explain(flight_model(data, alpha=1), data.flight),
        form=Number(decimals=3),
        mistakes={
            "Without smoothing, one zero count makes the product 0: add 1 to every count.": lambda data: 0,
            "Only the counts were increased: add the attribute's number of values to each denominator.": (
                lambda data: smoothed_posterior(data, added_to_total=0)
            ),
            "This adds 1 to each denominator. Add 1 for each of the attribute's values.": (
                lambda data: smoothed_posterior(data, added_to_total=1)
            ),
            "Weather has three values, so add 3 to its denominators, not 2.": (
                lambda data: smoothed_posterior(data, added_to_total=2)
            ),
            "The priors are missing: multiply by them before you divide by the sum.": (
                lambda data: late_posterior(data, alpha=1, priors=[0.5, 0.5])
            ),
        },
    ),
    ByHand(
        name="worn_bearing",
        title="A numeric attribute",
        statement="""
            The table gives the operating temperature, in °C, of eight invented bearings (*rolamentos*), and
            whether each is healthy or worn. Fit a Gaussian density to each state, with divisor $n - 1$ in the
            variance, and take the priors from the table. What is the posterior probability that a bearing at
            `data.temperature` °C is worn?
        """,
        hint="Both standard deviations are whole numbers. Use each Gaussian density as the likelihood.",
        generate=draw_bearings,
        solution=lambda data: bearing_model(data).predict_proba(
            pd.DataFrame({"temperature": [data.temperature]})
        )[0, 1],
        working=bearing_working,
        form=Number(decimals=3),
        mistakes={
            "The variances were divided by $n$: divide by $n - 1$.": (
                lambda data: worn_posterior(data, ddof=0)
            ),
            r"The factor $1/\sigma$ of the density is missing. Each class has its own $\sigma$.": (
                lambda data: worn_posterior(data, scaled=False)
            ),
            "This compares the densities alone: multiply each by its prior.": (
                lambda data: worn_posterior(data, prior=False)
            ),
        },
    ),
    Implement(
        name="smoothed_likelihoods",
        only="practice",
        title="Laplace smoothing",
        statement="""
            `counts` says how often each value of one attribute occurs in one class. Return each value's
            likelihood, in the same order, after adding `alpha` to every count.
        """,
        hint="The sum of the results must be 1. By how much does the total of the counts increase?",
        generate=lambda rng: (rng.randint(0, 9, rng.randint(2, 6)).tolist(), rng.choice([0.5, 1, 2])),
        solution=smoothed_likelihoods,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "The denominator must also increase, by alpha for each value.": (
                lambda counts, alpha: [(count + alpha) / sum(counts) for count in counts]
            ),
            "This adds alpha to the denominator once. Add it once for each value.": (
                lambda counts, alpha: [(count + alpha) / (sum(counts) + alpha) for count in counts]
            ),
            "This always adds 1: use alpha.": lambda counts, alpha: smoothed_likelihoods(counts, 1),
        },
    ),
    Implement(
        name="posterior_from_logs",
        only="handout",
        title="Posteriors without underflow",
        statement="""
            `log_scores` contains the natural logarithm of prior × likelihood for each class. Return the
            posteriors, in the same order. The logarithms may be as low as −3000, where `exp` gives 0.
        """,
        hint="Adding the same number to every logarithm changes no posterior.",
        generate=draw_logs,
        solution=posterior_from_logs,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "Very low logarithms give 0/0: subtract the largest logarithm from each one before you use exp.": (
                lambda logs: [math.exp(log) / sum(map(math.exp, logs)) for log in logs]
            ),
            "This divides the logarithms by their sum: apply exp to them first.": (
                lambda logs: np.array(logs) / sum(logs)
            ),
            "The sum of these values is not 1: divide them by their sum.": (
                lambda logs: np.exp(np.array(logs) - max(logs))
            ),
        },
    ),
    Analyse(
        name="beat_the_prior",
        title="Comparing with the baseline",
        statement="""
            `data.train` and `data.test` are your own samples of the churn data. Fit `NaiveBayes(alpha=1)`,
            from `dmlib.classification`, on the three attributes of the training rows. Report two
            accuracies on the **test** rows, from 0 to 1. `"baseline"` is the accuracy of always predicting the
            most frequent class of the training rows. `"naive_bayes"` is the accuracy of your model.
        """,
        hint="`model.score(X, y)` is the accuracy. Do not include the column `churn` in `X`.",
        generate=draw_customers,
        solution=analyse_churn,
        form=Record({"baseline": Number(decimals=3), "naive_bayes": Number(decimals=3)}),
        mistakes={
            **measured_on_training_rows(analyse_churn),
            **fitted_on_test_rows(analyse_churn),
            **error_rates(analyse_churn),
        },
    ),
    Analyse(
        name="penguin_priors",
        title="Changing the priors",
        statement="""
            `data.train` is your sample of the Palmer penguins, in which the species are not equally common.
            The invented bird `data.bird` comes from a colony in which all three **are** equally common.
            Fit `NaiveBayes` on the two measurements, with the priors of that colony, and give the
            bird's posterior for each of "Adelie", "Chinstrap" and "Gentoo".
        """,
        hint="`NaiveBayes` has a setting `priors`. `predict_proba` uses the order of `model.classes_`.",
        generate=draw_penguins,
        solution=analyse_penguin,
        form=Record(dict.fromkeys(["Adelie", "Chinstrap", "Gentoo"], Number(decimals=3))),
        mistakes={
            "These use the sample's priors. In the bird's colony, each prior is 1/3.": with_sample_priors
        },
    ),
    Explain(
        name="copied_column",
        only="practice",
        title="A duplicated attribute",
        statement="""
            A colleague's table has the monthly charge in dollars and, by accident, again in reais. How does
            the extra column change the posteriors of naive Bayes, and why? Can it change a predicted class?
        """,
        hint="Write the product with and without the copy. Which factor appears twice, and which appear once?",
        model_answer="""
            Naive Bayes multiplies the likelihoods as if the attributes were independent within a class, but
            the copy is fully determined by the original. The ratio of the likelihoods of the charge is therefore
            squared. The posterior of the class with the larger likelihood increases, with no new information.
            The class can change, because the prior and the other attributes still count only once.
        """,
        guide=[
            "Says that the copy violates independence within the class, so the same evidence counts twice.",
            "Says that the class in which the charge is more probable gains posterior, and that the class can change.",
        ],
    ),
    Explain(
        name="balanced_training",
        only="handout",
        title="Training on a balanced sample",
        statement="""
            A bank trains naive Bayes on 500 frauds and 500 legitimate payments, although only one payment in a
            thousand is a fraud. In use, most payments that the model classifies as fraud are legitimate.
            Explain why, and how to correct the posteriors without collecting more data.
        """,
        hint="Which of the model's numbers depend on how many rows each class has?",
        model_answer="""
            The model took its priors from the training sample, one half each, so it uses only the likelihoods.
            Legitimate payments are really 999 times as common as frauds. If even a small proportion of them is
            misclassified, there are more false alarms than frauds. The likelihoods are estimated within each class
            and remain valid: keep them, and replace the priors by 0.001 and 0.999.
        """,
        guide=[
            "Says that the false alarms are caused by priors that were estimated from the balanced sample.",
            "Replaces the priors by the true proportions, and keeps the likelihoods.",
        ],
    ),
]
