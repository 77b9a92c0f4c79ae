"""A student's way through the course on Colab's versions. `.ci/colab` makes that environment and runs this file.

Colab itself is not used. Its kernel is imitated by an ordinary one in which a module `google.colab` is loaded.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from book._ext.downloads import published
from dmlib.exercises import Analyse, Practice
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.drawing import draw
from dmlib.exercises.repository import SETTING, Repository
from dmlib.exercises.shown_code import analysis_code
from dmlib.grading.assignment.choosing import choose
from dmlib.grading.assignment.key import Key
from tests.grading.classroom import edited, read_grades
from tests.support import ROOT

LESSONS = ["aula01_naive_bayes", "aula06_knn_and_evaluation", "aula11_partitional_clustering"]
TEMPLATES = [f"project/{path.stem}" for path in sorted((ROOT / "lessons" / "project").glob("*.ipynb"))]
ASSIGNED = ["aula01", "aula08", "aula11"]
STUDENT = "2027001"


class Computer:
    """A Python away from the checkout."""

    def __init__(self, python, folder, repository, is_colab):
        self.python, self.folder = python, folder
        self.environment = os.environ | {SETTING: repository.url, "IPYTHONDIR": str(folder / "ipython")}
        if is_colab:
            self.environment.pop("PYTHONPATH", None)
            startup = folder / "ipython" / "profile_default" / "startup"
            startup.mkdir(parents=True)
            (startup / "colab.py").write_text(
                "import sys, types\nsys.modules['google.colab'] = types.ModuleType('google.colab')\ndel sys, types"
            )

    def run(self, *arguments):
        command = [self.python, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr[-3000:]
        return done.stdout

    def packages(self):
        return set(self.run("-m", "pip", "list", "--format=freeze").split())

    def run_all(self, book, name):
        """The notebook as it is saved after Run All. An error in any cell fails the test."""
        path = self.folder / f"{Path(name).name}.ipynb"
        path.write_text(json.dumps(book), encoding="utf-8")
        self.run(Path(self.python).with_name("jupyter-execute"), "--inplace", path)
        return json.loads(path.read_bytes())


def outputs(book):
    return [output for cell in book["cells"] for output in cell.get("outputs", [])]


def last_text(book):
    return "".join(outputs(book)[-1]["data"]["text/plain"])


def stored(name):
    return (ROOT / "lessons" / f"{name}.ipynb").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository with the files of this checkout, as they are now."""
    folder = tmp_path_factory.mktemp("course")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "--git-dir", folder]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--message", "The course"]):
        subprocess.run([*git, "--work-tree", ROOT, *command], cwd=ROOT, check=True)
    return Repository(folder.as_uri())


@pytest.fixture(scope="module")
def pinned(tmp_path_factory, repository):
    return Computer(sys.executable, tmp_path_factory.mktemp("pinned"), repository, is_colab=False)


@pytest.fixture(scope="module")
def colab(tmp_path_factory, repository):
    """Colab after the student's first notebook, a practice sheet with one right and one wrong answer."""
    colab = Computer(os.environ["COLAB_PYTHON"], tmp_path_factory.mktemp("colab"), repository, is_colab=True)
    data = Practice("aula01", STUDENT).data("reverse_the_tree")
    joint = data.cracked * data.alarm_if_cracked
    posterior = joint / (joint + (1 - data.cracked) * data.alarm_if_sound)
    sheet = json.loads(published(stored("exercises/aula01_exercises"), "", repository))
    sheet["cells"] = [cell | {"source": "".join(cell["source"])} for cell in sheet["cells"]]
    sheet = edited(sheet, 'STUDENT = ""', f'STUDENT = "{STUDENT}"')
    sheet = edited(sheet, "answer_reverse_the_tree = ...", f"answer_reverse_the_tree = {posterior}")
    sheet = edited(sheet, "    return ...", "    return [0]")
    colab.before = colab.packages()
    colab.sheet = colab.run_all(sheet, "sheet")
    return colab


def test_the_first_cell_installs_the_course_and_replaces_nothing(colab):
    listed = (ROOT / ".ci" / "colab.txt").read_text(encoding="utf-8")
    plain = {package.lower().replace("_", "-") for package in colab.before}
    assert plain >= set(re.findall(r"^\S+==\S+$", listed, re.M)) >= {"ipython==7.34.0"}
    after = colab.packages()
    assert colab.before <= after
    assert {name.partition("==")[0] for name in after - colab.before if "dmlib" in name} == {"dmlib-course"}


def test_a_practice_sheet_checks_the_answers(colab):
    assert last_text(colab.sheet).startswith("Right: 1. Wrong: 1. Open:")


def test_lessons_and_templates_run_with_no_warning(colab):
    def warnings(name):
        book = colab.run_all(json.loads(stored(name)), name)
        return ["".join(output["text"]) for output in outputs(book) if output.get("name") == "stderr"]

    names = [*TEMPLATES, *LESSONS]
    with ThreadPoolExecutor(2) as pool:
        assert dict(zip(names, pool.map(warnings, names), strict=True)) == dict.fromkeys(names, [])
    assert "incomplete" not in colab.run("-m", "dmlib", "report", "report_template.ipynb")


def test_an_id_gets_the_same_practice_exercises_on_both(colab):
    program = (
        "import json\n"
        "from dmlib.exercises.catalogue import lesson_names, load_bank\n"
        "from dmlib.exercises.drawing import draw\n"
        "exercises = [e for name in lesson_names() for e in load_bank(name).chosen('practice')]\n"
        f"print(json.dumps([draw(e, 'practice', {STUDENT!r}).expected for e in exercises]))"
    )
    exercises = [e for name in lesson_names() for e in load_bank(name).chosen("practice")]
    for exercise, there in zip(exercises, json.loads(colab.run("-c", program)), strict=True):
        here = draw(exercise, "practice", STUDENT).expected
        if exercise.kind != "explain":
            pairs = zip(here, there, strict=True) if exercise.kind == "implement" else [(here, there)]
            assert all(exercise.form.same(a, b, 0.01) for a, b in pairs), exercise.name


def answered(handout, key):
    """The handout with every answer. Those that analyse data are computed by the notebook."""
    book, variants = edited(handout, 'STUDENT = ""', f'STUDENT = "{STUDENT}"'), key.variants(STUDENT)
    for task, exercise in zip(key.tasks, choose(ASSIGNED).exercises, strict=True):
        answer = variants[task.name].answer_code
        if isinstance(exercise, Analyse):
            answer = f"data = {task.data_name}\n{analysis_code(exercise)}"
        book = edited(book, task.start, answer)
    return book


@pytest.mark.parametrize(("makes", "answers"), [("pinned", "colab"), ("colab", "pinned")])
def test_a_handout_made_on_one_and_answered_on_the_other_gets_every_point(request, makes, answers):
    instructor, student = map(request.getfixturevalue, (makes, answers))
    instructor.run("-m", "dmlib", "assign", *ASSIGNED, "--variants", 2, "--out", "week")
    week = instructor.folder / "week"
    key = Key.load(week / "key.json")
    book = student.run_all(answered(json.loads((week / "handout.ipynb").read_bytes()), key), "handout")
    assert last_text(book).startswith(f"Ready: {len(key.tasks)}. Unreadable: 0. Empty: 0.")
    (week / "in").mkdir()
    (week / "in" / "handout.ipynb").write_text(json.dumps(book), encoding="utf-8")
    instructor.run("-m", "dmlib", "grade", week / "key.json", week / "in")
    (row,) = read_grades(week / "results")
    assert (row["student"], float(row["auto_points"])) == (STUDENT, key.auto_max)
