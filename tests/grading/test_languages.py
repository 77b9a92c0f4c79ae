"""A key's language reaches every file made from it, and the terminal unless another is asked for."""

import html
import json
import re

import pytest
from openpyxl import load_workbook

from dmlib.grading.assignment.handouts import handout
from dmlib.grading.assignment.key import Key
from dmlib.grading.demo import mistaken_answers
from dmlib.grading.reports.project import read_project_sheet
from dmlib.text.language import language, speaking, translated
from tests.grading.classroom import QUIZ, code, dmlib, fill, markdown, read_grades, saved, sheet_rows
from tests.pseudo import english_in, pseudo_language

PORTUGUESE = ("--language", "pt_BR")
CYRILLIC = re.compile("[\u0430-\u044f]")
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments
Participant 7,Ana Lima,Submitted for grading - 2 days late,,10,"{}"
"""


@pytest.fixture
def pseudo(monkeypatch):
    """The pseudo-translation is the Portuguese catalogue, and the process speaks English."""
    monkeypatch.delenv("DMLIB_LANGUAGE", raising=False)
    with pseudo_language(), speaking("en"):
        yield
        assert language() == "en"


def is_translated(text):
    assert not english_in(html.unescape(text))
    return bool(CYRILLIC.search(text))


def test_a_whole_round_has_no_english(tmp_path, pseudo, capsys):
    assert dmlib("assign", "aula01", "--variants", 2, "--out", tmp_path, *PORTUGUESE) == 0
    key, results = Key.load(tmp_path / "key.json"), tmp_path / "results"
    assert key.language == "pt_BR"
    cells = json.loads((tmp_path / "handout.ipynb").read_bytes())["cells"]
    assert is_translated("\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown"))
    assert is_translated("\n".join(re.findall("# (.*)", "\n".join(cell["source"] for cell in cells))))

    written = next(task for task in key.tasks if task.kind == "explain")
    answers = mistaken_answers(key, "1") | {written.name: f'{written.variable} = "Porque sim."'}
    folder = tmp_path / "in" / "Ana Lima_7_assignsubmission_file"
    folder.mkdir(parents=True)
    saved(folder / "a.ipynb", json.dumps(handout(key, "1", answers)))
    saved(tmp_path / "in" / "b.pdf", "%PDF")
    roster = saved(tmp_path / "turma.csv", "id,nome\n1,Ana Lima\n2,Rui Dias\n")
    worksheet = saved(tmp_path / "w.csv", WORKSHEET.format(""))
    options = "--roster", roster, "--worksheet", worksheet, "--late-penalty", 0.1, "--adjust", "1=0.5 Bônus"
    assert dmlib("grade", tmp_path / "key.json", tmp_path / "in", "--no-sandbox", *options) == 0
    assert [row["status"] for row in read_grades(results)] == ["unmarked", "missing", "unreadable"]
    assert "Porque sim." in [row["answer"] for row in sheet_rows(results / "marks.xlsx")]
    assert is_translated(sheet_rows(results / "review.xlsx")[0]["reason"])
    for sheet in (results / "marks.xlsx", results / "review.xlsx"):
        assert list(notes(sheet)) == list(sheet_rows(sheet)[0])
    assert {"status", "days_late"} <= set(notes(results / "grades.xlsx"))
    fill(results / "marks.xlsx", "points", {"1": 1})
    assert dmlib("grade", results, "--no-sandbox") == 0
    assert is_translated(capsys.readouterr().out)
    files = ["report.html", "written.html", "feedback/1.html", "grades.csv", "upload.csv"]
    before = {name: (results / name).read_text(encoding="utf-8") for name in files}
    assert all(is_translated(before[name]) for name in files[:-1])

    # Our earlier comment is replaced, not repeated, and --language changes only the terminal.
    comment = before["upload.csv"].splitlines()[1].split(",", 5)[5].strip('"')
    assert CYRILLIC.search(comment)
    saved(worksheet, WORKSHEET.format(comment.replace("+0.5", "+9")), "utf-8")
    assert dmlib("--language", "en", "grade", results, "--no-sandbox") == 0
    printed = capsys.readouterr().out
    assert "This work is late" in printed and not CYRILLIC.search(printed)
    assert before == {name: (results / name).read_text(encoding="utf-8") for name in files}


def test_the_real_catalogue_names_a_mistake_in_portuguese(tmp_path, monkeypatch):
    monkeypatch.delenv("DMLIB_LANGUAGE", raising=False)
    options = "--only", "reverse_the_tree", "--variants", 1, "--out", tmp_path
    assert dmlib("assign", "aula01", *options, *PORTUGUESE) == 0
    answers = {"reverse_the_tree": "answer_reverse_the_tree = data_1.alarm_if_cracked"}
    notebook = saved(tmp_path / "a.ipynb", json.dumps(handout(Key.load(tmp_path / "key.json"), "1", answers)))
    roster = saved(tmp_path / "turma.csv", "id,nome\n1,Ana Lima\n2,Rui Dias\n")
    assert dmlib("grade", tmp_path / "key.json", notebook, "--roster", roster, "--no-sandbox") == 0

    results = tmp_path / "results"
    page = html.unescape((results / "feedback" / "1.html").read_text(encoding="utf-8"))
    assert "erro comum" in page.lower() and "P(alarme | trinca)" in page
    assert "<td>sem entrega</td>" in (results / "report.html").read_text(encoding="utf-8")
    assert [row["status"] for row in read_grades(results)] == ["graded", "missing"]


def test_an_exam_and_a_quiz_follow_the_key(tmp_path, pseudo, capsys):
    key, roster = tmp_path / "key.json", saved(tmp_path / "turma.csv", "id,nome\n1,Ana Lima\n")
    assert (
        dmlib(
            *PORTUGUESE,
            "assign",
            "aula01",
            "--only",
            "by-hand",
            "explain",
            "--variants",
            1,
            "--out",
            tmp_path,
        )
        == 0
    )
    capsys.readouterr()
    assert dmlib("paper", key, "--roster", roster, "--out", tmp_path, "--language", "en") == 0
    assert dmlib("quiz", key, "--out", tmp_path / "quiz.xml", "--language", "en") == 0
    assert not CYRILLIC.search(capsys.readouterr().out)
    for name in ("exam.html", "answer_table.html", "quiz.xml"):
        assert is_translated(html.unescape((tmp_path / name).read_text(encoding="utf-8")))
    assert list(notes(tmp_path / "answers.xlsx")) == list(sheet_rows(tmp_path / "answers.xlsx")[0])
    sheet = fill(tmp_path / "answers.xlsx", "answer", {"1": "-"})
    assert dmlib("grade", key, sheet, "--language", "en") == 0
    assert read_grades(tmp_path / "results")[0]["total"] == "0"
    capsys.readouterr()
    assert dmlib("amend", key, "--annul", 1) == 0
    assert is_translated(capsys.readouterr().out) and Key.load(key).language == "pt_BR"


def test_an_english_key_stays_english(tmp_path, pseudo, capsys, monkeypatch):
    assert dmlib("assign", "--exercises", QUIZ, "--variants", 1, "--out", tmp_path) == 0
    capsys.readouterr()
    monkeypatch.setenv("DMLIB_LANGUAGE", "pt_BR")
    assert dmlib("solve", tmp_path / "key.json", "--student", 1, "--out", tmp_path / "1.ipynb") == 0
    assert is_translated(capsys.readouterr().out)
    assert not CYRILLIC.search((tmp_path / "1.ipynb").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "arguments",
    ["--help", "grade --help", "gradebook -h", "assign --help", "assign", "grade x --jobs y", "z"],
)
def test_help_and_errors_of_the_parser(pseudo, capsys, arguments):
    with pytest.raises(SystemExit):
        dmlib(*PORTUGUESE, *arguments.split())
    text = "".join(capsys.readouterr())
    assert is_translated(text) and not re.search("usage|options|error|invalid|positional", text)


def test_an_error_of_the_system(tmp_path, pseudo, capsys):
    assert dmlib("report", tmp_path / "absent.ipynb", *PORTUGUESE) == 1
    assert is_translated(capsys.readouterr().err)


def test_the_project_and_the_gradebook(tmp_path, pseudo, capsys):
    roster, sheet = saved(tmp_path / "turma.csv", "id,nome\n1,Ana Lima\n2,Rui Dias\n"), tmp_path / "p.xlsx"
    assert dmlib("criteria", "--out", tmp_path / "c.csv", *PORTUGUESE) == 0
    assert (
        dmlib("rubric", "--roster", roster, "--criteria", tmp_path / "c.csv", "--out", sheet, *PORTUGUESE)
        == 0
    )
    with speaking("pt_BR"):
        criterion, part, weight, level = map(translated, ["method", "part", "weight", "level 2"])
    assert all(CYRILLIC.search(text) for text in (criterion, part, weight, level))
    fill(sheet, criterion, {part: "report", weight: 15, level: "Compara.", "1": 2})
    assert dmlib("project", sheet, "--out", tmp_path, *PORTUGUESE) == 0
    assert dmlib("gradebook", "--project", sheet, 1, 1, "--out", tmp_path / "f.csv", *PORTUGUESE) == 0
    assert is_translated(capsys.readouterr().out)
    assert all(
        is_translated((tmp_path / n).read_text(encoding="utf-8")) for n in ("c.csv", "1.html", "f.csv")
    )


def notes(path):
    return {cell.value: cell.comment.text for cell in load_workbook(path).active[1] if cell.comment}


def test_the_project_sheet_is_read_in_portuguese_and_keeps_its_headings(tmp_path, monkeypatch):
    monkeypatch.delenv("DMLIB_LANGUAGE", raising=False)
    roster, sheet = saved(tmp_path / "turma.csv", "id,nome\n1,Ana Lima\n"), tmp_path / "p.xlsx"
    assert dmlib("criteria", "--out", tmp_path / "c.csv", *PORTUGUESE) == 0
    assert "\nrelatório,problema,10,não," in (tmp_path / "c.csv").read_text(encoding="utf-8")
    options = "--roster", roster, "--criteria", tmp_path / "c.csv"
    assert dmlib("rubric", *options, "--out", sheet, *PORTUGUESE) == 0
    rows = sheet_rows(sheet)
    assert [row["student"] for row in rows] == ["parte", "peso", *(f"nível {n}" for n in range(4)), "1"]
    assert (rows[0]["método"], rows[0]["perguntas"]) == ("relatório", "apresentação, individual")
    assert notes(sheet)["team comment"] == "comentário da equipe"
    rubrics, _ = read_project_sheet(sheet)  # in English
    assert [c.weight for c in rubrics["presentation"] if c.individual] == [10, 25]
    assert dmlib("rubric", "--roster", roster, "--out", tmp_path / "english.xlsx") == 0
    assert notes(tmp_path / "english.xlsx") == {}


def test_a_notebook_chooses_its_language(tmp_path, pseudo, capsys):
    with speaking("pt_BR"):
        prompt = translated("Write here")
    slide = markdown(f"# Relatório\n\n**{prompt}.**") | {"metadata": {"slideshow": {"slide_type": "slide"}}}
    cells = [slide, code('import dmlib\ndmlib.use_language("pt_BR")')]
    notebook = saved(tmp_path / "r.ipynb", json.dumps({"cells": cells}))
    assert dmlib("report", notebook) == 0
    printed = capsys.readouterr().out
    assert is_translated(printed) and prompt in printed
    assert dmlib("slides", notebook, "--language", "en") == 0
    for name in ("r.html", "r.slides.html"):
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert '<html lang="pt-BR">' in page and is_translated(page)
