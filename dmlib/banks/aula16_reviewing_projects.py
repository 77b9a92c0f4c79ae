"""Exercises on measuring the flaw in an analysis, and on marking a project."""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.datasets import credit
from dmlib.exercises import Analyse, ByHand, Choice, Data, Explain, Number, Record, require
from dmlib.exercises.mistakes import FromAnswer, each_part, measured_on_training_rows
from dmlib.exercises.sampling import sample_data
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document

TITLE = "Reviewing projects"


def draw_balanced(rng: RandomState) -> Data:
    return Data(
        true_alarms=rng.randint(140, 195),
        false_alarms=rng.randint(8, 41),
        real_share=rng.randint(1, 11) / 100,
    )


def precision_in_use(data: Data, proportion: float) -> float:
    true, false = proportion * data.true_alarms, (1 - proportion) * data.false_alarms
    return true / (true + false)


def precision_working(data: Data) -> Document:
    found, rate, proportion = data.true_alarms / 200, data.false_alarms / 200, data.real_share
    tpr, fpr = message("TPR"), message("FPR")
    true, false = decimal(proportion * found, 5), decimal((1 - proportion) * rate, 5)
    return document(
        Step("Step 1. Compute the two rates that do not depend on the class proportions"),
        Formula(rf"\text{{{tpr}}} = \frac{{{data.true_alarms}}}{{200}} = {found}"),
        Formula(rf"\text{{{fpr}}} = \frac{{{data.false_alarms}}}{{200}} = {rate}"),
        Step("Step 2. Compute the proportions of all real welds that cause a true alarm and a false alarm"),
        Formula(rf"{proportion} \cdot {found} = {true}"),
        Formula(rf"{decimal(1 - proportion)} \cdot {rate} = {false}"),
        Step("Step 3. Compute the proportion of the alarms that are true"),
        Formula(rf"\frac{{{true}}}{{{true} + {false}}} = {decimal(precision_in_use(data, proportion))}"),
    )


WEIGHTS = {"message": 25, "figures": 20, "uncertainty": 20, "delivery": 10, "questions": 25}


def draw_levels(rng: RandomState) -> Data:
    table = pd.DataFrame(
        {"criterion": list(WEIGHTS), "weight": list(WEIGHTS.values()), "level": rng.randint(1, 4, 5)}
    )
    return Data(table=table, report=rng.randint(50, 99) / 10)


def marks(data: Data, top: int = 3, weighted: bool = True) -> dict[str, float]:
    weights = data.table["weight"] if weighted else None
    presentation = 10 * float(np.average(data.table["level"], weights=weights)) / top
    return {"presentation": presentation, "final": (presentation + data.report) / 2}


def marks_working(data: Data) -> Document:
    products = data.table["weight"] * data.table["level"]
    presentation, final = map(decimal, marks(data).values())
    return document(
        Step("Step 1. Add the products weight × level"),
        Formula(f"{' + '.join(map(str, products))} = {products.sum()}"),
        Step("Step 2. Convert the sum to a mark: the maximum, 300, corresponds to 10"),
        Formula(rf"10 \cdot \frac{{{products.sum()}}}{{300}} = {presentation}"),
        Step("Step 3. Compute the mean of the two marks"),
        Formula(rf"\frac{{{presentation} + {data.report}}}{{2}} = {final}"),
    )


BETTER, WORSE = (
    marked("The model is more accurate than the baseline."),
    marked("The model is less accurate than the baseline."),
)
UNKNOWN, EQUAL = (
    marked("This test cannot tell which is more accurate."),
    marked("The two are equally accurate."),
)


def difference_interval(data: Data, rows: int | None = None, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval for the mean of +1, 0 and -1: the model's gain in accuracy, row by row."""
    gain = (data.only_model - data.only_baseline) / data.rows
    variance = (data.only_model + data.only_baseline) / data.rows - gain**2
    margin = z * (variance / (rows or data.rows)) ** 0.5
    return gain - margin, gain + margin


def draw_comparison(rng: RandomState) -> Data:
    data = Data(rows=50 * rng.randint(4, 9), only_model=rng.randint(8, 45), only_baseline=rng.randint(8, 45))
    require(min(map(abs, difference_interval(data))) > 0.005)
    return data


def claim(data: Data) -> dict[str, float | str]:
    low, high = difference_interval(data)
    return {"low": low, "high": high, "claim": BETTER if low > 0 else WORSE if high < 0 else UNKNOWN}


def with_interval(data: Data, ends: tuple[float, float]) -> dict[str, float | str]:
    return claim(data) | {"low": ends[0], "high": ends[1]}


def claim_working(data: Data) -> Document:
    (low, high), won, lost, n = difference_interval(data), data.only_model, data.only_baseline, data.rows
    gain, margin = decimal((low + high) / 2), decimal((high - low) / 2)
    variance = decimal((won + lost) / n - ((won - lost) / n) ** 2)
    return document(
        Step("Step 1. Compute the mean gain"),
        Formula(rf"\frac{{{won} - {lost}}}{{{n}}} = {gain}"),
        Step("Step 2. Compute the variance: the mean square minus the squared mean"),
        Formula(rf"\frac{{{won} + {lost}}}{{{n}}} - ({gain})^2 = {variance}"),
        Step("Step 3. Add and subtract 1.96 standard errors"),
        Formula(rf"{gain} \pm 1.96 \sqrt{{\frac{{{variance}}}{{{n}}}}} = {gain} \pm {margin}"),
        Step("Step 4. Check whether the interval contains 0"),
        Text("The interval is from {low} to {high}.", low=decimal(low), high=decimal(high)),
        Text(str(claim(data)["claim"])),
    )


def draw_fleet(rng: RandomState) -> Data:
    rates = rng.uniform(8, 16, 80)
    return Data(fleet=pd.DataFrame({year: rng.poisson(rates) for year in ["year_1", "year_2", "year_3"]}))


def analyse_overhaul(data: Data) -> dict[str, float]:
    overhauled = data.fleet[data.fleet["year_2"] >= 15]
    earlier = data.fleet[data.fleet["year_1"] >= 15]
    return {
        "claimed": (overhauled["year_2"] - overhauled["year_3"]).mean(),
        "placebo": (earlier["year_1"] - earlier["year_2"]).mean(),
    }


def with_placebo(answer: dict[str, float], rows: pd.DataFrame) -> dict[str, float]:
    return answer | {"placebo": (rows["year_1"] - rows["year_2"]).mean()}


def draw_applications(rng: RandomState) -> Data:
    table = credit()[["Seniority", "Records", "Job", "Amount", "Status"]]
    return sample_data(rng, table, train=200, test=150)


def analyse_easy_cases(data: Data) -> dict[str, float]:
    from dmlib.classification import NaiveBayes

    model = NaiveBayes().fit(data.train.drop(columns="Status"), data.train["Status"])
    X = data.test.drop(columns="Status")
    right = model.predict(X) == data.test["Status"]
    kept = model.predict_proba(X).max(axis=1) >= 0.8
    return {"claimed": right[kept].mean(), "kept": kept.mean(), "honest": right.mean()}


def on_the_dropped_rows(answer: dict[str, float], data: Data) -> dict[str, float]:
    claimed, kept, honest = answer.values()
    return {"claimed": claimed, "kept": kept, "honest": (honest - claimed * kept) / (1 - kept)}


EXERCISES = [
    ByHand(
        name="precision_in_use",
        title="Precision in real use",
        statement="""
            An invented project tests a detector of faulty welds on 200 faulty welds and 200 good welds. It raises
            an alarm for `data.true_alarms` of the faulty welds and `data.false_alarms` of the good welds. In the
            factory, the proportion of faulty welds is only `data.real_share`. What precision, from 0 to 1, should
            the factory expect?
        """,
        hint="The TPR and the FPR do not change. Multiply each by the real proportion of its class.",
        generate=draw_balanced,
        solution=lambda data: precision_in_use(data, data.real_share),
        working=precision_working,
        form=Number(decimals=3),
        mistakes={
            "This is the precision on the balanced test. Use the proportions of the classes in the factory.": (
                lambda data: precision_in_use(data, 0.5)
            ),
            "This is the probability of a true alarm. Divide it by the probability of any alarm.": (
                lambda data: data.real_share * data.true_alarms / 200
            ),
            "False alarms come only from good welds. Multiply their rate by the proportion of good welds.": (
                lambda data: precision_in_use(data, data.real_share / (1 + data.real_share))
            ),
        },
    ),
    ByHand(
        name="final_mark",
        title="From levels to the final mark",
        statement="""
            The table gives an invented student's levels, from 0 to 3, in the presentation's rubric, with the
            weights in per cent. The report's mark is `data.report`. Give the marks from 0 to 10 for the
            `"presentation"`, and the `"final"` mark, in which the two parts have the same weight.
        """,
        hint="A criterion earns its weight times its level, divided by 3. The maximum total is 100.",
        generate=draw_levels,
        solution=marks,
        working=marks_working,
        form=Record({"presentation": Number(decimals=2), "final": Number(decimals=2)}),
        labels=["presentation mark", "final mark"],
        mistakes={
            "This gives every criterion the same weight. Multiply each level by its weight.": (
                lambda data: marks(data, weighted=False)
            ),
            "There are four levels, but the highest is 3. Divide by 3, not by 4.": (
                lambda data: marks(data, top=4)
            ),
        },
    ),
    ByHand(
        name="supported_claim",
        only="practice",
        title="The claim that a test supports",
        statement="""
            An invented project compares its model with a baseline on the same `data.rows` test rows. Only the
            model is correct on `data.only_model` of them, and only the baseline on `data.only_baseline`. On each
            row the model's gain is therefore +1, 0 or −1. Give the `"low"` and `"high"` limits of the 95% interval
            for the mean gain, with 1.96 standard errors and the divisor $n$ in the variance. Then choose the
            `"claim"` that the interval supports.
        """,
        hint="The square of the gain is 1 on every row where the two disagree, and 0 on the others.",
        generate=draw_comparison,
        solution=claim,
        working=claim_working,
        form=Record(
            {
                "low": Number(decimals=3),
                "high": Number(decimals=3),
                "claim": Choice(
                    {
                        BETTER: marked("To claim a gain, the whole interval must be above 0."),
                        WORSE: marked("To claim a loss, the whole interval must be below 0."),
                        UNKNOWN: marked("The interval does not contain 0, so the test shows a difference."),
                        EQUAL: marked(
                            "An interval cannot show equality, because it also contains values other than 0."
                        ),
                    }
                ),
            }
        ),
        labels=["lower limit", "upper limit", "claim"],
        mistakes={
            "This is one standard error on each side. A 95% interval needs 1.96 of them.": (
                lambda data: with_interval(data, difference_interval(data, z=1))
            ),
            "This uses the standard deviation of one row. Divide the variance by $n$ first.": (
                lambda data: with_interval(data, difference_interval(data, rows=1))
            ),
        },
    ),
    Analyse(
        name="placebo_year",
        title="A placebo test",
        statement="""
            `data.fleet` holds the **simulated** faults of 80 aircraft in three years. The aircraft with 15 or more
            faults in `year_2` had an overhaul (a complete maintenance) at the end of that year. A project says that
            the overhaul caused their mean decrease in faults from `year_2` to `year_3`. Compute this `"claimed"`
            decrease.

            Then compute the `"placebo"` decrease. Repeat the whole analysis one year earlier, when there was no
            overhaul, including the selection of the aircraft. Give a decrease as a positive number.
        """,
        hint="Select the placebo group by `year_1`. If its decrease is similar, is there evidence for the overhaul?",
        generate=draw_fleet,
        solution=analyse_overhaul,
        form=Record({"claimed": Number(decimals=2), "placebo": Number(decimals=2)}),
        mistakes={
            "The placebo test must also repeat the selection. Select its aircraft by `year_1`.": (
                FromAnswer(
                    analyse_overhaul,
                    lambda answer, data: with_placebo(answer, data.fleet[data.fleet["year_2"] >= 15]),
                )
            ),
            "The whole fleet does not regress to the mean. Take only the worst aircraft of `year_1`.": (
                FromAnswer(analyse_overhaul, lambda answer, data: with_placebo(answer, data.fleet))
            ),
            "The signs are reversed. A decrease is the earlier year minus the later year.": (
                each_part(analyse_overhaul, np.negative)
            ),
        },
    ),
    Analyse(
        name="easy_cases",
        title="Removing difficult test rows",
        statement="""
            An invented project fits `NaiveBayes()`, from `dmlib.classification`, to predict `Status` from
            the other columns of `data.train`, your sample of the loans. A footnote says that "ambiguous"
            rows of `data.test` were removed. The project kept only the rows whose larger posterior is at least 0.8.

            Measure the effect of this flaw. Give, from 0 to 1, the `"claimed"` accuracy on the rows that were kept,
            the proportion of the test rows that was `"kept"`, and the `"honest"` accuracy on all the test rows.
        """,
        hint="`predict_proba(X).max(axis=1)` is each row's larger posterior.",
        generate=draw_applications,
        solution=analyse_easy_cases,
        form=Record({name: Number(decimals=3) for name in ["claimed", "kept", "honest"]}),
        mistakes={
            "Your third value is the accuracy on the removed rows only. Use all the test rows.": (
                FromAnswer(analyse_easy_cases, on_the_dropped_rows)
            ),
            **measured_on_training_rows(analyse_easy_cases),
        },
    ),
    Explain(
        name="object_to_segments",
        only="practice",
        title="An objection in three parts",
        statement="""
            An invented project clusters a shop's customers by their spending and their number of visits. It
            concludes: "The three segments differ in spending with p < 0.001, which proves that there are three
            types of customer." Write an objection: what may be wrong, in which direction it would change the
            result, and a check that would decide the question.
        """,
        hint="What would the same procedure report for customers with no groups?",
        model_answer="""
            The segments were created from the spending, and are then tested on spending, so the analysis is
            circular. This makes the p-value much too small. It would be very small even if there were no groups of
            customers. Repeat the clustering and the test on simulated twins, which have no groups. Then check
            whether the real result is more extreme than theirs.
        """,
        guide=[
            "Says that the test uses an attribute from which the clusters were made.",
            "Says that this gives small p-values even when there are no groups.",
            "Proposes a check that can fail, such as the same procedure on data with no groups.",
        ],
        points=3,
    ),
    Explain(
        name="object_to_tutoring",
        only="handout",
        title="The extra class",
        statement="""
            In an invented project, the 30 students with the lowest marks in the first test, out of 300, got an
            extra class. In the second test their mean increased by 1.5, and the mean of the other 270 did not
            increase. The project concludes that the class works, "as the control group shows". Write an objection:
            what may be wrong, in which direction it would change the result, and a check that would decide the
            question.
        """,
        hint="How were the two groups chosen? What would the 30 have scored with no extra class?",
        model_answer="""
            The 30 were chosen for an extreme mark, which is partly random. Their marks would tend to increase
            without any help, by regression to the mean. The other 270 were not chosen in that way, so they are not
            a control group, and the comparison exaggerates the effect. Give the class to a random half of the
            weakest students, and compare the halves. Alternatively, measure the increase of the lowest 30 in a year
            with no extra class.
        """,
        guide=[
            "Explains that a group chosen for its low marks tends to improve without any help.",
            "Says that the other students are not comparable, so the effect is overstated.",
            "Proposes a random control among the weakest, or a placebo test on a year without the class.",
        ],
        points=3,
    ),
]
