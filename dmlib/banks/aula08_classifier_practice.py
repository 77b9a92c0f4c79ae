"""Exercises on preparing a table, validating a model and turning its scores into decisions."""

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from dmlib.classification import KNN, LinearDiscriminant
from dmlib.datasets import credit
from dmlib.evaluation import outcomes
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, Whole, require
from dmlib.exercises.sampling import sample_data
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document

TITLE = "Building classifiers in practice"


def draw_incomes(rng: RandomState) -> Data:
    low, span = 5 * rng.randint(3, 9), rng.choice([40, 50, 80, 100])
    known = low + np.r_[0, rng.choice(np.arange(2, span // 2), 3, replace=False), span]
    train = rng.permutation(np.r_[known, np.nan])
    test = [low + rng.randint(span // 2, span), np.nan, low + span + 5 * rng.randint(1, 7)]
    return Data(train=pd.DataFrame({"income": train}), test=pd.DataFrame({"income": test}))


def rescaled(data: Data, learnt_from: pd.DataFrame, fill: str = "median") -> pd.Series:
    known = learnt_from["income"]
    return (data.test["income"].fillna(known.agg(fill)) - known.min()) / (known.max() - known.min())


def incomes_working(data: Data) -> Document:
    median, low, high = map(decimal, data.train["income"].agg(["median", "min", "max"]))
    filled = data.test["income"].fillna(float(median))
    return document(
        Step("Step 1. Learn from the training rows alone"),
        Text("Their median is {}, their minimum {} and their maximum {}.", median, low, high),
        Step("Step 2. Fill the test rows' gap with that median, and scale"),
        (
            Formula(rf"\frac{{{decimal(x)} - {low}}}{{{high} - {low}}} = {decimal(z)}")
            for x, z in zip(filled, rescaled(data, data.train), strict=True)
        ),
        Text("A test value beyond the training range lands outside 0 to 1, and is left there."),
    )


def draw_parts(rng: RandomState) -> Data:
    vibration = np.sort(rng.choice(np.arange(1, 50), 12, replace=False))
    worn = (vibration + rng.uniform(-22, 22, 12)).argsort().argsort() >= 6
    fold = np.zeros(12, dtype=int)
    fold[worn], fold[~worn] = (rng.permutation([1, 1, 2, 2, 3, 3]) for _ in range(2))
    distances = abs(vibration[:, None] - vibration)
    for groups in (fold, np.arange(12)):  # every nearest neighbour is the only one
        nearest = np.sort(np.where(groups[:, None] == groups, np.inf, distances))
        require((nearest[:, 0] < nearest[:, 1]).all())
    state = np.where(worn, "worn", "sound")
    return Data(table=pd.DataFrame({"vibration": vibration, "state": state, "fold": fold}))


def held_out_predictions(table: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """Each part's class by its nearest neighbour outside its own group."""
    x, state = table[["vibration"]].to_numpy(), table["state"].to_numpy(str)
    predicted = state.copy()
    for group in np.unique(groups):
        held = groups == group
        predicted[held] = KNN(1).fit(x[~held], state[~held]).predict(x[held])
    return predicted


def right_by_fold(data: Data, groups: np.ndarray | None = None) -> list[int]:
    table = data.table
    predicted = held_out_predictions(table, table["fold"].to_numpy() if groups is None else groups)
    return (table["state"] == predicted).groupby(table["fold"]).sum().tolist()


def folds_working(data: Data) -> Document:
    table = data.table.assign(predicted=held_out_predictions(data.table, data.table["fold"].to_numpy()))
    steps: list[Step | Text | Table] = []
    for (k, held), right in zip(table.groupby("fold"), right_by_fold(data), strict=True):
        rest = table.loc[table["fold"] != k, "vibration"]
        held.insert(2, "nearest", [rest[abs(rest - x).idxmin()] for x in held["vibration"]])
        steps += [Step("Fold {} is held out", k), Table.of(held.drop(columns="fold"))]
        steps += [Text("Right: {} of 4.", right)]
    return document(steps, Text("The cross-validated accuracy is {}/12.", sum(right_by_fold(data))))


def draw_test_result(rng: RandomState) -> Data:
    n = 50 * rng.randint(3, 13)
    return Data(training_rows=3 * n, test_rows=n, right=round(n * rng.uniform(0.68, 0.9)))


def interval(data: Data, n: int, z: float = 1.96, power: float = 0.5) -> list[float]:
    a = data.right / data.test_rows
    half = z * (a * (1 - a) / n) ** power
    return [a - half, a + half]


def interval_working(data: Data) -> Document:
    n, (low, high) = data.test_rows, interval(data, data.test_rows)
    a, error = decimal(data.right / n), decimal((high - low) / 2 / 1.96, 5)
    return document(
        Step("Step 1. The accuracy and its standard error, from the test rows"),
        Formula(rf"a = \frac{{{data.right}}}{{{n}}} = {a}"),
        Formula(rf"\sqrt{{\frac{{{a} \cdot {decimal(1 - data.right / n)}}}{{{n}}}}} = {error}"),
        Step("Step 2. Go 1.96 standard errors each way"),
        Formula(rf"{a} \pm 1.96 \cdot {error}"),
        Text("The interval runs from {} to {}.", decimal(low), decimal(high)),
    )


def draw_engines(rng: RandomState) -> Data:
    risk = np.sort(rng.choice(np.arange(3, 75), 10, replace=False)) / 100
    table = pd.DataFrame({"probability": risk, "faulty": np.where(rng.rand(10) < risk, "yes", "no")})
    data = Data(table=table, miss=100 * rng.randint(5, 13), false_alarm=50 * rng.randint(2, 7))
    errors = decisions(data, cheapest(data))
    require(abs(risk - cheapest(data)).min() > 0.011 and errors["fn"] and errors["fp"])
    return data


def cheapest(data: Data) -> float:
    return data.false_alarm / (data.false_alarm + data.miss)


def decisions(data: Data, threshold: float) -> dict[str, int]:
    return vars(outcomes(data.table["faulty"] == "yes", data.table["probability"] >= threshold))


def bill(data: Data, threshold: float) -> dict[str, float]:
    errors = decisions(data, threshold)
    return {"threshold": threshold, "cost": errors["fn"] * data.miss + errors["fp"] * data.false_alarm}


def bill_working(data: Data) -> Document:
    threshold, alarm, miss = cheapest(data), data.false_alarm, data.miss
    errors, flagged = decisions(data, threshold), data.table["probability"] >= threshold
    return document(
        Step("Step 1. The probability at which both choices cost the same, on average"),
        Formula(rf"\frac{{{alarm}}}{{{alarm} + {miss}}} = {decimal(threshold)}"),
        Step("Step 2. Flag the engines from that probability up"),
        Table.of(data.table.assign(flagged=np.where(flagged, "yes", "no"))),
        Step("Step 3. Price the misses and the false alarms"),
        Formula(
            rf"{errors['fn']} \cdot {miss} + {errors['fp']} \cdot {alarm} = {bill(data, threshold)['cost']}"
        ),
    )


def stratified_folds(labels: list[str], k: int) -> list[int]:
    """Each row's fold, from 1 to k, when every class is dealt separately."""
    return [labels[:i].count(label) % k + 1 for i, label in enumerate(labels)]


def undo_balancing(scores: list[float], share: float) -> list[float]:
    """The true probabilities, from those of a model fitted on balanced classes."""
    odds = [s / (1 - s) * share / (1 - share) for s in scores]
    return [value / (1 + value) for value in odds]


def draw_sensors(rng: RandomState) -> Data:
    readings = pd.DataFrame(rng.standard_normal((32, 50)).round(2)).add_prefix("s")
    return Data(readings=readings, failed=(rng.permutation(32) < 16).astype(int))


def analyse_leak(data: Data) -> dict[str, float]:
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline

    from dmlib.classification import LinearDiscriminant

    X, y = data.readings.to_numpy(), data.failed
    kept = SelectKBest(k=5).fit_transform(X, y)
    pipeline = make_pipeline(SelectKBest(k=5), LinearDiscriminant())
    return {
        "leaky": cross_val_score(LinearDiscriminant(), kept, y, cv=4).mean(),
        "honest": cross_val_score(pipeline, X, y, cv=4).mean(),
    }


def leaking_twice(data: Data, *, cross_validated: bool) -> dict[str, float]:
    """The leaky accuracy, and in place of the honest one either the same again or the training accuracy."""
    y, model = data.failed, LinearDiscriminant()
    kept = SelectKBest(k=5).fit_transform(data.readings.to_numpy(), y)
    leaky = cross_val_score(model, kept, y, cv=4).mean()
    return {"leaky": leaky, "honest": leaky if cross_validated else model.fit(kept, y).score(kept, y)}


LOAN_COLUMNS = ["Seniority", "Income", "Assets", "Amount"]


def analyse_tuning(data: Data) -> dict[str, float]:
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from dmlib.classification import KNN

    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), KNN())
    search = GridSearchCV(pipeline, {"knn__n_neighbors": [3, 21]}, cv=3)
    X, X_test = (table.drop(columns="Status").to_numpy() for table in (data.train, data.test))
    search.fit(X, data.train["Status"].to_numpy(str))
    return {"cross_validated": search.best_score_, "test": search.score(X_test, data.test["Status"])}


def tuned_without_scaling(data: Data) -> dict[str, float]:
    (X, y), test = ((t[LOAN_COLUMNS].to_numpy(), t["Status"].to_numpy(str)) for t in (data.train, data.test))
    pipeline = make_pipeline(SimpleImputer(strategy="median"), KNN())
    search = GridSearchCV(pipeline, {"knn__n_neighbors": [3, 21]}, cv=3).fit(X, y)
    return {"cross_validated": search.best_score_, "test": search.score(*test)}


EXERCISES = [
    ByHand(
        name="fill_and_scale",
        title="Learn here, apply there",
        statement="""
            The tables hold invented incomes. A pipeline fills gaps with the median, and then applies min-max
            scaling, with no clipping. It is fitted on the table `data.train`. What does it give for the three
            rows of the table `data.test`, in order?
        """,
        hint="The pipeline learns three numbers, all from the training rows: the median, the minimum and the maximum.",
        generate=draw_incomes,
        solution=lambda data: rescaled(data, data.train),
        working=incomes_working,
        form=ListOf(Number(decimals=3)),
        labels=["first test row", "second test row", "third test row"],
        mistakes={
            "The test rows helped to set the median and the range, which is a leak: use the training rows alone.": (
                lambda data: rescaled(data, pd.concat([data.train, data.test]))
            ),
            "The pipeline was fitted again on the test rows: apply the numbers that it learnt in training.": (
                lambda data: rescaled(data, data.test)
            ),
            "The gap was filled with the mean: use the median.": (
                lambda data: rescaled(data, data.train, "mean")
            ),
            "A value above the training maximum scales to more than 1: do not clip it.": (
                lambda data: rescaled(data, data.train).clip(0, 1)
            ),
        },
    ),
    ByHand(
        name="three_folds",
        title="Cross-validation on paper",
        statement="""
            Twelve invented parts have been dealt into three stratified folds. Cross-validate the classifier
            that predicts a part's `state` from its **one** nearest neighbour in `vibration`. How many of the
            four held-out parts are classified rightly in fold 1, in fold 2 and in fold 3?
        """,
        hint="Cover the rows of one fold. For each of them, find the nearest of the eight rows that remain.",
        generate=draw_parts,
        solution=right_by_fold,
        working=folds_working,
        form=ListOf(Whole()),
        labels=["fold 1", "fold 2", "fold 3"],
        partial_credit=False,
        mistakes={
            "Each part was its own nearest neighbour. A held-out part must not be among the training rows.": (
                lambda data: [4, 4, 4]
            ),
            "Some neighbours came from the same fold, as in leave-one-out. The whole fold is held out together.": (
                lambda data: right_by_fold(data, groups=np.arange(12))
            ),
            "These are the numbers of errors: count the parts that are right.": (
                lambda data: [4 - right for right in right_by_fold(data)]
            ),
        },
    ),
    ByHand(
        name="accuracy_interval",
        title="How sure is that accuracy?",
        statement="""
            A model was fitted on `data.training_rows` rows. Of `data.test_rows` other rows, it classifies
            `data.right` rightly. Give the lower and the upper end of the 95% confidence interval for its
            accuracy, from 0 to 1. Use the formula, with 1.96 standard errors.
        """,
        hint=r"The standard error of a share $a$ of $n$ rows is $\sqrt{a(1 - a)/n}$. Which rows were measured?",
        generate=draw_test_result,
        solution=lambda data: interval(data, data.test_rows),
        working=interval_working,
        form=ListOf(Number(decimals=3)),
        labels=["lower end", "upper end"],
        mistakes={
            "This goes one standard error each way: multiply it by 1.96.": (
                lambda data: interval(data, data.test_rows, z=1)
            ),
            "This divides by the training rows. The accuracy was measured on the test rows.": (
                lambda data: interval(data, data.training_rows)
            ),
            "This uses the variance: take its square root.": (
                lambda data: interval(data, data.test_rows, power=1)
            ),
        },
    ),
    ByHand(
        name="cheapest_threshold",
        title="Let the costs decide",
        statement="""
            A calibrated model gave ten invented engines a `probability` of being faulty, and we later learnt
            which were. Missing a faulty engine costs `data.miss` dollars, flagging a sound one costs
            `data.false_alarm`, and a right decision costs nothing.

            From the two costs alone, find the `"threshold"` with the lowest expected cost. Flag the engines
            whose probability is at least that, and give the total `"cost"` of the errors on these ten.
        """,
        hint="At the threshold $q$, staying silent and flagging cost the same: $q$ × miss = $(1 - q)$ × false alarm.",
        generate=draw_engines,
        solution=lambda data: bill(data, cheapest(data)),
        working=bill_working,
        form=Record({"threshold": Number(decimals=3), "cost": Whole()}),
        mistakes={
            "One half suits equal costs only. When a miss is dearer, the threshold must be lower.": (
                lambda data: bill(data, 0.5)
            ),
            "The two costs are swapped in the threshold: the false alarm's goes on top.": (
                lambda data: bill(data, 1 - cheapest(data))
            ),
            "That ratio is a threshold for the odds. For the probability, divide by the sum of the two costs.": (
                lambda data: bill(data, data.false_alarm / data.miss)
            ),
        },
    ),
    Implement(
        name="stratified_folds",
        only="practice",
        title="Deal the folds",
        statement="""
            Return each row's fold, in the order of `labels`. Deal every class separately, without shuffling:
            its first row goes to fold 1, its second to fold 2, and so on, returning to fold 1 after fold `k`.
        """,
        hint="A row's fold depends on how many rows of its own class came before it.",
        generate=lambda rng: (rng.choice(list("aaabbc"), rng.randint(7, 12)).tolist(), rng.randint(2, 5)),
        solution=stratified_folds,
        form=ListOf(Whole()),
        mistakes={
            "This deals the rows whatever their class: keep a separate count for each class.": (
                lambda labels, k: [i % k + 1 for i in range(len(labels))]
            ),
            "The folds are numbered from 1, not from 0.": (
                lambda labels, k: [fold - 1 for fold in stratified_folds(labels, k)]
            ),
            "After fold k, the deal must return to fold 1.": (
                lambda labels, k: stratified_folds(labels, len(labels))
            ),
        },
    ),
    Implement(
        name="undo_balancing",
        only="handout",
        title="Back to the true prior",
        statement="""
            A model was fitted on equal numbers of positive and negative rows. `scores` holds its probabilities
            of the positive class for some new rows, each strictly between 0 and 1. In the real population,
            the share of positives is `share`. Return the corrected probabilities, in the same order.
        """,
        hint="Turn each score into odds, multiply by the true prior odds, and turn the result back.",
        generate=lambda rng: (
            (rng.randint(5, 96, rng.randint(2, 5)) / 100).tolist(),
            rng.randint(2, 31) / 100,
        ),
        solution=undo_balancing,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "These are the corrected odds: turn each into a probability, odds / (1 + odds).": (
                lambda scores, share: [s / (1 - s) * share / (1 - share) for s in scores]
            ),
            "The prior odds are share / (1 - share), not the share itself.": (
                lambda scores, share: undo_balancing(scores, share / (1 + share))
            ),
            "The correction is upside down: a rare class must become less probable.": (
                lambda scores, share: undo_balancing(scores, 1 - share)
            ),
            "This rescales the probabilities. It is the odds that change by a constant factor.": (
                lambda scores, share: [s * share / 0.5 for s in scores]
            ),
        },
    ),
    Analyse(
        name="measure_the_leak",
        title="Accuracy out of nothing",
        statement="""
            `data.readings` holds 50 simulated sensors for 32 engines, and `data.failed` their classes. The
            readings are pure noise. Keep five sensors with scikit-learn's `SelectKBest(k=5)`, classify with
            `LinearDiscriminant()`, and measure by `cross_val_score` with `cv=4`, which does not shuffle.

            Give the mean accuracy, from 0 to 1, in two ways: `"leaky"`, with the sensors chosen once from all
            the rows, and `"honest"`, with no held-out row taking part in their choice.
        """,
        hint="For the honest one, give `cross_val_score` a pipeline of both steps, and all 50 columns.",
        generate=draw_sensors,
        solution=analyse_leak,
        form=Record({"leaky": Number(decimals=3), "honest": Number(decimals=3)}),
        mistakes={
            "Both leak. A pipeline cannot help if it gets only the five columns already chosen: give it all 50.": (
                lambda data: leaking_twice(data, cross_validated=True)
            ),
            "The pipeline was scored on the rows that it was fitted to: cross-validate it.": (
                lambda data: leaking_twice(data, cross_validated=False)
            ),
        },
    ),
    Analyse(
        name="tune_then_test",
        title="Tune, then test once",
        statement="""
            `data.train` and `data.test` are your own samples of the real loans, whose class is `Status`. Build
            a pipeline that fills gaps with the median (adding no flag), standardises, and applies `KNN` from
            `dmlib.classification`. Choose between 3 and 21 neighbours by accuracy, with `GridSearchCV` and
            `cv=3` on the training rows. List 3 first, so that it wins a tie.

            Give two accuracies, from 0 to 1: the winner's `"cross_validated"` one, and its `"test"` one after
            it has been refitted on all the training rows.
        """,
        hint="With `make_pipeline`, the setting is `knn__n_neighbors`. See the search's `best_score_` and `score`.",
        generate=lambda rng: sample_data(rng, credit()[[*LOAN_COLUMNS, "Status"]], train=210, test=150),
        solution=analyse_tuning,
        form=Record({"cross_validated": Number(decimals=3), "test": Number(decimals=3)}),
        mistakes={
            "The columns were not standardised, so the largest amounts rule the distances: add `StandardScaler`.": (
                tuned_without_scaling
            )
        },
    ),
    Explain(
        name="too_good",
        only="practice",
        title="Too good to be true",
        statement="""
            An airline wants to predict, at take-off, whether an engine will need a repair within a month. Its
            table has one row for each flight of 40 engines, with sensor readings and the column "hours in the
            workshop this quarter". A random forest scores 99% in shuffled five-fold cross-validation, and
            does badly on newly bought engines. Name two leaks, and say how to close each.
        """,
        hint="Which rows are near copies of each other? Which values exist at take-off?",
        model_answer="""
            Flights of one engine are near copies, and shuffling puts them on both sides of each split, so the
            forest need only recognise the engine. Hold out whole engines, with `GroupKFold`. And the quarter's
            workshop hours include the very repair that is being predicted, which is not known at take-off.
            Drop that column, or count only the hours before the flight.
        """,
        guide=[
            "Sees that one engine's flights fall in both training and test folds, and holds out whole engines.",
            "Sees that the workshop hours come partly from the future, and drops them or cuts them at take-off.",
        ],
    ),
    Explain(
        name="which_to_deploy",
        only="handout",
        title="The best of forty",
        statement="""
            A colleague tried 40 models for a bank, which must tell each refused applicant why. On the 400 test
            rows, the best is a random forest with 82.0%, and logistic regression has 81.0%. The paired 95%
            interval for the forest's lead runs from −1.5 to 3.5 points. He wants to use the forest, and to
            promise an accuracy of 82.0%. Give your view of the choice and of the promise, and say how he
            could get a figure to promise.
        """,
        hint="Does the interval exclude zero? And what was the test set used for?",
        model_answer="""
            The interval includes zero, so these rows do not show that the forest is better. Among models that
            tie, logistic regression suits the bank, because its weights give reasons. The 82.0% is the largest
            of 40 noisy estimates on the same rows, so it is probably too high. He should choose by
            cross-validation, measure the chosen model on untouched rows, and report an interval.
        """,
        guide=[
            "Reads the interval as showing no clear lead, and prefers logistic regression for its reasons.",
            "Says that choosing on the test rows makes 82.0% optimistic, and asks for fresh rows or nested validation.",
        ],
    ),
]
