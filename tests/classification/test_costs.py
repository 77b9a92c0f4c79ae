import numpy as np
import pytest
from sklearn.model_selection import FixedThresholdClassifier

from dmlib import datasets
from dmlib.classification import SVM, DecisionTree, LogisticRegression, MinimumCost
from tests.support import assert_follows_scikit_learn

X, SPECIES = datasets.iris()[["sepal_length", "sepal_width"]], datasets.iris()["species"]


def test_with_two_classes_a_cost_of_4_is_a_threshold_of_one_fifth():
    y = (SPECIES == "virginica").astype(int)
    ours = MinimumCost(LogisticRegression(), {1: 4}).fit(X, y)
    theirs = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(X, y)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist() != ours.estimator_.predict(X).tolist()


def test_with_three_classes_the_answer_has_the_lowest_expected_cost():
    model = MinimumCost(LogisticRegression(C=1), {"setosa": 9, "virginica": 3}).fit(X, SPECIES)
    cost_matrix = np.array([[0, 9, 9], [1, 0, 1], [3, 3, 0]])
    assert (
        model.predict(X).tolist() == model.classes_[(model.predict_proba(X) @ cost_matrix).argmin(1)].tolist()
    )


def test_it_follows_scikit_learn():
    assert_follows_scikit_learn(MinimumCost(LogisticRegression(C=1)))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (MinimumCost(SVM()), "no probabilities"),
        (MinimumCost(DecisionTree(), {"Setosa": 2}), "a cost for 'Setosa'"),
        (MinimumCost(DecisionTree(), {"setosa": -2}), "above 0"),
    ],
)
def test_what_cannot_be_decided_is_refused(model, words):
    with pytest.raises(ValueError, match=words):
        model.fit(X, SPECIES)
