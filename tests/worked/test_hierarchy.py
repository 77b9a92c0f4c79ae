import re

import numpy as np
import pandas as pd
import pytest

from dmlib.clustering import Agnes, Diana
from dmlib.clustering.agnes import LINKAGES
from dmlib.datasets import five_objects
from dmlib.worked import explain


def words(model):
    return " ".join(str(explain(model)).split())


def test_average_linkage_on_the_five_objects():
    text = words(Agnes(metric="precomputed").fit(five_objects()))
    merges = [("a", "b", "2"), ("d", "e", "3"), ("c", "de", "4.5"), ("ab", "cde", "7.833")]
    assert re.findall(r"Merge (\w+) and (\w+) at height ([\d.]+)", text) == merges
    assert "ab c d c 5.5 d 9.5 4 e 8.5 5 3" in text
    assert "ab (1 × 5.5 + 2 × 9) / 3 7.833" in text
    assert text.endswith("gives these clusters: ab; cde.") and "tied" not in text


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_arithmetic_shown_gives_the_values_shown(linkage):
    text = str(explain(Agnes(linkage=linkage).fit(np.random.RandomState(0).rand(6, 2))))
    lines = re.findall(r"((?:min|max|√)?\(.*?)  +([\d.]+)$", text, re.M)
    assert len(lines) == 4 + 3 + 2 + 1
    for working, value in lines:
        code = working.translate(str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt"}))
        assert eval(code, {"sqrt": np.sqrt}) == pytest.approx(float(value), rel=2e-3)


def test_a_tie_is_pointed_out():
    assert "tied" in words(Agnes().fit([[0], [1], [2]]))


def test_diana_on_the_five_objects():
    text = words(Diana(metric="precomputed").fit(five_objects()))
    assert "mean to the others 6.75 6 5 6.5 6.25 Row a has the largest mean" in text
    assert (
        "b 7.333 2 5.333 c 4.667 6 -1.333 d 5.333 10 -4.667 e 5.333 9 -3.667 Row b has the largest gain"
        in text
    )
    assert re.findall(r"parts are (\w+) and (\w+)", text) == [
        ("ab", "cde"),
        ("c", "de"),
        ("d", "e"),
        ("a", "b"),
    ]


@pytest.mark.parametrize("kind", [Agnes, Diana])
@pytest.mark.parametrize("n", [2, 12, 13, 500])
def test_any_size_is_explained_briefly_and_ends_in_the_models_clusters(kind, n):
    model = kind().fit(np.random.RandomState(n).randint(0, 4, (n, 2)))
    working = explain(model)
    assert working.conclusion == model.labels_.tolist()
    assert len(working.markdown()) < (12_000 if n <= 12 else 2_000)


@pytest.mark.parametrize("kind", [Agnes, Diana])
def test_row_names_stay_text(kind):
    text = explain(kind().fit(pd.DataFrame({"x": [0, 1, 5]}, ["<b>", "{}", "*"]))).markdown()
    assert r"\<b\>" in text and "<b>" not in text
