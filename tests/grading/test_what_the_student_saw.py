"""Notebooks that were really run, in which the grader's run differs from the student's."""

import pytest

from dmlib.exercises import Handout
from dmlib.exercises.receipts import MEDIA_TYPE
from dmlib.grading.assignment.handouts import handout, notebook_text
from dmlib.grading.assignment.key import Key
from dmlib.grading.demo import right_answers
from tests.grading.classroom import (
    RIGHT,
    Classroom,
    code,
    dmlib,
    edited,
    fill,
    in_jupyter,
    markdown,
    need_sandbox,
    place_of,
    read_grades,
    sheet_rows,
)

ADD = RIGHT["answer_add = ..."]
GIVEN_ID = 'work = Handout(globals().get("PACK"), STUDENT)'


def total(room, student):
    data = Handout(room.key.pack, student).data("add")
    return data.a + data.b


def cleared(book):
    return book | {"cells": [cell | {"outputs": [], "execution_count": None} for cell in book["cells"]]}


def texts(book):
    outputs = [output for cell in book["cells"] for output in cell.get("outputs", [])]
    return " ".join(
        "".join(output.get("text") or output.get("data", {}).get("text/plain", "")) for output in outputs
    )


def with_other_numbers(room, student, first):
    """An id whose first exercise has other numbers."""
    return next(
        str(other) for other in range(first, first + 99) if total(room, other) != total(room, student)
    )


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    need_sandbox()
    room = Classroom(tmp_path_factory.mktemp("quiz"))
    home = room.folder / "home"
    home.mkdir()
    (home / "one.txt").write_text("1")
    (home / "mine.py").write_text("def twice(values):\n    return [2 * v for v in values]\n")

    own_file = room.notebook("file", add=f"{ADD} * int(open('one.txt').read())")
    room.hand_in("file.ipynb", own_file := in_jupyter(own_file, home))
    room.own_file = own_file
    room.hand_in(
        "module.ipynb",
        in_jupyter(room.notebook("module", doubled="import mine; return mine.twice(values)"), home),
    )
    right = in_jupyter(room.notebook("right", why="Porque sim."), home)

    def as_student(student, add=None, **changes):
        """A notebook with the outputs that a kernel saves for right answers, without starting one for each."""
        book = room.notebook(student, add=add, **changes)
        (output,) = right["cells"][place_of(right, "answer_add =")]["outputs"]
        receipt = output["data"][MEDIA_TYPE] | {"student": student, "value": total(room, student)}
        book["cells"][place_of(book, "answer_add =")]["outputs"] = [output | {"data": {MEDIA_TYPE: receipt}}]
        return book

    room.hand_in("right.ipynb", right)
    room.hand_in("slow.ipynb", as_student("slow", "answer_add = next(x for x in iter(int, 1) if x)"))
    room.hand_in(
        "package.ipynb", as_student("package", "import sympy_absent\nanswer_add = sympy_absent.total")
    )
    room.hand_in("changed.ipynb", as_student("changed", "answer_add = 5"))
    room.hand_in(
        "asked.ipynb", edited(as_student("asked"), "STUDENT = 'asked'", "STUDENT = input('Matrícula: ')")
    )
    book = as_student("folded")
    del book["cells"][1]
    room.hand_in("folded.ipynb", book)
    book = as_student("forged", "answer_add = ...")
    receipt = book["cells"][place_of(book, "answer_add =")]["outputs"][0]["data"][MEDIA_TYPE]
    forged = [
        receipt | {"value": {"__eq__": True}},
        receipt | {"time": "now"},
        receipt | {"assignment": "other"},
        {},
    ]
    book["cells"][place_of(book, "answer_add =")]["outputs"] = [{"data": {MEDIA_TYPE: r}} for r in forged] + [
        7
    ]
    room.hand_in("forged.ipynb", book)

    room.hand_in("cleared.ipynb", cleared(room.notebook("cleared")))
    room.hand_in(
        "direct.ipynb",
        edited(
            room.notebook("direct", add="answer_add = ..."), '"add", answer_add', '"add", data_1.a + data_1.b'
        ),
    )
    room.hand_in(
        "renamed.ipynb",
        edited(edited(room.notebook("renamed"), "def doubled", "def dobro"), '", doubled)', '", dobro)'),
    )
    book = room.notebook("later")
    book["cells"].insert(place_of(book, "answer_mean ="), code("answer_add = 1"))
    room.hand_in("later.ipynb", book)
    book = room.notebook("above", add="answer_add = early")
    book["cells"].insert(3, code("early = data_1.a + data_1.b\nmean = data_3.table['x'].mean()"))
    room.hand_in("above.ipynb", edited(book, RIGHT["answer_mean = ..."], "answer_mean = mean"))

    room.hand_in("comma.ipynb", room.notebook("comma", add='answer_add = {"a": 0,091}'))
    room.hand_in("names.ipynb", room.notebook("names", add="answer_add = [C, D]"))
    room.hand_in("misspelt.ipynb", room.notebook("misspelt", add="anwser_add = 12"))
    book = room.notebook("prose", add="answer_add = ...")
    book["cells"].insert(place_of(book, "answer_add ="), markdown("Resposta: 12"))
    room.hand_in("prose.ipynb", book)
    room.hand_in("blank.ipynb", room.notebook("blank", add="answer_add = ..."))

    room.hand_in(
        "bare.ipynb", edited(room.notebook("x", add=f"answer_add = {total(room, 12339)}"), "'x'", "12345-6")
    )
    book = room.notebook("776", add=f"answer_add = {total(room, 777)}")
    room.hand_in("literal.ipynb", edited(book, GIVEN_ID, 'work = Handout(PACK, "777")'))
    book = room.notebook("", add=f"answer_add = {total(room, 888)}")
    room.hand_in(
        "own_name.ipynb",
        edited(book, GIVEN_ID, 'ra = "888"\nwork = Handout(PACK, ra)'),
    )
    room.rows = {row["file"].removesuffix(".ipynb"): row for row in room.grade("--timeout", 2)}
    return room


@pytest.mark.parametrize(
    "student",
    ["file", "slow", "package", "asked", "folded", "cleared", "direct", "renamed", "above", "own_name"],
)
def test_the_student_gets_the_points_for_what_they_saw(room, student):
    assert (room.rows[student]["status"], room.rows[student]["total"]) == ("graded", "3")


def test_check_shows_the_id_and_the_value_and_saves_both(room):
    assert f"For the id file, the answer read is {total(room, 'file')}." in texts(room.own_file)
    (output,) = room.own_file["cells"][place_of(room.own_file, "answer_add =")]["outputs"]
    assert output["data"][MEDIA_TYPE].items() >= {"student": "file", "value": total(room, "file")}.items()
    assert "FileNotFoundError" in room.feedback("file") and "marked the value" in room.feedback("file")


@pytest.mark.parametrize(
    ("student", "exercise"), [("changed", "add"), ("later", "add"), ("module", "doubled")]
)
def test_where_the_two_differ_the_total_is_not_final(room, student, exercise):
    row = room.rows[student]
    assert (row["status"], row[exercise], row["total"]) == ("unmarked", "", "") and exercise in row["reason"]
    assert "will decide" in room.feedback(student) and "Not right" not in room.feedback(student)


def test_the_instructor_is_shown_both_values(room):
    (row,) = [row for row in sheet_rows(room.results / "marks.xlsx") if row["student"] == "changed"]
    for text in (row["answer"], room.page("written.html")):
        assert (
            f"saw {total(room, 'changed')}, which earns 1 of 1" in text
            and "gives 5, which earns 0 of 1" in text
        )


def test_a_saved_output_is_read_like_any_answer(room):
    assert (room.rows["forged"]["add"], room.rows["forged"]["status"]) == ("0", "graded")


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("comma", "decimal comma"),
        ("names", "name &#39;C&#39; is not"),
        ("misspelt", "NameError"),
        ("prose", "Resposta: 12"),
    ],
)
def test_a_failed_answer_does_not_pass_for_blank(room, student, cause):
    card = room.feedback(student).split("<section")[1]
    assert room.rows[student]["add"] == "0" and cause in card and "No answer was found" not in card
    assert f"{student} add" in room.page("report.html") and cause in room.page("report.html")


def test_a_blank_answer_is_blank(room):
    assert "No answer was found" in room.feedback("blank") and "blank add" not in room.page("report.html")


@pytest.mark.parametrize(("file", "typed", "used"), [("bare", "12345-6", "12339"), ("literal", "776", "777")])
def test_an_id_in_doubt_is_graded_on_the_numbers_seen_and_reviewed(room, file, typed, used):
    row = room.rows[file]
    assert (row["status"], row["auto_points"], row["student"]) == ("review", "3", typed) and used in row[
        "reason"
    ]


def test_a_decision_keeps_the_numbers_seen_and_a_mark_settles_a_doubt(room, tmp_path):
    copy = {name: tmp_path / name for name in ("review.xlsx", "marks.xlsx")}
    for name, path in copy.items():
        path.write_bytes((room.results / name).read_bytes())
    fill(copy["review.xlsx"], "decision", {"bare.ipynb": "12345-6"})
    fill(copy["marks.xlsx"], "points", {"changed": 1})
    files = [room.submissions / "bare.ipynb", room.submissions / "changed.ipynb"]
    options = "--review", copy["review.xlsx"], "--marks", copy["marks.xlsx"]
    assert dmlib("grade", room.key_path, *files, "--out", tmp_path / "results", *options) == 0
    assert [row["total"] for row in read_grades(tmp_path / "results")] == ["3", "3"]


def test_an_id_corrected_after_answering_is_said_to_both(tmp_path, capsys):
    need_sandbox()
    room = Classroom(tmp_path / "quiz")
    second, third = with_other_numbers(room, "100", 200), with_other_numbers(room, "100", 300)
    first = in_jupyter(room.notebook("100", add=f"answer_add = {total(room, '100')}"), tmp_path)
    assert "same answer" not in texts(first)
    again = in_jupyter(edited(first, "'100'", repr(second)), tmp_path)  # Restart Kernel and Run All Cells
    assert "were checked with the id 100" in texts(again) and "same answer with the id 100" in texts(again)
    room.hand_in("run_again.ipynb", again)
    room.hand_in("not_run.ipynb", edited(first, "'100'", repr(third)))
    assert [(row["status"], row["add"], row["mean"]) for row in room.grade()] == [("unmarked", "", "1")] * 2
    assert (
        f"changed their id after answering. The earlier id is in brackets: {second} (100), {third} (100)"
        in (capsys.readouterr().out)
    )


def test_a_corrected_id_is_noticed_even_with_no_outputs(tmp_path, capsys):
    need_sandbox()
    assert dmlib("assign", "aula01", "--only", 1, 2, 3, 4, "--variants", 60, "--out", tmp_path) == 0
    key = Key.load(tmp_path / "key.json")
    # A pair of ids, one swap apart, that share no variant.
    typed, meant = next(
        pair
        for pair in ((f"{n}12", f"{n}21") for n in range(20, 99))
        if all(a is not b for a, b in zip(*(key.variants(one).values() for one in pair), strict=True))
    )
    (tmp_path / "a.ipynb").write_text(
        notebook_text(handout(key, meant, right_answers(key, typed))), encoding="utf-8"
    )
    assert dmlib("grade", tmp_path / "key.json", tmp_path / "a.ipynb", "--out", tmp_path / "results") == 0
    assert f"{meant} ({typed})" in capsys.readouterr().out
