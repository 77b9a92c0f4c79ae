"""An instructor's evening: the platform's zip, the roster, the marks, and grading again."""

import signal
import subprocess
import sys
import time
import zipfile

import pytest
from openpyxl import load_workbook

from tests.grading.classroom import Classroom, dmlib, fill, read_grades, saved, summary, uploaded, zipped

ROSTER = "Turma 2026;\r\n\r\nMatrícula;Nome\r\n"
ROSTER += "0011;João da Conceição\r\n0022;Maria Sá\r\n0033;Ana Reis\r\n0044;Rui Luz\r\n"


def test_a_moodle_round_from_the_zip_to_the_worksheet(room, tmp_path, capsys):
    source = zipped(
        tmp_path / "moodle.zip",
        {
            "João Conceição_101_assignsubmission_file/a.ipynb": room.notebook("11", why="Porque sim."),
            "João Conceição_101_assignsubmission_file/dados.csv": "a,b",
            "Maria Sá_102_assignsubmission_file_/a.ipynb": room.notebook(22, add="answer_add = 1"),
            "Ana Reis_103_assignsubmission_file_a.ipynb": room.notebook("333"),
            "__MACOSX/._a.ipynb": "",
            "Maria Sá_102_assignsubmission_file_/.ipynb_checkpoints/a-checkpoint.ipynb": room.notebook(22),
        },
    )
    rows = room.grade("--roster", saved(tmp_path / "turma.csv", ROSTER), source=source)
    assert summary(rows, "auto_points", "total") == [
        ("0011", "unmarked", "3", ""),
        ("0022", "graded", "2", "2"),
        ("0033", "review", "3", ""),
        ("0044", "missing", "", ""),
    ]
    assert "333 is not on the roster" in rows[2]["reason"] and rows[0]["name"] == "João da Conceição"

    marks = fill(room.results / "marks.xlsx", "points", {"0011": "1,5"})
    review = fill(room.results / "review.xlsx", "decision", {rows[2]["file"]: 33})
    typed = marks.read_bytes()
    overrides = saved(tmp_path / "more.csv", "Aluno;Questão;Nota;Comentário\n22;ADD;0,5;Só errou a soma\n")
    header = 'Identificador,"Nome completo",Nota,"Nota máxima","Última modificação (nota)","Comentários de feedback"\n'
    names = "João Conceição", "Maria Sá", "Ana Reis", "Rui Luz"
    lines = "".join(f'Participante{n},{name},,"100,00",-,\n' for n, name in enumerate(names, 101))
    worksheet = saved(tmp_path / "notas.csv", header + lines, "utf-8-sig")
    capsys.readouterr()
    room.grade(
        "--marks", marks, "--marks", overrides, "--review", review, "--worksheet", worksheet, source=source
    )
    assert "Notebooks run: 0" in capsys.readouterr().out
    assert [row[2] for row in uploaded(room)] == ["Nota", "90,00", "50,00", "60,00", ""]
    assert uploaded(room)[2][3:] == [
        "100,00",
        "-",
        "add: 0.5/1 «Só errou a soma»; doubled: 1/1; mean: 1/1; why: 0/2",
    ]

    rows = room.grade(source=source)  # the roster, the marks and the decision are all remembered
    assert [row["total"] for row in rows] == ["4.5", "2.5", "3", ""]
    assert "Só errou a soma" in room.feedback("0022") and marks.read_bytes() == typed
    assert [row[-7].value for row in load_workbook(room.results / "grades.xlsx").active] == [
        "total",
        4.5,
        2.5,
        3,
        None,
    ]


def test_a_canvas_round_keeps_the_late_flag_and_fills_one_column(room, tmp_path, capsys):
    files = {
        "conceiçãojoãoda_7_901_a.ipynb": room.notebook("11"),
        "sámaria_LATE_8_902_a (1).ipynb": room.notebook("22", add="answer_add = 1"),
        "reisana_9_903_a.ipynb": room.notebook("44"),  # a classmate's id
    }
    source = zipped(tmp_path / "submissions.zip", files)
    gradebook = "Student,ID,SIS User ID,Section,Quiz (5),Exam (6),Current Score\n    Points Possible,,,,10.00,20.00,\n"
    gradebook += (
        '"Conceição, João",7,0011,A,,15,1\n"Sá, Maria",8,0022,A,,16,1\n"Reis, Ana",9,0033,A,4.00,17,1\n'
    )
    options = (
        "--roster",
        saved(tmp_path / "turma.csv", ROSTER),
        "--worksheet",
        saved(tmp_path / "g.csv", gradebook),
    )
    assert dmlib(*room.command(*options, source=source)) == 1 and "--column" in capsys.readouterr().err
    rows = room.grade(*options, "--column", "quiz", source=source)
    assert summary(rows, "late") == [
        ("0011", "graded", "no"),
        ("0022", "graded", "yes"),
        ("0033", "review", "no"),
        ("0044", "missing", ""),
    ]
    assert "gives the id 44 to Rui Luz" in rows[2]["reason"]
    assert [row[4:] for row in uploaded(room)] == [["Quiz (5)"], ["10.00"], ["6.00"], ["4.00"], ["4.00"]]


def test_a_mark_stays_with_the_answer_that_was_marked(room, capsys):
    room.hand_in("1.ipynb", room.notebook("1", why="First try."))
    room.grade()
    marks = fill(room.results / "marks.xlsx", "points", {"1": 2})
    typed = marks.read_bytes()
    assert room.grade("--marks", marks)[0]["total"] == "5"
    room.hand_in("1.ipynb", room.notebook("1", why="Something else."))
    assert summary(room.grade("--marks", marks), "total") == [("1", "unmarked", "")]
    assert "no longer count: 1 why" in capsys.readouterr().out and marks.read_bytes() == typed
    assert room.grade("--marks", fill(room.results / "marks-2.xlsx", "points", {"1": 1}))[0]["total"] == "4"


def test_a_written_answer_in_the_wrong_place_still_reaches_the_instructor(room):
    below, inside = room.notebook("1"), room.notebook("2", why="Como texto.")
    below["cells"].append({"cell_type": "markdown", "source": "Em Markdown."})
    inside["cells"][-2]["cell_type"] = "markdown"
    for number, book in enumerate(
        [below, inside, room.notebook("3", why='Um """ a mais.'), room.notebook("4")], 1
    ):
        room.hand_in(f"{number}.ipynb", book)
    assert [row["status"] for row in room.grade()] == ["unmarked", "unmarked", "unmarked", "graded"]
    answers = [row[6].value for row in load_workbook(room.results / "marks.xlsx").active]
    assert answers == ["answer", "Em Markdown.", "Como texto.", 'Um """ a mais.']


def test_a_namesakes_id_is_not_believed(room, tmp_path):
    roster = "id,name\n1,Ana Paula dos Santos\n2,Ana Paula Santos\n3,João Sá\n4,João Sá\n5,Pedro Alves Luz\n"
    room.hand_in("Ana Paula dos Santos_101_assignsubmission_file/a.ipynb", room.notebook("2"))
    room.hand_in("sájoão_103_9_a.ipynb", room.notebook("4"))
    room.hand_in("luzpedro_105_10_a.ipynb", room.notebook(""))
    rows = room.grade("--roster", saved(tmp_path / "r.csv", roster))
    assert [row["status"] for row in rows] == ["review", "missing", "missing", "review", "review"]
    canvas = "Student,ID,SIS User ID,Section,Quiz (5)\nPoints Possible,,,,10\nSá,103,{},A,\n"
    for owner, statuses in [(4, ["missing", "graded"]), (3, ["review", "missing"])]:
        rows = room.grade("--worksheet", saved(tmp_path / "g.csv", canvas.format(owner)))
        assert [row["status"] for row in rows[2:4]] == statuses


def test_late_files_are_added_and_nothing_changes_in_silence(room, tmp_path, capsys):
    source = zipped(tmp_path / "class.zip", {"1.ipynb": room.notebook("11", add="answer_add = 1,5")})
    room.hand_in("2.ipynb", room.notebook("22"))
    room.grade("--roster", saved(tmp_path / "turma.csv", ROSTER), source=source)
    assert (
        "got 0 for their form or for an error, and may deserve a mark from you: 0011 add"
        in capsys.readouterr().out
    )
    room.grade()
    assert "had a file last time, and have none now: 0011" in capsys.readouterr().out
    for points in (1, 0.5):
        marks = saved(tmp_path / "m.csv", f"student,exercise,points\n11,add,{points}\n")
        assert (
            dmlib("grade", room.key_path, source, room.submissions, "--out", room.results, "--marks", marks)
            == 0
        )
    assert "11 add from 1 to 0.5" in capsys.readouterr().out
    assert [row["total"] for row in read_grades(room.results)] == ["2.5", "3", "", ""]


def test_a_bad_mark_names_its_row_and_changes_nothing(room, tmp_path, capsys):
    room.hand_in("1.ipynb", room.notebook("1", why="Text."))
    before = room.grade()
    for row, cause in [
        ("1,why,2.5", "points must be a number from 0 to 2"),
        ("1,why,good", "points must be a number"),
        ("9,why,1", "there is no student '9'"),
        ("1,how,1", "there is no exercise 'how'"),
        ("1,add,1", "an earlier row gives 1 another mark"),
    ]:
        marks = saved(tmp_path / "marks.csv", f"student,exercise,points\n1,add,0\n\n{row}\n")
        assert dmlib(*room.command("--marks", marks)) == 1
        assert f"marks.csv, row 4: {cause}" in capsys.readouterr().err
    assert room.grade() == before


def test_a_decision_settles_a_resubmission_and_a_forgotten_id(room, tmp_path):
    room.hand_in("old.ipynb", room.notebook("1", add="answer_add = 1"))
    room.hand_in("new.ipynb", room.notebook("1"))
    room.hand_in("nameless.ipynb", room.notebook(""))
    room.hand_in("paper.pdf", b"%PDF")
    assert {row["status"] for row in room.grade()} == {"review", "unreadable"}
    decisions = {"old.ipynb": "Ignorar", "nameless.ipynb": "2", "paper.pdf": "3"}
    by_hand = saved(tmp_path / "m.csv", "student,exercise,points\n3,add,1\n3,doubled,0\n3,mean,0\n3,why,1\n")
    rows = room.grade(
        "--review", fill(room.results / "review.xlsx", "decision", decisions), "--marks", by_hand
    )
    assert summary(rows, "total") == [("1", "graded", "3"), ("2", "graded", "3"), ("3", "graded", "2")]
    (room.submissions / "new.ipynb").unlink()
    room.hand_in("old.ipynb", room.notebook("1", why="A third try, under the name that was ignored."))
    assert summary(room.grade("--review", room.results / "review.xlsx"))[0] == ("1", "unmarked")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_grading_keeps_its_finished_work(room, capsys, ending):
    room.hand_in("1.ipynb", room.notebook("1"))
    room.hand_in("2.ipynb", room.notebook("2", before="import time; time.sleep(1.5)"))
    command = [sys.executable, "-m", "dmlib.cli", *room.command("--jobs", "1")]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not list(room.results.glob(".runs/*.json")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(ending)
    assert process.returncode in (130, -signal.SIGTERM) and not (room.results / "grades.csv").exists()
    assert summary(room.grade(), "total") == [("1", "graded", "3"), ("2", "graded", "3")]
    assert "Notebooks run: 1; unchanged since the last time: 1" in capsys.readouterr().out


def test_a_zip_cannot_write_outside_or_follow_links(room, tmp_path):
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = 0o120777 << 16
    files = {
        "../../escaped.ipynb": room.notebook("../../1"),
        link: str(room.key_path),
        "big.ipynb": " " * 21_000_000,
    }
    source = zipped(tmp_path / "odd.zip", files)
    before = set(tmp_path.rglob("*"))
    assert [row["status"] for row in room.grade(source=source)] == ["unreadable", "unreadable", "graded"]
    assert all(path.is_relative_to(room.results) for path in set(tmp_path.rglob("*")) - before)
    assert len(list((room.results / "feedback").iterdir())) == 1


def test_what_cannot_be_graded_is_refused_before_anything_runs(room, tmp_path, capsys, monkeypatch):
    many = zipped(tmp_path / "many.zip", {f"{i}.ipynb": "" for i in range(10_001)})
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as bomb:
        bomb.writestr("a.ipynb", "")
        bomb.infolist()[0].file_size = 5_000_000_000
    cut = saved(tmp_path / "cut.zip", "PK")
    causes = {many: "more than 10000 files", tmp_path / "bomb.zip": "more than 4 GB", cut: "interrupted"}
    for source, cause in (
        causes | {room.submissions: "no files", tmp_path / "nowhere": "No such file"}
    ).items():
        assert dmlib(*room.command(source=source)) == 1 and cause in capsys.readouterr().err
    assert dmlib("grade", room.folder / "handout.ipynb", many, "--out", room.results) == 1
    assert "not a key" in capsys.readouterr().err and not room.results.exists()


def test_without_a_sandbox_grading_is_an_explicit_choice(tmp_path, capsys, monkeypatch):
    room = Classroom(tmp_path / "quiz")
    room.hand_in("1.ipynb", room.notebook("1", add="import os; os._exit(1)"))
    monkeypatch.setenv("PATH", "")
    assert dmlib(*room.command()) == 1 and "--no-sandbox" in capsys.readouterr().err
    assert room.grade("--no-sandbox")[0]["total"] == "2"


def test_results_of_another_assignment_are_not_overwritten(room, tmp_path, capsys):
    room.hand_in("1.ipynb", room.notebook("1"))
    before = room.grade()
    other = Classroom(tmp_path / "other")
    assert dmlib("grade", other.key_path, room.submissions, "--out", room.results) == 1
    assert "another assignment" in capsys.readouterr().err and read_grades(room.results) == before


def test_a_notebook_that_never_stops_crashing_is_not_scored(room):
    room.hand_in("1.ipynb", room.notebook("1", before="import os\n" + "os._exit(1)\n" * 13))
    assert summary(room.grade(), "auto_points", "add") == [("1", "review", "", "")]
