import json
import lzma
import os
import re
import shutil
import sys
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from dmlib.exercises import Handout
from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.drawing import draw
from dmlib.grading.assignment.key import Key
from dmlib.grading.assignment.pools import draw_pools
from dmlib.text.html import to_html
from tests.grading.classroom import QUIZ, Classroom, dmlib, need_sandbox, read_grades
from tests.support import ROOT

STORED = Path(__file__).with_name("stored")
TOTALS = {"format1": ["8.5", "4", ""], "format2": ["7.5", "3.25", "3", ""]}


@pytest.mark.parametrize("lesson", lesson_names())
def test_every_lesson_can_be_assigned_solved_and_graded(lesson, tmp_path):
    need_sandbox()
    key, solved = tmp_path / "key.json", tmp_path / "in" / "solved.ipynb"
    assert dmlib("assign", lesson, "--out", tmp_path, "--variants", 2) == 0
    assert dmlib("solve", key, "--student", "123", "--out", solved) == 0
    assert dmlib("grade", key, solved.parent, "--out", tmp_path / "results") == 0
    (row,) = read_grades(tmp_path / "results")
    assert row["auto_points"] == row["auto_max"] != "0" and row["status"] == "unmarked"
    page = (tmp_path / "results" / "feedback" / "123.html").read_text(encoding="utf-8")
    assert "Problems found" not in page and not re.search(r"<(code|mi)>[^<]*\\[a-z]{2}", page)  # no raw LaTeX
    for path in (solved, tmp_path / "handout.ipynb"):
        nbformat.validate(nbformat.read(path, 4))


def test_a_handout_holds_no_answer_and_its_check_gives_none_away(tmp_path):
    room = Classroom(tmp_path)
    text = (tmp_path / "handout.ipynb").read_text(encoding="utf-8").replace(room.key.pack, "")
    text += lzma.decompress(b64decode(room.key.pack)).decode()
    (function,) = room.key.pools["doubled"]
    secrets = [v.expected for v in room.key.pools["add"]] + [values[0] for (values,) in function.hidden]
    assert not any(re.search(rf"\b{secret}\b", text) for secret in [*secrets, "Because", "2 \\* value"])

    work = Handout(room.key.pack, " 007")
    data = work.data("add")
    assert data.a + data.b == room.key.variants(7)["add"].expected
    right, wrong = data.a + data.b, data.a - data.b
    assert str(work.check("add", right)).replace(str(right), str(wrong)) == str(work.check("add", wrong))
    assert f"For the id 7, the answer read is {right}." in str(work.check("add", right))
    assert work.check("add", "many").outcome == "malformed"
    assert work.check("doubled", lambda values: [v + v for v in values]).outcome == "accepted"
    assert "Example 1 gave" in str(work.check("doubled", lambda values: values))


def test_exercises_are_picked_independently_and_anew_for_each_assignment(tmp_path):
    first, second = Classroom(tmp_path / "a").key, Classroom(tmp_path / "b").key
    picks = {tuple(first.pools[n].index(first.variants(s)[n]) for n in ("add", "mean")) for s in range(60)}
    assert (
        len(picks) > 20 and first.pools["add"] != second.pools["add"]
    )  # 20 would be the most if they went together


def test_nothing_is_overwritten(tmp_path, capsys):
    room = Classroom(tmp_path)
    before = room.key_path.read_bytes()
    assert dmlib("assign", "--exercises", QUIZ, "--out", tmp_path) == 1
    assert dmlib("solve", room.key_path, "--student", 1, "--out", room.key_path) == 1
    assert room.key_path.read_bytes() == before and capsys.readouterr().err.count("already exists") == 2


def test_an_instructor_adds_the_guides_example_to_chosen_exercises(tmp_path, capsys):
    guide = (ROOT / "book" / "own_exercises.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(guide.split("```python\n")[1].split("```")[0], encoding="utf-8")
    options = "--exercises", tmp_path / "mine.py", "--variants", 5, "--out", tmp_path
    assert dmlib("assign", "aula01", *options, "--only", "nothing") == 1
    assert "baseline_error" in capsys.readouterr().err
    assert dmlib("assign", "aula01", *options, "--only", "1", "baseline_error") == 0
    key = Key.load(tmp_path / "key.json")
    assert [task.name for task in key.tasks] == ["reverse_the_tree", "baseline_error"]
    data = Handout(key.pack, 1).data("baseline_error")
    assert key.variants(1)["baseline_error"].expected == pytest.approx(
        data.faulty / (data.faulty + data.good)
    )


@pytest.mark.parametrize(
    ("written", "slip", "cause"),
    [
        ("[2 * value for", "[TITLE and 2 * value for", "'doubled': The solution must stand alone.*TITLE"),
        ("Data(a=rng.randint(10**6), b=rng.randint(10**6))", "{}", "'add': generate must return Data"),
        ("data.a + data.b", "data.a + data.c", r"'add', line \d+ of mine.py: AttributeError"),
        ("$a + b$", "`data.z`", "'add': The statement mentions data.z"),
        ("$a + b$", r"$\frac{a}{b}$", "'add': a text with backslashes"),
        ("form=Whole(),", "form=Whole,", "'add': form must be"),
        ('["Gives a reason."]', '"Gives a reason."', "'why': guide must be a list"),
        ("EXERCISES = [", "EXERCISES = ", "mine.py.*Error"),
    ],
)
def test_a_slip_in_a_bank_is_named_before_any_student_meets_it(tmp_path, capsys, written, slip, cause):
    (tmp_path / "mine.py").write_text(QUIZ.read_text().replace(written, slip))
    assert dmlib("assign", "--exercises", tmp_path / "mine.py", "--out", tmp_path, "--variants", 1) == 1
    assert re.search(cause, capsys.readouterr().err) and not (tmp_path / "key.json").exists()


@pytest.mark.parametrize("version", sorted(path.name for path in STORED.glob("format*")))
def test_what_an_earlier_release_stored_still_opens_whole(version, tmp_path):
    """The files in stored/ are never regenerated. A new format gets a folder of its own beside them."""
    need_sandbox()
    folder = shutil.copytree(STORED / version, tmp_path / version)
    expected = read_grades(folder / "results")
    assert dmlib("grade", folder / "key.json", folder / "submissions", "--out", folder / "results") == 0
    again = [{column: row[column] for column in expected[0]} for row in read_grades(folder / "results")]
    assert again == expected and [row["total"] for row in expected] == TOTALS[version]
    assert dmlib("solve", folder / "key.json", "--student", 1, "--out", folder / "solved.ipynb") == 0
    names = {}
    for cell in json.loads((folder / "handout.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"].replace('STUDENT = ""', 'STUDENT = "1"'), names)
    assert len(names["work"].data("beat_the_prior").train) == 300


def test_the_demo_grades_a_class_on_two_real_lessons(tmp_path):
    assert dmlib("demo", tmp_path) == 0
    for lesson in ("aula01", "aula05"):
        right, mistaken, half, endless, _, *others = read_grades(tmp_path / lesson / "results")
        most = float(right["auto_max"])
        assert float(right["auto_points"]) == most == float(endless["auto_points"]) + 1
        assert 0 < float(mistaken["auto_points"]) < most and half["status"] == "graded"
        assert [row["status"] for row in others] == ["review", "unreadable", "missing"]
    assert dmlib("demo", tmp_path) == 1


def test_feedback_typesets_maths_without_a_script():
    assert "<mfrac>" in to_html("$$\n\\frac{3}{9}\n$$")


def test_the_workers_draw_the_same_variants_as_one_process():
    exercises = load_bank("aula01").exercises[:2]
    expected = {e.name: [draw(e, "seed", str(number)) for number in range(8)] for e in exercises}
    assert draw_pools(exercises, "seed", 8) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses workers")
def test_an_error_in_a_worker_names_the_exercise_and_the_line():
    first_process = os.getpid()
    exercise = load_bank("aula01").exercises[0]

    def generate(rng):
        return exercise.generate(rng) if os.getpid() == first_process else 1 / 0

    with pytest.raises(
        ValueError, match=r"reverse_the_tree', line \d+ of test_assignments.py: ZeroDivisionError"
    ):
        draw_pools([replace(exercise, generate=generate)], "seed", 20)
