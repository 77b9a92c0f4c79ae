"""Exercises as Jupyter notebooks: the cells that practice notebooks and handouts share, and the former."""

from typing import Any

from dmlib.exercises.catalogue import Bank
from dmlib.exercises.drawing import task_of
from dmlib.exercises.tasks import Task
from dmlib.text.language import language, marked
from dmlib.text.messages import message

Cell = dict[str, Any]
IMPORTS = "import numpy as np\nimport pandas as pd\n\nfrom dmlib.exercises import {}"  # not for users
USE_LANGUAGE = 'import dmlib\n\ndmlib.use_language("{}")\n\n'  # not for users
KINDS = {
    "by hand": marked("By hand"),  # not for users
    "analyse": marked("Analyse"),
    "implement": marked("Implement"),
    "explain": marked("Explain"),
}
SUMMARY = "work.summary()"

PRACTICE_INTRODUCTION = marked("""\
# Exercises: {title}

These exercises belong to [the lesson](../{name}.ipynb). Your student id determines your numbers, so your
answers differ from a classmate's. Another id gives you a new set of numbers.

1. Type your id below, and run the cells in order. `work.show` displays your data.
2. Replace each `...` with your answer. A calculation such as `3/9 * 2/9` is a valid answer.
3. `work.check` says which parts are right, and names common mistakes. `work.help` adds a hint and the solution, both
   folded. To read the hint first, run that cell before you answer.

The last cell says how much you have done.""")

HANDOUT_INTRODUCTION = marked("""\
# Assignment: {title}

1. {first_step}
2. Replace each `...` with your answer. Keep the names of the answers. You may add cells.
3. `work.check` shows your id and the value that it read. It does not say whether the value is right.
4. Choose *Kernel > Restart Kernel and Run All Cells* (in Colab, *Runtime > Restart session and run all*), and read
   the summary in the last cell.
5. Save, and hand in this `.ipynb` file with its outputs (in Colab, *File > Download > Download .ipynb*).

The grader runs your notebook from the top, with no network and none of your files. If that gives no value for an
answer, it uses the value that `work.check` showed you. There are {points:g} points.""")
STEP_FOR_ONE = marked(
    "Run the folded cell. Type your student id in the cell after it, and run that. "
    "The id determines your numbers."
)
STEP_FOR_TEAM = marked(
    "Run the folded cell. Type the ids of **all** your team's members in the cell after it, and run that. "
    "Together they determine the team's numbers. Hand in one notebook for the team."
)


def markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code(source: str, **metadata: Any) -> Cell:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": source,
    }


def notebook(cells: list[Cell]) -> dict[str, Any]:
    """The cells as a notebook, ready for ``json.dump``."""
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {
        "cells": [cell | {"id": cell.get("id", f"cell-{number}")} for number, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python", "pygments_lexer": "ipython3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def imports(workbook: str) -> str:
    """The start of a notebook's code. It chooses the language, unless that is English."""
    choice = "" if language() == "en" else USE_LANGUAGE.format(language())
    return choice + IMPORTS.format(workbook)


def handout_introduction(title: str, tasks: list[Task], teams: bool) -> str:
    step, points = message(STEP_FOR_TEAM if teams else STEP_FOR_ONE), sum(task.points for task in tasks)
    return message(HANDOUT_INTRODUCTION, title=title, first_step=step, points=points)


def instruction(task: Task) -> str:
    """The sentence after a statement that says what form the answer takes."""
    if task.kind != "implement":
        return message("Your answer is {form}.", form=task.form.describe())
    others = [package for package in task.packages or () if package not in ("numpy", "pandas")]
    if task.packages is None:
        template = marked(
            "Complete `{name}` with Python, NumPy and pandas, without `dmlib` or scikit-learn. "
            "It returns {form}."
        )
    elif others:
        template = marked(
            "Complete `{name}` with Python, NumPy, pandas and {others}, and no other package. It returns {form}."
        )
    else:
        template = marked(
            "Complete `{name}` with Python, NumPy and pandas, and no other package. It returns {form}."
        )
    return message(template, name=task.name, others=", ".join(others), form=task.form.describe())


def question(number: int, task: Task) -> str:
    """The Markdown of an exercise's first cell."""
    points = message("1 point" if task.points == 1 else "{points:g} points", points=task.points)
    heading = f"## {number}. {task.title}\n\n*{message(KINDS[task.kind])}, {points}*"
    return f"{heading}\n\n{task.with_data_name(task.statement)}\n\n{instruction(task)}"


def answer_cells(task: Task, answer: str | None = None) -> list[Cell]:
    """The student's data, and the answer cell, which holds ``answer`` if one is given."""
    cells = [] if task.kind == "explain" else [code(f'work.show("{task.name}")')]
    shares_its_name = task.has_data and task.data_name == "data"
    data = f'data = work.data("{task.name}")\n\n' if shares_its_name else ""
    gap = "\n\n\n" if task.kind == "implement" else "\n"
    return [*cells, code(f'{data}{answer or task.start}{gap}work.check("{task.name}", {task.variable})')]


def practice_notebook(bank: Bank) -> dict[str, Any]:
    """A lesson's practice notebook. It is given out with no id and no outputs, so it shows nobody else's numbers."""
    remark = message("type your student id between the quotes")
    start = f'STUDENT = ""  # {remark}\nwork = Practice("{bank.short_name}", STUDENT)'
    cells = [
        markdown(message(PRACTICE_INTRODUCTION, title=bank.title, name=bank.name)),
        code(f"{imports('Practice')}\n\n{start}"),
    ]
    for number, exercise in enumerate(bank.chosen("practice"), 1):
        task = task_of(exercise)
        *data, answer = answer_cells(task)
        # One cell gives the verdict and the solution, so they are always for the same id.
        answer["source"] += f'\nwork.help("{exercise.name}")'
        cells += [markdown(question(number, task)), *data, answer]
    return notebook([*cells, code(SUMMARY)])
