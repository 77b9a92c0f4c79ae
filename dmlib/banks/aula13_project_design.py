"""Exercises on designing a project: baselines, missing values and the test set."""

import math

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.datasets import credit
from dmlib.exercises import (
    Analyse,
    ByHand,
    Data,
    Explain,
    Implement,
    ListOf,
    Number,
    Record,
    SetOf,
    Whole,
    require,
)
from dmlib.exercises.mistakes import one_minus
from dmlib.exercises.sampling import sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document

TITLE = "Designing a project"


def draw_parts(rng: RandomState) -> Data:
    data = Data(
        faulty=int(rng.randint(3, 16) * 10),
        sound=int(rng.randint(20, 46) * 10),
        cost_of_shipping_faulty=int(rng.randint(8, 31)),
        cost_of_scrapping_sound=int(rng.randint(2, 6)),
    )
    ship, scrap = total_costs(data)
    require(scrap < 0.9 * ship)
    return data


def total_costs(data: Data) -> tuple[int, int]:
    """The cost of shipping every part, and of discarding every part."""
    return data.faulty * data.cost_of_shipping_faulty, data.sound * data.cost_of_scrapping_sound


def per_part(data: Data, total: float) -> float:
    return total / (data.faulty + data.sound)


def baseline_working(data: Data) -> Document:
    n, (ship, scrap) = data.faulty + data.sound, total_costs(data)
    return document(
        Step("Step 1. If all parts are shipped, each faulty part is an error"),
        Formula(rf"\frac{{{data.faulty} \cdot {data.cost_of_shipping_faulty}}}{{{n}}} = {decimal(ship / n)}"),
        Step("Step 2. If all parts are discarded, each sound part is an error"),
        Formula(rf"\frac{{{data.sound} \cdot {data.cost_of_scrapping_sound}}}{{{n}}} = {decimal(scrap / n)}"),
        Text(
            "Discarding all parts has the lower cost, so it is the baseline, although most parts are sound."
        ),
    )


def draw_study(rng: RandomState) -> Data:
    return Data(
        margin=float(rng.choice([0.02, 0.025, 0.04, 0.05, 0.1])),
        positive_share=float(rng.choice([0.02, 0.04, 0.05, 0.08, 0.1, 0.16, 0.2])),
        test_share=float(rng.choice([0.2, 0.25, 0.4])),
    )


def rows_needed(margin: float, *proportions: float) -> int:
    """The number of rows to collect, if the margin is measured on only these proportions of them."""
    return math.ceil(round(1 / margin**2 / math.prod(proportions), 6))


def size_working(data: Data) -> Document:
    positives, test = rows_needed(data.margin), decimal(1 / data.margin**2 / data.positive_share)
    total = rows_needed(data.margin, data.positive_share, data.test_share)
    return document(
        Step("Step 1. Sensitivity is measured on the positive test rows"),
        Formula(rf"n = 1 / {data.margin}^2 = {positives}"),
        Step("Step 2. Find the size of a test set with that number of positive rows"),
        Formula(rf"{positives} / {data.positive_share} = {test}"),
        Step("Step 3. Find the size of the whole table, and round it up"),
        Formula(rf"{test} / {data.test_share} \approx {total}"),
    )


def draw_loans(rng: RandomState) -> Data:
    (loans,) = sample_rows(rng, credit()[["Income", "Assets", "Home", "Status"]], 400)
    require(loans["Income"].isna().sum() >= 20)
    return Data(loans=loans)


def analyse_missing(data: Data) -> dict[str, float]:
    bad = data.loans["Status"] == "bad"
    missing = data.loans["Income"].isna()
    return {"missing": bad[missing].mean(), "known": bad[~missing].mean()}


def divided_by_bad_loans(data: Data) -> dict[str, float]:
    bad, missing = data.loans["Status"] == "bad", data.loans["Income"].isna()
    return {"missing": missing[bad].mean(), "known": (~missing)[bad].mean()}


def divided_by_all_loans(data: Data) -> dict[str, float]:
    bad, missing = data.loans["Status"] == "bad", data.loans["Income"].isna()
    return {"missing": (bad & missing).mean(), "known": (bad & ~missing).mean()}


def draw_columns(rng: RandomState) -> tuple[list[float], list[float]]:
    train, test = rng.randint(10, 99, rng.randint(6, 10)) * 1.0, rng.randint(10, 99, 5) * 1.0
    train[rng.randint(len(train))] = test[rng.randint(len(test))] = np.nan
    return train.tolist(), test.tolist()


def fill_test(train: list[float], test: list[float]) -> list[float]:
    """The test values, with each NaN replaced without leakage."""
    median = np.nanmedian(train)
    return [median if np.isnan(value) else value for value in test]


def draw_visits(rng: RandomState) -> tuple[list[str], list[int]]:
    patients, held = rng.choice(list("ABCDEFGH"), 12), rng.permutation(12)[:4]
    require(0 < len(shared_patients(patients.tolist(), held.tolist())) < len(set(patients[held])))
    require(repeated_rows(patients.tolist(), held.tolist()) != leaked_rows(patients.tolist(), held.tolist()))
    return patients.tolist(), sorted(held.tolist())


def repeated_rows(patients: list[str], test_rows: list[int]) -> set[int]:
    return {i for i in test_rows if patients.count(patients[i]) > 1}


def shared_patients(patients: list[str], test_rows: list[int]) -> set[str]:
    return {patients[i] for i in leaked_rows(patients, test_rows)}


def leaked_rows(patients: list[str], test_rows: list[int]) -> set[int]:
    """The test rows whose patient also has a training row."""
    seen = {patient for i, patient in enumerate(patients) if i not in test_rows}
    return {i for i in test_rows if patients[i] in seen}


EXERCISES = [
    ByHand(
        name="cheapest_rule",
        title="The baseline with unequal costs",
        statement="""
            An invented factory must ship or discard each part. Its table has `data.faulty` faulty parts and
            `data.sound` sound ones. Shipping a faulty part costs `data.cost_of_shipping_faulty`, discarding a
            sound one costs `data.cost_of_scrapping_sound`, and a correct decision costs nothing. What is the
            mean cost per part of the best rule that makes the same decision for all parts?
        """,
        hint="There are two such rules. Compute the total cost of each, and divide by the number of parts.",
        generate=draw_parts,
        solution=lambda data: per_part(data, min(total_costs(data))),
        working=baseline_working,
        form=Number(decimals=2),
        mistakes={
            "This is the cost of shipping all parts. Compute the cost of the other rule too.": (
                lambda data: per_part(data, total_costs(data)[0])
            ),
            "This is the total cost: divide by the number of parts.": lambda data: min(total_costs(data)),
            "This adds the costs of both rules. Each rule makes only one kind of error.": (
                lambda data: per_part(data, sum(total_costs(data)))
            ),
            "The costs are swapped: the error for a faulty part is to ship it.": (
                lambda data: per_part(data, data.faulty * data.cost_of_scrapping_sound)
            ),
        },
    ),
    ByHand(
        name="rows_to_collect",
        title="The number of rows to collect",
        statement=r"""
            You want to estimate a classifier's **sensitivity** with a margin of error of `data.margin`. Use
            $1/\sqrt{n}$ as the margin of error of a proportion measured on $n$ rows. The proportion of positive
            rows is `data.positive_share`. A stratified split will hold out a proportion `data.test_share` of the
            rows for the test. How many rows must the whole table have? Round up only the final result.
        """,
        hint="Find the number of positive test rows, then of all the test rows, then of all the rows.",
        generate=draw_study,
        solution=lambda data: rows_needed(data.margin, data.positive_share, data.test_share),
        working=size_working,
        form=Whole(),
        mistakes={
            "That is the number of positive test rows. The table must be much larger to contain them.": (
                lambda data: rows_needed(data.margin)
            ),
            "That is the size of the test set. The table must contain the training rows too.": (
                lambda data: rows_needed(data.margin, data.positive_share)
            ),
            "That would be enough for accuracy. Sensitivity is measured only on the positive rows.": (
                lambda data: rows_needed(data.margin, data.test_share)
            ),
        },
    ),
    Analyse(
        name="telling_holes",
        title="Informative missing values",
        statement="""
            `data.loans` is your own sample of the credit data. Find the proportion of loans whose `Status` is
            "bad", from 0 to 1, in two groups. `"missing"` is for the loans whose `Income` is NaN, and `"known"` is
            for the others.
        """,
        hint="`isna()` marks the missing values. The mean of a column of booleans is a proportion.",
        generate=draw_loans,
        solution=analyse_missing,
        form=Record({"missing": Number(decimals=3), "known": Number(decimals=3)}),
        mistakes={
            "This divides by the number of bad loans. Divide by the size of each income group instead.": (
                divided_by_bad_loans
            ),
            "This divides by the number of all loans. Divide by the size of each income group instead.": (
                divided_by_all_loans
            ),
            "These are the proportions of good loans.": one_minus(analyse_missing),
        },
    ),
    Implement(
        name="fill_test",
        only="practice",
        title="Imputing without leakage",
        statement="""
            `train` and `test` contain one numeric attribute in the training and the test rows, with NaN where it is
            missing. Return the test values, in order, with each NaN replaced by the median that a pipeline
            would use.
        """,
        hint="From which rows does a pipeline estimate the median? `np.nanmedian` ignores missing values.",
        generate=draw_columns,
        solution=fill_test,
        form=ListOf(Number(decimals=2)),
        mistakes={
            "This is the median of the test rows: compute it from the training rows.": (
                lambda train, test: fill_test(test, test)
            ),
            "This median includes the test rows: compute it only from the training rows.": (
                lambda train, test: fill_test(train + test, test)
            ),
            "This imputes the mean: use the median.": (
                lambda train, test: pd.Series(test).fillna(np.nanmean(train)).tolist()
            ),
        },
    ),
    Implement(
        name="leaked_rows",
        only="handout",
        title="Patients in both sets",
        statement="""
            `patients` names the patient of each row of a table. `test_rows` lists the positions, counted from 0,
            of the rows held out; all the others are training rows. Return the set of positions of the test rows
            whose patient also has a training row.
        """,
        hint="First make the set of patients in the training rows.",
        generate=draw_visits,
        solution=leaked_rows,
        form=SetOf(Whole()),
        mistakes={
            "These are all the test rows: look for each patient among the training rows only.": (
                lambda patients, test_rows: set(test_rows)
            ),
            "A patient whose rows are all in the test set causes no leakage: look among the training rows only.": (
                repeated_rows
            ),
            "These are the rows without leakage. Return those whose patient is in the training rows.": (
                lambda patients, test_rows: set(test_rows) - leaked_rows(patients, test_rows)
            ),
        },
    ),
    Explain(
        name="delay_design",
        only="practice",
        title="A plan for flight delays",
        statement="""
            An airline wants to know, on the previous evening, which flights will arrive late. A student has three years
            of flights, with route, aircraft, scheduled time, minutes of delay at departure, and whether the
            flight arrived late. They plan to use every column, and to test on a random 30% of the rows.
            Name two faults in the plan, and correct each.
        """,
        hint="When does each column become known? How do tomorrow's flights differ from those in the table?",
        model_answer="""
            The delay at departure is not known on the previous evening, so it is leakage. The model would have a good
            test result, but could not be used. Omit that column. Also, a random split puts flights of the same day,
            with the same storm or strike, in both sets. In real use, the model must predict new days.
            Train on the earlier flights and test on the latest ones.
        """,
        guide=[
            "Omits the delay at departure, because it is not known when the prediction is made.",
            "Splits by time, because a random split puts the same days in the training and test sets.",
        ],
    ),
    Explain(
        name="dropout_design",
        only="handout",
        title="A plan for predicting student dropout",
        statement="""
            A university can offer tutoring to some of its new students, and wants to identify those who would
            leave the course, about one in ten. Its table has a row for each student in each semester. A colleague
            plans to split the rows at random, and to call the project a success if the accuracy exceeds 85%. Name
            one fault in the criterion and one in the split, and correct each.
        """,
        hint="What is the accuracy of a rule with no model? Which students have rows in the test set?",
        model_answer="""
            Predicting that nobody leaves has an accuracy of about 90%, so a useless model meets the criterion.
            Use a measure that reflects the decision, such as a cost, or the precision among the students who can
            be tutored. Require an improvement over a baseline. A random split also puts one student's semesters
            in both sets, but the model will be used on new students. Hold out whole students, preferably those
            who enrolled most recently.
        """,
        guide=[
            "Says that a rule with no model meets the criterion, and proposes a suitable measure or a baseline.",
            "Keeps each student's rows in one set, because the model will be used on new students.",
        ],
    ),
]
