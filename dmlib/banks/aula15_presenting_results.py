"""Exercises on turning a result into figures and statements that do not mislead."""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import NaiveBayes
from dmlib.datasets import credit
from dmlib.exercises import Analyse, ByHand, Data, Explain, Number, Record, Whole, require
from dmlib.exercises.mistakes import each_part
from dmlib.exercises.sampling import sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document

TITLE = "Presenting results"


def draw_bars(rng: RandomState) -> Data:
    old = rng.randint(62, 86)
    return Data(old=old, new=old + rng.randint(3, 12), axis_start=old - rng.randint(2, 8))


def bar_ratios(data: Data) -> dict[str, float]:
    return {"drawn": (data.new - data.axis_start) / (data.old - data.axis_start), "true": data.new / data.old}


def bars_working(data: Data) -> Document:
    drawn, true = map(decimal, bar_ratios(data).values())
    return document(
        Step("Step 1. The length of a bar is its value minus the start of the axis"),
        Formula(rf"\frac{{{data.new} - {data.axis_start}}}{{{data.old} - {data.axis_start}}} = {drawn}"),
        Step("Step 2. On an axis that starts at zero, the lengths equal the values"),
        Formula(rf"\frac{{{data.new}}}{{{data.old}}} = {true}"),
    )


def draw_inspection(rng: RandomState) -> Data:
    return Data(
        cracked_percent=rng.choice([4, 5, 8, 10, 12, 15, 20]),
        sensitivity_percent=5 * rng.randint(12, 20),
        specificity_percent=5 * rng.randint(14, 20),
    )


def frequencies(cracked: float, sensitivity: float, specificity: float) -> dict[str, float]:
    """The counts in 2000 blades, from three percentages."""
    found = cracked * sensitivity / 5
    alarms = (100 - cracked) * (100 - specificity) / 5
    return {"found": found, "missed": 20 * cracked - found, "false_alarms": alarms}


def blades(data: Data) -> dict[str, float]:
    return frequencies(data.cracked_percent, data.sensitivity_percent, data.specificity_percent)


def blades_working(data: Data) -> Document:
    cracked = 20 * data.cracked_percent
    found, missed, alarms = map(decimal, blades(data).values())
    return document(
        Step("Step 1. Divide the blades by their true class"),
        Text(
            "Of 2000 blades, {cracked} are cracked and {intact} are intact.",
            cracked=cracked,
            intact=2000 - cracked,
        ),
        Step("Step 2. Apply the sensitivity to the cracked blades"),
        Formula(rf"{cracked} \cdot {data.sensitivity_percent / 100} = {found}"),
        Text(
            "The detector finds {found} cracked blades, and misses the other {missed}.",
            found=found,
            missed=missed,
        ),
        Step("Step 3. Apply 1 minus the specificity to the intact blades, to count the false alarms"),
        Formula(rf"{2000 - cracked} \cdot (1 - {data.specificity_percent / 100}) = {alarms}"),
    )


def draw_decisions(rng: RandomState) -> Data:
    n, good, bad = rng.choice([200, 250, 400]), rng.randint(70, 131), rng.randint(6, 21)
    return Data(good_approved=good, bad_approved=bad, refused=n - good - bad, loss=rng.randint(2, 6))


def moments(data: Data) -> tuple[int, float, float]:
    """The number of applications, and the mean and the mean square of their savings."""
    savings = np.repeat([1, -data.loss, 0], [data.good_approved, data.bad_approved, data.refused])
    return len(savings), savings.mean(), np.mean(savings**2)


def saving_interval(data: Data, z: float = 1.96) -> dict[str, float]:
    n, mean, square = moments(data)
    half = z * np.sqrt((square - mean**2) / n)
    return {"low": mean - half, "high": mean + half}


def saving_working(data: Data) -> Document:
    n, mean, square = moments(data)
    m, s, error = decimal(mean), decimal(square), decimal(np.sqrt((square - mean**2) / n))
    good, bad = data.good_approved, data.bad_approved
    return document(
        Step("Step 1. Compute the mean and the mean square of all the applications"),
        Formula(rf"\frac{{{good} - {data.loss} \cdot {bad}}}{{{n}}} = {m}"),
        Formula(rf"\frac{{{good} + {data.loss**2} \cdot {bad}}}{{{n}}} = {s}"),
        Step("Step 2. Compute the standard error"),
        Formula(rf"\sqrt{{\frac{{{s} - ({m})^2}}{{{n}}}}} = {error}"),
        Step("Step 3. Add and subtract 1.96 standard errors"),
        Formula(rf"{m} \pm 1.96 \cdot {error}"),
    )


def draw_loans(rng: RandomState) -> Data:
    train, test = sample_rows(rng, credit()[["Seniority", "Records", "Job", "Age", "Status"]], 200, 150)
    require(((test["Age"] < 30) & (test["Status"] == "good")).sum() >= 20)
    require(np.abs(risks(train, test) - 0.25).min() > 1e-4)
    return Data(train=train, test=test)


def risks(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    columns = ["Seniority", "Records", "Job"]
    return NaiveBayes().fit(train[columns], train["Status"]).predict_proba(test[columns])[:, 0]


def analyse_refusals(data: Data) -> dict[str, float]:
    from dmlib.classification import NaiveBayes

    columns = ["Seniority", "Records", "Job"]
    model = NaiveBayes().fit(data.train[columns], data.train["Status"])
    good = data.test[data.test["Status"] == "good"]
    refused = model.predict_proba(good[columns])[:, 0] > 0.25
    return {"younger": refused[good["Age"] < 30].mean(), "older": refused[good["Age"] >= 30].mean()}


def refusals(data: Data, statuses: list[str], threshold: float = 0.25, normalize: str = "index") -> pd.Series:
    rows = data.test[data.test["Status"].isin(statuses)]
    age = np.where(rows["Age"] < 30, "younger", "older")
    table = pd.crosstab(age, risks(data.train, rows) > threshold, normalize=normalize)
    require(True in table.columns)
    return table[True]


EXERCISES = [
    ByHand(
        name="cut_axis",
        title="An axis that does not start at zero",
        statement="""
            An invented slide shows two accuracies, `data.old` and `data.new` per cent, as bars on an axis that
            starts at `data.axis_start`. Divide the length of the new model's bar by the length of the old model's
            bar. Give this ratio for the bars as they are `"drawn"`. Also give the `"true"` ratio, on an axis that
            starts at zero.
        """,
        hint="Only the part of a bar above the start of the axis is drawn.",
        generate=draw_bars,
        solution=bar_ratios,
        working=bars_working,
        form=Record({"drawn": Number(decimals=2), "true": Number(decimals=2)}),
        labels=["drawn ratio", "true ratio"],
        mistakes={
            "These ratios are inverted. Divide the new bar's length by the old bar's length.": (
                each_part(bar_ratios, lambda ratio: 1 / ratio)
            ),
            "These are the relative increases. Add 1 to obtain the ratios.": (
                each_part(bar_ratios, lambda ratio: ratio - 1)
            ),
        },
    ),
    ByHand(
        name="in_blades",
        title="Natural frequencies",
        statement="""
            In an invented workshop, `data.cracked_percent` per cent of the turbine blades are cracked. Your
            detector of cracks has a sensitivity of `data.sensitivity_percent` per cent and a specificity of
            `data.specificity_percent` per cent. The manager does not know these terms. In every **2000** blades,
            how many cracked blades are `"found"`, and how many are `"missed"`? How many intact blades cause
            `"false_alarms"`?
        """,
        hint="First divide the blades into cracked and intact. Each rate applies to only one of the two groups.",
        generate=draw_inspection,
        solution=blades,
        working=blades_working,
        form=Record({"found": Whole(), "missed": Whole(), "false_alarms": Whole()}),
        labels=["blades found", "blades missed", "false alarms"],
        mistakes={
            "False alarms come only from the intact blades, not from all 2000.": (
                lambda data: blades(data) | {"false_alarms": 20 * (100 - data.specificity_percent)}
            ),
            "The specificity is the proportion of intact blades that pass. The others are false alarms.": (
                lambda data: frequencies(
                    data.cracked_percent, data.sensitivity_percent, 100 - data.specificity_percent
                )
            ),
            "The rates are exchanged. Sensitivity applies to cracked blades, and specificity to intact blades.": (
                lambda data: frequencies(
                    data.cracked_percent, data.specificity_percent, data.sensitivity_percent
                )
            ),
        },
    ),
    ByHand(
        name="saving_interval",
        title="The interval of a saving",
        statement="""
            On an invented test set of loan applications, a rule approved `data.good_approved` good loans and
            `data.bad_approved` bad ones, and refused `data.refused`. Compared with refusing everyone, each
            good loan approved saves 1, each bad loan approved loses `data.loss`, and a refusal changes
            nothing. Give the `"low"` and `"high"` limits of the 95% interval for the mean saving **per
            application**. Use 1.96 standard errors, and the divisor $n$ in the variance.
        """,
        hint="The variance is the mean square minus the squared mean. Include the refusals in $n$.",
        generate=draw_decisions,
        solution=saving_interval,
        working=saving_working,
        form=Record({"low": Number(decimals=2), "high": Number(decimals=2)}),
        labels=["lower limit", "upper limit"],
        mistakes={
            "This uses one standard error on each side. A 95% interval uses 1.96.": (
                lambda data: saving_interval(data, z=1)
            ),
            r"This uses the standard deviation of single applications. For their mean, divide it by $\sqrt{n}$.": (
                lambda data: saving_interval(data, z=1.96 * np.sqrt(moments(data)[0]))
            ),
            "The refusals are missing. Their saving is 0, but they must be included in $n$.": (
                lambda data: saving_interval(Data(**vars(data) | {"refused": 0}))
            ),
        },
    ),
    Analyse(
        name="who_is_refused",
        title="Refusals by age group",
        statement="""
            `data.train` and `data.test` are your own samples of the loans. Fit `NaiveBayes()`, from
            `dmlib.classification`, on `Seniority`, `Records` and `Job`, without preprocessing, to predict `Status`.
            Refuse a test application if its probability of "bad" is above 0.25.

            Your slide will show the proportion of **good** loans that are refused in each age group. Give it, from
            0 to 1, for the `"younger"` applicants (under 30) and for the `"older"` applicants (30 or more).
        """,
        hint="Keep the good test loans, and divide each age group's refusals by the size of that group.",
        generate=draw_loans,
        solution=analyse_refusals,
        form=Record({"younger": Number(decimals=3), "older": Number(decimals=3)}),
        mistakes={
            "These are proportions of all the refusals. Divide by the number of good loans in each age group.": (
                lambda data: refusals(data, ["good"], normalize="columns")
            ),
            "These include the bad loans, which should be refused. Keep only the good loans.": (
                lambda data: refusals(data, ["good", "bad"])
            ),
            "`predict` refuses above 0.5. Compare `predict_proba` with 0.25.": (
                lambda data: refusals(data, ["good"], threshold=0.5)
            ),
        },
    ),
    Explain(
        name="rewrite_the_slide",
        only="practice",
        title="Rewriting a slide",
        statement="""
            An invented slide has the title "Results" and one line: "RF accuracy = 0.8625". The model is a random
            forest that predicts late flights. It was tested on 80 flights, of which 64 were on time. Write a better
            title. Then write two or three sentences that give the result and its uncertainty to an airline's
            manager.
        """,
        hint="What is the accuracy of always predicting 'on time'? How wide is Wilson's interval for 80 rows?",
        model_answer="""
            Title: "We need more flights to evaluate the model". It classified 69 of 80 flights correctly, or 86%.
            Always predicting "on time" is correct for 64 flights, or 80%, so the difference is only five flights.
            Accuracies from 77% to 92% are compatible with this test (Wilson's interval). Before we use the model,
            we should make a paired comparison on a much larger sample, and count the late flights that it detects.
        """,
        guide=[
            "Gives a title that is a claim, in plain words, and no stronger than the evidence.",
            "Compares the result with the baseline of 80%.",
            "Gives an interval, or says what this small test cannot show.",
        ],
        points=3,
    ),
    Explain(
        name="narrow_interval",
        only="handout",
        title="A very narrow interval",
        statement="""
            In an invented project, a model of bearing failures is tested on 50000 bearings from one factory, in one
            winter. With an assumed price for each failure, it saves 12.0% of the maintenance cost (95% interval:
            11.6% to 12.4%). The last slide says: "We are 95% sure to save at least 11.6% in all our factories next
            year." Explain what the interval includes. Name two sources of uncertainty that it does not include, and
            say what the talk should show or recommend instead.
        """,
        hint="Which uncertainties would decrease with more bearings from that factory and winter?",
        model_answer="""
            The interval includes only the random choice of the tested bearings, so it applies to that factory, that
            season and that price. Other factories and seasons may differ, and the price may be wrong. More rows
            from the same source would not reveal these problems. The slide should limit its claim to the conditions
            tested, show the range of prices for which the model still saves money, and recommend a trial in another
            factory and season.
        """,
        guide=[
            "Says that the interval covers only the sampling of rows like those tested.",
            "Names two other sources of uncertainty: other factories, other periods, or the assumed price.",
            "Proposes a suitable action, such as a sensitivity analysis or a trial elsewhere.",
        ],
        points=3,
    ),
]
