import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dmlib import datasets
from dmlib.classification import NaiveBayes
from dmlib.worked import explain

TODAY = {"windy": False, "outlook": "rain", "temperature": "hot", "humidity": "high"}


@pytest.fixture
def model():
    return NaiveBayes(alpha=0).fit(datasets.tennis().drop(columns="play"), datasets.tennis()["play"])


def test_fractions_stay_unreduced_until_the_product(model):
    text = str(explain(model, TODAY))
    assert "9/14 · 3/9 · 2/9 · 3/9 · 6/9 = 2/189 = 0.010582" in text
    assert "5/14 · 2/5 · 2/5 · 4/5 · 2/5 = 16/875 = 0.018286" in text
    assert "| normal | 1/5 | 6/9 |" in explain(model).markdown()


def test_a_long_product_takes_several_lines_and_its_result_has_the_last():
    # Each class has the values -1, 0 and 1, so each density at 0 is 1/√(2π) = 0.39894.
    X = np.tile([[-1], [0], [1]], (2, 6))
    lines = [line.strip() for line in str(explain(NaiveBayes().fit(X, list("aaabbb")), [0] * 6)).splitlines()]
    assert lines[lines.index("Class a:") + 2 :][:3] == [
        "3/6 · 0.39894 · 0.39894 · 0.39894",
        "· 0.39894 · 0.39894 · 0.39894",
        "= 0.0020157",
    ]


def test_an_observation_may_take_any_shape(model):
    shapes = [pd.Series(TODAY), pd.DataFrame([TODAY]), ["rain", "hot", "high", False]]
    assert {str(explain(model, x)) for x in shapes} == {str(explain(model, TODAY))}


def test_a_left_out_attribute_is_mentioned(model):
    text = str(explain(model, TODAY | {"outlook": "snow", "humidity": None}))
    assert "outlook is omitted from the product, because no training row has this value" in text
    assert "humidity is omitted from the product, because its value is missing" in text


def test_a_tie_is_called_a_tie_and_goes_where_the_model_sends_it():
    # Both products are 1/10, reached as 2/10 · 1/2 and as 8/10 · 1/8.
    model = NaiveBayes(alpha=0).fit([[v] for v in "uvuvvvvvvv"], list("bbaaaaaaaa"))
    working = explain(model, ["u"])
    assert "These classes are tied: a, b." in str(working)
    assert working.conclusion == model.predict([["u"]])[0] == "a"


def test_a_wide_table_is_summarised_and_does_not_underflow():
    y = np.arange(20) % 2
    X = np.random.RandomState(0).normal(size=(20, 1000)) + y[:, None]
    working = explain(NaiveBayes().fit(X, y), X[1])
    assert working.conclusion == 1 and len(str(working)) < 2500 and "× 10^(-" in str(working)


def test_a_pipeline_is_explained_through_its_last_step():
    X, y = datasets.iris().drop(columns="species"), datasets.iris()["species"]
    assert (
        explain(make_pipeline(StandardScaler(), NaiveBayes()).fit(X, y), X.iloc[149]).conclusion
        == "virginica"
    )


def test_what_cannot_be_explained_is_named(model):
    with pytest.raises(NotFittedError):
        explain(NaiveBayes())
    with pytest.raises(TypeError, match="not str"):
        explain("tennis")
    with pytest.raises(ValueError, match="no value for.*windy"):
        explain(model, {"outlook": "rain", "temperature": "hot", "humidity": "high"})
    with pytest.raises(ValueError, match="one observation at a time"):
        explain(model, datasets.tennis())
