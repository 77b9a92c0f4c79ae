"""The notebooks made from a key: the handout for the whole class, and one student's solved copy."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dmlib.exercises.catalogue import Bank
from dmlib.exercises.notebooks import SUMMARY, Cell, answer_cells, code, imports, markdown, notebook
from dmlib.exercises.repository import Repository
from dmlib.exercises.tasks import Task, student_id
from dmlib.grading.assignment.key import Key, freeze
from dmlib.tables.writing import write
from dmlib.text.language import speaking, translated
from dmlib.text.messages import message


def _opening(key: Key, student: str) -> list[Cell]:
    title = message("The data of this assignment. Run this cell, and do not change it.")
    folded = f'# @title {title}\nPACK = "{key.pack}"'
    name = "TEAM" if key.teams else "STUDENT"
    remark = translated('every member\'s id, as in "101, 102"' if key.teams else "your student id")
    start = f"{name} = {json.dumps(student, ensure_ascii=False)}  # {remark}"
    # Handout explains a folded cell that was not run, where the bare name would give a NameError.
    start += f'\nwork = Handout(globals().get("PACK"), {name})'
    repository = Repository.from_setting()
    named = [task for task in key.tasks if task.has_data and task.data_name != "data"]
    data = "".join(f'\n{task.data_name} = work.data("{task.name}")' for task in named)
    return [
        markdown(key.introduction),
        *([repository.install_cell()] if repository else []),
        code(folded, jupyter={"source_hidden": True}, cellView="form"),
        code(f"{imports('Handout')}\n\n{start}\n{data}".rstrip()),
    ]


def question_id(task: Task) -> str:
    """The id of the cell that asks a question."""
    return f"question-{task.name}"[:64]


def _cells(key: Key, task: Task, answer: str | None) -> list[Cell]:
    return [markdown(key.questions[task.name]) | {"id": question_id(task)}, *answer_cells(task, answer)]


def handout(key: Key, student: str = "", answers: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The handout: blank, or with a student's id and the code of some answers filled in."""
    with speaking(key.language):
        cells = _opening(key, student)
        for task in key.tasks:
            cells += _cells(key, task, (answers or {}).get(task.name))
        return notebook([*cells, code(SUMMARY)])


def solved(key: Key, student: str) -> dict[str, Any]:
    """A student's handout with every answer, each followed by its working."""
    with speaking(key.language):
        cells, variants = _opening(key, student), key.variants(key.identity(student))
        for task in key.tasks:
            cells += _cells(key, task, variants[task.name].answer_code)
            if task.kind != "implement":
                cells.append(
                    markdown(
                        f"### {translated('Worked solution')}\n\n{task.with_data_name(variants[task.name].working)}"
                    )
                )
        return notebook(cells)


def notebook_text(book: dict[str, Any]) -> str:
    return json.dumps(book, indent=1, ensure_ascii=False) + "\n"


def assign(bank: Bank, folder: Path, pool: int = 100, teams: bool = False) -> Key:
    """Write ``key.json`` and ``handout.ipynb``. A key is never replaced: no other can grade its handout."""
    for path in (folder / "key.json", folder / "handout.ipynb"):
        if path.exists():
            raise ValueError(
                message("{file} already exists, and may be in use. Choose another folder.", file=path)
            )
    key = freeze(bank.title, bank.exercises, pool, teams)
    text = notebook_text(handout(key))  # first, since an invalid setting must leave no key behind
    key.save(folder / "key.json")
    write(folder / "handout.ipynb", text)
    return key


def solve(key: Key, student: str, path: Path) -> None:
    """Write a student's solved notebook, in place of nothing but an identical one."""
    if not student_id(student):
        raise ValueError(message("The student id is empty."))
    text = notebook_text(solved(key, student))
    if path.exists() and path.read_bytes() != text.encode():
        raise ValueError(message("{file} already exists. Delete it, or choose another name.", file=path))
    write(path, text)
