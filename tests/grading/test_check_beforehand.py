"""A handout's check approves nothing that cannot score, and the grader applies the same rules."""

import json
import shutil
from pathlib import Path

import pytest

from dmlib.exercises import Handout
from dmlib.grading.assignment.handouts import handout, notebook_text
from dmlib.grading.assignment.key import Key
from tests.grading.classroom import QUIZ, dmlib, need_sandbox, read_grades

SOFTMAX = "def posterior_from_logs(log_scores):\n    {}"
BORROWED = {
    "alias": "import scipy.special\nposterior_from_logs = scipy.special.softmax",
    "partial": "import functools, scipy.special\n"
    "posterior_from_logs = functools.partial(scipy.special.softmax, axis=0)",
    "inside": SOFTMAX.format("from scipy.special import softmax\n    return softmax(log_scores)"),
    "helper": "from scipy.special import logsumexp\ndef total(x): return logsumexp(x)\n"
    + SOFTMAX.format("return np.exp(np.array(log_scores) - total(log_scores))"),
    "through_pandas": "from scipy import special\n"
    + SOFTMAX.format("return pd.Series(log_scores).pipe(special.softmax)"),
    "compiled": "from scipy.special import exp10\n"
    + SOFTMAX.format(
        "e = exp10((np.array(log_scores) - max(log_scores)) / np.log(10))\n    return e / e.sum()"
    ),
}
OWN = "import math, scipy.stats as sum_\n" + SOFTMAX.format(
    "import scipy\n    e = [math.exp(x - max(log_scores)) for x in log_scores]\n    return np.divide(e, math.fsum(e))"
)


def assigned(folder, lesson, *only):
    assert dmlib("assign", lesson, "--only", *only, "--variants", 3, "--out", folder) == 0
    return Key.load(folder / "key.json")


@pytest.mark.parametrize(
    ("lesson", "name", "answer", "said"),
    [
        (
            "aula06",
            "standardised_distances",
            [3, 16, 3, 16, 1, 58],
            "should be 3, and is 6. Python reads a decimal comma",
        ),
        ("aula06", "standardised_distances", [3.16, 1.58], "should be 3, and is 2."),
        ("aula05", "widest_street", {"w": [0, 5, 1], "b": 1}, "In 'w': The length of the list should be 2"),
        ("aula02", "pooled_covariance", [[1, 5, 2], [2, 3]], "should be 2, and is 3"),
        ("aula09", "complete_cut", [1, 1, 2], "should be 6, and is 3"),
        ("aula01", "penguin_priors", {"Adeli": 0.2, "Chinstrap": 0.3, "Gentoo": 0.5}, "exactly the keys"),
    ],
)
def test_a_wrong_length_or_key_is_said_at_once(tmp_path, lesson, name, answer, said):
    verdict = Handout(assigned(tmp_path, lesson, name).pack, 1).check(name, answer)
    assert verdict.outcome == "malformed" and said in str(verdict)


def grade_functions(key_path, folder):
    key = Key.load(key_path)
    (folder / "in").mkdir()
    for student, source in (BORROWED | {"own": OWN}).items():
        book = handout(key, student, {"posterior_from_logs": source})
        (folder / "in" / f"{student}.ipynb").write_text(notebook_text(book), encoding="utf-8")
    assert dmlib("grade", key_path, folder / "in", "--out", folder / "out") == 0
    return {row["student"]: row["posterior_from_logs"] for row in read_grades(folder / "out")}


def test_a_function_that_scipy_writes_earns_nothing_and_check_says_why(tmp_path):
    need_sandbox()
    work = Handout(assigned(tmp_path, "aula01", "posterior_from_logs").pack, 1)
    for source in [*BORROWED.values(), OWN]:
        exec(f"import numpy as np, pandas as pd\n{source}", names := {"__name__": "__main__"})
        said = str(work.check("posterior_from_logs", names["posterior_from_logs"]))
        assert (
            "passes the examples" if source is OWN else "uses scipy, which this exercise does not allow"
        ) in said
    assert grade_functions(tmp_path / "key.json", tmp_path) == dict.fromkeys(BORROWED, "0") | {"own": "1"}


def test_an_assignment_of_format_1_keeps_the_rule_that_it_was_set_with(tmp_path):
    need_sandbox()
    key = shutil.copy(Path(__file__).with_name("stored") / "format1" / "key.json", tmp_path)
    assert set(grade_functions(Path(key), tmp_path).values()) == {"1"}


def test_a_package_that_the_instructors_solution_imports_is_allowed(tmp_path):
    from scipy.special import exp2

    source = QUIZ.read_text().replace(
        "    return [2 * value", "    from scipy.special import exp2\n\n    return [exp2(1) * value"
    )
    (tmp_path / "mine.py").write_text(source)
    assert dmlib("assign", "--exercises", tmp_path / "mine.py", "--variants", 1, "--out", tmp_path) == 0
    assert "pandas and scipy, and no other" in json.dumps(
        json.loads((tmp_path / "handout.ipynb").read_bytes())
    )
    work = Handout(Key.load(tmp_path / "key.json").pack, 1)
    assert work.check("doubled", lambda values: [exp2(1) * v for v in values]).outcome == "accepted"
