import numpy as np
import pandas as pd

from dmlib.plots import practice


def test_a_fold_raises_the_held_out_rows_and_circles_the_wrong_ones():
    ax = practice.fold(pd.Series([1, 5, 9], name="x"), ["b", "a", "b"], [False, True, True], [0, 0, 1])
    drawn = {points.get_label(): points.get_offsets().tolist() for points in ax.collections}
    assert drawn == {"a": [[5, 1]], "b": [[1, 0], [9, 1]], "misclassified": [[9, 1]]}


def test_intervals_match_rows_by_name_and_fill_only_the_contenders():
    columns = {"accuracy": [0.5, 0.75], "low": [0.25, 0.5], "high": [0.75, 1], "contender": [False, True]}
    table = pd.DataFrame(columns, index=["weak", "strong"])
    axes = practice.intervals({"one": table, "reversed": table[::-1]})
    assert [label.get_text() for label in axes[0].get_yticklabels()] == ["weak", "strong"]
    for ax in axes:
        assert [line.get_xydata().tolist() for line in ax.lines[::2]] == [
            [[25, 0], [75, 0]],
            [[50, 1], [100, 1]],
        ]
        assert [dot.get_markerfacecolor() == "white" for dot in ax.lines[1::2]] == [True, False]


def test_a_mask_has_the_photographs_shape_and_a_full_one_is_white():
    photo = np.zeros((2, 3, 3), dtype=np.uint8)
    image = practice.mask(photo, np.arange(6) == 2, "skin")[1].images[0]
    assert image.get_array().tolist() == [[0, 0, 1], [0, 0, 0]]
    full = practice.mask(photo, np.ones(6, dtype=bool), "skin")[1].images[0]
    assert (full.to_rgba(full.get_array()) == 1).all()
