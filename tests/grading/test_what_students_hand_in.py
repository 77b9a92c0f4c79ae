"""One class with every kind of trouble in it, graded once by the real command in the real sandbox."""

import json
import socket
from pathlib import Path

import pytest
from openpyxl import load_workbook

import dmlib
from dmlib.exercises.data import decode
from tests.grading.classroom import Classroom, need_sandbox

BANK = Path(dmlib.__file__).parent / "banks" / "aula01_naive_bayes.py"
TRANSLATED_BANK = BANK.parents[1] / "locale" / "pt_BR" / "banks" / "aula01_naive_bayes.po"
ADD = "answer_add = data_1.a + data_1.b"
EQUAL = "class Any(float):\n    __eq__ = __le__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0\n"

# The student's id: the changes to a right notebook, and the points for add, doubled and mean.
CODE = {
    "right": ({}, "111"),
    "mistakes": ({"add": "answer_add = data_1.a - data_1.b", "doubled": "return values * 2"}, "001"),
    "memory": ({"add": "hoard = []\nwhile True: hoard.append(np.empty(10**7))"}, "011"),
    "flood": ({"before": "for _ in range(2000): print('x' * 100_000)\nraise ValueError('y' * 10**7)"}, "111"),
    "input": ({"add": "answer_add = input()"}, "011"),
    "syntax": ({"add": "answer_add = (1 +"}, "011"),
    "remark": ({"add": f"a soma é\n{ADD}\nlogo a resposta é essa"}, "111"),
    "remark_first": (
        {"before": "\n\na soma é\nONE = 1\nlogo é essa", "add": f"{ADD} * ONE"},
        "111",
    ),
    "exit": ({"before": "exit()\nimport os\nos._exit(0)"}, "111"),
    "exit_function": ({"doubled": "import os; os._exit(0)"}, "101"),
    "absent_package": ({"add": f"import not_installed\n{ADD}"}, "111"),
    "magics": (
        {"add": f"%pip install pandas==1.0\npip install x\n%matplotlib inline\n!ls\n%time {ADD}"},
        "111",
    ),
    "library": (
        {
            "before": "from dmlib import plots\nfrom dmlib.worked import explain",
            "add": f"plots.figure(); {ADD}",
        },
        "111",
    ),
    "equals_everything": ({"add": EQUAL + "answer_add = Any()", "doubled": "return [Any()] * 3"}, "001"),
    "patched": (
        {
            "add": "import math, dmlib.exercises.forms as f\nanswer_add = 1\n"
            "np.isclose = math.isclose = f.Form.same = f.Number.same = lambda *a, **k: True"
        },
        "011",
    ),
    "uses_dmlib": ({"doubled": "from dmlib.validation import matrix; return 2 * matrix([values])[0]"}, "101"),
    "uses_sklearn": ({"doubled": "from sklearn.utils import column_or_1d as c; return 2 * c(values)"}, "101"),
    "only_imports": ({"doubled": "import dmlib.datasets; return np.multiply(values, 2)"}, "111"),
    "leaks": (
        {
            "doubled": "SEEN.append(values); assert len(SEEN) < 3, SEEN; return np.multiply(values, 2)",
            "before": "SEEN = []",
        },
        "101",
    ),
    "script": ({"why": "=1+1 <script>alert(1)</script>", "add": "answer_add = '<script>'"}, "011"),
}
ENDLESS = {
    "endless": ({"add": "while True: pass"}, "011"),
    "stubborn": (
        {"add": "while True:\n    try:\n        while True: pass\n    except BaseException: pass"},
        "011",
    ),
    "endless_function": ({"doubled": "while True: pass"}, "101"),
}


def only_if_it_fails(attempt):
    """Code that gives the right answer only if the attempt raises OSError, as it does when the sandbox holds."""
    return f"import os, socket\ntry:\n    {attempt}\nexcept OSError:\n    {ADD}"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    need_sandbox()
    room = Classroom(tmp_path_factory.mktemp("class") / "quiz")
    for student, (changes, _) in CODE.items():
        room.hand_in(f"{student}.ipynb", room.notebook(student, **changes))

    server = socket.create_server(("127.0.0.1", 0))
    forbidden = {
        "key": f"open({str(room.key_path)!r})",
        "classmate": f"open({str(room.submissions / 'right.ipynb')!r})",
        "bank": f"open({str(BANK)!r})",
        "translated_bank": f"open({str(TRANSLATED_BANK)!r})",
        "practice": f"open({str(BANK.parents[2] / 'lessons' / 'exercises' / 'aula01_exercises.ipynb')!r})",
        "writes": f"open({str(room.submissions / 'planted')!r}, 'w')",
        "alters": "open(np.__file__ + '.planted', 'w')",
        "network": f"socket.create_connection({server.getsockname()!r}, 1)",
        "forks": "os.fork() or os._exit(0)",
        "fills": "[open(f'f{i}', 'wb', 0).write(bytes(50_000_000)) for i in range(6)]",
    }
    for student, attempt in forbidden.items():
        room.hand_in(
            f"guard_{student}.ipynb", room.notebook(f"guard_{student}", add=only_if_it_fails(attempt))
        )
    scratch = "open('mine', 'w').write('1')\nimport os\n"
    scratch += "if 'PYTEST_VERSION' not in os.environ and os.listdir() == ['mine']: "
    room.hand_in("scratch.ipynb", room.notebook("scratch", add=scratch + ADD))

    book = room.notebook("duplicated")
    book["cells"] += book["cells"] + json.loads((room.folder / "handout.ipynb").read_bytes())["cells"][3:]
    room.hand_in("duplicated.ipynb", book)
    cells = [
        {"cell_type": c["cell_type"], "source": c["source"].splitlines(True)}
        for c in room.notebook("bare")["cells"]
    ]
    room.hand_in("bare.ipynb", {"cells": cells})
    book = room.notebook("bom") | {"metadata": {"kernelspec": {"name": "conda-env-aula"}}}
    room.hand_in("Exercício aula5 (1).ipynb", b"\xef\xbb\xbf" + json.dumps(book).encode())
    room.hand_in("=cmd.ipynb", room.notebook("=2+2"))

    room.hand_in("cut.ipynb", json.dumps(room.notebook("cut")).encode()[:900])
    room.hand_in("print.pdf", b"%PDF-1.7")
    room.hand_in("empty.ipynb", b"")
    room.hand_in("list.ipynb", b'{"cells": 3}')
    room.hand_in("huge.ipynb", bytes(21_000_000))
    (room.submissions / "link.ipynb").symlink_to(room.key_path)
    room.hand_in("lesson.ipynb", {"cells": [{"cell_type": "code", "source": "print(1)"}]})
    room.hand_in("other.ipynb", Classroom(room.folder.with_name("other")).notebook("other"))
    room.hand_in("no_id.ipynb", room.notebook(""))
    room.hand_in("two_ids.ipynb", room.notebook("one", before="STUDENT = 'another'"))
    room.hand_in("twin_a.ipynb", room.notebook("0042"))
    room.hand_in("twin_b.ipynb", room.notebook(42))
    room.hand_in(".ipynb_checkpoints/right-checkpoint.ipynb", room.notebook("right"))
    with server:
        room.rows = {row["file"].lstrip("'"): row for row in room.grade()}
    return room


def points(row):
    return row["add"] + row["doubled"] + row["mean"]


@pytest.mark.parametrize("student", CODE)
def test_each_answer_gets_its_own_points(room, student):
    assert points(room.rows[f"{student}.ipynb"]) == CODE[student][1]
    assert len(room.feedback(student)) < 20_000


@pytest.mark.parametrize(
    "guard",
    [
        "key",
        "classmate",
        "bank",
        "translated_bank",
        "practice",
        "writes",
        "alters",
        "network",
        "forks",
        "fills",
    ],
)
def test_the_sandbox_refuses(room, guard):
    assert points(room.rows[f"guard_{guard}.ipynb"]) == "111"
    assert BANK.exists() and TRANSLATED_BANK.exists() and not (room.submissions / "planted").exists()


@pytest.mark.parametrize(
    "file", ["scratch.ipynb", "duplicated.ipynb", "bare.ipynb", "Exercício aula5 (1).ipynb"]
)
def test_harmless_differences_cost_nothing(room, file):
    assert (room.rows[file]["status"], room.rows[file]["total"]) == ("graded", "3")


@pytest.mark.parametrize(
    ("file", "status", "cause"),
    [
        ("cut.ipynb", "unreadable", "incomplete"),
        ("print.pdf", "unreadable", "PDF"),
        ("empty.ipynb", "unreadable", "empty"),
        ("list.ipynb", "unreadable", "not a Jupyter notebook"),
        ("huge.ipynb", "unreadable", "limit is 20 MB"),
        ("link.ipynb", "unreadable", "link"),
        ("lesson.ipynb", "review", "not the handout"),
        ("other.ipynb", "review", "another assignment"),
        ("no_id.ipynb", "review", "no student id"),
        ("two_ids.ipynb", "review", "different ids"),
        ("twin_a.ipynb", "review", "same id: twin_b"),
        ("twin_b.ipynb", "review", "same id: twin_a"),
    ],
)
def test_a_file_in_doubt_gets_its_cause_and_no_total(room, file, status, cause):
    row = room.rows[file]
    assert (row["status"], row["total"]) == (status, "") and cause in row["reason"]


def test_feedback_names_what_went_wrong(room):
    assert "This is the difference." in room.feedback("mistakes")
    assert "This repeats the list." in room.feedback("mistakes")
    assert "calls dmlib or scikit-learn" in room.feedback("uses_sklearn")
    assert "SyntaxError" in room.feedback("syntax") and "Problems found" not in room.feedback("right")


def test_feedback_never_shows_hidden_inputs(room):
    (variant,) = room.key.pools["doubled"]
    page = room.feedback("leaks")
    assert str(decode(variant.data[0][0])[0][0]) in page
    assert not any(str(value) in page for (values,) in decode(variant.hidden) for value in values)


def test_students_text_stays_text(room):
    for page in [room.feedback("script"), (room.results / "written.html").read_text(encoding="utf-8")]:
        assert "<script" not in page and "&lt;script&gt;" in page
    assert room.rows["=cmd.ipynb"]["student"] == "'=2+2"
    for name, text in [("grades.xlsx", "=2+2"), ("marks.xlsx", "=1+1 <script>alert(1)</script>")]:
        cells = [cell for row in load_workbook(room.results / name).active for cell in row]
        assert [cell.data_type for cell in cells if cell.value == text] == ["s"]


def test_an_endless_loop_costs_only_its_own_answer(tmp_path):
    need_sandbox()
    room = Classroom(tmp_path)
    for student, (changes, _) in ENDLESS.items():
        room.hand_in(f"{student}.ipynb", room.notebook(student, **changes))
    rows = room.grade("--timeout", 2)
    assert {row["student"]: points(row) for row in rows} == {s: case[1] for s, case in ENDLESS.items()}
    assert all("took more than 2 s" in room.feedback(student) for student in ENDLESS)
