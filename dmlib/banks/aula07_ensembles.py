"""Exercises on voting, bagging, random forests and AdaBoost."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import Bagging, RandomForest
from dmlib.classification.adaboost import reweigh
from dmlib.datasets import churn, radar
from dmlib.exercises import (
    Analyse,
    ByHand,
    Data,
    Explain,
    Implement,
    Label,
    ListOf,
    Number,
    Record,
    SetOf,
    Whole,
    require,
)
from dmlib.exercises.mistakes import measured_on_training_rows
from dmlib.exercises.sampling import sample_data, sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document

TITLE = "Ensembles"


def majority_terms(data: Data) -> list[tuple[float, ...]]:
    """The factors of each way for the majority to be right: all three, and then each one wrong in turn."""
    a, b, c = data.accuracies
    return [(a, b, c), (1 - a, b, c), (a, 1 - b, c), (a, b, 1 - c)]


def majority_right(data: Data) -> float:
    return sum(map(math.prod, majority_terms(data)))


def majority_working(data: Data) -> Document:
    cases = zip(["nobody", "the first", "the second", "the third"], majority_terms(data), strict=True)
    lines = [[who, " × ".join(map(decimal, term)), decimal(math.prod(term), 6)] for who, term in cases]
    return document(
        Text("The majority is right when at most one classifier is wrong. Independent chances multiply."),
        Table(["who is wrong", "product", "probability"], lines),
        Text("These cases exclude each other, so they add up: {}.", decimal(majority_right(data))),
    )


def draw_committee(rng: RandomState) -> Data:
    table = pd.DataFrame({"p_fault": rng.choice(np.r_[1:10, 11:20], 4) / 20, "weight": rng.randint(1, 6, 4)})
    require(0 < (table["p_fault"] > 0.5).sum() < 4)
    return Data(table=table.set_axis(pd.Index(list("ABCD"), name="model")))


def support(data: Data, divisor: float | None = None) -> dict[str, float]:
    p, weight = data.table["p_fault"], data.table["weight"]
    return {
        "hard": weight @ (p > 0.5) / (divisor or weight.sum()),
        "soft": weight @ p / (divisor or weight.sum()),
    }


def committee_working(data: Data) -> Document:
    p, weight = data.table["p_fault"], data.table["weight"]
    votes = " + ".join(map(str, weight[p > 0.5]))
    products = " + ".join(rf"{w} \cdot {own}" for w, own in zip(weight, p, strict=True))
    return document(
        Step("Step 1. The hard vote: the weights of the models that are above one half"),
        Formula(rf"\frac{{{votes}}}{{{weight.sum()}}} = {decimal(support(data)['hard'])}"),
        Step("Step 2. The soft vote: each probability times its weight"),
        Formula(rf"\frac{{{products}}}{{{weight.sum()}}} = {decimal(support(data)['soft'])}"),
    )


def draw_bags(rng: RandomState) -> Data:
    n = rng.randint(6, 10)
    samples, y = rng.randint(n, size=(5, n)), rng.randint(2, size=n)
    outside = np.array([~np.isin(np.arange(n), sample) for sample in samples])
    said = np.where(outside & (rng.rand(5, n) < 0.45), 1 - y, y)
    wrong, judges = (said != y).sum(axis=0), outside.sum(axis=0)
    require(((2 * wrong != judges) | (judges == 0)).all() and (judges == 0).any() and 1 < y.sum() < n - 1)
    names, letters = [f"tree {t}" for t in range(1, 6)], np.array(["A", "B"])
    table = pd.DataFrame({"class": letters[y]} | dict(zip(names, letters[said], strict=True)))
    drawn = [sorted((sample + 1).tolist()) for sample in samples]
    return Data(table=table.set_axis(pd.Index(range(1, n + 1), name="row")), samples=drawn)


def bag_votes(data: Data) -> tuple[np.ndarray, np.ndarray]:
    """For each tree and row, whether the tree is wrong, and whether the row is out of its bag."""
    said, rows = data.table.to_numpy().T, data.table.index
    return said[1:] != said[0], np.array([~rows.isin(sample) for sample in data.samples])


def bag_answer(data: Data) -> dict[str, Any]:
    wrong, outside = bag_votes(data)
    outvoted = 2 * (wrong & outside).sum(axis=0) > outside.sum(axis=0)
    return {
        "rows": (np.flatnonzero(outvoted) + 1).tolist(),
        "error": outvoted.sum() / outside.any(axis=0).sum(),
    }


def all_trees_vote(data: Data) -> dict[str, Any]:
    outvoted = bag_votes(data)[0].sum(axis=0) > 2
    return {"rows": (np.flatnonzero(outvoted) + 1).tolist(), "error": outvoted.mean()}


def bag_working(data: Data) -> Document:
    outside, answer = bag_votes(data)[1], bag_answer(data)
    lines = [
        [row, " ".join(map(str, np.flatnonzero(out) + 1)) or "none", " ".join(np.array(said)[out]), label]
        for (row, label, *said), out in zip(data.table.itertuples(name=None), outside.T, strict=True)
    ]
    return document(
        Table(["row", "trees that never drew it", "their votes", "class"], lines),
        Text(
            "The majority is wrong on {} of the {} rows that have votes.",
            len(answer["rows"]),
            outside.any(axis=0).sum(),
        ),
    )


def draw_round(rng: RandomState) -> Data:
    weights = (1 + rng.multinomial(42, rng.dirichlet(np.ones(8)))) / 50
    table = pd.DataFrame({"weight": weights, "stump": np.where(rng.permutation(8) < 3, "wrong", "right")})
    require(0.09 < weights[table["stump"] == "wrong"].sum() < 0.43)
    return Data(table=table.set_axis(pd.Index(range(1, 9), name="row")))


def one_round(data: Data, error: float | None = None, rescale: bool = True) -> dict[str, Any]:
    """The round from its formulas, with switches that each make one mistake."""
    weights, wrong = data.table["weight"].to_numpy(), (data.table["stump"] == "wrong").to_numpy()
    error = error or weights[wrong].sum()
    alpha = math.log((1 - error) / error)
    new = reweigh(weights, wrong, alpha) if rescale else weights * np.exp(alpha * wrong)
    return {"alpha": alpha, "weights": new}


def round_working(data: Data) -> Document:
    raised, answer = one_round(data, rescale=False)["weights"], one_round(data)
    missed = data.table.loc[data.table["stump"] == "wrong", "weight"]
    error, lines = decimal(missed.sum()), zip(data.table.index, raised, answer["weights"], strict=True)
    return document(
        Step("Step 1. Add up the weights of the wrong rows"),
        Formula(rf"\varepsilon = {' + '.join(map(decimal, missed))} = {error}"),
        Formula(rf"\alpha = \ln \frac{{1 - {error}}}{{{error}}} = {decimal(answer['alpha'])}"),
        Step(
            r"Step 2. Multiply them by $e^\alpha$, and divide all by the new total, {}", decimal(raised.sum())
        ),
        Table(["row", "multiplied", "rescaled"], [[i, decimal(a), decimal(b)] for i, a, b in lines]),
    )


def weighted_vote(labels: list[str], alphas: list[float]) -> str:
    """The class whose models have the largest total weight."""
    totals: dict[str, float] = {}
    for label, alpha in zip(labels, alphas, strict=True):
        totals[label] = totals.get(label, 0) + alpha
    return max(totals, key=lambda label: totals[label])


def draw_votes(rng: RandomState) -> tuple[list[str], list[float]]:
    n = rng.randint(5, 9)
    labels, alphas = rng.choice(list("ABC"), n), rng.randint(1, 25, n) / 10
    totals = np.sort([alphas[labels == label].sum() for label in "ABC"])
    counts = np.sort([(labels == label).sum() for label in "ABC"])
    require(totals[-1] - totals[-2] > 0.05 and counts[-1] > counts[-2])  # a mere count has one winner too
    return labels.tolist(), alphas.tolist()


def boost_weights(weights: list[float], wrong: list[bool], n_classes: int) -> list[float]:
    """The rows' weights after one round of AdaBoost for any number of classes."""
    error = np.dot(weights, wrong)
    alpha = np.log((1 - error) / error) + np.log(n_classes - 1)
    raised = np.array(weights) * np.exp(alpha * np.array(wrong))
    return list(raised / raised.sum())


def draw_weights(rng: RandomState) -> tuple[list[float], list[bool], int]:
    n = rng.randint(4, 7)
    weights, wrong = (1 + rng.multinomial(20 - n, np.ones(n) / n)) / 20, rng.rand(n) < 0.35
    require(0 < weights[wrong].sum() < 0.48)
    return weights.tolist(), wrong.tolist(), rng.randint(2, 5)


def not_rescaled(weights: list[float], wrong: list[bool], n_classes: int) -> np.ndarray:
    error = np.dot(weights, wrong)
    return np.array(weights) * np.where(wrong, (1 - error) / error * (n_classes - 1), 1)


def draw_customers(rng: RandomState) -> Data:
    table = churn()[["tenure", "monthly_charges", "senior_citizen", "paperless_billing", "churn"]]
    (train,) = sample_rows(rng, table, 200)
    return Data(train=train, seed=rng.randint(1, 1000))


def analyse_forest(data: Data) -> dict[str, float]:
    from dmlib.classification import RandomForest

    X, y = data.train.drop(columns="churn"), data.train["churn"]
    forest = RandomForest(n_estimators=20, oob_score=True, random_state=data.seed).fit(X, y)
    return {"error": forest.oob_error_, "tenure": forest.feature_importances_[0]}


def forest_mistake(data: Data, model: Bagging, on_training_rows: bool = False) -> dict[str, float]:
    X, y = data.train.drop(columns="churn"), data.train["churn"]
    model.set_params(n_estimators=20, oob_score=True, random_state=data.seed).fit(X, y)
    error = 1 - model.score(X, y) if on_training_rows else model.oob_error_
    return {"error": error, "tenure": model.feature_importances_[0]}


def accuracy_for_error(data: Data) -> dict[str, float]:
    answer = analyse_forest(data)
    return answer | {"error": 1 - answer["error"]}


def analyse_rounds(data: Data) -> dict[str, float]:
    from dmlib.classification import AdaBoost

    X, y = ["PRF", "FREQ", "PW"], "emitter"
    model = AdaBoost(n_estimators=15, max_depth=2).fit(data.train[X], data.train[y])
    errors = [(said != data.valid[y].to_numpy()).mean() for said in model.staged_predict(data.valid[X])]
    return {"rounds": np.argmin(errors) + 1, "error": min(errors)}


def counted_from_zero(data: Data) -> dict[str, float]:
    answer = analyse_rounds(data)
    return answer | {"rounds": answer["rounds"] - 1}


EXERCISES = [
    ByHand(
        name="three_voters",
        title="Two out of three",
        statement="""
            Three classifiers choose between two classes. They err independently, and are right with the
            probabilities `data.accuracies`. What is the probability that their majority is right?
        """,
        hint="List the cases: all three are right, or exactly one of them is wrong.",
        generate=lambda rng: Data(
            accuracies=(rng.choice(np.arange(58, 92, 2), 3, replace=False) / 100).tolist()
        ),
        solution=majority_right,
        working=majority_working,
        form=Number(decimals=3),
        mistakes={
            "This is the chance that all three are right. Two are enough for a majority.": (
                lambda data: math.prod(data.accuracies)
            ),
            "This is the chance that exactly two are right: add the case in which all three are.": (
                lambda data: majority_right(data) - math.prod(data.accuracies)
            ),
            "This is the mean accuracy of one voter. Work out the cases in which at least two are right.": (
                lambda data: np.mean(data.accuracies)
            ),
        },
    ),
    ByHand(
        name="hard_and_soft",
        title="Hard and soft votes",
        statement="""
            Four invented models each give a probability that an engine has a fault, and each has a weight.
            Find the committee's support for "fault", from 0 to 1, in two ways. In the `"hard"` vote, each
            model puts all its weight on its more probable class. The `"soft"` vote is the weighted mean of
            the probabilities.
        """,
        hint="The weights do not add up to 1, so divide by their total.",
        generate=draw_committee,
        solution=support,
        working=committee_working,
        form=Record({"hard": Number(decimals=3), "soft": Number(decimals=3)}),
        mistakes={
            "These give every model the same weight: use the weights in the table.": (
                lambda data: support(Data(table=data.table.assign(weight=1)))
            ),
            "Divide by the total of the weights, not by the number of models.": lambda data: support(data, 4),
            "These are weighted sums: divide them by the total of the weights.": (
                lambda data: support(data, 1)
            ),
        },
    ),
    ByHand(
        name="out_of_bag",
        title="The out-of-bag error",
        statement="""
            Five trees were grown on the bootstrap `data.samples` below, which hold row numbers: the first is
            tree 1's, and so on. The invented table gives each row's class, and what each tree says of it.
            Give the numbers of the `"rows"` that the out-of-bag majority gets wrong, and the out-of-bag
            `"error"`, from 0 to 1. A row that every tree drew takes no part in the error.
        """,
        hint="For each row, cross out the trees whose sample has it, and let the others vote.",
        generate=draw_bags,
        solution=bag_answer,
        working=bag_working,
        form=Record({"rows": SetOf(Whole()), "error": Number(decimals=3)}),
        mistakes={
            "Here all the trees voted. A tree that drew a row may not judge it.": all_trees_vote,
            "Divide by the rows that are out of at least one bag, not by all the rows.": (
                lambda data: bag_answer(data) | {"error": len(bag_answer(data)["rows"]) / len(data.table)}
            ),
        },
    ),
    ByHand(
        name="one_round",
        title="One round of AdaBoost",
        statement=r"""
            In some round of AdaBoost on two classes, eight invented rows have the weights in the table, and
            the new stump gets three of them wrong. Give its weight `"alpha"`, defined as
            $\alpha = \ln((1 - \varepsilon)/\varepsilon)$, and the rows' new `"weights"`, in order and adding
            up to 1.
        """,
        hint="The error is a sum of weights. Afterwards, the wrong rows must hold exactly half of the weight.",
        generate=draw_round,
        solution=one_round,
        working=round_working,
        form=Record({"alpha": Number(decimals=3), "weights": ListOf(Number(decimals=3))}),
        labels=["alpha", *(f"weight of row {row}" for row in range(1, 9))],
        mistakes={
            "This takes the error to be 3/8. Add up the weights of the wrong rows instead of counting them.": (
                lambda data: one_round(data, error=3 / 8)
            ),
            "These weights do not add up to 1: divide them by their sum.": (
                lambda data: one_round(data, rescale=False)
            ),
            r"This $\alpha$ has the factor 1/2 that some books use. The statement defines it without.": (
                lambda data: one_round(data) | {"alpha": one_round(data)["alpha"] / 2}
            ),
        },
    ),
    Implement(
        name="weighted_vote",
        only="practice",
        title="The final vote",
        statement="""
            `labels` holds the class that each round's tree gives to one row, and `alphas` the trees' weights.
            Return the class that AdaBoost predicts. There are no ties.
        """,
        hint="Keep a running total for each class in a dict.",
        generate=draw_votes,
        solution=weighted_vote,
        form=Label(),
        mistakes={
            "This counts the votes: add up their weights instead.": (
                lambda labels, alphas: max(sorted(set(labels)), key=labels.count)
            ),
            "This follows the heaviest tree alone. Several lighter ones can outvote it.": (
                lambda labels, alphas: labels[np.argmax(alphas)]
            ),
        },
    ),
    Implement(
        name="boost_weights",
        only="handout",
        title="Reweighting for several classes",
        statement=r"""
            `weights` holds the rows' weights, which add up to 1, and `wrong` says which rows the new tree gets
            wrong. With $K$ = `n_classes`, the tree's weight is
            $\alpha = \ln((1 - \varepsilon)/\varepsilon) + \ln(K - 1)$. Return the rows' weights for the next
            round of AdaBoost, in order.
        """,
        hint=r"Only the wrong rows are multiplied by $e^\alpha$. The result must add up to 1 again.",
        generate=draw_weights,
        solution=boost_weights,
        form=ListOf(Number(decimals=4)),
        mistakes={
            r"This is right for two classes only: add $\ln(K - 1)$ to $\alpha$.": (
                lambda weights, wrong, n_classes: boost_weights(weights, wrong, 2)
            ),
            "These weights do not add up to 1: divide them by their sum.": not_rescaled,
        },
    ),
    Analyse(
        name="grow_a_forest",
        title="A forest with no test set",
        statement="""
            `data.train` is your own sample of the churn data. Fit a `RandomForest`, from
            `dmlib.classification`, on its four attributes in the table's order, with 20 trees and `random_state`
            equal to `data.seed`. Leave `max_features` and the trees' size at their defaults. Report the
            `"error"`, from 0 to 1, that the forest itself estimates for new customers, and the importance by
            impurity of `"tenure"`.
        """,
        hint="Ask for `oob_score=True`. `feature_importances_` follows the order of the columns.",
        generate=draw_customers,
        solution=analyse_forest,
        form=Record({"error": Number(decimals=3), "tenure": Number(decimals=3)}),
        mistakes={
            "This is the training error, and the trees have memorised those rows: use `oob_error_`.": (
                lambda data: forest_mistake(data, RandomForest(), on_training_rows=True)
            ),
            "This is the out-of-bag accuracy: take it from 1, or use `oob_error_`.": accuracy_for_error,
            "This is bagging, in which every split sees all the attributes: use `RandomForest` as it comes.": (
                lambda data: forest_mistake(data, Bagging())
            ),
        },
    ),
    Analyse(
        name="when_to_stop",
        title="How many rounds?",
        statement="""
            `data.train` and `data.valid` are your own samples of the simulated radar signals. Fit
            `AdaBoost(n_estimators=15, max_depth=2)`, from `dmlib.classification`, for `emitter` on the
            training rows. After how many `"rounds"`, from 1 to 15, is the validation error lowest, and what
            is that `"error"`, from 0 to 1? On a tie, take the fewest rounds.
        """,
        hint="`model.staged_predict(X)` gives the predictions after round 1, after round 2, and so on.",
        generate=lambda rng: sample_data(rng, radar(), train=200, valid=200),
        solution=analyse_rounds,
        form=Record({"rounds": Whole(), "error": Number(decimals=3)}),
        mistakes={
            "This is a position counted from 0. The first stage is the model after one round.": counted_from_zero,
            **measured_on_training_rows(analyse_rounds, "valid", why="which cannot show overfitting"),
        },
    ),
    Explain(
        name="suspect_ranking",
        only="practice",
        title="A suspect ranking",
        statement="""
            A forest predicts which parts fail. By `feature_importances_`, a serial number that was assigned at
            random ranks above "heat treated: yes or no", which the engineers know to matter. Explain how that
            can happen, and how you would check the ranking.
        """,
        hint="How many different questions can a tree ask about each of the two columns?",
        model_answer="""
            The serial number offers a threshold between every two rows, so in any node one of them gains
            something by chance, and full trees use it again and again to isolate training rows. The yes-or-no
            column offers one question, which a path can ask only once. Importance by impurity adds up gains
            on the training rows, so it rewards that memorising. I would shuffle each column in validation
            rows and measure the accuracy lost, which should be about zero for the serial number.
        """,
        guide=[
            "Says that a column with many values offers many splits, which gain on the training rows by chance.",
            "Proposes permutation, or refitting without the column, judged on rows that the model has not seen.",
        ],
    ),
    Explain(
        name="careless_labels",
        only="handout",
        title="Careless labels",
        statement="""
            About one label in ten in a table was typed wrongly. A colleague plans to use 5,000 trees, "since
            more trees never hurt". Is that sound for a random forest? Is it for AdaBoost? Give the reasons.
        """,
        hint="In which of the two does a tree depend on the mistakes of the trees before it?",
        model_answer="""
            For the forest it is sound, apart from the time. Its trees are grown independently and a wrong row
            gets no special weight, so more trees only make the average steadier. AdaBoost multiplies the
            weight of a row each time that it is missed, and rows with wrong labels are missed again and again.
            Late rounds are then fitted mostly to the errors, and the test error can rise. Its number of rounds
            should be chosen on validation rows.
        """,
        guide=[
            "Says that a forest averages independently grown trees, so its error levels off as trees are added.",
            "Says that AdaBoost piles weight on the wrong labels and so can get worse with more rounds.",
        ],
    ),
]
