"""Varied notebooks run both in a real kernel and in the grader, which must read the same answers."""

import json

import pytest

from dmlib.exercises.receipts import MEDIA_TYPE
from dmlib.grading.grade import grade
from dmlib.grading.options import Options
from tests.grading.classroom import Classroom, code, in_jupyter, need_sandbox, place_of

SUM = "data_1.a + data_1.b"
CHECK = 'work.check("add", answer_add)'
# The cells that a student writes in place of the first answer's. Each habit gives the right answer.
HABITS = {
    "await": [f"import asyncio\nanswer_add = await asyncio.sleep(0, {SUM})"],
    "async_with": [f"import asyncio\nasync with asyncio.Lock():\n    answer_add = {SUM}"],
    "underscore": [SUM, "answer_add = _"],
    "two_underscores": [SUM, "5", "answer_add = __"],
    "semicolon": [SUM, "5;", "answer_add = _"],
    "out": [SUM, "answer_add = Out[max(Out)]"],
    "in": ["'marker'", f"answer_add = {SUM} if In[-2] == \"'marker'\" else 0"],
    "prun": [f"%%prun -q\nanswer_add = {SUM}"],
    "time": [f"%%time\nanswer_add = {SUM}"],
    "time_value": [f"answer_add = %time {SUM}"],
    "timeit": [f"t = %timeit -o -n1 -r1 pass\nanswer_add = ({SUM}) * t.loops"],
    "capture": [f"%%capture said\nprint({SUM})", "answer_add = said.stdout"],
    "writefile": [
        "%%writefile helper.py\ndef plus(a, b):\n    return a + b",
        "from helper import plus\nanswer_add = plus(data_1.a, data_1.b)",
    ],
    "run": [f"%%writefile script.py\nanswer_add = {SUM}", "%run -i script.py"],
    "env": ["%env TERMS=1", f"import os\nanswer_add = ({SUM}) * int(os.environ['TERMS'])"],
    "autoreload": ["%load_ext autoreload\n%autoreload 2", f"answer_add = {SUM}"],
    "automagic": ["pwd", f"answer_add = {SUM} if isinstance(_, str) else 0"],
    "help": ["np.sum?", f"answer_add = {SUM}"],
    "prompts": [f">>> total = {SUM}\n>>> answer_add = total"],
    "indented": [f"  total = {SUM}\n  answer_add = total"],
    "future": ["from __future__ import annotations", f"def f(x: Unknown): return x\nanswer_add = f({SUM})"],
    "pickle": [
        "import dataclasses, pickle\n@dataclasses.dataclass\nclass Pair:\n    total: int",
        f"answer_add = pickle.loads(pickle.dumps(Pair({SUM}))).total",
    ],
    "source": [
        "import inspect\ndef f(): pass",
        f"answer_add = {SUM} if 'def f' in inspect.getsource(f) else 0",
    ],
    "main": [f"if __name__ == '__main__':\n    answer_add = {SUM}"],
    "figures": [
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])",
        f"plt.plot([2])\nanswer_add = ({SUM}) * len(plt.gca().lines)\nplt.show()",
    ],
    "rich": [
        f"from IPython.display import HTML, clear_output\ndisplay(HTML('<b>'))\nclear_output()\nanswer_add = {SUM}"
    ],
    "threads": [
        "from sklearn.cluster import KMeans\nfrom threadpoolctl import threadpool_info\nthreadpool_info()",
        f"answer_add = ({SUM}) * KMeans(1).fit([[1.0], [1.0]]).cluster_centers_[0, 0]",
    ],
    "tmp": [
        f"import tempfile\nwith tempfile.TemporaryFile('w+') as f:\n"
        f"    print({SUM}, file=f); f.seek(0); answer_add = f.read()"
    ],
    "verdict": [f"answer_add = {SUM} if work.check('add', 1).outcome == 'accepted' else 0"],
}
FUNCTIONS = {
    "display": "display(values); return [2 * v for v in values]",
    "display_table": "display(pd.Series(values).to_frame()); print(values); return [2 * v for v in values]",
    "magic": "%time twice = [2 * v for v in values]\n    return [2 * v for v in values]",
    "plot": "import matplotlib.pyplot as plt; plt.plot(values); plt.close(); return [2 * v for v in values]",
    "pandas_calls_scipy": "s = pd.Series(values); return round(s.corr(s, method='kendall')) * 2 * s",
}


def receipts(book):
    outputs = (output.get("data", {}) for cell in book["cells"] for output in cell.get("outputs", []))
    return [data[MEDIA_TYPE] for data in outputs if MEDIA_TYPE in data]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """For each habit, the value that a kernel read and the grader's answer, from a notebook with no outputs."""
    need_sandbox()
    room = Classroom(tmp_path_factory.mktemp("quiz"))
    # One kernel does for all the habits: each starts without an answer, and with its own id.
    whole = room.notebook("guest")
    cells = whole["cells"][:2]
    for name in [*HABITS, *FUNCTIONS]:
        book = room.notebook(name, doubled=FUNCTIONS.get(name))
        at = place_of(book, "answer_add =")
        if name in HABITS:
            book["cells"][at : at + 1] = [*map(code, HABITS[name]), code(CHECK)]
        room.hand_in(f"{name}.ipynb", book)
        cells += [
            code("answer_add = None"),
            *(code(c["source"]) for c in book["cells"][2:] if "outputs" in c),
        ]
    saved = receipts(in_jupyter(whole | {"cells": cells}, room.folder / "kernel"))
    results = grade(Options(room.key_path, [room.submissions], room.results).completed(), room.key).results
    kernel = {(receipt["student"], receipt["exercise"]): receipt["value"] for receipt in saved}
    return kernel, {result.entry.student: result for result in results}


@pytest.mark.parametrize("habit", HABITS)
def test_the_grader_reads_the_value_that_the_kernel_did(both, habit):
    kernel, results = both
    answer = results[habit].answers[0]
    assert answer.replies[0].value == kernel[habit, "add"] and answer.points == 1
    assert results[habit].run.problems == []


@pytest.mark.parametrize("habit", FUNCTIONS)
def test_a_function_that_passes_in_the_kernel_passes_in_the_grader(both, habit):
    kernel, results = both
    assert kernel[habit, "doubled"] is True and results[habit].answers[1].points == 1


def test_a_cell_keeps_the_number_that_it_had_for_the_student(room):
    book = room.notebook("1", add="answer_add = Out[41] if _41 else 0")
    book["cells"].insert(place_of(book, "answer_add ="), code(SUM) | {"execution_count": 41})
    room.hand_in("1.ipynb", json.dumps(book).encode())
    assert room.grade()[0]["add"] == "1"
