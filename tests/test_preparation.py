"""The split, the choice of columns and the scaling that the templates share."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dmlib import datasets
from dmlib.preparation import DistanceScaler, choose_columns, hold_out, in_ranges, validation_folds

VISITS = pd.DataFrame({"day": [3, 1, 2, 2, 2, 4, 1, 1], "who": list("aabbccdd")}, index=list("stuvwxyz"))


def test_a_split_in_time_cuts_between_days_as_near_as_it_can_to_the_proportion():
    assert hold_out(VISITS, 0.3, time="day")[1].tolist() == ["s", "x"]
    assert hold_out(VISITS, 0.5, time="day")[1].tolist() == ["s", "u", "v", "w", "x"]


def test_a_split_by_group_keeps_groups_whole():
    train, test = hold_out(VISITS, 0.25, group="who")
    assert len(test) == 2 and VISITS.loc[test, "who"].nunique() == 1
    assert sorted([*train, *test]) == list(VISITS.index)


def test_a_random_split_and_its_folds_keep_the_proportion_of_each_class():
    table = pd.DataFrame({"y": ["rare"] * 10 + ["common"] * 90}, index=range(500, 600))
    test = hold_out(table, 0.3, classes="y")[1]
    assert table.loc[test, "y"].value_counts().to_dict() == {"common": 27, "rare": 3}
    assert [(check < 10).sum() for _, check in validation_folds(table, classes="y")] == [2] * 5


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (VISITS, {"time": "day", "group": "who"}, "not both"),
        (VISITS, {"time": "who"}, "dates or numbers"),
        (VISITS.assign(day=1), {"time": "day"}, "one side empty"),
        (VISITS.replace("a", None), {"group": "who"}, "missing cells"),
    ],
)
def test_an_impossible_split_is_explained(table, options, message):
    with pytest.raises(ValueError, match=message):
        hold_out(table, **options)


def test_columns_are_left_out_with_a_reason():
    rng = np.random.RandomState(0)
    table = pd.DataFrame({"n": range(40), "x": rng.rand(40), "y": rng.rand(40), "flag": [0, 1] * 20})
    table["rare"] = table["x"].head(10)
    assert choose_columns(table, leave_out=["y", None]) == (
        ["x"],
        {
            "identifier": ["n"],
            "by choice": ["y"],
            "two values or fewer": ["flag"],
            "mostly missing": ["rare"],
        },
    )
    assert choose_columns(table, ["flag", "n"])[0] == ["n", "flag"]
    with pytest.raises(ValueError, match="No numeric column"):
        choose_columns(table[["n", "flag"]])


def test_new_rows_are_filled_and_standardised_as_in_scikit_learn():
    birds = datasets.penguins().select_dtypes(float).iloc[:, :4]
    train, test = birds.iloc[4:200], birds.iloc[:4]  # the fourth bird has no measurements
    train = train.dropna()
    theirs = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(train).transform(test)
    ours = DistanceScaler(logarithms=False).fit(train).transform(test)
    np.testing.assert_allclose(ours, theirs * np.sqrt(1 - 1 / len(train)))


def test_a_long_tail_on_either_side_gets_the_same_logarithm_in_any_unit():
    """The positive distances from 10 are 1, 2, 4, 8 and 64, whose first quartile is 2."""
    x = np.array([10.0, 11, 12, 14, 18, 74])
    table = pd.DataFrame({"right": x, "small": x / 1000, "left": 100 - x})
    logs = pd.Series(np.log([1, 1.5, 2, 3, 5, 33]))
    z = (logs - logs.mean()) / logs.std()
    np.testing.assert_allclose(DistanceScaler().fit(table).transform(table), np.c_[z, z, -z])


def test_one_outlier_is_not_a_long_tail():
    assert DistanceScaler().fit(pd.DataFrame({"x": [*range(50), 9999]})).tails_ == {}


def test_categories_dates_and_constants():
    table = pd.DataFrame(
        {"c": ["a", "b", None], "k": 0.1, "t": pd.date_range("2020-01-01", periods=3, freq="7D")}
    )
    Z = DistanceScaler(units={"t": 7}).fit(table).transform(table)
    half = np.sqrt(0.5)
    assert list(Z) == ["k", "t", "c=a", "c=b"]
    np.testing.assert_allclose(Z, [[0, -1, half, 0], [0, 0, 0, half], [0, 1, 0, 0]], atol=1e-12)
    assert DistanceScaler().fit(table[["c"]]).transform(table).shape == (3, 2)


@pytest.mark.parametrize(
    ("values", "first", "last"),
    [
        (pd.to_timedelta(range(360, 720, 30), "min"), "06:00 to 07:00", "10:30 to 11:30"),
        (pd.date_range("2024-12-30", periods=12), "2024-12-30 to 2025-01-01", "2025-01-08 to 2025-01-10"),
        (pd.array([*range(12), None], "Int64"), "0 to 2", "9 to 11"),
        (1e6 + np.arange(12) / 10, "1000000 to 1000000.2", "1000000.9 to 1000001.1"),
    ],
)
def test_ranges_are_named_in_the_columns_own_units(values, first, last):
    groups = in_ranges(pd.Series(values))
    assert (groups[0], groups[11]) == (first, last)
    assert groups.value_counts().tolist() == [3] * 4


def test_categories_and_a_few_numbers_are_not_put_in_ranges():
    for column in (pd.Series(list("abcdefghijkl")), pd.Series([1, 2, 3] * 9)):
        assert in_ranges(column).equals(column)
