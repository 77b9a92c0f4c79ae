"""Teams, late work, short commands, work that is alike, the project and the final marks."""

import csv
import shutil
from zipfile import ZipFile

import pandas as pd
import pytest
from openpyxl import load_workbook

from dmlib.exercises import Handout
from dmlib.grading.assignment.handouts import handout
from dmlib.grading.assignment.key import Key
from dmlib.grading.demo import right_answers
from dmlib.grading.reports.project import read_project_sheet
from tests.grading.classroom import (
    QUIZ,
    dmlib,
    fill,
    need_sandbox,
    read_grades,
    saved,
    sheet_rows,
    summary,
    uploaded,
    zipped,
)

NAMES = {"11": "João da Conceição", "22": "Maria Sá", "33": "Ana Reis", "44": "Rui Luz"}
ROSTER = "Matrícula;Nome\n" + "".join(f"{student};{name}\n" for student, name in NAMES.items())
SENT = "Enviado para avaliação - {} -  - "


def worksheet(path, statuses=("",) * 4, groups=None):
    header = "Identificador,Nome completo,Status,Nota,Nota máxima,Comentários de feedback" + ",Grupo" * bool(
        groups
    )
    rows = [
        f'Participante{1 + i},{name},"{status if status.startswith("Nenhum") else SENT.format(status)}",,"10,00",'
        + (f",{groups[i]}" if groups else "")
        for i, (name, status) in enumerate(zip(NAMES.values(), statuses, strict=True))
    ]
    return saved(path, "\n".join([header, *rows]), "utf-8")


def moodle_zip(path, books):
    places = {student: 1 + i for i, student in enumerate(NAMES)}
    return zipped(
        path, {f"{NAMES[s]}_{places[s]}_assignsubmission_file/a.ipynb": book for s, book in books.items()}
    )


def last_step(capsys):
    return capsys.readouterr().out.rpartition("\nNext: ")[2]


def test_after_the_first_grading_the_folder_is_enough_and_each_run_says_what_is_next(room, tmp_path, capsys):
    source = moodle_zip(
        room.folder / "class.zip", {"11": room.notebook("11", why="Sim."), "22": room.notebook("")}
    )
    assert dmlib("grade", room.key_path, source, "--roster", saved(tmp_path / "t.csv", ROSTER)) == 0
    assert last_step(capsys).startswith("Type a decision for each file")
    moved = shutil.move(room.folder, tmp_path / "moved")  # the paths are remembered relative to the folder
    results = room.results = tmp_path / "moved" / "results"
    fill(results / "review.xlsx", "decision", {sheet_rows(results / "review.xlsx")[0]["file"]: 22})
    assert dmlib("grade", results) == 0 and "marks.xlsx, save it" in last_step(capsys)
    fill(results / "marks.xlsx", "points", {"11": 2})
    assert dmlib("grade", moved) == 0 and "'Offline grading worksheet' and 'Feedback files'" in last_step(
        capsys
    )
    assert dmlib("grade", results, "--worksheet", worksheet(tmp_path / "w.csv")) == 0
    assert "Permitir a atualização" in last_step(capsys)
    fill(results / "marks.xlsx", "points", {"11": "0,5"})
    assert dmlib("grade", results) == 0 and [row[3] for row in uploaded(room)[1:]] == ["7,00", "6,00", "", ""]
    with ZipFile(results / "feedback.zip") as archive:
        first, second = archive.namelist()
        assert first == "João da Conceição_1_assignsubmission_file_/feedback.html" and second.startswith(
            "Maria Sá_2_"
        )
        assert (
            "3.5 of 5" in (page := archive.read(first).decode()) and "return [v + v for v in values]" in page
        )


def test_a_row_is_taken_in_once_and_can_be_corrected(room, tmp_path, capsys):
    for student in "12":
        room.hand_in(f"{student}.ipynb", room.notebook(student, add="answer_add = 1"))

    def graded(name=None, rows="", header="student,exercise,points,comment"):
        options = ("--marks", saved(tmp_path / name, f"{header}\n{rows}\n")) if name else ()
        return [row["add"] for row in room.grade(*options)]

    assert graded("a.csv", "1,add,0.5,Quase") == ["0.5", "0"]
    assert graded("b.csv", "1,add,0.25", "student,exercise,points") == [
        "0.25",
        "0",
    ] and "Quase" in room.feedback("1")
    assert (
        graded("a.csv", "1,add,0.5,Quase") == ["0.25", "0"]
        and "do not count: 1 add" in capsys.readouterr().out
    )
    assert (
        graded("b.csv", "2,add,0.25,") == ["0.25", "0.25"]
        and "still counts: 1 add" in capsys.readouterr().out
    )
    assert graded("b.csv", "2,add,0.25,\n1,add,,") == ["0", "0.25"]
    room.hand_in("2.ipynb", room.notebook("2"))
    assert (
        graded("b.csv", "2,add,0.25,") == ["0", "1"] and "no longer count: 2 add" in capsys.readouterr().out
    )


def test_an_identical_copy_counts_once_and_an_error_in_a_function_is_listed(room, tmp_path, capsys):
    room.hand_in("a.ipynb", room.notebook("1", doubled="return list(values) / 2"))
    room.hand_in("a (1).ipynb", (room.submissions / "a.ipynb").read_bytes())
    roster = tmp_path / "r.xlsx"
    with pd.ExcelWriter(roster) as book:
        for tab, student in [("Turma A", 1), ("Turma B", 2)]:
            pd.DataFrame({"id": [student], "nome": ["A"]}).to_excel(book, sheet_name=tab, index=False)
    assert summary(room.grade("--roster", roster), "total") == [("1", "graded", "2")]
    said = capsys.readouterr().out
    assert "deserve a mark from you: 1 doubled" in said and "r.xlsx (Turma B)" in said


def test_late_work_is_shown_and_costs_points_only_when_asked(room, tmp_path, capsys):
    source = moodle_zip(tmp_path / "class.zip", {student: room.notebook(student) for student in NAMES})
    statuses = "", "2 dias 3 horas atrasado", "4 minutos 2 segundos atrasado", "9 dias atrasado"
    options = (
        "--roster",
        saved(tmp_path / "t.csv", ROSTER),
        "--worksheet",
        worksheet(tmp_path / "w.csv", statuses),
    )
    rows = room.grade(*options, source=source)
    assert [(r["late"], r["days_late"], r["total"]) for r in rows] == [
        ("no", "0", "3"),
        ("yes", "3", "3"),
        ("yes", "1", "3"),
        ("yes", "9", "3"),
    ]
    assert "No penalty applies: 22 (days: 3)" in capsys.readouterr().out
    assert (
        dmlib(
            "grade",
            room.results,
            "--late-penalty",
            "10%",
            "--extension",
            "022=1",
            "--adjust",
            "11=-0,25 Sem <nome>",
        )
        == 0
    )
    assert dmlib("grade", room.results, "--adjust", "33=9 Monitoria") == 0
    assert [row["total"] for row in read_grades(room.results)] == ["2.75", "2", "5", "0"]
    assert [row[3] for row in uploaded(room)[1:]] == ["5,50", "4,00", "10,00", "0,00"]
    assert uploaded(room)[2][5].endswith("why: 0/2; late: -1") and "Sem &lt;nome&gt;" in room.feedback("11")
    assert all(
        text in room.feedback("22")
        for text in ("2 of 5 points", "Points earned", "Days: 3. Days of extension: 1.")
    )
    for slip in [
        ("--adjust", "11=1"),
        ("--extension", "99=1"),
        ("--extension", "11"),
        ("--late-penalty=-1",),
        ("--late-penalty", 10),
    ]:
        assert dmlib("grade", room.results, *slip) == 1
    moodle_zip(
        source, {student: room.notebook(student, before="pass" * (student == "22")) for student in NAMES}
    )
    assert dmlib("grade", room.results) == 0 and last_step(capsys).startswith(
        "The worksheet is older than the file of 22"
    )
    assert [row["status"] for row in read_grades(room.results)] == ["graded", "unmarked", "graded", "graded"]
    # A worksheet from before a submission cannot say how late that was.
    worksheet(tmp_path / "w.csv", ("Nenhum envio - ", *statuses[1:]))
    assert dmlib("grade", room.results) == 0 and summary(read_grades(room.results), "total")[0] == (
        "11",
        "unmarked",
        "",
    )


def test_canvas_says_that_work_is_late_but_not_by_how_much(room, tmp_path, capsys):
    source = zipped(
        tmp_path / "c.zip",
        {"sámaria_LATE_8_902_a.ipynb": room.notebook("22"), "reisana_9_903_a.ipynb": room.notebook("33")},
    )
    assert summary(room.grade("--late-penalty", "0,5", source=source), "total") == [
        ("22", "unmarked", ""),
        ("33", "graded", "3"),
    ]
    assert "--days-late 22=DAYS" in last_step(capsys)
    assert room.grade("--days-late", "22=2", source=source)[0]["total"] == "2"


@pytest.fixture
def teams(tmp_path):
    need_sandbox()
    assert dmlib("assign", "--exercises", QUIZ, "--teams", "--variants", 50, "--out", tmp_path) == 0
    key = Key.load(tmp_path / "key.json")
    assert Handout(key.pack, "22 e 011").data("add") == Handout(key.pack, ["11", 22]).data("add")
    saved(tmp_path / "t.csv", ROSTER)
    return lambda typed, team: handout(key, typed, right_answers(key, team))


@pytest.mark.parametrize("folders", [["Dupla 1_3", "Dupla 2_1"], ["Maria Sá_2", "Ana Reis_3"]])
def test_a_team_has_one_set_of_numbers_and_is_marked_once(teams, tmp_path, folders):
    books = teams("22, 11", "11+22"), teams("33 44", "33+44")
    source = zipped(
        tmp_path / "z.zip",
        {f"{f}_assignsubmission_file/a.ipynb": b for f, b in zip(folders, books, strict=True)},
    )
    groups = ["Dupla 1", "Dupla 1", "Dupla 2", "Dupla 2"] if "Dupla" in folders[0] else None
    options = "--roster", tmp_path / "t.csv", "--worksheet", worksheet(tmp_path / "w.csv", groups=groups)
    assert dmlib("grade", tmp_path / "key.json", source, *options) == 0
    marks = tmp_path / "results" / "marks.xlsx"
    assert [(row["student"], row["name"]) for row in sheet_rows(marks)][1:] == [
        ("33+44", "Ana Reis, Rui Luz")
    ]
    fill(marks, "points", {"11+22": 2})
    by_member = saved(tmp_path / "m.csv", "student,exercise,points\n44,why,1\n")
    assert (
        dmlib("grade", tmp_path / "results", "--marks", by_member, "--adjust", "44=-1 Faltou à reunião") == 0
    )
    assert [row["total"] for row in read_grades(tmp_path / "results")] == ["5", "5", "4", "3"]
    with (tmp_path / "results" / "upload.csv").open(encoding="utf-8-sig") as file:
        assert [row["Nota"] for row in csv.DictReader(file)] == ["10,00", "10,00", "8,00", "6,00"]
    with ZipFile(tmp_path / "results" / "feedback.zip") as archive:
        told = [name for name in archive.namelist() if "reunião" in archive.read(name).decode()]
        assert len(archive.namelist()) == (2 if groups else 4) and [n[:7] for n in told] == (
            [] if groups else ["Rui Luz"]
        )


def test_a_student_in_two_teams_or_an_outside_sender_is_reviewed(teams, tmp_path):
    books = {"11": teams("11, 22", "11+22"), "33": teams("33, 22", "22+33")}
    assert (
        dmlib(
            "grade",
            tmp_path / "key.json",
            moodle_zip(tmp_path / "z.zip", books),
            "--roster",
            tmp_path / "t.csv",
        )
        == 0
    )
    assert [row["status"] for row in read_grades(tmp_path / "results")] == ["review"] * 4 + ["missing"]
    assert dmlib("grade", tmp_path / "results", moodle_zip(tmp_path / "z.zip", {"44": books["11"]})) == 0
    assert "not among the team's" in read_grades(tmp_path / "results")[0]["reason"]


def test_work_that_is_alike_is_shown_and_changes_no_mark(room, capsys):
    copied = "O modelo usa as proporções da amostra como priori, e por isso marca fraudes demais no uso real do banco."
    texts = {
        "1": copied,
        "2": copied.upper().replace("DO BANCO", "da empresa"),
        "3": "Como a amostra é balanceada, as prioris aprendidas valem meio, quando na verdade a fraude é muito rara.",
        "4": "Não sei.",
        "5": "Não sei.",
    }
    odd = (
        "{0} = []\n    for {1} in range(len(values)):\n        {2} = values[{1}] * 4\n"
        "        if {2} % 2 == 0 and {1} >= 0:\n            {0} = {0} + [{2} // 2 + 1 - 1]\n"
        "        else:\n            {0} = {0} + [int({2} / 2 + 0.5 - 0.5)]\n    return [x for x in {0} if x == x]"
    )
    functions = {"3": odd.format("out", "i", "t"), "4": odd.format("saida", "k", "aux")}
    for student, text in texts.items():
        room.hand_in(f"{student}.ipynb", room.notebook(student, why=text, doubled=functions.get(student)))
    room.hand_in("6.ipynb", room.notebook("6", add="answer_add = 1", doubled="return values"))
    assert [row["auto_points"] for row in room.grade()] == ["3"] * 5 + ["1"]
    said, report = capsys.readouterr().out, room.page("report.html")
    assert "no mark was changed: doubled (3 = 4), why (1 = 2)." in said and "may need help: 6 (20%)." in said
    assert copied in report and "saida = []" in report


def test_values_that_fit_a_classmates_numbers_are_shown(tmp_path, capsys):
    need_sandbox()
    assert dmlib("assign", "aula01", "--only", 1, 2, 3, 4, "--variants", 40, "--out", tmp_path) == 0
    key = Key.load(tmp_path / "key.json")
    copier = next(
        s
        for s in map(str, range(500, 600))
        if all(key.variant(s, n) is not key.variant(7, n) for n in key.pools)
    )
    source = zipped(
        tmp_path / "z.zip", {f"{s}.ipynb": handout(key, s, right_answers(key, "7")) for s in ("7", copier)}
    )
    assert dmlib("grade", tmp_path / "key.json", source) == 0
    assert f"classmate in brackets. The report shows them: {copier} (7)" in capsys.readouterr().out
    assert "answers that fit the numbers of 7" in (tmp_path / "results" / "report.html").read_text(
        encoding="utf-8"
    )


def results_of(folder, totals):
    folder.mkdir()
    rows = "".join(
        f"{s},{NAMES[s]},{t if isinstance(t, str) else 'graded'},{'' if isinstance(t, str) else t},10\n"
        for s, t in totals.items()
    )
    saved(folder / "grades.csv", "student,name,status,total,total_max\n" + rows)
    return "--assignment", folder


def test_the_gradebook_drops_the_lowest_adds_a_sheet_and_fills_a_worksheet(tmp_path, capsys):
    first = results_of(tmp_path / "a", {"11": 2, "22": "missing", "33": 9, "44": "missing"})
    second = results_of(tmp_path / "b", {"11": 8, "22": 6, "33": "unmarked", "44": "missing"})
    third = results_of(tmp_path / "c", {"11": 5, "22": 9, "33": 9, "44": 9})
    exam = saved(
        tmp_path / "p.csv",
        "Prova\n\nAluno;P1;P2\nJOAO DA CONCEICAO;50;1\nMaria Sá;72,5;1\nAna Reis;;1\nRui Luz;faltou;1\n",
    )
    parts = *first, 1, *second, 1, *third, 2, "--drop-lowest", 1, "--out", tmp_path / "final.csv"
    assert dmlib("gradebook", *parts, "--sheet", exam, 4) == 1 and "['P1', 'P2']" in capsys.readouterr().err
    assert (
        dmlib("gradebook", *parts, "--sheet", exam, 4, "P1") == 1
        and "from 0 to 10" in capsys.readouterr().err
    )
    options = "--sheet", exam, 4, "P1", 100, "--worksheet", worksheet(tmp_path / "w.csv")
    # João: (8 + 2 · 5) / 3 = 6 and 5. Maria: (6 + 2 · 9) / 3 = 8 and 7.25. Rui: (0 + 2 · 9) / 3 = 6 and 0.
    for more, finals in [
        ((), ["5,50", "7,63", "", ""]),
        (("--missing-is-zero",), ["5,50", "7,63", "", "3,00"]),
    ]:
        assert dmlib("gradebook", *parts, *options, *more) == 0
        with (tmp_path / "final-upload.csv").open(encoding="utf-8-sig") as file:
            assert [row["Nota"] for row in csv.DictReader(file)] == finals
    assert pd.read_csv(tmp_path / "final.csv")["reason"][0] == "a: dropped"


def test_the_project_is_marked_on_the_instructors_own_criteria_and_each_student_gets_a_page(tmp_path, capsys):
    criteria, sheet = tmp_path / "criteria.csv", tmp_path / "project.xlsx"
    assert dmlib("criteria", "--out", criteria) == 0 and len(pd.read_csv(criteria)) == 12
    text = "parte;critério;peso;individual;nível 0;nível 1;nível 2;nível 3\n"
    text += "relatório;Dados;30%;;=Nada;Poucos;Bons;Ótimos\nrelatório;Modelo;10;não;Sem;Um;Dois;<Três>\n"
    text += "apresentação;Fala;1;sim;a;b;c;d\n"
    options = "--roster", saved(tmp_path / "t.csv", ROSTER), "--criteria", saved(criteria, text)
    assert dmlib("rubric", *options, "--out", sheet) == 0
    assert [row["Dados"] for row in sheet_rows(sheet)][:6] == [
        "report",
        30,
        "=Nada",
        "Poucos",
        "Bons",
        "Ótimos",
    ]
    assert load_workbook(sheet).active.freeze_panes == "C8"
    book = load_workbook(sheet)
    typed = [
        ["A", 3, 2, 3, "Bom <b>trabalho", "Fale mais alto"],
        ["a", None, None, 0, None, None],
        [None, 1, None, 1],
    ]
    for row, values in enumerate(typed, 8):
        for column, value in enumerate(values, 3):
            book.active.cell(row, column).value = value
    book.save(sheet)
    assert (
        dmlib("project", sheet, "--out", tmp_path / "pages", "--worksheet", worksheet(tmp_path / "w.csv"))
        == 0
    )
    assert (
        "in no zip: 33, 44" in capsys.readouterr().out
        and len(ZipFile(tmp_path / "pages" / "feedback.zip").namelist()) == 2
    )
    joao, maria = ((tmp_path / "pages" / f"{s}.html").read_text(encoding="utf-8") for s in (11, 22))
    assert all("The report: 9.17 of 10" in page and "Bom &lt;b&gt;trabalho" in page for page in (joao, maria))
    assert "For level 3:</b> &lt;Três&gt;" in joao and "mais alto" in joao and "mais alto" not in maria
    assert dmlib("gradebook", "--project", sheet, 50, 50, "--out", tmp_path / "f.csv") == 0
    assert pd.read_csv(tmp_path / "f.csv")["final"].tolist()[:2] == [
        9.58,
        4.58,
    ]  # (30 · 3 + 10 · 2) / 120 = 9.17


def test_a_project_sheet_of_an_earlier_release_still_counts(tmp_path):
    header = "student,name,team,problem,objectives,preprocessing,test set,method,evaluation,conclusions,"
    sheet = saved(
        tmp_path / "p.csv",
        header + "message,figures,uncertainty,delivery,questions\n1,A,," + "3," * 11 + "0\n",
    )
    assert dmlib("gradebook", "--project", sheet, 50, 50, "--out", tmp_path / "f.csv") == 0
    assert pd.read_csv(tmp_path / "f.csv")["final"].tolist() == [8.75]


def test_teams_whose_names_differ_only_by_a_symbol_do_not_share_marks(tmp_path):
    header = "student,name,team,problem,objectives,preprocessing,test set,method,evaluation,conclusions,"
    rows = ["1,A,Equipe 🚀," + "3," * 11 + "3", "2,B,equipe🚀" + "," * 12, "3,C,Equipe 🔥" + "," * 12]
    header += "message,figures,uncertainty,delivery,questions"
    sheet = saved(tmp_path / "p.csv", "\n".join([header, *rows]), "utf-8")
    assert [project.marks["report"] for project in read_project_sheet(sheet)[1]] == [10, 10, None]
