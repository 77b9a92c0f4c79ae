"""The wording of handouts of format 1, whose keys do not store their questions. None of this may ever change."""

import re

from dmlib.exercises.tasks import Task
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.notebooks import Cell

INSTRUCTION = (
    "Your answer is a few sentences, in English or Portuguese, between the triple quotes."  # not for users
)
# Each release worded these in its own way.
ANY_INSTRUCTION = re.compile(r"^(Your answer is|Complete `).*\.$", re.M)  # not for users


def marked_text(task: Task, cells: list[Cell], key: Key) -> str:
    """The text that a mark was given for, when the answer was not in its variable. Its hash finds the mark."""
    inside, added = False, []
    for cell in cells:
        source = cell.source
        if not cell.is_code and (
            asked := [other for other in key.tasks if f". {other.title}\n" in source[:300]]
        ):
            inside = task in asked
            source = (
                source.rpartition(task.statement)[2].replace(INSTRUCTION, "")
                if task.statement in source
                else ""
            )
        inside = inside and not source.startswith("# Assignment:")
        if inside:
            added.append(
                re.sub(rf'''{task.variable} *= *(r?"""|\.\.\.)?|"""|work\.check\(.*''', "", source).strip()
            )
    return "\n\n".join(filter(None, added))[:20_000]
