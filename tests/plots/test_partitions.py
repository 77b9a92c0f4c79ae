import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from dmlib.clustering import KMeans
from dmlib.plots import partitions


def test_each_half_of_an_iteration_gets_a_frame_with_its_cost(monkeypatch):
    shown = []
    monkeypatch.setattr(partitions, "step_through", lambda frames, draw, alt: shown.extend(map(draw, frames)))
    towns = [[1, 2], [1, 5], [4, 2], [8, 4], [8, 7], [11, 4]]
    partitions.kmeans_steps(KMeans(2, init=towns[:2]).fit(towns), "Invented towns", "Two centres move.")
    assert [caption.partition("W = ")[2] for caption in shown] == [
        "",
        "213.0.",
        "64.5.",
        "39.8.",
        "24.0.",
        "24.0.",
    ]


def test_a_picture_is_repainted_from_its_palette():
    partitions.repainted(np.zeros((1, 2, 3)), np.array([[9.6, 0, 0], [0, 0, 255]]), np.array([1, 0]))
    painted = plt.gcf().axes[0].images[0].get_array().tolist()
    assert painted == [[[0, 0, 255], [10, 0, 0]]]


def test_a_heat_table_writes_counts_and_decimals_without_being_given_a_style():
    table = pd.DataFrame({"count": pd.array([12345, None], "Int64"), "mean": [0.12345, -2.5]})
    assert [text.get_text() for text in partitions.heat_table(table, "Title").texts] == [
        "12345",
        "0.123",
        "-2.5",
    ]
