"""Under the pseudo-translation, no English is left in the exercises or in what ``explain`` writes."""

import ast
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from dmlib import classification, clustering, evaluation, outliers, regression
from dmlib.association import Apriori
from dmlib.exercises import Handout, Label, Practice
from dmlib.exercises.boxes import box_hint
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.data import OPTIONS, decode, source
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.notebooks import practice_notebook, question
from dmlib.exercises.statements import options_markdown, solution
from dmlib.exercises.workbooks import shown
from dmlib.grading.assignment.handouts import handout
from dmlib.grading.assignment.key import freeze
from dmlib.reduction import PCA
from dmlib.text.comments import comments
from dmlib.text.language import language, speaking
from dmlib.worked import describe, explain
from tests.pseudo import english_in, pseudo_language
from tools.translation import library

# The tables have Greek names and values, so any Latin word in a working comes from the library.
RNG = np.random.RandomState(0)
X = pd.DataFrame(RNG.normal(size=(12, 2)).round(1), columns=["αα", "ββ"])
y = pd.Series(np.where(X["αα"] + RNG.normal(size=12) > 0, "ναι", "οχι"), name="γγ")
MIXED = X.assign(δδ=["κκ", "λλ", "μμ"] * 4, ββ=X["ββ"].mask(X.index % 5 == 0))
CLASSIFIERS = [
    *(
        getattr(classification, name)()
        for name in ("KNN", "LeastSquaresClassifier", "LogisticRegression", "SVM")
    ),
    classification.LinearDiscriminant(),
    classification.QuadraticDiscriminant(),
    classification.MLP((2,), max_iter=2),
    classification.AdaBoost(n_estimators=2),
    classification.Bagging(n_estimators=3),
    classification.RandomForest(n_estimators=3),
    classification.Voting([("εε", classification.KNN()), ("ζζ", classification.NaiveBayes())]),
    classification.MinimumCost(classification.NaiveBayes(), {"ναι": 2, "οχι": 1}),
]


def remarks(code):
    """The comments and the docstrings of some code."""
    return "\n".join([*(comment[3] for comment in comments(code)), *re.findall(r'"""(.*?)"""', code, re.S)])


def readable(markdown):
    """Markdown with each block of code reduced to its remarks."""
    return re.sub(r"````python\n(.*?)````", lambda code: remarks(code[1]), markdown, flags=re.S)


def exercise_texts(exercise, variant):
    task = task_of(exercise, [variant])
    yield from (question(1, task), inspect.cleandoc(exercise.hint), *variant.mistakes)
    yield from map(readable, (variant.working, solution(task, variant), shown(task, variant).markdown()))
    if task.has_data:
        yield from options_markdown(task, variant)
        yield from (*task.labels, *(box_hint(field.form) for field in fields_of(task)))


def drawn(lesson):
    return [(exercise, draw(exercise, "practice", "1")) for exercise in load_bank(lesson).exercises]


def data_text(exercise, variant):
    """The data, which keep their English names and values. Only the options of a choice are translated."""
    if exercise.kind == "implement":
        return str(variant.calls())
    return source({name: value for name, value in (decode(variant.data) or {}).items() if name != OPTIONS})


@pytest.mark.parametrize("lesson", lesson_names())
def test_every_exercise_is_translated(lesson):
    with pseudo_language():
        for exercise, variant in drawn(lesson):
            text = "\n\n".join(exercise_texts(exercise, variant))
            kept = set(re.findall("[a-z]+", data_text(exercise, variant) + exercise.form.placeholder()))
            left = {word for word in english_in(text) if not word.isupper()}  # "BE" is an itemset
            assert left <= kept, exercise.name


def test_the_data_the_answers_and_the_order_of_options_do_not_depend_on_the_language():
    def content():
        exercises = [e for e in load_bank("aula16").exercises if e.kind == "by hand"]
        variants = [(e, draw(e, "practice", student)) for e in exercises for student in "1234"]
        return [(data_text(e, v), v.expected, list(v.mistakes.values())) for e, v in variants]

    english = content()
    with pseudo_language():
        assert content() == english
    assert "the" in english_in(load_bank("aula16").exercises[0].statement)


def assert_translated(book):
    sources = {
        kind: [cell["source"] for cell in book["cells"] if cell["cell_type"] == kind]
        for kind in ("markdown", "code")
    }
    assert english_in("\n\n".join([*sources["markdown"], *map(remarks, sources["code"])])) == []
    assert any(
        code.startswith('import dmlib\n\ndmlib.use_language("pt_BR")\n') for code in sources["code"][:2]
    )


def replies(work):
    """What a workbook says of its exercises, and of answers that are blank, malformed and wrong."""
    for name in work.tasks:
        yield readable(work.show(name).markdown())
        for answer in (..., {"αα": 1}, 0.123, "αα", lambda *_: None):
            yield work.check(name, answer)._repr_markdown_()
    yield work.summary().markdown()


def test_a_practice_sheet_is_translated():
    with pseudo_language():
        assert_translated(practice_notebook(load_bank("aula01")))
        work = Practice("aula01", "1")
        helps = [readable(work.help(name)._repr_markdown_()) for name in work.tasks]
        assert english_in("\n\n".join([*replies(work), *helps])) == []


def test_a_handout_speaks_the_language_in_which_it_was_made():
    with pseudo_language():
        bank = load_bank("aula01")
        key = freeze(bank.title, bank.chosen("handout"), 1)
        assert_translated(handout(key))
        with speaking("en"):
            assert english_in("\n\n".join(replies(Handout(key.pack, "1")))) == []
            with pytest.raises(ValueError) as error:
                Handout(key.pack, "")
            assert english_in(str(error.value)) == [] and language() == "en"


@pytest.mark.parametrize(
    ("right", "wrong", "answers"),
    [
        ("yes", "no", ["sim", " SIM"]),
        ("no", "yes", ["não", "Nao", "na\u0303o"]),
        ("True", "False", ["verdadeiro"]),
        ("False", "True", ["Falso"]),
    ],
)
def test_portuguese_answers_are_accepted(right, wrong, answers):
    for form in (Label(), Label([right, wrong])):
        for answer in map(form.read, answers):
            assert form.same(answer, right) and not form.same(answer, wrong)


def workings():
    row, mixed_row = X.iloc[0], MIXED.iloc[0]
    for model in CLASSIFIERS:
        yield from (explain(model.fit(X, y)), explain(model, row))
    for name in ("NaiveBayes", "DecisionTree", "ID3", "CHAID"):
        model = getattr(classification, name)().fit(MIXED, y)
        yield from (explain(model), explain(model, mixed_row))
    for model in (
        classification.DecisionTree(),
        classification.LogisticRegression(C=1),
        classification.KNN(),
    ):
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        columns = make_column_transformer((numbers, ["αα", "ββ"]), (OneHotEncoder(), ["δδ"]))
        pipeline = make_pipeline(columns, model).fit(MIXED, y)
        yield from (explain(pipeline), explain(pipeline, mixed_row))
        if not isinstance(model, classification.KNN):
            yield describe(pipeline)
    for model in (regression.LinearRegression(), regression.KNNRegressor()):
        yield from (explain(model.fit(X, X.sum(axis=1) ** 2)), explain(model, row))
    for model in (clustering.KMeans(2), clustering.GaussianMixture(), PCA()):
        yield from (explain(model.fit(X)), explain(model, row))
    for name in ("Agnes", "Diana", "KMedoids", "DBSCAN", "GridClustering"):
        yield explain(getattr(clustering, name)().fit(X))
    apriori = Apriori(0.5).fit(map(set, ["αβγ", "αγ", "αδ", "αβγ"]))
    yield from (explain(apriori), explain(apriori, {"α", "γ"}))
    yield explain(regression.fit_curve(lambda x, a: a**x, [1, 2], [2, 4], start=[1]))
    yield explain(CLASSIFIERS[6].network_.learn([1, 0], 1, rate=0.9))
    yield from (explain(outliers.grubbs(X["αα"])), explain(outliers.generalized_esd(X["αα"])))
    yield explain(evaluation.outcomes(y, y[::-1].to_numpy(), positive="ναι"))
    for curve in (evaluation.roc_curve, evaluation.precision_recall_curve):
        yield explain(curve(y, X["αα"], positive="ναι"))


@pytest.mark.filterwarnings("ignore")
def test_every_kind_of_model_is_explained_in_the_language():
    with pseudo_language():
        for working in workings():
            assert english_in(working.markdown()) == [], working


def run_at_import(node):
    """The nodes outside functions' bodies."""
    yield node
    is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
    for child in [node.args] if is_function else ast.iter_child_nodes(node):
        yield from run_at_import(child)


def test_only_a_bank_translates_when_it_is_imported():
    early = [
        (file.name, node.lineno)
        for file in library.sources()
        if file.suffix == ".py" and file.parent.name != "banks"
        for node in run_at_import(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in library.MARKS - {"marked"}
        if ast.unparse(node) != "Text('')"
    ]
    assert early == []
