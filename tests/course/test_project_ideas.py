"""Every project idea's code and settings, on simulated files."""

import re
from ast import literal_eval

import numpy as np
import pandas as pd
import pytest

from dmlib.clustering import adjusted_rand
from dmlib.datasets import read_table
from tests.course.idea_files import FILES
from tests.course.templates import run_template
from tests.support import ROOT

PAGE = (ROOT / "book" / "project_ideas.md").read_text(encoding="utf-8")
IDEAS = dict(re.findall(r"^### (.*?)\n(.*?)(?=^##|\Z)", PAGE, re.S | re.M))


def only_rule(report):
    (rule,) = report["result"].query("confirmed").to_dict("records")
    return rule["antecedent"] | rule["consequent"]


# What was planted in each file for a template without a target.
FOUND = {
    "factors": lambda r: {"A", "B"} in r["itemsets"](r["result"].query("confirmed")),
    "load": lambda r: adjusted_rand(r["labels"], r["table"]["day"].dt.day_of_week < 5) == 1,
    "fuel": lambda r: r["alarms"].index[0] == 0,
    "fires": lambda r: r["replicates"] and r["largest"] == [0, 1, 2],
    "invoices": lambda r: only_rule(r) == {"A", "B"} and len(r["cases"]) == 300,
    "countries": lambda r: adjusted_rand(r["labels"], r["table"]["a (%)"] > 4.5) == 1,
    "earthquakes": lambda r: r["replicates"] and r["largest"] == [0, 1, 2],
}


def route(title):
    """The idea's template, its code, and the settings in its text."""
    text = IDEAS[title].partition("- **Template.**")[2]
    settings = {name: literal_eval(value) for name, value in re.findall(r"`([A-Z_]+) = (.*?)`", text)}
    return (
        re.search(r"project/(\w+)_template", text)[1],
        "".join(re.findall(r"```python\n(.*?)```", text, re.S)),
        settings,
    )


@pytest.mark.parametrize("title", IDEAS)
def test_an_idea_s_route_works(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = FILES[title](np.random.RandomState(0))
    kind, code, settings = route(title)
    if kind != "report":
        fewer = {"K_VALUES": [2, 3]} if kind == "clustering" else {}  # for speed
        assert FOUND[FILES[title].__name__](run_template(kind, code, PATH=path, **fewer))
        return
    exec(code, {"pd": pd, "read_table": read_table})
    table = read_table(path or "project.csv")
    named = [settings[name] for name in ("TARGET", "TIME", "GROUP") if name in settings]
    assert {*named, *settings.get("LEAVE_OUT", [])} <= set(table)
    assert "column 1" not in table  # an unnamed index would become an attribute
    assert table[settings["TARGET"]].nunique() > 1 and 100 < len(table) <= 300
    assert set(settings.get("COSTS", {})) <= set(table[settings["TARGET"]].astype(str))
    assert "TIME" not in settings or table[settings["TIME"]].dtype.kind == "M"
    report = run_template(kind, until="## 5.", PATH=path or "project.csv", **settings)
    assert len(report["train"]) > len(report["test"]) > 0
