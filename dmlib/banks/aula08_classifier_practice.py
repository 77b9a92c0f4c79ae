"""Exercises on preparing a table, validating a model and turning its scores into decisions."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from dmlib.classification import KNN, LinearDiscriminant
from dmlib.datasets import credit, flights
from dmlib.evaluation import auc, outcomes, wilson_interval
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, Whole, require
from dmlib.exercises.sampling import sample_data, sample_rows
from dmlib.text.messages import message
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
        Step("Step 1. Compute the statistics from the training rows only"),
        Text(
            "The median is {median}, the minimum is {low} and the maximum is {high}.",
            median=median,
            low=low,
            high=high,
        ),
        Step("Step 2. Replace the missing test value by that median, and scale each value"),
        (
            Formula(rf"\frac{{{decimal(x)} - {low}}}{{{high} - {low}}} = {decimal(z)}")
            for x, z in zip(filled, rescaled(data, data.train), strict=True)
        ),
        Text("A test value above the training maximum gives a result above 1, which is not clipped."),
    )


def require_no_ties(vibration: np.ndarray, folds: np.ndarray) -> None:
    """Each row has only one nearest neighbour, whether its whole fold is held out or only the row."""
    distances = abs(vibration[:, None] - vibration)
    for groups in (folds, np.arange(len(folds))):
        nearest = np.sort(np.where(groups[:, None] == groups, np.inf, distances))
        require((nearest[:, 0] < nearest[:, 1]).all())


def draw_parts(rng: RandomState) -> Data:
    vibration = np.sort(rng.choice(np.arange(1, 50), 12, replace=False))
    worn = (vibration + rng.uniform(-22, 22, 12)).argsort().argsort() >= 6
    fold = np.zeros(12, dtype=int)
    fold[worn], fold[~worn] = (rng.permutation([1, 1, 2, 2, 3, 3]) for _ in range(2))
    require_no_ties(vibration, fold)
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


def correct_by_fold(data: Data, groups: np.ndarray | None = None) -> list[int]:
    table = data.table
    predicted = held_out_predictions(table, table["fold"].to_numpy() if groups is None else groups)
    return (table["state"] == predicted).groupby(table["fold"]).sum().tolist()


def folds_working(data: Data) -> Document:
    table = data.table.assign(predicted=held_out_predictions(data.table, data.table["fold"].to_numpy()))
    steps: list[Step | Text | Table] = []
    for (k, held), count in zip(table.groupby("fold"), correct_by_fold(data), strict=True):
        rest = table.loc[table["fold"] != k, "vibration"]
        held.insert(2, message("nearest"), [rest[abs(rest - x).idxmin()] for x in held["vibration"]])
        steps += [
            Step("Fold {fold} is held out", fold=k),
            Table.of(held.drop(columns="fold").rename(columns={"predicted": message("predicted")})),
        ]
        steps += [Text("Classified correctly: {count} of 4.", count=count)]
    return document(
        steps, Text("The cross-validated accuracy is {count}/12.", count=sum(correct_by_fold(data)))
    )


def draw_test_result(rng: RandomState) -> Data:
    n = 50 * rng.randint(3, 13)
    return Data(training_rows=3 * n, test_rows=n, right=round(n * rng.uniform(0.68, 0.9)))


def normal_interval(data: Data, n: int, z: float = 1.96, power: float = 0.5) -> list[float]:
    a = data.right / data.test_rows
    half = z * (a * (1 - a) / n) ** power
    return [a - half, a + half]


def interval_working(data: Data) -> Document:
    n, (low, high) = data.test_rows, normal_interval(data, data.test_rows)
    a, error = decimal(data.right / n), decimal((high - low) / 2 / 1.96, 5)
    return document(
        Step("Step 1. Compute the accuracy and its standard error, from the test rows"),
        Formula(rf"a = \frac{{{data.right}}}{{{n}}} = {a}"),
        Formula(rf"\sqrt{{\frac{{{a} \cdot {decimal(1 - data.right / n)}}}{{{n}}}}} = {error}"),
        Step("Step 2. Subtract and add 1.96 standard errors"),
        Formula(rf"{a} \pm 1.96 \cdot {error}"),
        Text("The interval is from {low} to {high}.", low=decimal(low), high=decimal(high)),
    )


def draw_engines(rng: RandomState) -> Data:
    risk = np.sort(rng.choice(np.arange(3, 75), 10, replace=False)) / 100
    table = pd.DataFrame({"probability": risk, "faulty": np.where(rng.rand(10) < risk, "yes", "no")})
    data = Data(table=table, miss=100 * rng.randint(5, 13), false_alarm=50 * rng.randint(2, 7))
    errors = decisions(data, best_threshold(data))
    require(abs(risk - best_threshold(data)).min() > 0.011 and errors["fn"] and errors["fp"])
    return data


def best_threshold(data: Data) -> float:
    return data.false_alarm / (data.false_alarm + data.miss)


def decisions(data: Data, threshold: float) -> dict[str, int]:
    return vars(outcomes(data.table["faulty"] == "yes", data.table["probability"] >= threshold))


def threshold_and_cost(data: Data, threshold: float) -> dict[str, float]:
    errors = decisions(data, threshold)
    return {"threshold": threshold, "cost": errors["fn"] * data.miss + errors["fp"] * data.false_alarm}


def cost_working(data: Data) -> Document:
    threshold, alarm, miss = best_threshold(data), data.false_alarm, data.miss
    errors, inspected = decisions(data, threshold), data.table["probability"] >= threshold
    total = threshold_and_cost(data, threshold)["cost"]
    return document(
        Step("Step 1. Find the probability at which both decisions have the same expected cost"),
        Formula(rf"\frac{{{alarm}}}{{{alarm} + {miss}}} = {decimal(threshold)}"),
        Step("Step 2. Inspect the engines whose probability is at least that threshold"),
        Table.of(
            data.table.assign(**{message("inspected"): np.where(inspected, message("yes"), message("no"))})
        ),
        Step("Step 3. Add the costs of the false negatives and the false positives"),
        Formula(rf"{errors['fn']} \cdot {miss} + {errors['fp']} \cdot {alarm} = {total}"),
    )


def stratified_folds(labels: list[str], k: int) -> list[int]:
    """Each row's fold, from 1 to k, when each class is distributed among the folds separately."""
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


def with_leakage_in_both(data: Data, *, cross_validated: bool) -> dict[str, float]:
    """The accuracy with leakage, and a wrong second value: the same accuracy, or the training accuracy."""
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


def draw_small_test(rng: RandomState) -> Data:
    n = int(rng.randint(15, 61))
    return Data(test_rows=n, correct=n - int(rng.randint(1, 6)))


def wilson_terms(data: Data, z: float = 1.96) -> tuple[float, float]:
    """The centre and the half-width of Wilson's interval."""
    x, n = data.correct, data.test_rows
    return (x + z**2 / 2) / (n + z**2), z * np.sqrt(x * (n - x) / n + z**2 / 4) / (n + z**2)


def limits(centre: float, half_width: float) -> list[float]:
    return [centre - half_width, centre + half_width]


def wilson_working(data: Data) -> Document:
    x, n, (centre, half_width) = data.correct, data.test_rows, wilson_terms(data)
    low, high = limits(centre, half_width)
    return document(
        Step("Step 1. Compute the centre, with $z^2 = 3.8416$"),
        Formula(rf"c = \frac{{{x} + 1.9208}}{{{n} + 3.8416}} = {decimal(centre)}"),
        Step("Step 2. Compute the half-width"),
        Formula(rf"h = \frac{{1.96 \sqrt{{{x} \cdot {n - x}/{n} + 0.9604}}}}{{{n} + 3.8416}}"),
        Formula(f"h = {decimal(half_width)}"),
        Text("The interval is from {low} to {high}.", low=decimal(low), high=decimal(high)),
    )


def draw_flights(rng: RandomState) -> Data:
    table = flights().dropna()
    table = table.assign(month=table["date"].dt.month, late=(table["arr_delay"] > 15).astype(int))
    columns = ["month", "sched_dep_time", "wind_speed", "temp", "late"]
    (sample,) = sample_rows(rng, table.loc[table["month"].between(3, 8), columns], 360)
    require(sample.groupby("month")["late"].sum().min() >= 5)
    return Data(flights=sample)


def analyse_by_time(data: Data) -> list[float]:
    from dmlib.classification import LinearDiscriminant
    from dmlib.evaluation import auc

    X = data.flights[["sched_dep_time", "wind_speed", "temp"]]
    late, month = data.flights["late"], data.flights["month"]
    aucs = []
    for m in [6, 7, 8]:
        model = LinearDiscriminant().fit(X[month < m], late[month < m])
        aucs.append(auc(late[month == m], model.predict_proba(X[month == m])[:, 1]))
    return aucs


def monthly_aucs(data: Data, is_training: Callable[[pd.Series, int], pd.Series]) -> list[float]:
    """The AUC of each test month, with a rule that chooses its training months."""
    X, late, month = data.flights.drop(columns=["month", "late"]), data.flights["late"], data.flights["month"]
    aucs = []
    for m in [6, 7, 8]:
        train, test = is_training(month, m), month == m
        risk = LinearDiscriminant().fit(X[train], late[train]).predict_proba(X[test])[:, 1]
        aucs.append(auc(late[test], risk))
    return aucs


def draw_pumps(rng: RandomState) -> Data:
    """Three readings from each of four pumps. The readings of one pump are similar."""
    pump = np.repeat(list("ABCD"), 3)
    vibration = np.repeat(rng.choice(np.arange(12, 60, 6), 4, replace=False), 3) + rng.randint(-8, 9, 12)
    require(len(set(vibration)) == 12)
    require_no_ties(vibration, pump)
    state = np.repeat(rng.permutation(["sound", "sound", "worn", "worn"]), 3)
    data = Data(table=pd.DataFrame({"pump": pump, "vibration": vibration, "state": state}))
    counts = correct_by_row_and_pump(data)
    require(counts["by_row"] > counts["by_pump"])
    return data


def correct_by_row_and_pump(data: Data) -> dict[str, int]:
    table = data.table
    groupings = {"by_row": np.arange(12), "by_pump": table["pump"].to_numpy(str)}
    return {
        key: int((held_out_predictions(table, g) == table["state"]).sum()) for key, g in groupings.items()
    }


def pumps_working(data: Data) -> Document:
    table, counts = data.table, correct_by_row_and_pump(data)

    def neighbours(groups: np.ndarray) -> Table:
        x = table["vibration"]
        nearest = [
            x[abs(x[groups != group] - value).idxmin()] for value, group in zip(x, groups, strict=True)
        ]
        predicted = held_out_predictions(table, groups)
        header = ["vibration", Text("nearest"), "state", Text("predicted")]
        return Table(header, zip(x, nearest, table["state"], predicted, strict=True))

    return document(
        Step("Step 1. Hold out one row: its neighbour may be from the same pump"),
        neighbours(np.arange(12)),
        Text("Classified correctly: {count} of 12.", count=counts["by_row"]),
        Step("Step 2. Hold out one pump: the neighbour must be from another pump"),
        neighbours(table["pump"].to_numpy(str)),
        Text("Classified correctly: {count} of 12.", count=counts["by_pump"]),
        Text("Only the second result estimates the accuracy on a new pump."),
    )


def draw_nested_scores(rng: RandomState) -> Data:
    level = rng.randint(60, 82)
    inner, outer = (level + np.concatenate([rng.permutation(12)[:3] for _ in range(3)]) for _ in range(2))
    table = pd.DataFrame({"fold": np.repeat([1, 2, 3], 3), "k": [1, 5, 15] * 3})
    data = Data(table=table.assign(inner=inner / 100, outer=(outer - 2) / 100))
    require(best_rows(data, "inner")["k"].nunique() > 1)
    return data


def best_rows(data: Data, column: str) -> pd.DataFrame:
    """For each outer fold, the row with the largest value in the column."""
    return data.table.loc[data.table.groupby("fold")[column].idxmax()]


def nested_accuracy(data: Data) -> float:
    return best_rows(data, "inner")["outer"].mean()


def nested_working(data: Data) -> Document:
    chosen = best_rows(data, "inner")
    terms = " + ".join(map(decimal, chosen["outer"]))
    return document(
        Step("Step 1. For each outer fold, choose the $k$ with the highest inner accuracy"),
        Table.of(chosen),
        Step("Step 2. Take the mean of the outer accuracies of those choices"),
        Formula(rf"\frac{{{terms}}}{{3}} = {decimal(nested_accuracy(data))}"),
    )


EXERCISES = [
    ByHand(
        name="fill_and_scale",
        title="Imputing and scaling test rows",
        statement="""
            The tables hold invented incomes. A pipeline replaces missing values by the median, and then applies
            min-max scaling, with no clipping. It is fitted on the table `data.train`. What does it give for the
            three rows of the table `data.test`, in order?
        """,
        hint="The pipeline computes the median, the minimum and the maximum from the training rows.",
        generate=draw_incomes,
        solution=lambda data: rescaled(data, data.train),
        working=incomes_working,
        form=ListOf(Number(decimals=3)),
        labels=["first test row", "second test row", "third test row"],
        mistakes={
            "The median and the range include the test rows, which is leakage: use only the training rows.": (
                lambda data: rescaled(data, pd.concat([data.train, data.test]))
            ),
            "The pipeline was fitted again on the test rows: use the statistics of the training rows.": (
                lambda data: rescaled(data, data.test)
            ),
            "The missing value was replaced by the mean: use the median.": (
                lambda data: rescaled(data, data.train, "mean")
            ),
            "A value above the training maximum scales to more than 1: do not clip it.": (
                lambda data: rescaled(data, data.train).clip(0, 1)
            ),
        },
    ),
    ByHand(
        name="three_folds",
        title="Cross-validation by hand",
        statement="""
            Twelve invented parts have been divided into three stratified folds. Cross-validate the classifier
            that predicts a part's `state` from its **one** nearest neighbour in `vibration`. How many of the
            four held-out parts are classified correctly in fold 1, in fold 2 and in fold 3?
        """,
        hint="Hold out one fold. For each of its rows, find the nearest of the other eight rows.",
        generate=draw_parts,
        solution=correct_by_fold,
        working=folds_working,
        form=ListOf(Whole()),
        labels=["fold 1", "fold 2", "fold 3"],
        partial_credit=False,
        mistakes={
            "Each part was its own nearest neighbour. A held-out part must not be among the training rows.": (
                lambda data: [4, 4, 4]
            ),
            "Some neighbours came from the same fold, as in leave-one-out. The whole fold is held out together.": (
                lambda data: correct_by_fold(data, groups=np.arange(12))
            ),
            "These are the numbers of errors: count the parts that are classified correctly.": (
                lambda data: [4 - count for count in correct_by_fold(data)]
            ),
        },
    ),
    ByHand(
        name="accuracy_interval",
        title="The normal approximation",
        statement="""
            A model was fitted on `data.training_rows` rows. Of `data.test_rows` other rows, it classifies
            `data.right` correctly. With so many rows and errors, the normal approximation is adequate. Use it,
            with 1.96 standard errors, to give the lower and upper limits of the 95% confidence interval for the
            accuracy, from 0 to 1.
        """,
        hint=r"The standard error of an accuracy $a$ is $\sqrt{a(1 - a)/n}$. On which $n$ rows was it measured?",
        generate=draw_test_result,
        solution=lambda data: normal_interval(data, data.test_rows),
        working=interval_working,
        form=ListOf(Number(decimals=3)),
        labels=["lower limit", "upper limit"],
        mistakes={
            "This subtracts and adds only one standard error: multiply it by 1.96.": (
                lambda data: normal_interval(data, data.test_rows, z=1)
            ),
            "This divides by the number of training rows. The accuracy was measured on the test rows.": (
                lambda data: normal_interval(data, data.training_rows)
            ),
            "This uses the variance: take its square root.": (
                lambda data: normal_interval(data, data.test_rows, power=1)
            ),
        },
    ),
    ByHand(
        name="cheapest_threshold",
        title="The threshold from the costs",
        statement="""
            A calibrated model gave ten invented engines a `probability` of being faulty. The table also shows
            which engines were faulty. Not inspecting a faulty engine costs `data.miss` dollars. Inspecting an engine
            that is not faulty costs `data.false_alarm` dollars. A correct decision costs nothing.

            Using only the two costs, find the `"threshold"` with the lowest expected cost. Inspect the engines
            whose probability is at least that threshold, and give the total `"cost"` of the errors on these ten.
        """,
        hint=r"At the threshold $q$, both decisions have the same expected cost: $q\,C_{FN} = (1 - q)\,C_{FP}$.",
        generate=draw_engines,
        solution=lambda data: threshold_and_cost(data, best_threshold(data)),
        working=cost_working,
        form=Record({"threshold": Number(decimals=3), "cost": Whole()}),
        labels=["threshold", "total cost"],
        mistakes={
            "The threshold 0.5 is for equal costs. When a false negative costs more, the threshold is lower.": (
                lambda data: threshold_and_cost(data, 0.5)
            ),
            "The two costs are swapped in the threshold: the numerator is the cost of a false positive.": (
                lambda data: threshold_and_cost(data, 1 - best_threshold(data))
            ),
            "That ratio is a threshold for the odds. For the probability, divide by the sum of the two costs.": (
                lambda data: threshold_and_cost(data, data.false_alarm / data.miss)
            ),
        },
    ),
    Implement(
        name="stratified_folds",
        only="practice",
        title="Stratified folds",
        statement="""
            Return each row's fold, in the order of `labels`. Distribute each class separately, without shuffling.
            Its first row goes to fold 1, its second row to fold 2, and so on. After fold `k`, return to fold 1.
        """,
        hint="A row's fold depends on how many rows of its own class came before it.",
        generate=lambda rng: (rng.choice(list("aaabbc"), rng.randint(7, 12)).tolist(), rng.randint(2, 5)),
        solution=stratified_folds,
        form=ListOf(Whole()),
        mistakes={
            "This ignores the classes: keep a separate count for each class.": (
                lambda labels, k: [i % k + 1 for i in range(len(labels))]
            ),
            "The folds are numbered from 1, not from 0.": (
                lambda labels, k: [fold - 1 for fold in stratified_folds(labels, k)]
            ),
            "After fold k, the next row of the class must go to fold 1.": (
                lambda labels, k: stratified_folds(labels, len(labels))
            ),
        },
    ),
    Implement(
        name="undo_balancing",
        only="handout",
        title="Correcting probabilities after balancing",
        statement="""
            A model was fitted on equal numbers of positive and negative rows. `scores` holds its probabilities
            of the positive class for some new rows, each strictly between 0 and 1. In the real population,
            the proportion of positive rows is `share`. Return the corrected probabilities, in the same order.
        """,
        hint="Convert each score to odds, multiply by the true prior odds, and convert the result to a probability.",
        generate=lambda rng: (
            (rng.randint(5, 96, rng.randint(2, 5)) / 100).tolist(),
            rng.randint(2, 31) / 100,
        ),
        solution=undo_balancing,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "These are the corrected odds: convert each to a probability, odds / (1 + odds).": (
                lambda scores, share: [s / (1 - s) * share / (1 - share) for s in scores]
            ),
            "The prior odds are `share / (1 - share)`, not `share`.": (
                lambda scores, share: undo_balancing(scores, share / (1 + share))
            ),
            "The correction is inverted: a rare class must become less probable.": (
                lambda scores, share: undo_balancing(scores, 1 - share)
            ),
            "This multiplies the probabilities by a constant. Multiply the odds instead.": (
                lambda scores, share: [s * share / 0.5 for s in scores]
            ),
        },
    ),
    Analyse(
        name="measure_the_leak",
        title="Measuring leakage",
        statement="""
            `data.readings` holds 50 simulated sensors for 32 engines, and `data.failed` their classes. The
            readings are random numbers. Select five sensors with scikit-learn's `SelectKBest(k=5)`, classify with
            `LinearDiscriminant()`, and measure by `cross_val_score` with `cv=4`, which does not shuffle.

            Give the mean accuracy, from 0 to 1, in two ways. For `"leaky"`, select the sensors once, from all
            the rows. For `"honest"`, select them without the held-out rows.
        """,
        hint="To avoid leakage, give `cross_val_score` a pipeline of both steps, and all 50 columns.",
        generate=draw_sensors,
        solution=analyse_leak,
        form=Record({"leaky": Number(decimals=3), "honest": Number(decimals=3)}),
        mistakes={
            "Both results have leakage. Give the pipeline all 50 columns, not the five already selected.": (
                lambda data: with_leakage_in_both(data, cross_validated=True)
            ),
            "The pipeline was evaluated on its training rows: cross-validate it.": (
                lambda data: with_leakage_in_both(data, cross_validated=False)
            ),
        },
    ),
    Analyse(
        name="tune_then_test",
        title="Tuning and testing",
        statement="""
            `data.train` and `data.test` are your own samples of the real loans, whose class is `Status`. Build
            a pipeline that imputes the median (with no indicator column), standardises, and applies `KNN` from
            `dmlib.classification`. Choose between 3 and 21 neighbours by accuracy, with `GridSearchCV` and
            `cv=3` on the training rows. List 3 first, so that it is chosen in a tie.

            Give two accuracies, from 0 to 1: the chosen model's `"cross_validated"` accuracy, and its
            `"test"` accuracy after it has been refitted on all the training rows.
        """,
        hint="With `make_pipeline`, the setting is `knn__n_neighbors`. See the search's `best_score_` and `score`.",
        generate=lambda rng: sample_data(rng, credit()[[*LOAN_COLUMNS, "Status"]], train=210, test=150),
        solution=analyse_tuning,
        form=Record({"cross_validated": Number(decimals=3), "test": Number(decimals=3)}),
        mistakes={
            "The columns were not standardised, so the largest values dominate the distances: add `StandardScaler`.": (
                tuned_without_scaling
            )
        },
    ),
    Explain(
        name="too_good",
        only="practice",
        title="Finding two sources of leakage",
        statement="""
            An airline wants to predict, at take-off, whether an engine will need a repair within a month. Its
            table has one row for each flight of 40 engines, with sensor readings and the column "hours in the
            workshop this quarter". A random forest has an accuracy of 99% in shuffled five-fold cross-validation, and
            performs badly on new engines. Name two sources of leakage, and say how to remove each one.
        """,
        hint="Which rows are very similar to each other? Which values are known at take-off?",
        model_answer="""
            Flights of one engine are very similar, and shuffling puts them in both training and test folds. The
            forest then only needs to recognise the engine. Hold out whole engines, with `GroupKFold`. Also, the
            quarter's workshop hours include the repair that is being predicted, which is not known at take-off.
            Remove that column, or count only the hours before the flight.
        """,
        guide=[
            "Says that one engine's flights are in both training and test folds, and holds out whole engines.",
            "Says that the workshop hours include future hours, and removes the column or counts only earlier hours.",
        ],
    ),
    Explain(
        name="which_to_deploy",
        only="handout",
        title="Choosing among 40 models",
        statement="""
            A colleague tried 40 models for a bank, which must explain each refusal to the applicant. On the 400 test
            rows, the best is a random forest with 82.0%, and logistic regression has 81.0%. The paired 95%
            interval for the forest's advantage is from −1.5 to 3.5 points. He wants to use the forest, and to
            promise an accuracy of 82.0%. Evaluate his choice and his promise, and say how he
            could obtain a reliable estimate of the accuracy.
        """,
        hint="Does the interval exclude zero? What was the test set used for?",
        model_answer="""
            The interval includes zero, so these rows do not show that the forest is better. Logistic regression
            is more suitable for the bank, because its weights explain each decision. The 82.0% is the largest
            of 40 noisy estimates on the same rows, so it is probably too high. He should choose by
            cross-validation, measure the chosen model on unused rows, and report an interval.
        """,
        guide=[
            "Says that the interval shows no clear advantage, and prefers the interpretable model.",
            "Says that choosing on the test rows makes 82.0% optimistic, and asks for new rows or nested validation.",
        ],
    ),
    ByHand(
        name="wilson_interval",
        title="Wilson's interval",
        statement="""
            A model classifies `data.correct` of `data.test_rows` test rows correctly. Give the lower and upper
            limits of Wilson's 95% interval for its accuracy, from 0 to 1. Use $z = 1.96$.
        """,
        hint=r"The centre is $(x + z^2/2)/(n + z^2)$, and the half-width is $z\sqrt{x(n - x)/n + z^2/4}/(n + z^2)$.",
        generate=draw_small_test,
        solution=lambda data: list(wilson_interval(data.correct, data.test_rows)),
        working=wilson_working,
        form=ListOf(Number(decimals=3)),
        labels=["lower limit", "upper limit"],
        mistakes={
            "This is the normal approximation, which is unreliable with so few errors: use Wilson's formula.": (
                lambda data: normal_interval(
                    Data(right=data.correct, test_rows=data.test_rows), data.test_rows
                )
            ),
            "The width is correct, but Wilson's interval is not centred on the observed accuracy.": (
                lambda data: limits(data.correct / data.test_rows, wilson_terms(data)[1])
            ),
            "The centre is correct, but the half-width must be multiplied by $z = 1.96$.": (
                lambda data: limits(wilson_terms(data)[0], wilson_terms(data)[1] / 1.96)
            ),
        },
    ),
    Analyse(
        name="validate_by_time",
        title="Validation by time",
        statement="""
            `data.flights` is your own sample of real flights from LaGuardia, in months 3 to 8. The class `late`
            is 1 if the flight arrived more than 15 minutes late. Predict it from `sched_dep_time`, `wind_speed`
            and `temp`, with `LinearDiscriminant()` from `dmlib.classification`.

            For each of the months 6, 7 and 8, fit the model on **all the earlier months**, and compute the AUC of
            its probabilities on that month. Give the three AUCs, in order.
        """,
        hint="For month `m`, the training rows have `month < m`, and the test rows have `month == m`.",
        generate=draw_flights,
        solution=analyse_by_time,
        form=ListOf(Number(decimals=3)),
        labels=["month 6", "month 7", "month 8"],
        mistakes={
            "The training rows include later months, which would not be available: use only the earlier months.": (
                lambda data: monthly_aucs(data, lambda month, m: month != m)
            ),
            "The training rows include the test month: use only the months before it.": (
                lambda data: monthly_aucs(data, lambda month, m: month <= m)
            ),
            "The model was fitted on only the previous month: use all the earlier months.": (
                lambda data: monthly_aucs(data, lambda month, m: month == m - 1)
            ),
        },
    ),
    ByHand(
        name="validate_by_group",
        title="Validation by group",
        statement="""
            The invented table has three readings from each of four pumps. A classifier predicts a row's `state`
            from its **one** nearest neighbour in `vibration`. Count how many of the 12 rows it classifies
            correctly, in two ways. For `"by_row"`, hold out one row at a time. For `"by_pump"`, hold out all the
            rows of one pump at a time.
        """,
        hint="Sort the readings. When a whole pump is held out, the neighbour must come from another pump.",
        generate=draw_pumps,
        solution=correct_by_row_and_pump,
        working=pumps_working,
        form=Record({"by_row": Whole(), "by_pump": Whole()}),
        labels=["correct, by row", "correct, by pump"],
        partial_credit=False,
        mistakes={
            "Both counts allow a neighbour from the same pump. For the second, hold out all three of its rows.": (
                lambda data: dict.fromkeys(["by_row", "by_pump"], correct_by_row_and_pump(data)["by_row"])
            ),
            "These are the numbers of errors: count the rows that are classified correctly.": (
                lambda data: {key: 12 - count for key, count in correct_by_row_and_pump(data).items()}
            ),
        },
    ),
    ByHand(
        name="nested_accuracy",
        title="Nested cross-validation",
        statement="""
            The invented table comes from a nested cross-validation of kNN, with three outer folds and three values
            of $k$. The column `inner` is the mean accuracy of the inner cross-validation, which does not use that
            outer fold. The column `outer` is the accuracy on the outer fold, after refitting on the other rows.
            What is the nested estimate of the accuracy, from 0 to 1?
        """,
        hint="For each outer fold, one column chooses $k$, and the other column evaluates that choice.",
        generate=draw_nested_scores,
        solution=nested_accuracy,
        working=nested_working,
        form=Number(decimals=3),
        mistakes={
            "These inner accuracies were used to choose $k$: take the mean of the outer accuracies of those choices.": (
                lambda data: best_rows(data, "inner")["inner"].mean()
            ),
            "This chooses $k$ by the outer accuracy, which is leakage: choose it by the inner accuracy.": (
                lambda data: best_rows(data, "outer")["outer"].mean()
            ),
            "This is the mean over all the values of $k$: use only the chosen value in each outer fold.": (
                lambda data: data.table["outer"].mean()
            ),
        },
    ),
]
