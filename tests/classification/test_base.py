"""What all the classifiers have in common."""

import pytest

from dmlib.classification import KNN

X = [[0], [1], [2], [3]]
MODEL = KNN(1).fit(X, ["a", "a", "b", "b"])


@pytest.mark.parametrize(
    ("y", "weights", "accuracy"),
    [
        (["a", "b", "b", "b"], None, 3 / 4),
        (["a", "b", "b", "b"], [1, 5, 1, 1], 3 / 8),
        (["a", "new", "new", "b"], None, 2 / 4),
        ([["a"], ["b"], ["b"], ["b"]], None, 3 / 4),
    ],
)
def test_the_score_is_the_accuracy(y, weights, accuracy):
    assert MODEL.score(X, y, weights) == accuracy


@pytest.mark.parametrize("y", [["a"], [0, 0, 1, 1], [0.5, 0.5, 1.5, 1.5]])
def test_the_score_refuses_labels_that_cannot_be_compared(y):
    with pytest.raises(ValueError):
        MODEL.score(X, y)
