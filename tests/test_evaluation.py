import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ks_2samp
from sklearn import metrics

from dmlib import evaluation as ev
from dmlib.worked import explain

SEEDS = st.integers(0, 999)


@given(SEEDS)
def test_measures_agree_with_scikit_learn(seed):
    y, predicted = np.random.RandomState(seed).choice(["a", "b", "c"], (2, 60))
    assert_array_equal(ev.confusion_matrix(y, predicted), metrics.confusion_matrix(y, predicted))
    assert ev.accuracy(y, predicted) == pytest.approx(metrics.accuracy_score(y, predicted))
    assert ev.error_rate(y, predicted) == pytest.approx(metrics.zero_one_loss(y, predicted))
    pairs = {
        ev.sensitivity: metrics.recall_score,
        ev.precision: metrics.precision_score,
        ev.f1: metrics.f1_score,
    }
    for ours, theirs in pairs.items():
        assert ours(y, predicted, positive="b") == pytest.approx(theirs(y == "b", predicted == "b"))
    assert ev.specificity(y, predicted, positive="b") == metrics.recall_score(y != "b", predicted != "b")


@given(SEEDS, st.integers(0, 3))
def test_curves_agree_with_scikit_learn_scipy_and_counted_pairs(seed, places):
    rng = np.random.RandomState(seed)
    y = rng.permutation(40) < 15
    scores = (rng.randn(40) + y).round(places)
    assert_allclose(list(ev.roc_curve(y, scores)), metrics.roc_curve(y, scores, drop_intermediate=False))
    in_order = (1 + np.sign(scores[y, None] - scores[~y])) / 2
    assert ev.auc(y, scores) == pytest.approx(in_order.mean())
    assert f"{in_order.sum():g}/375" in str(explain(ev.roc_curve(y, scores))).replace("(", "").replace(
        ")", ""
    )
    assert ev.ks(y, scores) == pytest.approx(ks_2samp(scores[y], scores[~y], alternative="less").statistic)
    renamed = np.where(y, "a", "z")[::-1]
    assert ev.auc(renamed, np.exp(scores[::-1]), positive="a") == ev.auc(y, scores)


@pytest.mark.parametrize(
    "y, scores, area, gap",
    [
        ([1, 0, 0], [1e-10, 0, 0], 1, 1),
        ([0, 1, 1], [0.5, 0.9, 0.5], 0.75, 0.5),
        ([0, 1, 1], [3, 3, 3], 0.5, 0),
        ([0, 1], [1, 0], 0, 0),
    ],
)
def test_close_equal_and_backward_scores(y, scores, area, gap):
    assert (ev.auc(y, scores), ev.ks(y, scores)) == (area, gap)
    assert explain(ev.roc_curve(y, scores)).conclusion == {"auc": area, "ks": gap}


@pytest.mark.parametrize(
    "measure", [ev.sensitivity, ev.specificity, ev.precision, ev.f1, ev.auc, ev.ks, ev.average_precision]
)
def test_the_positive_class_is_never_guessed(measure):
    y = pd.Series(["Sim", "Não"])
    other = [0.9, 0.1] if measure in (ev.auc, ev.ks, ev.average_precision) else y
    with pytest.raises(ValueError, match="Which .* is the positive class"):
        measure(y, other)
    with pytest.raises(ValueError, match="not among the labels"):
        measure(y, other, positive="sim")
    assert measure(y, other, positive="Sim") == 1


@pytest.mark.parametrize(
    "measure, y, other, cause",
    [
        (ev.auc, [1, 1], [0.2, 0.4], "one class"),
        (ev.average_precision, [0, 0], [0.2, 0.4], "one class"),
        (ev.ks, [0, 0], [0.2, 0.4], "one class"),
        (ev.auc, [0, 1], [0.2, np.nan], "scores has missing"),
        (ev.auc, [0, 1], [0.2, np.inf], "infinity"),
        (ev.auc, [0, 1], ["no", "yes"], "must be numeric"),
        (ev.auc, [0, 1], [[0.8, 0.2], [0.3, 0.7]], "positive class's column"),
        (ev.accuracy, [], [], "no rows"),
        (ev.accuracy, [0, 1], [0], "2 rows but predicted has 1"),
        (ev.accuracy, ["a", None], ["a", "b"], "y has missing"),
        (ev.accuracy, ["0", "1"], [0, 1], "mix text and numbers"),
        (ev.confusion_matrix, [0, 1], [0.2, 0.7], "not scores"),
    ],
)
def test_bad_input_is_named(measure, y, other, cause):
    with pytest.raises(ValueError, match=cause):
        measure(y, other)


def test_booleans_match_zeros_and_ones_and_the_positive_class_comes_first():
    y, predicted = [1, 1, 1, 0], np.array([True, True, False, False])
    assert ev.confusion_matrix(y, predicted).to_numpy().tolist() == [[1, 0], [1, 2]]
    assert ev.confusion_matrix(y, predicted, positive=1).to_numpy().tolist() == [[2, 1], [0, 1]]


def test_precision_without_alarms_is_undefined():
    assert np.isnan(ev.precision([0, 1], [0, 0])) and ev.f1([0, 1], [0, 0]) == 0
    assert "undefined" in str(explain(ev.outcomes([0, 1], [0, 0])))


def test_the_worked_measures_show_their_counts():
    lines = str(explain(ev.Outcomes(tp=8, fn=2, fp=5, tn=85, positive="ill"))).splitlines()
    assert [line.split()[-2] for line in lines[-6:]] == ["93/100", "7/100", "8/10", "85/90", "8/13", "16/23"]
    with pytest.raises(ValueError, match="fn must"):
        ev.Outcomes(1, -1, 0, 0)


def test_a_long_roc_table_is_cut_and_labels_stay_text():
    y = np.where(np.arange(5000) % 3, "no", "<script>")
    working = explain(ev.roc_curve(y, np.arange(5000), positive="<script>"))
    assert len(str(working).splitlines()) < 45 and "<script" not in working.markdown().replace(r"\<", "")


@given(SEEDS, st.integers(0, 3))
def test_precision_and_recall_agree_with_scikit_learn_when_scores_tie(seed, places):
    rng = np.random.RandomState(seed)
    y = rng.permutation(40) < 8
    scores = (rng.randn(40) + y).round(places)
    precision, recall, thresholds = metrics.precision_recall_curve(y, scores)
    # scikit-learn lists increasing thresholds, and adds the point (recall 0, precision 1).
    expected = [precision[-2::-1], recall[-2::-1], thresholds[::-1]]
    assert_allclose(list(ev.precision_recall_curve(y, scores)), expected)
    assert ev.average_precision(y, scores) == pytest.approx(metrics.average_precision_score(y, scores))


@pytest.mark.parametrize(
    "y, scores, expected",
    [
        ([1, 0, 1, 0, 0, 1], [6, 5, 4, 3, 2, 1], (1 + 2 / 3 + 3 / 6) / 3),
        ([1, 1, 0, 1], [2, 1, 1, 1], 1 / 3 + 2 / 3 * 3 / 4),
        ([1, 0, 0, 0], [3, 3, 3, 3], 1 / 4),
        ([0, 0, 1], [3, 2, 1], 1 / 3),
        ([1, 0, 0], [1e-10, 0, 0], 1),
    ],
)
def test_average_precision_by_hand(y, scores, expected):
    assert ev.average_precision(y, scores) == pytest.approx(expected)
    working = explain(ev.precision_recall_curve(y, scores))
    assert working.conclusion == {"average_precision": pytest.approx(expected)}


def test_the_worked_average_precision_shows_each_product():
    lines = str(explain(ev.precision_recall_curve([1, 1, 0, 1], [2, 1, 1, 1]))).splitlines()
    rows = [line.split() for line in lines]
    assert ["1", "3", "1", "3/4", "3/3"] in rows
    assert ["2", "1/3", "1/1", "0.3333"] in rows and ["1", "2/3", "3/4", "0.5"] in rows
    assert len(str(explain(ev.precision_recall_curve(np.arange(5000) % 2, range(5000)))).splitlines()) < 60
