"""Every estimator and every function of a table gives the same result, however pandas stores the values."""

import inspect
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

from dmlib import association, classification, clustering, datasets, evaluation, outliers, preparation
from dmlib.pipelines import TimesAsNumbers
from dmlib.worked import explain
from tests.support import public_objects

N = 48
RNG = np.random.RandomState(0)
COMPLETE = pd.DataFrame(
    {
        "size": RNG.randint(0, 400, N) / 4,
        "age": RNG.randint(20, 60, N),
        "member": RNG.rand(N) < 0.5,
        "town": RNG.choice(["Natal", "Belém", "Recife"], N),
        "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(RNG.randint(0, 99, N), "D"),
    },
    index=RNG.permutation(N) + 100,
)
LABELS = pd.Series(np.where(COMPLETE["size"] + RNG.normal(0, 40, N) > 50, "yes", "no"), COMPLETE.index)
INCOMPLETE = COMPLETE.astype({"member": object}).mask(np.arange(N)[:, None] % 12 == np.arange(5))
NUMERIC, MIXED = ["size", "age", "member"], ["size", "age", "member", "town"]


def _categories(table):
    return table.astype({name: "category" for name in table if name in ("town", "label")})


def _arrow_dictionaries(table):
    dictionary = pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))
    return table.astype({name: dictionary for name in table if name in ("town", "label")})


STORAGES = {
    "nullable": lambda table: table.convert_dtypes(),
    "arrow": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "arrow dictionary": _arrow_dictionaries,
    "object with None": lambda table: table.astype(object).where(table.notna(), None),
    "object with NA": lambda table: table.convert_dtypes().astype(object),
    "category": _categories,
    "category of strings": lambda table: _categories(table.convert_dtypes()),
}
OPTIONS = {
    "AdaBoost": {"n_estimators": 3},
    "Bagging": {"n_estimators": 3},
    "RandomForest": {"n_estimators": 3},
    "MLP": {"max_iter": 2},
    "SVM": {"kernel": "rbf"},
    "MinimumCost": {"estimator": classification.NaiveBayes()},
    "Voting": {
        "estimators": [("bayes", classification.NaiveBayes()), ("tree", classification.DecisionTree())]
    },
    "KMeans": {"n_clusters": 2, "n_init": 1},
    "GaussianMixture": {"n_init": 1},
    "KMedoids": {"n_clusters": 2, "metric": "gower"},
    "Agnes": {"metric": "gower"},
    "Diana": {"metric": "gower"},
    "DBSCAN": {"eps": 12},
}
ESTIMATORS = {
    # Apriori takes baskets, and TimesAsNumbers is tested with the functions below.
    name: value(**OPTIONS.get(name, {}))
    for _, name, value in public_objects()
    if inspect.isclass(value)
    and issubclass(value, BaseEstimator)
    and name not in ("Apriori", "TimesAsNumbers")
}
# fmt: off
TAKE_TEXT_AND_MISSING = {
    "AdaBoost", "Agnes", "Bagging", "CHAID", "DecisionTree", "Diana", "ID3", "KMedoids", "MinimumCost",
    "NaiveBayes", "RandomForest", "Voting",
}
# fmt: on


def _fitted_results(name, complete, incomplete):
    model = clone(ESTIMATORS[name])
    X = incomplete[MIXED] if name in TAKE_TEXT_AND_MISSING else complete[NUMERIC]
    model.fit(X, complete["target" if is_regressor(model) else "label"])
    results = [
        getattr(model, method)(X).tolist() for method in ("predict", "transform") if hasattr(model, method)
    ]
    if is_classifier(model):
        results += [str(explain(model, X.iloc[[3]])), model.score(X, complete["label"])]
    return results or model.labels_.tolist()


def _scaled(table):
    return preparation.DistanceScaler().fit(table).transform(table).sort_index(axis=1).to_dict()


FUNCTIONS = {
    "audit": lambda _, table: datasets.audit(table).to_dict(),
    "screen": lambda _, table: [
        datasets.screen(table, table[y]).round(12).to_dict() for y in ("label", "target")
    ],
    "split": lambda _, table: datasets.split(table, "label")[1].index.tolist(),
    "table_baskets": lambda _, table: association.table_baskets(table[MIXED]),
    "TimesAsNumbers": lambda table, _: TimesAsNumbers().fit_transform(table[["day"]]).to_dict(),
    "gower": lambda _, table: clustering.gower(table[MIXED], asymmetric=["member"]).tolist(),
    "minkowski": lambda table, _: clustering.minkowski(table[NUMERIC]).tolist(),
    "jaccard": lambda table, _: clustering.jaccard(table[["member", "flag"]]).tolist(),
    "silhouette": lambda table, _: clustering.silhouette(table[NUMERIC], table["label"]),
    "adjusted_rand": lambda table, _: clustering.adjusted_rand(table["town"], table["member"]),
    "top_outliers": lambda table, _: outliers.top_outliers(table[NUMERIC]).to_dict(),
    "grubbs": lambda table, _: outliers.grubbs(table["age"]),
    "choose_columns": lambda _, table: preparation.choose_columns(table),
    "one_spelling": lambda table, _: preparation.one_spelling(table[["answer"]])["answer"].tolist(),
    "hold_out": lambda table, _: preparation.hold_out(table, time="day")[1].tolist(),
    "DistanceScaler": lambda _, table: _scaled(table),
    "confusion_matrix": lambda table, _: evaluation.confusion_matrix(
        table["member"], table["flag"]
    ).to_dict(),
    "auc": lambda table, _: evaluation.auc(table["label"], table["age"], positive="yes"),
    "labels that are booleans": lambda table, _: (
        classification.KNN().fit(table[NUMERIC], table["flag"]).predict(table[NUMERIC]).tolist()
    ),
}


@cache
def _tables(storage):
    more = {
        "label": LABELS,
        "flag": LABELS == "yes",
        "target": COMPLETE["age"] * 2 + np.arange(N),
        "answer": ["Sim", "SIM", "Sim"] * (N // 3),
    }
    store = STORAGES.get(storage, lambda table: table)
    return store(COMPLETE.assign(**more)), store(INCOMPLETE.assign(**more))


@pytest.mark.filterwarnings("ignore::UserWarning")  # the network asks for standardised columns
@pytest.mark.parametrize("name", [*ESTIMATORS, *FUNCTIONS])
def test_the_result_is_the_same_as_with_plain_dtypes(name):
    run = FUNCTIONS.get(name, lambda *tables: _fitted_results(name, *tables))
    expected = run(*_tables("plain"))
    for storage in STORAGES:
        dtypes = [table.dtypes.tolist() for table in _tables(storage)]
        assert run(*_tables(storage)) == expected, storage
        assert [table.dtypes.tolist() for table in _tables(storage)] == dtypes
