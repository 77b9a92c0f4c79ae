import numpy as np
import pytest

from dmlib.plots import evaluation

Y, SCORES = ["no", "yes", "yes", "no"], [0.1, 0.9, 0.4, 0.6]


def test_each_outcome_is_written_in_its_cell():
    ax = evaluation.confusion(Y, ["yes", "yes", "yes", "no"], positive="yes")
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "TP\n2", (1, 0): "FN\n0", (0, 1): "FP\n1", (1, 1): "TN\n1"}
    assert [label.get_text() for label in ax.get_yticklabels()] == ["yes", "no"]


def test_each_roc_curve_carries_its_area():
    ax = evaluation.roc(Y, {"model": SCORES, "coin": [1] * 4}, positive="yes")
    assert ax.get_legend_handles_labels()[1] == ["model: AUC 0.750", "coin: AUC 0.500"]
    assert ax.lines[1].get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]


def test_the_ks_bar_spans_the_widest_gap():
    assert evaluation.ks(Y, SCORES, positive="yes").lines[-1].get_xydata().tolist() == [[0.9, 0], [0.9, 0.5]]


def test_the_area_under_the_drawn_steps_is_the_average_precision():
    ax = evaluation.precision_recall(Y, {"model": SCORES, "coin": [1] * 4}, positive="yes")
    assert ax.get_legend_handles_labels()[1] == ["model: AP 0.833", "coin: AP 0.500"]
    recall, precision = ax.lines[1].get_path().vertices.T
    assert np.trapezoid(precision, recall) == pytest.approx(1 / 2 + 1 / 2 * 2 / 3)
    assert list(ax.lines[0].get_ydata()) == [0.5, 0.5]
