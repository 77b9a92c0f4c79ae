"""The instructor sees all that a student added under a written question, wherever they typed it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.grading.classroom import (
    Classroom,
    code,
    dmlib,
    edited,
    markdown,
    need_sandbox,
    read_grades,
    sheet_rows,
)

TEXT = "As classes não são equilibradas."
ANSWER = 'answer_why = r"""\n\n"""'


def in_question(change):
    return lambda cells: cells[-2].update(source=change(cells[-2]["source"]))


def in_answer(source):
    return lambda cells: cells[-1].update(source=cells[-1]["source"].replace(ANSWER, source))


def merged(cells):
    cells[-3:] = [cells[-3], markdown(f"{cells[-2]['source']}\n\n{TEXT}\n\n{cells[-1]['source']}")]


def without_question(cells):
    cells[-2] = markdown(TEXT)


# Each changes the cells above the summary, in a notebook whose written answer is blank.
PLACES = {
    "markdown_below": lambda cells: cells.append(markdown(TEXT)),
    "markdown_between": lambda cells: cells.insert(-1, markdown(TEXT)),
    "raw": lambda cells: cells.append({"cell_type": "raw", "source": TEXT}),
    "bare_in_code": lambda cells: cells.append(code(TEXT)),
    "comment": in_answer(f"{ANSWER}\n# {TEXT}"),
    "after_the_quotes": in_answer(f"{ANSWER} {TEXT}"),
    "after_check": lambda cells: cells[-1].update(source=f"{cells[-1]['source']}  # {TEXT}"),
    "other_variable": in_answer(f"resposta = '{TEXT}'\n{ANSWER}"),
    "overwritten": lambda cells: (
        cells.insert(-1, code(f"answer_why = '{TEXT}'")) or cells.append(code("answer_why = ''"))
    ),
    "built_by_code": lambda cells: (
        cells.insert(3, code(f"texto = '{TEXT}'")) or in_answer("answer_why = texto")(cells)
    ),
    "moved": lambda cells: cells.insert(5, markdown(f'answer_why = """{TEXT}"""')),
    "question_end": in_question(lambda text: f"{text}\n\n{TEXT}"),
    "question_same_line": in_question(lambda text: f"{text} {TEXT}"),
    "question_middle": in_question(lambda text: text.replace("Why?", f"Why? {TEXT}")),
    "question_top": in_question(lambda text: f"{TEXT}\n\n{text}"),
    "question_replaced": in_question(lambda _: TEXT),
    "question_deleted": without_question,
    "own_heading": lambda cells: cells.append(markdown(f"## 1. Introdução\n\n{TEXT}")),
    "after_another_check": lambda cells: cells.extend(
        [code('work.check("add", answer_add)'), markdown(TEXT)]
    ),
    "merged": merged,
    "around_the_folded_cell": lambda cells: cells.extend([markdown(TEXT), dict(cells[1])]),
}
BLANK = {
    "untouched": lambda cells: None,
    "empty_cells": lambda cells: cells.extend([code(""), markdown("  \n")]),
    "twice": lambda cells: cells.extend(json.loads(json.dumps(cells))),
    "no_ids": lambda cells: [cell.pop("id") for cell in cells],
    "windows": lambda cells: [cell.update(source=cell["source"].replace("\n", "\r\n")) for cell in cells],
    "remark": lambda cells: cells.insert(0, markdown("Professor, veja o anexo.")),
}
ELSEWHERE = {
    "comment_above": lambda cells: cells.insert(-2, code(f"# Resposta da 4: {TEXT} comment_above")),
    "string_above": lambda cells: cells.insert(-2, code(f'resposta = """{TEXT} string_above"""')),
    "opening": lambda cells: cells[0].update(source=f"{cells[0]['source']}\n\n{TEXT} opening"),
    "above_folded": lambda cells: cells.insert(1, markdown(f"{TEXT} above_folded")),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    need_sandbox()
    room = Classroom(tmp_path_factory.mktemp("quiz"))
    for student, change in (PLACES | BLANK | ELSEWHERE).items():
        book = room.notebook(student)
        *cells, summary = book["cells"]
        change(cells)
        room.hand_in(f"{student}.ipynb", book | {"cells": [*cells, summary]})
    room.hand_in("in_summary.ipynb", edited(room.notebook("in_summary"), "summary()", f"summary()  # {TEXT}"))
    book = room.notebook("both", why="Ver abaixo.")
    room.hand_in("both.ipynb", book | {"cells": [*book["cells"], markdown(TEXT)]})
    book = room.notebook("photo")
    room.hand_in(
        "photo.ipynb",
        book | {"cells": [*book["cells"], markdown(f"![a](data:image/png;base64,{'A' * 10**6})")]},
    )
    room.rows = {row["student"]: row for row in room.grade()}
    room.shown = {row["student"]: row["answer"] for row in sheet_rows(room.results / "marks.xlsx")}
    return room


@pytest.mark.parametrize("student", [*PLACES, "in_summary"])
def test_text_is_found_wherever_it_was_typed(room, student):
    assert room.rows[student]["status"] == "unmarked" and room.shown[student].count(TEXT) == 1
    assert "Your answer is" not in room.shown[student] and TEXT in room.feedback(student)


@pytest.mark.parametrize("student", BLANK)
def test_blank_means_that_nothing_was_added(room, student):
    assert (room.rows[student]["status"], room.rows[student]["why"]) == ("graded", "0")


@pytest.mark.parametrize("student", ELSEWHERE)
def test_prose_in_another_place_is_shown_when_the_answer_is_blank(room, student):
    assert f"{student} why" in room.page("report.html") and f"{TEXT} {student}" in room.page("written.html")


def test_a_pointer_and_the_text_that_it_points_to_are_both_shown(room):
    assert room.shown["both"] == f"Ver abaixo.\n\n{TEXT}"
    assert "a picture" in room.shown["photo"] and len(room.shown["photo"]) < 100
    assert "veja o anexo" in room.page("written.html") and "remark why" in room.page("report.html")


def test_in_format_1_a_mark_keeps_its_points_and_the_rest_of_the_text_is_pointed_out(tmp_path, capsys):
    need_sandbox()
    folder = shutil.copytree(Path(__file__).with_name("stored") / "format1", tmp_path / "old")
    book = json.loads((folder / "submissions" / "right.ipynb").read_bytes())
    (folder / "submissions" / "right.ipynb").write_text(
        json.dumps(book | {"cells": [*book["cells"], markdown(TEXT)]})
    )
    blank = edited(json.loads((folder / "handout.ipynb").read_bytes()), 'STUDENT = ""', 'STUDENT = "3"')
    (folder / "submissions" / "blank.ipynb").write_text(json.dumps(blank))
    assert dmlib("grade", folder / "key.json", folder / "submissions", "--out", folder / "results") == 0
    assert [row["total"] for row in read_grades(folder / "results")] == ["8.5", "4", "0"]
    said = capsys.readouterr().out
    assert "Your marks still count: 001 balanced_training." in said and not re.search("003 [a-z]", said)
