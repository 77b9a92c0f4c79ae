"""Making submissions to the quiz, and grading them with the real command."""

import csv
import json
from pathlib import Path

from dmlib.cli import main
from dmlib.grading.assignment.key import Key
from dmlib.grading.execution.sandbox import why_no_sandbox
from tests.support import need

QUIZ = Path(__file__).with_name("quiz.py")
RIGHT = {
    "answer_add = ...": "answer_add = data.a + data.b",
    "    return ...": "    return [v + v for v in values]",
    "answer_mean = ...": 'answer_mean = sum(data.table["x"]) / 30',
}


def dmlib(*arguments):
    return main([str(argument) for argument in arguments])


def need_sandbox():
    obstacle = why_no_sandbox()
    need(obstacle is None, obstacle)


def read_grades(results):
    with (results / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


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
            book["cells"].insert(3, {"cell_type": "code", "source": before})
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

    def feedback(self, student):
        return (self.results / "feedback" / f"{student}.html").read_text(encoding="utf-8")
