import pandas as pd
import pytest

from dmlib.grading.intake.roster import Student, read_roster
from dmlib.grading.intake.sheets import Sheet
from dmlib.grading.intake.worksheets import read_worksheet
from dmlib.grading.reports.gradebook_parts import sheet_part
from dmlib.grading.rubric import DEFAULT_CRITERIA, RUBRICS, read_criteria
from tests.grading.classroom import dmlib

CLASS = {"7": Student("007", "João Sá"), "12": Student("012", "Ana Reis")}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Turma:;AO-702\nSala:;3\n\nR.A.;Discente\n007;João Sá\n012;Ana Reis\nTotal de alunos: 2;\n",
            "cp1252",
        ),
        ('Nº;Matr.;Nome civil\n1;="007";João Sá\n;Turma B;\nNº;Matr.;Nome civil\n2;012;Ana Reis\n', "utf-8"),
        ("id,name\n007,João Sá\n012,Ana Reis\n", "utf-8"),
        (
            "Lista de presença;;\r\n;;\r\nNº;MATRÍCULA;Nome do aluno\r\n1;007;João Sá\r\n2;012;Ana Reis\r\n;;\r\n",
            "cp1252",
        ),
        ("Nome\tSobrenome\tNúmero de identificação\nJoão\tSá\t007\nAna\tReis\t012\n", "utf-16"),
        ("Student,ID,SIS User ID\n  Points Possible,,\nJoão Sá,1,007\nAna Reis,2,012\n", "utf-8-sig"),
    ],
)
def test_a_roster_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "r.csv").write_bytes(text.encode(encoding))
    assert read_roster(Sheet(tmp_path / "r.csv")) == CLASS


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        (["17.0", "250.0"], ["17", "250"]),
        (["17,00", "250,00"], ["17", "250"]),
        (["17.0", "25.8"], ["170", "258"]),
    ],
)
def test_ids_saved_as_floats_gain_no_digit_and_a_check_digit_stays(tmp_path, typed, ids):
    (tmp_path / "r.csv").write_text("id;name\n{};A\n{};B\n".format(*typed))
    assert list(read_roster(Sheet(tmp_path / "r.csv"))) == ids
    header = "Identifier;Full name;ID number;Grade;Maximum Grade\n"
    (tmp_path / "w.csv").write_text(
        header + "Participant 1;A;{};;10\nParticipant 2;B;{};;10\n".format(*typed)
    )
    assert [account.ids for account in read_worksheet(tmp_path / "w.csv").accounts] == [{ids[0]}, {ids[1]}]


def test_a_roster_in_a_workbook(tmp_path):
    pd.DataFrame({"RA": ["007", "012"], "Aluno": ["João Sá", "Ana Reis"]}).to_excel(
        tmp_path / "r.xlsx", startrow=2, index=False
    )
    assert read_roster(Sheet(tmp_path / "r.xlsx")) == CLASS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nº;Cartão;Nome\n1;20271;A\n2;20272;B\n", "numbers the rows"),
        ("who,name\nx,A\n", "needs a column called 'id'"),
        ("id,name\n07,A\n7,B\n", "row 3: the id 7 is already"),
        ("id,name\n1,A\n,B\n", "row 3: B has no id"),
        ("id,name\n1,A\n#N/D,B\n", "row 3: B has no id"),
        ("id,name\n1,A\n#REF!,B\n", "row 3: B has no id"),
        ("id,name\n1,A\n-,B\n", "row 3: B has no id"),
        ("id;name\n2,02E+11;A\n", "row 2: the spreadsheet rounded"),
    ],
)
def test_a_roster_that_cannot_be_right_says_why(tmp_path, text, cause):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_roster(Sheet(tmp_path / "r.csv"))


@pytest.fixture
def course(tmp_path):
    """One assignment, and a project sheet on which students 1 and 2 are a team."""
    (tmp_path / "quiz").mkdir()
    rows = "student,name,status,total,total_max\n01,A,graded,6,8\n02,B,missing,,8\n03,C,unmarked,,8\n"
    (tmp_path / "quiz" / "grades.csv").write_text(rows)
    (tmp_path / "roster.csv").write_text("id,name\n1,A\n2,B\n3,C\n")
    assert dmlib("rubric", "--roster", tmp_path / "roster.csv", "--out", tmp_path / "project.xlsx") == 0
    sheet = pd.read_excel(tmp_path / "project.xlsx", dtype=object, engine="openpyxl")
    first, second, third = sheet.index[-3:]
    sheet.iloc[first, 2:-2] = ["Red", 3, 3, 3, 3, 3, 0, 3, 3, 3, 3, 3, 3]  # 8 for the report, 10 for the talk
    sheet.loc[second, ["team", "delivery", "questions"]] = ["red", 3, 0]  # 7.5 for the talk
    sheet.iloc[third, 3:-2] = 3
    sheet.to_excel(tmp_path / "project.xlsx", index=False)
    return tmp_path


def finals(course, *options):
    parts = "--assignment", course / "quiz", 2, "--project", course / "project.xlsx", 4, 4
    assert dmlib("gradebook", *parts, "--out", course / "final.xlsx", *options) == 0
    return pd.read_excel(course / "final.xlsx", keep_default_na=False, engine="openpyxl")


def test_the_gradebook_weighs_the_parts_and_leaves_the_unknown_empty(course):
    table = finals(course)
    assert table.iloc[0, 2:].tolist() == [7.5, 8, 10, 8.7, ""]  # 0.2 · 7.5 + 0.4 · 8 + 0.4 · 10
    assert table["final"].tolist() == [8.7, "", ""]
    assert table["reason"].tolist() == ["", "quiz: not handed in", "quiz: unmarked"]
    assert finals(course, "--missing-is-zero", "--scale", 100)["final"].tolist() == [87, 62, ""]


def test_nobody_gets_zero_for_missing_while_a_file_awaits_review(course):
    with (course / "quiz" / "grades.csv").open("a") as grades:
        grades.write(",,review,,8\n")
    assert finals(course, "--missing-is-zero")["final"].tolist() == [8.7, "", ""]


def test_a_project_may_be_marked_without_the_rubric(tmp_path):
    (tmp_path / "p.csv").write_bytes("Matrícula;Relatório;Apresentação\n1;7,25;8\n".encode("cp1252"))
    assert dmlib("gradebook", "--project", tmp_path / "p.csv", 50, 50, "--out", tmp_path / "f.csv") == 0
    assert pd.read_csv(tmp_path / "f.csv")["final"].tolist() == [7.63]


def test_the_gradebook_refuses_what_would_lose_or_spoil_marks(course, capsys):
    project = "--project", course / "project.xlsx", 1, 1
    assert dmlib("gradebook", *project, "--out", course / "project.xlsx") == 1
    assert dmlib("rubric", "--roster", course / "roster.csv", "--out", course / "project.xlsx") == 1
    assert capsys.readouterr().err.count("already exists") == 2
    for text, cause in [
        ("1,,11,5\n", "row 2: report must be a number from 0 to 10"),
        ("".join(f"{i},x,5,5\n" for i in range(6)), "row 7: team 'x' has more than 5"),
    ]:
        (course / "p.csv").write_text("student,team,report,presentation\n" + text)
        assert dmlib("gradebook", "--project", course / "p.csv", 1, 1, "--out", course / "f.csv") == 1
        assert cause in capsys.readouterr().err


def test_a_rule_under_the_header_is_not_a_student(tmp_path):
    (tmp_path / "r.csv").write_text("id,name\n---,----\n1,A\n-,\n-,Total\n")
    assert list(read_roster(Sheet(tmp_path / "r.csv"))) == ["1"]


def test_thousands_marks_in_ids_and_a_total_under_the_criteria_change_nothing(tmp_path):
    (tmp_path / "r.csv").write_text("id;name\n20,271;A\n")
    assert list(read_roster(Sheet(tmp_path / "r.csv"))) == ["20271"]
    (tmp_path / "c.csv").write_text(
        DEFAULT_CRITERIA.read_text(encoding="utf-8") + "Total,,200,,,,,\n", encoding="utf-8"
    )
    assert read_criteria(tmp_path / "c.csv") == RUBRICS


def test_a_symbol_is_not_taken_for_an_empty_cell(tmp_path):
    def individual(*cells):
        rows = "".join(f"report,c{i},1,{cell},a,b,c,d\n" for i, cell in enumerate(cells))
        header = "part,criterion,weight,individual,level 0,level 1,level 2,level 3\n"
        (tmp_path / "c.csv").write_text(header + rows, encoding="utf-8")
        return [criterion.individual for criterion in read_criteria(tmp_path / "c.csv")["report"]]

    def share(cell):
        (tmp_path / "p.csv").write_text(f"id,nome,nota\n1,Ana,5\n2,Rui,{cell}\n3,Eva,7\n", encoding="utf-8")
        return sheet_part(tmp_path / "p.csv", 1, "nota", 10, []).shares[Student("2", "Rui")]

    assert individual("✓", "✔\ufe0f", "SIM", "–", "Não", "") == [True, True, True, False, False, False]
    with pytest.raises(ValueError, match="must say yes or no"):
        individual("?")
    assert share("–") == share("Faltou") == "missing"
    with pytest.raises(ValueError, match="row 3"):
        share("?")
