"""Time the grader beside nbgrader on the same student code, on 30 and 300 submissions, and on a second grading.

CPU time is the whole machine's, since a sandbox's is not reported to its parent: leave the machine idle.
"""

import csv
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, process_time
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import psutil

from dmlib.exercises.data import decode, source
from dmlib.exercises.notebooks import code, notebook
from dmlib.grading.assignment.choosing import choose
from dmlib.grading.assignment.handouts import assign, handout, notebook_text
from dmlib.grading.assignment.key import Key
from dmlib.grading.demo import right_answers
from dmlib.tables.writing import csv_text, write

BIN = Path(sys.executable).parent
# nbgrader finds its helper programs on the PATH. One BLAS thread is what our sandbox gives, too.
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
SMALL, LARGE = 30, 300


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def _busy() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system) - process_time()


def cost_of(command: list[Any], folder: Path) -> Cost:
    start, busy, peak = monotonic(), _busy(), 0
    with (folder / "log.txt").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=log)
    while process.poll() is None:  # PSS counts memory that forked processes share only once
        with suppress(psutil.Error):
            peak = max(
                peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)])
            )
            process.wait(0.25)
    if process.returncode:
        sys.exit(f"{command[0].name} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    return Cost(monotonic() - start, _busy() - busy, peak / 2**20)


def student_code(key: Key, student: str) -> dict[str, str]:
    """Right answers as a student gives them: values by hand, and real code, using dmlib, for an analysis."""
    variants = key.variants(student)
    workings = {t.name: t.with_data_name(variants[t.name].working) for t in key.tasks if t.kind == "analyse"}
    analyses = {name: text.split("````")[1].removeprefix("python\n") for name, text in workings.items()}
    return right_answers(key, student) | analyses


def moodle_class(key: Key, folder: Path, students: int) -> None:
    """A Moodle zip of right answers, with its roster, its worksheet and a mark for each written answer."""
    names = {str(n): f"Student {n:03}" for n in range(1, students + 1)}
    folder.mkdir()
    with ZipFile(folder / "class.zip", "w", ZIP_DEFLATED) as archive:
        for student, name in names.items():
            book = handout(key, student, student_code(key, student))
            archive.writestr(f"{name}_{student}_assignsubmission_file/handout.ipynb", notebook_text(book))
    write(folder / "roster.csv", csv_text([["id", "name"], *names.items()]))
    rows = [[f"Participant {student}", name, "", "10.00"] for student, name in names.items()]
    write(folder / "worksheet.csv", csv_text([["Identifier", "Full name", "Grade", "Maximum grade"], *rows]))
    marks = [
        [student, task.name, task.points] for student in names for task in key.tasks if task.kind == "explain"
    ]
    write(folder / "marks.csv", csv_text([["student", "exercise", "points"], *marks]))


def with_dmlib(key: Key, folder: Path, students: int) -> tuple[Cost, Cost]:
    """The first grading, and a second one that only takes in the marks."""
    moodle_class(key, folder, students)
    command = [
        BIN / "dmlib",
        "grade",
        "../key.json",
        "class.zip",
        "--out",
        "results",
        "--roster",
        "roster.csv",
    ]
    costs = (
        cost_of(command, folder),
        cost_of([*command, "--marks", "marks.csv", "--worksheet", "worksheet.csv"], folder),
    )
    with (folder / "results" / "upload.csv").open(encoding="utf-8-sig") as upload:
        if [row["Grade"] for row in csv.DictReader(upload)] != ["10.00"] * students:
            sys.exit("dmlib did not give full marks.")
    return costs


def _nbgrader_notebook(key: Key) -> str:
    """One student's data and answers, each followed by a test that uses only NumPy."""

    def cell(text: str, name: str, test: bool) -> dict[str, Any]:
        about = {
            "grade": test,
            "solution": not test,
            "locked": test,
            "task": False,
            "grade_id": name,
            "schema_version": 3,
        }
        return code(text, nbgrader=about | ({"points": 1} if test else {}))

    cells = [code("from types import SimpleNamespace\nimport numpy as np\nimport pandas as pd")]
    answers, variants = student_code(key, "1"), key.variants("1")
    for task in (task for task in key.tasks if task.kind != "explain"):
        variant = variants[task.name]
        if task.kind == "implement":
            checks = [
                (f"{task.name}(*{source(decode(a))})", e)
                for a, e in zip(variant.calls(), variant.expected, strict=True)
            ]
        else:
            cells.append(code(f"{task.data_name} = SimpleNamespace(**{source(decode(variant.data))})"))
            checks = [(task.variable, variant.expected)]
        test = "\n".join(
            f"assert np.allclose(pd.Series({given}), pd.Series({e!r}), atol=1e-3)" for given, e in checks
        )
        cells += [cell(answers[task.name], task.name, test=False), cell(test, f"test_{task.name}", test=True)]
    return json.dumps(notebook(cells))


def with_nbgrader(key: Key, folder: Path, students: int) -> Cost:
    text, nbgrader = _nbgrader_notebook(key), BIN / "nbgrader"
    write(folder / "nbgrader_config.py", "c = get_config()\nc.ClearSolutions.enforce_metadata = False\n")
    write(folder / "source" / "week" / "work.ipynb", text)
    cost_of([nbgrader, "generate_assignment", "week"], folder)
    for student in range(students):
        write(folder / "submitted" / str(student) / "week" / "work.ipynb", text)
    cost = cost_of([nbgrader, "autograde", "week"], folder)
    with closing(sqlite3.connect(folder / "gradebook.db")) as book:
        if book.execute("select sum(auto_score) from grade").fetchone()[0] != key.auto_max * students:
            sys.exit("nbgrader did not give full marks.")
    return cost


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        key = assign(choose(["aula01"]), folder)
        peer = with_nbgrader(key, folder / "nbgrader", SMALL)
        small, _ = with_dmlib(key, folder / "small", SMALL)
        large, again = with_dmlib(key, folder / "large", LARGE)
    costs = {
        ("nbgrader", SMALL): peer,
        ("dmlib", SMALL): small,
        ("dmlib", LARGE): large,
        ("dmlib, again with marks", LARGE): again,
    }
    print("| Grader | Submissions | Seconds | CPU seconds for each | Peak MB |\n|---|--:|--:|--:|--:|")
    for (grader, students), cost in costs.items():
        print(
            f"| {grader} | {students} | {cost.wall:.1f} | {cost.cpu / students:.3f} | {cost.megabytes:.0f} |"
        )
    print(f"\nCPU time for each of {LARGE}, over nbgrader's: {large.cpu / LARGE / (peer.cpu / SMALL):.3f}.")
    print(f"The second grading over the first: {again.cpu / large.cpu:.2f}.")


if __name__ == "__main__":
    main()
