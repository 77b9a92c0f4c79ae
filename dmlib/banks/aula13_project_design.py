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
    """The cost of shipping every part, and of scrapping every part."""
    return data.faulty * data.cost_of_shipping_faulty, data.sound * data.cost_of_scrapping_sound


def per_part(data: Data, total: float) -> float:
    return total / (data.faulty + data.sound)


def baseline_working(data: Data) -> Document:
    n, (ship, scrap) = data.faulty + data.sound, total_costs(data)
    return document(
        Step("Step 1. Ship everything: each faulty part is an error"),
        Formula(rf"\frac{{{data.faulty} \cdot {data.cost_of_shipping_faulty}}}{{{n}}} = {decimal(ship / n)}"),
        Step("Step 2. Scrap everything: each sound part is an error"),
        Formula(rf"\frac{{{data.sound} \cdot {data.cost_of_scrapping_sound}}}{{{n}}} = {decimal(scrap / n)}"),
        Text("The baseline is the cheaper rule, to scrap everything, although most parts are sound."),
    )


def draw_study(rng: RandomState) -> Data:
    return Data(
        margin=float(rng.choice([0.02, 0.025, 0.04, 0.05, 0.1])),
        positive_share=float(rng.choice([0.02, 0.04, 0.05, 0.08, 0.1, 0.16, 0.2])),
        test_share=float(rng.choice([0.2, 0.25, 0.4])),
    )


def rows_needed(margin: float, *shares: float) -> int:
    """The rows to collect, if only these shares of them count towards the margin."""
    return math.ceil(round(1 / margin**2 / math.prod(shares), 6))


def size_working(data: Data) -> Document:
    positives, test = rows_needed(data.margin), decimal(1 / data.margin**2 / data.positive_share)
    total = rows_needed(data.margin, data.positive_share, data.test_share)
    return document(
        Step("Step 1. Sensitivity is measured on the positive test rows"),
        Formula(rf"n = 1 / {data.margin}^2 = {positives}"),
        Step("Step 2. The test set that holds so many positives"),
        Formula(rf"{positives} / {data.positive_share} = {test}"),
        Step("Step 3. The table that gives so large a test set, rounded up"),
        Formula(rf"{test} / {data.test_share} \approx {total}"),
    )


def draw_loans(rng: RandomState) -> Data:
    (loans,) = sample_rows(rng, credit()[["Income", "Assets", "Home", "Status"]], 400)
    require(loans["Income"].isna().sum() >= 20)
    return Data(loans=loans)


def analyse_holes(data: Data) -> dict[str, float]:
    bad = data.loans["Status"] == "bad"
    missing = data.loans["Income"].isna()
    return {"missing": bad[missing].mean(), "known": bad[~missing].mean()}


def holes_turned_round(data: Data) -> dict[str, float]:
    bad, missing = data.loans["Status"] == "bad", data.loans["Income"].isna()
    return {"missing": missing[bad].mean(), "known": (~missing)[bad].mean()}


def holes_over_all_rows(data: Data) -> dict[str, float]:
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
        title="The baseline under costs",
        statement="""
            An invented factory must ship or scrap each part. Its table has `data.faulty` faulty parts and
            `data.sound` sound ones. Shipping a faulty part costs `data.cost_of_shipping_faulty`, scrapping a
            sound one costs `data.cost_of_scrapping_sound`, and a right decision costs nothing. What is the
            mean cost per part of the best rule that treats all parts alike?
        """,
        hint="There are two such rules. Price each on the whole table, and divide by the number of parts.",
        generate=draw_parts,
        solution=lambda data: per_part(data, min(total_costs(data))),
        working=baseline_working,
        form=Number(decimals=2),
        mistakes={
            "This ships everything, because most parts are sound. Price the other rule too.": (
                lambda data: per_part(data, total_costs(data)[0])
            ),
            "This is the total cost: divide by the number of parts.": lambda data: min(total_costs(data)),
            "This adds the costs of both rules. Each rule makes only one kind of error.": (
                lambda data: per_part(data, sum(total_costs(data)))
            ),
            "The costs are swapped: a faulty part can only be wrongly shipped.": (
                lambda data: per_part(data, data.faulty * data.cost_of_scrapping_sound)
            ),
        },
    ),
    ByHand(
        name="rows_to_collect",
        title="How many rows?",
        statement=r"""
            You want to know a classifier's **sensitivity** to within a margin of `data.margin`. Take the
            margin of error of a proportion measured on $n$ rows to be $1/\sqrt{n}$. A share
            `data.positive_share` of all rows is positive, and a stratified split will hold out a share
            `data.test_share` for the test. How many rows must the whole table have? Round up, at the end
            only.
        """,
        hint="Work backwards: the positive test rows, then all the test rows, then the whole table.",
        generate=draw_study,
        solution=lambda data: rows_needed(data.margin, data.positive_share, data.test_share),
        working=size_working,
        form=Whole(),
        mistakes={
            "That is the number of positive test rows. The table must be much larger to contain them.": (
                lambda data: rows_needed(data.margin)
            ),
            "That is the size of the test set. The table must hold the training rows too.": (
                lambda data: rows_needed(data.margin, data.positive_share)
            ),
            "That would do for accuracy. Sensitivity is measured on the positive rows alone.": (
                lambda data: rows_needed(data.margin, data.test_share)
            ),
        },
    ),
    Analyse(
        name="telling_holes",
        title="Is a hole evidence?",
        statement="""
            `data.loans` is your own sample of the credit data. Find the share of loans whose `Status` is "bad",
            from 0 to 1: `"missing"`, among the loans whose `Income` is NaN, and `"known"`, among the others.
        """,
        hint="`isna()` marks the missing cells. The mean of a column of booleans is a share.",
        generate=draw_loans,
        solution=analyse_holes,
        form=Record({"missing": Number(decimals=3), "known": Number(decimals=3)}),
        mistakes={
            "These are shares of the bad loans. Divide by the size of each income group instead.": (
                holes_turned_round
            ),
            "These are shares of all the loans. Divide by the size of each income group instead.": (
                holes_over_all_rows
            ),
            "These are the shares of good loans.": one_minus(analyse_holes),
        },
    ),
    Implement(
        name="fill_test",
        only="practice",
        title="Filling holes without a leak",
        statement="""
            `train` and `test` hold one numeric attribute in the training and the test rows, with NaN where it is
            missing. Return the test values, in order, with each NaN replaced by the median that a pipeline
            would use.
        """,
        hint="Which rows may a pipeline learn from? `np.nanmedian` ignores missing values.",
        generate=draw_columns,
        solution=fill_test,
        form=ListOf(Number(decimals=2)),
        mistakes={
            "This is the median of the test rows: learn it from the training rows.": (
                lambda train, test: fill_test(test, test)
            ),
            "The test rows helped to set this median: learn it from the training rows alone.": (
                lambda train, test: fill_test(train + test, test)
            ),
            "This fills in the mean: use the median.": (
                lambda train, test: pd.Series(test).fillna(np.nanmean(train)).tolist()
            ),
        },
    ),
    Implement(
        name="leaked_rows",
        only="handout",
        title="Seen before",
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
            "A patient whose rows are all in the test set does not leak: look among the training rows only.": (
                repeated_rows
            ),
            "These are the safe rows. Return those whose patient is in the training rows.": (
                lambda patients, test_rows: set(test_rows) - leaked_rows(patients, test_rows)
            ),
        },
    ),
    Explain(
        name="delay_design",
        only="practice",
        title="A plan for flight delays",
        statement="""
            An airline wants to know, the evening before, which flights will arrive late. A student has three years
            of flights, with route, aircraft, scheduled time, minutes of delay at departure, and whether the
            flight arrived late. They plan to use every column, and to test on a random 30% of the rows.
            Name two faults in the plan, and mend each.
        """,
        hint="When does each column become known? How do tomorrow's flights differ from those in the table?",
        model_answer="""
            The delay at departure is not known the evening before, so it is a leak: the model would score well
            and be impossible to use. Leave that column out. Also, a random split puts flights of the same day,
            with the same storm or strike, on both sides, while the real model must predict days that it has never
            seen. Train on the earlier flights and test on the latest ones.
        """,
        guide=[
            "Leaves out the delay at departure, because it is not known when the prediction is made.",
            "Splits by time, because a random split shares days between training and test.",
        ],
    ),
    Explain(
        name="dropout_design",
        only="handout",
        title="A plan for student drop-out",
        statement="""
            A university can offer tutoring to some of its new students, and wants to reach those who would drop
            out, about one in ten. Its table has a row for each student in each semester. A colleague plans to split
            the rows at random, and to call the project a success if accuracy passes 85%. Name one fault in the
            criterion and one in the split, and mend each.
        """,
        hint="What does a rule with no model score? Whose rows are in the test set?",
        model_answer="""
            Predicting that nobody drops out is already about 90% accurate, so a useless model meets the
            criterion. Use a measure that reflects the decision, such as a cost or the drop-outs found among those
            who can be tutored, and require a gain over a baseline. A random split also puts one student's
            semesters on both sides, whereas the model will meet new students. Hold out whole students, best of
            all the latest intake.
        """,
        guide=[
            "Sees that a rule with no model meets the criterion, and proposes a fitting measure or a baseline to beat.",
            "Keeps each student's rows on one side, because the model will be used on new students.",
        ],
    ),
]
