"""An exam on paper: each student's own version to print, and the table of answers for whoever marks it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dmlib.exercises.boxes import box_hint, box_text
from dmlib.exercises.fields import Field, fields_of
from dmlib.exercises.notebooks import instruction
from dmlib.exercises.statements import statement
from dmlib.exercises.tasks import Task, Variant
from dmlib.exercises.workbooks import shown
from dmlib.export.templating import templates


class Version(NamedTuple):
    """One student's exam."""

    id: str
    name: str
    variants: Mapping[str, Variant]


def _question(task: Task, variant: Variant) -> str:
    if task.kind != "implement":
        return statement(task, variant)
    return "\n\n".join(
        [task.statement, instruction(task), shown(task, variant).markdown(), f"````\n{task.start}\n````"]
    )


def _fields(task: Task, variant: Variant) -> list[Field]:
    return fields_of(task, variant) if task.has_data else []


def exam_pages(title: str, code: str, tasks: Sequence[Task], versions: Sequence[Version]) -> dict[str, str]:
    """The HTML of the exam and of its answers, by file name. ``code`` tells this exam from any other."""
    functions = {"question": _question, "fields": _fields, "box_hint": box_hint, "box_text": box_text}
    return {
        name: templates()
        .get_template(name)
        .render(title=title, code=code, tasks=tasks, versions=versions, **functions)
        for name in ("exam.html", "answer_table.html")
    }
