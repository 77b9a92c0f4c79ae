"""Long names with dollar signs stay whole, and do not overlap."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from dmlib.plots import unsupervised
from dmlib.plots.style import STYLE

NAMES = [f"Rendimento domiciliar per capita, de R$ 1_000 a R$ {n}_000 mensais" for n in range(30)]
VALUES = pd.Series(np.arange(1.0, 31), NAMES)
LIFTS = pd.DataFrame(
    {"lift": VALUES, "low": VALUES - 1, "high": VALUES + 1, "training": 3, "shuffled": np.nan}
)


@pytest.mark.parametrize(
    ("draw", "labels"),
    [
        (lambda: unsupervised.named_bars(VALUES, "rows"), lambda ax: ax.get_yticklabels()),
        (lambda: unsupervised.profiles(pd.DataFrame([VALUES, -VALUES])), lambda ax: ax.get_yticklabels()),
        (lambda: unsupervised.rule_lifts(LIFTS[::-1].head(15), 1.2), lambda ax: ax.texts),
    ],
)
def test_long_names_are_legible(draw, labels):
    with plt.rc_context(STYLE):
        ax = draw()
        ax.figure.canvas.draw()
    assert [" ".join(t.get_text().replace("\\$", "$").split()) for t in labels(ax)] == NAMES[:14:-1]
    boxes = [text.get_window_extent() for text in labels(ax)]
    assert all(upper.y0 >= lower.y1 for upper, lower in pairwise(boxes))
    assert all(box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)
    assert ax.bbox.width > 0.4 * ax.figure.bbox.width


def test_a_tail_gives_the_percentage_at_or_above_each_score():
    line = unsupervised.score_tails({"rows": np.array([5, 1, 2, 9])}, 4).lines[0]
    assert line.get_xydata().tolist() == [[1, 100], [2, 75], [5, 50], [9, 25]]
