"""The sheet into which the instructor copies a paper exam: each box as the student wrote it, or points."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from dmlib.exercises.boxes import read_boxes
from dmlib.exercises.fields import Field, fields_of
from dmlib.exercises.forms import Number, Whole
from dmlib.exercises.tasks import Task, Variant, student_id
from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.roster import Student
from dmlib.grading.intake.sheets import Line, Sheet, fold
from dmlib.text.language import LANGUAGES, marked, speaking
from dmlib.text.messages import message

COLUMNS = [
    marked("student"),
    marked("name"),
    marked("exercise"),
    marked("part"),
    marked("answer"),
    marked("out of"),
    marked("points"),
    marked("comment"),
    marked("exam"),
]
LEFT_BLANK = ("-", "–", "—")
MOST_ERRORS = 30  # reported at once
DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _parts(task: Task) -> list[str]:
    return [field.label for field in fields_of(task)] if task.has_data else [message("give points")]


def blank_rows(key: Key, students: Iterable[Student]) -> list[list[Any]]:
    """A row for each box of each student's exam, in the exam's order."""
    return [COLUMNS] + [
        [student.id, student.name, task.name, part, "", None if place else task.points, None, "", key.code]
        for student in students
        for task in key.tasks
        for place, part in enumerate(_parts(task))
    ]


def is_paper_sheet(sheet: Sheet) -> bool:
    return bool(sheet.find(["part"]) and sheet.find(["answer"]))


def students_on(sheet: Sheet) -> dict[str, Student]:
    ids, names = sheet.need("student"), sheet.find(["name"])
    return {student_id(line[ids]): Student(line[ids], line[names]) for line in sheet.lines if line[ids]}


def _has_thousands_mark(field: Field, text: str) -> bool:
    grouped = isinstance(field.form, Number | Whole) and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text)
    return bool(grouped and field.form.same(int(re.sub("[.,]", "", text)), field.accepted))


def _in_order(task: Task, lines: list[Line], column: str, code: str) -> list[Line]:
    """An exercise's rows, by the names of its parts: in the key's language, ``code``, or in another."""
    by_part = {" ".join(line[column].casefold().split()): line for line in lines}
    if len(lines) == 1 and not task.has_data:
        return lines
    for language in (*LANGUAGES, code):  # the last is the one that an error shows
        with speaking(language):
            parts = _parts(task)
        if len(by_part) == len(lines) and by_part.keys() == {label.casefold() for label in parts}:
            return [by_part[label.casefold()] for label in parts]
    raise lines[0].error(
        message(
            "{name} needs one row for each of its parts: {parts}.", name=task.name, parts="; ".join(parts)
        )
    )


def _boxes(task: Task, variant: Variant, lines: list[Line], sheet: Sheet, code: str) -> list[str] | None:
    """An exercise's boxes, once all of them are typed."""
    part, answer, points = sheet.need("part"), sheet.need("answer"), sheet.find(["points"])
    lines = _in_order(task, lines, part, code)
    if extra := next((line for line in lines[1:] if line[points]), None):
        raise extra.error(message("give the points of a whole exercise on its first row, beside 'out of'."))
    if not task.has_data:
        if lines[0][answer] in LEFT_BLANK:
            return [""]
        if lines[0][answer] and not lines[0][points]:
            raise lines[0].error(message("this exercise is marked by you. Type a number under 'points'."))
        return None
    texts = ["" if line[answer] in LEFT_BLANK else line[answer] for line in lines]
    for place, line in enumerate(lines):
        if DATE.match(texts[place]):
            raise line.error(
                message("the spreadsheet turned the answer into a date. Format the column as text.")
            )
        if _has_thousands_mark(fields_of(task, variant)[place], texts[place]):
            template = marked(
                "{text!r} is right only if that is a thousands mark. Type it without, or give points."
            )
            raise line.error(message(template, text=texts[place]))
        alone = read_boxes(task, [text if i == place else "" for i, text in enumerate(texts)])
        if alone.status == "malformed":
            template = marked(
                "{text!r} cannot be read. {cause} Type only the value, with no unit, or give points."
            )
            raise line.error(message(template, text=texts[place], cause=alone.note))
    return texts if all(line[answer] for line in lines) else None


def read_paper(sheet: Sheet, key: Key) -> dict[tuple[str, str], tuple[list[str] | None, bool]]:
    """For each student and exercise: its boxes if all are typed, and whether any is."""
    ids, names, exam = sheet.need("student"), sheet.need("exercise"), sheet.find(["exam"])
    tasks, rows = {fold(task.name): task for task in key.tasks}, defaultdict(list)
    for line in sheet.lines:
        if line[exam] not in ("", key.code):
            template = marked("this sheet is for the exam {found}, and the key is that of {code}.")
            raise line.error(message(template, found=line[exam], code=key.code))
        if fold(line[names]) not in tasks or not student_id(line[ids]):
            raise line.error(
                message("the student's id is missing, or the exercise is not one of this exam's.")
            )
        rows[student_id(line[ids]), fold(line[names])].append(line)
    answer, found, errors = sheet.need("answer"), {}, []
    for (student, name), lines in rows.items():
        task = tasks[name]
        try:
            boxes = _boxes(task, key.variant(student, task.name), lines, sheet, key.language)
            found[student, task.name] = boxes, any(line[answer] for line in lines)
        except ValueError as error:
            errors.append(str(error))
    if errors:
        raise ValueError("\n".join(errors[:MOST_ERRORS]))
    return found
