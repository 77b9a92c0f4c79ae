"""The report template, on the kind of file that students bring."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from tests.course.templates import filled_in, run_template
from tests.support import ROOT

TEMPLATE = ROOT / "lessons" / "project" / "report_template.ipynb"
N = 300


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """Simulated customers. Dearer bills cancel more, spend more and take bigger plans; `sorteio` is noise."""
    rng = np.random.RandomState(0)
    bill = rng.uniform(500, 2500, N)
    table = pd.DataFrame(
        {
            "Nº": np.arange(N) + 1,
            "nome": [f"Cliente {i}" for i in range(N)],
            "adesão": pd.date_range("2024-01-01", periods=N)[rng.permutation(N)].strftime("%d/%m/%Y"),
            "conta (R$)": [f"R$ {x:,.2f}".translate(str.maketrans(",.", ".,")) for x in bill],
            "idade": np.where(rng.rand(N) < 0.1, "-", rng.randint(18, 80, N).astype(str)),
            "cidade": rng.choice([f"São José {i}" for i in range(40)] + [""], N),
            "ativo": rng.choice(["VERDADEIRO", "FALSO", ""], N),
            "cod_loja": np.arange(N) % 30,
            "país": "Brasil",
            "vazia": "",
            "renda": ["não sabe", *(f"{x},5" for x in rng.randint(1000, 9000, N - 1))],
            "sorteio": rng.choice(["cara", "coroa"], N),
            "gasto": (3 * bill + rng.normal(0, 300, N)).round(2),
            "plano": np.digitize(bill, [1200, 1800]) + 1,
            "cancelou": np.where(bill + rng.normal(0, 200, N) > 1700, "Sim", "Não"),
        }
    )
    table.loc[:4, "cancelou"] = ""
    table.loc[5:6, "cancelou"] = "talvez"
    table.loc[7:20, "cancelou"] = table.loc[7:20, "cancelou"].str.upper() + " "
    rows = pd.concat([table, table.tail(3)]).to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    path = tmp_path_factory.mktemp("report") / "clientes.csv"
    path.write_bytes(f"Relatório de clientes\r\n\r\n{rows}Fonte: simulação\r\n".encode("cp1252"))
    return path


@pytest.fixture
def run(messy):
    return lambda target, **settings: run_template("report", **{"PATH": messy, "TARGET": target} | settings)


def test_two_settings_and_the_documented_command_make_a_report(messy):
    notebook = filled_in("report", PATH=messy.name, TARGET="cancelou")
    (command,) = re.findall(r"^%run .*", notebook.cells[-1].source, re.M)
    in_folder = {"metadata": {"path": messy.parent}}
    client = NotebookClient(notebook, resources=in_folder)
    with client.setup_kernel():
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        notebook.cells.append(nbformat.v4.new_code_cell(command))
        nbformat.write(notebook, messy.with_name(TEMPLATE.name))
        client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1)
    assert notebook.cells[-1].outputs[0].text.startswith("Wrote report_template.html from the notebook")
    page = messy.with_name("report_template.html").read_text(encoding="utf-8").partition("<body")[2]
    for line in [
        "Rows that repeat an earlier row, dropped: 3",
        "Rows with no target, dropped: 5",
        "Rows of the class talvez, too rare to learn, dropped: 2",
        "Column left out: Nº, identifier",
        "Column left out: nome, identifier",
        "Column left out: país, constant",
        "Column left out: vazia, constant",
        "Column left out: renda, numbers and text",
        "adesão is a date",
        "Values of cidade repeat",
        "Split at random: 205 training rows and 88 test rows",
        "The baseline always answers: Não",
        "The objective was met",
    ]:
        assert line in page
    assert re.findall(r"^(\w+): \d+ of \d+ found", re.sub("<pre>", "\n", page), re.M) == ["Não", "Sim"]
    assert re.findall(r'<img [^>]*src="([^;"]*)', page) == ["data:image/png"] * 5
    assert (
        page.count('class="dataframe"') == 5 and "The distribution of cancelou" in page
    )  # a figure's alt text
    assert "conta (R$)" in page.partition("A model that can be read")[2] and "How to use" not in page
    assert "make_pipeline(" not in page and "stderr" not in page and "Could not fit" not in page


def test_a_numeric_target_is_regression(run):
    """The noise is normal with deviation 300, so the best possible mean absolute error is 300 √(2/π)."""
    report = run("gasto")
    assert report["chosen"] == "linear regression"
    assert report["result"].loc["linear regression", "estimate"] == pytest.approx(239, rel=0.25)


def test_classes_written_as_numbers_are_classes_and_a_give_away_is_pointed_out(run, capsys):
    assert run("plano")["model"].classes_.tolist() == ["1", "2", "3"]
    assert "Possible leak: conta (R$)" in capsys.readouterr().out


def test_noise_is_not_reported_as_a_success(run, capsys):
    saving = run("sorteio")["result"].loc["saving"]
    assert saving["low"] < 0 < saving["high"]
    assert "does not show that the objective was met" in capsys.readouterr().out


def test_costs_change_the_baseline_and_the_preparation_learns_from_training_rows(run):
    report = run("cancelou", COSTS={"Sim": 5})
    assert report["constant"] == "Sim"
    assert report["result"].loc["baseline", "estimate"] == (report["y_test"] == "Não").mean()
    assert report["predicted"].tolist() == [
        "Sim" if p > 1 / 6 else "Não" for p in report["model"].predict_proba(report["X_test"])[:, 1]
    ]
    imputer = report["model"][0].transformers_[0][1]["simpleimputer"]
    train = report["X_train"][report["numbers"]]
    days = train["adesão"]
    assert imputer.statistics_.tolist() == train.assign(adesão=(days - days.min()).dt.days).median().tolist()


def test_errors_are_broken_down_by_a_column_that_the_model_does_not_use(run):
    report = run("cancelou", LEAVE_OUT=["sorteio"], ERRORS_BY="sorteio")
    heads = report["table"].loc[report["test"], "sorteio"] == "cara"
    wrong = report["y_test"] != report["predicted"]
    assert report["by_group"].loc["cara", "rows"] == heads.sum()
    assert report["by_group"].loc["cara", report["chosen"]] == pytest.approx(wrong[heads].mean(), abs=5e-4)


def test_rows_with_a_missing_value_are_a_group_of_their_own(run):
    report = run("cancelou", ERRORS_BY="idade")
    assert report["by_group"]["rows"].iloc[-1] == report["X_test"]["idade"].isna().sum() > 0
    assert report["by_group"]["rows"].sum() == len(report["test"])


def test_a_split_by_time_tests_on_later_rows(run):
    report = run("gasto", TIME="adesão")
    days = report["X_train"]["adesão"]
    assert days.max() < report["X_test"]["adesão"].min()
    assert all(days.iloc[fit].max() < days.iloc[check].min() for fit, check in report["folds"])


def test_equal_times_stay_together_and_the_intervals_draw_whole_periods(run, capsys):
    report = run("gasto", TIME="cod_loja")  # 30 times, each shared by 10 rows
    times = report["table"]["cod_loja"]
    assert times[report["train"]].max() == 20 and times[report["test"]].min() == 21
    earlier = times[report["train"]]
    assert all(earlier.iloc[fit].max() < earlier.iloc[check].min() for fit, check in report["folds"])
    assert (
        report["units"].value_counts().tolist() == [10] * 9
        and "9 consecutive periods" in capsys.readouterr().out
    )


def test_a_date_after_the_time_of_the_prediction_is_pointed_out(run, tmp_path, capsys):
    ordered = pd.date_range("2024-01-01 08:00", periods=100, freq="7h")
    days = pd.to_timedelta(np.arange(100) % 4, "D")
    table = pd.DataFrame({"ordered": ordered, "sent": ordered + days, "value": np.arange(100) % 17 * 1.5})
    table.to_csv(tmp_path / "orders.csv", index=False)
    report = run("value", until="## 5.", PATH=str(tmp_path / "orders.csv"), TIME="ordered")
    assert "Possible leak: sent is after ordered in 75% of the rows" in capsys.readouterr().out
    assert (report["X"]["ordered: time"][:3] / pd.Timedelta(hours=1)).tolist() == [8, 15, 22]


def test_the_rules_show_dates_and_times(run, tmp_path):
    moments = pd.date_range("2024-01-01 00:20", periods=240, freq="5h")
    late = (moments.hour >= 18) & (moments >= "2024-01-20")
    pd.DataFrame({"saída": moments, "late": late}).to_csv(tmp_path / "flights.csv", index=False)
    report = run("late", PATH=str(tmp_path / "flights.csv"))
    (rule,) = [rule for rule in report["simple"][-1].rules() if rule.label == "True"]
    assert re.fullmatch(r"saída: time > 17:50 AND saída > 2024-01-(19|20)", rule.premise())


def test_a_split_by_group_keeps_a_group_on_one_side(run):
    report = run("gasto", GROUP="cod_loja")
    groups = report["table"]["cod_loja"]
    assert set(groups[report["train"]]).isdisjoint(groups[report["test"]])
    assert report["units"].value_counts().tolist() == [10] * 9 and "cod_loja" not in report["X"]
    groups = groups[report["train"]]
    assert all(set(groups.iloc[fit]).isdisjoint(groups.iloc[check]) for fit, check in report["folds"])


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("Cancelou", {}, "Set TARGET to one of these columns"),
        ("nome", {}, "too few classes"),
        ("renda", {}, "remove the words"),
        ("cancelou", {"COSTS": {"Yes": 3}}, "must be among"),
        ("cancelou", {"TIME": "data"}, "TIME names 'data', which is not a column"),
        ("cancelou", {"TIME": "sorteio"}, "must hold dates or numbers"),
        ("cancelou", {"TIME": "plano"}, "too few different values"),
        ("cancelou", {"GROUP": "sorteio"}, "too few groups"),
        ("cancelou", {"GROUP": "cidade"}, "'cidade' has missing cells"),
    ],
)
def test_a_bad_setting_is_explained(run, target, settings, message):
    with pytest.raises(ValueError, match=message):
        run(target, **settings)
