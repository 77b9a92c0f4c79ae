"""The rubrics of the project, and the sheet on which an instructor applies them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.intake.sheets import IDS, NAMES, Line, Sheet, Student, fold, read_roster
from dmlib.tables.writing import csv_text, write, xlsx_bytes

TOP_LEVEL = 3
LARGEST_TEAM = 5


@dataclass(frozen=True)
class Criterion:
    """``weight`` is a percentage of its part. A team shares a level unless the criterion is ``individual``."""

    name: str
    weight: int
    individual: bool = False


RUBRICS = {
    "report": [
        Criterion("problem", 10),
        Criterion("objectives", 10),
        Criterion("preprocessing", 15),
        Criterion("test set", 15),
        Criterion("method", 15),
        Criterion("evaluation", 20),
        Criterion("conclusions", 15),
    ],
    "presentation": [
        Criterion("message", 25),
        Criterion("figures", 20),
        Criterion("uncertainty", 20),
        Criterion("delivery", 10, individual=True),
        Criterion("questions", 25, individual=True),
    ],
}


def rubric_mark(part: str, levels: Mapping[str, float]) -> float:
    """The mark from 0 to 10 of the "report" or the "presentation", from each criterion's level, 0 to 3.

    >>> rubric_mark("presentation", {"message": 3, "figures": 3, "uncertainty": 0, "delivery": 3, "questions": 3})
    8.0
    """
    return sum(c.weight * levels[c.name] for c in RUBRICS[part]) / TOP_LEVEL / 10


def write_project_sheet(roster: Path, path: Path) -> None:
    """A blank sheet with a row for each student and a column for each criterion."""
    if path.exists():
        raise ValueError(f"{path} already exists, and may hold marks. Choose another name.")
    criteria = [criterion.name for rubric in RUBRICS.values() for criterion in rubric]
    rows = [["student", "name", "team", *criteria]]
    rows += [
        [student.id, student.name, "", *[""] * len(criteria)] for student in read_roster(roster).values()
    ]
    write(path, csv_text(rows) if path.suffix.lower() == ".csv" else xlsx_bytes(rows, "project"))


def _shared(line: Line, team: list[Line], column: str, most: float) -> float | None:
    """A student's own mark in a column or, if that is blank, the one that their team was given."""
    if (own := line.mark(column, most)) is not None:
        return own
    given = {mark for other in team if (mark := other.mark(column, most)) is not None}
    if len(given) > 1:
        raise line.error(
            f"{column} is blank, and the rest of the team has different marks for it. Type it here too."
        )
    return given.pop() if given else None


def _part(sheet: Sheet, part: str, line: Line, team: list[Line]) -> float | None:
    direct = sheet.find([part, {"report": "relatório", "presentation": "apresentação"}[part]])
    if direct:
        return _shared(line, team, direct, 10)
    levels = {
        c.name: _shared(line, [] if c.individual else team, sheet.need(c.name), TOP_LEVEL)
        for c in RUBRICS[part]
    }
    known = {name: level for name, level in levels.items() if level is not None}
    return rubric_mark(part, known) if known == levels else None


def read_project_sheet(path: Path) -> dict[Student, dict[str, float | None]]:
    """Each student's two marks from 0 to 10, from the levels or from columns ``report`` and ``presentation``."""
    sheet = Sheet(path)
    ids, names, teams = (
        sheet.need("student", *IDS),
        sheet.find(NAMES),
        sheet.find(["team", "equipe", "grupo"]),
    )
    members: dict[str, list[Line]] = defaultdict(list)
    seen = set()
    for line in sheet.lines:
        if not line[ids] or student_id(line[ids]) in seen:
            raise line.error("the student's id is missing, or is on an earlier row too.")
        seen.add(student_id(line[ids]))
        if team := fold(line[teams]):
            members[team].append(line)
            if len(members[team]) > LARGEST_TEAM:
                raise line.error(f"team {line[teams]!r} has more than {LARGEST_TEAM} members.")
    return {
        Student(line[ids], line[names]): {
            part: _part(sheet, part, line, members[fold(line[teams])]) for part in RUBRICS
        }
        for line in sheet.lines
    }
