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
from dmlib.exercises.mistakes import FromAnswer, measured_on_training_rows
from dmlib.exercises.sampling import sample_data, sample_rows
from dmlib.text.messages import message
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document

TITLE = "Ensembles"


def majority_terms(data: Data) -> list[tuple[float, ...]]:
    """The factors of each case with a correct majority: no classifier is wrong, or exactly one is."""
    a, b, c = data.accuracies
    return [(a, b, c), (1 - a, b, c), (a, 1 - b, c), (a, b, 1 - c)]


def majority_correct(data: Data) -> float:
    return sum(map(math.prod, majority_terms(data)))


def majority_working(data: Data) -> Document:
    cases = zip(
        [Text("none"), Text("the first"), Text("the second"), Text("the third")],
        majority_terms(data),
        strict=True,
    )
    lines = [[who, " × ".join(map(decimal, term)), decimal(math.prod(term), 6)] for who, term in cases]
    return document(
        Text(
            "The majority is correct when at most one classifier is wrong. "
            "The errors are independent, so we multiply the probabilities."
        ),
        Table([Text("wrong classifier"), Text("product"), Text("probability")], lines),
        Text(
            "These cases are mutually exclusive, so we add their probabilities. The sum is {total}.",
            total=decimal(majority_correct(data)),
        ),
    )


def draw_members(rng: RandomState) -> Data:
    table = pd.DataFrame({"p_fault": rng.choice(np.r_[1:10, 11:20], 4) / 20, "weight": rng.randint(1, 6, 4)})
    require(0 < (table["p_fault"] > 0.5).sum() < 4)
    return Data(table=table.set_axis(pd.Index(list("ABCD"), name="model")))


def hard_and_soft_votes(data: Data, divisor: float | None = None) -> dict[str, float]:
    p, weight = data.table["p_fault"], data.table["weight"]
    return {
        "hard": weight @ (p > 0.5) / (divisor or weight.sum()),
        "soft": weight @ p / (divisor or weight.sum()),
    }


def vote_working(data: Data) -> Document:
    p, weight = data.table["p_fault"], data.table["weight"]
    votes = " + ".join(map(str, weight[p > 0.5]))
    products = " + ".join(rf"{w} \cdot {own}" for w, own in zip(weight, p, strict=True))
    hard, soft = map(decimal, hard_and_soft_votes(data).values())
    return document(
        Step("Step 1. For the hard vote, add the weights of the models whose probability is above one half"),
        Formula(rf"\frac{{{votes}}}{{{weight.sum()}}} = {hard}"),
        Step("Step 2. For the soft vote, multiply each probability by its weight"),
        Formula(rf"\begin{{aligned}}&\frac{{{products}}}{{{weight.sum()}}} \\ &= {soft}\end{{aligned}}"),
    )


def draw_bags(rng: RandomState) -> Data:
    n = rng.randint(6, 10)
    samples, y = rng.randint(n, size=(5, n)), rng.randint(2, size=n)
    outside = np.array([~np.isin(np.arange(n), sample) for sample in samples])
    predicted = np.where(outside & (rng.rand(5, n) < 0.45), 1 - y, y)
    wrong, n_votes = (predicted != y).sum(axis=0), outside.sum(axis=0)
    require(((2 * wrong != n_votes) | (n_votes == 0)).all() and (n_votes == 0).any() and 1 < y.sum() < n - 1)
    names, letters = [f"tree {t}" for t in range(1, 6)], np.array(["A", "B"])
    table = pd.DataFrame({"class": letters[y]} | dict(zip(names, letters[predicted], strict=True)))
    drawn = [sorted((sample + 1).tolist()) for sample in samples]
    return Data(table=table.set_axis(pd.Index(range(1, n + 1), name="row")), samples=drawn)


def bag_votes(data: Data) -> tuple[np.ndarray, np.ndarray]:
    """For each tree and row, whether the tree is wrong, and whether the row is out of bag."""
    predicted, rows = data.table.to_numpy().T, data.table.index
    return predicted[1:] != predicted[0], np.array([~rows.isin(sample) for sample in data.samples])


def bag_answer(data: Data) -> dict[str, Any]:
    wrong, outside = bag_votes(data)
    misclassified = 2 * (wrong & outside).sum(axis=0) > outside.sum(axis=0)
    return {
        "rows": (np.flatnonzero(misclassified) + 1).tolist(),
        "error": misclassified.sum() / outside.any(axis=0).sum(),
    }


def all_trees_vote(data: Data) -> dict[str, Any]:
    misclassified = bag_votes(data)[0].sum(axis=0) > 2
    return {"rows": (np.flatnonzero(misclassified) + 1).tolist(), "error": misclassified.mean()}


def bag_working(data: Data) -> Document:
    outside, answer = bag_votes(data)[1], bag_answer(data)
    lines = [
        [row, " ".join(map(str, np.flatnonzero(out) + 1)) or "–", " ".join(np.array(predicted)[out]), label]
        for (row, label, *predicted), out in zip(data.table.itertuples(name=None), outside.T, strict=True)
    ]
    return document(
        Table([Text("row"), Text("trees without this row"), Text("their votes"), Text("class")], lines),
        Text(
            "The majority misclassifies {errors} of the {rows} rows that have votes.",
            errors=len(answer["rows"]),
            rows=outside.any(axis=0).sum(),
        ),
    )


def draw_round(rng: RandomState) -> Data:
    weights = (1 + rng.multinomial(42, rng.dirichlet(np.ones(8)))) / 50
    table = pd.DataFrame({"weight": weights, "stump": np.where(rng.permutation(8) < 3, "wrong", "right")})
    require(0.09 < weights[table["stump"] == "wrong"].sum() < 0.43)
    return Data(table=table.set_axis(pd.Index(range(1, 9), name="row")))


def one_round(data: Data, error: float | None = None, rescale: bool = True) -> dict[str, Any]:
    """One round of AdaBoost. Each setting other than the default gives a common mistake."""
    weights, wrong = data.table["weight"].to_numpy(), (data.table["stump"] == "wrong").to_numpy()
    error = error or weights[wrong].sum()
    alpha = math.log((1 - error) / error)
    new = reweigh(weights, wrong, alpha) if rescale else weights * np.exp(alpha * wrong)
    return {"alpha": alpha, "weights": new}


def round_working(data: Data) -> Document:
    multiplied, answer = one_round(data, rescale=False)["weights"], one_round(data)
    wrong_weights = data.table.loc[data.table["stump"] == "wrong", "weight"]
    error, lines = (
        decimal(wrong_weights.sum()),
        zip(data.table.index, multiplied, answer["weights"], strict=True),
    )
    return document(
        Step("Step 1. Add the weights of the misclassified rows"),
        Formula(rf"\varepsilon = {' + '.join(map(decimal, wrong_weights))} = {error}"),
        Formula(rf"\alpha = \ln \frac{{1 - {error}}}{{{error}}} = {decimal(answer['alpha'])}"),
        Step(
            r"Step 2. Multiply them by $e^\alpha$, and divide all the weights by the new total, {total}",
            total=decimal(multiplied.sum()),
        ),
        Table(
            [Text("row"), Text("multiplied"), Text("divided")],
            [[i, decimal(a), decimal(b)] for i, a, b in lines],
        ),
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
    require(totals[-1] - totals[-2] > 0.05 and counts[-1] > counts[-2])  # counting votes gives no tie either
    return labels.tolist(), alphas.tolist()


def boost_weights(weights: list[float], wrong: list[bool], n_classes: int) -> list[float]:
    """The rows' weights after one round of AdaBoost for any number of classes."""
    error = np.dot(weights, wrong)
    alpha = np.log((1 - error) / error) + np.log(n_classes - 1)
    multiplied = np.array(weights) * np.exp(alpha * np.array(wrong))
    return list(multiplied / multiplied.sum())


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
    model.set_params(n_estimators=20, oob_score=not on_training_rows, random_state=data.seed).fit(X, y)
    error = 1 - model.score(X, y) if on_training_rows else model.oob_error_
    return {"error": error, "tenure": model.feature_importances_[0]}


def analyse_rounds(data: Data) -> dict[str, float]:
    from dmlib.classification import AdaBoost

    X, y = ["PRF", "FREQ", "PW"], "emitter"
    model = AdaBoost(n_estimators=15, max_depth=2).fit(data.train[X], data.train[y])
    errors = [
        (predicted != data.valid[y].to_numpy()).mean() for predicted in model.staged_predict(data.valid[X])
    ]
    return {"rounds": np.argmin(errors) + 1, "error": min(errors)}


def draw_flights(rng: RandomState) -> Data:
    """Five flights, for which the given split is clearly the best one for the residuals."""
    hour = np.sort(rng.choice(np.arange(6, 23), 5, replace=False))
    first_leaf = np.arange(5) < rng.randint(2, 4)
    means = rng.permutation([-rng.randint(4, 10), rng.randint(4, 13)])
    residual = np.where(first_leaf, *means) + rng.randint(-2, 3, 5)
    require(residual[first_leaf].sum() % first_leaf.sum() == 0)
    require(residual[~first_leaf].sum() % (~first_leaf).sum() == 0)
    prediction = np.where(np.arange(5) < rng.randint(1, 5), rng.randint(12, 22), rng.randint(24, 40))
    table = pd.DataFrame({"hour": hour, "delay": prediction + residual, "prediction": prediction})
    table.index = pd.Index(list("ABCDE"), name="flight")
    return Data(table=table, split=int(hour[first_leaf].max()), rate=float(rng.choice([0.1, 0.2, 0.3, 0.5])))


def residuals(data: Data) -> pd.Series:
    return data.table["delay"] - data.table["prediction"]


def leaf_means(data: Data, target: pd.Series) -> pd.Series:
    """For each flight, the mean target in its leaf of the stump."""
    return target.groupby(data.table["hour"] <= data.split).transform("mean")


def new_predictions(data: Data, stump: pd.Series) -> pd.Series:
    return data.table["prediction"] + data.rate * stump


def gradient_working(data: Data) -> Document:
    stump = leaf_means(data, residuals(data))
    table = pd.concat([residuals(data), stump, new_predictions(data, stump)], axis=1).map(decimal)
    return document(
        Text("Subtract each prediction from its delay, and compute the mean residual in each leaf."),
        Text(
            "Multiply that mean by the learning rate, {rate}, and add the result to the prediction.",
            rate=data.rate,
        ),
        Table(
            [Text("flight"), Text("residual"), Text("mean in its leaf"), Text("new prediction")],
            table.itertuples(name=None),
        ),
    )


EXERCISES = [
    ByHand(
        name="three_voters",
        title="The majority of three",
        statement="""
            Three classifiers choose between two classes. Their errors are independent, and they are correct
            with the probabilities `data.accuracies`. What is the probability that their majority is correct?
        """,
        hint="List the cases: all three are correct, or exactly one of them is wrong.",
        generate=lambda rng: Data(
            accuracies=(rng.choice(np.arange(58, 92, 2), 3, replace=False) / 100).tolist()
        ),
        solution=majority_correct,
        working=majority_working,
        form=Number(decimals=3),
        mistakes={
            "This is the probability that all three are correct. Two are enough for a majority.": (
                lambda data: math.prod(data.accuracies)
            ),
            "This is the probability that exactly two are correct. Add the case in which all three are correct.": (
                lambda data: majority_correct(data) - math.prod(data.accuracies)
            ),
            "This is the mean accuracy of one classifier. Add the cases in which at least two are correct.": (
                lambda data: np.mean(data.accuracies)
            ),
        },
    ),
    ByHand(
        name="hard_and_soft",
        title="Hard and soft votes",
        statement="""
            Four invented models each give a probability that an engine has a fault, and each has a weight.
            Compute the ensemble's vote for "fault", from 0 to 1, in two ways. The `"hard"` vote is the
            proportion of the total weight that belongs to models that predict a fault. The `"soft"` vote is
            the weighted mean of the probabilities.
        """,
        hint="The weights do not add up to 1, so divide by their total.",
        generate=draw_members,
        solution=hard_and_soft_votes,
        working=vote_working,
        form=Record({"hard": Number(decimals=3), "soft": Number(decimals=3)}),
        labels=["hard vote", "soft vote"],
        mistakes={
            "These give every model the same weight. Use the weights in the table.": (
                lambda data: hard_and_soft_votes(Data(table=data.table.assign(weight=1)))
            ),
            "Divide by the total of the weights, not by the number of models.": lambda data: (
                hard_and_soft_votes(data, 4)
            ),
            "These are weighted sums. Divide them by the total of the weights.": (
                lambda data: hard_and_soft_votes(data, 1)
            ),
        },
    ),
    ByHand(
        name="out_of_bag",
        title="The out-of-bag error",
        statement="""
            Five trees were fitted to the bootstrap `data.samples` below, which contain row numbers. The first
            sample belongs to tree 1, and so on. The invented table gives each row's class, and each tree's
            prediction. Give the numbers of the `"rows"` that the out-of-bag majority misclassifies, and the
            out-of-bag `"error"`, from 0 to 1. Do not count a row that is in every sample.
        """,
        hint="For each row, count only the votes of the trees whose samples do not contain it.",
        generate=draw_bags,
        solution=bag_answer,
        working=bag_working,
        form=Record({"rows": SetOf(Whole()), "error": Number(decimals=3)}),
        labels=["misclassified rows", "out-of-bag error"],
        mistakes={
            "Here all the trees voted. A tree must not vote on a row that is in its sample.": all_trees_vote,
            "Divide by the number of rows that are out of bag for at least one tree, not by the number of all rows.": (
                lambda data: bag_answer(data) | {"error": len(bag_answer(data)["rows"]) / len(data.table)}
            ),
        },
    ),
    ByHand(
        name="one_round",
        title="One round of AdaBoost",
        statement=r"""
            In some round of AdaBoost on two classes, eight invented rows have the weights in the table, and
            the new stump misclassifies three of them. Give its weight `"alpha"`, defined as
            $\alpha = \ln((1 - \varepsilon)/\varepsilon)$, and the rows' new `"weights"`, in order and adding
            up to 1.
        """,
        hint="The error is a sum of weights. After the round, the misclassified rows have half of the weight.",
        generate=draw_round,
        solution=one_round,
        working=round_working,
        form=Record({"alpha": Number(decimals=3), "weights": ListOf(Number(decimals=3))}),
        labels=["alpha", *(message("weight of row {row}", row=row) for row in range(1, 9))],
        mistakes={
            "This uses the error 3/8. Add the weights of the misclassified rows instead of counting them.": (
                lambda data: one_round(data, error=3 / 8)
            ),
            "These weights do not add up to 1. Divide them by their sum.": (
                lambda data: one_round(data, rescale=False)
            ),
            r"This $\alpha$ has the factor 1/2 that some books use. Our definition does not have it.": (
                lambda data: one_round(data) | {"alpha": one_round(data)["alpha"] / 2}
            ),
        },
    ),
    Implement(
        name="weighted_vote",
        only="practice",
        title="The weighted vote of AdaBoost",
        statement="""
            `labels` contains the class that each tree predicts for one row. `alphas` contains the trees' weights.
            Return the class that AdaBoost predicts. There are no ties.
        """,
        hint="Use a dict to add the weights of each class.",
        generate=draw_votes,
        solution=weighted_vote,
        form=Label(),
        mistakes={
            "This counts the votes. Add their weights instead.": (
                lambda labels, alphas: max(sorted(set(labels)), key=labels.count)
            ),
            "This uses only the tree with the largest weight. Several other trees together can have a larger total.": (
                lambda labels, alphas: labels[np.argmax(alphas)]
            ),
        },
    ),
    Implement(
        name="boost_weights",
        only="handout",
        title="Updating the weights with several classes",
        statement=r"""
            `weights` contains the rows' weights, which add up to 1. `wrong` is true for the rows that the new
            tree misclassifies. With $K$ = `n_classes`, the tree's weight is
            $\alpha = \ln((1 - \varepsilon)/\varepsilon) + \ln(K - 1)$. Return the rows' weights for the next
            round of AdaBoost, in order.
        """,
        hint=r"Only the misclassified rows are multiplied by $e^\alpha$. The result must add up to 1 again.",
        generate=draw_weights,
        solution=boost_weights,
        form=ListOf(Number(decimals=4)),
        mistakes={
            r"This is correct only for two classes. Add $\ln(K - 1)$ to $\alpha$.": (
                lambda weights, wrong, n_classes: boost_weights(weights, wrong, 2)
            ),
            "These weights do not add up to 1. Divide them by their sum.": not_rescaled,
        },
    ),
    Analyse(
        name="grow_a_forest",
        title="Out-of-bag error and importance",
        statement="""
            `data.train` is your own sample of the churn data. Fit a `RandomForest`, from
            `dmlib.classification`, on its four attributes in the table's order, with 20 trees and `random_state`
            equal to `data.seed`. Leave `max_features` and the trees' size at their defaults. Report the
            `"error"`, from 0 to 1, that the forest itself estimates for new customers, and the importance by
            impurity of `"tenure"`.
        """,
        hint="Set `oob_score=True`. `feature_importances_` is in the order of the columns.",
        generate=draw_customers,
        solution=analyse_forest,
        form=Record({"error": Number(decimals=3), "tenure": Number(decimals=3)}),
        mistakes={
            "This is the training error, which is far too low as an estimate for new customers. Use `oob_error_`.": (
                lambda data: forest_mistake(data, RandomForest(), on_training_rows=True)
            ),
            "This is the out-of-bag accuracy. Subtract it from 1, or use `oob_error_`.": (
                FromAnswer(analyse_forest, lambda answer, _: answer | {"error": 1 - answer["error"]})
            ),
            "This is bagging, in which every split considers all the attributes. Use `RandomForest`.": (
                lambda data: forest_mistake(data, Bagging())
            ),
        },
    ),
    Analyse(
        name="when_to_stop",
        title="Choosing the number of rounds",
        statement="""
            `data.train` and `data.valid` are your own samples of the simulated radar signals. Fit
            `AdaBoost(n_estimators=15, max_depth=2)`, from `dmlib.classification`, for `emitter` on the
            training rows. After how many `"rounds"`, from 1 to 15, is the validation error lowest, and what
            is that `"error"`, from 0 to 1? If there is a tie, give the smallest number of rounds.
        """,
        hint="`model.staged_predict(X)` gives the predictions after round 1, after round 2, and so on.",
        generate=lambda rng: sample_data(rng, radar(), train=200, valid=200),
        solution=analyse_rounds,
        form=Record({"rounds": Whole(), "error": Number(decimals=3)}),
        mistakes={
            "This is a position counted from 0. The first stage is the model after one round.": (
                FromAnswer(analyse_rounds, lambda answer, _: answer | {"rounds": answer["rounds"] - 1})
            ),
            **measured_on_training_rows(analyse_rounds, "valid"),
        },
    ),
    Explain(
        name="suspect_ranking",
        only="practice",
        title="A misleading importance",
        statement="""
            A forest predicts which parts fail. By `feature_importances_`, a serial number that was assigned at
            random ranks above "heat treated: yes or no", which is known to affect failures. Explain how this
            can happen, and how you would check the ranking.
        """,
        hint="How many different splits are possible on each of the two columns?",
        model_answer="""
            The serial number has a possible threshold between any two rows. In almost every node, one of these
            thresholds reduces the impurity by accident, and unpruned trees use such splits repeatedly. The
            yes-or-no column has only one split, which can appear only once on each path. Importance by
            impurity adds the gains on the training rows, so it includes this overfitting. I would shuffle
            each column in validation rows, and measure the decrease in accuracy. It should be near zero for
            the serial number.
        """,
        guide=[
            "Says that a column with many values has many possible splits, and some fit the training rows by accident.",
            "Proposes permutation, or refitting without the column, measured on rows that were not used in the fit.",
        ],
    ),
    Explain(
        name="careless_labels",
        only="handout",
        title="Many trees with label noise",
        statement="""
            About one label in ten in a table was typed wrongly. A colleague plans to use 5000 trees, and says
            that more trees never increase the error. Is that reasonable for a random forest? Is it reasonable
            for AdaBoost? Give the reasons.
        """,
        hint="In which of the two methods does a tree depend on the errors of the earlier trees?",
        model_answer="""
            It is reasonable for the forest, except for the time needed. Its trees are fitted separately, and a
            row with a wrong label has no additional weight. More trees only make the average more stable.
            AdaBoost increases the weight of a row each time that it is misclassified, which happens repeatedly
            to rows with wrong labels. Later trees are then fitted mainly to these rows, and the test error can
            increase. The number of rounds should be chosen on validation rows.
        """,
        guide=[
            "Says that a forest averages separately fitted trees, so its error becomes stable as trees are added.",
            "Says that AdaBoost gives large weights to rows with wrong labels, so more rounds can increase its error.",
        ],
    ),
    ByHand(
        name="gradient_round",
        title="One round of gradient boosting",
        statement="""
            Gradient boosting with the squared error predicts the `delay` of five invented flights, in
            minutes. The table has its current `prediction` for each flight. The next stump separates the
            flights whose `hour` is at most `data.split` from the others. With the learning rate `data.rate`,
            give the five new predictions, in order. This exercise uses the optional section on gradient
            boosting.
        """,
        hint="A residual is the delay minus the prediction. Each leaf of the stump predicts the mean of its residuals.",
        generate=draw_flights,
        solution=lambda data: new_predictions(data, leaf_means(data, residuals(data))),
        working=gradient_working,
        form=ListOf(Number(decimals=2)),
        labels=["flight A", "flight B", "flight C", "flight D", "flight E"],
        mistakes={
            "This adds the whole prediction of the stump. Multiply it by the learning rate first.": (
                lambda data: data.table["prediction"] + leaf_means(data, residuals(data))
            ),
            "This stump was fitted to the delays. Fit it to the residuals.": (
                lambda data: new_predictions(data, leaf_means(data, data.table["delay"]))
            ),
            "The signs of the residuals are reversed. A residual is the delay minus the prediction.": (
                lambda data: new_predictions(data, leaf_means(data, -residuals(data)))
            ),
            "This uses the residual of each flight. Use the mean residual of the flight's leaf.": (
                lambda data: new_predictions(data, residuals(data))
            ),
        },
    ),
]
