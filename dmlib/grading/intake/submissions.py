"""What can be told from a handed-in notebook without running it: its code, its student and its assignment."""

import json
import re
from dataclasses import dataclass, field

from dmlib.exercises.forms import LONGEST_TEXT
from dmlib.exercises.notebooks import instruction
from dmlib.exercises.tasks import Task, student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.uploads import Unreadable

MOST_CELLS = 2000
WAYS_OUT = "Ask for the notebook, or mark every exercise by hand, or decide to 'ignore' the file."
STUDENT = re.compile(r"""^[ \t]*STUDENT[ \t]*=[ \t]*(?:["'“]([^"'”\n]{0,100})["'”]|(\d[\d.-]{0,99}))""", re.M)
SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip or an office document",
    b"<": "a web page",
    b"\x89PNG": "an image",
}


@dataclass(frozen=True)
class Submission:
    """``student`` is the id as typed, or "". ``doubt`` says why the notebook cannot be graded as it is.

    ``texts`` has what stands under each written question, in case the answer is not in its variable.
    """

    cells: list[str]
    student: str
    doubt: str = ""
    is_this_assignment: bool = True
    texts: dict[str, str] = field(default_factory=dict)


def _cells(content: bytes) -> list[tuple[bool, str]]:
    """Whether each cell is code, and its source."""
    start = content[:100].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n\t")
    if not start:
        raise Unreadable("The file is empty.")
    if not start.startswith(b"{"):
        kind = next(
            (kind for signature, kind in SIGNATURES.items() if start.startswith(signature)),
            "another kind of file",
        )
        raise Unreadable(f"This is {kind}, not a notebook.")
    try:
        cells = json.loads(content)["cells"]
        sources = [(cell.get("cell_type") == "code", "".join(cell.get("source", ""))) for cell in cells]
    except (ValueError, RecursionError):
        raise Unreadable("The notebook is cut short or damaged: it is not valid JSON.") from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("This is JSON, but not a Jupyter notebook.") from None
    if len(sources) > MOST_CELLS:
        raise Unreadable(f"The notebook has {len(sources):,} cells, and the limit is {MOST_CELLS:,}.")
    return sources


def _text_under(task: Task, cells: list[tuple[bool, str]], key: Key) -> str:
    """What a student added between a question and the next: in Markdown, say, or in a cell that will not run."""
    inside, added = False, []
    for is_code, source in cells:
        if not is_code and (asked := [other for other in key.tasks if f". {other.title}\n" in source[:300]]):
            inside = task in asked
            source = (
                source.rpartition(task.statement)[2].replace(instruction(task), "")
                if task.statement in source
                else ""
            )
        inside = inside and not source.startswith("# Assignment:")  # a second copy of the whole handout
        if inside:
            added.append(
                re.sub(rf'''{task.variable} *= *(r?"""|\.\.\.)?|"""|work\.check\(.*''', "", source).strip()
            )
    return "\n\n".join(filter(None, added))[:LONGEST_TEXT]


def read_submission(content: bytes, key: Key) -> Submission:
    """Cells are taken in order and answers are found by name, so no metadata is needed."""
    every_cell = _cells(content)
    cells = [source for is_code, source in every_cell if is_code]
    typed = [(quoted or bare).strip() for cell in cells for quoted, bare in STUDENT.findall(cell)]
    ids = {student_id(text): text for text in typed if student_id(text)}
    student = next(iter(ids.values())) if len(ids) == 1 else ""
    if not any(key.pack in cell for cell in cells):
        if any(re.search(r"^PACK *=", cell, re.M) for cell in cells):
            doubt = "This handout comes from another assignment, or its folded cell was changed."
        else:
            doubt = "This notebook is not the handout, or its folded cell was deleted."
        return Submission([], student, f"{doubt} {WAYS_OUT}", is_this_assignment=False)
    cells = [cell.replace(key.pack, "") for cell in cells]  # the runner is given this student's data alone
    texts = {task.name: _text_under(task, every_cell, key) for task in key.tasks if task.kind == "explain"}
    doubt = "" if student else "The notebook has no student id."
    if len(ids) > 1:
        doubt = f"The notebook sets STUDENT to different ids: {', '.join(list(ids.values())[:3])}."
    return Submission(cells, student, doubt, texts={name: text for name, text in texts.items() if text})
