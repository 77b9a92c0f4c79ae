"""What surrounds the methods: data, preparation, worked solutions, figures and assignments."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from inspect import unwrap
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.case import Case
from benchmarks.cases.evaluation import scored
from benchmarks.workloads import Workload, baskets, table, wide, workload
from dmlib import classification, clustering, datasets, evaluation, outliers, plots, preparation, regression
from dmlib.association import Apriori
from dmlib.datasets import published
from dmlib.pipelines import TimesAsNumbers, readable
from dmlib.reduction import PCA
from dmlib.worked import describe, explain

# fmt: off
LOADERS = [
    "buys_computer", "churn", "credit", "default", "five_objects", "flights", "iris", "journey_baskets",
    "journey_households", "journey_items", "landsat", "new_pixel", "new_signal", "penguins", "photo", "pixels",
    "radar", "rosner", "shuttle", "svm_points", "tennis", "tenure", "uranium", "wine",
]
# fmt: on
WITH_PREDICTIONS = [
    classification.NaiveBayes(),
    classification.LinearDiscriminant(),
    classification.QuadraticDiscriminant(),
    classification.LeastSquaresClassifier(),
    classification.LogisticRegression(),
    classification.DecisionTree(),
    classification.ID3(),
    classification.CHAID(),
    classification.RandomForest(20),
    classification.AdaBoost(),
    classification.Voting([("bayes", classification.NaiveBayes()), ("knn", classification.KNN())]),
    classification.MinimumCost(classification.NaiveBayes()),
    classification.KNN(),
    classification.SVM(kernel="rbf"),
    classification.MLP(max_iter=10),
    regression.LinearRegression(),
    regression.KNNRegressor(),
    PCA(),
    clustering.KMeans(),
    clustering.GaussianMixture(),
]
WITH_A_SQUARE_MATRIX = [clustering.Agnes(), clustering.Diana(), clustering.KMedoids()]
WITHOUT_PREDICTIONS = [clustering.DBSCAN(0.3), clustering.GridClustering()]
ASSIGN_TARGETS = {"aula01": 6.5, "aula05": 11.5, "aula07": 8, "lecture2": 5.25}


def _load_all(_: None) -> None:
    published._stored.cache_clear()
    for name in LOADERS:
        unwrap(getattr(datasets, name))()  # without the cache of built_once


def _saved(text: str) -> tuple[Path, TemporaryDirectory]:
    """A file with this text, and its folder, which is deleted when it is no longer referred to."""
    folder = TemporaryDirectory()
    path = Path(folder.name) / "data.csv"
    path.write_text(text, encoding="utf-8")
    return path, folder


def _tables(times: int) -> Iterator[Case]:
    churn = partial(table, "churn", times)

    def basket_file() -> tuple[Path, TemporaryDirectory]:
        items = pd.Series(baskets("retail", times), name="item").explode()
        return _saved(items.to_csv(index_label="basket"))

    def wide_table() -> tuple[pd.DataFrame, pd.Series]:
        return pd.DataFrame(wide(300 * times).X), pd.Series(wide(300 * times).y)

    if times == 1:
        yield Case("churn, and every other bundled data set", "all", lambda: None, _load_all, also=LOADERS)
    yield Case("shape", "simulated", lambda: 300 * times, partial(datasets.shape, "moons"))
    yield Case(
        "read_table",
        "churn",
        lambda: _saved(churn().to_csv(index=False)),
        lambda saved: datasets.read_table(saved[0]),
    )
    yield Case(
        "read_baskets",
        "retail",
        basket_file,
        lambda saved: datasets.read_baskets(saved[0], basket="basket", item="item"),
    )
    yield Case("split", "churn", churn, partial(datasets.split, target="churn"))
    yield Case("audit", "churn", churn, datasets.audit)
    yield Case("audit, 3000 columns", "wide", lambda: wide_table()[0], datasets.audit)
    yield Case("screen", "churn", churn, lambda rows: datasets.screen(rows, rows["churn"]))
    yield Case(
        "screen, 3000 columns", "wide", wide_table, lambda given: datasets.screen(*given), target=0.5 * times
    )
    yield Case("choose_columns", "churn", churn, preparation.choose_columns, also=["check_columns"])
    yield Case("one_spelling", "churn", churn, preparation.one_spelling)
    yield Case("in_ranges", "churn", churn, lambda table: preparation.in_ranges(table["monthly_charges"]))
    yield Case("validation_folds", "churn", churn, partial(preparation.validation_folds, classes="churn"))
    yield Case("TimesAsNumbers", "flights", partial(table, "flights", times), TimesAsNumbers().fit_transform)
    yield Case("hold_out", "churn", churn, preparation.hold_out)
    yield Case(
        "DistanceScaler", "churn", churn, lambda rows: preparation.DistanceScaler().fit(rows).transform(rows)
    )


def _fitted(model: BaseEstimator, times: int, count: int | None = None) -> tuple[BaseEstimator, Any]:
    """The model fitted to tell one radar from the other two, and a new row."""
    w = workload("radar", times)
    return clone(model).fit(w.X[:count], (w.y[:count] == 0).astype(int)), w.X_new[0]


def _explain_fit(given: tuple[Any, Any]) -> str:
    return explain(given[0]).markdown()


def _explain_both(given: tuple[Any, Any]) -> str:
    return _explain_fit(given) + explain(*given).markdown()


def _worked(times: int) -> Iterator[Case]:
    def pipeline() -> tuple[Pipeline, Any]:
        return _fitted(make_pipeline(StandardScaler(), classification.DecisionTree()), times)

    families: list[tuple[list, int | None, Callable]] = [
        (WITH_PREDICTIONS, None, _explain_both),
        (WITHOUT_PREDICTIONS, None, _explain_fit),
        (WITH_A_SQUARE_MATRIX, 300 * times, _explain_fit),
    ]
    for models, count, job in families:
        for model in models:
            data = "300 rows" if count else "radar"
            yield Case(f"explain, {type(model).__name__}", data, partial(_fitted, model, times, count), job)
    results: dict[tuple[str, str], Callable[[], object]] = {
        ("Apriori", "retail"): lambda: Apriori(0.02).fit(baskets("retail", times)),
        ("ROC", "simulated"): lambda: evaluation.roc_curve(*scored(times)),
        ("PrecisionRecall", "simulated"): lambda: evaluation.precision_recall_curve(*scored(times)),
        ("generalized_esd", "simulated"): lambda: outliers.generalized_esd(scored(times)[1]),
    }
    for (name, data), prepare in results.items():
        yield Case(f"explain, {name}", data, prepare, lambda result: explain(result).markdown())
    yield Case("explain, Pipeline", "radar", pipeline, _explain_both)
    yield Case("describe", "radar", pipeline, lambda given: describe(given[0]).markdown())
    yield Case("readable", "radar", pipeline, lambda given: readable(given[0]))


def _drawn(draw: Callable[[Workload], object], w: Workload) -> None:
    plots.use_style()
    draw(w)
    plt.savefig(BytesIO(), format="png")
    plt.close("all")


def _figures(times: int) -> Iterator[Case]:
    def regions(w: Workload) -> object:
        return plots.decision_regions(classification.NaiveBayes().fit(w.X[:, :2], w.y), w.X[:, :2], w.y)

    def scatter(w: Workload) -> object:
        return plots.scatter_classes(w.X[:, :2], w.y)

    def frames(w: Workload) -> None:
        def draw(_: int) -> str:
            scatter(w)
            return "A caption."

        with redirect_stdout(StringIO()):
            plots.step_through(range(3), draw, "Three frames.")

    radar = partial(workload, "radar", times)
    yield Case("scatter_classes", "radar", radar, partial(_drawn, scatter))
    yield Case("decision_regions", "radar", radar, partial(_drawn, regions))
    yield Case("step_through, 3 frames", "radar", radar, frames)


def _assign(lesson: str, _: None) -> None:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "dmlib", "assign", lesson, "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def cases(times: int) -> Iterator[Case]:
    yield from _tables(times)
    yield from _worked(times)
    yield from _figures(times)
    for lesson, seconds in ASSIGN_TARGETS.items() if times == 1 else ():
        yield Case(
            f"assign, {lesson}", "100 variants", lambda: None, partial(_assign, lesson), target=seconds
        )
