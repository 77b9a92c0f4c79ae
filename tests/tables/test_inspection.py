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
