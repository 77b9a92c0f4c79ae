"""Making submissions to the quiz, and grading them with the real command."""

import csv
import json
import zipfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from openpyxl import load_workbook

from dmlib.cli import main
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.sandbox import why_no_sandbox
from tests.support import need

QUIZ = Path(__file__).with_name("quiz.py")
RIGHT = {
    "answer_add = ...": "answer_add = data_1.a + data_1.b",
    "    return ...": "    return [v + v for v in values]",
    "answer_mean = ...": 'answer_mean = sum(data_3.table["x"]) / 30',
}


def dmlib(*arguments):
    return main([str(argument) for argument in arguments])


def need_sandbox():
    obstacle = why_no_sandbox()
    need(obstacle is None, obstacle)


def read_grades(results):
    with (results / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path


def saved(path, text, encoding="cp1252"):
    path.write_bytes(text.encode(encoding))
    return path


def fill(path, column, values):
    """Type values in a column of a sheet, by the first cell of each row."""
    book = load_workbook(path)
    header, *rows = book.active
    for row in rows:
        row[[cell.value for cell in header].index(column)].value = values.get(row[0].value)
    book.save(path)
    return path


def summary(rows, *columns):
    return [tuple(row[column] for column in ("student", "status", *columns)) for row in rows]


def uploaded(room):
    with (room.results / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def markdown(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def place_of(book, text):
    """The position of the first cell that has some text."""
    return next(i for i, cell in enumerate(book["cells"]) if text in cell["source"])


def edited(book, old, new):
    """A copy of a notebook with its source changed, and its outputs as they were."""
    assert any(old in cell["source"] for cell in book["cells"])
    return book | {"cells": [cell | {"source": cell["source"].replace(old, new)} for cell in book["cells"]]}


def in_jupyter(book, folder):
    """A notebook as it is saved after Run All in a real kernel, started in a folder."""
    cells = [cell | {"id": cell.get("id", f"added-{i}")} for i, cell in enumerate(book["cells"])]
    node = nbformat.from_dict(book | {"cells": cells})
    folder.mkdir(parents=True, exist_ok=True)
    NotebookClient(node, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    return json.loads(json.dumps(node))


def sheet_rows(path):
    header, *rows = load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


class Classroom:
    def __init__(self, folder):
        self.folder, self.submissions, self.results = folder, folder / "submissions", folder / "results"
        self.key_path = folder / "key.json"
        assert dmlib("assign", "--exercises", QUIZ, "--out", folder, "--variants", 20) == 0
        self.key = Key.load(self.key_path)
        self.submissions.mkdir()

    def notebook(self, student, *, add=None, doubled=None, why="", before=None):
        """The handout, filled in as a student would: rightly, but for the answers given here."""
        book = json.loads((self.folder / "handout.ipynb").read_bytes())
        edits = RIGHT | {'STUDENT = ""': f"STUDENT = {student!r}", 'r"""\n\n"""': f'r"""\n{why}\n"""'}
        edits |= {"answer_add = ...": add} if add else {}
        edits |= {"    return ...": "    " + doubled} if doubled else {}
        for cell in book["cells"]:
            for blank, answer in edits.items():
                cell["source"] = cell["source"].replace(blank, answer)
        if before:
            book["cells"].insert(3, code(before))
        return book

    def hand_in(self, name, content):
        path = self.submissions / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())

    def command(self, *options, source=None):
        return ["grade", self.key_path, source or self.submissions, "--out", self.results, *options]

    def grade(self, *options, source=None):
        assert dmlib(*self.command(*options, source=source)) == 0
        return read_grades(self.results)

    def page(self, name):
        return (self.results / name).read_text(encoding="utf-8")

    def feedback(self, student):
        return self.page(f"feedback/{student}.html")
