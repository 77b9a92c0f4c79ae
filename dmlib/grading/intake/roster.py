"""The class list."""

import re
from dataclasses import dataclass

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import EMAILS, IDS, NAMES, POINTS_POSSIBLE, SURNAMES, Sheet, fold
from dmlib.tables.symbols import MISSING
from dmlib.text.language import marked
from dmlib.text.messages import message


@dataclass(frozen=True)
class Student:
    id: str  # as the roster writes it
    name: str
    email: str = ""


def _id_column(sheet: Sheet) -> str:
    """A column called "Nº" holds the ids only if no other column could."""
    ids = sheet.need(*IDS, called="id")  # the error gives the plainest of its names
    others = [
        c
        for c in sheet.columns
        if c != ids and any(re.fullmatch(r"\d[\d.-]{3,}", line[c]) for line in sheet.lines)
    ]
    if fold(ids) == "n" and others and sheet.lines[0][ids].lstrip("0") == "1":
        template = marked(
            "In {file}, the column {column!r} numbers the rows. Call the column of the students' ids 'id'."
        )
        raise ValueError(message(template, file=sheet.path.name, column=ids))
    return ids


def read_roster(sheet: Sheet) -> dict[str, Student]:
    """The class, by normalised id, in the roster's order."""
    ids, path = _id_column(sheet), sheet.path
    names = sheet.find(NAMES) or sheet.find(["student"] if fold(ids) != "student" else [])
    surnames, emails = sheet.find(SURNAMES), sheet.find(EMAILS)
    roster: dict[str, Student] = {}
    for line in sheet.lines:
        name = " ".join(f"{line[names]} {line[surnames]}".split())
        typed = line[ids] if any(map(str.isalnum, line[ids])) else ""  # people also type a dash for "none"
        if not typed and fold(name).strip("-") in ("", *POINTS_POSSIBLE):
            continue
        if fold(typed or name).partition(" ")[0] == "total":
            continue
        if typed == ids or (names and not name and re.search(r"[^\W\d] ", typed)):
            continue  # the header again, or a line such as "Turma B"
        if typed in MISSING or re.fullmatch(r"#.*[!?]", typed, re.S):  # such as #REF!
            raise line.error(message("{name} has no id in column {column!r}.", name=name, column=ids))
        if re.fullmatch(r"\d[.,]?\d*E\+\d+", typed, re.I):
            raise line.error(
                message("the spreadsheet rounded the id to {id}. Format the column as text.", id=typed)
            )
        if re.fullmatch(r"\d{1,3}(,\d{3})+", typed):  # a spreadsheet's thousands marks
            typed = typed.replace(",", "")
        if student_id(typed) in roster:
            raise line.error(message("the id {id} is already in the roster.", id=typed))
        roster[student_id(typed)] = Student(typed, name, line[emails].casefold())
    if not roster:
        raise ValueError(message("{file} lists no students.", file=path.name))
    return roster
