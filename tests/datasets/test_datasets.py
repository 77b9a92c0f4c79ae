import numpy as np
import pandas as pd
import pytest

from dmlib import datasets
from tests.support import ROOT

# fmt: off
ROWS = {
    "churn": 7043, "credit": 4454, "default": 10000, "landsat": 6435, "penguins": 344, "shuttle": 49097,
    "journey_baskets": 11597, "journey_items": 2010, "journey_households": 2467, "rosner": 54, "uranium": 8,
    "iris": 150, "wine": 178, "radar": 3000, "pixels": 15000, "tennis": 14, "buys_computer": 14,
    "svm_points": 8, "tenure": 10, "five_objects": 5, "flights": 28119,
}
# fmt: on


@pytest.mark.parametrize("name", ROWS)
def test_each_call_gives_a_fresh_table_of_the_published_size(name):
    load = getattr(datasets, name)
    first = load()
    first["scribble"] = 0
    assert len(load()) == ROWS[name] and "scribble" not in load()


def test_the_book_gives_the_credits_that_travel_with_the_data():
    credits = (ROOT / "dmlib" / "datasets" / "data" / "CREDITS.md").read_text(encoding="utf-8")
    assert credits in (ROOT / "book" / "data.md").read_text(encoding="utf-8")


def test_churn_counts():
    customers = datasets.churn()
    counts = pd.crosstab(customers["churn"], customers["internet_service"])
    assert counts.to_numpy().tolist() == [[1962, 1799, 1413], [459, 1297, 113]]
    assert customers["total_charges"].isna().sum() == 11


def test_flights_have_dates_and_the_published_delays():
    flights = datasets.flights()
    assert set(flights["date"].dt.year) == {2013} and flights["arr_delay"].isna().sum() == 1101
    assert (flights["arr_delay"].dropna() > 60).mean() == pytest.approx(0.070, abs=0.0005)


def test_simulated_pixels_have_the_class_counts_and_the_range():
    pixels = datasets.pixels()
    assert pixels["skin"].value_counts().to_dict() == {"no": 11895, "yes": 3105}
    assert pixels[["B", "G", "R"]].stack().between(0, 255).all()


def test_simulated_emitters_have_opposite_correlations():
    by_emitter = datasets.radar().groupby("emitter")
    assert by_emitter.size().tolist() == [1000] * 3
    correlations = [rows["PRF"].corr(rows["FREQ"]) for _, rows in by_emitter]
    np.testing.assert_allclose(correlations, [0.8, -0.7, 0.35], atol=0.07)


def test_the_split_is_stratified_and_loses_no_row():
    X_train, X_test, y_train, y_test = datasets.split(datasets.radar(), "emitter")
    assert y_test.value_counts().tolist() == [300] * 3
    assert sorted([*X_train.index, *X_test.index]) == list(range(3000))
    assert X_train.index.equals(y_train.index) and "emitter" not in X_train


def test_the_split_names_a_wrong_target():
    with pytest.raises(ValueError, match="no column 'class'"):
        datasets.split(datasets.radar(), "class")
