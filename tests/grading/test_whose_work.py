"""A grade reaches the right student's row. The zips and Moodle's worksheets were written by Moodle 5.0."""

import csv
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from dmlib.grading.intake.senders import senders_of
from tests.grading.classroom import dmlib, need_sandbox, read_grades, saved, summary, zipped

FILES = Path(__file__).with_name("stored") / "platforms"
ROSTER = "--roster", FILES / "roster.csv"
JOAO, MARIA, ZE = "7.78", "3.33", "1.11"  # 7, 3 and 1 of 9 points, out of 10


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The runs of the notebooks, which all these tests share."""
    need_sandbox()
    return tmp_path_factory.mktemp("runs")


@pytest.fixture
def upload(tmp_path, runs):
    def upload(source, worksheet, *options, decisions=None):
        """The rows of upload.csv, or None if the command refuses."""
        out = tmp_path / "results"
        shutil.copytree(runs, out / ".runs", dirs_exist_ok=True)
        if decisions:
            with ZipFile(FILES / source) as archive:
                files = {
                    n: d
                    for n in archive.namelist()
                    for part, d in decisions.items()
                    if part in n and ".ipynb" in n
                }
            rows = "".join(f"{file},{decision}\n" for file, decision in files.items())
            options += ("--review", saved(tmp_path / "review.csv", "file,decision\n" + rows, "utf-8"))
        if dmlib(
            "grade",
            FILES / "key.json",
            FILES / source,
            "--out",
            out,
            "--worksheet",
            FILES / worksheet,
            *options,
        ):
            return None
        shutil.copytree(out / ".runs", runs, dirs_exist_ok=True)
        with (out / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return upload


def column(rows, name="Grade"):
    return [row[name] for row in rows]


def notebooks():
    """João's, Maria's and Zé's."""
    with ZipFile(FILES / "plain.zip") as archive:
        return [archive.read(name).decode() for name in sorted(archive.namelist()) if name.endswith(".ipynb")]


def changed(tmp_path, name, old, new):
    text = (FILES / name).read_text(encoding="utf-8-sig")
    assert old in text
    return saved(tmp_path / name, text.replace(old, new), "utf-8")


@pytest.mark.parametrize("roster", [ROSTER, ()])
def test_an_ordinary_round(upload, roster, capsys):
    assert column(upload("plain.zip", "plain-worksheet.csv", *roster)) == [JOAO, MARIA, ZE, ""]
    assert "were not read: Maria DÁvila_8_assignsubmission_onlinetext" in capsys.readouterr().out


@pytest.mark.parametrize("roster", [ROSTER, ()])
def test_blind_marking_goes_by_the_participants_number(upload, roster, tmp_path):
    assert column(upload("blind.zip", "blind-worksheet.csv", *roster)) == [JOAO, MARIA, ZE, ""]
    assert ZipFile(tmp_path / "results" / "feedback.zip").namelist()[0].startswith("Participant_16_assign")


def test_a_file_sent_for_a_friend_goes_to_the_friends_row(upload, tmp_path):
    assert column(upload("sent-for-a-friend.zip", "plain-worksheet.csv", *ROSTER)) == [""] * 4
    rows = upload("sent-for-a-friend.zip", "plain-worksheet.csv", decisions={"Maria": "1004"})
    assert [bool(grade) for grade in column(rows)] == [False, False, False, True]
    assert [path.name for path in (tmp_path / "results" / "feedback").iterdir()] == ["1004.html"]
    zipped_for = ZipFile(tmp_path / "results" / "feedback.zip").namelist()
    assert zipped_for == ["Ana Lima_6_assignsubmission_file_/feedback.html"]


def test_without_a_roster_a_decided_files_row_is_not_sure(upload, capsys, tmp_path):
    rows = upload("sent-for-a-friend.zip", "plain-worksheet.csv", decisions={"Maria": "1004"})
    assert column(rows) == [""] * 4 and "by hand: 1004." in capsys.readouterr().out
    assert summary(read_grades(tmp_path / "results"), "name") == [("1004", "graded", "")]
    assert not (tmp_path / "results" / "feedback.zip").exists()


def test_a_worksheets_ids_are_checked_even_without_a_roster(upload, tmp_path):
    text = "Identifier,Full name,ID number,Grade,Maximum grade\n"
    text += "Participant 8,Maria D'Ávila,1002,,10\nParticipant 6,Ana Lima,1004,,10\n"
    assert column(upload("sent-for-a-friend.zip", saved(tmp_path / "w.csv", text))) == ["", ""]
    assert summary(read_grades(tmp_path / "results")) == [("1004", "review")]


def test_an_email_tells_namesakes_apart(upload, tmp_path):
    worksheet = changed(tmp_path, "plain-worksheet.csv", "Zé Souza", "Ana Lima")
    roster = "id,name,e-mail\n1002,Maria D'Ávila,\n1003,Ana Lima,{}\n1004,Ana Lima,{}\n"
    for emails, filled in [(("", ""), []), (("s1003@example.invalid", "S1004@example.invalid"), [3])]:
        options = "--roster", saved(tmp_path / "r.csv", roster.format(*emails))
        grades = column(upload("sent-for-a-friend.zip", worksheet, *options, decisions={"Maria": "1004"}))
        assert [i for i, grade in enumerate(grades) if grade] == filled


@pytest.mark.parametrize("roster", [ROSTER, ()])
def test_a_groups_grade_goes_to_its_members_and_not_to_the_participant_of_its_number(
    upload, roster, tmp_path
):
    assert column(upload("group.zip", "group-worksheet.csv", *roster)) == [JOAO, JOAO, ZE, ZE]
    assert ZipFile(tmp_path / "results" / "feedback.zip").namelist() == [
        "Equipe B_2_assignsubmission_file_/feedback.html",
        "Equipe A_1_assignsubmission_file_/feedback.html",
    ]
    students = ["1001", "1002", "1003", "1004"] if roster else ["1001", "1003"]
    assert summary(read_grades(tmp_path / "results")) == [(student, "graded") for student in students]


def test_a_groups_file_with_the_id_of_another_groups_member_is_reviewed(upload, tmp_path):
    worksheet = changed(
        tmp_path,
        "group-worksheet.csv",
        's1003@example.invalid,"Submitted for grading -  - ","Equipe A"',
        's1003@example.invalid,,"Equipe C"',
    )
    assert column(upload("group.zip", worksheet, *ROSTER)) == [JOAO, JOAO, "", ""]
    assert "in another group" in read_grades(tmp_path / "results")[2]["reason"]


def test_a_row_with_the_senders_number_and_another_name_is_left(upload, tmp_path):
    assert (
        column(upload("plain.zip", changed(tmp_path, "plain-worksheet.csv", "Zé Souza", "Rui Luz")))[2] == ""
    )


def test_our_summary_is_replaced_and_the_teachers_comment_is_kept(upload, tmp_path):
    marks = saved(
        tmp_path / "m.csv", "student,exercise,points,comment\n1002,worn_bearing,1,Item b) certo :)\n"
    )
    rows = upload("plain.zip", "plain-worksheet-3.csv", "--marks", marks)
    assert column(rows) == [JOAO, "4.44", ZE, ""] and rows[2]["Feedback comments"] == "- falta justificar a 2"
    assert "worn_bearing: 1/1 «Item b) certo :)»; " in rows[1]["Feedback comments"]
    shutil.copy(tmp_path / "results" / "upload.csv", tmp_path / "again.csv")
    marks = saved(tmp_path / "m.csv", "student,exercise,points,comment\n1002,worn_bearing,0,\n")
    rows = upload("plain.zip", tmp_path / "again.csv", "--marks", marks)
    assert "worn_bearing: 0/1; " in rows[1]["Feedback comments"]


def test_a_portuguese_worksheet_saved_with_semicolons_goes_back_with_commas(upload, tmp_path):
    with (FILES / "plainpt-worksheet.csv").open(encoding="utf-8-sig", newline="") as file:
        text = "".join(";".join(row) + "\r\n" for row in csv.reader(file))
    assert upload("plain.zip", saved(tmp_path / "w.csv", text), *ROSTER) is None  # it is another assignment's
    for theirs, ours in [("te10", "te7"), ("te11", "te8"), ("te9", "te5")]:
        text = text.replace(theirs, ours)
    rows = upload("plain.zip", saved(tmp_path / "w.csv", text), *ROSTER)
    assert column(rows, "Nota") == ["7,78", "3,33", "1,11", ""]


CANVAS = {
    "plain": [
        "daconceiçãojoão_11_901_a-1.ipynb",
        "dávilamaria_LATE_12_902_a.ipynb",
        "souzazé_13_903_a.ipynb",
    ],
    "digits": [
        "daconceiçãojoão1001_11_901_a.ipynb",
        "dávilamaria1002_LATE_12_902_a.ipynb",
        "souzazé1003_13_903_a.ipynb",
    ],
    "anonymous": ["anon_aB3x9_901_a.ipynb", "LATE_anon_Zk4p2_902_a.ipynb", "anon_11_903_a.ipynb"],
}


@pytest.mark.parametrize(
    ("names", "export"),
    [("plain", "en"), ("plain", "lastfirst"), ("plain", "period"), ("digits", "en"), ("anonymous", "en")],
)
def test_canvas_downloads_and_exports(upload, tmp_path, names, export):
    source = zipped(tmp_path / "canvas.zip", dict(zip(CANVAS[names], notebooks(), strict=True)))
    rows = upload(source, f"canvas-{export}.csv", *ROSTER)
    assert column(rows, "Week 1 (501)")[2:] == [JOAO, MARIA, ZE, "", ""]
    assert ("FirstName" in rows[0]) == (export == "lastfirst")
    assert column(read_grades(tmp_path / "results"), "late") == ["no", "yes", "no", ""]


def test_an_excused_student_stays_excused(upload, capsys):
    rows = upload("plain.zip", "canvas-excused.csv", *ROSTER)
    assert column(rows, "Week 1 (501)")[2:] == ["EX", "N/A", ZE, "7.00", ""]
    assert "EX or N/A, which was left as it is: 1001" in capsys.readouterr().out


def test_a_worksheet_with_no_scale_of_points_is_refused(upload, tmp_path, capsys):
    for worksheet, cause in [
        ("canvas-zero.csv", "a maximum of '0.00'"),
        (
            changed(tmp_path, "canvas-en.csv", "    Points Possible,,,,,10.00,(read only),(read only)", ""),
            "no row 'Points",
        ),
        ("scale-worksheet.csv", "graded on a scale"),
        (changed(tmp_path, "plain-worksheet.csv", ",10.00,", ",,"), "a maximum of ''"),
    ]:
        assert upload("plain.zip", worksheet) is None and cause in capsys.readouterr().err


def test_a_name_that_looks_like_canvas_hides_no_file(upload, tmp_path):
    joao, maria, _ = notebooks()
    files = {
        "lista_1_2027_joao.ipynb": joao,
        "lista_1_2027_maria.ipynb": maria,
        "lista_1_2027_ze.pdf": "%PDF",
    }
    assert column(upload(zipped(tmp_path / "a.zip", files), "plain-worksheet.csv", *ROSTER)) == [
        JOAO,
        MARIA,
        "",
        "",
    ]
    assert ("", "unreadable", "lista_1_2027_ze.pdf") in summary(read_grades(tmp_path / "results"), "file")


@pytest.mark.parametrize(
    "names",
    [
        ["ana_1_2027_lista.ipynb", "bruno_1_2026_lista.pdf"],
        ["aula_05_2027_ana.ipynb", "aula_05_2027_bruno.pdf"],
        ["lista_1_2027_ana.ipynb", "bruno.ipynb"],
    ],
)
def test_names_that_people_chose_have_no_sender(names):
    assert not any(senders_of(names).values())
