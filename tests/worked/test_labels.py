"""``labelled`` translates the names of results for display, and leaves the data as they are."""

from dataclasses import replace

import pandas as pd

from dmlib.datasets import audit
from dmlib.evaluation import confusion_matrix
from dmlib.exercises import Number, Record
from dmlib.exercises.boxes import box_hint, box_text, read_boxes
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.data import decode
from dmlib.exercises.drawing import draw, task_of
from dmlib.exercises.fields import fields_of
from dmlib.exercises.statements import statement
from dmlib.exercises.workbooks import shown
from dmlib.text.language import speaking
from dmlib.worked import labelled
from tests.support import need_program
from tools.translation import checks

TABLE = pd.DataFrame({"value": [1.5, None, 4.5], "date": ["low", "high", "low"]})


def test_in_english_the_argument_is_returned():
    assert labelled(TABLE) is TABLE and labelled("accuracy") == "accuracy"


def test_an_audit_is_translated_but_not_the_names_of_the_users_columns():
    found = audit(TABLE)
    with speaking("pt_BR"):
        table = labelled(found)
    assert table.to_dict("index") == {
        "value": {"tipo": "número", "ausente": 1, "distintos": 2},
        "date": {"tipo": "categoria", "ausente": 0, "distintos": 2},
    }
    assert found.equals(audit(TABLE))


def test_a_confusion_matrix_keeps_its_classes():
    with speaking("pt_BR"):
        table = labelled(confusion_matrix(TABLE["date"], TABLE["date"]))
    assert (table.index.name, table.columns.name) == ("real", "previsto")
    assert list(table.index) == list(table.columns) == ["high", "low"]


def test_a_series_and_single_names():
    with speaking("pt_BR"):
        series = labelled(pd.Series({"accuracy": 0.9, 3: 0.5}, name="estimate").rename_axis("term"))
        assert [labelled(name) for name in ("precision", "distance", None)] == ["precisão", "distance", None]
    assert (series.name, series.index.name) == ("estimativa", "termo")
    assert series.to_dict() == {"acurácia": 0.9, 3: 0.5}


def test_the_rows_of_an_exercises_table_have_a_translated_title():
    with speaking("pt_BR"):
        exercise = next(e for e in load_bank("aula05").exercises if e.kind == "by hand")
        task, variant = task_of(exercise), draw(exercise, "practice", "1")
        assert "| linha |" in statement(task, variant) and "| linha |" in shown(task, variant).markdown()
    assert decode(variant.data)["table"].index.name == "row"


def test_a_linkage_is_translated_but_not_a_users_column_of_that_name():
    with speaking("pt_BR"):
        assert labelled("single") == "simples" and labelled(False) == "não"
        assert list(labelled(pd.DataFrame(columns=["single", "married"]))) == ["single", "married"]


def shown_in_portuguese(lesson, name):
    with speaking("pt_BR"):
        exercise = next(e for e in load_bank(lesson).exercises if e.name == name)
        variant = draw(exercise, "practice", "1")
        task = task_of(exercise, [variant])
        return task, statement(task, variant), [field.label for field in fields_of(task)]


def test_a_page_with_boxes_omits_the_python_names_that_a_notebook_needs():
    task, text, labels = shown_in_portuguese("aula07", "out_of_bag")
    assert '(`"rows"`)' in task.statement and "(`data.samples`)" in task.statement
    assert "rows" not in text and "samples" not in text and "*amostras*:" in text
    assert labels == ["linhas com erro", "erro out-of-bag"]


def test_the_parts_of_an_answer_are_translated_unless_they_are_a_users_classes():
    task, _, labels = shown_in_portuguese("aula07", "when_to_stop")
    assert labels == ["rodadas", "erro"] and list(task.form.parts) == ["rounds", "error"]
    with speaking("pt_BR"):
        for names in (["low", "medium", "high"], ["mean", "average"]):
            own = replace(task, form=Record(dict.fromkeys(names, Number())))
            assert [field.label for field in fields_of(own)] == names


def test_yes_and_no_are_shown_in_portuguese_and_read_back():
    task, _, _ = shown_in_portuguese("lecture3", "suspect_mass")
    form = task.form.parts["outlier"]
    with speaking("pt_BR"):
        assert (box_hint(form), box_text(form, "no")) == ("sim / não", "não")
        assert form.same(read_boxes(task, ["2", "não"]).value["outlier"], "no")
    assert box_hint(form) == "yes / no"


def test_every_part_of_an_answer_has_a_portuguese_name_unless_it_is_a_label_of_the_data():
    need_program("hunspell")
    with speaking("pt_BR"):
        exercises = [e for name in lesson_names() for e in load_bank(name).exercises if hasattr(e, "labels")]
        labels = [name for e in exercises for name in e.labels or [f.label for f in fields_of(task_of(e))]]
    assert checks.misspelt(labels) == {"alloy", "shift", "tenure", "yes"}
