"""The templates for clusters, rules and outliers, on simulated files whose right answers are known."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest

from dmlib.clustering import adjusted_rand
from tests.course.templates import run_template
from tests.support import ROOT

N = 300
INCOME = "Rendimento médio mensal do domicílio, em R$ de agosto de 2010"
CLUSTERS = {"COLUMNS": [], "BY": None, "K_VALUES": [2, 3]}


def saved(table, folder):
    table.to_csv(folder / "dados.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    return str(folder / "dados.csv")


@pytest.fixture
def towns():
    """Three groups, with an identifier, a long tail, missing cells, a code for missing, and repeated rows."""
    rng, group = np.random.RandomState(0), np.arange(N) % 3
    table = pd.DataFrame(
        {
            "nome": [f"Vila {i}" for i in range(N)],
            INCOME: np.exp(5 + 2 * (group == 1) + rng.normal(0, 0.3, N)).round(2),
            "idade": (30 + 20 * (group == 2) + rng.normal(0, 2, N)).round(1),
            "tipo": np.array(["rural", "urbano", "litoral"])[group],
            "ano": 2015 + np.arange(N) // 50,
        }
    )
    table.loc[[0, 3], "idade"] = [np.nan, -1]
    table.loc[6, "tipo"] = "RURAL"
    return pd.concat([table, table.tail(2)])


@pytest.mark.parametrize("kind", ["clustering", "association", "outlier"])
def test_a_template_has_the_seven_parts_of_the_supervised_one(kind):
    def parts(name):
        cells = nbformat.read(ROOT / "lessons" / "project" / f"{name}_template.ipynb", 4).cells
        return re.findall(r"^## \d\. .*", "\n".join(cell.source for cell in cells), re.M)

    assert parts(kind) == parts("report") and len(parts(kind)) == 7


def test_clusters_are_found_in_a_messy_file(towns, tmp_path, capsys):
    settings = {"PATH": saved(towns, tmp_path), "BY": "tipo", "TIME": "ano", "LIMITS": {"idade": (0, 120)}}
    report = run_template("clustering", **CLUSTERS | settings)
    table, printed = report["table"], capsys.readouterr().out
    assert report["columns"] == [INCOME, "idade"] and len(table) == N
    assert adjusted_rand(report["labels"], table["tipo"]) == 1
    assert set(table.loc[report["test"], "ano"]) == {2018, 2019, 2020}
    assert report["scaler"].medians_["idade"] == table.loc[report["train"], "idade"].median()
    for line in [
        "idade, now missing: 1",
        "The clusters replicate",
        "better separated",
        "Unstable clusters: none",
    ]:
        assert line in printed


def test_one_cloud_is_not_reported_as_clusters(tmp_path, capsys):
    cloud = pd.DataFrame(np.random.RandomState(0).standard_normal((N, 5)).round(4), columns=list("abcde"))
    run_template("clustering", PATH=saved(cloud, tmp_path), **CLUSTERS)
    printed = capsys.readouterr().out
    assert (
        "not show that the clusters are separate" in printed
        and "does not show that the clusters replicate" in printed
    )


def test_a_category_in_the_distance_is_not_reported_as_a_discovery(towns, tmp_path, capsys):
    run_template("clustering", PATH=saved(towns, tmp_path), **CLUSTERS | {"COLUMNS": ["idade", "tipo"]})
    assert "cannot judge separation" in capsys.readouterr().out


def test_an_unusual_combination_is_the_first_alarm(towns, tmp_path, capsys):
    towns.loc[10, "idade"] = 50  # usual in one group, and its income is usual in another
    settings = {"NAME": "nome", "BY": "tipo", "TIME": "ano", "LIMITS": {"idade": (0, 120)}}
    report = run_template("outlier", PATH=saved(towns, tmp_path), INSPECTED={10: False}, **settings)
    assert report["alarms"].index[0] == 10 and report["reasons"][10]["nome"] == "Vila 10"
    assert report["by_group"]["rows"].sum() == len(report["test"])
    years = [set(report["table"].loc[report[part], "ano"]) for part in ("reference", "validation", "test")]
    assert years == [{2015, 2016}, {2017, 2018}, {2019, 2020}]
    assert "Harmless: 1 of 1" in capsys.readouterr().out


def test_known_outliers_measure_the_detector_and_are_not_an_attribute(tmp_path, capsys):
    rng, fault = np.random.RandomState(0), np.arange(1000) % 25 == 0
    x = rng.uniform(-1, 1, 1000)
    y = np.where(fault, x - np.sign(x) * rng.uniform(0.4, 1, 1000), x + rng.normal(0, 0.02, 1000))
    path = saved(pd.DataFrame({"x": x, "y": y, "falha": fault.astype(int)}).round(4), tmp_path)
    report = run_template("outlier", PATH=path, LABEL="falha", ALARM_RATE=0.08)
    estimate, alarm, faults = report["result"]["estimate"], report["alarm"], fault[report["test"]]
    assert (
        report["columns"] == ["x", "y"]
        and "The detector is better than the baseline" in capsys.readouterr().out
    )
    assert estimate["found by the chosen detector"] == alarm[faults].mean() > 0.9
    assert estimate["alarms that are false"] == pytest.approx(1 - faults[alarm].mean())


def shop(planted):
    """Baskets of very different sizes, whose items are independent but for the planted rule."""
    rng = np.random.RandomState(0)
    held = pd.DataFrame(rng.rand(600, 12) < rng.choice([0.05, 0.6], (600, 1), p=[0.7, 0.3]))
    baskets = [{f"produto {j}" for j in np.flatnonzero(row)} | {"sacola"} for row in held.to_numpy()]
    return [b | {"pão", "café"} if planted and i % 6 == 0 else b for i, b in enumerate(baskets)]


def test_a_planted_rule_is_confirmed_and_large_baskets_alone_confirm_nothing(tmp_path):
    baskets = shop(planted=True)
    rows = [(i % 2, i // 2, item) for i, basket in enumerate(baskets) for item in sorted(basket)]
    path = saved(pd.DataFrame(rows, columns=["loja", "cupom", "produto"]), tmp_path)
    report = run_template("association", PATH=path, BASKET=["loja", "cupom"], ITEM="produto", BY="loja")
    result = report["result"]
    (rule,) = result[result["confirmed"]].to_dict("records")
    assert rule["antecedent"] | rule["consequent"] == {"pão", "café"}
    assert rule["count"] == rule["body_count"] == sum(i % 6 == 0 for i in report["test"])
    assert (result["lift_low"] > 1.2).sum() > 3  # a comparison with a lift of 1 would have confirmed more


def test_a_file_of_lines_is_read_as_baskets(tmp_path):
    baskets = shop(planted=False)
    (tmp_path / "cestas.csv").write_text("\n".join(";".join(sorted(b)) for b in baskets), encoding="utf-8")
    settings = {"PATH": str(tmp_path / "cestas.csv"), "READ": {"lines": True}, "LEAVE_OUT": ["sacola"]}
    report = run_template("association", until="## 5.", **settings)
    assert report["training"] == [baskets[i] - {"sacola"} for i in report["train"]]


def test_a_table_gives_rules_with_cuts_from_the_training_rows(towns, tmp_path):
    settings = {"COLUMNS": ["idade", "tipo"], "HEAD": "tipo=litoral", "TIME": "ano"}
    report = run_template("association", PATH=saved(towns, tmp_path), **settings)
    ages = report["cases"].loc[report["train"], "idade"].dropna()
    best = report["result"].iloc[0]
    assert best["antecedent"] == {f"idade>={np.quantile(ages, 0.75, method='higher'):g}"}
    assert best["confidence"] == 1 and best["confirmed"] and best["shuffled"] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("clustering", {}, "COLUMNS names 'bill_length_mm'"),
        ("clustering", CLUSTERS | {"TIME": "tipo"}, "dates or numbers"),
        ("outlier", {"LABEL": "tipo"}, "LABEL must hold 1"),
        ("outlier", {"ALARM_RATE": 2}, "Write 0.02"),
        ("association", {"ITEM": "tipo"}, "both BASKET and ITEM"),
        ("association", {"COLUMNS": ["tipo"], "HEAD": "rural"}, "tipo=rural"),
    ],
)
def test_a_bad_setting_is_explained(towns, tmp_path, kind, settings, message):
    with pytest.raises(ValueError, match=message):
        run_template(kind, PATH=saved(towns, tmp_path), **settings)
