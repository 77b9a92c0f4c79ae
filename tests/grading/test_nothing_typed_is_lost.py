"""What the instructor typed survives a regrade, a second run and a slip, and feedback agrees with it."""

import subprocess
import sys
import time

import pytest
from openpyxl import load_workbook

from dmlib.grading.assignment.key import Key
from tests.grading.classroom import QUIZ, dmlib, fill, read_grades, saved, sheet_rows, summary
from tests.support import ROOT


def copy_row(path, **changes):
    """Copy a sheet's first row to its end, and change some of the copy's cells."""
    row = sheet_rows(path)[0] | changes
    book = load_workbook(path)
    book.active.append(list(row.values()))
    book.save(path)
    return path


def test_edited_results_are_kept_and_untouched_ones_are_not(room, capsys):
    room.hand_in("1.ipynb", room.notebook("1"))
    room.grade()
    room.hand_in("2.ipynb", room.notebook("2"))
    room.grade()
    assert not (room.results / "kept").exists()
    fill(room.results / "grades.xlsx", "reason", {"1": "Falar com a aluna."})
    for name in ("grades.csv", "report.html", "feedback/1.html", "feedback/2.html"):
        saved(room.results / name, f"My notes in {name}")
    (room.submissions / "2.ipynb").unlink()
    assert summary(room.grade(), "total") == [("1", "graded", "3")]
    assert sheet_rows(room.results / "kept" / "grades.xlsx")[0]["reason"] == "Falar com a aluna."
    assert (
        room.page("kept/2.html") == "My notes in feedback/2.html"
        and "report.html. To change" in capsys.readouterr().out
    )
    saved(room.results / "grades.csv", "More notes")
    room.grade()
    assert (room.page("kept/grades.csv"), room.page("kept/grades-2.csv")) == (
        "My notes in grades.csv",
        "More notes",
    )


@pytest.mark.parametrize("name", ["final.xlsx", "final.csv"])
def test_an_edited_gradebook_is_not_overwritten(tmp_path, capsys, name):
    project = saved(tmp_path / "p.csv", "student,report,presentation\n1,7,8\n")
    command = "gradebook", "--project", project, 1, 1, "--out", tmp_path / name
    assert dmlib(*command) == 0 and dmlib(*command, "--scale", 100) == 0
    if name.endswith("xlsx"):
        fill(tmp_path / name, "final", {"1": 80})
    else:
        saved(tmp_path / name, (tmp_path / name).read_text().replace("75", "80"))
    typed = (tmp_path / name).read_bytes()
    assert dmlib(*command) == 1 and (tmp_path / name).read_bytes() == typed
    assert "may have been edited" in capsys.readouterr().err


def test_an_edited_deck_is_kept(tmp_path):
    command = "slides", ROOT / "lessons" / "aula01_naive_bayes.ipynb", "--out", tmp_path
    assert dmlib(*command) == 0
    deck = saved(tmp_path / "aula01_naive_bayes.slides.html", "Mine")
    assert dmlib(*command) == 0 and (tmp_path / "kept" / deck.name).read_text() == "Mine"


def test_a_second_run_on_one_folder_refuses(room, tmp_path, capsys):
    room.hand_in("1.ipynb", room.notebook("1", why="Text.", before="import time; time.sleep(2)"))
    marks = saved(tmp_path / "m.csv", "student,exercise,points\n1,why,2\n")
    with subprocess.Popen([sys.executable, "-m", "dmlib.cli", *room.command("--marks", marks)]) as first:
        while not (room.results / ".lock").exists():
            time.sleep(0.02)
        time.sleep(0.1)
        assert dmlib(*room.command()) == 1 and "Another dmlib grade" in capsys.readouterr().err
    assert first.returncode == 0 and room.grade()[0]["total"] == "5"


def test_no_option_given_twice_is_dropped(tmp_path, capsys):
    other = saved(tmp_path / "other.py", QUIZ.read_text() + "EXERCISES = EXERCISES[:1]\n")
    other.write_text(other.read_text().replace('name="add"', 'name="add_again"'))
    options = (
        "--exercises",
        QUIZ,
        "--exercises",
        other,
        "--only",
        "why",
        "--only",
        "add_again",
        "--variants",
        1,
    )
    assert dmlib("assign", *options, "--out", tmp_path) == 0
    assert [task.name for task in Key.load(tmp_path / "key.json").tasks] == ["why", "add_again"]
    with pytest.raises(SystemExit):
        dmlib("grade", "key.json", "in", "--out", tmp_path, "--roster", "a.csv", "--roster", "b.csv")
    assert "--roster can be given only once" in capsys.readouterr().err


def test_a_sheet_that_was_open_during_a_regrade_hides_no_late_student(room):
    room.hand_in("1.ipynb", room.notebook("1", why="Early."))
    room.hand_in("a.pdf", b"%PDF")
    room.grade()
    opened = {path: path.read_bytes() for path in (room.results / "marks.xlsx", room.results / "review.xlsx")}
    room.hand_in("2.ipynb", room.notebook("2", why="Late."))
    room.hand_in("b.pdf", b"%PDF-1")
    room.grade()
    for path, content in opened.items():
        path.write_bytes(content)
    marks, review = fill(room.results / "marks.xlsx", "points", {"1": 2}), room.results / "review.xlsx"
    room.grade("--marks", marks, "--review", fill(review, "decision", {"a.pdf": "ignore"}))
    assert [row["answer"] for row in sheet_rows(room.results / "marks-2.xlsx")] == ["Late."]
    assert [row["file"] for row in sheet_rows(room.results / "review-2.xlsx")] == ["b.pdf"]


def test_a_copied_row_counts_and_feedback_agrees_with_the_mark(room):
    room.hand_in("1.ipynb", room.notebook("1", add="answer_add = 1", why="Text."))
    room.hand_in("2.ipynb", room.notebook("2", add="answer_add = ..."))
    room.hand_in("3.ipynb", room.notebook("3"))
    room.hand_in("a.pdf", b"%PDF")
    room.grade()
    marks = fill(room.results / "marks.xlsx", "points", {"1": 2})
    copy_row(marks, exercise="add", points=1, comment="Certo no papel.")
    copy_row(marks, student="2", exercise="add", points=1)
    copy_row(marks, student="2", exercise="mean", points=0)
    review = copy_row(room.results / "review.xlsx", file="3.ipynb", decision="33")
    room.grade("--marks", marks, "--review", review)
    assert summary(read_grades(room.results), "total")[1:] == [
        ("1", "graded", "5"),
        ("2", "graded", "2"),
        ("33", "graded", "3"),
    ]
    first, second = room.feedback("1").split("<section"), room.feedback("2").split("<section")
    assert "1/1" in first[1] and "Certo no papel." in first[1] and "✘" not in first[1]
    assert "instructor set" in second[1] and "No answer" not in second[1]
    assert "instructor set" in second[3] and "✔" not in second[3]
