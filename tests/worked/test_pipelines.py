"""Pipelines are explained in the user's columns, categories and units."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)

from dmlib import classification as c
from dmlib import clustering
from dmlib.pipelines import TimesAsNumbers, readable
from dmlib.plots import trees
from dmlib.regression import KNNRegressor, LinearRegression
from dmlib.worked import describe, explain

RNG = np.random.RandomState(0)
X = pd.DataFrame(
    {
        "bill (R$)": RNG.uniform(500, 2500, 400).round(2),
        "age": np.where(RNG.rand(400) < 0.2, np.nan, RNG.randint(18, 80, 400)),
        "city": RNG.choice(["Natal", "Belém", "Recife", "Itu", "Ubá"], 400, p=[0.4, 0.3, 0.26, 0.02, 0.02]),
    }
)
AMOUNT = 3 * X["bill (R$)"] + 1500 * (X["city"] == "Natal") + 2000 * X["age"].isna()
LABEL = np.where(AMOUNT + RNG.normal(0, 1500, 400) > 6500, "yes", "no")


def pipeline(method, **encoder):
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    encode = OneHotEncoder(
        min_frequency=20, handle_unknown="infrequent_if_exist", sparse_output=False, **encoder
    )
    return make_pipeline(make_column_transformer((numbers, ["bill (R$)", "age"]), (encode, ["city"])), method)


def holds(condition):
    """The rows of the raw table that meet a condition, judged only from its words."""
    column, answer = X[condition.name], condition.answer()
    found = pd.Series(False, X.index)
    for option in answer.split(" or "):
        met = pd.Series(True, X.index)
        for part in option.split(" and "):
            sign, _, value = part.partition(" ")
            if sign in (">", "≤"):
                met &= column > float(value) if sign == ">" else column <= float(value)
            elif part in ("missing", "known"):
                met &= column.isna() == (part == "missing")
            else:
                met &= column != value if sign == "not" else column == part
        found |= met
    return found


@pytest.mark.parametrize("encoder", [{}, {"drop": "first"}])
@pytest.mark.parametrize("costs", [{}, {"yes": 4}])
def test_the_rules_applied_to_the_raw_table_give_the_pipelines_predictions(costs, encoder):
    fitted = pipeline(c.MinimumCost(c.DecisionTree(max_depth=7, min_samples_leaf=2), costs), **encoder).fit(
        X, LABEL
    )
    predicted, covered, rules = fitted.predict(X), 0, readable(fitted)[-1].rules()
    for rule in rules:
        rows = np.all([holds(condition) for condition in rule.conditions], axis=0)
        assert set(predicted[rows]) == {rule.label}
        assert (rule.right, rule.rows) == ((LABEL[rows] == rule.label).sum(), rows.sum())
        covered += rows
    assert (covered == 1).all() and explain(fitted).conclusion == rules
    assert all(
        words in str(rules) for words in ["or missing", "age is missing", "city is not", "bill (R$) >"]
    )
    assert "x1" in str(fitted[-1].rules())  # the original is left as it was


@pytest.mark.parametrize(
    "steps",
    [
        [MinMaxScaler((-1, 3))],
        [RobustScaler(), MaxAbsScaler()],
        [StandardScaler(with_mean=False), "passthrough", SelectKBest(k=1)],
        [make_column_transformer((StandardScaler(), [0]), remainder="passthrough"), MinMaxScaler()],
        [StandardScaler().set_output(transform="pandas")],
    ],
)
def test_a_threshold_is_midway_between_the_users_values_after_any_scaling(steps):
    table = pd.DataFrame({"noise": [1, 2, 2, 1], "age": [20, 30, 50, 61]})
    fitted = make_pipeline(*steps, c.DecisionTree()).fit(table, list("aabb"))
    assert [rule.premise() for rule in describe(fitted).conclusion] == ["age ≤ 40", "age > 40"]
    assert re.search(r"age +50 +> 40", str(explain(fitted, {"noise": 1, "age": 50})))


@pytest.mark.parametrize(("names", "premise"), [("one-to-one", "age (transformed) ≤ 2"), (None, "x1 ≤ 2")])
def test_a_step_that_cannot_be_undone_is_not_passed_off_as_the_users_units(names, premise):
    steps = make_pipeline(FunctionTransformer(np.log10, feature_names_out=names), c.DecisionTree())
    ages = pd.DataFrame({"age": [10, 1000]})
    fitted = steps.fit(ages if names else ages.to_numpy(), ["a", "b"])
    assert describe(fitted).conclusion[0].premise() == premise


def test_numbered_categories_get_their_names_back():
    table = pd.DataFrame({"size": ["S", "M", "M", "L", "XL", np.nan]})
    steps = SimpleImputer(strategy="most_frequent"), OrdinalEncoder(categories=[["S", "M", "L", "XL"]])
    fitted = make_pipeline(*steps, StandardScaler(), c.DecisionTree()).fit(table, list("aaabba"))
    premises = [rule.premise() for rule in readable(fitted)[-1].rules()]
    assert premises == ["size is S or M or missing", "size is L or XL"]
    assert re.search(r"size +XL +L or XL", str(explain(fitted, ["XL"])))


def test_no_rule_claims_a_new_category_that_the_tree_sends_elsewhere():
    fitted = pipeline(c.DecisionTree()).fit(X, X["city"].isin(["Itu", "Ubá"]))
    assert fitted.predict(X[:1].assign(city="Lima")).tolist() == [True]
    premises = [rule.premise() for rule in describe(fitted).conclusion]
    assert premises == ["city is Belém or Natal or Recife", "city is Itu or Ubá"]


def test_weights_are_those_of_a_fit_to_the_unscaled_columns():
    design = pd.DataFrame({"bill (R$)": X["bill (R$)"], "age": X["age"].fillna(X["age"].median())})
    design["age is missing"] = X["age"].isna()
    for city in ["Natal", "Recife"]:
        design[f"city is {city}"] = X["city"] == city
    design["city is a rare category"] = X["city"].isin(["Itu", "Ubá"])
    theirs = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(design, LABEL)
    ours = pipeline(c.LogisticRegression(), drop="first").fit(X, LABEL)
    assert describe(ours).conclusion == pytest.approx(
        dict(zip(design, theirs.coef_[0], strict=True)), rel=1e-4
    )
    total = re.search(r"^sum +(\S+)", str(explain(ours, X.iloc[7])), re.M)[1]
    assert float(total) == pytest.approx(theirs.decision_function(design[7:8])[0], abs=1e-3)


def test_a_missing_value_and_a_new_category_are_followed_to_the_prediction():
    fitted = pipeline(LinearRegression()).fit(X, AMOUNT)
    working = explain(fitted, {"bill (R$)": 1000, "age": None, "city": "Natal"})
    assert working.conclusion == pytest.approx(3 * 1000 + 1500 + 2000)
    assert re.search(r"bill \(R\$\) +3 +1000 +3000\n", str(working))
    assert f"age is missing, so the pipeline uses {X['age'].median():g} in its place" in str(working)
    assert re.search(r"a rare category +\S+ +1 ", str(explain(fitted, [1000, 30, "Lima"])))


def test_neighbours_are_listed_in_the_users_units():
    row = X.dropna().iloc[0]
    working = str(explain(pipeline(KNNRegressor(3)).fit(X, AMOUNT), row))
    assert re.search(rf"{row.name} +{row.iloc[0]:g} +{row['age']:g} +{row['city']} +0 ", working)


@pytest.mark.parametrize(
    "method",
    [
        c.DecisionTree(max_depth=2),
        c.CHAID(),
        c.LogisticRegression(C=1),
        c.RandomForest(5, max_depth=3),
        c.AdaBoost(5),
        c.KNN(7),
        c.NaiveBayes(),
        c.LinearDiscriminant(),
        c.Voting([("tree", c.DecisionTree(max_depth=2)), ("knn", c.KNN())], "soft"),
    ],
    ids=lambda method: type(method).__name__,
)
def test_every_working_names_the_users_columns_and_ends_in_the_decision_under_costs(method):
    fitted = pipeline(c.MinimumCost(method, {"yes": 9})).fit(X, LABEL)
    probability = fitted.predict_proba(X)[:, 1]
    changed = np.flatnonzero((probability > 0.11) & (probability < 0.49))[0]
    working, fit = explain(fitted, X.iloc[changed]), str(explain(fitted))
    assert working.conclusion == "yes" and re.findall(r"class is (\w+)", str(working)) == ["yes"]
    assert "is yes when its probability is above 0.1." in fit
    assert not re.search(r"\bx\d", f"{working} {fit}")


def test_a_drawn_tree_has_the_users_terms_and_the_decision_under_costs():
    table, y = pd.DataFrame({"age": [20] * 4 + [60] * 3}), ["no"] * 6 + ["yes"]
    fitted = make_pipeline(StandardScaler(), c.MinimumCost(c.DecisionTree(), {"yes": 3})).fit(table, y)
    texts = {text.get_text() for text in trees.draw(readable(fitted)[-1]).texts}
    plt.close()
    assert texts == {"age?\n6, 1", "≤ 40", "no\n4, 0", "> 40", "yes\n2, 1"}


NUMBERS = X[["bill (R$)", "age"]].dropna()
CLASSES = pd.Series(LABEL)[NUMBERS.index]


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler().set_output(transform="pandas")])
@pytest.mark.parametrize(
    "method",
    [
        c.NaiveBayes(),
        c.LinearDiscriminant(shrinkage=0.2),
        c.QuadraticDiscriminant(),
        c.LeastSquaresClassifier(),
        c.MinimumCost(c.NaiveBayes(), {"yes": 3}),
    ],
    ids=lambda method: type(method).__name__,
)
def test_a_method_that_scaling_does_not_change_is_explained_as_if_fitted_to_the_raw_table(method, scaler):
    scaled, raw = make_pipeline(scaler, clone(method)).fit(NUMBERS, CLASSES), method.fit(NUMBERS, CLASSES)
    for row in [None, [1234.5, 0], [2400, 61]]:
        assert str(explain(scaled, row)) == str(explain(raw, row))


@pytest.mark.parametrize("labels", [CLASSES, X["city"][NUMBERS.index] == "Natal"])
def test_newtons_steps_are_those_of_a_fit_to_the_raw_table(labels):
    scaled = make_pipeline(StandardScaler(), c.LogisticRegression()).fit(NUMBERS, labels)
    ours, raw = (str(explain(m)).split() for m in [scaled, c.LogisticRegression().fit(NUMBERS, labels)])
    assert [word for word, other in zip(ours, raw, strict=True) if word != other] == ["–"]


def test_a_tie_goes_to_the_pipelines_class_however_large_the_shift():
    table = pd.DataFrame({"time": 1e9 + np.array([0.1, 0.4, 0.9, 1.2])})
    for method in [c.LeastSquaresClassifier(), c.LinearDiscriminant(), c.LogisticRegression(C=1)]:
        for labels in ["aabb", "bbaa"]:
            fitted = make_pipeline(StandardScaler(), method).fit(table, list(labels))
            middle = pd.DataFrame({"time": fitted[0].mean_})
            assert explain(fitted, middle).conclusion == fitted.predict(middle)[0]


FOUR = pd.DataFrame({"age": [20, 30, 50, 60], "pay": [1000, 3000, 3000, 1000]})


@pytest.mark.parametrize(
    ("method", "row", "lines"),
    [
        (clustering.KMeans(2, init=[0, 0, 1, 1]), None, ["0 0, 1 25 2000", "1 2, 3 55 2000"]),
        (clustering.KMeans(2, init=[0, 0, 1, 1]), [40, 3000], ["pay 3000 2000 1000 1", "1 55 2000"]),
        (clustering.GaussianMixture(1), None, ["0 1 (40, 2000) (250, 1000000) 0", "1 (30, 3000) 1"]),
        (clustering.GridClustering(2, 1), None, ["age 20 20", "pay 1000 1000"]),
        (clustering.DBSCAN(1), None, ["pay 2000 1000"]),
        (c.KNN(1), None, ["pay 1155 1.155"]),
        (c.SVM(C=np.inf), None, ["intercept -4", "age 0.1", "2 30 3000 (-0.6325, 1) -1 1.25"]),
        (c.SVM(C=np.inf), [55, 0], ["age 0.1 55 5.5", "f(x) = 5.5 - 4 = 1.5"]),
    ],
)
def test_a_method_that_measures_distances_shows_its_rows_and_centres_in_the_users_units(method, row, lines):
    working = str(explain(make_pipeline(StandardScaler(), method).fit(FOUR, list("aabb")), row))
    assert set(lines) <= {" ".join(line.split()) for line in working.splitlines()}
    assert "(scaled)" not in working


@pytest.mark.parametrize(
    ("times", "limit", "value"),
    [
        (
            pd.to_datetime(["2018-01-02", "2018-01-08", "2018-01-09", "2019-05-05"]),
            "2018-01-08",
            "2018-01-09",
        ),
        (pd.date_range("2024-02-28 23:00", periods=4, freq="h", tz="-03:00"), "2024-02-29 00:30", "01:00"),
        (pd.to_timedelta(["07:00:00", "08:35:00", "08:36:00", "23:10:00"]), "08:35", "08:36"),
        (pd.to_timedelta([-90, -61, -60, 5], "s"), "-00:01:01", "-00:01:00"),
    ],
)
def test_rules_show_dates_and_times(times, limit, value):
    table = pd.DataFrame({"when": times})
    fitted = make_pipeline(TimesAsNumbers(), StandardScaler(), c.DecisionTree()).fit(table, list("aabb"))
    assert [rule.premise() for rule in describe(fitted).conclusion] == [f"when ≤ {limit}", f"when > {limit}"]
    assert re.search(rf"{value} +> {limit}", str(explain(fitted, table.iloc[2])))


def test_a_missing_date_is_filled_with_a_date_and_its_weight_is_for_one_day():
    table = pd.DataFrame({"day": pd.to_datetime(["2024-03-01", "2024-03-03", "2024-03-11"])})
    steps = TimesAsNumbers(), SimpleImputer(), StandardScaler(), LinearRegression()
    fitted = make_pipeline(*steps).fit(table, [0, 6, 30])
    assert describe(fitted).conclusion == pytest.approx({"day (days since 2024-03-01)": 3})
    assert "uses 2024-03-05 in its place" in str(explain(fitted, {"day": None}))
    assert explain(fitted, {"day": "2024-03-02"}).conclusion == pytest.approx(3)
