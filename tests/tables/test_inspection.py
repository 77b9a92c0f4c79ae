import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dmlib.datasets import audit, credit, screen

ROWS = np.arange(100)
SHUFFLED = np.random.RandomState(0).permutation(100)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("peso", SHUFFLED + 0.5, "number"),
        ("preço", SHUFFLED * 137, "number"),  # all different, but they do not count the rows
        ("idade", ROWS % 60, "number"),  # it only begins with "id"
        ("linha", SHUFFLED + 1000, "identifier"),
        ("customerID", SHUFFLED * 137, "identifier"),
        ("nome", [f"cliente {i}" for i in ROWS], "identifier"),
        ("Código da loja", ROWS % 7, "category"),
        ("cidade", [f"cidade {i % 40}" for i in ROWS], "category"),
        ("ativo", ROWS % 2 == 0, "category"),
        ("marcado", ["x", None] * 50, "category"),  # the hole is the second value
        ("dia", pd.date_range("2025-01-01", periods=100), "date"),
        ("país", ["Brasil"] * 100, "constant"),
        ("vazia", [np.nan] * 100, "constant"),
        ("renda", [f"R$ {i},50" for i in range(99)] + ["não sabe"], "numbers and text"),
    ],
)
def test_the_kind_of_a_column_even_if_the_table_was_pasted_twice(name, values, kind):
    table = pd.DataFrame({name: values, "other": ROWS / 7})
    assert audit(table).loc[name, "kind"] == kind
    assert audit(pd.concat([table, table])).loc[name, "kind"] == kind


def test_a_screen_is_the_relative_fall_in_gini_impurity():
    loans = credit()
    records = loans[["Records"]] == "yes"
    tree = DecisionTreeClassifier().fit(records, loans["Status"]).tree_
    root, *leaves = tree.impurity * tree.n_node_samples
    assert screen(records, loans["Status"])["Records"] == pytest.approx(1 - sum(leaves) / root)


def test_a_numeric_target_is_screened_by_its_ranks():
    """Ranks 1 to 100 have variance (100² − 1)/12, and each tenth of them has (10² − 1)/12."""
    X = pd.DataFrame({"x": SHUFFLED, "day": pd.to_datetime(SHUFFLED, unit="D")}, index=ROWS % 3)
    assert screen(X, pd.Series(2.0**SHUFFLED)).tolist() == pytest.approx([1 - 99 / 9999] * 2)


def test_holes_can_give_the_class_away_but_an_identifier_cannot():
    y = pd.Series(ROWS % 2 == 0)
    X = pd.DataFrame({"left on": pd.Series(SHUFFLED).where(y), "name": SHUFFLED.astype(str)})
    strength = screen(X, y)
    assert strength["left on"] == pytest.approx(1) and strength["name"] < 0.15


@pytest.mark.parametrize("labels", [["a", "b"], ["a", None, "b"], ["a", "a", "a"]])
def test_unusable_labels_are_refused(labels):
    with pytest.raises(ValueError, match="y needs a label for every row"):
        screen(pd.DataFrame({"x": [1, 2, 3]}), pd.Series(labels))


def test_the_audit_points_out_likely_codes():
    usual = list(range(20, 60))
    table = pd.DataFrame(
        {
            "t": [*usual, -200, -200, -200],
            "n": [*usual, 9999, 9999, 30],
            "s": [*map(str, usual), "***", "***", "30"],
            "ok": [*usual, 61, 75, 400],
        }
    )
    assert audit(table)["likely codes"].tolist() == ["-200", "9999", "***", ""]


@pytest.mark.parametrize("others", [{}, {"país": "Brasil"}, {"adulto": lambda table: table["idade"] >= 18}])
def test_values_that_repeat_by_chance_do_not_make_an_identifier(others):
    ages = pd.DataFrame({"idade": np.random.RandomState(0).randint(60, size=300)})
    assert audit(ages.assign(**others)).loc["idade", "kind"] == "number"
    assert audit("cidade " + ages.astype(str)).loc["idade", "kind"] == "category"


def test_an_identifier_is_found_alone_and_in_a_narrow_table_that_was_pasted_twice():
    table = pd.DataFrame({"linha": ROWS, "ativo": ROWS % 2 == 0})
    assert audit(table[["linha"]]).loc["linha", "kind"] == "identifier"
    assert audit(pd.concat([table, table])).loc["linha", "kind"] == "identifier"


@pytest.mark.parametrize("rows", [23, 40, 97])
def test_tied_values_share_the_decile_of_their_lowest_rank(rows):
    rng = np.random.RandomState(rows)
    x = pd.Series(rng.randint(30, size=rows), dtype="Int64").mask(np.arange(rows) == 5)
    y = pd.Series(rng.permutation(rows), dtype=float)
    deciles = [-1 if value is pd.NA else (x < value).sum() * 10 // (rows - 1) for value in x]
    expected = y.groupby(np.array(deciles)).transform("mean").var() / y.var()
    assert screen(x.to_frame("x"), y)["x"] == pytest.approx(expected)
