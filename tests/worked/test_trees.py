import numpy as np
import pandas as pd
import pytest

from dmlib import datasets
from dmlib.classification import CHAID, ID3, AdaBoost, Bagging, DecisionTree, RandomForest, Voting
from dmlib.worked import explain

BUYS = datasets.buys_computer().drop(columns="buys"), datasets.buys_computer()["buys"]
FIVE = [[1], [2], [3], [4], [5]], list("aabba")


def test_id3_shows_the_gain_table_at_each_node():
    text = explain(ID3().fit(*BUYS)).markdown()
    assert r"- \frac{5}{14} \log_2 \frac{5}{14} - \frac{9}{14} \log_2 \frac{9}{14} = 0.9403" in text
    assert "| age | (0, 4) (3, 2) (2, 3) | 0.6935 | 0.2467 |" in text
    assert "| student | (3, 0) (0, 2) | 0 | 0.971 |" in text
    assert "| credit | (2, 0) (0, 3) | 0 | 0.971 |" in text


def test_cart_shows_each_attributes_best_question():
    text = explain(DecisionTree().fit(*BUYS)).markdown()
    assert "| age is 31..40 | (0, 4) (5, 5) | 0.3571 | 0.102 |" in text
    assert "| student is yes | (1, 6) (4, 3) | 0.3673 | 0.0918 |" in text


def test_a_tie_between_attributes_is_pointed_out():
    iris = datasets.iris()
    assert "tied" in str(
        explain(DecisionTree(max_depth=1).fit(iris.drop(columns="species"), iris["species"]))
    )


def test_chaid_shows_its_tests():
    text = explain(CHAID(alpha_split=0.5).fit(*BUYS)).markdown()
    assert "| age | (0, 4) (5, 5) | 3.11 | 1 |\n" in text and "| age | 0.0778 | 3 | 0.233 |\n" in text


def test_a_path_says_where_a_value_was_never_seen():
    model = ID3().fit(*BUYS)
    assert "never seen" not in str(explain(model, [">40", "low", "no", "fair"]))
    assert (
        "| credit | missing | never seen here, so the largest branch: fair | 0 | 3 |"
        in explain(model, [">40", "low", "no", None]).markdown()
    )


@pytest.mark.parametrize("model", [DecisionTree(), ID3(), CHAID(), Voting([("tree", ID3())], "soft")])
def test_a_tie_between_classes_goes_the_models_way(model):
    working = explain(model.fit([[0], [0]], ["b", "a"]), [0])
    assert "tie" in str(working) and working.conclusion == model.predict([[0]])[0] == "a"


@pytest.mark.parametrize(
    "model", [DecisionTree(), ID3(), CHAID(), RandomForest(9, oob_score=True), AdaBoost(9, 0.5, 2)]
)
def test_large_data_gets_a_short_explanation(model):
    loans = datasets.credit()[:800]
    X = loans.drop(columns="Status")
    model.fit(X, loans["Status"])
    assert len(str(explain(model)).splitlines()) < 130
    gappy = X[X.isna().any(axis=1)][:4]
    assert [explain(model, row).conclusion for _, row in gappy.iterrows()] == list(model.predict(gappy))


def test_bagging_lists_the_rows_that_it_drew():
    model = Bagging(2).fit(*FIVE)
    drawn = np.sort(np.random.RandomState(0).randint(5, size=5)) + 1
    left_out = sorted({1, 2, 3, 4, 5} - set(drawn))
    assert (
        f"| 1 | {' '.join(map(str, drawn))} | {' '.join(map(str, left_out))} |" in explain(model).markdown()
    )
    assert "belongs to an ensemble" in str(explain(model.estimators_[0]))


def test_boosting_shows_error_weight_and_row_weights():
    model = AdaBoost(2).fit(*FIVE)
    text = explain(model).markdown()
    assert r"\alpha = \ln \frac{1 - 0.2}{0.2} = 1.3863" in text
    assert "| 5 | 0.2 | wrong | 0.5 |" in text and "| 1 | 0.2 |  | 0.125 |" in text
    assert "| total | 1.0986 | 1.3863 |" in explain(model, [5]).markdown()


@pytest.mark.filterwarnings("ignore:The first tree")
@pytest.mark.parametrize(
    ("y", "reason"), [([0, 0, 1, 1], "makes no errors"), ([0, 1, 1, 0], "is better than random guessing")]
)
def test_boosting_says_why_it_ended(y, reason):
    X = pd.DataFrame({"u": [0, 0, 1, 1], "v": [0, 1, 0, 1]})
    assert str(explain(AdaBoost().fit(X, y))).endswith(reason + ".")
