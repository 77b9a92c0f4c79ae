"""Exercises on choosing a model, computing the cost of its decisions, and concluding."""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import LogisticRegression
from dmlib.datasets import credit
from dmlib.exercises import Analyse, ByHand, Data, DictOf, Explain, Implement, Label, Number, Record, require
from dmlib.exercises.mistakes import measured_on_training_rows
from dmlib.exercises.sampling import sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Text, document

TITLE = "Modelling and concluding"
MODELS = ["stump", "tree", "logistic", "neighbours", "forest"]


def draw_comparison(rng: RandomState) -> Data:
    costs = rng.randint(250, 500) + rng.permutation(70)[:5] + [60, 20, 0, 0, 0]
    errors = 10 + rng.permutation(20)[:5]
    require(len(set(costs)) == 5 and np.abs(costs - costs.min() - errors[costs.argmin()]).min() > 1)
    columns = {"model": MODELS, "cost": costs / 1000, "standard error": errors / 1000}  # not for users
    table = pd.DataFrame(columns)
    return Data(table=table)


def choice(data: Data, errors: float = 1) -> dict[str, object]:
    """The lowest cost plus this number of standard errors, and the simplest model below that limit."""
    best = data.table.loc[data.table["cost"].idxmin()]
    limit = best["cost"] + errors * best["standard error"]
    return {"limit": limit, "model": data.table.loc[data.table["cost"] <= limit, "model"].iloc[0]}


def choice_working(data: Data) -> Document:
    best, chosen = data.table.loc[data.table["cost"].idxmin()], choice(data)
    limit = decimal(best["cost"] + best["standard error"])
    return document(
        Step("Step 1. Find the lowest cost, and add its standard error"),
        Formula(f"{decimal(best['cost'])} + {decimal(best['standard error'])} = {limit}"),
        Step("Step 2. Read the table in order, starting with the simplest model"),
        Text("The first model whose cost is below the limit is **{model}**.", model=chosen["model"]),
    )


def draw_decisions(rng: RandomState) -> Data:
    bad, missed, refused = rng.randint(50, 81), rng.randint(6, 20), rng.randint(21, 45)
    table = pd.DataFrame(
        {"refused": [bad - missed, refused], "approved": [missed, 200 - bad - refused]},
        index=pd.Index(["bad", "good"], name="loan"),
    )
    data = Data(table=table, bad_loan=int(rng.randint(4, 7)))
    require(saving(data) > 0.05)
    return data


def totals(data: Data) -> tuple[int, int, int]:
    """The total costs of the model, of refusing all, and of approving all."""
    bad, good = data.table.loc["bad"], data.table.loc["good"]
    return data.bad_loan * bad["approved"] + good["refused"], good.sum(), data.bad_loan * bad.sum()


def saving(data: Data) -> float:
    model, *baselines = totals(data)
    return (min(baselines) - model) / 200


def saving_working(data: Data) -> Document:
    model, refuse, approve = totals(data)
    missed, refused = data.table.loc["bad", "approved"], data.table.loc["good", "refused"]
    return document(
        Step("Step 1. Add the costs of the model's two kinds of error"),
        Formula(rf"{data.bad_loan} \cdot {missed} + 1 \cdot {refused} = {model}"),
        Step("Step 2. Compute the costs of the rules that need no model"),
        Text(
            "Refusing all costs {refuse}, and approving all costs {approve}. The baseline has the lower cost.",
            refuse=refuse,
            approve=approve,
        ),
        Step("Step 3. Subtract, and divide by the number of applications"),
        Formula(rf"\frac{{{min(refuse, approve)} - {model}}}{{200}} = {decimal(saving(data))}"),
    )


def draw_loans(rng: RandomState) -> Data:
    train, test = sample_rows(rng, credit()[["Seniority", "Time", "Amount", "Price", "Status"]], 200, 150)
    data = Data(train=train, test=test, bad_loan=int(rng.choice([2, 4, 5, 6])))
    require(np.abs(risks(data) - 1 / (1 + data.bad_loan)).min() > 0.001)
    return data


def risks(data: Data) -> np.ndarray:
    model = LogisticRegression().fit(data.train.drop(columns="Status"), data.train["Status"])
    return model.predict_proba(data.test.drop(columns="Status"))[:, 0]


def cost_of(data: Data, refuse: np.ndarray) -> float:
    bad = data.test["Status"] == "bad"
    return (data.bad_loan * (bad & ~refuse) + (~bad & refuse)).mean()


def analyse_cost(data: Data) -> float:
    from dmlib.classification import LogisticRegression

    model = LogisticRegression().fit(data.train.drop(columns="Status"), data.train["Status"])
    risk = model.predict_proba(data.test.drop(columns="Status"))[:, 0]  # "bad" sorts first
    refuse = risk > 1 / (1 + data.bad_loan)
    bad = data.test["Status"] == "bad"
    return (data.bad_loan * (bad & ~refuse) + (~bad & refuse)).mean()


def draw_groups(rng: RandomState) -> tuple[list[str], list[bool], list[bool]]:
    groups, bad, refused = rng.choice(["north", "south"], 14), rng.rand(14) < 0.35, rng.rand(14) < 0.5
    require(len(set(groups[~bad & refused])) == 2)
    return groups.tolist(), bad.tolist(), refused.tolist()


def wrongly_refused(groups: list[str], bad: list[bool], refused: list[bool]) -> dict[str, float]:
    """For each group, the proportion of its good loans that were refused."""
    loans = pd.DataFrame({"group": groups, "bad": bad, "refused": refused})
    return loans[~loans["bad"]].groupby("group")["refused"].mean().to_dict()


def draw_costs(rng: RandomState) -> tuple[list[int], list[int]]:
    bad, refused = rng.rand(2, rng.randint(8, 13)) < 0.4
    baseline, model = 1 * ~bad, 3 * (bad & ~refused) + (~bad & refused)
    require(np.ptp(baseline - model) > 0)
    return baseline.tolist(), model.tolist()


def saving_error(baseline: list[int], model: list[int]) -> float:
    """The standard error of the mean saving, from the two rules' costs on the same rows."""
    savings = np.array(baseline) - np.array(model)
    return savings.std(ddof=1) / np.sqrt(len(savings))


EXERCISES = [
    ByHand(
        name="simplest_good_model",
        title="The one-standard-error rule",
        statement="""
            The invented table gives five models' cross-validated costs, from the simplest model to the most
            complex. Apply the one-standard-error rule, with the standard error of the lowest cost. Give the
            `"limit"` that a cost must not exceed, and the `"model"` that you choose.
        """,
        hint="Find the lowest cost first. Then look for the simplest model that is nearly as good.",
        generate=draw_comparison,
        solution=choice,
        working=choice_working,
        form=Record({"limit": Number(decimals=3), "model": Label(MODELS)}),
        labels=["limit", "model"],
        weights={"limit": 2, "model": 1},
        mistakes={
            "The limit is correct, but this model has the lowest cost. Choose the simplest one below the limit.": (
                lambda data: choice(data) | {"model": choice(data, errors=0)["model"]}
            ),
            "This allows two standard errors. The rule allows one.": lambda data: choice(data, errors=2),
            "The limit is the lowest cost plus its standard error, and not that cost alone.": (
                lambda data: choice(data, errors=0)
            ),
        },
    ),
    ByHand(
        name="saving",
        title="The saving per application",
        statement="""
            The invented table counts a model's decisions on 200 test loans. Approving a bad loan costs
            `data.bad_loan`, refusing a good one costs 1, and a correct decision costs nothing. How much does the model
            save **per application**, compared with the baseline? The baseline is to refuse all or to approve all,
            whichever costs less.
        """,
        hint="Compute the costs of three rules on the same 200 loans. Each row's total is the size of that class.",
        generate=draw_decisions,
        solution=saving,
        working=saving_working,
        form=Number(decimals=3),
        mistakes={
            "This is the model's cost. Subtract it from the baseline's.": lambda data: totals(data)[0] / 200,
            "This compares with approving all, but refusing all costs less.": (
                lambda data: (totals(data)[2] - totals(data)[0]) / 200
            ),
            "This is the total saving: divide by the number of applications.": (
                lambda data: 200 * saving(data)
            ),
            "This is the saving as a proportion of the baseline's cost. Divide by the number of applications.": (
                lambda data: 200 * saving(data) / totals(data)[1]
            ),
        },
    ),
    Analyse(
        name="priced_model",
        title="From risks to a cost",
        statement="""
            `data.train` and `data.test` are your own samples of the credit data. Fit `LogisticRegression()`, from
            `dmlib.classification`, to the four attributes of the training rows, with no preprocessing. Approving a bad
            loan costs `data.bad_loan`, and refusing a good one costs 1. Give each test loan the decision with the
            lower expected cost. What is the mean cost per test loan?
        """,
        hint='Derive the threshold from the costs. `model.classes_` says which column of `predict_proba` is "bad".',
        generate=draw_loans,
        solution=analyse_cost,
        form=Number(decimals=3),
        mistakes={
            "This refuses above a risk of 0.5, which is for equal costs. Derive the threshold from your costs.": (
                lambda data: cost_of(data, risks(data) > 0.5)
            ),
            "This is the lesson's threshold of 0.25, which is for a cost of 3. Derive it from your own cost.": (
                lambda data: cost_of(data, risks(data) > 0.25)
            ),
            'This uses the probability of "good" as the risk. "bad" is the first column.': (
                lambda data: cost_of(data, 1 - risks(data) > 1 / (1 + data.bad_loan))
            ),
            **measured_on_training_rows(analyse_cost),
        },
    ),
    Implement(
        name="wrongly_refused",
        only="practice",
        title="Errors by group",
        statement="""
            The three lists have an entry for each loan: the applicant's group, whether the loan was bad, and whether
            the model refused it. Return a dict with, for each group, the proportion of its **good** loans that were
            refused, from 0 to 1. Every group has a good loan.
        """,
        hint="Keep the good loans first, and then group them.",
        generate=draw_groups,
        solution=wrongly_refused,
        form=DictOf(Number(decimals=3)),
        mistakes={
            "This counts the refusals of bad loans too: keep only the good loans.": (
                lambda groups, bad, refused: wrongly_refused(groups, [False] * len(bad), refused)
            ),
            "This divides by all the group's loans: divide by its good ones.": (
                lambda groups, bad, refused: (
                    pd.Series(np.array(refused) & ~np.array(bad)).groupby(groups).mean()
                )
            ),
        },
    ),
    Implement(
        name="saving_error",
        only="handout",
        title="The standard error of a saving",
        statement=r"""
            `baseline` and `model` contain the costs of two rules on the **same** $n$ test rows, in the same order.
            Return the standard error of the mean saving. The standard error of a mean is $s/\sqrt{n}$, where the
            standard deviation $s$ has divisor $n - 1$.
        """,
        hint="Compute each row's saving first.",
        generate=draw_costs,
        solution=saving_error,
        form=Number(decimals=4),
        mistakes={
            "This treats the two lists as separate samples. They are the same rows: subtract row by row.": (
                lambda baseline, model: np.hypot(pd.Series(baseline).sem(), pd.Series(model).sem())
            ),
            "NumPy's `std` divides by $n$ unless you pass `ddof=1`.": (
                lambda baseline, model: np.subtract(baseline, model).std() / np.sqrt(len(model))
            ),
            r"This is the standard deviation: divide it by $\sqrt{n}$.": (
                lambda baseline, model: np.subtract(baseline, model).std(ddof=1)
            ),
        },
    ),
    Explain(
        name="second_try",
        only="practice",
        title="Choosing the seed by the result",
        statement="""
            A classmate's model has a test cost well above its cross-validated cost. He tries ten other seeds for the
            split, finds one where the two costs agree, and reports that one. What is wrong with this? What should he
            do about the difference?
        """,
        hint="How was the seed chosen? What could cause such a difference?",
        model_answer="""
            The seed was chosen by its test result, so that result is no longer an independent measurement: it is
            biased towards the result that he wanted. He should report the first test cost, with its interval. He
            should also look for the cause of the difference: leakage in the cross-validation, a choice among many
            candidates, or the random split. The other splits can measure the effect of the split, if he reports
            all of them.
        """,
        guide=[
            "Says that choosing the split by its result biases the estimate.",
            "Keeps the first result, and investigates the difference or reports all the splits.",
        ],
    ),
    Explain(
        name="overclaimed",
        only="handout",
        title="Correcting a conclusion",
        statement="""
            In an invented project on machine failures, the model saves 0.04 per machine over the baseline, with a 95%
            interval from −0.02 to 0.10. Shuffling the attribute "number of inspections" raises its cost most.
            The report concludes: "The model reduces costs, and shows that inspections cause failures." Say what is
            wrong with each claim, and write a conclusion that the results support.
        """,
        hint="What does the interval include? What does shuffling an attribute measure?",
        model_answer="""
            The interval includes zero, so the test does not show a saving, although it does not exclude one. Shuffling
            shows what the model relies on, not what causes failures: machines that seem faulty may be inspected more
            often. A better conclusion is: "We estimate a saving of 0.04 per machine (95% interval −0.02 to 0.10).
            This is too uncertain to recommend the model, so a larger test is needed. The predictions depend most on
            the number of inspections."
        """,
        guide=[
            "Says that an interval that includes zero does not show a saving.",
            "Separates what the model relies on from what causes failures.",
            "Writes a conclusion with the estimate and its interval, and no causal claim.",
        ],
    ),
]
