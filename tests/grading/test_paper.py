"""An exam from its key, through paper and the marker's sheet, to feedback; and the key's corrections."""

import re
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from openpyxl import load_workbook

from dmlib.exercises.data import decode
from dmlib.grading.assignment.key import Key
from tests.grading.classroom import QUIZ, dmlib, read_grades, saved, sheet_rows, summary

EXAM = Path(__file__).with_name("exam.py")
ROSTER = "Matrícula;Nome\n01;João <b>Sá\n02;=Ana Reis\n03;Rui Luz\n04;Bia Paz\n"


class Exam:
    def __init__(self, folder, bank=EXAM):
        self.folder, self.key_path, self.sheet = (
            folder,
            folder / "key.json",
            folder / "paper" / "answers.xlsx",
        )
        self.results, self.roster = folder / "results", saved(folder / "turma.csv", ROSTER)
        assert dmlib("assign", "--exercises", bank, "--out", folder, "--variants", 30) == 0
        assert dmlib("paper", self.key_path, "--roster", self.roster, "--out", folder / "paper") == 0
        self.key = Key.load(self.key_path)

    def numbers(self, student):
        """As the student reads them on their page."""
        page = (self.folder / "paper" / "exam.html").read_text(encoding="utf-8").split(f"id {student} ")[1]
        a, b = map(int, re.search(r"ratio of (\d+) and (\d+)", page).groups())
        return a, b, {word: letter for letter, word in re.findall(r"<strong>(\w)\.</strong> (\w+)", page)[:3]}

    def type(self, student, column, *values):
        book = load_workbook(self.sheet)
        header = [cell.value for cell in book.active[1]]
        for row, value in zip((row for row in book.active if row[0].value == student), values, strict=False):
            row[header.index(column)].value = value
        book.save(self.sheet)

    def answer_rightly(self, *students):
        for student in students:
            a, b, letters = self.numbers(student)
            self.type(student, "answer", a + b, f"{a}/{b}", letters["seven"])
            self.type(student, "points", None, None, None, 2)

    def grade(self):
        assert dmlib("grade", self.key_path, self.sheet) == 0
        return read_grades(self.results)

    def feedback(self, student):
        return (self.results / "feedback" / f"{student}.html").read_text(encoding="utf-8")


@pytest.fixture
def exam(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no sandbox is needed where no notebook runs
    return Exam(tmp_path)


def test_typed_answers_are_scored_and_typed_points_count(exam):
    exam.answer_rightly("01")
    a, b, letters = exam.numbers("02")
    exam.type("02", "answer", str(a + b), f"{b / a:.3f}".replace(".", ","), letters["two"].lower())
    exam.type("02", "points", None, None, None, "0,5")
    exam.type("03", "points", 1.5, None, 0)
    assert summary(exam.grade(), "pair", "odd", "total") == [
        ("01", "graded", "2", "1", "5"),
        ("02", "graded", "1", "0", "1.5"),
        ("03", "unmarked", "1.5", "0", ""),
        ("04", "missing", "", "", ""),
    ]
    assert "Partly right" in exam.feedback("02") and "Two is even." in exam.feedback("02")
    a, b, _ = exam.numbers("03")
    assert f"ratio of {a} and {b}" in exam.feedback("03") and f"{a / b:.3f}".rstrip("0") in exam.feedback(
        "03"
    )
    exam.type("03", "answer", "-", f"{a / b:.3f}")
    exam.type("03", "points", None, None, 0, 0)  # the points of the first exercise are withdrawn
    assert dmlib("grade", exam.results) == 0 and read_grades(exam.results)[2]["total"] == "1"


def test_the_marker_has_each_students_answers_and_usual_wrong_values(exam):
    table = (exam.folder / "paper" / "answer_table.html").read_text(encoding="utf-8")
    printed = (exam.folder / "paper" / "exam.html").read_text(encoding="utf-8")
    a, b, _ = exam.numbers("03")
    own = table.split("Rui Luz")[1].split("</section>")[0]
    assert f"<b>{a + b}</b>" in own and f"{round(b / a, 3)}&nbsp;" in own
    assert "<b>Sá" not in table + printed and "is even" not in printed and "Because" not in printed
    assert {cell.data_type for row in load_workbook(exam.sheet).active for cell in row} <= {"s", "n"}


@pytest.mark.parametrize(
    ("column", "values", "cause"),
    [
        ("answer", ["12x"], "row 2: '12x' cannot be read"),
        ("answer", [1, datetime(2027, 4, 1)], "row 3: the spreadsheet turned the answer into a date"),
        ("answer", [1, 1, "Z"], "row 4: 'Z' cannot be read. Expected the letter"),
        ("answer", [None, None, None, 2], "row 5: this exercise is marked by you"),
        ("points", [1, 1], "row 3: give the points of a whole exercise on its first row"),
        ("points", [3], "row 2: points must be a number from 0 to 2"),
        ("exam", ["k0000000"], "row 2: this sheet is for the exam k0000000"),
    ],
)
def test_a_slip_in_the_sheet_names_its_row(exam, capsys, column, values, cause):
    exam.type("01", column, *values)
    assert dmlib("grade", exam.key_path, exam.sheet) == 1 and cause in capsys.readouterr().err


def test_a_skipped_box_is_not_a_zero(exam, capsys):
    exam.answer_rightly("01")
    exam.type("01", "answer", None)
    assert summary(exam.grade(), "pair")[0] == ("01", "unmarked", "") and "01 pair" in capsys.readouterr().out


def test_paper_replaces_no_file_and_refuses_what_needs_a_computer(exam, tmp_path, capsys):
    assert dmlib("paper", exam.key_path, "--roster", exam.roster, "--out", exam.sheet.parent) == 1
    assert (
        dmlib("assign", "aula01", "--only", 1, "beat_the_prior", "--variants", 1, "--out", tmp_path / "a")
        == 0
    )
    assert dmlib("paper", tmp_path / "a" / "key.json", "--roster", exam.roster, "--out", tmp_path / "b") == 1
    assert "--only reverse_the_tree" in capsys.readouterr().err and not (tmp_path / "b").exists()


def test_a_key_of_format_1_stays_all_or_nothing_on_paper(tmp_path):
    old = Key.load(Path(__file__).with_name("stored") / "format1" / "key.json")
    products = old.variant("1", "flight_products").expected
    rows = f"1;flight_products;no;{products['no']};\n1;flight_products;yes;9;\n"
    sheet = saved(tmp_path / "a.csv", "student;exercise;part;answer;points\n" + rows)
    old.save(tmp_path / "key.json")
    assert dmlib("grade", tmp_path / "key.json", sheet) == 0
    assert read_grades(tmp_path / "results")[0]["flight_products"] == "0"


def test_a_wrong_key_is_pointed_out_and_amended_on_the_same_data(tmp_path, capsys):
    wrong = saved(
        tmp_path / "wrong.py",
        EXAM.read_text().replace('"ratio": data.a / data.b', '"ratio": data.a / data.b / 2'),
    )
    exam = Exam(tmp_path, wrong)
    exam.answer_rightly("01", "02", "03")
    assert [row["pair"] for row in exam.grade()] == ["1", "1", "1", ""]
    assert (
        "In pair, 3 of 3 answers are wrong in the same way. For ratio, these students gave about 2 times"
        in capsys.readouterr().out
    )
    before = exam.key_path.read_bytes()
    assert dmlib("amend", exam.key_path, "--exercises", EXAM) == 0
    assert "pair: the answer changed in 30 of 30 variants" in capsys.readouterr().out
    assert (tmp_path / "key-before-amendment-1.json").read_bytes() == before
    amended = Key.load(exam.key_path)
    assert amended.pack == exam.key.pack and [v.data for v in amended.pools["odd"]] == [
        v.data for v in exam.key.pools["odd"]
    ]
    assert dmlib("gradebook", "--assignment", tmp_path, 1, "--out", tmp_path / "f.csv") == 1
    assert "key.json has changed since the last grading" in capsys.readouterr().err
    assert [row["total"] for row in exam.grade()] == ["5", "5", "5", ""]
    exam.type("03", "points", 0)
    assert dmlib("gradebook", "--sheet", tmp_path, 1, "--out", tmp_path / "f.csv") == 1
    assert exam.grade()[2]["total"] == "3" and "still hold: 03 pair" in capsys.readouterr().out
    assert dmlib("gradebook", "--sheet", tmp_path, 1, "--missing-is-zero", "--out", tmp_path / "f.csv") == 0
    assert pd.read_csv(tmp_path / "f.csv")["final"].tolist() == [10, 10, 6, 0]
    assert (
        dmlib("amend", exam.key_path, "--exercises", EXAM) == 0
        and "Nothing changed" in capsys.readouterr().out
    )


def test_an_annulled_exercise_gives_its_points_to_all_who_handed_in(exam, capsys):
    for student in ("01", "02", "03"):
        a, b, _ = exam.numbers(student)
        exam.type(student, "answer", (a + b) * 10 ** int(student), 7 ** (2 * int(student)), "-")
        exam.type(student, "points", None, None, None, 0)
    exam.type("03", "points", 0.5)
    exam.grade()
    assert "Nobody got pair right" in capsys.readouterr().out
    assert (
        dmlib("amend", exam.key_path, "--annul", "nothing") == 1
        and dmlib("amend", exam.key_path, "--annul", "pair") == 0
    )
    assert summary(exam.grade(), "total") == [(s, "graded", "2") for s in ("01", "02", "03")] + [
        ("04", "missing", "")
    ]
    assert "was annulled" in exam.feedback("01")


def test_a_change_of_form_cannot_be_amended(exam, tmp_path, capsys):
    other = saved(tmp_path / "other.py", EXAM.read_text().replace('"sum"', '"total"'))
    before = exam.key_path.read_bytes()
    assert (
        dmlib("amend", exam.key_path, "--exercises", other) == 1
        and "only be annulled" in capsys.readouterr().err
    )
    assert exam.key_path.read_bytes() == before


def test_an_amended_function_is_tested_on_the_same_calls(tmp_path):
    wrong = saved(tmp_path / "wrong.py", QUIZ.read_text().replace("[2 * value for", "[3 * value for"))
    assert dmlib("assign", "--exercises", wrong, "--variants", 1, "--out", tmp_path) == 0
    calls = Key.load(tmp_path / "key.json").pools["doubled"][0].calls()
    assert dmlib("amend", tmp_path / "key.json", "--exercises", QUIZ) == 0
    assert Key.load(tmp_path / "key.json").pools["doubled"][0].expected == [
        [2 * v for v in values] for (values,) in calls
    ]


def test_lessons_and_banks_mix_and_a_bank_imports_the_file_beside_it(tmp_path):
    banks = []
    for name, offset in [("a", 1), ("b", 2)]:
        (tmp_path / name).mkdir()
        saved(tmp_path / name / "helper.py", f"def answer(data):\n    return {offset}\n")
        source = "from helper import answer\nfrom dmlib.exercises import ByHand, Whole\n"
        source += 'EXERCISES = [ByHand(name="own", title="", statement="", solution=answer, form=Whole())]\n'
        banks += ["--exercises", saved(tmp_path / name / f"bank {name}.py", source)]
    only = "--only", 1, "weld_gains", "bank_a_own", "bank_b_own"
    options = "--points", "weld_gains=4", "1=0,5", "--variants", 1, "--out", tmp_path
    assert dmlib("assign", "aula01", "aula99", *banks, *options) == 1
    assert dmlib("assign", "aula01", "aula03", *banks, *only, *options) == 0
    key = Key.load(tmp_path / "key.json")
    assert [task.points for task in key.tasks] == [0.5, 4, 1, 1] and key.title.startswith(
        "Naive Bayes; Decision"
    )
    assert [key.pools[name][0].expected for name in ("bank_a_own", "bank_b_own")] == [1, 2]


def test_a_quiz_has_a_question_for_each_variant_and_lists_what_it_left_out(exam, tmp_path, capsys):
    assert dmlib("quiz", exam.key_path, "--out", tmp_path / "q.xml") == 0
    assert (
        "Left out why" in capsys.readouterr().out
        and dmlib("quiz", exam.key_path, "--out", tmp_path / "q.xml") == 1
    )
    questions = list(ElementTree.parse(tmp_path / "q.xml").getroot())
    assert [q.findtext("category/text") for q in questions if q.get("type") == "category"] == [
        "$course$/top/Exam/pair",
        "$course$/top/Exam/odd",
    ]
    distinct = dict.fromkeys(tuple(decode(variant.data).values()) for variant in exam.key.pools["pair"])
    named = [question for question in questions if (question.findtext("name/text") or "").startswith("pair")]
    for question, (a, b) in zip(named, distinct, strict=True):
        feedback = r"Turn b/a over: \#1 &#126; &amp;lt;b&amp;gt;."
        ratio = f"{{1:NUMERICAL:={a / b:.12g}:0.000999~%0%{b / a:.12g}:0.000999#{feedback}}}"
        text = question.findtext("questiontext/text")
        assert f"{{1:NUMERICAL:={a + b}:0}}" in text and ratio in text and f"of {a} and {b}" in text
        assert str(a + b) in question.findtext("generalfeedback/text")
    text = questions[-1].findtext("questiontext/text")
    letters = {word: letter for letter, word in re.findall(r"<strong>(\w)\.</strong> (\w+)", text)}
    assert f"={letters['seven']}" in text and f"%0%{letters['ten']}#Ten is even." in text


def test_the_blank_sheet_has_a_row_for_each_box(exam):
    rows = [
        (row["exercise"], row["part"], row["out of"])
        for row in sheet_rows(exam.sheet)
        if row["student"] == "02"
    ]
    assert rows == [
        ("pair", "sum", 2),
        ("pair", "ratio", None),
        ("odd", "answer", 1),
        ("why", "give points", 2),
    ]


def test_all_slips_are_listed_at_once_and_a_thousands_mark_is_no_zero(exam, tmp_path, capsys):
    student = next(str(n) for n in range(100) if exam.key.variant(n, "pair").expected["sum"] > 1000)
    grouped = f"{exam.key.variant(student, 'pair').expected['sum']:,}"
    rows = f"{student};pair;sum;{grouped.replace(',', '.')};\n{student};pair;ratio;-;\n{student};odd;answer;sete;\n"
    assert (
        dmlib(
            "grade", exam.key_path, saved(tmp_path / "a.csv", "student;exercise;part;answer;points\n" + rows)
        )
        == 1
    )
    assert re.search("row 2: .*thousands mark.*\n.*row 4: ", capsys.readouterr().err)


def test_namesakes_are_told_apart_by_their_emails_in_the_final_marks(tmp_path):
    roster = saved(
        tmp_path / "r.csv", "id,name,email\n1,Ana Silva,a@example.invalid\n2,Ana Silva,b@example.invalid\n"
    )
    rows = "Participant 7,Ana Silva,b@example.invalid,,10\nParticipant 8,Ana Silva,a@example.invalid,,10\n"
    worksheet = saved(tmp_path / "w.csv", "Identifier,Full name,Email address,Grade,Maximum grade\n" + rows)
    options = "--sheet", saved(tmp_path / "m.csv", "id,nota\n1,4\n2,9\n"), 1, "--worksheet", worksheet
    assert dmlib("gradebook", *options, "--roster", roster, "--out", tmp_path / "f.csv") == 0
    assert pd.read_csv(tmp_path / "f-upload.csv")["Grade"].tolist() == [9, 4]
