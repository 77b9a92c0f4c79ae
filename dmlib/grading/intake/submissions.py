"""What can be told from a handed-in notebook without running it: its assignment, its ids and its saved answers."""

import re
from dataclasses import dataclass, field, replace

from dmlib.exercises.receipts import Receipt
from dmlib.exercises.replies import Reply, reply_to
from dmlib.exercises.tasks import student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.additions import PACK, additions
from dmlib.grading.intake.format1 import marked_text
from dmlib.grading.intake.notebooks import Cell, read_cells
from dmlib.text.messages import message

TYPED_ID = r"""[ \t]*=[ \t]*(?:["'“]([^"'”\n]{0,200})["'”]|(\d[\d.-]{0,99}))"""


@dataclass(frozen=True)
class Submission:
    """``ids`` are as typed. ``mismatch`` says why the notebook is not this assignment's.

    ``added`` has all that the student added under each question, ``code`` its code cells, and
    ``remarks`` their prose elsewhere.
    """

    ids: list[str]
    mismatch: str = ""
    receipts: dict[str, Receipt] = field(default_factory=dict)
    added: dict[str, str] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    remarks: str = ""
    format1_texts: dict[str, str] = field(default_factory=dict)


def _receipts(cells: list[Cell], key: Key) -> dict[str, Receipt]:
    """The latest that ``check`` saved for each exercise. A student can edit these, so each value is read anew."""
    latest: dict[str, Receipt] = {}
    for saved in (saved for cell in cells for saved in cell.receipts if saved.get("assignment") == key.salt):
        task = next((task for task in key.tasks if task.name == saved.get("exercise")), None)
        student, earlier = (student_id(saved.get(name))[:100] for name in ("student", "earlier_student"))
        if task is None or not student or not isinstance(time := saved.get("time"), int | float):
            continue
        value = saved.get("value")
        reply = Reply("read", value is True) if task.kind == "implement" else reply_to(task.form, value)
        if reply.status == "read" and (task.name not in latest or time >= latest[task.name].time):
            latest[task.name] = Receipt(key.salt, task.name, student, reply.value, time, earlier)
    return latest


def read_submission(content: bytes, key: Key) -> tuple[Submission, list[Cell]]:
    """The submission, and its code cells. Answers are found by name, so no metadata is needed."""
    cells = read_cells(content)
    code = [cell for cell in cells if cell.is_code]
    typed = re.compile(rf"^[ \t]*{'TEAM' if key.teams else 'STUDENT'}{TYPED_ID}", re.M)
    ids = [
        key.identity((quoted or bare).strip()) for cell in code for quoted, bare in typed.findall(cell.source)
    ]
    receipts = _receipts(code, key)
    if not receipts and not any(key.pack in cell.source for cell in code):
        if any(PACK.search(cell.source) for cell in code):
            mismatch = message("This handout comes from another assignment, or its folded cell was changed.")
        else:
            mismatch = message("This notebook is not the handout, or its folded cell was deleted.")
        return Submission(ids, mismatch), []
    # The child is given this student's data alone.
    cells = [replace(cell, source=cell.source.replace(key.pack, "")) for cell in cells]
    texts = {task.name: marked_text(task, cells, key) for task in key.tasks if task.kind == "explain"}
    return Submission(ids, "", receipts, *additions(cells, key), texts), [
        cell for cell in cells if cell.is_code
    ]
