"""Exercises on the nearest neighbours and on classifier evaluation."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dmlib import evaluation
from dmlib.classification import KNN
from dmlib.datasets import credit
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, require
from dmlib.exercises.forms import LETTERS
from dmlib.exercises.sampling import sample_data
from dmlib.text.notation import decimal
from dmlib.worked import Document, Step, Table, Text, document, explain

TITLE = "Nearest neighbours and classifier evaluation"

SENSORS = ["vibration", "noise"]


def draw_pumps(rng: RandomState) -> Data:
    k, new, layouts = rng.choice([3, 5]), rng.randint(4, 7, 2), rng.randint(-4, 5, (300, 9, 2))
    squares, absolute = (layouts**2).sum(axis=2), np.abs(layouts).sum(axis=2)
    euclid, manhattan = (d <= np.sort(d)[:, [k - 1]] for d in (squares, absolute))
    untied = (euclid.sum(axis=1) == k) & (manhattan.sum(axis=1) == k) & squares.all(axis=1)
    suitable = layouts[untied & (euclid != manhattan).any(axis=1)]  # the choice of distance must matter
    require(len(suitable))
    offsets = suitable[0]
    table = pd.DataFrame(new + offsets, pd.Index(list("ABCDEFGHI"), name="pump"), SENSORS)
    require(not table.duplicated().any())
    table["state"] = np.where(rng.permutation(9) < 4, "faulty", "sound")
    return Data(table=table, new=dict(zip(SENSORS, new.tolist(), strict=True)), k=int(k))


def pump_model(data: Data, **options: Any) -> KNN:
    return KNN(data.k, **options).fit(data.table[SENSORS], data.table["state"])


def pump_vote(data: Data, **options: Any) -> dict[str, Any]:
    model, new = pump_model(data, **options), pd.DataFrame([data.new])
    return {"neighbours": list(model.neighbours(new).index), "faulty": model.predict_proba(new)[0, 0]}


def draw_aircraft(rng: RandomState) -> Data:
    sd = {"speed": int(rng.choice([20, 40, 50])), "altitude": int(rng.choice([200, 400, 500]))}
    new = {"speed": 10 * rng.randint(40, 60), "altitude": 100 * rng.randint(40, 60)}
    steps = rng.choice([-3, -2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3], (3, 2))
    table = (pd.DataFrame(steps, list("ABC"), list(sd)) * pd.Series(sd) + pd.Series(new)).astype(int)
    require(not table.duplicated().any())
    return Data(table=table, new=new, sd=sd)


def differences(data: Data, power: float = 1) -> pd.DataFrame:
    """Each row minus the new one, divided by this power of the standard deviations."""
    return (data.table - pd.Series(data.new)) / pd.Series(data.sd) ** power


def distances(data: Data, power: float = 1) -> pd.Series:
    return (differences(data, power) ** 2).sum(axis=1) ** 0.5


def distance_working(data: Data) -> Document:
    table = differences(data).assign(squares=distances(data) ** 2, distance=distances(data))
    return document(
        Step("Divide each difference by its standard deviation, add the squares, and take the square root"),
        Text("The means cancel in a difference, so they are not needed."),
        Table(
            [Text("row"), *data.table, Text("sum of squares"), Text("distance")],
            table.map(decimal).itertuples(name=None),
        ),
    )


def draw_inspection(rng: RandomState) -> Data:
    counts = [[rng.randint(120, 400), rng.randint(5, 40)], [rng.randint(3, 20), rng.randint(20, 60)]]
    real, predicted = ["is sound", "is cracked"], ["called sound", "called cracked"]  # not for users
    return Data(matrix=pd.DataFrame(counts, real, predicted))


def inspection_outcomes(matrix: Any) -> evaluation.Outcomes:
    tn, fp, fn, tp = np.ravel(matrix).tolist()
    return evaluation.Outcomes(tp, fn, fp, tn, "cracked")


MEASURES = ["sensitivity", "specificity", "precision", "f1"]


def measures(matrix: Any) -> dict[str, float]:
    return {name: inspection_outcomes(matrix).measures()[name] for name in MEASURES}


def with_arithmetic_mean(data: Data) -> dict[str, float]:
    right = measures(data.matrix)
    return right | {"f1": (right["precision"] + right["sensitivity"]) / 2}


def with_measures_swapped(data: Data) -> dict[str, float]:
    right = measures(data.matrix)
    return right | {"sensitivity": right["precision"], "precision": right["sensitivity"]}


def draw_payments(rng: RandomState) -> Data:
    n = rng.randint(9, 13)
    scores = np.sort(rng.choice(np.arange(5, 100, 5), n, replace=False))[::-1] / 100
    fraud = (np.arange(n) + rng.normal(0, 4, n)).argsort().argsort() < rng.randint(4, 6)
    tie = rng.choice(np.flatnonzero(np.diff(fraud)))
    scores[tie + 1] = scores[tie]
    require(0.55 < evaluation.auc(fraud, scores) < 0.95)
    return Data(table=pd.DataFrame({"score": scores, "payment": np.where(fraud, "fraud", "honest")}))


def payment_curve(data: Data) -> evaluation.ROC:
    return evaluation.roc_curve(data.table["payment"], data.table["score"], positive="fraud")


def auc_and_ks(data: Data, tie: float = 0.5) -> dict[str, float]:
    """``tie`` is the value given to the one tied pair."""
    curve = payment_curve(data)
    return {"auc": curve.auc + (tie - 0.5) / (curve.tp[-1] * curve.fp[-1]), "ks": curve.ks}


def ks_at_one_half(data: Data) -> dict[str, float]:
    predicted = (data.table["score"] >= 0.5).groupby(data.table["payment"]).mean()
    return auc_and_ks(data) | {"ks": predicted["fraud"] - predicted["honest"]}


def draw_scores(rng: RandomState) -> tuple[list[int], list[float]]:
    y = rng.permutation(rng.randint(6, 10)) < rng.randint(2, 5)
    return y.astype(int).tolist(), ((rng.randint(1, 7, len(y)) + 2 * y) / 10).tolist()


def draw_threshold(rng: RandomState) -> tuple[list[int], list[float], float]:
    y, scores = draw_scores(rng)
    return y, scores, float(rng.choice(scores))


def roc_point(y: list[int], scores: list[float], threshold: float) -> list[float]:
    """[FPR, TPR] when a row is predicted positive if its score is at least the threshold."""
    positive, predicted = np.array(y) == 1, np.array(scores) >= threshold
    return [predicted[~positive].mean(), predicted[positive].mean()]


def pairs_in_order(y: list[int], scores: list[float]) -> float:
    """The AUC, as the proportion of (positive, negative) pairs that are ordered correctly."""
    positives = [score for label, score in zip(y, scores, strict=True) if label == 1]
    negatives = [score for label, score in zip(y, scores, strict=True) if label == 0]
    wins = sum((p > n) + (p == n) / 2 for p in positives for n in negatives)
    return wins / (len(positives) * len(negatives))


def auc_with_shifted_positives(y: list[int], scores: list[float], shift: float) -> float:
    return pairs_in_order(y, [score + shift * label for label, score in zip(y, scores, strict=True)])


LOAN_COLUMNS = ["Seniority", "Income", "Amount"]


def draw_loans(rng: RandomState) -> Data:
    return sample_data(rng, credit()[[*LOAN_COLUMNS, "Status"]].dropna(), train=300, validation=150)


def compare_k(data: Data) -> list[float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import KNN
    from dmlib.evaluation import auc

    columns, areas = ["Seniority", "Income", "Amount"], []
    for k in [1, 5, 25]:
        model = make_pipeline(StandardScaler(), KNN(k)).fit(data.train[columns], data.train["Status"])
        risk = model.predict_proba(data.validation[columns])[:, 0]  # "bad" comes before "good"
        areas.append(auc(data.validation["Status"], risk, positive="bad"))
    return areas


def risks(data: Data, k: int, scaled: bool = True) -> np.ndarray:
    model = make_pipeline(StandardScaler(), KNN(k)) if scaled else KNN(k)
    model.fit(data.train[LOAN_COLUMNS].to_numpy(), data.train["Status"])
    return model.predict_proba(data.validation[LOAN_COLUMNS].to_numpy())[:, 0]


def areas(data: Data, scaled: bool = True, score: Any = lambda risk: risk) -> list[float]:
    bad = data.validation["Status"] == "bad"
    return [evaluation.auc(bad, score(risks(data, k, scaled))) for k in (1, 5, 25)]


def draw_costs(rng: RandomState) -> Data:
    return Data(**vars(draw_loans(rng)), miss=int(rng.choice([2, 3, 5, 6])))


def cheapest_threshold(data: Data) -> dict[str, float]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import KNN
    from dmlib.evaluation import sensitivity, specificity

    columns = ["Seniority", "Income", "Amount"]
    model = make_pipeline(StandardScaler(), KNN(25)).fit(data.train[columns], data.train["Status"])
    refused = model.predict_proba(data.validation[columns])[:, 0] >= 1 / (1 + data.miss)
    bad = data.validation["Status"] == "bad"
    return {"sensitivity": sensitivity(bad, refused), "specificity": specificity(bad, refused)}


def rates(data: Data, threshold: float, positive: bool = True) -> dict[str, float]:
    bad, refused = data.validation["Status"] == "bad", risks(data, 25) >= threshold
    return {
        name: evaluation.outcomes(bad, refused, positive=positive).measures()[name] for name in MEASURES[:2]
    }


def draw_engines(rng: RandomState) -> Data:
    """Engines with different scores, in decreasing order. The faulty ones tend to have the higher scores."""
    n = rng.randint(9, 12)
    scores = np.sort(rng.choice(np.arange(5, 100, 5), n, replace=False))[::-1] / 100
    faulty = (np.arange(n) + rng.normal(0, 5, n)).argsort().argsort() < rng.randint(3, 6)
    require(0.5 < evaluation.auc(faulty, scores) < 0.9)
    return Data(table=pd.DataFrame({"score": scores, "engine": np.where(faulty, "faulty", "sound")}))


def engine_curve(data: Data) -> evaluation.PrecisionRecall:
    return evaluation.precision_recall_curve(data.table["engine"], data.table["score"], positive="faulty")


EXERCISES = [
    ByHand(
        name="pump_vote",
        title="The vote of the nearest neighbours",
        statement="""
            Nine invented pumps have ratings for vibration and noise, on the same scale. Each pump is faulty
            (*com defeito*) or sound (*sem defeito*). Classify the pump `data.new` by its `data.k` nearest
            neighbours, with Euclidean distance, equal votes and no scaling. Give the letters of the
            `"neighbours"`, and the posterior probability, from 0 to 1, that it is `"faulty"`.
        """,
        hint="Squared distances have the same order as distances, so you do not need square roots.",
        generate=draw_pumps,
        solution=pump_vote,
        working=lambda data: explain(pump_model(data), data.new),
        form=Record({"neighbours": LETTERS, "faulty": Number(decimals=2)}),
        labels=["neighbours", "probability of faulty"],
        mistakes={
            "These are the nearest by Manhattan distance. Square the differences before adding them.": (
                lambda data: pump_vote(data, p=1)
            ),
            "The neighbours are correct, but this is the proportion of sound pumps. Count the faulty pumps.": (
                lambda data: pump_vote(data) | {"faulty": 1 - pump_vote(data)["faulty"]}
            ),
            "The neighbours are correct. Divide the number of faulty neighbours by $k$, not by all nine rows.": (
                lambda data: pump_vote(data) | {"faulty": pump_vote(data)["faulty"] * data.k / 9}
            ),
        },
    ),
    ByHand(
        name="standardised_distances",
        title="Standardised distances",
        statement="""
            The table has three invented radar tracks, with speed in km/h and altitude in metres. They come
            from a training set whose standard deviations are `data.sd`. Find the Euclidean distance from the
            new track `data.new` to A, B and C, in that order, after standardising both attributes.
        """,
        hint="You do not need the means, because they cancel when you subtract two standardised values.",
        generate=draw_aircraft,
        solution=distances,
        working=distance_working,
        form=ListOf(Number(decimals=2)),
        labels=["to A", "to B", "to C"],
        mistakes={
            "These distances are not standardised. Divide each difference by its standard deviation.": (
                lambda data: distances(data, power=0)
            ),
            "These are the squared distances. Take the square root.": lambda data: distances(data) ** 2,
            "Divide by the standard deviation before squaring, not after.": lambda data: distances(data, 0.5),
            "These are Manhattan distances. Add the squared differences, and take the square root.": (
                lambda data: differences(data).abs().sum(axis=1)
            ),
        },
    ),
    ByHand(
        name="read_the_matrix",
        title="Reading a confusion matrix",
        statement="""
            An invented inspection system classifies turbine blades as cracked (*trincadas*) or sound
            (*sem defeito*). In the confusion `data.matrix` below, "is" marks the actual class, and "called"
            marks the predicted class. With **cracked** as the positive class, find the sensitivity,
            specificity, precision and F1, each from 0 to 1.
        """,
        hint="Find TP first. It is not always in the top left corner.",
        generate=draw_inspection,
        solution=lambda data: measures(data.matrix),
        working=lambda data: explain(inspection_outcomes(data.matrix)),
        form=Record(dict.fromkeys(MEASURES, Number(decimals=3))),
        labels=["sensitivity", "specificity", "precision", "F1"],
        mistakes={
            "This takes sound as the positive class. TP counts the cracked blades that were classified as cracked.": (
                lambda data: measures(data.matrix.iloc[::-1, ::-1])
            ),
            "FP and FN are swapped. A false positive is a sound blade that was classified as cracked.": (
                lambda data: measures(data.matrix.T)
            ),
            "F1 is the harmonic mean of precision and sensitivity, not their arithmetic mean.": with_arithmetic_mean,
            "Sensitivity and precision are swapped. Sensitivity divides by the number of cracked blades.": (
                with_measures_swapped
            ),
            "Your specificity is the false positive rate. Subtract it from 1.": (
                lambda data: measures(data.matrix) | {"specificity": 1 - measures(data.matrix)["specificity"]}
            ),
        },
    ),
    ByHand(
        name="area_and_gap",
        title="AUC and KS by hand",
        statement="""
            A model gave these scores to some invented payments. With **fraud** as the positive class, find the
            `"auc"` and the `"ks"`, each from 0 to 1. Payments with equal scores always receive the same
            prediction.
        """,
        hint="Compute TPR and FPR with each score as the threshold. For the AUC, a tied pair counts as half.",
        generate=draw_payments,
        solution=auc_and_ks,
        working=lambda data: explain(payment_curve(data)),
        form=Record({"auc": Number(decimals=3), "ks": Number(decimals=3)}),
        labels=["AUC", "KS"],
        mistakes={
            "The tied pair was counted as ordered correctly. It counts as half.": (
                lambda data: auc_and_ks(data, 1)
            ),
            "The tied pair was counted as ordered incorrectly. It counts as half.": (
                lambda data: auc_and_ks(data, 0)
            ),
            "This is the area above the curve. Count the pairs in which the fraud has the higher score.": (
                lambda data: auc_and_ks(data) | {"auc": 1 - payment_curve(data).auc}
            ),
            "This is TPR − FPR at a threshold of one half. KS is the largest difference over all thresholds.": (
                ks_at_one_half
            ),
        },
    ),
    Implement(
        name="roc_point",
        only="practice",
        title="One point of the ROC curve",
        statement="""
            `y` contains both classes: 1 for a positive and 0 for a negative. A row is predicted positive when
            its score is **at least** `threshold`. Return `[FPR, TPR]`, each from 0 to 1.
        """,
        hint="Each rate is a proportion of the rows of one class.",
        generate=draw_threshold,
        solution=roc_point,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "A score equal to the threshold is also predicted positive. Use `>=`.": (
                lambda y, scores, threshold: roc_point(y, scores, threshold + 1e-9)
            ),
            "The two rates are swapped. FPR comes first.": lambda *given: roc_point(*given)[::-1],
            "These divide by all the rows. Divide FP by the number of negatives, and TP by the number of positives.": (
                lambda y, *rest: np.bincount(y) / len(y) * roc_point(y, *rest)
            ),
        },
    ),
    Implement(
        name="pairs_in_order",
        only="handout",
        title="AUC from pairs",
        statement="""
            `y` contains both classes: 1 for a positive and 0 for a negative. Consider all the pairs of one
            positive and one negative. Return the AUC, from 0 to 1, which is the proportion of these pairs in
            which the positive has the higher score. A tie counts as half.
        """,
        hint="Make a list of the scores of each class, and use two nested loops.",
        generate=draw_scores,
        solution=pairs_in_order,
        form=Number(decimals=4),
        mistakes={
            "Ties are counted as ordered correctly. Each tie counts as half.": lambda y, s: (
                auc_with_shifted_positives(y, s, 1e-9)
            ),
            "Ties are counted as ordered incorrectly. Each tie counts as half.": (
                lambda y, s: auc_with_shifted_positives(y, s, -1e-9)
            ),
            "This counts the pairs in which the negative has the higher score.": (
                lambda y, s: 1 - pairs_in_order(y, s)
            ),
        },
    ),
    Analyse(
        name="compare_k",
        title="Comparing values of k by AUC",
        statement="""
            `data.train` and `data.validation` are your own samples of the credit data. Fit `dmlib`'s `KNN` on the
            three attributes of the training rows, standardised with the training rows' means and standard
            deviations. Score each validation loan by its posterior of "bad", the positive class.
            Give the validation AUC, from 0 to 1, for $k$ = 1, 5 and 25, in that order.
        """,
        hint="`make_pipeline(StandardScaler(), KNN(k))` does the scaling. `classes_` gives the order of the columns.",
        generate=draw_loans,
        solution=compare_k,
        form=ListOf(Number(decimals=3)),
        labels=["k = 1", "k = 5", "k = 25"],
        mistakes={
            "The attributes were not standardised, so the amount dominates the distance.": (
                lambda data: areas(data, scaled=False)
            ),
            'These use the posterior of "good". Take the other column of `predict_proba`.': (
                lambda data: areas(data, score=np.negative)
            ),
            "These use the predicted classes. The AUC needs the scores, from `predict_proba`.": (
                lambda data: areas(data, score=np.round)
            ),
        },
    ),
    Analyse(
        name="cheapest_threshold",
        title="Choosing the threshold from the costs",
        statement="""
            Granting a bad loan costs `data.miss` times as much as refusing a good one. Fit `dmlib`'s `KNN` with
            $k = 25$ on the three attributes of `data.train`, standardised with the training rows' means and
            standard deviations. Refuse a loan when its posterior of "bad" is at least the threshold that those
            costs imply. With "bad" as the positive class, give the `"sensitivity"` and the `"specificity"` on
            `data.validation`, from 0 to 1.
        """,
        hint="The threshold is the cost of a false positive, divided by the sum of the two costs.",
        generate=draw_costs,
        solution=cheapest_threshold,
        form=Record(dict.fromkeys(MEASURES[:2], Number(decimals=3))),
        mistakes={
            "This is the usual threshold of one half, which is correct only for equal costs.": (
                lambda data: rates(data, 0.5)
            ),
            "The costs are swapped. A higher cost for false negatives gives a lower threshold.": (
                lambda data: rates(data, data.miss / (1 + data.miss))
            ),
            'The two measures are swapped. Sensitivity is the proportion of the "bad" loans that are refused.': (
                lambda data: rates(data, 1 / (1 + data.miss), positive=False)
            ),
        },
    ),
    Explain(
        name="perfect_on_training",
        only="practice",
        title="No errors on the training rows",
        statement="""
            A colleague tries every $k$ from 1 to 50, finds that $k = 1$ classifies all the training rows correctly,
            and wants to use it. What is wrong with that evidence, and how would you choose $k$?
        """,
        hint="Which row is nearest to a training row?",
        model_answer="""
            Each training row is its own nearest neighbour. Thus $k = 1$ classifies all of them correctly, even
            if the labels are random, unless identical rows have different labels. This says nothing about
            new rows, for which one neighbour is very sensitive to noise. Compare the values of $k$ by
            cross-validation on the training set, and use the test set once, at the end.
        """,
        guide=[
            "Says that a training row is its own nearest neighbour, so the result is expected for any labels.",
            "Chooses k by cross-validation or on a validation set. Choosing it on the test set earns no points.",
        ],
    ),
    Explain(
        name="rare_disease",
        only="handout",
        title="Precision when a disease is rare",
        statement="""
            A screening model has a precision of 90% in a hospital, where half the patients have the disease. It is
            then used, with the same threshold, on a population in which one person in 500 has it. Within each
            class, the distribution of the attributes is the same as in the hospital. What happens to the
            sensitivity, the specificity and the precision, and why?
        """,
        hint="Which of the three measures uses rows of both classes?",
        model_answer="""
            Sensitivity is a proportion of the ill people, and specificity is a proportion of the healthy
            people. Neither depends on how common the disease is, so both remain the same. Precision compares
            true positives with false positives. There are now 499 healthy people for each ill person, so the
            same false positive rate gives many more false positives than true positives. The precision
            decreases to about 2%.
        """,
        guide=[
            "Says that sensitivity and specificity stay the same, since each is computed within one class.",
            "Says that precision decreases greatly, since the many healthy people give many false positives.",
        ],
    ),
    ByHand(
        name="average_precision",
        title="Average precision by hand",
        statement="""
            A model gave these scores to some invented engines. With **faulty** as the positive class, find
            the average precision (AP), from 0 to 1. This exercise uses the optional section on the
            precision-recall curve.
        """,
        hint="Use the score of each faulty engine as the threshold, compute the precision, and take the mean.",
        generate=draw_engines,
        solution=lambda data: engine_curve(data).average_precision,
        working=lambda data: explain(engine_curve(data)),
        form=Number(decimals=3),
        mistakes={
            "This is the mean precision over all the thresholds. Use only those at which the recall increases.": (
                lambda data: engine_curve(data).precision.mean()
            ),
            "This is the area under the ROC curve. AP uses the precision and the recall.": (
                lambda data: evaluation.auc(data.table["engine"], data.table["score"], positive="faulty")
            ),
            "This is the sum of the precisions. Divide it by the number of faulty engines.": (
                lambda data: engine_curve(data).average_precision * engine_curve(data).tp[-1]
            ),
            "This divides the sum of the precisions by the number of rows. Divide by the number of faulty engines.": (
                lambda data: engine_curve(data).average_precision * engine_curve(data).prevalence
            ),
        },
    ),
]
