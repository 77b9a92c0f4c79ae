"""The notebooks made from a key: the handout for the whole class, and one student's solved copy."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dmlib.exercises.catalogue import Bank, find_lesson, load_bank, read_bank
from dmlib.exercises.notebooks import IMPORTS, Cell, answer_cells, code, markdown, notebook
from dmlib.exercises.tasks import Task, student_id
from dmlib.grading.assignment.key import Key, freeze
from dmlib.tables.writing import write

INTRODUCTION = """\
# Assignment: {title}

1. Run the folded cell. Type your student id in the cell after it, and run that. The id chooses your numbers.
2. Replace each `...` with your answer. Keep the names of the answers; add any cells that you like.
3. `work.check` shows your id and the value that it read. It does not say whether the value is right.
4. Choose *Kernel > Restart Kernel and Run All Cells*, save, and hand in this `.ipynb` file with its outputs.

The grader runs your notebook from the top, with no network and none of your files. Where that gives no value, it takes
the one that `work.check` showed you. There are {points:g} points."""


def _opening(key: Key, student: str) -> list[Cell]:
    folded = (
        f'# @title The data of this assignment. Run this cell, and do not change it.\nPACK = "{key.pack}"'
    )
    start = f"STUDENT = {json.dumps(student, ensure_ascii=False)}  # your student id\nwork = Handout(PACK, STUDENT)"
    named = [task for task in key.tasks if task.has_data and task.data_name != "data"]
    data = "".join(f'\n{task.data_name} = work.data("{task.name}")' for task in named)
    return [
        markdown(INTRODUCTION.format(title=key.title, points=key.total_max)),
        code(folded, jupyter={"source_hidden": True}, cellView="form"),
        code(f"{IMPORTS.format('Handout')}\n\n{start}\n{data}".rstrip()),
    ]


def question_id(task: Task) -> str:
    """The id of the cell that asks a question."""
    return f"question-{task.name}"[:64]


def _cells(key: Key, task: Task, answer: str | None) -> list[Cell]:
    return [markdown(key.questions[task.name]) | {"id": question_id(task)}, *answer_cells(task, answer)]


def handout(key: Key, student: str = "", answers: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The handout: blank, or with a student's id and the code of some answers filled in."""
    cells = _opening(key, student)
    for task in key.tasks:
        cells += _cells(key, task, (answers or {}).get(task.name))
    return notebook(cells)


def solved(key: Key, student: str) -> dict[str, Any]:
    """A student's handout with every answer, each followed by its working."""
    cells, variants = _opening(key, student), key.variants(student)
    for task in key.tasks:
        cells += _cells(key, task, variants[task.name].answer_code)
        if task.kind != "implement":
            cells.append(markdown(f"### Working\n\n{task.with_data_name(variants[task.name].working)}"))
    return notebook(cells)


def notebook_text(book: dict[str, Any]) -> str:
    return json.dumps(book, indent=1, ensure_ascii=False) + "\n"


def choose(lesson: str | None, own: Sequence[Path] = (), only: Sequence[str] = ()) -> Bank:
    """A lesson's handout exercises, an instructor's own, or both; ``only`` picks some by name or number."""
    banks = [load_bank(lesson)] if lesson and (not own or find_lesson(lesson)) else []
    banks += map(read_bank, own)
    if not banks:
        raise ValueError("Name a lesson, such as aula01, or give your own bank with --exercises.")
    title = lesson if lesson and not find_lesson(lesson) else banks[0].title
    bank = Bank(banks[0].name, title, [exercise for bank in banks for exercise in bank.chosen("handout")])
    known = {label: e for number, e in enumerate(bank.exercises, 1) for label in (e.name, str(number))}
    if unknown := [name for name in only if name not in known]:
        names = ", ".join(exercise.name for exercise in bank.exercises)
        raise ValueError(f"There is no exercise {unknown[0]!r} to assign. The exercises are {names}.")
    return replace(bank, exercises=[known[name] for name in only]) if only else bank


def assign(bank: Bank, folder: Path, pool: int = 100) -> Key:
    """Write ``key.json`` and ``handout.ipynb``. A key is never replaced: no other can grade its handout."""
    for path in (folder / "key.json", folder / "handout.ipynb"):
        if path.exists():
            raise ValueError(f"{path} already exists, and may be in use. Choose another folder.")
    key = freeze(bank.title, bank.exercises, pool)
    key.save(folder / "key.json")
    write(folder / "handout.ipynb", notebook_text(handout(key)))
    return key


def solve(key: Key, student: str, path: Path) -> None:
    """Write a student's solved notebook, in place of nothing but an identical one."""
    if not student_id(student):
        raise ValueError("The student id is empty.")
    text = notebook_text(solved(key, student))
    if path.exists() and path.read_bytes() != text.encode():
        raise ValueError(f"{path} already exists. Delete it, or choose another name.")
    write(path, text)
